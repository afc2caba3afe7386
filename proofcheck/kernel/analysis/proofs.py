"""Checks a proof. A certificate is the answers to the questions that the check asks, in their order."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import InitVar, dataclass
from typing import NamedTuple, Protocol

from proofcheck.core import goals
from proofcheck.core.analysis.goals import Goal, Model, Statement
from proofcheck.core.analysis.terms import SCALAR, ZERO, ShapeError, Term, opened, substitute
from proofcheck.kernel.analysis.counterexample import inspect
from proofcheck.kernel.analysis.lemmas import LEMMAS, vanishes
from proofcheck.kernel.analysis.matrices import is_invertible, words
from proofcheck.kernel.analysis.packing import Packed, pack, unpack
from proofcheck.kernel.analysis.polynomials import Poly, Unknown, constant, is_zero
from proofcheck.kernel.analysis.reals import abstracted
from proofcheck.kernel.analysis.scope import ALLOWED, ENDLESS, NONNEGATIVE, NULL, Scope, is_infinite
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import checked

TERMWISE = "term by term"  # a sum or an integral whose body is not negative
LEFT, RIGHT, EQUATION = "multiplying on the left", "multiplying on the right", "substituting an equation"
MAX_DEPTH = 2  # of proofs term by term
_SEAL = object()


class Use(NamedTuple):
    """A lemma, or one of the rules above, at some terms."""

    name: str
    terms: tuple[Packed, ...]


class Analytic(NamedTuple):
    advice: tuple[tuple[Packed, Packed], ...] = ()  # integrands and summands, each with its primitive
    uses: tuple[tuple[Use, ...], ...] = ()  # for each relation that its normal form does not settle
    reals: tuple[object, ...] = ()  # for each that is then left, a certificate about real numbers, or None


class Guide(Protocol):
    def advice(self, term: Term) -> Packed | None: ...
    def uses(self, scope: Scope, gap: Term) -> Sequence[Use]: ...
    def real(self, goal: goals.Goal) -> object: ...


class Replay:
    def __init__(self, certificate: Analytic) -> None:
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


class _Checker:
    def __init__(self, goal: Goal, guide: Guide) -> None:
        self.goal, self.guide, self.used = goal, guide, list[str]()

    def lemmas(self) -> tuple[str, ...]:
        scope, statement = self._opened()
        with suppress(Unknown):  # a first pass learns what the sides need to be defined
            for side in (statement.lhs, statement.rhs):
                scope.extended(side) if side.shape == SCALAR else words(scope, side)
        scope.forget()
        if statement.lhs.shape == SCALAR:
            lhs, rhs = scope.extended(statement.lhs), scope.extended(statement.rhs)
            self._relation(scope, lhs, rhs, statement.relation, 0)
        else:
            self._equation(scope, statement.lhs - statement.rhs)
        return tuple(dict.fromkeys(self.used))

    def _opened(self) -> tuple[Scope, Statement]:
        context, statement = self.goal.context, self.goal.statement
        scope = Scope(context, self.guide.advice, strict=True)
        bounds = [each for declaration in context.declarations.values() for each in declaration.bounds()]
        for each in bounds + context.assumptions:
            if not each.over:
                scope.assume(each)
                scope.forget()
        at: dict[Term, Term] = {}
        for var, low, high in statement.over:
            first, last = (scope.value(substitute(end, at)) for end in (low, high))
            scope, at[var] = scope.between(first, last, integer=True)
            scope.strict = True
        lhs, rhs, condition = (substitute(term, at) for term in statement.terms[:3])
        if condition.op == "positive":
            scope.assume(Statement(">", condition.args[0], ZERO))
        return scope, Statement(statement.relation, lhs, rhs)

    def _terms(self, scope: Scope, use: Use) -> list[Term]:
        return [unpack(each, scope.context, scope.variables) for each in use.terms]

    def _equation(self, scope: Scope, gap: Term) -> None:
        if not words(scope, gap):
            return
        uses = self.guide.uses(scope.copy(), gap)
        with scope.careful(), suppress(ShapeError, ValueError):
            for use in uses:
                *around, factor = self._terms(scope, use)
                if use.name == EQUATION and vanishes(scope, factor):
                    gap -= around[0] * factor * around[1]
                elif use.name in (LEFT, RIGHT) and factor.shape[0] == factor.shape[1]:
                    if not is_invertible(scope, words(scope, factor), factor.shape):
                        continue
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
        for use in self.guide.uses(scope.copy(), (lhs - rhs if relation[0] == ">" else rhs - lhs).term):
            with scope.careful(), suppress(Rejected, ShapeError, TypeError, KeyError):
                for fact in self._facts(scope, use, depth):
                    with suppress(Unknown):
                        scope.learn(scope.value(fact), strict=False)
                        self.used.append(use.name)
        if not scope.sign(lhs - rhs) <= allowed:
            goal = abstracted(scope, lhs, rhs, relation)
            self.used += checked(goal, self.guide.real(goal), ()).lemmas

    def _facts(self, scope: Scope, use: Use, depth: int) -> list[Term]:
        terms = self._terms(scope, use)
        if use.name != TERMWISE:
            return LEMMAS[use.name](scope, *terms)
        if depth >= MAX_DEPTH or len(terms) != 1 or terms[0].op not in ("sum", "integral"):
            raise Rejected("expected a sum or an integral")
        inside, k = scope.under(terms[0])
        body = inside.value(opened(terms[0], k))
        if not inside.sign(body) <= NONNEGATIVE:
            self._relation(inside, body, constant(0), ">=", depth + 1)
        return terms
