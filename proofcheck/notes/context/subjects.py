"""What the formulas of a sentence name, so that the words around them can describe it."""

from collections.abc import Iterable

from proofcheck.notation.tree import Call, Expr
from proofcheck.notes.context.facts import defined_by, is_constant, is_plain_application, symbols
from proofcheck.notes.formulas.operators import MASS_LETTERS
from proofcheck.notes.formulas.shapes import DOTS, applied, bare, call, head, is_call, parts
from proofcheck.notes.formulas.statements import Chain, Mention


def subjects_in(shape: Expr) -> list[Expr]:
    """The members of a term such as `X, Y`, `(X_i)_{i=1}^n` or `p(x)`, if it only names things."""
    inner = shape
    while is_call(inner, "_", "^") and not head(inner).name:
        inner = inner.args[0]
    if inner is not shape and is_call(inner, "()", "{}"):
        return [shape]
    members = list(parts(bare(shape), ","))
    are_tuples = all(is_call(member, "()") for member in members)
    return members if are_tuples or all(map(_names_one_thing, members)) else []


def _names_one_thing(shape: Expr) -> bool:
    return bool(head(shape).name) or is_plain_application(shape) or DOTS in parts(shape, "row")


def letters_of(subjects: Iterable[Expr]) -> frozenset[str]:
    """The letters that some subjects are, leaving out those in their scripts and arguments."""
    found: set[str] = set()
    for subject in subjects:
        for member in subjects_in(subject):
            while isinstance(member, Call) and member.operator not in (",", "row"):
                member = member.args[0]
            found |= symbols(member)
    return frozenset(found)


def placed_by(chain: Chain) -> tuple[Expr, ...]:
    """What a definition or a condition is about."""
    if chain.links[0].relation == "->":
        return (call("()", call(",", *chain.sides[:2])),)
    if definition := defined_by(chain):
        return parts(definition[0], ",")
    sides = [side for side in chain.sides if not is_constant(side)]
    return parts(sides[1 if len(sides) == 3 else 0], ",") if sides else ()


def is_dashed(shape: Expr) -> bool:
    """Whether a difference may be a Markov chain, as `X - Y - Z` may."""
    first, *others = parts(shape, "+")
    return all(is_call(each, "neg") for each in others) and any(map(str.isupper, symbols(first)))


def law_in(items: list[Chain | Mention], before: str) -> Expr | None:
    """The law of the subject, as in "are i.i.d. $p(x)$" and "is $Bern(p)$"."""
    match items:
        case [Mention(shape)] if before not in ("and", ","):
            name = applied(shape).name or head(shape).name
            if name in ("bernoulli", "uniform") or (
                name in MASS_LETTERS and before in ("iid", "distributed")
            ):
                return shape
    return None


def bounded(items: list[Chain | Mention]) -> set[str]:
    """The numbers that "let $0 < p < 1$" introduces."""
    chains = [item for item in items if isinstance(item, Chain) and len(frozenset(item.sides)) > 1]
    sides = [[side for side in chain.sides if not is_constant(side)] for chain in chains]
    return {name for each in sides if len(each) == 1 for name in symbols(each[0]) if name[0].islower()}
