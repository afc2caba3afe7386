"""`proofcheck examples`."""

import shutil
from importlib.metadata import distribution
from pathlib import Path

import click

from proofcheck.cli.output import show


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default="proofcheck-examples")
def examples(folder: Path) -> None:
    """Copy the manual, its examples and the lecture to a new folder.

    The manual's commands run from there as they do in a clone.
    """
    if folder.exists():
        raise click.BadParameter(f"{folder} exists already: name a new folder", param_hint="FOLDER")
    installed = distribution("proofcheck-notes").locate_file("proofcheck_examples")
    shutil.copytree(str(installed), folder, ignore=shutil.ignore_patterns("__pycache__"))
    show(f"Wrote {folder}. In that folder, read docs/tutorial.md, or run `proofcheck check properties`.")
