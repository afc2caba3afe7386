"""Checks a proof in one pass. Its certificate is a plan, and the hints that the rules ask for, in order."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import InitVar, dataclass
from itertools import count
from typing import NamedTuple, cast

from proofcheck.core import goals
from proofcheck.core.analysis.goals import Goal, Model, Relation, Statement
from proofcheck.core.analysis.terms import SCALAR, ZERO, Term, num, opened, square, substitute
from proofcheck.kernel.analysis.counterexample import inspect
from proofcheck.kernel.analysis.lemmas import LEMMAS
from proofcheck.kernel.analysis.matrices import as_term, is_invertible, words
from proofcheck.kernel.analysis.packing import Packed
from proofcheck.kernel.analysis.polynomials import Poly, Unknown, constant, is_zero
from proofcheck.kernel.analysis.reals import abstracted
from proofcheck.kernel.analysis.scope import Adviser, Scope
from proofcheck.kernel.analysis.signs import ALLOWED, ENDLESS, NULL, Hint, T, is_infinite
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import checked

TERMWISE = "term by term"  # a sum or an integral whose body is not negative
BOUND = "a bound on each term bounds the greatest"
CASES, INDUCTION = "cases", "induction"
LEFT, RIGHT = "multiplying on the left", "multiplying on the right"
_SEAL = object()

Hints = tuple[tuple[int, Hint], ...]  # each beside the number of the request that it answers


class Plan(NamedTuple):
    cases: tuple[Packed, ...] = ()  # numbers, each sign of which is taken in turn
    counter: Packed = ()  # of an induction
    start: int = 0
    by_steps: bool = False  # whether that compares how the sides change, and has no use for its hypothesis


class Analytic(NamedTuple):
    at_model: Hints = ()  # for working the claim out at a model: a counterexample has only these
    hints: Hints = ()
    plan: Plan = Plan()


class Replay:
    """Hands out a certificate's hints."""

    def __init__(self, certificate: Analytic, at_model: bool = True) -> None:
        self._hints, self._requests = dict(certificate.at_model if at_model else certificate.hints), count()

    def advice(self, rule: Callable[..., T], scope: Scope, *subject: object) -> T:
        if (hint := self._hints.get(next(self._requests))) is None:
            raise Unknown(f"the certificate has no hint for `{rule.__name__}`")
        try:
            return rule(scope, hint, *subject)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise Rejected(f"{hint} is no hint for `{rule.__name__}`: {error}") from None


@dataclass(frozen=True, eq=False)
class Theorem:
    """`goal` holds wherever both its sides are defined, as they are in `model`. Only `prove` makes one."""

    goal: Goal
    certificate: Analytic
    model: Model
    lemmas: tuple[str, ...]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel makes theorems")


def prove(goal: Goal, certificate: Analytic, model: Model) -> Theorem:
    inspect(goal, model, Replay(certificate).advice)
    lemmas = follow(goal, certificate.plan, Replay(certificate, at_model=False).advice)
    return Theorem(goal, certificate, model, lemmas, _SEAL)


def follow(goal: Goal, plan: Plan, adviser: Adviser) -> tuple[str, ...]:
    """The lemmas with which a plan shows the goal. Raises Rejected if it does not."""
    try:
        return tuple(dict.fromkeys(_by_cases(*_opened(goal, adviser), plan)))
    except RecursionError:
        raise Unknown("a normal form is nested too deeply") from None


def _opened(goal: Goal, adviser: Adviser) -> tuple[Scope, Statement]:
    """The statement at any one choice of its counters, and what is known there."""
    context, scope = goal.context, Scope(goal.context, adviser, strict=True)
    bounds = [each for declaration in context.declarations.values() for each in declaration.bounds()]
    for each in bounds + context.assumptions:
        if not each.over:
            scope.assume(each)
            scope.forget()
    scope, at = scope.across(goal.statement.over)
    scope.strict = True
    lhs, rhs, condition = (substitute(term, at) for term in goal.statement.terms[:3])
    if condition.op == "positive":
        scope.assume(Statement(">", condition.args[0], ZERO))
    statement = Statement(goal.statement.relation, lhs, rhs)
    scope.instantiate(statement)
    with suppress(Unknown):  # a first pass learns what the sides need to be defined
        for side in (lhs, rhs):
            scope.extended(side) if side.shape == SCALAR else words(scope, side)
    scope.forget()
    return scope, statement


def _by_cases(scope: Scope, statement: Statement, plan: Plan) -> list[str]:
    """A number is negative, zero or positive."""
    if not plan.cases:
        return _by_induction(scope, statement, plan) if plan.counter else _show(scope, statement)
    number, used = scope.surely(scope.term(plan.cases[0])), []
    for sign in sorted(scope.sign(number)):
        case = scope.copy()
        case.restrict(number, frozenset({sign}))
        case.forget()
        used += _by_cases(case, statement, plan._replace(cases=plan.cases[1:]))
    return [*used, CASES]


def _by_induction(scope: Scope, statement: Statement, plan: Plan) -> list[str]:
    """From `start` up to the counter. The sides must be shown to be defined on the way."""
    n, first, (relation, lhs, rhs, *_) = scope.term(plan.counter), num(plan.start), statement
    scope.strict = False
    is_plain = n.op in ("name", "var") and not n.args and type(plan.start) is int and relation != "!="
    if not (is_plain and scope.is_within(n, first, n)):
        raise Rejected(f"an induction needs an integer that is at least {first}, but has {n}")

    def at(value: Term) -> Statement:
        return Statement(relation, substitute(lhs, {n: value}), substitute(rhs, {n: value}))

    used = _show(scope.copy(), at(first))
    inside, m = scope.between(constant(plan.start), scope.value(n - 1), integer=True)
    before, after = at(m), at(m + 1)
    inside.instantiate(m + 1)
    if plan.by_steps:
        for side in (before.lhs, before.rhs) if lhs.shape == SCALAR else ():
            inside.value(side)  # which is finite
        weak = cast(Relation, {"<": "<=", ">": ">="}.get(relation, relation))
        after = Statement(weak, after.lhs - before.lhs, after.rhs - before.rhs)
    else:
        inside.assume(before)
    return [*used, *_show(inside, after), INDUCTION]


def _show(scope: Scope, statement: Statement) -> list[str]:
    relation, lhs, rhs, *_ = statement
    if lhs.shape == SCALAR:
        return _relation(scope, scope.extended(lhs), scope.extended(rhs), relation)
    return scope.apply(cancelled, lhs - rhs) if words(scope, lhs - rhs) else []


def cancelled(scope: Scope, moves: Hint, gap: Term) -> list[str]:
    """A matrix is zero if its product with invertible ones is."""
    with scope.careful():
        for side, packed in moves:
            square(factor := scope.term(packed))
            if side not in (LEFT, RIGHT) or not is_invertible(scope, words(scope, factor), factor.shape):
                raise Rejected(f"{factor} is not known to be invertible")
            gap = factor * gap if side == LEFT else gap * factor
        if left := words(scope, gap):
            raise Rejected(f"the two sides differ by {as_term(left, gap.shape)}")
    return [side for side, _ in moves]


def _relation(scope: Scope, lhs: Poly, rhs: Poly, relation: str) -> list[str]:
    allowed, used = ALLOWED[relation], list[str]()
    if is_infinite(lhs) or is_infinite(rhs):
        order = (lhs == ENDLESS) - (lhs == -ENDLESS) - (rhs == ENDLESS) + (rhs == -ENDLESS)
        if (order > 0) - (order < 0) not in allowed:
            raise Rejected(f"it is false that {lhs} {relation} {rhs}")
        return used
    is_settled = False
    while not (is_settled or (NULL if is_zero(lhs - rhs) else scope.sign(lhs - rhs)) <= allowed):
        names, is_settled = scope.apply(advanced, lhs, rhs, relation)
        used += names
    return used


def advanced(scope: Scope, hint: Hint, lhs: Poly, rhs: Poly, relation: str) -> tuple[list[str], bool]:
    """One more lemma is learnt, or the relation is settled as one between real numbers."""
    match hint:
        case "reals", facts:
            return scope.apply(between_reals, abstracted(scope, lhs, rhs, relation, facts)), True
        case str(name), packed:
            with scope.careful():
                facts, used = _facts(scope, name, *map(scope.term, packed))
                for fact in facts:
                    with suppress(Unknown):  # one that is not known to be defined is left out
                        scope.learn(scope.value(fact), strict=False)
                        used.append(name)
            return used, False
    raise Rejected(f"{hint} is no step towards {lhs} {relation} {rhs}")


def between_reals(scope: Scope, certificate: Hint, goal: goals.Goal) -> list[str]:
    return list(checked(goal, certificate, ()).lemmas)


def _facts(scope: Scope, name: str, *terms: Term) -> tuple[list[Term], list[str]]:
    """Terms that are not negative, and the other lemmas that it took to show that."""
    match name == TERMWISE, name == BOUND, terms:
        case True, _, [Term("sum" | "integral") as binder]:
            inside, k = scope.under(binder)
            return [binder], _relation(inside, inside.value(opened(binder, k)), constant(0), ">=")
        case _, True, [Term("greatest") as binder, bound]:
            inside, k = scope.under(binder)
            return [bound - binder], _relation(
                inside, inside.value(bound - opened(binder, k)), constant(0), ">="
            )
    return LEMMAS[name](scope, *terms), []
