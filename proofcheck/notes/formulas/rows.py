"""Splits a formula into rows, and a row into cells: the statements and the words in it."""

from proofcheck.notes.formulas.cursor import CLOSERS, END, OPENERS
from proofcheck.notes.formulas.signs import Sign, operation

OPERATORS = ("+", "-", "*", "/")
LOOKAHEAD = 5  # units after a gap, among which the next statement would start
MAX_SHARED_BOUNDS = 13  # units in `0 < a, b < 1`; anything longer is two statements

Unit = list[Sign]  # a sign outside all brackets, or a whole bracket with what is inside it
Cell = list[Unit] | str

_GAPS = ("gap", "&")
_COMMAS = (",", ";")
_COMMA = " , "
_STARTING = OPENERS | {
    "-",
    "|",
    "|(",
    "||",
    "frac",
    "binom",
    "sqrt",
    "gap",
    "&",
}  # an operand may follow these


def is_relation(unit: Unit) -> bool:
    return unit[0].kind == "relation" or unit[0].operation == ":"


def relates(units: list[Unit]) -> bool:
    return any(map(is_relation, units))


def dangles(units: list[Unit]) -> bool:
    """Whether these end in a sign that wants something after it."""
    last = next((unit for unit in reversed(units) if unit[0].operation not in _GAPS), None)
    return last is not None and (is_relation(last) or last[0].operation in OPERATORS)


def _is_maths(unit: Unit) -> bool:
    return unit[0].kind != "prose" and unit[0].operation not in (*_GAPS, *_COMMAS, ".")


def _is_digit(unit: Unit) -> bool:
    return unit[0].kind == "digit"


def rows(signs: list[Sign]) -> list[list[Unit]]:
    signs, closes = _matched(_with_angles(signs))
    found: list[list[Unit]] = [[]]
    position = 0
    while position < len(signs):
        end = closes.get(position, position) + 1
        if signs[position].operation == "row":
            found.append([])
        elif end - position > 2 and _only_encloses(signs, position, end, found[-1]):
            signs[end - 1] = Sign("prose", " ", signs[end - 1].span)
            found[-1].append([signs[end - 1]])
            end = position + 1
        else:
            found[-1].append(signs[position:end])
        position = end
    return found


def _with_angles(signs: list[Sign]) -> list[Sign]:
    """`<x, y>` is an inner product, where nothing follows that could be less than it."""
    signs = list(signs)
    opened: list[tuple[int, int] | None] = [None]  # in each open bracket: its last `<`, and the commas since
    for position, (sign, following) in enumerate(zip(signs, [*signs[1:], END], strict=True) if signs else ()):
        last = opened[-1]
        if sign.operation in OPENERS:
            opened.append(None)
        elif sign.operation in CLOSERS and opened[1:]:
            opened.pop()
        elif sign.operation == "," and last:
            opened[-1] = last[0], last[1] + 1
        elif sign.kind in ("relation", "prose") or sign.operation in ("row", "&", "gap"):
            opened[-1] = (position, 0) if sign.text == "<" else None
            is_operand = following.kind in ("name", "word", "digit") or following.operation in _STARTING
            if last and last[1] == 1 and sign.text == ">" and not is_operand:
                signs[last[0]] = operation("angle(", signs[last[0]].span)
                signs[position] = operation("angle)", sign.span)
    return signs


def _only_encloses(signs: list[Sign], start: int, end: int, row: list[Unit]) -> bool:
    """Whether a bracket only holds a remark that ends a row, or the whole formula."""
    if signs[start].operation == "{":
        return end - start == len(signs)
    ends_row = end == len(signs) or signs[end].operation in ("row", ".", ",")
    if not ends_row or signs[start].operation not in ("(", "["):
        return False
    is_set_off = bool(row) and row[-1][0].operation in (*_GAPS, ",")
    return signs[start + 1].kind == "prose" or (is_set_off and any(map(_is_maths, row)) and not dangles(row))


def _matched(signs: list[Sign]) -> tuple[list[Sign], dict[int, int]]:
    """Where each bracket closes. One that is never closed becomes unknown, and a stray closer is marked."""
    signs, closes, stack = list(signs), {}, list[int]()

    def abandon() -> None:
        for position in stack:
            signs[position] = Sign("unknown", "a bracket in it is never closed", signs[position].span)
        stack.clear()

    for position, sign in enumerate(signs):
        if sign.operation in OPENERS:
            stack.append(position)
        elif sign.operation in CLOSERS and stack:
            closes[stack.pop()] = position
        elif sign.operation in CLOSERS:
            signs[position] = operation("stray", sign.span)
        elif sign.kind == "relation" and stack:
            starts_row = signs[position - 1].operation in ("&", "row")
            if starts_row and all(signs[start].operation not in ("cases(", "matrix(") for start in stack):
                abandon()
    abandon()
    return signs, closes


def cells(row: list[Unit]) -> list[Cell]:
    found: list[Cell] = []
    run: list[Unit] = []
    for position, unit in enumerate(row):
        sign = unit[0]
        if sign.kind == "prose":
            words = sign.text
        elif sign.operation == "." and not any(map(_is_digit, row[position + 1 : position + 2])):
            words = ". "
        elif sign.operation not in _GAPS:
            run.append(unit)
            continue
        elif _ends_statement(row, position, run):
            words = _COMMA
        else:
            continue
        found += [*_between_commas(run), words]
        run = []
    return found + _between_commas(run)


def _ends_statement(row: list[Unit], position: int, before: list[Unit]) -> bool:
    """Whether a gap or an `&` does."""
    following = next(filter(_is_maths, row[position + 1 : position + 1 + LOOKAHEAD]), None)
    if not before or not following or dangles(before):
        return False
    if before[-1][0].operation in _COMMAS:
        return True
    if is_relation(following) or following[0].operation in ("+", "*", "/"):
        return False
    if following[0].operation == "-":
        return relates(before) and relates(row[position:])
    is_lone_tab = row[position][0].operation == "&" and row[position + 1][0].operation not in _GAPS
    return relates(before) or not is_lone_tab


def _between_commas(run: list[Unit]) -> list[Cell]:
    """Cut `a = 1, b = 2` in two, but not `a, b > 0`, `i = 1, ..., n` or `0 < a, b < 1`."""
    if len(run) == 1 and (sign := run[0][0]).kind == "word" and not sign.span.text.isalpha():
        return [f" {sign.text} "]  # one word, set as text
    pieces: list[list[Unit]] = [[]]  # each but the first starts with its comma
    for unit in run:
        if unit[0].operation in _COMMAS:
            pieces.append([])
        pieces[-1].append(unit)
    ends_in_comma = len(pieces) > 1 and len(pieces[-1]) == 1
    found: list[Cell] = []
    for group in _grouped(pieces[:-1] if ends_in_comma else pieces):
        found += [_COMMA, group[1:]] if group[0][0].operation in _COMMAS else [group]
    return [cell for cell in found if cell] + [_COMMA] * ends_in_comma


def _grouped(pieces: list[list[Unit]]) -> list[list[Unit]]:
    """A piece with no relation belongs to the statement after it, unless it goes on from that before."""
    groups: list[list[Unit]] = []
    waiting: list[Unit] = []
    for piece in pieces:
        waiting += piece
        if groups and _goes_on(groups[-1], piece, waiting):
            groups[-1] += waiting
        elif relates(piece):
            groups.append(waiting)
        else:
            continue
        waiting = []
    return [*groups, waiting] if waiting else groups


def _goes_on(group: list[Unit], piece: list[Unit], waiting: list[Unit]) -> bool:
    """Whether a piece goes on with the list `1, 2, ..., n`, or is the second half of `0 < a, b < 1`."""
    if not relates(piece):
        is_listed = any(unit[0].text == "..." for unit in waiting) or any(map(_is_digit, piece[1:2]))
        if group[-1][0].text == "..." or (is_listed and _is_digit(group[-1])):
            return True
    if len(group) + len(piece) > MAX_SHARED_BOUNDS or group[-1][0].text == "...":
        return False
    relations = [unit[0].text[0] for unit in group + piece if is_relation(unit)]
    return relations == ["<", "<"] and _is_digit(group[0]) and _is_digit(piece[-1])
