"""Standard output and the progress line, for every command."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import TextIOWrapper

import click

from proofcheck.report.terminal import dim
from proofcheck.report.text import render_error
from proofcheck.source import InputError

QUIET_SECONDS = 0.5  # a shorter run shows no progress, which would only flicker
BAR_WIDTH = 20
CLEAR_LINE = "\r\x1b[K"


def show(text: str) -> None:
    """Print in UTF-8 whatever the locale, with colour only on a terminal that has not asked for none."""
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    click.echo(text, color=False if os.environ.get("NO_COLOR") else None)


def show_errors(errors: Sequence[InputError]) -> None:
    """On standard error, beside output that is meant to be saved. If there are any, the run ends."""
    if errors:
        colour = False if os.environ.get("NO_COLOR") else None
        click.echo("\n\n".join(map(render_error, errors)), err=True, color=colour)
        raise SystemExit(2)


@contextmanager
def ending_on_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        show_errors([error])


@contextmanager
def progress_line() -> Iterator[Callable[[int, int, str], None] | None]:
    """A function of (done, total, label) that keeps one line up to date, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    started = time.monotonic()

    def update(done: int, total: int, label: str) -> None:
        if time.monotonic() - started > QUIET_SECONDS:
            bar = ("━" * (BAR_WIDTH * done // max(total, 1))).ljust(BAR_WIDTH, "·")
            line = f"{bar} {done}/{total}  {label}"[: shutil.get_terminal_size().columns - 1]
            click.echo(CLEAR_LINE + dim(line), nl=False, err=True)

    try:
        yield update
    finally:
        click.echo(CLEAR_LINE, nl=False, err=True)
