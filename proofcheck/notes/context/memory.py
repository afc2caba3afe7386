"""What has been said so far, and for how long each thing holds."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from proofcheck.notation.tree import Call, Expr
from proofcheck.notes.context.facts import Doubt, Grade, symbols
from proofcheck.notes.context.outline import Outline, Scope
from proofcheck.notes.formulas.operators import stem
from proofcheck.notes.formulas.shapes import applied, head, is_call, parts

REMEMBERED = 30  # things said of one letter; with more, the cost of a formula would grow with the document
MAX_FACTS = 24  # that bear on one chain
MAX_LETTERS = 48  # that facts tie to one chain
NEAR = 1  # paragraphs back, within which a thing was said just before
_EVERYTHING = ""
_EVERYDAY = frozenset("ABCPQUVWXYZabcfghijklmnpqrstuvwxyz")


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


class Memory(Outline):
    def __init__(self) -> None:
        super().__init__()
        self.resumed = Scope("paragraph", open=False)  # where "in the same setting" holds
        self._touched: set[str] = set()  # the letters of which this section has said anything
        self._entries: defaultdict[str, deque[Entry]] = defaultdict(lambda: deque(maxlen=REMEMBERED))
        self._definitions: defaultdict[str, deque[Entry]] = defaultdict(lambda: deque(maxlen=REMEMBERED))

    def snapshot(self) -> tuple[object, ...]:
        """All that bears on the text to come. Counts are relative, so most sentences leave no trace."""
        scopes: defaultdict[Scope, int] = defaultdict(lambda: len(scopes))
        entries: dict[int, tuple[int, Entry]] = {}  # by identity, since one is filed under all its letters
        files = tuple(
            tuple(
                (name, tuple(entries.setdefault(id(each), (len(entries), each))[0] for each in file[name]))
                for name in sorted(filter(file.get, file))
            )
            for file in (self._entries, self._definitions)
        )
        sentences = sorted({0, self.sentences, *(entry.sentence for _, entry in entries.values())})
        rank = {number: position for position, number in enumerate(sentences)}
        rows = tuple(
            (
                entry.content,
                scopes[entry.scope],
                rank[entry.sentence],
                max(entry.paragraph - self.paragraphs, -NEAR - 1),
                scopes[entry.section],
                entry.environment and scopes[entry.environment],
                entry.tentative,
                tuple(sorted(entry.symbols)),
            )
            for _, entry in entries.values()
        )
        current = self.document, self.section, self.paragraph, self.sentence, self.theorem, self.resumed
        here = tuple(scopes[scope] for scope in (*current, *self.environments))
        states = tuple((scope.kind, scope.open, scope.closes_itself) for scope in scopes)
        return states, here, rank[self.sentences], rows, files, tuple(sorted(self._touched))

    @classmethod
    def restored(cls, snapshot: tuple[Any, ...]) -> Self:
        self = cls()
        states, here, self.sentences, rows, files, touched = snapshot
        scopes = {number: Scope(*state) for number, state in enumerate(states)}
        self.document, self.section, self.paragraph, self.sentence, self.theorem, self.resumed, *inside = (
            scopes[number] for number in here
        )
        self.environments += inside
        self._touched = set(touched)
        entries = [
            Entry(
                said,
                scopes[scope],
                sentence,
                paragraph,
                scopes[section],
                scopes.get(within),
                tentative,
                frozenset(about),
            )
            for said, scope, sentence, paragraph, section, within, tentative, about in rows
        ]
        for file, lists in zip((self._entries, self._definitions), files, strict=True):
            for name, numbers in lists:
                file[name].extend(entries[number] for number in numbers)
        return self

    def next_section(self) -> None:
        super().next_section()
        for name in self._touched:
            kept = [entry for entry in self._entries[name] if self._outlives_section(entry)]
            self._entries[name] = deque(kept, maxlen=REMEMBERED)
        self._touched.clear()

    def _outlives_section(self, entry: Entry) -> bool:
        is_setup = isinstance(entry.content, Doubt) and entry.scope.kind == "section"
        return entry.scope.open or entry.environment is self.theorem or is_setup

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
            content, scope, self.sentences, self.paragraphs, self.section, environment, tentative, about
        )

    def in_force(self, entry: Entry) -> bool:
        if entry.scope.open:
            return True
        return entry.environment is self.theorem and any(e.kind == "proof" for e in self.environments)

    def current_definition(self, target: Expr) -> Definition | None:
        name = head(target).name or applied(target).name
        for entry in self._definitions_of(name, self._introduced(name)[0]):
            old = entry.content
            if isinstance(old, Call) and self.in_force(entry) and _form(old.args[0]) == _form(target):
                return Definition(old.args[1], near=self._is_recent(entry) or not entry.scope.open)
        return None

    def _is_recent(self, entry: Entry) -> bool:
        return self.paragraphs - entry.paragraph <= NEAR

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
            for entry in [*self._entries.get(name, ()), *self._definitions_of(name, since)]:
                hidden = entry.sentence < since
                is_void = hidden and (name in recalled.arbitrary or not entry.scope.open)
                if id(entry) in seen or is_void:
                    continue
                seen.add(id(entry))
                if self._sort(entry, hidden, recalled) and len(names) < MAX_LETTERS:
                    names += sorted(entry.symbols.difference(names))
        for entry in self._entries.get(_EVERYTHING, ()):
            # A doubt on everything lapses once the step's variables are introduced afresh.
            is_old = entry.sentence < fresh_since and entry.scope is not self.document
            if self.in_force(entry) and not (is_old and isinstance(entry.content, Doubt)):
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
        in_section, is_setup = entry.section is self.section, entry.scope.kind == "section"
        if isinstance(content, Introduction):
            return False
        if isinstance(content, Doubt):
            if in_force:
                recalled.doubts.append(content)
            elif not hidden and (in_section or (is_setup and content.grade >= Grade.SERIOUS)):
                ceiling = Grade.SERIOUS if in_section else Grade.SLIGHT
                recalled.doubts.append(content._replace(grade=min(content.grade, ceiling)))
            return False
        is_near = self._is_recent(entry) and (not entry.environment or entry.environment.open)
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
