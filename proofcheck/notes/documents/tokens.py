"""TeX's tokens, each with its place in the user's file."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, repeat
from typing import NamedTuple

from proofcheck.source import InputError, Source, Span

MAX_PASSES = 50  # over each token, on average. An argument is read again for each command that it stands in.

PARAGRAPH = "\\par"
END_OF_FILE = "\\end of file"
UNCLOSED = "\\unclosed verbatim"  # stands for one that runs to the end of its file
VERBATIM = (
    "verbatim|[BL]?Verbatim|SaveVerbatim|(?:sp|semi|boxed)verbatim|verbatimtab|lstlisting|minted|tcblisting|"
    "comment|filecontents|alltt|pycode|pyverbatim|pyconsole|luacode|sagesilent|sageblock|Sinput|Soutput|"
    "Highlighting|CCSXML|asy"
)
_TOKEN = re.compile(
    rf"""[a-zA-Z]+
      |(?P<verbatim>\\begin[ ]?\{{(?P<name>(?:{VERBATIM})\*?)\}}(?!\}})
              .*?(?:\\end[ ]?\{{(?P=name)\}}|(?P<unclosed>\Z))
          |\\(?:(?:[vV]erb|spverb|lstinline|mint(?:inline)?)\*?(?:\[[^]\n]{{0,200}}\])?
                (?:(?<=[t\]e])\{{\w+\}}(?=[{{|!+]))?|url|path(?=[|{{])|nolinkurl|href)
              (?:\{{(?:[^{{}}\n]|\{{[^{{}}\n]*\}}){{0,500}}\}}
                |(?P<mark>[^a-zA-Z\s{{}}\[\\@])[^\n]{{0,500}}?(?P=mark)))
      |\\[a-zA-Z@]+|\\.
      |%[^\n]*(?:\n(?![^\S\n]*\n)[^\S\n]*)?
      |(?P<paragraph>[^\S\n]*\n[^\S\n]*\n\s*)|(?P<space>\s+)
      |\#{{1,16}}[1-9]|.""",
    re.VERBOSE | re.DOTALL,
)
_STANDS_FOR: dict[str | None, str] = {"verbatim": " ", "paragraph": PARAGRAPH, "space": " "}


class Token(NamedTuple):
    """A command, a run of letters, a comment, a space or one other character."""

    text: str
    source: Source
    start: int
    end: int

    @property
    def span(self) -> Span:
        return Span(self.source, self.start, self.end)

    def saying(self, text: str) -> "Token":
        return Token(text, self.source, self.start, self.end)

    def cut(self, length: int) -> tuple["Token", "Token"]:
        """Its first characters, and the rest. What a macro made keeps the place of the macro."""
        text, source, start, end = self
        if end - start != len(text):
            return self.saying(text[:length]), self.saying(text[length:])
        middle = start + length
        return Token(text[:length], source, start, middle), Token(text[length:], source, middle, end)


class Text(NamedTuple):
    """Characters, and where in the file each one starts. The two differ in a notebook's JSON."""

    characters: str
    source: Source
    offsets: Sequence[int]

    @classmethod
    def of(cls, source: Source) -> "Text":
        return cls(source.text, source, range(len(source.text) + 1))

    def span(self, start: int, end: int) -> Span:
        return Span(self.source, self.offsets[start], self.offsets[end])

    def tokens(self, start: int = 0, end: int | None = None) -> list[Token]:
        """A book has a million, so the loops are the built-in ones. Tokens leave no gaps between them."""
        matches = _TOKEN.finditer(self.characters, start, len(self.characters) if end is None else end)
        written = list(map(re.Match.group, matches))
        places = list(map(self.offsets.__getitem__, accumulate(map(len, written), initial=start)))
        fields = zip(map(_stands_for, written), repeat(self.source), places, places[1:])
        return list(map(tuple.__new__, repeat(Token), fields))


@lru_cache(maxsize=4096)
def _stands_for(text: str) -> str:
    match = _TOKEN.match(text)
    if match and match["unclosed"] is not None and "\n" in text:
        return UNCLOSED
    return _STANDS_FOR.get(match and match.lastgroup, text)


def listed(text: str) -> frozenset[str]:
    """The words or commands of a table that is written as text."""
    return frozenset(text.split())


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


def braced(tokens: list[Token], place: Token) -> list[Token]:
    return [place.saying("{"), *tokens, (tokens[-1] if tokens else place).saying("}")]


def split(tokens: list[Token], separator: str) -> list[list[Token]]:
    """The parts between the separators that stand outside braces."""
    stream, parts = Stream(tokens), []
    while stream.peek():
        parts.append(stream.until(separator, paragraphs=True))
    return parts


class Stream:
    """Tokens still to be read, and the ways in which TeX takes arguments from them."""

    def __init__(self, tokens: Sequence[Token] = ()) -> None:
        self.pending = list(reversed(tokens))
        self.last: Token | None = None  # the last that an argument took, or its closing brace
        self._spare = MAX_PASSES * len(tokens)

    def push(self, tokens: Sequence[Token]) -> None:
        self._spare -= len(tokens)
        if self._spare < 0 and tokens:
            raise InputError(
                f"this is past the limit of {MAX_PASSES} arguments inside one another", tokens[0].span
            )
        self.pending.extend(reversed(tokens))

    def complain(self, message: str, token: Token) -> None:
        """Only a stream that reads files has anyone to tell."""

    def peek(self) -> str:
        """The next text after any spaces and comments, which stay; empty at the end."""
        for token in reversed(self.pending):
            if token.text != " " and token.text[0] != "%":
                return token.text
        return ""

    def next(self) -> Token | None:
        while self.pending:
            token = self.pending.pop()
            if token.text != " " and token.text[0] != "%":
                return token
        return None

    def plain(self) -> list[Token]:
        """All up to the next token that means something to TeX."""
        pending, tokens = self.pending, []
        while pending and pending[-1].text[0] not in "\\$%{}~":
            tokens.append(pending.pop())
        return tokens

    def take(self, text: str) -> bool:
        return self.peek() == text and self.next() is not None

    def until(self, closer: str, *, paragraphs: bool = False) -> list[Token]:
        """All before the next `closer` outside braces. If it is missing, the rest of the paragraph."""
        tokens: list[Token] = []
        depth = 0
        stops = (END_OF_FILE,) if paragraphs else (END_OF_FILE, PARAGRAPH)
        while self.pending and self.pending[-1].text not in stops:
            token = self.last = self.pending.pop()
            if token.text == closer and depth <= 0:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        if paragraphs and tokens and self.peek() == END_OF_FILE:
            self.complain("this argument is never closed, so the rest of its file is not checked", tokens[0])
        return tokens

    def argument(self, *, paragraphs: bool = False) -> list[Token]:
        """A group without its braces, or one character or command."""
        if self.peek() in ("}", PARAGRAPH):
            return []
        return self.until("}", paragraphs=paragraphs) if self.take("{") else self.single()

    def single(self) -> list[Token]:
        """One character or command."""
        if self.peek() == END_OF_FILE or (token := self.next()) is None:
            return []
        if len(token.text) > 1 and token.text.isalpha():
            token, rest = token.cut(1)
            self.pending.append(rest)
        self.last = token
        return [token]

    def environment(self, name: str) -> list[Token] | None:
        """All before `\\end{name}`, unexpanded. If the file ends first, None."""
        tokens: list[Token] = []
        while self.pending and self.pending[-1].text != END_OF_FILE:
            token = self.last = self.pending.pop()
            if token.text == "\\end" and self.peek() == "{":
                if spelled(inner := self.argument()) == name:
                    return tokens
                tokens += [token, *braced(inner, token)]
            else:
                tokens.append(token)
        return None

    def optional(self, opener: str = "[", closer: str = "]") -> list[Token] | None:
        return self.until(closer) if self.take(opener) else None
