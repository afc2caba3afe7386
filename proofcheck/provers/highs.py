"""Linear programs in floating point, by HiGHS. Whoever uses an answer makes it exact."""

from math import inf
from typing import Any, NamedTuple


class Matrix(NamedTuple):
    """Sparse, by columns: where each column starts in `rows` and `values`."""

    starts: list[int]
    rows: list[int]
    values: list[float]


class Answer(NamedTuple):
    optimum: Any  # the solver, to be asked for its solution, or None if it found none
    is_infeasible: bool


def minimise(
    costs: list[float],
    matrix: Matrix,
    low: list[float],
    high: list[float],
    floors: list[float],
    **options: float | str,
) -> Answer:
    """The least `costs * x`, where `low <= matrix * x <= high` and `x >= floors`."""
    import highspy

    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for name, value in {"output_flag": False, "presolve": "off", **options}.items():
        solver.setOptionValue(name, value)
    solver.addRows(len(low), low, high, 0, [], [], [])
    solver.addCols(len(costs), costs, floors, [inf] * len(costs), len(matrix.rows), *matrix)
    solver.run()
    status, known = solver.getModelStatus(), highspy.HighsModelStatus
    return Answer(solver if status == known.kOptimal else None, status == known.kInfeasible)
