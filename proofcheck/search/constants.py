"""Which constant of a step is to be tightened, and the step as a goal for each value of it."""

from dataclasses import replace
from fractions import Fraction
from itertools import count

from proofcheck.core.elaborate import elaborate
from proofcheck.core.goals import Context, Declaration, Goal, Statement, terms_of
from proofcheck.core.terms import REALS, interval, num
from proofcheck.notation import to_text, walk
from proofcheck.notation.tree import Call, Claim, Declare, Expr, Name, Number, Step
from proofcheck.search.spaces.problem import Problem
from proofcheck.source import InputError

USUAL_NAMES = ("c", "C")


class Constant:
    """The real called `name`; or else `c` or `C`; or else the numeric factor of a side, which may be 1."""

    def __init__(self, claim: Claim, name: str | None) -> None:
        first, last = claim.steps[0].formula, claim.steps[-1].formula
        meaning = elaborate(claim)
        goal = meaning.steps[0] if len(claim.steps) == 1 else meaning.conclusion
        if goal is None or goal.statement.relation not in ("<=", ">=", "<", ">"):
            raise InputError("expected an inequality, or a chain that adds up to one", claim.steps[-1].span)
        formula = Call(goal.statement.relation, (first.args[0], last.args[-1]), span=claim.steps[-1].span)
        if name and not _is_adjustable(goal, name):
            message = f"expected {name} to be a real that the step uses, and that no premise depends on"
            raise InputError(message, formula.span)
        name = name or next((each for each in USUAL_NAMES if _is_adjustable(goal, each)), None)
        if name is None:
            taken = {
                node.name
                for part in (*meaning.premises, formula)
                for node in walk(part)
                if isinstance(node, Name)
            }
            name = next(each for i in count() if (each := "c" + "'" * i) not in taken)
            formula = _with_factor(formula, Name(name))
            premises = (*meaning.premises, Declare("real", (Name(name),)))
            [goal] = elaborate(replace(claim, premises=premises, steps=(Step(formula),))).steps
        self.name, self.reading, self._goal = name, to_text(formula), goal

    def goal(self, value: Fraction | None = None) -> Goal:
        """With the constant first, so that it is the first gene; and free, unless it has a `value`."""
        context = self._goal.context
        domain = REALS if value is None else interval(num(value), num(value))
        own = replace(context.declarations[self.name], domain=domain)
        others = {name: each for name, each in context.declarations.items() if name != self.name}
        return Goal(Context({self.name: own} | others, context.assumptions), self._goal.statement)


def _is_adjustable(goal: Goal, name: str) -> bool:
    declaration, problem = goal.context.declarations.get(name), Problem(goal)
    if not declaration or declaration.kind != "value" or declaration.indices or name in problem.sized:
        return False
    premises: list[Statement | Declaration] = [
        *goal.context.assumptions,
        *(each for each in problem.declarations.values() if each.kind != "let"),
    ]
    bound = problem.needs(term for premise in premises for term in terms_of(premise))
    return name not in bound and name in problem.needs(terms_of(goal.statement))


def _with_factor(formula: Call, constant: Name) -> Call:
    """The constant in place of a side's numeric factor: the right side's, unless only the left has one."""
    sides = list(formula.args)
    zero = Number(Fraction(0))
    if zero in sides:
        raise InputError(
            "a side is 0, so no factor matters: write the constant as c where it belongs", formula.span
        )
    position = 0 if _bare(sides[0]) != sides[0] and _bare(sides[1]) == sides[1] else 1
    rest = _bare(sides[position])
    factors = rest.args if isinstance(rest, Call) and rest.operator == "*" else (rest,)
    sides[position] = Call("*", (constant, *filter(None, factors))) if rest else constant
    return replace(formula, args=tuple(sides))


def _bare(expr: Expr) -> Expr | None:
    """Without its numeric factors and divisors. None if nothing else is left."""
    if isinstance(expr, Number):
        return None
    if isinstance(expr, Call) and expr.operator == "*":
        factors = tuple(filter(None, map(_bare, expr.args)))
        return Call("*", factors) if len(factors) > 1 else next(iter(factors), None)
    if isinstance(expr, Call) and expr.operator == "/":
        above, below = map(_bare, expr.args)
        return Call("/", (above or Number(Fraction(1)), below)) if below else above
    return expr
