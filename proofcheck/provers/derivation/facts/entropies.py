"""Subgoals that are linear in entropies go to the Shannon prover."""

from collections.abc import Iterator
from itertools import permutations

from proofcheck.core.goals import Goal, Statement, closed
from proofcheck.core.terms import ONE, ZERO, Term, abstract, fresh, make
from proofcheck.kernel.derivation.formulas import OUTCOMES, length, marks, substitute, variables
from proofcheck.kernel.derivation.rules import Imported, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.provers import shannon
from proofcheck.provers.derivation.prover import Prover
from proofcheck.provers.derivation.reading import Reader
from proofcheck.provers.derivation.shapes import is_information, units
from proofcheck.provers.derivation.steps import Fact, at_most, follows, ready

SHANNON_WORK = 100  # what an attempt costs at least, in steps of normalising; long goals cost their length
MAX_COMPARED = 4  # information quantities in a goal, of which each pair is compared


def is_about_entropies(goal: Term) -> bool:
    """Whether a relation has only information quantities, names and sizes of sets."""
    others = [unit for unit in units(goal) if not (unit.op == "name" or unit.args[1:] == (ONE,))]
    return goal.op in ("le", "eq") and bool(others) and all(map(is_information, others))


def information_facts(prover: Prover, scope: Scope, goal: Term) -> Iterator[Fact]:
    """Which of a goal's information quantities are not negative, and which are at most which."""
    quantities = list(dict.fromkeys(filter(is_information, units(goal))))
    pairs = [*permutations(quantities, 2)] if len(quantities) <= MAX_COMPARED else []
    for pair in [(ZERO, quantity) for quantity in quantities] + pairs:
        if step := from_shannon(prover, scope, at_most(*pair)):
            yield ready(step)


def from_shannon(prover: Prover, scope: Scope, goal: Term) -> Step | None:
    """The hypotheses in scope play no part, so one attempt serves for all scopes."""
    found = prover.once(_imported, prover.world.declared, goal)
    step = found and prover.applied(scope, ready(found[0]), found[1]).prove()
    if step and goal.op == "le":
        return follows(scope, goal, (ONE, step))
    return step if step and step.claim is goal else None


def _imported(prover: Prover, scope: Scope, goal: Term) -> tuple[Step, list[Term]] | None:
    """The goal for all values of its variables, and those variables."""
    world, reader = prover.world, Reader(prover.world)
    world.work.spend(SHANNON_WORK + length(goal))
    indices = [variable for variable in variables(goal) if variable.args[0] is not OUTCOMES]
    labels = {index: fresh() for index in indices}
    sides = [substitute(reader.core(side, None), labels) for side in goal.args]
    pairs = [(labels[index], substitute(reader.core(index.args[0], None), labels)) for index in indices]
    pairs += [(value, make("support", substitute(of, labels))) for value, of, _ in reader.observed.values()]
    bound = [variable for variable, _ in pairs]
    lhs, rhs = (abstract(side, *bound) for side in sides)
    statement = Statement("<=" if goal.op == "le" else "=", lhs, rhs, closed(pairs))
    if not marks(make("tuple", lhs, rhs, *statement.over)) <= world.context.declarations.keys():
        return None
    certificate = shannon.prove(Goal(world.context, statement))
    if not certificate:
        return None
    step: Step = Imported(world.translation.theorem(statement), statement, certificate)
    values = [*indices, *[outcome for _, _, outcome in reader.observed.values()]]
    return step, values
