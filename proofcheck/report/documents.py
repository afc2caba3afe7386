"""Notes as sheets: the author's text and formulas, with each result in the row where its step stands."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from urllib.parse import quote

from markupsafe import Markup, escape

from proofcheck.confinement import real
from proofcheck.notes.documents.macros import Expander
from proofcheck.notes.documents.pieces import (
    RUN_IN,
    Break,
    Close,
    Directive,
    Formula,
    Heading,
    Label,
    Open,
    Prose,
    Reference,
)
from proofcheck.notes.documents.printing import Bullet, Face, InFile, Listing, Print, Printed, printed
from proofcheck.notes.documents.tokens import Text
from proofcheck.report import formulas
from proofcheck.report.mathml import mathml, width
from proofcheck.report.sheets import Entry, Row, Sheet
from proofcheck.report.stories import Story, changed
from proofcheck.results import Relation, Verdict
from proofcheck.source import NOWHERE, InputError, Source, Span

MAX_LEAD = 10  # ems; a wider left side gets a line of its own
CONTINUED = 1.5  # ems by which the rows of a display are set in, at least
LINE = 70  # characters of a paragraph, after which a sentence with a step starts a row of its own
UNCHECKED = ("unread", "ignored")  # the roles that are marked wherever they stand, and not only in displays

_SENTENCE_END = re.compile(r"(.*[.:;?!]\s+)(.*)", re.DOTALL)
_file = lru_cache(maxsize=1024)(real)  # one file may be reached by several names


class Results:
    """Those that are not placed yet, by file and in order."""

    def __init__(self, stories: Iterable[Story], relations: Iterable[Relation]) -> None:
        self.left: dict[object, list[Story | Relation]] = defaultdict(list)
        self.sources: dict[object, Source] = {}
        for each in [*list[Story | Relation](stories), *relations]:
            source = _span(each).source
            self.sources.setdefault(_file(source.name), source)
            self.left[_file(source.name)].append(each)
        for results in self.left.values():
            results.sort(key=_start)

    def take(self, formula: Formula) -> list[Story | Relation]:
        """A macro that makes a formula may take its arguments from past its own place."""
        source, start, end = formula.span
        end = max([end, *(token.end for token in formula.tokens if token.source is source)])
        results = self.left.get(_file(source.name), [])
        within = slice(bisect_left(results, start, key=_start), bisect_left(results, end, key=_start))
        taken, results[within] = results[within], []
        return taken


def _span(result: Story | Relation) -> Span:
    if isinstance(result, Relation):
        return result.span
    return result.claim.span if result.result.span == NOWHERE else result.result.span


def _start(result: Story | Relation) -> int:
    return _span(result).start


def sheets(stories: Sequence[Story], relations: Sequence[Relation]) -> tuple[list[Sheet], list[Story]]:
    """A sheet for each document, and the steps that none has a place for, as when a file has changed."""
    results = Results(stories, relations)
    documents: list[tuple[Print, dict[object, Source]]] = []
    for file, source in results.sources.items():
        if any(file in files for _, files in documents):
            continue
        try:
            document = printed(source)
        except InputError:
            continue
        files: dict[object, Source] = {_file(each.name): each for each in document.sources}
        if all(results.sources.get(key, each).text == each.text for key, each in files.items()):
            documents = [other for other in documents if next(iter(other[1])) not in files]
            documents.append((document, files))
    found = []
    for number, (document, files) in enumerate(documents, 1):
        pieces, name = document.pieces, document.sources[0].name
        if _is_partly_checked(pieces, results):
            checked = [source.name for file, source in results.sources.items() if file in files]
            pieces, name = _only(pieces, results), name if checked[1:] else checked[0]
        found.append(_Setter(Sheet(name, f"notes-{number}"), results, pieces, document.expander).sheet)
    return found, [each for left in results.left.values() for each in left if isinstance(each, Story)]


def _is_partly_checked(pieces: list[Printed], results: Results) -> bool:
    """Every relation of a checked file is in the report, so a file with one and no result was not."""
    return any(
        _file(piece.span.source.name) not in results.sources and _relates(piece)
        for piece in pieces
        if isinstance(piece, Formula)
    )


def _relates(formula: Formula) -> bool:
    """By a sign outside all brackets."""
    depth = 0
    for token in formula.tokens:
        depth += (token.text in "({[") - (token.text in ")}]")
        if depth == 0 and token.text in ("=", "<", ">", "\\le", "\\leq", "\\ge", "\\geq"):
            return True
    return False


def _only(pieces: list[Printed], results: Results) -> list[Printed]:
    kept, is_checked = list[Printed](), False
    for piece in pieces:
        if isinstance(piece, InFile):
            is_checked = _file(piece.name) in results.sources
        elif is_checked:
            kept.append(piece)
    return kept


class _Setter:
    """Sets the pieces of one document in rows."""

    def __init__(self, sheet: Sheet, results: Results, pieces: list[Printed], macros: Expander) -> None:
        self.sheet, self._results, self._macros = sheet, results, macros
        self._labels = {piece.name for piece in pieces if isinstance(piece, Label)}
        for piece in pieces:
            if isinstance(piece, Formula) and piece.display:
                self._labels.update(formulas.labels(piece.tokens))
        self._row = Row("paragraph")
        self._words: list[Markup] = []  # of that row
        self._length = 0  # of those words, in characters
        self._sentence = 0, 0  # where the last sentence starts, in `_words` and in characters
        self._faces = ""
        self._open: list[tuple[Open, Entry | None]] = []
        self._sections: list[tuple[int, Entry]] = []  # those that are open, with their levels
        self._stated = Markup()  # the theorem that the next proof is of
        self._theorem: Row | None = None  # the row that opens one
        self._unplaced: list[Entry] = []  # proofs, until a formula tells their line
        for piece in pieces:
            self._set(piece)
        self._end_row()

    def _set(self, piece: Printed) -> None:
        match piece:
            case Listing(text):
                self._block(Row("listing", Markup("<pre>{}</pre>").format(text)))
            case Prose(text):
                self._prose(text)
            case Formula(display=True):
                self._display(piece)
            case Formula():
                self._inline(piece)
            case Face(names):
                self._faces = " ".join(names)
            case Reference(name):
                shown = (
                    '<a class="label" href="#{0}">{1}</a>'
                    if name in self._labels
                    else '<span class="label">{1}</span>'
                )
                self._write(Markup(shown).format(self._anchor(name), name), len(name))
            case Label(name):
                self._write(Markup('<a id="{}"></a>').format(self._anchor(name)), 0)
            case Directive(text) if not self._length:
                self.sheet.rows.append(Row("comment", Markup("<code>proofcheck: {}</code>").format(text)))
            case Break() if self._row is not self._theorem or self._length:
                self._end_row()
            case Bullet(mark, depth):
                if self._words and self._row is self._theorem:
                    self._end_row()
                self._row.indent = 1.6 * min(depth, 4)
                self._write(Markup('<span class="bullet">{}</span>').format(mark), 0)
            case Heading(level=level):
                self._close_unclosed()
                self._row.heading = level
            case Open():
                self._begin(piece)
            case Close():
                self._close_unclosed()
                del self._open[-1:]

    def _anchor(self, label: str) -> str:
        return f"{self.sheet.anchor}-{quote(label, safe='', errors='replace').replace('%', '.')}"

    def _write(self, markup: Markup, length: int) -> None:
        self._words.append(markup)
        self._length += length

    def _prose(self, text: str) -> None:
        text = text if self._length else text.lstrip()
        ended = _SENTENCE_END.fullmatch(text)
        for position, words in enumerate(ended.groups() if ended else [text]):
            if position:
                self._sentence = len(self._words), self._length
            marked = Markup('<span class="{}">{}</span>').format(self._faces, words)
            self._write(marked if self._faces else escape(words), len(words.strip()))

    def _close_unclosed(self) -> None:
        self._end_row()
        while self._open and not self._open[-1][0].closed:
            self._open.pop()

    def _begin(self, part: Open) -> None:
        self._close_unclosed()
        entry = None
        if part.kind == "proof":
            self._row.anchor = f"{self.sheet.anchor}--{len(self.sheet.outline)}"
            title = Markup("Proof of {}").format(self._stated) if self._stated else Markup("Proof")
            entry, self._stated = Entry(title, self._row.anchor, len(self._sections) + 1), Markup()
            self.sheet.outline.append(entry)
            self._unplaced.append(entry)
        self._open.append((part, entry))
        if part.name:
            self._theorem = self._row
            self._write(Markup('<b class="part">{}</b> ').format(part.name.capitalize()), 0)

    def _end_row(self, following: str = "paragraph") -> None:
        row, content = self._row, Markup().join(self._words)
        if row is self._theorem and self._open and self._open[-1][0].kind == "theorem":
            titled = re.match(r"\s*(\(.*?\))\.", content.partition("</b>")[2], re.DOTALL)
            self._stated = escape(self._open[-1][0].name) + " " + _unlinked(titled[1] if titled else "")
        if row.heading and self._length:
            self._begin_section(row, _unlinked(content))
        if self._length or row.stories or row.anchor or content.strip():
            row.content = content
            row.classes += " empty" * (not self._length and row is not self._theorem)
            self._add(row)
        self._row = Row(following, indent=row.indent if following != "paragraph" else 0)
        self._words, self._length, self._sentence = [], 0, (0, 0)

    def _begin_section(self, row: Row, title: Markup) -> None:
        if row.heading < RUN_IN:
            self._sections = [each for each in self._sections if each[0] < row.heading]
            row.anchor = f"{self.sheet.anchor}--{len(self.sheet.outline)}"
            self.sheet.outline.append(Entry(title, row.anchor, len(self._sections) + 1))
            self._sections.append((row.heading, self.sheet.outline[-1]))

    def _add(self, row: Row) -> None:
        kinds = [part.kind for part, _ in self._open if part.kind != "other"]
        row.classes += f" in-{kinds[-1]}" if kinds else ""
        self.sheet.rows.append(row)
        for _, entry in (*self._sections, *self._open):
            if entry:
                entry.verdicts.update(story.result.verdict for story in row.stories)

    def _block(self, row: Row) -> None:
        self._end_row("sequel")
        self._add(row)

    def _take(
        self, formula: Formula
    ) -> tuple[list[Story | Relation], list[tuple[formulas.Row, formulas.Row]]]:
        """Its results, and each of its rows as it is and as the best repair would leave it."""
        while self._unplaced:
            self._unplaced.pop().title += Markup(" <small>line {}</small>").format(formula.span.line)
        results = self._results.take(formula)
        written = formulas.rows(formula.tokens) or [formulas.Row("", "", 0, [])]
        best: dict[int, formulas.Row] = {}
        for story in (each for each in results if isinstance(each, Story)):
            for rank, repair in enumerate(story.result.repairs):
                new = self._macros.fully(Text.of(Source("", repair.new)).tokens())
                edited = formulas.edited(formula.tokens, repair.span, new)
                places = [
                    k for k, (a, b) in enumerate(zip(written, edited, strict=False)) if a.latex != b.latex
                ]
                if len(places) == 1 and len(edited) == len(written):
                    [k] = places
                    story.rewritten[repair] = changed(written[k].latex, edited[k].latex)
                    if rank == 0:
                        best.setdefault(k, edited[k])
        return results, [(row, best.get(k, row)) for k, row in enumerate(written)]

    def _inline(self, formula: Formula) -> None:
        results, rows = self._take(formula)
        stories = [each for each in results if isinstance(each, Story)]
        roles = [each.role for each in results if isinstance(each, Relation) and each.role in UNCHECKED]
        content = Markup().join(_typeset(row.latex, mended.latex, display=False) for row, mended in rows)
        if stories or roles:
            self._start_row_at_sentence()
            worst = min(
                (each.result.verdict for each in stories), key=list(Verdict).index, default=Verdict.SKIPPED
            )
            content = Markup('<span class="judged {}">{}</span>').format(worst, content)
            self._row.stories += stories
            self._row.roles += roles
        elif others := [each.role for each in results if isinstance(each, Relation)]:
            content = Markup('<span class="taken" title="Not checked: a {}">{}</span>').format(
                others[0], content
            )
        self._write(content, 1 + len(formula.tokens) // 2)

    def _start_row_at_sentence(self) -> None:
        """So that a verdict stands beside its step, and not at the top of a long paragraph."""
        position, before = self._sentence
        if before > LINE and not self._row.heading and not self._is_in_sentence_with_step():
            moved, length = self._words[position:], self._length - before
            del self._words[position:]
            self._end_row("sequel")
            self._words, self._length = moved, length

    def _is_in_sentence_with_step(self) -> bool:
        return any(each.startswith('<span class="judged') for each in self._words[self._sentence[0] :])

    def _display(self, formula: Formula) -> None:
        results, pairs = self._take(formula)
        written = [row for row, _ in pairs]
        widths = [width(row.lead) if row.lead else 0 for row in written]
        is_aligned = len(written) > 1 and any(row.is_aligned for row in written)
        indent = max(CONTINUED, *(each if each <= MAX_LEAD else 0 for each in widths))
        rows = []
        for (row, mended), wide in zip(pairs, widths, strict=True):
            anchors = Markup().join(
                Markup('<a id="{}"></a>').format(self._anchor(each)) for each in row.labels
            )
            if is_aligned and row.is_aligned and wide <= MAX_LEAD:
                lead, rest = _typeset(row.lead, mended.lead), _typeset("{}" + row.rest, "{}" + mended.rest)
                rows.append(Row("display aligned", anchors + rest, lead=lead, indent=round(indent, 1)))
            else:
                rows.append(Row("display", anchors + _typeset(row.latex, mended.latex)))
        starts = [row.start for row in written]
        for each in results:
            # A step over several rows is told under the last; another relation is marked at the first.
            place = _span(each).end if isinstance(each, Story) else _start(each) + 1
            home = rows[max(bisect_left(starts, place) - 1, 0)]
            if isinstance(each, Story):
                home.stories.append(each)
            else:
                home.roles.append(each.role)
        for each_row in rows:
            self._block(each_row)


def _typeset(latex: str, mended: str, display: bool = True) -> Markup:
    if not latex.strip():
        return Markup()
    return mathml(latex, display, mended if mended != latex else "", "suspect")


def _unlinked(content: str) -> Markup:
    """A title of the page's own making, to stand inside a link."""
    return Markup(re.sub(r"</?(?:a|span)\b[^>]*>", "", str(content)))
