"""Splits a formula into chains of relations, mentions and remarks, and parses the sides of each chain."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from proofcheck.notation.tree import Expr, Name
from proofcheck.notes.documents.tokens import Token
from proofcheck.notes.formulas.parser import parse, unread
from proofcheck.notes.formulas.rows import OPERATORS, Unit, cells, dangles, is_relation, relates, rows
from proofcheck.notes.formulas.shapes import ONE, ZERO, Unreadable, bare, call, head, joined, spanning
from proofcheck.notes.formulas.signs import Sign, signs_of
from proofcheck.source import NOWHERE, Span

NEXT_STATEMENT = "¶"  # ends the remarks and conditions on the row above
_CONNECTIVES = (" implies ", " iff ")


@dataclass(frozen=True, slots=True)
class Link:
    """One relation of a chain. Its span starts at its sign."""

    left: Expr
    relation: str
    right: Expr
    reason: str = ""
    unsure: str = ""  # why the sides may have been cut wrongly
    span: Span = field(default=NOWHERE, compare=False, repr=False)


class Chain(NamedTuple):
    links: tuple[Link, ...]
    span: Span

    @property
    def sides(self) -> list[Expr]:
        return [self.links[0].left, *(link.right for link in self.links)]


class Mention(NamedTuple):
    """A formula with no relation, such as the `X, Y` of "let X, Y be independent"."""

    shape: Expr


Item = Chain | Mention | str  # a string is words, which belong to the sentence around the formula


def statements(tokens: list[Token]) -> list[Item]:
    splitter = _Splitter()
    for row in rows(signs_of(tokens)):
        splitter.add(row)
    return list(_with_maps(item if isinstance(item, str) else item.finished() for item in splitter.items))


def _with_maps(items: Iterable[Item]) -> Iterator[Item]:
    """`f: x ↦ y` and `f: A → B, x ↦ y` define `f(x)`."""
    function: Expr | None = None
    for item in items:
        if isinstance(item, Chain):
            relations, last = [link.relation for link in item.links], item.links[-1]
            function = item.sides[0] if relations[0] == ":" else function
            if function and head(function).name and relations in (["assigns"], [":", "assigns"]):
                target = call("apply", function, bare(last.left))
                item = Chain((replace(last, left=target, relation=":="),), item.span)
            function = function if relations == [":", "->"] else None
        yield item


class _Draft:
    """A statement that later rows may still add to. Its sides are counted from 0."""

    def __init__(self, units: list[Unit]) -> None:
        self._units: list[Unit] = []
        self._side = 0  # the last
        self._reasons: defaultdict[int, str] = defaultdict(str)
        self._unsure: defaultdict[int, str] = defaultdict(str)
        self._add(units)

    def _add(self, units: list[Unit]) -> None:
        self._units += units
        self._side += sum(map(is_relation, units))

    def remark(self, words: str) -> None:
        self._reasons[self._side] += words

    def extend(self, cell: list[Unit], is_indented: bool) -> bool:
        """Add the first cell of a later row, if this is where it belongs."""
        first, last = cell[0][0], self._units[-1][0]
        if is_relation(cell[0]) or dangles(self._units):
            is_repeated = (first.kind, first.text) == (last.kind, last.text)  # on both sides of the break
            self._add(cell[1:] if is_repeated else cell)
            return True
        if self._side and relates(cell):
            is_sure = first.operation in ("+", "*")
            belongs = is_sure or (is_indented and first.operation == "-")
        else:
            is_sure = first.operation in OPERATORS
            belongs = is_sure or self._side > 0
        if belongs:
            if not is_sure:
                self._unsure[self._side] = "it is unclear whether its rows belong together"
            self._add(cell)
        return belongs

    def finished(self) -> Chain | Mention:
        sides: list[list[Sign]] = [[]]
        marks: list[Sign] = []
        for unit in self._units:
            if is_relation(unit):
                marks.append(unit[0])
                sides.append([])
            elif unit[0].operation == "stray":
                self._unsure[len(marks)] = "a stray bracket in it was left out"
            else:
                sides[-1] += unit
        shapes = [shape_of(side) for side in sides]
        links = tuple(
            Link(
                shapes[k],
                mark.text,
                shapes[k + 1],
                reason=" ".join(f"{mark.remark} {self._reasons[k + 1]}".split()),
                unsure=self._unsure[k] or self._unsure[k + 1],
                span=spanning(mark.span, (sides[k + 1] or [mark])[-1].span),
            )
            for k, mark in enumerate(marks)
        )
        span = spanning(self._units[0][0].span, self._units[-1][-1].span)
        return Chain(links, span) if links else Mention(shapes[0])


class _Splitter:
    def __init__(self) -> None:
        self.items: list[_Draft | str] = []
        self._main: _Draft | None = None  # the statement that a row opening with a relation goes on with

    def add(self, row: list[Unit]) -> None:
        is_indented = bool(row) and row[0][0].operation in ("&", "gap")
        is_first = True
        for cell in cells(row):
            if isinstance(cell, str):
                self.items.append(cell)
                if self._main and not is_first and cell.strip(" .,"):
                    self._main.remark(cell)
                continue
            may_go_on = is_first or is_relation(cell[0])
            if not (may_go_on and self._main and self._main.extend(cell, is_indented)):
                self._start(_Draft(cell), is_first)
            is_first = False

    def _start(self, draft: _Draft, starts_row: bool) -> None:
        is_consequence = bool(self.items) and self.items[-1] in _CONNECTIVES
        if starts_row and self._main and self.items[-1] is not self._main and not is_consequence:
            self.items.append(NEXT_STATEMENT)
        self.items.append(draft)
        if starts_row or is_consequence:
            self._main = draft


def shape_of(signs: list[Sign]) -> Expr:
    """That is `unread` if the signs are not a well-formed expression."""
    try:
        if signs and (signs[0].operation, signs[-1].operation) == ("cases(", "cases)"):
            return _cases(signs[1:-1])
        return parse(signs)
    except Unreadable as error:
        return unread(signs, error)


def _cases(signs: list[Sign]) -> Expr:
    """A definition by cases, as the sum of each value times the indicator of its case."""
    terms, cases = list[Expr](), list[Expr]()
    for row in _table(signs):
        if len(row) != 2 or not all(row):
            raise Unreadable("its cases are not understood")
        if row[1][0].text.strip(" .") in ("otherwise", "else") and cases:
            case: Expr = call("not", joined("or", cases))
        else:
            cases.append(case := parse(row[1]))
        if (value := parse(row[0])) != ZERO:
            indicator = call("apply", Name("ind"), case)
            terms.append(indicator if value == ONE else call("row", indicator, call("()", value)))
    return joined("+", terms or [ZERO])


def _table(signs: list[Sign]) -> list[list[list[Sign]]]:
    """The rows and cells of some cases, without their punctuation and their "if"."""
    rows: list[list[list[Sign]]] = [[[]]]
    for sign in signs:
        if sign.operation == "row":
            rows.append([[]])
        elif sign.operation == "&":
            rows[-1].append([])
        elif not (sign.kind == "prose" and sign.text.strip(" ,.") in ("if", "for", "when", "")):
            rows[-1][-1].append(sign)
    return [
        [cell[:-1] if cell[-1].operation in (",", ".", ";") else cell for cell in row if cell]
        for row in rows
        if any(row)
    ]
