"""What authors leave unsaid: the usual ranges of letters, and the base of logarithms."""

from collections.abc import Iterable, Sequence

from proofcheck.notation import walk
from proofcheck.notation.tree import Call, Comprehension, Expr, Name, Node
from proofcheck.notes.formulas.operators import stem
from proofcheck.notes.formulas.shapes import ONE, ORDERS, ZERO, call, calls, is_call, names
from proofcheck.notes.translation.letters import Letters
from proofcheck.notes.translation.symbols import Bound, Symbol, SymbolTable

_PROBABILITIES = ("p", "q", "P")
_WEIGHTS = ("lambda", "alpha", "beta", "theta", "t", "epsilon", "delta")  # where `1 -` comes before them
_POSITIVE = ("epsilon", "delta", "sigma", "eta")
_IN_BASE = frozenset({"log", "H", "I", "KL", "hb"})
_KEEP_DEGREE = ORDERS | {"+", "neg", "sum", "E", "min", "max", "abs"}


def mentioned(*trees: Node) -> set[str]:
    return {node.name for tree in trees for node in walk(tree) if isinstance(node, Name)}


def give_usual_ranges(table: SymbolTable, letters: Letters, sides: Sequence[Expr]) -> tuple[str, ...]:
    """Returns the numbers that are left with no range, and that the text does not call real."""
    sums = [each.args for each in calls(call(",", *sides), "+")]
    subtracted = [terms[-1] for terms in sums if terms[0] == ONE and is_call(terms[-1], "neg")]
    weights = {
        name for term in subtracted for name in names(term)[:1] if stem(name) in _WEIGHTS + _PROBABILITIES
    }
    powers = {name for each in calls(call(",", *sides), "^") for name in names(each.args[1])}
    assumed, unbounded = mentioned(*table.assumptions), []
    for name, symbol in table.symbols.items():
        letter, is_real = stem(name), symbol.kind == "real"
        is_any_real = "real" in letters.kinds[name] and name not in weights
        if symbol.low or is_any_real or not _is_number(table, symbol):
            continue
        if (
            is_real
            and not symbol.high
            and ((letter in _PROBABILITIES and name not in powers) or name in weights)
        ):
            symbol.low, symbol.high = Bound(ZERO), Bound(ONE)
        elif is_real and letter in _POSITIVE:
            symbol.low = Bound(ZERO, strict=True)
            symbol.high = symbol.high or (Bound(ONE, strict=True) if letter == "delta" else None)
        elif not symbol.high and name not in assumed:
            unbounded.append(name)
    return tuple(unbounded)


def _is_number(table: SymbolTable, symbol: Symbol) -> bool:
    return (
        table.set(symbol.values).numeric if symbol.kind == "function" else symbol.kind in ("real", "integer")
    )


def uses_base(trees: Iterable[Node]) -> bool:
    return any(isinstance(node, Call) and node.operator in _IN_BASE for tree in trees for node in walk(tree))


def degree(tree: Expr) -> int | None:
    """The power of `1 / ln(base)` that a tree is a multiple of, if it is one. Then the base is immaterial."""
    if isinstance(tree, Comprehension):
        return degree(tree.body)
    if not isinstance(tree, Call):
        return 0
    found = [degree(arg) for arg in tree.args if arg != ZERO]
    degrees = [each for each in found if each is not None]
    if len(degrees) < len(found):
        return None
    if tree.operator == "*":
        return sum(degrees)
    if tree.operator == "/" and len(degrees) == 2:
        return degrees[0] - degrees[1]
    if tree.operator in _KEEP_DEGREE and len(set(degrees)) == 1:
        return degrees[0]
    return None if any(degrees) else int(tree.operator in _IN_BASE)
