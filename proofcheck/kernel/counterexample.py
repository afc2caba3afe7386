"""Confirms that an exact model meets a goal's assumptions, and that it violates the goal.

`kernel.semantics` does so by listing the model's outcomes. Only a model past its limits, or a `sup` over an
interval, is left to the batched evaluator, and the result says which it was.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import InitVar, dataclass
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
from flint import fmpq

from proofcheck.core.goals import Context, Declaration, Goal, Statement
from proofcheck.core.terms import Term
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.semantics import Semantics
from proofcheck.models import extended, reals
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.exact import EXACT
from proofcheck.models.model import Array, Block, Env, Key, Model
from proofcheck.models.reals import Real, Undecided
from proofcheck.models.tables import MAX_WORK
from proofcheck.source import LimitError

_SEAL = object()


class Point(NamedTuple):
    """Both sides at one choice of the statement's bound variables, and one possible outcome."""

    lhs: extended.Scalar
    rhs: extended.Scalar
    env: Env
    outcome: Mapping[int, int] = {}  # the position along each of the batched evaluator's axes that matters

    @property
    def defined(self) -> bool:
        return not extended.is_undefined(self.lhs) and not extended.is_undefined(self.rhs)

    def violates(self, relation: str) -> bool:
        """Whether the relation certainly fails."""
        low, high = (self.rhs, self.lhs) if relation[0] == ">" else (self.lhs, self.rhs)
        if not self.defined:
            return False
        match relation:
            case "=":
                return _known_order(low, high) is False or _known_order(high, low) is False
            case "!=":
                return _known_order(low, high) is True and _known_order(high, low) is True
            case "<=" | ">=":
                return _known_order(low, high) is False
        return relation in ("<", ">") and _known_order(high, low) is True


class Inspection(NamedTuple):
    """For showing a model to a reader. No verdict rests on it."""

    evaluator: Evaluator
    points: list[Point]


@dataclass(frozen=True)
class Confirmation:
    """`model` meets the assumptions of `goal`. Only `confirm` makes one."""

    goal: Goal
    model: Model
    points: list[Point]
    enumerated: bool  # whether `kernel.semantics` showed it, and not the batched evaluator
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel confirms models")

    @cached_property
    def inspection(self) -> Inspection:
        """By the batched evaluator, whose points say which variables matter to them."""
        batched = Batched(self.goal.context, self.model)
        with suppress(Undecided, LimitError, Rejected):
            batched.draw()
            return Inspection(
                batched.evaluator, [Point(*each) for each in batched.sides(self.goal.statement)]
            )
        return Inspection(batched.evaluator, self.points)


@dataclass(frozen=True)
class Refutation(Confirmation):
    """The goal fails at `point`. Only `refute` makes one."""

    point: Point


def refute(goal: Goal, model: Model) -> Refutation | None:
    with suppress(Rejected):
        found = confirm(goal, model)
        for point in found.points:
            if point.violates(goal.statement.relation):
                return Refutation(goal, model, found.points, found.enumerated, _SEAL, point)
    return None


def admits(goal: Goal, model: Model) -> bool:
    """Whether a model meets the assumptions and defines both sides."""
    with suppress(Rejected):
        return any(point.defined for point in confirm(goal, model).points)
    return False


def inspect(goal: Goal, model: Model) -> Inspection:
    return confirm(goal, model).inspection


def confirm(goal: Goal, model: Model) -> Confirmation:
    """Both sides' values throughout a model. Rejects one that is not shown to meet the assumptions."""
    with suppress(Undecided, LimitError, RecursionError):
        return Confirmation(goal, model, evaluate(goal, model, Semantics(goal.context, model)), True, _SEAL)
    try:
        return Confirmation(goal, model, evaluate(goal, model, Batched(goal.context, model)), False, _SEAL)
    except (Undecided, LimitError) as error:
        raise Rejected(str(error)) from error


def constant(term: Term, limit: float = MAX_WORK) -> extended.Scalar:
    """The value of a term that has no names. Raises ValueError if it is a tuple."""
    with suppress(Undecided, LimitError, RecursionError):
        semantics = Semantics(Context({}), Model())
        if isinstance(value := semantics.value(term, (), semantics.anywhere), tuple | list):
            raise ValueError(f"{term} is no number")
        return cast(extended.Scalar, value)
    return cast(extended.Scalar, EXACT.cast(Evaluator(Context({}), Model(), EXACT, limit).array(term))[0])


class Batched:
    """The batched evaluator, on a batch of one, with the methods of `Semantics`."""

    def __init__(self, context: Context, model: Model) -> None:
        self.evaluator = Evaluator(context, model, EXACT)

    def members(self, declaration: Declaration) -> list[Key]:
        return self.evaluator.members(declaration)

    def draw(self) -> None:
        if not self.evaluator.lawful().all():
            raise Rejected("the law of a draw is not a distribution")

    def holds(self, statement: Statement) -> bool:
        return bool(self.evaluator.holds(statement).all())

    def sides(self, statement: Statement) -> Iterator[tuple[Any, Any, Env, dict[int, int]]]:
        for env, lhs, rhs, live in self.evaluator.cases(statement):
            for cell in np.argwhere(live.data).tolist():
                yield lhs.data[*cell], rhs.data[*cell], env, dict(zip(live.axes, cell, strict=False))


def evaluate(goal: Goal, model: Model, evaluator: Semantics | Batched) -> list[Point]:
    context = goal.context
    _check_model(context, model, evaluator)
    evaluator.draw()
    facts = [fact for declaration in context.declarations.values() for fact in declaration.facts()]
    for statement in (*facts, *context.assumptions):
        if not evaluator.holds(statement):
            raise Rejected(f"the model does not meet {statement}")
    return [Point(*each) for each in evaluator.sides(goal.statement)]


def _known_order(a: extended.Scalar, b: extended.Scalar) -> bool | None:
    try:
        return extended.at_most(a, b)
    except (Undecided, LimitError):
        return None


def _check_model(context: Context, model: Model, evaluator: Semantics | Batched) -> None:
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


def _check_order(context: Context, model: Model, evaluator: Semantics | Batched) -> None:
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
