"""Instances of the library's lemmas and of earlier claims.

`by tail(X := Y^2)` says what some names of `tail` stand for. Each other name is found by matching the lemma
against the step, or is its namesake in the citing claim.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from proofcheck.core.citations import Citation, arity, free_names
from proofcheck.core.goals import Context, Declaration, Goal, Statement
from proofcheck.core.quantities import together
from proofcheck.core.terms import (
    NOTHING,
    ONE,
    TRUE,
    Symbol,
    Term,
    abstract,
    fresh,
    instantiate,
    make,
    subterms,
)
from proofcheck.kernel.derivation import library
from proofcheck.kernel.derivation.formulas import OUTCOMES, length, opened, plain, variables
from proofcheck.kernel.derivation.instances import Given, instance, shared_names
from proofcheck.kernel.derivation.rules import Cited, Step
from proofcheck.kernel.derivation.scope import Scope, World
from proofcheck.kernel.derivation.total import Translation
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers.derivation.matching import Bindings, match
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.shapes import units
from proofcheck.provers.derivation.steps import Fact, follows, general, ready

INSTANCE_WORK = 40  # what writing out one instance costs, in steps of normalising
LEMMA_SHARE = 0.8  # of the work that is left, for the side conditions of one lemma
MAX_MATCHES = 4  # ways to apply one theorem to one goal


def cited(
    world: World, source: str | int, goal: Goal, bindings: Bindings, given: Given | None = None
) -> Step:
    world.work.spend(INSTANCE_WORK)
    return Cited(instance(world, goal, bindings, given), source, tuple(sorted(bindings.items())), given)


def lemma(prover: Prover, scope: Scope, name: str, at: Sequence[Term] = (), **bindings: Term) -> Fact:
    """A lemma's relation. A family is bound to a term whose loose variables are its indices."""
    step = cited(prover.world, name, library.statement(name), bindings)
    return prover.applied(scope, ready(step), at)


def by_lemma(
    prover: Prover,
    scope: Scope,
    claim: Term,
    name: str,
    bindings: Bindings,
    weight: Term = ONE,
    at: Sequence[Term] = (),
) -> Fact:
    """An inequality that is a multiple of a lemma's, which is not even written out until it is needed."""

    def prove() -> Step | None:
        step = lemma(prover, scope, name, at, **bindings).prove()
        return step and follows(scope, claim, (weight, step))

    return Fact(claim, lambda: prover.attempt(LEMMA_SHARE, prove))


def matched(prover: Prover, scope: Scope, source: str | int, theorem: Goal, goal: Term) -> Iterator[Step]:
    """The instances of a theorem in which its sides, or their parts, are parts of the goal."""
    world, guest = prover.world, theorem.context
    shared = shared_names(world.context, guest, {}, False) if isinstance(source, int) else set()
    unknown = [name for name in free_names(guest) if name not in shared]
    for bindings in _guesses(theorem, unknown, goal):
        bindings = {**_sets(scope, guest, bindings), **bindings}
        if isinstance(source, int):
            bindings = {**_namesakes(world, guest, ()), **bindings}
        if all(name in bindings or (isinstance(source, int) and name in world.families) for name in unknown):
            with suppress(Rejected):
                yield cited(world, source, theorem, bindings)


def _guesses(theorem: Goal, unknown: Sequence[str], goal: Term) -> list[Bindings]:
    """The fullest ways to match the theorem's parts with the goal's."""
    guesses: list[Bindings] = [{}]
    targets = [part for part in subterms(goal) if not part.loose]
    for pattern in _patterns(theorem) if unknown else ():
        for bindings in guesses[:]:
            for target in targets:
                extended = dict(bindings)
                if (
                    target.op == pattern.op
                    and match(pattern, target, unknown, extended)
                    and extended not in guesses
                ):
                    guesses.append(extended)
        guesses = sorted(guesses, key=len, reverse=True)[: 2 * MAX_MATCHES]
    return [guess for guess in guesses if guess and len(guess) == len(guesses[0])][:MAX_MATCHES]


def _patterns(theorem: Goal) -> list[Term]:
    """Longest first. The theorem's own variables are left loose, and match anything."""
    statement, own = theorem.statement, [fresh() for _ in range(len(theorem.statement.over) + 1)]
    sides = [Translation(theorem.context).value(side, tuple(own)) for side in (statement.lhs, statement.rhs)]
    parts = dict.fromkeys(abstract(part, *own) for side in sides for part in (side, *units(side)))
    return sorted((part for part in parts if part.op not in ("name", "num")), key=length, reverse=True)


def _sets(scope: Scope, guest: Context, bindings: Bindings) -> Bindings:
    """For the set of a random variable: the one that its stand-in lies in, or else its support."""
    found: Bindings = {}
    for name, body in bindings.items():
        declaration = guest.declarations[name]
        if declaration.kind == "random" and not declaration.indices and (domain := declaration.domain):
            home = scope.home(opened(body, scope.fresh(OUTCOMES, body)))
            if domain.op == "name" and home and home.op != "interval":
                found[domain.value.name] = home
            elif domain.op == "name":
                found.setdefault(domain.value.name, make("image", make("each", OUTCOMES, body)))
    return found


def _namesakes(world: World, guest: Context, rounds: Sequence[Term]) -> Bindings:
    """Names that are defined here, or are families with more indices, the first of which are these rounds."""
    found = {}
    for name, theirs in guest.declarations.items():
        ours = world.context.declarations.get(name)
        extra = len(ours.indices) - len(theirs.indices) if ours else -1
        if ours and theirs.kind != "let" and 0 <= extra <= len(rounds) and (extra or ours.kind == "let"):
            found[name] = _member(world, ours, rounds[:extra], theirs)
    return found


def _member(world: World, ours: Declaration, rounds: Sequence[Term], theirs: Declaration) -> Term:
    outcome, indices = fresh(), [fresh() for _ in theirs.indices]
    is_random = ours.body.random if ours.kind == "let" and ours.body else ours.member.random
    member = Term("name", ours.member.args, Symbol(ours.name, is_random))
    value = world.translation.value(member, (outcome, *rounds, *indices))
    return abstract(value, *indices, *[outcome] * theirs.member.random)


class Reading(NamedTuple):
    """A citation in the total logic, with a new variable for each that it holds for."""

    source: str | int
    theorem: Goal
    scope: Scope
    rounds: list[Term]
    given: Given | None
    candidates: list[Bindings]  # what its names may stand for, likeliest first

    def missing(self, bindings: Bindings) -> list[str]:
        """The names that stand for nothing, not even for a namesake."""
        names = free_names(self.theorem.context)
        return [name for name in names if name not in bindings and name not in self.scope.world.families]


def premises(prover: Prover, statement: Statement, given: tuple[Term, ...]) -> Iterator[Step]:
    """The cited theorems, for all values of the step's variables and of what they are `given`."""
    for reading in readings(prover, statement, given):
        for bindings in (each for each in reading.candidates if not reading.missing(each)):
            with suppress(Rejected):
                step = cited(prover.world, reading.source, reading.theorem, bindings, reading.given)
                for variable in reversed([*reading.rounds, *(reading.given or ())[1:]]):
                    if reading.given or variable in variables(step.claim):
                        step = general(variable, TRUE, step)
                yield step


def readings(
    prover: Prover, statement: Statement, given: tuple[Term, ...], matching: bool = False
) -> Iterator[Reading]:
    """`given` holds the variables of the step's `given`, and then its instances.

    A claim that is cited by name alone is matched only if `matching`: tactics do that for each subgoal.
    """
    instances: list[Citation] = [each.value for each in given if each.op == "citation"]
    given = given[: len(given) - len(instances)]
    bare = [position for position in range(len(prover.known)) if all(position != i.source for i in instances)]
    for citation in (
        *instances,
        *[Citation(each, statement.over * bool(given or matching), given) for each in bare],
    ):
        with suppress(Rejected):
            yield _reading(prover, statement, citation, matching)


def _reading(prover: Prover, statement: Statement, citation: Citation, matching: bool) -> Reading:
    world, source = prover.world, citation.source
    theorem = library.statement(source) if isinstance(source, str) else prover.known[source]
    scope, value, guest = world.scope, world.translation.value, theorem.context
    place: list[Term] = []
    for domain in citation.over:
        members = plain(value(domain, (NOTHING, *place)))
        place.append(scope.fresh(members) if members is not OUTCOMES else NOTHING)
        scope = scope.fixing(place[-1]) if place[-1] is not NOTHING else scope
    outcome, given = fresh(), None
    if citation.given:
        given = abstract(value(together(citation.given), (outcome, *place)), outcome), scope.fresh(OUTCOMES)
    rounds = [each for each in place if each is not NOTHING]
    stated: Bindings = {}
    for name, body in citation.bindings:
        declaration = guest.declarations[name]
        indices, is_random = [fresh() for _ in range(arity(declaration))], declaration.member.random
        at = given[1] if given and not is_random else outcome  # a number may depend on what is given
        stated[name] = abstract(value(body, (at, *place, *indices)), *indices, *[outcome] * is_random)
    candidates = [_namesakes(world, guest, rounds)]
    if stated or matching:
        own = (outcome, *place[: len(statement.over)], *[fresh() for _ in statement.over[len(place) :]])
        sides = make("tuple", *[value(side, own) for side in (statement.lhs, statement.rhs)])
        shared = set() if stated else shared_names(world.context, guest, {}, bool(given))
        found = [guess | stated for guess in _completions(theorem, stated, shared, sides)]
        found = [
            candidates[0] | _index_sets(world, guest, each) | _sets(scope, guest, each) | each
            for each in found
        ]
        candidates = [each for i, each in enumerate(found) if each not in found[:i]]
    return Reading(source, theorem, scope, rounds, given, candidates)


def _completions(theorem: Goal, stated: Bindings, shared: set[str], sides: Term) -> list[Bindings]:
    """Guesses at the names that the author left out, of which the last is to guess nothing."""
    unknown = [name for name in free_names(theorem.context) if name not in shared]
    guesses = _guesses(theorem, unknown, sides) if stated.keys() < set(unknown) else []
    # A variable with no domain is the outcome, which no name may stand for.
    guesses = [each for each in guesses if all(x.args for x in variables(make("tuple", *each.values())))]
    agreeing = [each for each in guesses if each | stated == stated | each]
    return [*(agreeing or guesses), {}]


def _index_sets(world: World, guest: Context, bindings: Bindings) -> Bindings:
    """For the set that a family is over: that of a family which its stand-in reads at the same index."""
    found: Bindings = {}
    for name, body in bindings.items():
        declaration = guest.declarations[name]
        indices = [fresh() for _ in range(arity(declaration) + declaration.member.random)]
        sets = {
            index: each.value.name
            for index, each in zip(indices, declaration.indices, strict=False)
            if each.op == "name" and not each.args
        }
        for part in subterms(instantiate(body, *indices)):
            if part.op == "name" and (family := world.families.get(part.value.name)):
                for index, domain in zip(part.args, family.indices, strict=False):
                    if index in sets and not domain.loose:
                        found.setdefault(sets[index], domain)
    return found
