"""Which tactics are tried, in which order, and for how long.

To add one, write `tactic(prover, scope, goal, depth) -> Step | None` in `tactics/`, and list it below. It
passes `depth - 1` to `prover.prove` unless its subgoals are plainly smaller, and it need not be sound.
"""

from collections.abc import Iterator, Sequence

from proofcheck.core.goals import Goal
from proofcheck.core.terms import Term, subterms
from proofcheck.kernel.derivation.formulas import conjuncts, length
from proofcheck.kernel.derivation.rules import Derivation, Have, Step
from proofcheck.kernel.derivation.scope import Scope
from proofcheck.kernel.derivation.world import World
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import Theorem
from proofcheck.provers.derivation.citations import premises
from proofcheck.provers.derivation.gaps import is_pointwise
from proofcheck.provers.derivation.prover import DEPTH, Prover, Tactic
from proofcheck.provers.derivation.shapes import contains
from proofcheck.provers.derivation.steps import taken_as_evident, terms_in
from proofcheck.provers.derivation.tactics import (
    direct,
    distances,
    generalising,
    induction,
    inverses,
    laws,
    lemmas,
    multipliers,
    peeling,
    schwarz,
    series,
    splitting,
    substitution,
    summands,
    supports,
    tangents,
    termwise,
)

WORK = 10_000  # steps of normalising for one goal, which take about half a second
WORK_PER_OPERATOR = 15  # more for a long goal, whose search for counterexamples is slower too
CITING = 2.5  # times as much where the author has said what the goal follows from
MAX_LENGTH = 20_000  # operators in a formula, with its definitions written out: tactics walk it as a tree
MAX_NUMERAL = 10**4000  # Python writes no integer of over 4,300 digits, and certificates are stored
LONG = 300  # operators in a goal, past which the methods for real inequalities are not tried

# For equations, and for all other formulas that are neither inequalities nor taken apart.
ON_EQUATIONS = [
    Tactic(direct.evident, depth=0),
    Tactic(Prover.recalled, depth=0),
    Tactic(direct.by_shannon, depth=0),
    Tactic(peeling.same_function, depth=0, share=0.5),
    Tactic(laws.evident_with_laws, depth=0, share=0.7),
    Tactic(lemmas.finite_supremum, depth=0),
    Tactic(direct.both_ways, depth=0),
    Tactic(supports.absurd, depth=0),
]
# For every inequality. Those before `evident` spare a long goal its normal form.
OPENING = [
    Tactic(direct.by_shannon, depth=0),
    Tactic(laws.same_choices, depth=DEPTH),
    Tactic(termwise.in_parallel, share=0.8),
    Tactic(termwise.by_signs, depth=0),
    Tactic(direct.evident, depth=0),
    Tactic(direct.from_hypotheses, depth=0),
    Tactic(peeling.common_factors),
    Tactic(peeling.common_function, share=0.6),
    Tactic(laws.with_laws, depth=0, share=0.9),
    Tactic(generalising.as_numbers, share=0.4),
    Tactic(peeling.null_events),
    Tactic(lemmas.from_lemmas),
    Tactic(laws.lemmas_with_laws, share=0.5),
]
ON_MEANS = [
    Tactic(peeling.cleared, share=0.8),
    Tactic(termwise.termwise, share=0.6),
]
ON_SUMS = [
    Tactic(summands.products_as_sums, depth=2, share=0.75),
    Tactic(series.closed_forms, depth=2, share=0.75),
    Tactic(summands.simpler_terms, depth=2, share=0.75),
    Tactic(induction.induction, depth=induction.STEP_DEPTH + 1, share=0.75),
    Tactic(distances.through_variation, depth=2, share=0.75),
    Tactic(tangents.sampled_log_tangents, depth=2, share=0.75),
    Tactic(multipliers.with_multipliers, depth=2, share=0.75),
    Tactic(schwarz.by_schwarz, depth=2, share=0.75),
]
ON_NUMBERS = [
    Tactic(splitting.by_cases),
    Tactic(direct.by_algebra),
    Tactic(tangents.log_tangents),
    Tactic(tangents.exp_tangents),
    Tactic(inverses.invert),
    Tactic(distances.binary_pinsker),
    Tactic(substitution.drop_terms),
    Tactic(substitution.one_variable),
    Tactic(direct.by_products),
]


def tactics(scope: Scope, goal: Term, depth: int) -> Iterator[Tactic]:
    """The likeliest first."""
    if goal.op not in ("le", "lt"):
        yield from ON_EQUATIONS
        return
    yield from OPENING
    if not depth:
        return
    has_means = contains(goal, "mean", "uncertainty")
    if has_means:
        yield from ON_MEANS
    if length(goal) > LONG:
        early, late = [], []
    elif is_pointwise(scope, goal):
        early, late = ON_NUMBERS, [Tactic(induction.induction, depth=induction.STEP_DEPTH + 1)]
    else:
        early, late = ON_SUMS, ON_NUMBERS
    yield from early
    if not has_means:
        yield Tactic(termwise.termwise)
    yield Tactic(lemmas.from_more_lemmas)
    yield from late


def prove(
    goal: Goal, known: Sequence[Theorem] = (), given: tuple[Term, ...] = (), effort: float = 1.0
) -> Derivation | None:
    """`known` are theorems to cite, under each value of the variables `given`."""
    try:
        world = World(goal.context, WORK * effort)
        formula = world.translation.goal(goal.statement)
        if max(map(length, (formula, *world.scope.hypotheses))) > MAX_LENGTH:
            return None
        world.work.limit += min(WORK_PER_OPERATOR * length(formula), WORK) * effort
        world.work.limit *= CITING if known else 1
        prover = Prover(world, tactics, [theorem.goal for theorem in known])
        cited = list(premises(prover, goal.statement, given))
        step = prover.prove(world.scope.noting(*[each.claim for each in cited]), formula)
    except (Rejected, RecursionError):
        return None
    if not step or _has_huge_numeral(step):
        return None
    recalled = taken_as_evident(step)
    used = tuple(each for each in cited if not recalled.isdisjoint(conjuncts(each.claim)))
    return Derivation(Have(formula, used, step, quietly=True) if used else step)


def _has_huge_numeral(step: Step) -> bool:
    numbers = (part.value for part in subterms(*terms_in(step)) if part.op == "num")
    return any(max(abs(number.numerator), number.denominator) > MAX_NUMERAL for number in numbers)
