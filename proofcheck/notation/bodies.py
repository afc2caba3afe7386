"""What stands under a header: premises, `for` blocks, and one chain."""

from collections import deque
from collections.abc import Mapping
from difflib import get_close_matches
from enum import Enum, auto

from proofcheck.notation.chains import read_chain
from proofcheck.notation.cursor import END, MAX_NESTING
from proofcheck.notation.layout import Line, logical_lines
from proofcheck.notation.premises import Premises
from proofcheck.notation.spelling import PREMISE_WORDS, is_name, opening
from proofcheck.notation.tree import Assume, Claim, Generator, Loop, Premise, Step
from proofcheck.source import InputError, Span


class Form(Enum):
    HEADED = auto()
    BARE = auto()  # with no header, a claim about entropies may be followed by constraints, as in ITIP
    ASSUMED = auto()  # with no chain, a line that has no keyword is an assumption


class Body:
    def __init__(self, span: Span, citable: Mapping[str, Claim], form: Form) -> None:
        self._lines = deque(logical_lines(span))
        self._citable = citable
        self._form = form
        self._assumes = form is Form.ASSUMED  # whether a line with no keyword is now an assumption
        self.tokens = set[str]().union(*(line.tokens for line in self._lines))
        self.steps: tuple[Step, ...] = ()
        self.over: tuple[Generator, ...] = ()
        self.premises = self._block(-1, ())

    def _block(self, indent: int, over: tuple[Generator, ...]) -> tuple[Premise, ...]:
        premises: list[Premise] = []
        while self._lines and self._lines[0].indent > indent:
            line = self._lines.popleft()
            word = opening(line.tokens)
            if self.steps:
                self._check_late(line, bool(word))
            if word == "for":
                premises += self._loop(line, over)
            elif word or self._assumes:
                premises += _premises(line)
            else:
                premises += self._chain(line, over)
        return tuple(premises)

    def _check_late(self, line: Line, is_premise: bool) -> None:
        if is_premise and self._form is Form.HEADED:
            raise Premises(line).error("declarations and assumptions come before the chain")
        if not is_premise and not self._assumes:
            message = "a claim has one chain: open this line with a relation, or start a new `claim`"
            raise InputError(message, Premises(line).here())

    def _loop(self, line: Line, outer: tuple[Generator, ...]) -> tuple[Premise, ...]:
        parser = Premises(line)
        over = parser.generators()
        parser.expect(":")
        span = parser.since(0)
        parser.expect(END, "the end of the line")
        if len(outer + over) > MAX_NESTING:
            raise InputError(f"this is nested past the limit of {MAX_NESTING} levels", span)
        if not self._lines or self._lines[0].indent <= line.indent:
            raise InputError("expected indented lines under this `for`", span)
        body = self._block(line.indent, outer + over)
        for generator in reversed(over if body else ()):
            body = (Loop(generator, body, span=span),)
        return body

    def _chain(self, line: Line, outer: tuple[Generator, ...]) -> list[Assume]:
        word, following = [*line.tokens, END, END][:2]
        # Otherwise `asume x > 0` would be a claim about the product of `asume` and `x`.
        if len(word) > 2 and is_name(word) and is_name(following):
            for meant in get_close_matches(word.lower(), [*PREMISE_WORDS, "claim", "setting"], 1, 0.8):
                raise Premises(line).error(f"`{word}` is not a keyword: did you mean `{meant}`?")
        self._assumes = self._form is Form.BARE and not {"H", "I"}.isdisjoint(line.tokens)
        self.steps, over, hypotheses = read_chain(line, self._citable)
        self.over = outer + over
        if hypotheses and self.over:
            raise InputError("expected this `if` directly after the `for`'s set", hypotheses[0].span)
        return [Assume(hypothesis, span=hypothesis.span) for hypothesis in hypotheses]


def _premises(line: Line) -> list[Premise]:
    if line.remarks:
        raise InputError("`by` and `expect` belong to the steps of a chain", line.remarks[0])
    return [*Premises(line).premises()]
