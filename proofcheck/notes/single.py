"""One formula in LaTeX to a claim, as the command line and the API take it."""

from collections.abc import Iterable
from dataclasses import replace

from proofcheck.notation.tree import Claim, Expr, Name
from proofcheck.notes.context.comments import Comments, Help, is_premise
from proofcheck.notes.context.facts import defined_by, facts_of
from proofcheck.notes.documents.macros import CUSTOMARY, Expander
from proofcheck.notes.documents.pieces import Directive
from proofcheck.notes.documents.tokens import Text
from proofcheck.notes.formulas.shapes import ORDERS, Unreadable, call
from proofcheck.notes.formulas.statements import Chain, statements
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.reading import read_links
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.source import InputError, Source, Span


def parse_latex(text: str, assume: Iterable[str] = ()) -> Claim:
    """The usual reading of one chain. Each assumption is LaTeX or the notation. Raises InputError."""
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
