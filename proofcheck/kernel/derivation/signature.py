"""A context in the total logic: its families of names, and what it assumes of them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from proofcheck.core.goals import Context, Declaration, Statement
from proofcheck.core.terms import (
    NOTHING,
    ONE,
    ZERO,
    Term,
    abstract,
    add,
    bind,
    fresh,
    interval,
    make,
    mul,
    sub,
)
from proofcheck.kernel.derivation.definedness import Need
from proofcheck.kernel.derivation.formulas import OUTCOMES, conjuncts, forall, marks
from proofcheck.kernel.derivation.total import Translation
from proofcheck.kernel.derivation.values import NOWHERE, Place
from proofcheck.kernel.grounds import Rejected


class Exhausted(Rejected):
    """The work that was allowed is spent."""


class Work:
    """Counts steps of normalising, so that no clock decides a verdict."""

    def __init__(self, limit: float) -> None:
        self.spent, self.limit = 0, limit

    def spend(self, amount: int) -> None:
        self.spent += amount
        if self.spent > self.limit:
            raise Exhausted("the derivation takes too much work")


class Family(NamedTuple):
    """A declaration. A random one has the outcome as its last index; `domain` and `law` lie under all."""

    kind: str
    indices: tuple[Term, ...]
    domain: Term | None
    law: Term | None  # of a draw: `each` outcome's mass
    place: tuple[int, ...]
    rounds: tuple[int, ...]


class Signature:
    """What cannot be translated is left out, which only makes less provable."""

    def __init__(self, context: Context, work_limit: float) -> None:
        self.context, self.work, self.translation = context, Work(work_limit), Translation(context)
        self.used: set[Term] = set()  # the hypotheses that anything has rested on
        self.cited_assumptions: set[int] = set()  # those that a cited theorem shares
        self.families: dict[str, Family] = {}
        self.independences: dict[Term, Term] = {}  # for each, its members and its condition at any outcome
        self.assumptions: dict[int, Term] = {}
        self._sets = {name for name, declaration in context.declarations.items() if declaration.kind == "set"}
        self.curves: dict[str, Term] = {}  # that a function is convex, or concave
        self.totals: list[Term] = []  # that a distribution adds up to 1
        self.recursions: list[Term] = []  # that each member equals its body
        for name, declaration in context.declarations.items():
            if declaration.body and self.translation.is_recursive(name):
                with suppress(Rejected):
                    self.recursions.append(self._recursion(declaration, declaration.body))
            elif declaration.kind != "let":
                with suppress(Rejected):
                    self.families[name] = self._family(declaration)
                    for formula in shape(self.translation, declaration, Need.NECESSARY):
                        if declaration.kind == "distribution":
                            self.totals.append(formula)
                        else:
                            self.curves[name] = formula
        for i, statement in enumerate(context.assumptions):
            with suppress(Rejected):
                self._assume(i, statement)
        self.listed = {name for name, family in self.families.items() if _is_listed(family)}
        draws = frozenset(name for name, family in self.families.items() if family.law)
        self.with_laws = self.without_sets(draws.union(self.listed, *map(marks, self.independences)))

    def _family(self, declaration: Declaration) -> Family:
        value, outcome = self.translation.finite, fresh()
        variables, indices = [fresh() for _ in declaration.indices], []
        for i, domain in enumerate(declaration.indices):
            indices.append(abstract(value(domain, (NOTHING, *variables[:i])), *variables[:i]))
        place, body = (outcome, *variables), declaration.body
        if declaration.member.random:
            variables.append(outcome)
            indices.append(OUTCOMES)
        family = Family(declaration.kind, tuple(indices), None, None, declaration.place, declaration.rounds)
        if not declaration.domain or declaration.kind in ("convex", "concave"):
            return family
        domain = value(declaration.domain, place)
        law = body and abstract(bind("each", domain, lambda x: value(body, (*place, x))), *variables)
        return family._replace(domain=abstract(domain, *variables), law=law)

    def _recursion(self, declaration: Declaration, body: Term) -> Term:
        def equation(place: Place) -> Term:
            return make("eq", *[self.translation.value(side, place) for side in (declaration.member, body)])

        return self.translation.across(declaration.indices, NOWHERE, equation, is_asked=False)

    def _assume(self, i: int, statement: Statement) -> None:
        if statement.relation != "independent":
            self.assumptions[i] = self.translation.assumption(statement, Need.NECESSARY)
        elif not statement.over:
            outcome = fresh()
            pair = abstract(
                self.translation.value(make("tuple", statement.lhs, statement.rhs), (outcome,)), outcome
            )
            self.assumptions[i] = make("each", OUTCOMES, pair)
            self.independences[self.assumptions[i]] = pair

    def is_random(self, name: Term) -> bool:
        family = self.families.get(name.value.name)
        return bool(family and family.kind in ("random", "draw") and len(name.args) == len(family.indices))

    def without_sets(self, found: frozenset[Term | str]) -> frozenset[Term | str]:
        """Nearly every term mentions a set, so that tells nothing unless there is no more to it."""
        return found - self._sets or found

    def assumptions_used(self) -> set[int]:
        used = {i for i, formula in self.assumptions.items() if not self.used.isdisjoint(conjuncts(formula))}
        return used | self.cited_assumptions


def _is_listed(family: Family) -> bool:
    return family.kind == "random" and bool(family.domain and family.domain.op == "set")


def shape(translation: Translation, declaration: Declaration, need: Need) -> Iterator[Term]:
    """What a declaration says of its members together: that they add up to 1, or are convex."""
    if declaration.kind == "distribution":
        _, adding_up = declaration.facts()
        yield translation.assumption(adding_up, need)
    elif declaration.kind in ("convex", "concave") and (where := declaration.domain):

        def bends(place: Place) -> Term:
            def f(x: Term) -> Term:
                return translation.named(declaration.name, (*place[1:], x))

            def chord(x: Term, y: Term, t: Term) -> Term:
                sides = f(add(mul(t, x), mul(sub(ONE, t), y))), add(mul(t, f(x)), mul(sub(ONE, t), f(y)))
                return make("le", *(sides if declaration.kind == "convex" else sides[::-1]))

            line = translation.value(where, place)

            def chords(x: Term, y: Term) -> Term:
                return forall(interval(ZERO, ONE), partial(chord, x, y), *place, x, y)

            return forall(line, lambda x: forall(line, partial(chords, x), *place, x), *place)

        yield translation.across(declaration.indices, NOWHERE, bends, is_asked=need is Need.SUFFICIENT)
