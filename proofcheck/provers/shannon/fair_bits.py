"""The simplest models: some variables are one and the same fair bit, and the others are constant."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import TYPE_CHECKING

from proofcheck.core.goals import Goal
from proofcheck.kernel.shannon.facts import Sign
from proofcheck.kernel.shannon.forms import Form, Unreadable, union
from proofcheck.kernel.shannon.problem import Problem, read
from proofcheck.provers.shannon.framing import frames
from proofcheck.provers.shannon.masks import bits, recognised, variables
from proofcheck.source import LimitError

if TYPE_CHECKING:
    from proofcheck.models.model import Model

MAX_SEEDS = 64  # sets of the target's variables that are given the bit: all, up to six variables


def fair_bit(goal: Goal) -> "Model | None":
    """An exact model that should violate a goal about plain random variables."""
    declarations = goal.context.declarations.values()
    if any(each.indices or each.kind not in ("random", "set") for each in declarations):
        return None
    with suppress(Unreadable, LimitError):
        problem = read(goal, next(frames(goal, deep=False)))
        if problem.inhabited and (chosen := violating_bit(problem)):
            import numpy as np
            from flint import fmpq

            from proofcheck.models.model import Block, Model

            fair = {problem.reader.table[bit.bit_length() - 1].value.name for bit in bits(chosen)}
            names = [each.name for each in declarations if each.kind == "random"]
            values = {(name,): np.array([[0], [int(name in fair)]]) for name in names}
            sizes = {(each.name,): 2 for each in declarations if each.kind == "set"}
            return Model(sizes, {}, [Block(values, np.full((2, 1), fmpq(1, 2), dtype=object))])
    return None


def violating_bit(problem: Problem) -> int:
    """Variables that meet every fact, but not the target, by sharing a fair bit; or 0."""
    forms = [problem.target, *(fact.form for fact in problem.facts)]
    if problem.rounds or not all(isinstance(row, int) for form in forms for row in form):
        return 0
    links = None
    for seed in islice(_seeds(variables(problem.target)), MAX_SEEDS):
        links = links or [found for fact in problem.facts if (found := recognised(fact.form))]
        chosen, before = seed, 0
        # Groups that share the bit are independent only given a variable that has it too.
        while chosen != before:
            before = chosen
            for _, groups, given in links:
                if not given & chosen and sum(bool(group & chosen) for group in groups) > 1:
                    chosen |= given & -given
        if not _holds(problem.target, problem.sign, chosen) and all(
            _holds(fact.form, fact.sign, chosen) for fact in problem.facts
        ):
            return chosen
    return 0


def _seeds(mask: int) -> Iterator[int]:
    """The smallest sets first, though the whole comes early."""
    singles = bits(mask)
    for size in dict.fromkeys([1, len(singles), *range(2, len(singles))]):
        yield from map(union, combinations(singles, size))


def _holds(form: Form, sign: Sign, chosen: int) -> bool:
    value = sum([weight for row, weight in form.items() if isinstance(row, int) and row & chosen])
    return value == 0 if sign == "=" else value > 0 if sign == ">" else value >= 0
