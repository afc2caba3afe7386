"""Meeting assumed equalities: by Newton's method in floats, then exactly, by recognising the solution."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from flint import fmpq, fmpz_mat

from proofcheck.models import reals
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.model import Array
from proofcheck.models.reals import Exact
from proofcheck.search.meter import Meter
from proofcheck.search.rationals import height, simplest
from proofcheck.search.space import Space, exactly

NEWTON_STEPS = 7  # convergence is quadratic, so a start that needs more is better dropped
DIFFERENCE = 1e-7  # for the Jacobian, relative to each gene's scale
SOLVED = 1e-8  # after a step this small, in the same scale, the error is that of rounding
STRAGGLERS = 0.15  # the share of a batch that is not worth another step
STEP_COST = 3e5  # beside the evaluator's work
MOST_UNKNOWNS = 96  # each costs a column of the batch
PLAIN_HEIGHT = 24  # a gene harder to read than this came out of Newton's method
REFINEMENTS, REFINED_BITS = 7, 110  # each exact step adds about 20 bits
RECOGNISED_BITS = 80  # of a description: well short of the bits known, so that it is no accident


def columns(space: Space) -> int:
    """How many columns of a batch one model takes: solving equations needs one for each gene."""
    return min(len(space.genome.smooth), MOST_UNKNOWNS) + 1 if space.equations else 1


def solve(space: Space, genes: Array, meter: Meter, movable: Array | bool = True) -> Array:
    """Move each model the shortest way onto the equations, as far as that goes. Zeros stay zeros."""
    genome = space.genome
    if not space.equations or not len(genome.smooth):
        return genes
    genes, active = genes.copy(), np.arange(genes.shape[1])
    movable, involved = np.broadcast_to(movable, genes.shape), np.ones(genome.size, dtype=bool)
    for _ in range(NEWTON_STEPS):
        scale = _scale(space, genes[:, active]) * movable[:, active]
        unknowns = np.flatnonzero(scale.any(axis=1) & involved)[:MOST_UNKNOWNS]
        if not len(unknowns):
            break
        residual, inverse = _linearised(space, genes[:, active], unknowns, scale, meter)
        involved[unknowns] = inverse.any(axis=(0, 2))
        step = np.einsum("bur,rb->ub", inverse, residual)
        # No gene goes further than to its bound.
        length = np.abs(step).max(axis=0)
        genes[unknowns[:, None], active] -= step * scale[unknowns] / np.maximum(length, 1)
        genome.tidy(genes)
        active = active[length > SOLVED]
        if len(active) <= STRAGGLERS * genes.shape[1]:
            break
    return genes


def solutions(space: Space, genes: Array, meter: Meter) -> Iterator[list[Exact]]:
    """Exact genes near these, which may meet the equations exactly."""
    exact = exactly(genes)
    unknowns = np.array([i for i in space.genome.smooth if height(genes[i]) > PLAIN_HEIGHT], dtype=int)
    if not space.equations or not len(unknowns):
        yield exact
        return
    scale = _scale(space, genes[:, None])
    _, inverse = _linearised(space, genes[:, None], unknowns, scale, meter)
    for _ in range(REFINEMENTS):
        residual = _residual(space, space.exact_evaluator(exact))[:, 0]
        if len(residual) != inverse.shape[2] or not all(isinstance(r, Exact | int) for r in residual):
            return
        if not any(residual):
            yield exact
            return
        steps = inverse[0] @ np.array([float(r) for r in residual]) * scale[unknowns, 0]
        for unknown, step in zip(unknowns, steps.tolist(), strict=True):
            exact[unknown] -= fmpq(*step.as_integer_ratio())
    for unknown in unknowns:
        exact[unknown] = recognised(exact[unknown])
    yield exact


def recognised(near: fmpq) -> Exact:
    """A fraction, a root, a quadratic irrational, a logarithm or an exponential that is very near."""
    if (fraction := _fraction(near)) is not None:
        return fraction
    sign = reals.sign(near)
    for degree in (2, 3, 4, 5):
        if power := _fraction(abs(near) ** degree):
            return sign * reals.power(power, fmpq(1, degree))
    if (root := _quadratic(near)) is not None:
        return root
    if abs(near) < 100 and (power := _fraction(_approximation(reals.exp(near)))):
        return reals.log(power)
    if power := _fraction(_approximation(reals.log(abs(near)))):
        return sign * reals.exp(power)
    return near


def _fraction(near: fmpq) -> fmpq | None:
    if abs(near) < fmpq(1, 2**REFINED_BITS):
        return fmpq(0)
    found = fmpq(*simplest(int(near.p), int(near.q), REFINED_BITS).as_integer_ratio())
    return found if found.p.bit_length() + found.q.bit_length() <= RECOGNISED_BITS else None


def _quadratic(near: fmpq) -> Exact | None:
    """By lattice reduction, which finds small integers with a x^2 + b x + c = 0."""
    rows = [[*(int(i == k) for i in range(3)), (near ** (2 - k) * 2**REFINED_BITS).floor()] for k in range(3)]
    a, b, c, _ = fmpz_mat(rows).lll().tolist()[0]
    if not a or b * b <= 4 * a * c or sum(n.bit_length() for n in (a, b, c)) > RECOGNISED_BITS:
        return None
    root = reals.power(fmpq(b * b - 4 * a * c), fmpq(1, 2)) * reals.sign(2 * a * near + b)
    return (root - fmpq(b)) / fmpq(2 * a)


def _approximation(number: Exact) -> fmpq:
    mantissa, exponent = reals.ball(number, 2 * REFINED_BITS).mid().man_exp()
    return fmpq(*(int(mantissa) * Fraction(2) ** int(exponent)).as_integer_ratio())


def _scale(space: Space, genes: Array) -> Array:
    """How far each gene can sensibly move."""
    genome = space.genome
    wide, _ = genome.reach(genes)
    room = np.minimum(genes - genome.low, genome.high - genes)
    return np.minimum(np.maximum(4 * wide, 1), room) * ~genome.whole[:, None]  # type: ignore[no-any-return]


def _residual(space: Space, evaluator: Evaluator) -> Array:
    rows = []
    for equation in space.equations:
        lhs, rhs, live = evaluator.sides(equation)
        numbers = evaluator.numbers
        rows.append(np.where(live, numbers.add([lhs, numbers.mul([rhs, numbers.constant(-1)])]), 0))
    batch = max(row.shape[1] for row in rows)
    return np.concatenate([np.broadcast_to(row, (len(row), batch)) for row in rows])


def _linearised(
    space: Space, genes: Array, unknowns: Array, scale: Array, meter: Meter
) -> tuple[Array, Array]:
    """The residuals (equations, batch), and the Jacobian's pseudo-inverse (batch, unknowns, equations)."""
    count, batch = len(unknowns), genes.shape[1]
    probes = np.repeat(genes[:, None], count + 1, axis=1)
    probes[unknowns, np.arange(count)] += DIFFERENCE * scale[unknowns]
    evaluator = space.evaluator(probes.reshape(len(genes), -1), limit=meter.largest)
    residual = np.nan_to_num(_residual(space, evaluator), posinf=0, neginf=0)
    residual = np.broadcast_to(residual, (len(residual), (count + 1) * batch)).reshape(-1, count + 1, batch)
    jacobian = ((residual[:, :-1] - residual[:, -1:]) / DIFFERENCE).transpose(2, 0, 1)
    lengths = np.maximum(np.abs(jacobian).max(axis=2, keepdims=True), 1e-200)
    jacobian = np.nan_to_num(jacobian / lengths)
    # A little damping lets equations repeat each other, as those for the masses of two equal laws do.
    gram = jacobian.transpose(0, 2, 1) @ jacobian + 1e-11 * np.eye(count)
    meter.evaluated(evaluator)
    meter.charge(STEP_COST, 4 * probes.size + batch * count * (300 + count * (count + len(residual)) / 2))
    return residual[:, -1], np.linalg.solve(gram, jacobian.transpose(0, 2, 1)) / lengths.transpose(0, 2, 1)
