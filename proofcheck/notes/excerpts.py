"""Passages in serialised form, each with the earlier lines that it may use.

The form is the key of a passage's result in the cache, and is cheap to send to a worker. A passage gets the
recent lines that are in its letters, those that it cites by label, and in a theorem the end of its proof.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.lines import NEXT_CASE, NEXT_THEOREM, Line
from proofcheck.notes.packing import pack, unpack
from proofcheck.notes.passage import Passage
from proofcheck.notes.slips.conclusions import is_near
from proofcheck.results import Relation
from proofcheck.source import Span

REACH = 40  # lines back; with no limit, an edit would bear on the whole document
MAX_LINES = 12  # that one chain may use, and as many again that it cites
DORMANT = "dormant"  # the role of a passage that is checked only against its proof


class Excerpt(NamedTuple):
    """What comes from the document as a whole stays outside the packing. Each line is packed apart."""

    span: Span
    packed: str
    annotations: Annotations
    bases: tuple[Expr, ...]
    lines: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()
    conclusion: str = ""

    @classmethod
    def of(cls, passage: Passage) -> Self:
        own = replace(passage, annotations=None, bases=(), lines=(), cited=(), conclusion=None)  # type: ignore[arg-type]
        own = replace(own, letters=(), cites=(), states=())
        lines, cited = ((pack(each),) if each else () for each in (passage.lines, passage.cited))
        found = lines, cited, pack((passage.conclusion,)) if passage.conclusion else ""
        return cls(passage.span, pack(own, passage.span), passage.annotations, passage.bases, *found)

    @property
    def meaning(self) -> str:
        whole = self.annotations.digest, repr(self.bases)
        return "\n".join([self.packed, *whole, self.conclusion, *self.lines, "", *self.cited])

    @property
    def passage(self) -> Passage:
        own: Passage = unpack(self.packed, self.span)
        lines, cited = (
            tuple(fact for line in each for fact in _facts(line)) for each in (self.lines, self.cited)
        )
        own = replace(own, annotations=self.annotations, bases=self.bases, lines=lines, cited=cited)
        return replace(own, conclusion=_facts(self.conclusion)[0]) if self.conclusion else own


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
    equation: tuple[str, ...] = ()  # that a passage of a theorem states, or a line of a proof derives

    @classmethod
    def of(cls, entry: Passage | Line) -> Self:
        if isinstance(entry, Line):
            says = pack(entry.says) if entry.says and (entry.letters or entry.labels) else ""
            return cls(entry.span, None, says, entry.letters, entry.labels, (), entry.role, entry.derives)
        own = entry.letters, entry.cites, entry.bases, DORMANT if entry.is_dormant else "", entry.states
        return cls(entry.span, entry.annotations, Excerpt.of(entry).packed, *own)


def followed(rows: Sequence[Row]) -> tuple[list[Excerpt], list[Relation]]:
    labelled = defaultdict[str, list[Row]](list)
    for row in rows:
        for label in row.labels if row.packed and not row.annotations else ():
            labelled[label].append(row)
    excerpts, relations, recent = [], [], deque[Row](maxlen=REACH)
    conclusions = dict(_conclusions(rows))
    for position, row in enumerate(rows):
        if row.role == NEXT_THEOREM.role or (row.role == DORMANT and position not in conclusions):
            continue
        if row.annotations:
            own = set(row.letters)
            lines = [
                each.packed for each in recent if _is_before(each, row) and not own.isdisjoint(each.letters)
            ]
            cited = [each.packed for label in row.labels for each in labelled[label] if _is_before(each, row)]
            found = _first(lines), _first(cited), conclusions.get(position, "")
            excerpts.append(Excerpt(row.span, row.packed, row.annotations, row.bases, *found))
            continue
        if row.role == NEXT_CASE.role:
            recent.clear()
        elif row.role:
            relations.append(Relation(row.role, row.span))
        if row.packed and row.letters:
            recent.appendleft(row)
    return excerpts, relations


def _first(lines: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(lines))[:MAX_LINES]


def _conclusions(rows: Sequence[Row]) -> Iterator[tuple[int, str]]:
    """The position of each statement that its proof does not repeat, with the line that nearly does."""
    starts = [k for k, row in enumerate(rows) if row.role == NEXT_THEOREM.role]
    for start, end in pairwise([*starts, len(rows)]):
        stated = {row.equation: k for k in range(start, end) if (row := rows[k]).equation and row.annotations}
        lines = (row for row in rows[start:end] if not row.annotations)
        derived = {row.equation: row.packed for row in lines if row.equation}
        last = {left: (right, line) for (left, right), line in derived.items() if (left, right) not in stated}
        for left, right in stated.keys() - derived.keys():
            found, line = last.get(left, ("", ""))
            if line and is_near(right, found):
                yield stated[left, right], line


def _is_before(line: Row, step: Row) -> bool:
    """In another file, it may be."""
    return line.span.source is not step.span.source or line.span.end <= step.span.start
