"""What an expression means, read straight off its tree, outcome by outcome over the whole joint law.

It follows docs/notation.md as naively as it can, and shares no code with `core` or `models`.
"""

from collections import defaultdict
from fractions import Fraction
from functools import cmp_to_key
from itertools import product
from typing import Any, NamedTuple

from proofcheck.notation import walk
from proofcheck.notation.tree import Call, Comprehension, Index, Name, Number
from tests.soundness.arithmetic import (
    CONSTANTS,
    ERROR,
    FUNCTIONS,
    INF,
    RELATIONS,
    VOID,
    OutOfReach,
    add,
    div,
    equal,
    flaw,
    infinite,
    label,
    log,
    mul,
    neg,
    order,
    rank,
    sqrt,
    sub,
    surprisal,
    whole,
)

EVENTS = {*RELATIONS, "in", "and", "or", "not"}
IN_BASE = {"log", "hb", "H", "I", "KL"}
by_size = cmp_to_key(order)


class Interval(NamedTuple):
    low: Any
    high: Any
    brackets: str


class Law(dict):
    """Masses by outcome. It may leave out those of mass zero."""

    def __missing__(self, outcome):
        return 0


class NamedLaw(Law):
    """`uniform` or `bernoulli`, whose mass cannot be asked for outside its set."""


class Family:
    """A declared name with its first indices given. Each member is a function of the outcome."""

    def __init__(self, arity, members, prefix=()):
        self.arity, self.members, self.prefix = arity, members, prefix

    def rest(self):
        return [key[len(self.prefix) :] for key in self.members if key[: len(self.prefix)] == self.prefix]


def contains(domain, x):
    if isinstance(domain, Interval):
        above = RELATIONS["<=" if domain.brackets[0] == "[" else "<"](domain.low, x)
        return FUNCTIONS["and"](above, RELATIONS["<=" if domain.brackets[1] == "]" else "<"](x, domain.high))
    return flaw(domain, x) or any(equal(x, member) for member in domain)


class Oracle:
    """A finite set is a list. `bound` holds the bound variables, and `row` is an outcome."""

    def __init__(self):
        self.names = {}
        self.rows = [({}, Fraction(1))]  # the values of all random variables, and their positive mass
        self.base = None
        self._groups = {}

    def value(self, expr, bound, row):
        match expr:
            case Number(number):
                return number
            case Name(name):
                if name in bound:
                    return bound[name]
                return self._member(self.names[name], row) if name in self.names else CONSTANTS[name]
            case Index(base, indices):
                return self._indexed(self.value(base, bound, row), indices, bound, row)
            case Comprehension(body, over):
                choices = self.choices(over, bound, row)
                return flaw(choices) or tuple(self.variable(body, inner, row) for inner in choices)
        result = self._call(expr, bound, row)
        return div(result, log(self.base)) if self.base and expr.operator in IN_BASE else result

    def variable(self, expr, bound, row):
        """A whole family stands for the tuple of its members."""
        value = self.value(expr, bound, row)
        if isinstance(value, Family):
            return tuple(value.members[value.prefix + key](row) for key in value.rest())
        return value

    def choices(self, generators, bound, row):
        if not generators:
            return [bound]
        first, found = generators[0], []
        domain = self.value(first.domain, bound, row)
        if undefined := flaw(domain):
            return undefined
        for element in domain:
            inner = {**bound, first.name: element}
            keep = first.condition is None or self.value(first.condition, inner, row)
            more = flaw(keep) or (self.choices(generators[1:], inner, row) if keep else [])
            found += [more] if flaw(more) else more
        return flaw(*found) or found

    def _member(self, family, row):
        if len(family.prefix) < family.arity:
            return family
        return family.members[family.prefix](row) if family.prefix in family.members else ERROR

    def _indexed(self, base, indices, bound, row):
        if not indices:
            return base
        index = self.value(indices[0], bound, row)
        if isinstance(index, list):
            return tuple(self._indexed(self._at(base, i, row), indices[1:], bound, row) for i in index)
        return self._indexed(self._at(base, index, row), indices[1:], bound, row)

    def _at(self, base, index, row):
        if undefined := flaw(base, index):
            return undefined
        if isinstance(base, Family):
            return self._member(Family(base.arity, base.members, (*base.prefix, index)), row)
        if isinstance(base, Law):
            return ERROR if isinstance(base, NamedLaw) and index not in base else base[index]
        return base(index)

    def _call(self, call, bound, row):
        operator, first = call.operator, call.args[0] if call.args else None
        if operator in ("E", "Var", "Cov", "Pr", "law"):
            return self._conditional(call, bound, row)
        if operator in ("H", "I"):
            return self._information(call, bound, row)
        if operator == "support":
            law = self.value(first, bound, row)
            law = law if isinstance(law, Law) else self._law(call.args, bound, self.rows)
            if flaw(law):
                raise OutOfReach("the support of an undefined variable")
            return [outcome for outcome, mass in law.items() if mass != 0]
        if isinstance(first, Comprehension) and operator != "tuple":
            return self._binder(operator, first, bound, row)
        if operator in ("trace", "rank", "frobenius"):
            return self._of_matrix(operator, self.value(first, bound, row), row)
        args = [self.variable(arg, bound, row) for arg in call.args]
        if operator == "=" and all(isinstance(arg, Law) for arg in args):
            p, q = args
            return all(equal(p[x], q[x]) for x in {**p, **q})
        if operator in FUNCTIONS:
            return FUNCTIONS[operator](*args)
        if operator[0] in "[(":
            return Interval(*args, operator)
        return flaw(*args) or self._of_values(operator, args)

    def _of_values(self, operator, args):
        match operator, *args:
            case "..", first, last:
                return list(range(whole(first), whole(last) + 1))
            case "set", *members:
                return list(dict.fromkeys(members))
            case "in", x, domain:
                return contains(domain, x)
            case "size", members:
                return len(members)
            case "uniform", members:
                return NamedLaw(dict.fromkeys(members, Fraction(1, len(members)))) if members else ERROR
            case "bernoulli", p:
                return NamedLaw({0: sub(1, p), 1: p}) if contains(Interval(0, 1, "[]"), p) else ERROR
            case "min", *numbers:
                return min(numbers, key=by_size)
            case "max", *numbers:
                return max(numbers, key=by_size)
            case "TV", p, q:
                return div(add(*(FUNCTIONS["abs"](sub(p[x], q[x])) for x in {**p, **q})), 2)
            case "KL", p, q:
                return add(*(mul(p[x], log(div(p[x], q[x]))) if q[x] != 0 else mul(p[x], INF) for x in p))
        raise NotImplementedError(operator)

    def _of_matrix(self, operator, matrix, row):
        entries = {key: matrix.members[matrix.prefix + key](row) for key in matrix.rest()}
        if operator == "trace":
            return add(*(entry for (i, j), entry in entries.items() if i == j))
        if operator == "frobenius":
            return sqrt(add(*(flaw(entry) or mul(entry, entry) for entry in entries.values())))
        if any(map(infinite, entries.values())):
            raise OutOfReach("the rank of infinities")
        rows = defaultdict(list)
        for (i, _), entry in entries.items():
            rows[i].append(entry)
        return flaw(*entries.values()) or rank(list(rows.values()))

    def _binder(self, operator, terms, bound, row):
        if operator in ("sup", "inf"):
            choices = self._candidates(terms, bound, row)
        else:
            choices = self.choices(terms.over, bound, row)
        if undefined := flaw(choices):
            return undefined
        values = [self.value(terms.body, inner, row) for inner in choices]
        if operator in ("sum", "prod"):
            return (add if operator == "sum" else mul)(*values)
        if not values or flaw(*values):
            return flaw(*values) or ERROR
        pick = min if operator in ("min", "argmin", "inf") else max
        best, where = pick(zip(values, choices, strict=True), key=lambda pair: by_size(pair[0]))
        return where[terms.over[0].name] if operator.startswith("arg") else best

    def _candidates(self, terms, bound, row):
        """Right only where the optimum is at a corner, or at a value that the body adds or subtracts."""
        [generator] = terms.over
        if isinstance(generator.domain, Call) and generator.domain.operator == "functions":
            inputs, (low, high, _) = (self.value(arg, bound, row) for arg in generator.domain.args)
            corners = product((low, high), repeat=len(inputs))
            return [{**bound, generator.name: Law(zip(inputs, each, strict=True))} for each in corners]
        domain = self.value(generator.domain, bound, row)
        if not isinstance(domain, Interval):
            return self.choices(terms.over, bound, row)
        constants = [self.value(part, bound, row) for part in _without(terms.body, generator.name)]
        if any(flaw(each) or infinite(each) for each in constants):
            raise OutOfReach("an optimum over undefined or infinite values")
        inside = [each for each in (*constants, *map(neg, constants)) if contains(domain, each)]
        return [{**bound, generator.name: point} for point in (domain.low, domain.high, *inside)]

    def groups(self, given, bound):
        """The outcomes where the events in `given` hold, by the values of the variables in it."""
        key = (given, tuple((name, repr(value)) for name, value in bound.items()))
        if key not in self._groups or self._groups[key][0] is not self.rows:
            groups = defaultdict(list)
            for row, mass in self.rows:
                values = [self.variable(expr, bound, row) for expr in given]
                if undefined := flaw(*values):
                    groups[undefined] = []
                elif all(value for expr, value in zip(given, values, strict=True) if _is_event(expr)):
                    groups[self._cell(given, bound, row)].append((row, mass))
            self._groups[key] = self.rows, dict(groups), {}
        return self._groups[key][1:]

    def _cell(self, given, bound, row):
        return tuple(label(self.variable(expr, bound, row)) for expr in given if not _is_event(expr))

    def _conditional(self, call, bound, row):
        groups, known = self.groups(call.given, bound)
        key = id(call), self._cell(call.given, bound, row)
        if key not in known:
            rows = groups.get(key[1])
            known[key] = flaw(*groups) or (self._moment(call, bound, _scaled(rows)) if rows else VOID)
        return known[key]

    def _moment(self, call, bound, rows):
        if call.operator == "law":
            return self._law(call.args, bound, rows)

        def mean(values):
            return add(*(mul(mass, value) for (_, mass), value in zip(rows, values, strict=True)))

        columns = [[self.value(arg, bound, row) for row, _ in rows] for arg in call.args]
        if call.operator == "Pr":
            return mean(map(FUNCTIONS["ind"], *columns))
        if call.operator == "E":
            return mean(columns[0])
        first, last = ([sub(x, mean(column)) for x in column] for column in (columns[0], columns[-1]))
        return mean(map(mul, first, last))

    def _law(self, variables, bound, rows):
        law, seen = Law(), {}
        for row, mass in rows:
            values = tuple(self.variable(expr, bound, row) for expr in variables)
            outcome = seen.setdefault(label(values), values[0] if len(values) == 1 else values)
            law[outcome] = add(law[outcome], mass)
        return flaw(*law) or law

    def _information(self, call, bound, row):
        if call.operator == "H" and isinstance(law := self.value(call.args[0], bound, row), Law):
            return add(*map(surprisal, law.values()))
        groups, known = self.groups(call.given, bound)
        if flaw(*groups) or not groups:
            return flaw(*groups) or VOID
        if id(call) not in known:
            parts = [call.args] if call.operator == "H" else [(arg,) for arg in call.args]
            everything = _scaled([each for rows in groups.values() for each in rows])
            given = tuple(expr for expr in call.given if not _is_event(expr))
            known[id(call)] = self._shared(parts, given, bound, everything)
        return known[id(call)]

    def _shared(self, parts, given, bound, rows):
        """H(X | Z), then I(X; Y | Z) = H(X | Z) - H(X | Y, Z), and so on."""
        if len(parts) > 1:
            before, after = (
                self._shared(parts[:-1], each, bound, rows) for each in (given, given + parts[-1])
            )
            return sub(before, after)
        laws = [self._law(variables, bound, rows) for variables in (parts[0] + given, given)]
        return flaw(*laws) or sub(*(add(*map(surprisal, law.values())) for law in laws))

    def independent(self, variables, given, bound):
        """Whether the joint law is the product of its marginals, in each cell of `given`."""
        groups, _ = self.groups(given, bound)
        if flaw(*groups) or not groups:
            return flaw(*groups) or VOID
        verdicts = []
        for rows in groups.values():
            joint = self._law(
                [Call("tuple", variables) if len(variables) > 1 else variables[0]], bound, _scaled(rows)
            )
            verdicts.append(
                flaw(joint) or all(equal(mass, _apart(joint, values)) for values, mass in joint.items())
            )
        return FUNCTIONS["and"](*verdicts)


def _apart(joint, values):
    def marginal(i):
        return add(*(mass for other, mass in joint.items() if label(other[i]) == label(values[i])))

    return mul(*map(marginal, range(len(values))))


def _scaled(rows):
    total = add(*(mass for _, mass in rows))
    return [(row, div(mass, total)) for row, mass in rows]


def _is_event(expr):
    return isinstance(expr, Call) and expr.operator in EVENTS


def _without(expr, name):
    """The greatest parts of an expression that do not mention a name."""
    if Name(name) not in walk(expr):
        return [expr]
    return [part for arg in getattr(expr, "args", ()) for part in _without(arg, name)]
