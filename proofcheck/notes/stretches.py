"""Surveying a document a stretch at a time, so that an edit costs only the stretches that it bears on.

What a stretch yields is kept under its text and the survey's snapshot on entering it. So after an edit, the
cache takes over again as soon as the snapshot is what it was before.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import NamedTuple
from zlib import crc32

from proofcheck.cache import Cache
from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Help
from proofcheck.notes.context.helps import Part, Supposition
from proofcheck.notes.context.ignoring import Ignored
from proofcheck.notes.context.sentences import starts_afresh
from proofcheck.notes.context.survey import Survey
from proofcheck.notes.documents.pieces import Break, Formula, Heading, Open, Prose
from proofcheck.notes.following import Row
from proofcheck.notes.packing import pack, unpack
from proofcheck.source import NOWHERE, Span

MIN_LENGTH = 2_048  # of a stretch's spelling: a few paragraphs, which take longer to read than to look up
MAX_STRETCHES = 128  # in a document, since each ends in a snapshot that may grow with the document


class Yield(NamedTuple):
    rows: list[Row]
    bases: Sequence[Expr]  # of logarithms, in the order in which they are stated


class Stretch:
    def __init__(self, parts: Sequence[Part], help: Help, spelling: str) -> None:
        self.parts, self.spelling = parts, spelling
        self.helps = [help, *(part for part in parts if isinstance(part, Help))]
        self._formulas = [part.span for part in parts if isinstance(part, Formula)]

    def read(self, survey: Survey) -> Yield:
        entries, bases = survey.read(self.parts, self.helps[0])
        return Yield(list(map(Row.of, entries)), bases)

    def dump(self, found: Yield) -> str | None:
        """Each place is counted from its formula. None if a macro has put a chain outside every formula."""
        formulas = sorted((span.source.name, span.start, k) for k, span in enumerate(self._formulas))
        helps = {id(help): k for k, help in enumerate(self.helps)}
        rows = []
        for span, help, *rest in found.rows:
            place: tuple[int, ...] = ()
            if span != NOWHERE:
                *_, k = formulas[bisect_right(formulas, (span.source.name, span.start + 1)) - 1]
                source, start, end = self._formulas[k]
                if source is not span.source or not start <= span.start <= span.end <= end:
                    return None
                place = k, span.start - start, span.end - start
            rows.append((place, help and helps[id(help)], *rest))
        return pack((tuple(rows), tuple(found.bases)))

    def load(self, record: str) -> Yield:
        rows, stated = unpack(record)
        found = [
            Row(self._span(*place), None if k is None else self.helps[k], *rest) for place, k, *rest in rows
        ]
        return Yield(found, stated)

    def _span(self, formula: int = -1, start: int = 0, end: int = 0) -> Span:
        if formula < 0:
            return NOWHERE
        source, origin, _ = self._formulas[formula]
        return Span(source, origin + start, origin + end)


def survey(parts: Sequence[Part], ignored: Ignored, cache: Cache | None) -> list[Row]:
    if cache:
        return _joined(list(_recalled(parts, ignored, cache)))
    return _joined([Stretch(parts, Help(), "").read(Survey(ignored))])


def _recalled(parts: Sequence[Part], ignored: Ignored, cache: Cache) -> Iterator[Yield]:
    live: Survey | None = None  # while the cache has the stretches, their snapshots are enough
    snapshot = pack(Survey(ignored).snapshot())
    for stretch in _stretches(parts, ignored):
        depends_on = "\n".join([snapshot, stretch.helps[0].digest, repr(ignored.symbols), stretch.spelling])
        key = sha256(_encoded(depends_on)).hexdigest()
        if kept := cache.get(key):
            snapshot, record = kept.split("\n")
            live, found = None, stretch.load(record)
        else:
            live = live or Survey.restored(ignored, unpack(snapshot))
            found = stretch.read(live)
            snapshot = pack(live.snapshot())
            if dumped := stretch.dump(found):
                cache.put(key, f"{snapshot}\n{dumped}")
        yield found


def _joined(yields: list[Yield]) -> list[Row]:
    """Each passage gets all the document's bases: the latest stated first, and then those still to come."""
    everywhere = tuple(dict.fromkeys(base for found in yields for base in found.bases))
    rows: list[Row] = []
    for found in yields:
        rows += (
            each._replace(bases=_first(each.bases, everywhere)) if each.help else each for each in found.rows
        )
        everywhere = _first(found.bases[::-1], everywhere)
    return rows


def _first(these: Sequence[Expr], others: Sequence[Expr]) -> tuple[Expr, ...]:
    return tuple(dict.fromkeys((*these, *others)))


def _stretches(parts: Sequence[Part], ignored: Ignored) -> Iterator[Stretch]:
    """The cuts are drawn by each paragraph's checksum, so those after an edit fall where they did before."""
    spellings = [_spelling(part, ignored) for part in parts]
    least = max(MIN_LENGTH, 1 << (sum(map(len, spellings)) // MAX_STRETCHES).bit_length())
    help, start, paragraph, length = Help(), 0, 0, 0
    for index, part in enumerate(parts):
        if isinstance(part, Heading | Open) or isinstance(parts[index - 1], Break):
            text = _encoded("".join(spellings[paragraph:index]))
            paragraph, length = index, length + len(text)
            is_drawn = length >= least and (crc32(text) % least < len(text) or length >= 4 * least)
            if is_drawn and starts_afresh(parts, index):
                stretch = Stretch(parts[start:index], help, "".join(spellings[start:index]))
                yield stretch
                help, start, length = stretch.helps[-1], index, 0
    yield Stretch(parts[start:], help, "".join(spellings[start:]))


def _spelling(part: Part, ignored: Ignored) -> str:
    """All that the survey takes from a part, with macros expanded, and nothing of where it stands."""
    match part:
        case Prose(text):
            return f"{len(text)}:{text}"
        case Formula(tokens, display, span):
            return repr(([token.text for token in tokens], display, span.text, ignored.within(span)))
        case Help():
            return f"Help({part.digest})"
        case Supposition(parts):
            return f"Supposition({[_spelling(each, ignored) for each in parts]})"
    return repr(part)


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")  # a notebook's JSON may spell half a pair
