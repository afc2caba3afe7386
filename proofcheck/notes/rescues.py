"""Assumptions that an author may have had in mind, and that would make a false step true."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations

from proofcheck.core.inference import root
from proofcheck.notation import to_text, walk
from proofcheck.notation.tree import (
    Assume,
    Call,
    Claim,
    Declare,
    Define,
    Draw,
    Expr,
    Index,
    Name,
    Premise,
)
from proofcheck.notes.formulas.shapes import ONE, TWO, ZERO, call, is_call

MAX_HYPOTHESES = 24  # tried on one step, the most usual first
MAX_VARIABLES = 6  # among which hypotheses are tried: each failed try describes their whole joint law

Holds = Callable[[Claim], bool]
_REVERSED = {"<=": ">=", "<": ">=", ">=": "<=", ">": "<="}


def _declared(claim: Claim, *kinds: str) -> Iterator[tuple[Name | Index, Declare]]:
    for premise in claim.premises:
        if isinstance(premise, Declare) and premise.kind in kinds:
            yield from ((target, premise) for target in premise.targets)


def letters(claim: Claim) -> set[str]:
    """The random variables of a claim, or else its other letters, as the text writes them."""
    found = [*_declared(claim, "random")] or [*_declared(claim, "real", "distribution")]
    return {_letter(root(target).name) for target, _ in found}


def is_large(claim: Claim) -> bool:
    draws = sum(isinstance(premise, Draw) for premise in claim.premises)
    return draws + len([*_declared(claim, "random")]) > MAX_VARIABLES


def has_variables(claim: Claim) -> bool:
    return any(isinstance(p, Draw) for p in claim.premises) or any(_declared(claim, "random", "distribution"))


def constrained(claim: Claim) -> set[str]:
    """The variables of which the text has said how they depend on others, and so has not left that unsaid."""
    found = [
        node for premise in claim.premises for node in walk(premise) if is_call(node, "independent", "->")
    ]
    return {_letter(each.name) for node in found for each in walk(node) if isinstance(each, Name)}


def _letter(name: str) -> str:
    return name.partition("_")[0].rstrip("0")


def _assuming(claim: Claim, assumptions: Sequence[Premise]) -> Claim:
    return replace(claim, premises=(*claim.premises, *assumptions))


def _stating(claim: Claim, relation: str, left: Expr, right: Expr) -> Claim:
    return replace(claim, steps=(replace(claim.steps[0], formula=call(relation, left, right)),))


def _text(assumptions: Sequence[Premise]) -> str:
    return " and ".join(to_text(each).removeprefix("assume ") for each in assumptions)


def added(plain: Claim, other: Claim) -> list[str]:
    """What one reading assumes or defines beyond another."""
    extra = [premise for premise in other.premises if premise not in plain.premises]
    telling = [
        p
        for p in extra
        if isinstance(p, Assume | Draw | Define)
        or (isinstance(p, Declare) and p.kind != "integer" and p.domain)
    ]
    return [_text(telling)] if telling else [f"it means {to_text(other.steps[0].formula)}"]


def is_hollow(plain: Claim, rescued: Claim, holds: Holds) -> bool:
    """Whether an assumption makes a step true only by making it say nothing, which no author means.

    That is so if the opposite inequality always holds, or if the smaller side then vanishes.
    """
    formula = plain.steps[0].formula
    left, right = formula.args
    if formula.operator in _REVERSED:
        if holds(_stating(plain, _REVERSED[formula.operator], left, right)):
            return True
        smaller = rescued.steps[0].formula.args[formula.operator[0] == ">"]
        return ZERO not in formula.args and holds(_stating(rescued, "=", smaller, ZERO))
    return ZERO not in formula.args and holds(_stating(rescued, "=", rescued.steps[0].formula.args[0], ZERO))


def ranges(claim: Claim, unbounded: Sequence[str], holds: Holds, trusted: bool) -> list[str]:
    """A range for the numbers that the text leaves open, in which the step is true."""
    numbers = [(target, line) for target, line in _declared(claim, "real") if root(target).name in unbounded]
    counts = [target for target, _ in _declared(claim, "integer") if root(target).name in unbounded]
    options: list[list[Premise]] = [[Assume(call(">=", count, TWO)) for count in counts]]
    for relation, bound in ((">", ZERO), ("in", call("()", ZERO, ONE)), (">", ONE)):
        options.append([Assume(call(relation, target, bound), line.over) for target, line in numbers])
    signed = (
        [] if trusted else [(target, line) for target, line in _declared(claim, "random") if not line.domain]
    )
    if any(is_call(node, "E", "Var") for node in walk(claim.steps[0])) and signed:
        options.append(
            [Assume(call("in", target, call("[]", ZERO, ONE)), line.over) for target, line in signed]
        )
        options.append(options[1] + [Assume(call(">=", target, ZERO), line.over) for target, line in signed])
    for assumptions in filter(None, options):
        if holds(rescued := _assuming(claim, assumptions)) and not is_hollow(claim, rescued, holds):
            return [_text(assumptions)]
    formula = claim.steps[0].formula
    if (
        formula.operator in ("<", ">")
        and not trusted
        and holds(_stating(claim, formula.operator + "=", *formula.args))
    ):
        return ["its sides are not equal"]
    return []


def hypotheses(claim: Claim, holds: Holds) -> list[str]:
    """The first of the field's usual hypotheses under which the step is true."""
    for assumption in islice(_usual(claim), MAX_HYPOTHESES):
        if holds(rescued := _assuming(claim, [assumption])) and not is_hollow(claim, rescued, holds):
            return [_text([assumption])]
    return []


def _usual(claim: Claim) -> Iterator[Assume]:
    used = {node.name for node in walk(claim.steps[0]) if isinstance(node, Name)}
    used |= {n.name for p in claim.premises if isinstance(p, Define) for n in walk(p) if isinstance(n, Name)}
    declared = [(target, line) for target, line in _declared(claim, "random") if root(target).name in used]
    singles: list[Expr] = [target for target, line in declared if not line.over]
    families = [
        Index(root(target), (line.over[0].domain,)) for target, line in declared if len(line.over) == 1
    ]
    for middle in singles:
        for first, last in combinations([each for each in singles if each != middle], 2):
            yield Assume(call("->", first, middle, last))
    for pair in combinations(singles + families, 2):
        yield Assume(call("independent", *pair))
    for family in families:
        yield Assume(call("independent", family))
        yield from (Assume(Call("independent", (family,), (given,))) for given in singles)
    if len(singles) > 2:
        yield Assume(call("independent", *singles))
    for one, other in permutations(singles + families, 2):
        yield Assume(call("=", Call("H", (one,), (other,)), ZERO))
    for target, line in declared:
        if (
            len(declared) == 1
            and line.domain
            and not line.over
            and not is_call(line.domain, "[]", "[)", "(]", "()")
        ):
            yield Assume(call("=", call("law", target), call("uniform", line.domain)))
