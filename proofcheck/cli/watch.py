"""`proofcheck watch`."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofcheck.cli.output import progress_line, show
from proofcheck.cli.parameters import seed_option
from proofcheck.options import Options

if TYPE_CHECKING:
    from proofcheck.results import Report

SETTLE_MS = 20  # an editor's save is several events, close together
WAKE_MS = 100  # how soon after the watch is set up the first check starts


@click.command(no_args_is_help=True)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@seed_option
def watch(paths: tuple[Path, ...], seed: int) -> None:
    """Check again at every save, and show what broke or was mended. Ctrl-C ends it."""
    from proofcheck.report import text, wording
    from proofcheck.report.changes import Changes
    from proofcheck.report.terminal import dim

    changes = Changes()
    with suppress(KeyboardInterrupt):
        for number, report in enumerate(_reports(paths, Options(seed=seed))):
            news = changes.update(report)
            state = wording.outcome(report) or "Nothing to look at."
            status = dim(f"{time.strftime('%X')}  {state} Watching for changes.")
            show("\n\n".join([*(news if number else [text.render(report)]), status]) + "\n")


def _reports(paths: tuple[Path, ...], options: Options) -> Iterator["Report"]:
    """One at once, and one after each save."""
    from proofcheck.cache import Cache
    from proofcheck.notation.reading import noting_reads
    from proofcheck.runner import check_paths

    read: set[Path] = set()
    last = None
    with Cache() as cache:
        for changed in _changes(paths, read):
            with noting_reads(read), progress_line() as progress:
                report = check_paths(paths, options, cache=cache, progress=progress, parallel=True)
            before, last = last, (report.claims, list(map(str, report.errors)))
            if changed & read or last != before:
                yield report


def _changes(paths: tuple[Path, ...], read: set[Path]) -> Iterator[set[Path]]:
    """What has changed, each time that a check is due. `read` grows with the files that checks look for.

    Folders are watched, since editors save by renaming. So are all above them, to see one come or go.
    """
    import watchfiles

    from proofcheck.confinement import real
    from proofcheck.runner.inputs import SUFFIXES, find_folders

    def surroundings() -> tuple[set[Path], set[Path]]:
        """The folders that are searched, and all that are on the way to a file, even if they are missing."""
        searched = {real(folder) for path in paths for folder in find_folders(path)}
        named = {real(path.parent) / path.name for path in paths}
        return searched, {*searched, *named, *(up for path in searched | named | read for up in path.parents)}

    def matters(_: object, name: str) -> bool:
        path = Path(name)
        is_input = path.suffix.lower() in (*SUFFIXES, ".sty", ".cls") and not path.name.startswith(".")
        return is_input or path in read or path in ways or (path.parent in searched and path.is_dir())

    while True:
        searched, ways = surroundings()
        saves = watchfiles.watch(
            *(folders := set(filter(os.path.isdir, ways))),
            watch_filter=matters,
            recursive=False,
            step=SETTLE_MS,
            rust_timeout=WAKE_MS,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        with suppress(FileNotFoundError), closing(saves):  # a folder may go while its watch is set up
            # Each new watch begins with a check, so that no save can fall between two watches.
            for number, saved in enumerate(saves):
                if (changed := {Path(name) for _, name in saved}) or not number:
                    yield changed
                    # A watch stays with a folder that is moved away, and does not pass to its successor.
                    if changed & folders or set(filter(os.path.isdir, surroundings()[1])) != folders:
                        break
