"""Finds the side conditions that the kernel's normal forms and signs need.

The kernel's theory waits to be told. This one looks for itself: asked for the sign of `x[j]`, it tries the
instances at j of the hypotheses that mention x, and has the kernel check each that tells something.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from proofcheck.core.goals import Context
from proofcheck.core.terms import BINDERS, Term, make, num, subterms
from proofcheck.kernel.derivation import chance, conditions, domains, signs
from proofcheck.kernel.derivation.algebra import Normaliser
from proofcheck.kernel.derivation.conditions import (
    Condition,
    Factor,
    Index,
    Instance,
    Literal,
    Multiple,
    Rewrite,
    Sign,
    Summand,
    is_false,
    literals,
)
from proofcheck.kernel.derivation.formulas import (
    EVENTS,
    OUTCOMES,
    REMEMBERED_TERMS,
    has_equation,
    length,
    marks,
    opened,
    order,
    variables,
)
from proofcheck.kernel.derivation.polynomials import (
    UNIT,
    Poly,
    as_atom,
    as_term,
    atoms,
    combination,
    grade,
    minus,
    quotient,
)
from proofcheck.kernel.derivation.scope import World
from proofcheck.kernel.derivation.signs import NONNEGATIVE, NONZERO, NULL, Signs
from proofcheck.kernel.derivation.theory import Given, Theory
from proofcheck.kernel.grounds import Rejected

CHAINED_FACTS = 2  # enough for `s <= t - 1` and `t <= T`; longer arguments belong in a derivation
NESTED_CONDITIONS = 3  # whose truth may be sought for each other's sake; some would go on for ever
LONGEST_ON_OUTCOMES = 120  # operators, about a line of text; a derivation can still use a longer one

Path = tuple[Term | int, ...]


class Known(NamedTuple):
    literal: Literal
    instance: Instance


class Clause(NamedTuple):
    """An instance of a hypothesis: one of these cases holds."""

    source: Term
    path: Path
    cases: list[tuple[Literal, ...]]


_NOTHING_KNOWN: tuple[Known, ...] = ()
_NO_CLAUSES: tuple[Clause, ...] = ()


class Seeker(Normaliser):
    nesting = 0

    @cached_property
    def learnt(self) -> list[tuple[Theory, Condition]]:
        """By all theories of this world, in order."""
        return [] if self.bare is self else self.bare.learnt

    @cached_property
    def telling(self) -> list[Term]:
        """The hypotheses that are worth reading, the latest first."""
        return [part for part in self.own if not _is_long(part)] + (self.parent.telling if self.path else [])

    @cached_property
    def equations(self) -> list[Term]:
        return list(filter(has_equation, self.telling))

    def wants_sign(self, atom: Term, given: Given) -> None:
        for reason in _reasons(self, atom, given):
            self._learn(Sign(atom, given, reason))

    def value_of(self, atom: Term) -> Poly | None:
        self.once(Seeker._solve, atom, meanwhile=None)
        return super().value_of(atom)

    def index_in(self, family: Term, read: Term) -> Term | None:
        self.once(Seeker._locate, family, read, meanwhile=None)
        return super().index_in(family, read)

    def _solve(self, atom: Term) -> None:
        for source, path, (*escapes, equation) in _instances(self, self.equations, atom):
            reader = self.hypotheses[source]
            is_solved = has_equation(equation) and reader.once(_subject, equation) is atom
            if is_solved and all(is_false(self, literals(reader, escape)) for escape in escapes):
                return self._learn(Rewrite(atom, Instance(source, path, len(escapes))))
        return None

    def _locate(self, family: Term, read: Term) -> None:
        domain, body = family.args
        for index in members_at_hand(self, domain, [read]):
            if index is not read.args[-1] and read in chance.leaves_of(self, opened(body, index)):
                return self._learn(Index(family, read, index))
        return None

    def _learn(self, condition: Condition) -> None:
        """One that needs what is still being worked out is left."""
        with suppress(Rejected):
            conditions.learn(self, condition)
            self.learnt.append((self, condition))
        self.work.spend(0)  # raises if that is why it was rejected


def seeking(context: Context, work_limit: float) -> World:
    """A world whose theories find their own side conditions."""
    return World(context, work_limit, Seeker)


# Signs


def _reasons(theory: Seeker, atom: Term, given: Given) -> Iterator[Multiple | Factor | Summand]:
    """Each narrows what is on record of the atom by the time that it is made."""

    def known() -> Signs:
        return signs.of_atom(theory, atom, given)

    if atom.op == "sum" and signs.of_terms(theory, atom, given) <= NONNEGATIVE:
        domain, body = atom.args
        for member in members_at_hand(theory, domain, (atom, *given)):
            if signs.shows(theory, theory.expand(opened(body, member)), NONZERO, given):
                yield Summand(member)
                return
    # Other atoms' signs may turn on this one's, so what needs the least reading of hypotheses comes first.
    for literal, instance in _declared_facts(theory, atom):
        if literal.poly.keys() == {UNIT, frozenset({(atom, 1)})}:
            ratio = quotient(1, literal.poly[frozenset({(atom, 1)})])
            rest = signs.of_number(-ratio * literal.poly[UNIT])
            if not known() <= signs.plus(signs.times(signs.of_number(ratio), literal.signs), rest):
                yield Multiple(instance, num(ratio), ())
    if len(known()) < 2:
        return
    for facts in _plain_facts, _facts:
        for literal, instance in theory.once(facts, atom, given, meanwhile=_NOTHING_KNOWN):
            if not known() <= conditions.as_factor(theory, atom, literal, given):
                yield Factor(instance)
        if len(known()) < 2:
            return
    for multiple, allowed in _multiples(theory, conditions.as_poly(theory, atom), given, CHAINED_FACTS):
        if not known() <= allowed:
            yield multiple
        if len(known()) < 2:
            return


def _multiples(theory: Seeker, poly: Poly, given: Given, depth: int) -> Iterator[tuple[Multiple, Signs]]:
    """Ways to cancel one of a polynomial's monomials by a fact, and the signs that each leaves it."""
    facts = [
        fact for atom in atoms(poly) for fact in theory.once(_facts, atom, given, meanwhile=_NOTHING_KNOWN)
    ]
    for (gap, known), instance in facts:
        for ratio in {quotient(poly[m], weight) for m, weight in gap.items() if m and m in poly}:
            theory.work.spend(1)
            rest, further = combination(((1, poly), (-ratio, gap))), []
            left = signs.termwise(theory, rest, given)
            if depth > 1 and len(left) > 1 and len(rest) > 1:
                for multiple, allowed in _multiples(theory, rest, given, depth - 1):
                    further += [multiple] * (not left <= allowed)
                    if len(left := left & allowed) < 2:
                        break
            allowed = signs.plus(signs.times(signs.of_number(ratio), known), left)
            if allowed != signs.ANY:
                yield Multiple(instance, num(ratio), tuple(further)), allowed


def _declared_facts(theory: Seeker, atom: Term) -> list[Known]:
    """That it lies between the ends of its range."""
    if not (home := domains.home(theory, atom)):
        return []
    ends = enumerate(domains.limits(atom, home))
    clauses = [Clause(make("in", atom, home), (i,), [literals(theory.bare, end)]) for i, end in ends]
    return [fact for clause in clauses for fact in _about(atom, clause, 0)]


def _plain_facts(theory: Seeker, atom: Term, given: Given) -> tuple[Known, ...]:
    """The literals with no condition in which an atom occurs."""
    clauses = [Clause(event, (), [literals(theory, event)[:1]]) for event in _relations(given)]
    declared = _declared_facts(theory, atom)
    clauses += theory.once(_clauses, atom, meanwhile=_NO_CLAUSES)
    return (*declared, *[fact for each in clauses if len(each.cases) == 1 for fact in _about(atom, each, 0)])


def _relations(given: Given) -> list[Term]:
    return sorted((event for event in given if event.op in ("le", "eq")), key=order)


def _facts(theory: Seeker, atom: Term, given: Given) -> tuple[Known, ...]:
    """Also each case of a clause whose other cases are false."""
    facts, root = list(theory.once(_plain_facts, atom, given, meanwhile=_NOTHING_KNOWN)), theory.bare
    root.nesting += 1
    try:
        is_shallow = root.nesting <= NESTED_CONDITIONS
        for clause in theory.once(_clauses, atom, meanwhile=_NO_CLAUSES) if is_shallow else ():
            for i in range(len(clause.cases)) if len(clause.cases) > 1 else ():
                telling, others = _about(atom, clause, i), clause.cases[:i] + clause.cases[i + 1 :]
                if telling and all(is_false(theory, other, given) for other in others):
                    facts += telling
    finally:
        root.nesting -= 1
    return tuple(facts)


def _about(atom: Term, clause: Clause, case: int) -> list[Known]:
    return [
        Known(literal, Instance(clause.source, clause.path, case, form))
        for form, literal in enumerate(clause.cases[case])
        if any(part is atom for monomial in literal.poly for part, _ in monomial)
    ]


# Instances


def _clauses(theory: Seeker, atom: Term) -> tuple[Clause, ...]:
    return tuple(
        Clause(source, path, [literals(theory.hypotheses[source], case) for case in cases])
        for source, path, cases in _instances(theory, theory.telling, atom)
    )


def _instances(theory: Theory, sources: list[Term], atom: Term) -> Iterator[tuple[Term, Path, list[Term]]]:
    """Of the hypotheses that may speak of an atom, at the values that it mentions."""
    named = theory.signature.without_sets(marks(atom))
    for source in sources:
        if not named.isdisjoint(marks(source)):
            yield from ((source, path, cases) for path, cases in _paths(theory, source, atom) if cases)


def _paths(
    theory: Theory, formula: Term, atom: Term, is_near: bool = False
) -> Iterator[tuple[Path, list[Term]]]:
    match formula:
        case _ if _heads(formula).isdisjoint(_heads(atom)) and not is_near:
            return
        case Term("prod", (domain, body)):
            for value in members_at_hand(theory, domain, [atom]):
                theory.work.spend(1)
                yield from (
                    ((value, *path), cases) for path, cases in _paths(theory, opened(body, value), atom)
                )
        case Term("implies", (premise, conclusion)):
            is_near = is_near or not _heads(premise).isdisjoint(_heads(atom))
            for path, cases in _paths(theory, conclusion, atom, is_near):
                yield path, conditions.escapes(premise) + cases
        case Term("in", (_, domain)) if domain.op != "interval":
            yield (), [formula]
        case _ if parts := conditions.consequences(formula):
            is_near = formula.op == "in" or (is_near and formula.op == "eq")
            for i, part in enumerate(parts):
                yield from (((i, *path), cases) for path, cases in _paths(theory, part, atom, is_near))
        case _:
            yield (), conditions.cases(formula)


def _subject(theory: Theory, equation: Term) -> Term | None:
    """The atom that an equation is solved for: one that stands alone, if possible on its left side."""
    poly, known = literals(theory, equation)[0]
    left = theory.normal(equation.args[0]) if equation.op == "eq" else {}
    for monomial in sorted(poly, key=lambda part: (part in left, grade(part)), reverse=True):
        atom = as_atom(monomial)
        rest = set(subterms(as_term(minus(poly, {monomial: poly[monomial]}))))
        if atom and atom.op == "name" and any(part.loose and part.value == atom.value for part in rest):
            return None  # rewriting by a fixed-point equation would never end
        if atom and known == NULL and atom not in rest:
            return atom
    return None


def members_at_hand(theory: Theory, domain: Term, terms: Iterable[Term]) -> list[Term]:
    """The members of a domain that these terms use as variables, indices or values of random variables."""
    found = frozenset().union(*map(_candidates, terms))
    return [value for value in sorted(found, key=order) if _may_lie(theory, value, domain)]


def _may_lie(theory: Theory, value: Term, domain: Term) -> bool:
    own = domains.home(theory, value)
    if own is domain:
        return True
    if domain.op in ("name", "outcomes"):
        return own is not None and own.op == "filter" and domains.is_member(theory, value, domain)
    return (own is None or own.op not in ("name", "outcomes")) and domains.is_member(theory, value, domain)


@lru_cache(REMEMBERED_TERMS)
def _candidates(term: Term) -> frozenset[Term]:
    indices = [arg for part in subterms(term) if part.op in ("name", "eq") for arg in part.args]
    return frozenset([index for index in indices if not index.loose] + variables(term))


@lru_cache(REMEMBERED_TERMS)
def _heads(term: Term) -> frozenset[Term | str]:
    """The variables and names in a term outside all indices and binders, and "binder" for those."""
    match term:
        case Term("free"):
            return frozenset({term})
        case Term("name", _, symbol):
            return frozenset({symbol.name})
        case Term("prod", (_, body)) if body.op in EVENTS or body.op == "prod":
            return _heads(body)
    return frozenset({"binder"}) if term.op in BINDERS else frozenset().union(*map(_heads, term.args))


def _is_long(formula: Term) -> bool:
    """A long hypothesis about every outcome would be brought to normal form again for each that turns up."""
    inner, is_general = formula, False
    while inner.op in ("prod", "implies"):
        inner, is_general = inner.args[1], is_general or inner.args[0] is OUTCOMES
    return is_general and inner.op != "eq" and length(formula) > LONGEST_ON_OUTCOMES
