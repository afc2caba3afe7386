"""What has been said so far, and for how long each thing holds."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from proofcheck.notation.tree import Call, Expr
from proofcheck.notes.context.facts import Doubt, Grade, symbols
from proofcheck.notes.documents.pieces import Kind
from proofcheck.notes.formulas.operators import stem
from proofcheck.notes.formulas.shapes import applied, head, is_call, parts

REMEMBERED = 30  # things said of one letter; with more, the cost of a formula would grow with the document
MAX_FACTS = 24  # that bear on one chain
_EVERYTHING = ""
_EVERYDAY = frozenset("ABCPQUVWXYZabcfghijklmnpqrstuvwxyz")


@dataclass(eq=False)
class Scope:
    kind: str  # "document", "section", "paragraph", "item", "sentence", or an environment's kind
    open: bool = True
    closes_itself: bool = True


class Introduction(NamedTuple):
    """A letter gets a fresh meaning, which hides its earlier ones."""

    arbitrary: bool


class Definition(NamedTuple):
    body: Expr
    near: bool  # in this paragraph or the last, or in the theorem that is being proved


class Entry(NamedTuple):
    content: Expr | Doubt | Introduction
    scope: Scope
    sentence: int
    paragraph: int
    section: Scope
    environment: Scope | None
    tentative: bool  # said in passing, and so only a fallback
    symbols: frozenset[str]


@dataclass
class Recalled:
    facts: list[Expr] = field(default_factory=list)  # in force
    nearby: list[Expr] = field(default_factory=list)  # said just before, and likely still meant
    earlier: list[Expr] = field(default_factory=list)  # said in this section, and perhaps still meant
    doubts: list[Doubt] = field(default_factory=list)
    introduced: set[str] = field(default_factory=set)
    arbitrary: set[str] = field(default_factory=set)


class Memory:
    def __init__(self) -> None:
        self.document, self.section = Scope("document"), Scope("section")
        self.paragraph, self.sentence = Scope("paragraph"), Scope("sentence")
        self.environments: list[Scope] = []
        self._touched: set[str] = set()  # the letters of which this section has said anything
        self._sentences = self._paragraphs = 0
        self._theorem: Scope | None = None  # the last one, whose hypotheses hold again in a proof
        self._entries: defaultdict[str, deque[Entry]] = defaultdict(lambda: deque(maxlen=REMEMBERED))
        self._definitions: dict[str, deque[Entry]] = defaultdict(lambda: deque(maxlen=REMEMBERED))

    @property
    def lasting(self) -> Scope:
        """The scope of "let" and "suppose"."""
        return self.environments[-1] if self.environments else self.section

    def next_sentence(self) -> None:
        self.sentence.open, self.sentence = False, Scope("sentence")
        self._sentences += 1

    def next_paragraph(self, item: bool = False) -> None:
        # A list goes on from the sentence that leads into it, but one item says nothing of the next.
        self._paragraphs += 2 if self.paragraph.kind == "item" else 1
        self.paragraph.open, self.paragraph = False, Scope("item" if item else "paragraph")

    def next_section(self) -> None:
        self._close_unclosed()
        self.next_paragraph()
        self._paragraphs += 1
        self.section.open, self.section = False, Scope("section")
        for name in self._touched:
            kept = [entry for entry in self._entries[name] if self._outlives_section(entry)]
            self._entries[name] = deque(kept, maxlen=REMEMBERED)
        self._touched.clear()

    def _outlives_section(self, entry: Entry) -> bool:
        is_setup = isinstance(entry.content, Doubt) and entry.scope.kind == "section"
        return entry.scope.open or entry.environment is self._theorem is not None or is_setup

    def open(self, kind: Kind, closed: bool) -> None:
        self._close_unclosed()
        self.next_paragraph()
        self.environments.append(Scope(kind, closes_itself=closed))

    def close(self) -> None:
        self._close_unclosed()
        if self.environments:
            self._close()

    def _close(self) -> None:
        scope = self.environments.pop()
        scope.open = False
        self.next_paragraph()
        if scope.kind == "theorem":
            self._theorem = scope

    def _close_unclosed(self) -> None:
        if self.environments and not self.environments[-1].closes_itself:
            self._close()

    def add(self, content: Expr | Doubt, scope: Scope, tentative: bool = False) -> None:
        about = frozenset(content.symbols) if isinstance(content, Doubt) else symbols(content)
        entry = self._entry(content, scope, tentative, about)
        if isinstance(content, Call) and content.operator == "defines":
            self._definitions[defined_name(content)].append(entry)
        else:
            self._file(entry, about or [_EVERYTHING])

    def introduce(self, name: str, scope: Scope, arbitrary: bool) -> None:
        self._file(self._entry(Introduction(arbitrary), scope, False, frozenset()), [name])

    def _file(self, entry: Entry, names: Iterable[str]) -> None:
        for name in names:
            self._entries[name].append(entry)
            self._touched.add(name)

    def _entry(
        self, content: Expr | Doubt | Introduction, scope: Scope, tentative: bool, about: frozenset[str]
    ) -> Entry:
        environment = next((each for each in reversed(self.environments) if each.kind != "other"), None)
        return Entry(
            content, scope, self._sentences, self._paragraphs, self.section, environment, tentative, about
        )

    def in_force(self, entry: Entry) -> bool:
        if entry.scope.open:
            return True
        return entry.environment is self._theorem is not None and any(
            e.kind == "proof" for e in self.environments
        )

    def current_definition(self, target: Expr) -> Definition | None:
        name = head(target).name or applied(target).name
        for entry in self._definitions_of(name, self._introduced(name)[0]):
            old = entry.content
            if isinstance(old, Call) and self.in_force(entry) and _form(old.args[0]) == _form(target):
                return Definition(
                    old.args[1], self._paragraphs - entry.paragraph <= 1 or not entry.scope.open
                )
        return None

    def is_defined(self, target: Expr) -> bool:
        return self.current_definition(target) is not None

    def _introduced(self, name: str) -> tuple[int, Introduction | None]:
        for entry in reversed(self._entries.get(name, ())):
            if isinstance(entry.content, Introduction) and self.in_force(entry):
                return entry.sentence, entry.content
        return 0, None

    def recall(self, about: frozenset[str]) -> Recalled:
        """What bears on some letters, or on the letters that are tied to them."""
        recalled, seen = Recalled(), set[int]()
        names, fresh_since = sorted(about), 0
        for name in names:
            since, introduction = self._introduced(name)
            if introduction:
                recalled.introduced.add(name)
                recalled.arbitrary |= {name} if introduction.arbitrary else set()
                fresh_since = max(fresh_since, since if name[0].isupper() else 0)
            entries = [*self._entries.get(name, ()), *self._definitions_of(name, since)]
            for entry in entries:
                hidden = entry.sentence < since
                if id(entry) not in seen and not (
                    hidden and (name in recalled.arbitrary or not entry.scope.open)
                ):
                    seen.add(id(entry))
                    if self._sort(entry, hidden, recalled) and len(names) < 2 * MAX_FACTS:
                        names += sorted(entry.symbols.difference(names))
        for entry in self._entries.get(_EVERYTHING, ()):
            if self.in_force(entry) and (
                entry.sentence >= fresh_since
                or entry.scope is self.document
                or not isinstance(entry.content, Doubt)
            ):
                self._sort(entry, False, recalled)
        return recalled

    def _definitions_of(self, name: str, since: int) -> list[Entry]:
        """The current definition of each thing that has this letter, such as `P_e` and `P_1`."""
        latest: dict[object, Entry] = {}
        for entry in self._definitions.get(name, ()):
            if isinstance(entry.content, Call) and entry.sentence >= since:
                form = _form(entry.content.args[0])
                if form not in latest or self.in_force(entry) or not self.in_force(latest[form]):
                    latest[form] = entry
        return list(latest.values())

    def _sort(self, entry: Entry, hidden: bool, recalled: Recalled) -> bool:
        """File one entry by how surely it still holds. Returns whether it is a fact that may."""
        content = entry.content
        in_force = self.in_force(entry) and not hidden
        in_section = entry.section is self.section
        if isinstance(content, Introduction):
            return False
        if isinstance(content, Doubt):
            if in_force:
                recalled.doubts.append(content)
            elif not hidden and (
                in_section or (entry.scope.kind == "section" and content.grade >= Grade.SERIOUS)
            ):
                recalled.doubts.append(
                    content._replace(grade=min(content.grade, Grade.SERIOUS if in_section else Grade.SLIGHT))
                )
            return False
        is_near = self._paragraphs - entry.paragraph <= 1 and (
            not entry.environment or entry.environment.open
        )
        if in_force and not entry.tentative:
            tier = recalled.facts
        elif not hidden and (in_force or is_near):
            tier = recalled.nearby
        elif in_section or (is_call(content, "defines") and not _is_everyday(content)):
            tier = recalled.earlier
        else:
            return False
        if len(tier) < MAX_FACTS:
            tier.append(content)
        elif tier is recalled.facts:
            recalled.doubts.append(Doubt(Grade.SERIOUS, f"it has more than {MAX_FACTS} hypotheses"))
        return True


def _is_everyday(definition: Expr) -> bool:
    """Whether a definition is of a letter that authors use afresh in each section."""
    target = parts(definition, "defines")[0]
    name, sub, _ = head(parts(target, "apply")[0])
    return stem(name) in _EVERYDAY and not (sub and stem(name) == "P")


def defined_name(definition: Call) -> str:
    return head(definition.args[0]).name or applied(definition.args[0]).name


def _form(target: Expr) -> object:
    """What tells two definitions of one letter apart: a label, and the number of arguments."""
    if isinstance(target, Call) and target.operator == "apply":
        inside = target.args[1]
        return target.args[0], (inside.operator, len(inside.args)) if isinstance(inside, Call) else 1
    return target
