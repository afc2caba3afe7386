"""Putting steps together, and facts whose proofs are sought only if they turn out to be needed."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple, TypeVar

from proofcheck.core.terms import ONE, Term, make
from proofcheck.kernel.derivation.formulas import FALSE, over
from proofcheck.kernel.derivation.rules import (
    Arithmetic,
    Evident,
    Fix,
    Have,
    Part,
    Step,
    Summed,
    Suppose,
    is_contradictory,
    summed,
)
from proofcheck.kernel.derivation.scope import Scope

T = TypeVar("T")


class Fact(NamedTuple):
    """A formula that probably holds. `prove` gives the step that shows it, in the scope it was made for."""

    claim: Term
    prove: Callable[[], Step | None]


def first(attempts: Iterable[T | None]) -> T | None:
    return next(filter(None, attempts), None)


def ready(step: Step) -> Fact:
    return Fact(step.claim, lambda: step)


def derived(claim: Term, fact: Fact, build: Callable[[Step], Step | None]) -> Fact:
    return Fact(claim, cache(lambda: (step := fact.prove()) and build(step)))


def at_most(left: Term, right: Term) -> Term:
    return make("le", left, right)


def follows(scope: Scope, claim: Term, *weighted: tuple[Term, Step]) -> Step | None:
    """An inequality whose gap is, but for something evidently not negative, this combination of gaps."""
    if [(weight, step.claim) for weight, step in weighted] == [(ONE, claim)]:
        return weighted[0][1]
    parts = [Part(weight, ONE, (i,)) for i, (weight, _) in enumerate(weighted)]
    parts += [Part(ONE, ONE, (len(parts),))] if claim is not FALSE else []
    step = Arithmetic(claim, tuple(step for _, step in weighted), tuple(parts))
    return step if is_contradictory(scope, step) else None


def concluded(scope: Scope, claim: Term, facts: Iterable[tuple[Term, Fact]]) -> Step | None:
    """Like `follows`, from weighted facts that are yet to be proved."""
    steps = []
    for weight, fact in facts:
        if not (step := fact.prove()):
            return None
        steps.append((weight, step))
    return follows(scope, claim, *steps)


def scaled_up(scope: Scope, claim: Term, fact: Fact, weight: Term = ONE) -> Fact:
    """An inequality that is a multiple of a fact."""
    return derived(claim, fact, lambda step: follows(scope, claim, (weight, step)))


def if_evident(scope: Scope, claim: Term) -> Step | None:
    return Evident(claim) if scope.holds(claim) else None


def from_absurdity(claim: Term) -> Step:
    """In a scope whose hypotheses evidently cannot hold."""
    return Have(claim, (Evident(FALSE),), Evident(claim), quietly=True)


def after(fact: Step, last: Step | None) -> Step | None:
    """A step that was found with the fact's claim noted."""
    return last and Have(last.claim, (fact,), last, quietly=True)


def evident_from(claim: Term, *steps: Step) -> Step:
    return Have(claim, steps, Evident(claim))


def general(variable: Term, guard: Term, step: Step) -> Step:
    """For all values of the variable that meet the guard. The step was found with the guard assumed."""
    if guard is not ONE:
        step = Suppose(make("implies", guard, step.claim), step)
    return Fix(over("prod", variable, step.claim), variable, step)


def generally(variable: Term, fact: Fact) -> Fact:
    """A fact for all values of a variable."""
    return derived(over("prod", variable, fact.claim), fact, partial(general, variable, ONE))


def added_up(variable: Term, guard: Term, fact: Fact) -> Fact:
    """The sum of a relation over a variable."""
    claim = summed(general(variable, guard, Evident(fact.claim)).claim)
    return derived(claim, fact, lambda step: Summed(claim, general(variable, guard, step)))


def within(step: Step) -> Iterator[Step]:
    """A step and all on which it rests."""
    yield step
    for field in step[1:]:
        for part in field if type(field) is tuple else (field,):
            if isinstance(part, Step):
                yield from within(part)


def taken_as_evident(step: Step) -> set[Term]:
    """Among these are the hypotheses that a step uses."""
    return {each.claim for each in within(step) if isinstance(each, Evident)}


def terms_in(data: object) -> Iterator[Term]:
    """Of a step, or of any part of one."""
    if isinstance(data, Term):
        yield data
    elif isinstance(data, tuple):
        yield from (term for part in data for term in terms_in(part))
