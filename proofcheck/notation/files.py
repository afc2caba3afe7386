"""Whole inputs: headers, settings and imports."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

from proofcheck.notation.ambiguity import refuse_ambiguous_names
from proofcheck.notation.bodies import Body, Form
from proofcheck.notation.chains import EXPECTATIONS
from proofcheck.notation.cursor import END, MAX_NESTING
from proofcheck.notation.expressions import Expressions
from proofcheck.notation.layout import tokenize
from proofcheck.notation.reading import read_source, whole
from proofcheck.notation.spelling import CLAIM_NAME
from proofcheck.notation.tree import Assume, Claim, Expr, Premise
from proofcheck.notation.words import resolved
from proofcheck.source import InputError, Source, Span

# Some 10,000 claims. Their trees take about 100 bytes a character.
MAX_CLAIMS_CHARACTERS = 2_000_000
MAX_CITATION_DEPTH = 100  # checking a claim recurses into those that it cites; a book reaches about 20
_SUGGESTED_FROM = 20  # settings; comparing a misspelt name with all would cost their square

_SPACE = r"(?:[^\S\n]|[\u200b\ufeff])"
_QUOTED = r'["“](?P<quoted>[^"”\n]*)["”]'
_KEYWORD = re.compile(rf'^{_SPACE}*+(claim|setting|import)(?={_SPACE}+[\w"“]|{_SPACE}*[:"“])', re.MULTILINE)
_CODE = re.compile(rf"^{_SPACE}*+([^\s#][^\n#]*)", re.MULTILINE)
_IMPORT = re.compile(rf"{_SPACE}*{_QUOTED}")
_NAME = re.compile(rf"{_SPACE}*({CLAIM_NAME})")
_CLAUSE = re.compile(
    rf"{_SPACE}*(?:{_QUOTED}|using{_SPACE}+(?P<using>{CLAIM_NAME})|expect{_SPACE}+(?P<expect>refuted|proved)\b|)"
)


@dataclass(frozen=True)
class Parsed:
    claims: tuple[Claim, ...]  # the file's own, without those that it imports
    errors: tuple[InputError, ...]
    settings: Mapping[str, tuple[Premise, ...]]


def parse_claims(source: Source) -> Parsed:
    """A bad claim costs only itself. Text with no header is one claim, named after its file."""
    file = _File(source, {})
    return Parsed(tuple(file.own), tuple(file.errors), file.settings)


def parse_claim(text: str, assume: Iterable[str] = ()) -> Claim:
    """One claim, with or without a header. `assume` holds more assumptions, or declarations."""
    span = whole("<claim>", text)
    extra = [Body(whole("<assumption>", each), {}, Form.ASSUMED) for each in assume]
    file = _File(span.source, {}, extra)
    if file.errors:
        raise file.errors[0]
    if len(file.own) != 1:
        place = file.own[1].span if file.own else span
        raise InputError(f"expected one claim, found {len(file.own)}", place)
    return file.own[0]


def parse_expression(text: str) -> Expr:
    span = whole("<expression>", text)
    line = tokenize(span)
    if not line.tokens:
        raise InputError("expected an expression", span)
    parser = Expressions(line)
    expression = parser.expression()
    if parser.peek() == "->":
        expression = parser.markov_chain(0, expression)
    parser.expect(END, "an operator or the end of the line")
    return expression


class _File:
    """`imported` holds every file met so far, with None for those still being read."""

    def __init__(
        self, source: Source, imported: dict[Path, "_File | None"], extra: Sequence[Body] = ()
    ) -> None:
        self.source = source
        self.imported = imported
        self.extra = extra  # premises for every claim
        self.own: list[Claim] = []
        self.errors: list[InputError] = []
        self.claims: dict[str, Claim] = {}
        self.depths: dict[str, int] = {}  # of the citations under each claim
        self.settings: dict[str, tuple[Premise, ...]] = {}
        self.shared: set[str] = set()  # the tokens of the settings
        self.headers: dict[tuple[str, str], Span] = {}  # of broken claims and settings too
        if len(source.text) > MAX_CLAIMS_CHARACTERS:
            message = f"this is past the limit of {MAX_CLAIMS_CHARACTERS:,} characters of claims"
            self.errors.append(InputError(message, Span(source, 0, 0)))
            return
        for keyword, span in self._blocks():
            try:
                self._read(keyword, span)
            except InputError as error:
                self.errors.append(error)

    def _blocks(self) -> Iterator[tuple[str, Span]]:
        keyword, start = "", 0
        for match in _KEYWORD.finditer(self.source.text):
            yield keyword, Span(self.source, start, match.start())
            keyword, start = match[1], match.start(1)
        yield keyword or "bare", Span(self.source, start, len(self.source.text))

    def _read(self, keyword: str, span: Span) -> None:
        if keyword in ("claim", "setting"):
            self._headed(keyword, span)
            return
        if keyword == "import":
            span = self._import(span)
        if code := _CODE.search(span.text):
            first = Span(self.source, span.start + code.start(1), span.start + code.end(1))
            if keyword != "bare":
                raise InputError("expected `claim`, `setting` or `import`", first)
            name = Path(self.source.name).stem.strip("<>")
            self._claim(Claim(name, (), (), span=first), Body(span, {}, Form.BARE))

    def _headed(self, keyword: str, span: Span) -> None:
        header, rest = _header(keyword, span)
        self._introduce(keyword, header.name, header.span)
        if header.using:
            header = replace(header, premises=self._setting(header.using, header.span))
        body = Body(rest, self.claims, Form.HEADED)
        if keyword == "claim":
            self._claim(header, body)
        elif body.steps or header.expect:
            place = body.steps[0].formula.span if body.steps else header.span
            raise InputError("a setting holds only declarations and assumptions", place)
        else:
            self.settings[header.name] = header.premises + body.premises
            self.shared |= body.tokens

    def _claim(self, header: Claim, body: Body) -> None:
        if not body.steps:
            raise InputError("expected a chain of relations in this claim, such as `H(X) >= 0`", header.span)
        extra = [premise for each in self.extra for premise in each.premises]
        premises = (
            *header.premises,
            *(premise for premise in extra if not isinstance(premise, Assume)),
            *body.premises,
            *(premise for premise in extra if isinstance(premise, Assume)),
        )
        claim = replace(header, premises=premises, steps=body.steps, over=body.over)
        tokens = body.tokens.union(*(each.tokens for each in self.extra))
        claim = resolved(claim, tokens | self.shared if header.using else tokens)
        refuse_ambiguous_names(claim, tokens)
        depth = max((self.depths[cited.name] + 1 for step in claim.steps for cited in step.cites), default=0)
        if depth > MAX_CITATION_DEPTH:
            message = f"this rests on a line of citations past the limit of {MAX_CITATION_DEPTH} claims"
            raise InputError(message, header.span)
        self.depths[claim.name] = depth
        self.own.append(claim)
        self.claims[claim.name] = claim

    def _introduce(self, keyword: str, name: str, span: Span) -> None:
        earlier = self.headers.setdefault((keyword, name), span)
        if earlier is not span:
            place = f"{earlier.source.name}:{earlier.line}"
            raise InputError(f"there is already a {keyword} named `{name}`, at {place}", span)

    def _setting(self, name: str, span: Span) -> tuple[Premise, ...]:
        if name in self.settings:
            return self.settings[name]
        if self.headers.get(("setting", name), span) is not span:
            raise InputError(f"the setting `{name}` has an error", span)
        latest = list(islice(reversed(self.settings), _SUGGESTED_FROM))
        hint = "".join(f": did you mean `{near}`?" for near in get_close_matches(name, latest, 1))
        raise InputError(f"no setting named `{name}` comes before this{hint}", span)

    def _import(self, span: Span) -> Span:
        """Returns the text after the import."""
        match = _IMPORT.match(self.source.text, span.start + len("import"))
        if not match or not match["quoted"].lower().endswith(".claims"):
            raise InputError(
                'expected a claims file in quotes, as in `import "other.claims"`', _rest_of_line(span)
            )
        other = self._load(Path(self.source.name).parent / match["quoted"], span._replace(end=match.end()))
        self.errors += [error for error in other.errors if error not in self.errors]
        for (keyword, name), header in other.headers.items():
            self._introduce(keyword, name, header)
        self.claims |= other.claims
        self.depths |= other.depths
        self.settings |= other.settings
        self.shared |= other.shared
        return span._replace(start=match.end())

    def _load(self, path: Path, span: Span) -> "_File":
        if not os.path.isfile(path):  # noqa: PTH113  (Path.is_file raises on a name that is too long)
            raise InputError(f"cannot import {path}: there is no such file", span)
        self.imported.setdefault(Path(self.source.name).resolve(), None)
        key = path.resolve()
        if key not in self.imported:
            if sum(file is None for file in self.imported.values()) > MAX_NESTING:
                raise InputError(f"imports are nested past the limit of {MAX_NESTING} levels", span)
            self.imported[key] = _File(read_source(path), self.imported)
        if not (file := self.imported[key]):
            raise InputError(f"{path} imports itself, through this line", span)
        return file


def _header(keyword: str, span: Span) -> tuple[Claim, Span]:
    """A claim with nothing in it yet, and the text after its colon."""
    text = span.source.text
    name = _NAME.match(text, span.start + len(keyword))
    if not name:
        raise InputError(f"expected a name after `{keyword}`", _rest_of_line(span))
    clauses: dict[str, str] = {}
    end = name.end()
    while clause := _CLAUSE.match(text, end):
        end = clause.end()
        if not clause.lastgroup:
            break
        if clause.lastgroup in clauses:
            raise InputError("expected `:`", Span(span.source, clause.start(clause.lastgroup), end))
        clauses[clause.lastgroup] = clause[clause.lastgroup]
    if text[end : end + 1] != ":":
        message = "expected a title in quotes, `using SETTING`, `expect refuted`, `expect proved` or `:`"
        raise InputError(message, _rest_of_line(span._replace(start=end)))
    header = Claim(
        name[1],
        premises=(),
        steps=(),
        title=clauses.get("quoted", ""),
        using=clauses.get("using"),
        expect=EXPECTATIONS.get(clauses.get("expect", "")),
        span=span._replace(end=end + 1),
    )
    return header, span._replace(start=end + 1)


def _rest_of_line(span: Span) -> Span:
    return span._replace(end=span.start + len(span.text.partition("\n")[0]))
