"""`proofcheck verify`: re-check the proofs and counterexamples of a saved report, with the kernel alone."""

import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from proofcheck.cli.output import ending_on_errors, show
from proofcheck.cli.parameters import FILE, budget_option
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation.reading import parse_json, read_source, write_text
from proofcheck.options import Options
from proofcheck.report.json import VERSION
from proofcheck.report.terminal import badge, plain, row
from proofcheck.report.verification import Inconsistent, SavedStep, Unproved, confirm, saved_steps

if TYPE_CHECKING:
    from proofcheck.report.migration import Migration


@click.command()
@click.argument(
    "reports", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("-v", "--verbose", is_flag=True, help="Show each step that is confirmed, with its premises.")
@click.option("--save", type=FILE, help="Write the report here, with today's certificates for any old ones.")
@budget_option
def verify(reports: tuple[Path, ...], verbose: bool, save: Path | None, budget: float | None) -> None:
    """Re-check the proofs and counterexamples that `check --format json` saved. No solver or search runs,
    unless a step has a certificate of version 1: such a step is proved again.

    The exit status is 2 if a report cannot be read or contradicts itself; else 1 if a step is rejected or
    is not proved again; else 0.
    """
    if save and len(reports) > 1:
        raise click.UsageError("--save takes one report at a time.")
    read = list(map(_read, reports))
    steps = [step for _, saved in read for step in saved]
    migration, outdated = None, sum(step.is_outdated for step in steps)
    if outdated:
        from proofcheck.report.migration import Migration

        migration = Migration(Options(budget=budget))
    counts = Counter(confirmed=0, rejected=0)
    counts.update(_verify(step, migration, verbose) for step in steps)
    show(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    if outdated:
        renewed = outdated - sum(step.is_outdated for step in steps)
        advice = "" if save or not renewed else " Keep the new ones with --save FILE."
        show(f"Certificates of version 1: {renewed} of {outdated} proved again.{advice}")
    if save:
        with ending_on_errors():
            write_text(save, json.dumps(read[0][0], ensure_ascii=False) + "\n")
    raise SystemExit(int(counts["rejected"] + counts["not proved again"] > 0))


def _verify(step: SavedStep, migration: "Migration | None", verbose: bool) -> str:
    """How the step is counted."""
    try:
        if migration and step.is_outdated:
            migration.renew(step)
        found = confirm(step)
    except (Rejected, Unproved) as error:
        outcome = "rejected" if isinstance(error, Rejected) else "not proved again"
        _show(step, click.style(f"! {outcome}", fg="red", bold=True), {"because": str(error)})
        return outcome
    if found and verbose:
        _show(step, badge(step.verdict), found)
    return "confirmed" if found else "with nothing to verify"


def _show(step: SavedStep, heading: str, found: dict[str, str]) -> None:
    premises = [line for premise in step.premises for line in premise.splitlines()]
    rows = [line for label, text in found.items() for line in row(label, text)]
    show("\n".join([f"{heading}  {plain(step.reading)}", *row("given", *premises), *rows]))


def _read(path: Path) -> tuple[Any, list[SavedStep]]:
    try:
        with ending_on_errors():
            report = parse_json(read_source(path))
        if report["version"] != VERSION:
            raise click.UsageError(
                f"{path} is in version {report['version']!r} of the format, not {VERSION}."
            )
        return report, saved_steps(report)
    except Inconsistent as error:
        click.echo(plain(f"error: {path} contradicts itself: {error}"), err=True)
        raise SystemExit(2) from None
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise click.UsageError(
            f"{path} is not a report from `proofcheck check --format json`: {error!r}."
        ) from error
