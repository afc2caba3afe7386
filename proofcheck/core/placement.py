"""Where the declarations of undeclared random variables go among a claim's premises.

A draw is independent of whatever is declared before it. So a variable that nobody declared goes after every
draw that can do without it, and takes along the lines that mention it:

    assume H(Y) > 0                     random X ~ bernoulli(1/2)
    random X ~ bernoulli(1/2)     ->    random Y
                                        assume H(Y) > 0
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from proofcheck.core.inference import declared
from proofcheck.notation import walk
from proofcheck.notation.tree import Declare, Draw, Loop, Name, Node, Premise


def placed(inferred: Sequence[Declare], written: Sequence[Premise]) -> tuple[Premise, ...]:
    variables = [each for each in inferred if each.kind == "random"]
    draws = [at for at, premise in enumerate(written) if Draw in map(type, _lines(premise))]
    if not (variables and draws):
        return (*inferred, *written)
    uses = _Uses(written)
    needs = [uses.of_variables(premise) for premise in written]

    def entry(name: str) -> int:
        """The position before which a variable is declared."""
        first_need = next((at for at, names in enumerate(needs) if name in names), len(written))
        return max((at + 1 for at in draws if at < first_need), default=0)

    entries = {name: entry(name) for name in declared(variables)}
    slots: dict[int, list[Premise]] = defaultdict(list)
    for each in variables:
        for at in {entries[name] for name in declared([each])}:
            targets = tuple(t for t in each.targets if isinstance(t, Name) and entries[t.name] == at)
            slots[at].append(replace(each, targets=targets))
    for at, premise in enumerate(written):
        dues = {
            id(line): max([at, *(entries.get(name, 0) for name in uses.of(line))]) for line in _lines(premise)
        }
        for due in set(dues.values()):
            slots[due] += _only(premise, {line for line in dues if dues[line] == due})
    others = [each for each in inferred if each.kind != "random"]
    return (*others, *(premise for at in sorted(slots) for premise in slots[at]))


class _Uses:
    """The names that lines mention, directly or through other lines and the loops around them."""

    def __init__(self, premises: Sequence[Premise]) -> None:
        self._of_line: dict[int, set[str]] = {}
        self._of_name: dict[str, set[str]] = defaultdict(set)
        for premise in premises:
            self._add(premise, set())

    def _add(self, premise: Premise, around: set[str]) -> None:
        if isinstance(premise, Loop):
            for inner in premise.body:
                self._add(inner, around | _names(premise.generator))
        else:
            self._of_line[id(premise)] = names = around | _names(premise)
            for name in declared([premise]):
                self._of_name[name] |= names

    def of(self, line: Premise) -> set[str]:
        found = new = self._of_line[id(line)]
        while new := set().union(*(self._of_name[name] for name in new)) - found:
            found = found | new
        return found

    def of_variables(self, premise: Premise) -> set[str]:
        """Those of the lines that make random variables, whose order is part of their meaning."""
        lines = (x for x in _lines(premise) if isinstance(x, Draw) or getattr(x, "kind", "") == "random")
        return set().union(*map(self.of, lines))


def _names(node: Node) -> set[str]:
    return {part.name for part in walk(node) if isinstance(part, Name)}


def _lines(premise: Premise) -> Iterator[Premise]:
    if isinstance(premise, Loop):
        for inner in premise.body:
            yield from _lines(inner)
    else:
        yield premise


def _only(premise: Premise, lines: set[int]) -> list[Premise]:
    """What is left of a premise with just these lines, by their `id`."""
    if not isinstance(premise, Loop):
        return [premise] if id(premise) in lines else []
    body = tuple(part for inner in premise.body for part in _only(inner, lines))
    return [replace(premise, body=body)] if body else []
