"""The report for programs: one JSON object, with every exact number as text."""

import json
from dataclasses import replace
from typing import Any

from proofcheck.report.suggestions import Ranked, ranked
from proofcheck.results import ClaimResult, Proof, Repair, Report, StepResult, Verdict
from proofcheck.source import Span

VERSION = 1  # raised when a field changes its meaning or goes; new fields may come without it


def render(report: Report) -> str:
    return json.dumps(document(report), ensure_ascii=False, allow_nan=False)


def document(report: Report) -> dict[str, Any]:
    return {
        "version": VERSION,
        "claims": [_claim(claim) for claim in report.claims],
        "errors": [placed(error.span, message=error.message) for error in report.errors],
        "relations": [placed(each.span, role=each.role) for each in report.relations],
        "missing": [placed(each.span, name=each.name) for each in report.missing],
        "suggestions": [_suggestion(each) for each in ranked(report.claims)],
        "summary": summary(report),
        "exit_status": report.exit_status,
    }


def summary(report: Report) -> dict[str, int]:
    verdicts = [claim.verdict for claim in report.claims]
    return {verdict.value: verdicts.count(verdict) for verdict in Verdict}


def _suggestion(each: Ranked) -> dict[str, Any]:
    return {
        "kind": each.suggestion.kind,
        "hint": each.suggestion.hint,
        "tried": not each.suggestion.symbol,
        "confirm": each.request,
        "steps": [placed(span) for span in each.steps],
    }


def _place(span: Span) -> dict[str, int]:
    end_line, end_column = span.source.position(span.end)
    return {"line": span.line, "column": span.column, "end_line": end_line, "end_column": end_column}


def placed(span: Span, **fields: str) -> dict[str, Any]:
    return {"file": span.source.name, **_place(span), **fields}


def _claim(claim: ClaimResult) -> dict[str, Any]:
    # A claim shows the premises of one of its steps. `verify` relies on that, to see that none was hidden.
    used = [step.premises for step in claim.steps if step.verdict != Verdict.SKIPPED]
    if used and claim.premises not in used:
        claim = replace(claim, premises=used[0])
    return {
        "file": claim.file,
        "line": claim.line,
        "name": claim.name,
        "title": claim.title,
        "verdict": claim.verdict,
        "expect": claim.expect,
        "ok": claim.ok,
        "premises": claim.premises,
        "steps": [_step(step, claim) for step in claim.steps],
        "conclusion": claim.conclusion and _step(claim.conclusion, claim),
    }


def _step(step: StepResult, claim: ClaimResult) -> dict[str, Any]:
    has_own = step.verdict != Verdict.SKIPPED and step.premises != claim.premises
    optional = {
        "expect": step.expect,
        "reason": step.reason,
        "counterexample": step.counterexample and vars(step.counterexample),
        "true_if": step.true_if,
        "repairs": [_repair(repair) for repair in step.repairs],
        "proof": step.proof and proof_fields(step.proof),
        "models": step.models,
        "sizes": step.sizes,
        "tightest": step.tightest and vars(step.tightest),
        "undefined": step.undefined and vars(step.undefined),
        "notes": step.notes,
        "false_as_read": step.false_as_read,
        "macros": step.macros,
        "hints": step.hints,
    }
    return {
        **_place(step.span),
        "verdict": step.verdict,
        "reading": step.reading,
        **({"premises": step.premises} if has_own else {}),
        "seconds": round(step.seconds, 6),
        **{name: value for name, value in optional.items() if value},
    }


def proof_fields(proof: Proof) -> dict[str, Any]:
    shown = {name: value for name, value in vars(proof).items() if name != "stored"}
    return {**shown, "certificate": proof.certificate}


def _repair(repair: Repair) -> dict[str, Any]:
    edit = {"old": repair.old, "new": repair.new, **(_place(repair.span) if repair.span.source.text else {})}
    return {"kind": repair.kind, "reading": repair.reading, "verdict": repair.verdict, **edit}
