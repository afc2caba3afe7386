"""The sentences that every format uses for a result."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import groupby

from proofcheck.results import ClaimResult, Example, Report, StepResult, Verdict

# Each verdict has a shape of its own, so that nothing depends on colour.
MARKS = {
    Verdict.PROVED: "✓",
    Verdict.TESTED: "~",
    Verdict.REFUTED: "✗",
    Verdict.CONDITIONAL: "?",
    Verdict.SKIPPED: "-",
}
FALSE = (Verdict.REFUTED, Verdict.CONDITIONAL)
DIGITS = 4  # significant digits beside an exact value; more are added where the two sides would look alike
LONG_VALUE = 70  # characters; of a longer exact number only the JSON has more than the decimals
FEW_VALUES = 4  # are each given by name
LAST_INDEX = re.compile(r"(?<=[\[,])(-?\d+)\]$")
FLOAT_DIGITS = 15  # all that a float holds


def joined(separator: str, *parts: str) -> str:
    """Without the parts that are empty."""
    return separator.join(filter(None, parts))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def assignments(values: Mapping[str, object]) -> list[str]:
    """Among many values, a family is written as one: `P = (1/2, 0, 1/2)`, `x[1..2] = (0, 3)`."""
    if len(values) <= FEW_VALUES:
        return [f"{name} = {value}" for name, value in values.items()]
    written = []
    for stem, members in groupby(values, lambda name: LAST_INDEX.sub("", name)):
        names = list(members)
        indices = [int(match[1]) for name in names if (match := LAST_INDEX.search(name))]
        if len(names) > 1 and indices == list(range(indices[0], indices[0] + len(names))):
            run = ", ".join(str(values[name]) for name in names)
            written.append(f"{_family(stem, indices[0], indices[-1])} = ({run})")
        else:
            written += [f"{name} = {values[name]}" for name in names]
    return written


def _family(stem: str, first: int, last: int) -> str:
    """`stem` is what comes before the last index, as in `P[` or `M[1,`. A run from 0 goes without saying."""
    if first != 0:
        return f"{stem}{first}..{last}]"
    return stem[:-1] + ("]" if stem.endswith(",") else "")


def decimal(exact: str, value: float | None, digits: int = DIGITS) -> str:
    """What follows an exact value, such as `≈ 0.6931`. A whole number or a plain fraction needs nothing."""
    return "" if value is None or re.fullmatch(r"-?(\d{1,12}|\d/\d)", exact) else f"≈ {value:.{digits}g}"


def decimals(example: Example) -> tuple[str, str]:
    """For both sides, with enough digits to tell them apart."""
    left, right = example.lhs_float, example.rhs_float
    digits = DIGITS
    if left is not None and right is not None:
        differing = (n for n in range(DIGITS, FLOAT_DIGITS) if f"{left:.{n}g}" != f"{right:.{n}g}")
        digits = next(differing, DIGITS)
    return decimal(example.lhs, left, digits), decimal(example.rhs, right, digits)


def readable(exact: str, decimal: str) -> bool:
    """Whether an exact value is worth showing beside its decimal."""
    return len(exact) <= LONG_VALUE or not decimal


def sides(example: Example) -> list[str]:
    pairs = zip((example.lhs, example.rhs), decimals(example), strict=True)
    return [f"{exact} {near}".strip() if readable(exact, near) else near for exact, near in pairs]


def sizes_tried(step: StepResult) -> str:
    return ", ".join(
        f"{name} = {low}" if low == high else f"{name} = {low}..{high}"
        for name, (low, high) in step.sizes.items()
    )


def headline(step: StepResult) -> str:
    """Why a step has its verdict, in one line."""
    if step.counterexample:
        left, right = sides(step.counterexample)
        found = f"the left side is {left}, the right side {right}"
        if step.verdict == Verdict.REFUTED:
            return found
        return f"true if {' or if '.join(step.true_if)}" if step.true_if else f"without a hypothesis, {found}"
    if step.verdict == Verdict.TESTED:
        return f"no counterexample in {counted(step.models, 'model')}"
    return step.proof.method if step.proof else step.reason


def caveats(claim: ClaimResult) -> list[str]:
    """What the one line of a claim that passes must not hide: models left out, and a mistyped citation."""
    steps = [step for step in claim.steps if step not in claim.surprises]
    found = [f"except {_briefly(step.undefined)}" for step in steps if step.undefined][:1]
    return found + [note for step in steps for note in step.notes if note.endswith("?")]


def _briefly(undefined: Example) -> str:
    values = assignments(undefined.sizes) + assignments(undefined.values) + assignments(undefined.at)
    facts = joined(", ", undefined.words, *values)
    is_whole = bool(facts) and len(facts) <= LONG_VALUE and bool(undefined.words or not undefined.outcomes)
    return "where a side is undefined" + (f", as when {facts}" if is_whole else " (-v shows a case)")


def is_file(name: str) -> bool:
    """Text that was typed or passed in has a name such as `<claim>`."""
    return not name.endswith(">")


def title(claim: ClaimResult) -> str:
    return f"Line {claim.line}" if claim.in_notes else claim.title or claim.name


def noteworthy(claim: ClaimResult, *, strict: bool = False) -> list[StepResult]:
    """The steps worth a reader's time. A missed `expect refuted` is one finding, however long the chain."""
    if claim.expect == Verdict.REFUTED and claim.verdict in (Verdict.PROVED, Verdict.TESTED):
        return [next(step for step in claim.steps if step.verdict == claim.verdict)]
    surprises = claim.surprises
    doubtful = [
        step for step in claim.steps if step.verdict == Verdict.CONDITIONAL or (strict and step.false_as_read)
    ]
    return [step for step in claim.steps if step in surprises or step in doubtful]


def place_in_chain(claim: ClaimResult, step: StepResult) -> str:
    """Such as `step 2 of 3`; nothing if the step stands alone."""
    if len(claim.steps) == 1:
        return ""
    number = next(n for n, other in enumerate(claim.steps, 1) if other is step)
    return f"step {number} of {len(claim.steps)}"


def expectation(claim: ClaimResult, step: StepResult) -> str:
    """How a step's verdict compares with the `expect` that applies to it, if one does."""
    expected = step.expect or claim.expect
    if step not in claim.surprises:
        return "as expected" if expected == step.verdict else ""
    if expected == step.verdict:
        return "but another step is the one expected to be"
    return f"but expected to be {expected}" if expected else ""


def fate_of_conclusion(conclusion: StepResult) -> str:
    """What a false step does to the theorem."""
    return {
        Verdict.PROVED: "survives (proved), so only the proof is broken",
        Verdict.TESTED: "seems to survive (tested), so only the proof is broken",
        Verdict.REFUTED: "is false too",
        Verdict.CONDITIONAL: "needs a hypothesis too",
        Verdict.SKIPPED: "was not checked",
    }[conclusion.verdict]


def tally(report: Report) -> dict[Verdict, int]:
    """How many claims have each verdict, best first."""
    counts = Counter(claim.verdict for claim in report.claims)
    return {verdict: counts[verdict] for verdict in reversed(Verdict) if counts[verdict]}


def outcome(report: Report) -> str:
    """What decides the exit status."""
    failing = sum(not claim.ok for claim in report.claims)
    problems = [counted(len(report.errors), "error") + " in the input"] if report.errors else []
    if failing:
        problems.append(counted(failing, "claim") + " to look at")
    if problems:
        return " and ".join(problems) + "."
    return "Every refutation was expected." if Verdict.REFUTED in tally(report) else ""
