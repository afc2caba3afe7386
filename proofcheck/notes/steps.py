"""One step of a passage, tried on numbers and put to the checker."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial

from proofcheck.notation.tree import Call, Expr
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.facts import is_constant, symbols
from proofcheck.notes.context.roles import spells_out
from proofcheck.notes.context.types import Types
from proofcheck.notes.formulas.operators import ASYMPTOTIC, FUNCTION_LETTERS, MASS_LETTERS, quantity
from proofcheck.notes.formulas.shapes import ORDERS, applied, call, calls, is_call, names, parts
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.relevance import relevant
from proofcheck.notes.rewriting.sequences import OF_VARIABLES
from proofcheck.notes.sampling.attempts import Attempts, Facts
from proofcheck.notes.sampling.printing import text
from proofcheck.notes.sampling.ranks import has_arrays
from proofcheck.notes.sampling.terms import INFINITY, Term, is_over_reals, term
from proofcheck.notes.slips.evidence import Neighbours, slips
from proofcheck.notes.trial import StepChecker, Trial
from proofcheck.options import Options

_OF_CHANCE = frozenset({"E", "Var", "Cov", "H", "h", "I", "KL", "TV", "Pr", "P", "p"})
_ON_LAWS = (
    *OF_VARIABLES,
    "~",
    "copy of",
    "moment",
    "size",
    "disjoint",
    "partition",
)  # numbers know few of these
_HABITS = frozenset({"p", "q", "P", "Q", "mu", "sigma", "delta", "epsilon", "eta", "xbar", "e", "pi"})


def facts_of(passage: Passage) -> Facts:
    """The likeliest to be used come first."""
    said = (*reversed(passage.facts), *passage.cited, *reversed(passage.nearby))
    definitions = (fact for fact in reversed(passage.earlier) if is_call(fact, "defines"))
    found = (
        *filter(None, [passage.premise]),
        *passage.cited,
        *passage.lines[:3],
        *said,
        *passage.lines,
        *definitions,
    )
    return Facts(
        list(dict.fromkeys(found)),
        Types(said[::-1], [passage.annotations.base] if passage.annotations.base else passage.bases),
    )


def without_own_definition(passage: Passage) -> Passage:
    own, *former = passage.definitions or [None]
    return replace(passage, facts=(*(fact for fact in passage.facts if fact != own), *former))


@lru_cache(maxsize=1024)
def _is_slip(link: Call) -> bool:
    attempts = Attempts(Link(link.args[0], link.operator, link.args[1]), Facts([], Types()))
    return not attempts.held and bool(slips(attempts, Neighbours()))


def is_usable(fact: Expr) -> bool:
    """A line that would be flagged supports nothing."""
    links = parts(fact.args[2], "and") if is_call(fact, *ORDERS) and len(fact.args) > 2 else ()
    return not any(isinstance(link, Call) and _is_slip(link) for link in links)


def _lines(passage: Passage) -> Sequence[Expr]:
    """Of the earlier lines, the checker gets those that are cited, and those that give a value."""
    values = [each for each in passage.lines[:6] if any(map(is_constant, parts(each, *ORDERS)[:2]))]
    found = filter(is_usable, (*passage.cited, *values))
    return [replace(each, args=each.args[:2]) if is_call(each, *ORDERS) else each for each in found]


def _is_rescaled(left: Term, right: Term, letters: set[str]) -> bool:
    """As in `p(x) = q(x) / Z`, where `q` is no distribution after all, or `Z` could only be 1."""
    factors = [arg for each in (right, *right.args) if each.op in ("*", "/") for arg in each.args]
    masses = [each for each in factors if each.op == "mass"]
    return (
        left.op == "mass"
        and len(masses) == 1
        and any(f.op == "letter" and f.name in letters for f in factors)
    )


class Step:
    def __init__(
        self, passage: Passage, link: Link, facts: Facts, options: Options, check: StepChecker
    ) -> None:
        self.passage, self.link, self.facts, self.types = passage, link, facts, facts.types
        self.shape = call(",", link.left, link.right)
        self.names = set(names(self.shape))
        self.trial = Trial(passage, link, options, check, partial(_lines, passage))
        self.obstacle = self._obstacle()
        self.attempts = None if self.obstacle else Attempts(link, facts, is_usable, passage.premise)
        self._is_consulted = False
        if self.attempts and (self.attempts.held or self._has_facts_for_checker()):
            self.consult()

    def consult(self) -> None:
        """Put it to the checker, which costs ten times what numbers do."""
        if self.attempts and not self._is_consulted and not self._is_beyond_checker():
            self.trial.run(is_likely=bool(self.attempts.held))
        self._is_consulted = True

    def against_proof(self) -> str:
        """Says so, if it is a theorem whose proof ends with something else."""
        line = self.passage.conclusion
        if not (is_call(line, "=") and is_usable(line)):
            return ""
        # Only what is said of a letter that one of them lacks can make them agree.
        odd = set(names(self.link.right)) ^ set(names(line.args[1]))
        said = [f for f in self.facts.facts if isinstance(f, Call) and odd.intersection(names(f.args[0]))]
        both = Attempts(Link(self.link.right, "=", line.args[1]), Facts(said, self.types), is_usable)
        return f"its proof ends with {text(both.step.right)}" if both.failed and not both.held else ""

    def _has_facts_for_checker(self) -> bool:
        """Whether the checker may settle a step that numbers show neither to hold nor to be a slip."""
        passage = self.passage
        is_open = self.unread_on_letters if passage.general else self.unread
        if (
            not (passage.follows_unread and is_open)
            or passage.annotations != Annotations()
            or spells_out(self.link)
        ):
            return True
        if self.link.relation != "=" and self.quantities & {"H", "I"} and self.quantities & FUNCTION_LETTERS:
            return True  # numbers do not know what a function does to an entropy
        facts = relevant((*passage.nearby, *passage.facts, *passage.cited), self.shape)
        return "TV" in self.quantities or (
            self.is_of_chance and any(is_call(fact, *_ON_LAWS) or "uniform" in names(fact) for fact in facts)
        )

    @cached_property
    def unread_on_letters(self) -> list[str]:
        """What is not read, and bears on its letters or on those that facts tie to them."""
        passage = self.passage
        facts = relevant(passage.nearby + passage.facts, self.shape)
        tied = (symbols(self.shape) | self.quantities).union(
            *map(symbols, facts)
        ) - passage.annotations.declared
        found = (each.reason for each in passage.unread if tied.intersection(each.symbols))
        return [*filter(None, [self.link.unsure]), *found]

    @property
    def unread(self) -> list[str]:
        """That, and what may bear on anything."""
        on_all = [
            each.reason
            for each in self.passage.unread
            if not (each.symbols or self.passage.annotations.setting)
        ]
        return self.unread_on_letters + on_all

    @cached_property
    def quantities(self) -> set[str]:
        found = {quantity(each) or applied(each).name for each in calls(self.shape, "apply")}
        return found | ({"E"} if "bbE" in self.names else set())

    @property
    def is_of_chance(self) -> bool:
        return not self.quantities.isdisjoint(_OF_CHANCE)

    @property
    def is_continuous(self) -> bool:
        """Whether it is about variables that the text says have infinitely many values."""
        return self.is_of_chance and self.types.bears_on(self.names, "continuous")

    def _obstacle(self) -> str:
        """Why it cannot be tried at all."""
        link = self.link
        if unread := next((side for side in self.shape.args if is_call(side, "unread")), None):
            return names(unread)[0]
        if link.relation == "roughly" or (self.quantities & ASYMPTOTIC and link.relation != "="):
            return "it is only an approximation or an order of growth"
        if link.relation in ("<", ">") and "infinity" in names(
            call(",", *filter(is_constant, self.shape.args))
        ):
            return "it says that something is finite, as everything is in the models that are tried"
        if self.quantities & {"E", "Var", "Cov"} and self.types.bears_on(self.names, "heavy-tailed"):
            return "its means may not exist"
        if self.types.bears_on(self.names, "complex") and (calls(self.shape, "abs") or link.relation != "="):
            return "it is about complex numbers, and only real ones are tried"
        if (
            self.quantities & {"H", "I"}
            and self.types.bears_on(self.names, "factor")
            and calls(self.shape, "row")
        ):
            return "it is not clear whether its variables side by side are a list or a product"
        if self.is_continuous and self.quantities & {"H", "h"} and link.relation not in ("=", ":="):
            return "it is about continuous variables, and only finite ones are tried"
        return ""

    def _is_beyond_checker(self) -> bool:
        """Whether the claim for the checker would lose what the text says a letter is."""
        types, declared = self.types, self.passage.annotations.declared
        if self.link.relation not in ORDERS | {":=", "=:"}:
            return True
        if self.passage.annotations.setting or not self.attempts:
            return False
        own = self.names - declared
        whole = term("list", self.attempts.step.left, self.attempts.step.right)
        is_array = has_arrays(whole, types) and types.bears_on(own, "vector", "matrix", "symmetric", "array")
        is_array |= any(
            types.kinds(name) & {"vector", "distribution"} == {"vector"} for name in own & MASS_LETTERS
        )
        is_infinite = any(INFINITY in each.args for each in whole.all("range"))
        is_infinite |= any(map(is_over_reals, whole.all("argmin", "argmax")))
        if "bernoulli" not in self.names:
            is_infinite |= any(each.name == "law" for each in whole.all("E", "Var", "Cov"))
        is_entropy = self.is_continuous and bool(self.quantities & {"H", "h"})
        if any(_is_rescaled(each.left, each.right, own) for each in self.facts.relations):
            return True
        is_described = bool(types.redefined & own & (_HABITS | self.quantities | {"D"}))
        return (
            is_array or is_infinite or is_entropy or is_described or types.bears_on(own, "complex", "modular")
        )
