"""A bandit from JSON, or from the same data in Python. Each error names its entry."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from proofcheck.bandits.bandit import Bandit, Law
from proofcheck.notation.reading import parse_json, read_source
from proofcheck.source import NOWHERE, InputError

MAX_ACTIONS = 300  # M has an exact entry for each pair of them
MAX_ENTRIES = 200_000  # parameters times the losses of all actions: the exact first round then takes seconds
MAX_PRODUCTS = 2_000_000  # parameters times actions times dimension, for the same reason
MAX_NUMBER_LENGTH = 80  # characters: far more than a float or a typed fraction has
MAX_LOSS = 10**50  # so that a squared regret over a small gain still fits a float
ROUNDING = Fraction(1, 10**14)  # floats that miss 1 by less were rounded when they were saved
NUMBER = re.compile(r"[-+]?(\d+/\d*[1-9]\d*|(\d+\.?\d*|\.\d+)([eE][-+]?[0-3]?\d?\d)?)")
TABLES = ("loss", "means", "features")

T = TypeVar("T")


def read_bandit(path: Path | str) -> Bandit:
    source = read_source(path)
    try:
        data = parse_json(source, parse_float=Decimal, parse_int=Decimal, object_pairs_hook=_unique_keys)
        return parse_bandit(data, Path(path).stem)
    except InputError as error:
        if error.span != NOWHERE:
            raise
        raise InputError(f"{path}: {error.message}") from None


def parse_bandit(data: object, name: str = "bandit") -> Bandit:
    """`data` has a `prior`, and one of: `loss`; Bernoulli `means`; `features` with `parameters`."""
    if not isinstance(data, Mapping) or "prior" not in data:
        raise InputError('a bandit is an object with a "prior", and one of "loss", "means" and "features"')
    given = [key for key in TABLES if key in data]
    if len(given) != 1:
        found = " and ".join(f'"{key}"' for key in given) or "none"
        raise InputError(f'a bandit has exactly one of "loss", "means" and "features"; this has {found}')
    masses = _list(data["prior"], "prior")
    prior = _masses({f"prior[{p}]": mass for p, mass in enumerate(masses)}, "prior")
    name = str(data.get("name") or name)
    if "features" in data:
        return _linear(data, prior, name)
    key = given[0]
    table = _table(data[key], key, _law if key == "loss" else _bernoulli, rows=len(prior))
    _check_size(len(prior), [len(set().union(*column)) for column in zip(*table, strict=True)])
    return Bandit(prior, table, name)


def parse_number(value: object, where: str) -> Fraction:
    """A number, or text such as "1/3". A decimal means what it says: 0.1 is 1/10."""
    text = re.sub(r"\s*/\s*", "/", str(value)[: MAX_NUMBER_LENGTH + 1].strip().replace("−", "-"))
    if len(str(value)) > MAX_NUMBER_LENGTH:
        raise InputError(f"{where} is not a number of at most {MAX_NUMBER_LENGTH} characters")
    if not NUMBER.fullmatch(text):
        raise InputError(f'{where} is {_shown(value)}, but should be a number such as 0.25 or "1/4"')
    return Fraction(text)


def _linear(data: Mapping[str, Any], prior: tuple[Fraction, ...], name: str) -> Bandit:
    if "parameters" not in data:
        raise InputError('"features" needs "parameters" beside it: one vector for each entry of the prior')
    features = _table(data["features"], "features", parse_number)
    parameters = _table(data["parameters"], "parameters", parse_number, rows=len(prior))
    dimension = len(features[0])
    if len(parameters[0]) != dimension:
        raise InputError(f"parameters[0] has {len(parameters[0])} entries, but features[0] has {dimension}")
    _check_size(len(prior), [2] * len(features))
    if len(prior) * len(features) * dimension > MAX_PRODUCTS:
        raise InputError(f"parameters × actions × dimension is past the limit of {MAX_PRODUCTS:,}")
    means = np.array(parameters) @ np.array(features).T
    table = tuple(
        tuple(_coin(mean, f"the mean features[{a}] · parameters[{p}]") for a, mean in enumerate(row))
        for p, row in enumerate(means)
    )
    in_unit_ball = all(sum(x * x for x in vector) <= 1 + ROUNDING for vector in features + parameters)
    return Bandit(prior, table, name, dimension, in_unit_ball)


def _check_size(params: int, losses_by_action: Sequence[int]) -> None:
    if len(losses_by_action) > MAX_ACTIONS:
        raise InputError(f"{len(losses_by_action):,} actions are past the limit of {MAX_ACTIONS}")
    if params * sum(losses_by_action) > MAX_ENTRIES:
        raise InputError(f"parameters × the losses of all actions is past the limit of {MAX_ENTRIES:,}")


def _list(value: object, where: str) -> Sequence[object]:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if not isinstance(value, list | tuple) or not value:
        raise InputError(f"{where} is {_shown(value)}, but should be a list with at least one entry")
    return value


def _table(
    value: object, where: str, entry: Callable[[object, str], T], rows: int | None = None
) -> tuple[tuple[T, ...], ...]:
    table = [_list(row, f"{where}[{i}]") for i, row in enumerate(_list(value, where))]
    if rows is not None and len(table) != rows:
        raise InputError(
            f"{where} has {len(table)} rows, but needs one for each of the prior's {rows} entries"
        )
    for i, row in enumerate(table):
        if len(row) != len(table[0]):
            raise InputError(f"{where}[{i}] has {len(row)} entries, but {where}[0] has {len(table[0])}")
    return tuple(
        tuple(entry(cell, f"{where}[{i}][{j}]") for j, cell in enumerate(row)) for i, row in enumerate(table)
    )


def _masses(entries: Mapping[str, object], where: str) -> tuple[Fraction, ...]:
    masses = [parse_number(value, entry) for entry, value in entries.items()]
    for entry, mass in zip(entries, masses, strict=True):
        if mass < 0:
            raise InputError(f"{entry} is {entries[entry]}, but a probability cannot be negative")
    total = sum(masses, Fraction(0))
    rounded = any(isinstance(value, float | Decimal) for value in entries.values())
    if rounded and abs(total - 1) > ROUNDING:
        raise InputError(f'{where} sums to {float(total):.15g}, not 1 (a fraction can be written as "1/3")')
    if not rounded and total != 1:
        raise InputError(f"{where} sums to {total}, not 1")
    return tuple(mass / total for mass in masses)


def _law(value: object, where: str) -> Law:
    if not isinstance(value, Mapping) or not value:
        raise InputError(
            f'{where} is {_shown(value)}, but should be a law such as {{"0": "3/4", "1": "1/4"}}'
        )
    losses = [parse_number(loss, f"a loss in {where}") for loss in value]
    if len(set(losses)) < len(losses):
        raise InputError(f"{where} gives the same loss twice")
    if max(map(abs, losses)) > MAX_LOSS:
        raise InputError(f"a loss in {where} is past the limit of {MAX_LOSS:.0e}")
    masses = _masses({f'{where}["{loss}"]': mass for loss, mass in value.items()}, where)
    return {loss: mass for loss, mass in zip(losses, masses, strict=True) if mass}


def _bernoulli(value: object, where: str) -> Law:
    return _coin(parse_number(value, where), where)


def _coin(mean: Fraction, where: str) -> Law:
    if not 0 <= mean <= 1:
        raise InputError(f"{where} is {mean}, but the mean of a Bernoulli loss lies in [0, 1]")
    return {Fraction(loss): mass for loss, mass in enumerate((1 - mean, mean)) if mass}


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"the key {_shown(key)} appears twice in one object")
        found[key] = value
    return found


def _shown(value: object) -> str:
    if isinstance(value, Mapping | list | tuple) and value:
        return "an object" if isinstance(value, Mapping) else "a list"
    text = str(value) if isinstance(value, Decimal) else json.dumps(value, default=str, ensure_ascii=False)
    return text[:MAX_NUMBER_LENGTH]
