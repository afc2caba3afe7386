"""The pieces that every kind of document is cut into: prose, formulas, structure and comments."""

import re
from typing import Literal, NamedTuple

from proofcheck.notes.documents.tokens import Token, listed
from proofcheck.results import Missing
from proofcheck.source import InputError, Source, Span

MAX_DEPTH = 60  # environments inside one another; TeX itself allows lists only 6 deep
TOO_DEEP = f"this is past the limit of {MAX_DEPTH} open environments"
SLIDE, RUN_IN = 6, 7  # the levels of a frame's title, and of `\paragraph`

Kind = Literal["theorem", "proof", "definition", "example", "other"]

DISPLAYS = listed("""
    align alignat aligned darray dgroup displaymath dmath empheq eqnarray equation flalign gather gathered
    IEEEeqnarray math multline split xalignat
""")
_KINDS: dict[Kind, re.Pattern[str]] = {
    "proof": re.compile(r"proof|^pf$|^prf$|beweis|preuve|d[eé]monstra"),
    "definition": re.compile(r"^def|definition|notation|convention|assumption"),
    "example": re.compile(r"exa?mp|^exa?$|^exm|exer|^exr|^exo|problem|question|solution|^sol$|answer|quiz"),
    "theorem": re.compile(
        r"th[eé]or|^th?m|^lem|lemma|^prop|^prp|^cor|^fact|claim|^satz|observ|^obs$|^result"
    ),
}
_DIRECTIVE = re.compile(r"\s*proofcheck\s*:(.*)", re.DOTALL)


class Prose(NamedTuple):
    text: str


class Formula(NamedTuple):
    tokens: list[Token]
    display: bool
    span: Span


class Open(NamedTuple):
    """The start of a theorem or its like. One that is not `closed` ends where the next part starts.

    `name` is the word that it is printed with, in lower case, or else the environment's own name.
    Its title, if it has one, is the first sentence inside it.
    """

    kind: Kind
    closed: bool = True
    name: str = ""


class Close(NamedTuple):
    pass


class Heading(NamedTuple):
    """`level` is 1 for a chapter or `#`, 2 for a section, and so on down to `RUN_IN`."""

    title: str
    level: int = 1


class Label(NamedTuple):
    """Names the formula just before it, or else the environment or section that it stands in."""

    name: str


class Reference(NamedTuple):
    """A citation of a label, in prose."""

    name: str


class Break(NamedTuple):
    """The end of a paragraph, or the start of an item of a list."""

    item: bool = False


class Directive(NamedTuple):
    """What follows `proofcheck:` in a comment."""

    text: str
    span: Span


Piece = Prose | Formula | Open | Close | Heading | Break | Label | Reference | Directive


class Document(NamedTuple):
    pieces: list[Piece]
    errors: list[InputError]
    sources: list[Source]
    missing: list[Missing]


def kind_of(name: str) -> Kind:
    """What an environment of this name or title holds."""
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(name.lower())), "other")


def directives(comment: str, span: Span) -> list[Directive]:
    """One for each line of a comment that is addressed to us."""
    match = _DIRECTIVE.match(comment)
    lines = match[1].splitlines() if match else []
    return [Directive(line.strip(), span) for line in lines if line.strip()]
