"""A document as the report shows it: rows of text and mathematics, and an outline of what was checked."""

from collections import Counter
from dataclasses import dataclass, field

from markupsafe import Markup, escape

from proofcheck.report.stories import Story
from proofcheck.results import Verdict


@dataclass
class Row:
    """A stretch of a paragraph, or one row of a display. The verdicts of its steps stand in its margin."""

    classes: str
    content: Markup = field(default_factory=Markup)
    stories: list[Story] = field(default_factory=list)
    roles: list[str] = field(default_factory=list)  # of its relations that are no steps
    lead: Markup | None = None  # what stands left of a display's alignment
    indent: float = 0  # in ems: the room for the leads of a display, or for a list's bullets
    anchor: str = ""
    heading: int = 0  # its level, if it is one


@dataclass
class Entry:
    """A section, a proof or a claim in the outline, with the verdicts of all the steps in it."""

    title: Markup
    anchor: str
    depth: int
    verdicts: Counter[Verdict] = field(default_factory=Counter)

    @property
    def checked(self) -> int:
        return self.verdicts.total() - self.verdicts[Verdict.SKIPPED]


@dataclass
class Sheet:
    name: str
    anchor: str
    rows: list[Row] = field(default_factory=list)
    outline: list[Entry] = field(default_factory=list)

    @property
    def whole(self) -> Entry:
        verdicts = Counter(story.result.verdict for row in self.rows for story in row.stories)
        return Entry(escape(self.name), self.anchor, 0, verdicts)
