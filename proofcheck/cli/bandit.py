"""`proofcheck bandit`."""

from pathlib import Path

import click

from proofcheck.cli.output import progress_line, show
from proofcheck.report.text import render_error
from proofcheck.source import InputError


@click.command(no_args_is_help=True)
@click.argument("instance", type=click.Path(path_type=Path))
@click.option("--horizon", type=int, default=10, show_default=True, metavar="T", help="How many rounds.")
@click.option(
    "--after",
    type=(int, str),
    multiple=True,
    metavar="ACTION LOSS",
    help="Start from the posterior after this observation. Repeatable.",
)
@click.option(
    "--format", "format_", type=click.Choice(["text", "json", "html"]), default="text", help="How to report."
)
@click.option("--runs", type=int, metavar="N", help="Histories to follow in rounds that are simulated.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Seed of the simulation.")
def bandit(
    instance: Path,
    horizon: int,
    after: tuple[tuple[int, str], ...],
    format_: str,
    runs: int | None,
    seed: int,
) -> None:
    """Analyse Thompson sampling on a finite Bayesian bandit.

    \b
    INSTANCE is a JSON file such as
      {"prior": ["1/3", "2/3"], "means": [[0, 1], [0.5, 0]]}
    with a row of Bernoulli mean losses for each parameter.
    """
    from proofcheck.bandits import analyse, read_bandit, report
    from proofcheck.bandits.reading import parse_number

    try:
        problem = read_bandit(instance)
        for action, loss in after:
            problem = problem.after(action, parse_number(loss, "the loss in --after"))
        with progress_line() as progress:
            analysis = analyse(problem, horizon, runs=runs, seed=seed, progress=progress)
    except InputError as error:
        click.echo(render_error(error), err=True)
        raise SystemExit(2) from None
    show({"text": report.as_text, "json": report.as_json, "html": report.as_html}[format_](analysis))
