"""Information measures on numpy tables, in nats, for tests that are written in Python.

A joint law is an array with one axis for each variable, and a variable is named by its axis.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Table = NDArray[np.float64]
Axes = int | tuple[int, ...]

TINY = float(np.finfo(np.float64).tiny)  # stands for zero under a logarithm whose factor is zero
MEAN_DECIMALS = 12  # means that agree this far are tied: they differ by rounding alone


def marginal(joint: ArrayLike, axes: Axes) -> Table:
    """The law of the variables at `axes`, in that order."""
    table = np.asarray(joint, dtype=float)
    return np.asarray(np.einsum(table, range(table.ndim), _axes(table, axes)))


def entropy(joint: ArrayLike, axes: Axes | None = None, given: Axes = ()) -> float:
    """H(axes | given); of the whole table if no axes are named."""
    table = np.asarray(joint, dtype=float)
    everything = tuple(range(table.ndim))
    return _entropy(table, everything if axes is None else axes, given) - _entropy(table, given)


def mutual_information(joint: ArrayLike, x: Axes = 0, y: Axes = 1, given: Axes = ()) -> float:
    """I(x; y | given)."""
    table = np.asarray(joint, dtype=float)
    return entropy(table, x, given) - entropy(table, x, _axes(table, y, given))


def kl_divergence(p: ArrayLike, q: ArrayLike) -> float:
    """KL(p || q), which is infinite if p has mass where q has none."""
    p, q = _same_shape(p, q)
    possible = q > 0
    return np.inf if p[~possible].any() else float(kl_terms(p[possible], q[possible]).sum())


def kl_terms(p: Table, q: Table) -> Table:
    """p log(p/q) - p + q, entry by entry, where q is zero only if p is.

    Over a whole law these sum to KL(p || q). None is negative, so a small divergence keeps its digits.
    """
    terms = p / np.maximum(q, TINY)
    np.log(np.maximum(terms, TINY, out=terms), out=terms)
    terms *= p
    terms -= p - q
    return terms


def total_variation(p: ArrayLike, q: ArrayLike) -> float:
    """Half the L1 distance."""
    p, q = _same_shape(p, q)
    return float(np.abs(p - q).sum() / 2)


class LossTable(NamedTuple):
    """Under parameter p, action a loses `values[o]` with probability `masses[p, a, o]`."""

    values: Table
    masses: Table

    @property
    def means(self) -> Table:
        """The mean loss of each parameter and action."""
        return self.masses @ self.values

    @property
    def optimal(self) -> NDArray[np.intp]:
        """Each parameter's optimal action. Ties go to the first."""
        return np.asarray(self.means.round(MEAN_DECIMALS).argmin(axis=1))


def thompson_joint(prior: ArrayLike, losses: LossTable) -> Table:
    """The law of (A*, A, L) in one round of Thompson sampling. L's axis runs over `losses.values`."""
    optimal = _with_optimal_action(prior, losses)
    return np.asarray(np.einsum("pb,a,pao->bao", optimal, optimal.sum(axis=0), losses.masses))


def thompson_regret(prior: ArrayLike, losses: LossTable) -> float:
    """E[L_A - L_A*] in one round of Thompson sampling."""
    optimal = _with_optimal_action(prior, losses)
    played = np.outer(optimal.sum(axis=1), optimal.sum(axis=0))
    return float(np.sum((played - optimal) * losses.means))


def gap_matrix(prior: ArrayLike, losses: LossTable) -> Table:
    """M[a, b] = sqrt(q[a] q[b]) (E[L_a | A* = b] - E[L_a]), where q is the law of A*."""
    optimal = _with_optimal_action(prior, losses)
    q = optimal.sum(axis=0)
    weighted = losses.means.T @ optimal
    gap = weighted / np.maximum(q, TINY) - weighted.sum(axis=1, keepdims=True)
    return np.asarray(np.sqrt(np.outer(q, q)) * gap)


def _with_optimal_action(prior: ArrayLike, losses: LossTable) -> Table:
    """The joint law of the parameter and its optimal action."""
    prior = np.asarray(prior, dtype=float)
    params, actions, _ = losses.masses.shape
    if prior.shape != (params,):
        raise ValueError(f"the prior has shape {prior.shape}, but the loss table has {params} parameters")
    return np.asarray(prior[:, None] * np.eye(actions)[losses.optimal])


def _axes(table: Table, *groups: Axes) -> tuple[int, ...]:
    """The axes that the groups name, once each and counted from the front."""
    named = (axis for group in groups for axis in np.lib.array_utils.normalize_axis_tuple(group, table.ndim))
    return tuple(dict.fromkeys(named))


def _entropy(table: Table, *groups: Axes) -> float:
    masses = marginal(table, _axes(table, *groups))
    return float(-np.sum(masses * np.log(np.maximum(masses, TINY))))


def _same_shape(p: ArrayLike, q: ArrayLike) -> tuple[Table, Table]:
    p, q = np.asarray(p, dtype=float), np.asarray(q, dtype=float)
    if p.shape != q.shape:
        raise ValueError(f"the two laws have different shapes, {p.shape} and {q.shape}")
    return p, q
