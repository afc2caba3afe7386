"""What a set holds, which may differ from model to model and from outcome to outcome."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from proofcheck.core.terms import Term
from proofcheck.models.chance import Chance
from proofcheck.models.model import Env
from proofcheck.models.tables import Algebra, Scalar, Table, Value
from proofcheck.source import LimitError

MAX_RANGE = 100_000  # binders are unrolled, at some microseconds a term
MAX_END = 2**50  # of a range: floats hold every smaller integer exactly

Elements = list[tuple[Value, Scalar]]  # each candidate member, and the event that it is one


class Domains:
    def __init__(self, algebra: Algebra, chance: Chance, value: Callable[[Term, Env], Any]) -> None:
        self.algebra, self.chance, self.value = algebra, chance, value
        self._elements: dict[Any, Elements] = {}

    def elements(self, domain: Term, env: Env) -> Elements:
        key = domain.within(env)
        if key not in self._elements:
            self._elements[key] = [(x, event) for x, event in self._candidates(domain, env) if event != 0]
        self.algebra.spend(len(self._elements[key]))
        return self._elements[key]

    def fixed(self, domain: Term, env: Env) -> list[Any]:
        """The members of a set that is the same throughout the batch."""
        elements = self.elements(domain, env)
        if any(event != 1 for _, event in elements):
            raise LimitError(
                "a family or tuple ranges over a set that is undefined, or varies with the model"
            )
        return [element for element, _ in elements]

    def bindings(self, domains: tuple[Term, ...], env: Env = ()) -> Iterator[tuple[Env, Scalar]]:
        """Each choice from some nested domains, and the event that it is one."""
        if not domains:
            yield env, 1
            return
        for element, outer in self.elements(domains[0], env):
            for chosen, inner in self.bindings(domains[1:], (element, *env)):
                yield chosen, self.algebra.choose(outer, inner, 0)

    def contains(self, domain: Term, env: Env, value: Any) -> Scalar:
        algebra = self.algebra
        if domain.op in ("interval", "range"):
            low, high = (self.value(end, env) for end in domain.args)
            if domain.op == "range" and type(low) is type(value) is type(high) is int:
                return int(low <= value <= high)
            left, right = domain.value or "[]"
            events = [
                algebra.at_most(low, value) if left == "[" else algebra.less(low, value),
                algebra.at_most(value, high) if right == "]" else algebra.less(value, high),
            ]
            if domain.op == "range":
                events += [self._is_whole(value), self._ends_are_whole(low, high)]
            return algebra.both(events)
        elements = self.elements(domain, env)
        return 1 if (value, 1) in elements and not algebra.flaws(value) else self._among(elements, value)

    def _among(self, elements: Elements, value: Value) -> Scalar:
        algebra = self.algebra
        hits = [algebra.choose(algebra.equal(value, element), event, 0) for element, event in elements]
        return algebra.strict(algebra.either(hits), value)

    def _is_whole(self, value: Scalar) -> Scalar:
        if isinstance(value, Table) and value.integral:
            return 1
        # An infinity has no successor.
        floor = self.algebra.apply("floor", value)
        return self.algebra.both(
            [self.algebra.equal(value, floor), self.algebra.less(floor, self.algebra.add([value, 1]))]
        )

    def _ends_are_whole(self, first: Scalar, last: Scalar) -> Scalar:
        """1, or undefined."""
        whole = self.algebra.both([self._is_whole(first), self._is_whole(last)])
        return self.algebra.choose(whole, 1, self.algebra.error)

    def _candidates(self, domain: Term, env: Env) -> Elements:
        algebra = self.algebra
        match domain.op:
            case "name":
                size = self.value(domain, env)
                return self._range(0, algebra.add([size, -1]))
            case "set":
                return [(self.value(member, env), 1) for member in domain.args]
            case "range":
                return self._range(*(self.value(end, env) for end in domain.args))
            case "support":
                return [
                    (x, algebra.settled(e)) for x, e in self.chance.support(self.value(domain.args[0], env))
                ]
            case "filter":
                return [
                    (x, algebra.settled(algebra.choose(event, self.value(domain.args[1], (x, *env)), 0)))
                    for x, event in self.elements(domain.args[0], env)
                ]
            case "union":
                found: Elements = []
                for part in domain.args:
                    found += [
                        (x, algebra.choose(event, algebra.negate(self._among(found, x)), 0))
                        for x, event in self.elements(part, env)
                    ]
                return found
        raise LimitError("a set varies with the outcome in a way that cannot be listed")

    def _range(self, first: Scalar, last: Scalar) -> Elements:
        algebra = self.algebra
        whole = self._ends_are_whole(first, last)
        first, last = (algebra.choose(algebra.certain(whole), end, 0) for end in (first, last))
        low, high = _extreme(first, np.min), _extreme(last, np.max)
        if high - low >= MAX_RANGE:
            raise LimitError(f"a range has more than {MAX_RANGE:,} members")
        if not any(isinstance(value, Table) for value in (first, last, whole)):
            return [(member, 1) for member in range(low, high + 1)]
        members = range(low, max(low, high) + 1)
        inside = (algebra.both([algebra.at_most(first, i), algebra.at_most(i, last), whole]) for i in members)
        return [(member, algebra.settled(event)) for member, event in zip(members, inside, strict=True)]


def _extreme(value: Scalar, pick: Callable[[Any], Any]) -> int:
    """The least or greatest of some whole numbers."""
    if not isinstance(value, Table):
        return int(value)
    with suppress(OverflowError):
        found = float(pick(value.data.astype(np.float64)))
        if abs(found) < MAX_END:
            return round(found)
    raise LimitError("a range's end is too large")
