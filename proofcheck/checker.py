"""Claims in, results out. Nothing here prints or touches a disk."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from time import perf_counter

from proofcheck.core.elaborate import Meaning, elaborate
from proofcheck.core.statements import conclusion
from proofcheck.core.terms import Term, abstract
from proofcheck.decision import Decision, Hints, Label, decide
from proofcheck.kernel.theorem import Theorem
from proofcheck.notation import to_text
from proofcheck.notation.tree import Claim, Step
from proofcheck.options import Options
from proofcheck.outcomes import outcome
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.source import LimitError

RECENT_CLAIMS = (
    64  # whose meanings and decisions are kept, for their later steps and for claims that cite them
)
UNBROKEN_SEARCH = 0.1  # of the usual search, for the conclusion of steps that have each withstood one

StepChecker = Callable[[Claim, int, Options], StepResult]
ConclusionChecker = Callable[[Claim, Sequence[StepResult], Options], StepResult | None]


def check_step(claim: Claim, index: int, options: Options) -> StepResult:
    """Raises InputError if the claim is ill-typed."""
    return _argument(claim).result(index, options)


def check_conclusion(claim: Claim, steps: Sequence[StepResult], options: Options) -> StepResult | None:
    argument = _argument(claim)
    if argument.meaning.conclusion is None:
        return None
    unbroken = all(step.verdict in (Verdict.PROVED, Verdict.TESTED) for step in steps)
    return argument.result(len(claim.steps), options, UNBROKEN_SEARCH if unbroken else 1.0)


def check_claim(
    claim: Claim,
    options: Options,
    step_checker: StepChecker = check_step,
    conclusion_checker: ConclusionChecker = check_conclusion,
) -> ClaimResult:
    premises = _argument(claim).premises
    steps = tuple(step_checker(claim, index, options) for index in range(len(claim.steps)))
    ending = conclusion_checker(claim, steps, options)
    return ClaimResult(claim.name, steps, ending, claim.span, claim.title, claim.expect, premises)


class _Argument:
    """One claim's goals: its steps, then its conclusion if it has one."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.meaning: Meaning = elaborate(claim)
        self.goals, self.steps = list(self.meaning.steps), list(claim.steps)
        if self.meaning.conclusion and (formula := conclusion(claim.steps)):
            self.goals.append(self.meaning.conclusion)
            self.steps.append(Step(formula, span=formula.span))
        self.premises = tuple(map(to_text, self.meaning.premises))
        over = f" for {', '.join(map(to_text, claim.over))}" if claim.over else ""
        self.readings = [to_text(step.formula) + over for step in self.steps]
        self._theorems: dict[tuple[int, Options], Theorem | Verdict] = {}

    def result(self, index: int, options: Options, share: float = 1.0) -> StepResult:
        step, started = self.steps[index], perf_counter()
        decision = self._decide(index, options, share)
        result = outcome(self.goals[index], decision, step.reason, options)
        if result.verdict == Verdict.TESTED:
            result = replace(result, notes=(*self._doubts(step, options), *result.notes))
        return replace(
            result,
            span=step.span,
            reading=self.readings[index],
            expect=step.expect,
            seconds=perf_counter() - started,
        )

    def _decide(self, index: int, options: Options, share: float = 1.0) -> Decision:
        label = Label(self.claim.name, "\n".join([*self.premises, self.readings[index]]))
        hints = partial(self._hints, index, options)
        try:
            decision = decide(self.goals[index], options, label, hints, share)
        except LimitError as error:
            decision = Decision(obstacle=str(error))
        except RecursionError:
            decision = Decision(obstacle="its definitions are nested too deeply")
        self._theorems[index, _terse(options)] = decision.theorem or decision.verdict
        return decision

    def theorem(self, index: int, options: Options) -> Theorem | Verdict:
        options = _terse(options)
        if (index, options) not in self._theorems:
            self._decide(index, options)
        return self._theorems[index, options]

    def statement(self, options: Options) -> list[Theorem | Verdict]:
        """What citing this claim gives: its conclusion and its steps."""
        return [self.theorem(index, options) for index in reversed(range(len(self.goals)))]

    def _hints(self, index: int, options: Options) -> Hints:
        step = self.steps[index]
        if index == len(self.claim.steps):
            offered = [self.theorem(earlier, options) for earlier in range(index)]
        else:
            offered = [each for cited in step.cites for each in _argument(cited).statement(options)]
        known = [each for each in offered if isinstance(each, Theorem)]
        return Hints(known, self._given(step), len(known) < len(offered))

    def _given(self, step: Step) -> tuple[Term, ...]:
        if not (step.cites and step.given):
            return ()
        scope, variables = self.meaning.scope.enter(self.claim.over)
        counters = [variable for variable, _ in variables]
        return tuple(abstract(scope.variable(expr).term, *counters) for expr in step.given)

    def _doubts(self, step: Step, options: Options) -> list[str]:
        """The cited claims that are not proved."""
        doubts = []
        for cited in step.cites:
            whole = _argument(cited).statement(options)
            whole = whole[:1] if _argument(cited).meaning.conclusion else whole
            if worst := next((verdict for verdict in Verdict if verdict in whole), None):
                doubts.append(
                    f"it rests on {cited.name}, which is {'only ' * (worst == Verdict.TESTED)}{worst}"
                )
        return doubts


def _terse(options: Options) -> Options:
    """Without what cannot change a verdict."""
    return Options(options.seed, options.effort, options.budget, explain=False)


_recent: dict[int, _Argument] = {}


def _argument(claim: Claim) -> _Argument:
    # By identity: hashing a claim would walk every claim that it cites.
    argument = _recent.pop(id(claim), None) or _Argument(claim)
    _recent[id(claim)] = argument
    if len(_recent) > RECENT_CLAIMS:
        _recent.pop(next(iter(_recent)), None)
    return argument
