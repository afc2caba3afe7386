"""Chooses the reader for a document's format, and follows what a Markdown page includes."""

from functools import partial
from pathlib import Path

from proofcheck.notation.reading import is_file
from proofcheck.notes.documents.borrowing import borrow, read_macros
from proofcheck.notes.documents.files import TEX_SUFFIXES, Files, check_text, has_body, is_whole
from proofcheck.notes.documents.latex import LatexReader
from proofcheck.notes.documents.macros import Expander
from proofcheck.notes.documents.markdown import MarkdownReader
from proofcheck.notes.documents.notebook import markdown_cells
from proofcheck.notes.documents.packages import standard_macros
from proofcheck.notes.documents.pieces import Document, Piece
from proofcheck.notes.documents.settings import Settings, front_matter
from proofcheck.notes.documents.tokens import Text
from proofcheck.source import Source, Span

_PAGES = (".md", ".markdown", ".qmd", ".rmd", ".myst")
_TEMPLATES = (".html", ".sty", *TEX_SUFFIXES)  # a page includes these for their macros


def scan(root: Source, expander: Expander, unsaved: Source) -> Document:
    """Reads `root` and what it includes, with `unsaved` in the place of its file. Raises InputError."""
    path = Path(root.name)
    texts = markdown_cells(root) if path.suffix.lower() == ".ipynb" else [Text.of(root)]
    check_text(root, sum(len(text.characters) for text in texts))
    expander.macros = standard_macros() | expander.macros
    files = Files(root, unsaved, expander.errors)
    files.sources.append(root)
    if path.suffix.lower() in TEX_SUFFIXES:
        if not is_whole(root) and not has_body(root):
            borrow(expander, files, preambles=True)
        reader = LatexReader(expander, files, partial(borrow, expander, files, preambles=not is_whole(root)))
        reader.read(texts[0], path)
        pieces = reader.pieces
    else:
        pages = _Pages(expander, files)
        pieces = [piece for text in texts for piece in pages.read(text)]
    return Document(pieces, files.errors, files.sources, files.missing)


class _Pages:
    """Markdown, with its project's settings and the files that it includes."""

    def __init__(self, expander: Expander, files: Files) -> None:
        self._expander, self._files = expander, files
        self._open: list[Path] = []
        self._settings = Settings(expander, files)
        self._settings.read_project()

    def read(self, text: Text) -> list[Piece]:
        path, front = Path(text.source.name), front_matter(text.characters)
        if front:
            self._settings.read_yaml(front[1], text.span(*front.span()))
        self._open.append(path)
        script = partial(self._settings.read_code, path=path)
        pieces = MarkdownReader(
            text, self._expander, front.end() if front else 0, self._include, script
        ).pieces
        self._open.pop()
        return pieces

    def _include(self, name: str, place: Span, must_exist: bool) -> list[Piece]:
        """What is no page or template, such as a picture or a program, is left out."""
        files, name = self._files, name if Path(name).suffix else f"{name}.md"
        suffix = Path(name).suffix.lower()
        if suffix not in _PAGES + _TEMPLATES or "://" in name or "\0" in name:
            return []
        above = [folder / below for below in ("", "_includes", "docs") for folder in files.above]
        path = next(
            filter(is_file, (each / name.lstrip("/") for each in [self._open[-1].parent, *above])), None
        )
        if not path:
            if suffix != ".html":  # which may be the theme's
                files.lack(name, place, is_error=must_exist)
        elif source := files.open(path, place, self._open):
            if suffix in _PAGES:
                return self.read(Text.of(source))
            if suffix == ".html":
                self._settings.read_code(source.text, path)
            else:
                read_macros(source, path, self._expander, files)
        return []
