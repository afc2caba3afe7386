"""Inequalities in at most one real variable, checked piece by piece along the real line.

A goal is a list of alternatives: its statement, and the failure of each assumption. A certificate cuts
the line into points and open intervals, and names for each an alternative that is true or undefined all
over it. Points are evaluated exactly. An interval is settled by a Taylor polynomial in ball arithmetic,
or by an expansion about one of its ends.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, reduce
from operator import add, mul
from typing import Any, Literal, NamedTuple

from flint import arb, arb_poly, arb_series, ctx, fmpq

from proofcheck.core.goals import Context, Goal, Statement
from proofcheck.core.terms import (
    HALF,
    INFINITY,
    REALS,
    Term,
    abstract,
    bound,
    fresh,
    instantiate,
    neg,
    rewrite,
    sub,
    subterms,
)
from proofcheck.kernel.expansions import CONSTANT, Expansion, ball, ball_sign
from proofcheck.kernel.grounds import Grounds, Rejected
from proofcheck.models import extended, reals
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.exact import EXACT
from proofcheck.models.model import Model
from proofcheck.models.reals import Exact, Undecided

PRECISION = 128  # bits in a ball: enough for terms that cancel to 25 digits
TAYLOR_DEGREE = 7  # flint cuts series after 10 terms
MAX_DEPTH = 16  # terms in an expansion; the cost grows as its cube
MAX_CONSTANT_WORK = 10**7  # for one constant, such as a sum of some thousands of terms

_ARITIES = {"num": 0, "pi": 0, "bound": 0, "log": 1, "exp": 1, "abs": 1, "div": 2, "pow": 2}
_SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class Reason(NamedTuple):
    """Why nothing fails on one piece. `integers` says that an integer variable has no value in it."""

    alternative: int
    method: Literal["point", "taylor", "left", "right", "integers"]
    depth: int = 0


class Calculus(NamedTuple):
    cuts: tuple[Term, ...]  # constants, in increasing order
    reasons: tuple[Reason, ...]  # for the interval below the first cut, that cut, the next interval, ...


class Alternative(NamedTuple):
    """That `lhs - rhs` has one of these signs. Bound variable 0 is the variable."""

    lhs: Term
    rhs: Term
    signs: set[int]
    assumption: int | None = None  # the position of the one that fails where this holds


class Problem(NamedTuple):
    alternatives: list[Alternative]
    name: str = "x"
    is_integer: bool = False

    @property
    def is_constant(self) -> bool:
        return not any(each.lhs.loose | each.rhs.loose for each in self.alternatives)


def check(goal: Goal, certificate: Calculus, known: Sequence[object] = ()) -> Grounds:
    problem = problem_of(goal)
    _cover(problem, certificate)
    used = {problem.alternatives[reason.alternative].assumption for reason in certificate.reasons}
    return Grounds(tuple(sorted(position for position in used if position is not None)))


def verify(statement: Statement, certificate: Calculus) -> None:
    """An elementary statement, about at most one bound variable, holds wherever its sides are defined.

    It comes from a certificate, so nothing has checked its types, and another checker must read it alike.
    """
    domains, terms = list(statement.over), [statement.lhs, statement.rhs]
    while domains and domains[0].op == "filter":
        match domains[0].args:
            case wider, Term("le" | "lt", (low, high)):
                domains[0] = wider
                terms += low, high
            case _:
                break
    if domains not in ([], [REALS]) or not all(_is_elementary(term, len(domains)) for term in terms):
        raise Rejected("an imported statement must be elementary, and about all reals that meet some bounds")
    check(Goal(Context({}), statement), certificate)


def _is_elementary(term: Term, variables: int) -> bool:
    if term.op in ("add", "mul") or _ARITIES.get(term.op) == len(term.args):
        return all(_is_elementary(arg, variables) for arg in term.args) and not term.loose >> variables
    return False


def problem_of(goal: Goal) -> Problem:
    context, statement = goal.context, goal.statement

    def unfolded(term: Term) -> Term:
        def rule(part: Term, _: int) -> Term | None:
            is_let = part.op == "name" and not part.args and context.unfold(part) is not part
            return unfolded(context.unfold(part)) if is_let else None

        return rewrite(term, rule)

    sides = unfolded(statement.lhs), unfolded(statement.rhs)
    names = _names(*sides, *statement.over)
    if statement.relation not in _SIGNS or len(names) + len(statement.over) > 1:
        raise Rejected("calculus takes a relation in at most one variable")
    if not names:
        outside = _outside(statement.over[0]) if statement.over and any(side.loose for side in sides) else ()
        return Problem(
            [Alternative(*sides, _SIGNS[statement.relation]), *outside], (*statement.labels, "x")[0]
        )
    [name], variable = names, fresh()
    declaration = context.declarations.get(name.value.name) if name.op == "name" else None
    if name.args or not declaration or declaration.kind not in ("value", "integer") or not declaration.domain:
        raise Rejected("calculus takes a real or an integer as its variable")

    def function(term: Term) -> Term:
        return abstract(rewrite(term, lambda part, _: variable if part is name else None), variable)

    alternatives = [Alternative(function(sides[0]), function(sides[1]), _SIGNS[statement.relation])]
    alternatives += [end for end in _outside(unfolded(declaration.domain)) if not _names(end.lhs, end.rhs)]
    for position, assumption in enumerate(context.assumptions):
        sides = unfolded(assumption.lhs), unfolded(assumption.rhs)
        if assumption.relation in _SIGNS and not assumption.over and _names(*sides) == names:
            failing = {-1, 0, 1} - _SIGNS[assumption.relation]
            alternatives.append(Alternative(function(sides[0]), function(sides[1]), failing, position))
    return Problem(alternatives, declaration.name, declaration.kind == "integer")


def _names(*terms: Term) -> list[Term]:
    return [term for term in subterms(*terms) if term.op in ("name", "free")]


def _outside(domain: Term) -> Iterator[Alternative]:
    if domain.op == "filter" and (condition := domain.args[1]).op in ("le", "lt"):
        yield from _outside(domain.args[0])
        yield Alternative(condition.args[0], condition.args[1], _SIGNS[">" if condition.op == "le" else ">="])
    if domain.op in ("interval", "range"):
        (low, high), brackets = domain.args, domain.value or "[]"
        if low is not neg(INFINITY):
            yield Alternative(bound(0), low, _SIGNS["<" if brackets[0] == "[" else "<="])
        if high is not INFINITY:
            yield Alternative(bound(0), high, _SIGNS[">" if brackets[1] == "]" else ">="])


def _cover(problem: Problem, certificate: Calculus) -> None:
    cuts = certificate.cuts
    pieces: list[tuple[Term | None, Term | None]] = []
    for low, high in zip((None, *cuts), (*cuts, None), strict=True):
        pieces += [(low, high), (high, high)]
    if not cuts and problem.is_constant:
        pieces[0] = HALF, HALF  # without a variable, any one point stands for the whole line
    if len(certificate.reasons) != len(pieces) - 1:
        raise Rejected("expected one reason for each cut and for each interval")
    for reason, (low, high) in zip(certificate.reasons, pieces, strict=False):
        if not settles(problem, reason, low, high):
            raise Rejected(f"{reason} does not settle the piece from {low} to {high}")


def settles(problem: Problem, reason: Reason, low: Term | None, high: Term | None) -> bool:
    """Whether a reason is good at a point, or between two of them. None is an infinite end."""
    if reason.alternative not in range(len(problem.alternatives)):
        return False
    lhs, rhs, signs, _ = problem.alternatives[reason.alternative]
    try:
        with ctx.workprec(PRECISION):
            a, b = (real(end) if end else None for end in (low, high))
            if reason.method == "point":
                return low is not None and low is high and sign_at(lhs, rhs, low) in (None, *signs)
            if a is not None and b is not None and reals.sign(b - a) <= 0:
                return False
            if reason.method == "integers":
                return problem.is_integer and isinstance(a, fmpq) and a.q == 1 and b == a + 1
            return _sign_between(sub(lhs, rhs), reason, a, b) in (None, *signs)
    except Undecided:
        return False


@lru_cache(maxsize=1 << 10)
def _exact(term: Term) -> extended.Scalar:
    if term.op == "num":
        return fmpq(term.value.numerator, term.value.denominator)
    if term.loose or _names(term):
        raise Undecided(f"{term} is no constant")
    evaluator = Evaluator(Context({}), Model(), EXACT, MAX_CONSTANT_WORK)
    try:
        return EXACT.cast(evaluator.array(term))[0]  # type: ignore[no-any-return]
    except ValueError as error:
        raise Undecided(f"{term} is no number") from error


def real(term: Term) -> Exact:
    value = _exact(term)
    if not isinstance(value, fmpq | reals.Real):
        raise Undecided(f"{term} is no real number")
    return value


def sign_at(lhs: Term, rhs: Term, point: Term) -> int | None:
    """Of `lhs - rhs`; None if a side is undefined."""
    left, right = (_exact(instantiate(side, point)) for side in (lhs, rhs))
    if extended.is_undefined(left) or extended.is_undefined(right):
        return None
    return extended.at_most(right, left) - extended.at_most(left, right)


def _sign_between(gap: Term, reason: Reason, a: Exact | None, b: Exact | None) -> int | None:
    if reason.method == "taylor" and a is not None and b is not None:
        return _taylor_sign(gap, ball(a).union(ball(b)))
    if reason.method not in ("left", "right") or reason.depth not in range(1, MAX_DEPTH + 1):
        raise Undecided("no such method")
    near, far, inward = (a, b, fmpq(1)) if reason.method == "left" else (b, a, fmpq(-1))
    if far is None:
        raise Undecided("an expansion must start somewhere")
    # As X runs from its start to infinity, x runs from the far end to the near one.
    if near is None:
        x = Expansion(-inward * far, reason.depth, [((0, 0, 1, 0), -inward)])
    else:
        x = Expansion(inward / (far - near), reason.depth, [(CONSTANT, near), ((0, 0, -1, 0), inward)])
    if reals.sign(x.start - 1) <= 0:
        raise Undecided("an expansion must start above 1")
    value: Expansion | None = _Function(x, x.constant, Expansion.sign, Expansion.power).value(gap)
    return value.sign() if value else None


def _taylor_sign(gap: Term, span: arb) -> int | None:
    def series(x: arb, length: int) -> Any:
        def constant(c: Exact) -> arb_series:
            return arb_series([ball(c)], prec=length)

        def power(s: arb_series, p: Exact) -> arb_series:
            return s.inv() if p == -1 else (s.log() * ball(p)).exp()

        return _Function(arb_series([x, 1], prec=length), constant, lambda s: ball_sign(s[0]), power).value(
            gap
        )

    if (rough := series(span, 1)) is None:
        return None
    if rough[0] > 0 or rough[0] < 0:
        return ball_sign(rough[0])
    everywhere, centre = series(span, TAYLOR_DEGREE + 1), series(span.mid(), TAYLOR_DEGREE)
    if everywhere is None or centre is None or everywhere.prec <= TAYLOR_DEGREE:
        raise Undecided("the series is too short")
    taylor = arb_poly([*(centre[n] for n in range(TAYLOR_DEGREE)), everywhere[TAYLOR_DEGREE]])
    return ball_sign(taylor(span - span.mid()))


class _Function:
    """Terms as functions on one piece, in an arithmetic of series or of expansions. None is undefined.

    Every sign that it asks for must be the same all over the piece, so its values are smooth there.
    """

    def __init__(
        self, x: Any, constant: Callable[[Exact], Any], sign: Callable[[Any], int], power: Callable[..., Any]
    ) -> None:
        self.x, self.constant, self.sign, self.power = x, constant, sign, power
        self.value = cache(self._value)

    def _value(self, term: Term) -> Any:
        if not term.loose:
            return self.constant(real(term))
        if term is bound(0):
            return self.x
        operands = (
            term.args[0].args if term.op in ("min", "max") and term.args[0].op == "tuple" else term.args
        )
        if term.op not in ("add", "mul", "div", "pow", "log", "exp", "abs", "min", "max"):
            raise Undecided(f"calculus does not cover {term.op}")
        args = [self.value(arg) for arg in operands]
        defined = [arg for arg in args if arg is not None]
        if len(defined) < len(args):
            is_cancelled = term.op == "mul" and not all(map(self.sign, defined))
            return self.constant(fmpq(0)) if is_cancelled else None
        match term.op:
            case "add" | "mul":
                return reduce(add if term.op == "add" else mul, args)
            case "div":
                inverse = self._raised(args[1], fmpq(-1))
                return None if inverse is None else args[0] * inverse
            case "pow" if not term.args[1].loose:
                return self._raised(args[0], real(term.args[1]))
            case "pow" if self.sign(args[0]) > 0:
                return (args[1] * args[0].log()).exp()
            case "log":
                return args[0].log() if self.sign(args[0]) > 0 else None
            case "exp":
                return args[0].exp()
            case "abs":
                return self._greater(args[0], -args[0])
            case "max":
                return reduce(self._greater, args)
            case "min":
                return -reduce(self._greater, [-arg for arg in args])
        raise Undecided("a varying power of a number that is not positive")

    def _raised(self, base: Any, p: Exact) -> Any:
        if isinstance(p, fmpq) and p.q == 1:
            if p < 0:
                sign = self.sign(base)
                unit = self.constant(fmpq(sign))
                return self._raised(unit * self.power(unit * base, fmpq(-1)), -p) if sign else None
            if p <= 1:
                return base if p else self.constant(fmpq(1))
            half = self._raised(base, fmpq(p.p // 2))
            return half * half * base if p.p % 2 else half * half
        sign = self.sign(base)
        if sign > 0:
            return self.power(base, p)
        if not sign or not isinstance(p, fmpq):
            raise Undecided("a power of a number that is not positive")
        return None

    def _greater(self, a: Any, b: Any) -> Any:
        if isinstance(a, arb_series) and a.prec == 1:  # a bare ball need not be smooth
            return arb_series([a[0].max(b[0])], prec=1)
        return a if self.sign(a + -b) >= 0 else b
