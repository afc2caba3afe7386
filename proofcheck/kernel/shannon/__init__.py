"""Checks that a goal is a weighted sum of quantities that cannot be negative.

linear     sparse forms, and the rule that orders integers
indices    those integers, and the sets that terms lie in
variables  random terms as sets of variables
forms      numbers as linear forms in entropies
facts      what the assumptions and declarations say of those
problem    all of these for one goal, with its sums read round by round
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

from proofcheck.core.goals import Goal
from proofcheck.core.terms import ONE, ZERO, Term, add, mul, num, subterms
from proofcheck.kernel.grounds import Grounds, Rejected
from proofcheck.kernel.shannon.facts import Fact, Sign
from proofcheck.kernel.shannon.forms import UNIT, Form, Row, Unreadable, dependence
from proofcheck.kernel.shannon.linear import Rational, combined
from proofcheck.kernel.shannon.problem import Frame, LinearProblem, read

Item = TypeVar("Item")
_STRONGEST_FIRST: tuple[Sign, ...] = (">", ">=")


class Information(NamedTuple):
    """I(a; b | given) >= 0, which is H(a | given) where `b` is `a`."""

    a: int
    b: int
    given: int


@dataclass(frozen=True)
class Telescope:
    """The changes in a joint entropy, from each round to the next, add up to its whole change."""

    rounds: int
    carried: int


class Copy(NamedTuple):
    """New variables, numbered next: a second draw of `originals` from their law given `over`."""

    originals: int
    over: int


@dataclass(frozen=True)
class Alike:
    """Some of a copy's `originals` and `over` have the same entropy with the new variables in their place."""

    copy: int
    variables: int


@dataclass(frozen=True)
class Apart:
    """A copy's new variables tell nothing of some older ones, given its `over`."""

    copy: int
    variables: int


@dataclass(frozen=True)
class Lemma:
    parts: "Sum"


# An `int` is a fact's number. The facts of the current case are numbered after the problem's.
Part = Information | int | Lemma | Telescope | Alike | Apart
Sum = tuple[tuple[Rational, Part], ...]


class Shannon(NamedTuple):
    frame: Frame
    sums: tuple[Sum, ...]  # one for each of `cases`
    splits: tuple[int, ...] = ()  # which of the problem's alternatives make the cases
    copies: tuple[Copy, ...] = ()


def cases(problem: LinearProblem, splits: Sequence[int]) -> list[tuple[Form, tuple[Fact, ...]]]:
    """The forms to be shown non-negative, each with the facts at hand. An equation goes both ways."""
    targets = [problem.target, combined((-1, problem.target))] if problem.sign == "=" else [problem.target]
    choices = product(*(problem.alternatives[split] for split in splits))
    return [(target, problem.facts + choice) for choice in choices for target in targets]


def check(goal: Goal, certificate: Shannon, known: Sequence[object] = ()) -> Grounds:
    try:
        problem = read(goal, certificate.frame)
    except Unreadable:
        raise Rejected("the goal is no relation between finite numbers") from None
    count = prod(len(_item(problem.alternatives, split)) for split in certificate.splits)
    if len(certificate.sums) != count * (2 if problem.sign == "=" else 1):
        raise Rejected(f"there are {len(certificate.sums)} sums, for {count} cases of `{problem.sign}`")
    used = set(problem.scope.used)
    for (target, facts), parts in zip(cases(problem, certificate.splits), certificate.sums, strict=True):
        adder = Adder(problem, facts, certificate.copies)
        form, sign = adder.total(parts)
        if not is_slack(problem, combined((1, target), (-1, form)), problem.sign == ">" and sign != ">"):
            raise Rejected(f"the sum is {form}, but the target is {target}, over {problem.reader.table}")
        used |= adder.used
    return Grounds(tuple(sorted(used)), inhabited=problem.inhabited)


class Numbered(NamedTuple):
    """A copy, with its variables."""

    copy: Copy
    new: dict[int, int]  # the new bit for each original one
    older: int  # all bits before those


class Adder:
    """Adds up the parts of a sum, and notes the assumptions that they use."""

    def __init__(self, problem: LinearProblem, facts: Sequence[Fact], copies: Sequence[Copy]) -> None:
        self.problem, self.facts = problem, facts
        self.used: set[int] = set()
        self.copies: list[Numbered] = []
        count = problem.size
        for copy in copies:
            older = (1 << count) - 1
            _inside(copy.originals | copy.over, older)
            originals = [1 << k for k in range(count) if copy.originals >> k & 1]
            new = {bit: 1 << (count + k) for k, bit in enumerate(originals)}
            self.copies.append(Numbered(copy, new, older))
            count += len(originals)
        self.everything = (1 << count) - 1

    def total(self, parts: Sum) -> tuple[Form, Sign]:
        forms, signs = [], set()
        for weight, part in parts:
            form, sign = self.part(part)
            if not isinstance(weight, int | Fraction) or (weight <= 0 and sign != "="):
                raise Rejected(f"{part} cannot have the weight {weight}")
            forms.append((weight, form))
            signs.add(sign)
        return combined(*forms), next((sign for sign in _STRONGEST_FIRST if sign in signs), "=")

    def part(self, part: Part) -> tuple[Form, Sign]:
        match part:
            case Information(a, b, given):
                _inside(a | b | given, self.everything)
                return dependence((a, b), given), ">="
            case int():
                fact = _item(self.facts, part)
                if fact.assumption is not None:
                    self.used.add(fact.assumption)
                return fact.form, fact.sign
            case Lemma(parts):
                return self.total(parts)
            case Telescope(rounds, carried):
                return _item(self.problem.rounds, rounds).telescope(carried), "="
            case Alike(number, variables):
                copy, new, _ = _item(self.copies, number)
                _inside(variables, copy.originals | copy.over)
                copied = variables & ~copy.originals | sum(new[bit] for bit in new if bit & variables)
                return combined((1, {variables: 1}), (-1, {copied: 1})), "="
            case Apart(number, variables):
                copy, new, older = _item(self.copies, number)
                _inside(variables, older)
                return dependence((sum(new.values()), variables), copy.over), "="
        raise Rejected(f"{part} is no part of a sum")


def is_constant(row: Row) -> bool:
    """Whether it has neither an entropy nor a name."""
    return not isinstance(row, int) and all(
        isinstance(atom, Term) and not any(term.op in ("name", "free") for term in subterms(atom))
        for atom, _ in row
    )


def is_slack(problem: LinearProblem, remainder: Form, strict: bool) -> bool:
    """Whether what a sum leaves of its target is a constant that is not negative."""
    if remainder.keys() <= {UNIT}:
        return remainder[UNIT] > 0 if remainder else not strict
    if not all(map(is_constant, remainder)):
        return False
    # Imported here: most remainders are zero, and exact reals are slow to load.
    from proofcheck.kernel.counterexample import constant
    from proofcheck.kernel.values import relate
    from proofcheck.models.reals import Undecided

    rest = add(*(mul(num(weight), problem.reader.term(row)) for row, weight in remainder.items()))
    try:
        return bool(relate(">" if strict else ">=", constant(rest), constant(ZERO)) == constant(ONE))
    except Undecided:
        return False


def _inside(mask: int, allowed: int) -> None:
    if mask & ~allowed:
        raise Rejected(f"the variables {mask:b} are not among {allowed:b}")


def _item(items: Sequence[Item], number: int) -> Item:
    if not 0 <= number < len(items):
        raise Rejected(f"there is no number {number} among {len(items)}")
    return items[number]
