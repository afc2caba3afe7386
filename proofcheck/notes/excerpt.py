"""A passage in packed form. That says whether it has changed, and costs little to keep or to send."""

from dataclasses import replace
from typing import NamedTuple, Self

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Help
from proofcheck.notes.packing import pack, unpack
from proofcheck.notes.passage import Passage
from proofcheck.source import Span


class Excerpt(NamedTuple):
    """`help` and `bases` stay outside the packing, since they come from the document as a whole."""

    span: Span
    packed: str
    help: Help
    bases: tuple[Expr, ...]

    @classmethod
    def of(cls, passage: Passage) -> Self:
        own = replace(passage, help=None, bases=())  # type: ignore[arg-type]
        return cls(passage.span, pack(own, passage.span), passage.help, passage.bases)

    @property
    def meaning(self) -> str:
        return f"{self.packed} {self.help.digest} {self.bases}"

    @property
    def passage(self) -> Passage:
        own: Passage = unpack(self.packed, self.span)
        return replace(own, help=self.help, bases=self.bases)
