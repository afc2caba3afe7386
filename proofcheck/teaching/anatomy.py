"""A false step taken apart: the value of each of its terms in the counterexample."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from proofcheck.core.elaborate import elaborate
from proofcheck.core.statements import statement
from proofcheck.examples import approximation
from proofcheck.kernel import storage
from proofcheck.kernel.counterexample import inspect
from proofcheck.kernel.grounds import Rejected
from proofcheck.models.reals import Undecided
from proofcheck.notation import to_text
from proofcheck.notation.spelling import RELATIONS
from proofcheck.notation.tree import Call, Claim, Comprehension, Expr, Generator, Number
from proofcheck.results import Example
from proofcheck.source import InputError, LimitError
from proofcheck.teaching.sites import ARITHMETIC, FUNCTIONS, is_call

MAX_PARTS = 12  # of one side; a longer table explains nothing


class Part(NamedTuple):
    side: int  # 0 for the left
    term: str
    at: str  # the indices, for one term of a sum
    exact: str
    approximate: float | None


def term_by_term(claim: Claim, example: Example) -> list[Part]:
    """For a claim of one step, at the indices and the outcome where the example takes its sides."""
    meaning, formula = elaborate(claim), claim.steps[0].formula
    if formula.operator not in RELATIONS:
        return []
    evaluator, points = inspect(meaning.steps[0], storage.decode(example.model))
    point = next(
        (each for each in points if (str(each.lhs), str(each.rhs)) == (example.lhs, example.rhs)), None
    )
    if point is None:
        raise Rejected("the example is not one of this claim")

    def values(side: int, term: Expr, over: tuple[Generator, ...]) -> Iterator[Part]:
        itself = Call("=", (term, term))
        for env, table, _, live in evaluator.cases(statement(meaning.scope, itself, claim.over + over, term)):
            own, outer = env[: len(over)], env[len(over) :]  # the innermost index comes first
            if outer != point.env or not point.outcome.keys() >= set(table.axes):
                continue
            cell = (*(point.outcome[axis] for axis in table.axes), 0)
            if live.data[cell]:
                at = ", ".join(f"{each.name} = {x}" for each, x in zip(over, reversed(own), strict=True))
                yield Part(side, to_text(term), at, str(table.data[cell]), approximation(table.data[cell]))

    parts: list[Part] = []
    for side, whole in enumerate(formula.args):
        with suppress(InputError, LimitError, Undecided):
            found = [part for term, over in _terms(whole) for part in values(side, term, over)]
            parts += found if len(found) <= MAX_PARTS else []
    return parts


def _terms(side: Expr) -> list[tuple[Expr, tuple[Generator, ...]]]:
    """What is added up, or else the quantities that the arithmetic is on."""
    match side:
        case Call("+", terms):
            return [(term, ()) for term in terms if not isinstance(term, Number)]
        case Call("sum" | "prod" | "min" | "max", (Comprehension(body, over),)):
            return [(body, over)]
        case Call("neg", (Call("sum", (Comprehension(body, over),)),)):
            return [(Call("neg", (body,)), over)]
    return [(each, ()) for each in dict.fromkeys(_quantities(side)) if each != side]


def _quantities(node: Expr) -> Iterator[Expr]:
    if isinstance(node, Call) and is_call(node, *ARITHMETIC, *FUNCTIONS):
        for operand in node.args:
            yield from _quantities(operand)
    elif not isinstance(node, Number):
        yield node
