"""Decides and reports a claim with matrices, calculus or named laws. Search and prover take turns."""

import json
from contextlib import suppress
from dataclasses import replace

from proofcheck.core.analysis.goals import Goal
from proofcheck.decision import Unsound
from proofcheck.examples.analysis import example
from proofcheck.kernel import storage
from proofcheck.kernel.analysis import Replay, Theorem, prove, refute
from proofcheck.kernel.grounds import Rejected
from proofcheck.options import Options
from proofcheck.outcomes import NO_MODEL
from proofcheck.provers.analysis import Guide
from proofcheck.results import Proof, StepResult, Verdict
from proofcheck.search.analysis import Search

_UNCONFIRMED = "it seems to fail in floating point, but that could not be confirmed"


def decide(goal: Goal, options: Options) -> StepResult:
    guide, theorem = Guide(goal, options.effort), None
    search = Search(goal, options, guide.advice)
    search.glance()
    if not search.admitted:
        search.finish()
    if search.admitted and not search.refutation and guide.succeeds():
        with suppress(Rejected):
            theorem = prove(goal, guide.certificate(search.admitted), search.admitted)
    if not theorem or options.cross_check:
        search.finish()
    result = StepResult(Verdict.TESTED, models=search.models, sizes=search.sizes)
    if search.refutation and theorem:
        raise Unsound(f"both proved and refuted: {goal.statement}")
    if search.refutation:
        # What the search found with the prover's help counts only once the kernel confirms it alone.
        with suppress(Rejected):
            model = search.refutation.model
            certificate = guide.certificate(model)
            if refutation := refute(goal, model, Replay(certificate).advice):
                shown = replace(example(refutation), model=storage.encode((model, certificate)))
                return replace(result, verdict=Verdict.REFUTED, counterexample=shown)
        return replace(
            result, verdict=Verdict.SKIPPED, reason=f"{_UNCONFIRMED}: its certificate was rejected"
        )
    if theorem:
        return replace(result, verdict=Verdict.PROVED, proof=_proof(theorem) if options.explain else None)
    if search.is_doubtful:
        reason = f"{_UNCONFIRMED}: {search.obstacle}"
        return replace(result, verdict=Verdict.SKIPPED, reason=reason)
    if not search.models:
        return replace(
            result, verdict=Verdict.SKIPPED, reason=": ".join(filter(None, [NO_MODEL, search.obstacle]))
        )
    return result


def _proof(theorem: Theorem) -> Proof:
    certificate = theorem.certificate
    lines = ["both sides are put in a normal form, with closed forms for their integrals, series and limits"]
    lines += [f"by {name}" for name in theorem.lemmas]
    if any(isinstance(hint, tuple) and hint[:1] == ("reals",) for _, hint in certificate.hints):
        lines.append("what is left is an inequality between real numbers")
    method = "normal form" + " and lemmas" * bool(theorem.lemmas)
    return Proof(
        method,
        tuple(lines),
        lemmas=theorem.lemmas,
        stored=json.dumps(storage.encode((theorem.model, certificate))),
    )
