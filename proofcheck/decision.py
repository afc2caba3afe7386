"""Deciding one goal: provers and search take turns, cheapest first, and the kernel judges what they bring."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from proofcheck.core.goals import Goal
from proofcheck.core.terms import Term
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import Theorem, prove
from proofcheck.options import Options
from proofcheck.provers import shannon
from proofcheck.results import Proof, Verdict
from proofcheck.source import LimitError

# The rest is imported on first use: an entropy identity needs neither numpy nor a solver.
if TYPE_CHECKING:
    from proofcheck.kernel.counterexample import Refutation
    from proofcheck.models.model import Model
    from proofcheck.search import Findings, Search

LONG_SHOT = 0.25  # of the usual effort at a proof, when the steps that should give it are not proved
CROSS_CHECK = 0.15  # of the usual search, for a step that is already proved

Standing = Theorem | Verdict  # a goal's theorem, or else what it got instead


class Label(NamedTuple):
    """What a theorem is known by when a later proof cites it, and is saved as."""

    name: str = ""
    text: str = ""


UNLABELLED = Label()


class Hints(NamedTuple):
    """What a proof may build on: theorems, to be used given these variables."""

    known: Sequence[Theorem] = ()
    given: tuple[Term, ...] = ()
    incomplete: bool = False  # whether some of what the author relies on is not proved


class Attempt(NamedTuple):
    certificate: object
    explain: Callable[[Theorem], Proof]


@dataclass(frozen=True)
class Decision:
    theorem: Theorem | None = None
    explain: Callable[[Theorem], Proof] | None = None
    refutation: "Refutation | None" = None
    findings: "Findings | None" = None
    obstacle: str = ""  # why it is not checked: a limit, or models that say nothing
    notes: tuple[str, ...] = ()

    @property
    def verdict(self) -> Verdict:
        if self.refutation:
            return Verdict.REFUTED
        if self.theorem:
            return Verdict.PROVED
        is_tested = self.findings and self.findings.admitted and not self.obstacle
        return Verdict.TESTED if is_tested else Verdict.SKIPPED

    @property
    def standing(self) -> Standing:
        return self.theorem or self.verdict


class Unsound(RuntimeError):
    """The kernel accepted both a proof and a counterexample. That is a bug in proofcheck."""


def decide(
    goal: Goal,
    options: Options,
    label: Label = UNLABELLED,
    hints: Callable[[], Hints] = Hints,
    share: float = 1.0,
    suspect: bool = False,
) -> Decision:
    """`hints` is called only if the goal outlasts the quick attempts. `share` scales the search alone.

    A `suspect` goal is searched in full before the slower provers see it, which changes no verdict.
    """
    linear = Attempt(shannon.prove(goal), shannon.explain)
    decision = _proved(goal, [linear], None, (), label) or (None if linear.certificate else _by_one_bit(goal))
    if decision is None:
        search = _search(goal, options, share)
        findings = search.glance()
        if finished := not findings.refutation and (suspect or not findings.admitted):
            findings = search.finish()
        if findings.admitted and not findings.refutation:
            found = hints()
            attempts = chain([linear], _attempts(goal, found, options))
            decision = _proved(goal, attempts, findings.admitted, found.known, label)
            if not decision and not finished:
                findings = search.finish()
        decision = _judged(goal, decision or Decision(), findings, options)
    if decision.theorem and options.cross_check:
        findings = _search(goal, options, share * CROSS_CHECK).finish()
        if findings.refutation:
            raise Unsound(f"both proved and refuted: {goal.statement}")
        decision = replace(decision, findings=findings)
    return decision


def searched(goal: Goal, options: Options, share: float = 1.0) -> Decision:
    """With no attempt at a proof."""
    return _judged(goal, Decision(), _search(goal, options, share).finish(), options)


def _judged(goal: Goal, decision: Decision, findings: "Findings", options: Options) -> Decision:
    """Neither a proof nor a search counts if only degenerate models stand behind it."""
    from proofcheck.search.degeneracy import narrowly_defined, narrowly_tested

    if findings.admitted and not findings.refutation:
        reason = narrowly_defined(goal, findings, options)
        if not (reason or decision.theorem):
            reason = narrowly_tested(goal, findings, options, partial(shannon.prove, deep=True))
        if reason:
            return Decision(findings=findings, obstacle=reason)
    return replace(decision, refutation=findings.refutation, findings=findings)


def _proved(
    goal: Goal, attempts: Iterable[Attempt], model: "Model | None", known: Sequence[Theorem], label: Label
) -> Decision | None:
    # A prover that meets a limit has merely failed: the search may still decide.
    with suppress(LimitError):
        for certificate, explain in attempts:
            if certificate is not None:
                with suppress(Rejected):
                    return Decision(prove(goal, certificate, model, known, *label), explain)
    return None


def _by_one_bit(goal: Goal) -> Decision | None:
    from proofcheck.kernel.counterexample import refute

    model = shannon.fair_bit(goal)
    refutation = model and refute(goal, model)
    return Decision(refutation=refutation) if refutation else None


def _search(goal: Goal, options: Options, share: float) -> "Search":
    from proofcheck.search import Search

    return Search(goal, replace(options, effort=options.effort * share))


def _attempts(goal: Goal, hints: Hints, options: Options) -> Iterator[Attempt]:
    yield Attempt(
        shannon.prove(goal, deep=True, seconds=options.budget, share=options.effort), shannon.explain
    )

    from proofcheck.provers import derivation

    effort = options.effort * (LONG_SHOT if hints.incomplete else 1)
    yield Attempt(derivation.prove(goal, hints.known, hints.given, effort), derivation.explain)

    from proofcheck.provers import calculus

    yield Attempt(calculus.prove(goal, options.effort), calculus.explain)
