"""A project's settings for its notes, from `proofcheck.toml` or `[tool.proofcheck]` in `pyproject.toml`."""

import re
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from proofcheck.notation import read_source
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
    """The nearest configuration at or above `path`. Raises InputError if that one is malformed."""
    path = path.absolute()
    for folder in (path, *path.parents):
        for file in (folder / "proofcheck.toml", folder / "pyproject.toml"):
            if file.is_file() and (config := parse_config(read_source(file))):
                return config
    return Config()


def parse_config(source: Source) -> Config | None:
    """None for a `pyproject.toml` that says nothing to us."""
    shared = Path(source.name).name == "pyproject.toml"
    if shared and not re.search(r"tool\W+proofcheck|^\[tool\]", source.text, re.MULTILINE):
        return None
    try:
        whole = tomllib.loads(source.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        offset = sum(len(text) + 1 for text in source.text.split("\n")[: int(line[1]) - 1]) if line else 0
        raise InputError(f"this is not valid TOML: {error}", Span(source, offset, offset)) from None
    tool = whole.get("tool")
    table = tool.get("proofcheck") if isinstance(tool, dict) else None if shared else whole
    return _config(table, source) if isinstance(table, dict) else None


def _config(table: dict[str, Any], source: Source) -> Config:
    def place(key: str) -> Span:
        match = re.search(rf"^[ \t]*(?:\[[\w.]*)?({re.escape(key)})\b", source.text, re.MULTILINE)
        return Span(source, *(match.span(1) if match else (0, 0)))

    def texts(key: str, value: Any) -> tuple[str, ...]:
        values = value if isinstance(value, list) else [value]
        if not all(isinstance(each, str) or (key == "base" and type(each) is int) for each in values):
            raise InputError(f"`{key}` must be a string or a list of strings", place(key))
        return tuple(map(str, values))

    for key in sorted(table.keys() - set(_KEYS)):
        hint = next((f"did you mean `{near}`?" for near in get_close_matches(key, _KEYS, 1)), "")
        raise InputError(f"unknown key `{key}`: {hint or 'the keys are ' + ', '.join(_KEYS)}", place(key))
    symbols = table.get("symbols", {})
    if not isinstance(symbols, dict):
        raise InputError("`symbols` must be a table, such as { '\\mathsf{d}' = 'TV' }", place("symbols"))
    lines = [
        (key, form.format(text)) for key, form in _LINES.items() for text in texts(key, table.get(key, []))
    ]
    lines += [
        ("symbols", f"{name} means {text}") for name in symbols for text in texts("symbols", symbols[name])
    ]
    lines += [("ignore", f"ignore {text}") for text in texts("ignore", table.get("ignore", []))]
    return Config(
        tuple((line, place(key)) for key, line in lines),
        "\n".join(texts("macros", table.get("macros", []))),
        texts("exclude", table.get("exclude", [])),
        Span(source, 0, 0),
    )
