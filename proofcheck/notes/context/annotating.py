"""Follows the `proofcheck:` comments through a document, to find which are in force at each point."""

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.comments import Annotations, Comments, Hint, instructions, is_prose
from proofcheck.notes.context.facts import symbols
from proofcheck.notes.context.learning import Learner
from proofcheck.notes.context.memory import Memory
from proofcheck.notes.context.outline import Outline, TextScope
from proofcheck.notes.context.prose import understand
from proofcheck.notes.context.sentences import Part, Sentence, Supposition, Tag, sentences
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
)
from proofcheck.notes.documents.tokens import Text
from proofcheck.notes.formulas.shapes import call, names
from proofcheck.notes.formulas.statements import Mention
from proofcheck.source import InputError, Source


def facts_in(supposition: Supposition) -> tuple[Expr, ...]:
    """Nothing, if any of it is not read: "is not uniform" and "is nearly uniform" must not count."""
    memory, letters = Memory(), set[str]()
    for sentence in sentences(supposition.parts):
        if isinstance(sentence, Sentence):
            memory.next_sentence()
            Learner(memory, Annotations(), sentence, understand(sentence))
            for item in sentence.items:
                shape = item.shape if isinstance(item, Mention) else call(",", *item.sides)
                letters |= {*symbols(shape), *names(shape)}
    recalled = memory.recall(frozenset(letters))
    return () if recalled.unread else (*recalled.facts, *recalled.nearby)


def supposition(instruction: Directive, expander: Expander) -> Supposition:
    reader = MarkdownReader(Text.of(Source("", f"suppose {instruction.text}")), expander)
    return Supposition([each for each in reader.pieces if not isinstance(each, Directive)])


class Annotator:
    """`parts` are the pieces less their comments, with a `Annotations` wherever the one in force changes."""

    def __init__(self, pieces: list[Piece], expander: Expander) -> None:
        self.parts: list[Part] = []
        self.errors: list[InputError] = []
        self._expander = expander
        self._comments = Comments(expander)
        self._outline = Outline()
        self._annotations = Annotations()
        self._stack = [(self._outline.document, self._annotations)]
        self._of_theorem: Annotations | None = None  # holds again in its proof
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
                self._of_theorem = self._annotations if self._stack[-1][0] is outline.lasting else None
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
            self._push(scope, self._annotations.noting(Hint(instruction.text, facts_in(words))))
            return
        try:
            self._push(scope, self._comments.applied(self._annotations, instruction))
        except InputError as error:
            self.errors.append(error)

    def _push(self, scope: TextScope, annotations: Annotations) -> None:
        self._stack.append((scope, annotations))
        self._announce()

    def _announce(self) -> None:
        if (annotations := self._stack[-1][1]) is not self._annotations:
            self._annotations = annotations
            self.parts.append(annotations)
