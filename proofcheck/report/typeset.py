"""Claims laid out as lines of LaTeX, for the HTML report and for problem sets."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from itertools import takewhile
from typing import NamedTuple

from markupsafe import Markup

from proofcheck.notation import parse_claim, parse_expression, to_latex
from proofcheck.notation.tree import Call, Claim, Expr, Name, Node
from proofcheck.report.mathml import mathml
from proofcheck.results import ClaimResult, StepResult
from proofcheck.source import InputError, LimitError

_KEYWORD = re.compile(r"[a-z]{3,} (?!in )\w")  # as in `set S`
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


@lru_cache(maxsize=4096)
def latex_of(text: str, given: tuple[str, ...] | None = None) -> str | None:
    """A name, a number, a step or a premise from a result, if it is in the notation.

    The premises that are `given` decide such things as whether `X^T` is a power or a transpose.
    """
    parsers: list[Callable[[str], Node]] = [parse_expression]
    if _KEYWORD.match(text):  # which an expression would take for a factor
        before = takewhile(text.__ne__, given or ())
        parsers = [_premise, partial(_premise, before=before)]
    elif given is not None:
        parsers = [partial(parse_claim, assume=given), parse_claim, parse_expression]
    for parse in parsers:
        with suppress(InputError, LimitError):
            return to_latex(parse(text))
    return None


def _premise(text: str, before: Iterable[str] = ()) -> Node:
    return parse_claim("0 = 0", [*before, text]).premises[-1]


def formula(text: str, given: tuple[str, ...] | None = None, display: bool = False) -> Markup:
    """Typeset if it can be, and else as it is."""
    latex = latex_of(text, given)
    return mathml(latex, display) if latex else Markup("<code>{}</code>").format(text)


def as_read(result: ClaimResult, *steps: StepResult) -> Claim | None:
    """Some steps of a result as a claim again, unless they were never read into the notation."""
    try:
        claims = [parse_claim(step.reading, step.premises or result.premises) for step in steps]
    except (InputError, LimitError):
        return None
    chain = tuple(step for claim in claims for step in claim.steps)
    return replace(claims[-1], name=result.name, steps=chain, title=result.title, span=result.span)
