"""`sup` and `inf` over an interval, or over the functions into one, taken where the body is defined.

Any point bounds the optimum on one side. With exact numbers the other side is certified, by convexity
or by evaluating the body on whole cells; where the two bounds differ, the value is only `Between` them.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

import numpy as np

from proofcheck.core.terms import AVERAGES, BINDERS, Term, subterms
from proofcheck.models.domains import Domains, Env
from proofcheck.models.tables import Scalar, Table
from proofcheck.source import LimitError

MAX_ARGUMENTS = 8  # a function with n arguments has 2^n corners
GRID = 16
CELLS = 64  # of one variable's interval, for the certified bound
HALVINGS = 22  # of the step of the local search, which leaves a smooth optimum right to about 1e-14
EXACT_HALVINGS = 6


def extremum(domains: Domains, least: bool, domain: Term, body: Term, env: Env) -> Scalar:
    if domain.random:
        _refuse_averages(body)
    objective = _Objective(domains, domain, body, env, -1 if least else 1)
    algebra = domains.algebra
    corners = [
        [Fraction(end) for end in corner] for corner in product((0, 1), repeat=len(objective.arguments))
    ]
    if objective.is_bounded and curvature(body, 0) in (0, objective.direction):
        values = [objective.at(corner) for corner in corners]
        # Only where it is finite is the body continuous up to an open end.
        if objective.are_finite(values):
            return objective.finish(objective.best(corners, values)[1])
    if body.random:
        _refuse_averages(body)
    grid = GRID if len(objective.arguments) == 1 else 2
    points = [*corners, *([Fraction(k, grid)] * len(objective.arguments) for k in range(1, grid))]
    point, value = objective.best(points, [objective.attained(point) for point in points])
    halvings = range(1, 1 + (EXACT_HALVINGS if algebra.numbers.exact else HALVINGS))
    steps = [Fraction(1, grid << k) for k in halvings]
    # The finest step shows at once if there is nothing to gain, as at a corner.
    if objective.climb(point, value, steps[-1])[1] is not value:
        for step in steps:
            for _ in range(min(len(point), 2)):
                point, value = objective.climb(point, value, step)
    return objective.finish(objective.certified(value) if algebra.numbers.exact else value)


def _refuse_averages(body: Term) -> None:
    """An average would capture a point that varies with the outcome."""
    if any(part.op in AVERAGES and part.loose for part in subterms(body)):
        raise LimitError("a sup or inf is taken outcome by outcome, with its variable inside an average")


def curvature(term: Term, variable: int) -> int | None:
    """0 if a term is plainly affine in a bound variable, 1 if convex, -1 if concave, else None."""
    if not term.loose >> variable & 1 or term.op == "bound":
        return 0
    args = term.args
    varying = [arg for arg in args if arg.loose >> variable & 1]
    if term.op == "add":
        kinds = {curvature(arg, variable) for arg in varying} - {0}
        return None if len(kinds) > 1 else kinds.pop() if kinds else 0
    if term.op == "sum":
        return None if args[0].loose >> variable & 1 else curvature(args[1], variable + 1)
    if term.op in BINDERS or len(varying) > 1 or (term.op != "mul" and varying[0] is not args[0]):
        return None
    inner = curvature(varying[0], variable)
    if term.op == "call":
        return 0 if args[0].op == "bound" else None
    if term.op == "mul" and inner and all(arg.op == "num" or arg is varying[0] for arg in args):
        return inner * (-1) ** sum(arg.op == "num" and arg.value < 0 for arg in args)
    if term.op == "expect" or (term.op in ("mul", "div") and inner == 0):
        return inner
    is_square = term.op == "pow" and args[1].op == "num" and args[1].value == 2
    return 1 if inner == 0 and (is_square or term.op in ("abs", "exp")) else None


class _Objective:
    """The body times `direction`, to be maximised over points of the unit cube."""

    def __init__(self, domains: Domains, domain: Term, body: Term, env: Env, direction: int) -> None:
        self.domains, self.algebra = domains, domains.algebra
        self.body, self.env, self.direction = body, env, direction
        self.is_function = domain.op == "functions"
        *sets, self.interval = domain.args if self.is_function else (domain,)
        self.arguments = list(product(*(domains.fixed(each, env) for each in sets)))
        if len(self.arguments) > MAX_ARGUMENTS:
            raise LimitError(f"a sup or inf ranges over functions of more than {MAX_ARGUMENTS} points")
        self.low, self.high = (domains.value(end, env) for end in self.interval.args)
        self.width = self.algebra.add([self.high, self.algebra.mul([-1, self.low])])
        self.infinity = self.algebra.constant("infinity")
        self.nothing = self.algebra.mul([-1, self.infinity])
        self.finite = self._is_finite(self.low), self._is_finite(self.high)
        self.is_bounded = self.are_finite([self.low, self.high])

    def _is_finite(self, value: Scalar) -> Scalar:
        return self.algebra.less(self.algebra.apply("abs", value), self.infinity)

    def are_finite(self, values: Sequence[Scalar]) -> bool:
        return bool(self.algebra.certain(self.algebra.both([*map(self._is_finite, values)])).data.all())

    def place(self, u: Scalar) -> Scalar:
        """From [0, 1] onto the interval, increasing. An infinite end is undefined."""
        algebra = self.algebra
        across = algebra.add([self.low, algebra.mul([u, self.width])])
        if self.is_bounded:
            return across
        rest = algebra.add([1, algebra.mul([-1, u])])
        up, down = algebra.apply("div", u, rest), algebra.apply("div", algebra.mul([-1, rest]), u)
        starts, ends = self.finite
        from_low = algebra.choose(ends, across, algebra.add([self.low, up]))
        return algebra.choose(starts, from_low, algebra.add([down, algebra.choose(ends, self.high, up)]))

    def of(self, xs: Sequence[Scalar]) -> Scalar:
        variable = tuple(zip(self.arguments, xs, strict=True)) if self.is_function else xs[0]
        return self.algebra.mul([self.direction, self.domains.value(self.body, (variable, *self.env))])

    def at(self, point: Sequence[Scalar]) -> Scalar:
        return self.of([self.place(u) for u in point])

    def attained(self, point: Sequence[Scalar]) -> Scalar:
        """The value at a point of the domain where the body is defined; minus infinity elsewhere."""
        algebra = self.algebra
        xs = [self.place(u) for u in point]
        value = self.of(xs)
        inside = [self.domains.contains(self.interval, self.env, x) for x in xs]
        return algebra.choose(
            algebra.certain(algebra.strict(algebra.both(inside), value)), value, self.nothing
        )

    def best(
        self, points: Sequence[Sequence[Scalar]], values: Sequence[Scalar]
    ) -> tuple[list[Scalar], Scalar]:
        point, value = list(points[0]), values[0]
        for other, challenger in zip(points[1:], values[1:], strict=True):
            better = self.algebra.less(value, challenger)
            point = [self.algebra.choose(better, u, v) for u, v in zip(other, point, strict=True)]
            value = self.algebra.choose(better, challenger, value)
        return point, value

    def climb(self, point: list[Scalar], value: Scalar, step: Fraction) -> tuple[list[Scalar], Scalar]:
        """One step along each coordinate in turn, in the models where that gains."""
        for i in range(len(point)):
            near = [
                [*point[:i], self.algebra.add([point[i], move]), *point[i + 1 :]] for move in (step, -step)
            ]
            point, value = self.best([point, *near], [value, *map(self.attained, near)])
        return point, value

    def finish(self, value: Scalar) -> Scalar:
        """Undefined where the interval is empty, or no point of it gave a value."""
        algebra = self.algebra
        inhabited = (algebra.at_most if self.interval.value == "[]" else algebra.less)(self.low, self.high)
        found = algebra.both([inhabited, algebra.less(self.nothing, value)])
        return algebra.choose(found, algebra.mul([self.direction, value]), algebra.error)

    def certified(self, attained: Scalar) -> Scalar:
        """Between what was attained and a bound on every cell."""
        from proofcheck.models import extended
        from proofcheck.models.reals import Undecided

        def pointwise(function: Any, *values: Scalar) -> Table:
            axes, arrays = self.algebra.align(values)
            return Table(axes, np.frompyfunc(function, len(arrays), 1)(*arrays))

        def up_to(low: Any, high: Any) -> Any:
            if low is extended.MINUS_INFINITY:
                raise Undecided("no point was found at which the body of a sup or inf is defined")
            bound = extended.INFINITY if extended.is_undefined(high) else high
            return extended.hull(extended.ends(low)[0], extended.ends(extended.hull(low, bound))[1])

        result = attained
        try:
            for low, high in pairwise(self._cuts()):
                result = pointwise(
                    up_to, result, self.of([pointwise(extended.hull, low, high) for _ in self.arguments])
                )
        except Undecided:
            return pointwise(up_to, attained, self.infinity)
        return result

    def _cuts(self) -> Iterator[Scalar]:
        yield self.low
        if len(self.arguments) == 1:
            yield from (self.place(Fraction(k, CELLS)) for k in range(1, CELLS))
        yield self.high
