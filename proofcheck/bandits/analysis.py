"""Thompson sampling up to a horizon: in fractions while that is quick, then in floats, then by simulation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import inf, log, sqrt
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from proofcheck.bandits.bandit import Bandit
from proofcheck.bandits.exact import OneStep, exact_rounds, one_step
from proofcheck.bandits.posteriors import Front, Outlook, Sampler
from proofcheck.bandits.rounds import Round
from proofcheck.measures import Table
from proofcheck.source import InputError

MAX_HORIZON = 100_000  # each round is a row of the report
RUNS = 10_000  # simulated histories: regret comes out to about 2%
# A posterior's cost is the number of its logarithms: one for each parameter, and each move and value of A*.
EXACT_COST = 200_000  # summed over all rounds: about a second in fractions
EXACT_BITS = 500_000  # a rough bound on the size of the last round's fractions
ENUMERATED_COST = 400_000_000  # summed over all rounds: about ten seconds in floats
# These two keep a round under 1 GB.
MAX_BRANCHES = 14_000_000  # posteriors × moves
MAX_WEIGHTS = 12_000_000  # posteriors × parameters
Z_95 = 1.96

Progress = Callable[[int, int, str], None]


class Bound(NamedTuple):
    name: str
    formula: str
    at: Callable[[int], float]  # its value at a horizon


@dataclass(frozen=True)
class Analysis:
    bandit: Bandit
    one_step: OneStep
    horizons: tuple[Round, ...]
    runs: int  # how many histories a simulated round follows

    @property
    def bounds(self) -> tuple[Bound, ...]:
        """On the Bayesian regret. Each needs losses in [0, 1]."""
        if not self.bandit.bounded:
            return ()
        K, d, entropy = self.bandit.actions, self.bandit.dimension, float(self.one_step.entropy_A_star)
        rank, written = (d, "d") if d and d < K - 1 else (K - 1, "(K − 1)")
        bounds = [
            Bound("lecture", "√(T K log K)", lambda T: sqrt(T * K * log(K))),
            Bound("sharp", f"√(T {written} H(A*) / 2)", lambda T: sqrt(T * rank * entropy / 2)),
        ]
        if d and self.bandit.in_unit_ball:
            bounds.append(Bound("linear", "d √(T log T)", lambda T: d * sqrt(T * log(T))))
        return tuple(bounds)


def analyse(
    bandit: Bandit, horizon: int, *, runs: int | None = None, seed: int = 0, progress: Progress | None = None
) -> Analysis:
    """Rounds 1 to `horizon`. `runs` and `seed` matter only for rounds that are simulated."""
    if not 1 <= horizon <= MAX_HORIZON:
        raise InputError(f"the horizon is {horizon}, but should be from 1 to {MAX_HORIZON:,}")
    most = min(MAX_BRANCHES // len(bandit.moves), MAX_WEIGHTS // len(bandit.support))
    runs = min(RUNS, most) if runs is None else runs
    if not 2 <= runs <= most:
        raise InputError(f"{runs} runs are asked for, but this bandit allows from 2 to {most:,}")
    rounds = []
    with threadpool_limits(1):  # the products are small, so threads would only wait for each other
        for each in islice(_rounds(bandit, most, runs, np.random.default_rng(seed)), horizon):
            rounds.append(each)
            if progress:
                progress(each.T, horizon, each.method)
    if _fits_fractions(bandit, rounds):
        rounds = exact_rounds(bandit, horizon)
    return Analysis(bandit, one_step(bandit), tuple(rounds), runs)


def _cost(bandit: Bandit) -> int:
    return len(bandit.support) + len(bandit.moves) * len(bandit.played)


def _fits_fractions(bandit: Bandit, rounds: list[Round]) -> bool:
    if rounds[-1].method == "simulated":
        return False
    posteriors = sum(each.distinct_posteriors or 0 for each in rounds)
    masses = (*bandit.prior, *(mass for move in bandit.moves for mass in move.likelihood))
    bits = posteriors * len(rounds) * max(mass.denominator.bit_length() for mass in masses)
    return posteriors * _cost(bandit) <= EXACT_COST and bits <= EXACT_BITS


def _rounds(bandit: Bandit, most: int, runs: int, random: np.random.Generator) -> Iterator[Round]:
    """Every history while there are few enough posteriors, and from then on a sample of them."""
    sampler, allowance = Sampler(bandit), ENUMERATED_COST // _cost(bandit)
    front, last = sampler.start(), None
    while True:
        outlook = sampler.outlook(front.logs)
        last = _summary(last, outlook, front.mass)
        yield last
        allowance -= len(front.mass)
        following = sampler.advance(front, outlook.chances, min(most, allowance))
        if following is None:
            break
        front = following
    yield from _simulated(sampler, front, last, runs, random)


def _simulated(
    sampler: Sampler, front: Front, last: Round, runs: int, random: np.random.Generator
) -> Iterator[Round]:
    """Only the histories are random: each one's regret and gain are computed, which narrows the intervals."""
    logs = front.logs[:, random.choice(len(front.mass), runs, p=front.mass / front.mass.sum())]
    outlook, mass = sampler.outlook(logs), np.full(runs, 1 / runs)
    totals = np.full(runs, float(last.bayes_regret))
    while True:
        cumulative = outlook.chances.cumsum(axis=0)
        moves = (cumulative <= random.random(runs) * cumulative[-1]).sum(axis=0)
        logs += sampler.log_likelihood[:, moves]
        outlook = sampler.outlook(logs)
        totals += outlook.regret
        intervals = {
            "bayes_regret": _interval(totals),
            "round_regret": _interval(outlook.regret),
            "round_information_gain": _interval(outlook.gain),
        }
        last = _summary(last, outlook, mass, intervals)
        yield last


def _interval(samples: Table) -> tuple[float, float]:
    mean, half = float(samples.mean()), Z_95 * float(samples.std(ddof=1)) / sqrt(len(samples))
    return max(mean - half, 0.0), mean + half


def _summary(
    last: Round | None, outlook: Outlook, mass: Table, intervals: dict[str, tuple[float, float]] | None = None
) -> Round:
    regret, gain = float(mass @ outlook.regret), float(mass @ outlook.gain)
    squares = outlook.regret**2
    ratios = np.divide(squares, outlook.gain, out=np.zeros_like(mass), where=outlook.gain > 0)
    ratio = scalar = None
    if outlook.regret.any():
        ratio, scalar = float(ratios.max()), float(squares.max()) / gain if gain > 0 else inf
    earlier = last.max_ratio_up_to_T if last else None
    return Round(
        T=last.T + 1 if last else 1,
        bayes_regret=regret + (float(last.bayes_regret) if last else 0),
        round_regret=regret,
        round_information_gain=gain,
        round_max_ratio=ratio,
        max_ratio_up_to_T=max((float(each) for each in (earlier, ratio) if each is not None), default=None),
        round_max_ratio_scalar_denominator=scalar,
        distinct_posteriors=None if intervals else len(mass),
        method="simulated" if intervals else "enumerated",
        intervals=intervals or {},
    )
