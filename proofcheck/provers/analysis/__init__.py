"""Finds certificates for claims with matrices, calculus and named laws.

advice          tries candidates for each hint that the kernel asks for, and writes down those that work
signs, matrices, closed_forms, primitives, offers     the candidates
"""

from collections.abc import Iterator
from functools import partial

from proofcheck.core import goals
from proofcheck.core.analysis.goals import Goal, Model
from proofcheck.core.analysis.terms import INFINITY, SCALAR, Term, subterms, variable
from proofcheck.kernel.analysis import Analytic, Plan, inspect
from proofcheck.kernel.analysis.integrals import by_antiderivative, integrated
from proofcheck.kernel.analysis.lemmas import LEMMAS, above_assumed
from proofcheck.kernel.analysis.limits import expanded
from proofcheck.kernel.analysis.matrices import by_recursion, split_off
from proofcheck.kernel.analysis.packing import Packed
from proofcheck.kernel.analysis.polynomials import Poly, Unknown, read
from proofcheck.kernel.analysis.proofs import Hints, advanced, between_reals, cancelled, follow
from proofcheck.kernel.analysis.reals import Translation
from proofcheck.kernel.analysis.scope import MAX_WORK, Scope, instantiated
from proofcheck.kernel.analysis.series import antidifference
from proofcheck.kernel.analysis.signs import Hint, narrowed
from proofcheck.kernel.analysis.spectra import of_two_factors
from proofcheck.kernel.analysis.sums import somewhere_positive, summed
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers.analysis import closed_forms, matrices, offers, signs
from proofcheck.provers.analysis.advice import Advice, Proposer, Request, Rule, pack
from proofcheck.source import LimitError

PATIENCE = 5  # such inequalities, after which the next get less
MAX_CASES = 2  # numbers whose signs are taken in turn
REAL_EFFORT = 0.3  # of the usual work, for each inequality between reals
MAX_DEPTH = 2  # of proofs term by term
MAX_FACTS = 24  # that an inequality between reals is given

PROPOSERS: dict[Rule, Proposer] = {
    narrowed: signs.reasons,
    instantiated: signs.instances,
    somewhere_positive: signs.masses,
    by_recursion: matrices.traits,
    split_off: matrices.columns,
    of_two_factors: matrices.factors,
    above_assumed: matrices.orders,
    cancelled: matrices.rearrangements,
    summed: closed_forms.for_sum,
    antidifference: closed_forms.antidifferences,
    integrated: closed_forms.for_integral,
    by_antiderivative: closed_forms.antiderivatives,
    expanded: closed_forms.depths,
}


class Guide:
    def __init__(self, goal: Goal, effort: float) -> None:
        self.goal, self.effort = goal, effort
        self.advice = Advice({**PROPOSERS, advanced: self._steps, between_reals: self._real})
        self._waiting: dict[tuple[object, ...], Iterator[Hint]] = {}  # the lemmas left for each relation
        self._doubts: list[Term] = []  # numbers whose signs might have let the last attempt go on
        self._hints: Hints = ()
        self._attempts, self._plan = 0, Plan()

    def certificate(self, model: Model) -> Analytic:
        """Of the proof, if one was found, and of the claim's value at a model."""
        at_model = self.advice.written(partial(inspect, self.goal, model, self.advice))
        return Analytic(at_model, self._hints, self._plan)

    def _steps(self, request: Request, scope: Scope, lhs: Poly, rhs: Poly, relation: str) -> Iterator[Hint]:
        """Each lemma that bears on a relation, in turn, and then all that is known of real numbers."""
        if (key := (scope, lhs, rhs, relation)) not in self._waiting:
            gap = (lhs - rhs if relation[0] == ">" else rhs - lhs).term
            may_nest = len(list(request.enclosing())) < MAX_DEPTH
            self._waiting[key] = iter(self._lemmas(scope, gap, may_nest))
        while hint := next(self._waiting[key], None):
            yield hint
        yield "reals", _nearest_facts(scope, lhs, rhs)
        raise Rejected(f"no proof was found that {lhs} {relation} {rhs}")

    def _lemmas(self, scope: Scope, gap: Term, may_nest: bool) -> list[Hint]:
        spent, scope.work[0] = scope.work[0], MAX_WORK // 2  # choosing them has an allowance of its own
        try:
            bases = (part.args[0] for part in subterms(gap) if part.op == "pow" and part.args[1].op != "num")
            self._doubts += [base for base in bases if len(scope.sign(read(base))) > 1]
            found = dict.fromkeys(offers.lemmas(scope, gap, self.goal))
        finally:
            scope.work[0] = spent
        return [(name, tuple(map(pack, terms))) for name, *terms in found if may_nest or name in LEMMAS]

    def _real(self, request: Request, scope: Scope, goal: goals.Goal) -> Iterator[Hint]:
        from proofcheck.provers import calculus, derivation

        self._attempts += 1
        effort = self.effort * REAL_EFFORT / (1 + self._attempts // PATIENCE) ** 2
        if found := calculus.prove(goal, effort / REAL_EFFORT) or derivation.prove(goal, (), (), effort):
            yield found

    def succeeds(self) -> bool:
        """Directly, then by cases on what stood in the way, and then by induction."""
        cases: tuple[Packed, ...] = ()
        while not self._follows(Plan(cases)):
            doubt = next((each for each in map(pack, self._doubts) if each not in cases), None)
            if doubt is None or len(cases) == MAX_CASES:
                return any(map(self._follows, inductions(self.goal)))
            cases += (doubt,)
        return True

    def _unsigned(self) -> list[Term]:
        """The reals that may have either sign."""
        declarations = self.goal.context.declarations.values()
        plain = (
            each for each in declarations if each.kind == "real" and each.shape == SCALAR and not each.over
        )
        return [each.member for each in plain if each.low is -INFINITY]

    def _follows(self, plan: Plan) -> bool:
        self._waiting, self._doubts = {}, []
        try:
            self._hints = self.advice.written(partial(follow, self.goal, plan, self.advice))
        except Unknown as error:
            self._doubts += [error.about.term] if error.about else self._unsigned()
        except (Rejected, LimitError):
            pass
        else:
            self._plan = plan
            return True
        self._doubts = [each for each in self._doubts if not any(name[0] in "@#?" for name in each.free)]
        return False


def _nearest_facts(scope: Scope, lhs: Poly, rhs: Poly) -> tuple[int, ...]:
    """Those that bring in the fewest new unknowns come first."""

    def unknowns(left: Poly, right: Poly) -> set[Term]:
        translation = Translation(scope)
        translation.sides(left, right)
        return set(translation.unknowns)

    waiting = {number: unknowns(fact, Poly({})) for number, (fact, _) in enumerate(scope.facts)}
    known, chosen = unknowns(lhs, rhs), list[int]()
    while len(chosen) < MAX_FACTS and (near := [number for number, own in waiting.items() if own & known]):
        chosen.append(min(near, key=lambda number: len(waiting[number] - known)))
        known |= waiting.pop(chosen[-1])
    return tuple(chosen)


def inductions(goal: Goal) -> Iterator[Plan]:
    """On each integer that ends a sum or picks a member of a recursion, from just below its least value."""
    declarations, statement = goal.context.declarations, goal.statement
    parts = list(subterms(statement.lhs, statement.rhs))
    ends = [part.args[3] for part in parts if part.op in ("sum", "prod")]
    indices = [
        i for part in parts if part.op == "name" and declarations[part.value].pieces for i in part.args
    ]
    sizes = {size for each in declarations.values() for size in each.shape}
    counters = {var: (variable(f"@{i}"), low) for i, (var, low, _) in enumerate(statement.over)}
    for part in subterms(*ends, *indices):
        if part.op == "name" and not part.args and part.value not in sizes and part.value.isidentifier():
            counters[part] = part, declarations[part.value].low
    for own, (counter, low) in list(counters.items())[:1] + list(counters.items())[1:][-1:]:
        is_summed = any(own.value in end.free for end in ends)
        if low.op == "num" and (is_summed or any(own.value in index.free for index in indices)):
            for start in (int(low.value) - 1, int(low.value))[not indices :]:
                yield Plan((), pack(counter), start, by_steps=is_summed)
