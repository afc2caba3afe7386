"""What a core term means in one small exact model: `core.terms`, read as a program.

The possible outcomes are listed with their masses, and a term has one exact value at each. So with X a fair
bit there are two outcomes of mass 1/2, and `E[X^2]` is 1/2 * 0^2 + 1/2 * 1^2. The kernel believes this file,
and turns to the batched evaluator of `models/` only where this one raises LimitError or Undecided.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from flint import fmpq

from proofcheck.core.goals import Context, Declaration, Statement
from proofcheck.core.terms import Term
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.values import (
    OPERATORS,
    Members,
    Value,
    among,
    as_index,
    as_value,
    best,
    flattened,
    flaw_of,
    indicator,
    is_whole,
    labels_of,
    relate,
)
from proofcheck.models import reals
from proofcheck.models.extended import ERROR, ONE, VOID, ZERO, add, at_most, div, is_undefined, mul
from proofcheck.models.model import Block, Env, Key, Model
from proofcheck.source import LimitError

# Witnesses are shrunk to far less. Past these, summing variables out one by one is much the faster.
MAX_OUTCOMES = 256
MAX_STEPS = 50_000  # terms evaluated, and members of sets listed


class Outcome(NamedTuple):
    mass: reals.Exact
    values: dict[Any, Value]  # of each variable's key, and of the terms that have been worked out here
    choices: dict[Key, tuple[int, int]]  # for each variable, which case of its law came up, and of how many


class Semantics:
    def __init__(self, context: Context, model: Model) -> None:
        self.declarations, self.model = context.declarations, model
        self.anywhere = Outcome(ONE, {}, {})  # where to evaluate what is not random
        self.outcomes = [Outcome(ONE, {}, {})]
        self._steps = 0

    def members(self, declaration: Declaration) -> list[Key]:
        found = list(self._bindings(declaration.indices, (), self.anywhere))
        if any(is_undefined(present) for _, present in found):
            raise Rejected(f"the indices of {declaration.name} are undefined")
        return [(declaration.name, *reversed(env)) for env, _ in found]

    def draw(self) -> None:
        """List the outcomes: the draws in the order declared, and each block once its parents are known."""
        draws = [
            key for each in self.declarations.values() if each.kind == "draw" for key in self.members(each)
        ]
        draws.sort(key=lambda key: self.declarations[key[0]].order(key[1:]), reverse=True)
        blocks = list(self.model.blocks)
        while blocks or draws:
            ready = [
                i for i, each in enumerate(blocks) if all(p in self.outcomes[0].values for p in each.parents)
            ]
            if ready:
                self._branch(self._law_of_block, blocks.pop(ready[0]))
            else:
                self._branch(self._law_of_draw, draws.pop())

    def holds(self, statement: Statement) -> bool:
        """Whether it is defined and true, at every choice of its bound variables and every outcome."""
        if statement.relation != "independent":
            return all(relate(statement.relation, lhs, rhs) == ONE for lhs, rhs, _ in self.sides(statement))
        return all(
            present == ONE and self._are_independent(statement.lhs, statement.rhs, env)
            for env, present in self._bindings(statement.over, (), self.anywhere)
        )

    def sides(self, statement: Statement) -> Iterator[tuple[Value, Value, Env]]:
        is_random = any(term.random for term in (statement.lhs, statement.rhs, *statement.over))
        for at in self.outcomes if is_random else [self.anywhere]:
            for env, present in self._bindings(statement.over, (), at):
                lhs, rhs = self.value(statement.lhs, env, at), self.value(statement.rhs, env, at)
                yield flaw_of(lhs, present) or lhs, rhs, env

    def value(self, term: Term, env: Env, at: Outcome) -> Value:
        """`env[k]` is bound variable k, as an index."""
        if term.op == "bound":
            return as_value(env[term.value])
        at = at if term.random else self.anywhere
        key = term.within(env)
        if (value := at.values.get(key)) is None:
            self._spend(1)
            value = at.values[key] = self._meaning(term, env, at)
        return value

    def _meaning(self, term: Term, env: Env, at: Outcome) -> Value:
        op, args = term.op, term.args
        if op in OPERATORS:
            return OPERATORS[op](*[self.value(arg, env, at) for arg in args])
        match op:
            case "num":
                return as_value(term.value)
            case "name":
                return self._name(term.value.name, [self.value(arg, env, at) for arg in args], at)
            case "if":
                event = self.value(args[0], env, at)
                return flaw_of(event) or self.value(args[1 if event == ONE else 2], env, at)
            case "in":
                return self._contains(args[1], self.value(args[0], env, at), env, at)
            case "at":
                index = self.value(args[0], env, at)
                return flaw_of(index) or self.value(args[1], (as_index(index), *env), at)
            case "sum" | "prod":
                entries = [value for _, value in self._entries(term, env, at)]
                return add(*entries) if op == "sum" else mul(ONE, *entries)
            case "each":
                if any(is_undefined(present) for _, present in self._set(args[0], env, at)):
                    raise LimitError("a tuple ranges over a set that is undefined")
                return tuple(value for _, value in self._entries(term, env, at))
            case "argmin" | "argmax":
                return as_value(best(self._entries(term, env, at), op == "argmin"))
            case "min" | "max":
                return best([(x, x) for x in self._numbers(args[0], env, at)], op == "min")
            case "expect":
                return self._expectation(term, env, at)
            case "entropy":
                return self._entropy(args[0], args[1], env)
            case "support" | "range" | "set" | "filter" | "union":
                return self._listed(term, env, at)
        raise LimitError(f"the cases of a {op} cannot be listed")

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise LimitError(f"a model takes more than {MAX_STEPS:,} steps")

    # Names

    def _name(self, name: str, arguments: list[Value], at: Outcome) -> Value:
        declaration = self.declarations[name]
        key = (name, *map(as_index, arguments))
        if key in at.values:
            return at.values[key]
        env: Env = ()
        domains = [
            *declaration.indices,
            *filter(None, [declaration.domain]),
        ]  # the last is a convex function's
        for domain, argument, index in zip(domains, arguments, key[1:], strict=False):
            if (inside := self._contains(domain, argument, env, at)) != ONE:
                return flaw_of(inside) or ERROR
            env = (index, *env)
        match declaration.kind:
            case "let" if declaration.body:
                value = self.value(declaration.body, env, at)
            case "set" | "integer" if key in self.model.sizes:
                value = fmpq(self.model.sizes[key])
            case "value" | "distribution" if key in self.model.values:
                value = as_value(self.model.values[key].item())
            case "convex" | "concave" if key[:-1] in self.model.values:
                lines = as_value(self.model.values[key[:-1]][..., 0].tolist())
                heights = [add(mul(slope, arguments[-1]), intercept) for slope, intercept in lines]
                value = best([(y, y) for y in heights], declaration.kind == "concave")
            case _:
                raise LimitError(f"{key} is needed before it has a value")
        at.values[key] = value
        return value

    # Sets

    def _set(self, domain: Term, env: Env, at: Outcome) -> Members:
        value = self.value(domain, env, at)
        members: Members = self._range(ZERO, add(value, -ONE)) if domain.op == "name" else value
        return members

    def _listed(self, domain: Term, env: Env, at: Outcome) -> Members:
        args = domain.args
        match domain.op:
            case "range":
                return self._range(self.value(args[0], env, at), self.value(args[1], env, at))
            case "set":
                return [(as_index(self.value(member, env, at)), ONE) for member in args]
            case "filter":
                return [(x, event) for x, event in self._entries(domain, env, at) if event != ZERO]
            case "support":
                values = self._everywhere(args[0], env)
                levels = dict(sorted(dict(zip(labels_of(values), values, strict=True)).items()))
                return [(as_index(x), flaw_of(*values) or ONE) for x in levels.values()]
        union: Members = []
        for part in args:
            new = [(x, present, among(union, as_value(x))) for x, present in self._set(part, env, at)]
            union += [(x, flaw_of(present, old) or ONE) for x, present, old in new if old != ONE]
        return union

    def _range(self, first: Value, last: Value) -> Members:
        if not (is_whole(first) and is_whole(last)):
            return [(0, flaw_of(first, last) or ERROR)]
        low, high = int(reals.floor(first)), int(reals.floor(last))
        self._spend(max(high - low, 0))
        return [(member, ONE) for member in range(low, high + 1)]

    def _contains(self, domain: Term, x: Value, env: Env, at: Outcome) -> Value:
        if domain.op not in ("interval", "range"):
            return among(self._set(domain, env, at), x)
        low, high = self.value(domain.args[0], env, at), self.value(domain.args[1], env, at)
        if flaw := flaw_of(low, x, high):
            return flaw
        if domain.op == "range" and not (is_whole(low) and is_whole(high)):
            return ERROR
        left, right = domain.value or "[]"
        above = at_most(low, x) if left == "[" else not at_most(x, low)
        below = at_most(x, high) if right == "]" else not at_most(high, x)
        return indicator(above and below and (domain.op == "interval" or is_whole(x)))

    def _bindings(self, domains: tuple[Term, ...], env: Env, at: Outcome) -> Iterator[tuple[Env, Value]]:
        """Each choice from some nested sets."""
        if not domains:
            yield env, ONE
            return
        for x, present in self._set(domains[0], env, at):
            self._spend(1)
            for chosen, inner in self._bindings(domains[1:], (x, *env), at):
                yield chosen, flaw_of(present) or inner

    def _entries(self, binder: Term, env: Env, at: Outcome) -> list[tuple[Any, Value]]:
        """Each member of a binder's set, and its body there."""
        domain, body = binder.args
        members = self._set(domain, env, at)
        self._spend(len(members))
        return [(x, self.value(body, (x, *env), at) if is_in == ONE else is_in) for x, is_in in members]

    def _numbers(self, term: Term, env: Env, at: Outcome) -> list[Value]:
        """In nested tuples, whose sets may be undefined."""
        if term.op == "tuple":
            return [x for arg in term.args for x in self._numbers(arg, env, at)]
        if term.op != "each":
            return flattened(self.value(term, env, at))
        return [
            x
            for inner, present in self._bindings(term.args[:1], env, at)
            for x in (self._numbers(term.args[1], inner, at) if present == ONE else [present])
        ]

    # Chance

    def _branch(
        self, law: Callable[[Any, Outcome], list[tuple[dict[Key, Value], Value]]], source: Any
    ) -> None:
        """Split each outcome into the cases of a law, and drop those of mass zero."""
        outcomes = []
        for at in self.outcomes:
            cases = law(source, at)
            masses = [mass for _, mass in cases]
            # Irrational masses add up to 1 by how they are written, or by an assumption that is checked.
            is_law = all(isinstance(mass, reals.Exact) and reals.sign(mass) >= 0 for mass in masses)
            if not (is_law and (isinstance(total := add(*masses), reals.Real) or total == ONE)):
                raise Rejected("the law of a draw is not a distribution")
            outcomes += [
                Outcome(
                    at.mass * mass, at.values | values, at.choices | dict.fromkeys(values, (i, len(cases)))
                )
                for i, (values, mass) in enumerate(cases)
                if reals.sign(mass)
            ]
            if len(outcomes) > MAX_OUTCOMES:
                raise LimitError(f"a model has more than {MAX_OUTCOMES} outcomes")
        self.outcomes = outcomes

    def _law_of_block(self, block: Block, at: Outcome) -> list[tuple[dict[Key, Value], Value]]:
        if tuple(at.choices[parent][1] for parent in block.parents) != block.masses.shape[:-2]:
            raise LimitError("a block's parents do not have as many outcomes as its masses expect")
        masses = block.masses[*(at.choices[parent][0] for parent in block.parents)]
        return [
            (
                {key: as_value(column.item(i)) for key, column in block.values.items()},
                as_value(masses.item(i)),
            )
            for i in range(len(masses))
        ]

    def _law_of_draw(self, key: Key, at: Outcome) -> list[tuple[dict[Key, Value], Value]]:
        draw: Any = self.declarations[key[0]]
        law = Term("each", (draw.domain, draw.body))
        return [({key: as_value(x)}, mass) for x, mass in self._entries(law, key[:0:-1], at)]

    def _everywhere(self, term: Term, env: Env) -> list[Value]:
        return [self.value(term, env, at) for at in self.outcomes]

    def _expectation(self, term: Term, env: Env, here: Outcome) -> Value:
        """E[body | given, event] is the mean of the body where the event happens and `given` is as here."""
        body, given, event = term.args
        events, givens = self._everywhere(event, env), self._everywhere(given, env)
        flaw = flaw_of(*events, *(x for x, happens in zip(givens, events, strict=True) if happens == ONE))
        classes = labels_of(givens)
        groups: dict[Any, list[Outcome]] = {label: [] for label in classes}
        for at, label, happens in zip(self.outcomes, classes, events, strict=True):
            groups[label] += [at] * (happens == ONE)
        means = {
            label: div(add(*[mul(at.mass, self.value(body, env, at)) for at in group]), _mass(group))
            for label, group in groups.items()
            if group
        }
        values = [means.get(label, VOID) for label in classes]
        values = [flaw_of(flaw or ZERO, x, mean) or mean for x, mean in zip(givens, values, strict=True)]
        if not term.random:
            return values[0]
        key = term.within(env)
        for at, value in zip(self.outcomes, values, strict=True):
            at.values[key] = value
        if key not in here.values:
            raise LimitError("a set that should not be random is")
        return here.values[key]

    def _entropy(self, variable: Term, event: Term, env: Env) -> Value:
        events = self._everywhere(event, env)
        outcomes = [at for at, happens in zip(self.outcomes, events, strict=True) if happens == ONE]
        values = [self.value(variable, env, at) for at in outcomes]
        if (flaw := flaw_of(*events, *values)) or not outcomes:
            return flaw or VOID
        total = _mass(outcomes)
        return reals.entropy(mass / total for mass in _law(outcomes, labels_of(values)).values())

    def _are_independent(self, variables: Term, given: Term, env: Env) -> bool:
        """Whether P(u, v, w) P(w) = P(u, w) P(v, w) for each variable v, those before it u, and `given` w."""
        if variables.op == "tuple":
            members = [(part, env) for part in variables.args]
        else:
            members = list(self._leaves(variables, env))
        columns = [self._everywhere(*each) for each in ((given, env), *members)]
        if any(flaw_of(*column) for column in columns):
            return False
        w, *classes = map(labels_of, columns)

        def chances(*labels: list[Any]) -> list[reals.Exact]:
            rows = list(zip(w, *labels, strict=True))
            law = _law(self.outcomes, rows)
            return [law[row] for row in rows]

        for i, v in enumerate(classes[1:], 1):
            u = classes[:i]
            for a, b, c, d in zip(chances(*u, v), chances(), chances(*u), chances(v), strict=True):
                if reals.sign(a * b - c * d):
                    return False
        return True

    def _leaves(self, term: Term, env: Env) -> Iterator[tuple[Term, Env]]:
        if term.op != "each":
            yield term, env
            return
        self.value(term, env, self.outcomes[0])  # which refuses an undefined set
        for x, _ in self._set(term.args[0], env, self.anywhere):
            yield from self._leaves(term.args[1], (x, *env))


def _mass(outcomes: list[Outcome]) -> reals.Exact:
    return reals.total([at.mass for at in outcomes])


def _law(outcomes: list[Outcome], labels: list[Any]) -> dict[Any, reals.Exact]:
    law: dict[Any, reals.Exact] = {}
    for at, label in zip(outcomes, labels, strict=True):
        law[label] = law.get(label, ZERO) + at.mass
    return law
