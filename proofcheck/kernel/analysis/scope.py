"""What is known at one place in a claim, and the signs that follow from it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from fractions import Fraction
from itertools import product as choices

from proofcheck.core.analysis.goals import Context, Statement
from proofcheck.core.analysis.terms import (
    INFINITY,
    ONE,
    SCALAR,
    ZERO,
    Shape,
    Term,
    bind,
    opened,
    substitute,
    variable,
)
from proofcheck.kernel.analysis import balls
from proofcheck.kernel.analysis.packing import Packed, unpack
from proofcheck.kernel.analysis.polynomials import (
    Monomial,
    Poly,
    Rational,
    Undefined,
    Unknown,
    factored,
    is_zero,
    product,
    read,
    single,
)

Signs = frozenset[int]  # those that a value may have
ANY, POSITIVE, NEGATIVE, NULL = frozenset({-1, 0, 1}), frozenset({1}), frozenset({-1}), frozenset({0})
NONNEGATIVE, NONPOSITIVE, NONZERO = ANY - NEGATIVE, ANY - POSITIVE, ANY - NULL
ALLOWED = {"=": NULL, "!=": NONZERO, "<=": NONPOSITIVE, "<": NEGATIVE, ">=": NONNEGATIVE, ">": POSITIVE}
ENDLESS = single(INFINITY)
MAX_WORK = 60_000  # terms put in normal form and signs asked, for one goal or one model
CHAIN = 3  # facts that may be added up to give a sign

# Given `integral` or `sum` of a body, it may name an antiderivative or an antidifference, to be checked.
Adviser = Callable[[Term], Packed | None]
VALUES: dict[str, Callable[["Scope", Term], Poly]] = {}  # the normal form of each kind of number
SIGNS: dict[str, Callable[["Scope", Term], Signs]] = {}  # the signs of each kind of atom


class Scope:
    """A `strict` scope takes what it meets to be defined, and learns from that. Any other must know it."""

    def __init__(self, context: Context, adviser: Adviser, strict: bool = False) -> None:
        self.context, self.adviser, self.strict = context, adviser, strict
        self.facts: list[tuple[Poly, bool]] = []  # each is not negative, and whether it is positive
        self.derived: set[Poly] = set()  # the facts that only restate others
        self.nonzero: set[Poly] = set()
        self.invertible: set[Term] = set()
        self.integers: tuple[Term, ...] = ()  # among the variables
        self.variables: tuple[Term, ...] = ()
        self.hint: Callable[[Poly], Signs] = lambda _: ANY  # near a point, or towards infinity
        self.quantified = [each for each in context.assumptions if 0 < len(each.over) <= 2]
        self.work = [0]
        self.forget()

    def forget(self) -> None:
        self.known: dict[object, object] = {}
        self._signs: dict[Poly, Signs] = {}

    def spend(self) -> None:
        self.work[0] += 1
        if self.work[0] > MAX_WORK:
            raise Unknown("the normal form takes too much work")

    def child(self, shape: Shape = SCALAR, integer: bool = False) -> tuple["Scope", Term]:
        """With one more variable, which is named for its depth so that advice can be stored."""
        inner, var = self.copy(), variable(f"@{len(self.variables)}", shape)
        inner.work = self.work
        inner.strict, inner.variables = False, (*self.variables, var)
        inner.integers += (var,) * integer
        return inner, var

    def copy(self) -> "Scope":
        """Nothing that is done in it changes this one."""
        other = copy(self)
        other.facts, other.nonzero, other.invertible = [*self.facts], {*self.nonzero}, {*self.invertible}
        other.derived, other.work = {*self.derived}, [0]
        other.forget()
        return other

    def advice(self, op: str, x: Term, body: Term) -> Term:
        """A guess at an antiderivative or an antidifference, which proves nothing until it is checked."""
        packed = self.adviser(bind(op, x, body, ZERO, ZERO))
        found = packed and unpack(packed, self.context, self.variables)
        if not found or found.op != op or found.shape != SCALAR:
            raise Unknown("an integral or a sum has no closed form")
        return opened(found, x)

    def between(self, low: Poly, high: Poly, integer: bool, closed: bool = False) -> tuple["Scope", Term]:
        inner, var = self.child(integer=integer)
        for end, side in ((low, 1), (high, -1)):
            if not is_infinite(end):
                inner.learn((single(var) - end) * side, strict=not (integer or closed))
        if integer:
            inner.instantiate(var)
        return inner, var

    def under(self, binder: Term) -> tuple["Scope", Term]:
        """Inside a binder over a range."""
        low, high = map(self.extended, binder.args[2:])
        return self.between(low, high, integer=binder.op != "integral")

    @contextmanager
    def careful(self) -> Iterator["Scope"]:
        strict, self.strict = self.strict, False
        try:
            yield self
        finally:
            self.strict = strict

    def extended(self, term: Term) -> Poly:
        """Its normal form, which may be plus or minus `ENDLESS`."""
        found = self.known.get(term)
        if not isinstance(found, Poly):
            self.spend()
            if term.op not in VALUES or term.shape != SCALAR:
                raise Unknown(f"`{term.op}` has no normal form")
            found = self.known[term] = VALUES[term.op](self, term)
        return found

    def value(self, term: Term) -> Poly:
        if is_infinite(found := self.extended(term)):
            raise Unknown("an infinity is inside an expression")
        return found

    def surely(self, term: Term) -> Poly:
        """Of a term that is not part of the claim, and so must be known to be defined."""
        with self.careful():
            return self.value(term)

    def is_defined(self, term: Term) -> bool:
        with suppress(Unknown):
            self.surely(term)
            return True
        return False

    def require(self, poly: Poly, signs: Signs) -> None:
        """The term at hand is undefined unless `poly` has one of these signs."""
        if (found := self.sign(poly)) <= signs:
            return
        if not found & signs:
            raise Undefined(f"{poly} has the wrong sign")
        if not self.strict:
            raise Unknown(f"the sign of {poly} is not known", poly)
        self.restrict(poly, signs)

    def restrict(self, poly: Poly, signs: Signs) -> None:
        for side in (1, -1):
            if -side not in signs:
                self.learn(poly * side, strict=0 not in signs)
        if signs == NONZERO:
            self.nonzero |= {bare(atom) * side for atom, _ in factored(poly)[1] for side in (1, -1)}
            self._signs = {}

    def learn(self, poly: Poly, strict: bool) -> None:
        if strict and self.is_integer(poly):
            poly, strict = poly - 1, False
        if poly.free and (poly, strict) not in self.facts:
            logarithms = self._logarithms(poly)
            self.facts += [(each, strict) for each in (poly, logarithms) if each]
            self.derived |= {logarithms} if logarithms else set()
            self._signs = {}

    def assume(self, statement: Statement) -> None:
        """One that has no counters. What has no normal form is left out."""
        with suppress(Unknown):
            if (
                statement.relation in ALLOWED
                and statement.lhs.shape == SCALAR
                and self.surely(statement.condition) == read(ONE)
            ):
                self.restrict(
                    self.value(statement.lhs) - self.value(statement.rhs), ALLOWED[statement.relation]
                )

    def instances(self, statement: Statement, values: tuple[Term, ...]) -> Iterator[Statement]:
        """At those of these integers that are known to be in its ranges."""
        for chosen in choices(values, repeat=len(statement.over)):
            at = {each.var: value for each, value in zip(statement.over, chosen, strict=True)}
            if all(self.is_within(*(substitute(part, at) for part in each)) for each in statement.over):
                lhs, rhs, condition = (substitute(term, at) for term in statement.terms[:3])
                yield Statement(statement.relation, lhs, rhs, (), condition)

    def instantiate(self, var: Term) -> None:
        """An assumption's own sums start no further round."""
        waiting, self.quantified = self.quantified, []
        for statement in waiting:
            for instance in self.instances(statement, self.integers):
                if any(var.value in term.free for term in instance.terms):
                    self.assume(instance)
        self.quantified = waiting

    def is_within(self, index: Term, low: Term, high: Term) -> bool:
        with suppress(Unknown):
            value = self.surely(index)
            gaps = (value - self.surely(low), self.surely(high) - value)
            return self.is_integer(value) and all(self.sign(gap) <= NONNEGATIVE for gap in gaps)
        return False

    def is_integer(self, poly: Poly) -> bool:
        def is_whole(atom: Term) -> bool:
            if atom.op == "name":
                return self.context.declarations[atom.value].kind == "integer"
            return atom in self.integers or atom.op in ("floor", "positive", "rank")

        return all(
            c.denominator == 1
            and all(e.denominator == 1 and e > 0 and is_whole(atom) for atom, e in monomial)
            for monomial, c in poly.terms.items()
        )

    def sign(self, poly: Poly) -> Signs:
        if (number := poly.rational) is not None:
            return frozenset({(number > 0) - (number < 0)})
        if poly not in self._signs:
            self.spend()
            self._signs[poly] = ANY  # no sign rests on itself
            self._signs[poly] = self._sign(poly) or NULL  # with no sign left, the scope is empty
        return self._signs[poly]

    def _sign(self, poly: Poly) -> Signs:
        if is_infinite(poly):
            return POSITIVE if poly == ENDLESS else NEGATIVE
        if not poly.free:
            sign = balls.sign(poly.term)
            return frozenset({sign}) if sign else NULL if is_zero(poly) else ANY
        signs = NONZERO if poly in self.nonzero else ANY
        for method in (self._evident, self._by_factors, self.hint, self._by_facts, self._by_logarithms):
            if len(signs := signs & method(poly)) <= 1:
                break
        return signs

    def _of_monomial(self, monomial: Monomial | list[tuple[Term, Rational]], c: Rational) -> Signs:
        signs = POSITIVE if c > 0 else NEGATIVE if c else NULL
        for atom, exponent in monomial:
            own = self.sign(bare(atom))
            if exponent.denominator != 1 or not exponent % 2:
                own = frozenset(map(abs, own))
            signs = frozenset(a * b for a in signs for b in (own - NULL or own if exponent < 0 else own))
        return signs

    def _evident(self, poly: Poly) -> Signs:
        if poly.atoms and poly == single(atom := poly.atoms[0]):
            with suppress(Unknown), self.careful():
                return SIGNS[atom.op](self, atom) if atom.op in SIGNS else ANY
            return ANY
        parts = [self._of_monomial(*item) for item in poly.terms.items()]
        for side in (1, -1):
            if all(-side not in part for part in parts):
                return frozenset({side} if {side} in parts else {side, 0})
        return parts[0] if len(parts) == 1 else ANY

    def _by_factors(self, poly: Poly) -> Signs:
        if len(poly.terms) == 1:
            return ANY
        content, powers = factored(poly)
        if len(powers) == 1 and powers[0][1] == 1 and bare(powers[0][0]) * content == poly:
            return ANY
        return self._of_monomial(powers, content)

    def _by_facts(self, poly: Poly) -> Signs:
        signs = ANY
        for side in (1, -1):
            if found := self._follows(poly * side, CHAIN):
                signs &= frozenset({side} if found > 1 else {side, 0})
        return signs

    def _follows(self, poly: Poly, depth: int) -> int:
        """2 if a sum of multiples of facts shows it positive, 1 if not negative, and else 0."""
        self.spend()
        if not poly.free:
            signs = self.sign(poly)
            return (-1 not in signs) + (signs == POSITIVE)
        parts = {monomial: self._of_monomial(monomial, c) for monomial, c in poly.ordered}
        doubtful = [monomial for monomial, signs in parts.items() if -1 in signs]
        best = 0 if doubtful else 1 + (POSITIVE in parts.values())
        if best == 2 or not depth or len(doubtful) > 2 * depth:
            return best
        for monomial in [each for each in doubtful if each][:1] or doubtful or list(parts)[:1]:
            for fact, strict in self.facts:
                for multiple in self._multiples(poly, monomial, fact):
                    if rest := self._follows(poly - multiple * fact, depth - 1):
                        best = max(
                            best, rest, 1 + (strict and self._of_monomial(*multiple.ordered[0]) == POSITIVE)
                        )
                        if best == 2:
                            return best
        return best

    def _multiples(self, poly: Poly, monomial: Monomial, fact: Poly) -> Iterator[Poly]:
        """The factors, none negative, by which a fact cancels this term."""
        powers = dict(monomial)
        for own, d in fact.ordered:
            ratio = Fraction(poly.terms[monomial]) / d
            if (
                ratio > 0
                and own == monomial
                and (own or not fact.terms.keys().isdisjoint(poly.terms.keys() - {own}))
            ):
                yield product([], ratio)
            elif (
                ratio > 0
                and len(fact.terms) > 1
                and monomial
                and all(0 < e <= powers.get(a, 0) for a, e in own)
            ):
                quotient = product([*monomial, *[(atom, -e) for atom, e in own]], ratio)
                is_signed = (
                    len(quotient.terms) == 1 and self._of_monomial(*quotient.ordered[0]) <= NONNEGATIVE
                )
                if is_signed and (own or len((quotient * fact).terms.keys() & poly.terms.keys()) > 1):
                    yield quotient

    def _logarithms(self, poly: Poly) -> Poly | None:
        """log A - log B, which has the sign of A - B for positive A and B."""
        is_curved = any(atom.op == "exp" or e != 1 for monomial in poly.terms for atom, e in monomial)
        if len(poly.terms) == 2 and is_curved:
            high, low = sorted(poly.terms.items(), key=lambda item: -item[1])
            if self._of_monomial(*high) == POSITIVE and self._of_monomial(*low) == NEGATIVE:
                with suppress(Unknown):
                    above, below = (Term("log", (product(m, max(c, -c)).term,)) for m, c in (high, low))
                    return self.surely(above) - self.surely(below)
        return None

    def _by_logarithms(self, poly: Poly) -> Signs:
        found = self._logarithms(poly)
        return ANY if found is None else self.sign(found)


def bare(atom: Term) -> Poly:
    return read(atom.args[0]) if atom.op == "group" else single(atom)


def is_infinite(poly: Poly) -> bool:
    return INFINITY in poly.atoms
