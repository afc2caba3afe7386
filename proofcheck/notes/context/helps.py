"""`proofcheck:` comments to the help that is in force at each point of a document."""

from collections.abc import Callable
from typing import NamedTuple

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Comments, Help, Hint, instructions, is_prose
from proofcheck.notes.context.outline import Outline, Scope
from proofcheck.notes.documents.macros import Expander
from proofcheck.notes.documents.markdown import MarkdownReader
from proofcheck.notes.documents.pieces import (
    RUN_IN,
    Break,
    Close,
    Directive,
    Formula,
    Heading,
    Label,
    Open,
    Piece,
    Prose,
    Reference,
)
from proofcheck.notes.documents.tokens import Text
from proofcheck.source import InputError, Source


class Supposition(NamedTuple):
    """A hypothesis that a comment gives in words."""

    parts: list["Part"]


class Tag(NamedTuple):
    """A label of the formula that comes next."""

    name: str


Part = Prose | Formula | Open | Close | Heading | Break | Label | Reference | Tag | Help | Supposition


def supposition(instruction: Directive, expander: Expander) -> Supposition:
    reader = MarkdownReader(Text.of(Source("", f"suppose {instruction.text}")), expander)
    return Supposition([each for each in reader.pieces if not isinstance(each, Directive)])


class Helps:
    """`parts` are the pieces less their comments, with a `Help` wherever the one in force changes."""

    def __init__(
        self, pieces: list[Piece], expander: Expander, facts_in: Callable[[Supposition], tuple[Expr, ...]]
    ) -> None:
        self._facts_in = facts_in
        self.parts: list[Part] = []
        self.errors: list[InputError] = []
        self._expander = expander
        self._comments = Comments(expander)
        self._outline = Outline()
        self._help = Help()
        self._stack = [(self._outline.document, self._help)]
        self._of_theorem: Help | None = None  # holds again in its proof
        self._started = False
        for piece in pieces:
            if isinstance(piece, Directive):
                for instruction in instructions(piece):
                    self._obey(instruction)
            elif isinstance(piece, Heading) and piece.level == RUN_IN:
                self.parts += [Break(), Prose(f"{piece.title}.")]
            elif isinstance(piece, Label) and self.parts and isinstance(self.parts[-1], Formula):
                self.parts.insert(-1, Tag(piece.name))
            else:
                self.parts.append(piece)
                self._started |= isinstance(piece, Formula | Heading)
                if isinstance(piece, Open | Close | Heading):
                    self._follow(piece)

    def _follow(self, piece: Open | Close | Heading) -> None:
        outline = self._outline
        if isinstance(piece, Heading):
            outline.next_section(piece.level)
        else:
            if outline.lasting.kind == "theorem":
                self._of_theorem = self._help if self._stack[-1][0] is outline.lasting else None
            if isinstance(piece, Close):
                outline.close()
            else:
                outline.open(piece.kind, piece.closed)
        while not self._stack[-1][0].open:
            self._stack.pop()
        if isinstance(piece, Open) and piece.kind == "proof" and self._of_theorem:
            self._push(outline.lasting, self._of_theorem)
        self._announce()

    def _obey(self, instruction: Directive) -> None:
        outline = self._outline
        scope = outline.lasting if self._started or outline.environments else outline.document
        if is_prose(instruction):
            self.parts.append(words := supposition(instruction, self._expander))
            self._push(scope, self._help.noting(Hint(instruction.text, self._facts_in(words))))
            return
        try:
            self._push(scope, self._comments.applied(self._help, instruction))
        except InputError as error:
            self.errors.append(error)

    def _push(self, scope: Scope, help: Help) -> None:
        self._stack.append((scope, help))
        self._announce()

    def _announce(self) -> None:
        if (help := self._stack[-1][1]) is not self._help:
            self._help = help
            self.parts.append(help)
