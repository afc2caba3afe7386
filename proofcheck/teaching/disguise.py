"""What would give a planted slip away to a student who does none of the mathematics."""

from collections.abc import Iterator
from fractions import Fraction

from proofcheck.models.model import Array
from proofcheck.notation.tree import Call, Claim, Expr, Number
from proofcheck.teaching.ranking import idle, is_trivial
from proofcheck.teaching.samples import ROUNDING, Samples
from proofcheck.teaching.sites import Site, is_call, names, stutters
from proofcheck.teaching.slips import OPPOSITE

# Operators that look alike on the page, so that one may stand where the derivation has only the other.
LOOKALIKES = {"sup": "inf", "max": "min", "argmax": "argmin", ">=": "<=", ">": "<", "!=": "="}
# Numbers that are told apart by their value: any coefficient may be right, but few sums start at 2.
CONVENTIONAL = ("..", "+", "^")


def looks_natural(right: Claim, wrong: Claim) -> bool:
    """Whether it is built only as the right derivation is, from all of its names, and keeps one direction."""
    old, new = ([step.formula for step in claim.steps] for claim in (right, wrong))
    return (
        _shapes(new) <= _shapes(old)
        and set().union(*map(names, new)) >= set().union(*map(names, old))
        and len(_directions(new)) <= max(1, len(_directions(old)))
        and all(
            blemishes(after) <= blemishes(before)
            for before, after in zip(old, new, strict=True)
            for blemishes in (stutters, idle, _unsimplified, _echoes)
        )
    )


def is_plausible(right: Call, wrong: Call, samples: Samples) -> bool:
    """Whether it takes more than a glance at the sides' signs or ranges to see that a step is false."""
    before, after = samples.sides(right), samples.sides(wrong)
    if any(_sign(old) * _sign(new) < 0 for old, new in zip(before, after, strict=True)):
        return False
    return not any(is_trivial(relation, after, before) for relation in _denials(wrong.operator))


def _denials(relation: str) -> tuple[str, ...]:
    return ("<=", ">=") if relation == "=" else (OPPOSITE.get(relation, relation),)


def _sign(values: Array) -> int:
    """0 unless it has just one."""
    return int((values > ROUNDING).any()) - int((values < -ROUNDING).any())


def _directions(formulas: list[Call]) -> set[str]:
    return {formula.operator[0] for formula in formulas} - {"="}


def _shapes(formulas: list[Call]) -> set[tuple[str, str]]:
    """Which operator stands under which. A leading minus counts, but not that of a subtracted term."""
    shapes = {("relation", "=")} if len(formulas) > 1 else set()  # alone, a bound set as `=` looks wrong
    for formula in formulas:
        shapes.add(("relation", _head(formula) if formula.operator != "!=" else "!="))
        for site in list(Site(formula, {}).walk())[1:]:
            if not _is_subtraction(site):
                place = site.parent if site.parent and _is_subtraction(site.parent) else site
                shapes.add((_place(place), _label(site.node, place.above)))
    return shapes


def _is_subtraction(site: Site) -> bool:
    return is_call(site.node, "neg") and is_call(site.above, "+") and site.position > 0


def _place(site: Site) -> str:
    """An event may be given where it may not be measured, so those places differ. Variables go in either."""
    above = site.above
    if above is None or len(site.ancestry) == 2:
        return "side"
    is_given = isinstance(above, Call) and site.position >= len(above.args)
    return _head(above) + "|" * (is_given and isinstance(site.node, Call))


def _label(node: Expr, above: Expr | None) -> str:
    return str(node.value) if isinstance(node, Number) and is_call(above, *CONVENTIONAL) else _head(node)


def _head(node: Expr) -> str:
    if isinstance(node, Call):
        return LOOKALIKES.get(node.operator, node.operator)
    return "0" if node == Number(Fraction(0)) else type(node).__name__


def _unsimplified(formula: Call) -> int:
    """How often a factor or a term recurs where a person would have gathered it: `s * s^2`, `2 * x / 4`."""
    count = 0
    for site in Site(formula, {}).walk():
        if is_call(site.node, "*", "/") and not is_call(site.above, "*", "/"):
            said: list[object] = [None if isinstance(f, Number) else f for f in _factors(site.node)]
        elif isinstance(site.node, Call) and site.node.operator == "+":
            said = [tuple(_letters(term)) for term in site.node.args]
        else:
            continue
        count += len(said) - len(set(said))
    return count


def _echoes(formula: Call) -> int:
    """How many sides are also a term of the other, as in `a = a - b`."""
    sums = [side for side in formula.args if isinstance(side, Call) and side.operator == "+"]
    return sum(side in whole.args for side in formula.args for whole in sums)


def _letters(term: Expr) -> Iterator[Expr]:
    """A term without its sign and its coefficient."""
    if isinstance(term, Call) and term.operator in ("*", "neg"):
        yield from (each for factor in term.args for each in _letters(factor))
    elif not isinstance(term, Number):
        yield term


def _factors(node: Expr) -> Iterator[Expr]:
    """Above and below the line, and without their powers."""
    match node:
        case Call("*" | "/" | "neg", factors):
            yield from (each for factor in factors for each in _factors(factor))
        case Call("^", (base, Number())) | Call("sqrt", (base,)):
            yield base
        case Number(1):
            pass
        case _:
            yield node
