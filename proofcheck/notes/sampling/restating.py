"""Steps that are tried as another equation: a proportionality, an antiderivative, and a solution."""

from proofcheck.notes.formulas.operators import stem
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling.comparison import Relation
from proofcheck.notes.sampling.terms import ALL, Term, factors, free_letters, minus, term

MIN_SOLUTION = 4  # nodes; a shorter value is as likely to be a choice


def proportional(step: Relation, choices: Choices) -> Relation:
    """In what a mass is of, if one stands on the left. Else in a letter that each factor has."""
    left, _, right, _ = step
    shared = free_letters(left).intersection(*map(free_letters, factors(right)))
    letters = [each for each in right.all("letter") if each.name in shared and not each.args]
    if left.op == "mass":
        letters = [each for each in left.args[1].args if each.op == "letter"][:1]
    if not letters:
        return step
    variable = choices.pick("the variable of a proportionality", [*dict.fromkeys(letters)][:4])
    return Relation(term("scaled", left, variable), "=", term("scaled", right, variable))


def differentiated(step: Relation) -> Relation:
    """`int f dx = F + C` says that `f` is the derivative of `F`."""
    match step:
        case Term(op="integral", args=(Term(args=(x,)), domain, body)), "=", Term(op="+") as right, _:
            last = right.args[-1]
            if domain == ALL and last.name in ("C", "c") and not last.args and last.name not in body.letters:
                return Relation(body, "=", term("derivative", right.over(right.args[:-1]), x, x))
    return step


def as_solution(step: Relation, equation: Relation) -> Relation | None:
    """`x = a`, as the claim that `a` solves an equation in `x`. That may have gained a hat."""
    gap, left, right = minus(equation.left, equation.right), step.left, step.right
    if (step.sign, equation.sign, left.op) != ("=", "=", "letter") or equation.left.op in ("letter", "call"):
        return None
    alike = [each for each in gap.all("letter") if stem(each.name) == stem(left.name)]
    unknown = left if left in alike else next(iter(alike), None)
    if not unknown or unknown.name in right.letters or right.size < MIN_SOLUTION:
        return None
    is_shared = free_letters(right) <= gap.letters | {"I", "n"}
    return Relation(unknown, "=", term("solution", right, unknown, gap)) if is_shared else None
