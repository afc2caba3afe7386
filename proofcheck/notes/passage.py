"""A chain of relations from a document, with all that the text around it says of its letters."""

from dataclasses import dataclass, field

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.facts import Role, Unread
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
    premise: Expr | None = None  # the relation that it is said to follow from
    unclaimed: bool = False  # whether its first link is no step, unless it turns out to hold or to be a slip
    definitions: tuple[Expr, ...] = ()  # the one that such a link makes, and any that this replaces
    lines: tuple[Expr, ...] = ()  # what earlier relations in its letters say, the latest first
    cited: tuple[Expr, ...] = ()  # and those that it cites
    states: tuple[str, ...] = ()  # the two ends of an equation in a theorem, which find its `conclusion`
    is_dormant: bool = False  # whether it is checked only if it has one
    conclusion: Expr | None = None  # the line of its proof that gives nearly the same
    unread: tuple[Unread, ...] = ()  # words that bear on its letters
    lead: tuple[Unread, ...] = ()  # and others, in its own sentence
    introduced: tuple[str, ...] = ()  # letters of which the text says what they are
    general: bool = False  # whether it says that they may be anything
    follows_unread: bool = False  # whether its section has words before it that are not read
    aside: str = ""  # and the last of them, if its own paragraph has any outside the sentences with formulas
    stated: bool = (
        False  # whether its place shows that it is asserted, as that of a bare item of a list does not
    )
    letters: tuple[str, ...] = ()  # by which its `lines` are found
    cites: tuple[str, ...] = ()  # labels
    bases: tuple[Expr, ...] = ()  # of logarithms, as far as it says
    literal: bool = False  # whether letters such as `p` and `epsilon` are denied their usual ranges
    annotations: Annotations = field(default_factory=Annotations)
    span: Span = field(default=NOWHERE, compare=False, repr=False)

    @property
    def name(self) -> str:
        return f"line-{self.span.line}"
