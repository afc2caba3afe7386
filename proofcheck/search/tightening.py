"""The best constant in an inequality: estimated in floats, size by size, and bounded on one side exactly.

Each model fails for the constants beyond some threshold. Climbing with the constant held at the worst
threshold known finds a worse one, which is Dinkelbach's method.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from itertools import count, cycle
from math import inf, isfinite, sqrt
from typing import NamedTuple

import numpy as np

from proofcheck.examples import example
from proofcheck.kernel.counterexample import Refutation
from proofcheck.models.evaluator import quietly
from proofcheck.models.model import Array
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.results import Example
from proofcheck.search.constants import Constant
from proofcheck.search.engine import Search
from proofcheck.search.estimates import CLOSE, estimate
from proofcheck.search.exploring import Explorer
from proofcheck.search.scoring import TIED, Scores
from proofcheck.search.spaces import shapes
from proofcheck.search.spaces.problem import Problem
from proofcheck.search.spaces.shapes import Form, Shape
from proofcheck.search.spaces.space import Space
from proofcheck.search.trials import Trials
from proofcheck.source import LimitError

SIZES = (1, 2, 3, 4, 5)
ROUNDS = 4  # of Dinkelbach's method at each size, at most
SETTLED = 2e-4  # a round that moves the threshold by less, relatively, is the last
EFFORT = 0.45  # of each round
# Sides smaller than this count for less, which keeps rounding out of the first five digits of a ratio.
FAINT, MOST_FAINT = 1e-11, 1e-4
DIGITS = 4  # of the value that is refuted
_GRID = np.sort(np.r_[np.outer([1, -1], 10.0 ** np.arange(-30, 30.5, 0.5)).ravel(), 0])


@dataclass(frozen=True)
class Tightening:
    constant: str
    reading: str  # the step, with the constant in its place
    least: bool  # whether the best constant is the least that works, rather than the greatest
    estimate: str  # such as "2" or "(K - 1)/2"; empty if there is none
    sized: tuple[str, ...]  # the sets or integers whose common size is K
    by_size: dict[int, float]  # the worst model's threshold; infinite if it fails whatever the constant
    growing: bool  # whether the threshold kept moving towards an edge of the models
    fails_at: str  # a value at which the kernel refuted the step
    witness: Example | None


class Worst(NamedTuple):
    threshold: float
    shape: Shape
    genes: Array


def tighten(claim: Claim, name: str | None, options: Options) -> Tightening:
    """Raises InputError if the claim is no inequality with such a constant."""
    constant = Constant(claim, name)
    free = Trials(Problem(constant.goal()), options)
    problem = free.problem
    sized = problem.sets or problem.sized
    sizes = [max(problem.least.values()) - 1 + size for size in SIZES] if sized else SIZES[-1:]
    each = replace(options, effort=options.effort * EFFORT * (1 if sized else 2))
    each = replace(each, budget=options.budget and options.budget / len(sizes) / ROUNDS)
    with quietly():
        tightener = _Tightener(constant, free, each)
        found = {size: worst for size in sizes if (worst := tightener.worst(size))}
        least = tightener.sign > 0
        start = 1 if problem.sets else tightener.first_integer()
        by_size = {start + size - 1: worst.threshold for size, worst in found.items()}
        worst = max(found.values(), key=lambda each: round(tightener.sign * each.threshold, 4), default=None)
        fails_at, witness = tightener.certify(worst, options) if worst else ("", None)
    names = tuple(f"|{name}|" if problem.sets else name for name in sized)
    guess = "" if tightener.growing else estimate(by_size, least)
    return Tightening(
        constant.name, constant.reading, least, guess, names, by_size, tightener.growing, fails_at, witness
    )


class _Tightener:
    def __init__(self, constant: Constant, free: Trials, options: Options) -> None:
        self.constant, self.free, self.options = constant, free, options
        self.sign = 0  # 1 if a model fails below its threshold, and -1 if above
        self.growing = False
        self.faint = FAINT
        self._seeds = count(options.seed * len(SIZES) * ROUNDS)

    def first_integer(self) -> int:
        problem = self.free.problem
        space = self.free.space(shapes.smallest(problem)[0])
        return min(space.fixed.sizes.values(), default=1) if space else 1

    def worst(self, size: int) -> Worst | None:
        worst = None
        for _ in range(ROUNDS):
            # A little to the safe side, since a case of equality shows no way up.
            value = worst.threshold + self.sign * abs(worst.threshold) / 512 if worst else 1 + 1 / 97
            found = [each for model in self._explore(size, value, worst) if (each := self._threshold(*model))]
            if not found:
                break
            if self._refuted(found[0], CLOSE, replace(self.options, explain=False)) is None:
                # A root of rounding is much larger than rounding.
                self.faint = min(sqrt(self.faint), MOST_FAINT)
                continue
            faint, clear = (self.sign * each.threshold for each in (found[0], found[-1]))
            self.growing = isfinite(faint) and faint - clear > max(abs(clear), abs(faint)) / 10
            gain = faint - self.sign * worst.threshold if worst else inf
            worst = found[0] if gain > 0 else worst
            if not isfinite(faint) or gain <= SETTLED * abs(faint):
                break
        return worst

    def _explore(self, size: int, value: float, start: Worst | None) -> list[tuple[Shape, Array]]:
        """The model that comes off worst at this value of the constant, and the worst with sizeable sides."""
        problem = Problem(self.constant.goal(Fraction(value)))
        problem.noise = self.faint if problem.noise or self.faint > FAINT else 0
        options = replace(self.options, seed=next(self._seeds))
        trials = Trials(problem, options, lambda shape: max(shape.sizes, default=0) <= size)
        best: dict[float, tuple[float, Shape, Array]] = {}

        def observe(space: Space, genes: Array, scores: Scores) -> Scores:
            for noise in (problem.noise, sqrt(self.faint)):
                ratio = scores.ratio(noise)
                if ratio.max() > best.get(noise, (TIED,))[0]:
                    best[noise] = ratio.max(), space.shape, genes[:, ratio.argmax()].copy()
            return scores

        explorer = Explorer(trials, observe, _of_size(problem, size, bool(start)), iter(()))
        if start:
            explorer.climb_from(start.shape, np.r_[value, start.genes[1:]], trials.meter.total / 2)
        explorer.round(trials.meter.total - trials.meter.work)
        return [model[1:] for model in best.values()]

    def _threshold(self, shape: Shape, genes: Array) -> Worst | None:
        """By narrowing a grid of constants down to where the model starts to fail."""
        space, values = self.free.space(shape), _GRID
        with suppress(LimitError):
            while space:
                batch = np.vstack([values, np.repeat(genes[1:, None], len(values), axis=1)])
                scores = self.free.run(space, batch)
                values, fails = values[scores.admitted], (scores.up > scores.down)[scores.admitted]
                [changes] = np.nonzero(np.diff(fails))
                if not len(changes):
                    self.sign = self.sign or int(fails.any())
                    return Worst(self.sign * inf, shape, genes) if fails.any() else None
                low, high = values[changes[-1] : changes[-1] + 2]
                self.sign = self.sign or (-1 if fails[-1] else 1)
                if high - low <= 1e-9 * abs(high) or low == 0 or high == 0:
                    return Worst(float(min(low, high, key=abs)), shape, genes)
                values = np.linspace(low, high, 256)
        return None

    def certify(self, worst: Worst, options: Options) -> tuple[str, Example | None]:
        """A value just past the threshold, and the kernel's counterexample for it."""
        for margin in (1e-5, CLOSE):
            if found := self._refuted(worst, margin, options):
                value, refutation = found
                text = f"{value:f}" if abs(value.adjusted()) < 7 else f"{value:e}"
                return text, example(refutation.goal, refutation.model)
        return "", None

    def _refuted(self, worst: Worst, margin: float, options: Options) -> tuple[Decimal, Refutation] | None:
        """At the first short decimal that is past the threshold by a relative margin."""
        past = worst.threshold - self.sign * (abs(worst.threshold) or 1) * margin
        digits = Context(DIGITS, ROUND_FLOOR if self.sign > 0 else ROUND_CEILING)
        value = digits.create_decimal(past if isfinite(past) else self.sign * 1e6).normalize()
        search = Search(self.constant.goal(Fraction(value)), replace(options, budget=None))
        refutation = search.examine(worst.shape, np.r_[float(value), worst.genes[1:]]).refutation
        return (value, refutation) if refutation else None


def _of_size(problem: Problem, size: int, known: bool) -> Iterator[Shape]:
    """Every set has this size. So has every integer, if there are no sets; else they stay small."""
    plans: list[tuple[Form, int]] = [("network", 2), ("outcomes", size), ("grid", 2), ("outcomes", 2 * size)]
    plans += [("network", 3), ("outcomes", 2), ("outcomes", 3)]
    for turn, (form, outcomes) in enumerate(cycle(plans)):
        steps = min(size, 1 + (turn + known) % 3) if problem.sets else size
        sizes = tuple(size if name in problem.sets else steps for name in problem.sized)
        yield shapes.fitted(problem, Shape(sizes, form, outcomes, turn // len(plans)))
