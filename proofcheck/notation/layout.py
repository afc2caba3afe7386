"""Text to tokens, grouped into logical lines."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from proofcheck.notation.spelling import KEYWORDS, ORDERS, RAISED, SIGNS, is_name, opening, spell
from proofcheck.source import Source, Span

_NOT_LETTERS = RAISED + "¼-¾⅐-⅞"  # which `\w` would take into a name
_SQUARED = r"(?:\^?2|²)?"
_TOKEN = re.compile(
    rf"""(
      [,()\[\];+] | [A-Za-z][A-Za-z0-9]*+(?=[ ,()])   # the commonest, first
    | _\|_
    | [^\W\d{_NOT_LETTERS}] (?:[^\W{_NOT_LETTERS}]|[\u0300-\u036f])*+ ['′’″]*+ (?:[∗⋆](?=[(\[]))?
    | (?:[0-9]+(?:\.(?!\.)[0-9]*)? | \.[0-9]+) (?:[eE][-+]?[0-9]+)?
    | [<>]=_psd\b | <-> | --> | [-−]> | [<>=!:]= | =[<>] | \*\* | // | \.\.\.? | ⊥⊥ | && | [{RAISED}]+
    | \|\| (?=(?:[^|]*+\|\|)?{_SQUARED}_F\b)   # the two ends of ||M||_F; any other bar stands alone
    | [^\s\u200b\u2060-\u2064\ufeff]           # invisible characters count as spaces
    )""",
    re.VERBOSE,
)
_REMARK = re.compile(r"(?<![\w'])(?:by|expect)(?!\S)")

_INFIX = ORDERS | {"+", "-", "*", "/", "^", "->", "and", "or"}
_OPENS_CONTINUATION = _INFIX | {"for", "if"}
_AWAITS_CONTINUATION = _INFIX | {","}
_BEFORE_OPERAND = _AWAITS_CONTINUATION | KEYWORDS | {"(", "[", "{", "assume"}
_LONGEST_PRODUCT = 200  # tokens in `<x, y>`

TAB_WIDTH = 8


@dataclass(slots=True)
class Line:
    """A logical line. `remarks` holds each `by ...` or `expect ...`."""

    source: Source
    indent: int
    tokens: list[str]
    starts: list[int]
    ends: list[int]
    remarks: list[Span] = field(default_factory=list)

    def extend(self, other: "Line") -> None:
        self.remarks += other.remarks
        self.tokens += other.tokens
        self.starts += other.starts
        self.ends += other.ends


def tokenize(span: Span, *, lowered: bool = False) -> Line:
    """An exponent such as `ⁿ⁻¹` is one token, which starts with `^`. It is read again, `lowered`."""
    text = unicodedata.normalize("NFKC", span.text) if lowered else span.text
    pieces = _TOKEN.split(text)  # gaps and tokens, in turn
    offsets = list(accumulate(map(len, pieces), initial=span.start))
    tokens = pieces[1::2]
    tokens = list(map(SIGNS.get, tokens, tokens))
    if not text.isascii():
        tokens = [f"^{token}" if token[0] in RAISED else spell(token) for token in tokens]
    line = Line(span.source, len(pieces[0].expandtabs(TAB_WIDTH)), tokens, offsets[1:-1:2], offsets[2::2])
    if "<" in tokens and ">" in tokens:
        _mark_inner_products(line)
    return line


def _mark_inner_products(line: Line) -> None:
    """`<x, y>` is one where no operand comes before it, or where it is spaced as no two relations are."""
    tokens = line.tokens
    for first in reversed([index for index, token in enumerate(tokens) if token == "<"]):
        depth, commas = 0, 0
        for last in range(first + 1, min(len(tokens), first + _LONGEST_PRODUCT)):
            depth += (tokens[last] in "([{⟨") - (tokens[last] in ")]}⟩")
            commas += not depth and tokens[last] == ","
            if depth < 0 or (not depth and (tokens[last] in ORDERS or tokens[last] in KEYWORDS)):
                break
        is_free = not first or tokens[first - 1] in _BEFORE_OPERAND
        if commas == 1 and tokens[last] == ">" and not depth:
            hugs = line.ends[first] == line.starts[first + 1] and line.ends[last - 1] == line.starts[last]
            if is_free or (hugs and (line.ends[first - 1] < line.starts[first] or _is_factor(tokens, first))):
                tokens[first], tokens[last] = "⟨", "⟩"


def _is_factor(tokens: list[str], first: int) -> bool:
    """As in `2<x, y>` and `|<x, y>|`, unless it is an assumption, as in `assume 0<x, y>0`."""
    return not {"assume", "if"} & set(tokens[:first]) and not {"Pr", "P", "E", "ind"} & set(tokens[:first])


def logical_lines(span: Span) -> list[Line]:
    """Joins each line to the one before if a bracket is open, or an operator stands between them."""
    lines: list[Line] = []
    open_brackets = 0
    for line in _physical_lines(span):
        if lines and (open_brackets > 0 or _continues(lines[-1], line)):
            lines[-1].extend(line)
        else:
            lines.append(line)
            open_brackets = 0
        if line.tokens:
            text = span.source.text[line.starts[0] : line.ends[-1]]
            open_brackets += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
    return lines


def _physical_lines(span: Span) -> Iterator[Line]:
    start = span.start
    for text in span.text.split("\n"):
        code = text.partition("#")[0].rstrip()
        remark = _REMARK.search(code)
        end = start + (remark.start() if remark else len(code))
        line = tokenize(Span(span.source, start, end))
        if remark:
            line.remarks.append(Span(span.source, end, start + len(code)))
        if line.tokens or remark:
            yield line
        start += len(text) + 1


def _continues(before: Line, line: Line) -> bool:
    if not before.tokens or not line.tokens:
        return True
    first, last = line.tokens[0], before.tokens[-1]
    if last in _AWAITS_CONTINUATION and not _ends_in_starred_name(before):
        return True
    if first == "for" and line.tokens[-1] == ":":
        return False
    if first == "-" and opening(before.tokens):
        # A chain may open with a minus sign, so only a deeper line continues a premise.
        return line.indent > before.indent and last != ":"
    return first in _OPENS_CONTINUATION


def _ends_in_starred_name(line: Line) -> bool:
    if len(line.tokens) < 2 or line.tokens[-1] != "*" or line.ends[-2] != line.starts[-1]:
        return False
    return is_name(line.tokens[-2]) or line.tokens[-2] == "^"
