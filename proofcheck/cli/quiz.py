"""`proofcheck quiz`."""

from pathlib import Path

import click


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option(
    "-n", "--count", type=click.IntRange(min=1), default=10, metavar="N", help="At most N exercises."
)
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Which set to make.")
@click.option(
    "--export",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="Write a sheet to this .tex or .html file, and its key beside it.",
)
def quiz(paths: tuple[Path, ...], count: int, seed: int, export: Path | None) -> None:
    """Find the error in a derivation, or export a problem set.

    Exercises come from the claims files, notes and folders that are named: a false derivation is set as
    it stands, and a correct one gets a slip. With no file, they are classic fallacies.
    """
    from proofcheck.cli.exercising import outputs, set_exercises

    if export and export.suffix not in (".tex", ".html"):
        raise click.BadParameter("expected a name that ends in .tex or .html", param_hint="--export")
    if export and {file.resolve() for file in outputs(export)} & {path.resolve() for path in paths}:
        raise click.BadParameter("this would overwrite the file to be read", param_hint="--export")
    set_exercises(paths, count, seed, export)
