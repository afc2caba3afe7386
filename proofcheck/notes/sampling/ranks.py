"""Which letters are numbers, columns and matrices: the first choice under which every product conforms.

In `x^T A x = lambda ||x||^2`, `x` must be a column, `A` is a matrix since capitals prefer to be, and
`lambda` is a number since small letters do. All arrays have one size, so matrices are square.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import product

from proofcheck.notes.context.types import COLUMN, MATRIX, NUMBER, Symbol, Types
from proofcheck.notes.formulas.shapes import SIZES
from proofcheck.notes.sampling.terms import AVERAGES, BINDERS, POINT, ZERO, Term

MAX_TRIES = 60  # of partial choices, after which the step is read as one about numbers

ROW = 3
Ranks = dict[Symbol, int]
Kinds = frozenset[int]

_NUMBER, _LETTER, _ANY = frozenset({NUMBER}), frozenset({NUMBER, COLUMN, MATRIX}), frozenset(range(4))
_TRANSPOSED = {COLUMN: ROW, ROW: COLUMN, MATRIX: MATRIX}
_PRODUCTS = {
    (ROW, COLUMN): NUMBER,
    (COLUMN, ROW): MATRIX,
    (MATRIX, COLUMN): COLUMN,
    (ROW, MATRIX): ROW,
    (MATRIX, MATRIX): MATRIX,
}


def symbol(each: Term) -> Symbol:
    own = each.args[0] if each.op == "call" else each
    return own.name, own.bold, len(own.args), own is not each


def _is_array(each: Term, types: Types) -> bool:
    """Whether it was transposed earlier."""
    return each.op == "letter" and not each.args and "array" in types.kinds(each.name)


def has_arrays(whole: Term, types: Types) -> bool:
    for node in whole.nodes():
        if node.op in ("transpose", "dot", "norm", "matrix") or node.name in ("trace", "det"):
            return True
        if node.op == "letter" and (
            types.rank(symbol(node)) or (node.bold and not node.args) or _is_array(node, types)
        ):
            return True
    return False


def infer(sides: Sequence[Term], others: Sequence[Term], types: Types) -> Ranks | None:
    whole = Term("list", [Term("equation", sides), *others])
    order, tries = list(_preferences(whole, types).items()), 0
    ranks: Ranks = {}

    def extend(position: int) -> bool:
        nonlocal tries
        if position == len(order):
            return True
        own, choices = order[position]
        for ranks[own] in choices:
            tries += 1
            if tries <= MAX_TRIES + len(order) and _kinds(whole, ranks) and extend(position + 1):
                return True
        del ranks[own]
        return False

    return ranks if extend(0) else None


def _operands(whole: Term) -> Iterable[Term]:
    """The letters and applications whose values are used, rather than those in indices and limits."""
    if whole.op in ("letter", "call"):
        yield whole
    inner = () if whole.op == "letter" else whole.args[1:] if whole.op == "call" else whole.args
    for arg in inner[2:] if whole.op in BINDERS else inner:
        yield from _operands(arg)


def _preferences(whole: Term, types: Types) -> dict[Symbol, tuple[int, ...]]:
    used = list(_operands(whole))
    indexed = {each.name for each in used if each.op == "letter" and each.args}
    moved = {
        name for each in whole.all("derivative") if each.args[1] == POINT for name in each.args[2].letters
    }
    found: dict[Symbol, tuple[int, ...]] = {}
    for each in used:
        name, bold, indices, is_applied = own = symbol(each)
        array = (MATRIX, COLUMN) if name[0].isupper() else (COLUMN, MATRIX)
        if stated := types.rank(own):
            found[own] = (stated,)
        elif name in ("I", "bbI") and not is_applied and indices < 2:
            found[own] = (MATRIX, NUMBER)
        elif bold and any(other.name == name and 0 < len(other.args) < indices for other in used):
            found[own] = (NUMBER, *array)  # the entries of a family of vectors
        elif bold or _is_array(each, types):
            found[own] = (*array, NUMBER) if not indices else (COLUMN, NUMBER, MATRIX)
        elif is_applied or name in SIZES:
            found[own] = (NUMBER, *array)
        elif name[0].isupper() or (not indices and name in indexed) or name in moved or name == "ind":
            found[own] = (array[0], NUMBER, array[1]) if indices < 2 else (NUMBER, *array)
        else:
            found[own] = (NUMBER, *array)
    return dict(sorted(found.items(), key=lambda item: (len(item[1]), not item[0][1])))


def _kinds(whole: Term, ranks: Ranks) -> Kinds:
    """What a term may be, as far as its letters are settled. Nothing, if it does not conform."""
    op = whole.op
    if op == "number":
        return _ANY if whole == ZERO else _NUMBER
    if op == "letter":
        return frozenset((ranks[own],)) if (own := symbol(whole)) in ranks else _LETTER
    if op in BINDERS:
        body = _kinds(whole.args[2], ranks)
        return body if op in ("sum", "integral", "limit", "each") else _ANY if body else body
    args = [_kinds(arg, ranks) for arg in (whole.args[1:] if op == "call" else whole.args)]
    if not all(args):
        return frozenset()
    match op:
        case "call":
            return frozenset((ranks[own],)) if (own := symbol(whole)) in ranks else _LETTER
        case "+" | "neg":
            return reduce(frozenset.intersection, args)
        case "solution":
            return args[0] & args[1]
        case "equation":  # a gradient may be a row or a column
            left, right = (kinds | {COLUMN} if ROW in kinds else kinds for kinds in args)
            return left & right
        case "*":
            return _product(tuple(args))
        case "/":
            return args[0] if NUMBER in args[1] else frozenset()
        case "^":
            is_constant = not whole.args[1].letters
            return args[0] & {NUMBER, MATRIX} if is_constant else args[0] & args[1] & _NUMBER
        case "transpose":
            return frozenset(_TRANSPOSED[kind] for kind in args[0] - _NUMBER)
        case "dot":
            return _NUMBER if args[0] & args[1] - _NUMBER else frozenset()
        case "norm" | "entry":
            return _NUMBER if args[0] - _NUMBER or op == "entry" else frozenset()
        case "function" if whole.name in ("trace", "det"):
            return (
                _NUMBER if MATRIX in args[0] or (whole.name == "trace" and NUMBER in args[0]) else frozenset()
            )
        case "function":
            allowed = {NUMBER, MATRIX} if whole.name == "abs" else {NUMBER}
            return _NUMBER if all(kinds & allowed for kinds in args) else frozenset()
        case "derivative":
            return _derivative(args[0], args[1] & args[2])
        case _ if op in AVERAGES:
            return args[0] if op == "E" else frozenset({NUMBER, MATRIX})
        case "matrix":
            return _ANY
    return _NUMBER


def _derivative(body: Kinds, variable: Kinds) -> Kinds:
    found = {max(pair) for pair in product(body, variable) if NUMBER in pair}
    return frozenset(found | ({MATRIX} if body & {COLUMN, ROW} and COLUMN in variable else set()))


@lru_cache(maxsize=4096)
def _product(factors: tuple[Kinds, ...]) -> Kinds:
    """A row and the column after it are a number, whatever stands before them."""
    states: set[tuple[int, ...]] = {()}
    for kinds in factors:
        states = {after for before in states for kind in kinds if (after := _times(before, kind)) is not None}
    return frozenset(total for state in states if (total := _total(state)) is not None)


def _times(before: tuple[int, ...], kind: int) -> tuple[int, ...] | None:
    if kind == NUMBER:
        return before
    if before and before[-1] in (ROW, MATRIX) and (joint := _PRODUCTS.get((before[-1], kind))) is not None:
        return before[:-1] if joint == NUMBER else (*before[:-1], joint)
    return (*before, kind) if len(before) < 3 else None


def _total(state: tuple[int, ...]) -> int | None:
    if state == (COLUMN, COLUMN):  # the dot between them is not kept
        return NUMBER
    total: int | None = NUMBER
    for kind in state:
        total = kind if total == NUMBER else _PRODUCTS.get((total or 0, kind)) if total else None
    return total
