"""What one sentence adds to the memory, and which of its relations are steps."""

import re
from dataclasses import dataclass, replace

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.context import roles, vocabulary
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.facts import (
    ANYTHING,
    IN_A_CASE,
    Role,
    Unread,
    defined_by,
    facts_of,
    is_condition,
    is_constant,
    is_symbol,
    symbols,
)
from proofcheck.notes.context.memory import Memory
from proofcheck.notes.context.outline import TextScope
from proofcheck.notes.context.sentences import Sentence
from proofcheck.notes.context.understanding import Assertion, Understanding
from proofcheck.notes.formulas.operators import FUNCTION_LETTERS, MASS_LETTERS, VARIABLE_LETTERS
from proofcheck.notes.formulas.shapes import ORDERS, applied, call, calls, head, is_call, names, nodes, quoted
from proofcheck.notes.formulas.statements import Chain, Link, Mention

_OPERATOR_LETTERS = frozenset("HIDEhe")  # a text that gives one a meaning of its own keeps to that


@dataclass(frozen=True)
class Statement:
    chain: Chain
    role: Role
    steps: tuple[Link, ...] = ()
    definitions: tuple[Expr, ...] = ()  # the one that it makes, and any that this replaces
    later: tuple[Expr, ...] = ()  # those of its facts that the relations before it cannot rest on
    own: tuple[Expr, ...] = ()  # the facts that it adds itself, and so cannot rest on
    facts: tuple[Expr, ...] = ()  # those that hold for it alone
    premise: Expr | None = None  # the relation that it is said to follow from
    is_stated: bool = False  # whether words lead up to it

    @property
    def kind(self) -> str:
        return (
            "definition" if self.definitions else "hypothesis" if self.role == Role.HYPOTHESIS else "mention"
        )

    @property
    def step_role(self) -> Role:
        return Role.GIVEN if self.role == Role.HYPOTHESIS else self.role


class Learner:
    """`facts` are what the sentence says in words, and `statements` its relations."""

    def __init__(
        self, memory: Memory, annotations: Annotations, sentence: Sentence, understanding: Understanding
    ) -> None:
        self._memory, self._annotations, self._sentence, self._understanding = (
            memory,
            annotations,
            sentence,
            understanding,
        )
        self._text = " ".join(sentence.words)
        is_blanket = not memory.environments and bool(re.search(vocabulary.BLANKET, self._text))
        self._scopes = {True: memory.document if is_blanket else memory.lasting, False: memory.sentence}
        self.facts = [fact for fact, _ in understanding.facts]
        self._learn_words()
        self.statements = [each for found in understanding.assertions for each in self._statements(found)]
        for k, each in enumerate(self.statements):
            later = (
                fact
                for after in self.statements[k + 1 :]
                if after.chain != each.chain
                for fact in after.later
            )
            self.statements[k] = replace(each, own=(*each.own, *later))
        told = {each.chain.span for each in self.statements}
        untold = (item for item in sentence.items if isinstance(item, Chain) and item.span not in told)
        for chain in untold:  # a derivation is checked even where it stands in an aside
            is_derivation = len(chain.links) > 1 and not is_condition(chain)
            self.statements.append(Statement(chain, Role.CITED, chain.links if is_derivation else ()))

    def _learn_words(self) -> None:
        memory, understanding, scopes = self._memory, self._understanding, self._scopes
        for name, lasting in understanding.introduced.items():
            memory.introduce(name, scopes[lasting], name in understanding.arbitrary)
        for fact, lasting in understanding.facts:
            is_described = is_call(fact, "is") and fact.args[1] == Name("described")
            if is_described and names(fact)[0] in _OPERATOR_LETTERS:
                scope = memory.document if understanding.unknown else scopes[True]
                memory.add(call("is", Name(names(fact)[0]), Name("described")), scope)
            else:
                memory.add(fact, scopes[lasting])
        for fact in understanding.inferred:
            memory.add(fact, TextScope("sentence", open=False), is_inferred=True)
        for unread, lasting in understanding.unread:
            memory.add(unread, scopes[lasting])
        if any(isinstance(item, Mention) and head(item.shape).name == "bbF" for item in self._sentence.items):
            memory.add(call("is", ANYTHING, Name("modular")), memory.paragraph)
        if re.search(vocabulary.NEXT_CASE, self._text):
            memory.add(IN_A_CASE, memory.lasting if self._text.startswith("case") else memory.paragraph)
        is_general = not self._sentence.items and re.search(vocabulary.STANDING, self._text)
        is_restricting = understanding.unknown or "bounded" in self._text
        if is_general and is_restricting:
            memory.add(Unread("a standing assumption is not read"), scopes[True])
        elif understanding.unknown and memory.lasting.kind == "theorem" and not self._sentence.items:
            is_title = 2 < len(self._sentence.words) < vocabulary.MAX_TITLE  # one word is only a name
            memory.lasting.title = understanding.unknown[0] if is_title else memory.lasting.title

    def _statements(self, assertion: Assertion) -> list[Statement]:
        chain, scope = assertion.chain, self._scopes[assertion.lasting]
        premise = assertion.premise and _relation(assertion.premise)
        position = self._sentence.items.index(chain)
        is_stated = not self._text.startswith((f"#{position}", f"${position}")) or not self._memory.is_listing
        found = Statement(chain, assertion.role, chain.links, premise=premise, is_stated=is_stated)
        for name in roles.transposed(chain):
            self._memory.note_once(call("is", Name(name), Name("array")), self._memory.section)
        if definition := self._definition(assertion):
            return self._define(assertion, found, definition)
        role = self._role(assertion)
        if any(link.relation == ":" for link in chain.links) and not is_condition(chain):
            return [replace(found, role=Role.CITED, steps=())]  # a case, as in `x > 0: f(x) = x = |x|`
        if role != Role.HYPOTHESIS:
            return [
                replace(found, role=Role.GIVEN if self._is_stipulated(chain) else role),
                *self._converse(found),
            ]
        self._assume(chain, scope, self._is_tentative(assertion))
        is_derivation = (premise or len(chain.links) > 1) and not is_condition(chain)
        steps = tuple(
            link for link in chain.links if is_derivation and not is_condition(Chain((link,), link.span))
        )
        found = replace(found, role=role, steps=steps, own=tuple(facts_of(chain)))
        if moments := roles.as_moments(chain.links[-1]) if assertion.role == Role.CLAIM else ():
            return [
                found,
                *(
                    replace(found, chain=Chain((each,), chain.span), role=Role.GIVEN, steps=(each,))
                    for each in moments
                ),
            ]
        if (
            assertion.is_converse and is_derivation
        ):  # it is assumed for the relation before it, and claimed too
            return [replace(found, role=Role.CLAIM, facts=tuple(filter(None, [premise])))]
        return [found]

    def _converse(self, claim: Statement) -> list[Statement]:
        """After "if and only if they are independent", that they then are."""
        if len(claim.steps) > 1 or not re.search(
            rf"#{self._sentence.items.index(claim.chain)} (?:iff|if and only if) \$", self._text
        ):
            return []
        pairs = [fact.args[0] for fact in self.facts if is_call(fact, "independent")]
        if not (link := roles.as_information(pairs[0], claim.chain) if len(pairs) == 1 else None):
            return []
        facts = tuple(facts_of(claim.chain))
        return [replace(claim, steps=(link,), own=tuple(self.facts), facts=facts, premise=None)]

    def _define(
        self, assertion: Assertion, found: Statement, definition: tuple[Expr, Expr]
    ) -> list[Statement]:
        memory, (first, *rest) = self._memory, found.chain.links
        if ("exists" in self._text.split() and not assertion.marked) or re.search(
            "exists .* such that", self._text
        ):
            return [replace(found, role=Role.GIVEN)]
        fact = call("defines", *definition, *roles.copies(definition, self._understanding))
        old = None if assertion.marked or first.relation != "=" else memory.current_definition(definition[0])
        is_solved = self._is_solved(*definition)
        is_wide = assertion.lasting and self._is_standing(definition[0])
        memory.add(fact, memory.document if is_wide else self._scopes[assertion.lasting])
        found = replace(found, later=() if assertion.marked else (fact,))
        steps = tuple(rest) if definition[0] in (first.left, first.right) else found.chain.links[:-1]
        role = Role.GIVEN if assertion.role == Role.HYPOTHESIS else assertion.role
        found = replace(found, role=role)
        if ours := roles.against_ours(definition, found.chain, self._text):
            own = replace(found, steps=steps, definitions=(fact,))
            return [Statement(ours, Role.CLAIM, ours.links, is_stated=True), own]
        is_derived = bool(old or found.premise or (rest and first.relation == "=" and not assertion.marked))
        is_derived |= not assertion.marked and first.relation == "=" and is_solved
        is_derived |= first.relation == "=" and self._is_slope(definition[0])
        is_derived &= not is_constant(definition[1]) and first not in steps
        former = (call("defines", definition[0], old.body),) if old else ()
        return [replace(found, steps=found.chain.links if is_derived else steps, definitions=(fact, *former))]

    def _is_solved(self, target: Expr, body: Expr) -> bool:
        """Whether it turns an earlier definition round, or gives an estimate or an optimum in a display."""
        earlier = (self._memory.current_definition(Name(name)) for name in sorted(symbols(body)))
        is_found = head(target).name.endswith(("hat", "star")) and bool(self._sentence.displayed)
        return is_found or any(each and target in nodes(each.body) for each in earlier)

    def _is_slope(self, target: Expr) -> bool:
        """Whether it is the `f'(x)` of a function that has been defined."""
        lower = roles.undifferentiated(target)
        return bool(lower and self._memory.is_defined(lower))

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
        if (
            named
            and roles.is_helped(named[0], self._annotations)
            and not (is_assumed and is_condition(chain))
        ):
            return Role.CITED if is_assumed and not assertion.lasting else Role.CLAIM
        if roles.defines_ours(assertion, self._text):
            return Role.CLAIM
        is_placing = is_condition(chain) and not self._is_on_defined(chain)
        if is_assumed or is_placing or (roles.gives_masses(chain) and len(chain.links) == 1):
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
        known = self._annotations.declared
        return roles.is_order(chain) and all(self._memory.is_defined(s) or symbols(s) <= known for s in sides)

    def _definition(self, assertion: Assertion) -> tuple[Expr, Expr] | None:
        """The head and body, if this defines something rather than says something of it."""
        chain = assertion.chain
        definition = defined_by(chain, either_way=assertion.role == Role.HYPOTHESIS)
        if not definition or roles.is_helped(definition[0], self._annotations):
            return None
        target, body = definition
        if self._is_slope(target) and not assertion.marked:
            return None
        is_announced = assertion.marked or chain.links[0].relation != "=" or is_constant(body)
        if is_announced or not (old := self._memory.current_definition(target)):
            return definition
        function = applied(target).name
        is_small_letter = len(function) == 1 and function.islower()
        if not (is_symbol(target) or is_small_letter or function in FUNCTION_LETTERS | MASS_LETTERS):
            return None  # only everyday letters are defined afresh without a word
        related = bool(symbols(body) & symbols(old.body) - symbols(target))
        displayed = any(self._sentence.items[index] is chain for index in self._sentence.displayed)
        signs_of_restating = related + displayed + old.near
        return definition if signs_of_restating < 2 else None

    def _assume(self, chain: Chain, scope: TextScope, tentative: bool) -> None:
        for fact in facts_of(chain):
            if not calls(fact, "unread"):
                self._memory.add(fact, scope, tentative)
            elif about := tuple(sorted(symbols(fact))):
                self._memory.add(Unread(f"{quoted(chain.span)} is not read", about), scope)


def _relation(chain: Chain) -> Call | None:
    """The first side against the last."""
    signs = [link.relation for link in chain.links]
    sign = next((each for each in signs if each != "="), "=")
    return (
        call(sign, chain.sides[0], chain.sides[-1]) if sign in ORDERS and set(signs) <= {sign, "="} else None
    )
