"""One declared name: its core declaration, and what the name then stands for."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from proofcheck.core import laws
from proofcheck.core.goals import Declaration, Statement, closed, mass_function
from proofcheck.core.inference import root, written_indices
from proofcheck.core.scope import Bound, Scope, mismatch
from proofcheck.core.sorts import NUMBER, Domain, Scalar, Sort, Value, family
from proofcheck.core.terms import (
    AVERAGES,
    ERROR,
    REALS,
    Symbol,
    Term,
    abstract,
    conjunction,
    instantiate,
    make,
    subterms,
)
from proofcheck.notation import to_text
from proofcheck.notation.spelling import INTERVALS
from proofcheck.notation.tree import Call, Declare, Define, Draw, Expr, Generator, Index, Name, Number
from proofcheck.source import InputError


class Counter(NamedTuple):
    """An index that is a `for`'s variable, or that plus a whole number."""

    name: str
    shift: int = 0


class Line(NamedTuple):
    """One target of a premise, with the generators of all the loops and `for`s around it."""

    premise: Declare | Draw | Define
    target: Name | Index
    over: tuple[Generator, ...]
    place: tuple[int, ...]

    @property
    def indices(self) -> list[Expr]:
        return written_indices(self.target)

    @property
    def is_function(self) -> bool:
        """Whether it is a `let` with an index that ranges over an interval."""
        is_let = isinstance(self.premise, Define) and self.premise.kind == "let"
        return is_let and any(getattr(each.domain, "operator", "") in INTERVALS for each in self.over)

    def counter(self, index: Expr) -> Counter | None:
        match index:
            case Name(name):
                shift = Fraction(0)
            case Call("+", (Name(name), Number(shift)) | (Number(shift), Name(name))):
                pass
            case Call("+", (Name(name), Call("neg", (Number(lag),)))):
                shift = -lag
            case _:
                return None
        is_counter = shift.denominator == 1 and any(name == generator.name for generator in self.over)
        return Counter(name, int(shift)) if is_counter else None


class Declared(NamedTuple):
    value: Value
    declaration: Declaration | None = None  # a name for a set or a law is only an abbreviation
    assumptions: tuple[Statement, ...] = ()
    sort: Sort | None = None  # of a definition or a draw, under its indices


def declare(scope: Scope, line: Line, name: str) -> Declared:
    inner, variables = scope.enter(line.over, finite=not line.is_function)
    counters = [generator.name for generator in line.over]
    written = [counter.name for counter in map(line.counter, line.indices) if counter]
    if sorted(written) != sorted(set(counters)) or len(written) != len(counters):
        expected = f"{root(line.target).name}[{', '.join(counters)}]"
        raise InputError(
            f"expected each variable of its `for` once as an index: {expected}", line.target.span
        )
    for index in line.indices:
        if isinstance(index, Call) and line.counter(index):
            inner.number(index)  # a member of a set has no successor
    indices = [variables[counters.index(counter)] for counter in written]
    declarer = _Declarer(scope, inner, line, name, written, indices, tuple(map(written.index, counters)))
    match line.premise:
        case Draw(_, law):
            return declarer.draw(law)
        case Define(kind, _, body):
            return declarer.definition(kind, body)
        case Declare(kind, _, domain):
            return declarer.unknown(kind, domain)


@dataclass
class _Declarer:
    outer: Scope
    scope: Scope  # inside the generators
    line: Line
    name: str
    counters: list[str]
    indices: Bound
    rounds: tuple[int, ...]

    def unknown(self, kind: str, written: Expr | None) -> Declared:
        """A name that the claim is *for every* value of."""
        if kind.endswith(("vector", "matrix", " function")):
            raise InputError(f"a {kind} is not available here", self.line.target.span)
        if kind == "set":
            value = self._family(lambda term, _: Domain(term, Sort("member", term)), NUMBER)
            return Declared(value, self._declaration("set"))
        if kind == "distribution":
            outcomes = self.scope.product(self._needs(written, "on S"))
            self.indices += outcomes
            value = self._family(Scalar, NUMBER, outcomes=len(outcomes))
            return Declared(value, self._declaration("distribution", outcomes=len(outcomes)))
        if kind == "function":
            signature = self._needs(written, ": S -> T")
            if not (isinstance(signature, Call) and signature.operator == "functions"):
                raise InputError("expected S -> T", signature.span)
            arguments, domain = self.scope.signature(signature)
            self.indices += arguments
        else:
            domain = self.scope.domain(written, finite=False) if written else Domain(REALS, NUMBER)
        self._check_domain(kind, domain, written or self.line.target)
        if kind in ("convex", "concave"):
            declaration = self._declaration(kind, domain=domain.term)
            self.indices.append((Term("free", (), self.name), domain))
            return Declared(self._family(Scalar, NUMBER), declaration)
        if kind == "integer" and domain.term.op == "range":
            domain = Domain(Term("interval", domain.term.args, "[]"), domain.sort)
        kind = {"real": "value", "function": "value"}.get(kind, kind)
        if kind == "integer" and domain.finite:
            kind = "value"
        value = self._family(Scalar, domain.sort, random=kind == "random")
        return Declared(value, self._declaration(kind, domain=domain.term))

    def draw(self, expr: Expr) -> Declared:
        outcomes, [mass] = laws.entries([expr], [laws.distribution(self.scope, expr)])
        if len(outcomes) > 1:
            raise InputError("expected the law of one variable: draw them one after another", expr.span)
        [(outcome, domain)] = outcomes
        body = abstract(mass.term, *self._variables, outcome)
        value = self._family(Scalar, domain.sort, random=True)
        declaration = self._declaration("draw", domain=domain.term, body=body)
        return Declared(value, declaration, sort=self._closed(domain.sort))

    def definition(self, kind: str, expr: Expr) -> Declared:
        value = self.scope.value(expr)
        if kind == "set" and not isinstance(value, Domain):
            raise mismatch(expr, value, "a set such as {0, 1} or 1..n")
        if kind == "distribution" and not (isinstance(value, Scalar) and self.line.premise.over):
            laws.distribution(self.scope, expr)
        if not isinstance(value, Scalar):
            return Declared(family(self.indices, partial(self._expanded, expr), unchecked=True))
        if self.line.is_function:
            return Declared(self._function(value, expr))
        declaration = self._declaration("let", body=abstract(value.term, *self._variables))
        if kind != "distribution":
            named = self._family(Scalar, value.sort, random=value.term.random)
            return Declared(named, declaration, sort=self._closed(value.sort))
        return self._masses(declaration, self.scope.number(expr).random)

    def _function(self, value: Scalar, expr: Expr) -> Value:
        """`let f(x) = ...` is written out wherever it is used, so that every prover can read it."""
        variables = self._variables
        for part in subterms(value.term):
            is_idle = part.op in AVERAGES and not part.args[0].random
            if is_idle and not set(variables).isdisjoint(subterms(part.args[0])):
                message = "a function's argument is a number, so this averages a constant: write it out"
                raise InputError(message, expr.span)
        inside = [
            make("in", variable, each.term) for variable, each in self.indices if each.term is not REALS
        ]
        term = make("if", conjunction(*inside), value.term, ERROR) if inside else value.term
        body, sort = abstract(term, *variables), self._closed(value.sort)

        def member(indices: list[Term]) -> Value:
            return Scalar(instantiate(body, *indices), sort.map(lambda term: instantiate(term, *indices)))

        return family(self.indices, member)

    def _masses(self, declaration: Declaration, random: bool) -> Declared:
        """`distribution R[x] = ... for x in S`, which the steps assume to be one: see `obligations`."""
        target, own = self.line.target, len(self.line.premise.over)
        last_bracket = target.indices if isinstance(target, Index) else ()
        outcomes = min(sum(bool(self.line.counter(index)) for index in last_bracket), own)
        if outcomes == own and min(self.rounds[-own:]) < len(self.rounds) - own:
            raise InputError("expected the outcomes as a distribution's last indices", target.span)
        mass = Term("name", declaration.member.args, Symbol(self.name, random))
        facts = tuple(mass_function(mass, declaration.indices, outcomes, self.line.premise))
        return Declared(self._family(Scalar, NUMBER, random, outcomes), declaration, facts)

    def _expanded(self, expr: Expr, indices: list[Term]) -> Value:
        bound = zip(self.counters, indices, self.indices, strict=True)
        return self.outer.having({name: Scalar(i, domain.sort) for name, i, (_, domain) in bound}).value(expr)

    def _closed(self, sort: Sort) -> Sort:
        return sort.map(lambda term: abstract(term, *self._variables))

    @property
    def _variables(self) -> list[Term]:
        return [variable for variable, _ in self.indices]

    def _family(
        self, build: Callable[[Term, Sort], Value], sort: Sort, random: bool = False, outcomes: int = 0
    ) -> Value:
        symbol, closed_sort = Symbol(self.name, random), self._closed(sort)

        def member(indices: list[Term]) -> Value:
            own = closed_sort.map(lambda term: instantiate(term, *indices))
            return build(Term("name", tuple(indices), symbol), own)

        return family(self.indices, member, outcomes)

    def _declaration(
        self, kind: Any, domain: Term | None = None, body: Term | None = None, outcomes: int = 0
    ) -> Declaration:
        indices = closed([(variable, each.term) for variable, each in self.indices])
        if any(index.open for index in indices):
            raise InputError("an index's range may use only the indices to its left", self.line.target.span)
        if any(index.random for index in indices):
            raise InputError("a family's indices cannot range over a random set", self.line.target.span)
        domain = domain and abstract(domain, *self._variables)
        return Declaration(self.name, kind, indices, domain, body, outcomes, self.line.place, self.rounds)

    def _needs(self, written: Expr | None, example: str) -> Expr:
        if written is None:
            raise InputError(f"expected {to_text(self.line.target)} {example}", self.line.target.span)
        return written

    @staticmethod
    def _check_domain(kind: str, domain: Domain, written: Expr) -> None:
        if domain.term.op == "functions" or (kind in ("convex", "concave") and domain.finite):
            raise mismatch(written, domain, "an interval")
        if kind in ("real", "integer") and not domain.sort.fits(NUMBER):
            raise InputError(f"expected numbers, but {to_text(written)} is a set of anything", written.span)
        if domain.term.random:
            raise InputError(f"{to_text(written)} is random; state this bound with `assume`", written.span)
