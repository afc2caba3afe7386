"""The linear program: floating-point weights for some columns, then exact ones on the same support."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from itertools import islice
from math import inf
from time import monotonic
from typing import Any, NamedTuple

from proofcheck.kernel.shannon import Information, Part, Sum
from proofcheck.kernel.shannon.forms import Form, Row, dependence
from proofcheck.kernel.shannon.linear import Rational, combined
from proofcheck.provers.highs import Matrix, minimise
from proofcheck.provers.shannon.masks import magnitude

NEGLIGIBLE = 1e-9  # a weight below this, beside a target of size 1, is the solver's noise
MAX_DENOMINATOR = 5040  # of a weight that is guessed from its float; others are solved for
CONSTANT_COST = 1e6  # of using up a constant, against one more line of proof
MISSING_COST = 3  # of each entropy in an information that the target lacks; this halves the pivots
MAX_SIMPLEX_ROWS = 450  # past these, an interior point method is several times faster
MAX_REFINEMENTS = 3  # each finds weights some nine digits smaller than the last


class Column(NamedTuple):
    """`scale * part`, which is `form + constant` and at least zero."""

    part: Part
    scale: Rational
    form: Form
    constant: float = 0.0
    strict: bool = False


class Program:
    """The cheapest way to write a form as a sum of some columns and informations."""

    def __init__(
        self, columns: Sequence[Column], informations: Sequence[Information], deadline: float = inf
    ) -> None:
        self.columns, self.informations, self.deadline = columns, informations, deadline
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
        self._matrix = Matrix(starts, list(map(self._rows.__getitem__, entries)), values)

    def solve(self, target: Form, bonus: float = 0.0) -> Sum | None:
        """`bonus` is taken off the cost of each strict column."""
        costs = self._costs(target, bonus)
        weights: dict[int, Rational] = {}
        residual = target
        for _ in range(MAX_REFINEMENTS):
            step = self._approximate(residual, costs, free=weights)
            if step is None:
                return None
            weights = {k: weights.get(k, 0) + step.get(k, 0) for k in weights | step}
            residual = combined((1, target), *((-w, self._column(k).form) for k, w in weights.items()))
            exact = self._corrected(weights, residual) if residual else weights
            if exact is not None and min(exact.values(), default=0) >= 0:
                columns = ((weight, self._column(k)) for k, weight in exact.items() if weight)
                return tuple((weight * column.scale, column.part) for weight, column in columns)
        return None

    def shortfall(self, target: Form) -> tuple[float, dict[Row, float]] | None:
        """The least weight of the first column with which there is a way, and entropies that show it."""
        solver = self._run(target, [1.0] + [0.0] * (len(self.columns) + len(self.informations) - 1), ())
        if solver is None:
            return None
        duals = solver.getSolution().row_dual
        return solver.getObjectiveValue(), {row: -duals[k] for row, k in self._rows.items()}

    def _costs(self, target: Form, bonus: float) -> list[float]:
        costs = [1 + CONSTANT_COST * each.constant - bonus * each.strict for each in self.columns]
        plus = {row for row, weight in target.items() if weight > 0}
        minus = {0, *(target.keys() - plus)}
        for a, b, given in self.informations:
            missing = (a | given not in plus) + (b | given not in plus) + (given not in minus)
            costs.append(1 + MISSING_COST * (missing + (a != b and a | b | given not in minus)))
        return costs

    def _column(self, k: int) -> Column:
        if k < len(self.columns):
            return self.columns[k]
        a, b, given = information = self.informations[k - len(self.columns)]
        return Column(information, 1, dependence((a, b), given))

    def _approximate(
        self, target: Form, costs: list[float], free: Collection[int]
    ) -> dict[int, Rational] | None:
        if not target:
            return {}
        size = magnitude(target)
        solver = self._run({row: weight / size for row, weight in target.items()}, costs, free)
        if solver is None:
            return None
        found = enumerate(solver.getSolution().col_value)
        return {k: _rounded(x, size) for k, x in found if not -NEGLIGIBLE < x < NEGLIGIBLE}

    def _run(self, target: Mapping[Row, Rational | float], costs: list[float], free: Collection[int]) -> Any:
        """The solver, if it found an optimum. The `free` columns cost nothing, and may go below zero."""
        if not target.keys() <= self._rows.keys():
            self.infeasible = True
            return None
        sums = [float(target.get(row, 0)) for row in islice(self._rows, 1, None)]
        prices, floors = list(costs), [0.0] * len(costs)
        for k in free:
            prices[k], floors[k] = 0.0, -1 / NEGLIGIBLE
        answer = minimise(
            prices,
            self._matrix,
            [-inf, *sums],
            [inf, *sums],
            floors,
            time_limit=max(0.0, self.deadline - monotonic()),
            solver="ipm" if len(self._rows) > MAX_SIMPLEX_ROWS else "simplex",
        )
        self.infeasible = answer.is_infeasible and not free
        return answer.optimum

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
    """A simple number near `x * size`."""
    if isinstance(size, int) and size < MAX_DENOMINATOR:
        whole = round(x * size)
        if abs(x * size - whole) < NEGLIGIBLE * abs(x):
            return whole
    weight = Fraction(x) * size
    return weight.limit_denominator(MAX_DENOMINATOR * max(1, round(1 / abs(weight))))
