"""A place in a line of tokens, with the errors that can be raised there."""

import unicodedata
from collections.abc import Iterator

from proofcheck.notation.layout import Line
from proofcheck.notation.spelling import is_name
from proofcheck.notation.tree import Call, Expr
from proofcheck.source import InputError, Span

END = ""  # the token after the last

# Everything that reads a tree recurses over it, and must stay inside Python's 1,000 frames.
MAX_NESTING = 60

OPENING, CLOSING = frozenset("([{"), frozenset(")]}")
_LOOKAHEAD = 4  # ends after the last token, so that no peek runs off the list

TRANSPOSES = "a transpose needs a declaration, such as `vector x in R^d` or `matrix A in R^(m×n)`"
DERIVATIVES = "a derivative is written `derivative(EXPRESSION, x)`"

# Signs from other languages, and what to write for them.
_ADVICE = {
    "\\": "LaTeX is not read here",
    "=<": "write `<=`",
    **dict.fromkeys(("=>", "⇒", "⟹"), "write `>=` for a relation, and `assume` for a hypothesis"),
    **dict.fromkeys(("%", "//"), "a comment starts with `#`"),
    "⊤": "a transpose is written `A^T` or `A^⊤`",
    "∂": DERIVATIVES,
    "~": "a draw is declared as in `random X ~ bernoulli(p)`",
}


class Cursor:
    def __init__(self, line: Line) -> None:
        end = line.ends[-1] if line.tokens else line.remarks[0].start
        self.source = line.source
        self.tokens = line.tokens + [END] * _LOOKAHEAD
        self.starts = line.starts + [end] * _LOOKAHEAD
        self.ends = line.ends + [end] * _LOOKAHEAD
        self.at = 0
        self.depth = 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead]

    def take(self) -> str:
        self.at += 1
        return self.tokens[self.at - 1]

    def accept(self, token: str) -> bool:
        if self.tokens[self.at] != token:
            return False
        self.at += 1
        return True

    def accept_all(self, *tokens: str) -> bool:
        if tuple(self.tokens[self.at : self.at + len(tokens)]) != tokens:
            return False
        self.at += len(tokens)
        return True

    def expect(self, token: str, what: str = "") -> None:
        if not self.accept(token):
            raise self.expected(what or f"`{token}`")

    def expect_name(self) -> str:
        if not is_name(self.peek()):
            raise self.expected("a name")
        return self.take()

    def touches(self, ahead: int = 0) -> bool:
        """Whether no space precedes a token."""
        return self.starts[self.at + ahead] == self.ends[self.at + ahead - 1]

    def level(self, first: int) -> Iterator[str]:
        """The tokens from `first` to the end of its bracket, without those in deeper brackets."""
        depth = 0
        for index in range(first, len(self.tokens)):
            token = self.tokens[index]
            depth += (token in OPENING) - (token in CLOSING)
            if depth < 0:
                return
            if depth == 0:
                yield token

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise self.error(f"this is nested past the limit of {MAX_NESTING} levels")

    def since(self, first: int) -> Span:
        """From the token `first` to the last one taken."""
        return tuple.__new__(Span, (self.source, self.starts[first], self.ends[self.at - 1]))  # twice as fast

    def call(self, operator: str, first: int, *args: Expr, given: tuple[Expr, ...] = ()) -> Call:
        """The node for the tokens from `first` to the last one taken."""
        return Call(operator, args, given, span=self.since(first))

    def here(self) -> Span:
        return Span(self.source, self.starts[self.at], self.ends[self.at])

    def error(self, message: str) -> InputError:
        return InputError(message, self.here())

    def expected(self, what: str) -> InputError:
        return self.error(f"expected {what}, found {_describe(self.here().text)}")


def _describe(text: str) -> str:
    if not text:
        return "the end of the line"
    if text in _ADVICE:
        return f"`{text}`: {_ADVICE[text]}"
    if len(text) == 1 and not (text.isascii() and text.isprintable()):
        return f"U+{ord(text):04X} {unicodedata.name(text, 'a control character').lower()}"
    return f"`{text[:40]}`"
