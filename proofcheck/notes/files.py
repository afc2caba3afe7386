"""A source to its passages, and one formula to a claim."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from proofcheck.config import Config, find_config
from proofcheck.notation import read_source
from proofcheck.notation.tree import Claim, Expr, Name
from proofcheck.notes.context.comments import Comments, Help, is_premise
from proofcheck.notes.context.facts import defined_by, facts_of
from proofcheck.notes.context.survey import Survey
from proofcheck.notes.documents import files
from proofcheck.notes.documents.latex import LatexReader
from proofcheck.notes.documents.macros import CUSTOMARY, Expander
from proofcheck.notes.documents.markdown import MarkdownReader
from proofcheck.notes.documents.notebook import markdown_cells
from proofcheck.notes.documents.pieces import Directive, Piece
from proofcheck.notes.documents.tokens import Text
from proofcheck.notes.formulas.shapes import ORDERS, Unreadable, call
from proofcheck.notes.formulas.statements import Chain, statements
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.choices import Choices
from proofcheck.notes.readings.reading import read_links
from proofcheck.source import InputError, Source, Span

MAX_CHARACTERS = 10_000_000  # of text in one file; a long book has 2,000,000


def read(
    source: Source, config: Config | None = None, expander: Expander | None = None
) -> tuple[list[Passage], list[InputError]]:
    """The passages of a file and of those that it inputs. A part of a document is read in its place in it."""
    try:
        config = config or find_config(Path(source.name))
        expander = expander or Expander()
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
    """One chain in LaTeX, in its usual reading. Each assumption is LaTeX or the notation. Raises InputError."""
    source = Source("<claim>", text.replace("\r\n", "\n"))
    expander = Expander()
    expander.learn(CUSTOMARY)
    comments, help, facts = Comments(expander), Help(base=Name("e")), list[Expr]()
    for line in assume:
        whole = Span(Source("<assumption>", line), 0, len(line))
        if "\\" in line or "_{" in line:
            facts += [fact for chain in _chains(whole, expander) for fact in _hypotheses(chain)]
        else:
            help = comments.applied(help, Directive(line if is_premise(line) else f"assume {line}", whole))
    chain, *conditions = _chains(Span(source, 0, len(source.text)), expander)
    facts += [fact for condition in conditions for fact in _hypotheses(condition)]
    if stray := next((link for link in chain.links if link.relation not in ORDERS | {":=", "!="}), None):
        raise InputError("expected =, <=, >=, < or >", stray.span)
    try:
        reading = read_links(Passage(chain.links, help=help, literal=True), chain.links, facts, Choices())
    except Unreadable as error:
        raise InputError(f"this cannot be read: {error}", chain.span) from None
    if problem := next(iter((*reading.unread, *filter(None, [reading.partial]))), None):
        raise InputError(f"this cannot be read in full: {problem}", chain.span)
    return replace(reading.claim, name="claim", span=chain.span)


def _chains(span: Span, expander: Expander) -> list[Chain]:
    tokens = [
        token for token in Text.of(span.source).tokens() if token.text not in ("\\[", "\\]", "\\(", "\\)")
    ]
    chains = [item for item in statements(expander.expand_all(tokens)) if isinstance(item, Chain)]
    if expander.errors or not chains:
        raise next(iter(expander.errors), InputError("expected a relation, such as H(X) \\ge 0", span))
    return chains


def _hypotheses(chain: Chain) -> list[Expr]:
    definition = defined_by(chain) if len(chain.links) == 1 else None
    return [call("defines", *definition)] if definition else facts_of(chain)
