"""The independences and functional dependences among a problem's assumptions, at given sizes."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import reduce
from operator import or_

from proofcheck.core.goals import Statement
from proofcheck.core.terms import TRUE, Term, sub
from proofcheck.models.evaluator import Evaluator
from proofcheck.models.model import Env, Key
from proofcheck.search.spaces.networks import Independence
from proofcheck.search.spaces.problem import Problem


class _OtherFormError(Exception):
    """An assumption is not about plain variables, so models must meet it by luck or by climbing."""


class Dependence:
    def __init__(self, problem: Problem, frame: Evaluator, numbers: Mapping[Key, int]) -> None:
        self.problem, self.frame, self.numbers = problem, frame, numbers

    def assumed(self) -> list[Independence]:
        found: list[Independence] = []
        for assumption in self.problem.constraints:
            try:
                for env in self._bindings(assumption.over, ()):
                    found += self._read(assumption, env)
            except _OtherFormError:
                continue
        return found

    def _read(self, assumption: Statement, env: Env) -> Iterator[Independence]:
        if assumption.relation == "independent":
            given, earlier = self._mask(assumption.rhs, env), 0
            parts = assumption.lhs.args if assumption.lhs.op == "tuple" else ()
            for term, inner in [(part, env) for part in parts] or self._leaves(assumption.lhs, env):
                member = self._mask(term, inner) & ~given
                if earlier and member:
                    yield Independence(earlier, member, given)
                earlier |= member
        elif assumption.relation in ("=", "<=", ">="):
            form: dict[int, Fraction] = {}
            sign = -1 if assumption.relation == ">=" else 1
            self._add(form, sub(assumption.lhs, assumption.rhs), env, Fraction(sign))
            yield from _vanishing(form)
            if assumption.relation == "=":
                yield from _vanishing({mask: -weight for mask, weight in form.items()})

    def _add(self, form: dict[int, Fraction], term: Term, env: Env, weight: Fraction) -> None:
        """Add a linear combination of entropies to `form`."""
        if term.op == "entropy" and term.args[1] is TRUE:
            mask = self._mask(term.args[0], env)
            form[mask] = form.get(mask, Fraction(0)) + weight
        elif term.op == "add":
            for part in term.args:
                self._add(form, part, env, weight)
        elif term.op == "mul" and len(term.args) == 2 and term.args[0].op == "num":
            self._add(form, term.args[1], env, weight * term.args[0].value)
        elif term.op == "div" and term.args[1].op == "log" and self.problem.is_fixed(term.args[1]):
            self._add(form, term.args[0], env, weight)  # the base, which every entropy shares
        elif term.op != "num" or term.value:
            raise _OtherFormError

    def _mask(self, term: Term, env: Env) -> int:
        if term.op == "tuple":
            return reduce(or_, (self._mask(part, env) for part in term.args), 0)
        if term.op == "each":
            return reduce(or_, (self._mask(*leaf) for leaf in self._leaves(term, env)), 0)
        if term.op != "name" or not all(map(self.problem.is_fixed, term.args)):
            raise _OtherFormError
        declaration = self.problem.declarations[term.value.name]
        indices = tuple(self.frame.value(index, env) for index in term.args)
        if declaration.kind == "let" and declaration.body:
            return self._mask(declaration.body, indices[::-1])
        if (key := (declaration.name, *indices)) not in self.numbers:
            raise _OtherFormError
        return 1 << self.numbers[key]

    def _leaves(self, term: Term, env: Env) -> list[tuple[Term, Env]]:
        if term.op != "each":
            return [(term, env)]
        domain, body = term.args
        return [leaf for inner in self._bindings((domain,), env) for leaf in self._leaves(body, inner)]

    def _bindings(self, domains: tuple[Term, ...], env: Env) -> list[Env]:
        envs = [env]
        for domain in domains:
            if not self.problem.is_fixed(domain):
                raise _OtherFormError
            envs = [(element, *outer) for outer in envs for element in self.frame.elements(domain, outer)]
        return envs


def _vanishing(form: dict[int, Fraction]) -> Iterator[Independence]:
    """What it means for a multiple of H(A | C) or of I(A; B | C) to be at most zero."""
    added = [mask for mask, weight in form.items() if mask and weight > 0]
    taken = {mask for mask, weight in form.items() if mask and weight < 0}
    if len({abs(form[mask]) for mask in (*added, *taken)}) != 1:
        return
    if len(added) == 1 and len(taken) <= 1 and not (given := max(taken, default=0)) & ~added[0]:
        yield Independence(added[0] & ~given, added[0] & ~given, given)
    elif len(added) == 2:
        left, right = added
        if taken == {left | right, left & right} - {0}:
            yield Independence(left & ~right, right & ~left, left & right)
