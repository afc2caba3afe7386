"""Exact non-negative solutions of sparse linear systems."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from flint import fmpq

from proofcheck.provers import highs

Column = Mapping[Any, fmpq]

# Up to this many columns, exact pivoting is quicker than importing and calling a floating-point solver.
MAX_EXACT_COLUMNS = 70


def nonnegative_solution(columns: Sequence[Column], target: Column) -> dict[int, fmpq] | None:
    """Positive weights, by position, with which some of the columns add up to `target`."""
    live = cancellable(columns, target)
    if len(live) > MAX_EXACT_COLUMNS:
        live = [live[j] for j in _float_support([columns[j] for j in live], target)]
    weights = _simplex([columns[j] for j in live], target)
    return None if weights is None else {live[j]: weight for j, weight in sorted(weights.items())}


def cancellable(columns: Sequence[Column], target: Column) -> list[int]:
    """The columns that remain once those with an entry that nothing can cancel are dropped."""
    entries = [[(row, value > 0) for row, value in column.items()] for column in columns]
    holders: dict[tuple[Hashable, bool], set[int]] = {(row, value < 0): {-1} for row, value in target.items()}
    for j, column in enumerate(entries):
        for entry in column:
            holders.setdefault(entry, set()).add(j)
    doomed = [j for (row, sign), js in holders.items() if (row, not sign) not in holders for j in js]
    live = set(range(len(columns)))
    while doomed:
        j = doomed.pop()
        if j == -1:
            return []
        if j in live:
            live.remove(j)
            for row, sign in entries[j]:
                holders[row, sign].remove(j)
                if not holders[row, sign]:
                    doomed.extend(holders.get((row, not sign), ()))
    return sorted(live)


def _simplex(columns: Sequence[Column], target: Column) -> dict[int, fmpq] | None:
    """The dual simplex method with no objective, under Bland's rule. Key -1 is a row's right side."""
    equations: dict[Hashable, dict[int, fmpq]] = {row: {-1: value} for row, value in target.items()}
    for j, column in enumerate(columns):
        for row, value in column.items():
            equations.setdefault(row, {})[j] = value
    rows = sorted(equations.values(), key=lambda row: (len(row), sorted(row.items())))
    basis: dict[int, dict[int, fmpq]] = {}

    def pivot(row: dict[int, fmpq], j: int) -> None:
        scale = row[j]
        for k in row:
            row[k] /= scale
        for other in rows:
            if other is not row and (factor := other.get(j)):
                for k, value in row.items():
                    if entry := other.pop(k, 0) - factor * value:
                        other[k] = entry
        basis[j] = row

    for row in rows:
        if unknowns := [j for j in row if j >= 0]:
            pivot(row, min(unknowns))
        elif row:
            return None
    while negative := [j for j, row in basis.items() if row.get(-1, 0) < 0]:
        row = basis.pop(min(negative))
        entering = [j for j, value in row.items() if j >= 0 and value < 0]
        if not entering:
            return None
        pivot(row, min(entering))
    return {j: row[-1] for j, row in basis.items() if -1 in row}


def _float_support(columns: Sequence[Column], target: Column) -> list[int]:
    """The columns in the basis of a floating-point solution; none if there is no solution."""
    rows = {row: i for i, row in enumerate(dict.fromkeys(row for c in (target, *columns) for row in c))}
    matrix = highs.Matrix(
        [*accumulate(map(len, columns[:-1]), initial=0)],
        [rows[row] for column in columns for row in column],
        [float(value) for column in columns for value in column.values()],
    )
    costs = [float(len(column)) for column in columns]  # short certificates read best
    sides = [float(target.get(row, 0)) for row in rows]
    solver, _ = highs.minimise(costs, matrix, sides, sides, [0.0] * len(columns))
    statuses = solver.getBasis().col_status if solver else []
    return [j for j, status in enumerate(statuses) if status == status.kBasic]
