"""Finds ill-formed formulas: `sum_i x_j` with no `j` in sight, or a product whose sizes do not conform."""

from collections.abc import Iterator
from itertools import pairwise

from proofcheck.notation.tree import Expr
from proofcheck.notes.context.types import LAW_NAMES, Types
from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.formulas.shapes import ONE, call, calls, is_call, is_macro, names, parts, spelling
from proofcheck.notes.formulas.statements import Link
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling.printing import text
from proofcheck.notes.sampling.resolving import resolved
from proofcheck.notes.sampling.terms import BINDERS, Term, free_letters, term, unsigned, variables

MIN_REPEATED = 6  # nodes in a term that would hardly be added to itself on purpose

Shape = tuple[Expr, Expr]


def is_ill_formed(link: Link) -> bool:
    whole = call(",", link.left, link.right)
    sums = ([parts(each, "neg")[0] for each in total.args] for total in calls(whole, "+"))
    may_be = not {"sum", "prod"}.isdisjoint(names(whole)) or any(each[0] == each[-1] for each in sums)
    may_be |= bool(calls(link.right, "|", ";")) and is_call(link.left, "apply")
    if (
        not (may_be or COUNTERS.intersection(names(link.left)))
        or is_call(link.left, "unread")
        or link.relation not in ("=", ":=", "<=", ">=", "<", ">")
    ):
        return False
    return bool(fault(*resolved(whole.args, Types(), Choices())))


def fault(left: Term, right: Term) -> str:
    """What is wrong with the form of a step, if anything is. The left side was the step before's to judge."""
    return next(_faults(left, right), "")


def _indices(whole: Term) -> set[str]:
    return {name for each in whole.all("letter") for arg in each.args for name in arg.letters}


def points(whole: Term) -> set[str]:
    """The small letters that are indices, or values in a mass."""
    found = _indices(whole).union(*(each.args[1].letters for each in whole.all("mass")))
    return {name for name in found if len(name.rstrip("'")) == 1 and name.islower()}


def _faults(left: Term, right: Term) -> Iterator[str]:
    whole = term("list", left, right)
    if any(map(is_macro, whole.letters)) or whole.all("unknown", "entry"):
        return
    yield from _of_masses(left, right)
    old = set(left.nodes())
    for node in (each for each in right.nodes() if each not in old):
        yield from _of_binder(node) if node.op in BINDERS else _of_sum(node) if node.op == "+" else ()
    for binder in right.all("sum", "prod"):
        own, body = {each.name.lower() for each in variables(binder)}, binder.args[2]
        strays = points(body) & free_letters(right) - {*left.letters, *binder.args[1].letters}
        is_named = all(each.span.end and "'" not in each.name for each in variables(binder))
        if is_named and strays and own.isdisjoint(map(str.lower, body.letters)) and binder not in old:
            yield f"the {binder.op} over {min(own)} has no {min(own)}, and nothing binds {min(strays)}"
    ours, theirs = (_indices(side) & COUNTERS & free_letters(side) for side in (left, right))
    if (
        left.op == "letter"
        and ours
        and theirs
        and ours.isdisjoint(right.letters)
        and right.size >= MIN_REPEATED
    ):
        yield f"its left side depends on {min(ours)}, and its right side on {min(theirs)}"
    counted = {each.name for binder in whole.all("sum", "prod") for each in variables(binder)}
    strays = counted & _indices(right) & free_letters(right) - free_letters(left)
    for name in sorted(strays) if left.all("sum", "prod") else ():
        if any(name in free_letters(binder) for binder in right.all("sum", "prod")):
            yield f"nothing binds {name} on its right side, and its left side does not depend on {name}"


def _of_masses(left: Term, right: Term) -> Iterator[str]:
    """A value that is given to the wrong variable, or a density that is taken at the wrong point."""
    named = {slot.args[1]: slot.args[0] for slot in left.all("slot") if _is_namesake(slot)}
    for mass in right.all("mass"):
        slots = [slot for group in mass.args[1:] for slot in group.args if slot.op == "slot"]
        odd = [slot.args for slot in slots if not _is_namesake(slot)]
        if len(odd) == 1 < len(slots) and len({slot.args[1] for slot in slots}) == len(slots):
            [(variable, point)] = odd
            if point in named and variable in named.values() and point.name in free_letters(right):
                yield f"{text(variable)} is given {text(point)}, which is a value of {text(named[point])}"
    is_density = right.op == "call" and right.args[0].name.lower() in LAW_NAMES and len(right.args) > 3
    if left.op == "mass" and is_density and right.args[1].op == "letter":
        ours, point = left.args[1], right.args[1]
        if ours.letters and ours.letters.isdisjoint(right.letters) and point.name not in left.letters:
            yield f"its left side is a density at {text(ours)}, and its right side at {text(point)}"


def _is_namesake(slot: Term) -> bool:
    variable, point = slot.args
    return point.op == "letter" and point.name.rstrip("'") == variable.name.lower()


def _of_binder(binder: Term) -> Iterator[str]:
    _, domain, body = binder.args
    own = {each.name for each in variables(binder)}
    others = _indices(body) & COUNTERS & free_letters(body) - domain.letters
    is_counted = binder.op in ("sum", "prod") and domain.op == "range" and own <= COUNTERS
    if is_counted and others and own.isdisjoint(body.letters):
        yield f"the {binder.op} over {min(own)} has no {min(own)} in its terms, which have {min(others)}"
    is_repeated = body.op in BINDERS and variables(body) == variables(binder)
    if is_repeated and "each" not in (binder.op, body.op) and all(each.span.end for each in variables(body)):
        yield f"{text(body.args[0])} is bound twice"


def _of_sum(total: Term) -> Iterator[str]:
    terms = [unsigned(each) for each in total.args if each.name != "..."]
    if len(terms) == 2 and terms[0] == terms[1] and terms[0].size >= MIN_REPEATED and terms[0].letters:
        yield f"both terms are {text(terms[0])}"


def misfit(side: Term, types: Types) -> str:
    """Describes a product that cannot conform: `W X`, with `W` d by q and `X` n by d."""
    for product in side.all("*") if types.shapes else ():
        for first, second in pairwise(product.args):
            left, right = _shape(first, types), _shape(second, types)
            if left and right and left[1] != right[0] and not _may_be_meant(left, right):
                found = (
                    f"{text(each)} is {spelling(own[0])} by {spelling(own[1])}"
                    for each, own in ((first, left), (second, right))
                )
                return f"a product in it does not conform: {' and '.join(found)}"
    return ""


def _shape(factor: Term, types: Types) -> Shape | None:
    if factor.op == "transpose":
        inner = _shape(factor.args[0], types)
        return inner and (inner[1], inner[0])
    match types.shapes.get(factor.name) if factor.op == "letter" and not factor.args else None:
        case (rows,):
            return rows, ONE
        case (rows, columns):
            return rows, columns
    return None


def _may_be_meant(left: Shape, right: Shape) -> bool:
    """A vector may be a row, or have a dot after it. With no size in common, a letter is used anew."""
    return ONE in (left[1], right[0]) or set(left).isdisjoint(set(right) - {ONE})
