"""Which squares a certificate needs, guessed by semidefinite programming in floating point.

The guesses are rounded to simple fractions, and an exact linear program then finds their weights.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

MAX_ITERATIONS = 30  # interior-point steps; those that converge take about 15
PRECISION = 1e-10  # the duality gap at which to stop: the next steps are lost to rounding
NEGLIGIBLE = 1e-5  # about the root of PRECISION, which is the error on a degenerate face
DENOMINATORS = (1, 4, 12, 64, 1000, 10**6)  # tried in turn when rounding


def guess_roots(scalars: Floats, free: Floats, blocks: Sequence[Floats]) -> list[list[list[Fraction]]]:
    """For each block, vectors v whose v v' are likely to span its Gram matrix G in a solution of

        scalars x + free y + (sum over the blocks of <block, G>) = 0,  x >= 0,  G semidefinite,

    where each array has one row for each equation. The solution sought has the greatest rank.
    """
    matrix = np.hstack([scalars, *(block.reshape(len(block), -1) for block in blocks)])
    if free.size:
        matrix = matrix - free @ np.linalg.lstsq(free, matrix, rcond=None)[0]
    squares, vectors = np.linalg.eigh(matrix @ matrix.T)
    independent = squares > PRECISION * squares[-1]
    matrix = (vectors[:, independent] / np.sqrt(squares[independent])).T @ matrix
    grams = _central_solution(matrix, scalars.shape[1], [block.shape[1] for block in blocks])
    return [_roots(gram) for gram in grams]


def _central_solution(matrix: Floats, scalars: int, sizes: list[int]) -> list[Floats]:
    """Minimise t where matrix (point - t identity) = 0 and the trace is fixed, along the central path.

    The blocks are held as one block-diagonal matrix, and t as one more scalar.
    """
    size = sum(sizes)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    inside = owner[:, None] == owner
    identity = np.concatenate([np.ones(scalars), np.eye(size)[inside]])
    matrix = np.vstack([matrix, identity])
    lines = np.hstack([matrix[:, :scalars], -(matrix @ identity)[:, None]])
    lines[-1, -1] = 0
    flat = matrix[:, scalars:]
    cones = np.zeros((len(matrix), size, size))
    cones[:, inside] = flat
    target = np.zeros(len(matrix))
    target[-1] = scalars + size
    x, z, gram, moments = np.ones(scalars + 1), np.ones(scalars + 1), np.eye(size), np.eye(size)
    centring = 0.3
    for _ in range(MAX_ITERATIONS):
        gap = x @ z + np.sum(gram * moments)
        if x[-1] - gap > NEGLIGIBLE:  # the dual bound shows that t cannot reach 0
            return []
        if gap < PRECISION:
            break
        mu = centring * gap / (len(x) + size)
        try:
            inverse = np.linalg.inv(moments)
            schur = (lines * (x / z)) @ lines.T + flat @ (gram @ cones @ inverse)[:, inside].T
            dy = np.linalg.solve(schur, target - mu * (lines @ (1 / z) + flat @ inverse[inside]))
            dz, dmoments = -dy @ lines, -np.tensordot(dy, cones, 1)
            dx, dgram = (mu - x * dz) / z - x, (mu * np.eye(size) - gram @ dmoments) @ inverse - gram
            dgram = (dgram + dgram.T) / 2
            primal, dual = _stride(x, dx, gram, dgram), _stride(z, dz, moments, dmoments)
        except np.linalg.LinAlgError:
            break
        x, gram, z, moments = x + primal * dx, gram + primal * dgram, z + dual * dz, moments + dual * dmoments
        centring = 0.1 if min(primal, dual) > 0.6 else 0.4
    return [gram[np.ix_(owner == k, owner == k)] for k in range(len(sizes))]


def _stride(x: Floats, dx: Floats, matrix: Floats, change: Floats) -> float:
    """How much of a step stays well inside the cone."""
    whiten = np.linalg.inv(np.linalg.cholesky(matrix))
    shrink = -min(np.min(dx / x), np.linalg.eigvalsh(whiten @ change @ whiten.T)[0])
    return float(0.9 / max(shrink, 0.9))


def _roots(gram: Floats) -> list[list[Fraction]]:
    """Vectors in the range of `gram`, in whose terms it is nearly diagonal; their sums and differences."""
    rest, pivots, rows = gram, [], []
    while np.max(np.diag(rest)) > NEGLIGIBLE * 10:
        pivot = int(np.argmax(np.diag(rest)))
        pivots.append(pivot)
        rows.append(rest[pivot] / rest[pivot, pivot])
        rest = rest - np.outer(rest[pivot], rows[-1])
    if not rows:
        return []
    # The range must be hit exactly, and is rational in echelon form. The mixing may be rough.
    mixing = np.array(rows)[:, pivots]
    echelon = _rounded(np.linalg.solve(mixing, np.array(rows)))
    roots = list(_rounded(mixing) @ echelon)
    roots += [a + sign * b for a, b in combinations(roots, 2) for sign in (1, -1)]
    return [list(root) for root in roots]


def _rounded(matrix: Floats) -> NDArray[np.object_]:
    def simplest(value: float) -> Fraction:
        guesses = (Fraction(value).limit_denominator(limit) for limit in DENOMINATORS)
        return next(guess for guess in guesses if abs(guess - value) < NEGLIGIBLE * 50)

    return np.array([[simplest(value) for value in row] for row in matrix], dtype=object)
