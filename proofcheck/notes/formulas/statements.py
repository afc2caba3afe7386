"""One formula to the statements in it: where a chain ends, and what is only a remark beside it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from proofcheck.notation.tree import Expr
from proofcheck.notes.documents.tokens import Token
from proofcheck.notes.formulas.parser import CLOSERS, OPENERS, parse
from proofcheck.notes.formulas.signs import Sign, signs_of
from proofcheck.source import NOWHERE, Span

NEXT_STATEMENT = "¶"  # ends the remarks and conditions on the row above
_CONNECTIVES = (" implies ", " iff ")
_OPERATORS = ("+", "-", "*", "/")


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


class Term(NamedTuple):
    """A formula with no relation, such as the `X, Y` of "let X, Y be independent"."""

    shape: Expr


Item = Chain | Term | str  # a string is words, which belong to the sentence around the formula


def statements(tokens: list[Token]) -> list[Item]:
    splitter = _Splitter()
    for row in _rows(signs_of(tokens)):
        splitter.add(row)
    return [item if isinstance(item, str) else item.finished() for item in splitter.items]


# A sign outside all brackets, or a whole bracket with what is inside it.
Unit = list[Sign]


def _rows(signs: list[Sign]) -> list[list[Unit]]:
    signs, closes = _matched(signs)
    rows: list[list[Unit]] = [[]]
    position = 0
    while position < len(signs):
        end = closes.get(position, position) + 1
        unit, row = signs[position:end], rows[-1]
        ends_row = end == len(signs) or signs[end].is_("row", ".", ",")
        is_remark = ends_row and len(unit) > 2 and (unit[1].kind == "prose" or _stands_apart(row))
        if unit[0].is_("row"):
            rows.append([])
        elif (is_remark and unit[0].is_("(", "[")) or (len(unit) == len(signs) > 2 and unit[0].is_("{")):
            signs[end - 1] = Sign("prose", " ", unit[-1].span)
            row.append([signs[end - 1]])
            end = position + 1
        else:
            row.append(unit)
        position = end
    return rows


def _matched(signs: list[Sign]) -> tuple[list[Sign], dict[int, int]]:
    """Where each bracket closes. One that is never closed becomes unknown, and a stray closer is marked."""
    signs, closes, stack = list(signs), {}, list[int]()

    def abandon() -> None:
        for position in stack:
            signs[position] = Sign("unknown", "a bracket in it is never closed", signs[position].span)
        stack.clear()

    for position, sign in enumerate(signs):
        if sign.kind == "relation" and stack and signs[position - 1].is_("&", "row"):
            if not any(signs[start].is_("cases(") for start in stack):
                abandon()
        elif sign.kind != "operation":
            continue
        elif sign.text in OPENERS:
            stack.append(position)
        elif sign.text in CLOSERS and stack:
            closes[stack.pop()] = position
        elif sign.text in CLOSERS:
            signs[position] = sign._replace(text="stray")
    abandon()
    return signs, closes


def _stands_apart(row: list[Unit]) -> bool:
    """Whether what comes next in a row is set off from a finished statement."""
    return bool(row) and row[-1][0].is_("gap", "&", ",") and any(map(_is_maths, row)) and not _dangles(row)


def _is_maths(unit: Unit) -> bool:
    return unit[0].kind != "prose" and not unit[0].is_("gap", "&", ",", ".", ";")


def _is_relation(unit: Unit) -> bool:
    return unit[0].kind == "relation" or unit[0].is_(":")


def _dangles(units: list[Unit]) -> bool:
    """Whether these end in a sign that wants something after it."""
    last = next((unit for unit in reversed(units) if not unit[0].is_("gap", "&")), None)
    return last is not None and (_is_relation(last) or last[0].is_(*_OPERATORS))


@dataclass
class _Draft:
    """A statement that later rows may still add to."""

    units: list[Unit] = field(default_factory=list)
    reasons: dict[int, str] = field(default_factory=dict)
    unsure: dict[int, str] = field(default_factory=dict)
    relations: int = 0

    def add(self, units: list[Unit]) -> "_Draft":
        self.units += units
        self.relations += sum(map(_is_relation, units))
        return self

    def finished(self) -> Chain | Term:
        sides: list[list[Sign]] = [[]]
        marks: list[Sign] = []
        for unit in self.units:
            if _is_relation(unit):
                marks.append(unit[0])
                sides.append([])
            elif unit[0].is_("stray"):
                self.unsure[len(marks)] = "a stray bracket in it was left out"
            else:
                sides[-1] += unit
        shapes = [parse(side) for side in sides]
        if not marks:
            return Term(shapes[0])
        links = tuple(
            Link(
                shapes[k],
                mark.text,
                shapes[k + 1],
                " ".join(f"{mark.remark} {self.reasons.get(k + 1, '')}".split()),
                self.unsure.get(k) or self.unsure.get(k + 1, ""),
                _from(mark, sides[k + 1]),
            )
            for k, mark in enumerate(marks)
        )
        return Chain(links, _from(self.units[0][0], self.units[-1]))


def _from(first: Sign, rest: list[Sign]) -> Span:
    source, start, end = first.span
    return Span(source, start, max([end, *(s.span.end for s in rest[-1:] if s.span.source is source)]))


class _Splitter:
    def __init__(self) -> None:
        self.items: list[_Draft | str] = []
        self._main: _Draft | None = None  # the statement that a row opening with a relation goes on with

    def add(self, row: list[Unit]) -> None:
        indented = bool(row) and row[0][0].is_("&", "gap")
        first = True
        for cell in _cells(row):
            if isinstance(cell, str):
                self.items.append(cell)
                if self._main and not first and cell.strip(" .,"):
                    count = self._main.relations
                    self._main.reasons[count] = self._main.reasons.get(count, "") + cell
                continue
            if not (
                self._main and (first or _is_relation(cell[0])) and self._extend(self._main, cell, indented)
            ):
                if first and self._main and self.items[-1] is not self._main:
                    self.items += [NEXT_STATEMENT] if self.items[-1] not in _CONNECTIVES else []
                self.items.append(draft := _Draft().add(cell))
                follows_words = len(self.items) > 1 and self.items[-2] in _CONNECTIVES
                self._main = draft if first or follows_words else self._main
            first = False

    @staticmethod
    def _extend(draft: _Draft, cell: list[Unit], indented: bool) -> bool:
        """Add the first cell of a row to the statement above it, if that is where it belongs."""
        both_relate = draft.relations and any(map(_is_relation, cell))
        if not (_is_relation(cell[0]) or _dangles(draft.units)):
            if both_relate and not (cell[0][0].is_("+", "*") or (indented and cell[0][0].is_("-"))):
                return False
            if not draft.relations and not cell[0][0].is_(*_OPERATORS):
                return False
            if not cell[0][0].is_(*_OPERATORS) or (both_relate and cell[0][0].is_("-")):
                draft.unsure[draft.relations] = "it is unclear whether its rows belong together"
        elif draft.units[-1] and draft.units[-1][0][:2] == cell[0][0][:2]:  # repeated after the line break
            cell = cell[1:]
        draft.add(cell)
        return True


def _cells(row: list[Unit]) -> list[list[Unit] | str]:
    """A row's statements and words."""
    cells: list[list[Unit] | str] = []
    run: list[Unit] = []
    for position, unit in enumerate(row):
        sign = unit[0]
        following = next((later for later in row[position + 1 : position + 6] if _is_maths(later)), None)
        if sign.kind == "prose" or (sign.is_(".") and not _is_decimal(row, position)):
            cells += [*_between_commas(run), sign.text if sign.kind == "prose" else ". "]
            run = []
        elif not sign.is_("gap", "&"):
            run.append(unit)
        elif run and following and not _dangles(run) and _parts_at(row, position, run, following):
            cells += [*_between_commas(run), " , "]
            run = []
    return cells + _between_commas(run)


def _is_decimal(row: list[Unit], position: int) -> bool:
    return position + 1 < len(row) and row[position + 1][0].kind == "digit"


def _parts_at(row: list[Unit], position: int, before: list[Unit], following: Unit) -> bool:
    """Whether a gap or an `&` ends the statement before it."""
    if before[-1][0].is_(",", ";"):
        return True
    if _is_relation(following) or following[0].is_("+", "*", "/"):
        return False
    if following[0].is_("-"):
        return any(map(_is_relation, before)) and any(map(_is_relation, row[position:]))
    lone_tab = row[position][0].is_("&") and not row[position + 1][0].is_("&", "gap")
    return any(map(_is_relation, before)) or not lone_tab


def _between_commas(run: list[Unit]) -> list[list[Unit] | str]:
    """Cut `a = 1, b = 2` in two, but not `a, b > 0`, `i = 1, ..., n` or `0 < a, b < 1`."""
    if len(run) == 1 and run[0][0].kind == "word" and not run[0][0].span.text.isalpha():
        return [f" {run[0][0].text} "]
    pieces: list[list[Unit]] = [[]]
    for unit in run:
        if unit[0].is_(",", ";"):
            pieces.append([])
        pieces[-1].append(unit)
    trailing = len(pieces) > 1 and len(pieces[-1]) == 1
    groups: list[list[Unit]] = []
    waiting: list[Unit] = []
    for piece in pieces[: -1 if trailing else None]:
        relates = any(map(_is_relation, piece))
        listed = any(unit[0].text == "..." for unit in waiting + piece) or (
            len(piece) > 1 and _is_digit(piece[1])
        )
        if (not relates and groups and listed and groups[-1][-1][0].kind == "digit") or _goes_on(
            groups, piece
        ):
            groups[-1] += waiting + piece
            waiting = []
        elif relates:
            groups.append(waiting + piece)
            waiting = []
        else:
            waiting += piece
    groups += [waiting] if waiting else []
    cells: list[list[Unit] | str] = []
    for group in groups:
        cells += [" , ", group[1:]] if group[0][0].is_(",", ";") else [group]
    return [cell for cell in cells if cell] + ([" , "] if trailing else [])


def _is_digit(unit: Unit) -> bool:
    return unit[0].kind == "digit"


def _goes_on(groups: list[list[Unit]], piece: list[Unit]) -> bool:
    """Whether a piece ends the list `1, ..., n`, or is the second half of `0 < a, b < 1`."""
    if not groups:
        return False
    last = groups[-1]
    if last[-1][0].text == "...":
        return not any(map(_is_relation, piece))
    relations = [unit[0].text[0] for unit in last + piece if _is_relation(unit)]
    return relations == ["<", "<"] and _is_digit(last[0]) and _is_digit(piece[-1]) and len(last + piece) < 14
