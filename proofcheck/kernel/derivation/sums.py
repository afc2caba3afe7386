"""Sums in normal form.

A sum of a polynomial is a combination of sums of monomials. Nested sums merge into one over several
variables, from which every variable that can be summed out is removed. What is left falls into connected
parts, and each is an atom, with its variables in a standard order.
"""

from collections.abc import Callable, Iterator
from itertools import chain, groupby, permutations, product
from math import inf
from typing import Any

from proofcheck.core.terms import ONE, Term, add, make, mul, num, sub
from proofcheck.kernel.derivation import chance, domains, signs
from proofcheck.kernel.derivation.formulas import (
    EVENTS,
    OUTCOMES,
    age,
    element,
    length,
    marks,
    mass,
    opened,
    order,
    over,
    parts,
    plain,
    substitute,
    variable,
    variables,
)
from proofcheck.kernel.derivation.polynomials import (
    UNIT,
    Monomial,
    Poly,
    Rational,
    as_constant,
    as_term,
    combination,
    constant,
    divided,
    in_order,
    minus,
    monomial_term,
    plus,
    power_term,
    quotient,
    scaled,
    single,
)
from proofcheck.kernel.derivation.theory import Theory

WRITTEN_OUT = 12  # a range of at most this many numbers is summed term by term

Variables = frozenset[Term]  # summed over, each in a domain that depends on none of the others


def expand(theory: Theory, term: Term) -> Poly:
    """A sum or a product."""
    op, (domain, body) = term.op, term.args
    join = add if op == "sum" else mul
    if op == "sum" and plain(domain) is not domain:
        index = theory.fresh(plain(domain), term)
        value, guard, share = element(domain, index)
        return theory.expand(over("sum", index, mul(_indicator(theory, guard), share, opened(body, value))))
    domain = theory.domain(domain)
    if domain.op == "set":
        return theory.expand(join(*[opened(body, member) for member in domain.args]))
    if (steps := domains.span(theory, domain)) is not None:
        first, last = domain.args
        count = as_constant(steps)
        if count is not None and count < WRITTEN_OUT:
            return theory.expand(join(*[opened(body, add(first, num(i))) for i in range(int(count) + 1)]))
        overshoots = last.op == "add" and 0 < theory.expand(last).get(UNIT, 0) <= WRITTEN_OUT
        if overshoots and signs.shows(theory, steps, signs.NONNEGATIVE):
            return theory.expand(
                join(make(op, make("range", first, sub(last, ONE)), body), opened(body, last))
            )
    if op == "prod":
        return theory.atom(theory.rebuilt(term))
    index = theory.fresh(domain, term)
    return summed(theory, frozenset({index}), theory.expand(opened(body, index)))


def _indicator(theory: Theory, guard: Term) -> Term:
    """A guard holds if it is not zero. One in normal form is no event, but is its own square."""
    if guard.op in EVENTS or theory.expand(mul(guard, guard)) == theory.expand(guard):
        return guard
    return make("nonzero", guard)


def summed(theory: Theory, indices: Variables, poly: Poly) -> Poly:
    if not indices:
        return poly
    return combination((weight, theory.once(_block, indices, monomial)) for monomial, weight in poly.items())


def _block(theory: Theory, indices: Variables, monomial: Monomial) -> Poly:
    for step in _one_point, _reoriented, _flattened, _unused, chance.integrated, _innermost:
        if (found := step(theory, indices, monomial)) is not None:
            return summed(theory, *found)
    outside = frozenset(factor for factor in monomial if indices.isdisjoint(marks(factor[0])))
    pieces = [_closed(theory, *part) for part in _connected(indices, monomial - outside)]
    return theory.times({outside: 1}, *pieces)


Step = tuple[Variables, Poly] | None  # another sum with the same value, if the step applies


def _replaced(theory: Theory, monomial: Monomial, mapping: dict[Term, Term]) -> Poly:
    """The factors that change are brought to normal form again."""
    changed = [factor for factor in in_order(monomial) if not parts(factor[0]).isdisjoint(mapping)]
    fresh = [theory.expand(power_term(substitute(atom, mapping), power)) for atom, power in changed]
    return theory.times({monomial.difference(changed): 1}, *fresh)


def _one_point(theory: Theory, indices: Variables, monomial: Monomial) -> Step:
    """A factor `[i = t]` leaves one term of the sum over i."""
    for atom, power in in_order(monomial):
        if atom.op == "eq" and not indices.isdisjoint(marks(atom)):
            gap = minus(*map(theory.expand, atom.args))
            for index in sorted(indices & marks(atom), key=order, reverse=True):
                if slope := gap.get(frozenset({(index, 1)})):
                    value = as_term(minus(single(index), scaled(quotient(1, slope), gap)))
                    if index not in marks(value):
                        there = _replaced(theory, monomial - {(atom, power)}, {index: value})
                        return indices - {index}, theory.times(
                            theory.expand(make("in", value, *index.args)), there
                        )
    return None


def _seniority(term: Term) -> Any:
    return age(term), term.op != "num", length(term), order(term)


def oriented(theory: Theory, monomial: Monomial, key: Callable[[Term], Any] = _seniority) -> Poly:
    """Beside a factor `[a = b]`, write whichever of a and b comes first by `key` for the other."""
    for factor in in_order(frozenset(factor for factor in monomial if factor[0].op == "eq")):
        kept, dropped = sorted(factor[0].args, key=key)
        others = monomial - {factor}
        if any(dropped in parts(atom) for atom, _ in others):
            poly = theory.times(_replaced(theory, others, {dropped: kept}), single(factor[0]))
            if monomial not in poly:
                return combination((weight, oriented(theory, part, key)) for part, weight in poly.items())
    return {monomial: 1}


def _reoriented(theory: Theory, indices: Variables, monomial: Monomial) -> Step:
    poly = theory.once(oriented, monomial)
    return None if monomial in poly else (indices, poly)


def _inner_sums(theory: Theory, indices: Variables, monomial: Monomial) -> Iterator[tuple[Term, Term]]:
    """The factors that are sums and can join these variables, each with the domain to sum it over."""
    for atom, power in in_order(monomial):
        if atom.op == "sum" and power >= 1 and not indices.isdisjoint(marks(atom)):
            domain = atom.args[0]
            if indices.isdisjoint(marks(domain)):
                yield atom, domain
            elif domain.op == "range":
                # Inside the range 1..T of t, the range 1..t-1 is 1..T under a condition.
                for hull in (index.args[0] for index in sorted(indices & marks(domain), key=order)):
                    if hull.op == "range" and domains.is_member(theory, theory.fresh(domain, hull), hull):
                        yield atom, hull


def _flattened(theory: Theory, indices: Variables, monomial: Monomial) -> Step:
    for atom, domain in _inner_sums(theory, indices, monomial):
        index = theory.fresh(domain, *indices, *[part for part, _ in monomial])
        term = theory.expand(mul(make("in", index, atom.args[0]), opened(atom.args[1], index)))
        return indices | {index}, theory.times({divided(monomial, [(atom, 1)]): 1}, term)
    return None


def _unused(theory: Theory, indices: Variables, monomial: Monomial) -> Step:
    """A variable that occurs nowhere counts its domain. One that only has a mass counts 1."""
    for index in sorted(indices, key=order):
        users = frozenset(factor for factor in monomial if index in marks(factor[0]))
        [domain] = index.args
        if domain is OUTCOMES and users == {(mass(index), 1)}:
            return indices - {index}, {monomial - users: 1}
        if not users:
            steps = domains.span(theory, domain)
            count = None if steps is None else plus(steps, constant(1))
            if count is None or not signs.shows(theory, count, signs.NONNEGATIVE):
                count = theory.atom(make("sum", domain, ONE))
            return indices - {index}, theory.times({monomial: 1}, count)
    return None


def _apart(theory: Theory, index: Term, monomial: Monomial) -> Poly:
    """The same monomial, with as few factors as can be that depend on this variable."""
    return oriented(theory, monomial, lambda term: (index in marks(term), _seniority(term)))


def _innermost(theory: Theory, indices: Variables, monomial: Monomial) -> Step:
    """Sum over one variable first, if an equation may give that sum, or it may cancel a denominator."""
    divisors = [part for atom, power in monomial if power <= 0 for part in parts(atom) if part.op == "sum"]
    most_factors = max([len(divisor.args[1].args) for divisor in divisors], default=0)
    known = theory.signature.without_sets(theory.equated)
    for index in sorted(indices, key=order, reverse=True) if len(indices) > 1 else ():
        is_known = any(index in marks(atom) and not known.isdisjoint(marks(atom)) for atom, _ in monomial)
        if is_known or any(divisor.args[0] is index.args[0] for divisor in divisors):
            poly = _summed_alone(theory, index, monomial, inf if is_known else most_factors)
            rest = indices - {index}
            if poly is not None and not any(next(_inner_sums(theory, rest, part), None) for part in poly):
                return rest, poly
    return None


def _summed_alone(theory: Theory, index: Term, monomial: Monomial, most_factors: float) -> Poly | None:
    """The sum over one variable, unless more factors than these depend on it."""
    pieces = []
    for part, weight in theory.once(_apart, index, monomial).items():
        users = frozenset(factor for factor in part if index in marks(factor[0]))
        if len(users) > most_factors:
            return None
        pieces.append(
            (weight, theory.times({part - users: 1}, theory.once(_block, frozenset({index}), users)))
        )
    return combination(pieces)


def _connected(indices: Variables, monomial: Monomial) -> list[tuple[Variables, Monomial]]:
    pieces: list[tuple[Variables, Monomial]] = []
    for factor in in_order(monomial):
        own = indices & marks(factor[0])
        linked = [part for part in pieces if part[0] & own]
        joined = (
            own.union(*[part[0] for part in linked]),
            frozenset({factor}).union(*[part[1] for part in linked]),
        )
        pieces = [part for part in pieces if part not in linked] + [joined]
    return pieces


def _closed(theory: Theory, indices: Variables, monomial: Monomial) -> Poly:
    """The sum as an atom: of the orders that the variables' roles allow, the one with the least term."""

    def role(index: Term) -> Any:
        forms = (
            theory.once(_apart, index, monomial) if [x.args for x in indices].count(index.args) > 1 else {}
        )
        shapes = [(order(atom)[0], power) for form in forms for atom, power in form if index in marks(atom)]
        return order(index.args[0]), sorted(shapes)

    outer = [mark for part in (monomial_term(monomial), *indices) for mark in variables(part)]
    first = theory.fresh(OUTCOMES, *set(outer) - indices).value
    alike = [list(group) for _, group in groupby(sorted(sorted(indices, key=order), key=role), key=role)]
    found = []
    for groups in product(*map(permutations, alike)):
        theory.work.spend(1)
        renaming = {index: variable(index.args[0], first + i) for i, index in enumerate(chain(*groups))}
        found.append(_nested(theory, monomial, renaming))
    atom, weight = min(found, key=lambda pair: (order(pair[0]), -pair[1]))
    return scaled(weight, theory.atom(atom))


def _nested(theory: Theory, monomial: Monomial, renaming: dict[Term, Term]) -> tuple[Term, Rational]:
    """The sum over the new variables, the first outermost, and a factor that renaming has set free."""
    renamed = _replaced(theory, monomial, {old: new for old, new in renaming.items() if old is not new})
    poly = combination((weight, theory.once(oriented, part)) for part, weight in renamed.items())
    if len(poly) == 1 and UNIT not in poly:
        [(part, weight)] = poly.items()
        body = monomial_term(part)
    else:
        body, weight = substitute(monomial_term(monomial), renaming), 1
    for index in reversed(renaming.values()):
        body = over("sum", index, body)
    return body, weight
