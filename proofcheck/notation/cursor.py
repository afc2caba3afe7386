"""A place in a line of tokens, with the errors that can be raised there."""

import unicodedata
from collections.abc import Callable, Iterator
from functools import partial

from proofcheck.notation.layout import Line
from proofcheck.notation.spelling import KEYWORDS, is_name
from proofcheck.notation.tree import Call, Expr, Name, Node
from proofcheck.source import InputError, Source, Span

END = ""  # the token after the last

# Everything that reads a tree recurses over it, and must stay inside Python's 1,000 frames.
MAX_NESTING = 60

OPENING, CLOSING = frozenset("([{"), frozenset(")]}")
_LOOKAHEAD = 4

# Signs from other languages, and what to write for them.
_ADVICE = {
    "\\": "LaTeX is not read here",
    "=<": "write `<=`",
    **dict.fromkeys(("=>", "⇒", "⟹"), "write `>=` for a relation, and `assume` for a hypothesis"),
    **dict.fromkeys(("%", "//"), "a comment starts with `#`"),
    "~": "a draw is declared as in `random X ~ bernoulli(p)`",
}

# A long entropy claim is proved in less time than the usual constructors take to build its tree,
# so the commonest nodes are filled in directly.
_new_span: Callable[[tuple[Source, int, int]], Span] = partial(tuple.__new__, Span)
_set_span, _set_name = vars(Node)["span"].__set__, vars(Name)["name"].__set__
_set_operator, _set_args, _set_given = (vars(Call)[field].__set__ for field in ("operator", "args", "given"))


class Cursor:
    def __init__(self, line: Line) -> None:
        end = line.ends[-1] if line.tokens else line.remarks[0][1].start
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
        return _new_span((self.source, self.starts[first], self.ends[self.at - 1]))

    def call(self, operator: str, first: int, *args: Expr, given: tuple[Expr, ...] = ()) -> Call:
        """The node for the tokens from `first` to the last one taken."""
        node = object.__new__(Call)
        _set_span(node, _new_span((self.source, self.starts[first], self.ends[self.at - 1])))
        _set_operator(node, operator)
        _set_args(node, args)
        _set_given(node, given)
        return node

    def plain_names(self, ends: frozenset[str]) -> list[Expr]:
        """Takes names with commas between them, so long as one of `ends` follows each."""
        source, tokens, at = self.source, self.tokens, self.at
        names: list[Expr] = []
        while tokens[at + 1] in ends and tokens[at][:1].isalpha() and tokens[at] not in KEYWORDS:
            node = object.__new__(Name)
            _set_span(node, _new_span((source, self.starts[at], self.ends[at])))
            _set_name(node, tokens[at])
            names.append(node)
            self.at = at + 1
            if tokens[at + 1] != ",":
                break
            at += 2
        return names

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
