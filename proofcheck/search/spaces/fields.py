"""Where the members of one declaration take their values, and how genes name those values."""

from dataclasses import dataclass
from itertools import groupby
from math import ceil, floor, inf, isfinite, prod
from typing import Any

import numpy as np

from proofcheck.core.goals import Declaration
from proofcheck.core.terms import Term
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.model import Array, Env, Key
from proofcheck.search.spaces.genome import LARGEST, MOST_GENES, GeneTable
from proofcheck.search.spaces.problem import Problem, constant
from proofcheck.source import LimitError


class CrowdedError(LimitError):
    """At these sizes a model is too large, whatever its form."""


@dataclass(frozen=True)
class Choice:
    """One of some listed numbers. The gene is its position."""

    elements: tuple[Any, ...]

    def table(self, shape: tuple[int, ...]) -> GeneTable:
        return GeneTable("label", shape, high=len(self.elements) - 1)

    def values(self, genes: Array, evaluator: Evaluator) -> Array:
        positions = genes.astype(np.intp)
        if self.elements == tuple(range(len(self.elements))):
            return positions
        if all(isinstance(element, int) and abs(element) < 2**31 for element in self.elements):
            return np.array(self.elements)[positions]
        return np.concatenate([evaluator.numbers.constant(element) for element in self.elements])[positions]


@dataclass(frozen=True)
class Interval:
    """A number between two ends. The gene is that number, unless the ends are `moving`, that is, differ from
    model to model: then it is the share of the way from one to the other, or the distance from the only one.
    """

    domain: Term
    env: Env
    low: float
    high: float
    whole: bool
    moving: bool

    def table(self, shape: tuple[int, ...]) -> GeneTable:
        low, high, brackets = self.low, self.high, self.domain.value
        if self.moving:
            bounded = isfinite(low) and isfinite(high) and not self.whole
            low, high, brackets = 0.0, 1.0 if bounded else inf, brackets if isfinite(low) else brackets[::-1]
            brackets = ("(" if brackets[0] in "()" else "[") + (")" if brackets[1] in "()" else "]")
        if self.whole:
            return GeneTable("integer", shape, *whole_bounds(low, high, "[]" if self.moving else brackets))
        return GeneTable("real", shape, low, high, brackets)

    def values(self, genes: Array, evaluator: Evaluator) -> Array:
        numbers = evaluator.numbers
        if not self.moving and (self.whole or not numbers.exact):
            return genes
        low, high = (evaluator.array(end, self.env) for end in self.domain.args)
        if self.whole:
            left, right = self.domain.value
            low = numbers.floor(low) + 1 if left == "(" and isfinite(self.low) else low
            low = -numbers.floor(-low) if isfinite(self.low) else low
            high = -numbers.floor(-high) - 1 if right == ")" and isfinite(self.high) else numbers.floor(high)
        if self.moving and not isfinite(self.low):
            genes = high - genes
        elif self.moving:
            genes = low + genes * (high - low if isfinite(self.high) and not self.whole else 1)
        # The float nearest to an end may lie just outside it.
        genes = np.where(numbers.at_most(genes, low), low, genes)
        return np.where(numbers.at_most(high, genes), high, genes)


Field = Choice | Interval


def fields(problem: Problem, frame: Evaluator, declaration: Declaration) -> list[tuple[list[Key], Field]]:
    """The members of a declaration, in runs that have the same domain."""
    domain = declaration.domain
    if domain is None or not all(map(problem.is_fixed, declaration.indices)):
        raise LimitError(f"{declaration.name} is indexed by a set that varies with the model")
    members = frame.members(declaration)
    if len(members) > MOST_GENES:
        raise CrowdedError(f"{declaration.name} has more than {MOST_GENES:,} members")
    runs = groupby(members, key=lambda key: key[:0:-1] if domain.loose else ())
    return [(list(keys), field(problem, frame, declaration, env)) for env, keys in runs]


def field(problem: Problem, frame: Evaluator, declaration: Any, env: Env) -> Field:
    domain = declaration.domain
    if domain.op != "interval":
        if not problem.is_fixed(domain):
            raise LimitError(f"{declaration.name} lies in a set that varies with the model")
        return Choice(tuple(frame.elements(domain, env)))
    low, high = (float(frame.array(end, env)[0]) if problem.is_fixed(end) else 0.0 for end in domain.args)
    moving = not all(map(problem.is_fixed, domain.args))
    # No gene is large enough to lie in so distant an interval, but one can be a distance from its end.
    if low > LARGEST or high < -LARGEST:
        moving = True
        low, high = (
            value if constant(end) in (inf, -inf) else 0.0
            for value, end in zip((low, high), domain.args, strict=True)
        )
    whole = problem.goal.context.declarations.get(declaration.name, declaration).kind == "integer"
    return Interval(domain, env, low, high, whole, moving)


def whole_bounds(low: float, high: float, brackets: str) -> tuple[float, float]:
    if isfinite(low):
        low = floor(low) + 1 if brackets[0] == "(" else ceil(low)
    if isfinite(high):
        high = ceil(high) - 1 if brackets[1] == ")" else floor(high)
    return low, high


def extent(keys: list[Key]) -> tuple[int, ...]:
    """The shape of the table that some members fill, or their number if they fill none."""
    shape = tuple(len(set(indices)) for indices in list(zip(*keys, strict=False))[1:])
    return shape if shape and prod(shape) == len(keys) else (len(keys),)
