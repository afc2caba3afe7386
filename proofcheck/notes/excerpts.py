"""Passages in serialised form, each with the earlier lines that it may use.

The form is the key of a passage's result in the cache, and is cheap to send to a worker. A passage gets the
recent lines that are in its letters, and those that it cites by label.
"""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, Self

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.lines import NEXT_CASE, Line
from proofcheck.notes.packing import pack, unpack
from proofcheck.notes.passage import Passage
from proofcheck.results import Relation
from proofcheck.source import Span

REACH = 40  # lines back; with no limit, an edit would bear on the whole document
MAX_LINES = 12  # that one chain may use, and as many again that it cites


class Excerpt(NamedTuple):
    """What comes from the document as a whole stays outside the packing. Each line is packed apart."""

    span: Span
    packed: str
    annotations: Annotations
    bases: tuple[Expr, ...]
    lines: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()

    @classmethod
    def of(cls, passage: Passage) -> Self:
        own = replace(passage, annotations=None, bases=(), lines=(), cited=(), letters=(), cites=())  # type: ignore[arg-type]
        lines, cited = ((pack(each),) if each else () for each in (passage.lines, passage.cited))
        return cls(passage.span, pack(own, passage.span), passage.annotations, passage.bases, lines, cited)

    @property
    def meaning(self) -> str:
        return "\n".join(
            [self.packed, self.annotations.digest, repr(self.bases), *self.lines, "", *self.cited]
        )

    @property
    def passage(self) -> Passage:
        own: Passage = unpack(self.packed, self.span)
        lines, cited = (
            tuple(fact for line in each for fact in _facts(line)) for each in (self.lines, self.cited)
        )
        return replace(own, annotations=self.annotations, bases=self.bases, lines=lines, cited=cited)


@lru_cache(maxsize=256)  # the steps of a proof share their lines
def _facts(line: str) -> tuple[Expr, ...]:
    facts: tuple[Expr, ...] = unpack(line)
    return facts


class Row(NamedTuple):
    """A passage or a line, packed. Only a passage has `annotations`, and its labels are what it cites."""

    span: Span
    annotations: Annotations | None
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
        return cls(
            entry.span, entry.annotations, Excerpt.of(entry).packed, entry.letters, entry.cites, entry.bases
        )


def followed(rows: Sequence[Row]) -> tuple[list[Excerpt], list[Relation]]:
    labelled = defaultdict[str, list[Row]](list)
    for row in rows:
        for label in row.labels if row.packed and not row.annotations else ():
            labelled[label].append(row)
    excerpts, relations, recent = [], [], deque[Row](maxlen=REACH)
    for row in rows:
        if row.annotations:
            own = set(row.letters)
            lines = [
                each.packed for each in recent if _is_before(each, row) and not own.isdisjoint(each.letters)
            ]
            cited = [each.packed for label in row.labels for each in labelled[label] if _is_before(each, row)]
            found = (tuple(dict.fromkeys(each))[:MAX_LINES] for each in (lines, cited))
            excerpts.append(Excerpt(row.span, row.packed, row.annotations, row.bases, *found))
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
