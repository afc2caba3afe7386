"""Which files may be read, and so quoted in a report.

A repository may be a stranger's. Its links, imports and inputs must not bring the user's own files into a
report that is then published, as `notes.claims -> ../private.env` would.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_MARKS = (".git", ".hg", ".jj", ".svn")  # of a repository's root
_named: ContextVar[tuple[Path, ...]] = ContextVar("named", default=(Path(__file__).resolve().parent,))


def may_read(path: Path, origin: Path | None = None) -> bool:
    """`origin` is the file whose text leads to `path`. There is none if the user gave the path."""
    return not refusal(path, origin)


def refusal(path: Path, origin: Path | None = None) -> str:
    """Why a file may not be read, or nothing if it may."""
    target = real(path)
    root = repository(origin) if origin else None
    if origin and root and not any(map(target.is_relative_to, (root, real(origin), *_named.get()))):
        return "it lies outside the repository that asks for it, and you have not named it"
    if path.suffix and path.suffix.lower() != target.suffix.lower():
        # What is hidden is the user's even inside a repository: `.git/config` may hold a token.
        home = repository(path) or real(path.parent)
        if not target.is_relative_to(home) or any(part[0] == "." for part in target.relative_to(home).parts):
            return "it is a link to a file of another kind, which must be given by its own name"
    return ""


def repository(path: Path) -> Path | None:
    """The root of the nearest repository that holds a file or a folder."""
    folder = real(path if os.path.isdir(path) else path.parent)  # noqa: PTH112  (it never raises)
    above = (folder, *folder.parents)
    return next((each for each in above if any(os.path.lexists(each / mark) for mark in _MARKS)), None)


def real(path: Path | str) -> Path:
    """With every link followed. `Path.resolve` raises on a loop of them."""
    return Path(os.path.realpath(path))


@contextmanager
def naming(paths: Iterable[Path]) -> Iterator[None]:
    """The user has named these files and folders, so they may be read wherever they lie."""
    token = _named.set((*_named.get(), *map(real, paths)))
    try:
        yield
    finally:
        _named.reset(token)
