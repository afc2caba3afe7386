"""A chain of relations from a document, with all that the text around it says of its letters."""

from dataclasses import dataclass, field

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Help
from proofcheck.notes.context.facts import Doubt, Role
from proofcheck.notes.formulas.statements import Link
from proofcheck.source import NOWHERE, Span


@dataclass(frozen=True)
class Passage:
    """Two passages are equal if they mean the same, wherever they stand."""

    links: tuple[Link, ...]
    role: Role = Role.CLAIM
    facts: tuple[Expr, ...] = ()  # in force
    nearby: tuple[Expr, ...] = ()  # said just before, and likely still meant
    earlier: tuple[Expr, ...] = ()  # perhaps still meant
    doubts: tuple[Doubt, ...] = ()
    introduced: tuple[str, ...] = ()  # letters of which the text says what they are
    general: bool = False  # whether it says that they may be anything
    crowded: bool = False  # whether much before it is unread, so that anything may have been assumed
    bases: tuple[Expr, ...] = ()  # of logarithms, as far as it says
    literal: bool = False  # whether letters such as `p` and `epsilon` are denied their usual ranges
    help: Help = field(default_factory=Help)
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    @property
    def name(self) -> str:
        return f"line-{self.span.line}"
