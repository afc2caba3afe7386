"""Masks and forms in the words of the claim, as text and as LaTeX."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from proofcheck.core.goals import Goal
from proofcheck.core.terms import TRUE, Term, make, mul, num, rewrite
from proofcheck.kernel.shannon import Adder, Copy, Information
from proofcheck.kernel.shannon.forms import Form, Reader, Row, factors, union
from proofcheck.kernel.shannon.linear import Rational, combined
from proofcheck.kernel.shannon.problem import LinearProblem
from proofcheck.notation import to_latex
from proofcheck.notation.tree import Name
from proofcheck.provers.shannon.masks import bits, lowest, recognised


class Written(NamedTuple):
    text: str
    latex: str

    def unsigned(self) -> "Written":
        """Without a leading plus."""
        return Written(*(each.removeprefix("+ ") for each in self))


def _filled(text: str, latex: str, *parts: Written) -> Written:
    return Written(text % tuple([part.text for part in parts]), latex % tuple([part.latex for part in parts]))


def _joined(separator: str, parts: Sequence[Written]) -> Written:
    if len(parts) == 1:
        return parts[0]
    return Written(separator.join([part[0] for part in parts]), separator.join([part[1] for part in parts]))


@lru_cache(maxsize=1024)
def _name(name: str) -> Written:
    return Written(name, to_latex(Name(name)))


class _World(NamedTuple):
    """The variables that one reader has under one event."""

    everything: int
    reader: Reader
    event: Term
    terms: list[tuple[int, Written]]  # for each mask that was written as one term, in the order to show them
    slices: list[int]  # the masks of several variables among those, the largest first


class Writer:
    def __init__(self, goal: Goal, problem: LinearProblem, copies: Sequence[Copy] = ()) -> None:
        self.problem = problem
        self.copies = Adder(problem, (), copies).copies
        self.names = dict(zip(problem.reader.indices, goal.statement.labels, strict=False))
        taken = {*goal.context.declarations, *self.names.values()}
        letter = next((name for name in "ijkts" if name not in taken), "index")
        self.names |= {rounds.reader.indices[-1]: letter for rounds in problem.rounds}
        self._readers = [problem.reader, *(rounds.reader for rounds in problem.rounds)]

    def variables(self, mask: int) -> list[Written]:
        """The fewest of the claim's own terms that make up `mask`, then any copies."""
        world, picked = self._world(mask), []
        for own in world.slices:
            if not own & ~mask:
                picked.append(own)
                mask ^= own
        found = [written for own, written in world.terms if not own & ~mask or own in picked]
        return found + [self._copied(bit) for bit in bits(mask & ~world.everything)]

    def term(self, term: Term) -> Written:
        if term.op == "name" and not term.args:
            return _name(term.value.name)
        # Imported here: a claim about plain variables needs no more than their names.
        from proofcheck.core.printing import latex, show

        scope = self.problem.scope
        sets = (each.member for each in scope.context.declarations.values() if each.kind == "set")
        spans = {scope.respelled(make("range", *span)): each for each in sets if (span := scope.span(each))}
        term = rewrite(scope.respelled(term), lambda part, _: spans.get(part))
        return Written(show(term, self.names), latex(term, self.names))

    def information(self, weight: Rational, part: Information) -> Written:
        return _weighted(weight, self._summed(self._quantity(part), part.a))

    def form(self, form: Form) -> Written:
        """With a leading sign."""
        found = recognised(form)
        if found and len(found.groups) == 2:
            return self.information(found.weight, Information(found.groups[0], found.groups[1], found.given))
        whole = self._combination(form)
        if len(form) > 1:
            whole = _filled("+ (%s)", "+ (%s)", whole.unsigned())
        marks = (each for row in form for each in factors(row) if isinstance(each, int) or each.op == "tuple")
        summed = self._summed(whole.unsigned(), next(marks, 0))
        return whole if summed == whole.unsigned() else _weighted(1, summed)

    def copy(self, number: int) -> Written:
        copy, new, _ = self.copies[number]
        parts = (self._group(mask) for mask in (union(new.values()), copy.originals, copy.over))
        latex = r"\text{let } %s \text{ be a copy of } %s \text{ over } %s"
        return _filled("let %s be a copy of %s over %s", latex, *parts)

    def telescope(self, number: int, weights: Iterable[tuple[Rational, int]]) -> Written:
        """The quantity whose changes from round to round were added up."""
        carried = list(enumerate(self.problem.rounds[number].carried))
        sets = ((w, union(each.now for k, each in carried if chosen >> k & 1)) for w, chosen in weights)
        parts: list[tuple[Rational, Form]] = [(weight, {mask: 1}) for weight, mask in sets]
        form = combined(*parts)
        potential = self._combination(combined((1 if max(form.values(), default=0) > 0 else -1, form)))
        latex = r"\text{as the changes in } %s \text{ telescope}"
        return _filled("as the changes in %s telescope", latex, potential.unsigned())

    @cached_property
    def _worlds(self) -> list[_World]:
        worlds = []
        for reader in self._readers:
            for event, own in reader.bits.items():
                # A variable keeps the first name that it was met by.
                met = [*reader.masks[event].items(), *own.items()]
                first = {mask: term for term, mask in reversed(met) if mask}
                terms = sorted(((mask, self.term(term)) for mask, term in first.items()), key=_display_order)
                several = (mask for mask in first if mask.bit_count() > 1)
                slices = sorted(several, key=int.bit_count, reverse=True)
                worlds.append(_World(union(own.values()), reader, event, terms, slices))
        return worlds

    def _world(self, mask: int) -> _World:
        return next((world for world in self._worlds if world.everything & mask), self._worlds[0])

    def _group(self, mask: int) -> Written:
        return _joined(", ", self.variables(mask))

    def _copied(self, bit: int) -> Written:
        """Primed, as often as it takes to be a new name."""
        originals = {copy: original for _, new, _ in self.copies for original, copy in new.items()}

        def root(bit: int) -> int:
            return root(originals[bit]) if bit in originals else bit

        name = self.term(self.problem.reader.table[root(bit).bit_length() - 1])
        primes = "'" * (1 + sum(root(other) == root(bit) for other in originals if other < bit))
        while name.text + primes in self.problem.scope.context.declarations:
            primes += "'"
        return Written(name.text + primes, f"{{{name.latex}}}{primes}")

    def _quantity(self, part: Information) -> Written:
        a, b, given = part
        conditions = self.variables(given) if given else []
        if (event := self._world(a).event) is not TRUE:
            # The printer shows an event as its indicator.
            shown = self.term(make("entropy", make("tuple"), event))
            conditions.append(
                Written(shown.text.partition("| ")[2][:-1], shown.latex.partition(r"\mid ")[2][:-1])
            )
        inside = self._group(a) if a == b else _joined("; ", [self._group(a), self._group(b)])
        if conditions:
            inside = _filled("%s | %s", r"%s \mid %s", inside, _joined(", ", conditions))
        return _filled("H(%s)", "H(%s)", inside) if a == b else _filled("I(%s)", "I(%s)", inside)

    def _combination(self, form: Form) -> Written:
        rows = sorted(form, key=lambda row: form[row] < 0)
        return _joined(" ", [_weighted(form[row], self._row(row)) for row in rows])

    def _row(self, row: Row) -> Written | None:
        powers = factors(row).items()
        # A tuple only marks a round.
        numbers = [(x, k) for x, k in powers if isinstance(x, Term) and x.op != "tuple"]
        atoms = [x if k == 1 else make("pow", x, num(k)) for x, k in numbers]
        parts = [self.term(mul(*sorted(atoms, key=repr)))] if atoms else []
        for mask, power in powers:
            if isinstance(mask, int):
                parts += [self._quantity(Information(mask, mask, 0))] * power
        return _joined(" ", parts) if parts else None

    def _summed(self, term: Written, mark: int | Term) -> Written:
        """Over the rounds that a mask or a mark belongs to, if any."""
        indices = self._world(mark).reader.indices if isinstance(mark, int) else mark.args
        if not indices or indices[-1] in self.problem.reader.indices:
            return term
        index, domain = (self.term(x) for x in (indices[-1], self.problem.scope.domains[indices[-1]]))
        text = f"sum({term.text} for {index.text} in {domain.text})"
        return Written(text, rf"\sum_{{{index.latex} \in {domain.latex}}} {term.latex}")


def _display_order(item: tuple[int, Written]) -> tuple[int, str, int]:
    """X2 before X10, and the slices of one family as they were cut."""
    mask, written = item
    family = written.text.partition("[")[0]
    return len(family), family, lowest(mask)


def _weighted(weight: Rational, term: Written | None) -> Written:
    sign, size = ("-", -weight) if weight < 0 else ("+", weight)
    if term and size == 1:
        return Written(f"{sign} {term.text}", f"{sign} {term.latex}")
    latex = str(size) if size.denominator == 1 else rf"\tfrac{{{size.numerator}}}{{{size.denominator}}}"
    number = Written(f"{sign} {size}", f"{sign} {latex}")
    return _filled("%s * %s", "%s %s", number, term) if term else number
