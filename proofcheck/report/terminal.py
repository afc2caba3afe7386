"""Layout for a terminal: colours, labelled rows, tables and quoted source lines."""

import os
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise, takewhile
from operator import eq
from shutil import get_terminal_size

from click import style

from proofcheck.report.wording import MARKS
from proofcheck.results import Verdict
from proofcheck.source import Span

COLOURS = {
    Verdict.PROVED: "green",
    Verdict.TESTED: "cyan",
    Verdict.REFUTED: "red",
    Verdict.CONDITIONAL: "yellow",
    Verdict.SKIPPED: "magenta",
}
# Narrower on a narrow terminal. In a file or a pipe it is fixed, so that one input gives one text.
WIDTH = max(60, min(100, get_terminal_size().columns)) if os.isatty(1) else 100
LABEL_WIDTH = 12  # fits the longest label
TEXT_WIDTH = WIDTH - LABEL_WIDTH - 2
TIE = "\N{NO-BREAK SPACE}"  # stands for a space at which no line is wrapped
JOINT = re.compile(r" (?:[<>!]?=|[<>+-]|for) ")
QUOTED_LINES = 4  # of one span: enough to recognise it
QUOTED_COLUMNS = WIDTH - 12  # of one line, since a paragraph of notes may be a single line
CONTEXT_COLUMNS = 24  # kept before a span when its line is cut
# A user's text must not steer the terminal, and a tab must be as wide as the space under it.
CONTROLS = dict.fromkeys(chain(range(32), range(127, 160)), "�") | {ord("\t"): " ", ord("\n"): " "}


def plain(text: str) -> str:
    return text.translate(CONTROLS)


def dim(text: str) -> str:
    return text and style(plain(text), dim=True)


def bold(text: str) -> str:
    return style(plain(text), bold=True)


def badge(verdict: Verdict, width: int = 0) -> str:
    return style(f"{MARKS[verdict]} {verdict:{width}}", fg=COLOURS[verdict], bold=True)


def columns(text: str) -> int:
    """How wide a terminal draws the text."""
    drawn = (char for char in text if not unicodedata.combining(char))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in drawn)


def row(label: str, *texts: str) -> list[str]:
    """A label, and beside it each text on a line of its own, wrapped at spaces."""
    hang = "  " if len(list(filter(None, texts))) > 1 else ""
    wrapper = textwrap.TextWrapper(
        TEXT_WIDTH, subsequent_indent=hang, break_long_words=False, break_on_hyphens=False
    )
    return labelled(label, [line.replace(TIE, " ") for text in texts for line in wrapper.wrap(plain(text))])


def labelled(label: str, lines: Iterable[str]) -> list[str]:
    return [
        f"  {dim(label.ljust(LABEL_WIDTH)) if n == 0 else ' ' * LABEL_WIDTH}{line}"
        for n, line in enumerate(lines)
    ]


def listed(items: Iterable[str], separator: str = ", ") -> str:
    """For `row`, which then wraps between the items, and within one only if it is too long for a line."""
    return separator.join(item if len(item) > TEXT_WIDTH else item.replace(" ", TIE) for item in items)


def breakable(formula: str) -> str:
    """For `row`, which then wraps it before a relation or a term, outside all brackets."""
    depths = list(accumulate((char in "([{") - (char in ")]}") for char in formula))
    cuts = [match.start() for match in JOINT.finditer(formula) if depths[match.start()] == 0]
    return listed((formula[start:end].strip() for start, end in pairwise([0, *cuts, len(formula)])), " ")


def changed(old: str, new: str, width: int) -> str:
    """`new`, with the words that differ from `old` in bold. What is shared is cut short to fit."""
    before, after = (re.findall(r"\w+|\W", text) for text in (old, new))
    start = shared(before, after)
    end = len(after) - shared(before[start:][::-1], after[start:][::-1])
    head, middle, tail = ("".join(words) for words in (after[:start], after[start:end], after[end:]))
    room = max(width - len(middle), 2 * CONTEXT_COLUMNS)
    if len(head) > (keep := max(room - len(tail), room // 2)):
        head = "… " + head[-keep:].split(" ", 1)[-1]
    if len(tail) > (keep := max(room - len(head), room // 2)):
        tail = tail[:keep].rsplit(" ", 1)[0] + " …"
    return plain(head) + style(plain(middle), bold=True, underline=True) + plain(tail)


def shared(one: Sequence[str], other: Sequence[str]) -> int:
    """How many items both start with."""
    return len(list(takewhile(bool, map(eq, one, other))))


def table(header: Sequence[str], body: Iterable[Sequence[str]]) -> list[str]:
    """Right-aligned columns, with a rule before the last."""
    rows = [list(map(plain, cells)) for cells in (header, *body)]
    widths = [max(map(columns, cells)) for cells in zip(*rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        *values, last = map(_right_aligned, cells, widths)
        return f" {'  '.join(values)} {dim('│')} {last}"

    rule = "─" * (sum(widths[:-1]) + 2 * len(widths[:-1])) + "┼" + "─" * (widths[-1] + 2)
    return [line(rows[0]), dim(rule), *map(line, rows[1:])]


def _right_aligned(cell: str, width: int) -> str:
    return " " * (width - columns(cell)) + cell


def quote(span: Span, colour: str) -> list[str]:
    """The source lines of a span, with carets under it."""
    first, start = span.source.position(span.start)
    last, end = span.source.position(max(span.start, span.start + len(span.text.rstrip()) - 1))
    gutter = len(str(last))
    lines = []
    for number in range(first, min(last + 1, first + QUOTED_LINES)):
        text = plain(span.source.line(number)).rstrip()
        left = start - 1 if number == first else len(text) - len(text.lstrip())
        right = end if number == last else len(text)
        text, left, right = _window(text, left, right)
        carets = style("^" * max(1, columns(text[left:right])), fg=colour, bold=True)
        lines.append(f"  {dim(f'{number:{gutter}} │')} {text}")
        lines.append(f"  {dim(' ' * gutter + ' │')} {' ' * columns(text.ljust(left)[:left])}{carets}")
    return lines


def _window(text: str, left: int, right: int) -> tuple[str, int, int]:
    """As much of a line as fits, from a little before `text[left:right]`, and where that part then is."""
    if len(text) > QUOTED_COLUMNS and right > QUOTED_COLUMNS and left > CONTEXT_COLUMNS:
        cut = left - CONTEXT_COLUMNS
        text, left, right = "…" + text[cut + 1 :], left - cut, right - cut
    return text[:QUOTED_COLUMNS] + ("…" if len(text) > QUOTED_COLUMNS else ""), left, right
