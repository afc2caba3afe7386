"""An exercise in the terminal: its question, its hints and its answer."""

from collections.abc import Iterator

from click import style

from proofcheck.notation import to_text
from proofcheck.notation.tree import Claim, Step
from proofcheck.report import text, wording
from proofcheck.report.terminal import bold, breakable, dim, plain, row
from proofcheck.results import Verdict
from proofcheck.teaching.exercises import Exercise

GENERAL_ADVICE = (
    "Try the smallest cases: a constant, two equal variables, two independent ones, a lopsided coin."
)
ALIGNED_WIDTH = 28  # a longer first side gets a line of its own
REASON_COLUMN = 64  # reasons line up no further right than this


def render_question(exercise: Exercise, number: int) -> str:
    claim = exercise.claim
    premises = [line for premise in claim.premises for line in to_text(premise).splitlines()]
    heading = f"\n{bold(f'{number}. {exercise.title}')}  {dim(exercise.difficulty)}"
    return "\n".join([heading, *(f"     {dim(line)}" for line in premises), "", *_chain(claim)])


def _chain(claim: Claim) -> list[str]:
    is_single = len(claim.steps) == 1
    lines = [f"     {plain(to_text(claim.steps[0].formula))}"] if is_single else _numbered(claim.steps)
    if claim.over:
        lines.append(f"     for {plain(', '.join(map(to_text, claim.over)))}")
    return lines


def _numbered(steps: tuple[Step, ...]) -> list[str]:
    """A line for each step, with the relations under each other, and the reasons too."""
    lines, lead = [], to_text(steps[0].formula.args[0])
    if len(lead) > ALIGNED_WIDTH:
        lines, lead = [f"     {plain(lead)}"], " "
    sign_width = max(len(step.formula.operator) for step in steps)
    rights = [f"{step.formula.operator:>{sign_width}} {to_text(step.formula.args[-1])}" for step in steps]
    width = min(REASON_COLUMN - len(lead), max(map(len, rights)))
    for number, (step, right) in enumerate(zip(steps, rights, strict=True), 1):
        left = lead if number == 1 else " " * len(lead)
        shown = f"{right:{width}}   {dim(f'by {step.reason}')}" if step.reason else right
        lines.append(f"{bold(f'({number})'.rjust(4))} {left} {shown}")
    return lines


def hints(exercise: Exercise) -> Iterator[str]:
    """From general to particular. A single statement's hint must not tell whether it is true."""
    if exercise.is_statement:
        yield _hint(GENERAL_ADVICE)
        return
    conclusion = exercise.result.conclusion
    if exercise.kind:
        yield _hint(f"The kind of slip: {exercise.kind}.")
    if conclusion and conclusion.verdict in (Verdict.PROVED, Verdict.TESTED):
        yield _hint("The conclusion is true, so check each step by itself.")
    if example := exercise.result.steps[exercise.key[0] - 1].counterexample:
        yield _hint("Work out each line in this case.", *text.render_model("", example))
    sound = [str(n) for n in range(1, len(exercise.claim.steps) + 1) if n not in exercise.key]
    if cleared := sound[::2]:
        yield _hint(f"You can trust {'steps' if len(cleared) > 1 else 'step'} {', '.join(cleared)}.")


def _hint(sentence: str, *lines: str) -> str:
    return "\n".join([*row("hint", sentence), *lines])


def render_answer(exercise: Exercise, right: bool) -> str:
    praise = style(f"{wording.MARKS[Verdict.PROVED]} Right. ", fg="green", bold=True) if right else ""
    lines = [f"\n{praise}{bold(exercise.answer)}", *row("why", exercise.lesson)]
    if proof := exercise.proof:
        lines += row("by", proof.method) + row("proof", *proof.lines)
    for number in exercise.key:
        step = exercise.result.steps[number - 1]
        if step.counterexample:
            lines += row(f"step {number}", breakable(step.reading))
            lines += text.render_example("false when", step.counterexample)
        for correction in exercise.corrections:
            if correction.step == number:
                lines += row(correction.verb, breakable(correction.formula))
    return "\n".join(lines)
