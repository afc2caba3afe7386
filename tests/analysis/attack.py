"""Holds the kernel's values, normal forms and proofs to the naive evaluator, on random expressions.

Usage: python -m tests.analysis.attack FIRST_SEED COUNT
"""

import sys
from collections import Counter
from contextlib import suppress
from random import Random

import mpmath as mp

from proofcheck.core.analysis.elaborate import elaborate
from proofcheck.core.analysis.goals import Goal, Model
from proofcheck.kernel.analysis import balls, inspect
from proofcheck.kernel.analysis.scope import Scope
from proofcheck.kernel.grounds import Rejected
from proofcheck.notation import parse_claim, to_text
from proofcheck.provers.analysis import Guide
from proofcheck.source import LimitError
from tests.analysis import naive
from tests.analysis.generator import ARRAYS, REALS, exact, expression, floats, random_model

MODELS = 3
TOLERANCE = 1e-6


def _kernel_value(goal, model, guide):
    with suppress(Rejected):
        [point] = inspect(goal, Model(exact(model)), guide.advice)
        return balls.enclosure(point.lhs.term, balls.PRECISIONS[0])
    return None


def _in_normal_form(goal, guide):
    """The goal with its left side as a proof sees it, for all sizes and numbers."""
    scope = Scope(goal.context, guide.advice, strict=True)
    for statement in goal.context.conditions:
        scope.assume(statement)
    with suppress(Rejected, LimitError, RecursionError):
        return Goal(goal.context, goal.statement._replace(lhs=scope.value(goal.statement.lhs).term))
    return None


def attack(seed):
    """How many comparisons of each kind were made, and the faults."""
    rng, tally, faults = Random(seed), Counter(), []
    premises, rule = (REALS, "real") if seed % 2 else (ARRAYS, "num")
    lhs = expression(rng, rule, rng.randint(1, 3))
    rhs = "0" if seed % 2 or rng.random() < 0.5 else expression(rng, rule, 1)
    claim = parse_claim(f"{premises}\n{lhs} {rng.choice(['>=', '>', '<='])} {rhs}")
    formula, [goal] = claim.steps[0].formula, elaborate(claim).goals
    if parse_claim(to_text(claim)) != claim:
        faults.append(f"{lhs}: it does not read back from its text")
    guide = Guide(goal, 0.1)
    normal, is_proved = _in_normal_form(goal, guide), guide.succeeds()
    for _ in range(MODELS):
        model = random_model(rng, premises)
        if (ball := _kernel_value(goal, model, guide)) is None:
            continue
        try:
            with mp.workdps(20 if seed % 2 else 40):
                left, right = (naive.value(side, floats(model)) for side in formula.args)
        except ArithmeticError:
            faults.append(f"{lhs} is {ball} to the kernel, but undefined at {model}")
            continue
        slack = TOLERANCE * (1 + abs(float(left)))
        for check, found in (
            ("value", ball),
            ("normal form", normal and _kernel_value(normal, model, guide)),
        ):
            if found is not None and found.is_finite():
                tally[check] += 1
                if abs(found - float(left)) > slack:
                    faults.append(f"{check} of {lhs} is {found}, not {left}, at {model}")
        if is_proved:
            tally["proof"] += 1
            if (left - right) * (1 if formula.operator[0] == "<" else -1) > slack or (
                formula.operator == ">" and left == right
            ):
                faults.append(
                    f"{to_text(formula)} is proved, but its sides are {left} and {right} at {model}"
                )
    return tally, faults


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    totals = Counter()
    for each in range(first, first + count):
        made, found_faults = attack(each)
        totals += made + Counter(faults=len(found_faults))
        for fault in found_faults[:1]:
            print(each, fault, flush=True)
    print(dict(totals))
