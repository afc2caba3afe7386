"""A goal in at most one variable, as alternatives of which one must hold at each real."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from proofcheck.core.goals import Context, Goal
from proofcheck.core.terms import INFINITY, Term, abstract, bound, fresh, neg, rewrite, subterms
from proofcheck.kernel.grounds import Rejected

MAX_SIZE = 100_000  # of a term as a tree, which is how a point is evaluated

_SIGNS = {"<": {-1}, "<=": {-1, 0}, "=": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class Alternative(NamedTuple):
    """That `lhs - rhs` has one of these signs. Bound variable 0 is the variable."""

    lhs: Term
    rhs: Term
    signs: set[int]
    assumption: int | None = None  # the position of the one that fails where this holds


class Problem(NamedTuple):
    alternatives: list[Alternative]
    name: str
    is_integer: bool = False

    @property
    def is_constant(self) -> bool:
        return not any(each.lhs.loose | each.rhs.loose for each in self.alternatives)


def problem_of(goal: Goal) -> Problem:
    context, statement = goal.context, goal.statement
    lhs, rhs = _unfolded(context, statement.lhs), _unfolded(context, statement.rhs)
    names = names_in(lhs, rhs, *statement.over)
    if statement.relation not in _SIGNS or len(names) + len(statement.over) > 1:
        raise Rejected("calculus takes a relation in at most one variable")
    claimed = Alternative(lhs, rhs, _SIGNS[statement.relation])
    if names:
        return _in_declared(context, names[0], claimed)
    if any(term.op == "support" for term in subterms(*statement.over)):
        raise Rejected("the members of a support need not be real")
    outside = _outside(statement.over[0]) if lhs.loose | rhs.loose else ()
    return Problem([claimed, *outside], statement.labels[0] if statement.labels else "x")


def names_in(*terms: Term) -> list[Term]:
    return [term for term in subterms(*terms) if term.op in ("name", "free")]


def _in_declared(context: Context, name: Term, claimed: Alternative) -> Problem:
    """Only the bounds and assumptions that name nothing else are of use."""
    declaration = context.declarations[name.value.name] if name.op == "name" else None
    if name.args or not (declaration and declaration.kind in ("value", "integer") and declaration.domain):
        raise Rejected("calculus takes a real or an integer as its variable")
    variable = fresh()

    def function(term: Term) -> Term:
        return abstract(rewrite(term, lambda part, _: variable if part is name else None), variable)

    alternatives = [Alternative(function(claimed.lhs), function(claimed.rhs), claimed.signs)]
    ends = _outside(_unfolded(context, declaration.domain))
    alternatives += [end for end in ends if not names_in(end.lhs, end.rhs)]
    for position, assumption in enumerate(context.assumptions):
        lhs, rhs = _unfolded(context, assumption.lhs), _unfolded(context, assumption.rhs)
        if assumption.relation in _SIGNS and not assumption.over and names_in(lhs, rhs) == [name]:
            failing = {-1, 0, 1} - _SIGNS[assumption.relation]
            alternatives.append(Alternative(function(lhs), function(rhs), failing, position))
    return Problem(alternatives, declaration.name, declaration.kind == "integer")


def _unfolded(context: Context, term: Term) -> Term:
    """With each `let` that has no indices written out."""

    @cache  # or a chain of `let`s that each name the last twice would take exponential time
    def written_out(name: Term) -> Term | None:
        body = context.unfold(name)
        return None if body is name else rewrite(body, rule)

    def rule(part: Term, _: int) -> Term | None:
        return None if part.args else written_out(part)

    @cache
    def size(part: Term) -> int:
        return 1 + sum(map(size, part.args))

    if size(whole := rewrite(term, rule)) > MAX_SIZE:
        raise Rejected(f"written out, a side has more than {MAX_SIZE:,} parts")
    return whole


def _outside(domain: Term) -> Iterator[Alternative]:
    """Ways in which the variable is no member."""
    match domain:
        case Term("filter", (wider, Term("le" | "lt" as op, (lhs, rhs)))):
            yield from _outside(wider)
            yield Alternative(lhs, rhs, _SIGNS[">" if op == "le" else ">="])
        case Term("interval" | "range", (low, high), brackets):
            left, right = brackets or "[]"
            if low is not neg(INFINITY):
                yield Alternative(bound(0), low, _SIGNS["<" if left == "[" else "<="])
            if high is not INFINITY:
                yield Alternative(bound(0), high, _SIGNS[">" if right == "]" else ">="])
