"""One side of a relation to its shape. It may be given by cases, or be past reading."""

from proofcheck.notation.tree import Expr, Name
from proofcheck.notes.formulas.parser import parse, unread
from proofcheck.notes.formulas.shapes import ONE, ZERO, Unreadable, call, joined
from proofcheck.notes.formulas.signs import Sign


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
