"""`proofcheck watch`."""

import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofcheck.cli.output import progress_line, show
from proofcheck.options import Options

if TYPE_CHECKING:
    from proofcheck.results import Report

SETTLE_MS = 20  # an editor's save is several events, close together
WAKE_MS = 100  # how soon after the watch is set up the first check starts


@click.command(no_args_is_help=True)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Seed of the search.")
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
    """One at once, and one after each save. Folders are watched, since editors save by renaming."""
    import watchfiles

    from proofcheck.cache import Cache
    from proofcheck.notation.reading import noting_reads
    from proofcheck.runner import check_paths
    from proofcheck.runner.inputs import SUFFIXES, find_folders

    def folders() -> set[Path]:
        named = (folder.resolve() for path in paths for folder in find_folders(path))
        return set(filter(Path.is_dir, {*named, *(file.parent for file in read)}))

    def matters(_: object, name: str) -> bool:
        path = Path(name)
        is_input = path.suffix.lower() in (*SUFFIXES, ".sty", ".toml") and not path.name.startswith(".")
        return is_input or path in read or path.is_dir()

    read = {path.resolve() for path in paths if not path.is_dir()}
    last = None
    with Cache() as cache:
        while watched := folders():
            saves = watchfiles.watch(
                *watched,
                watch_filter=matters,
                recursive=False,
                step=SETTLE_MS,
                rust_timeout=WAKE_MS,
                yield_on_timeout=True,
            )
            # Each new watch begins with a check, so that no save can fall between two watches.
            for number, saved in enumerate(saves):
                if saved or not number:
                    with noting_reads(read), progress_line() as progress:
                        report = check_paths(paths, options, cache=cache, progress=progress, parallel=True)
                    before, last = last, (report.claims, list(map(str, report.errors)))
                    if saved or last != before:
                        yield report
                    if folders() != watched:
                        break
