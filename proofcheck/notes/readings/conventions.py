"""What authors leave unsaid: the usual ranges of letters, and the base of logarithms."""

from collections.abc import Iterable, Sequence

from proofcheck.notation import walk
from proofcheck.notation.tree import Call, Comprehension, Expr, Name, Node
from proofcheck.notes.formulas.operators import stem
from proofcheck.notes.formulas.shapes import ONE, ORDERS, ZERO, call, calls, is_call, names
from proofcheck.notes.translation.ledger import Ledger
from proofcheck.notes.translation.letters import Letters

_PROBABILITIES = ("p", "q", "P")
_WEIGHTS = ("lambda", "alpha", "beta", "theta", "t", "epsilon", "delta")  # where `1 -` comes before them
_POSITIVE = ("epsilon", "delta", "sigma", "eta")
_IN_BASE = frozenset({"log", "H", "I", "KL", "hb"})
_KEEP_DEGREE = ORDERS | {"+", "neg", "sum", "E", "min", "max", "abs"}


def mentioned(*trees: Node) -> set[str]:
    return {node.name for tree in trees for node in walk(tree) if isinstance(node, Name)}


def give_usual_ranges(ledger: Ledger, letters: Letters, sides: Sequence[Expr]) -> tuple[str, ...]:
    """Returns the numbers that are left with no range, and that the text does not call real."""
    sums = [each.args for each in calls(call(",", *sides), "+")]
    complemented = {
        name for args in sums if args[0] == ONE and is_call(args[-1], "neg") for name in names(args[-1])[:1]
    }
    assumed = mentioned(*ledger.assumptions)
    unbounded = []
    for name, symbol in ledger.symbols.items():
        letter, is_real = stem(name), symbol.kind == "real"
        is_number = (
            is_real
            or symbol.kind == "integer"
            or (symbol.kind == "function" and ledger.set(symbol.values).numeric)
        )
        if not is_number or symbol.low or ("real" in letters.kinds[name] and letter not in _PROBABILITIES):
            continue
        if (
            is_real
            and not symbol.high
            and (letter in _PROBABILITIES or (name in complemented and letter in _WEIGHTS))
        ):
            symbol.low, symbol.high = (ZERO, False), (ONE, False)
        elif is_real and letter in _POSITIVE:
            symbol.low, symbol.high = (
                (ZERO, True),
                symbol.high or ((ONE, True) if letter == "delta" else None),
            )
        elif not symbol.high and name not in assumed:
            unbounded.append(name)
    return tuple(unbounded)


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
