r"""The hints in `notes.tex.hints`, which say what comments in `notes.tex` would, and leave it as it is.

# A hint holds in the whole file, unless `at` lines quote the formulas that it is for.
\newcommand{\Ent}{H}
assume $X$ and $Y$ are independent
  at = \Ent(X) + \Ent(Y)
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from proofcheck.notation.reading import is_file, read_source
from proofcheck.notes.context.annotating import facts_in, supposition
from proofcheck.notes.context.comments import BLANK, Annotations, Comments, Hint, instructions, is_prose
from proofcheck.notes.context.facts import symbols
from proofcheck.notes.documents.macros import Expander
from proofcheck.notes.documents.pieces import Directive
from proofcheck.notes.excerpts import Excerpt
from proofcheck.notes.formulas.shapes import is_call, names
from proofcheck.notes.hints import quotes
from proofcheck.source import InputError, Source, Span

SUFFIX = ".hints"
_MACRO = re.compile(r"\\(?:(?:re)?newcommand|providecommand|DeclareMathOperator|def)\*?\s*\{?(\\[A-Za-z]+)")


def path_of(document: str | Path) -> Path:
    return Path(f"{document}{SUFFIX}")


def entry(hint: str, steps: Sequence[Span] = ()) -> str:
    """The lines that give a hint for these steps, or else for the whole file."""
    return "".join([f"{hint}\n", *(f"  at {quotes.quotation(step)}\n" for step in steps)])


@dataclass
class Entry:
    directive: Directive
    quotations: list[Span] = field(default_factory=list)
    places: list[tuple[Span, Span]] = field(default_factory=list)  # a quotation, and where it ends


class HintsFile:
    """That of one document. If there is none, it is empty."""

    def __init__(self, document: str | Path) -> None:
        path = path_of(document)
        self.source = Source(str(path), "")
        self.errors: list[InputError] = []
        self.macros: dict[str, Directive] = {}
        self.entries: list[Entry] = []
        try:
            self.source = read_source(path) if is_file(path) else self.source
        except InputError as error:
            self.errors.append(error)
        last: list[Entry] | None = None  # those of the line above, which an `at` is for
        for line in re.finditer(r"(?m)^[^\S\n]*([^#\s](?:.*\S)?)", self.source.text):
            span = Span(self.source, *line.span(1))
            if not (at := re.match(r"at\s+", span.text)):
                last = self._read(Directive(span.text, span))
                self.entries += last or []
            elif last is None:
                self._fail("`at` goes under a hint, and not under a macro, which holds everywhere", span)
            else:
                for each in last:
                    each.quotations.append(span._replace(start=span.start + at.end()))

    def _read(self, directive: Directive) -> list[Entry] | None:
        text, span = directive
        if BLANK in text:
            self._fail(f"fill in the {BLANK} of this hint, or take the hint out", span)
            return []
        if not (macro := _MACRO.match(text)):
            return list(map(Entry, instructions(directive)))
        braces = re.sub(r"\\.", "", text)
        if braces.count("{") == braces.count("}") and text.endswith("}"):
            self.macros[macro[1]] = directive
        else:
            self._fail("a macro's definition must be on one line, with its braces closed", span)
        return None

    def _fail(self, message: str, span: Span) -> None:
        self.errors.append(InputError(message, span))

    def locate(self, document: Source, sources: Sequence[Source]) -> None:
        """Find what it quotes. A macro may be used in any of the `sources`."""
        name = Path(document.name).name
        for each in self.entries:
            for quotation in each.quotations:
                found = quotes.places(quotation.text, document)
                if len(found) == 1:
                    each.places.append((quotation, Span(document, found[0], found[0] + 1)))
                elif found:
                    lines = ", ".join(str(document.position(place)[0]) for place in found[:5])
                    self._fail(f"{name} has this more than once (lines {lines}): quote more of it", quotation)
                else:
                    self._fail(f"stale hint: {name} no longer has this text", quotation)
            if each.directive.text == "ignore" and not each.quotations:
                self._fail("`ignore` needs a symbol, or an `at` line that quotes a step", each.directive.span)
        for macro, directive in self.macros.items():
            if not any(macro in source.text for source in sources):
                self._fail(f"stale hint: {name} does not use {macro}", directive.span)

    @property
    def ignored_places(self) -> list[Span]:
        return [place for each in self.entries if each.directive.text == "ignore" for _, place in each.places]

    @property
    def ignored_symbols(self) -> list[Directive]:
        return [each.directive for each in self.entries if each.directive.text.startswith("ignore ")]

    def applied(self, excerpts: list[Excerpt], expander: Expander, file: str | None) -> list[Excerpt]:
        """With its hints in the annotations of the passages of one file, or of all."""
        excerpts, hint_reader = list(excerpts), HintReader(expander)
        own = [k for k, each in enumerate(excerpts) if file in (None, each.span.source.name)]
        for each in self.entries:
            if each.directive.text.startswith("ignore"):
                continue
            chosen = dict.fromkeys(self._quoted(each, excerpts)) if each.quotations else own
            try:
                added = hint_reader.added(Annotations(), each.directive, is_placed=False).hints
                if not each.quotations and _is_stale(added, [excerpts[k] for k in own]):
                    self._fail("stale hint: no step has its symbols", each.directive.span)
                for k in chosen:
                    annotations = hint_reader.added(
                        excerpts[k].annotations, each.directive, is_placed=bool(each.quotations)
                    )
                    excerpts[k] = excerpts[k]._replace(annotations=annotations)
            except InputError as error:
                self.errors.append(error)
        for macro, directive in self.macros.items():
            for k, excerpt in enumerate(excerpts):
                if macro in excerpt.span.text:
                    excerpts[k] = excerpt._replace(
                        annotations=excerpt.annotations.noting(Hint(directive.text, macro=macro))
                    )
        return excerpts

    def _quoted(self, entry: Entry, excerpts: list[Excerpt]) -> Iterator[int]:
        for quotation, place in entry.places:
            if not (found := [k for k, each in enumerate(excerpts) if each.span.holds(place)]):
                self._fail(f"this ends on line {place.line}, but not inside a step", quotation)
            yield from found


class HintReader:
    """Adds hints that stand outside the document to the annotations in force."""

    def __init__(self, expander: Expander) -> None:
        self._expander, self._comments = expander, Comments(expander)
        self._known: dict[tuple[str, str, bool], Annotations] = {}  # most passages share their annotations

    def added(self, annotations: Annotations, directive: Directive, *, is_placed: bool) -> Annotations:
        """Raises InputError."""
        key = annotations.digest, directive.text, is_placed
        if key not in self._known:
            self._known[key] = self._added(annotations, directive, is_placed)
        return self._known[key]

    def _added(self, annotations: Annotations, directive: Directive, is_placed: bool) -> Annotations:
        if not is_prose(directive):
            return self._comments.applied(annotations, directive)
        if not (facts := facts_in(supposition(directive, self._expander))):
            raise InputError("this hint is not understood: try a formula, or plainer words", directive.span)
        return annotations.noting(Hint(directive.text, facts, reach="formula" if is_placed else "file"))


def _is_stale(hints: Sequence[Hint], excerpts: Sequence[Excerpt]) -> bool:
    """The packed form has every name of a passage and of its facts, and is searched at once."""
    subjects = [each.args[0] if is_call(each, "defines") else each for hint in hints for each in hint.facts]
    letters = {name for each in subjects for name in (*symbols(each), *names(each)[:1])}
    letters |= {name for hint in hints if hint.pattern for name in names(hint.pattern)[:1]}
    wanted = [json.dumps(name) for name in letters]
    return bool(wanted) and not any(name in each.packed for each in excerpts for name in wanted)
