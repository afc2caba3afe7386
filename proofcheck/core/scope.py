"""Types an expression and unfolds it, given what the names in scope stand for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from proofcheck.core.quantities import CONSTANTS
from proofcheck.core.sorts import ANY, NUMBER, Domain, Family, Scalar, Sort, Value, describe, family, sliced
from proofcheck.core.terms import ERROR, TRUE, Term, abstract, fresh, make, num
from proofcheck.notation import to_text
from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name, Number
from proofcheck.source import InputError

Bound = list[tuple[Term, Domain]]  # a fresh variable for each generator, and what it ranges over


def mismatch(expr: Expr, value: Value, expected: str) -> InputError:
    return InputError(f"expected {expected}, but {to_text(expr)} is {describe(value)}", expr.span)


@dataclass(frozen=True, slots=True)
class Scope:
    names: Mapping[str, Value]  # the claim's declarations so far
    apply: "Callable[[Scope, Call], Value]"  # what the built-in operators mean
    base: Term | None  # of logarithms, if not e
    bound: Mapping[str, Value]

    def value(self, expr: Expr) -> Value:
        if isinstance(expr, Name):
            return self.bound.get(expr.name) or self.names.get(expr.name) or self._constant(expr)
        if isinstance(expr, Call):
            return self.apply(self, expr)
        if isinstance(expr, Number):
            return Scalar(num(expr.value))
        if isinstance(expr, Index):
            return self._index(expr, self.value(expr.base), expr.indices)
        return sliced(self.binder("each", expr, lambda inner: inner.variable(expr.body).term))

    def scalar(self, expr: Expr, expected: Sort) -> Scalar:
        value = self.value(expr)
        if not isinstance(value, Scalar) or not (value.sort is expected or value.sort.fits(expected)):
            raise mismatch(expr, value, "a single value" if expected is ANY else str(expected))
        return value

    def number(self, expr: Expr) -> Term:
        return self.scalar(expr, NUMBER).term

    def event(self, expr: Expr) -> Term:
        value = self.value(expr)
        if not isinstance(value, Scalar) or value.sort.kind not in ("event", "any"):
            raise mismatch(expr, value, "an event such as X = x")
        return value.term

    def variable(self, expr: Expr) -> Scalar:
        """Anything that has an entropy. A family stands for the tuple of its members."""
        value = self.value(expr)
        return value if isinstance(value, Scalar) else _gathered(expr, value)

    def domain(self, expr: Expr, *, finite: bool = True) -> Domain:
        value = self.value(expr)
        if not isinstance(value, Domain):
            raise mismatch(expr, value, "a set, a range such as 1..n, or an interval")
        if finite and not value.finite:
            raise InputError(f"expected a finite set or a range, but {to_text(expr)} is infinite", expr.span)
        return value

    def enter(self, generators: tuple[Generator, ...], *, finite: bool = True) -> tuple["Scope", Bound]:
        """The scope inside some generators."""
        scope, variables = self, []
        for generator in generators:
            variable, domain = fresh(), scope.domain(generator.domain, finite=finite)
            scope = scope.having({generator.name: scope._element(variable, domain, generator.domain)})
            if generator.condition:
                if not domain.finite:
                    raise InputError("only a finite set can take an `if`", generator.condition.span)
                condition = abstract(scope.event(generator.condition), variable)
                domain = Domain(make("filter", domain.term, condition), domain.sort)
            variables.append((variable, domain))
        return scope, variables

    def having(self, bound: Mapping[str, Value]) -> "Scope":
        return Scope(self.names, self.apply, self.base, {**self.bound, **bound})

    def binder(self, op: str, expr: Comprehension, body: "Callable[[Scope], Term]") -> Term:
        inner, variables = self.enter(expr.over)
        term = body(inner)
        for variable, domain in reversed(variables):
            term = make(op, domain.term, abstract(term, variable))
        return term

    def signature(self, expr: Call) -> tuple[Bound, Domain]:
        """The argument sets and the codomain of `S -> T`."""
        return self.product(expr.args[0]), self.domain(expr.args[1], finite=False)

    def product(self, expr: Expr) -> Bound:
        """The factors of `S`, `(S, T)` or `S * T`."""
        sets = expr.args if isinstance(expr, Call) and expr.operator in ("tuple", "*") else (expr,)
        return [(fresh(), self.domain(factor)) for factor in sets]

    def _element(self, variable: Term, domain: Domain, written: Expr) -> Value:
        if domain.term.op != "functions":
            return Scalar(variable, domain.sort)
        if not isinstance(written, Call):
            raise InputError("expected functions written out as S -> [0, 1]", written.span)
        sets, _ = self.signature(written)
        return family(sets, lambda indices: Scalar(make("call", variable, *indices), domain.sort))

    def _constant(self, expr: Name) -> Scalar:
        if expr.name in CONSTANTS:
            return Scalar(CONSTANTS[expr.name])
        known = {name.casefold(): name for name in (*self.names, *self.bound)}
        nearest = get_close_matches(expr.name.casefold(), known, n=1, cutoff=0.5)
        hint = f"; did you mean {known[nearest[0]]}?" if nearest else ""
        raise InputError(f"{expr.name} is not declared above this line{hint}", expr.span)

    def _index(self, whole: Index, value: Value, indices: tuple[Expr, ...]) -> Value:
        if not indices:
            return value
        first, rest = indices[0], indices[1:]
        if not isinstance(value, Family):
            name = to_text(whole.base)
            if len(indices) < len(whole.indices):
                raise InputError(f"{name} takes fewer indices than this", first.span)
            message = f"{name} is {describe(value)} and takes no index; for a product, write {name} * (...)"
            raise InputError(message, whole.span)
        index = self.value(first)
        if isinstance(index, Family) or not index.sort.fits(value.domain.sort):
            raise mismatch(first, index, f"{value.domain.sort} as this index of {to_text(whole.base)}")
        if isinstance(index, Scalar):
            return self._index(whole, _member(value, index), rest)
        if not index.finite:
            raise mismatch(first, index, "a range such as 1..n")
        return _gathered(
            whole, Family(index, lambda i: self._index(whole, _member(value, Scalar(i, index.sort)), rest))
        )


def _member(value: Family, index: Scalar) -> Value:
    member, domain = value.at(index.term), value.domain.term
    inside = index.sort.within is domain or (domain.op == "set" and index.term in domain.args)
    return _only_if(make("in", index.term, domain), member) if value.unchecked and not inside else member


def _only_if(event: Term, value: Value) -> Value:
    """The same value where an event holds, and undefined elsewhere."""

    def guarded(term: Term) -> Term:
        return make("if", event, term, ERROR)

    match value:
        case Scalar(term, sort):
            return Scalar(guarded(term), sort)
        case Domain(Term("range" | "interval" as op, (first, last), brackets), sort):
            return Domain(Term(op, (guarded(first), last), brackets), sort)
        case Domain(term, sort):
            return Domain(make("filter", term, guarded(TRUE)), sort)
    return value._replace(member=lambda index: _only_if(event, value.member(index)))


def _gathered(expr: Expr, value: Value) -> Scalar:
    if isinstance(value, Scalar):
        return value
    if isinstance(value, Domain) or value.outcomes or not value.domain.finite:
        raise mismatch(expr, value, "a random variable")
    index = fresh()
    term, sort = _gathered(expr, value.member(index))
    numeric = sort.numeric if term.op == "each" else sort.fits(NUMBER)
    return sliced(make("each", value.domain.term, abstract(term, index)), numeric)
