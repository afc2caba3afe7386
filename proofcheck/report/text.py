"""The report for people: a line for each claim, and the whole story of each step that needs a look."""

from itertools import groupby
from typing import Literal

from click import style

from proofcheck.report import coverage, suggestions, wording
from proofcheck.report.terminal import (
    COLOURS,
    LABEL_WIDTH,
    TEXT_WIDTH,
    badge,
    bold,
    breakable,
    changed,
    dim,
    labelled,
    listed,
    plain,
    quote,
    row,
    table,
)
from proofcheck.report.wording import joined
from proofcheck.results import ClaimResult, Example, Proof, Repair, Report, StepResult, Verdict
from proofcheck.source import NOWHERE, InputError, Span

ProofStyle = Literal["text", "latex"]
TABLE_ROWS = 16  # of a counterexample's law; the JSON holds them all
NAME_WIDTH = 40  # a longer name pushes its own remark aside, not everyone's


def render(
    report: Report, verbose: bool = False, proof: ProofStyle | None = None, *, strict: bool = False
) -> str:
    """The text has ANSI colours, which `click.echo` drops where they cannot be shown."""
    blocks = []
    for file, claims in groupby(report.claims, key=lambda claim: claim.file):
        named = [claim for claim in claims if not claim.in_notes]
        if named and not (verbose or proof):
            blocks.append("\n".join([bold(file), *_listing(named)]))
    for claim in report.claims:
        if verbose or (proof and claim.verdict != Verdict.SKIPPED):
            blocks.append(render_claim(claim, verbose, proof))
        else:
            blocks += [render_step(claim, step) for step in wording.noteworthy(claim, strict=strict)]
    blocks += filter(None, [suggestions.render(report)])
    blocks += map(render_error, report.errors)
    return "\n\n".join([*blocks, "\n".join([_summary(report, verbose), *map(plain, coverage.lines(report))])])


def render_claim(claim: ClaimResult, verbose: bool = False, proof: ProofStyle | None = None) -> str:
    """Every step of one claim."""
    blocks = [render_step(claim, step, verbose, proof) for step in claim.steps]
    if claim.conclusion and claim.verdict not in wording.FALSE:
        blocks.append(f"{badge(claim.conclusion.verdict)}  conclusion: {plain(claim.conclusion.reading)}")
    return "\n\n".join(blocks)


def render_step(
    claim: ClaimResult, step: StepResult, verbose: bool = False, proof: ProofStyle | None = None
) -> str:
    """A step's source, how it was read, and the evidence for its verdict."""
    lines = _heading(claim, step)
    lines += row("read as", breakable(step.reading))
    if verbose or (claim.in_notes and step.verdict in wording.FALSE):
        lines += row("given", listed(step.premises, "; "))
    lines += row("hints used", *step.hints)
    if step.counterexample:
        lines += render_example("false when", step.counterexample)
    elif step.proof:
        lines += _proof(step.proof, proof)
    elif step.verdict == Verdict.TESTED:
        lines += row("not proved", wording.headline(step)) + row("sizes", wording.sizes_tried(step))
        if step.tightest:
            lines += render_example("tightest", step.tightest)
    lines += row("because", step.reason) + row("true if", *step.true_if)
    lines += labelled("try", (_repair(step, repair) for repair in step.repairs))
    if step.undefined:
        lines += render_example("except when", step.undefined)
    lines += row("note", *step.notes)
    if step.counterexample and claim.conclusion:
        fate = wording.fate_of_conclusion(claim.conclusion)
        lines += row("conclusion", breakable(claim.conclusion.reading), fate)
    return "\n".join(lines)


def render_error(error: InputError) -> str:
    heading = joined(
        " ", style("error:", fg="red", bold=True), _location(error.span, ":"), plain(error.message)
    )
    source = quote(error.span, "red") if error.span.source.text else []
    return "\n".join([heading, *source])


def _heading(claim: ClaimResult, step: StepResult) -> list[str]:
    expectation, typed = wording.expectation(claim, step), step.span.source.text.strip()
    in_file = wording.is_file(step.span.source.name)
    if not in_file and len(claim.steps) == 1 and "\n" not in typed:
        return [joined("  ", badge(step.verdict), plain(typed), dim(expectation))]
    name = claim.name if in_file and not claim.in_notes else ""
    about = joined(", ", name, wording.place_in_chain(claim, step), expectation)
    heading = joined("  ", badge(step.verdict), plain(about), _location(step.span) if in_file else "")
    return [heading, *quote(step.span, COLOURS[step.verdict])]


def _repair(step: StepResult, repair: Repair) -> str:
    remark = f"   ({repair.kind}; {repair.verdict})"
    return changed(step.reading, repair.reading, TEXT_WIDTH - len(remark)) + dim(remark)


def _location(span: Span, suffix: str = "") -> str:
    """As editors and terminals link to it."""
    return "" if span == NOWHERE else dim(f"{span.source.name}:{span.line}:{span.column}{suffix}")


def _listing(claims: list[ClaimResult]) -> list[str]:
    verdict_width = max(len(claim.verdict) for claim in claims)
    name_width = min(NAME_WIDTH, max(len(claim.name) for claim in claims))
    lines = []
    for claim in claims:
        remark = joined("; ", _remark(claim), *wording.caveats(claim))
        name = f"{plain(claim.name):{name_width}}  {dim(remark)}" if remark else plain(claim.name)
        lines.append(f"  {badge(claim.verdict, verdict_width)}  {name}")
    return lines


def _remark(claim: ClaimResult) -> str:
    deciding = [step for step in claim.steps if step.verdict == claim.verdict]
    step = deciding[0]
    if claim.verdict == Verdict.TESTED and claim.ok:
        proved = len(claim.steps) - len(deciding)
        models = wording.headline(min(deciding, key=lambda step: step.models))
        return f"{proved} of {len(claim.steps)} steps proved; else {models}" if proved else models
    place = wording.place_in_chain(claim, step) if claim.verdict != Verdict.PROVED else ""
    return joined(", ", place, wording.expectation(claim, step))


def render_example(label: str, example: Example) -> list[str]:
    left, right = wording.sides(example)
    return render_model(label, example) + row("left side", left) + row("right side", right)


def render_model(label: str, example: Example) -> list[str]:
    facts = [
        listed(example.words.split(", ")),
        listed(wording.assignments(example.sizes) + wording.assignments(example.values)),
    ]
    law = ["the joint law is"] if example.outcomes and not any(facts) else []
    lines = row(label, *facts, *law)
    if example.outcomes:
        drawn = table([*example.variables, "Pr"], example.outcomes[:TABLE_ROWS])
        if (hidden := len(example.outcomes) - TABLE_ROWS) > 0:
            drawn.append(dim(f" and {wording.counted(hidden, 'more outcome')}"))
        lines += [" " * (2 + LABEL_WIDTH) + line for line in drawn]
    return lines + row("at", listed(wording.assignments(example.at)))


def _proof(proof: Proof, shown: ProofStyle | None) -> list[str]:
    lines = row("by", proof.method) + row("using", *proof.used) + row("not using", *proof.unused)
    lines += row("lemmas", ", ".join(proof.lemmas))
    if shown == "latex":
        return [*lines, "", *map(plain, proof.latex.splitlines())]
    return lines + row("proof", *proof.lines) if shown else lines


def _summary(report: Report, verbose: bool) -> str:
    tally = wording.tally(report)
    counts = ", ".join(style(f"{count:,} {verdict}", fg=COLOURS[verdict]) for verdict, count in tally.items())
    total = f"{wording.counted(len(report.claims), 'claim')}: {counts}."
    outcome = wording.outcome(report)
    skips_quietly = any(claim.in_notes and claim.verdict == Verdict.SKIPPED for claim in report.claims)
    hint = "Add -v to see what was skipped, and why." if skips_quietly and not verbose else ""
    return joined(" ", total if tally else "No claims were checked.", outcome and bold(outcome), dim(hint))
