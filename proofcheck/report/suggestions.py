"""The few missing facts that the most steps of some notes wait for."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from proofcheck.report.terminal import dim, plain
from proofcheck.report.wording import counted
from proofcheck.results import ClaimResult, Report, StepResult, Suggestion, Verdict
from proofcheck.source import Span

MAX_RANKED = 10
MAX_SHOWN = 3  # in the report of a check, which is about its flags
BLANK_WEIGHT = 0.5  # of a step that a blank may settle, against one that a hint was seen to settle
ALONE_WEIGHT = 0.25  # of a relation that stands alone, and is more often a statement than a derivation

_REQUESTS = {
    "macro": "fill in what this macro stands for",
    "definition": "fill in its definition, if it has one",
    "type": "fill in what this variable is, such as uniform, or independent of another",
    "premise": "fill in its value, as your setting gives it",
}


class Ranked(NamedTuple):
    suggestion: Suggestion
    steps: list[Span]

    @property
    def request(self) -> str:
        """What the author has to do before it is used."""
        kind = self.suggestion.kind
        return _REQUESTS[kind] if self.suggestion.symbol else f"confirm that you mean this {kind}"


def ranked(claims: Iterable[ClaimResult], count: int = MAX_RANKED) -> list[Ranked]:
    """By the steps that each settles beyond those before it. A step with several blanks needs them all."""
    groups = defaultdict[tuple[str, str, int], list[tuple[Suggestion, StepResult, float]]](list)
    for claim in claims:
        for step in claim.steps:
            blanks = sum(bool(each.symbol) for each in step.suggestions)
            for each in step.suggestions:
                weight = BLANK_WEIGHT / blanks if each.symbol else 1
                weight *= 1 if claim.steps[1:] else ALONE_WEIGHT
                # What X is changes from one example to the next, where a definition or a macro stays.
                chain = claim.span.start if each.symbol and each.kind in ("type", "premise") else 0
                groups[claim.file, each.symbol or each.hint, chain].append((each, step, weight))
    found: list[Ranked] = []
    while groups and len(found) < count:
        best = groups.pop(max(groups, key=lambda key: sum(weight for *_, weight in groups[key])))
        suggestion = min((each for each, *_ in best), key=lambda each: len(each.hint))
        found.append(Ranked(suggestion, [step.span for _, step, _ in best]))
        settled = set() if suggestion.symbol else {id(step) for _, step, _ in best}
        for key, group in list(groups.items()):
            group[:] = [each for each in group if id(each[1]) not in settled]
            if not group:
                del groups[key]
    return found


def render(report: Report) -> str:
    """Only what several skipped steps wait for: a flag has its own story."""
    skipped = {
        step.span for claim in report.claims for step in claim.steps if step.verdict == Verdict.SKIPPED
    }
    shown = [each for each in ranked(report.claims) if len(skipped.intersection(each.steps)) > 1][:MAX_SHOWN]
    if not shown:
        return ""
    lines = ["The most steps wait for these hints, which only you can confirm or fill in:"]
    for suggestion, steps in sorted(shown, key=lambda each: -len(each.steps)):
        place = f"{steps[0].source.name}:{steps[0].line}"
        lines.append(f"  {counted(len(steps), 'step'):>9}  {plain(suggestion.hint)}  {dim(place)}")
    return "\n".join([*lines, dim("`proofcheck explain FILE` looks for more, and tries them.")])
