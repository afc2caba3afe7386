"""Identities checked exactly on tables of symbols, of small sizes. That is evidence, never a proof."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from proofcheck.core.goals import Context, Declaration, Goal, Statement
from proofcheck.core.terms import ONE, subterms
from proofcheck.kernel.derivation.domains import limits
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.model import Block, Key, Model
from proofcheck.models.reals import Undecided
from proofcheck.source import LimitError

if TYPE_CHECKING:
    from proofcheck.provers.symbols import Symbols

WORK = 30_000  # products of two terms, for all sizes together: about a third of a second
EVALUATION_WORK = 500  # what one evaluation costs in the same unit, besides its products
SIZES = (2, 3, 4)  # of each set and integer
VALUES = 2  # that a real random variable takes
MAX_OUTCOMES = 32  # of all the random variables together; each has a symbol for its mass

Sizes = dict[str, int]


def exact_note(goal: Goal, effort: float = 1.0) -> str | None:
    """For a step that ends `tested`: the sizes at which it is an identity, if there are any."""
    found = exact_sizes(goal, effort)
    if not found:
        return None
    kinds = goal.context.declarations
    shapes = [
        ", ".join(
            f"size({name}) = {n}" if kinds[name].kind == "set" else f"{name} = {n}"
            for name, n in sizes.items()
        )
        for sizes in found
    ]
    note = "exact for symbolic tables with positive masses and no ties"
    if any(each.kind == "random" and not _is_finite(each) for each in kinds.values()):
        note += f", {VALUES} values for each real random variable"
    return note + (f", at {'; '.join(shapes)}" if found[0] else "")


def exact_sizes(goal: Goal, effort: float = 1.0) -> list[Sizes]:
    """Sizes of the sets and integers at which both sides are the same function of generic entries."""
    if not _is_suited(goal):
        return []
    # Imported here because sympy takes longer to load than most steps take to check.
    from proofcheck.provers.symbols import Symbols

    work, found = WORK * effort, []
    try:
        for sizes in _shapes(goal.context):
            choices: list[int] = []
            verdicts = set()
            while False not in verdicts:
                symbols = Symbols(choices, work - EVALUATION_WORK)
                verdicts.add(_sides_agree(goal, sizes, symbols))
                work = symbols.work
                # On to the next way in which the comparisons can fall.
                while choices and choices[-1] < 0:
                    choices.pop()
                if not choices:
                    break
                choices[-1] = -1
            if False in verdicts:
                break
            found += [sizes] * (True in verdicts)
    except (LimitError, Undecided):
        pass
    return found


def _is_suited(goal: Goal) -> bool:
    """Whether the goal is an identity, and one dense table can hold every joint law of its variables."""
    declarations = goal.context.declarations.values()
    kinds = [each.kind for each in declarations]
    bodies = [each.body for each in declarations if each.body]
    return (
        goal.statement.relation == "="
        and all(each.relation not in ("=", "independent") for each in goal.context.assumptions)
        and not {"convex", "concave"} & set(kinds)
        and not ("draw" in kinds and "random" in kinds[kinds.index("draw") :])
        and not any(each.kind == "value" and _is_finite(each) for each in declarations)
        and not any(
            term.op in ("sup", "inf") for term in subterms(goal.statement.lhs, goal.statement.rhs, *bodies)
        )
    )


def _is_finite(declaration: Declaration) -> bool:
    return declaration.domain is not None and declaration.domain.op != "interval"


def _shapes(context: Context) -> Iterator[Sizes]:
    """Each a little larger than the last."""
    names = [name for name, each in context.declarations.items() if each.kind in ("set", "integer")]
    sizes = dict.fromkeys(names, SIZES[0])
    yield sizes
    for size, name in product(SIZES[1:], names):
        sizes = sizes | {name: size}
        yield sizes


def _sides_agree(goal: Goal, sizes: Sizes, symbols: "Symbols") -> bool | None:
    """None if these choices of sign leave a side undefined or break an assumption."""
    from proofcheck.provers.symbols import SymbolicNumbers

    context, model = goal.context, Model()
    evaluator = Evaluator(context, model, SymbolicNumbers(symbols))
    _fill(evaluator, sizes, symbols)
    if not all(evaluator.holds(bound).all() for bound in _bounds(context, "integer")):
        return None
    truths = [(case.live.data, *evaluator.truth("=", case)) for case in evaluator.cases(goal.statement)]
    if any((live & false).any() for live, _, false in truths):
        facts = *_bounds(context, "value"), *context.assumptions
        return False if all(evaluator.holds(fact).all() for fact in facts) else None
    return any((live & true).any() for live, true, _ in truths) or None


def _bounds(context: Context, kind: str) -> Iterator[Statement]:
    """The finite ends of the intervals in which names of one kind lie."""
    for each in context.declarations.values():
        if each.kind == kind and each.domain:
            yield from (Statement("=", end, ONE, each.indices) for end in limits(each.member, each.domain))


def _fill(evaluator: Evaluator, sizes: Sizes, symbols: "Symbols") -> None:
    model = evaluator.model
    levels: dict[Key, list[Any]] = {}
    for declaration in evaluator.context.declarations.values():
        if declaration.kind in ("let", "draw"):
            continue
        domain = declaration.domain
        positive = bool(
            domain and domain.op == "interval" and (domain.args[0].op == "num" and domain.args[0].value >= 0)
        )
        laws: dict[Key, list[Key]] = {}
        for key in evaluator.members(declaration):
            match declaration.kind:
                case "set" | "integer":
                    model.sizes[key] = sizes[declaration.name]
                case "value":
                    model.values[key] = np.array([symbols.symbol(positive=positive)])
                case "distribution":
                    laws.setdefault(key[: -declaration.outcomes], []).append(key)
                case "random" if domain and _is_finite(declaration):
                    levels[key] = evaluator.elements(domain, key[:0:-1])
                case _:
                    levels[key] = [symbols.symbol(positive=positive) for _ in range(VALUES)]
        for keys in laws.values():
            model.values.update(zip(keys, np.array(symbols.masses(len(keys)))[:, None], strict=True))
    if prod(map(len, levels.values())) > MAX_OUTCOMES:
        raise LimitError(f"more than {MAX_OUTCOMES} outcomes")
    if levels:
        outcomes = list(product(*levels.values()))
        columns = [np.array(column)[:, None] for column in zip(*outcomes, strict=True)]
        masses = np.array(symbols.masses(len(outcomes)))[:, None]
        model.blocks.append(Block(dict(zip(levels, columns, strict=True)), masses))
