"""How much of some notes was checked, and what was missing for the rest."""

from collections import Counter

from proofcheck.report.wording import counted, joined
from proofcheck.results import Report, Verdict

MAX_NAMED = 8  # macros or files in one line; the JSON has them all
_ROLES = {
    "definition": "definitions",
    "hypothesis": "hypotheses",
    "mention": "mentions",
    "ignored": "ignored",
    "unread": "not read",
}


def lines(report: Report) -> list[str]:
    steps = [step for claim in report.claims if claim.in_notes for step in claim.steps]
    if not (steps or report.relations or report.missing):
        return []
    checked = sum(step.verdict != Verdict.SKIPPED for step in steps)
    share = f" ({checked / len(steps):.0%})" if steps else ""
    roles = Counter(each.role for each in report.relations)
    others = ", ".join(f"{words} {roles[role]:,}" for role, words in _ROLES.items() if roles[role])
    found = [
        joined(
            " ",
            f"Checked {checked:,} of {counted(len(steps), 'step')} in notes{share}.",
            others and f"Other relations: {others}.",
        )
    ]
    if files := list(dict.fromkeys(each.name for each in report.missing)):
        found.append(f"Files that were not found: {_named(files)}.")
    if macros := Counter(name for step in steps for name in step.macros):
        costs = [f"{name} ({counted(count, 'step')})" for name, count in macros.most_common()]
        found.append(f"Macros that are not defined: {_named(costs)}.")
    return found


def _named(names: list[str]) -> str:
    more = len(names) - MAX_NAMED
    return ", ".join(names[:MAX_NAMED]) + (f" and {more:,} more" if more > 0 else "")
