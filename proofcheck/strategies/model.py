"""One exact model, in which a test can evaluate any expression of the notation."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from proofcheck.core.elaborate import Meaning
from proofcheck.core.goals import Context, Goal, Statement
from proofcheck.core.sorts import Domain, Family, Value
from proofcheck.core.statements import assumptions
from proofcheck.core.terms import ONE, Term, abstract, fresh
from proofcheck.examples import example
from proofcheck.models import model as data
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.exact import EXACT
from proofcheck.notation import parse_claim, parse_expression
from proofcheck.search.spaces.space import Space
from proofcheck.source import InputError

TRIVIAL = Statement("=", ONE, ONE)


class Model:
    """Sizes, numbers and a joint law for the names that a claim declares. `models` makes them."""

    def __init__(self, meaning: Meaning, space: Space, genes: list[Any], floats: Evaluator) -> None:
        self._meaning, self._space, self._genes = meaning, space, genes
        self.floats = floats

    @cached_property
    def data(self) -> data.Model:
        """As the kernel takes it."""
        return self._space.exact(self._genes)

    def value(self, expression: str) -> Any:
        """A float, which is NaN if undefined; an array for a distribution or family; a list for a set."""
        return self._read(expression, float, np.array)

    def exact(self, expression: str) -> Any:
        """Text such as `1/3` or `2*log(2)`, or lists of it."""
        return self._read(expression, str, list)

    def holds(self, formula: str) -> bool:
        """Whether a relation or a chain is defined and true, at every possible outcome, with no rounding."""
        claim, scope = parse_claim(formula), self._meaning.scope
        if claim.premises:
            raise InputError("expected only a formula: give premises to `models`", claim.premises[0].span)
        parts = (part for step in claim.steps for part in assumptions(scope, step.formula, claim.over, step))
        return all(self._evaluator.holds(part).all() for part in parts)

    def __repr__(self) -> str:
        return f"Model({describe(self._meaning.context, self.data)})"

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self._meaning.context, self.data, EXACT)

    def _read(self, expression: str, number: Callable[[Any], Any], gather: Callable[[list[Any]], Any]) -> Any:
        expr, evaluator = parse_expression(expression), self._evaluator

        def scalar(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(scalar, value))
            return number(evaluator.algebra.cast(value).data[0])

        def read(value: Value, variables: tuple[Term, ...], env: tuple[Any, ...]) -> Any:
            term = value.domain.term if isinstance(value, Family) else value.term
            if term.random:
                message = (
                    "this varies with the outcome: ask for its `law`, `support` or `E`, or if it `holds`"
                )
                raise InputError(message, expr.span)
            term = abstract(term, *variables)
            if not isinstance(value, Family | Domain):
                return scalar(evaluator.value(term, env))
            if not (value.domain if isinstance(value, Family) else value).finite:
                raise InputError("this has infinitely many members: ask for one of them", expr.span)
            members = evaluator.elements(term, env)
            if isinstance(value, Domain):
                return [member if isinstance(member, int) else scalar(member) for member in members]
            index = fresh()
            rows = [read(value.member(index), (*variables, index), (each, *env)) for each in members]
            is_even = len({np.shape(np.array(row, dtype=object)) for row in rows}) <= 1
            return gather(rows) if is_even else rows

        return read(self._meaning.scope.value(expr), (), ())


def describe(context: Context, model: data.Model) -> str:
    shown = example(Goal(context, TRIVIAL), model)
    facts = [f"{name} = {value}" for name, value in (shown.sizes | shown.values).items()]
    if shown.outcomes:
        law = ", ".join(f"({', '.join(values)}): {mass}" for *values, mass in shown.outcomes)
        facts.append(f"law({', '.join(shown.variables)}) = {{{law}}}")
    return ", ".join(facts)
