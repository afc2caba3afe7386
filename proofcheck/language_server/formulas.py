"""Reading notes in two speeds: all of a document, or only the formula that is being edited."""

from dataclasses import replace

from proofcheck import notes
from proofcheck.cache import Cache
from proofcheck.notation.reading import led_by
from proofcheck.notes.context.facts import symbols
from proofcheck.notes.documents.macros import Expander, Macro
from proofcheck.notes.documents.tokens import Text
from proofcheck.notes.formulas.statements import Chain, statements
from proofcheck.runner.jobs import Entry, PassageJob
from proofcheck.source import Source, Span

Macros = dict[str, Macro]


def read_all(source: Source, cache: Cache | None = None) -> tuple[list[Entry], Macros]:
    expander = Expander()
    with led_by(source.name):
        excerpts, errors, *_ = notes.read_notes(source, cache=cache, expander=expander)
    return [*map(PassageJob, excerpts), *errors], expander.macros


def read_edited(passage: notes.Passage, span: Span, macros: Macros) -> PassageJob | None:
    """The passage with the formula that now stands at `span`, if what the text says of it must still apply.

    That needs the old formula to read the same on its own, and the new one to bring in no other letter.
    """
    before, after = _chain(passage.span, macros), _chain(span, macros)
    if before and after and before.links == passage.links and _letters(after) <= _letters(before):
        return PassageJob(notes.Excerpt.of(replace(passage, links=after.links, span=after.span)))
    return None


def _chain(span: Span, macros: Macros) -> Chain | None:
    expander = Expander()
    expander.macros = dict(macros)
    items = statements(expander.expand_all(Text.of(span.source).tokens(span.start, span.end)))
    match [item for item in items if not isinstance(item, str) or item.strip(",. ")]:
        case [Chain() as chain] if not any(":" in link.relation for link in chain.links):
            return chain
    return None


def _letters(chain: Chain) -> frozenset[str]:
    return frozenset[str]().union(*map(symbols, chain.sides))
