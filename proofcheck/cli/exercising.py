"""What `proofcheck quiz` does: finds the claims, then asks about them or writes a sheet."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NoReturn

import click

from proofcheck.cli.output import progress_line, show
from proofcheck.confinement import naming
from proofcheck.notation import parse_claims, read_source
from proofcheck.notation.reading import led_by
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.report import questions, text, wording
from proofcheck.report.terminal import bold, dim
from proofcheck.results import ClaimResult
from proofcheck.runner import check_paths
from proofcheck.source import InputError
from proofcheck.teaching.exercises import STARTER_SET, Exercise, exercises


def set_exercises(paths: Sequence[Path], count: int, seed: int, sheet: Path | None) -> None:
    options = Options(seed=seed)
    with naming(paths):
        claims = [claim for path in paths or (STARTER_SET,) for claim in _claims(path, options)]
    made = _usable(exercises(claims, options, count))
    if (first := next(made, None)) is None:
        _stop(InputError("no derivation here gives an exercise"))
    if sheet:
        _export(chain([first], made), min(count, len(claims)), seed, sheet)
    else:
        _play(chain([first], made), seed)


def _claims(path: Path, options: Options) -> Sequence[Claim | ClaimResult]:
    """Claims are taken as written, with their reasons. Notes are taken as the checker read them."""
    claims: Sequence[Claim | ClaimResult]
    if path.suffix.lower() == ".claims":
        try:
            with led_by(path):
                parsed = parse_claims(read_source(path))
        except InputError as error:
            _stop(error)
        claims, errors = parsed.claims, parsed.errors
    else:
        with progress_line() as progress:
            report = check_paths([path], options, progress=progress)
        claims = [
            each for each in report.claims if each.steps and each.verdict not in ("skipped", "conditional")
        ]
        errors = report.errors
    if errors:
        _stop(*errors)
    return claims


def _usable(attempts: Iterator[Exercise | InputError]) -> Iterator[Exercise]:
    for made in attempts:
        if isinstance(made, InputError):
            click.echo(dim(str(made)), err=True)
        else:
            yield made


def _stop(*errors: InputError) -> NoReturn:
    show("\n\n".join(map(text.render_error, errors)))
    raise SystemExit(2)


def outputs(sheet: Path) -> tuple[Path, Path]:
    """The sheet and its key."""
    return sheet, sheet.with_stem(f"{sheet.stem}-key")


def _export(made: Iterator[Exercise], total: int, seed: int, sheet: Path) -> None:
    from proofcheck.report import problem_set

    chosen = []
    with progress_line() as progress:
        for exercise in made:
            chosen.append(exercise)
            if progress:
                progress(len(chosen), total, exercise.title)
    files = outputs(sheet)
    for file, page in zip(files, problem_set.render(chosen, seed, sheet.suffix), strict=True):
        try:
            file.write_text(page, encoding="utf-8")
        except OSError as error:
            _stop(InputError(f"{file} cannot be written: {error.strerror}"))
    show(f"Wrote {wording.counted(len(chosen), 'exercise')} to {files[0]}, and the key to {files[1]}.")


def _play(made: Iterator[Exercise], seed: int) -> None:
    marks: list[bool] = []
    for number, exercise in enumerate(made, 1):
        show(questions.render_question(exercise, number))
        answer = _ask(exercise)
        if answer is None:
            break
        marks.append(answer == set(exercise.key or (0,)))
        show(questions.render_answer(exercise, marks[-1]))
    show(bold(f"\nYou found {sum(marks)} of {len(marks)}.") + f" For another set, add --seed {seed + 1}.")


def _ask(exercise: Exercise) -> set[int] | None:
    """The steps that the student calls false, with 0 for none. Empty to give up, and None to quit."""
    hints = questions.hints(exercise)
    steps = len(exercise.claim.steps)
    choices = "t(rue), f(alse)" if steps == 1 else f"1-{steps}"
    prompt = f"\n{exercise.question} [{choices}, h(int), s(how), q(uit)]"
    while True:
        try:
            reply = click.prompt(prompt, prompt_suffix=" ").strip().lower()
        except click.Abort:
            return None
        numbers = {int(digits) for digits in re.findall(r"\d{1,6}", reply)}
        if reply in ("q", "quit"):
            return None
        if reply in ("s", "show"):
            return set()
        if reply in ("h", "hint"):
            show(next(hints, "  There are no more hints."))
        elif steps == 1 and reply in ("t", "true", "f", "false"):
            return {int(reply.startswith("f"))}
        elif steps > 1 and numbers and numbers <= set(range(1, steps + 1)):
            if len(numbers) == len(exercise.key):
                return numbers
            show(f"  Name {wording.counted(len(exercise.key), 'step')}.")
