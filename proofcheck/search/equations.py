"""Meeting assumed equalities: by Newton's method in floats, then exactly, by recognising the solution."""

import numpy as np
from flint import fmpq
from numpy.random import Generator

from proofcheck.models.evaluator import Evaluator
from proofcheck.models.model import Array
from proofcheck.models.reals import Exact
from proofcheck.search.algebraic import KNOWN_BITS, recognised
from proofcheck.search.meter import Meter
from proofcheck.search.rationals import height
from proofcheck.search.spaces.plan import UnmetError
from proofcheck.search.spaces.space import Space, exactly

NEWTON_STEPS = 7  # convergence is quadratic, so a start that needs more is better dropped
DIFFERENCE = 1e-7  # for the Jacobian, relative to each gene's scale
SOLVED = 1e-8  # after a step this small, in the same scale, the error is that of rounding
STRAGGLERS = 0.1  # the share of a batch that is not worth another step
NEGLIGIBLE = 1e-5  # a slope this small beside the others is an error of the finite difference
STEP_COST = 3e5  # beside the evaluator's work
MOST_UNKNOWNS = 40  # each costs a column of the batch
ROUGH = 24  # a gene that is harder to read than this came out of Newton's method
REFINEMENTS = 12  # exact steps, each of which adds about 20 bits
_COMMON_DENOMINATOR = 720_720  # of the fractions up to sixteenths


def columns(space: Space) -> int:
    """How many columns of a batch one model takes: solving equations needs one for each gene."""
    return min(len(space.genome.smooth), MOST_UNKNOWNS) + 1 if space.equations else 1


def solve(space: Space, genes: Array, meter: Meter, movable: Array | bool = True) -> Array:
    """Move each model the shortest way onto the equations, as far as that goes. Zeros stay zeros."""
    genome = space.genome
    if not space.equations or not len(genome.smooth):
        return genes
    start, genes, active = genes, genes.copy(), np.arange(genes.shape[1])
    movable = np.array(np.broadcast_to(movable, genes.shape))
    mark = meter.work + 2 * meter.largest
    scattered = np.arange(genome.size)[:, None] * 0.618 % 1
    for _ in range(NEWTON_STEPS):
        scale = _scale(space, genes[:, active]) * movable[:, active]
        # Each model has unknowns of its own, as many as the freest has.
        if not (count := min(np.count_nonzero(scale, axis=0).max(initial=0), MOST_UNKNOWNS)):
            break
        unknowns = np.argsort((scale == 0) + scattered, axis=0)[:count]
        scale = np.take_along_axis(scale, unknowns, 0)
        residual, jacobian, _ = _linearised(space, genes[:, active], unknowns, scale, meter)
        movable[unknowns, active] = jacobian.any(axis=1).T
        step = np.einsum("bur,br->ub", _pseudo_inverse(jacobian), residual)
        # No gene goes further than to its bound.
        length = np.abs(step).max(axis=0)
        genes[unknowns, active] -= np.clip(step / np.maximum(length / 2, 1), -1, 1) * scale
        genome.tidy(genes)
        active = active[length > SOLVED]
        if len(active) <= STRAGGLERS * genes.shape[1] or meter.work > mark:
            break
    snapped = np.rint(genes * _COMMON_DENOMINATOR) / _COMMON_DENOMINATOR
    for simpler in (snapped, start):
        genes = np.where(np.abs(genes - simpler) <= 1e-13 * np.abs(genes), simpler, genes)
    return genes


def pivots(space: Space, genes: Array, meter: Meter, rng: Generator, count: int) -> Array:
    """Sets of just enough genes to solve the equations with, near one model: booleans (genes, count).

    Equations are mostly linear in any one table, so each set keeps to as few tables as it can.
    """
    genome, scale = space.genome, _scale(space, genes[:, None])
    unknowns = rng.permutation(np.flatnonzero(scale))[: 8 * MOST_UNKNOWNS]
    chosen = np.zeros((genome.size, count), dtype=bool)
    if not len(unknowns):
        return chosen
    _, [jacobian], _ = _linearised(space, genes[:, None], unknowns[:, None], scale[unknowns], meter)
    rough = np.array([height(gene) > ROUGH for gene in genes[unknowns].tolist()])
    for each in range(count):
        merit = rng.random(len(genome.tables))[genome.table[unknowns]] + rng.random(len(unknowns)) / 100
        merit += rough * (each % 2)
        left = jacobian
        while (lengths := np.linalg.norm(left, axis=0)).max(initial=0) > NEGLIGIBLE:
            pivot = np.where(lengths > max(lengths.max() / 100, NEGLIGIBLE), merit, -1).argmax()
            chosen[unknowns[pivot], each] = True
            left = left - np.outer(left[:, pivot], left[:, pivot] @ left) / lengths[pivot] ** 2
    return chosen


def solution(space: Space, genes: Array, meter: Meter) -> list[Exact]:
    """Exact genes near these, which are meant to meet the equations. Raises UnmetError if none can."""
    exact = exactly(genes)
    if not space.equations:
        return exact
    unknowns = np.array([i for i in space.genome.smooth if height(genes[i]) > ROUGH], dtype=int)
    if not len(unknowns):
        return exact
    scale = _scale(space, genes[:, None])[unknowns]
    _, jacobian, [lengths] = _linearised(space, genes[:, None], unknowns[:, None], scale, meter)
    inverse, error = _pseudo_inverse(jacobian)[0], 1e-3
    for _ in range(REFINEMENTS):
        meter.charge(space.exact_cost / 2)
        residual = _residual(space, space.exact_evaluator(exact))[:, 0]
        if not any(residual):
            return exact
        if len(residual) != len(lengths) or not all(isinstance(r, Exact | int) for r in residual):
            raise UnmetError
        scaled = np.array([float(r) for r in residual]) / lengths
        error, before = np.abs(scaled).max(), error
        if not error < before / 100:
            raise UnmetError
        for unknown, step in zip(unknowns, (inverse @ scaled * scale[:, 0]).tolist(), strict=True):
            exact[unknown] -= fmpq(*step.as_integer_ratio())
        if error < 2.0**-KNOWN_BITS:
            break
    return [recognised(gene) if i in unknowns else gene for i, gene in enumerate(exact)]  # type: ignore[arg-type]


def _scale(space: Space, genes: Array) -> Array:
    """How far each gene can sensibly move."""
    genome = space.genome
    wide, _ = genome.reach(genes)
    room = np.minimum(genes - genome.low, genome.high - genes)
    return np.minimum(np.maximum(4 * wide, 1), room) * ~genome.whole[:, None]  # type: ignore[no-any-return]


def _residual(space: Space, evaluator: Evaluator) -> Array:
    rows, numbers = [], evaluator.numbers
    for equation in space.equations:
        lhs, rhs, live = evaluator.sides(equation)
        rows.append(np.where(live, numbers.add([lhs, numbers.mul([rhs, numbers.constant(-1)])]), 0))
    batch = max(row.shape[1] for row in rows)
    return np.concatenate([np.broadcast_to(row, (len(row), batch)) for row in rows])


def _linearised(
    space: Space, genes: Array, unknowns: Array, scale: Array, meter: Meter
) -> tuple[Array, Array, Array]:
    """Residuals (batch, equations), slopes (batch, equations, unknowns), and what each was divided by."""
    count, batch = unknowns.shape
    probes = np.repeat(genes[:, None], count + 1, axis=1)
    probes[unknowns, np.arange(count)[:, None], np.arange(batch)] += DIFFERENCE * scale
    evaluator = space.evaluator(probes.reshape(len(genes), -1), limit=meter.largest)
    try:
        residual = np.nan_to_num(_residual(space, evaluator), posinf=0, neginf=0)
    finally:
        meter.evaluated(evaluator)
    meter.charge(
        STEP_COST, 4 * probes.size + batch * count * (200 + min(count, len(residual)) * len(residual))
    )
    residual = np.broadcast_to(residual, (len(residual), (count + 1) * batch)).reshape(-1, count + 1, batch)
    jacobian = ((residual[:, :-1] - residual[:, -1:]) / DIFFERENCE).transpose(2, 0, 1)
    lengths = np.abs(jacobian).max(axis=2)
    lengths = np.maximum(lengths, NEGLIGIBLE * lengths.max(axis=1, keepdims=True) + 1e-100)
    jacobian = np.nan_to_num(jacobian / lengths[..., None])
    return residual[:, -1].T / lengths, jacobian * (np.abs(jacobian) > 1e-8), lengths


def _pseudo_inverse(matrices: Array) -> Array:
    """A little damping lets equations repeat each other, as those for the masses of two equal laws do."""
    transposed = matrices.transpose(0, 2, 1)
    if matrices.shape[1] < matrices.shape[2]:
        return _pseudo_inverse(transposed).transpose(0, 2, 1)
    damping = NEGLIGIBLE**2 / 10 * np.eye(matrices.shape[2])
    return np.linalg.solve(transposed @ matrices + damping, transposed)
