"""The other files that a LaTeX document leads to. Only document and macro files are ever opened."""

import re
from collections.abc import Iterable
from pathlib import Path

from proofcheck.notation import read_source
from proofcheck.source import InputError, Source

TEX_SUFFIXES = (".tex", ".ltx", ".latex")
MACRO_SUFFIXES = (".sty", ".cls")
MAX_LEVELS_UP = 2  # folders between a chapter and its main file, as in `parts/one/chapter.tex`

_CLASS = re.compile(r"^[^%\n]*\\documentclass(?![^\n]*\{subfiles\})", re.MULTILINE)
_NAMED_ROOT = re.compile(r"%\s*!\s*TeX\s+root\s*=\s*(\S.*)|\\documentclass\[([^]\n]+)\]\{subfiles\}", re.I)
_INPUT = re.compile(r"\\(?:input|include|subfile|(?:sub)?import\{([^{}\n]*)\})\s*\{([^{}\n]+)\}")


def find(name: str, folders: Iterable[Path], suffix: str = ".tex") -> Path | None:
    if not name.endswith(TEX_SUFFIXES + MACRO_SUFFIXES):
        name += suffix
    return next((folder / name for folder in folders if _is_file(folder / name)), None)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file() and path.resolve().suffix in TEX_SUFFIXES + MACRO_SUFFIXES
    except (OSError, ValueError, RuntimeError):  # a name that no file can have
        return False


def _text(path: Path) -> str:
    try:
        return read_source(path).text
    except InputError:  # reported if the document turns out to need the file
        return ""


def main_file(source: Source) -> Path | None:
    """The document that `source` is a part of, if it is not a whole one."""
    path = Path(source.name)
    if _CLASS.search(source.text):
        return None
    named = _NAMED_ROOT.search(source.text)
    if named and (root := find((named[1] or named[2]).strip(), [path.parent])):
        return root
    folder = path.parent
    for _ in range(MAX_LEVELS_UP + 1):
        for candidate in filter(_is_file, sorted(folder.glob("*.tex"))):
            if _CLASS.search(_text(candidate)) and path.resolve() in parts(candidate):
                return candidate
        folder = folder.parent if folder.name not in ("", "..") else folder / ".."
    return None


def is_unchanged(source: Source) -> bool:
    return _text(Path(source.name)) == source.text


def parts(start: Path, root: Path | None = None) -> set[Path]:
    """The files that `start` inputs, directly or not. TeX looks for them beside the main file, `root`."""
    seen, stack, root = set[Path](), [start], root or start
    while stack:
        path = stack.pop()
        for folder, name in _INPUT.findall(_text(path)):
            part = find(name.strip(), [root.parent / folder, path.parent / folder])
            if part and part.resolve() not in seen:
                seen.add(part.resolve())
                stack.append(part)
    return seen
