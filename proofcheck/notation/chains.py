"""The grammar of a chain of relations, with each step's `by` and `expect`."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from proofcheck.notation.cursor import END
from proofcheck.notation.layout import Line
from proofcheck.notation.premises import Premises
from proofcheck.notation.reasons import with_reason
from proofcheck.notation.spelling import ORDERS
from proofcheck.notation.tree import Call, Claim, Expectation, Expr, Generator, Step
from proofcheck.source import InputError, Span

EXPECTATIONS: dict[str, Expectation] = {"refuted": "refuted", "proved": "proved"}

_PUNCTUATION = frozenset(",.;")  # of the sentence that a formula was copied from
_EXPECTATION = re.compile(r"\bexpect\s+(\w+)$")


class Chain(NamedTuple):
    steps: tuple[Step, ...]
    over: tuple[Generator, ...]
    hypotheses: tuple[Expr, ...]  # after an `if` that has no `for`


def read_chain(line: Line, citable: Mapping[str, Claim]) -> Chain:
    parser = _Chains(line)
    steps = parser.steps()
    hypotheses = parser.conditions() if parser.accept("if") else ()
    parser.expect(END, "an operator, a relation or the end of the line")
    starts = [step.span.start for step in steps]
    for remark in line.remarks:
        index = bisect_left(starts, remark.start) - 1
        if index < 0:
            raise InputError("expected a relation before this: a remark ends the line of its step", remark)
        steps[index] = _remarked(steps[index], remark, citable)
    return Chain(tuple(steps), parser.over, tuple(hypotheses))


class _Chains(Premises):
    over: tuple[Generator, ...] = ()

    def steps(self) -> list[Step]:
        if "⊥" in self.tokens and "if" not in self.tokens[: self.tokens.index("⊥")]:
            return self._statement(self.shorthand("⊥"))
        left, first = self.sum(), 0
        if self.peek() == "->":
            return self._statement(self.markov_chain(0, left))
        if isinstance(left, Call) and left.operator == "independent":
            return self._statement(left)
        if self.peek() not in ORDERS:
            raise self.expected("a relation such as `=` or `<=`")
        steps: list[Step] = []
        while self.peek() in ORDERS:
            self.refuse_factorial(left)
            sign, relation = self.at, self.take()
            right = self.sum()
            steps.append(Step(self.call(relation, first, left, right), span=self.since(sign)))
            left, first = right, sign + 1
            if self.peek() in _PUNCTUATION and self.peek(1) in (*ORDERS, "for", "if", END):
                self.at += 1
            if over := self.generators():
                if self.over not in ((), over):
                    raise InputError("expected one `for` for the whole chain", over[0].span)
                self.over = over
        return steps

    def _statement(self, formula: Call) -> list[Step]:
        self.over = self.generators()
        return [Step(formula, span=formula.span)]


def _remarked(step: Step, remark: Span, citable: Mapping[str, Claim]) -> Step:
    text = remark.text
    expectation = _EXPECTATION.search(text)
    if expectation and expectation[1] in EXPECTATIONS:
        step = replace(step, expect=EXPECTATIONS[expectation[1]])
        text = text[: expectation.start()].rstrip()
    if not text:
        return step
    if not text.startswith("by"):
        # `expect refuted by REASON` has its two parts the other way round.
        if not (leading := re.match(r"expect\s+(refuted|proved)\s+(?=by\s)", text)):
            raise InputError("expected `expect refuted` or `expect proved`", remark)
        step = replace(step, expect=EXPECTATIONS[leading[1]])
        return _remarked(step, remark._replace(start=remark.start + leading.end()), citable)
    return with_reason(step, Span(remark.source, remark.start + len("by"), remark.start + len(text)), citable)
