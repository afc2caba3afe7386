"""The macros that a site or a book gives its Markdown pages, through Pandoc, MathJax or KaTeX."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from proofcheck.confinement import real
from proofcheck.notes.documents import folders
from proofcheck.notes.documents.borrowing import read_macros
from proofcheck.notes.documents.files import Files, glance
from proofcheck.notes.documents.macros import Expander
from proofcheck.source import Source, Span

if TYPE_CHECKING:
    import yaml

MAX_TEMPLATES = 200  # files in one folder of templates or scripts, and those below it
MAX_TABLES = 20  # of macros in one script, which mostly has one
MAX_LENGTH = 200_000  # of a settings file; a longer script is a library

# Of Quarto, Jekyll, Jupyter Book, MyST, MkDocs, bookdown, Sphinx, Hugo, mdBook, Obsidian and others.
_SETTINGS = re.compile(
    r"(?:_quarto.*|_metadata|_config|myst|mkdocs|_output|_bookdown|metadata)\.ya?ml|index\.Rmd|conf\.py"
    r"|preamble\.sty|book\.toml|docusaurus\.config\.[jt]s|_?(?:mathjax|katex)[\w.-]*\.(?:js|html|json)"
)
_TEMPLATES = ("_includes", "_layouts", "_templates", "layouts", "overrides", "theme")
_TABLES = ("macros", "math", "katex-macros", "katex_macros", "mathjax-macros", "latex-macros")
_NAMES_FILES = re.compile(r"include|header|before.body|preamble|javascript|js_files|metadata.files|macros")
_FILE = re.compile(r"[\w./ -]+\.(?:tex|sty|html?|js|ya?ml|q?md|txt)")
_STRING = r"""(?:r|String\.raw)?(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`)"""
_TABLE = re.compile(r"""macros['"]?\]?\s*[:=]\s*\{""", re.IGNORECASE)
_ENTRY = re.compile(
    rf"""(?:\s|,|//.*|\#.*|/\*(?s:.*?)\*/)*+(?P<name>\w+|{_STRING})\s*[:=]\s*
    (?:(?P<alone>{_STRING})|\[\s*(?P<body>{_STRING})\s*(?:,\s*\d\s*)?(?:,\s*(?P<default>{_STRING})\s*)?,?\s*\])""",
    re.VERBOSE,
)
_DEFINES = re.compile(r"\\(?:(?:re)?newcommand|providecommand|def\b|let\b|Declare|usepackage|input)")


class Settings:
    def __init__(self, expander: Expander, files: Files) -> None:
        self._expander, self._files = expander, files
        self._seen = {real(files.root)}

    def read_project(self) -> None:
        """Those of the folders that hold the document. The nearest come last, and so prevail."""
        for folder in reversed(self._files.above):
            names, subfolders = folders.listing(folder)
            paths = [folder / name for name in names if _SETTINGS.fullmatch(name)]
            for name in subfolders:
                paths += islice(_templates(folder / name), MAX_TEMPLATES) if name in _TEMPLATES else ()
            for path in [*paths, folder / ".vscode" / "settings.json"]:
                self._read_file(path)

    def _read_file(self, path: Path) -> None:
        if real(path) in self._seen:
            return
        self._seen.add(real(path))
        source = glance(path, self._files.root)
        if len(source.text) > MAX_LENGTH:
            return
        if path.suffix in (".yml", ".yaml"):
            self.read_yaml(source.text, Span(source, 0, 0))
        elif path.name == "book.toml":
            for name in re.findall(r'(?m)^macros\s*=\s*"(.+)"', source.text):
                for command, body in re.findall(r"(?m)^(\\\w+):(.*)", self._named(name, path).text):
                    self._expander.define(command, body)
        else:
            if path.suffix == ".Rmd" and (front := front_matter(source.text)):
                self.read_yaml(front[1], Span(source, 0, 0))
            self.read_code(source.text, path)

    def _named(self, name: str, settings: Path) -> Source:
        return glance(settings.parent / name, self._files.root)

    def read_code(self, text: str, path: Path) -> None:
        """Tables of macros in JavaScript, JSON or Python, which are matched and never run, and TeX's own."""
        for table in islice(_TABLE.finditer(text), MAX_TABLES):
            position = table.end()
            while entry := _ENTRY.match(text, position):
                body, default = _unquoted(entry["alone"] or entry["body"]), entry["default"]
                self._expander.define(_unquoted(entry["name"]), body, default and _unquoted(default))
                position = entry.end()
        if _DEFINES.search(text):
            files = Files(Source(str(path), ""), self._files.unsaved, [])
            read_macros(Source("", text), path, self._expander, files)

    def read_yaml(self, text: str, place: Span) -> None:
        """Settings that are not valid are their own tool's to report."""
        if "\\" not in text and not _NAMES_FILES.search(text):
            return
        import yaml

        try:
            node = yaml.compose(text, yaml.BaseLoader)
            if node:
                self._walk(node, (), place, set())
        except (yaml.YAMLError, RecursionError):
            self.read_code(text, Path(place.source.name))

    def _walk(self, node: "yaml.Node", keys: tuple[str, ...], place: Span, seen: set[int]) -> None:
        """An alias may repeat a node without end, so each is `seen` once."""
        if id(node) in seen:
            return
        seen.add(id(node))
        if isinstance(node.value, str):
            self._scalar(node.value, keys, place)
            return
        for child in node.value:
            if not isinstance(child, tuple):
                self._walk(child, keys, place, seen)
            elif isinstance(key := child[0].value, str):
                is_entry = keys and keys[-1].lower() in _TABLES and (keys[-1] != "math" or key[:1] == "\\")
                if is_entry and (parts := _strings(child[1])):
                    self._expander.define(key, parts[0], parts[2] if len(parts) > 2 else None)
                else:
                    self._walk(child[1], (*keys, key), place, seen)

    def _scalar(self, value: str, keys: tuple[str, ...], place: Span) -> None:
        settings = Path(place.source.name)
        if not _FILE.fullmatch(value):
            self.read_code(value, settings)
        elif any(map(_NAMES_FILES.search, keys)):
            places = [settings.parent / folder / value for folder in ("", "docs", "_static")]
            if path := next((each for each in places if glance(each, self._files.root).text), None):
                self._read_file(path)
            elif value.endswith((".tex", ".sty")):
                start = max(place.source.text.find(value), 0)
                self._files.lack(value, Span(place.source, start, start + len(value)), is_error=False)


def front_matter(text: str) -> re.Match[str] | None:
    """A page may also open with a rule, so this must hold a key."""
    key = r"(?=(?:[ \t]*(?:#.*)?\n)*+[\w\"'.-]+[ \t]*[:=](?:\s|$)|---)"
    return re.match(
        rf"\s*(?:---|\+\+\+)[ \t]*\n{key}((?s:.*?))(?<=\n)(?:---|\.\.\.|\+\+\+)[ \t]*(?:\n|\Z)", text
    )


def _templates(folder: Path) -> Iterator[Path]:
    names, subfolders = folders.listing(folder)
    yield from (folder / name for name in names if name.endswith((".html", ".js", ".liquid", ".hbs")))
    for name in subfolders:
        yield from _templates(folder / name)


def _strings(node: "yaml.Node") -> list[str]:
    """A macro's body, or MathJax's list of its body, number of parameters and default, or MyST's `macro:`."""
    if isinstance(node.value, str):
        return [node.value]
    parts = [
        each[1] if isinstance(each, tuple) else each
        for each in node.value
        if not isinstance(each, tuple) or each[0].value == "macro"
    ]
    return [each.value for each in parts if isinstance(each.value, str)]


def _unquoted(string: str) -> str:
    raw, quote, inside = re.split(r"([\"'`])", string, maxsplit=1) if string[-1] in "\"'`" else ("", "", "")
    if not quote:
        return string
    return inside[:-1] if raw else re.sub(r"\\([\\\"'`])", r"\1", inside[:-1])
