"""`proofcheck verify`: re-check the proofs and counterexamples of a saved report, with the kernel alone."""

from pathlib import Path

import click

from proofcheck.cli.output import show
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation.reading import parse_json, read_source
from proofcheck.report.json import VERSION
from proofcheck.report.terminal import badge, plain, row
from proofcheck.report.text import render_error
from proofcheck.report.verification import Inconsistent, SavedStep, confirm, saved_steps
from proofcheck.source import InputError


@click.command()
@click.argument(
    "reports", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("-v", "--verbose", is_flag=True, help="Show each step that is confirmed, with its premises.")
def verify(reports: tuple[Path, ...], verbose: bool) -> None:
    """Re-check the proofs and counterexamples that `check --format json` saved. No solver or search runs.

    The exit status is 2 if a report cannot be read or contradicts itself; else 1 if a step is rejected;
    else 0.
    """
    steps = [step for path in reports for step in _read(path)]
    confirmed = rejected = 0
    for step in steps:
        try:
            found = confirm(step)
        except Rejected as error:
            rejected += 1
            _show(step, click.style("! rejected", fg="red", bold=True), {"because": str(error)})
        else:
            confirmed += bool(found)
            if found and verbose:
                _show(step, badge(step.verdict), found)
    rest = len(steps) - confirmed - rejected
    show(f"{confirmed} confirmed, {rejected} rejected" + f", {rest} with nothing to verify" * bool(rest))
    raise SystemExit(int(rejected > 0))


def _show(step: SavedStep, heading: str, found: dict[str, str]) -> None:
    premises = [line for premise in step.premises for line in premise.splitlines()]
    rows = [line for label, text in found.items() for line in row(label, text)]
    show("\n".join([f"{heading}  {plain(step.reading)}", *row("given", *premises), *rows]))


def _read(path: Path) -> list[SavedStep]:
    try:
        report = parse_json(read_source(path))
        if report["version"] != VERSION:
            raise click.UsageError(
                f"{path} is in version {report['version']!r} of the format, not {VERSION}."
            )
        return saved_steps(report)
    except InputError as error:
        click.echo(render_error(error), err=True)
    except Inconsistent as error:
        click.echo(plain(f"error: {path} contradicts itself: {error}"), err=True)
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise click.UsageError(
            f"{path} is not a report from `proofcheck check --format json`: {error!r}."
        ) from error
    raise SystemExit(2)
