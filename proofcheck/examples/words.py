"""A small joint law in words: "X and Y are independent fair bits, Z = X xor Y"."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, groupby, permutations, product
from math import prod
from typing import Any

from flint import fmpq

Number = int | Fraction
Law = dict[tuple[Any, ...], Any]  # the mass of each tuple of values
Column = tuple[Any, ...]  # one variable's value at each outcome

MOST_OUTCOMES, MOST_SOURCES, MOST_NAMES = 32, 4, 24  # beyond these, the table says it better
MOST_DISTINCT = 8  # variables that are not copies of each other

_OF_BITS: dict[str, Callable[[bool, bool], bool]] = {
    "{} xor {}": lambda x, y: x != y,
    "{} and {}": lambda x, y: x and y,
    "{} or {}": lambda x, y: x or y,
    "{} and not {}": lambda x, y: x and not y,
    "{} or not {}": lambda x, y: x or not y,
    "not ({} xor {})": lambda x, y: x == y,
    "not ({} and {})": lambda x, y: not (x and y),
    "not ({} or {})": lambda x, y: not (x or y),
}
_OF_NUMBERS: dict[str, Callable[[Any, Any], Any]] = {
    "{} + {}": lambda x, y: x + y,
    "{} - {}": lambda x, y: x - y,
    "{} * {}": lambda x, y: x * y,
    "min({}, {})": min,
    "max({}, {})": max,
}


def describe(names: Sequence[str], law: Law) -> str:
    """As some independent variables and functions of them; or nothing, if that cannot be said simply."""
    if not 0 < len(law) <= MOST_OUTCOMES or len(names) > MOST_NAMES:
        return ""
    if not all(type(x) is fmpq for row in law for x in (*row, law[row])):
        return ""
    # Python's own numbers hash many times faster.
    law = {tuple(map(_native, row)): _native(mass) for row, mass in law.items()}
    copies: dict[Column, list[str]] = {}
    for name, column in zip(names, zip(*law, strict=True), strict=True):
        copies.setdefault(column, []).append(name)
    constants = [
        f"{' = '.join(same)} = {column[0]}" for column, same in copies.items() if len(set(column)) == 1
    ]
    varying = [column for column in copies if len(set(column)) > 1]
    if len(varying) > MOST_DISTINCT:
        return ""
    masses = list(law.values())
    laws = {column: _marginal(column, masses) for column in varying}
    for count in range(min(len(varying), MOST_SOURCES) + 1):
        for sources in combinations(varying, count):
            marginals = [laws[column] for column in sources]
            if prod(map(len, marginals)) != len(law) or not _independent(sources, marginals, masses):
                continue
            named = {copies[column][0]: column for column in sources}
            rest = [(copies[column], _formula(column, named)) for column in varying if column not in sources]
            if all(formula for _, formula in rest):
                same = [" = ".join(copies[c][1:] + copies[c][:1]) for c in sources if len(copies[c]) > 1]
                functions = [" = ".join([*left, formula]) for left, formula in rest]
                return ", ".join([*_sources(list(named), marginals), *same, *functions, *constants])
    return ""


def _native(number: fmpq) -> Number:
    return int(number.p) if number.q == 1 else Fraction(int(number.p), int(number.q))


def _marginal(column: Column, masses: list[Number]) -> dict[Number, Number]:
    marginal: dict[Number, Number] = dict.fromkeys(sorted(column), 0)
    for value, mass in zip(column, masses, strict=True):
        marginal[value] += mass
    return marginal


def _independent(
    sources: Sequence[Column], marginals: list[dict[Number, Number]], masses: list[Number]
) -> bool:
    rows = [tuple(column[outcome] for column in sources) for outcome in range(len(masses))]
    products = [prod(marginal[x] for marginal, x in zip(marginals, row, strict=True)) for row in rows]
    return len(set(rows)) == len(rows) and products == masses


def _sources(names: list[str], marginals: list[dict[Number, Number]]) -> Iterator[str]:
    groups = [
        (text, [name for name, _ in run])
        for text, run in groupby(zip(names, marginals, strict=True), lambda pair: _law(pair[1]))
    ]
    if len(groups) == 1 and len(names) > 1:
        yield f"{_listed(names)} are independent{groups[0][0][1]}"
    elif groups:
        yield from (f"{name} is {one}" for (one, _), run in groups for name in run)
        if len(names) > 1:
            yield f"{_listed(names)} are independent"


def _law(marginal: dict[Number, Number]) -> tuple[str, str]:
    """What one variable "is", and what follows "are independent" for several."""
    values, uniform = list(marginal), len(set(marginal.values())) == 1
    if values == [0, 1] and uniform:
        return "a fair bit", " fair bits"
    if values == [0, 1]:
        text = f"Bernoulli({marginal[1]})"
    elif uniform:
        text = f"uniform on {{{', '.join(map(str, values))}}}"
    else:
        text = f"{_listed(values, 'or')} with chances {_listed(list(marginal.values()))}"
    return text, f", each {text}"


def _listed(items: Sequence[object], word: str = "and") -> str:
    return f"{', '.join(map(str, items[:-1]))} {word} {items[-1]}"


def _formula(column: Column, sources: dict[str, Column]) -> str:
    return next((text for text, values in _formulas(column, sources) if tuple(values) == column), "")


def _formulas(column: Column, sources: dict[str, Column]) -> Iterator[tuple[str, Iterator[Any]]]:
    """Simple functions of the sources, with their values."""
    bits = {name: values for name, values in sources.items() if set(values) <= {0, 1}}
    for name, values in sources.items():
        other = next(i for i, x in enumerate(values) if x != values[0])
        slope = Fraction(column[other] - column[0], values[other] - values[0])
        shift = column[0] - slope * values[0]
        term = name if abs(slope) == 1 else f"{abs(slope)} * {name}"
        text = f"{shift} {'-' if slope < 0 else '+'} {term}" if shift else "-" * (slope < 0) + term
        yield text, (slope * x + shift for x in values)
        yield f"{name}^2", (x * x for x in values)
        yield from ((f"ind({name} = {v})", (int(x == v) for x in values)) for v in sorted(set(values)))
    for pool, table in ((bits, _OF_BITS), (sources, _OF_NUMBERS)):
        for (text, function), (x, y) in product(table.items(), permutations(pool, 2)):
            yield text.format(x, y), map(function, pool[x], pool[y])
    modulus = len(set(column))
    if all(set(values) == set(range(modulus)) for values in sources.values()):
        for weights in product(range(modulus), repeat=len(sources)):
            terms = [
                name if k == 1 else f"{k} * {name}" for k, name in zip(weights, sources, strict=True) if k
            ]
            rows = zip(*sources.values(), strict=True)
            sums = [sum(k * x for k, x in zip(weights, row, strict=True)) for row in rows]
            shift = int(column[0] - sums[0]) % modulus
            terms += [str(shift)] * bool(shift)
            yield (
                " xor ".join(terms) if modulus == 2 else f"({' + '.join(terms)}) mod {modulus}",
                ((x + shift) % modulus for x in sums),
            )
