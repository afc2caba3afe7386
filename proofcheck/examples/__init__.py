"""An exact model as plain data for a report."""

from collections.abc import Iterator
from contextlib import suppress
from math import isfinite
from typing import Any

from flint import fmpq

from proofcheck.core import pieces
from proofcheck.core.goals import Goal
from proofcheck.examples.words import Law, describe
from proofcheck.kernel import storage
from proofcheck.kernel.counterexample import Inspection, Point, inspect
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.model import Array, Key, Model
from proofcheck.models.reals import Exact
from proofcheck.models.tables import Table, entry
from proofcheck.results import Example
from proofcheck.source import LimitError

MOST_ROWS = 4096  # of a joint law; a larger one stays in the stored model only
TABULATING = 3e8  # work, in the evaluator's unit, after which a table would be too long to read
MOST_ROWS_WITH_DRAWS = 16  # draws follow from the rest, so they are shown only in a table this small


def example(
    goal: Goal,
    model: Model,
    undefined: bool = False,
    inspection: Inspection | None = None,
    table: bool = True,
) -> Example:
    """The sides are taken where the goal fails or comes closest to it, or else where one is `undefined`."""
    evaluator, points = inspection or inspect(goal, model)
    relation = goal.statement.relation
    point = max(
        points, key=lambda each: (each.defined != undefined, each.violates(relation), _nearness(each))
    )
    values, at = dict(_values(goal, evaluator)), dict(place(goal, evaluator, point))
    # Last, since it may use up the evaluator's work.
    keys, law = _joint(goal, evaluator) if table else ([], {})
    names = tuple(map(_name, keys))
    return Example(
        sizes={_size_name(goal, key): size for key, size in model.sizes.items()},
        values=values,
        variables=names,
        outcomes=tuple((*map(str, values), str(mass)) for values, mass in law.items()),
        lhs=str(point.lhs),
        rhs=str(point.rhs),
        lhs_float=approximation(point.lhs),
        rhs_float=approximation(point.rhs),
        at=at,
        words=describe(names, law),
        model=storage.encode(model),
    )


def words(model: Model) -> str:
    """The law of a model's first block of variables."""
    block = model.blocks[0]
    keys = list(block.values)
    return describe([_name(key) for key in keys], _merged(_outcomes(Model(blocks=[block]), keys)))


def _name(key: Key) -> str:
    name, *indices = key
    if not any(shifts := pieces.shifts(name)):
        return f"{name}[{','.join(map(str, indices))}]" if indices else str(name)
    moved = [index + shift for index, shift in zip(indices, shifts, strict=False)]
    return pieces.written(name, [*map(str, moved + indices[len(moved) :])])


def _size_name(goal: Goal, key: Key) -> str:
    return f"|{_name(key)}|" if goal.context.declarations[key[0]].kind == "set" else _name(key)


def approximation(side: Any) -> float | None:
    """None if it is undefined or infinite, or too large for a float."""
    return number if isinstance(side, Exact) and isfinite(number := _approximately(side)) else None


def _approximately(number: Exact) -> float:
    try:
        return float(number)
    except OverflowError:
        return float("inf")


def _nearness(point: Point) -> float:
    """Sides that are both zero are the least telling."""
    lhs, rhs = approximation(point.lhs), approximation(point.rhs)
    return -2 if lhs is None or rhs is None or lhs == rhs == 0 else -abs(lhs - rhs) / (abs(lhs) + abs(rhs))


def _members(goal: Goal, evaluator: Evaluator, *kinds: str) -> list[Key]:
    declarations = goal.context.declarations.values()
    return [key for each in declarations if each.kind in kinds for key in evaluator.members(each)]


def _values(goal: Goal, evaluator: Evaluator) -> Iterator[tuple[str, str]]:
    for key in _members(goal, evaluator, "value", "distribution", "convex", "concave"):
        declaration, value = goal.context.declarations[key[0]], evaluator.model.values[key]
        if declaration.kind in ("convex", "concave"):
            yield f"{_name(key)}(x)", _lines("max" if declaration.kind == "convex" else "min", value)
        elif declaration.kind == "distribution" and len(key) > declaration.outcomes + 1:
            split = len(key) - declaration.outcomes
            yield _name((_name(key[:split]), *key[split:])), str(value[0])
        else:
            yield _name(key), str(value[0])


def _lines(pick: str, lines: Array) -> str:
    texts = []
    for slope, intercept in lines[..., 0]:
        terms = [{"1": "x", "-1": "-x"}.get(str(slope), f"{slope}*x")] * (slope != 0)
        terms += [str(intercept)] * (intercept != 0 or not terms)
        texts.append(" + ".join(terms).replace("+ -", "- "))
    distinct = list(dict.fromkeys(texts))
    return f"{pick}({', '.join(distinct)})" if len(distinct) > 1 else distinct[0]


def _joint(goal: Goal, evaluator: Evaluator) -> tuple[list[Key], Law]:
    """The variables to show, and their law."""
    free, every = _members(goal, evaluator, "random"), _members(goal, evaluator, "random", "draw")
    on_draws = any(parent not in free for block in evaluator.model.blocks for parent in block.parents)
    evaluator.algebra.limit = evaluator.work + TABULATING
    with suppress(LimitError):
        if on_draws or len(free) < len(every) <= len(free) + MOST_ROWS_WITH_DRAWS.bit_length():
            law = _merged([(tuple(map(_shown, values)), mass) for values, mass in evaluator.outcomes(every)])
            if len(law) <= (MOST_ROWS if on_draws else MOST_ROWS_WITH_DRAWS):
                return every, law
        if not on_draws:
            return free, _merged(_outcomes(evaluator.model, free) if free else [])
    return [], {}


def _outcomes(model: Model, keys: list[Key]) -> list[tuple[tuple[Any, ...], Exact]]:
    """By following only what is possible, so that many variables with few outcomes cost little."""
    rows: list[tuple[dict[Key, int], Exact]] = [({}, fmpq(1))]
    for block in model.blocks:
        rows = [
            (chosen | dict.fromkeys(block.values, outcome), mass * share)
            for chosen, mass in rows
            for outcome, share in enumerate(block.masses[tuple(map(chosen.__getitem__, block.parents))].flat)
            if share != 0
        ]
        if len(rows) > MOST_ROWS:
            raise LimitError(f"a joint law has more than {MOST_ROWS:,} outcomes")
    values = {key: column[:, 0].tolist() for block in model.blocks for key, column in block.values.items()}
    return [(tuple(_shown(values[key][chosen[key]]) for key in keys), mass) for chosen, mass in rows]


def _merged(rows: list[tuple[tuple[Any, ...], Exact]]) -> Law:
    law: Law = {}
    for values, mass in sorted(rows, key=lambda row: tuple(map(_approximately, row[0]))):
        law[values] = law.get(values, fmpq(0)) + mass
    return law


def _shown(value: Any) -> Any:
    """A number as an exact one, and a tuple as text."""
    if isinstance(value, tuple):
        return f"({', '.join(str(_shown(part)) for part in value)})"
    return fmpq(value.numerator, value.denominator) if hasattr(value, "denominator") else value


def place(goal: Goal, evaluator: Evaluator, point: Point) -> Iterator[tuple[str, str]]:
    for label, value in zip(goal.statement.labels, reversed(point.env), strict=False):
        yield label, str(_shown(entry(value, point.outcome)))
    for key in _members(goal, evaluator, "random", "draw") if point.outcome else ():
        value = evaluator.names.member(key)
        if isinstance(value, Table) and value.axes and point.outcome.keys() >= set(value.axes):
            yield _name(key), str(_shown(entry(value, point.outcome)))
