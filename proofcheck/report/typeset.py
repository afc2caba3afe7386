"""Claims laid out as lines of LaTeX, for the HTML report and for problem sets."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from proofcheck.notation import parse_claim, parse_expression, to_latex
from proofcheck.notation.tree import Call, Claim, Expr, Name
from proofcheck.results import ClaimResult, StepResult
from proofcheck.source import InputError

BLANK = Name("x")  # stands for an operand, so that the printer gives what goes around it


class Line(NamedTuple):
    """One step. Its sides come in pieces, between which a narrow page may break the line."""

    left: list[str]  # empty if the step goes on from the line before
    right: list[str]  # from the relation on


def lines(claim: Claim, after: Claim | None = None) -> list[Line]:
    """`after` holds the steps that come before, if any do."""
    found = []
    previous = after.steps[-1].formula.args[-1] if after else None
    for step in claim.steps:
        formula = step.formula
        if formula.operator in ("independent", "->"):
            found.append(Line([], [to_latex(formula)]))
            continue
        left, right = formula.args
        first, *rest = _pieces(right)
        sign = _after_blank(replace(formula, args=(BLANK, BLANK))).removesuffix(BLANK.name)
        found.append(Line([] if left == previous else _pieces(left), [f"{sign} {first}", *rest]))
        previous = right
    if claim.over:
        found[-1].right.append(r"\quad \forall " + ", ".join(map(to_latex, claim.over)))
    return found


def _pieces(side: Expr) -> list[str]:
    if not (isinstance(side, Call) and side.operator == "+"):
        return [to_latex(side)]
    return [to_latex(Call("+", side.args[:1])), *(_after_blank(Call("+", (BLANK, t))) for t in side.args[1:])]


def _after_blank(node: Call) -> str:
    """The empty group keeps the space that TeX puts around a sign between two operands."""
    return "{}" + to_latex(node).removeprefix(BLANK.name)


@lru_cache(maxsize=1024)
def latex_of(text: str) -> str | None:
    """A name, a number or a formula from a result, if it is in the notation."""
    try:
        return to_latex(parse_expression(text))
    except InputError:
        return None


def as_read(result: ClaimResult, *steps: StepResult) -> Claim | None:
    """Some steps of a result as a claim again, unless they were never read into the notation."""
    try:
        claims = [parse_claim(step.reading, result.premises) for step in steps]
    except InputError:
        return None
    chain = tuple(step for claim in claims for step in claim.steps)
    return replace(claims[-1], name=result.name, steps=chain, title=result.title, span=result.span)
