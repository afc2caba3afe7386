"""One sentence: what it asserts, what it assumes, and what it says that we cannot read."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import takewhile
from typing import NamedTuple

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.context import vocabulary
from proofcheck.notes.context.facts import (
    Doubt,
    Grade,
    Role,
    defined_by,
    is_condition,
    is_constant,
    subjects_in,
    symbols,
)
from proofcheck.notes.context.phrases import DISTRIBUTED, ONE_FORMULA, PHRASES, SUBJECTS, Phrase
from proofcheck.notes.context.sentences import Sentence
from proofcheck.notes.formulas.operators import MASS_LETTERS
from proofcheck.notes.formulas.shapes import applied, call, head, is_call, joined, parts
from proofcheck.notes.formulas.statements import NEXT_STATEMENT, Chain, Term


class Mood(Enum):
    STATING = auto()
    LETTING = auto()  # holds from now on
    SUPPOSING = auto()  # holds in this sentence
    QUANTIFYING = auto()
    EXPLAINING = auto()  # "where ...", "take ..."
    CITING = auto()
    ASIDE = auto()  # when an inequality is an equality


_MOODS = {
    Mood.ASIDE: r"(?:with |and )?equality(?: \w+){0,3}? (?:if and only if|iff|if|when|whenever|for|at)\b",
    Mood.STATING: r"then|(?:we|you|one) (?:\w+ )?(?:have|has|get|gets|obtain|obtains|see|find|conclude"
    r"|deduce)"
    r"|it (?:\w+ )?(?:holds|follows)|holds|hence|thus|therefore|consequently|so(?! that)|implies|gives|yields"
    r"|shows?|prove|says|states|becomes|reads|namely|satisfies|satisfy|obeys?|equals|;",
    Mood.LETTING: r"let|suppose|assume|fix|define|denote|throughout",
    Mood.SUPPOSING: r"if and only if|only if|iff|if|when|whenever|provided|assuming|supposing|given"
    r"|as long as"
    r"|such that|subject to|satisfying|under|in (?:the )?case|for which|(?:letting|setting"
    r"|defining)(?= [$#])",
    Mood.QUANTIFYING: r"for (?:all|any|every|each)|for(?! instance| example)|any|every|arbitrary",
    Mood.EXPLAINING: r"where|here|with|consider|take|taking|choose|choosing|pick|put|set(?= [$#])|so that"
    r"|writing|substituting",
    Mood.CITING: r"since|because|using|use[sd]?|by|recall",
}
_MARKER = re.compile("|".join(rf"(?P<{mood.name}>(?:{words})(?= |$))" for mood, words in _MOODS.items()))
_ANY_PHRASE = re.compile("|".join(f"(?P<p{k}>{phrase.pattern.pattern})" for k, phrase in enumerate(PHRASES)))
_SUBJECTS = re.compile(SUBJECTS + r"(?! valued)\b")
_COPULA = re.compile(r"(?:be|is|are|denotes?|forms?|represents?)\b")
_EQUIVALENCE = re.compile(r"\b(?:iff|if and only if|implies|only if|equivalent(?:ly)?)\b")
_NAMING = re.compile(r"\b(?:say|said|call|called)\b")
_HYPOTHETICAL = (Mood.LETTING, Mood.SUPPOSING, Mood.QUANTIFYING)
ANYTHING = Name("·")  # the subject of "for independent variables"
_OF_ANYTHING = ("independent", "same law")
_ROLES = {Mood.STATING: Role.CLAIM, Mood.CITING: Role.CITED, Mood.EXPLAINING: Role.GIVEN}


class Assertion(NamedTuple):
    chain: Chain
    role: Role
    lasting: bool  # whether it holds beyond its sentence
    marked: bool  # whether the words before it announce a definition


@dataclass
class Understanding:
    assertions: list[Assertion] = field(default_factory=list)
    facts: list[tuple[Expr, bool]] = field(default_factory=list)  # each with whether it lasts
    doubts: list[tuple[Doubt, bool]] = field(default_factory=list)
    introduced: dict[str, bool] = field(default_factory=dict)  # letters given a fresh meaning
    arbitrary: set[str] = field(default_factory=set)  # those that it says may be anything
    sets_scene: bool = False  # whether it says "let" or "suppose"
    leads: Mood = Mood.STATING  # the mood of a list that follows it
    unknown: int = 0  # how many of its words might matter and were not read
    residue: str = ""  # its words, less the phrases that were read


def understand(sentence: Sentence, mood: Mood = Mood.STATING) -> Understanding:
    """An item of a list starts in the `mood` that the words before the list end in."""
    return _Reader(sentence, mood).understanding


def _is_law(shape: Expr, before: str) -> bool:
    """Whether a formula gives the law of the subject, as in "are i.i.d. $p(x)$" and "is $Bern(p)$"."""
    name = applied(shape).name or head(shape).name
    return name in ("bernoulli", "uniform") or (name in MASS_LETTERS and before in ("iid", "distributed"))


class _Reader:
    """Goes from left to right. Descriptions wait until it is clear which letters they are about."""

    def __init__(self, sentence: Sentence, mood: Mood) -> None:
        self.understanding = Understanding()
        self._sentence = sentence
        self._text = " ".join(self._as_subject(word) for word in sentence.words)
        self._conditional = bool(re.search(r"\b(?:if|iff|when|whenever|implies)\b", self._text))
        self._mood, self._lasting = mood, mood == Mood.LETTING or not self._conditional
        self._mood_of_display = self._mood
        self._leading = True  # nothing has been stated yet
        self._after_comma = self._predicate = self._claimed = False
        self._in_let = mood == Mood.LETTING
        self._subjects: list[Expr] = []
        self._defined = False  # the subjects come with their definition
        self._waiting: list[tuple[Phrase, list[Expr]]] = []
        self._unknown: list[str] = []
        self._position = 0
        rest = []
        while (start := self._position) < len(self._text):
            if not (end := self._describe(start)):
                end = self._step(start)
                rest.append(self._text[start:end])
            self._position = end + 1
        self._settle()
        if self._in_let or (self._mood == Mood.SUPPOSING and not self._after_comma):
            self.understanding.leads = Mood.LETTING
        elif _EQUIVALENCE.search(self._text) or re.search(
            r"\b(?:must|conditions|axioms|constraints)\b", self._text
        ):
            self.understanding.leads = Mood.EXPLAINING
        self.understanding.residue = " ".join(rest).replace("$", "#")
        if not self._conditional and all(
            each.role == Role.HYPOTHESIS for each in self.understanding.assertions
        ):
            self._make_lasting()

    def _make_lasting(self) -> None:
        """A sentence such as "Given two independent variables." is for those after it."""
        found = self.understanding
        if self._text.startswith(("given", "for")) and not re.search(r"\b(?:is|are)\b", self._text):
            found.facts = [(fact, True) for fact, _ in found.facts]
            found.assertions = [each._replace(lasting=True) for each in found.assertions]

    @property
    def _word_before(self) -> str:
        return self._text[self._text.rfind(" ", 0, max(self._position - 1, 0)) + 1 : self._position].rstrip()

    def _as_subject(self, word: str) -> str:
        """A condition or a definition can be described like a term: "let $X >= 0$ be random"."""
        item = self._sentence.items[int(word[1:])] if word[0] == "#" else None
        names = isinstance(item, Chain) and (
            is_condition(item) or (len(item.links) == 1 and defined_by(item))
        )
        return f"${word[1:]}r" if names else word

    def _describe(self, at: int) -> int:
        """Where a phrase that starts here ends, or 0 if none does."""
        text = self._text
        found = _ANY_PHRASE.match(text, at)
        if found and found.lastgroup and self._mood != Mood.ASIDE:
            phrase = PHRASES[int(found.lastgroup[1:])]
            groups = (phrase.pattern.match(text, at) or found).groups()
            objects = [joined(",", self._named(group, whole=True)) for group in groups if group]
            self._waiting.append((phrase, objects))
            return found.end()
        return 0

    def _step(self, at: int) -> int:
        text = self._text
        if match := _SUBJECTS.match(text, at):
            self._introduce(match[0])
            return match.end()
        if (match := _MARKER.match(text, at)) and match.lastgroup:
            self._change_mood(Mood[match.lastgroup], match[0])
            return match.end()
        end = text.find(" ", at) % (len(text) + 1)
        word = text[at:end]
        if word[0] == "#":
            if self._predicate or any(phrase.noun for phrase, _ in self._waiting) or self._unknown:
                self._settle()
            self._assert(int(word[1:]))
        elif word == NEXT_STATEMENT:
            self._settle()
            self._mood, self._after_comma = self._mood_of_display, False
        elif _COPULA.fullmatch(word):
            self._settle()
            self._predicate = True
        elif word in (",", ":", "and", "."):
            if self._predicate or any(phrase.noun for phrase, _ in self._waiting):
                self._settle(keep_predicate=True)
            self._after_comma |= word != "and" and not _MARKER.fullmatch(self._word_before)
        elif (
            word in ("the", "its", "their")
            and self._mood == Mood.QUANTIFYING
            and self._word_before.startswith("$")
        ):
            self._after_comma = True
        elif word.isalpha() and word not in vocabulary.HARMLESS and len(word) > 1:
            self._unknown.append(word)
            self.understanding.unknown += 1
        return end

    def _change_mood(self, mood: Mood, word: str) -> None:
        if self._mood == Mood.ASIDE and word not in (";", "where", "here"):
            return
        if mood == Mood.QUANTIFYING and word in ("any", "every", "arbitrary") and self._predicate:
            self.understanding.arbitrary |= symbols(joined(",", self._subjects or [Name("...")]))
            return
        if self._mood in _HYPOTHETICAL and word in (
            "with",
            "by",
            "as",
            "take",
            "taking",
            "denote",
            "so that",
        ):
            return
        goes_on = word.startswith(("satisf", "obey", "holds")) or (  # "if we have", "let X satisfy"
            mood == Mood.STATING and self._word_before in ("that", "if", "when", "suppose", "assume")
        )
        if goes_on and self._mood in (Mood.LETTING, Mood.SUPPOSING):
            return
        if word in ("with", "take", "taking") and self._predicate:
            return
        self._settle()
        inside_let = self._in_let and mood in (Mood.SUPPOSING, Mood.QUANTIFYING)
        if word in ("iff", "if and only if") and "#" not in self._text[: self._position]:
            mood = Mood.SUPPOSING if _NAMING.search(self._text) else Mood.STATING
        if mood == Mood.QUANTIFYING and self._mood == Mood.SUPPOSING and not self._after_comma:
            return
        self._leading &= not (self._mood == Mood.STATING and self._subjects)
        self._lasting = (
            mood == Mood.LETTING or inside_let or (not self._conditional and mood not in _HYPOTHETICAL)
        )
        self._mood = Mood.LETTING if inside_let and word in ("such that", "satisfying") else mood
        self._after_comma = False
        self._in_let = mood == Mood.LETTING or (self._in_let and mood != Mood.STATING)
        self._claimed &= mood != Mood.STATING
        self.understanding.sets_scene |= mood == Mood.LETTING

    def _named(self, words: str, whole: bool = False) -> list[Expr]:
        """What some formulas name. Any relation in them is asserted too."""
        found: list[Expr] = []
        for index in map(int, re.findall(r"\d+", words)):
            item = self._sentence.items[index]
            if isinstance(item, Chain):
                self._assert(index, described=whole)
                definition = defined_by(item)
                sides = [definition[0]] if definition else [s for s in item.sides if not is_constant(s)]
                if item.links[0].relation == "->":
                    found += item.sides[:0] or [call("()", call(",", *item.sides[:2]))]
                else:
                    found += parts(sides[len(sides) == 3], ",") if sides else ()
            elif whole or is_call(item.shape, "+"):
                found += parts(item.shape, ",")
            else:
                found += subjects_in(item.shape) or [item.shape]
        return found or [Name("...")]

    def _introduce(self, words: str) -> None:
        before = self._word_before
        if before in ("of", "and", ",", "from", "to", "between", "about", "on", "in"):
            self._settle()
        items = [self._sentence.items[index] for index in map(int, re.findall(r"\d+", words))]
        if self._predicate and before not in ("and", ","):
            if (
                isinstance(items[0], Term)
                and len(items) == 1
                and self._subjects
                and _is_law(items[0].shape, before)
            ):
                self._waiting.append((DISTRIBUTED, [items[0].shape]))
                return
            self._settle()
        self._defined = all(isinstance(item, Chain) and defined_by(item) for item in items)
        # In "distributions $p$, $q$ and $t > 0$", the noun is not about the last.
        formulas = re.findall(ONE_FORMULA, words)
        shared = 1 + sum(1 for _ in takewhile(lambda item: isinstance(item, Term), items[1:]))
        self._subjects = self._named(" ".join(formulas[:shared]))
        self._predicate = False
        self._settle()
        self._subjects += self._named(" ".join(formulas[shared:])) if formulas[shared:] else []
        if self._mood == Mood.QUANTIFYING:
            names = self._names()
            self.understanding.introduced |= dict.fromkeys(names, self._lasting)
            self.understanding.arbitrary |= names
        elif self._mood == Mood.LETTING and not self._defined:
            self.understanding.introduced |= dict.fromkeys(self._bounded(items), True)
        self._predicate = self._mood == Mood.LETTING

    @staticmethod
    def _bounded(items: list[Chain | Term]) -> set[str]:
        """The numbers that "let $0 < p < 1$" introduces."""
        chains = [item for item in items if isinstance(item, Chain) and len(frozenset(item.sides)) > 1]
        sides = [[side for side in chain.sides if not is_constant(side)] for chain in chains]
        return {name for each in sides if len(each) == 1 for name in symbols(each[0]) if name[0].islower()}

    def _names(self) -> frozenset[str]:
        """The letters that the subjects are, leaving out those in their scripts and arguments."""
        found: set[str] = set()
        for subject in self._subjects:
            for member in subjects_in(subject):
                while isinstance(member, Call) and member.operator not in (",", "row"):
                    member = member.args[0]
                found |= symbols(member)
        return frozenset(found)

    def _settle(self, keep_predicate: bool = False) -> None:
        """Give the waiting descriptions to the current subjects."""
        if not (self._waiting or self._unknown):
            self._predicate &= keep_predicate
            return
        understanding, names = self.understanding, self._names()
        subject = joined(",", self._subjects) if self._subjects else None
        hypothetical = self._mood in _HYPOTHETICAL
        describing = self._predicate or (hypothetical and not self._after_comma) or self._mood == Mood.LETTING
        for phrase, objects in self._waiting if subject and self._mood != Mood.ASIDE else ():
            if describing or self._text.startswith("$", self._position) or objects:
                understanding.facts += [(fact, self._lasting) for fact in phrase.rule(subject, *objects)]
                if phrase.noun and hypothetical:
                    understanding.introduced |= dict.fromkeys(names, self._lasting)
        for phrase, objects in self._waiting if not subject and hypothetical else ():
            facts = [] if phrase.noun or objects else phrase.rule(ANYTHING)
            understanding.facts += [(fact, self._lasting) for fact in facts if is_call(fact, *_OF_ANYTHING)]
            self._unknown += ["…" for fact in facts if not is_call(fact, *_OF_ANYTHING)]
        if self._unknown and not self._defined and self._mood != Mood.ASIDE:
            reason = f"the words “{' '.join(self._unknown[:4])}” are not read"
            if names:
                grade = Grade.SERIOUS if describing else Grade.SLIGHT
                understanding.doubts.append(
                    (Doubt(grade, reason, tuple(sorted(names))), self._mood == Mood.LETTING)
                )
            elif (hypothetical or self._mood == Mood.EXPLAINING) and not subject:
                grade = Grade.SERIOUS if self._mood in (Mood.LETTING, Mood.SUPPOSING) else Grade.SLIGHT
                understanding.doubts.append((Doubt(grade, reason), self._lasting))
        self._waiting, self._unknown = [], []
        self._predicate &= keep_predicate

    def _assert(self, index: int, described: bool = False) -> None:
        chain, text = self._sentence.items[index], self._text
        if not isinstance(chain, Chain) or self._mood == Mood.ASIDE:
            return
        rest = text[self._position :]
        role = _ROLES.get(self._mood, Role.HYPOTHESIS)
        if role == Role.HYPOTHESIS and self._is_consequent(index, chain, rest):
            role = Role.CLAIM
        elif (
            role == Role.GIVEN and (self._after_comma or index in self._sentence.displayed) and self._leading
        ):
            role = Role.CITED
        connective = _EQUIVALENCE.search(rest)
        if role == Role.CLAIM and connective and "#" in rest[connective.end() :]:
            role = Role.GIVEN
        marked = described or (role != Role.CLAIM and self._mood not in (Mood.STATING, Mood.CITING))
        self.understanding.assertions.append(Assertion(chain, role, self._lasting, marked))
        if role == Role.CLAIM and self._mood in _HYPOTHETICAL:
            self._mood = Mood.STATING
        self._claimed |= role == Role.CLAIM and not is_condition(chain)
        if index - 1 not in self._sentence.displayed:
            self._mood_of_display = self._mood
        self._leading &= role == Role.HYPOTHESIS or is_condition(chain)

    def _is_consequent(self, index: int, chain: Chain, rest: str) -> bool:
        """Whether a chain in a clause of hypotheses is what follows from them, as in "if A, B"."""
        displayed = index in self._sentence.displayed
        before = self._word_before
        if self._in_let or _NAMING.search(self._text):
            return False
        if is_condition(chain) or re.search(r"\b(?:then|we have|we get|it holds)\b", rest.partition(";")[0]):
            return False
        if self._mood == Mood.QUANTIFYING:
            return not self._claimed and (
                displayed
                or self._after_comma
                or not (_MARKER.fullmatch(before) or before in ("and", "all", "each"))
            )
        return self._leading and (self._after_comma or (displayed and before[:1] in ("$", "#")))
