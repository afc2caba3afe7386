"""Deciding one goal: provers and search take turns, cheapest first, and the kernel judges what they bring."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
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
    from proofcheck.search import Findings


class Hints(NamedTuple):
    """What a proof may build on: theorems, to be used given these variables."""

    known: Sequence[Theorem] = ()
    given: tuple[Term, ...] = ()


class Attempt(NamedTuple):
    certificate: object
    explain: Callable[[Theorem], Proof]


@dataclass
class Decision:
    theorem: Theorem | None = None
    explain: Callable[[Theorem], Proof] | None = None
    refutation: "Refutation | None" = None
    findings: "Findings | None" = None
    obstacle: str = ""  # a limit that stopped it

    @property
    def verdict(self) -> Verdict:
        if self.refutation:
            return Verdict.REFUTED
        if self.theorem:
            return Verdict.PROVED
        return Verdict.TESTED if self.findings and self.findings.admitted else Verdict.SKIPPED


class Unsound(RuntimeError):
    """The kernel accepted both a proof and a counterexample. That is a bug in proofcheck."""


def decide(
    goal: Goal, options: Options, name: str = "", hints: Callable[[], Hints] = Hints, share: float = 1.0
) -> Decision:
    """`hints` is called only if the goal outlasts the quick attempts. `share` scales the search alone."""
    decision = Decision()

    def accept(attempt: Attempt, model: "Model | None", hints: Hints) -> bool:
        with suppress(Rejected, LimitError):
            if attempt.certificate is not None:
                decision.theorem = prove(goal, attempt.certificate, model, hints.known, name)
                decision.explain = attempt.explain
        return decision.theorem is not None

    linear = Attempt(shannon.prove(goal), shannon.explain)
    if accept(linear, None, Hints()) and not options.cross_check:
        return decision

    from proofcheck.kernel.counterexample import refute

    proposal = None if linear.certificate else shannon.fair_bit(goal)
    decision.refutation = proposal and refute(goal, proposal)
    if decision.refutation:
        return decision

    from proofcheck.search import Search

    search = Search(goal, replace(options, effort=options.effort * share))
    findings = search.glance()
    finished = not findings.admitted and not findings.refutation
    if finished:
        findings = search.finish()
    model = None if findings.refutation else findings.admitted
    if model and not decision.theorem and not accept(linear, model, Hints()):
        found = hints()
        for attempt in _attempts(goal, found, options):
            if accept(attempt, model, found):
                break
    if not finished and not findings.refutation and (options.cross_check or not decision.theorem):
        findings = search.finish()
    if decision.theorem and findings.refutation:
        raise Unsound(f"both proved and refuted: {goal.statement}")
    decision.findings, decision.refutation = findings, findings.refutation
    return decision


def _attempts(goal: Goal, hints: Hints, options: Options) -> Iterator[Attempt]:
    yield Attempt(shannon.prove(goal, deep=True), shannon.explain)

    try:
        from proofcheck.provers import derivation

        derivation.prove
    except (ImportError, AttributeError):  # TEMPORARY
        pass
    else:
        yield Attempt(derivation.prove(goal, hints.known, hints.given, options.effort), derivation.explain)

    from proofcheck.provers.analysis import calculus

    yield Attempt(calculus.prove(goal, options.effort), calculus.explain)
