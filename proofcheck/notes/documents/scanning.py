"""A document of any format to its pieces."""

from pathlib import Path

from proofcheck.notes.documents.files import TEX_SUFFIXES
from proofcheck.notes.documents.latex import LatexReader
from proofcheck.notes.documents.macros import Expander
from proofcheck.notes.documents.markdown import MarkdownReader
from proofcheck.notes.documents.notebook import markdown_cells
from proofcheck.notes.documents.pieces import Document
from proofcheck.notes.documents.tokens import Text
from proofcheck.source import InputError, Source, Span

MAX_CHARACTERS = 5_000_000  # of text in one file; a long book has 2,000,000


def scan(root: Source, expander: Expander, unsaved: Source) -> Document:
    """Reads `root` and what it includes, with `unsaved` in the place of its file. Raises InputError."""
    suffix = Path(root.name).suffix.lower()
    texts = markdown_cells(root) if suffix == ".ipynb" else [Text.of(root)]
    if sum(len(text.characters) for text in texts) > MAX_CHARACTERS:
        raise InputError(
            f"this is past the limit of {MAX_CHARACTERS:,} characters of notes", Span(root, 0, 0)
        )
    if suffix in TEX_SUFFIXES:
        reader = LatexReader(root, expander, unsaved)
        return Document(reader.pieces, expander.errors, reader.sources, reader.missing)
    pieces = [piece for text in texts for piece in MarkdownReader(text, expander).pieces]
    return Document(pieces, expander.errors, [root], [])
