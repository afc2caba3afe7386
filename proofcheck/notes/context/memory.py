"""What has been said so far, and for how long each thing holds."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from typing import Any, NamedTuple, Self

from proofcheck.notation.tree import Call, Expr
from proofcheck.notes.context.facts import Unread, symbols
from proofcheck.notes.context.outline import Outline, TextScope
from proofcheck.notes.formulas.operators import stem
from proofcheck.notes.formulas.shapes import ORDERS, applied, head, is_call, parts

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
    content: Expr | Unread | Introduction
    scope: TextScope
    sentence: int
    paragraph: int
    section: TextScope
    environment: TextScope | None
    tentative: bool  # said in passing, and so only a fallback
    symbols: frozenset[str]


@dataclass
class Recalled:
    facts: list[Expr] = field(default_factory=list)  # in force
    nearby: list[Expr] = field(default_factory=list)  # said just before, and likely still meant
    earlier: list[Expr] = field(
        default_factory=list
    )  # said in this section or the last, and perhaps still meant
    unread: list[Unread] = field(default_factory=list)
    introduced: set[str] = field(default_factory=set)
    arbitrary: set[str] = field(default_factory=set)


class Memory(Outline):
    def __init__(self) -> None:
        super().__init__()
        self.resumed = TextScope("paragraph", open=False)  # where "in the same setting" holds
        self._previous = self.section  # the section before this one
        self._entries: defaultdict[str, deque[Entry]] = defaultdict(lambda: deque(maxlen=REMEMBERED))
        self._definitions: defaultdict[str, deque[Entry]] = defaultdict(lambda: deque(maxlen=REMEMBERED))

    def snapshot(self) -> tuple[object, ...]:
        """All that bears on the text to come. Counts are relative, so most sentences leave no trace."""
        scopes: defaultdict[TextScope, int] = defaultdict(lambda: len(scopes))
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
        current = self.document, self._previous, self.paragraph, self.sentence, self.theorem, self.resumed
        here = tuple(
            tuple(map(scopes.__getitem__, each)) for each in (current, self.sections, self.environments)
        )
        return tuple(map(astuple, scopes)), here, rank[self.sentences], rows, files

    @classmethod
    def restored(cls, snapshot: tuple[Any, ...]) -> Self:
        self = cls()
        states, here, self.sentences, rows, files = snapshot
        scopes = {number: TextScope(*state) for number, state in enumerate(states)}
        current, self.sections, self.environments = ([scopes[number] for number in each] for each in here)
        self.document, self._previous, self.paragraph, self.sentence, self.theorem, self.resumed = current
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

    def next_section(self, level: int) -> None:
        self._previous = self.section
        super().next_section(level)
        for name, entries in list(self._entries.items()):
            if kept := list(filter(self._outlives_section, entries)):
                self._entries[name] = deque(kept, maxlen=REMEMBERED)
            else:
                del self._entries[name]

    def _outlives_section(self, entry: Entry) -> bool:
        return entry.scope.open or entry.environment is self.theorem or entry.section is self._previous

    def next_case(self) -> None:
        """Forget the comparisons that were supposed last, in this proof or section."""
        supposed = [
            entry
            for entries in self._entries.values()
            for entry in entries
            if entry.scope in (self.lasting, self.paragraph) and _is_fact(entry, *ORDERS, "!=")
        ]
        last = max((entry.sentence for entry in supposed), default=None)
        for entry in supposed:
            for name in entry.symbols if entry.sentence == last else ():
                if entry in self._entries[name]:
                    self._entries[name].remove(entry)

    def add(
        self, content: Expr | Unread, scope: TextScope, tentative: bool = False, is_inferred: bool = False
    ) -> None:
        """What is only inferred is never in force, nor even near."""
        about = frozenset(content.symbols) if isinstance(content, Unread) else symbols(content)
        entry = self._entry(content, scope, tentative, about)
        if is_inferred:
            entry = entry._replace(paragraph=self.paragraphs - NEAR - 1, environment=None)
        if isinstance(content, Call) and content.operator == "defines":
            self._definitions[defined_name(content)].append(entry)
        else:
            self._file(entry, about or [_EVERYTHING])

    def note_once(self, fact: Expr, scope: TextScope) -> None:
        entries = (entry for name in symbols(fact) for entry in self._entries.get(name, ()))
        if not any(entry.scope.open and entry.content == fact for entry in entries):
            self.add(fact, scope)

    def about(self, letters: frozenset[str], operator: str) -> list[Expr]:
        entries = (entry for name in sorted(letters) for entry in self._entries.get(name, ()))
        found = (each.content for each in entries if self.in_force(each))
        return [each for each in found if isinstance(each, Call) and each.operator == operator]

    def introduce(self, name: str, scope: TextScope, arbitrary: bool) -> None:
        self._file(self._entry(Introduction(arbitrary), scope, False, frozenset()), [name])

    def _file(self, entry: Entry, names: Iterable[str]) -> None:
        for name in names:
            self._entries[name].append(entry)

    def _entry(
        self, content: Expr | Unread | Introduction, scope: TextScope, tentative: bool, about: frozenset[str]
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
        names = sorted(about)
        for name in names:
            since, introduction = self._introduced(name)
            if introduction:
                recalled.introduced.add(name)
                recalled.arbitrary |= {name} if introduction.arbitrary else set()
            for entry in [*self._entries.get(name, ()), *self._definitions_of(name, since)]:
                hidden = entry.sentence < since
                is_void = hidden and (name in recalled.arbitrary or not entry.scope.open)
                if id(entry) in seen or is_void:
                    continue
                seen.add(id(entry))
                if self._sort(entry, hidden, recalled) and len(names) < MAX_LETTERS:
                    names += sorted(entry.symbols.difference(names))
        for entry in filter(self.in_force, self._entries.get(_EVERYTHING, ())):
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
        in_section = entry.section.open or entry.section is self._previous
        if isinstance(content, Introduction):
            return False
        if isinstance(content, Unread):
            if in_force or (in_section and not hidden):
                recalled.unread.append(content)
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
            recalled.unread.append(Unread(f"it has more than {MAX_FACTS} hypotheses"))
        return True


def _is_fact(entry: Entry, *operators: str) -> bool:
    return isinstance(entry.content, Call) and entry.content.operator in operators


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
