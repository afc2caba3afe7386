"""A decision, in the plain data that is reported."""

import json
from dataclasses import replace

from proofcheck.core.goals import Goal
from proofcheck.core.obligations import subject
from proofcheck.decision import Decision
from proofcheck.kernel import storage
from proofcheck.kernel.theorem import Theorem
from proofcheck.notation import to_text
from proofcheck.notation.tree import Node
from proofcheck.options import Options
from proofcheck.provers import shannon
from proofcheck.results import Example, Proof, StepResult, Verdict

NO_MODEL = "no model was found that meets the assumptions and defines both sides"


def outcome(goal: Goal, decision: Decision, reason: str, options: Options) -> StepResult:
    result, findings = StepResult(decision.verdict), decision.findings
    if findings:
        result = replace(result, models=findings.models, sizes=findings.sizes)
    if decision.theorem and decision.explain and options.explain:
        proof = _proof(decision.theorem, decision.explain(decision.theorem))
        result = replace(result, proof=proof, notes=_reason_notes(reason, decision.theorem))
    if result.verdict == Verdict.SKIPPED:
        result = replace(result, reason=decision.obstacle or (findings and findings.reason) or NO_MODEL)
    if not (findings or decision.refutation) or (decision.refutation and options.brief):
        return result

    from proofcheck.examples import example

    if refutation := decision.refutation:
        witness = example(goal, refutation.model, inspection=refutation.inspection, table=options.explain)
        true_if = shannon.missing_assumptions(goal) if options.explain else ()
        return replace(result, counterexample=witness, true_if=true_if)
    if findings and options.explain:
        if findings.undefined:
            result = replace(result, undefined=example(goal, findings.undefined, undefined=True))
        if result.verdict == Verdict.TESTED:
            tightest = example(goal, findings.tightest) if findings.tightest else None
            result = replace(result, tightest=tightest, notes=_remarks(goal, options))
    return result


def shortfall(obligation: Goal, decision: Decision) -> tuple[Verdict, str]:
    """How some masses fared as a distribution, and what is to be said if that was not well."""
    from proofcheck.examples import example

    masses, is_total = f"the masses of {subject(obligation.statement)}", obligation.statement.relation == "="
    if decision.refutation:
        found = example(obligation, decision.refutation.model)
        fault = f"do not add up to 1, but to {found.lhs}" if is_total else f"include the negative {found.lhs}"
        return decision.verdict, f"{masses} {fault}{_when(found)}"
    if not decision.theorem:
        return (
            decision.verdict,
            f"it is not proved that {masses} {'add up to 1' if is_total else 'are never negative'}",
        )
    if decision.findings and (model := decision.findings.undefined):
        found = example(obligation, model, undefined=True)
        return decision.verdict, f"models are left out in which {masses} are undefined{_when(found)}"
    return decision.verdict, ""


def _when(found: Example) -> str:
    values = [f"{name} = {value}" for name, value in (found.sizes | found.values | found.at).items()]
    facts = ", ".join(filter(None, [found.words, *values]))
    return facts and f", as when {facts}"


def _proof(theorem: Theorem, proof: Proof) -> Proof:
    # One written assumption, such as a Markov chain, may be several statements.
    needed: dict[str, bool] = {}
    texts: dict[int, str] = {}
    for position, statement in enumerate(theorem.goal.context.assumptions):
        if isinstance(statement.origin, Node):
            if id(statement.origin) not in texts:
                texts[id(statement.origin)] = to_text(statement.origin).removeprefix("assume ")
            text = texts[id(statement.origin)]
            needed[text] = needed.get(text, False) or position in theorem.grounds.assumptions
    return replace(
        proof,
        used=tuple(text for text, used in needed.items() if used),
        unused=tuple(text for text, used in needed.items() if not used),
        lemmas=theorem.grounds.lemmas,
        stored=json.dumps(storage.save(theorem)),
    )


def _reason_notes(reason: str, theorem: Theorem) -> tuple[str, ...]:
    if not reason:
        return ()

    from proofcheck.provers.derivation import reason_notes

    return reason_notes(reason, theorem)


def _remarks(goal: Goal, options: Options) -> tuple[str, ...]:
    from proofcheck.provers.tables import exact_note

    exact = None if options.brief else exact_note(goal, options.effort)
    return tuple(filter(None, [shannon.remark(goal, options.budget, options.effort), exact]))
