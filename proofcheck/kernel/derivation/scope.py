"""Hypotheses in force, and everything that has been worked out under them."""

from collections.abc import Callable, Iterator
from copy import copy
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeVar

from proofcheck.core.terms import Term, make, subterms
from proofcheck.kernel.derivation import algebra, domains, signs, sums
from proofcheck.kernel.derivation.formulas import (
    FALSE,
    OUTCOMES,
    age,
    conjuncts,
    heads,
    length,
    marks,
    negation,
    opened,
    order,
    relation,
    variable,
)
from proofcheck.kernel.derivation.polynomials import (
    UNIT,
    Monomial,
    Poly,
    as_atom,
    as_term,
    combination,
    constant,
    grade,
    merged,
    minus,
    quotient,
    scaled,
    single,
)
from proofcheck.kernel.derivation.signs import NULL, Literal

if TYPE_CHECKING:
    from proofcheck.kernel.derivation.world import World

LONGEST_ON_OUTCOMES = 120  # operators, about a line of text; a derivation can still use a longer one

T = TypeVar("T")
Clause = tuple[tuple[Literal, ...], ...]  # one of these holds; each is given in one or more forms
_UNSET: Any = object()


class Scope:
    """Its parent's hypotheses and some more. Terms that these are not `about` are left to the parent."""

    def __init__(self, world: "World", parent: "Scope | None" = None, *formulas: Term) -> None:
        self.world, self.work, self.parent = world, world.work, parent or self
        # If normal forms use the laws: a scope with no more hypotheses than this one, in which they do not.
        self.lawless: Scope | None = parent and parent.lawless
        inherited = parent.hypotheses if parent else {}
        self.own = [part for formula in formulas for part in conjuncts(formula) if part not in inherited]
        self.hypotheses: dict[Term, None] = {**inherited, **dict.fromkeys(self.own)}
        self.noted: dict[Term, None] = parent.noted if parent else {}
        self.variables: frozenset[Term] = parent.variables if parent else frozenset()
        self.youngest: int = max([parent.youngest if parent else 0, *map(age, self.own)])
        telling = [part for part in self.own if not _is_long(part)]
        self.about = frozenset().union(*map(self._topics, telling))
        if self.lawless and any(isinstance(topic, str) for topic in self.about):
            self.about |= world.lawful.about  # a draw gives way to whatever its law mentions
        # Each hypothesis is read in the scope before it, where it is not yet a triviality.
        self.readings: list[tuple[Term, Scope]] = [(part, self.parent) for part in telling]
        self.readings += parent.readings if parent else []
        self.equations = [(part, reader) for part, reader in self.readings if _has_equation(part)]
        self._children: dict[object, Scope] = {}
        self._expanded: dict[Term, Poly] = {}
        self._known: dict[tuple[Any, ...], Any] = {}

    @property
    def knows_laws(self) -> bool:
        return self.lawless is not None

    def _topics(self, formula: Term) -> frozenset[Term | str]:
        named = self.world.without_sets(marks(formula))
        return frozenset(mark for mark in named if isinstance(mark, Term)) or named

    def assuming(self, *formulas: Term) -> "Scope":
        if all(part in self.hypotheses for formula in formulas for part in conjuncts(formula)):
            return self
        if formulas not in self._children:
            self._children[formulas] = Scope(self.world, self, *formulas)
        return self._children[formulas]

    def noting(self, *formulas: Term) -> "Scope":
        """With hypotheses that can be recalled, but change no normal form, so that no work is done twice."""
        return self._twin(*conjuncts(make("and", *formulas)))

    def fixing(self, variable: Term) -> "Scope":
        return self._twin(new=variable)

    def lawful(self) -> "Scope":
        """The same, but normal forms also average out draws and split independent variables."""
        if self.knows_laws:
            return self
        scope = self.world.lawful.assuming(*self.hypotheses)
        if scope is not self.world.lawful:
            scope.lawless = self
        return reduce(Scope.fixing, sorted(self.variables, key=order), scope.noting(*self.noted))

    def _twin(self, *noted: Term, new: Term | None = None) -> "Scope":
        if (noted, new) not in self._children:
            twin = self._children[noted, new] = copy(self)
            twin.noted, twin._children = self.noted | dict.fromkeys(noted), {}
            if new:
                twin.variables, twin.youngest = self.variables | {new}, max(self.youngest, new.value)
        return self._children[noted, new]

    def fresh(self, domain: Term, *terms: Term) -> Term:
        """A variable that no hypothesis mentions, nor any of these terms."""
        return variable(domain, 1 + max(self.youngest, age(domain), *map(age, terms)))

    def once(self, function: Callable[..., T], *args: Any, meanwhile: T = _UNSET) -> T:
        """Remember `function(self, *args)`. If it needs itself, it gets `meanwhile`, which is true too."""
        key = (function, *args)
        found: T = self._known.get(key, _UNSET)
        if found is _UNSET:
            self.work.spend(1)
            self._known[key] = meanwhile
            try:
                found = function(self, *args)
            finally:
                self._known[key] = found
        return found

    def remember(self, function: Callable[..., T], *args: Any, value: T) -> None:
        self._known[function, *args] = value

    # Normal forms

    def normal(self, term: Term) -> Poly:
        """A polynomial that is equal to the term under the hypotheses."""
        return self.once(_normal, term)

    def expand(self, term: Term) -> Poly:
        found = self._expanded.get(term)
        if found is None:
            if self.parent is not self and self.about.isdisjoint(marks(term)):
                found = self.parent.expand(term)
            else:
                self.work.spend(1)
                found = algebra.expand(self, term)
            self._expanded[term] = found
        return found

    def atom(self, term: Term) -> Poly:
        """An atom whose arguments are in normal form, or what an equation makes of it."""
        if self.equations and (found := self.once(_rewritten, term, meanwhile=None)) is not None:
            return found
        return self._expanded.setdefault(term, single(term)) if term.op == "sum" else single(term)

    def tidy(self, monomial: Monomial) -> Poly:
        return self.once(algebra.tidy, monomial, meanwhile={monomial: 1})

    def times(self, *polys: Poly) -> Poly:
        total: Poly = {UNIT: 1}
        for i, poly in enumerate(polys):
            self.work.spend(len(total) * len(poly))
            total = combination((a * b, {merged(m, n): 1}) for m, a in total.items() for n, b in poly.items())
            if len(total) > 1 or i == len(polys) - 1:
                total = combination((weight, self.tidy(monomial)) for monomial, weight in total.items())
        return total

    def domain(self, domain: Term) -> Term:
        return self.once(algebra.rebuilt, domain) if domain.args else domain

    def home(self, atom: Term) -> Term | None:
        return self.once(domains.home, atom, meanwhile=None)

    def is_member(self, value: Term, domain: Term) -> bool:
        return self.once(domains.is_member, value, domain, meanwhile=False)

    # What is evident

    def is_trivial(self, formula: Term) -> bool:
        return self.normal(make("and", formula)) == constant(1)

    def holds(self, formula: Term) -> bool:
        """Whether a formula is evident from normal forms and signs. False says nothing."""
        if formula in self.hypotheses or formula in self.noted:
            self.world.used.add(formula)
            return True
        match formula:
            case _ if FALSE in self.noted:
                return True
            case Term("in", (value, Term("interval") as domain)):
                return all(map(self.holds, domains.limits(value, domain)))
            case Term("eq", (a, b)) if make("le", a, b) in self.noted and make("le", b, a) in self.noted:
                return True
            case Term("and", parts):
                return all(map(self.holds, parts))
            case Term("or", parts) if any(map(self.holds, parts)):
                return True
            case Term("prod", (Term("set", members), body)):
                return all(self.holds(opened(body, member)) for member in members)
            case Term("prod", (domain, body)):
                return self.holds(opened(body, self.fresh(domain, formula)))
            case Term("implies", (premise, conclusion)):
                inner = self.assuming(premise)
                return inner.holds(conclusion) or inner.is_absurd() or self.is_trivial(formula)
        if not (found := relation(formula)):
            return self.is_trivial(formula) or (formula is FALSE and self.is_absurd())
        gap, wanted = found[0], signs.OF_RELATION[found[1]]
        known = signs.of_poly(self, self.normal(gap)) if wanted == NULL else signs.of_term(self, gap, wanted)
        if known <= wanted:
            return True
        # Rewriting by an equation may hide what was known of its left side.
        return any(map(_has_equation, self.own)) and self.parent.holds(formula)

    def is_absurd(self) -> bool:
        """Whether one of the latest hypotheses is evidently false."""
        for formula in self.own:
            if formula is FALSE or signs.is_false(self, self.parent.once(_forms, formula, formula)):
                self.world.used.add(formula)
                return True
        return False

    # Hypotheses as clauses

    def clauses(self, atom: Term) -> tuple[Clause, ...]:
        """The hypotheses that may speak of an atom, at the values that it mentions."""
        return self.once(_clauses, atom, meanwhile=())

    def instances(
        self, readings: list[tuple[Term, "Scope"]], atom: Term
    ) -> Iterator[tuple[Term, "Scope", tuple[Term, ...]]]:
        for source, reader in readings:
            if not self.world.without_sets(marks(atom)).isdisjoint(marks(source)):
                yield from ((source, reader, parts) for parts in self._disjuncts(source, atom))

    def _disjuncts(self, formula: Term, atom: Term, is_near: bool = False) -> Iterator[tuple[Term, ...]]:
        """Lists of formulas, of each of which one holds."""
        match formula:
            case _ if heads(formula).isdisjoint(heads(atom)) and not is_near:
                return
            case Term("prod", (domain, body)):
                for value in signs.members_at_hand(self, domain, [atom]):
                    self.work.spend(1)
                    yield from self._disjuncts(opened(body, value), atom)
            case Term("implies", (premise, conclusion)):
                is_near = is_near or not heads(premise).isdisjoint(heads(atom))
                escapes = tuple(map(negation, conjuncts(premise)))
                yield from (escapes + parts for parts in self._disjuncts(conclusion, atom, is_near))
            case Term("and", parts):
                for part in parts:
                    yield from self._disjuncts(part, atom)
            case Term("in", (value, Term("interval") as domain)):
                yield from ((limit,) for limit in domains.limits(value, domain))
            case Term("eq", (Term("tuple", left), Term("tuple", right))) if len(left) == len(right):
                for pair in zip(left, right, strict=True):
                    yield from self._disjuncts(make("eq", *pair), atom, is_near)
            case Term("not", (Term("and", parts),)):
                yield tuple(map(negation, parts))
            case _:
                yield formula.args if formula.op == "or" else (formula,)


def _normal(scope: Scope, term: Term) -> Poly:
    # Chances are seen to be positive, and cancel, more easily before any draw is averaged out.
    if scope.lawless:
        term = as_term(scope.lawless.normal(term))
    return combination(
        (weight, scope.once(sums.oriented, part)) for part, weight in scope.expand(term).items()
    )


def _is_long(formula: Term) -> bool:
    """A long hypothesis about every outcome would be brought to normal form again for each that turns up."""
    inner, is_general = formula, False
    while inner.op in ("prod", "implies"):
        inner, is_general = inner.args[1], is_general or inner.args[0] is OUTCOMES
    return is_general and inner.op != "eq" and length(formula) > LONGEST_ON_OUTCOMES


def _clauses(scope: Scope, atom: Term) -> tuple[Clause, ...]:
    return tuple(
        tuple([reader.once(_forms, part, source) for part in parts if part is not FALSE])
        for source, reader, parts in scope.instances(scope.readings, atom)
    )


def _forms(scope: Scope, formula: Term, source: Term) -> tuple[Literal, ...]:
    """A literal, and the same as a product if that tells that no factor is zero."""
    plain = signs.literal(scope, formula)._replace(source=source)
    if 0 in plain.signs or len(plain.poly) < 2 or not (found := relation(formula)):
        return (plain,)
    coefficient, powers = algebra.factors(scope, found[0])
    return plain, plain._replace(poly={powers: coefficient} if coefficient else {})


def _has_equation(formula: Term) -> bool:
    if formula.op in ("prod", "implies"):
        return _has_equation(formula.args[1])
    if formula.op == "and":
        return any(map(_has_equation, formula.args))
    return formula.op == "eq" or (formula.op == "not" and formula.args[0].op in ("prod", "and"))


def _solved(scope: Scope, equation: Term) -> tuple[Term, Poly] | None:
    """An equation, solved for an atom that stands alone: if possible, one from its left side."""
    poly, known, _ = signs.literal(scope, equation)
    left = scope.normal(equation.args[0]) if equation.op == "eq" else {}
    for monomial in sorted(poly, key=lambda part: (part in left, grade(part)), reverse=True):
        rest = minus(poly, {monomial: poly[monomial]})
        atom = as_atom(monomial)
        if atom and known == NULL and atom not in subterms(as_term(rest)):
            return atom, scaled(quotient(-1, poly[monomial]), rest)
    return None


def _rewritten(scope: Scope, atom: Term) -> Poly | None:
    for source, reader, (*escapes, equation) in scope.instances(scope.equations, atom):
        solution = reader.once(_solved, equation) if _has_equation(equation) else None
        closed = (signs.is_false(scope, reader.once(_forms, escape, source)) for escape in escapes)
        if solution and solution[0] is atom and all(closed):
            scope.world.used.add(source)
            return scope.expand(as_term(solution[1]))
    return None
