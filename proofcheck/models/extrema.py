"""`sup` and `inf` over an interval, or over the functions into one, taken where the body is defined.

Any point bounds the optimum on one side. With exact numbers the other side is certified, by convexity
or by evaluating the body on whole cells; where the two bounds differ, the value is only `Between` them.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, product
from typing import Any

import numpy as np

from proofcheck.core.terms import AVERAGES, Term, subterms
from proofcheck.models.domains import Domains
from proofcheck.models.model import Env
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
    value = objective.at_best_corner()
    if value is None:
        if body.random:
            _refuse_averages(body)
        value = objective.searched()
        if domains.algebra.numbers.exact:
            value = objective.certified(value)
    return objective.finish(value)


def _refuse_averages(body: Term) -> None:
    """An average would capture a point that varies with the outcome."""
    if any(part.op in AVERAGES and part.loose for part in subterms(body)):
        raise LimitError("a sup or inf is taken outcome by outcome, with its variable inside an average")


def curvature(term: Term, variable: int) -> int | None:
    """0 if a term is plainly affine in a bound variable, 1 if convex, -1 if concave, else None."""
    if not term.loose >> variable & 1 or term.op == "bound":
        return 0
    varying = [arg for arg in term.args if arg.loose >> variable & 1]
    match term:
        case Term("add"):
            kinds = {curvature(arg, variable) for arg in varying} - {0}
            return None if len(kinds) > 1 else kinds.pop() if kinds else 0
        case Term("sum", (domain, body)) if not domain.loose >> variable & 1:
            return curvature(body, variable + 1)
        case Term("mul", factors) if len(varying) == 1:
            inner, others = curvature(varying[0], variable), [x for x in factors if x not in varying]
            if not inner:
                return inner
            if all(other.op == "num" for other in others):
                return -inner if sum(other.value < 0 for other in others) % 2 else inner
        case Term("call", (Term("bound") as function, *_)) if varying == [function]:
            return 0
        case Term("expect", (body, _, _)) if varying == [body]:
            return curvature(body, variable)
        case Term("div", (x, _)) if varying == [x] and curvature(x, variable) == 0:
            return 0
        case Term("abs" | "exp", (x,)) | Term("pow", (x, Term("num", _, 2))) if curvature(x, variable) == 0:
            return 1
    return None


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
        self.corners = [[*map(Fraction, corner)] for corner in product((0, 1), repeat=len(self.arguments))]
        self.low, self.high = (domains.value(end, env) for end in self.interval.args)
        self.width = self.algebra.add([self.high, self.algebra.mul([-1, self.low])])
        self.infinity = self.algebra.constant("infinity")
        self.nothing = self.algebra.mul([-1, self.infinity])
        self.finite = self._is_finite(self.low), self._is_finite(self.high)
        self.is_bounded = self.are_finite([self.low, self.high])

    def at_best_corner(self) -> Scalar | None:
        """The optimum, if the body is convex, and continuous up to any open end."""
        if not self.is_bounded or curvature(self.body, 0) not in (0, self.direction):
            return None
        # An infinite coefficient makes a jump. It shows in the values, unless `exp` takes it to zero.
        if self.interval.value != "[]" and any(
            part.op == "exp" and part.loose for part in subterms(self.body)
        ):
            return None
        values = [self.at(corner) for corner in self.corners]
        return self.best(self.corners, values)[1] if self.are_finite(values) else None

    def searched(self) -> Scalar:
        """The best value that a grid and a local search attain."""
        count = len(self.arguments)
        grid = GRID if count == 1 else 2
        points = [*self.corners, *([Fraction(k, grid)] * count for k in range(1, grid))]
        point, value = self.best(points, [self.attained(point) for point in points])
        halvings = EXACT_HALVINGS if self.algebra.numbers.exact else HALVINGS
        steps = [Fraction(1, grid << k) for k in range(1, halvings + 1)]
        # The finest step shows at once if there is nothing to gain, as at a corner.
        if self.climb(point, value, steps[-1])[1] is not value:
            for step in steps:
                for _ in range(min(count, 2)):
                    point, value = self.climb(point, value, step)
        return value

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
                cell = [pointwise(extended.hull, low, high) for _ in self.arguments]
                result = pointwise(up_to, result, self.of(cell))
        except Undecided:
            return pointwise(up_to, attained, self.infinity)
        return result

    def _cuts(self) -> Iterator[Scalar]:
        yield self.low
        if len(self.arguments) == 1:
            yield from (self.place(Fraction(k, CELLS)) for k in range(1, CELLS))
        yield self.high
