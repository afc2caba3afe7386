"""The names that comments declare, and the meanings that they give."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from proofcheck.core.inference import declared, premise_targets, root
from proofcheck.notation import replace, walk
from proofcheck.notation.tree import Call, Declare, Define, Draw, Expr, Generator, Index, Loop, Name, Premise
from proofcheck.notes.context.comments import Help
from proofcheck.notes.context.facts import symbols
from proofcheck.notes.formulas.linear import whole_number
from proofcheck.notes.formulas.shapes import EVENTS, LAWS, Unreadable, bare, call, head, is_call, nodes, parts

if TYPE_CHECKING:
    from proofcheck.notes.translation.translator import Translator

Line = Declare | Draw | Define


def _lines(
    premises: Sequence[Premise], over: tuple[Generator, ...] = ()
) -> Iterator[tuple[Expr, Line, tuple[Generator, ...]]]:
    for premise in premises:
        if isinstance(premise, Loop):
            yield from _lines(premise.body, (*over, premise.generator))
        elif isinstance(premise, Declare | Draw | Define):
            yield from ((target, premise, over + premise.over) for target in premise_targets(premise))


class Helped:
    def __init__(self, help: Help, literal: bool) -> None:
        # A lone formula whose letters are declared means just what it would in the notation.
        self.is_exact = literal and bool(help.declared)
        self.meanings = help.meanings
        self._in_setting = set(declared(help.setting))
        self.names: dict[str, Line] = {}
        self._domains: dict[str, list[Expr | None]] = {}  # of each name's indices
        for target, line, over in _lines(help.setting + help.premises):
            name, ranges = root(target).name, {generator.name: generator.domain for generator in over}
            indices = [
                index
                for node in reversed(list(walk(target)))
                if isinstance(node, Index)
                for index in node.indices
            ]
            if not (name in self.names and isinstance(line, Define) and indices):  # `J[0]`, then `J[t]`
                self.names[name] = line
            self._domains[name] = [
                ranges.get(index.name) if isinstance(index, Name) else None for index in indices
            ]
            if isinstance(line, Declare) and line.domain and line.kind in ("distribution", "function"):
                sets = (
                    line.domain.args[0]
                    if isinstance(line.domain, Call) and line.kind == "function"
                    else line.domain
                )
                self._domains[name] += (
                    sets.args if isinstance(sets, Call) and sets.operator == "tuple" else [sets]
                )

    @property
    def families(self) -> set[str]:
        return {name for name in self.names if self._domains[name] or self.kind(name) == "distribution"}

    def declares(self, name: str) -> bool:
        return name in self.names

    def kind(self, name: str) -> str:
        """`random`, `distribution`, `set`, `function` or `real`, as far as the declaration shows."""
        line = self.names[name]
        if isinstance(line, Draw):
            return "random"
        if isinstance(line, Define) and line.kind == "let":
            if is_call(line.body, "law", "bernoulli", "uniform"):
                return "distribution"
            return "random" if self.is_random(line.body, {name}) else "real"
        return {"integer": "real", "convex": "function", "concave": "function"}.get(line.kind, line.kind)

    def is_random(self, tree: Expr, seen: frozenset[str] | set[str] = frozenset()) -> bool:
        if isinstance(tree, Name):
            line = self.names.get(tree.name)
            if isinstance(line, Define):
                return tree.name not in seen and self.is_random(line.body, {*seen, tree.name})
            return line is not None and self.kind(tree.name) == "random"
        if is_call(tree, "I", "support") or (is_call(tree, "H") and not self._is_law(parts(tree, "H")[0])):
            return False
        if isinstance(tree, Call) and tree.operator in ("E", "Var", "Cov", "Pr", "law"):
            return not all(is_call(each, *EVENTS) for each in tree.given)
        inner = (tree.base, *tree.indices) if isinstance(tree, Index) else getattr(tree, "args", None)
        return any(self.is_random(each, seen) for each in inner or [getattr(tree, "body", Name(""))])

    def _is_law(self, tree: Expr) -> bool:
        base = tree.base if isinstance(tree, Index) else tree
        if not isinstance(base, Name) or base.name not in self.names:
            return is_call(tree, *LAWS)
        return self.kind(base.name) == "distribution" and (base is tree or self.is_channel(base.name))

    def is_channel(self, name: str) -> bool:
        return len(self._domains.get(name, ())) > 1

    def is_set(self, name: str) -> bool:
        return self.declares(name) and self.kind(name) == "set"

    def overrules(self, fact: Expr) -> bool:
        """What a setting declares, the prose has no say in."""
        return bool(self._in_setting) and (
            self.is_about(fact) or not self._in_setting.isdisjoint(symbols(fact))
        )

    def is_about(self, shape: Expr) -> bool:
        """Whether a shape uses a meaning that a comment gave."""
        return any(is_call(node, "meant") for node in nodes(shape))

    def _key(self, t: "Translator", domain: Expr | None) -> str | None:
        if domain is None or is_call(domain, "[]", "[)", "(]", "()"):
            return None
        key = domain.name if isinstance(domain, Name) else f"set {domain}#"
        t.ledger.set(key).fixed = domain
        return key

    def index_key(self, t: "Translator", tree: Expr) -> str | None:
        """The key of the set that a declared name's next index lies in."""
        base, taken = (tree.base, len(tree.indices)) if isinstance(tree, Index) else (tree, 0)
        if not isinstance(base, Name) or base.name not in self.names:
            return None
        return self._key(t, next(iter(self._domains[base.name][taken:]), None))

    def set_of(self, t: "Translator", tree: Expr) -> str | None:
        base = tree.base if isinstance(tree, Index) else tree
        line = self.names.get(base.name) if isinstance(base, Name) else None
        if line is None or not isinstance(base, Name) or self.kind(base.name) != "random":
            return None
        key = self._key(t, line.domain if isinstance(line, Declare) else None)
        if key is None:
            t.ledger.set(key := f"values {tree}#").fallback = Call("support", (tree,))
        return key

    def member(self, t: "Translator", name: str, indices: Sequence[Expr]) -> Expr:
        tree: Expr = Name(name)
        for index in indices:
            member = self.index(t, index, self.index_key(t, tree))
            tree = Index(Name(name), (*getattr(tree, "indices", ()), member))
        return tree

    def index(self, t: "Translator", shape: Expr, key: str | None) -> Expr:
        """An index of a declared name. A letter that nothing else places ranges over the set `key`."""
        if is_call(shape, ":"):
            return call("..", *map(t.number, parts(shape, ":")))
        return t.element(shape, key) if key and t.ranging(shape, as_index=True) else t.value(shape)

    def matrix(self, t: "Translator", shape: Expr) -> Expr:
        shape = bare(shape)
        if not (self.is_about(shape) or self.declares(head(shape).name)):
            raise Unreadable("it has vectors or matrices")
        return t.value(shape)

    def meant(self, t: "Translator", shape: Expr) -> Expr:
        number, *arguments = shape.args if isinstance(shape, Call) else ()
        _, tree, parameters = self.meanings[whole_number(number) or 0]
        values = dict(zip(parameters, arguments, strict=True))
        keys = {
            index.name: self.index_key(t, Index(node.base, node.indices[:k]) if k else node.base)
            for node in walk(tree)
            if isinstance(node, Index)
            for k, index in enumerate(node.indices)
            if isinstance(index, Name)
        }
        for node in [node for node in walk(tree) if isinstance(node, Name) and node.name in values]:
            key = keys.get(node.name)
            tree = replace(
                tree, node, t.element(values[node.name], key) if key else t.value(values[node.name])
            )
        for node in [node for node in walk(tree) if isinstance(node, Name) and node.name in t.letters.random]:
            t.value(node)
        return tree
