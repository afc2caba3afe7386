"""Looks for the reasons for a sign, and for the instances of assumptions that may give some."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import product as choices
from typing import Any

from proofcheck.core.analysis.goals import Statement
from proofcheck.core.analysis.terms import Term, substitute, subterms
from proofcheck.kernel.analysis.polynomials import Monomial, Poly, Unknown, factored, product
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.analysis.signs import BOUNDED, POSITIVE, Hint, Signs, bare
from proofcheck.provers.analysis.advice import Request, pack

CHAIN = 3  # facts that may be added up to give a sign
MAX_COUNTERS = 2  # of an assumption that is instantiated: each choice of them is tried

Steps = tuple[tuple[int, int, bool, int], ...]


def reasons(request: Request, scope: Scope, poly: Poly, signs: Signs) -> Iterator[Hint]:
    # The kernel asks in its turn about what a search has already come across.
    key = "reasons", poly, signs, len(scope.facts), scope.nonzero
    if (found := scope.known.get(key)) is None:
        found = scope.known[key] = tuple(_narrowing(request, scope, poly, signs))
    if found:
        yield found


def _narrowing(request: Request, scope: Scope, poly: Poly, signs: Signs) -> Iterator[Hint]:
    for reason in _candidates(request, scope, poly):
        with suppress(Unknown):
            if (fewer := signs & scope.because(poly, reason)) != signs:
                yield reason
                if len(signs := fewer) <= 1:
                    return


def _candidates(request: Request, scope: Scope, poly: Poly) -> Iterator[Hint]:
    if len(poly.terms) > 1:
        content, powers = factored(poly)
        if len(powers) != 1 or powers[0][1] != 1 or bare(powers[0][0]) * content != poly:
            yield ("factors",)
    chain = _Chain(scope, request.memo)
    for side in (1, -1):
        strength, steps = chain.follows(poly * side, CHAIN)
        if strength:
            yield "multiples", side, steps
    if _is_curved(poly):
        yield ("logarithms",)
    if all(len(monomial) == 1 for monomial in poly.terms) and all(atom.op == "log" for atom in poly.atoms):
        yield ("exponentials",)
    for position, atom in enumerate(poly.atoms):
        if atom.op in BOUNDED and all(dict(monomial).get(atom, 1) == 1 for monomial in poly.terms):
            yield "bounded", position
            break


def _is_curved(poly: Poly) -> bool:
    """Whether it has two terms, which their logarithms would make simpler."""
    return len(poly.terms) == 2 and any(atom.op == "exp" or e != 1 for m in poly.terms for atom, e in m)


class _Chain:
    def __init__(self, scope: Scope, memo: dict[object, Any]) -> None:
        self.scope, self.facts, self._memo = scope, scope.facts, memo

    def follows(self, poly: Poly, depth: int) -> tuple[int, Steps]:
        """2 if taking away multiples of facts shows it positive, 1 if not negative, and else 0."""
        scope = self.scope
        scope.spend()
        if not poly.free:
            signs = scope.sign(poly)
            return (-1 not in signs) + (signs == POSITIVE), ()
        parts = {monomial: scope.of_product(monomial, c) for monomial, c in poly.ordered}
        doubtful = [monomial for monomial, signs in parts.items() if -1 in signs]
        best: tuple[int, Steps] = 0 if doubtful else 1 + (POSITIVE in parts.values()), ()
        if best[0] == 2 or not depth or len(doubtful) > 2 * depth:
            return best
        for monomial in [each for each in doubtful if each][:1] or doubtful or list(parts)[:1]:
            for number, in_logarithms, fact, is_strict in self._near(poly):
                for own, multiple in self._multiples(poly, monomial, fact):
                    strength, steps = self.follows(poly - multiple * fact, depth - 1)
                    if strength and is_strict and scope.of_product(*multiple.ordered[0]) == POSITIVE:
                        strength = 2
                    if strength > best[0]:
                        best = strength, ((list(parts).index(monomial), number, in_logarithms, own), *steps)
                        if strength == 2:
                            return best
        return best

    def _near(self, poly: Poly) -> Iterator[tuple[int, bool, Poly, bool]]:
        for number, (fact, is_strict) in enumerate(self.facts):
            if not fact.free.isdisjoint(poly.free):
                yield number, False, fact, is_strict
                if logarithms := self._logarithms(fact):
                    yield number, True, logarithms, is_strict

    def _logarithms(self, fact: Poly) -> Poly | None:
        if fact not in self._memo:
            self._memo[fact] = None
            with suppress(Unknown):
                self._memo[fact] = self.scope.logarithms(fact) if _is_curved(fact) else None
        found: Poly | None = self._memo[fact]
        return found

    def _multiples(self, poly: Poly, monomial: Monomial, fact: Poly) -> Iterator[tuple[int, Poly]]:
        """The terms of a fact that cancel this one, each with its factor, which is not negative."""
        powers = dict(monomial)
        for position, (own, d) in enumerate(fact.ordered):
            if (poly.terms[monomial] > 0) != (d > 0):
                continue
            if own == monomial and (own or not fact.terms.keys().isdisjoint(poly.terms.keys() - {own})):
                yield position, product([], Fraction(poly.terms[monomial]) / d)
            elif (
                len(fact.terms) > 1
                and monomial
                and (not own or any(a in powers for a, _ in own))
                and all(0 < e <= powers.get(a, 0) or self._is_positive(a) for a, e in own)
            ):
                quotient = product(
                    [*monomial, *[(a, -e) for a, e in own]], Fraction(poly.terms[monomial]) / d
                )
                if len(quotient.terms) != 1 or -1 in self.scope.of_product(*quotient.ordered[0]):
                    continue
                if own or len((quotient * fact).terms.keys() & poly.terms.keys()) > 1:
                    yield position, quotient

    def _is_positive(self, atom: Term) -> bool:
        return atom.op in ("name", "pi", "exp", "group") and self.scope.sign(bare(atom)) == POSITIVE


def masses(request: Request, inside: Scope, scope: Scope, atom: Term) -> Iterator[Hint]:
    """Some mass of a distribution is positive."""
    for part in subterms(atom.args[1]):
        if is_mass(scope, part, atom.args[0]):
            yield pack(substitute(part, {atom.args[0]: inside.variables[-1]}))


def is_mass(scope: Scope, term: Term, k: Term) -> bool:
    is_member = term.op == "name" and term.args[-1:] == (k,)
    return is_member and scope.context.declarations[term.value].kind == "masses"


def instances(request: Request, scope: Scope, about: Term | Statement) -> Iterator[Hint]:
    """At a new index, or at those of a goal's members. The sums in an instance start no further round."""
    if any(request.enclosing()):
        return
    found = []
    for index in [about] if isinstance(about, Term) else _indices(about):
        for number, statement in enumerate(scope.quantified):
            for chosen, instance in instances_at(scope, statement, (*scope.integers, index)):
                if any(index.free <= term.free for term in instance.terms):
                    found.append((number, tuple(map(pack, chosen))))
    if found:
        yield tuple(dict.fromkeys(found))


def _indices(statement: Statement) -> list[Term]:
    members = (part for part in subterms(statement.lhs, statement.rhs) if part.op in ("name", "unit"))
    indices = dict.fromkeys(index for part in members for index in part.args)
    return [i for i in indices if i.op != "var" and not any(name.startswith("#") for name in i.free)]


def instances_at(
    scope: Scope, statement: Statement, values: tuple[Term, ...]
) -> Iterator[tuple[tuple[Term, ...], Statement]]:
    """Each choice from these integers that is known to be in its ranges, and the statement there."""
    if len(statement.over) <= MAX_COUNTERS or statement.relation == "subgaussian":
        for chosen in choices(dict.fromkeys(values), repeat=len(statement.over)):
            with suppress(Unknown):
                for index in chosen:
                    scope.term(pack(index))
                yield chosen, scope.instance(statement, chosen)
