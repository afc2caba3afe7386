"""Cuts a document's pieces into sentences, in which each formula stands as one word."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

from proofcheck.notation.tree import Name, Number
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.facts import is_condition
from proofcheck.notes.documents.pieces import Break, Close, Formula, Heading, Label, Open, Prose, Reference
from proofcheck.notes.formulas.shapes import call, is_call
from proofcheck.notes.formulas.statements import Chain, Mention, statements
from proofcheck.source import Span

MAX_WORDS = 400  # in a sentence, which is then cut, since each formula in it is weighed against the rest

_SPELLINGS = {
    r"i\.\s?i\.\s?d\b\.?": "iid",
    r"i\.\s?e\b\.?|that is,": " namely ",
    r"e\.\s?g\b\.?": " for instance ",
    r"r\.\s?v\b\.?(?:'?s\b)?|rvs?\b": "random variable",
    r"p\.\s?m\.\s?f\b\.?": "pmf",
    r"p\.\s?d\.\s?f\b\.?": "pdf",
    r"s\.\s?t\.": "such that",
    r"a\.\s?s\.": "almost surely",
    r"w\.\s?(?:r\.\s?t|p)\b\.?|(?:cf|eqn?|eqs|thm|resp|fig|sec|def|prop|vs|etc)\.|['’]s\b": "",
    r"non[- ]": "non",
    r"one[- ]to[- ]one": "injective",
    r"w\.\s?l\.\s?o\.\s?g\b\.?|without loss of generality": "wlog",
    r"(?:does|do|is|are|ca|wo|need)n['’]t\b": "not",
}
_SPELLING = re.compile(r"\b(?:" + "|".join(f"({pattern})" for pattern in _SPELLINGS) + ")", re.IGNORECASE)
_SPELLED = list(_SPELLINGS.values())
_WORD = re.compile(r"[^\W\d_]+|\d{1,9}(?:\.\d{1,9})?|[.,:;?!¶。]")
_CROSSES = dict.fromkeys(map(ord, "❌✗✘"), " wrong ")
_STOPS = frozenset(".?!;。")
# A sentence that opens like this still speaks of the formula before it.
_AFTERTHOUGHT = re.compile(
    r"(?:where|here|provided|whenever|since|because)\b[^#]*$"
    r"|.*\b(?:step|equality|inequality|line|equation|identity|this|which)\b[^#]*"
    r"\b(?:because|since|follows|uses?|used|holds|due|requires|needs|assumes|true|false|wrong|fails)\b[^#]*$"
    r"|(?:this|the latter)\b[^#]* (?:valid|holds|true) (?:only )?(?:for|if|when|whenever|provided) (?!.*[:,])"
    r"|(?:explain|find|spot|what is) (?:the|his|her|their) (?:mistake|flaw)|what is wrong"
    r"|(?:but|however|unfortunately|alas|no|false|wrong)\b[^#$]*$"
)

_WITH_PROBABILITY = r"with probability (?:at least \$|#)(\d+)\b"
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_CITATION = re.compile(r"\\(?:eq|c|C|auto)?ref\s*\{([^{}]*)\}")


class Supposition(NamedTuple):
    """A hypothesis that a comment gives in words."""

    parts: list["Part"]


class Tag(NamedTuple):
    """A label of the formula that comes next."""

    name: str


Part = Prose | Formula | Open | Close | Heading | Break | Label | Reference | Tag | Annotations | Supposition
Structure = Open | Close | Heading | Break | Label | Annotations | Supposition


@dataclass
class Sentence:
    """Among the `words`, `$3` stands for `items[3]` if that is a term, and `#3` if it is a chain."""

    words: list[str] = field(default_factory=list)
    items: list[Chain | Mention] = field(default_factory=list)
    displayed: set[int] = field(default_factory=set)
    labels: dict[Span, list[str]] = field(default_factory=dict)  # of its chains, by their places
    cites: list[str] = field(default_factory=list)

    def add(self, item: Chain | Mention, display: bool = False) -> None:
        if display:
            self.displayed.add(len(self.items))
        self.words.append(f"{'#' if isinstance(item, Chain) else '$'}{len(self.items)}")
        self.items.append(item)

    def extend(self, other: "Sentence") -> None:
        self.words.append(";")
        self.labels |= other.labels
        self.cites += other.cites
        for word in other.words:
            if word[0] in "#$":
                self.add(other.items[int(word[1:])], int(word[1:]) in other.displayed)
            else:
                self.words.append(word)

    def with_chances(self) -> "Sentence":
        """An inequality that holds "with probability at least p" becomes one on its probability."""
        text = " ".join(self.words)
        chains = [k for k, item in enumerate(self.items) if isinstance(item, Chain) and _is_bound(item)]
        if len(chains) != 1 or not (found := re.search(_WITH_PROBABILITY, text)):
            return self
        event, chance = self.items[chains[0]], self.items[int(found[1])]
        if isinstance(event, Chain) and int(found[1]) != chains[0]:
            [link] = event.links
            least = chance.shape if isinstance(chance, Mention) else chance.links[-1].right
            mass = call("apply", Name("Pr"), call(link.relation, link.left, link.right))
            self.items[chains[0]] = event._replace(
                links=(replace(link, left=mass, relation=">=", right=least),)
            )
            self.words = text.replace(found[0], "").split()
        return self

    @property
    def is_afterthought(self) -> bool:
        return bool(_AFTERTHOUGHT.match(" ".join(self.words[:60])))

    @property
    def ends_in_display(self) -> bool:
        last = next((word for word in reversed(self.words) if word != ","), ",")
        return last[0] in "#$" and int(last[1:]) in self.displayed


def citations(latex: str) -> list[str]:
    return [label.strip() for labels in _CITATION.findall(latex) for label in labels.split(",")]


def _is_bound(chain: Chain) -> bool:
    link = chain.links[0]
    return (
        len(chain.links) == 1
        and link.relation in ("<", "<=", ">", ">=")
        and not is_call(link.left, "unread")
        and not is_condition(chain)
    )


def sentences(pieces: Iterable[Part]) -> Iterator[Sentence | Structure]:
    held: list[Sentence | Structure] = []  # a sentence with a chain in it, and any break after it
    for part in _cut(pieces):
        if held and isinstance(held[0], Sentence):
            if isinstance(part, Sentence) and part.is_afterthought:
                held[0].extend(part)
                continue
            if part == Break() and len(held) == 1:
                held.append(part)
                continue
        yield from held
        held = [part] if isinstance(part, Sentence) and any(word[0] == "#" for word in part.words) else []
        if not held:
            yield part
    yield from held


def starts_afresh(pieces: Sequence[Part], index: int) -> bool:
    """Whether the sentences are the same if the pieces from this one on are read apart from those before."""
    piece = pieces[index]
    if isinstance(piece, Open | Close | Heading) or piece == Break(item=True):
        return True
    words = _words(piece.text) if isinstance(piece, Prose) and pieces[index - 1] == Break() else []
    if not words or not words[0][0].isupper():
        return False
    first = next(_cut(pieces[later] for later in range(index, len(pieces))))
    return not (isinstance(first, Sentence) and first.is_afterthought)


def _words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).translate(_CROSSES)
    return _WORD.findall(_SPELLING.sub(lambda match: _SPELLED[(match.lastindex or 1) - 1], text))


def _cut(pieces: Iterable[Part]) -> Iterator[Sentence | Structure]:
    """A display belongs to the sentence around it, even across blank lines."""
    sentence, broken, tags = Sentence(), False, list[str]()

    def finish() -> Iterator[Sentence | Structure]:
        nonlocal sentence, broken
        if sentence.words:
            yield sentence.with_chances()
        if broken:
            yield Break()
        sentence, broken = Sentence(), False

    def add(word: str) -> None:
        if word[0].isdigit():
            sentence.add(Mention(Number(Fraction(word))))
        elif sentence.words or word[0].isalpha():
            sentence.words.append(word.lower())

    for piece in pieces:
        if isinstance(piece, Prose):
            for word in _words(piece.text):
                if (word[0].isupper() and sentence.ends_in_display) or (
                    broken and not sentence.ends_in_display
                ):
                    yield from finish()
                broken = False
                add(word)
                if word in _STOPS or len(sentence.words) > MAX_WORDS:
                    yield from finish()
        elif isinstance(piece, Formula):
            if broken and not piece.display:
                yield from finish()
            broken = False
            items = statements(piece.tokens)
            tags += _LABEL.findall(piece.span.text)
            sentence.labels |= {item.span: tags for item in items if isinstance(item, Chain) and tags}
            sentence.cites += citations(piece.span.text)
            tags = []
            for item in items:
                if isinstance(item, str):
                    for word in _words(item):
                        add("," if word == "." else word)
                else:
                    sentence.add(item, piece.display)
                    for link in item.links if isinstance(item, Chain) else ():
                        sentence.words += [word.lower() for word in _words(link.reason) if word == "iid"]
            if items and items[-1] == ". ":
                yield from finish()
        elif piece == Break():
            broken = True
        elif isinstance(piece, Tag):
            tags.append(piece.name)
        elif isinstance(piece, Reference):
            sentence.cites.append(piece.name)
        elif isinstance(piece, Label | Annotations | Supposition):
            yield piece
        else:
            yield from finish()
            yield piece
    yield from finish()
