"""Formulas as statements: assumptions to be met, and steps to be decided."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import cast

from proofcheck.core import laws, quantities
from proofcheck.core.goals import Relation, Statement, closed
from proofcheck.core.operators import as_lists, comparable, condition, group
from proofcheck.core.quantities import Variables, together
from proofcheck.core.scope import Bound, Scope
from proofcheck.core.sorts import NUMBER, Scalar
from proofcheck.core.terms import ONE, TRUE, ZERO, Term, abstract, add, make, sub
from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Node, Step
from proofcheck.source import InputError

RELATIONS = ("=", "!=", "<=", ">=", "<", ">")


def assumptions(
    scope: Scope, formula: Expr, over: tuple[Generator, ...], origin: Node
) -> Iterator[Statement]:
    if isinstance(formula, Call) and formula.operator == "and":
        for part in formula.args:
            yield from assumptions(scope, part, over, origin)
        return
    if isinstance(formula, Call) and formula.operator in ("independent", "->"):
        inner, variables = scope.enter(over)
        parts = _independences(inner, formula)
        if all(event is TRUE for _, _, event in parts):
            pairs = [(variable, domain.term) for variable, domain in variables]
            for members, given, _ in parts:
                yield _closed("independent", members, together(given), pairs, over, origin)
            return
    yield statement(scope, formula, over, origin, assumed=True)


def statement(
    scope: Scope, formula: Expr, over: tuple[Generator, ...], origin: Node, assumed: bool = False
) -> Statement:
    scope, variables = scope.enter(over)
    relation: Relation = "="
    if isinstance(formula, Call) and formula.operator in ("independent", "->"):
        lhs = add(*(quantities.dependence(*part) for part in _independences(scope, formula)))
        rhs = ZERO
    elif isinstance(formula, Call) and formula.operator in RELATIONS:
        sides = [scope.value(side) for side in formula.args]
        indices, (left, right) = laws.entries(formula.args, sides, singly=not assumed)
        comparable(formula, left, right)
        relation, lhs, rhs = cast("Relation", formula.operator), left.term, right.term
        if indices and relation == "!=":
            relation, lhs, rhs = ">", _distance(indices, left, right), ZERO
        else:
            variables += indices
            if left.sort.kind == "tuple":
                relation, lhs, rhs = "=", make("eq", *as_lists(left, right)), ONE if relation == "=" else ZERO
    else:
        lhs, rhs = scope.event(formula), ONE
    return _closed(relation, lhs, rhs, [(v, domain.term) for v, domain in variables], over, origin)


def _distance(indices: Bound, left: Scalar, right: Scalar) -> Term:
    """Positive just when two laws or families differ in some entry."""
    if left.sort.fits(NUMBER):
        gap = make("abs", sub(left.term, right.term))
    else:
        gap = make("not", make("eq", *as_lists(left, right)))
    return laws.summed(indices, gap)


def conclusion(steps: Sequence[Step]) -> Call | None:
    """The first side of a chain against its last, if the relations between them add up to one."""
    formulas = [step.formula for step in steps]
    relations = [formula.operator for formula in formulas if formula.operator != "="]
    if len(steps) < 2 or not set(relations) <= set(RELATIONS):
        return None
    if any(before.args[1] != after.args[0] for before, after in pairwise(formulas)):
        return None
    if len({relation[0] for relation in relations}) > 1 or relations.count("!=") > 1:
        return None
    sides = formulas[0].args[0], formulas[-1].args[1]
    return Call(min(relations, key=len, default="="), sides, span=steps[-1].span)


def _independences(scope: Scope, formula: Call) -> list[tuple[Term, Variables, Term]]:
    """Tuples of mutually independent members, each with the variables and the event that it is given."""
    if formula.operator == "->":
        if len(formula.args) < 3:
            raise InputError("a Markov chain needs at least three links: X -> Y -> Z", formula.span)
        links = [group(scope, arg) for arg in formula.args]
        return [
            (make("tuple", together(sum(links[:i], ())), together(sum(links[i + 1 :], ()))), links[i], TRUE)
            for i in range(1, len(links) - 1)
        ]
    match formula.args:
        case (Comprehension(body) as family,):
            members = scope.binder("each", family, lambda inner: _whole(inner.variable(body).term))
        case args:
            members = together(tuple(scope.variable(arg).term for arg in args))
    if members.op not in ("tuple", "each"):
        raise InputError("independent takes several variables, or a family of them", formula.span)
    return [(members, *condition(scope, formula))]


def _whole(member: Term) -> Term:
    """A slice as one member of a family, which nested `each`es would make several."""
    return make("tuple", member) if member.op == "each" else member


def _closed(
    relation: Relation,
    lhs: Term,
    rhs: Term,
    pairs: list[tuple[Term, Term]],
    over: tuple[Generator, ...],
    origin: Node,
) -> Statement:
    variables = [variable for variable, _ in pairs]
    labels = (*(generator.name for generator in over), *["index"] * (len(pairs) - len(over)))
    return Statement(
        relation, abstract(lhs, *variables), abstract(rhs, *variables), closed(pairs), labels, origin
    )
