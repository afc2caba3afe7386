"""Which of the facts around a step bear on it."""

from collections.abc import Iterable

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.context.facts import is_constant, symbols
from proofcheck.notes.formulas.operators import COUNTERS, MASS_LETTERS, stem
from proofcheck.notes.formulas.shapes import SIZES, head, is_call, names, nodes, parts

MAX_TIES = 3  # facts between a letter of the step and the last that counts, as in: m, its x_i, their n


def relevant(facts: Iterable[Expr], step: Expr) -> list[Expr]:
    """The facts on a step's letters, or on letters that those facts tie to them."""
    facts, found = list(dict.fromkeys(facts)), set[Expr]()
    known, shapes = set(symbols(step)), set(nodes(step))
    for _ in range(MAX_TIES):
        for fact in facts:
            if fact in found:
                continue
            if isinstance(fact, Call) and fact.operator == "defines":
                target, body = fact.args[:2]
                if _is_used(target, shapes) or (isinstance(target, Name) and target.name in known):
                    found.add(fact)
                    known |= symbols(body) - set(names(target)[1:])
                    shapes |= set(nodes(body))
            elif (
                (own := symbols(fact) - COUNTERS - SIZES or symbols(fact)) & known
                or not own
                or _counts(fact, known)
            ):
                found.add(fact)
                if not is_call(fact, "is"):
                    known |= symbols(fact)
                    shapes |= set(nodes(fact))
    return [fact for fact in facts if fact in found]


def _counts(fact: Expr, known: set[str]) -> bool:
    return is_call(fact, "for all") or (is_call(fact, "size") and bool(symbols(fact) & known))


def _is_used(target: Expr, shapes: set[Expr]) -> bool:
    own = parts(target, "apply")[0]
    name, sub, _ = head(own)
    if own is not target:
        is_applied = any(
            is_call(shape, "apply") and head(parts(shape, "apply")[0]).name == name for shape in shapes
        )
        return is_applied or (stem(name) in MASS_LETTERS and own in shapes)
    is_label = not sub or is_constant(sub)
    if is_label:
        return own in shapes or (Name(name) in shapes and not sub)
    return any(
        head(shape).name == name and (head(shape).sub or stem(name) in MASS_LETTERS) for shape in shapes
    )


def basic(facts: Iterable[Expr]) -> list[Expr]:
    """The facts that say what kind of thing each letter is, and what the step's own operators mean."""
    return [
        fact
        for fact in facts
        if (is_call(fact, "is") and parts(fact, "is")[1] not in (Name("uniform"), Name("binary")))
        or (is_call(fact, "defines") and is_call(parts(fact, "defines")[0], "apply"))
        or (
            is_call(fact, "defines")
            and (is_call(body := parts(fact, "defines")[1], "{}") or "support" in names(body))
        )
        or is_call(fact, "subset")
        or (is_call(fact, "in") and parts(fact, "in")[-1] == Name("G"))
        or (isinstance(fact, Call) and fact.operator in ("<", "<=", ">", ">=", "in") and _is_bound(fact))
    ]


def _is_bound(fact: Call) -> bool:
    return any(map(is_constant, fact.args)) and not any(is_call(node, "apply") for node in nodes(fact))
