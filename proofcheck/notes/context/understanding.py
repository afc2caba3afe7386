"""What is understood of a sentence, and the plain word order in which it is read."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from proofcheck.notation.tree import Expr
from proofcheck.notes.context import vocabulary
from proofcheck.notes.context.facts import Role, Unread, defined_by, is_condition
from proofcheck.notes.context.moods import Mood
from proofcheck.notes.context.sentences import Sentence
from proofcheck.notes.formulas.statements import Chain

_CONDITION_FIRST = (
    r"^(?:given|condition\w+ on) (?:[a-z]+ ){0,4}(\$\d+) , "
    r"(.*?\b(?:are|is) (?:\w+ )?independent(?: of \$\d+)?)"
)


class Assertion(NamedTuple):
    chain: Chain
    role: Role
    lasting: bool  # whether it holds beyond its sentence
    marked: bool  # whether the words before it announce a definition
    premise: Chain | None = None  # what it is said to follow from
    is_converse: bool = False  # whether that in turn is said to follow from it


@dataclass
class Understanding:
    assertions: list[Assertion] = field(default_factory=list)
    facts: list[tuple[Expr, bool]] = field(default_factory=list)  # each with whether it lasts
    inferred: list[Expr] = field(default_factory=list)  # after "hence", and so no hypotheses
    unread: list[tuple[Unread, bool]] = field(default_factory=list)
    introduced: dict[str, bool] = field(default_factory=dict)  # letters given a fresh meaning
    arbitrary: set[str] = field(default_factory=set)  # those that it says may be anything
    sets_scene: bool = False  # whether it says "let" or "suppose"
    leads: Mood = Mood.STATING  # the mood of a list that follows it
    unknown: list[str] = field(default_factory=list)  # its words that might matter and were not read
    residue: str = ""  # its words, less the phrases that were read


def plain_text(sentence: Sentence) -> str:
    text = " ".join(_as_subject(word, sentence) for word in sentence.words)
    if re.search(r"write \$\d+ for|\$\d+ stands for", text):
        text = re.sub(r"(\$\d+) (?:stands )?for(?= (?:the|an?) )", r"\1 denotes", text)
    return re.sub(_CONDITION_FIRST, r"suppose \2 given \1", text)


def _as_subject(word: str, sentence: Sentence) -> str:
    """A condition or a definition can be described like a term: "let $X >= 0$ be random"."""
    chain = sentence.items[int(word[1:])] if word[0] == "#" else None
    if isinstance(chain, Chain) and (is_condition(chain) or (len(chain.links) == 1 and defined_by(chain))):
        return f"${word[1:]}r"
    return word


def is_new_name(words: str) -> bool:
    """As in "be the collision entropy" and "be a median", but not in "be the entropy of the source"."""
    ours = re.search(
        r"(\w+) (?:entropy|information|divergence|expectation|probability|mean|variance)\b", words
    )
    return bool(re.match(r"\S+ (?:the|an?) ", words)) and not (ours and vocabulary.is_neutral(ours[1]))
