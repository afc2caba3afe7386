"""`proofcheck extract`."""

from pathlib import Path

import click

from proofcheck.cache import Cache
from proofcheck.cli.output import ending_on_errors, progress_line, show, show_errors
from proofcheck.notation import read_source
from proofcheck.options import Options
from proofcheck.proofreading import extraction
from proofcheck.proofreading.checked import Checked
from proofcheck.report.terminal import plain
from proofcheck.runner.inputs import is_notes
from proofcheck.source import InputError


@click.command(no_args_is_help=True)
@click.argument("file", type=click.Path(path_type=Path))
def extract(file: Path) -> None:
    """Print notes as a claims file. The steps that it cannot state are comments."""
    with ending_on_errors(), progress_line() as progress, Cache() as cache:
        if not is_notes(source := read_source(file)):
            raise InputError(f"expected notes in LaTeX, Markdown or a notebook, which {file} is not")
        checked = Checked(source, Options(), cache, progress)
        claims = extraction.extract(checked)
    show("\n".join(map(plain, claims.split("\n"))))
    show_errors(checked.errors)
