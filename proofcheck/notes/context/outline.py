"""Where in a document we are: the scopes that are open, from the whole down to the sentence."""

from dataclasses import dataclass

from proofcheck.notes.documents.pieces import RUN_IN, Kind


@dataclass(eq=False)
class TextScope:
    kind: str  # "document", "section", "paragraph", "item", "sentence", or an environment's kind
    open: bool = True
    closes_itself: bool = True
    level: int = 0  # of a section's heading
    title: str = ""  # a word of it that is not read
    labels: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()  # what its title refers to


class Outline:
    def __init__(self) -> None:
        self.document, self.sections = TextScope("document"), [TextScope("section", level=RUN_IN)]
        self.paragraph, self.sentence = TextScope("paragraph"), TextScope("sentence")
        self.environments: list[TextScope] = []
        self.theorem = TextScope(
            "theorem", open=False
        )  # the last one, whose hypotheses hold again in a proof
        self.sentences = self.paragraphs = 0

    @property
    def section(self) -> TextScope:
        return self.sections[-1]

    @property
    def lasting(self) -> TextScope:
        """The scope of "let" and "suppose"."""
        return self.environments[-1] if self.environments else self.section

    @property
    def is_listing(self) -> bool:
        return self.paragraph.kind == "item"

    def next_sentence(self) -> None:
        self.sentence.open, self.sentence = False, TextScope("sentence")
        self.sentences += 1

    def next_paragraph(self, item: bool = False) -> None:
        # A list goes on from the sentence that leads into it, but one item says nothing of the next.
        self.paragraphs += 2 if self.paragraph.kind == "item" else 1
        self.paragraph.open, self.paragraph = False, TextScope("item" if item else "paragraph")

    def next_section(self, level: int) -> None:
        """What a section says before its first subsection holds in them all."""
        self._close_unclosed()
        self.next_paragraph()
        self.paragraphs += 1
        while self.sections and self.section.level >= level:
            self.sections.pop().open = False
        self.sections.append(TextScope("section", level=level))

    def open(self, kind: Kind, closed: bool) -> None:
        self._close_unclosed()
        self.next_paragraph()
        self.environments.append(TextScope(kind, closes_itself=closed))

    def close(self) -> None:
        self._close_unclosed()
        if self.environments:
            self._close()

    def _close(self) -> None:
        scope = self.environments.pop()
        scope.open = False
        self.next_paragraph()
        if scope.kind == "theorem":
            self.theorem = scope

    def _close_unclosed(self) -> None:
        if self.environments and not self.environments[-1].closes_itself:
            self._close()
