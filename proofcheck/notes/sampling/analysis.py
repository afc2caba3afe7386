"""Derivatives, integrals, series, limits and optima.

An integral is at first only a linear operator: a sum over a few points. A limit is a value at one point.
They are worked out in a second reading, since that costs a hundred times more and needs an explicit
integrand.
"""

import math
from functools import cache

import numpy as np

from proofcheck.notes.sampling.evaluation import RULES, assignments, at, numbers, rule, unit, value
from proofcheck.notes.sampling.interpretation import Cell, Interpretation, Value
from proofcheck.notes.sampling.terms import INFINITY, POINT, WORKED_OUT, Term, free_letters, is_over_reals

STEP = 1e-3  # of a central difference, whose error is then near 1e-6, in a second derivative too
SERIES_TERMS = 70  # by which a geometric series of the letters' usual values has converged
GRID, SECTIONS = 28, 26  # points on each side of 0, out to about 50; and cuts, which leave a millionth
_finite_sum, _among_points = RULES["sum"], dict(RULES)


@rule("derivative")
def _derivative(term: Term, world: Interpretation) -> Value:
    body, variable, point = term.args
    cell, rank = unit(variable, world)
    cells = world.cells(cell, rank)
    is_hidden = variable.name not in free_letters(body) and world.signature.hides_dependence
    if is_hidden or _hides_dependence(body, variable):
        name = f" d {_outline(body)} {variable.name}"
        slopes = [world.arbitrary(name, [*each[1:], *numbers([body], world)]) for each in cells]
    else:
        origin = dict(zip(cells, numbers([point], world), strict=True))
        slopes = [_slope(body, origin, each, world) for each in cells]
    if not rank:
        return slopes[0]
    if type(slopes[0]) is float:
        return np.array(slopes).reshape(world.size, -1)
    return np.hstack([np.reshape(each, (-1, 1)) for each in slopes])


def _hides_dependence(body: Term, variable: Term) -> bool:
    """As in `dx_t / dx_{t-1}`, where one member of a family is a function of another."""
    return body.op == "letter" and body != variable and variable != POINT


def _outline(body: Term) -> str:
    return " ".join(node.op + node.name for node in body.nodes())


def _slope(body: Term, origin: dict[Cell, float], cell: Cell, world: Interpretation) -> Value:
    above, below = (at(body, {**origin, cell: origin[cell] + step}, world) for step in (STEP, -STEP))
    return (above - below) / (2 * STEP)


@rule("integral")
def _integral(term: Term, world: Interpretation) -> Value:
    variables, domain, body = term.args
    if domain.op != "interval" or not (world.signature.is_numeric and len(variables.args) == 1):
        return _finite_sum(term, world) * _extent(domain, world)
    cell, _ = unit(variables.args[0], world)
    low, high = numbers(domain.args, world)
    total = 0.0
    for x, weight in _quadrature(low, high):
        try:
            total = total + weight * at(body, {cell: x}, world)
        except OverflowError:  # far out in a tail
            continue
        except ValueError:  # or where a density has underflowed, and its logarithm is taken
            if term.name != WORKED_OUT:
                raise
    return total


def _extent(domain: Term, world: Interpretation) -> float:
    """Integrals between other ends differ. One between constants may be over everything."""
    if domain.op != "interval" or not any(end.letters for end in domain.args):
        return 1.0
    return 2 * world.arbitrary(" ends", [min(max(end, -9), 9) for end in numbers(domain.args, world)])


@cache
def _nodes() -> list[tuple[float, float]]:
    """The double exponential rule's change of variable and its derivative, times the step."""
    return [(math.pi / 2 * math.sinh(k / 12), math.pi / 24 * math.cosh(k / 12)) for k in range(-37, 38)]


def _quadrature(low: float, high: float) -> list[tuple[float, float]]:
    if low == -math.inf and high == math.inf:
        return [(math.sinh(u), du * math.cosh(u)) for u, du in _nodes()]
    if high == math.inf or low == -math.inf:
        end, sign = (low, 1) if high == math.inf else (high, -1)
        return [(end + sign * math.exp(1.5 * u), 1.5 * du * math.exp(1.5 * u)) for u, du in _nodes()]
    shares = [(1 / (1 + math.exp(-2 * u)), du / (2 * math.cosh(u) ** 2)) for u, du in _nodes()]
    return [(low + (high - low) * share, (high - low) * weight) for share, weight in shares]


@rule("sum")
def _series(term: Term, world: Interpretation) -> Value:
    """One that does not converge is cut off, and so is still linear."""
    domain, body = term.args[1:]
    domain = domain.args[0] if domain.op == "where" else domain
    if domain.op != "range" or domain.args[1] != INFINITY or len(term.args[0].args) > 1:
        return _finite_sum(term, world)
    low = max(value(domain.args[0], world), -SERIES_TERMS)
    far = assignments(term, world, [SERIES_TERMS - 1.0, float(SERIES_TERMS)])
    if any(np.abs(at(body, each, world)).max() > 1e-7 for each in far):
        if term.name == WORKED_OUT:
            raise OverflowError
        return _finite_sum(term, world)
    points = [float(k) for k in range(math.ceil(low), SERIES_TERMS + 1)]
    return sum((at(body, each, world) for each in assignments(term, world, points)), 0.0)


@rule("limit")
def _limit(term: Term, world: Interpretation) -> Value:
    variables, target, body = term.args
    cell, _ = unit(variables.args[0], world)
    point = value(target.args[0], world)
    if not world.signature.is_numeric:
        return at(body, {cell: float(world.size) if math.isinf(point) else point + world.points[0]}, world)
    if math.isinf(point):
        for far in (1e5, 300.0, 30.0):
            try:
                near, nearer = (at(body, {cell: math.copysign(x, point)}, world) for x in (far, 2 * far))
            except OverflowError:
                continue
            return 2 * nearer - near
        raise OverflowError
    near, nearer = (at(body, {cell: point + step}, world) for step in (2e-4, 1e-4))
    return 2 * nearer - near


@rule("scaled")
def _scaled(term: Term, world: Interpretation) -> Value:
    """Over its value at another point, so that a factor without the variable makes no difference."""
    body, variable = term.args
    cell, rank = unit(variable, world)
    return value(body, world) / at(body, world.placed(cell, rank, world.points[0]), world)


@rule("solution")
def _solution(term: Term, world: Interpretation) -> Value:
    """The unknown, plus what is left of an equation when a value is put in for it."""
    given, unknown, gap = term.args
    cell, rank = unit(unknown, world)
    values = dict(zip(world.cells(cell, rank), numbers([given], world), strict=True))
    return value(unknown, world) + float(np.abs(at(gap, values, world)).max())


@rule("max", "min", "argmax", "argmin")
def _optimum(term: Term, world: Interpretation) -> Value:
    """Over the reals: the best of a wide grid, and then golden sections between its neighbours."""
    variables, domain, body = term.args
    if not (world.signature.is_numeric and is_over_reals(term)) or unit(variables.args[0], world)[1]:
        return _among_points[term.op](term, world)
    cell, sign = unit(variables.args[0], world)[0], 1 if term.op.endswith("min") else -1

    def cost(x: float) -> float:
        try:
            return float(sign * at(body, {cell: x}, world)) if assignments(term, world, [x]) else math.inf
        except (ArithmeticError, ValueError):
            return math.inf

    grid = [math.sinh(k / 4 + 0.01) / 10 for k in range(-GRID, GRID + 1)]
    if domain.op == "interval":
        low, high = numbers(domain.args, world)
        grid = [low, *(x for x in grid if low < x < high), high]
    best = min(range(len(grid)), key=lambda k: cost(grid[k]))
    if abs(grid[best]) > math.sinh(GRID / 4 - 0.2) / 10:
        raise OverflowError  # it is unbounded, or never attained
    low, high = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    for _ in range(SECTIONS):
        near, far = low + 0.382 * (high - low), high - 0.382 * (high - low)
        low, high = (
            (low, far) if cost(near) <= cost(far) < math.inf or cost(near) < cost(far) else (near, high)
        )
    return high if term.op.startswith("arg") else sign * min(cost(low), cost(high))
