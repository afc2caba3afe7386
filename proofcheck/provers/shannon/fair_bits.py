"""The simplest models: some variables are one and the same fair bit, and the others are constant."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import TYPE_CHECKING

from proofcheck.kernel.shannon.facts import Sign
from proofcheck.kernel.shannon.forms import Form, union
from proofcheck.kernel.shannon.problem import LinearProblem
from proofcheck.provers.shannon.masks import bits, is_linear, lowest, recognised, variables

if TYPE_CHECKING:
    from proofcheck.models.model import Model

MAX_SEED_TERMS = 256  # sets of variables that are given the bit, times the terms of the target


def violating_bit(problem: LinearProblem) -> int:
    """Variables that meet every fact, but not the target, by sharing a fair bit; or 0."""
    forms = [problem.target, *(fact.form for fact in problem.facts)]
    if problem.rounds or not all(map(is_linear, forms)):
        return 0
    links = [found for fact in problem.facts if (found := recognised(fact.form))]
    for seed in islice(_seeds(variables(problem.target)), MAX_SEED_TERMS // max(1, len(problem.target))):
        chosen, before = seed, 0
        # Groups that share the bit are independent only given a variable that has it too.
        while chosen != before:
            before = chosen
            for _, groups, given in links:
                if not given & chosen and sum([bool(group & chosen) for group in groups]) > 1:
                    chosen |= lowest(given)
        if not _holds(problem.target, problem.sign, chosen) and all(
            _holds(fact.form, fact.sign, chosen) for fact in problem.facts
        ):
            return chosen
    return 0


def bit_model(problem: LinearProblem, chosen: int) -> "Model":
    """For a problem that is `inhabited`, and so has only sets and plain random variables."""
    import numpy as np
    from flint import fmpq

    from proofcheck.models.model import Block, Model

    declarations = problem.scope.context.declarations.values()
    fair = {problem.reader.table[bit.bit_length() - 1].value.name for bit in bits(chosen)}
    names = [each.name for each in declarations if each.kind == "random"]
    values = {(name,): np.array([[0], [int(name in fair)]]) for name in names}
    sizes = {(each.name,): 2 for each in declarations if each.kind == "set"}
    return Model(sizes, {}, [Block(values, np.full((2, 1), fmpq(1, 2), dtype=object))])


def _seeds(mask: int) -> Iterator[int]:
    """The smallest sets first, though the whole comes early."""
    singles = bits(mask)
    for size in dict.fromkeys([1, len(singles), *range(2, len(singles))]):
        yield from map(union, combinations(singles, size))


def _holds(form: Form, sign: Sign, chosen: int) -> bool:
    value = sum([weight for row, weight in form.items() if isinstance(row, int) and row & chosen])
    return value == 0 if sign == "=" else value > 0 if sign == ">" else value >= 0
