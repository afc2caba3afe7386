"""Assumptions that an author may have had in mind, and that would make a false step true."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, permutations

from proofcheck.core.inference import root
from proofcheck.notation import to_text, walk
from proofcheck.notation.tree import Assume, Call, Claim, Declare, Define, Draw, Expr, Index, Name, Premise
from proofcheck.notes.formulas.shapes import ONE, TWO, ZERO, call, is_call, is_interval
from proofcheck.notes.readings.conventions import mentioned

MAX_HYPOTHESES = 24  # tried on one step, the most usual first
MAX_VARIABLES = 6  # among which hypotheses are tried: each failed try describes their whole joint law

Target = tuple[Name | Index, Declare]
Holds = Callable[[Claim], bool]
_REVERSED = {"<=": ">=", "<": ">=", ">=": "<=", ">": "<="}


def _declared(claim: Claim, *kinds: str) -> Iterator[Target]:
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


def _letter(name: str) -> str:
    return name.partition("_")[0].rstrip("0")


def _stating(claim: Claim, relation: str, left: Expr, right: Expr) -> Claim:
    return replace(claim, steps=(replace(claim.steps[0], formula=call(relation, left, right)),))


def turned(claim: Claim) -> Claim | None:
    """The opposite inequality, if it is one."""
    formula = claim.steps[0].formula
    return (
        _stating(claim, _REVERSED[formula.operator], *formula.args) if formula.operator in _REVERSED else None
    )


def _text(assumptions: Sequence[Premise]) -> str:
    return " and ".join(to_text(each).removeprefix("assume ") for each in assumptions)


def added(plain: Claim, other: Claim) -> list[str]:
    """What one reading assumes or defines beyond another."""
    extra = [premise for premise in other.premises if premise not in plain.premises and _restricts(premise)]
    return [_text(extra)] if extra else [f"it means {to_text(other.steps[0].formula)}"]


def _restricts(premise: Premise) -> bool:
    if isinstance(premise, Declare):
        return premise.kind != "integer" and premise.domain is not None
    return isinstance(premise, Assume | Draw | Define)


def is_vacuous(plain: Claim, assumed: Claim, holds: Holds) -> bool:
    """Whether an assumption makes a step true only by making it say nothing, which no author means.

    That is so if the opposite inequality always holds, or if the smaller side then vanishes.
    """
    formula = plain.steps[0].formula
    if (opposite := turned(plain)) and holds(opposite):
        return True
    smaller = assumed.steps[0].formula.args[1 if formula.operator[0] == ">" else 0]
    return ZERO not in formula.args and holds(_stating(assumed, "=", smaller, ZERO))


def ranges(claim: Claim, unbounded: Sequence[str], holds: Holds, trusted: bool) -> list[str]:
    """A range for the numbers that the text leaves open, in which the step is true."""
    if found := _first_sufficient(claim, filter(None, _usual_ranges(claim, unbounded, trusted)), holds):
        return found
    formula = claim.steps[0].formula
    may_be_weak = formula.operator in ("<", ">") and not trusted
    is_weak = may_be_weak and holds(_stating(claim, formula.operator + "=", *formula.args))
    return ["its sides are not equal"] if is_weak else []


def usual(claim: Claim, holds: Holds) -> list[str]:
    """The first of the field's usual hypotheses under which the step is true."""
    found = islice(_usual_hypotheses(claim), MAX_HYPOTHESES)
    return _first_sufficient(claim, ([Assume(hypothesis)] for hypothesis in found), holds)


def _first_sufficient(claim: Claim, options: Iterable[list[Assume]], holds: Holds) -> list[str]:
    for assumptions in options:
        assumed = replace(claim, premises=(*claim.premises, *assumptions))
        if holds(assumed) and not is_vacuous(claim, assumed, holds):
            return [_text(assumptions)]
    return []


def _usual_ranges(claim: Claim, unbounded: Sequence[str], trusted: bool) -> Iterator[list[Assume]]:
    def each_of(targets: list[Target], relation: str, bound: Expr) -> list[Assume]:
        return [Assume(call(relation, target, bound), line.over) for target, line in targets]

    counts, numbers = (
        [(target, line) for target, line in _declared(claim, kind) if root(target).name in unbounded]
        for kind in ("integer", "real")
    )
    yield each_of(counts, ">=", TWO)
    yield each_of(numbers, ">", ZERO)
    yield each_of(numbers, "in", call("()", ZERO, ONE))
    yield each_of(numbers, ">", ONE)
    signed = [(target, line) for target, line in _declared(claim, "random") if not line.domain]
    if signed and not trusted and any(is_call(node, "E", "Var") for node in walk(claim.steps[0])):
        yield each_of(signed, "in", call("[]", ZERO, ONE))
        yield each_of(numbers, ">", ZERO) + each_of(signed, ">=", ZERO)


def _usual_hypotheses(claim: Claim) -> Iterator[Expr]:
    used = mentioned(claim.steps[0], *(premise for premise in claim.premises if isinstance(premise, Define)))
    declared = [(target, line) for target, line in _declared(claim, "random") if root(target).name in used]
    singles: list[Expr] = [target for target, line in declared if not line.over]
    families = [Index(root(each), (line.over[0].domain,)) for each, line in declared if len(line.over) == 1]
    for middle in singles:
        for first, last in combinations([each for each in singles if each != middle], 2):
            yield call("->", first, middle, last)
    for pair in combinations(singles + families, 2):
        yield call("independent", *pair)
    for family in families:
        yield call("independent", family)
        yield from (Call("independent", (family,), (given,)) for given in singles)
    if len(singles) > 2:
        yield call("independent", *singles)
    for one, other in permutations(singles + families, 2):
        yield call("=", Call("H", (one,), (other,)), ZERO)
    match declared:
        case [(target, Declare(domain=domain, over=()))] if domain and not is_interval(domain):
            yield call("=", call("law", target), call("uniform", domain))
