"""Which of the facts around a step bear on it."""

from collections.abc import Iterable

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.context.facts import is_constant, symbols
from proofcheck.notes.formulas.operators import COUNTERS, MASS_LETTERS, stem
from proofcheck.notes.formulas.shapes import SIZES, applied, calls, head, is_call, names, nodes, parts

MAX_TIES = 3  # facts between a letter of the step and the last that counts, as in: m, its x_i, their n


def relevant(facts: Iterable[Expr], step: Expr) -> list[Expr]:
    """The facts on a step's letters, or on letters that those facts tie to them."""
    facts, found = list(dict.fromkeys(facts)), set[Expr]()
    known, shapes = set(symbols(step)), set(nodes(step))
    for fact in facts * MAX_TIES:
        if fact in found:
            continue
        if is_call(fact, "defines"):
            target, body = fact.args[:2]
            if _is_used(target, shapes) or (isinstance(target, Name) and target.name in known):
                found.add(fact)
                known |= symbols(body) - set(names(target)[1:])
                shapes.update(nodes(body))
        elif _bears_on(fact, known):
            found.add(fact)
            if not is_call(fact, "is"):
                known |= symbols(fact)
                shapes.update(nodes(fact))
    return [fact for fact in facts if fact in found]


def _bears_on(fact: Expr, known: set[str]) -> bool:
    """Counters and sizes are in too many facts to tie them together, unless a fact has nothing else."""
    letters = symbols(fact)
    if not is_call(fact, "size"):
        letters = letters - COUNTERS - SIZES or letters
    return not letters or bool(letters & known) or is_call(fact, "for all")


def _is_used(target: Expr, shapes: set[Expr]) -> bool:
    own = parts(target, "apply")[0]
    name, sub, _ = head(own)
    is_mass = stem(name) in MASS_LETTERS  # which may be used whole
    if is_call(target, "apply"):
        return any(applied(shape).name == name for shape in shapes) or (is_mass and own in shapes)
    if sub and not is_constant(sub):
        return any(head(shape).name == name and (is_mass or head(shape).sub) for shape in shapes)
    return own in shapes or (Name(name) in shapes and not sub)


def basic(facts: Iterable[Expr]) -> list[Expr]:
    """The facts that say what kind of thing each letter is, and what the step's own operators mean."""
    return list(filter(_is_basic, facts))


def _is_basic(fact: Expr) -> bool:
    match fact:
        case Call("is", (_, Name(kind))):
            return kind not in ("uniform", "binary")
        case Call("defines", (target, body, *_)):
            return is_call(target, "apply") or is_call(body, "{}") or "support" in names(body)
        case Call("subset") | Call("in", (_, Name("G"))):
            return True
        case Call("<" | "<=" | ">" | ">=" | "in", sides):
            return any(map(is_constant, sides)) and not calls(fact, "apply")
    return False
