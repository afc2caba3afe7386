"""Masses, means and entropies under an arbitrary joint law of any number of variables.

The law is a mixture of a few products. So a marginal of any variables costs one product for each component,
and the sum and product rules hold exactly, while nothing is independent unless it is meant to be.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from proofcheck.notation.spelling import RELATIONS
from proofcheck.notes.sampling.evaluation import assignments, at, members, numbers, rule, unit
from proofcheck.notes.sampling.interpretation import Cell, Exhausted, Interpretation, Style, Value, smooth
from proofcheck.notes.sampling.terms import ALL, Term

WEIGHTS = (0.4, 0.3, 0.2, 0.1)  # of the components
_EVENTS = RELATIONS | {"and", "or", "not", "occurs", "member"}

Variable = tuple[Any, ...]


class Law(NamedTuple):
    family: str
    parameters: tuple[float, ...] = ()


class Assignment(NamedTuple):
    """Some variables at their values, and some events."""

    values: dict[Variable, float]
    cells: dict[Cell, float]  # what that assigns to the letters that vary
    events: list[Term]


def _variable(cell: Cell) -> Variable:
    """`X` and its value `x` are one variable."""
    return cell[0].lower(), *cell[1:]


def _factors(law: Law, variable: Variable, point: float, world: Interpretation) -> Sequence[float]:
    """The mass of a point in each component."""
    key = law, variable, point
    factors: Sequence[float] | None = world.factors.get(key)
    if factors is None:
        name, *indices = variable
        if point in world.counters and not world.signature.counts:
            point = world.points[int(point) - 1]
        is_apart = name in world.independent
        is_alike = is_apart and name in world.signature.types.alike
        label = (*law.parameters, *([] if is_alike else indices))
        factors = _shares(world.style, f" {law.family} {name}", is_apart, label, point, *world.points)
        world.factors[key] = factors
    return factors


@lru_cache(maxsize=1 << 15)  # most steps have the same few variables
def _shares(
    style: Style, name: str, is_apart: bool, label: tuple[float, ...], point: float, *points: float
) -> Sequence[float]:
    own, *every = (_weights(style, name, is_apart, label, each) for each in (point, *points))
    return [weight / sum(others) for weight, *others in zip(own, *every, strict=True)]


@lru_cache(maxsize=1 << 15)
def _weights(style: Style, name: str, is_apart: bool, label: tuple[float, ...], point: float) -> list[float]:
    waves = (
        smooth(style.seed, f"{name} {0 if is_apart else k}", [*label, 4 * point]) for k in range(len(WEIGHTS))
    )
    return [math.exp((4 if style.is_wide else 1.2) * wave) for wave in waves]


def _joint(law: Law, values: Mapping[Variable, float], world: Interpretation) -> float:
    world.work.left -= len(values)
    a, b, c, d = WEIGHTS
    for variable, point in values.items():
        p, q, r, s = _factors(law, variable, point, world)
        a, b, c, d = a * p, b * q, c * r, d * s
    return a + b + c + d


def _outcome(slots: Sequence[Term], world: Interpretation) -> Assignment:
    found = Assignment({}, {}, [])
    named: list[tuple[Variable, float]] = []
    for slot in members(slots, world):
        if slot.op in _EVENTS:
            found.events.append(slot)
            continue
        own, point = slot.args if slot.op == "slot" else (slot, slot)
        if own.op != "letter":
            named.append(((repr(own),), numbers([point], world)[0]))
            continue
        (cell, rank), x = unit(own, world), numbers([point], world)[0]
        named.append((_variable(cell), x))
        if slot.op == "slot":
            found.cells.update(world.placed(cell, rank, x))
        elif cell[0].islower() and (capital := cell[0].capitalize()) in world.signature.random:
            found.cells[(capital, *cell[1:])] = x
    # `x'` is another value of `x`, unless they stand together.
    plain = {variable for variable, _ in named}
    for (name, *indices), x in named:
        unprimed = (str(name).rstrip("'"), *indices)
        found.values[(name, *indices) if unprimed in plain else unprimed] = x
    return found


def _worlds(
    law: Law, outcome: Assignment, terms: Sequence[Term], varying: frozenset[str], world: Interpretation
) -> Iterator[tuple[float, dict[Cell, float]]]:
    """Each way that the variables in some terms can fall within an outcome, with its mass."""
    terms = [*terms, *outcome.events]
    units = [
        each
        for each in _uses(terms, varying, outcome.cells, world)
        if _variable(each[0]) not in outcome.values
    ]
    world.work.left -= world.size ** len(units)
    if world.work.left < 0:
        raise Exhausted
    for points in product(world.points, repeat=len(units)):
        values, cells = dict(outcome.values), dict(outcome.cells)
        for (cell, rank), x in zip(units, points, strict=True):
            values[_variable(cell)] = x
            cells.update(world.placed(cell, rank, x))
        if all(at(event, cells, world) for event in outcome.events):
            yield _joint(law, values, world), cells


def _uses(
    terms: Sequence[Term], varying: frozenset[str], cells: dict[Cell, float], world: Interpretation
) -> list[tuple[Cell, int]]:
    """The members of the varying families that some terms read, found by evaluating them."""
    if all(varying.isdisjoint(term.letters) for term in terms):
        return []
    outer = world.watched, world.seen, world.bound
    world.watched, world.seen, world.bound = varying, {}, world.bound | varying
    try:
        scripts = (arg for term in terms for each in term.all("letter") for arg in each.args)
        picking = {(each.name,) for arg in scripts for each in arg.all("letter") if each.name in varying}
        for point, term in product(world.points if picking - cells.keys() else world.points[:1], terms):
            at(term, dict.fromkeys(picking, point) | cells, world)  # a random index may pick any member
        return list(world.seen)
    finally:
        world.watched, world.seen, world.bound = outer


@rule("mass")
def _mass(term: Term, world: Interpretation) -> Value:
    parameters, outcomes, given = term.args
    law = Law(term.name, tuple(numbers(parameters.args, world)))
    both = _outcome(outcomes.args + given.args, world)
    if not given.args:
        return _chance(law, both, world)
    # The conditions keep the names that they have beside the outcomes.
    condition = _outcome(given.args, world)
    for variable, x in list(condition.values.items()):
        if both.values.get(variable) != x and (primed := (f"{variable[0]}'", *variable[1:])) in both.values:
            condition.values[primed] = condition.values.pop(variable)
    return _chance(law, both, world) / _chance(law, condition, world)


def _chance(law: Law, outcome: Assignment, world: Interpretation) -> float:
    if not outcome.events:
        return _joint(law, outcome.values, world)
    with _averaging(world, frozenset(world.signature.random)) as varying:
        return sum((mass for mass, _ in _worlds(law, outcome, [], varying, world)), 0.0)


@contextmanager
def _averaging(world: Interpretation, varying: frozenset[str]) -> Iterator[frozenset[str]]:
    """What an inner mean averages away, an outer one does not read."""
    outer, world.watched = world.watched, world.watched - varying
    try:
        yield varying
    finally:
        world.watched = outer


@rule("E", "Var", "Cov")
def _average(term: Term, world: Interpretation) -> Value:
    body, given, over, parameters = term.args
    law, outcome = Law(term.name, tuple(numbers(parameters.args, world))), _outcome(given.args, world)
    bodies = body.args if term.op == "Cov" else (body,)
    with _averaging(
        world, frozenset(each.name for each in over.args) or frozenset(world.signature.random)
    ) as varying:
        falls = list(_worlds(law, outcome, bodies, varying, world))
        samples = [[at(each, cells, world) for _, cells in falls] for each in bodies]
    total = sum(mass for mass, _ in falls)

    def mean(values: Sequence[Value]) -> Value:
        return sum((mass * each for (mass, _), each in zip(falls, values, strict=True)), 0.0) / total

    if term.op == "E":
        return mean(samples[0])
    first, second = ([each - mean(values) for each in values] for values in (samples[0], samples[-1]))
    return mean(
        [
            x * y if type(x) is float or type(y) is float else x @ np.transpose(y)
            for x, y in zip(first, second, strict=True)
        ]
    )


def _variables(listed: Term, world: Interpretation) -> frozenset[Variable]:
    """A variable that is built of others counts as a new one."""
    found = set()
    for member in members(listed.args, world):
        if member.op == "letter":
            found.add(_variable(unit(member, world)[0]))
        elif member.op != "slot":
            found.add((repr(member), *(world.assigned.get((name,), 0.0) for name in sorted(member.letters))))
    return frozenset(found)


def _entropy(variables: frozenset[Variable], fixed: dict[Variable, float], world: Interpretation) -> float:
    key = variables, tuple(fixed.items())
    if key not in world.factors:
        law, free = Law("p"), list(variables - fixed.keys())
        if world.size ** len(free) > world.work.left:
            raise Exhausted
        world.work.left -= world.size ** len(free) * (len(free) + 2 * len(fixed))
        falls: list[Sequence[float]] = [WEIGHTS]
        for variable in (*fixed, *free):  # one at a time, so that outcomes share their first factors
            points = [fixed[variable]] if variable in fixed else world.points
            rows = [_factors(law, variable, point, world) for point in points]
            falls = [(a * p, b * q, c * r, d * s) for a, b, c, d in falls for p, q, r, s in rows]
        total = sum(map(sum, falls))
        masses = [sum(fall) / total for fall in falls]
        world.factors[key] = -sum(mass * math.log(mass, world.signature.base) for mass in masses)
    entropy: float = world.factors[key]
    return entropy


@rule("H", "I")
def _information(term: Term, world: Interpretation) -> Value:
    groups, given = term.args
    fixed = _outcome([each for each in given.args if each.op == "slot"], world).values
    known = _variables(given, world)

    def entropy(variables: frozenset[Variable]) -> float:
        return _entropy(variables | known, fixed, world) - _entropy(known, fixed, world)

    first, *rest = (_variables(group, world) for group in groups.args)
    return entropy(first) + entropy(rest[0]) - entropy(first | rest[0]) if rest else entropy(first)


@rule("KL", "cross")
def _divergence(term: Term, world: Interpretation) -> Value:
    points, first, second = term.args
    total = 0.0
    for values in assignments(Term("sum", [points, ALL, first]), world):
        p, q = at(first, values, world), at(second, values, world)
        total += p * math.log(p / q if term.op == "KL" else 1 / q, world.signature.base)
    return total
