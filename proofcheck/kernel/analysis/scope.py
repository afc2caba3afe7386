"""What is known at one place in a claim, and the normal forms of terms there.

Where a rule needs something that would have to be looked for, `Scope.apply` gives it the next hint.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from fractions import Fraction
from typing import Any

from proofcheck.core.analysis.goals import Context, Counter, Statement
from proofcheck.core.analysis.terms import (
    ONE,
    RANGES,
    SCALAR,
    Shape,
    Term,
    substitute,
    subterms,
    variable,
)
from proofcheck.kernel.analysis.packing import Packed, unpack
from proofcheck.kernel.analysis.polynomials import (
    Poly,
    Undefined,
    Unknown,
    factored,
    read,
    single,
    total,
)
from proofcheck.kernel.analysis.signs import (
    ALLOWED,
    ANY,
    NONNEGATIVE,
    NONZERO,
    NULL,
    Facts,
    Hint,
    Signs,
    T,
    bare,
    is_infinite,
)

MAX_WORK = 30_000  # terms put in normal form and signs asked, for one goal or one model
_SOLVED = frozenset({"sum", "integral", "trace", "name", "apply", "det"})

# `adviser(rule, scope, *subject)` is `rule(scope, hint, *subject)`, or raises Unknown if it has no hint.
Adviser = Callable[..., Any]
VALUES: dict[str, Callable[["Scope", Term], Poly]] = {}  # the normal form of each kind of number
SIGNS: dict[str, Callable[["Scope", Term], Signs]] = {}  # the signs of each kind of atom


class Scope(Facts):
    """A `strict` scope takes what it meets to be defined, and learns from that. Any other must know it."""

    def __init__(self, context: Context, adviser: Adviser, strict: bool = False) -> None:
        super().__init__()
        self.context, self.adviser, self.strict = context, adviser, strict
        self.invertible: frozenset[Term] = frozenset()
        self.solved: dict[Term, Poly] = {}  # the atoms that an equation gives
        self.equations: tuple[Term, ...] = ()  # matrices that are 0
        self.inductive: dict[str, frozenset[str]] = {}  # the traits of earlier members of a recursion
        self.integers: tuple[Term, ...] = ()  # among the variables
        self.variables: tuple[Term, ...] = ()
        self.outer: Scope | None = None  # without the last of them
        self.quantified = [each for each in context.assumptions if each.over]
        self.work = [0]
        self._asked: set[Term] = set()  # the atoms whose signs are being found, here or further out
        self.forget()

    def forget(self) -> None:
        self.known: dict[object, object] = {}
        self.signs = {}
        self.atoms: dict[Term, Signs] = {}

    def apply(self, rule: Callable[..., T], *subject: object) -> T:
        try:
            found: T = self.adviser(rule, self, *subject)
        except Undefined as error:  # a hint that is undefined does not make the claim so
            raise Unknown(str(error)) from None
        return found

    def term(self, packed: Packed, may_be_random: bool = False) -> Term:
        """Of a hint. What is learnt of a random one would be wrongly used under a mean."""
        term = unpack(packed, self.context, self.variables)
        if term.random and not may_be_random:
            raise Unknown(f"expected a term that is not random, but found {term}")
        return term

    def spend(self) -> None:
        self.work[0] += 1
        if self.work[0] > MAX_WORK:
            raise Unknown("the normal form takes too much work")

    def child(self, shape: Shape = SCALAR, integer: bool = False) -> tuple["Scope", Term]:
        """With one more variable, which is named for its depth so that a hint can name it."""
        inner, var = self.copy(), variable(f"@{len(self.variables)}", shape)
        inner.outer = self
        inner.strict, inner.variables = False, (*self.variables, var)
        inner.integers += (var,) * integer
        return inner, var

    def copy(self) -> "Scope":
        """Nothing that is learnt in it changes this one."""
        other = copy(self)
        other.forget()
        return other

    def between(self, low: Poly, high: Poly, integer: bool, closed: bool = False) -> tuple["Scope", Term]:
        inner, var = self.child(integer=integer)
        for end, side in ((low, 1), (high, -1)):
            if not is_infinite(end):
                inner.learn((single(var) - end) * side, strict=not (integer or closed))
        if integer:
            inner.instantiate(var)
        return inner, var

    def across(self, over: Sequence[Counter]) -> tuple["Scope", dict[Term, Term]]:
        """Inside some counters, and the variable for each."""
        scope, at = self, dict[Term, Term]()
        for var, low, high in over:
            first, last = (scope.value(substitute(end, at)) for end in (low, high))
            scope, at[var] = scope.between(first, last, integer=True)
        return scope, at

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
            found = self.known[term] = self.rewritten(VALUES[term.op](self, term))
        return found

    def rewritten(self, poly: Poly) -> Poly:
        """By the equations that have been solved."""
        for atom in [atom for atom in poly.atoms if atom in self.solved] if self.solved else ():
            powers = [(dict(monomial).get(atom, 0), monomial, c) for monomial, c in poly.terms.items()]
            if all(e.denominator == 1 and e >= 0 for e, _, _ in powers):
                poly = total(Poly({m - {(atom, e)}: c}) * self.solved[atom] ** int(e) for e, m, c in powers)
        return poly

    def _solve(self, poly: Poly) -> None:
        """Of a form of 0. A plain name is replaced only by a number, since the facts speak of it."""
        match poly.ordered:
            case [(monomial, a), (rest, b)] if not rest and [e for _, e in monomial] == [Fraction(1, 2)]:
                poly = bare(poly.atoms[0]) - (Fraction(b) / a) ** 2  # as in ||x|| = 1
        for atom in sorted(poly.atoms, key=lambda atom: (atom.op != "sum", not atom.args)):
            if (c := poly.terms.get(frozenset({(atom, 1)}))) and atom.free and atom.op in _SOLVED:
                value = single(atom) - poly * (1 / Fraction(c))
                if atom not in subterms(value.term) and (atom.args or not value.free):
                    self.solved = {**self.solved, atom: value}
                    self.forget()
                    return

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
        if signs == NULL:
            self._solve(poly)
        if signs == NONZERO or (0 not in signs and len(poly.terms) == 1):
            self.nonzero |= {bare(atom) * side for atom, _ in factored(poly)[1] for side in (1, -1)}
            self.signs = {}

    def learn(self, poly: Poly, strict: bool) -> None:
        if strict and self.is_integer(poly):
            poly, strict = poly - 1, False
        if poly.free and (poly, strict) not in self.facts:
            self.facts += ((poly, strict),)
            self.signs = {}
            self.atoms = lasting(self.atoms)

    def assume(self, statement: Statement) -> None:
        """One that has no counters. What has no normal form is left out."""
        with suppress(Unknown):
            relation, lhs, rhs, _, condition = statement
            if relation not in ALLOWED or self.surely(condition) != read(ONE):
                return
            if lhs.shape == SCALAR:
                self.restrict(self.value(lhs) - self.value(rhs), ALLOWED[relation])
            elif relation == "=":
                self.equations += (lhs - rhs,)
                self.forget()

    def instance(self, statement: Statement, indices: Sequence[Term]) -> Statement:
        at = {each.var: index for each, index in zip(statement.over, indices, strict=True)}
        for each in statement.over:
            index, low, high = (substitute(part, at) for part in each)
            if not self.is_within(index, low, high):
                raise Unknown(f"{index} is not known to be in {low}..{high}")
        lhs, rhs, condition = (substitute(term, at) for term in statement.terms[:3])
        return Statement(statement.relation, lhs, rhs, (), condition)

    def instantiate(self, about: Term | Statement) -> None:
        """Assumes the instances that the certificate names for a new index, or for a new goal."""
        if self.quantified:
            with suppress(Unknown):
                self.apply(instantiated, about)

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

    def _of_atom(self, atom: Term) -> Signs:
        """It is found once, in the outermost scope that has its variables."""
        if atom.op not in SIGNS:
            return ANY
        if self.outer and self.variables[-1].value not in atom.free:
            return self.outer._of_atom(atom)
        if atom not in self.atoms and atom not in self._asked:
            self._asked.add(atom)
            try:
                with self.careful():
                    self.atoms[atom] = SIGNS[atom.op](self, atom)
            except Unknown:
                self.atoms[atom] = ANY
            finally:
                self._asked.remove(atom)
        return self.atoms.get(atom, ANY)


def lasting(atoms: dict[Term, Signs]) -> dict[Term, Signs]:
    """The signs that are not worth finding again when a fact is learnt."""
    return {atom: signs for atom, signs in atoms.items() if atom.op in RANGES or len(signs) == 1}


def instantiated(scope: Scope, instances: Hint, about: Term | Statement) -> None:
    """What is assumed of all indices holds at these."""
    for number, indices in instances:
        scope.assume(scope.instance(scope.quantified[number], list(map(scope.term, indices))))
