"""One sentence: what it asserts, what it assumes, and what it says that we cannot read.

In its text, `$3` is a formula that names things, `$3r` one that also places or defines them, and `#3` any
other chain.
"""

import re
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from proofcheck.notation.tree import Expr, Name
from proofcheck.notes.context import vocabulary
from proofcheck.notes.context.facts import ANYTHING, Role, Unread, defined_by, is_condition, symbols
from proofcheck.notes.context.phrases import DISTRIBUTED, PHRASES, SUBJECTS, Phrase, markov
from proofcheck.notes.context.sentences import Sentence
from proofcheck.notes.context.subjects import bounded, is_dashed, law_in, letters_of, placed_by, subjects_in
from proofcheck.notes.context.understanding import (
    INFERRING,
    MARKER,
    Assertion,
    Clause,
    Understanding,
    is_new_name,
    plain_text,
)
from proofcheck.notes.formulas.shapes import (
    DOTS,
    applied,
    call,
    is_call,
    is_macro,
    joined,
    names,
    parts,
    quoted,
)
from proofcheck.notes.formulas.statements import NEXT_STATEMENT, Chain, Mention

_COPULAS = frozenset({"be", "is", "are", "denote", "denotes", "form", "forms", "represent", "represents"})
_WEAKENING = r"\w+ly|not|never|almost|seldom"  # before a phrase, as in "rarely independent"
_OF_EVERYTHING = [call("is", ANYTHING, Name(kind)) for kind in ("continuous", "modular")]
_DEPENDENCE = ("independent", "pairwise independent", "uncorrelated", "->", "function of")
_NAMES_LAST = r"\b(?:denoted(?: by| as)?|denote (?:\w+ ){1,6}by|written(?: as)?) (\$\d+)\b"
_ENDS_DESCRIPTION = frozenset({"of", "and", ",", "from", "to", "between", "about", "on", "in"})
_WITHIN_HYPOTHESIS = frozenset({"with", "by", "take", "taking", "denote", "so that"})  # open no new clause
_CHOOSING = frozenset({"with", "taking", "choosing", "writing", "substituting"})
_CONDITIONAL = r"\b(?:if|iff|when|whenever|implies)\b"
_EQUIVALENCE = r"\b(?:iff|if and only if|implies|only if|equivalent(?:ly)?)\b"
_DEMANDING = r"\b(?:must|conditions|axioms|constraints)\b"
_NAMING = r"\b(?:say|said|call|called)\b"
_CONSEQUENCE = r"\b(?:then|we have|we get|it holds)\b"
_ROLES = {Clause.STATING: Role.CLAIM, Clause.CITING: Role.CITED, Clause.EXPLAINING: Role.GIVEN}


class _Description(NamedTuple):
    phrase: Phrase
    objects: list[Expr]
    words: str


def understand(sentence: Sentence, clause: Clause = Clause.STATING) -> Understanding:
    """An item of a list starts in the `clause` that the words before the list end in."""
    return _Reader(sentence, clause).read()


@cache
def _next_part() -> re.Pattern[str]:
    """A phrase (the Nth ends in the group `pN`), some formulas, a marker (its clause's group) or a word."""
    # The group comes last, since opening the Nth costs N, even in an alternative that fails.
    phrases = (rf"(?:{phrase.pattern})\b(?P<p{k}>)" for k, phrase in enumerate(PHRASES))
    return re.compile(rf"{'|'.join(phrases)}|(?P<subjects>{SUBJECTS}(?! valued)\b)|{MARKER}|(?P<word>\S+)")


def _indices(words: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", words)]


class _Reader:
    """Goes from left to right. Descriptions wait until it is clear which letters they are about."""

    def __init__(self, sentence: Sentence, clause: Clause) -> None:
        self._found = Understanding()
        self._sentence = sentence
        self._text = plain_text(sentence)
        self._position = 0
        self._conditional = bool(re.search(_CONDITIONAL, self._text))
        # The clause that is being read.
        self._clause = self._clause_of_display = clause
        self._marker = ""
        self._in_let = clause == Clause.LETTING
        self._lasting = self._in_let or not self._conditional
        self._leading = True  # nothing has been stated yet
        self._after_comma = self._claimed = False
        # What it is describing.
        self._subjects: list[Expr] = []
        self._defined = False  # the subjects come with their definition
        self._predicate = False  # as after "is"
        self._naming = False  # as after "is the"
        self._waiting: list[_Description] = []
        self._unknown: list[str] = []

    def read(self) -> Understanding:
        residue = []
        while part := _next_part().match(self._text, self._position):
            kind = part.lastgroup or ""
            if kind == "subjects":
                self._introduce(part[0])
            elif kind == "word":
                self._word(part[0])
            elif kind in Clause.__members__:
                self._marked(Clause[kind], part[0])
            elif self._unknown[-1:] == [self._word_before] and re.fullmatch(_WEAKENING, self._word_before):
                self._unknown.append(part[0])
            elif self._clause != Clause.ASIDE:
                objects = [joined(",", self._named(group, whole=True)) for group in _inner_groups(part)]
                self._waiting.append(_Description(PHRASES[int(kind[1:])], objects, part[0]))
            if kind[0] != "p" or self._clause == Clause.ASIDE:
                residue.append(part[0])
            self._position = part.end() + 1
        self._settle()
        for word in re.findall(_NAMES_LAST, self._text) if is_new_name(f"is the {self._text}") else ():
            named = [each for each in self._named(word) if self._found.unknown or isinstance(each, Name)]
            self._found.facts += [(call("is", each, Name("described")), True) for each in named]
        self._found.residue = " ".join(residue)
        self._found.leads = self._clause_of_list()
        if self._only_introduces():
            self._found.facts = [(fact, True) for fact, _ in self._found.facts]
            self._found.assertions = [each._replace(lasting=True) for each in self._found.assertions]
        return self._found

    def _clause_of_list(self) -> Clause:
        if self._in_let or (self._clause == Clause.SUPPOSING and not self._after_comma):
            return Clause.LETTING
        return Clause.EXPLAINING if re.search(f"{_EQUIVALENCE}|{_DEMANDING}", self._text) else Clause.STATING

    def _only_introduces(self) -> bool:
        """A sentence such as "Given two independent variables." is for those after it."""
        if self._conditional or not self._text.startswith(("given", "for")):
            return False
        assumes = all(each.role == Role.HYPOTHESIS for each in self._found.assertions)
        return assumes and {"is", "are"}.isdisjoint(self._sentence.words)

    @property
    def _word_before(self) -> str:
        return self._text[: self._position].rstrip().rpartition(" ")[2]

    @property
    def _rest(self) -> str:
        return self._text[self._position :]

    @property
    def _has_noun(self) -> bool:
        return any(description.phrase.noun for description in self._waiting)

    def _word(self, word: str) -> None:
        if word[0] == "#":
            if self._predicate or self._has_noun or self._unknown:
                self._settle()
            self._assert(int(word[1:]))
        elif word == NEXT_STATEMENT:
            self._settle()
            self._clause, self._after_comma = self._clause_of_display, False
        elif word in _COPULAS:
            is_of_subjects = self._word_before.startswith("$")
            self._settle()
            is_naming = is_of_subjects and (
                self._clause == Clause.LETTING or word.startswith(("denote", "repres"))
            )
            self._defined &= bool(re.match(r"\S+ (?:the|its|their) ", self._rest))  # only a name adds nothing
            self._predicate, self._naming = True, is_naming and is_new_name(self._rest)
        elif word in (",", ":", "and", "."):
            if self._predicate or self._has_noun:
                self._settle(keep_predicate=True)
            self._after_comma |= word != "and" and not re.fullmatch(MARKER, self._word_before)
        elif word in ("a", "an", "the", "its", "their"):
            self._article(is_definite=word not in ("a", "an"))
        elif (
            word.isalpha()
            and self._clause != Clause.ASIDE
            and not vocabulary.is_neutral(word, self._predicate)
        ):
            self._unknown.append(word)
            self._found.unknown.append(word)

    def _article(self, is_definite: bool) -> None:
        if self._predicate and not is_definite:  # "be a random walk" says more than "be the total"
            self._defined = False
        if self._clause == Clause.STATING and self._word_before == self._marker:  # "so the sum is"
            self._subjects = []
        if not self._word_before.startswith("$") or self._after_comma:
            return
        if self._marker == "with":  # "with $U$ the uniform distribution"
            self._predicate = True
        elif self._clause == Clause.QUANTIFYING and is_definite:  # "for any $X$ the entropy is"
            self._after_comma = True
            self._subjects = []

    def _marked(self, clause: Clause, marker: str) -> None:
        if self._clause == Clause.ASIDE and marker not in (";", "where", "here"):
            return
        if self._predicate and marker in ("any", "every", "arbitrary"):
            self._found.arbitrary |= symbols(call(",", *self._subjects))
        elif marker == "with" and self._defined and self._clause == Clause.LETTING:
            self._settle()  # what follows a definition describes its parts
        elif not self._goes_on(clause, marker):
            self._settle()
            if marker in ("iff", "if and only if") and "#" not in self._text[: self._position]:
                clause = Clause.SUPPOSING if re.search(_NAMING, self._text) else Clause.STATING
            if (self._clause, clause) != (Clause.SUPPOSING, Clause.QUANTIFYING) or self._after_comma:
                self._open_clause(clause, marker)

    def _goes_on(self, clause: Clause, marker: str) -> bool:
        """Whether a marker is part of the clause before it, as in "if we have" and "let $X$ satisfy"."""
        if self._clause.is_hypothetical and marker in _WITHIN_HYPOTHESIS:
            return True
        if self._predicate and marker in ("with", "take", "taking"):
            return True
        if self._clause not in (Clause.LETTING, Clause.SUPPOSING) or clause != Clause.STATING:
            return False
        is_verb = marker.startswith(("satisf", "obey", "holds"))
        return is_verb or self._word_before in ("that", "if", "when", "suppose", "assume")

    def _open_clause(self, clause: Clause, marker: str) -> None:
        inside_let = self._in_let and clause in (Clause.SUPPOSING, Clause.QUANTIFYING)
        if self._clause == Clause.STATING and self._subjects:
            self._leading = False
        if clause == Clause.STATING:
            self._in_let = self._claimed = False
        elif clause == Clause.LETTING:
            self._in_let = self._found.has_let = True
        self._lasting = (
            clause == Clause.LETTING or inside_let or not (self._conditional or clause.is_hypothetical)
        )
        self._clause = Clause.LETTING if inside_let and marker in ("such that", "satisfying") else clause
        self._marker, self._after_comma = marker, False

    def _named(self, words: str, whole: bool = False) -> list[Expr]:
        """What some formulas name. Any relation in them is asserted too."""
        found: list[Expr] = []
        for index in _indices(words):
            item = self._sentence.items[index]
            if isinstance(item, Chain):
                self._assert(index, described=whole)
                found += placed_by(item)
            elif whole or is_call(item.shape, "+"):
                found += parts(item.shape, ",")
            else:
                found += subjects_in(item.shape) or [item.shape]
        return found or [DOTS]

    def _introduce(self, words: str) -> None:
        before = self._word_before
        items = [self._sentence.items[index] for index in _indices(words)]
        if before in _ENDS_DESCRIPTION:
            self._settle()
        if self._predicate:
            if self._subjects and (law := law_in(items, before)):
                self._waiting.append(_Description(DISTRIBUTED, [law], words))
                return
            self._settle()
        self._defined = all(isinstance(item, Chain) and defined_by(item) for item in items)
        # In "distributions $p$, $q$ and $t > 0$", the noun is not about the last.
        formulas = [word for word in words.split() if word[0] == "$"]
        shared = 1 + len(list(takewhile(lambda item: isinstance(item, Mention), items[1:])))
        self._subjects = self._named(" ".join(formulas[:shared]))
        self._settle()
        if formulas[shared:]:
            self._subjects += self._named(" ".join(formulas[shared:]))
        if self._clause == Clause.QUANTIFYING:
            self._found.introduced |= dict.fromkeys(letters_of(self._subjects), self._lasting)
            self._found.arbitrary |= letters_of(self._subjects)
        elif self._clause == Clause.LETTING and not self._defined:
            self._found.introduced |= dict.fromkeys(bounded(items), True)
        self._predicate = self._clause == Clause.LETTING
        if self._clause.is_hypothetical:
            self._suppose_terms(items, following=self._text[self._position + len(words) :])

    def _suppose_terms(self, items: list[Chain | Mention], following: str) -> None:
        """A formula in which we see no relation may still be a hypothesis, as in "if $X - Y - Z$, then"."""
        stands_alone = re.match(r" (?:[,.;]|then|holds)|$", following)
        for shape in (item.shape for item in items if isinstance(item, Mention)):
            if (is_call(shape, "unread") or any(map(is_macro, names(shape)[1:]))) and (
                letters := tuple(sorted(symbols(shape)))
            ):
                self._found.unread.append(
                    (Unread(f"{quoted(shape.span)} is not read", letters), self._lasting)
                )
            elif stands_alone and self._clause != Clause.QUANTIFYING and is_dashed(shape):
                self._found.facts += [(fact, self._lasting) for fact in markov(shape)]

    def _settle(self, keep_predicate: bool = False) -> None:
        """Give the waiting descriptions and unknown words to the current subjects."""
        in_hypothesis = self._clause == Clause.LETTING or (
            self._clause.is_hypothetical and not self._after_comma
        )
        describing = self._predicate or in_hypothesis
        precedes_subjects = self._text.startswith("$", self._position)
        for description in self._waiting:
            if (
                self._subjects and (describing or precedes_subjects or description.objects)
            ) or description.words.startswith(("product", "mod")):
                self._describe(description)
            elif not description.objects:
                self._describe_nothing(description)
        if self._unknown and not self._defined:
            self._leave_unread()
        self._waiting, self._unknown, self._naming = [], [], False
        self._predicate &= keep_predicate

    @property
    def _is_inferring(self) -> bool:
        return self._clause == Clause.STATING and self._marker in INFERRING

    def _describe(self, description: _Description) -> None:
        facts = description.phrase.rule(joined(",", self._subjects), *description.objects)
        for fact in facts:
            if self._is_inferring and is_call(fact, *_DEPENDENCE):
                self._found.inferred.append(fact)
            else:
                self._found.facts.append((fact, self._lasting))
        if description.phrase.noun and self._clause.is_hypothetical:
            self._found.introduced |= dict.fromkeys(letters_of(self._subjects), self._lasting)

    def _describe_nothing(self, description: _Description) -> None:
        """As in "for independent variables" and "for concave functions"."""
        for fact in description.phrase.rule(ANYTHING):
            is_sure = self._clause.is_hypothetical and not self._subjects
            if fact in _OF_EVERYTHING or (is_sure and is_call(fact, "independent", "same law")):
                self._found.facts.append((fact, self._lasting and is_sure))
            elif not (description.phrase.noun or (is_call(fact, ">", ">=") and not is_sure)):
                self._found.unknown.append(description.words)
                if is_sure:
                    unread = Unread(f"it is not clear what is “{description.words}”")
                    self._found.unread.append((unread, self._lasting))

    def _leave_unread(self) -> None:
        reason = f"the words “{' '.join(self._unknown[:4])}” are not read"
        if letters := letters_of(self._subjects) | {applied(each).name for each in self._subjects} - {""}:
            self._found.unread.append((Unread(reason, tuple(sorted(letters))), self._lasting))
            if self._naming and not self._has_noun:
                self._found.facts.append((call("is", joined(",", self._subjects), Name("described")), True))
        elif not self._subjects and self._clause not in (Clause.STATING, Clause.CITING):
            self._found.unread.append((Unread(reason), self._lasting and self._clause == Clause.LETTING))

    def _assert(self, index: int, described: bool = False) -> None:
        chain = self._sentence.items[index]
        if not isinstance(chain, Chain) or self._clause == Clause.ASIDE:
            return
        role = self._role(index, chain)
        marked = described or (role != Role.CLAIM and self._clause not in (Clause.STATING, Clause.CITING))
        self._found.assertions.append(Assertion(chain, role, self._lasting, marked, *self._premise(index)))
        if role == Role.CLAIM and self._clause.is_hypothetical:
            self._clause = Clause.STATING
        if index - 1 not in self._sentence.displayed:
            self._clause_of_display = self._clause
        is_chosen = self._marker in _CHOOSING and defined_by(chain)
        if role != Role.HYPOTHESIS and not is_chosen and not is_condition(chain):
            self._leading = False
            self._claimed |= role == Role.CLAIM

    def _premise(self, index: int) -> tuple[Chain | None, bool]:
        """The relation just before, if only an arrow or the end of a row stands between."""
        sign = rf"[#$]{index - 1}r? (?:, )?({_EQUIVALENCE} |{NEXT_STATEMENT} |)[#$]{index}r?\b"
        between, before = re.search(sign, self._text), self._sentence.items[index - 1]
        if not between or not isinstance(before, Chain):
            return None, False
        is_row = {index - 1, index} <= self._sentence.displayed and "," not in between[0]
        return before if between[1].strip(" ¶") or is_row else None, between[1].startswith(("iff", "if and"))

    def _role(self, index: int, chain: Chain) -> Role:
        role, rest = _ROLES.get(self._clause, Role.HYPOTHESIS), self._text[self._position :]
        displayed = index in self._sentence.displayed
        if role == Role.HYPOTHESIS and self._is_consequent(chain, displayed, rest):
            role = Role.CLAIM
        elif role == Role.CITED and self._leading and (self._after_comma or self._word_before in _COPULAS):
            role = Role.CLAIM  # as in "By Bayes' rule, ..."
        elif role == Role.GIVEN and self._leading and (self._after_comma or displayed):
            # "With $t = 1/2$," leads to a claim. "Taking logarithms," leads to what an earlier line implies.
            has_chosen = self._marker in _CHOOSING and self._subjects and self._after_comma
            role = Role.CLAIM if has_chosen and not defined_by(chain) else Role.CITED
        is_antecedent = role == Role.CLAIM and re.search(f"(?:{_EQUIVALENCE}).*#", rest)
        return Role.GIVEN if is_antecedent else role

    def _is_consequent(self, chain: Chain, displayed: bool, rest: str) -> bool:
        """Whether a chain in a clause of hypotheses is what follows from them, as in "if A, B"."""
        if self._in_let or is_condition(chain) or re.search(_NAMING, self._text):
            return False
        if re.search(_CONSEQUENCE, rest.partition(";")[0]):
            return False
        before = self._word_before
        if self._clause == Clause.QUANTIFYING:
            is_quantified = re.fullmatch(MARKER, before) or before in ("and", "all", "each")
            return not self._claimed and (displayed or self._after_comma or not is_quantified)
        return self._leading and (self._after_comma or (displayed and before.startswith(("$", "#"))))


def _inner_groups(match: re.Match[str]) -> list[str]:
    return [group for group in match.groups() if group]
