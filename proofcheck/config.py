"""A project's settings for its notes, from `proofcheck.toml` or `[tool.proofcheck]` in `pyproject.toml`."""

import os
import re
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from proofcheck.confinement import real, repository
from proofcheck.notation.reading import is_file, led_by, read_source
from proofcheck.source import NOWHERE, InputError, Source, Span

SUFFIXES = (".tex", ".ltx", ".latex", ".md", ".markdown", ".qmd", ".rmd", ".myst", ".ipynb")  # of notes

# Each key that holds lines, and the word that a comment would put before each of them.
_LINES = {
    "import": 'import "{}"',
    "using": "using {}",
    "base": "base {}",
    "declare": "{}",
    "assume": "assume {}",
}
_KEYS = (*_LINES, "symbols", "ignore", "macros", "exclude")


@dataclass(frozen=True)
class Config:
    comments: tuple[tuple[str, Span], ...] = ()  # as if each opened every document, after `proofcheck:`
    macros: str = ""  # TeX definitions
    exclude: tuple[str, ...] = ()
    span: Span = NOWHERE

    def excludes(self, path: Path) -> bool:
        """Whether a pattern, taken from the configuration's folder, matches the path or a folder of it."""
        folder, path = Path(self.span.source.name).resolve().parent, path.resolve()
        if not self.exclude or not path.is_relative_to(folder):
            return False
        inside = path.relative_to(folder)
        names = [form for part in (inside, *inside.parents) for form in (part.as_posix(), part.name)]
        return any(fnmatch(name, pattern.strip("/")) for name in names for pattern in self.exclude)


def find_config(path: Path) -> Config:
    """The nearest one at or above `path`, in its repository. Raises InputError if that one is malformed."""
    path = Path(os.path.abspath(path))  # noqa: PTH100  (the folder above `../notes` is not the working one)
    root = repository(path)
    for folder in (path, *path.parents):
        for file in filter(is_file, (folder / "proofcheck.toml", folder / "pyproject.toml")):
            with led_by(folder):
                if config := parse_config(read_source(file)):
                    return config
        if real(folder) == root:
            break
    return Config()


def parse_config(source: Source) -> Config | None:
    """None for a `pyproject.toml` that says nothing to us."""
    shared = Path(source.name).name == "pyproject.toml"
    # Another tool's mistake in a shared file must not stop us, so look before parsing.
    if shared and not re.search(r"tool\W+proofcheck|^\[tool\]", source.text, re.MULTILINE):
        return None
    try:
        whole = tomllib.loads(source.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _not_toml(error, source) from None
    match whole:
        case {"tool": {"proofcheck": dict(table)}}:
            return _Table(table, source).config()
    return None if shared else _Table(whole, source).config()


def _not_toml(error: Exception, source: Source) -> InputError:
    """`tomllib` gives the place only in its message."""
    found = re.search(r"(.*) \(at line (\d+), column (\d+)\)", str(error))
    if not found:
        return InputError(f"this is not valid TOML: {error}", Span(source, 0, 0))
    offset = sum(len(text) + 1 for text in source.text.split("\n")[: int(found[2]) - 1]) + int(found[3]) - 1
    place = Span(source, offset, offset + 1)
    cause = (
        "write a plain space for this one" if place.text.isspace() and not place.text.isascii() else found[1]
    )
    return InputError(f"this is not valid TOML: {cause}", place)


@dataclass(frozen=True)
class _Table:
    values: dict[str, Any]
    source: Source

    def config(self) -> Config:
        if unknown := next((key for key in self.values if key not in _KEYS), None):
            near = get_close_matches(unknown, _KEYS, 1)
            hint = f"did you mean `{near[0]}`?" if near else f"the keys are {', '.join(_KEYS)}"
            raise InputError(f"unknown key `{unknown}`: {hint}", self._place(unknown))
        lines = [(key, form.format(text)) for key, form in _LINES.items() for text in self._texts(key)]
        lines += [("symbols", line) for line in self._symbols()]
        lines += [("ignore", f"ignore {text}") for text in self._texts("ignore")]
        comments = tuple((line, self._place(key)) for key, line in lines)
        macros = "\n".join(self._texts("macros"))
        return Config(comments, macros, self._texts("exclude"), Span(self.source, 0, 0))

    def _texts(self, key: str) -> tuple[str, ...]:
        match self.values.get(key, []):
            case str(text):
                return (text,)
            case int(number) if key == "base":
                return (str(number),)
            case list(texts) if all(isinstance(text, str) for text in texts):
                return tuple(texts)
        raise InputError(f"`{key}` must be a string or a list of strings", self._place(key))

    def _symbols(self) -> list[str]:
        symbols = self.values.get("symbols", {})
        if not (isinstance(symbols, dict) and all(isinstance(each, str) for each in symbols.values())):
            message = "`symbols` must be a table of strings, such as { '\\mathsf{d}' = 'TV' }"
            raise InputError(message, self._place("symbols"))
        return [f"{written} means {meaning}" for written, meaning in symbols.items()]

    def _place(self, key: str) -> Span:
        match = re.search(rf"^[ \t]*(?:\[[\w.]*)?({re.escape(key)})\b", self.source.text, re.MULTILINE)
        return Span(self.source, *(match.span(1) if match else (0, 0)))
