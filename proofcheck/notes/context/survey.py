"""Goes through a document once, and makes a passage of each chain that it asserts."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Self

from proofcheck.notation.tree import Expr, Name
from proofcheck.notes.context import roles, vocabulary
from proofcheck.notes.context.bases import stated_bases
from proofcheck.notes.context.comments import Help
from proofcheck.notes.context.facts import (
    ANYTHING,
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
from proofcheck.notes.context.hedges import hedge_of, on_derivation
from proofcheck.notes.context.helps import Part, Supposition
from proofcheck.notes.context.ignoring import Ignored
from proofcheck.notes.context.memory import Memory, Recalled
from proofcheck.notes.context.moods import Mood
from proofcheck.notes.context.outline import Scope
from proofcheck.notes.context.prose import Assertion, Understanding, understand
from proofcheck.notes.context.scenes import denial_in, scene_doubts
from proofcheck.notes.context.sentences import Sentence, Structure, sentences
from proofcheck.notes.documents.pieces import Break, Close, Heading, Open
from proofcheck.notes.formulas.operators import FUNCTION_LETTERS, MASS_LETTERS, VARIABLE_LETTERS
from proofcheck.notes.formulas.shapes import ORDERS, Head, applied, call, calls, head, is_call, quoted
from proofcheck.notes.formulas.statements import Chain, Term
from proofcheck.notes.passage import Passage

_CHECKED = ORDERS | {":=", "=:"}
_CITES_INDEPENDENCE = r"independen\w*|\bindep\b"
_CITES_CHAIN = r"markov(?! inequality| s inequality|'s)|processing"


class _Lead(NamedTuple):
    """What the sentence before a list passes on to its items."""

    mood: Mood = Mood.STATING
    doubt: Doubt | None = None


class _Hedges(NamedTuple):
    """The weightiest words so far that are not read."""

    heading: Doubt | None = None
    paragraph: Doubt | None = None


class Survey:
    """It may stop wherever the text `starts_afresh`, and go on from its snapshot."""

    def __init__(self, ignored: Ignored) -> None:
        self._ignored = ignored
        self._memory = Memory()
        self._lead, self._hedges = _Lead(), _Hedges()
        self._knows_variation = self._crowded = False
        self._help = Help()
        self._passages: list[Passage] = []
        self._bases: list[Expr] = []

    def snapshot(self) -> tuple[object, ...]:
        flags = self._knows_variation, self._crowded
        return self._memory.snapshot(), tuple(self._lead), tuple(self._hedges), *flags

    @classmethod
    def restored(cls, ignored: Ignored, snapshot: tuple[Any, ...]) -> Self:
        self = cls(ignored)
        memory, lead, hedges, self._knows_variation, self._crowded = snapshot
        self._memory, self._lead, self._hedges = Memory.restored(memory), _Lead(*lead), _Hedges(*hedges)
        return self

    def read(self, parts: Iterable[Part], help: Help) -> tuple[list[Passage], list[Expr]]:
        """The passages, and the bases that these parts state. A passage gets those of them before it."""
        self._help, self._passages, self._bases = help, [], []
        for part in sentences(parts):
            self._read(part)
        return self._passages, self._bases

    def _read(self, part: Sentence | Structure) -> None:
        memory = self._memory
        if isinstance(part, Break | Open | Close):
            self._hedges = _Hedges(self._hedges.heading)
        match part:
            case Sentence():
                self._passages += self._sentence(part)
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
                self._heading(re.findall(r"[^\W\d_]+", title.lower()))
            case Help():
                self._help = part
            case Supposition(parts):
                for sentence in sentences(parts):
                    if isinstance(sentence, Sentence):
                        self._sentence(sentence)  # a comment asserts nothing

    def _heading(self, words: list[str]) -> None:
        self._memory.next_section()
        hedge = hedge_of(understand(Sentence(words))).beyond
        # Most headings name a subject in words that are not read.
        self._lead, self._hedges = _Lead(), _Hedges(hedge if hedge and hedge.grade > Grade.DISTANT else None)
        for doubt in scene_doubts(" ".join(words), is_heading=True):
            self._memory.add(doubt, self._memory.section)

    def _sentence(self, sentence: Sentence) -> list[Passage]:
        memory, text = self._memory, " ".join(sentence.words)
        memory.next_sentence()
        is_item = memory.paragraph.kind == "item"
        lead = self._lead if is_item else _Lead()
        understanding = understand(sentence, lead.mood)
        self._crowded |= bool(understanding.unknown)
        self._bases += stated_bases(sentence)
        is_blanket = not memory.environments and bool(re.search(vocabulary.BLANKET, text))
        denial = denial_in(understanding.residue)
        for doubt, scope in self._doubts(sentence, text, understanding, is_blanket):
            memory.add(doubt, scope)
        for doubt in filter(None, [denial, lead.doubt]):
            memory.add(doubt, memory.sentence)
        if not is_item:
            self._lead = _Lead() if sentence.words[-1] == "." else _Lead(understanding.leads, denial)
        if re.search(vocabulary.RESUMING, text):
            memory.resumed = memory.lasting if memory.environments else memory.paragraph
        claims = self._learn(understanding, sentence, memory.document if is_blanket else memory.lasting)
        hedge, passages = hedge_of(understanding), []
        for chain, role in claims:
            if passage := self._passage(chain, role, text, hedge.within):
                passages.append(passage)
            self._remember(chain, role)
        if not claims:
            self._hedges = self._hedges._replace(paragraph=_weightiest(self._hedges.paragraph, hedge.beyond))
        return passages

    def _doubts(
        self, sentence: Sentence, text: str, understanding: Understanding, is_blanket: bool
    ) -> Iterator[tuple[Doubt, Scope]]:
        """Those that outlast the sentence."""
        memory = self._memory
        for doubt in scene_doubts(understanding.residue):
            yield doubt, memory.lasting if understanding.sets_scene or "wlog" in text else memory.paragraph
        terms = [item.shape for item in sentence.items if isinstance(item, Term)]
        firsts = [item.sides[0] for item in sentence.items if isinstance(item, Chain)]
        speaks_of_h = Name("H") in terms or any(applied(side) == Head("H") for side in firsts)
        if speaks_of_h and (found := re.search(vocabulary.OTHER_ENTROPY, text)):
            scope = memory.document if Name("H") in terms else memory.paragraph
            yield Doubt(Grade.SERIOUS, f"the text speaks of “{found[0]}”, which H may be"), scope
        if any(head(term).name == "bbF" for term in terms):
            yield Doubt(Grade.QUIET, "it is over a finite field"), memory.paragraph
        restricts = is_blanket and not sentence.items and (understanding.unknown or "bounded" in text)
        if restricts and re.search("variable|distribution|function", text):
            yield Doubt(Grade.SERIOUS, "a standing assumption is not read"), memory.document

    def _remember(self, chain: Chain, role: Role) -> None:
        """Keep what later steps may lean on: the convention for TV, a value, or what was said in passing."""
        memory = self._memory
        if not self._knows_variation and (convention := roles.variation_in(chain.links[0])):
            self._knows_variation = True
            memory.add(call("is", Name("TV"), Name(convention)), memory.document)
        if role == Role.CLAIM and memory.lasting.kind == "theorem":
            return  # it is yet to be proved
        is_aside = role != Role.CLAIM and len(chain.links) == 1
        for link in chain.links:
            if is_aside or is_constant(link.left) or is_constant(link.right):
                self._assume(Chain((link,), link.span), memory.paragraph, tentative=True)

    def _learn(
        self, understanding: Understanding, sentence: Sentence, extent: Scope
    ) -> list[tuple[Chain, Role]]:
        """Remember what a sentence assumes and defines. Returns the chains to check."""
        memory = self._memory
        scopes = {True: extent, False: memory.sentence}
        for name, lasting in understanding.introduced.items():
            memory.introduce(name, scopes[lasting], name in understanding.arbitrary)
        for content, lasting in (*understanding.facts, *understanding.doubts):
            memory.add(content, scopes[lasting])
        claims = []
        for assertion in understanding.assertions:
            chain, role, scope = assertion.chain, assertion.role, scopes[assertion.lasting]
            if definition := self._definition(assertion, sentence):
                fact = call("defines", *definition, *roles.copies(definition, understanding))
                is_wide = assertion.lasting and self._is_standing(definition[0])
                memory.add(fact, memory.document if is_wide else scope)
                if ours := roles.against_ours(definition, chain, " ".join(sentence.words)):
                    claims.append((ours, Role.CLAIM))
                first, *rest = chain.links
                is_first = definition[0] in (first.left, first.right)
                chain = chain._replace(links=tuple(rest) if is_first else chain.links[:-1])
                role = Role.GIVEN if role == Role.HYPOTHESIS else role
            elif (role := self._role(assertion)) == Role.HYPOTHESIS:
                self._assume(chain, scope, tentative=self._is_tentative(assertion))
                continue
            if any(link.relation in _CHECKED for link in chain.links):
                claims.append((chain, Role.GIVEN if self._is_stipulated(chain) else role))
        return claims

    def _is_standing(self, target: Expr) -> bool:
        """Whether a definition is of a quantity with a name of its own, which holds in later sections."""
        is_everyday = applied(target).name in FUNCTION_LETTERS | MASS_LETTERS | set(VARIABLE_LETTERS)
        return not (is_symbol(target) or is_everyday) and self._memory.lasting.kind in (
            "definition",
            "section",
        )

    def _is_stipulated(self, chain: Chain) -> bool:
        if any(link.relation == "assigns" for link in chain.links):
            return True
        return self._memory.lasting.kind == "definition" and not roles.relates_quantities(chain.links[0])

    def _role(self, assertion: Assertion) -> Role:
        """What a chain that defines nothing is, by its form as well as by the words before it."""
        chain, is_assumed = assertion.chain, assertion.role == Role.HYPOTHESIS
        named = defined_by(chain)
        if named and roles.is_helped(named[0], self._help) and not (is_assumed and is_condition(chain)):
            return Role.CITED if is_assumed and not assertion.lasting else Role.CLAIM
        if roles.defines_ours(assertion):
            return Role.CLAIM
        if (
            is_assumed
            or roles.gives_masses(chain)
            or (is_condition(chain) and not self._is_on_defined(chain))
        ):
            return Role.HYPOTHESIS
        first = chain.links[0]
        is_recurrence = len(chain.links) == 1 and first.relation == "=" and is_symbol(first.left)
        if is_recurrence and head(first.left).sub and not self._memory.is_defined(first.left):
            return Role.GIVEN
        return assertion.role

    @staticmethod
    def _is_tentative(assertion: Assertion) -> bool:
        """Whether a chain is taken as a hypothesis for its form alone, and might be a claim."""
        if assertion.role == Role.HYPOTHESIS:
            return False
        return roles.gives_masses(assertion.chain) or (
            assertion.role == Role.CLAIM and roles.is_order(assertion.chain)
        )

    def _is_on_defined(self, chain: Chain) -> bool:
        sides = [side for side in chain.sides if not is_constant(side)]
        known = self._help.declared
        return roles.is_order(chain) and all(self._memory.is_defined(s) or symbols(s) <= known for s in sides)

    def _definition(self, assertion: Assertion, sentence: Sentence) -> tuple[Expr, Expr] | None:
        """The head and body, if this defines something rather than says something of it."""
        chain = assertion.chain
        definition = defined_by(chain, either_way=assertion.role == Role.HYPOTHESIS)
        if not definition or roles.is_helped(definition[0], self._help):
            return None
        target, body = definition
        is_announced = assertion.marked or chain.links[0].relation != "=" or is_constant(body)
        if is_announced or not (old := self._memory.current_definition(target)):
            return definition
        function = applied(target).name
        is_small_letter = len(function) == 1 and function.islower()
        if not (is_symbol(target) or is_small_letter or function in FUNCTION_LETTERS | MASS_LETTERS):
            return None  # only everyday letters are defined afresh without a word
        related = bool(symbols(body) & symbols(old.body) - symbols(target))
        displayed = any(sentence.items[index] is chain for index in sentence.displayed)
        signs_of_restating = related + displayed + old.near
        return definition if signs_of_restating < 2 else None

    def _assume(self, chain: Chain, scope: Scope, tentative: bool) -> None:
        for fact in facts_of(chain):
            if not calls(fact, "unread"):
                self._memory.add(fact, scope, tentative)
            elif about := tuple(sorted(symbols(fact))):
                grade = Grade.SLIGHT if tentative else Grade.SERIOUS
                self._memory.add(Doubt(grade, f"{quoted(chain.span)} is not read", about), scope)

    def _passage(self, chain: Chain, role: Role, text: str, hedge: Doubt | None) -> Passage | None:
        steps = [link for link in chain.links if link.relation in _CHECKED or link.relation == "roughly"]
        if not (links := tuple(link for link in steps if not self._ignored.covers(link))):
            return None
        about = frozenset[str]().union(*map(symbols, chain.sides))
        recalled = self._memory.recall(about)
        if self._memory.resumed.open:
            recalled.nearby += recalled.earlier
        if not roles.spells_out(links[0]):
            hedge = _weightiest(hedge, *self._hedges)
            recalled.doubts += filter(None, [hedge if len(chain.links) == 1 else on_derivation(hedge)])
        lacks_hypothesis = _cite(recalled, " ".join([text, *(link.reason.lower() for link in links)]))
        variables = {name for name in about if name[0].isupper() and name not in MASS_LETTERS} or about
        general = bool(variables) and variables <= recalled.arbitrary
        general |= not lacks_hypothesis and bool(re.search(vocabulary.GENERAL, text))
        return Passage(
            links,
            role,
            facts=tuple(recalled.facts),
            nearby=() if general and "in general" in text else tuple(recalled.nearby),
            earlier=() if general else tuple(recalled.earlier),
            doubts=tuple(dict.fromkeys(recalled.doubts)),
            introduced=tuple(sorted(recalled.introduced)),
            general=general,
            crowded=self._crowded,
            bases=tuple(dict.fromkeys(reversed(self._bases))),
            help=self._help,
            span=chain.span,
        )


def _weightiest(*doubts: Doubt | None) -> Doubt | None:
    return max(filter(None, doubts), key=lambda doubt: doubt.grade, default=None)


def _cite(recalled: Recalled, reasons: str) -> bool:
    """Note a reason that names a hypothesis which the text has not given. Returns whether there is one."""
    if "equality" in reasons.split():  # it speaks of when the sides are equal
        return False
    if any(is_call(fact, "independent", "->", "copy of") for fact in recalled.facts + recalled.nearby):
        return False
    if found := re.search(_CITES_INDEPENDENCE, reasons):
        recalled.nearby.append(call("independent", ANYTHING))
    elif not (found := re.search(_CITES_CHAIN, reasons)):
        return False
    recalled.doubts.append(Doubt(Grade.SLIGHT, f"no hypothesis was found for “{found[0]}”"))
    return True
