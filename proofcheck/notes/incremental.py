"""Surveying a document a chunk at a time, so that an edit costs only the chunks that it bears on.

What a chunk yields is kept under its text and the survey's snapshot on entering it. So after an edit, the
cache takes over again as soon as the snapshot is what it was before.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple
from zlib import crc32

from proofcheck.cache import Cache
from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.ignoring import Ignored
from proofcheck.notes.context.sentences import Part, Supposition, starts_afresh
from proofcheck.notes.context.survey import Survey
from proofcheck.notes.documents.pieces import Break, Formula, Heading, Open, Prose
from proofcheck.notes.excerpts import Row
from proofcheck.notes.packing import pack, unpack
from proofcheck.source import NOWHERE, Span

MIN_LENGTH = 2_048  # of a chunk's spelling: a few paragraphs, which take longer to read than to look up
MAX_CHUNKS = 128  # in a document, since each ends in a snapshot that may grow with the document


class Surveyed(NamedTuple):
    rows: list[Row]
    bases: Sequence[Expr]  # of logarithms, in the order in which they are stated


class Chunk:
    def __init__(self, parts: Sequence[Part], annotations: Annotations, spelling: str) -> None:
        self.parts, self.spelling = parts, spelling
        self.in_force = [annotations, *(part for part in parts if isinstance(part, Annotations))]
        self._formulas = [part.span for part in parts if isinstance(part, Formula)]

    def read(self, survey: Survey) -> Surveyed:
        entries, bases = survey.read(self.parts, self.in_force[0])
        return Surveyed(list(map(Row.of, entries)), bases)

    def dump(self, found: Surveyed) -> str | None:
        """Each place is counted from its formula. None if a macro has put a chain outside every formula."""
        formulas = sorted((span.source.name, span.start, k) for k, span in enumerate(self._formulas))
        in_force = {id(annotations): k for k, annotations in enumerate(self.in_force)}
        rows = []
        for span, annotations, *rest in found.rows:
            place: tuple[int, ...] = ()
            if span != NOWHERE:
                *_, k = formulas[bisect_right(formulas, (span.source.name, span.start + 1)) - 1]
                source, start, end = self._formulas[k]
                if source is not span.source or not start <= span.start <= span.end <= end:
                    return None
                place = k, span.start - start, span.end - start
            rows.append((place, annotations and in_force[id(annotations)], *rest))
        return pack((tuple(rows), tuple(found.bases)))

    def load(self, record: str) -> Surveyed:
        rows, stated = unpack(record)
        found = [
            Row(self._span(*place), None if k is None else self.in_force[k], *rest)
            for place, k, *rest in rows
        ]
        return Surveyed(found, stated)

    def _span(self, formula: int = -1, start: int = 0, end: int = 0) -> Span:
        if formula < 0:
            return NOWHERE
        source, origin, _ = self._formulas[formula]
        return Span(source, origin + start, origin + end)


def survey(parts: Sequence[Part], ignored: Ignored, cache: Cache | None) -> list[Row]:
    if cache:
        return _joined(list(_recalled(parts, ignored, cache)))
    return _joined([Chunk(parts, Annotations(), "").read(Survey(ignored))])


def _recalled(parts: Sequence[Part], ignored: Ignored, cache: Cache) -> Iterator[Surveyed]:
    live: Survey | None = None  # while the cache has the chunks, their snapshots are enough
    snapshot = pack(Survey(ignored).snapshot())
    for chunk in _chunks(parts, ignored):
        depends_on = "\n".join([snapshot, chunk.in_force[0].digest, repr(ignored.symbols), chunk.spelling])
        key = sha256(_encoded(depends_on)).hexdigest()
        if kept := cache.get(key):
            snapshot, record = kept.split("\n")
            live, found = None, chunk.load(record)
        else:
            live = live or Survey.restored(ignored, unpack(snapshot))
            found = chunk.read(live)
            snapshot = pack(live.snapshot())
            if dumped := chunk.dump(found):
                cache.put(key, f"{snapshot}\n{dumped}")
        yield found


def _joined(surveyed: list[Surveyed]) -> list[Row]:
    """Each passage gets all the document's bases: the latest stated first, and then those still to come."""
    everywhere = tuple(dict.fromkeys(base for found in surveyed for base in found.bases))
    rows: list[Row] = []
    for found in surveyed:
        rows += (
            each._replace(bases=_first(each.bases, everywhere)) if each.annotations else each
            for each in found.rows
        )
        everywhere = _first(found.bases[::-1], everywhere)
    return rows


def _first(these: Sequence[Expr], others: Sequence[Expr]) -> tuple[Expr, ...]:
    return tuple(dict.fromkeys((*these, *others)))


def _chunks(parts: Sequence[Part], ignored: Ignored) -> Iterator[Chunk]:
    """The cuts are drawn by each paragraph's checksum, so those after an edit fall where they did before."""
    spellings = [_spelling(part, ignored) for part in parts]
    least = max(MIN_LENGTH, 1 << (sum(map(len, spellings)) // MAX_CHUNKS).bit_length())
    annotations, start, paragraph, length = Annotations(), 0, 0, 0
    for index, part in enumerate(parts):
        if isinstance(part, Heading | Open) or isinstance(parts[index - 1], Break):
            text = _encoded("".join(spellings[paragraph:index]))
            paragraph, length = index, length + len(text)
            is_drawn = length >= least and (crc32(text) % least < len(text) or length >= 4 * least)
            if is_drawn and starts_afresh(parts, index):
                chunk = Chunk(parts[start:index], annotations, "".join(spellings[start:index]))
                yield chunk
                annotations, start, length = chunk.in_force[-1], index, 0
    yield Chunk(parts[start:], annotations, "".join(spellings[start:]))


def _spelling(part: Part, ignored: Ignored) -> str:
    """All that the survey takes from a part, with macros expanded, and nothing of where it stands."""
    match part:
        case Prose(text):
            return f"{len(text)}:{text}"
        case Formula(tokens, display, span):
            return repr(([token.text for token in tokens], display, span.text, ignored.within(span)))
        case Annotations():
            return f"Annotations({part.digest})"
        case Supposition(parts):
            return f"Supposition({[_spelling(each, ignored) for each in parts]})"
    return repr(part)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")  # a notebook's JSON may spell half a pair
