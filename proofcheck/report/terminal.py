"""Layout for a terminal: colours, labelled rows, tables and quoted source lines."""

import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain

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
WIDTH = 100  # of the report, whatever the terminal's, so that the same input gives the same text
LABEL_WIDTH = 12  # fits the longest label
QUOTED_LINES = 4  # of one span: enough to recognise it
QUOTED_COLUMNS = 88  # of one line, since a paragraph of notes may be a single line
CONTEXT_COLUMNS = 24  # kept before a span when its line is cut
# A user's text must not steer the terminal, and a tab must be as wide as the space under it.
CONTROLS = dict.fromkeys(chain(range(32), range(127, 160)), "�") | {ord("\t"): " ", ord("\n"): " "}


def plain(text: str) -> str:
    return text.translate(CONTROLS)


def dim(text: str) -> str:
    return style(plain(text), dim=True)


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
    wrapper = textwrap.TextWrapper(
        WIDTH - LABEL_WIDTH - 2, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    lines = [line for text in texts for line in wrapper.wrap(plain(text))]
    return [f"  {dim(f'{label if n == 0 else str():{LABEL_WIDTH}}')}{line}" for n, line in enumerate(lines)]


def table(header: Sequence[str], body: Iterable[Sequence[str]]) -> list[str]:
    """Right-aligned columns, with a rule before the last."""
    rows = [list(map(plain, cells)) for cells in (header, *body)]
    widths = [max(map(columns, cells)) for cells in zip(*rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        *values, last = (
            " " * (width - columns(cell)) + cell for cell, width in zip(cells, widths, strict=True)
        )
        return f" {'  '.join(values)} {dim('│')} {last}"

    rule = "─" * (sum(widths[:-1]) + 2 * len(widths[:-1])) + "┼" + "─" * (widths[-1] + 2)
    return [line(rows[0]), dim(rule), *map(line, rows[1:])]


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
        if len(text) > QUOTED_COLUMNS:
            cut = left - CONTEXT_COLUMNS if right > QUOTED_COLUMNS and left > CONTEXT_COLUMNS else 0
            rest = "…" * (len(text) > cut + QUOTED_COLUMNS)
            text = "…" * (cut > 0) + text[cut + (cut > 0) : cut + QUOTED_COLUMNS] + rest
            left, right = left - cut, right - cut
        carets = style("^" * max(1, columns(text[left:right])), fg=colour, bold=True)
        lines.append(f"  {dim(f'{number:{gutter}} │')} {text}")
        lines.append(f"  {dim(' ' * gutter + ' │')} {' ' * columns(text.ljust(left)[:left])}{carets}")
    return lines
