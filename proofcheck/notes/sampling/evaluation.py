"""The value of a term in an interpretation. One that has none raises one of `UNDEFINED`."""

import math
import operator
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from zlib import crc32

import numpy as np

from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.sampling.interpretation import Cell, Exhausted, Interpretation, Value, smooth
from proofcheck.notes.sampling.ranks import symbol
from proofcheck.notes.sampling.terms import Term

UNDEFINED = (ArithmeticError, ValueError, TypeError, IndexError, AttributeError)  # numpy's are among them
MAX_RANGE = 200  # terms of a finite sum

Rule = Callable[[Term, Interpretation], Value]
RULES: dict[str, Rule] = {}

_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{
        name: getattr(math, name)
        for name in ("exp", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf")
    },
    **{f"arc{name}": getattr(math, f"a{name}") for name in ("sin", "cos", "tan")},
    "e": lambda: math.e,
    "pi": lambda: math.pi,
    "ln": math.log,
    "Gamma": math.gamma,
    "floor": lambda x: float(math.floor(x + 1e-12)),
    "ceil": lambda x: float(math.ceil(x - 1e-12)),
    "factorial": lambda n: math.gamma(n + 1),
    "binomial": lambda n, k: _binomial(n, k),
}
_COUNTERS = COUNTERS - {"s", "t"}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def rule(*ops: str) -> Callable[[Rule], Rule]:
    def register(meaning: Rule) -> Rule:
        RULES.update(dict.fromkeys(ops, meaning))
        return meaning

    return register


def value(term: Term, world: Interpretation) -> Value:
    world.work.left -= 1
    if world.work.left < 0:
        raise Exhausted
    if not world.bound.isdisjoint(term.letters):
        return RULES[term.op](term, world)
    found = world.values.get(term.key)
    if found is None:
        found = world.values[term.key] = RULES[term.op](term, world)
    return found


def numbers(terms: Sequence[Term], world: Interpretation) -> list[float]:
    """The values of some terms, with arrays and lists spread out."""
    found: list[float] = []
    for term in terms:
        own = value(term, world)
        if type(own) is float:
            found.append(own)
        else:
            found += own if type(own) is list else np.ravel(own).tolist()
    return found


def array(cell: Cell, rank: int, world: Interpretation, entry: Callable[[Cell], float]) -> Value:
    return np.array([*map(entry, world.cells(cell, rank))]).reshape(world.size, -1)


def unit(variable: Term, world: Interpretation) -> tuple[Cell, int]:
    """The cell of a letter, and its rank."""
    cell = (variable.name, *numbers(variable.args, world)) if variable.args else (variable.name,)
    return cell, world.signature.ranks.get(symbol(variable), 0) if world.signature.ranks else 0


def members(listed: Sequence[Term], world: Interpretation) -> Iterator[Term]:
    """Those of a list, each while the counter of its dots is assigned."""
    for member in listed:
        if member.op != "each":
            yield member
            continue
        for values in assignments(member, world):
            with world.assigning(values):
                body = member.args[2]
                yield from members(body.args, world) if body.op == "list" else [body]


def assignments(binder: Term, world: Interpretation, points: Sequence[float] = ()) -> list[dict[Cell, float]]:
    """Each way to put a binder's variables in its domain, or else at these points."""
    variables, domain, _ = binder.args
    domain, *conditions = domain.args if domain.op == "where" else [domain]
    choices = []
    for variable in members(variables.args, world):
        cell, rank = unit(variable, world)
        choices.append([world.placed(cell, rank, each) for each in points or _points(domain, cell[0], world)])
    world.work.left -= math.prod(map(len, choices))
    if world.work.left < 0:
        raise Exhausted
    found = choices[0] if len(choices) == 1 else [_merged(each) for each in product(*choices)]
    return [values for values in found if not conditions or at(conditions[0], values, world)]


def _merged(parts: Sequence[dict[Cell, float]]) -> dict[Cell, float]:
    return {cell: each for part in parts for cell, each in part.items()}


def at(term: Term, values: dict[Cell, float], world: Interpretation) -> Value:
    outer = assigned, bound = world.assigned, world.bound
    world.assigned, world.bound = {**assigned, **values}, bound.union([cell[0] for cell in values])
    try:
        return value(term, world)
    finally:
        world.assigned, world.bound = outer


def _points(domain: Term, name: str, world: Interpretation) -> Sequence[float]:
    whole = world.counters if name.rstrip("'") in _COUNTERS else world.points
    match domain.op:
        case "range":
            low, high = numbers(domain.args, world)
            low, high = max(low, -world.size), world.size + 2 if high == math.inf else high
            if high - low > MAX_RANGE:
                raise ValueError
            return [float(k) for k in range(math.ceil(low - 1e-9), math.floor(high + 1e-9) + 1)]
        case "list":
            return numbers(domain.args, world)
        case "without":
            return [
                each for each in _points(domain.args[0], name, world) if each != value(domain.args[1], world)
            ]
        case "in" if world.signature.has_subsets:
            return [each for each in whole if _contains(domain, each, world)]
    return whole


def _contains(domain: Term, point: float, world: Interpretation) -> bool:
    if domain.op == "interval":
        low, high = numbers(domain.args, world)
        return low <= point <= high
    if domain.op != "in":
        return domain.op == "all" or point in _points(domain, "", world)
    own = domain.args[0]
    if own.op == "unknown" and own.name in ("cup", "cap", "minus"):
        first, *others = (_contains(domain.over([each]), point, world) for each in own.args)
        return {"cup": first or any(others), "cap": first and all(others)}.get(
            own.name, first and not any(others)
        )
    if own.op == "^" or own.name == "complement":
        return not _contains(domain.over(own.args[:1]), point, world)
    return own.name in ("calX", "Omega") or bool(world.choice("set", [*numbers([own], world), point], 3))


def _binomial(n: float, k: float) -> float:
    if n.is_integer() and k.is_integer() and n >= 0:
        return float(math.comb(int(n), int(k))) if k >= 0 else 0.0
    return math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1)


@rule("number")
def _number(term: Term, _: Interpretation) -> Value:
    return float(term.name)


@rule("letter")
def _letter(term: Term, world: Interpretation) -> Value:
    if not (term.args or world.signature.ranks or term.name in world.watched):
        return world.entry((term.name,))
    cell, rank = own = unit(term, world)
    if term.name in world.watched:
        world.seen[own] = None
    if term.args and term in world.signature.numbered:  # such as the `n_i` that a sum runs to
        return float(1 + world.choice(term.name, cell[1:], 3))
    return array(cell, rank, world, world.entry) if rank else world.entry(cell)


@rule("call")
def _call(term: Term, world: Interpretation) -> Value:
    own, point = term.args[0], numbers(term.args[1:], world)
    indices = numbers(own.args, world)
    if term in world.signature.numbered:
        return float(1 + world.choice(own.name, [*indices, *point], 3))
    if rank := world.signature.ranks.get(symbol(term)):
        return array((), rank, world, lambda entry: world.function(own.name, [*indices, *entry], point))
    return world.function(own.name, indices, point)


@rule("unknown")
def _unknown(term: Term, world: Interpretation) -> Value:
    return world.arbitrary(f" {term.name}", [min(max(each, -1e9), 1e9) for each in numbers(term.args, world)])


@rule("list", "range", "interval", "in", "all", "without", "slot")
def _list(term: Term, world: Interpretation) -> Value:
    return [each for member in members(term.args, world) for each in numbers([member], world)]


@rule("each")
def _each(term: Term, world: Interpretation) -> Value:
    return _list(Term("list", [term]), world)


@rule("+")
def _sum(term: Term, world: Interpretation) -> Value:
    total = 0.0
    for arg in term.args:
        total = total + value(arg, world)
    return total


@rule("neg")
def _negative(term: Term, world: Interpretation) -> Value:
    return -value(term.args[0], world)


@rule("*")
def _product(term: Term, world: Interpretation) -> Value:
    scale, arrays = 1.0, []
    for arg in term.args:
        factor = value(arg, world)
        if type(factor) is not float:
            arrays.append(factor)
        elif not (scale := scale * factor):
            return 0.0  # as in `0 log 0`
    return times(arrays) * scale if arrays else scale


def times(arrays: Sequence[Value]) -> Value:
    """A row and the column after it are a number, whatever stands before them."""
    scale, stack = 1.0, list[Value]()
    for factor in arrays:
        if stack and stack[-1].shape[1] == factor.shape[0] > 1:
            factor = stack.pop() @ factor
        if factor.size == 1:
            scale *= factor.item()
        else:
            stack.append(factor)
    if len(stack) == 2 and stack[0].shape == stack[1].shape:  # the dot between two columns is not kept
        return scale * float(np.vdot(*stack))
    total = stack[0] if stack else 1.0
    for factor in stack[1:]:
        total = total @ factor
    return total * scale


@rule("/")
def _quotient(term: Term, world: Interpretation) -> Value:
    return value(term.args[0], world) / value(term.args[1], world)


@rule("^")
def _power(term: Term, world: Interpretation) -> Value:
    base, power = value(term.args[0], world), value(term.args[1], world)
    if type(base) is float:
        return math.pow(base, power)
    if power.is_integer():
        return np.linalg.matrix_power(base, int(power))
    scales, axes = np.linalg.eigh(base)
    return axes * scales**power @ axes.T


@rule("function")
def _function(term: Term, world: Interpretation) -> Value:
    name = term.name
    if name in ("max", "min"):
        return (max if name == "max" else min)(numbers(term.args, world))
    if name == "abs" and term.args[0] in world.signature.sets:
        return float(len(_points(Term("in", term.args), "", world)))
    args = [value(arg, world) for arg in term.args]
    if name in ("abs", "det", "trace"):
        if type(args[0]) is float:
            return abs(args[0]) if name == "abs" else args[0]
        return float(np.trace(args[0]) if name == "trace" else np.linalg.det(args[0]))
    return math.log(args[0], world.signature.base) if name == "log" else _FUNCTIONS[name](*args)


@rule("transpose")
def _transpose(term: Term, world: Interpretation) -> Value:
    own = value(term.args[0], world)
    return own if type(own) is float else own.T


@rule("dot")
def _dot(term: Term, world: Interpretation) -> Value:
    return float(np.vdot(value(term.args[0], world), value(term.args[1], world)))


@rule("norm")
def _norm(term: Term, world: Interpretation) -> Value:
    own, which = value(term.args[0], world), term.args[1]
    if which.op == "number":
        return float(np.linalg.norm(np.ravel(own), float(which.name)))
    weight = value(which, world)
    if type(weight) is not float:
        return math.sqrt(times([own.T, weight, own]))
    return float(np.linalg.norm(np.ravel(own), 1 + weight))  # any norm that is named by a letter


@rule("entry")
def _entry(term: Term, world: Interpretation) -> Value:
    own, indices = value(term.args[0], world), numbers(term.args[1:], world)
    if type(own) is float or type(own) is list or not all(each in world.counters for each in indices):
        return _unknown(term, world)
    found = own[tuple(int(each) - 1 for each in indices)] if own.shape[0] > 1 else own[0, int(indices[0]) - 1]
    return float(found.item()) if found.size == 1 else found.reshape(-1, 1)


@rule("matrix")
def _matrix(term: Term, world: Interpretation) -> Value:
    return np.block([[np.atleast_2d(value(cell, world)) for cell in row.args] for row in term.args])


@rule("sum", "prod")
def _total(term: Term, world: Interpretation) -> Value:
    terms = [at(term.args[2], values, world) for values in assignments(term, world)]
    if term.op != "prod":
        return sum(terms, 0.0)
    return math.prod(terms, start=1.0) if all(type(each) is float for each in terms) else times(terms)


@rule("max", "min")
def _extremum(term: Term, world: Interpretation) -> Value:
    return (max if term.op == "max" else min)(
        at(term.args[2], each, world) for each in assignments(term, world)
    )


@rule("argmax", "argmin")
def _optimiser(term: Term, world: Interpretation) -> Value:
    """It stands for the order in which the body puts some points, which no increasing function changes."""
    points = (
        [0.03 + 0.94 * k / 13 for k in range(14)] if len(term.args[0].args) == 1 else [0.1, 0.35, 0.6, 0.9]
    )
    found = [at(term.args[2], each, world) for each in assignments(term, world, points)]
    if len(set(found)) < 2:
        raise ValueError
    order = sorted(range(len(found)), key=found.__getitem__, reverse=term.op == "argmax")
    return world.arbitrary(" optimiser", [crc32(repr(order).encode()) % 9973])


@rule("ind")
def _indicator(term: Term, world: Interpretation) -> Value:
    return value(term.args[0], world)


@rule("=", "!=")
def _equality(term: Term, world: Interpretation) -> Value:
    left, right = (numbers([side], world) for side in term.args)
    if term.args[0].op == "letter" and term.args[1].op == "number" and not world.signature.counts:
        right = [world.points[int(right[0]) % world.size]]  # a value that it can take
    return float((left == right) == (term.op == "="))


@rule(*_COMPARISONS)
def _comparison(term: Term, world: Interpretation) -> Value:
    return float(_COMPARISONS[term.op](value(term.args[0], world), value(term.args[1], world)))


@rule("member")
def _member(term: Term, world: Interpretation) -> Value:
    return float(_contains(term.args[1], numbers(term.args[:1], world)[0], world))


@rule("occurs")
def _occurs(term: Term, world: Interpretation) -> Value:
    own = numbers(term.args, world)
    return float(own[0] == world.points[0] if term.args[0].op == "letter" else world.choice("event", own, 2))


@rule("and", "or", "not")
def _connective(term: Term, world: Interpretation) -> Value:
    truths = [value(arg, world) for arg in term.args]
    return float(not truths[0] if term.op == "not" else all(truths) if term.op == "and" else any(truths))


@rule("below", "above")
def _bounded(term: Term, world: Interpretation) -> Value:
    """Something with this bound: often the bound itself, and of its sign if that can be."""
    bound = float(value(term.args[0], world))
    slack = max(smooth(world.style.seed, "slack", [1e3 * round(bound, 6)]), 0.0) * (abs(bound) or 1.0)
    return bound - slack if term.op == "below" else bound + slack
