"""Whether a step was only ever put to degenerate models, in which nearly anything holds.

`sqrt(Var[X]) = sqrt(-Var[X])` is true wherever it is defined, since X is then constant. So each quantity
that may collapse gets a goal of its own, "it is never positive where the step is defined", to be refuted.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from proofcheck.core.goals import Context, Goal, Relation, Statement, closed, opened, terms_of
from proofcheck.core.printing import show
from proofcheck.core.terms import (
    BINDERS,
    ERROR,
    ONE,
    TRUE,
    ZERO,
    Term,
    abstract,
    fresh,
    instantiate,
    make,
    sub,
)
from proofcheck.kernel.counterexample import refute
from proofcheck.options import Options
from proofcheck.search.engine import Findings, Search

Binders = list[tuple[Term, Term]]  # fresh variables, each beside its domain


class Spread(NamedTuple):
    """A quantity that is positive somewhere, unless the model is degenerate."""

    term: Term
    over: Binders
    subject: Term
    collapse: str = "is 0"  # what is then said of `subject`

    def __str__(self) -> str:
        return f"{show(self.subject)} {self.collapse}"


def narrowly_defined(goal: Goal, findings: Findings, options: Options) -> str:
    """Says so, if the sides are defined only in degenerate models, though the assumptions allow others."""
    if not findings.partial:
        return ""
    probe = _Probe(goal, findings, options)
    needed = goal.context.needs(terms_of(goal.statement))
    for spread in (*_names(goal.context, needed), *_operands(goal.context, needed, probe.sides)):
        if probe.has_collapsed(spread, goal.context):
            return f"both sides seem to be defined only where {spread}"
    return ""


def narrowly_tested(
    goal: Goal, findings: Findings, options: Options, proves: Callable[[Goal], object]
) -> str:
    """Says so, if some assumptions were met only in degenerate models, and nothing `proves` they must be."""
    if not (lucky := findings.by_luck):
        return ""
    probe, context = _Probe(goal, findings, options), goal.context
    others = Context(context.declarations, tuple(each for each in context.assumptions if each not in lucky))
    needed = context.needs(term for each in (goal.statement, *lucky) for term in terms_of(each))
    for spread in (*_names(context, needed), *_equated(lucky)):
        signed = spread.term.args[0] if spread.term.op == "abs" else spread.term
        vanishing = Goal(context, probe.statement("=", signed, spread.over))
        if probe.has_collapsed(spread, others, unless=partial(proves, vanishing)):
            return f"the only models found to meet the assumptions are those in which {spread}"
    return ""


class _Probe:
    def __init__(self, goal: Goal, findings: Findings, options: Options) -> None:
        self.context, self.options = goal.context, replace(options, explain=False, budget=None)
        self.models = list(filter(None, [findings.find_fullest(), findings.admitted]))
        self.over = opened(goal.statement.over)
        self.sides = [
            instantiate(side, *dict(self.over)) for side in (goal.statement.lhs, goal.statement.rhs)
        ]

    def has_collapsed(self, spread: Spread, wider: Context, unless: Callable[[], object] = bool) -> bool:
        """Whether it is never positive where the step is defined, yet not always 0 in a `wider` context."""
        defined = make("and", *(make("eq", side, side) for side in self.sides))
        never = self.statement("<=", make("if", defined, spread.term, ERROR), spread.over)
        goal = Goal(self.context, never)
        if self._fails(goal) or unless():
            return False
        varies = self._fails(Goal(wider, self.statement("=", spread.term, spread.over)))
        return varies and not self._fails(goal, thorough=True)

    def statement(self, relation: Relation, term: Term, inner: Binders) -> Statement:
        over = [*self.over, *inner]
        return Statement(relation, abstract(term, *dict(over)), ZERO, closed(over))

    def _fails(self, goal: Goal, thorough: bool = False) -> bool:
        if any(refute(goal, model) for model in self.models):
            return True
        search = Search(goal, self.options)
        if refutation := (search.finish() if thorough else search.glance()).refutation:
            self.models.insert(0, refutation.model)
        return refutation is not None


def _names(context: Context, needed: set[str]) -> Iterator[Spread]:
    for each in (each for name, each in context.declarations.items() if name in needed):
        indices = opened(each.indices)
        member = instantiate(each.member, *dict(indices))
        if each.kind in ("random", "draw"):
            yield Spread(make("entropy", member, TRUE), indices, member, "is constant")
        elif each.kind == "set":
            yield Spread(sub(make("sum", member, ONE), ONE), indices, member, "has one member")
        elif each.kind in ("value", "integer"):
            yield Spread(make("abs", member), indices, member)


def _equated(assumptions: tuple[Statement, ...]) -> Iterator[Spread]:
    """Two quantities are most easily equal by both being 0."""
    for each in assumptions:
        if each.relation == "=" and "num" not in (each.lhs.op, each.rhs.op):
            over = opened(each.over)
            side = instantiate(each.lhs, *dict(over))
            yield Spread(make("abs", side), over, side)


def _operands(context: Context, needed: set[str], sides: list[Term]) -> Iterator[Spread]:
    """Of each root and logarithm, in the sides and in the definitions that they need."""
    waiting: list[tuple[Term, Binders]] = [(side, []) for side in sides]
    for name, each in context.declarations.items():
        if name in needed and each.kind == "let" and each.body:
            indices = opened(each.indices)
            waiting.append((instantiate(each.body, *dict(indices)), indices))
    seen = set()
    while waiting:
        term, over = waiting.pop()
        if term in seen:
            continue
        seen.add(term)
        match term:
            case Term("log", (operand,)) if operand.op != "num":
                yield Spread(operand, over, operand, "is not positive")
            case Term("pow", (operand, Term("num", _, exponent))) if exponent % 1 and operand.op != "num":
                yield Spread(operand, over, operand)
        if term.op not in BINDERS:
            waiting += [(arg, over) for arg in term.args]
        elif term.op not in ("sup", "inf"):  # which range only over the points where they are defined
            domain, variable = make("support", term.args[0]) if term.op == "at" else term.args[0], fresh()
            waiting.append((instantiate(term.args[1], variable), [*over, (variable, domain)]))
