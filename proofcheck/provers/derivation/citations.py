"""Instances of the library's lemmas and of earlier claims."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from proofcheck.core.goals import Context, Declaration, Goal, Statement
from proofcheck.core.quantities import together
from proofcheck.core.terms import NOTHING, ONE, TRUE, Symbol, Term, abstract, fresh, make, subterms
from proofcheck.kernel.derivation import library
from proofcheck.kernel.derivation.formulas import OUTCOMES, length, opened, plain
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
    step = cited(prover.world, name, library.lemma(name).goal, bindings)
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
    unknown = [name for name, each in guest.declarations.items() if each.kind != "let" and name not in shared]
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
    for bindings in [guess for guess in guesses if guess and len(guess) == len(guesses[0])][:MAX_MATCHES]:
        bindings = {**_sets(scope, guest, bindings), **bindings}
        if isinstance(source, int):
            bindings = {**_namesakes(world, guest, ()), **bindings}
        if all(name in bindings or (isinstance(source, int) and name in world.families) for name in unknown):
            with suppress(Rejected):
                yield cited(world, source, theorem, bindings)


def _patterns(theorem: Goal) -> list[Term]:
    """Longest first. The theorem's own variables are left loose, and match anything."""
    statement, variables = theorem.statement, [fresh() for _ in range(len(theorem.statement.over) + 1)]
    sides = [
        Translation(theorem.context).value(side, tuple(variables)) for side in (statement.lhs, statement.rhs)
    ]
    parts = dict.fromkeys(abstract(part, *variables) for side in sides for part in (side, *units(side)))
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


def premises(prover: Prover, statement: Statement, given: tuple[Term, ...]) -> Iterator[Step]:
    """The known theorems as they stand, or in each round of the statement under each value of `given`."""
    world = prover.world
    scope = world.scope
    rounds: list[Term] = []
    for domain in statement.over if given else ():
        value = world.translation.value(domain, (NOTHING, *rounds))
        rounds.append(scope.fresh(plain(value)) if plain(value) is not OUTCOMES else NOTHING)
        scope = scope.fixing(rounds[-1]) if rounds[-1] is not NOTHING else scope
    outcome, condition = fresh(), None
    if given:
        variable = abstract(world.translation.value(together(given), (outcome, *rounds)), outcome)
        condition = variable, scope.fresh(OUTCOMES)
    rounds = [each for each in rounds if each is not NOTHING]
    for position, theorem in enumerate(prover.known):
        bindings = _namesakes(world, theorem.context, rounds)
        names = [name for name, each in theorem.context.declarations.items() if each.kind != "let"]
        if all(name in bindings or name in world.families for name in names):
            with suppress(Rejected):
                step = cited(world, position, theorem, bindings, condition)
                for variable in reversed([*rounds, *condition[1:]] if condition else []):
                    step = general(variable, TRUE, step)
                yield step
