"""Calculus certificates: cut the line until every piece is settled."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import groupby, pairwise
from math import ceil, exp, floor, log
from typing import cast

from proofcheck.core.goals import Goal
from proofcheck.core.printing import latex, show
from proofcheck.core.terms import (
    HALF,
    INFINITY,
    MINUS_ONE,
    ONE,
    ZERO,
    Term,
    interval,
    make,
    mul,
    neg,
    num,
    subterms,
)
from proofcheck.kernel.calculus import Calculus, Problem, Reason, problem_of, real, settles, sign_at
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import Theorem
from proofcheck.models.reals import Undecided
from proofcheck.results import Proof
from proofcheck.source import LimitError

WORK = 2500  # in Taylor polynomials, which take about 0.1 ms each
# The depths of the expansions tried at an end, which cost about their squares, and the widest piece for each.
EXPANSIONS = ((3, 1), (6, 1 / 2), (10, 1 / 8))
NARROW = 1e-5  # a piece this narrow that is still open probably holds an irrational point of equality
MAX_CUT = 1e12  # a tail that is not settled from here on is given up

Piece = tuple[Term | None, Term | None]


class _Stuck(Exception):
    def __init__(self, near: float | None = None) -> None:
        self.near = near


def prove(goal: Goal, effort: float = 1.0, spend: Callable[[int], None] | None = None) -> Calculus | None:
    """`spend` is told of all work, for a caller that has a limit of its own."""
    try:
        problem = problem_of(goal)
        if problem.is_constant:
            reason = Reason(0, "point")
            return Calculus((), (reason,)) if settles(problem, reason, HALF, HALF) else None
        return _Cutter(problem, WORK * effort, spend).certificate()
    except (Rejected, Undecided, LimitError, OverflowError, _Stuck):
        return None


def explain(theorem: Theorem) -> Proof:
    problem = problem_of(theorem.goal)
    cuts, reasons = cast("Calculus", theorem.certificate)
    lines = ["both sides are constants, compared exactly or by ball arithmetic"]
    if not problem.is_constant:
        ends = pairwise([neg(INFINITY), *cuts, INFINITY])
        pieces = [(reason, *piece) for reason, piece in zip(reasons[::2], ends, strict=True)]
        lines = []
        for (alternative, method, _), group in groupby(pieces, key=lambda piece: piece[0]):
            run = list(group)
            low, high = run[0][1], run[-1][2]
            if alternative == 0 and method != "integers":
                how = f"an expansion about {show(low if method == 'left' else high)}"
                if method == "taylor" or len(run) > 1:
                    how = f"ball arithmetic on {len(run)} piece{'s' * (len(run) > 1)}"
                lines.append(f"for {problem.name} in {show(interval(low, high, '()'))}: by {how}")
        points = [
            show(cut) for cut, reason in zip(cuts, reasons[1::2], strict=True) if not reason.alternative
        ]
        if points:
            lines.append(f"at {problem.name} = {', '.join(points)}: exactly")
    return Proof("calculus", tuple(lines), latex(theorem.goal.statement))


class _Cutter:
    def __init__(self, problem: Problem, work: float, spend: Callable[[int], None] | None) -> None:
        self.problem, self.work, self.spend = problem, work, spend
        # Bounds are cheaper to check than the goal, and assumptions are used only where they are needed.
        alternatives = problem.alternatives
        self.order = sorted(
            range(len(alternatives)), key=lambda i: (alternatives[i].assumption is not None, i == 0)
        )
        self.settled: dict[Piece, Reason | None] = {}

    def certificate(self) -> Calculus:
        bounds = [side for each in self.problem.alternatives[1:] for side in each[:2] if not side.loose]
        seeds = {float(real(cut)): cut for cut in (*bounds, ZERO, ONE, MINUS_ONE)}
        while True:
            try:
                return self._covering([seeds[place] for place in sorted(seeds)])
            except _Stuck as stuck:
                found = (
                    next(filter(self._is_special, _closed_forms(stuck.near)), None) if stuck.near else None
                )
                if found is None or float(real(found)) in seeds:
                    raise
                seeds[float(real(found))] = found

    def _covering(self, seeds: list[Term]) -> Calculus:
        for seed in seeds:
            self._point(seed)
        pending: list[Piece] = list(pairwise([None, *seeds, None]))
        done: list[Piece] = []
        # Widest first, so that a false statement soon meets a point at which it fails.
        while pending:
            low, high = piece = pending.pop(0)
            if self._interval(piece):
                done.append(piece)
            else:
                middle = self._middle(piece)
                self._point(middle)
                pending += [(low, middle), (middle, high)]
        following = dict(done)
        cuts, reasons = [], [self._interval((None, following[None]))]
        cut = following[None]
        while cut:
            cuts.append(cut)
            reasons += [self._point(cut), self._interval((cut, following[cut]))]
            cut = following[cut]
        return Calculus(tuple(cuts), tuple(filter(None, reasons)))

    def _point(self, cut: Term) -> Reason:
        if (cut, cut) not in self.settled:
            self.settled[cut, cut] = self._first((Reason(i, "point") for i in self.order), (cut, cut))
        if not (reason := self.settled[cut, cut]):
            raise _Stuck
        return reason

    def _interval(self, piece: Piece) -> Reason | None:
        if piece not in self.settled:
            self.settled[piece] = self._first(self._reasons(*piece), piece)
        return self.settled[piece]

    def _reasons(self, low: Term | None, high: Term | None) -> Iterator[Reason]:
        if self.problem.is_integer:
            yield Reason(0, "integers")
        yield from (Reason(i, "taylor") for i in self.order if low and high)
        width = float(real(high) - real(low)) if low and high else 0
        for depth, widest in EXPANSIONS:
            if width >= 1 or width > widest:
                return
            for i in self.order if widest == 1 else [0]:  # the deeper ones are for the goal alone
                if not low or (high and self._is_sharp(i, low)):
                    yield Reason(i, "left", depth)
                if not high or (low and self._is_sharp(i, high)):
                    yield Reason(i, "right", depth)

    def _first(self, reasons: Iterator[Reason], piece: Piece) -> Reason | None:
        for reason in reasons:
            cost = 1 + reason.depth**2 * (reason.alternative == 0)
            self.work -= cost
            if self.spend:
                self.spend(cost)
            if self.work < 0:
                raise _Stuck
            if settles(self.problem, reason, *piece):
                return reason
        return None

    def _is_sharp(self, alternative: int, point: Term) -> bool:
        """Whether an alternative may be tight or singular at a point, where Taylor's method is no use."""
        lhs, rhs, *_ = self.problem.alternatives[alternative]
        edges = [(lhs, rhs)]
        for part in (each for each in subterms(lhs, rhs) if each.loose == 1):  # not those under a binder
            if part.op in ("log", "pow", "abs", "div"):
                edges.append((part.args[part.op == "div"], ZERO))
            elif part.op in ("min", "max") and part.args[0].op == "tuple":
                edges += pairwise(part.args[0].args)
        return any(not sign_at(*edge, point) for edge in edges)

    def _is_special(self, point: Term) -> bool:
        return any(self._is_sharp(i, point) for i in self.order)

    def _middle(self, piece: Piece) -> Term:
        low, high = (float(real(end)) if end else None for end in piece)
        if low is None or high is None:
            end = high if low is None else low
            if not end or abs(end) > MAX_CUT:
                raise _Stuck
            return num(round(end * max(2, abs(end) ** 0.5)))
        if high - low < NARROW * min(abs(low), abs(high)):
            raise _Stuck((low + high) / 2)
        if low * high > 0 and max(low / high, high / low) > 8:
            centre = (low * high) ** 0.5 * (1 if low > 0 else -1)
            return num(_simplest(*sorted((Fraction(centre), Fraction(centre * 2)))))
        margin = Fraction(high - low) / 4
        return num(_simplest(Fraction(low) + margin, Fraction(high) - margin))


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of least denominator from `low` to `high`: points of equality tend to be simple."""
    if ceil(low) <= high:
        return Fraction(min(max(round((low + high) / 2), ceil(low)), floor(high)))
    whole = floor(low)
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))


def _closed_forms(x: float) -> Iterator[Term]:
    """Simple constants close to x."""
    sign, size = (ONE if x > 0 else MINUS_ONE), abs(x)
    e = make("exp", ONE)
    for value, form in (
        (size, lambda q: q),
        (size**2, lambda q: make("pow", q, HALF)),
        (log(size), lambda q: make("exp", q)),
        (exp(min(size, 20)), lambda q: make("log", q)),
        (size / exp(1), lambda q: mul(q, e)),
        (size * exp(1), lambda q: make("div", q, e)),
        (size * log(2), lambda q: make("div", q, make("log", num(2)))),
        (size + 1 - exp(1), lambda q: make("add", e, MINUS_ONE, q)),
    ):
        guess = Fraction(value).limit_denominator(100)
        if abs(guess - value) < 50 * NARROW * max(1, abs(value)):
            yield form(num(guess)) if sign is ONE else mul(sign, form(num(guess)))
