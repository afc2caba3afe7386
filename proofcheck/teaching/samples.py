"""Weighs formulas against some hundreds of a claim's small models, in floating point. No verdicts here."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from proofcheck.core.elaborate import elaborate
from proofcheck.core.goals import Context, Goal
from proofcheck.core.statements import statement
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.model import Array, Model
from proofcheck.notation import walk
from proofcheck.notation.tree import Call, Claim
from proofcheck.options import Options
from proofcheck.search import sample
from proofcheck.source import InputError, LimitError
from proofcheck.teaching.sites import is_call

BATCHES = 6  # of different shapes
REMEMBERED = 16  # formulas: ranking and planting weigh the same few again and again
ROUNDING = 1e-7  # sides closer than this, beside their size, count as equal; roots of noise come near it
# Among larger numbers, rounding and underflow make true steps look false.
TAME, TAME_IN_EXP = 1e3, 25
MAX_WORK = 2e7  # for one formula on one batch, in the evaluator's unit: some tenths of a second


class Batch(NamedTuple):
    """A formula in some models. Each array has a row for each case, and a column for each model."""

    relation: str
    lhs: Array
    rhs: Array
    defined: Array

    @property
    def failed(self) -> Array:
        apart = ~equal(self.lhs, self.rhs)
        below, above = apart & (self.lhs < self.rhs), apart & (self.lhs > self.rhs)
        failed = {"=": apart, "!=": ~apart, "<=": above, ">=": below, "<": ~below, ">": ~above}
        return np.asarray((failed[self.relation] & self.defined).any(axis=0))

    @property
    def telling(self) -> Array:
        """The models in which it says more than 0 = 0."""
        return np.asarray((self.defined & ~(equal(self.lhs, 0) & equal(self.rhs, 0))).any(axis=0))


class Samples:
    """Each method raises InputError for a formula that is ill-typed in the claim."""

    def __init__(self, claim: Claim, options: Options, batches: int = BATCHES) -> None:
        self.meaning = elaborate(claim)
        self.claim = replace(claim, premises=self.meaning.premises)  # so that no edit changes a name's type
        self._evaluators = list(sample(self.meaning.steps[0], options, batches))
        self._extent = {id(each.model): _extent(each.model) for each in self._evaluators}
        self._batches = lru_cache(REMEMBERED)(self._weigh)

    def redefined(self, claim: Claim) -> "Samples":
        """The same models, for the claim with another body to one of its definitions."""
        other = copy(self)
        other.claim, other.meaning = claim, elaborate(claim)
        old, new = self.meaning.context.declarations, other.meaning.context.declarations
        changed = {name: each for name, each in new.items() if each != old.get(name)}
        if old.keys() != new.keys() or any(each.kind not in ("let", "draw") for each in changed.values()):
            raise InputError("the definition changes what the models consist of", claim.span)
        other._evaluators = [
            Evaluator(Context({**each.context.declarations, **changed}), each.model, each.numbers)
            for each in self._evaluators
        ]
        other._batches = lru_cache(REMEMBERED)(other._weigh)
        return other

    def suspect(self, formula: Call) -> None:
        """Puts first the cheapest batch that shows it false, which will show most edits of it false too."""
        shows = {id(e): b.failed.any() for e, b in zip(self._evaluators, self._weigh(formula), strict=True)}
        self._evaluators.sort(key=lambda each: (not shows[id(each)], each.work))
        self._batches.cache_clear()

    @property
    def work(self) -> int:
        """So far, in the evaluator's unit."""
        return sum(evaluator.work for evaluator in self._evaluators)

    def goal(self, formula: Call) -> Goal:
        return Goal(self.meaning.context, statement(self.meaning.scope, formula, self.claim.over, formula))

    def fails(self, formula: Call) -> bool:
        """Stops at the first batch that shows it."""
        return any(batch.failed.any() for batch in self._each_batch(formula))

    def _weigh(self, formula: Call) -> list[Batch]:
        return list(self._each_batch(formula))

    def _each_batch(self, formula: Call) -> Iterator[Batch]:
        """A formula is undefined in a batch that it would take too long on."""
        stated = self.goal(formula).statement
        has_exp = any(is_call(node, "exp") for node in walk(formula))
        for evaluator in self._evaluators:
            evaluator.algebra.limit = evaluator.work + MAX_WORK
            try:
                lhs, rhs, live = evaluator.sides(stated)
            except LimitError:
                lhs, rhs, live = np.zeros((1, 1)), np.zeros((1, 1)), np.zeros((1, 1), dtype=bool)
            live = live & (
                np.isfinite(lhs) & np.isfinite(rhs) if has_exp else ~np.isnan(lhs) & ~np.isnan(rhs)
            )
            tame = self._extent[id(evaluator.model)] <= (TAME_IN_EXP if has_exp else TAME)
            yield Batch(stated.relation, *np.broadcast_arrays(lhs, rhs, live & tame if tame.any() else live))

    def sides(self, formula: Call) -> tuple[Array, Array]:
        """Both sides' values, wherever both are defined."""
        batches = self._batches(formula)
        return (
            np.concatenate([np.empty(0), *(batch.lhs[batch.defined] for batch in batches)]),
            np.concatenate([np.empty(0), *(batch.rhs[batch.defined] for batch in batches)]),
        )

    def failures(self, formula: Call) -> float | None:
        """The share of the models in which it is false; None if it is defined in none."""
        failed, defined = self.tally(formula)
        return failed / defined if defined else None

    def tally(self, formula: Call) -> tuple[int, int]:
        """In how many models it is false, and in how many it is defined."""
        batches = self._batches(formula)
        defined = sum(int(batch.defined.any(axis=0).sum()) for batch in batches)
        return sum(int(batch.failed.sum()) for batch in batches), defined

    def coverage(self, formula: Call, other: Call) -> float:
        """The share of the models that are telling for `other` in which `formula` is defined."""
        pairs = list(zip(self._batches(formula), self._batches(other), strict=True))
        lost = sum((theirs.telling & ~mine.defined.any(axis=0)).sum() for mine, theirs in pairs)
        return float(1 - lost / max(1, sum(theirs.telling.sum() for _, theirs in pairs)))


def _extent(model: Model) -> Array:
    """The largest number in each model of a batch."""
    largest = (abs(values).reshape(-1, values.shape[-1]).max(axis=0) for values in model.values.values())
    return reduce(np.maximum, largest, np.zeros(1))


def equal(lhs: Array, rhs: Array | float) -> Array:
    with np.errstate(invalid="ignore", over="ignore"):  # as np.isclose, which takes ten times as long
        gap = abs(lhs - rhs)
        return np.asarray((lhs == rhs) | ((gap <= ROUNDING * (1 + np.abs(rhs))) & (gap < np.inf)))
