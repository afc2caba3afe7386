"""Checks a proof. A certificate is the answers to the questions that the check asks, in their order."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import InitVar, dataclass
from typing import NamedTuple, Protocol, cast

from proofcheck.core import goals
from proofcheck.core.analysis.goals import Goal, Model, Relation, Statement
from proofcheck.core.analysis.terms import (
    SCALAR,
    ZERO,
    ShapeError,
    Term,
    num,
    opened,
    square,
    substitute,
    subterms,
)
from proofcheck.kernel.analysis.counterexample import inspect
from proofcheck.kernel.analysis.lemmas import LEMMAS
from proofcheck.kernel.analysis.matrices import is_invertible, words
from proofcheck.kernel.analysis.packing import Packed, pack, unpack
from proofcheck.kernel.analysis.polynomials import Poly, Unknown, constant, is_zero
from proofcheck.kernel.analysis.reals import abstracted
from proofcheck.kernel.analysis.scope import MAX_WORK, Scope
from proofcheck.kernel.analysis.signs import ALLOWED, ENDLESS, NONNEGATIVE, NULL, is_infinite
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import checked

TERMWISE = "term by term"  # a sum or an integral whose body is not negative
BOUND = "a bound on each term bounds the greatest"
CASES, INDUCTION = "cases", "induction"
LEFT, RIGHT = "multiplying on the left", "multiplying on the right"
MAX_DEPTH = 2  # of proofs term by term
_SEAL = object()


class Use(NamedTuple):
    """A lemma, or one of the rules above, at some terms."""

    name: str
    terms: tuple[Packed, ...]


class Plan(NamedTuple):
    cases: tuple[Packed, ...] = ()  # numbers, each sign of which is taken in turn
    counter: Packed = ()  # of an induction
    start: int = 0
    by_steps: bool = False  # whether that compares how the sides change, and has no use for its hypothesis


class Analytic(NamedTuple):
    advice: tuple[tuple[Packed, Packed], ...] = ()  # integrands and summands, each with its primitive
    uses: tuple[tuple[Use, ...], ...] = ()  # for each relation that its normal form does not settle
    reals: tuple[object, ...] = ()  # for each that is then left, a certificate about real numbers, or None
    plan: Plan = Plan()


class Guide(Protocol):
    plan: Plan

    def advice(self, term: Term) -> Packed | None: ...
    def uses(self, scope: Scope, gap: Term) -> Sequence[Use]: ...
    def real(self, goal: goals.Goal) -> object: ...


class Replay:
    def __init__(self, certificate: Analytic) -> None:
        self.plan = certificate.plan
        self._advice, self._uses, self._reals = (
            dict(certificate.advice),
            iter(certificate.uses),
            iter(certificate.reals),
        )

    def advice(self, term: Term) -> Packed | None:
        return self._advice.get(pack(term))

    def uses(self, scope: Scope, gap: Term) -> Sequence[Use]:
        return next(self._uses, ())

    def real(self, goal: goals.Goal) -> object:
        return next(self._reals, None)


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
    replay = Replay(certificate)
    inspect(goal, model, replay.advice)
    return Theorem(goal, certificate, model, follow(goal, replay), _SEAL)


def follow(goal: Goal, guide: Guide) -> tuple[str, ...]:
    """The lemmas with which a guide's answers show the goal. Raises Rejected if they do not."""
    try:
        return _Checker(goal, guide).lemmas()
    except RecursionError:
        raise Unknown("a normal form is nested too deeply") from None


def _apart(scope: Scope) -> Scope:
    """For a guide, whose work must leave no trace, or a replay would go another way."""
    other = scope.copy()
    other.work, other.outer = [MAX_WORK // 2], scope.outer and _apart(scope.outer)
    return other


class _Checker:
    def __init__(self, goal: Goal, guide: Guide) -> None:
        self.goal, self.guide, self.used = goal, guide, list[str]()

    def lemmas(self) -> tuple[str, ...]:
        scope, statement = self._opened()
        with suppress(Unknown):  # a first pass learns what the sides need to be defined
            for side in (statement.lhs, statement.rhs):
                scope.extended(side) if side.shape == SCALAR else words(scope, side)
        scope.forget()
        self._by_cases(scope, statement, self.guide.plan.cases)
        return tuple(dict.fromkeys(self.used))

    def _opened(self) -> tuple[Scope, Statement]:
        context, statement = self.goal.context, self.goal.statement
        scope = Scope(context, self.guide.advice, strict=True)
        bounds = [each for declaration in context.declarations.values() for each in declaration.bounds()]
        for each in bounds + context.assumptions:
            if not each.over:
                scope.assume(each)
                scope.forget()
        scope, at = scope.across(statement.over)
        scope.strict = True
        lhs, rhs, condition = (substitute(term, at) for term in statement.terms[:3])
        if condition.op == "positive":
            scope.assume(Statement(">", condition.args[0], ZERO))
        members = (part for part in subterms(lhs, rhs) if part.op in ("name", "unit"))
        for index in dict.fromkeys(index for part in members for index in part.args):
            if index.op != "var" and not any(name.startswith("#") for name in index.free):
                scope.instantiate(index)
        return scope, Statement(statement.relation, lhs, rhs)

    def _by_cases(self, scope: Scope, statement: Statement, cases: tuple[Packed, ...]) -> None:
        """A number is negative, zero or positive."""
        if not cases:
            return (
                self._by_induction(scope, statement)
                if self.guide.plan.counter
                else self._show(scope, statement)
            )
        number = scope.surely(unpack(cases[0], scope.context, scope.variables))
        for sign in sorted(scope.sign(number)):
            case = scope.copy()
            case.restrict(number, frozenset({sign}))
            case.forget()
            self._by_cases(case, statement, cases[1:])
        self.used.append(CASES)
        return None

    def _by_induction(self, scope: Scope, statement: Statement) -> None:
        """From `start` up to the counter. The sides must be shown to be defined on the way."""
        _, counter, start, by_steps = self.guide.plan
        n, (relation, lhs, rhs, *_) = unpack(counter, scope.context, scope.variables), statement
        scope.strict, first = False, num(start)
        is_plain = n.op in ("name", "var") and not n.args and type(start) is int and relation != "!="
        if not (is_plain and scope.is_within(n, first, n)):
            raise Rejected("an induction needs an integer, and a start that is not above it")

        def at(value: Term) -> Statement:
            return Statement(relation, substitute(lhs, {n: value}), substitute(rhs, {n: value}))

        self._show(scope.copy(), at(first))
        inside, m = scope.between(constant(start), scope.value(n - 1), integer=True)
        before, after = at(m), at(m + 1)
        inside.instantiate(m + 1)
        if by_steps:
            for side in (before.lhs, before.rhs) if lhs.shape == SCALAR else ():
                inside.value(side)  # which is finite
            weak = cast(Relation, {"<": "<=", ">": ">="}.get(relation, relation))
            after = Statement(weak, after.lhs - before.lhs, after.rhs - before.rhs)
        else:
            inside.assume(before)
        self._show(inside, after)
        self.used.append(INDUCTION)

    def _show(self, scope: Scope, statement: Statement) -> None:
        if statement.lhs.shape == SCALAR:
            lhs, rhs = scope.extended(statement.lhs), scope.extended(statement.rhs)
            self._relation(scope, lhs, rhs, statement.relation, 0)
        else:
            self._equation(scope, statement.lhs - statement.rhs)

    def _terms(self, scope: Scope, use: Use) -> list[Term]:
        return [unpack(each, scope.context, scope.variables) for each in use.terms]

    def _equation(self, scope: Scope, gap: Term) -> None:
        if not words(scope, gap):
            return
        uses = self.guide.uses(_apart(scope), gap)
        with scope.careful(), suppress(ShapeError, ValueError):
            for use in uses:
                [factor] = self._terms(scope, use)
                square(factor)
                if use.name in (LEFT, RIGHT) and is_invertible(scope, words(scope, factor), factor.shape):
                    gap = factor * gap if use.name == LEFT else gap * factor
                    self.used.append(use.name)
            if not words(scope, gap):
                return
        raise Rejected("the two sides have different normal forms")

    def _relation(self, scope: Scope, lhs: Poly, rhs: Poly, relation: str, depth: int) -> None:
        allowed = ALLOWED[relation]
        if is_infinite(lhs) or is_infinite(rhs):
            order = (lhs == ENDLESS) - (lhs == -ENDLESS) - (rhs == ENDLESS) + (rhs == -ENDLESS)
            if (order > 0) - (order < 0) in allowed:
                return
            raise Rejected("an infinity is on the wrong side")
        if (NULL if is_zero(lhs - rhs) else scope.sign(lhs - rhs)) <= allowed:
            return
        for use in self.guide.uses(_apart(scope), (lhs - rhs if relation[0] == ">" else rhs - lhs).term):
            with scope.careful(), suppress(Rejected, ValueError, TypeError, KeyError):
                for fact in self._facts(scope, use, depth):
                    with suppress(Unknown):
                        scope.learn(scope.value(fact), strict=False)
                        self.used.append(use.name)
            if scope.sign(lhs - rhs) <= allowed:
                return
        goal = abstracted(scope, lhs, rhs, relation)
        self.used += checked(goal, self.guide.real(goal), ()).lemmas

    def _facts(self, scope: Scope, use: Use, depth: int) -> list[Term]:
        terms = self._terms(scope, use)
        if use.name not in (TERMWISE, BOUND):
            return LEMMAS[use.name](scope, *terms)
        binder, *bound = terms
        kinds = ("sum", "integral") if use.name == TERMWISE else ("greatest",)
        if depth >= MAX_DEPTH or binder.op not in kinds or len(bound) != (use.name == BOUND):
            raise Rejected("expected a sum, an integral, or a maximum and its bound")
        inside, k = scope.under(binder)
        body = inside.value(bound[0] - opened(binder, k) if bound else opened(binder, k))
        if not inside.sign(body) <= NONNEGATIVE:
            self._relation(inside, body, constant(0), ">=", depth + 1)
        return [bound[0] - binder if bound else binder]
