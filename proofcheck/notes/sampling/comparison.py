"""Whether a relation holds in one reading: in a few interpretations or, if it is no identity, in many."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from proofcheck.notes.context.types import Types
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling import analysis, chance  # noqa: F401  (they add their rules to the evaluator)
from proofcheck.notes.sampling.evaluation import UNDEFINED, value
from proofcheck.notes.sampling.interpretation import Exhausted, Interpretation, Style, Value, Work
from proofcheck.notes.sampling.signature import Signature
from proofcheck.notes.sampling.support import Plan, Rule, rewritten
from proofcheck.notes.sampling.terms import Term, minus, term

# Interpretations that must agree. Smooth sides that differ do so almost everywhere.
FOR_IDENTITY, FOR_CASES, FOR_INEQUALITY = 3, 16, 48
MAX_UNMET = 5  # interpretations in a row that do not meet what is given, after which no more are drawn
PATIENCE = 4  # interpretations that may be drawn for each, since some leave a side undefined
TOLERANCE, ROUGH_TOLERANCE = 1e-8, 3e-4  # relative; the second for differences and quadrature
CLOSE = 0.03  # of the sides of a sharp inequality, in the nearest of its interpretations
LIMIT_TOLERANCE = 2e-3  # absolute, since `x log x` nears 0 slowly

_STEPPED = frozenset({"abs", "max", "min", "floor", "ceil"})
_EVENTS = frozenset({"ind", "<", "<=", ">", ">=", "=", "!=", "member", "max", "min"})


class Relation(NamedTuple):
    left: Term
    sign: str  # `=`, `<=` or `>=`
    right: Term
    source: int = -1


class Sample(NamedTuple):
    """The sides' values where they failed to agree. None is undefined."""

    left: Value
    right: Value
    world: Interpretation


class NumericReading:
    """One meaning for the letters of a step, with a plan for its definitions and some given relations.

    `holds` takes any sides in these letters, so that edits of the step share its interpretations.
    """

    def __init__(
        self,
        step: Relation,
        types: Types,
        choices: Choices,
        work: Work,
        plan: Plan = (),
        given: Sequence[Relation] = (),
    ) -> None:
        self.step, self.plan, self.given, self.work = step, plan, given, work
        self.used: set[Rule] = set()
        self.sides = [rewritten(side, plan, self.used) for side in (step.left, step.right)]
        others = [side for each in given for side in (each.left, each.right)]
        self.signature = signature = Signature(self.sides, others, types, choices)
        self._has_cases = not (signature.functions.isdisjoint(_STEPPED) and signature.ops.isdisjoint(_EVENTS))
        self._worlds: dict[Style, Interpretation | None] = {}
        self.failure: Sample | None = None
        self.models = 0

    def _styles(self, count: int) -> Iterator[Style]:
        """Small sizes first, which cost least. Wide values are for inequalities, and for a second try."""
        is_varied = count > FOR_IDENTITY and not self.signature.is_numeric
        for seed in range(count * PATIENCE):
            is_wide = (is_varied and seed % 3 > 0) or (seed > count and not self.signature.is_rough)
            size = 3 if seed in (1, 2) or seed % 4 == 1 else 2
            yield Style(seed, size, is_wide, is_signed=is_varied and seed % 2 == 0 and seed >= count // 2)

    def _world(self, style: Style) -> Interpretation | None:
        """None if it does not meet what is given."""
        if style not in self._worlds:
            world = Interpretation(self.signature, style, self.work)
            try:
                is_met = all(_meet(each, self.given[:k], world) for k, each in enumerate(self.given))
            except UNDEFINED:
                is_met = False
            self._worlds[style] = world if is_met else None
        return self._worlds[style]

    def holds(self, left: Term, sign: str, right: Term) -> bool | None:
        """None if too few interpretations give the sides a value. Raises Exhausted."""
        is_own = left is self.step.left and right is self.step.right and sign == self.step.sign
        left, right = self.sides if is_own else (rewritten(side, self.plan) for side in (left, right))
        if not is_own and self.failure and self._still_fails(left, sign, right, self.failure.world):
            return False
        wanted = (
            FOR_INEQUALITY
            if sign != "="
            else FOR_CASES
            if self._has_cases or self.signature.has_reals
            else FOR_IDENTITY
        )
        agreed = informative = one_sided = 0
        with np.errstate(all="raise"):
            for style in self._styles(wanted):
                if not (world := self._world(style)):
                    if style.seed >= MAX_UNMET and not agreed:
                        return None
                    continue
                try:
                    sample = Sample(_value(left, world), _value(right, world), world)
                except Exhausted:
                    if agreed < FOR_IDENTITY - 1 or sign != "=" or not is_own:
                        raise
                    wanted = agreed
                    break
                if sample.left is None or sample.right is None:
                    if not is_own and not agreed and style.seed > FOR_IDENTITY:
                        return None
                    if sample.left is not sample.right:
                        one_sided, self.failure = one_sided + 1, sample if is_own else self.failure
                    continue
                if not _agree(sample, sign, self._rounding(left, right, world)):
                    self.failure = sample if is_own else self.failure
                    return False
                agreed += 1
                informative += not informative and bool(np.any(sample.left) or np.any(sample.right))
                if agreed == wanted:
                    break
        if not agreed and one_sided > FOR_IDENTITY:
            return False
        self.models = agreed if is_own else self.models
        is_vacuous = (self._has_cases or not is_own) and not informative and left.letters and right.letters
        return True if 2 * agreed > wanted and not is_vacuous else None

    def is_tight(self, left: Term, sign: str, right: Term) -> bool:
        """Whether an inequality holds, and its sides come close without being equal."""
        if not self.holds(left, sign, right) or self.holds(left, "=", right):
            return False
        with np.errstate(all="raise"):
            pairs = [(_value(left, world), _value(right, world)) for world in self._worlds.values() if world]
        return any(
            a and b and type(a) is type(b) is float and math.isclose(a, b, rel_tol=CLOSE) for a, b in pairs
        )

    def _still_fails(self, left: Term, sign: str, right: Term, world: Interpretation) -> bool:
        """Most edits go no further than the interpretation in which the step failed."""
        with np.errstate(all="raise"):
            sample = Sample(_value(left, world), _value(right, world), world)
            if sample.left is None or sample.right is None:
                return sign == "="
            return not _agree(sample, sign, self._rounding(left, right, world))

    @cached_property
    def _has_decimals(self) -> bool:
        return any("." in node.name or "e" in node.name for side in self.sides for node in side.all("number"))

    def _rounding(self, left: Term, right: Term, world: Interpretation) -> float:
        """How far the sides may differ through the last digits of their decimals."""
        if not self._has_decimals:
            return 0.0
        gap, total = minus(left, right), 0.0
        for each in set(gap.all("number")):
            digits = np.format_float_positional(float(each.name), trim="-").partition(".")[2]
            is_rounded = len(each.name.strip("0.")) > 1 or each in (left, right)
            if digits and is_rounded and not (each in left.nodes() and each in right.nodes()):
                moved = gap.replaced(
                    {each: Term("number", name=repr(float(each.name) + 10.0 ** -len(digits)))}
                )
                total += float(np.abs((_value(moved, world) or 0.0) - value(gap, world)).max())
        return total


def _value(side: Term, world: Interpretation) -> Value:
    try:
        found = value(side, world)
        if type(found) is float:
            return found if math.isfinite(found) else None
        return found if type(found) is not list and np.isfinite(found).all() else None
    except UNDEFINED:
        return None


def _agree(sample: Sample, sign: str, rounding: float) -> bool:
    left, right, world = sample
    tolerance = ROUGH_TOLERANCE if world.signature.is_rough else TOLERANCE
    rounding += LIMIT_TOLERANCE * (world.signature.is_numeric and "limit" in world.signature.ops)
    if type(left) is float and type(right) is float:
        gap, allowed = left - right, tolerance * (max(abs(left), abs(right)) + 1e-3) + rounding
        return abs(gap) <= allowed or (sign != "=" and (gap < 0) == (sign == "<="))
    # Authors differ on whether a gradient is a row or a column.
    left, right = (np.ravel(side) if np.ndim(side) and 1 in side.shape else side for side in (left, right))
    if np.shape(left) != np.shape(right) and np.any(left) and np.any(right):
        return False
    return bool(np.abs(left - right).max() <= tolerance * (np.abs(left).max() + 1e-2) + rounding)


def _meet(relation: Relation, before: Sequence[Relation], world: Interpretation) -> bool:
    """An inequality is met or not. An equation is solved for one of its numbers that no earlier one has."""
    gap = minus(relation.left, relation.right)
    if relation.sign != "=":
        return bool(np.all(value(gap, world) * (1 if relation.sign == ">=" else -1) >= 0))
    if abs(value(gap, world)) < 1e-12:
        return True
    taken = term("list", *(side for each in before for side in (each.left, each.right))).letters
    free = gap.letters - taken - {*world.signature.sizes, *world.signature.indices}
    for cell in [cell for cell in world.drawn if cell[0] in free][:3]:
        if (root := _root(gap, cell, world)) is not None:
            world.drawn[cell] = root
            world.values.clear()
            return True
    return False


def _root(gap: Term, cell: tuple[object, ...], world: Interpretation) -> float | None:
    """By secants."""

    def at(x: float) -> float:
        with world.assigning({cell: x}):
            return float(value(gap, world))

    x, y = world.drawn[cell], world.drawn[cell] * 1.05 + 0.01
    try:
        fx, fy = at(x), at(y)
        for _ in range(9):
            x, fx, y = y, fy, y - fy * (y - x) / (fy - fx)
            if abs(fy := at(y)) < 1e-13:
                return y if math.isfinite(y) and abs(y) > 1e-6 else None  # at 0, too much holds
    except UNDEFINED:
        pass
    return None
