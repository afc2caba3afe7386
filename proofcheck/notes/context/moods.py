"""The words that open a clause, and so say whether its formulas are asserted or assumed."""

from enum import Enum, auto


class Mood(Enum):
    STATING = auto()
    LETTING = auto()  # holds from now on
    SUPPOSING = auto()  # holds in this sentence
    QUANTIFYING = auto()
    EXPLAINING = auto()  # "where ...", "take ..."
    CITING = auto()
    ASIDE = auto()  # when an inequality is an equality

    @property
    def is_hypothetical(self) -> bool:
        return self in (Mood.LETTING, Mood.SUPPOSING, Mood.QUANTIFYING)


_MARKERS = {
    Mood.ASIDE: r"(?:with |and )?equality(?: \w+){0,3}? (?:if and only if|iff|if|when|whenever|for|at)\b",
    Mood.STATING: (
        r"then|(?:we|you|one) (?:\w+ )?(?:have|has|get|gets|obtain|obtains|see|find|conclude|deduce)"
        r"|it (?:\w+ )?(?:holds|follows)|holds|hence|thus|therefore|consequently|so(?! that)|implies|gives"
        r"|yields|shows?|prove|says|states|becomes|reads|namely|satisfies|satisfy|obeys?|equals|;"
        r"|(?:leaves(?: us)?|left|ends? up) with"
    ),
    Mood.LETTING: r"let|suppose|assume|fix|define|denote|throughout|draw(?= \$)|(?<=, )write(?= \$\d+r)"
    r"|write(?= \$\d+ for)",
    Mood.SUPPOSING: (
        r"if and only if|only if|iff|if|when|whenever|provided|assuming|supposing|given|as long as|such that"
        r"|subject to|satisfying|under|in (?:the )?case|for which|(?:letting|setting|defining)(?= [$#])"
    ),
    Mood.QUANTIFYING: r"for (?:all|any|every|each)|for(?! instance| example)|any|every|arbitrary",
    Mood.EXPLAINING: (
        r"where|here|with|consider|take|taking|choose|choosing|pick|put|set(?= [$#])|so that|writing"
        r"|substituting"
    ),
    Mood.CITING: r"since|because|using|use[sd]?|by|recall",
}
INFERRING = frozenset({"then", "hence", "thus", "therefore", "consequently", "so", "implies"})
MARKER = "|".join(rf"(?P<{mood.name}>(?:{words})(?= |$))" for mood, words in _MARKERS.items())
