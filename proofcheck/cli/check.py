"""`proofcheck check`."""

import os
import re
from contextlib import nullcontext
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import click

from proofcheck.cli.output import progress_line, show
from proofcheck.cli.parameters import FILE, budget_option, seed_option
from proofcheck.options import Options
from proofcheck.report import text
from proofcheck.results import Report, Verdict
from proofcheck.source import NOWHERE, InputError, Source

PROOF_STYLES = ("text", "latex")
RELATION = re.compile("[=<>≤≥]")
STANDARD_INPUT = Path("-")
FORMATS = ("text", "json", "html", "sarif", "github", "lines")  # each is a module of `report`


class Check(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A bare `--proof` must not take the file after it for its style."""
        pairs = zip(args, [*args, ""][1:], strict=True)
        bare = [arg + "=text" * (arg == "--proof" and after not in PROOF_STYLES) for arg, after in pairs]
        return super().parse_args(ctx, bare)


@click.command(cls=Check, no_args_is_help=True)
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@click.option("-c", "--claim", metavar="TEXT", help="Check this claim, in the notation or in LaTeX.")
@click.option(
    "--assume", metavar="TEXT", multiple=True, help="A hypothesis or declaration for -c. Repeatable."
)
@click.option("--format", "format_", type=click.Choice(FORMATS), default="text", help="How to report.")
@click.option("-v", "--verbose", is_flag=True, help="Show every step, with its evidence.")
@click.option("--strict", is_flag=True, help="Also list the steps of notes that are false as they were read.")
@click.option(
    "--proof", type=click.Choice(PROOF_STYLES), help="Print the proofs, as text if no style is named."
)
@seed_option
@budget_option
@click.option("--no-cache", is_flag=True, help="Neither read nor store earlier results.")
@click.option("--baseline", type=FILE, help="Let the failures that this file lists pass.")
@click.option("--write-baseline", type=FILE, help="List today's failures in this file.")
def check(
    paths: tuple[Path, ...],
    claim: str | None,
    assume: tuple[str, ...],
    format_: str,
    verbose: bool,
    strict: bool,
    proof: text.ProofStyle | None,
    seed: int,
    budget: float | None,
    no_cache: bool,
    baseline: Path | None,
    write_baseline: Path | None,
) -> None:
    """Check claims files, notes, folders of them, or one claim. A lone `-` reads claims from a pipe.

    The exit status is 2 if some input cannot be read; else 1 if a step is unexpectedly refuted, an
    `expect` is not met, or a claim outside notes is skipped; else 0.
    """
    if bool(paths) == (claim is not None):
        raise click.UsageError("Give either files and folders, or one claim with -c.")
    if assume and paths:
        raise click.UsageError("--assume goes with -c. In a file, write `assume` inside the claim.")
    if any(RELATION.search(str(path)) and not os.path.lexists(path) for path in paths):
        raise click.UsageError("That looks like a claim, not a file: put -c before it.")
    options = Options(seed=seed, budget=budget)
    report = _check_files(paths, options, no_cache) if claim is None else _check_text(claim, assume, options)
    if known := write_baseline or baseline:
        report = _with_baseline(report, known, write=bool(write_baseline))
    if format_ != "text":
        if rendered := import_module(f"proofcheck.report.{format_}").render(report):
            show(rendered)
    elif claim is None:
        show(text.render(report, verbose, proof, strict=strict))
    else:
        blocks = [text.render_claim(result, verbose, proof) for result in report.claims]
        show("\n\n".join([*blocks, *map(text.render_error, report.errors)]))
    raise SystemExit(report.exit_status)


def _check_text(claim: str, assume: tuple[str, ...], options: Options) -> Report:
    from proofcheck.api import read_claim
    from proofcheck.checker import check_claim

    try:
        parsed = read_claim(claim, assume)
        result = check_claim(parsed, options)
        if result.verdict == Verdict.REFUTED:
            from proofcheck.teaching.repairs import with_repairs

            result = with_repairs(parsed, result, options)
    except InputError as error:
        return Report((), (error,))
    except Exception as error:
        from proofcheck.runner.jobs import fault

        return Report((), (fault(error, NOWHERE),))
    return Report((result,))


def _check_files(paths: tuple[Path, ...], options: Options, no_cache: bool) -> Report:
    from proofcheck.cache import Cache
    from proofcheck.runner import check_paths, check_source

    if paths == (STANDARD_INPUT,):
        typed = click.open_file("-", encoding="utf-8-sig", errors="replace").read()
        return check_source(Source("<stdin>.claims", typed), options)
    with progress_line() as progress, nullcontext() if no_cache else Cache() as cache:
        return check_paths(paths, options, cache=cache, progress=progress, parallel=True)


def _with_baseline(report: Report, path: Path, write: bool) -> Report:
    from proofcheck.baseline import with_baseline, write_baseline

    try:
        if write:
            write_baseline(path, report)
    except InputError as error:
        return replace(report, errors=(*report.errors, error))
    return with_baseline(path, report)
