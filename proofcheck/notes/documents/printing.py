"""A document as it would print: the pieces that the checker reads, and the markup that it passes over.

The readers here add to the checker's own and take nothing from them, so each formula has the same place.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from proofcheck.config import find_config
from proofcheck.notation.reading import led_by, read_source
from proofcheck.notes.documents.blocks import Block
from proofcheck.notes.documents.borrowing import borrow
from proofcheck.notes.documents.files import TEX_SUFFIXES, Files, Project, has_body, is_whole
from proofcheck.notes.documents.latex import LatexReader
from proofcheck.notes.documents.macros import CUSTOMARY, Expander
from proofcheck.notes.documents.markdown import MarkdownReader
from proofcheck.notes.documents.notebook import markdown_cells
from proofcheck.notes.documents.packages import standard_macros
from proofcheck.notes.documents.pieces import Break, Formula, Heading, Label, Open, Piece, Prose, Reference
from proofcheck.notes.documents.scanning import _Pages
from proofcheck.notes.documents.settings import front_matter
from proofcheck.notes.documents.tokens import PARAGRAPH, Text, Token, listed, spelled
from proofcheck.source import Source

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FACES = {
    **dict.fromkeys(listed(r"\emph \textit \textsl \underline \em \it em"), "italic"),
    **dict.fromkeys(listed(r"\textbf \alert \bf strong"), "bold"),
    **dict.fromkeys(listed(r"\texttt \tt"), "typewriter"),
    **dict.fromkeys(listed(r"\footnote \marginpar \caption"), "aside"),
}
_DECLARATIONS = listed(r"\em \it \bf \tt")  # which hold to the end of their group, and take no argument
_ACCENTS = dict(
    zip("`'^~\"=.cvuH", "\u0300\u0301\u0302\u0303\u0308\u0304\u0307\u0327\u030c\u0306\u030b", strict=True)
)
SYMBOLS = {
    **{"\\" + sign: sign for sign in "%&_$#{}"},
    **{"\\" + name: name for name in ("LaTeX", "TeX")},
    **{"\\ldots": "…", "\\dots": "…", "\\S": "§", "\\ss": "ß", "\\o": "ø", "\\l": "ł", "\\ae": "æ"},
}
_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘"}
_CITATIONS = listed(r"\cite \citep \citet \citealp \parencite \textcite \autocite")
# How many arguments of these are no text.
_SETTINGS = dict.fromkeys(listed(r"\setkeys \multicolumn \multirow \setbeamertemplate \setbeamercolor"), 2)
_SETTINGS |= dict.fromkeys(listed(r"\pgfkeys \cline \cmidrule \parbox \rowcolor \cellcolor \column"), 1)
_LISTS = listed("itemize enumerate description compactitem compactenum")
_PICTURES = listed(r"tikzpicture tikzcd picture pspicture \includegraphics")
_NAMED = listed("remark note abstract algorithm")  # parts that print their name, beside theorems and such
_EXPL3 = re.compile("_[a-z_]+:([nNVvoxefcTF]+)")  # what follows `\\clist` in `\\clist_map_inline:nn`
_PLACEHOLDER = re.compile("\ue000([0-9]{1,9})\ue001")
_TABLE_RULE = re.compile(r"[\s|:]*+---[-\s|:]*+")


class Face(NamedTuple):
    """The type of the words from here on: some of `italic`, `bold`, `typewriter` and `aside`."""

    names: tuple[str, ...]


class InFile(NamedTuple):
    """What follows stands in this file."""

    name: str


class Bullet(NamedTuple):
    """Starts an item of a list, `depth` lists deep."""

    mark: str
    depth: int = 1


class Listing(Prose):
    """A block of code."""


Printed = Piece | Face | InFile | Bullet


class Print(NamedTuple):
    pieces: list[Printed]
    sources: list[Source]  # the main file first
    expander: Expander  # with the macros that hold at its end


def printed(source: Source) -> Print:
    """The whole document that `source` is a part of. Raises InputError.

    A `Heading` has no title: the paragraph after it is its title. An `Open` with no name prints none.
    """
    with led_by(source.name):
        main = Project().main_file(source)
        whole = main and _printed(read_source(main), source)
        return whole if whole and source in whole.sources else _printed(source, source)


def _printed(root: Source, part: Source) -> Print:
    path, expander = Path(root.name), Expander()
    expander.macros = dict(standard_macros())
    expander.learn(CUSTOMARY + find_config(Path(part.name)).macros)
    files = Files(root, part, [])
    files.sources.append(root)
    if path.suffix.lower() not in TEX_SUFFIXES:
        pages = _PrintedPages(expander, files)
        texts = markdown_cells(root) if path.suffix.lower() == ".ipynb" else [Text.of(root)]
        pieces = [piece for text in texts for piece in pages.read(text)]
        return Print([InFile(root.name), *_with_faces(pieces)], files.sources, expander)
    if not (is_whole(root) or has_body(root)):
        borrow(expander, files, preambles=True)
    reader = _PrintedLatex(expander, files, partial(borrow, expander, files, preambles=not is_whole(root)))
    reader.printed, reader.faces, reader.lists = [InFile(root.name)], [()], []
    reader.read(Text.of(root), path)
    return Print(reader.printed, files.sources, expander)


class _PrintedLatex(LatexReader):
    printed: list[Printed]
    faces: list[tuple[str, ...]]  # for each open group
    lists: list[int]  # for each open one, how many items it has had

    def _add(self, piece: Piece) -> None:
        super()._add(piece)
        for each in self.pieces:
            if isinstance(each, Prose):
                each = Prose(re.sub("|".join(_LIGATURES), lambda found: _LIGATURES[found[0]], each.text))
                if any(name.startswith(("tabular", "longtable")) for name, _ in self._open[-1:]):
                    each = Prose(each.text.replace("&", " │ "))
            elif isinstance(each, Open) and each.kind == "other":
                is_named = each.name in _NAMED | set(self._stream.titles.values()) - {"frame"}
                each = each if is_named else each._replace(name="")
            self.printed.append(each)
        self.pieces.clear()

    def _print(self, piece: Face | InFile | Bullet) -> None:
        self._add(Prose(""))
        self.printed.append(piece)

    def _set_face(self, names: tuple[str, ...]) -> None:
        self.faces[-1] = tuple(dict.fromkeys(names))
        self._print(Face(self.faces[-1]))

    def _group(self, begins: bool) -> None:
        super()._group(begins)
        if begins:
            self.faces.append(self.faces[-1])
        elif len(self.faces) > 1 and self.faces.pop() != self.faces[-1]:
            self._set_face(self.faces[-1])

    def _read(self, token: Token) -> None:
        if token.text in SYMBOLS and not self._stream.in_preamble:
            self._words.append(SYMBOLS[token.text])
        elif token.text == "\\\\" and not self._stream.in_preamble:
            if self._stream.pending and self._stream.pending[-1].text == "[":
                self._stream.optional()
            self._add(Break())
        else:
            super()._read(token)

    def _command(self, token: Token) -> None:
        before = len(self._inputs.open)
        super()._command(token)
        if 0 < len(self._inputs.open) != before:
            self._print(InFile(str(self._inputs.open[-1].path)))

    def _typeset(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text in _DECLARATIONS:
            self._set_face((*self.faces[-1], _FACES[text]))
        elif text in _FACES and stream.take("{"):
            self._group(begins=True)
            self._set_face((*self.faces[-1], _FACES[text]))
        elif text[1:] in _ACCENTS:
            letter = spelled(stream.argument()).lstrip("\\")
            self._words.append(unicodedata.normalize("NFC", letter + _ACCENTS[text[1:]]))
        elif name := _EXPL3.match(spelled(stream.pending[:-12:-1])):  # which the tokens take for words
            stream.until(":")
            stream.next()
            for _ in name[1]:
                stream.argument(paragraphs=True)
        elif text in _SETTINGS:
            stream.optional()
            for _ in range(_SETTINGS[text]):
                stream.argument()
        elif text in _CITATIONS:
            notes = list(map(spelled, iter(stream.optional, None)))
            self._words.append(f"[{', '.join(filter(None, [spelled(stream.argument()), *notes]))}]")
        else:
            super()._typeset(token)
            if text == "\\item":
                self._item(token)
            elif text in _PICTURES:
                self._words.append(" [picture] ")

    def _item(self, token: Token) -> None:
        is_numbered = any("enum" in name for name, _ in self._open[-1:])
        label = self._stream.optional()
        if self.lists:
            self.lists[-1] += 1
        mark = "" if label else f"{self.lists[-1]}." if is_numbered and self.lists else "•"
        self._print(Bullet(mark, max(len(self.lists), 1)))
        self._stream.push([*label, token.saying(" ")] if label else [])

    def _heading(self, title: list[Token], level: int) -> None:
        if title:
            self._add(Heading("", level))
            self._stream.push([*title, title[-1].saying(PARAGRAPH)])

    def _begin(self, token: Token, name: str) -> None:
        super()._begin(token, name)
        if name in _LISTS and not self._stream.in_preamble:
            self.lists.append(0)
        elif name in _PICTURES and not self._stream.in_preamble:
            self._words.append("[picture] ")

    def _close(self) -> None:
        if self._open[-1][0] in _LISTS:
            del self.lists[-1:]
        super()._close()

    def _open_titled(self, name: str, token: Token) -> None:
        if title := self._stream.optional():
            self._stream.push([token.saying(sign) for sign in "[("] + title + list(map(token.saying, ")]")))
        super()._open_titled(name, token)


class _PrintedPages(_Pages):
    def read(self, text: Text) -> list[Piece]:
        front = front_matter(text.characters)
        self._settings.read_yaml(front[1] if front else "", text.span(0, 0))
        self._open.append(Path(text.source.name))
        script = partial(self._settings.read_code, path=self._open[-1])
        reader = _PrintedMarkdown(text, self._expander, front.end() if front else 0, self._include, script)
        self._open.pop()
        return reader.pieces


class _PrintedMarkdown(MarkdownReader):
    """Its prose is still Markdown, since emphasis may reach across a formula."""

    def _prose(self, text: str) -> None:
        if text:
            self.pieces.append(
                Prose(
                    re.sub(
                        r"(?m)(?<=\n)[ \t]*>[ \t>]*|^>[ \t>]*(?=\w)|\{[#.:][^{}\n]*\}|:[a-z]+:\Z", "", text
                    )
                )
            )

    def _block(self, block: Block) -> int:
        before = len(self.pieces)
        end = super()._block(block)
        if block.kind in ("fence", "code") and len(self.pieces) == before:
            start, stop = block.inner if block.kind == "fence" else block[:2]
            if (code := self._characters[start:stop].strip("\n")).strip():
                self.pieces.append(Listing(code))
        elif block.kind == "item" and (number := re.search(r"\d+[.)]", self._characters[block.start : end])):
            self.pieces[-1:] = [Break(), Prose(number[0].replace(".", "\\.").replace(")", "\\)"))]
        return end

    def _heading(self, level: int, start: int, end: int) -> None:
        before = len(self.pieces)
        super()._heading(level, start, end)
        if self.pieces[before:] and isinstance(self.pieces[before], Heading | Open):
            self._scan(start, start + len(self._characters[start:end].rstrip(" #")), [])
            self.pieces.append(Break())

    def _mark(self, match: re.Match[str]) -> int:
        before, written = len(self.pieces), match[0].lstrip(" \t>")
        end = super()._mark(match)
        if match.lastgroup == "label":
            self.pieces.insert(before + 1, Prose(written[: written.index(match["word"])]))
        elif match.lastgroup == "code" and written.startswith(("`", "]", "\\")):
            self._prose(written)
        elif match.lastgroup == "reference" and written.startswith("]"):
            self.pieces.insert(before, Prose("]() "))
        elif match.lastgroup == "item":
            self.pieces[-1:] = [Break(), Prose(written.strip("|"))]
        return end


@cache
def _inline() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")


def _with_faces(pieces: list[Piece]) -> Iterator[Printed]:
    def is_inline(piece: Piece) -> bool:
        return type(piece) in (Prose, Reference, Label, Formula)

    for in_paragraph, group in groupby(pieces, is_inline):
        if in_paragraph:
            yield from _paragraph(list(group))
            continue
        for piece in group:
            yield piece._replace(name="") if isinstance(piece, Open) and not piece.closed else piece
            if piece == Break(item=True):
                yield Bullet("•")


def _paragraph(pieces: list[Piece]) -> Iterator[Printed]:
    """Tags of HTML are dropped, and a link keeps only its words."""
    others = {str(number): piece for number, piece in enumerate(pieces) if not isinstance(piece, Prose)}
    markdown = "".join(
        piece.text if isinstance(piece, Prose) else f"\ue000{number}\ue001"
        for number, piece in enumerate(pieces)
    )

    def words(text: str) -> Iterator[Printed]:
        for position, part in enumerate(_PLACEHOLDER.split(text)):
            yield others.pop(part, Prose("")) if position % 2 else Prose(part)

    faces: list[str] = []
    for token in _inline().parseInline("" if _TABLE_RULE.fullmatch(markdown) else markdown)[0].children or ():
        if token.tag in _FACES:
            faces = [*faces, _FACES[token.tag]] if token.nesting > 0 else faces[:-1]
            yield Face(tuple(dict.fromkeys(faces)))
        elif token.type == "code_inline":
            yield from (Face((*faces, "typewriter")), *words(token.content), Face(tuple(faces)))
        elif token.type == "image":
            yield from words(f"[picture: {token.content}]" if token.content else "[picture]")
        elif token.type != "html_inline":
            yield from words(" " if token.type.endswith("break") else token.content)
    yield from others.values()
