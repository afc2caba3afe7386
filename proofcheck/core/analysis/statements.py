"""Formulas as statements: assumptions to be met, and steps to be decided."""

from dataclasses import replace
from typing import cast

from proofcheck.core.analysis import chance, laws
from proofcheck.core.analysis.functions import positive
from proofcheck.core.analysis.goals import Counter, Declaration, Goal, Relation, Statement
from proofcheck.core.analysis.operators import interval
from proofcheck.core.analysis.scope import Scope, Unsupported, entries
from proofcheck.core.analysis.terms import (
    INFINITY,
    ONE,
    SCALAR,
    ZERO,
    ShapeError,
    dot,
    guard,
    substitute,
    symmetric,
    unit,
    variable,
    zero,
)
from proofcheck.notation.spelling import LOEWNER, ORDERS
from proofcheck.notation.tree import Call, Expr, Generator
from proofcheck.source import InputError

DIRECTION = "the direction z"  # in which two sides in the Loewner order are compared, as z^T A z


def assume(scope: Scope, formula: Expr, over: tuple[Generator, ...]) -> None:
    context = scope.context
    inner, counters, condition = scope.enter(over)
    match formula:
        case Call("and", parts):
            for part in parts:
                assume(scope, part, over)
            return
        case Call("subgaussian", (x, s)):
            found = [Statement("subgaussian", replace(inner, chance=True).number(x), inner.number(s))]
        case Call("in", (x, domain)) if ends := interval(inner, domain):
            low, high, brackets = ends
            found = [Statement("<=" if brackets[0] == "[" else "<", low, inner.number(x))] * (
                low is not -INFINITY
            )
            found += [Statement("<=" if brackets[1] == "]" else "<", inner.number(x), high)] * (
                high is not INFINITY
            )
        case Call(operator) if operator in ORDERS:
            found = [_relation(inner, formula)]
        case Call("independent" | "->"):
            raise scope.unsupported(formula)
        case _:
            found = [Statement("=", inner.event(formula), ONE)]
    for each in found:
        each = each._replace(over=(*counters, *each.over), condition=condition)
        if each.relation == "subgaussian":
            context.assumptions.append(each)
            context.sufficient.append(_subgaussian(scope, each, formula))
        else:
            context.assumptions.append(_surely(scope, each, formula))


def _subgaussian(scope: Scope, statement: Statement, formula: Expr) -> Statement:
    """A normal variable is so just if its variance is at most s^2, and a bounded one by Hoeffding's lemma."""
    _, x, s, over, condition = statement
    if s.random:
        raise InputError("expected a number that is not random as the second argument", formula.span)
    if chance.is_gaussian(scope.context, x):
        return Statement("<=", chance.covariance(scope.context, x, x), s**2, over, condition)
    one = _surely(scope, Statement("<=", x, ZERO, over, condition), formula)
    other = _surely(scope, Statement("<=", x, ZERO, one.over, one.condition), formula)
    return other._replace(lhs=(one.lhs - other.lhs) ** 2, rhs=4 * s**2)


def goal(scope: Scope, formula: Call, over: tuple[Generator, ...]) -> Goal:
    if formula.operator not in ORDERS:
        raise scope.unsupported(formula)
    inner, counters, condition = scope.enter(over)
    found, context = _relation(inner, formula), scope.context
    if found.relation == "<=_psd":
        z = Declaration(DIRECTION, "real", shape=(found.lhs.shape[0], 1))
        context = replace(context, declarations={**context.declarations, DIRECTION: z})
        low, high = (z.member.T * symmetric(side) * z.member for side in (found.lhs, found.rhs))
        found = Statement("<=", low, high) if formula.operator[0] == "<" else Statement(">=", high, low)
    return Goal(
        context, _surely(scope, found._replace(over=(*counters, *found.over), condition=condition), formula)
    )


def _relation(scope: Scope, formula: Call) -> Statement:
    relation, (lhs, rhs) = formula.operator, map(scope.term, formula.args)
    try:
        shape = (lhs - rhs).shape
        lhs, rhs = (zero(shape) if side is ZERO else side for side in (lhs, rhs))
        if shape == SCALAR:
            return Statement(cast(Relation, relation.removesuffix("_psd")), lhs, rhs)
        if relation in LOEWNER:
            symmetric(lhs)
            return Statement("<=_psd", *((lhs, rhs) if relation[0] == "<" else (rhs, lhs)))
    except ShapeError as error:
        raise InputError(str(error), formula.span) from None
    if relation in ("=", "!="):
        return (
            Statement("=", lhs, rhs) if relation == "=" else Statement(">", dot(lhs - rhs, lhs - rhs), ZERO)
        )
    if shape[1] != 1:
        raise InputError("matrices are compared by `=`, `<=_psd` or `>=_psd`", formula.span)
    i = entries(shape[0])
    row = unit(i.var, shape[0]).T
    return Statement(cast(Relation, relation), row * lhs, row * rhs, (i,))


def _surely(scope: Scope, statement: Statement, formula: Expr) -> Statement:
    """A relation between random variables, as one that holds at each outcome that has some mass."""
    members = laws.draws(statement.lhs, statement.rhs, statement.condition)
    for member in members:
        declaration = scope.context.declarations[member.value]
        indices, _, law = declaration.pieces[0]
        is_single = sum(each.value == member.value for each in members) == len(declaration.pieces) == 1
        is_free = not any(name.startswith("#") for name in member.free) and all(
            i.op == "var" for i in indices
        )
        is_finite = (
            declaration.kind == "draw" and laws.is_discrete(law) and laws.support(law)[1] is not INFINITY
        )
        if not (is_single and is_free and is_finite) or law.random or laws.draws(*member.args):
            raise Unsupported(
                "a side of this is random: compare means or probabilities instead", formula.span
            )
        law = substitute(law, dict(zip(indices, member.args, strict=True)))
        k = Counter(variable(), *laws.support(law))
        lhs, rhs, condition = (substitute(term, {member: k.var}) for term in statement.terms[:3])
        condition = guard("only", positive(laws.density(law, k.var)), condition)
        statement = Statement(statement.relation, lhs, rhs, (*statement.over, k), condition)
    return statement
