"""Goes through a document once, and makes a passage of each chain that it asserts."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from proofcheck.notation.tree import Expr, Name
from proofcheck.notes.context import roles, vocabulary
from proofcheck.notes.context.bases import stated_bases
from proofcheck.notes.context.comments import Help
from proofcheck.notes.context.facts import (
    Doubt,
    Grade,
    Role,
    defined_by,
    facts_of,
    is_condition,
    is_constant,
    is_symbol,
    symbols,
)
from proofcheck.notes.context.helps import Part, Supposition
from proofcheck.notes.context.ignoring import Ignored
from proofcheck.notes.context.memory import Memory
from proofcheck.notes.context.outline import Scope
from proofcheck.notes.context.prose import ANYTHING, Assertion, Mood, Understanding, understand
from proofcheck.notes.context.sentences import Sentence, Structure, sentences
from proofcheck.notes.documents.pieces import Break, Close, Heading, Open
from proofcheck.notes.formulas.operators import FUNCTION_LETTERS, MASS_LETTERS, quantity
from proofcheck.notes.formulas.shapes import ORDERS, TWO, applied, call, head, is_call, names, nodes
from proofcheck.notes.formulas.statements import Chain, Link, Term
from proofcheck.notes.passage import Passage

_CHECKED = ORDERS | {":=", "=:"}
# A reason that names a hypothesis, and the kind of fact that would supply it.
_REASONS = {
    "independent": re.compile(r"independen|\bindep\b"),
    "->": re.compile(r"markov(?! inequality| s inequality|'s)|processing"),
}


class _Lead(NamedTuple):
    """What the sentence before a list passes on to its items."""

    mood: Mood = Mood.STATING
    doubt: Doubt | None = None


class Survey:
    """It may stop wherever the text `starts_afresh`, and go on from its snapshot."""

    def __init__(self, ignored: Ignored) -> None:
        self._ignored = ignored
        self._memory = Memory()
        self._lead = _Lead()
        self._knows_variation = self._crowded = False
        self._help = Help()
        self._passages: list[Passage] = []
        self._bases: list[Expr] = []

    def snapshot(self) -> tuple[object, ...]:
        return self._memory.snapshot(), tuple(self._lead), self._knows_variation, self._crowded

    @classmethod
    def restored(cls, ignored: Ignored, snapshot: tuple[Any, ...]) -> Self:
        self = cls(ignored)
        memory, lead, self._knows_variation, self._crowded = snapshot
        self._memory, self._lead = Memory.restored(memory), _Lead(*lead)
        return self

    def read(self, parts: Iterable[Part], help: Help) -> tuple[list[Passage], list[Expr]]:
        """The passages, and the bases that these parts state. A passage gets those of them before it."""
        self._help, self._passages, self._bases = help, [], []
        for part in sentences(parts):
            self._read(part)
        return self._passages, self._bases

    def _read(self, part: Sentence | Structure) -> None:
        memory = self._memory
        match part:
            case Sentence():
                self._sentence(part)
            case Break(item):
                memory.next_paragraph(item)
            case Open(kind, closed):
                memory.open(kind, closed)
                if kind == "example":
                    doubt = Doubt(Grade.SERIOUS, "it stands in an example or an exercise", of_scene=True)
                    memory.add(doubt, memory.lasting)
            case Close():
                memory.close()
            case Heading(title):
                memory.next_section()
                self._lead = _Lead()
                self._weigh(" ".join(re.findall(r"[^\W\d_]+", title.lower())), memory.section, Grade.SLIGHT)
            case Help():
                self._help = part
            case Supposition(parts):
                count = len(self._passages)
                for sentence in sentences(parts):
                    if isinstance(sentence, Sentence):
                        self._sentence(sentence)
                del self._passages[count:]  # a comment asserts nothing

    def _weigh(self, text: str, scope: Scope, grade: Grade) -> None:
        """Note the words that show a passage to be about something particular."""
        words = text.split()
        if particular := next(filter(vocabulary.PARTICULAR.fullmatch, words), None):
            self._memory.add(
                Doubt(grade, f"the text speaks of “{particular}”, which is not read", of_scene=True), scope
            )
        if "discrete" not in words and (found := vocabulary.CONTINUOUS.search(text)):
            reason = f"the text speaks of “{found[0]}”, and only finite variables are checked"
            self._memory.add(
                Doubt(Grade.OUT_OF_REACH if grade > Grade.SLIGHT else Grade.QUIET, reason), scope
            )
        if len(vocabulary.FOREIGN.intersection(words)) > len(
            words
        ) / 12 + 0.5 or vocabulary.OTHER_SCRIPT.search(text):
            self._memory.add(Doubt(Grade.SERIOUS, "the text around it is not in English"), scope)

    def _sentence(self, sentence: Sentence) -> None:
        memory, text = self._memory, " ".join(sentence.words)
        memory.next_sentence()
        lead = self._lead if memory.paragraph.kind == "item" else _Lead()
        understanding = understand(sentence, lead.mood)
        self._crowded |= understanding.unknown > 0
        self._bases += stated_bases(sentence)
        self._weigh(
            understanding.residue,
            memory.lasting if understanding.sets_scene or "wlog" in text else memory.paragraph,
            Grade.SERIOUS,
        )
        denial = _denial(understanding.residue)
        for doubt in filter(None, [denial, lead.doubt]):
            memory.add(doubt, memory.sentence)
        if memory.paragraph.kind != "item":
            self._lead = _Lead(understanding.leads, denial) if sentence.words[-1] != "." else _Lead()
        if vocabulary.RESUMING.search(text):
            memory.resumed = memory.lasting if memory.environments else memory.paragraph
        if any(isinstance(item, Term) and head(item.shape).name == "bbF" for item in sentence.items):
            memory.add(Doubt(Grade.QUIET, "it is over a finite field"), memory.paragraph)
        is_blanket = not memory.environments and vocabulary.BLANKET.search(text)
        restricts = (understanding.unknown or "bounded" in text) and re.search(
            "variable|distribution|function", text
        )
        if is_blanket and restricts and not sentence.items:
            memory.add(Doubt(Grade.SERIOUS, "a standing assumption is not read"), memory.document)
        claims = self._learn(understanding, sentence, memory.document if is_blanket else memory.lasting)
        general = bool(vocabulary.GENERAL.search(text))
        for chain, role in claims:
            self._passage(chain, role, text, general)
            self._note_convention(chain.links[0])
            for link in chain.links if memory.lasting.kind != "theorem" or role != Role.CLAIM else ():
                if (
                    (role != Role.CLAIM and len(chain.links) == 1)
                    or is_constant(link.left)
                    or is_constant(link.right)
                ):
                    self._hypothesis(Chain((link,), link.span), memory.paragraph, tentative=True)

    def _note_convention(self, link: Link) -> None:
        """The first formula for total variation says whether the text halves the L1 distance."""
        if quantity(link.left) == "TV" and link.relation in ("=", ":=") and not self._knows_variation:
            self._knows_variation = True
            is_whole = TWO not in nodes(link.right) and (
                any(is_call(node, "norm") for node in nodes(link.right)) or names(link.right)[:1] == ["sum"]
            )
            self._memory.add(
                call("is", Name("TV"), Name("whole" if is_whole else "half")), self._memory.document
            )

    def _learn(
        self, understanding: Understanding, sentence: Sentence, extent: Scope
    ) -> list[tuple[Chain, Role]]:
        """Remember what a sentence assumes and defines. Returns the chains to check."""
        memory = self._memory

        def scope(lasting: bool) -> Scope:
            return extent if lasting else memory.sentence

        for name, lasting in understanding.introduced.items():
            memory.introduce(name, scope(lasting), name in understanding.arbitrary)
        for content, lasting in (*understanding.facts, *understanding.doubts):
            memory.add(content, scope(lasting))
        claims = []
        for assertion in understanding.assertions:
            chain, role, lasting, _ = assertion
            links = list(chain.links)
            if definition := self._definition(assertion, sentence):
                wide = (
                    lasting
                    and not is_symbol(definition[0])
                    and memory.lasting.kind in ("definition", "section")
                )
                generic = applied(definition[0]).name in FUNCTION_LETTERS | MASS_LETTERS | set("UVWXYZ")
                memory.add(
                    call("defines", *definition, *roles.copies(definition, understanding)),
                    memory.document if wide and not generic else scope(lasting),
                )
                claims += roles.against_ours(definition, chain, sentence)
                del links[0 if definition[0] in (links[0].left, links[0].right) else -1]
                role = Role.GIVEN if role == Role.HYPOTHESIS else role
            elif (
                (named := defined_by(chain))
                and roles.is_helped(named[0], self._help)
                and not (is_condition(chain) and role == Role.HYPOTHESIS)
            ):
                role = Role.CITED if role == Role.HYPOTHESIS and not assertion.lasting else Role.CLAIM
            elif role == Role.HYPOTHESIS and not roles.defines_ours(assertion):
                self._hypothesis(chain, scope(lasting))
                continue
            elif roles.gives_masses(chain):
                self._hypothesis(chain, scope(lasting), tentative=True)
                continue
            elif is_condition(chain) and not self._is_about_defined(chain):
                self._hypothesis(
                    chain, scope(lasting), tentative=role == Role.CLAIM and roles.is_order(chain)
                )
                continue
            elif role == Role.HYPOTHESIS or roles.defines_ours(assertion):
                role = Role.CLAIM
            elif (
                links[0].relation == "=" and is_symbol(links[0].left) and not memory.is_defined(links[0].left)
            ):
                role = Role.GIVEN if len(links) == 1 and head(links[0].left).sub else role  # a recurrence
            role = Role.GIVEN if any(link.relation == "assigns" for link in links) else role
            if memory.lasting.kind == "definition" and links and not roles.spells_out(links[0], loosely=True):
                role = Role.GIVEN
            if any(link.relation in _CHECKED for link in links):
                claims.append((Chain(tuple(links), chain.span), role))
        return claims

    def _is_about_defined(self, chain: Chain) -> bool:
        sides = [side for side in chain.sides if not is_constant(side)]
        known = self._help.declared
        return roles.is_order(chain) and all(self._memory.is_defined(s) or symbols(s) <= known for s in sides)

    def _definition(self, assertion: Assertion, sentence: Sentence) -> tuple[Expr, Expr] | None:
        """The head and body, if this defines something rather than says something of it."""
        chain, memory = assertion.chain, self._memory
        definition = defined_by(chain, either_way=assertion.role == Role.HYPOTHESIS)
        if not definition:
            return None
        target, body = definition
        if roles.is_helped(target, self._help):
            return None
        if assertion.marked or chain.links[0].relation != "=" or is_constant(body):
            return definition
        old = memory.current_definition(target)
        if old is None:
            return definition
        generic = is_symbol(target) or applied(target).name in FUNCTION_LETTERS | MASS_LETTERS
        related = bool(symbols(body) & symbols(old.body) - symbols(target))
        displayed = any(sentence.items[index] is chain for index in sentence.displayed)
        generic |= len(applied(target).name) == 1 and applied(target).name.islower()
        restated = not generic or (related and displayed) or (old.near and (related or displayed))
        return None if restated else definition

    def _hypothesis(self, chain: Chain, scope: Scope, tentative: bool = False) -> None:
        for fact in facts_of(chain):
            if not any(is_call(node, "unread") for node in nodes(fact)):
                self._memory.add(fact, scope, tentative)
            elif about := symbols(fact):
                reason = f"`{' '.join(chain.span.text.split())[:60]}` is not read"
                self._memory.add(
                    Doubt(Grade.SLIGHT if tentative else Grade.SERIOUS, reason, tuple(sorted(about))), scope
                )

    def _passage(self, chain: Chain, role: Role, text: str, general: bool) -> None:
        links = tuple(
            link
            for link in chain.links
            if link.relation in _CHECKED | {"roughly"} and not self._ignored.covers(link)
        )
        if not links:
            return
        about = frozenset[str]().union(*map(symbols, chain.sides))
        recalled = self._memory.recall(about)
        if self._memory.resumed.open:
            recalled.nearby += recalled.earlier
        reasons = " ".join([text, *(link.reason.lower() for link in links)])
        for kind, pattern in _REASONS.items():
            supplied = any(
                is_call(fact, "independent", "->", "copy of") for fact in recalled.facts + recalled.nearby
            )
            if not supplied and (found := pattern.search(reasons)) and "equality" not in text.split():
                recalled.doubts.append(Doubt(Grade.SLIGHT, f"no hypothesis was found for “{found[0]}…”"))
                recalled.nearby += [call(kind, ANYTHING)] if kind == "independent" else []
                general = False
        variables = {name for name in about if name[0].isupper() and name not in MASS_LETTERS} or about
        general |= bool(variables) and variables <= recalled.arbitrary
        self._passages.append(
            Passage(
                links,
                role,
                tuple(recalled.facts),
                () if general and "in general" in text else tuple(recalled.nearby),
                () if general else tuple(recalled.earlier),
                tuple(dict.fromkeys(recalled.doubts)),
                tuple(sorted(recalled.introduced)),
                general,
                self._crowded,
                tuple(dict.fromkeys(reversed(self._bases))),
                help=self._help,
                span=chain.span,
            )
        )


def _denial(words: str) -> Doubt | None:
    for pattern, what in ((vocabulary.UNASSERTED, "does not assert"), (vocabulary.QUALIFIED, "qualifies")):
        if found := pattern.search(words):
            return Doubt(Grade.QUIET, f"the text {what} it (“{found[0].rstrip('#: ')}”)")
    return None
