"""A claim's premises run as a program, which builds one model for the oracle to judge the steps in."""

from fractions import Fraction
from itertools import product

from proofcheck.notation.tree import Assume, Base, Call, Declare, Define, Draw, Index, Loop
from tests.soundness.arithmetic import (
    ERROR,
    FUNCTIONS,
    INF,
    RELATIONS,
    OutOfReach,
    add,
    div,
    equal,
    flaw,
    label,
    mul,
    order,
)
from tests.soundness.oracle import Family, Interval, Law, Oracle, by_size, contains

MAX_OUTCOMES = 600
REALS = Interval(-INF, INF, "()")
NUMBERS = [Fraction(n, 12) for n in (0, 0, 0, 12, 12, 12, -12, 6, 6, 24, -24, 4, 9, -6, 36, 1)]


class NotAModel(Exception):
    """A declaration or an assumption is not met."""


class Unmet(NotAModel):
    """All that is declared has a value, but an assumption fails."""


class World(Oracle):
    """`source` gives whatever the premises leave free."""

    def __init__(self, premises, source):
        super().__init__()
        self.source, self.rows = source, source.rows()
        self._require(equal(add(*(mass for _, mass in self.rows)), 1), "the masses sum to 1")
        self._require(all(order(mass, 0) > 0 for _, mass in self.rows), "the masses are positive")
        self._earlier, self._assumed = [], []
        self._announce(premises)
        self._run(premises, {})
        for condition, bound in self._assumed:
            if not all(each is True for each in self.truths(condition, bound)):
                raise Unmet(condition)

    def truths(self, formula, bound):
        """At each outcome: True, False or undefined."""
        if formula.operator == "independent":
            return [self.independent(formula.args, formula.given, bound)]
        if formula.operator == "->":
            links = formula.args
            cuts = [((Call("tuple", links[:i]), links[i + 1]), (links[i],)) for i in range(1, len(links) - 1)]
            return [FUNCTIONS["and"](*(self.independent(*cut, bound) for cut in cuts))]
        return [self.value(formula, bound, row) for row, _ in self.rows]

    def violates(self, formula, over):
        """Whether a step is defined and false somewhere."""
        return any(each is False for bound in self.each(over, {}) for each in self.truths(formula, bound))

    def sides(self, formula, over):
        cases = product(self.each(over, {}), self.rows)
        return [tuple(self.variable(side, bound, row) for side in formula.args) for bound, (row, _) in cases]

    def each(self, generators, bound):
        choices = self.choices(generators, bound, self.rows[0][0])
        if flaw(choices):
            raise OutOfReach("an undefined range")
        return choices

    def _fixed(self, expr, bound):
        return self.value(expr, bound, self.rows[0][0])

    def _announce(self, premises):
        """A loop may mention a family before its first member is declared."""
        for premise in premises:
            match premise:
                case Loop(_, body):
                    self._announce(body)
                case Base(base):
                    self.base = self._fixed(base, {})
                case Declare(_, targets) | Draw(targets):
                    self.names |= {name: Family(len(indices), {}) for name, indices in map(_parts, targets)}
                case Define(kind, target):
                    name, indices = _parts(target)
                    self.names[name] = Family(len(indices) - (kind == "distribution" and bool(indices)), {})

    def _run(self, premises, bound):
        for premise in premises:
            if isinstance(premise, Loop):
                for inner in self.each((premise.generator,), bound):
                    self._run(premise.body, inner)
            elif isinstance(premise, Define) and premise.kind == "distribution" and premise.over:
                self._mixture(premise, bound)
            elif not isinstance(premise, Base):
                for inner in self.each(premise.over, bound):
                    self._line(premise, inner)

    def _line(self, premise, bound):
        if isinstance(premise, Assume):
            self._assumed.append((premise.condition, bound))
            return
        for name, indices in map(
            _parts, [premise.target] if isinstance(premise, Define) else premise.targets
        ):
            key = (name, *(self._fixed(index, bound) for index in indices))
            self.names[name].members[key[1:]] = self._declared(premise, key, bound)

    def _declared(self, premise, key, bound):
        match premise:
            case Define(_, _, body):
                return lambda row: self.value(body, bound, row)
            case Draw(_, law):
                self._draw(key, law, bound)
            case Declare("random", _, domain):
                domain = self._fixed(domain, bound) if domain else REALS
                self.rows = self.source.random(key, domain, self.rows)
                self._require(all(contains(domain, row[key]) is True for row, _ in self.rows), key)
            case Declare(kind, _, domain):
                value = self._unknown(kind, key, domain, bound)
                return lambda row: value
        self._earlier.append(key)
        return lambda row: row[key]

    def _unknown(self, kind, key, written, bound):
        if kind == "set":
            self._require((size := self.source.size(key)) >= 1, key)
            return list(range(size))
        if kind == "function":
            inputs, outputs = written.args
            points = self._points(inputs, bound)
            members = {point: self._number((*key, *point), self._fixed(outputs, bound)) for point in points}
            return Family(len(points[0]), {point: lambda _, x=x: x for point, x in members.items()})
        domain = self._fixed(written, bound) if written else REALS
        if kind == "distribution":
            return self._lawful(Law(zip(domain, self.source.masses(key, domain), strict=True)), key)
        if kind in ("convex", "concave"):
            lines, pick = self.source.lines(key), max if kind == "convex" else min

            def function(x):
                inside = contains(domain, x) is True
                return pick((add(mul(a, x), b) for a, b in lines), key=by_size) if inside else ERROR

            return function
        return self._number(key, domain, whole=kind == "integer")

    def _points(self, inputs, bound):
        sets = inputs.args if isinstance(inputs, Call) and inputs.operator == "tuple" else [inputs]
        return list(product(*(self._fixed(each, bound) for each in sets)))

    def _number(self, key, domain, whole=False):
        value = self.source.number(key, domain, whole)
        self._require(contains(domain, value) is True and not (whole and value % 1), key)
        return value

    def _mixture(self, premise, bound):
        name, [index] = _parts(premise.target)
        masses = {
            inner[index.name]: self._fixed(premise.body, inner) for inner in self.each(premise.over, bound)
        }
        law = self._lawful(Law(masses), name)
        self.names[name].members[()] = lambda row: law

    def _lawful(self, law, key):
        self._require(not flaw(law) and all(RELATIONS[">="](mass, 0) is True for mass in law.values()), key)
        self._require(equal(add(*law.values()), 1), key)
        return law

    def _draw(self, key, written, bound):
        """Make a fresh draw; or, if the source gave its values, see that they are one."""
        laws = [self._lawful(self.value(written, bound, row), key) for row, _ in self.rows]
        if key not in self.rows[0][0]:
            self.rows = [
                ({**row, key: outcome}, mul(mass, chance))
                for (row, mass), law in zip(self.rows, laws, strict=True)
                for outcome, chance in law.items()
                if chance != 0
            ]
            if len(self.rows) > MAX_OUTCOMES:
                raise OutOfReach("too many outcomes")
            return
        pasts = [label(tuple(row[each] for each in self._earlier)) for row, _ in self.rows]
        totals, parts = Law(), Law()
        for (row, mass), past in zip(self.rows, pasts, strict=True):
            totals[past] = add(totals[past], mass)
            parts[past, label(row[key])] = add(parts[past, label(row[key])], mass)
        for past, law in zip(pasts, laws, strict=True):
            fresh = (equal(div(parts[past, label(x)], totals[past]), chance) for x, chance in law.items())
            self._require(all(fresh), key)

    @staticmethod
    def _require(condition, what):
        if not condition:
            raise NotAModel(what)


class Sampled:
    """Small sizes, and the values at which things go wrong. It keeps what it chose."""

    def __init__(self, random):
        self.choose, self.sample = random.choice, random.sample
        self.values, self.columns = {}, {}
        self.chances = self._weights(self.choose([1, 2, 2, 3, 3, 4, 4, 5]))

    def __str__(self):
        return _shown({**self.values, **self.columns, ("masses",): self.chances})

    def rows(self):
        return [({"outcome": i}, mass) for i, mass in enumerate(self.chances) if mass]

    def size(self, key):
        return self.values.setdefault(key, self.choose([1, 2, 2, 3]))

    def number(self, key, domain, whole):
        value = self._pick(domain, [-2, -1, 0, 0, 0, 1, 1, 1, 2, 2, 3] if whole else NUMBERS)
        return self.values.setdefault(key, value)

    def masses(self, key, outcomes):
        masses = self._weights(len(outcomes))
        self.values |= {(*key, outcome): mass for outcome, mass in zip(outcomes, masses, strict=True)}
        return masses

    def lines(self, key):
        return self.values.setdefault(key, [(self.choose(NUMBERS), self.choose(NUMBERS)) for _ in range(2)])

    def random(self, key, domain, rows):
        values = [self._pick(domain, NUMBERS) for _ in range(3)]
        column = self.columns[key] = [self.choose(values) for _ in self.chances]
        return [({**row, key: column[row["outcome"]]}, mass) for row, mass in rows]

    def _pick(self, domain, numbers):
        candidates = domain if isinstance(domain, list) else numbers
        for candidate in self.sample(candidates, len(candidates)):
            if contains(domain, candidate) is True:
                return candidate
        raise NotAModel("an empty domain")

    def _weights(self, count):
        weights = [self.choose([0, 0, 1, 1, 1, 2, 3]) for _ in range(count)]
        if not any(weights):
            weights = [1] * count
        return [Fraction(weight, sum(weights)) for weight in weights]


class Given:
    """A model that was found elsewhere, with the joint law of all its random variables."""

    def __init__(self, values, rows):
        self.values, self._rows = values, rows

    def __str__(self):
        return "; ".join([_shown(self.values), *(f"{mass} at {_shown(row)}" for row, mass in self._rows)])

    def rows(self):
        return self._rows

    def size(self, key):
        return self.values[key]

    def number(self, key, domain, whole):
        return self.values[key]

    def masses(self, key, outcomes):
        return [self.values[*key, outcome] for outcome in outcomes]

    def lines(self, key):
        return self.values[key]

    def random(self, key, domain, rows):
        return rows


def _shown(values):
    def text(value):
        return f"[{' '.join(map(text, value))}]" if isinstance(value, list | tuple) else str(value)

    return ", ".join(
        f"{key[0]}{text(key[1:]) * (len(key) > 1)} = {text(value)}" for key, value in values.items()
    )


def _parts(target):
    """A declared name, and its indices."""
    if not isinstance(target, Index):
        return target.name, ()
    name, indices = _parts(target.base)
    return name, indices + target.indices
