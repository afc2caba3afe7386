"""Thompson sampling on many posteriors at once, in floats. The last axis runs over the posteriors."""

from fractions import Fraction
from functools import cache
from math import inf, log
from typing import NamedTuple, TypeVar

import numpy as np
from flint import fmpz
from numpy.typing import NDArray

from proofcheck.bandits.bandit import Bandit
from proofcheck.measures import Table, kl_terms

CHUNK_ENTRIES = 16_000  # of a moves × posteriors table, so that the work stays in the processor's cache
MIN_CHUNK = 32  # posteriors: with fewer, calling numpy costs more than its work
FACTOR_BITS = 20  # larger prime factors may be left together, which can only leave equal posteriors apart

Hashes = NDArray[np.uint64]
T = TypeVar("T", np.float64, np.uint64)


class Front(NamedTuple):
    """The distinct posteriors at the start of a round."""

    logs: Table  # of each parameter's weight; logarithms, as a long history takes weights below any float
    mass: Table  # the probability of reaching it
    hashes: Hashes


class Outlook(NamedTuple):
    """What the next round holds, for each posterior."""

    regret: Table
    gain: Table
    chances: Table  # of each move


class Sampler:
    """A bandit's tables, cut down to the parameters, actions and losses that can occur."""

    def __init__(self, bandit: Bandit) -> None:
        params = sorted(bandit.support, key=bandit.optimal.__getitem__)
        best = np.searchsorted(bandit.played, [bandit.optimal[p] for p in params])
        ends = np.flatnonzero(np.diff(best, append=-1)) + 1
        self.groups = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        self.grouping = np.eye(len(bandit.played))[best].T
        self.actions = np.searchsorted(bandit.played, [move.action for move in bandit.moves])
        rows = [(bandit.means[p], bandit.optimal[p]) for p in params]
        self.excess = np.array([[float(row[a] - row[b]) for row, b in rows] for a in bandit.played])
        likelihood = [[move.likelihood[p] for p in params] for move in bandit.moves]
        self.likelihood = np.array(likelihood, dtype=float)
        self.log_likelihood = np.array([list(map(_log, row)) for row in likelihood]).T
        self.log_prior = np.array([[_log(bandit.prior[p])] for p in params])
        self.fingerprints = _Fingerprints(likelihood, self.log_likelihood > -inf)

    def start(self) -> Front:
        return Front(self.log_prior, np.ones(1), np.zeros((len(self.fingerprints.steps), 1), np.uint64))

    def outlook(self, logs: Table) -> Outlook:
        count, moves = logs.shape[1], len(self.actions)
        whole = Outlook(np.empty(count), np.empty(count), np.empty((moves, count)))
        size = max(CHUNK_ENTRIES // moves, MIN_CHUNK)
        for start in range(0, count, size):
            chunk = slice(start, start + size)
            for column, part in zip(whole, self._outlook(logs[:, chunk]), strict=True):
                column[..., chunk] = part
        return whole

    def _outlook(self, logs: Table) -> Outlook:
        weights = np.exp(logs - logs.max(axis=0))
        q = self.grouping @ weights
        total = q.sum(axis=0)
        q /= total
        joints = [self.likelihood[:, group] @ weights[group] for group in self.groups]
        seen = sum(joints[1:], joints[0])
        divergence = kl_terms(joints[0], q[0] * seen)
        for joint, mass in zip(joints[1:], q[1:], strict=True):
            divergence += kl_terms(joint, mass * seen)
        scaled = q / total
        played = scaled[self.actions]
        regret = np.einsum("an,an->n", scaled, self.excess @ weights)
        return Outlook(regret, np.einsum("mn,mn->n", played, divergence), played * seen)

    def advance(self, front: Front, chances: Table, most: int) -> Front | None:
        """The next round's posteriors, with equal ones merged; None if there are more than `most`."""
        keys = self.fingerprints.following(front).ravel()
        if self.fingerprints.full_support:
            order = keys.argsort(kind="stable")  # merges the sorted run that each move gives
        else:
            alive = (front.logs > -inf).astype(np.float32)
            possible = (self.grouping @ alive > 0)[self.actions] & (self.fingerprints.possible.T @ alive > 0)
            order = np.flatnonzero(possible)
            order = order[keys[order].argsort()]
        keys = keys.take(order)
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        del keys
        if len(starts) > most:
            return None
        mass = np.add.reduceat((chances * front.mass).take(order), starts)
        moves, parents = np.divmod(order.take(starts), len(front.mass))
        return Front(
            _extended(front.logs, parents, self.log_likelihood, moves),
            mass,
            _extended(front.hashes, parents, self.fingerprints.steps, moves),
        )


class _Fingerprints:
    """Tells equal posteriors by 64 bits, with no rounding.

    A posterior is fixed by the ratios of the likelihoods that are not zero. Giving each prime a random
    number as its logarithm turns those ratios into sums of integers.
    """

    def __init__(self, likelihood: list[list[Fraction]], possible: NDArray[np.bool_]) -> None:
        random = np.random.default_rng(0)

        @cache
        def of_prime(prime: int) -> int:
            return int(random.integers(2**64, dtype=np.uint64))

        @cache
        def hashed(whole: int) -> int:
            factors = fmpz(whole or 1).factor_smooth(FACTOR_BITS)
            return sum(power * of_prime(int(prime)) for prime, power in factors)

        steps = [[(hashed(x.numerator) - hashed(x.denominator)) % 2**64 for x in row] for row in likelihood]
        self.steps: Hashes = np.array(steps, np.uint64).T
        self.possible = possible
        self.full_support = bool(possible.all())
        self.weights = random.integers(2**64, size=len(possible), dtype=np.uint64) | np.uint64(1)
        if self.full_support:  # then the fingerprint is a sum over the moves, and one row keeps it
            self.steps = self._of(self.steps, possible)[None]

    def following(self, front: Front) -> Hashes:
        """The fingerprint of each posterior after each move."""
        if self.full_support:
            return self.steps.T + front.hashes
        alive = front.logs > -inf
        pairs = zip(self.steps.T[..., None], self.possible.T[..., None], strict=True)
        return np.array([self._of(front.hashes + step, alive & possible) for step, possible in pairs])

    def _of(self, hashes: Hashes, alive: NDArray[np.bool_]) -> Hashes:
        ratios = hashes - np.take_along_axis(hashes, alive.argmax(axis=0)[None], axis=0)
        ratios += np.uint64(1)  # so that a ratio of 1 differs from a parameter that is ruled out
        ratios *= alive
        return np.asarray(np.einsum("p,pn->n", self.weights, ratios))


def _extended(
    table: NDArray[T], parents: NDArray[np.intp], steps: NDArray[T], moves: NDArray[np.intp]
) -> NDArray[T]:
    extended = table.take(parents, axis=1)
    for row, step in zip(extended, steps, strict=True):
        row += step.take(moves)
    return extended


def _log(value: Fraction) -> float:
    return log(value.numerator) - log(value.denominator) if value else -inf
