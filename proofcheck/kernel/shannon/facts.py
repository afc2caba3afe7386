"""What is known of the variables and atoms that a reader has met, beyond Shannon's inequalities."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from proofcheck.core.goals import Statement
from proofcheck.core.quantities import log, size, surprisal
from proofcheck.core.terms import ONE, TRUE, Term, instantiate, make, neg, sub
from proofcheck.kernel.shannon.forms import Form, Reader, Unreadable, dependence, union
from proofcheck.kernel.shannon.indices import is_single
from proofcheck.kernel.shannon.linear import combined

Sign = Literal["=", ">=", ">"]
Reason = Literal["assumption", "function", "draw", "size", "law", "range", "extreme", "case", "sum"]
_SIGNS: dict[str, Sign] = {"=": "=", ">=": ">=", "<=": ">=", ">": ">", "<": ">"}


class Fact(NamedTuple):
    """`form sign 0`."""

    form: Form
    sign: Sign
    reason: Reason
    assumption: int | None = None


def compared(reader: Reader, statement: Statement) -> tuple[Form, Sign]:
    if statement.relation not in _SIGNS or statement.lhs.random or statement.rhs.random:
        raise Unreadable
    return reader.excess(*_greater_first(statement)), _SIGNS[statement.relation]


class Facts:
    """Reading one fact may bring in variables, so those that speak of all variables are read last."""

    def __init__(self, reader: Reader, assumptions: Sequence[tuple[int, Statement]]) -> None:
        self.reader, self.scope, self.variables = reader, reader.scope, reader.variables
        self.found: list[Fact] = []
        self.alternatives: list[tuple[Fact, ...]] = []  # one of each is true
        for number, statement in assumptions:
            with suppress(Unreadable):
                self.found.append(Fact(*compared(reader, statement), "assumption", number))
                self.found += self._logarithms(number, statement)
        for atom in _growing(reader.atoms):
            with suppress(Unreadable):
                self.found += self._of_atom(atom)
        for event in list(reader.bits):
            for number, statement in assumptions:
                self.found += self._assumed(number, statement, event)
            for part in event.args if event.op == "and" else [event]:
                if part.op == "eq":
                    self.found += self._equal(part, event, None)

    def complete(self) -> list[Fact]:
        for event, bits in list(self.reader.bits.items()):
            parents = {}
            for variable in _growing(bits):
                law = self._law(variable)
                self.found += self._functions(variable, event)
                with suppress(Unreadable):
                    self.found += self._sizes(variable, law, event)
                if law and self.variables.precedes(event, variable):
                    parents[variable] = self._gathered([law], event)
            self.found += self._members(event)
            self.found += (self._fresh(draw, given, bits) for draw, given in parents.items())
        return [fact for fact in self.found if fact.form or fact.sign == ">"]

    def _fresh(self, draw: Term, given: int, bits: dict[Term, int]) -> Fact:
        """Given what its law depends on, a draw and its functions tell nothing of what came before."""
        known = make("tuple", draw, *(other for other, bit in bits.items() if bit & given))
        new = sum(bit for other, bit in bits.items() if self._settles(known, other))
        old = sum(bit for other, bit in bits.items() if self.variables.precedes(other, draw))
        return Fact(dependence([new & ~old, old], given), "=", "draw")

    def _logarithms(self, number: int, statement: Statement) -> Iterator[Fact]:
        """Of a relation between sizes."""
        greater, less = _greater_first(statement)
        if self.reader.has_logarithm(less) and self.reader.has_logarithm(greater):
            sign: Sign = "=" if statement.relation == "=" else ">="
            yield Fact(self.reader.form(sub(log(greater), log(less))), sign, "assumption", number)

    def _of_atom(self, atom: Term) -> Iterator[Fact]:
        form, excess = self.reader.form, self.reader.excess
        if atom.op == "log" and atom.args[0].op != "num" and self.scope.ordered(ONE, atom.args[0]):
            yield Fact(form(atom), ">=", "range")
        elif atom.op == "log" and (variable := _counted(atom.args[0])) and self.scope.values(variable):
            yield Fact(form(sub(atom, make("entropy", variable, TRUE))), ">=", "size")
        elif atom.op == "sum" and self.scope.ordered(ONE, atom):
            yield Fact(excess(atom, ONE), ">=", "range")
        elif members := self._contenders(atom):
            gaps = [excess(member, atom) if atom.op == "min" else excess(atom, member) for member in members]
            self.alternatives.append(tuple(Fact(gap, "=", "case") for gap in gaps))
            yield from (Fact(gap, ">=", "extreme") for gap in gaps)
        elif (values := self.scope.values(atom)) and values.op in ("interval", "range"):
            pairs = (atom, values.args[0]), (values.args[1], atom)
            for pair, bracket in zip(pairs, values.value or "[]", strict=True):
                with suppress(Unreadable):
                    yield Fact(excess(*pair), ">=" if bracket in "[]" else ">", "range")

    def _contenders(self, atom: Term) -> Sequence[Term]:
        """The numbers of which an atom is the greatest or the least."""
        match atom:
            case Term("abs", (number,)):
                return number, neg(number)
            case Term("min" | "max", (Term("tuple", members),)):
                if all(self.scope.reduced(member).op not in ("tuple", "each") for member in members):
                    return members
        return ()

    def _assumed(self, number: int, statement: Statement, event: Term) -> Iterator[Fact]:
        relation, lhs, rhs = statement.relation, statement.lhs, statement.rhs
        if relation == "=" and (lhs.random or rhs.random):
            equality = lhs if lhs.op == "eq" and rhs is ONE else make("eq", lhs, rhs)
            yield from self._equal(equality, event, number)
        elif relation == "independent":
            groups = self._groups(lhs)
            # Independence survives an event that one group and the condition settle between them.
            if event is TRUE or any(self._settles(make("tuple", group, rhs), event) for group in groups):
                masks = [self.reader.mask(group, event) for group in groups]
                yield Fact(dependence(masks, self.reader.mask(rhs, event)), "=", "assumption", number)

    def _groups(self, members: Term) -> list[Term]:
        """Mutually independent groups, of a `tuple` or nested `each`es."""
        if members.op == "tuple":
            return list(members.args)
        domain, body = members.args
        groups = []
        for segment in self.scope.segments(domain, self.variables.cuts):
            if not is_single(segment):
                groups.append(make("each", segment, body))
            elif body.op == "each":
                groups += self._groups(instantiate(body, *segment.args))
            else:
                groups.append(instantiate(body, *segment.args))
        return groups

    def _settles(self, given: Term, term: Term) -> bool:
        """Whether `term` is a function of `given`."""
        known = set(self.variables.of(given))
        return known.issuperset(self.variables.sources([term], known))

    def _equal(self, equality: Term, event: Term, number: int | None) -> Iterator[Fact]:
        left, right = (self.reader.mask(side, event) for side in equality.args)
        for form in (_equivocation(left, right), _equivocation(right, left)):
            yield Fact(form, "=", "function", number)

    def _functions(self, variable: Term, event: Term) -> Iterator[Fact]:
        bit = self.reader.bits[event][variable]
        if variable.op in ("add", "mul") and self.scope.values(variable):
            # A sum and all its summands but one give that one back.
            summands = [self.reader.mask(summand, event) for summand in _summands(variable)]
            for k, summand in enumerate(summands):
                others = union([bit, *summands[:k], *summands[k + 1 :]])
                yield Fact(_equivocation(summand, others), "=", "function")
        if parts := self.variables.parts(variable):
            yield Fact(_equivocation(bit, self._gathered(parts, event)), "=", "function")

    def _members(self, event: Term) -> Iterator[Fact]:
        """A family tells its member at each open index, even where it could not be cut there."""
        bits = self.reader.bits[event]
        for term, whole in self.reader.masks[event].items():
            for index in self.reader.indices if term.op == "each" else ():
                if self.scope.within(index, term.args[0]):
                    member = self.variables.of(instantiate(term.args[1], index))
                    yield Fact(_equivocation(union(bits.get(x, 0) for x in member), whole), "=", "function")

    def _sizes(self, variable: Term, law: Term | None, event: Term) -> Iterator[Fact]:
        values = self.scope.values(variable)
        if values and values.op != "interval" and not values.random:
            entropy = make("entropy", variable, event)
            yield Fact(self.reader.form(sub(log(size(values)), entropy)), ">=", "size")
            if law and not law.random and event is TRUE:
                known = make("sum", law.args[0], surprisal(law.args[1]))
                yield Fact(self.reader.form(sub(known, entropy)), "=", "law")

    def _law(self, variable: Term) -> Term | None:
        """The masses with which a draw is made."""
        declaration = self.scope.context.declarations[variable.value.name] if variable.op == "name" else None
        if not (declaration and declaration.kind == "draw" and declaration.domain and declaration.body):
            return None
        if any(index.random for index in variable.args) or not self.scope.values(variable):
            return None
        return instantiate(make("each", declaration.domain, declaration.body), *variable.args)

    def _gathered(self, terms: Sequence[Term], event: Term) -> int:
        """Variables of which the terms are functions: where possible, ones that were already met."""
        return self.reader.mask(make("tuple", *self.variables.sources(terms, self.reader.bits[event])), event)


def _greater_first(statement: Statement) -> tuple[Term, Term]:
    sides = statement.lhs, statement.rhs
    return sides[::-1] if statement.relation in ("<", "<=") else sides


def _growing(table: dict[Term, int] | dict[Term, None]) -> Iterator[Term]:
    """Each key, even those added meanwhile."""
    done = 0
    while fresh := list(table)[done:]:
        done += len(fresh)
        yield from fresh


def _equivocation(variables: int, given: int) -> Form:
    return combined((1, {variables | given: 1}), (-1, {given: 1}))


def _counted(term: Term) -> Term | None:
    """X, of size(support(X))."""
    match term:
        case Term("sum", (Term("support", (variable,)), body)) if body is ONE:
            return variable
    return None


def _summands(term: Term) -> list[Term]:
    """Without their constant factors."""
    match term:
        case Term("add", args):
            return [summand for arg in args for summand in _summands(arg)]
        case Term("mul", (Term("num", _, factor), other) | (other, Term("num", _, factor))) if factor:
            return _summands(other)
    return [term]
