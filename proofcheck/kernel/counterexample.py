"""Confirms that an exact model meets a goal's assumptions, and that it violates the goal."""

from collections import Counter
from contextlib import suppress
from dataclasses import InitVar, dataclass
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from proofcheck.core.goals import Context, Goal
from proofcheck.kernel.grounds import Rejected
from proofcheck.models import extended, reals
from proofcheck.models.domains import Env
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.exact import EXACT
from proofcheck.models.model import Array, Block, Key, Model
from proofcheck.models.reals import Real, Undecided
from proofcheck.source import LimitError

_SEAL = object()


class Point(NamedTuple):
    """Both sides at one choice of the statement's bound variables, and one possible outcome."""

    lhs: extended.Scalar
    rhs: extended.Scalar
    env: Env
    outcome: dict[int, int]  # the position along each of the evaluator's axes that matters

    @property
    def defined(self) -> bool:
        return not extended.is_undefined(self.lhs) and not extended.is_undefined(self.rhs)

    def violates(self, relation: str) -> bool:
        """Whether the relation certainly fails."""
        below, above = _known_order(self.lhs, self.rhs), _known_order(self.rhs, self.lhs)
        failures = {
            "=": below is False or above is False,
            "!=": below is True and above is True,
            "<=": below is False,
            ">=": above is False,
            "<": above is True,
            ">": below is True,
        }
        return self.defined and failures[relation]


class Inspection(NamedTuple):
    evaluator: Evaluator
    points: list[Point]


@dataclass(frozen=True)
class Refutation:
    """`model` meets the assumptions of `goal`, which fails at `point`. Only `refute` makes one."""

    goal: Goal
    model: Model
    point: Point
    inspection: Inspection
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel makes refutations")


def refute(goal: Goal, model: Model) -> Refutation | None:
    with suppress(Rejected):
        inspection = inspect(goal, model)
        for point in inspection.points:
            if point.violates(goal.statement.relation):
                return Refutation(goal, model, point, inspection, _SEAL)
    return None


def admits(goal: Goal, model: Model) -> bool:
    """Whether a model meets the assumptions and defines both sides."""
    with suppress(Rejected):
        return any(point.defined for point in inspect(goal, model).points)
    return False


def inspect(goal: Goal, model: Model) -> Inspection:
    """Both sides' values throughout a model. Rejects one that is not shown to meet the assumptions."""
    evaluator = Evaluator(goal.context, model, EXACT)
    try:
        _check_model(goal.context, model, evaluator)
        cases = evaluator.cases(goal.statement)
    except (Undecided, LimitError) as error:
        raise Rejected(str(error)) from error
    points = [
        Point(lhs.data[*cell], rhs.data[*cell], env, dict(zip(live.axes, cell, strict=False)))
        for env, lhs, rhs, live in cases
        for cell in np.argwhere(live.data).tolist()
    ]
    return Inspection(evaluator, points)


def _known_order(a: extended.Scalar, b: extended.Scalar) -> bool | None:
    try:
        return extended.at_most(a, b)
    except (Undecided, LimitError):
        return None


def _check_model(context: Context, model: Model, evaluator: Evaluator) -> None:
    variables: list[Key] = []
    for declaration in context.declarations.values():
        if declaration.kind == "random":
            variables += evaluator.members(declaration)
        elif declaration.kind not in ("let", "draw"):
            for key in evaluator.members(declaration):
                _check_member(declaration.kind, key, model)
    if Counter(key for block in model.blocks for key in block.values) != Counter(variables):
        raise Rejected("each random variable must be in exactly one block")
    for block in model.blocks:
        _check_block(block)
    _check_order(context, model, evaluator)
    if not evaluator.lawful().all():
        raise Rejected("the law of a draw is not a distribution")
    facts = [fact for declaration in context.declarations.values() for fact in declaration.facts()]
    for statement in (*facts, *context.assumptions):
        if not evaluator.holds(statement).all():
            raise Rejected(f"the model does not meet {statement}")


def _check_member(kind: str, key: Key, model: Model) -> None:
    if kind in ("set", "integer"):
        size = model.sizes.get(key)
        if type(size) is not int or (kind == "set" and size < 1):
            raise Rejected(f"{key} needs a whole number, and a set at least one member")
    elif key not in model.values:
        raise Rejected(f"{key} has no value")
    elif kind in ("convex", "concave"):
        _check_exact(key, model.values[key], (len(model.values[key]), 2))
    else:
        _check_exact(key, model.values[key], ())


def _check_exact(name: object, array: Array, shape: tuple[int, ...]) -> None:
    """`shape` leaves out the batch, which is of one model."""
    exact = array.dtype == np.int64 or all(type(entry) in (fmpq, Real) for entry in array.flat)
    if array.shape != (*shape, 1) or not array.size or not exact:
        raise Rejected(f"{name} needs exact numbers, in the shape {shape}")


def _check_block(block: Block) -> None:
    shape = block.masses.shape[:-1]
    if not shape:
        raise Rejected("a block needs a mass for each outcome")
    _check_exact("a block", block.masses, shape)
    outcomes = shape[-1]
    for key, values in block.values.items():
        _check_exact(key, values, (outcomes,))
    for row in EXACT.cast(block.masses).reshape(-1, outcomes):
        if any(reals.sign(mass) < 0 for mass in row) or reals.sign(reals.total(row) - 1):
            raise Rejected("a block's masses are not a distribution")


def _check_order(context: Context, model: Model, evaluator: Evaluator) -> None:
    """A draw is fresh, so no variable may depend on one that is made after it was declared."""

    def declared(key: Key) -> tuple[object, ...]:
        return context.declarations[key[0]].order(key[1:])

    draws = (each for each in context.declarations.values() if each.kind == "draw")
    # For each variable that may be a parent, when the last draw that it depends on is made.
    latest: dict[Key, Any] = {key: declared(key) for each in draws for key in evaluator.members(each)}
    for block in model.blocks:
        if not latest.keys() >= set(block.parents):
            raise Rejected("a block's parents must be draws, or in earlier blocks")
        last_draw = max((latest[parent] for parent in block.parents), default=())
        for key in block.values:
            if last_draw > declared(key):
                raise Rejected(f"{key} depends on a later draw")
            latest[key] = last_draw
