"""Reads a document's sentences in order, and makes a passage of each chain of relations that it asserts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, Self

from proofcheck.notation.tree import Expr, Name
from proofcheck.notes.context import roles, vocabulary
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.facts import ANYTHING, Role, Unread, facts_of, is_condition, symbols
from proofcheck.notes.context.ignoring import Ignored
from proofcheck.notes.context.learning import Learner, Statement
from proofcheck.notes.context.lines import NEXT_CASE, NEXT_THEOREM, Line, consequences, letters_in
from proofcheck.notes.context.memory import Memory, Recalled
from proofcheck.notes.context.prose import understand
from proofcheck.notes.context.sentences import Part, Sentence, Structure, Supposition, citations, sentences
from proofcheck.notes.context.types import LAW_NAMES, Types
from proofcheck.notes.context.understanding import INFERRING, Clause, Understanding, stated_bases
from proofcheck.notes.documents.pieces import Break, Close, Heading, Label, Open
from proofcheck.notes.formulas.operators import MASS_LETTERS
from proofcheck.notes.formulas.shapes import applied, call, calls, is_call, names
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling.laws import OF_A_LAW
from proofcheck.notes.sampling.resolving import resolved
from proofcheck.notes.sampling.usual import is_usual
from proofcheck.notes.slips.conclusions import equation_of
from proofcheck.notes.slips.forms import is_ill_formed, misfit


class Found(NamedTuple):
    entries: list[Passage | Line]  # in the order of the text
    bases: list[Expr]  # of logarithms, in the order in which they are stated


class _Lead(NamedTuple):
    """What the sentence before a list passes on to its items."""

    clause: Clause = Clause.STATING
    is_denial: bool = False


class _Words(NamedTuple):
    """What a sentence does to the relations in it."""

    text: str
    unread: list[Unread]
    is_denial: bool
    is_qualified: bool
    cites: tuple[str, ...]
    is_case: bool  # whether it supposes a condition


class Survey:
    """It may stop wherever the text `starts_afresh`, and go on from its snapshot."""

    def __init__(self, ignored: Ignored) -> None:
        self._ignored = ignored
        self._memory = Memory()
        self._lead = _Lead()
        self._knows_variation = False
        self._follows_unread = False  # whether this section has had words that are not read
        self._aside = ""  # the latest such word of this paragraph, in a sentence with no formula
        self._annotations = Annotations()
        self._found = Found([], [])

    def snapshot(self) -> tuple[object, ...]:
        return (
            self._memory.snapshot(),
            tuple(self._lead),
            self._knows_variation,
            self._follows_unread,
            self._aside,
        )

    @classmethod
    def restored(cls, ignored: Ignored, snapshot: tuple[Any, ...]) -> Self:
        self = cls(ignored)
        memory, lead, self._knows_variation, self._follows_unread, self._aside = snapshot
        self._memory, self._lead = Memory.restored(memory), _Lead(*lead)
        return self

    def read(self, parts: Iterable[Part], annotations: Annotations) -> Found:
        """A passage gets the bases that these parts state before it."""
        self._annotations, self._found = annotations, Found([], [])
        for part in sentences(parts):
            self._read(part)
        return self._found

    def _read(self, part: Sentence | Structure) -> None:
        memory = self._memory
        if isinstance(part, Open | Close | Heading) or part == Break():
            self._aside = ""
        match part:
            case Sentence():
                self._found.entries.extend(self._sentence(part))
            case Break(item):
                memory.next_paragraph(item)
            case Open(kind, closed):
                memory.open(kind, closed)
                if kind == "theorem":
                    self._found.entries.append(NEXT_THEOREM)
                if kind == "example":
                    memory.add(Unread("it stands in an example or an exercise"), memory.lasting)
            case Close():
                memory.close()
            case Heading(title, level):
                memory.next_section(level)
                memory.section.cites = tuple(citations(title))
                self._heading(Sentence(re.findall(r"[^\W\d_]+", title.lower())))
            case Label(name) if memory.environments:
                memory.lasting.labels += (name,)
            case Annotations():
                self._annotations = part
            case Supposition(parts):
                for sentence in sentences(parts):
                    if isinstance(sentence, Sentence):
                        list(self._sentence(sentence))  # a comment asserts nothing

    def _heading(self, title: Sentence) -> None:
        understanding, memory = understand(title), self._memory
        self._lead, self._follows_unread = _Lead(), bool(understanding.unknown)
        for fact, _ in understanding.facts:
            memory.add(fact, memory.section, tentative=not is_call(fact, "is"))
        if found := re.search(vocabulary.DENYING, understanding.residue):
            memory.add(Unread(f"its heading says “{found[0]}”"), memory.section)

    def _sentence(self, sentence: Sentence) -> Iterator[Passage | Line]:
        memory, text = self._memory, " ".join(sentence.words)
        memory.next_sentence()
        is_item = memory.paragraph.kind == "item"
        lead = self._lead if is_item else _Lead()
        understanding = understand(sentence, lead.clause)
        words = self._words(sentence, text, understanding, lead)
        self._found.bases.extend(stated_bases(sentence))
        if not is_item:
            self._lead = _Lead() if sentence.words[-1] == "." else _Lead(understanding.leads, words.is_denial)
        if re.search(vocabulary.RESUMING, text):
            memory.resumed = memory.lasting if memory.environments else memory.paragraph
        if re.search(vocabulary.NEXT_CASE, text):
            memory.next_case()
            yield NEXT_CASE
        if sentence.cites and (not sentence.items or text.startswith("under")):
            memory.lasting.cites = (*memory.lasting.cites, *sentence.cites)[-vocabulary.MAX_CITES :]
        learner = Learner(memory, self._annotations, sentence, understanding)
        if (labels := self._labels()) and learner.facts:
            yield Line("", tuple(learner.facts), (), labels)
        for statement in learner.statements:
            yield from self._statement(
                statement, words, (*labels, *sentence.labels.get(statement.chain.span, ()))
            )
        if understanding.unknown and not sentence.items and re.search(vocabulary.REFERRING, text):
            memory.add(Unread(f"“{text}” may be about its letters, and is not read"), memory.paragraph)
        self._follows_unread |= bool(understanding.unknown)
        self._aside = (
            understanding.unknown[-1] if understanding.unknown and not sentence.items else self._aside
        )

    def _labels(self) -> tuple[str, ...]:
        return tuple(label for scope in self._memory.environments for label in scope.labels)

    def _words(self, sentence: Sentence, text: str, understanding: Understanding, lead: _Lead) -> _Words:
        qualifier = re.search(vocabulary.QUALIFYING, understanding.residue)
        found = [qualifier[0]] if qualifier else understanding.unknown[:1]
        found += filter(None, [self._memory.lasting.title])
        if self._memory.paragraph.kind == "item" and (label := re.match(vocabulary.LABEL, text)):
            found.append(label[0].removesuffix(" : "))
        unread = [Unread(f"the text says “{words}”, which is not read") for words in found]
        if sentence.cites or re.search(vocabulary.CITES_BY_NUMBER, text):
            unread.append(Unread("it rests on what it cites"))
        is_denial = lead.is_denial or bool(re.search(vocabulary.DENYING, understanding.residue))
        scopes = [*self._memory.sections, *self._memory.environments]
        cites = (*sentence.cites, *(label for scope in scopes for label in scope.cites))
        supposed = (each.chain for each in understanding.assertions if each.role == Role.HYPOTHESIS)
        return _Words(text, unread, is_denial, bool(qualifier), cites, any(map(is_condition, supposed)))

    def _statement(
        self, statement: Statement, words: _Words, labels: tuple[str, ...]
    ) -> Iterator[Passage | Line]:
        chain, memory = statement.chain, self._memory
        steps = [link for link in statement.steps if link.relation in roles.CHECKED]
        faulty = [link for link in chain.links if link not in statement.steps and self._is_suspect(link)]
        ignored = [link for link in chain.links if self._ignored.covers(link)]
        links = tuple(link for link in (*faulty[:1], *steps) if link not in ignored)
        passage = self._passage(statement, links, words) if links else None
        place = memory.lasting.kind
        equation = equation_of(chain) if place in ("theorem", "proof") and not ignored else ()
        states = equation if place == "theorem" and len(chain.links) == 1 else ()
        if passage:
            yield replace(passage, unclaimed=passage.unclaimed or faulty[:1] == [links[0]], states=states)
        elif states and statement.role != Role.HYPOTHESIS:
            dormant = self._passage(statement, chain.links, words)
            yield replace(dormant, unclaimed=True, states=states, is_dormant=True)
        if not self._knows_variation and (convention := roles.variation_in(chain.links[0])):
            self._knows_variation = True
            memory.add(call("is", Name("TV"), Name(convention)), memory.document)
        # What is said of all variables is an identity, and needs no telling, or else it is false.
        is_void = (
            words.is_denial
            or words.is_qualified
            or (passage and passage.general and not statement.definitions)
        )
        is_pending = statement.role == Role.CLAIM and place == "theorem"
        is_offered = not is_pending and (statement.definitions or statement.role != Role.HYPOTHESIS)
        says = tuple(facts_of(chain)) if statement.role == Role.HYPOTHESIS else consequences(chain)
        sure = links[1:] if passage and (passage.unclaimed or faulty) else links
        others = [link for link in chain.links if all(link.span != step.span for step in sure)]
        kind = (
            "ignored"
            if ignored
            else statement.kind
            if any(link.relation in roles.READ for link in others)
            else "unread"
        )
        yield Line(
            kind if others else "",
            () if is_void else says,
            letters_in(chain) if is_offered else (),
            labels,
            equation if place == "proof" and not words.is_case else (),
            span=chain.span if not links else others[0].span if others else chain.span,
        )

    def _is_suspect(self, link: Link) -> bool:
        """Whether a relation that asserts nothing is worth checking all the same."""
        return is_ill_formed(link) or self._misfits(link) or self._is_known(link)

    def _is_known(self, link: Link) -> bool:
        """Whether it defines what we know: a named density or function, or something of a named law."""
        name = applied(link.left).name
        if link.relation not in ("=", ":=") or not is_call(link.left, "apply"):
            return False
        is_normal = name in OF_A_LAW and {"pi", "mu", "sigma"} <= set(names(link.right))
        if (
            is_normal
            or is_usual(name)
            or (name.lower() in LAW_NAMES and is_call(link.left.args[1], ";", "|"))
        ):
            return True
        return name in OF_A_LAW and bool(Types(self._memory.about(symbols(link.left), "~")).draws)

    def _misfits(self, link: Link) -> bool:
        """Whether a product in it does not conform, by the sizes that the text has given."""
        if link.relation not in ("=", ":=") or not calls(link.right, "row"):
            return False
        facts = self._memory.about(symbols(link.right), "shape")
        return len(facts) > 1 and bool(
            misfit(resolved([link.right], Types(facts), Choices())[0], Types(facts))
        )

    def _passage(self, statement: Statement, links: tuple[Link, ...], words: _Words) -> Passage:
        chain, text = statement.chain, words.text
        about = frozenset[str]().union(*map(symbols, chain.sides))
        recalled = self._memory.recall(about | roles.operator_letters(chain))
        if self._memory.resumed.open:
            recalled.nearby += recalled.earlier
        lacks_hypothesis = _cite(recalled, " ".join([text, *(link.reason.lower() for link in links)]))
        variables = {name for name in about if name[0].isupper() and name not in MASS_LETTERS} or about
        general = bool(variables) and variables <= recalled.arbitrary
        general |= not lacks_hypothesis and bool(re.search(vocabulary.GENERAL, text))
        general &= not words.is_qualified
        if not self._knows_variation and roles.variation_in(links[0]) and text.split()[0] in INFERRING:
            recalled.facts.append(call("is", Name("TV"), Name("half")))  # what is inferred sets no convention
        own = set(statement.own)
        return Passage(
            links,
            Role.DENIED if words.is_denial else Role.GIVEN if words.is_qualified else statement.step_role,
            facts=tuple(fact for fact in (*recalled.facts, *statement.facts) if fact not in own),
            nearby=()
            if general and "in general" in text
            else tuple(f for f in recalled.nearby if f not in own),
            earlier=() if general else tuple(recalled.earlier),
            premise=statement.premise,
            unclaimed=bool(statement.definitions)
            and links[0] is chain.links[0]
            and links[0].relation != "=:",
            definitions=statement.definitions,
            unread=tuple(dict.fromkeys(recalled.unread)),
            lead=tuple(words.unread),
            introduced=tuple(sorted(recalled.introduced)),
            general=general,
            follows_unread=self._follows_unread,
            aside=self._aside,
            stated=statement.is_stated or self._memory.lasting.kind in ("theorem", "proof", "definition"),
            bases=tuple(dict.fromkeys(reversed(self._found.bases))),
            letters=() if general else letters_in(chain),
            cites=words.cites,
            annotations=self._annotations,
            span=chain.span,
        )


def _cite(recalled: Recalled, reasons: str) -> bool:
    """Note a reason that names a hypothesis which the text has not given. Returns whether there is one."""
    if "equality" in reasons.split():  # it speaks of when the sides are equal
        return False
    if any(is_call(fact, "independent", "->", "copy of") for fact in recalled.facts + recalled.nearby):
        return False
    if found := re.search(vocabulary.CITES_INDEPENDENCE, reasons):
        is_inferred = any(is_call(fact, "independent") for fact in recalled.earlier)
        recalled.nearby += [] if is_inferred else [call("independent", ANYTHING)]
    elif not (found := re.search(vocabulary.CITES_CHAIN, reasons)):
        return False
    recalled.unread.append(Unread(f"no hypothesis was found for “{found[0]}”"))
    return True
