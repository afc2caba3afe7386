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
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import Theorem
from proofcheck.provers.derivation.certificate import certified
from proofcheck.provers.derivation.citations import premises
from proofcheck.provers.derivation.conditions import seeking
from proofcheck.provers.derivation.gaps import is_pointwise
from proofcheck.provers.derivation.prover import DEPTH, LONG, Prover, Tactic
from proofcheck.provers.derivation.shapes import contains
from proofcheck.provers.derivation.steps import taken_as_evident, terms_in
from proofcheck.provers.derivation.tactics import (
    direct,
    distances,
    extremes,
    factorising,
    generalising,
    gibbs,
    hypotheses,
    induction,
    inverses,
    laws,
    lemmas,
    multipliers,
    peeling,
    recurrences,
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

INDUCTION = Tactic(induction.induction, depth=induction.STEP_DEPTH + 1)
# For equations, and for all other formulas that are neither inequalities nor taken apart.
ON_EQUATIONS = [
    Tactic(direct.evident, depth=0),  # normal forms and signs
    Tactic(direct.by_shannon, depth=0),
    Tactic(laws.evident_with_laws, depth=0, share=0.7),  # with draws averaged out
    Tactic(lemmas.finite_supremum, depth=0),
    Tactic(recurrences.along_sequence, depth=INDUCTION.depth, share=0.5),
    Tactic(direct.both_ways, depth=0),  # as two inequalities
    Tactic(supports.absurd, depth=0),  # that a divergence is finite
]
# For every inequality. Those before `evident` spare a long goal its normal form.
OPENING = [
    Tactic(direct.by_shannon, depth=0),
    Tactic(laws.same_choices, depth=DEPTH),  # a cited theorem's argmin is the goal's
    Tactic(termwise.by_signs, depth=0),  # of sums and products of informations
    Tactic(direct.evident, depth=0),
    Tactic(supports.positive),
    Tactic(direct.from_hypotheses, depth=0),
    Tactic(recurrences.by_coordinates, depth=DEPTH, share=0.8),
    Tactic(recurrences.along_sequence, depth=DEPTH, share=0.8),  # induction, or adding the steps up
    Tactic(peeling.common_factors),
    Tactic(peeling.common_function, share=0.6),  # f(x) <= f(y)
    Tactic(peeling.common_square, share=0.6),
    Tactic(extremes.named_choices, share=0.7),
    Tactic(summands.uniform_bounds, share=0.4),
    Tactic(factorising.independent_product, share=0.75),
    Tactic(laws.with_laws, depth=0, share=0.9),  # all of these again, with draws averaged out
    Tactic(generalising.as_numbers, share=0.4),  # long quantities as real variables
    Tactic(gibbs.by_one_tangent, depth=2, share=0.5),
    Tactic(lemmas.from_lemmas),  # Jensen, Pinsker, Fano, Hoeffding and the rest of `facts/`
    Tactic(splitting.both_signs, share=0.7),  # |x| <= y
    Tactic(laws.lemmas_with_laws, share=0.5),
]
ON_MEANS = [
    Tactic(peeling.cleared, share=0.8),  # of a positive denominator
    Tactic(termwise.termwise, share=0.6),  # outcome by outcome
]
ON_SUMS = [
    Tactic(summands.products_as_sums, depth=2, share=0.6),
    Tactic(series.closed_forms, depth=2, share=0.75),  # telescoping, geometric sums, integrals
    Tactic(summands.simpler_terms, depth=2, share=0.75),
    Tactic(distances.through_variation, depth=2, share=0.75),  # from KL to TV
    Tactic(hypotheses.traded, depth=2, share=0.6),  # an assumed bound, for the sum that it bounds
    Tactic(multipliers.with_multipliers, depth=2, share=0.75),  # term by term, with Lagrange's multipliers
    Tactic(lemmas.from_multiples, share=0.3),
    Tactic(schwarz.by_schwarz, depth=2, share=0.75),
    Tactic(peeling.under_root, depth=2, share=0.4),
    INDUCTION._replace(share=0.75),
]
ON_NUMBERS = [
    Tactic(generalising.shared_bracket, share=0.4),
    Tactic(splitting.by_cases),  # abs, min, max, indicators, and factors that may be zero
    Tactic(direct.by_algebra),  # sums of squares
    Tactic(peeling.under_root, depth=2, share=0.4),
    Tactic(hypotheses.logarithms),
    Tactic(tangents.log_tangents),
    Tactic(tangents.exp_tangents),
    Tactic(inverses.invert),  # a log, an exp or a root
    Tactic(distances.binary_pinsker),
    Tactic(substitution.drop_terms),
    Tactic(substitution.one_variable),  # calculus
    Tactic(lemmas.from_multiples, share=0.3),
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
        early, late = ON_NUMBERS, [INDUCTION]
    else:
        early, late = ON_SUMS, ON_NUMBERS
    yield from early
    if not has_means:
        yield Tactic(termwise.termwise)
    yield Tactic(lemmas.after_lemma, depth=2, share=0.4)
    yield Tactic(lemmas.from_more_lemmas)
    yield from late


def prove(
    goal: Goal, known: Sequence[Theorem] = (), given: tuple[Term, ...] = (), effort: float = 1.0
) -> Derivation | None:
    """`known` are theorems to cite, under each value of the variables `given`."""
    try:
        world = seeking(goal.context, WORK * effort)
        formula = world.translation.goal(goal.statement)
        if max(map(length, (formula, *world.scope.hypotheses))) > MAX_LENGTH:
            return None
        world.work.limit += min(WORK_PER_OPERATOR * length(formula), WORK) * effort
        world.work.limit *= CITING if known else 1
        prover = Prover(world, tactics, [theorem.goal for theorem in known])
        cited = list(premises(prover, goal.statement, given))
        step = prover.prove(world.scope.noting(*[each.claim for each in cited]), formula)
        if not step or _has_huge_numeral(step):
            return None
        recalled = taken_as_evident(step)
        used = tuple(each for each in cited if not recalled.isdisjoint(conjuncts(each.claim)))
        return certified(goal, Have(formula, used, step, quietly=True) if used else step, known)
    except (Rejected, RecursionError):
        return None


def _has_huge_numeral(step: Step) -> bool:
    numbers = (part.value for part in subterms(*terms_in(step)) if part.op == "num")
    return any(max(abs(number.numerator), number.denominator) > MAX_NUMERAL for number in numbers)
