"""The linear program: floating-point weights for some columns, then exact ones on the same support."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from proofcheck.kernel.shannon import Information, Part, Sum
from proofcheck.kernel.shannon.forms import Form, Rational, Row, combined, dependence

NEGLIGIBLE = 1e-9  # a weight below this, beside a target of size 1, is the solver's noise
MAX_DENOMINATOR = 5040  # of a weight that is guessed from its float; others are solved for
MAX_REFINEMENTS = 3  # each finds weights some nine digits smaller than the last


class Column(NamedTuple):
    """`scale * part`, which is at least zero, and equals `form` but for constants."""

    part: Part
    scale: Rational
    form: Form
    cost: float = 1.0


def highs(costs: Any, lower: Any, rows: tuple[Any, Any], matrix: tuple[Any, Any, Any]) -> Any:
    """A solver, loaded with a matrix given as each column's start, the rows of its entries, and these."""
    import highspy
    import numpy as np

    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")
    solver.setOptionValue("simplex_iteration_limit", 3000)
    solver.addRows(len(rows[0]), np.array(rows[0], float), np.array(rows[1], float), 0, [], [], [])
    starts, indices, values = matrix
    solver.addCols(
        len(costs),
        np.array(costs, float),
        np.array(lower, float),
        np.full(len(costs), np.inf),
        len(indices),
        np.array(starts, np.int32),
        np.array(indices, np.int32),
        np.array(values, float),
    )
    return solver


class Program:
    """The cheapest way to write a form as a sum of some columns and informations."""

    def __init__(self, columns: Sequence[Column], informations: Sequence[Information]) -> None:
        self.columns, self.informations = columns, informations
        self.infeasible = False  # whether the solver found that there is no way
        starts: list[int] = []
        entries: list[Row] = []
        values: list[float] = []
        for column in columns:
            starts.append(len(entries))
            entries += column.form
            values += map(float, column.form.values())
        for a, b, given in informations:
            starts.append(len(entries))
            entries += (a | given, given) if a == b else (a | given, given, b | given, a | b | given)
            values += (1.0, -1.0) if a == b else (1.0, -1.0, 1.0, -1.0)
        # H() is 0 whatever its weight, so its row, the first, is left free.
        self._rows = {row: k for k, row in enumerate(dict.fromkeys([0, *entries]))}
        self._matrix = starts, list(map(self._rows.__getitem__, entries)), values

    def solve(self, target: Form) -> Sum | None:
        weights: dict[int, Rational] = {}
        residual = target
        for _ in range(MAX_REFINEMENTS):
            step = self._approximate(residual, free=weights)
            if step is None:
                return None
            weights = {k: weights.get(k, 0) + step.get(k, 0) for k in weights | step}
            residual = combined((1, target), *((-w, self._column(k).form) for k, w in weights.items()))
            exact = self._corrected(weights, residual) if residual else weights
            if exact is not None and min(exact.values(), default=0) >= 0:
                columns = ((weight, self._column(k)) for k, weight in exact.items() if weight)
                return tuple((weight * column.scale, column.part) for weight, column in columns)
        return None

    def _column(self, k: int) -> Column:
        if k < len(self.columns):
            return self.columns[k]
        a, b, given = information = self.informations[k - len(self.columns)]
        return Column(information, 1, dependence((a, b), given))

    def _approximate(self, target: Form, free: dict[int, Rational]) -> dict[int, Rational] | None:
        if not target:
            return {}
        if not target.keys() <= self._rows.keys():
            self.infeasible = True
            return None
        size = max(map(abs, target.values()))
        wanted = [float(target.get(row, 0) / size) for row in self._rows]
        costs = [column.cost for column in self.columns] + [1.0] * len(self.informations)
        lower = [0.0] * len(costs)
        for k in free:
            costs[k], lower[k] = 0.0, -1 / NEGLIGIBLE
        infinity = float("inf")
        solver = highs(costs, lower, ([-infinity, *wanted[1:]], [infinity, *wanted[1:]]), self._matrix)
        solver.run()
        if (status := solver.getModelStatus().name) != "kOptimal":
            self.infeasible = status == "kInfeasible" and not free
            return None
        found = enumerate(solver.getSolution().col_value)
        return {k: _rounded(x, size) for k, x in found if not -NEGLIGIBLE < x < NEGLIGIBLE}

    def _corrected(self, weights: dict[int, Rational], residual: Form) -> dict[int, Rational] | None:
        """Weights on the same columns that leave no residual."""
        from flint import fmpq, fmpq_mat

        support = list(weights)
        forms = [*(self._column(k).form for k in support), residual]
        rows = {row: k for k, row in enumerate({row: None for form in forms for row in form})}
        matrix = fmpq_mat(len(rows), len(forms))
        for j, form in enumerate(forms):
            for row, entry in form.items():
                matrix[rows[row], j] = fmpq(entry.numerator, entry.denominator)
        reduced, rank = matrix.rref()
        corrected, pivot = dict(weights), 0
        for i in range(rank):
            while not reduced[i, pivot]:
                pivot += 1
            if pivot == len(support):
                return None
            change = reduced[i, len(support)]
            corrected[support[pivot]] += Fraction(int(change.p), int(change.q))
        return corrected


def _rounded(x: float, size: Rational) -> Rational:
    weight = Fraction(x) * size
    if abs(weight - round(weight)) < NEGLIGIBLE * abs(weight):
        return round(weight)
    return weight.limit_denominator(MAX_DENOMINATOR * max(1, round(1 / abs(weight))))
