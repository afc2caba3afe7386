"""The kinds of clause, and the record of what a sentence was understood to say.

The word that opens a clause says whether its formulas are asserted or assumed: `then` or `suppose`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from proofcheck.notation.tree import Expr, Name, Number
from proofcheck.notes.context import vocabulary
from proofcheck.notes.context.facts import Role, Unread, defined_by, is_condition
from proofcheck.notes.context.sentences import Sentence
from proofcheck.notes.formulas.shapes import head, integer
from proofcheck.notes.formulas.statements import Chain, Mention

_CONDITION_FIRST = (
    r"^(?:given|condition\w+ on) (?:[a-z]+ ){0,4}(\$\d+) , "
    r"(.*?\b(?:are|is) (?:\w+ )?independent(?: of \$\d+)?)"
)


class Clause(Enum):
    STATING = auto()
    LETTING = auto()  # holds from now on
    SUPPOSING = auto()  # holds in this sentence
    QUANTIFYING = auto()
    EXPLAINING = auto()  # "where ...", "take ..."
    CITING = auto()
    ASIDE = auto()  # when an inequality is an equality

    @property
    def is_hypothetical(self) -> bool:
        return self in (Clause.LETTING, Clause.SUPPOSING, Clause.QUANTIFYING)


_MARKERS = {
    Clause.ASIDE: r"(?:with |and )?equality(?: \w+){0,3}? (?:if and only if|iff|if|when|whenever|for|at)\b",
    Clause.STATING: (
        r"then|(?:we|you|one) (?:\w+ )?(?:have|has|get|gets|obtain|obtains|see|find|conclude|deduce)"
        r"|it (?:\w+ )?(?:holds|follows)|holds|hence|thus|therefore|consequently|so(?! that)|implies|gives"
        r"|yields|shows?|prove|says|states|becomes|reads|namely|satisfies|satisfy|obeys?|equals|;"
        r"|(?:leaves(?: us)?|left|ends? up) with"
    ),
    Clause.LETTING: r"let|suppose|assume|fix|define|denote|throughout|draw(?= \$)|(?<=, )write(?= \$\d+r)"
    r"|write(?= \$\d+ for)",
    Clause.SUPPOSING: (
        r"if and only if|only if|iff|if|when|whenever|provided|assuming|supposing|given|as long as|such that"
        r"|subject to|satisfying|under|in (?:the )?case|for which|(?:letting|setting|defining)(?= [$#])"
    ),
    Clause.QUANTIFYING: r"for (?:all|any|every|each)|for(?! instance| example)|any|every|arbitrary",
    Clause.EXPLAINING: (
        r"where|here|with|consider|take|taking|choose|choosing|pick|put|set(?= [$#])|so that|writing"
        r"|substituting"
    ),
    Clause.CITING: r"since|because|using|use[sd]?|by|recall",
}
INFERRING = frozenset({"then", "hence", "thus", "therefore", "consequently", "so", "implies"})
MARKER = "|".join(rf"(?P<{clause.name}>(?:{words})(?= |$))" for clause, words in _MARKERS.items())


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
    has_let: bool = False  # whether it says "let" or "suppose"
    leads: Clause = Clause.STATING  # the clause of a list that follows it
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


def stated_bases(sentence: Sentence) -> Iterable[Expr]:
    """The bases of logarithms that a sentence states."""
    text = " ".join(sentence.words)
    for base, pattern in vocabulary.BASES.items():
        if re.search(pattern, text):
            yield Name("e") if base == "e" else integer(int(base))
    terms = {f"${k}": item.shape for k, item in enumerate(sentence.items) if isinstance(item, Mention)}
    for word in re.findall(r"\bbase (?:(?:of \w+ \w+ |of \$\d+ )?is )?(\$\d+)", text):
        if isinstance(terms[word], Number) or terms[word] == Name("e"):
            yield terms[word]
    shapes = [
        *terms.values(),
        *(side for item in sentence.items if isinstance(item, Chain) for side in item.sides),
    ]
    if Name("log") in shapes:
        for name, sub, _ in map(head, shapes):
            if name == "ln" or (name == "log" and isinstance(sub, Number)):
                yield sub or Name("e")
