"""Macros for a document that does not show where its own come from, from the files that lie beside it."""

import re
from itertools import islice
from pathlib import Path

from proofcheck.confinement import real
from proofcheck.notes.documents import folders
from proofcheck.notes.documents.files import TEX_SUFFIXES, Files, glance, has_body
from proofcheck.notes.documents.latex import LatexReader
from proofcheck.notes.documents.macros import Expander, Macro
from proofcheck.notes.documents.packages import standard_macros
from proofcheck.notes.documents.tokens import Text
from proofcheck.notes.formulas.lexicon import NAMES
from proofcheck.source import Source

MAX_GLANCES = 100  # files looked at in one folder and those beside it
MAX_LENDERS = 12  # of them; the preambles of one folder's documents are much alike

_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|def\b|Declare|NewDocument|newtheorem)")
_BODY = re.compile(r"^[^%\n]*?\\(?:(?:sub)*section|chapter|item|begin\{(?:frame|proof))\b|^\s*\\\[", re.M)


def read_macros(source: Source, path: Path, expander: Expander, files: Files) -> None:
    """Take in the definitions of a file's preamble, or of all of it if it has none."""
    LatexReader(expander, files).read(Text.of(source), path, for_macros=True)


def borrow(expander: Expander, files: Files, *, preambles: bool) -> None:
    """The nearest files decide. A name on which they disagree is left alone, as no guess is safe."""
    known = {real(source.name) for source in files.sources}
    borrowed: dict[str, Macro | None] = {}
    for holder in files.above:
        paths = (folder / name for folder in folders.beside(holder) for name in folders.listing(folder).files)
        paths = (path for path in paths if path.suffix in (*TEX_SUFFIXES, ".sty", ".cls"))
        sources = (glance(path, files.root) for path in islice(paths, MAX_GLANCES) if real(path) not in known)
        lenders = sorted((each for each in sources if _lends(each, preambles)), key=has_body)
        nearest: dict[str, Macro | None] = {}
        for source in lenders[:MAX_LENDERS]:
            known.add(real(source.name))
            lender = Expander()
            lender.assume(standard_macros())
            read_macros(source, Path(source.name), lender, Files(source, files.unsaved, []))
            for name, macro in lender.macros.items():
                if not macro.assumed:
                    nearest[name] = macro if nearest.get(name, macro) == macro else None
            expander.titles = lender.titles | expander.titles
            expander.unfolded |= lender.unfolded
        borrowed = nearest | borrowed
    # Which way a switch is set, and which packages are loaded, is each document's own affair.
    # So is a new meaning for one of LaTeX's own operators.
    found = {name: macro for name, macro in borrowed.items() if macro and name not in NAMES}
    expander.assume({name: macro for name, macro in found.items() if not name.startswith("\\if")})


def _lends(source: Source, preambles: bool) -> bool:
    if has_body(source):
        return preambles
    is_package = not source.name.endswith(TEX_SUFFIXES)
    uncommanded = re.sub(r"(?m)^\s*\\(?:re)?new(?:command|environment).*", "", source.text)
    return bool(_DEFINITION.search(source.text)) and (is_package or not _BODY.search(uncommanded))
