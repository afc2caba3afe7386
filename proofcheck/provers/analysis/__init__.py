"""Answers the kernel's questions about matrices, calculus and named laws, and keeps the answers."""

from collections.abc import Iterator, Sequence

from proofcheck.core import goals
from proofcheck.core.analysis.goals import Goal
from proofcheck.core.analysis.terms import INFINITY, SCALAR, Term, subterms, variable
from proofcheck.kernel.analysis import Analytic, Plan
from proofcheck.kernel.analysis.packing import Packed, pack
from proofcheck.kernel.analysis.polynomials import Unknown, read
from proofcheck.kernel.analysis.proofs import Use, follow
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.grounds import Rejected
from proofcheck.provers.analysis import equations, offers
from proofcheck.provers.analysis.primitives import primitive
from proofcheck.source import LimitError

PATIENCE = 5  # such inequalities, after which the next get less
MAX_CASES = 2  # numbers whose signs are taken in turn
REAL_EFFORT = 0.3  # of the usual work, for each inequality between reals


class Guide:
    def __init__(self, goal: Goal, effort: float) -> None:
        self.goal, self.effort = goal, effort
        self._advice: dict[Packed, Packed] = {}
        self._uses: list[tuple[Use, ...]] = []
        self._reals: list[object] = []
        self._doubts: list[Term] = []  # numbers whose signs might have let the last attempt go on
        self._attempts, self.plan = 0, Plan()

    @property
    def certificate(self) -> Analytic:
        return Analytic(tuple(self._advice.items()), tuple(self._uses), tuple(self._reals), self.plan)

    def advice(self, term: Term) -> Packed | None:
        found = primitive(term)
        return self._advice.setdefault(pack(term), pack(found)) if found else None

    def uses(self, scope: Scope, gap: Term) -> Sequence[Use]:
        bases = (part.args[0] for part in subterms(gap) if part.op == "pow" and part.args[1].op != "num")
        self._doubts += [base for base in bases if len(scope.sign(read(base))) > 1]
        offer = offers.lemmas if gap.shape == SCALAR else equations.rearrangement
        found = dict.fromkeys(
            Use(name, tuple(map(pack, terms))) for name, *terms in offer(scope, gap, self.goal)
        )
        self._uses.append(tuple(found))
        return self._uses[-1]

    def real(self, goal: goals.Goal) -> object:
        from proofcheck.provers import calculus, derivation

        self._attempts += 1
        effort = self.effort * REAL_EFFORT / (1 + self._attempts // PATIENCE) ** 2
        self._reals.append(
            calculus.prove(goal, effort / REAL_EFFORT) or derivation.prove(goal, (), (), effort)
        )
        return self._reals[-1]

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
        self.plan, self._uses, self._reals, self._doubts = plan, [], [], []
        try:
            follow(self.goal, self)
        except Unknown as error:
            self._doubts += [error.about.term] if error.about else self._unsigned()
        except (Rejected, LimitError):
            pass
        else:
            return True
        self._doubts = [each for each in self._doubts if not any(name[0] in "@#?" for name in each.free)]
        return False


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
