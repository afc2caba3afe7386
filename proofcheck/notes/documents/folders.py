"""Where to look for the files that a document leans on, when it does not say or is wrong."""

import os
import re
import stat
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from proofcheck.confinement import real, repository

MAX_LEVELS_UP = 3  # outside a repository, as from `parts/one/sections/first.tex`
MAX_FOLDERS = 2_000  # searched for one document; a course's repository has a few hundred

_SHARED = re.compile(
    r"(?:^|[-_])(?:(?:la)?tex|texmf|sty|styles?|cls|class(?:es)?|packages|macros?|preambles?|headers?|includes?"
    r"|inc|common|shared|lib|templates?|config|setup|assets|resources|support)(?:$|[-_])",
    re.IGNORECASE,
)


class Listing(NamedTuple):
    files: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()


def listing(folder: Path) -> Listing:
    """Less what is hidden, installed, or a link to a folder."""
    try:
        status = folder.stat()
        return _listing(folder.absolute(), status.st_mtime_ns, status.st_size)
    except (OSError, ValueError):
        return Listing()


@lru_cache(maxsize=2 * MAX_FOLDERS)
def _listing(folder: Path, *_version: int) -> Listing:
    with os.scandir(folder) as found:
        entries = sorted((each.name, each.is_dir(follow_symlinks=False)) for each in found)
    entries = [each for each in entries if each[0][0] != "." and each[0] != "node_modules"]
    if ("pyvenv.cfg", False) in entries:
        return Listing()
    return Listing(
        *(tuple(name for name, is_folder in entries if is_folder == kind) for kind in (False, True))
    )


def above(file: Path) -> list[Path]:
    """A file's folder and those that hold it, nearest first, as far as its project may reach."""
    root, folders = repository(file.parent), [file.parent]
    while (here := real(folders[-1])) not in (root, here.parent) and (root or len(folders) <= MAX_LEVELS_UP):
        if not root and here.parent.exists() and here.parent.stat().st_mode & stat.S_ISVTX:
            break  # a folder such as /tmp is everyone's
        folders.append(Path(os.path.normpath(folders[-1] / "..")))
    return folders


def beside(folder: Path) -> list[Path]:
    """A folder, and those in it whose names say that they hold what documents share."""
    shared = [folder / name for name in listing(folder).folders if _SHARED.search(name)]
    return [folder, *islice(_below(shared), MAX_FOLDERS)]


def around(file: Path) -> list[Path]:
    """The folders of a file's project, nearest first: all those of its repository, if it has one."""
    holders = above(file)
    folders = dict.fromkeys(each for folder in holders for each in beside(folder))
    if repository(file.parent):
        folders |= dict.fromkeys(islice(_below(holders), MAX_FOLDERS))
    return list(folders)


def _below(folders: list[Path]) -> Iterator[Path]:
    queue, seen = deque(folders), set[str]()
    while queue:
        folder = queue.popleft()
        if (name := os.path.abspath(folder)) not in seen:  # noqa: PTH100  (`..` must cancel)
            seen.add(name)
            yield folder
            queue += (folder / name for name in listing(folder).folders)
