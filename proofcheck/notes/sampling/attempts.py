"""Tries a step on numbers in one reading after another: alone, and then with what was said before."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import chain, islice, permutations
from math import isclose

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.types import Kinds, Types
from proofcheck.notes.formulas.shapes import ORDERS, WEAKENED, call, is_call, names
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.rewriting.choices import Choices, Remembered, alternatives
from proofcheck.notes.sampling import laws, usual
from proofcheck.notes.sampling.comparison import NumericReading, Relation
from proofcheck.notes.sampling.interpretation import Exhausted, Work
from proofcheck.notes.sampling.resolving import resolved
from proofcheck.notes.sampling.restating import as_solution, differentiated, proportional
from proofcheck.notes.sampling.support import (
    MAX_SIZE,
    Plan,
    Rule,
    bounding_plans,
    bounds_of,
    plans,
    rewritten,
    rules_of,
)
from proofcheck.notes.sampling.terms import NAMED, Term, free_letters, term, unshared

MAX_READINGS = 8  # of a step alone
MAX_PLANS = 14  # of rewriting it, each in its usual reading
MAX_VARIED = 2  # of those that are tried in other readings too
MAX_GIVEN = 3  # relations that are met together
MAX_SOLVED = 3  # of the latest relations, that a step may be the solution of
WORK = 25_000  # terms that are evaluated for one reading: about 40 ms
TOTAL_WORK = 60_000  # and for all of a step's
BY_LAW, HABIT = -1, -2  # the sources of rules that no fact gives: a named law's, and from here down any other

SIGNS = WEAKENED | {"defines": "=", "approx": "=", "propto": "="}


class Facts:
    """The relations that a passage may use, as terms. The source of each is its position in `facts`."""

    def __init__(self, facts: Sequence[Expr], types: Types) -> None:
        self.facts, self.types = facts, types

    @cached_property
    def relations(self) -> list[Relation]:
        found = []
        for k, fact in enumerate(self.facts):
            if is_call(fact, *ORDERS, "defines") and len(fact.args) > 1:
                sides = fact.args[:2]
                left, right = _resolved_once(sides, self.types.of(names(call(",", *sides))))
                found.append(Relation(left, SIGNS.get(fact.operator, fact.operator), right, k))
        return found

    @cached_property
    def rules(self) -> list[Rule]:
        equations = (each for each in self.relations if each.sign == "=")
        return [
            rule._replace(source=k) for left, _, right, k in equations for rule in _rules_once(left, right)
        ]

    @cached_property
    def bounds(self) -> list[Rule]:
        ordered = (
            (a, b, k) if sign == "<=" else (b, a, k) for a, sign, b, k in self.relations if sign != "="
        )
        return [rule for small, large, k in ordered for rule in bounds_of(small, large, k)]


@lru_cache(maxsize=2048)  # the steps of a proof share their facts
def _resolved_once(sides: tuple[Expr, ...], kinds: Kinds) -> list[Term]:
    return resolved(sides, Types.with_kinds(kinds), Choices())


@lru_cache(maxsize=512)
def _rules_once(left: Term, right: Term) -> list[Rule]:
    return list(rules_of(left, right, 0))


class Attempts:
    """Ends with the reading that `held`, or with those that `failed`, the usual one first."""

    def __init__(
        self,
        link: Link,
        facts: Facts,
        is_usable: Callable[[Expr], bool] = lambda _: True,
        premise: Expr | None = None,
    ) -> None:
        """The `premise` is the fact that it is said to follow from."""
        self._link, self._facts, self._types, self._is_usable = link, facts, facts.types, is_usable
        self._sign = SIGNS.get(link.relation, link.relation)
        self._left = TOTAL_WORK
        self.is_approximate = link.relation == "approx"
        self.premise = facts.facts.index(premise) if premise else None
        self.held: NumericReading | None = None
        self.failed: list[NumericReading] = []
        self.only_for_numbers = False
        self._resolved = Remembered(partial(_relation, link, facts.types))
        self.step = self._resolved(Choices())
        # One letter or value, set against a number, holds in no reading without what was said of it.
        self._is_value = any(
            a.op in NAMED and not b.letters for a, b in permutations((self.step.left, self.step.right))
        )
        if not self._vary((), 1 if self._is_value or _are_strangers(*self.step[:3:2]) else MAX_READINGS):
            self._with_support()

    def is_false_arithmetic(self) -> bool:
        """An approximation may be off by a tenth."""
        whole = term("list", self.step.left, self.step.right)
        if (
            whole.letters
            or whole.all("unknown", "mass", "H", "cross")
            or not self.failed
            or self._link.relation == "propto"
        ):
            return False
        if len(whole.all("number")) < 3 and not whole.all("function"):
            return False  # such as the `1 = 0` that ends a proof by contradiction
        samples = [each.failure for each in self.failed if each.failure]
        if any(type(each.left) is not float or type(each.right) is not float for each in samples):
            return False
        is_round = any(_is_round(side) for side in whole.args)
        tolerance = 0.1 if self.is_approximate else 0.03 if is_round else 0.0
        return not any(isclose(a, b, rel_tol=tolerance, abs_tol=tolerance / 10) for a, b, _ in samples)

    def tightened(self, reading: NumericReading) -> NumericReading | None:
        """The step as an equation, with the bounds that it uses met exactly; if that fails too."""
        step, plan = reading.step._replace(sign="="), tuple(rule.tight for rule in reading.plan)
        tight = NumericReading(step, self._types, Choices(), Work(WORK), plan)
        with suppress(Exhausted):
            return tight if tight.holds(*step[:3]) is False else None
        return None

    def _vary(self, plan: Plan, count: int, skip: int = 0) -> bool:
        """Try the usual reading, and those that differ from it in one way, in two ways and so on."""
        for choices in islice(alternatives(), count):
            step = self._resolved(choices) if count > 1 else self.step
            if (skip := skip - 1) >= 0:
                NumericReading(step, self._types, choices, Work(0), plan)  # which asks its questions
            elif self._try(step, choices, plan):
                return True
        return False

    def _try(self, step: Relation, choices: Choices, plan: Plan = (), given: Sequence[Relation] = ()) -> bool:
        if self._left <= 0 or choices.strained:
            return False
        work = Work(WORK)
        reading = NumericReading(step, self._types, choices, work, plan, given)
        with suppress(Exhausted):
            holds = None if sum(side.size for side in reading.sides) > MAX_SIZE else reading.holds(*step[:3])
            if holds and self._is_sound(reading):
                self.held = reading
            elif holds is False:
                self.failed.append(reading)
        self._left -= WORK - work.left + 500
        return bool(self.held)

    def _is_sound(self, reading: NumericReading) -> bool:
        """A step does not pass as one about numbers if it fails as one about arrays."""
        if reading.signature.is_flattened and any(each.signature.ranks for each in self.failed):
            self.only_for_numbers = True
            return False
        if any(self._is_stale(rule, reading) for rule in reading.used):
            return False
        return all(self._is_usable(self._facts.facts[source]) for source in sources(reading))

    def _is_stale(self, rule: Rule, reading: NumericReading) -> bool:
        """With a letter at 0 or 1 too much holds. So its value counts only in a sum that is worked out."""
        is_plain = rule.pattern.op == "letter" or bool(rule.parameters)
        is_left = any(side.letters for side in reading.sides)
        return rule.gives_value and is_plain and is_left and rule.body.name in ("0", "1", "inf")

    def _with_support(self) -> None:
        left, _, right, _ = self.step
        whole = term("list", left, right)
        habits = [
            rule for pair in usual.meanings(whole, self._types) for rule in islice(rules_of(*pair, HABIT), 1)
        ]
        habits = [rule._replace(source=HABIT - k) for k, rule in enumerate(habits)]
        seen, tried = {whole}, list[Plan]()
        by_law = [
            (*(Rule(*pair, frozenset(), BY_LAW, False) for pair in pairs), *habits)
            for pairs in laws.meanings(whole, self._types)
        ]
        for plan in islice(chain(by_law, plans(left, right, [*self._facts.rules, *habits])), 2 * MAX_PLANS):
            if len(seen) > MAX_PLANS:
                break
            sides = rewritten(whole, plan)
            if (
                not _are_strangers(*sides.args)
                and sides not in seen
                and len(seen) <= MAX_PLANS // (3 if self._is_value else 1)
            ):
                seen.add(sides)
                tried.append(plan)
                if self._try(self.step, Choices(), plan):
                    return
        for equation in self._facts.relations[:MAX_SOLVED]:
            if (solution := as_solution(self.step, equation)) and self._try(solution, Choices()):
                return
        if self._is_value:
            return
        if any(self._vary(plan, 3, skip=1) for plan in tried[:MAX_VARIED]):
            return
        bounding = (
            bounding_plans(left, right, self._facts.bounds, self._facts.rules) if self._sign != "=" else ()
        )
        for plan in dict.fromkeys(bounding):
            if not _are_strangers(*rewritten(whole, plan).args) and self._try(self.step, Choices(), plan):
                return
        for plan in [(), *tried[:1]]:
            letters = free_letters(rewritten(whole, plan))
            if any(self._try(self.step, Choices(), plan, given) for given in self._given(letters)):
                return

    def _given(self, letters: frozenset[str]) -> Iterator[list[Relation]]:
        """The relations that are in these letters: each alone, and then together."""
        found = []
        for each in self._facts.relations:
            own = free_letters(term("list", each.left, each.right))
            is_same = {each.left, each.right} == {self.step.left, self.step.right}
            is_rule = each.sign == "=" and each.left.op in ("letter", "call") and each.source != self.premise
            if (
                own
                and own <= letters
                and not (is_same or is_rule)
                and (each.sign == "=" or self._sign != "=")
            ):
                found.append(each)
        found = sorted(found[:MAX_GIVEN], key=lambda each: each.sign != "=")
        yield from ([each] for each in found)
        if len(found) > 1:
            yield found


def _relation(link: Link, types: Types, choices: Choices) -> Relation:
    left, right = resolved((link.left, link.right), types, choices)
    step = Relation(left, SIGNS.get(link.relation, link.relation), right)
    return proportional(step, choices) if link.relation == "propto" else differentiated(step)


def _is_round(side: Term) -> bool:
    """Such as `10^12` and `4 * 10^6`, which are seldom meant exactly."""
    return any(power.args[0].name == "10" for power in side.all("^")) and side.size < 6


def _are_strangers(left: Term, right: Term) -> bool:
    """Whether each side has several letters of its own, which no reading will cancel."""
    return len(unshared(left, right)) > 1 and len(unshared(right, left)) > 1


def sources(reading: NumericReading) -> list[int]:
    """The facts that a reading rests on."""
    used = {rule.source for rule in reading.used} | {each.source for each in reading.given}
    return sorted(source for source in used if source >= 0)
