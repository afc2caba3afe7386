"""A goal, restated so that as many of its assumptions as possible hold by construction."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from math import ceil, floor, inf

from proofcheck.core.goals import Context, Declaration, Goal, Statement, terms_of
from proofcheck.core.terms import (
    INFINITY,
    MINUS_ONE,
    ONE,
    REALS,
    ZERO,
    Term,
    add,
    interval,
    mul,
    neg,
    subterms,
)
from proofcheck.models.floats import NOISE
from proofcheck.search.spaces.genome import LARGEST, SMALLEST
from proofcheck.search.spaces.isolating import isolate

FLIPPED = {"=": "=", "!=": "!=", "<=": ">=", "<": ">", ">=": "<=", ">": "<"}
EVENTS = frozenset({"eq", "le", "lt", "in", "not", "and", "or"})


class Problem:
    """`context` differs from the goal's in three ways, which `Space.exact` undoes.

    A constant bound on a name narrows its interval. `assume M[x] = ...` makes M a `let`, and so does
    `assume H(X) = n * M`. An integer that sizes nothing is a `value`, so that it can vary within a batch.
    """

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.statement = _balanced(goal.statement)
        self.declarations = dict(goal.context.declarations)
        assumptions = [part for each in goal.context.assumptions for part in _inequalities(each)]
        terms = [term for each in (goal.statement, *assumptions) for term in terms_of(each)]
        terms += [term for each in self.declarations.values() for term in terms_of(each)]
        self.constants = _constants(terms)
        # The logarithm of a number near 1 is off by a fixed amount, however small it is.
        self.noise = NOISE * any(term.op in ("entropy", "log", "exp") for term in subterms(*terms))
        self.numeric = _numeric(goal)
        self.sized = self._sized(terms)
        self.sets = [name for name in self.sized if self.declarations[name].kind == "set"]
        self.drawn = any(each.kind == "draw" for each in self.declarations.values())
        self.is_closed = all(each.kind in ("let", "draw") for each in self.declarations.values())  # one model
        self.rounds = any(each.kind == "draw" and each.indices for each in self.declarations.values())
        self.least = dict.fromkeys(self.sized, 1)  # of each set's size
        self.defined: list[str] = []
        assumptions = [each for each in assumptions if not self._narrow(each)]
        assumptions = [part for each in assumptions for part in self._define(each)]
        self._isolated: set[Statement] = set()
        assumptions += [fact for each in assumptions for fact in self._isolate(each)]
        for name, declaration in self.declarations.items():
            if declaration.kind == "integer" and name not in self.sized:
                self.declarations[name] = replace(declaration, kind="value")
        self._fixed: dict[Term, bool] = {}
        # An interval whose ends vary with the model may be empty.
        for each in self.declarations.values():
            if each.domain and each.domain.op == "interval" and not self.is_fixed(each.domain):
                assumptions += [part for fact in each.facts() for part in _inequalities(fact)]
        self.context = Context(self.declarations, tuple(assumptions))
        self.on_sizes = [each for each in assumptions if all(map(self.is_fixed, terms_of(each)))]
        self.constraints = [each for each in assumptions if each not in self.on_sizes]
        self.equations = [each for each in self.constraints if self._solvable(each)]
        # Whether an assumption may be an independence or a functional dependence.
        self.wired = any(
            each.relation == "independent" or (each.relation in ("=", "<=") and self.is_entropic(each))
            for each in self.constraints
        )
        # A claim that two numbers differ fails only where they meet.
        meeting = replace(goal.statement, relation="=")
        if goal.statement.relation == "!=" and self._solvable(meeting):
            self.equations.append(meeting)

    @property
    def by_luck(self) -> tuple[Statement, ...]:
        """The goal's assumptions on entropies, which constant variables meet most easily."""
        assumptions = self.goal.context.assumptions
        return tuple(
            each for each in assumptions if each.relation != "independent" and self.is_entropic(each)
        )

    def needs(self, terms: Iterable[Term]) -> set[str]:
        return Context(self.declarations).needs(terms)

    def is_fixed(self, term: Term) -> bool:
        """Whether the sizes alone settle a term."""
        if term not in self._fixed:
            free = self.needs([term]).difference(self.sized)
            self._fixed[term] = all(self.declarations[name].kind == "let" for name in free)
        return self._fixed[term]

    def is_chancy(self, term: Term) -> bool:
        """Whether a term depends on the law of a random variable."""
        return any(self.declarations[name].kind in ("random", "draw") for name in self.needs([term]))

    def _sized(self, terms: list[Term]) -> list[str]:
        """The names that decide how many members something has."""
        needed = self.needs(term for term in subterms(*terms) if term.op in ("range", "set"))
        return [
            name
            for name, each in self.declarations.items()
            if each.kind == "set" or (name in needed and each.kind in ("integer", "value"))
        ]

    def _subjects(self, assumption: Statement) -> Iterator[tuple[Declaration, str, Term]]:
        """Each way to read an assumption as `name relation other`, for every member of the name."""
        if assumption.relation == "independent":
            return
        lhs, relation, rhs = assumption.lhs, assumption.relation, assumption.rhs
        for subject, sign, other in ((lhs, relation, rhs), (rhs, FLIPPED[relation], lhs)):
            if subject.op == "sum" and subject.args[1] is ONE and subject.args[0].op == "name":
                subject = subject.args[0]
            if subject.op == "name":
                declaration = self.declarations[subject.value.name]
                if subject is declaration.member and assumption.over == declaration.indices:
                    yield declaration, sign, other

    def _narrow(self, assumption: Statement) -> bool:
        """Whether the assumption has become part of a declaration."""
        for declaration, sign, other in self._subjects(assumption):
            if other.op != "num" or sign == "!=":
                continue
            name, domain = declaration.name, declaration.domain
            if declaration.kind == "set" and sign in ("=", ">=", ">"):
                least = floor(other.value) + 1 if sign == ">" else ceil(other.value)
                self.least[name] = max(self.least[name], least)
            is_number = declaration.kind in ("value", "integer", "random")
            if is_number and domain and (narrowed := _narrowed(domain, sign, other)):
                self.declarations[name] = replace(declaration, domain=narrowed)
                return True
        return False

    def _define(self, assumption: Statement) -> list[Statement]:
        """What is left to assume, once any name that this defines has become a `let`."""
        for declaration, sign, other in self._subjects(assumption):
            name = declaration.name
            plain = declaration.kind in ("value", "distribution") and name not in self.sized
            if sign == "=" and plain and not other.random and name not in self.needs([other]):
                self.declarations[name] = replace(declaration, kind="let", domain=None, body=other)
                self.defined.append(name)
                return [part for fact in declaration.facts() for part in _inequalities(fact)]
        return [assumption]

    def _isolate(self, equation: Statement) -> list[Statement]:
        """Make a `let` of a real that an equation between entropies, logarithms or exponentials settles.

        Where it settles nothing, as `0 * R = 0` does not, the real has the value of a spare one. So the
        equation is still assumed, and so is the real's range, which is returned.
        """
        if equation.relation != "=" or not any(map(_is_transcendental, self._inside(equation))):
            return []
        context, everything = Context(self.declarations), self.declarations.values()
        fixed = self.needs(each.domain for each in everything if each.domain).union(self.sized)
        needed, options = self.needs([equation.lhs, equation.rhs]) - fixed, []
        for each in everything:
            if each.name in needed and each.kind == "value" and each.domain and each.domain.op == "interval":
                spare = replace(each, name=f"{each.name} (spare)")
                if found := isolate(context, equation, each.member, spare.member):
                    options.append((each, spare, found))
        if not options:
            return []
        real, spare, found = min(
            options, key=lambda each: (each[0].domain is not REALS, len(each[2].conditions))
        )
        body = found.otherwise(spare.member)
        if spare.member in subterms(body):
            self.declarations[spare.name] = spare
        self.declarations[real.name] = replace(real, kind="let", domain=None, body=body)
        self.defined.append(real.name)
        self._isolated.add(equation)
        return [part for fact in real.facts() for part in _inequalities(fact)]

    def _inside(self, assumption: Statement) -> Iterator[Term]:
        lets = [self.declarations[name] for name in self.needs(terms_of(assumption))]
        return subterms(assumption.lhs, assumption.rhs, *(each.body for each in lets if each.body))

    def is_entropic(self, assumption: Statement) -> bool:
        return any(term.op == "entropy" for term in self._inside(assumption))

    def _solvable(self, assumption: Statement) -> bool:
        """Whether to solve it numerically. Entropies are equal by structure, never at a nearby fraction."""
        return (
            assumption.relation == "="
            and assumption.lhs.op not in EVENTS
            and assumption not in self._isolated
            and not self.is_entropic(assumption)
        )


def _is_transcendental(term: Term) -> bool:
    return term.op in ("entropy", "log", "exp") or (term.op == "pow" and term.args[1].op != "num")


def constant(term: Term) -> Fraction | float | None:
    """The value of a written number or infinity."""
    if term.op == "num":
        return term.value  # type: ignore[no-any-return]
    return inf if term is INFINITY else -inf if term is neg(INFINITY) else None


def _narrowed(domain: Term, sign: str, bound: Term) -> Term | None:
    if domain.op != "interval":
        return None
    (low, high), (left, right) = domain.args, domain.value
    least, most = constant(low), constant(high)
    if least is None or most is None or not least <= bound.value <= most:
        return None
    if sign[0] != "<" and (bound.value > least or sign == ">"):
        low, left = bound, "(" if sign == ">" else "["
    if sign[0] != ">" and (bound.value < most or sign == "<"):
        high, right = bound, ")" if sign == "<" else "]"
    return interval(low, high, left + right) if low is not high or left + right == "[]" else None


def _inequalities(assumption: Statement) -> Iterator[Statement]:
    """`x in [a, b]` as two inequalities, which tell the search how far off it is."""
    event = assumption.lhs
    if not (event.op == "in" and event.args[1].op == "interval" and assumption.rhs is ONE):
        yield assumption
        return
    value, domain = event.args
    (low, high), (left, right) = domain.args, domain.value
    if constant(low) != -inf:
        yield replace(assumption, relation=">=" if left == "[" else ">", lhs=value, rhs=low)
    if constant(high) != inf:
        yield replace(assumption, relation="<=" if right == "]" else "<", lhs=value, rhs=high)


def _balanced(statement: Statement) -> Statement:
    """`a - b >= 0` as `a >= b`, so that the gap can be measured against the size of its parts."""
    if ZERO not in (statement.lhs, statement.rhs):
        return statement
    sides: tuple[list[Term], list[Term]] = ([], [])
    waiting = [(statement.lhs, False), (statement.rhs, True)]
    while waiting:
        term, right = waiting.pop()
        if term.op == "add":
            waiting += [(part, right) for part in term.args]
        elif term.op == "mul" and term.args[0] is MINUS_ONE:
            waiting.append((mul(*term.args[1:]), not right))
        elif term is not ZERO:
            sides[right].append(term)
    return replace(statement, lhs=add(*sides[0]), rhs=add(*sides[1]))


def _constants(terms: list[Term]) -> tuple[float, ...]:
    found = {abs(term.value) for term in subterms(*terms) if term.op == "num"}
    return tuple(sorted(float(value) for value in found if SMALLEST < value < LARGEST and value != 1))


def _numeric(goal: Goal) -> set[str]:
    """The names whose values matter, and not only which of them are equal."""
    found: set[str] = set()
    seen: set[tuple[Term, bool]] = set()
    waiting = [
        (term, each.relation == "independent")
        for each in (goal.statement, *goal.context.assumptions)
        for term in terms_of(each)
    ]
    declarations = goal.context.declarations
    waiting += [(each.body, False) for each in declarations.values() if each.kind == "draw" and each.body]
    while waiting:
        term, labels = item = waiting.pop()
        if item in seen:
            continue
        seen.add(item)
        if term.op == "name":
            declaration = declarations[term.value.name]
            if declaration.kind == "let" and declaration.body:
                waiting.append((declaration.body, labels))
            elif not labels:
                found.add(declaration.name)
        for position, arg in enumerate(term.args):
            inherited = labels and term.op in ("tuple", "each")
            waiting.append((arg, inherited or (term.op, position) in (("entropy", 0), ("expect", 1))))
    return found
