"""Gives each step the earlier lines that are in its letters, and those that it cites."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple, Self

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Help
from proofcheck.notes.context.lines import NEXT_CASE, Line
from proofcheck.notes.excerpt import Excerpt
from proofcheck.notes.packing import pack
from proofcheck.notes.passage import Passage
from proofcheck.results import Relation
from proofcheck.source import Span

REACH = 40  # lines back; with no limit, an edit would bear on the whole document
MAX_LINES = 12  # that one chain may use, and as many again that it cites


class Row(NamedTuple):
    """A passage or a line, packed. Only a passage has `help`, and its labels are those that it cites."""

    span: Span
    help: Help | None
    packed: str
    letters: tuple[str, ...]
    labels: tuple[str, ...]
    bases: tuple[Expr, ...] = ()
    role: str = ""

    @classmethod
    def of(cls, entry: Passage | Line) -> Self:
        if isinstance(entry, Line):
            says = pack(entry.says) if entry.says and (entry.letters or entry.labels) else ""
            return cls(entry.span, None, says, entry.letters, entry.labels, role=entry.role)
        return cls(entry.span, entry.help, Excerpt.of(entry).packed, entry.letters, entry.cites, entry.bases)


def followed(rows: Sequence[Row]) -> tuple[list[Excerpt], list[Relation]]:
    labelled = defaultdict[str, list[Row]](list)
    for row in rows:
        for label in row.labels if row.packed and not row.help else ():
            labelled[label].append(row)
    excerpts, relations, recent = [], [], deque[Row](maxlen=REACH)
    for row in rows:
        if row.help:
            own = set(row.letters)
            lines = [
                each.packed for each in recent if _is_before(each, row) and not own.isdisjoint(each.letters)
            ]
            cited = [each.packed for label in row.labels for each in labelled[label] if _is_before(each, row)]
            found = (tuple(dict.fromkeys(each))[:MAX_LINES] for each in (lines, cited))
            excerpts.append(Excerpt(row.span, row.packed, row.help, row.bases, *found))
            continue
        if row.role == NEXT_CASE.role:
            recent.clear()
        elif row.role:
            relations.append(Relation(row.role, row.span))
        if row.packed and row.letters:
            recent.appendleft(row)
    return excerpts, relations


def _is_before(line: Row, step: Row) -> bool:
    """In another file, it may be."""
    return line.span.source is not step.span.source or line.span.end <= step.span.start
