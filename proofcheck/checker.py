"""Claims in, results out. Nothing here prints or touches a disk."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from hashlib import blake2b
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from proofcheck.core.citations import Citation, citation
from proofcheck.core.elaborate import elaborate
from proofcheck.core.goals import Goal
from proofcheck.core.meaning import Finite, meaning_of
from proofcheck.core.obligations import obligations
from proofcheck.core.statements import conclusion
from proofcheck.core.terms import Term, abstract
from proofcheck.decision import Decision, Hints, Label, Standing, decide, searched
from proofcheck.kernel import storage
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import Theorem
from proofcheck.notation import to_text
from proofcheck.notation.tree import Claim, Step
from proofcheck.options import Options
from proofcheck.outcomes import outcome, shortfall
from proofcheck.results import ClaimResult, StepResult, Verdict
from proofcheck.source import InputError, LimitError

if TYPE_CHECKING:
    from proofcheck.core.analysis.elaborate import Meaning

RECENT_CLAIMS = 256  # whose meanings and theorems are kept, for later steps and for claims that cite them
UNBROKEN_SEARCH = 0.1  # of the usual search, for the conclusion of steps that have each withstood one

_CONDITION = re.compile(r"\b(?:if|when|for)\b[^,]*[<>=≤≥]")

Recall = Callable[[Claim, int], StepResult | None]  # a step's stored result
StepChecker = Callable[[Claim, int, Options], StepResult]


def check_step(claim: Claim, index: int, options: Options, recall: Recall | None = None) -> StepResult:
    """A chain's conclusion counts as the step after its last. Raises InputError if the claim is ill-typed."""
    return _argument(claim).result(index, _Request(options, recall))


def finite(claim: Claim) -> Claim | None:
    """The claim as finite models read it, unless it needs matrices, calculus or named laws."""
    argument = _argument(claim)
    return argument.claim if isinstance(argument, _Argument) else None


def check_claim(
    claim: Claim, options: Options, check: StepChecker = check_step, *, conclude: bool = True
) -> ClaimResult:
    argument = _argument(claim)
    if isinstance(argument, _Argument):
        for step in claim.steps:
            argument.check_instances(step)
    steps = tuple(check(claim, index, options) for index in range(len(claim.steps)))
    ending = check(claim, len(steps), options) if conclude and len(argument.goals) > len(steps) else None
    return ClaimResult(claim.name, steps, ending, claim.span, claim.title, claim.expect, argument.premises)


class _Request(NamedTuple):
    options: Options
    recall: Recall | None

    @property
    def terse(self) -> Options:
        """Without what cannot change a verdict."""
        return Options(self.options.seed, self.options.effort, self.options.budget, explain=False)


class _Argument:
    """One claim's goals: its steps, then its conclusion if it has one."""

    def __init__(self, read: Finite) -> None:
        self.claim = claim = read.claim
        self.meaning = read.meaning
        self.goals, self.steps = list(self.meaning.steps), list(claim.steps)
        if self.meaning.conclusion and (formula := conclusion(claim.steps)):
            self.goals.append(self.meaning.conclusion)
            self.steps.append(Step(formula, span=formula.span))
        self.premises = tuple(map(to_text, self.meaning.premises))
        self.readings = _readings(claim, self.steps)

    @cached_property
    def _obligations(self) -> list[Goal]:
        return list(obligations(self.meaning.context))

    @cached_property
    def digest(self) -> bytes:
        """Of all that its verdicts depend on."""
        reasons = [(s.given, s.instances, [cited.digest for cited in _cited(s)]) for s in self.steps]
        return blake2b(repr((self.claim.name, self.premises, self.readings, reasons)).encode()).digest()

    def result(self, index: int, request: _Request) -> StepResult:
        step, started = self.steps[index], perf_counter()
        decision = self._decide(index, request)
        result = outcome(self.goals[index], decision, step.reason, request.options)
        doubts = list(_doubts(step, request)) if result.verdict == Verdict.TESTED else []
        is_unforeseen = result.verdict == Verdict.REFUTED and not self._is_suspect(index)
        if request.options.explain and (result.verdict == Verdict.TESTED or is_unforeseen):
            doubts += self._obstacles(index, request)
        if result.verdict == Verdict.REFUTED and not step.instances and _CONDITION.search(step.reason):
            doubts.append("what follows `by` is part of the reason: put a hypothesis before it")
        doubts += [
            f"no claim is named `{word}`: did you mean `{meant}`?"
            for word, meant in step.misspelt
            if result.verdict != Verdict.PROVED or not word.isalpha()  # or it may well be prose
        ]
        return replace(
            result,
            span=step.span,
            reading=self.readings[index],
            premises=self.premises,
            expect=step.expect,
            notes=(*doubts, *decision.notes, *result.notes),
            seconds=perf_counter() - started,
        )

    def standing(self, index: int, request: _Request) -> Standing:
        known = _standings(self.digest, request.terse)
        if index not in known:
            terse = request._replace(options=request.terse)
            known[index] = self._recalled(index, request) or self._decide(index, terse).standing
        return known[index]

    def standings(self, request: _Request) -> list[Standing]:
        """What citing this claim offers: its conclusion, then its steps."""
        return [self.standing(index, request) for index in reversed(range(len(self.goals)))]

    def _recalled(self, index: int, request: _Request) -> Standing | None:
        """An earlier result saves the search for a proof, but never the kernel's check of it."""
        result = request.recall and request.recall(self.claim, index)
        if result and result.proof:
            with suppress(Rejected, InputError, LimitError):
                return storage.restore(result.proof.certificate, self._label(index).text)
        return result.verdict if result and result.verdict != Verdict.PROVED else None

    def _decide(self, index: int, request: _Request) -> Decision:
        links = [self.standing(i, request) for i in range(index)] if index == len(self.claim.steps) else []
        unbroken = links and Verdict.REFUTED not in links and Verdict.SKIPPED not in links
        suspect = self._is_suspect(index)
        hints = partial(self._hints, self.steps[index], links, request)
        try:
            share = UNBROKEN_SEARCH if unbroken else 1.0
            decision = decide(self.goals[index], request.options, self._label(index), hints, share, suspect)
            decision = self._given_masses(index, decision, request)
        except LimitError as error:
            decision = Decision(obstacle=str(error))
        except RecursionError:
            decision = Decision(obstacle="its definitions are nested too deeply")
        _standings(self.digest, request.terse)[index] = decision.standing
        return decision

    def _is_suspect(self, index: int) -> bool:
        return (
            self.steps[index].expect or (self.claim.expect if len(self.steps) == 1 else None)
        ) == "refuted"

    def _given_masses(self, index: int, decision: Decision, request: _Request) -> Decision:
        """A step takes each defined distribution for one, so it is no surer than that."""
        if not self._obligations:
            return decision
        if not (found := _shortfalls(self.premises, request.terse)):
            options = replace(request.terse, explain=True)
            found += [shortfall(goal, decide(goal, options)) for goal in self._obligations]
        faults = [words for verdict, words in found if verdict == Verdict.REFUTED]
        if faults and not decision.refutation:
            return Decision(obstacle=faults[-1])
        if decision.theorem and any(verdict != Verdict.PROVED for verdict, _ in found):
            decision = searched(self.goals[index], request.options)
        return replace(decision, notes=tuple(dict.fromkeys(words for _, words in found if words)))

    def _label(self, index: int) -> Label:
        return Label(self.claim.name, "\n".join([*self.premises, self.readings[index]]))

    def _hints(self, step: Step, links: list[Standing], request: _Request) -> Hints:
        offered = links + [each for cited in _cited(step) for each in cited.standings(request)]
        known = [each for each in offered if isinstance(each, Theorem)]
        scope, variables = self.meaning.scope.enter(self.claim.over)
        counters = [variable for variable, _ in variables]
        given = tuple(abstract(scope.variable(expr).term, *counters) for expr in step.given if step.cites)
        given += tuple(Term("citation", (), each) for each in self._citations(step, known))
        return Hints(known, given, incomplete=len(known) < len(offered))

    def _citations(self, step: Step, known: list[Theorem]) -> Iterator[Citation]:
        """An instance of an earlier claim is one of each of its theorems."""
        for instance in step.instances:
            # A bad one is reported by `check_instances`, unless an edit of ours has spoilt it.
            with suppress(InputError):
                if lemma := _lemma(step, instance.name):
                    found = citation(self.meaning.scope, self.claim.over, step, instance, lemma)
                    if not _is_cited(step, instance.name):
                        yield found
                    yield from (
                        found._replace(source=at)
                        for at, each in enumerate(known)
                        if each.name == instance.name
                    )

    def check_instances(self, step: Step) -> None:
        """Raises InputError if one is ill-formed, even where the step needs no help from it."""
        for name, error in step.unread:
            if _lemma(step, name):
                raise error
        for instance in step.instances:
            if lemma := _lemma(step, instance.name):
                citation(self.meaning.scope, self.claim.over, step, instance, lemma)

    def _obstacles(self, index: int, request: _Request) -> Iterator[str]:
        """Why the step's citations did not prove it."""
        step = self.steps[index]
        for name in dict.fromkeys(each.name for each in step.instances):
            if not (_lemma(step, name) or _is_cited(step, name) or name in dict(step.misspelt)):
                yield f"neither an earlier claim nor a lemma of the library is named `{name}`"
        if step.cites or step.instances:
            from proofcheck.provers.derivation.obstacles import obstacles

            with suppress(InputError, LimitError, RecursionError):
                hints = self._hints(step, [], request)
                yield from obstacles(self.goals[index], hints.known, hints.given, request.options.effort)


class _Analysis:
    """The goals of a claim with matrices, calculus or named laws. No other claim can cite them."""

    def __init__(self, claim: Claim, meaning: "Meaning") -> None:
        self.goals, formulas, premises = meaning
        self.steps = [*claim.steps, *(Step(each, span=each.span) for each in formulas[len(claim.steps) :])]
        self.premises, self.readings = tuple(map(to_text, premises)), _readings(claim, self.steps)
        self._alone = [replace(claim, premises=premises, steps=(step,)) for step in self.steps]

    def result(self, index: int, request: _Request) -> StepResult:
        """A step is read as it is when saved alone, so one that finite models can read is left to them."""
        from proofcheck.analysis import decide

        step, started = self.steps[index], perf_counter()
        try:
            alone = _Argument(Finite(self._alone[index], elaborate(self._alone[index])))
        except InputError:
            result = decide(self.goals[index], request.options)
        else:
            result = alone.result(0, request._replace(recall=None))
        return replace(
            result,
            span=step.span,
            reading=self.readings[index],
            premises=self.premises,
            expect=step.expect,
            seconds=perf_counter() - started,
        )


def _readings(claim: Claim, steps: list[Step]) -> list[str]:
    over = f" for {', '.join(map(to_text, claim.over))}" if claim.over else ""
    return [to_text(step.formula) + over for step in steps]


def _read(claim: Claim) -> _Argument | _Analysis:
    found = meaning_of(claim)
    return _Argument(found) if isinstance(found, Finite) else _Analysis(claim, found)


def _cited(step: Step) -> Iterator[_Argument]:
    for claim in step.cites:
        # An ill-typed claim has its own error, and offers nothing.
        with suppress(InputError):
            if isinstance(argument := _argument(claim), _Argument):
                yield argument


def _is_cited(step: Step, name: str) -> bool:
    return any(claim.name == name for claim in step.cites)


def _lemma(step: Step, name: str) -> Goal | None:
    """What a name in a reason stands for: an earlier claim, or else a lemma of the library."""
    from proofcheck.kernel.derivation import library

    if _is_cited(step, name):
        return next((cited.goals[-1] for cited in _cited(step) if cited.claim.name == name), None)
    return library.statement(name) if name in library.texts() else None


def _doubts(step: Step, request: _Request) -> Iterator[str]:
    """The cited claims that are not proved."""
    for cited in _cited(step):
        standings = cited.standings(request)[: 1 if cited.meaning.conclusion else None]
        if worst := next((verdict for verdict in Verdict if verdict in standings), None):
            yield f"it rests on {cited.claim.name}, which is {'only ' * (worst == Verdict.TESTED)}{worst}"


_arguments: dict[int, tuple[Claim, _Argument | _Analysis]] = {}


def _argument(claim: Claim) -> _Argument | _Analysis:
    # By identity: hashing a claim would walk every claim that it cites.
    known = _arguments.pop(id(claim), None)
    argument = known[1] if known else _read(claim)
    _arguments[id(claim)] = claim, argument
    if len(_arguments) > RECENT_CLAIMS:
        _arguments.pop(next(iter(_arguments)), None)
    return argument


@lru_cache(maxsize=RECENT_CLAIMS)
def _standings(digest: bytes, options: Options) -> dict[int, Standing]:
    """What is known so far of a claim's goals, however often its file is read or imported."""
    return {}


@lru_cache(maxsize=RECENT_CLAIMS)
def _shortfalls(premises: tuple[str, ...], options: Options) -> list[tuple[Verdict, str]]:
    """How the distributions that some premises define have fared, for every claim and repair with them."""
    return []
