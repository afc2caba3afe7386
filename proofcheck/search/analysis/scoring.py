"""How near each model of a batch is to a counterexample, at one choice of the sizes."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from proofcheck.core.analysis.goals import Goal, Key, Statement
from proofcheck.core.analysis.terms import (
    BINDERS,
    SCALAR,
    Term,
    is_analytic,
    num,
    substitute,
    subterms,
    variable,
)
from proofcheck.core.analysis.unrolling import Grid, Unroller, ridge_entries
from proofcheck.kernel.analysis.matrices import as_term, words
from proofcheck.kernel.analysis.polynomials import Unknown
from proofcheck.kernel.analysis.scope import Adviser, Scope
from proofcheck.models.analysis import Evaluator, is_symmetric, top
from proofcheck.models.model import Array
from proofcheck.search.analysis.sampling import Sampler, Values

ROUNDING = 1e-9  # of the sides' size


class Scores(NamedTuple):
    met: Array  # whether the assumptions hold
    gaps: Array  # by how much of its size the step fails, which is NaN where it is undefined


def needs_unrolling(goal: Goal) -> bool:
    terms = [term for each in (goal.statement, *goal.context.conditions) for term in each.terms]
    return any(part.op in ("mean", "apply") or is_analytic(part) for part in goal.context.reach(terms))


def with_closed_means(goal: Goal, adviser: Adviser) -> Goal:
    """With each mean that has a closed form for all sizes replaced by it, which spares the unrolling."""
    scope = Scope(goal.context, adviser)
    for statement in goal.context.conditions:
        if not statement.over:
            scope.assume(statement)
            scope.forget()

    def closed(term: Term) -> Term:
        if term.op == "mean" and all(name[0] not in "#?" for name in term.free):
            with suppress(Unknown, RecursionError):
                return (
                    scope.value(term).term
                    if term.shape == SCALAR
                    else as_term(words(scope, term), term.shape)
                )
        return (
            term
            if term.op in BINDERS
            else Term(term.op, tuple(map(closed, term.args)), term.value, term.shape)
        )

    statement = goal.statement
    if not any(part.op == "mean" for part in subterms(*statement.terms)):
        return goal
    return Goal(goal.context, statement._replace(lhs=closed(statement.lhs), rhs=closed(statement.rhs)))


class Scorer:
    """Matrices stay whole arrays, unless there are closed forms to be found, entry by entry."""

    def __init__(self, goal: Goal, sampler: Sampler, adviser: Adviser) -> None:
        self.sampler, self.leaves, self.is_rough = sampler, dict[Key, list[Term]](), False
        self._scope: Scope | None = None
        if needs_unrolling(goal):
            for declaration, key in sampler.members:
                rows, columns = map(sampler.unroller.size, declaration.shape)
                count = ridge_entries(rows) if declaration.kind == "smooth" else rows * columns
                self.leaves[key] = [variable(f"{key} {i}") for i in range(count)]
            self._unroller = Unroller(
                goal.context, {**{k: [num(v)] for k, v in sampler.sizes.items()}, **self.leaves}.get
            )
            self._scope = Scope(goal.context, adviser)
            self._scope.quantified = []
        self.conditions = [case for each in goal.context.conditions for case in self._cases(each, True)]
        self.steps = self._cases(goal.statement, False)

    def _cases(self, statement: Statement, is_assumed: bool) -> list[Statement]:
        if not self._scope:
            return [
                Statement(statement.relation, lhs, rhs, (), condition)
                for at in self.sampler.unroller.choices(statement.over)
                for lhs, rhs, condition in [[substitute(term, at) for term in statement.terms[:3]]]
            ]
        cases = []
        for _, condition, lhs, rhs in self._unroller.cases(statement):
            cases.append(Statement(statement.relation, self._closed(lhs), self._closed(rhs), (), condition))
            if is_assumed:
                self._scope.assume(cases[-1])
                self._scope.forget()
        return cases

    def _closed(self, grid: Grid) -> Term:
        entries = [self._closed_form(entry) for row in grid for entry in row]
        self.is_rough |= any(map(is_analytic, subterms(*entries)))
        return (
            entries[0] if len(entries) == 1 else Term("grid", tuple(entries), None, (len(grid), len(grid[0])))
        )

    def _closed_form(self, term: Term) -> Term:
        if not self._scope or not any(map(is_analytic, subterms(term))):
            return term
        if not is_analytic(term):
            return Term(term.op, tuple(map(self._closed_form, term.args)), term.value, term.shape)
        with suppress(Unknown, RecursionError):
            return self._scope.extended(term).term if not any(name[0] == "#" for name in term.free) else term
        return term

    def scores(self, values: Values, count: int) -> Scores:
        env = {
            leaf.value: values[key].reshape(len(values[key]), -1, 1)[:, i : i + 1]
            for key, leaves in self.leaves.items()
            for i, leaf in enumerate(leaves)
        }
        evaluate = Evaluator(self.sampler.unroller, dict(values), env)
        met, gaps = np.ones(count, bool), np.full(count, np.nan)
        for _, key in self.sampler.members:
            met &= np.isfinite(values[key]).all((1, 2))
        for statement in self.conditions:
            gap, is_strict = _gap(evaluate, statement), statement.relation in ("<", ">", "!=")
            holds = gap < 0 if is_strict else gap <= (1e-4 if self.is_rough else ROUNDING)
            met &= holds | (evaluate(statement.condition)[:, 0, 0] == 0)
        for statement in self.steps:
            gaps = np.fmax(
                gaps, np.where(evaluate(statement.condition)[:, 0, 0] == 1, _gap(evaluate, statement), np.nan)
            )
        return Scores(met, np.where(met, gaps, np.nan))


def _gap(evaluate: Evaluator, statement: Statement) -> Array:
    lhs, rhs = np.broadcast_arrays(evaluate(statement.lhs), evaluate(statement.rhs))
    excess = np.where(lhs == rhs, 0.0, lhs - rhs)
    if statement.relation == "<=_psd":
        excess = np.where(is_symmetric(lhs) & is_symmetric(rhs), top(excess), np.nan)
    size = (np.abs(lhs) + np.abs(rhs)).max((1, 2), keepdims=True) + 1e-4
    excess = np.where(np.isinf(excess), np.sign(excess), np.where(excess == 0, 0.0, excess / size))
    signed = {"=": np.abs(excess), "!=": -np.abs(excess), ">=": -excess, ">": -excess}.get(
        statement.relation, excess
    )
    return np.asarray(signed.max((1, 2)))
