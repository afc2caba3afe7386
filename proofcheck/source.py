"""Places in the user's text, and the errors that point at them."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple


@dataclass(frozen=True)
class Source:
    """A file's name and its text, with "\\n" for line ends."""

    name: str
    text: str = field(repr=False)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of a character, both counted from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line(self, number: int) -> str:
        start = self._line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start : end if end >= 0 else None]


class Span(NamedTuple):
    """The characters `source.text[start:end]`."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def column(self) -> int:
        return self.source.position(self.start)[1]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start <= other.end <= self.end and self.source.name == other.source.name


NOWHERE = Span(Source("", ""), 0, 0)


class InputError(Exception):
    """Text that cannot be read, with its place and what was expected there."""

    def __init__(self, message: str, span: Span = NOWHERE) -> None:
        super().__init__(message, span)
        self.message = message
        self.span = span

    def __str__(self) -> str:
        if self.span == NOWHERE:
            return self.message
        return f"{self.span.source.name}:{self.span.line}:{self.span.column}: {self.message}"


class LimitError(Exception):
    """A job past a stated limit. The message names the limit."""
