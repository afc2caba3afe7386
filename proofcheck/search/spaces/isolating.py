"""Solving an equation for a number that occurs in it once: `H(M) = n * R` gives R as `H(M) / n`."""

from typing import NamedTuple

from proofcheck.core.goals import Context, Statement
from proofcheck.core.terms import ONE, ZERO, Term, add, div, instantiate, make, mul, neg, sub


class Isolated(NamedTuple):
    value: Term
    conditions: tuple[Term, ...] = ()  # each defined where those before it hold; `value` is where all do

    def otherwise(self, spare: Term) -> Term:
        term = self.value
        for condition in reversed(self.conditions):
            term = make("if", condition, term, spare)
        return term


def isolate(context: Context, equation: Statement, unknown: Term, spare: Term) -> Isolated | None:
    """The sign of `spare` picks between two roots. Of a family of equations, only the first is solved."""
    name, conditions = unknown.value.name, []
    sides = [equation.lhs, equation.rhs]
    if equation.over != (indices := context.declarations[name].indices):
        if indices or name in context.needs(equation.over):
            return None
        firsts: list[Term] = []
        for each in equation.over:
            domain = instantiate(each, *firsts)
            if domain.op not in ("range", "set", "name"):
                return None
            firsts.append(domain.args[0] if domain.op != "name" else ZERO)
            conditions.append(make("in", firsts[-1], domain))
        sides = [instantiate(side, *firsts) for side in sides]

    def holding(terms: list[Term]) -> int | None:
        found = [position for position, term in enumerate(terms) if name in context.needs([term])]
        return found[0] if len(found) == 1 else None

    if (position := holding(sides)) is None or any(side.random for side in sides):
        return None
    term, value = sides[position], sides[1 - position]
    while term is not unknown:
        if term.op == "name" and not term.args and context.unfold(term) is not term:
            term = context.unfold(term)
            continue
        others = list(term.args)
        if (position := holding(others)) is None:
            return None
        inner = others.pop(position)
        if not (step := _undone(term.op, position, others, value, spare)):
            return None
        term, value = inner, step.value
        conditions += step.conditions
    return Isolated(value, tuple(conditions))


def _undone(op: str, position: int, others: list[Term], value: Term, spare: Term) -> Isolated | None:
    """The argument at `position` for which an operator has this value."""

    def signed(root: Term) -> Term:
        return make("if", make("lt", spare, ZERO), neg(root), root)

    match op, position, others:
        case "add", _, _:
            return Isolated(sub(value, add(*others)))
        case "mul", _, _ if value is not ZERO:  # the search finds a factor's zeros, even beside an infinity
            return Isolated(div(value, mul(*others)), _nonzero(mul(*others)))
        case "div", 0, [below]:
            return Isolated(mul(value, below))
        case "div", 1, [above]:
            return Isolated(div(above, value), _nonzero(value))
        case "log", _, _:
            return Isolated(make("exp", value))
        case "exp", _, _:
            return Isolated(make("log", value), (make("lt", ZERO, value),))
        case "abs", _, _:
            return Isolated(signed(value))
        case "pow", 0, [Term("num", _, exponent) as power] if exponent > 0:
            root = make("pow", make("abs", value), div(ONE, power))
            return Isolated(
                signed(root) if exponent % 2 == 0 else make("if", make("lt", value, ZERO), neg(root), root)
            )
        case "pow", 1, [base]:
            conditions = make("lt", ZERO, value), make("lt", ZERO, base), *_nonzero(sub(base, ONE))
            return Isolated(div(make("log", value), make("log", base)), conditions)
    return None


def _nonzero(term: Term) -> tuple[Term, ...]:
    return () if term.op == "num" and term.value else (make("not", make("eq", term, ZERO)),)
