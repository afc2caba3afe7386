"""The meaning of the total logic, in the plainest way, in one of the oracle's models."""

from contextlib import suppress
from fractions import Fraction
from functools import cache
from random import Random

from proofcheck.core.elaborate import elaborate
from proofcheck.core.terms import BINDERS, INFINITY, neg
from proofcheck.kernel.derivation.formulas import opened, variables
from tests.soundness import arithmetic as exact
from tests.soundness import worlds
from tests.soundness.arithmetic import OutOfReach, order

MAX_STEPS = 30_000


def models_of(claim, seed, tries):
    """Seeded models of a claim's premises, as many as the oracle finds in these tries."""
    meaning, random = elaborate(claim), Random(seed)
    for _ in range(tries):
        with suppress(OutOfReach, worlds.NotAModel):
            yield Interpretation(meaning.context, worlds.World(meaning.premises, worlds.Sampled(random)))


def innermost(scope, formula):
    """What is left of a formula inside its "for all"s and conditions, and the scope in which it is judged."""
    while formula.op in ("prod", "implies"):
        if formula.op == "prod":
            variable = scope.fresh(formula.args[0], formula)
            scope, formula = scope.fixing(variable), opened(formula.args[1], variable)
        else:
            scope, formula = scope.assuming(formula.args[0]), formula.args[1]
    return scope, formula


class Interpretation:
    def __init__(self, context, world):
        self.context, self.rows, self.source = context, world.rows, world.source
        self.codes, self.steps = {}, 0
        self._value = cache(self._compute)

    def value(self, term, assignment=()):
        """`assignment` pairs each variable with its value."""
        self.steps = 0
        return self._at(term, (), tuple(assignment))

    def assignment(self, term, random):
        """Some member of its domain for each variable, or None if a domain is empty."""
        chosen = ()
        for variable in variables(term):
            members = self._members(variable.args[0], (), chosen, sampled=True)
            if not members:
                return None
            chosen += ((variable, random.choice(members)),)
        return chosen

    def _at(self, term, env, free):
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise OutOfReach("too many terms")
        visible = tuple(
            x if term.loose >> k & 1 else None for k, x in enumerate(env[: term.loose.bit_length()])
        )
        return self._value(term, visible, free if term.open else ())

    def _compute(self, term, env, free):
        op = term.op
        if op in BINDERS or op in ("mean", "uncertainty", "rank"):
            return self._bound(term, env, free)
        match op:
            case "num":
                return term.value
            case "bound":
                return env[term.value]
            case "free":
                return dict(free)[term]
            case "in":
                return int(self._contains(term.args[1], self._at(term.args[0], env, free), env, free))
            case "and":
                return int(all(self._at(arg, env, free) != 0 for arg in term.args))
            case "name":
                return self._named(term.value.name, [self._at(arg, env, free) for arg in term.args])
        args = [self._at(arg, env, free) for arg in term.args]
        if op == "tuple":
            return self._code(args)
        if op == "mass":
            return self.rows[int(args[0])][1]
        if op not in OPERATORS:
            raise OutOfReach(op)
        return OPERATORS[op](*args)

    def _code(self, values):
        """Some real that stands for this tuple alone."""
        return self.codes.setdefault(exact.label(tuple(values)), Fraction(7001 + 7 * len(self.codes), 7))

    def _named(self, name, args):
        declaration = self.context.declarations[name]
        if declaration.kind in ("convex", "concave"):
            lines = [exact.add(exact.mul(a, args[-1]), b) for a, b in self.source.values[name, *args[:-1]]]
            return (max if declaration.kind == "convex" else min)(lines, key=exact.widened)
        if declaration.kind in ("random", "draw"):
            return self.rows[int(args[-1])][0].get((name, *args[:-1]), 0)
        return self.source.values.get((name, *args), 0)

    def _bound(self, term, env, free):
        op, binder = term.op, term if term.op in BINDERS else term.args[0]
        members = self._members(binder.args[0], env, free)
        if op == "rank":
            columns, entry = binder.args[1].args
            rows = [
                [self._at(entry, (j, i, *env), free) for j in self._members(columns, (i, *env), free)]
                for i in members
            ]
            return exact.rank(rows)
        values = [self._at(binder.args[1], (x, *env), free) for x in members]
        if op in ("argmin", "argmax"):
            best = 0
            for i, value in enumerate(values):
                best = i if order(value, values[best]) == (-1 if op == "argmin" else 1) else best
            return members[best] if members else 0
        if op in ("mean", "uncertainty"):
            masses = [self.rows[x][1] for x in members]
            masses = [exact.div(mass, exact.add(*masses)) for mass in masses]
            if op == "uncertainty":
                pairs = list(zip(masses, values, strict=True))
                values = [
                    exact.neg(_log(exact.add(*[m for m, y in pairs if exact.equal(x, y)]))) for x in values
                ]
            return exact.add(*map(exact.mul, masses, values))
        return {"sum": exact.add, "prod": exact.mul, "each": lambda *xs: self._code(xs)}[op](*values)

    def _members(self, domain, env, free, sampled=False):
        match domain.op:
            case "outcomes":
                return list(range(len(self.rows)))
            case "name":
                return list(
                    range(self._named(domain.value.name, [self._at(arg, env, free) for arg in domain.args]))
                )
            case "set":
                return [member.value for member in domain.args]
            case "range":
                first, last = (self._at(end, env, free) for end in domain.args)
                return list(
                    range(-exact.whole(exact.floor(exact.neg(first))), exact.whole(exact.floor(last)) + 1)
                )
            case "filter":
                wider = self._members(domain.args[0], env, free)
                return [x for x in wider if self._at(domain.args[1], (x, *env), free) != 0]
            case "image":
                event, body = domain.args[0].args
                return _distinct(self._at(body, (x, *env), free) for x in self._members(event, env, free))
            case "union":
                return _distinct(x for part in domain.args for x in self._members(part, env, free))
            case "interval" if sampled:
                return [x for n in range(-4, 5) if self._contains(domain, x := Fraction(n, 2), env, free)]
        raise OutOfReach("an infinite domain")

    def _contains(self, domain, x, env, free):
        if domain.op != "interval":
            return any(exact.equal(x, member) for member in self._members(domain, env, free))
        low, high = domain.args
        above = low is neg(INFINITY) or (
            low is not INFINITY and order(self._at(low, env, free), x) < (domain.value[0] == "[")
        )
        return above and (high is INFINITY or order(x, self._at(high, env, free)) < (domain.value[1] == "]"))


def _distinct(values):
    return list({exact.label(value): value for value in values}.values())


def _abs(x):
    return exact.mul(order(x, 0), x)


def _log(x):
    return 0 if x == 0 else exact.log(_abs(x))


def _power(x, y):
    if x == 0:
        return int(y == 0)
    return exact.power(x if exact.rational(y) and y.denominator == 1 else _abs(x), y)


OPERATORS = {
    "add": exact.add,
    "mul": exact.mul,
    "div": lambda x, y: 0 if y == 0 else exact.div(x, y),
    "pow": _power,
    "log": _log,
    "exp": exact.exp,
    "abs": _abs,
    "floor": exact.floor,
    "pi": lambda: exact.CONSTANTS["pi"],
    "if": lambda event, then, otherwise: then if event != 0 else otherwise,
    "eq": lambda x, y: int(order(x, y) == 0),
    "le": lambda x, y: int(order(x, y) <= 0),
    "lt": lambda x, y: int(order(x, y) < 0),
    "not": lambda x: int(x == 0),
    "nonzero": lambda x: int(x != 0),
    "holds": lambda x: int(x != 0),
    "or": lambda *xs: int(any(x != 0 for x in xs)),
    "implies": lambda x, y: int(x == 0 or y != 0),
}
