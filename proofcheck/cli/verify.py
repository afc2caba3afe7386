"""`proofcheck verify`: re-check the proofs and counterexamples of a saved report, with the kernel alone."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

from proofcheck.cli.output import show
from proofcheck.kernel import storage
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation.reading import parse_json, read_source
from proofcheck.report.json import VERSION
from proofcheck.report.terminal import badge, plain, row
from proofcheck.report.text import render_error
from proofcheck.results import Verdict
from proofcheck.source import InputError, LimitError

BACKED = (Verdict.PROVED, Verdict.REFUTED, Verdict.CONDITIONAL)  # the verdicts that come with evidence


class Entry(NamedTuple):
    verdict: Verdict
    premises: list[str]
    reading: str
    step: dict[str, Any]


@click.command()
@click.argument(
    "reports", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@click.option("-v", "--verbose", is_flag=True, help="Show each step that is confirmed, with its premises.")
def verify(reports: tuple[Path, ...], verbose: bool) -> None:
    """Re-check the proofs and counterexamples that `check --format json` saved. No solver or search runs.

    The exit status is 2 if a report cannot be read; else 1 if the kernel rejects anything; else 0.
    """
    entries = [entry for path in reports for entry in _read(path)]
    backed = [entry for entry in entries if entry.verdict in BACKED]
    rejected = 0
    for entry in backed:
        try:
            heading, findings = badge(entry.verdict), _confirm(entry)
        except Rejected as error:
            rejected += 1
            heading, findings = click.style("! rejected", fg="red", bold=True), row("because", str(error))
        else:
            if not verbose:
                continue
        premises = [line for premise in entry.premises for line in premise.splitlines()]
        show("\n".join([f"{heading}  {plain(entry.reading)}", *row("given", *premises), *findings]))
    others = f", {len(entries) - len(backed)} with nothing to verify" * (len(backed) < len(entries))
    show(f"{len(backed) - rejected} confirmed, {rejected} rejected{others}")
    raise SystemExit(int(rejected > 0))


def _read(path: Path) -> list[Entry]:
    try:
        report = parse_json(read_source(path))
        if report["version"] != VERSION:
            raise click.UsageError(
                f"{path} is in version {report['version']!r} of the format, not {VERSION}."
            )
        return list(_entries(report))
    except InputError as error:
        click.echo(render_error(error), err=True)
        raise SystemExit(2) from None
    except (LookupError, RecursionError, TypeError, ValueError) as error:
        raise click.UsageError(
            f"{path} is not a report from `proofcheck check --format json`: {error!r}."
        ) from error


def _entries(report: Any) -> Iterator[Entry]:
    for claim in report["claims"]:
        verdicts = [Verdict(step["verdict"]) for step in claim["steps"]]
        if claim["verdict"] != min(verdicts, key=list(Verdict).index):
            raise ValueError(f"the verdict on the claim {claim['name']} is not that of its steps")
        for step in filter(None, [*claim["steps"], claim["conclusion"]]):
            premises = list(map(str, step.get("premises", claim["premises"])))
            yield Entry(Verdict(step["verdict"]), premises, str(step["reading"]), step)


def _confirm(entry: Entry) -> list[str]:
    """The lines that say what the kernel found."""
    text = "\n".join([*entry.premises, entry.reading])
    try:
        if entry.verdict == Verdict.PROVED:
            theorem = storage.restore(entry.step["proof"]["certificate"], text)
            return row("lemmas", ", ".join(theorem.grounds.lemmas))
        # Imported here, with numpy: most proofs need no model.
        from proofcheck.kernel.counterexample import refute

        refutation = refute(storage.goal_of(text), storage.decode(entry.step["counterexample"]["model"]))
    except (InputError, LimitError) as error:
        raise Rejected(str(error)) from error
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
        raise Rejected(f"the evidence is missing or malformed: {error!r}") from error
    if refutation is None:
        raise Rejected("the model does not both meet the assumptions and violate the step")
    return row("left", str(refutation.point.lhs)) + row("right", str(refutation.point.rhs))
