"""A source to its passages, and one formula to a claim."""

from collections.abc import Iterable
from pathlib import Path

from proofcheck.config import Config, find_config
from proofcheck.notation import read_source
from proofcheck.notation.tree import Claim
from proofcheck.notes.context.survey import Survey
from proofcheck.notes.documents import files
from proofcheck.notes.documents.latex import LatexReader
from proofcheck.notes.documents.macros import CUSTOMARY, Expander
from proofcheck.notes.documents.markdown import MarkdownReader
from proofcheck.notes.documents.notebook import markdown_cells
from proofcheck.notes.documents.pieces import Directive, Piece
from proofcheck.notes.documents.tokens import Text
from proofcheck.notes.passage import Passage
from proofcheck.source import InputError, Source, Span

MAX_CHARACTERS = 10_000_000  # of text in one file; a long book has 2,000,000


def read(source: Source, config: Config | None = None) -> tuple[list[Passage], list[InputError]]:
    """The passages of a file and of those that it inputs. A part of a document is read in its place in it."""
    try:
        config = config or find_config(Path(source.name))
        expander = Expander()
        expander.learn(CUSTOMARY + config.macros)
        pieces, own = _pieces(source, expander)
    except InputError as error:
        return [], [error]
    survey = Survey([*(Directive(*comment) for comment in config.comments), *pieces], expander)

    def is_own(span: Span) -> bool:
        return own is None or span.source.name in own or span.source is config.span.source

    errors = [error for error in expander.errors + survey.errors if is_own(error.span)]
    return [passage for passage in survey.passages if is_own(passage.span)], errors


def _pieces(source: Source, expander: Expander) -> tuple[list[Piece], set[str] | None]:
    """Also the names of the files that are asked for, if others were read for their context."""
    suffix = Path(source.name).suffix.lower()
    texts = markdown_cells(source) if suffix == ".ipynb" else [Text.of(source)]
    if sum(len(text.characters) for text in texts) > MAX_CHARACTERS:
        raise InputError(
            f"this is past the limit of {MAX_CHARACTERS:,} characters of notes", Span(source, 0, 0)
        )
    if suffix not in files.TEX_SUFFIXES:
        return [piece for text in texts for piece in MarkdownReader(text, expander).pieces], None
    if main := files.main_file(source):
        reader = LatexReader(read_source(main), expander, source)
        if reader.own:
            return reader.pieces, reader.own
    return LatexReader(source, expander).pieces, None


def parse_latex(text: str, assume: Iterable[str] = ()) -> Claim:
    raise NotImplementedError
