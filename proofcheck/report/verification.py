"""A saved JSON report, read back: all that it says must follow from its evidence."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import isclose
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from proofcheck.config import SUFFIXES
from proofcheck.core.goals import Goal
from proofcheck.core.meaning import Finite, meaning_of
from proofcheck.kernel import storage
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import parse_claim
from proofcheck.report.json import summary
from proofcheck.results import ClaimResult, Example, Report, StepResult, Verdict
from proofcheck.source import InputError, LimitError

if TYPE_CHECKING:
    from proofcheck.core.analysis import goals as analysis

# The fields that only a step with one of these verdicts has.
_FALSE = (Verdict.REFUTED, Verdict.CONDITIONAL)
_SIGNS_OF = {"proof": (Verdict.PROVED,), "counterexample": _FALSE, "repairs": _FALSE, "true_if": _FALSE}


class Inconsistent(Exception):
    """What a report says of a claim or of the run is not what its steps give."""


class Unproved(Exception):
    """A step with an old certificate was neither proved again nor found to be false."""


class SavedStep(NamedTuple):
    verdict: Verdict
    premises: list[str]
    reading: str
    in_notes: bool
    fields: dict[str, Any]

    @property
    def is_outdated(self) -> bool:
        match self.fields:
            case {"verdict": Verdict.PROVED, "proof": {"certificate": stored}}:
                return storage.is_outdated(stored)
        return False


def saved_steps(report: Any) -> list[SavedStep]:
    """Every step and conclusion, once the rest of the report is seen to follow from their verdicts."""
    claims = tuple(map(_claim, report["claims"]))
    whole = Report(claims, tuple(InputError(error["message"]) for error in report["errors"]))
    _agree("its summary", report["summary"], summary(whole))
    _agree("its exit status", report["exit_status"], whole.exit_status)
    return [
        SavedStep(
            Verdict(step["verdict"]),
            list(map(str, step.get("premises", saved["premises"]))),
            str(step["reading"]),
            claim.in_notes,
            step,
        )
        for saved, claim in zip(report["claims"], claims, strict=True)
        for step in filter(None, [*saved["steps"], saved["conclusion"]])
    ]


def _claim(saved: Any) -> ClaimResult:
    name, suffix = saved["name"], PurePath(saved["file"]).suffix.lower()
    in_notes = suffix in SUFFIXES or (suffix != ".claims" and bool(re.fullmatch(r"line-\d+", name)))
    steps = tuple(StepResult(Verdict(step["verdict"]), expect=step.get("expect")) for step in saved["steps"])
    claim = ClaimResult(name, steps, expect=saved["expect"], in_notes=in_notes)
    _agree(f"the verdict on {name}", saved["verdict"], claim.verdict.value)
    _agree(f"`ok` of {name}", saved["ok"], claim.ok)
    # Only in notes has a step premises of its own, and there the claim shows those of one of its steps.
    judged = [step for step in saved["steps"] if not (in_notes and step["verdict"] == Verdict.SKIPPED)]
    judged += [saved["conclusion"]] if saved["conclusion"] and not in_notes else []
    shown = [step.get("premises", saved["premises"]) == saved["premises"] for step in judged]
    if shown and not (any(shown) if in_notes else all(shown)):
        raise Inconsistent(f"a step of {name} has premises that the claim does not show")
    return claim


def _agree(what: str, saved: object, found: object) -> None:
    if saved != found:
        raise Inconsistent(f"{what} is {saved}, but its steps give {found}")


def confirm(step: SavedStep) -> dict[str, str]:
    """What the kernel found, by label; nothing for a step that claims no evidence. Raises Rejected."""
    _check_verdict(step)
    if step.verdict not in (Verdict.PROVED, Verdict.REFUTED) and "counterexample" not in step.fields:
        return {}
    with rejecting():
        text = statement(step)
        if not isinstance(meaning := meaning_of(parse_claim(text)), Finite):
            return _confirm_analytic(meaning.goals[0], step)
        if step.verdict == Verdict.PROVED:
            theorem = storage.restore(step.fields["proof"]["certificate"], text)
            return {"lemmas": ", ".join(theorem.grounds.lemmas)}
        return _confirm_counterexample(storage.goal_of(text), step.fields["counterexample"])


@contextmanager
def rejecting() -> Iterator[None]:
    """A report may hold anything, so whatever goes wrong in reading a step is a reason to reject it."""
    try:
        yield
    except (InputError, LimitError) as error:
        raise Rejected(str(error)) from error
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Rejected(f"the evidence is missing or malformed: {error!r}") from error


def _check_verdict(step: SavedStep) -> None:
    """A verdict that was made milder needs no evidence, so it is known by what does not fit it."""
    for field, verdicts in _SIGNS_OF.items():
        if field in step.fields and step.verdict not in verdicts:
            raise Rejected(f"a {step.verdict} step has no `{field}`, but this one does")
    if step.verdict == Verdict.CONDITIONAL and not step.in_notes:
        raise Rejected("only a step of notes can be conditional")
    needed = {Verdict.TESTED: "models", Verdict.SKIPPED: "reason"}.get(step.verdict)
    if needed and not step.in_notes and not step.fields.get(needed):
        raise Rejected(f"a {step.verdict} step gives its `{needed}`, but this one does not")


def statement(step: SavedStep) -> str:
    """The kernel sees premises and step as one text, so it cannot tell if a premise stands in the reading."""
    text = "\n".join([*step.premises, step.reading])
    storage.claim_of(text)  # first, since it refuses an `import`
    claim, start = parse_claim(text), len(text) - len(step.reading)
    has_more = "\n" in step.reading or "\r" in text or "#" in step.reading or claim.steps[0].reason
    if has_more or any(premise.span.end > start for premise in claim.premises):
        raise Rejected("a reading holds one step, and no premise or remark")
    return text


def _confirm_analytic(goal: "analysis.Goal", step: SavedStep) -> dict[str, str]:
    from proofcheck.core.analysis.goals import Model
    from proofcheck.examples.analysis import example
    from proofcheck.kernel.analysis import Analytic, Replay, prove, refute

    if step.verdict == Verdict.PROVED:
        model, certificate = storage.decode(step.fields["proof"]["certificate"])
        return {"lemmas": ", ".join(prove(goal, Analytic(*certificate), Model(*model)).lemmas)}
    saved = step.fields["counterexample"]
    model, certificate = storage.decode(saved["model"])
    refutation = refute(goal, Model(*model), Replay(certificate).advice)
    if refutation is None:
        raise Rejected("the model does not violate the step")
    found = example(refutation)
    shown = ("sizes", "values", "lhs", "rhs", "at", "words")
    if any(saved[field] != getattr(found, field) for field in shown) or saved["outcomes"]:
        raise Rejected("the counterexample that is shown is not its model")
    return {"left": found.lhs, "right": found.rhs}


def _confirm_counterexample(goal: Goal, saved: Any) -> dict[str, str]:
    # Imported here, with numpy: most proofs need no model.
    from proofcheck.examples import example, place
    from proofcheck.kernel.counterexample import Inspection, refute

    refutation = refute(goal, storage.decode(saved["model"]))
    if refutation is None:
        raise Rejected("the model does not both meet the assumptions and violate the step")
    evaluator, points = refutation.inspection
    failing = (point for point in points if point.violates(goal.statement.relation))
    sides = (point for point in failing if (str(point.lhs), str(point.rhs)) == (saved["lhs"], saved["rhs"]))
    point = next((point for point in sides if dict(place(goal, evaluator, point)) == saved["at"]), None)
    if point is None:
        raise Rejected("the counterexample's sides are not those of its model")
    _check_shown(saved, example(goal, refutation.model, inspection=Inspection(evaluator, [point])))
    return {"left": saved["lhs"], "right": saved["rhs"]}


def _check_shown(saved: Any, found: Example) -> None:
    """A reader sees the table, and not the stored model."""
    from flint import fmpq

    from proofcheck.examples.words import describe

    names, rows = saved["variables"], saved["outcomes"]
    law = {tuple(map(fmpq, row[:-1])): fmpq(row[-1]) for row in rows if saved["words"]}
    floats = zip((saved["lhs_float"], saved["rhs_float"]), (found.lhs_float, found.rhs_float), strict=True)
    agreement = {
        "sizes and values": (saved["sizes"], saved["values"]) == (found.sizes, found.values),
        "outcomes": _rows(names, rows) == _rows(found.variables, found.outcomes),
        "words": saved["words"] == describe(names, law),
        "decimals": all(shown == side or (side and isclose(shown, side)) for shown, side in floats),
    }
    for what, agrees in agreement.items():
        if not agrees:
            raise Rejected(f"the counterexample's {what} are not those of its model")


def _rows(variables: Sequence[str], outcomes: Sequence[Sequence[str]]) -> list[list[tuple[str, str]]]:
    """A table, whatever the order of its rows and columns."""
    return sorted(sorted(zip([*variables, ""], row, strict=True)) for row in outcomes)
