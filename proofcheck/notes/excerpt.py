"""A passage in packed form. That says whether it has changed, and costs little to keep or to send."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, Self

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Help
from proofcheck.notes.packing import pack, unpack
from proofcheck.notes.passage import Passage
from proofcheck.source import Span


class Excerpt(NamedTuple):
    """What comes from the document as a whole stays outside the packing. Each line is packed apart."""

    span: Span
    packed: str
    help: Help
    bases: tuple[Expr, ...]
    lines: tuple[str, ...] = ()
    cited: tuple[str, ...] = ()

    @classmethod
    def of(cls, passage: Passage) -> Self:
        own = replace(passage, help=None, bases=(), lines=(), cited=(), letters=(), cites=())  # type: ignore[arg-type]
        lines, cited = ((pack(each),) if each else () for each in (passage.lines, passage.cited))
        return cls(passage.span, pack(own, passage.span), passage.help, passage.bases, lines, cited)

    @property
    def meaning(self) -> str:
        return "\n".join([self.packed, self.help.digest, repr(self.bases), *self.lines, "", *self.cited])

    @property
    def passage(self) -> Passage:
        own: Passage = unpack(self.packed, self.span)
        lines, cited = (
            tuple(fact for line in each for fact in _facts(line)) for each in (self.lines, self.cited)
        )
        return replace(own, help=self.help, bases=self.bases, lines=lines, cited=cited)


@lru_cache(maxsize=256)  # the steps of a proof share their lines
def _facts(line: str) -> tuple[Expr, ...]:
    facts: tuple[Expr, ...] = unpack(line)
    return facts
