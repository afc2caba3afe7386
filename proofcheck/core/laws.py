"""Distributions: making them, and summing over one or over two at once."""

from collections.abc import Callable, Sequence

from proofcheck.core.quantities import Variables, expectation
from proofcheck.core.scope import Bound, Scope, mismatch
from proofcheck.core.sorts import Domain, Family, Scalar, Sort, Value, family
from proofcheck.core.terms import ZERO, Term, abstract, conjunction, fresh, make, sub
from proofcheck.notation import to_text
from proofcheck.notation.tree import Expr
from proofcheck.source import InputError


def law(variables: Sequence[Scalar], given: Variables, event: Term) -> Value:
    def mass(outcome: list[Term]) -> Scalar:
        hits = (make("eq", variable.term, value) for variable, value in zip(variables, outcome, strict=True))
        return Scalar(expectation(conjunction(*hits), given, event))

    def values(term: Term, sort: Sort) -> Domain:
        return Domain(sort.within if sort.within and not sort.within.random else make("support", term), sort)

    domains = [(fresh(), values(*variable)) for variable in variables]
    return family(domains, mass, len(domains))


def distribution(scope: Scope, expr: Expr) -> Family:
    value = scope.value(expr)
    if not isinstance(value, Family) or not value.outcomes:
        raise mismatch(expr, value, "a distribution")
    return value


def entries(
    exprs: Sequence[Expr], values: Sequence[Value], singly: bool = False
) -> tuple[Bound, list[Scalar]]:
    """Variables for the indices that these families share, and each family's entry at them.

    Entries that are judged `singly` must each be undefined if their law is, even outside its set.
    """
    wholes = values
    variables: Bound = []
    present: list[list[Term]] = [[] for _ in values]
    laws = all(isinstance(value, Family) and value.outcomes for value in values)
    while families := [value for value in values if isinstance(value, Family)]:
        domain = families[0].domain
        domains = dict.fromkeys(each.domain.term for each in families)
        alike = all(each.domain.finite and each.domain.sort.fits(domain.sort) for each in families)
        if len(families) < len(values) or not alike or (len(domains) > 1 and not laws):
            names = " and ".join(map(to_text, exprs))
            raise InputError(f"expected {names} to be indexed by the same finite set", exprs[-1].span)
        variable = fresh()
        if len(domains) > 1:
            # Two laws on different sets of numbers: each has no mass outside its own.
            domain = Domain(make("union", *domains), domain.sort._replace(within=None))
            for events, each in zip(present, families, strict=True):
                if each.unchecked or each.domain.term.op != "support":
                    events.append(make("in", variable, each.domain.term))
        variables.append((variable, domain))
        values = [each.member(variable) for each in families]
    found = []
    for expr, whole, value, events in zip(exprs, wholes, values, present, strict=True):
        if not isinstance(value, Scalar):
            raise mismatch(expr, value, "a single value or a family of them")
        if events:
            outside = _zero_if_defined(expr, whole) if singly else ZERO
            value = Scalar(make("if", conjunction(*events), value.term, outside))
        found.append(value)
    return variables, found


def _zero_if_defined(expr: Expr, law: Value) -> Term:
    mass = total([expr], [law], lambda entry: entry)
    return sub(mass, mass)


def total(exprs: Sequence[Expr], values: Sequence[Value], term: Callable[..., Term]) -> Term:
    """The sum, over their shared indices, of `term` of the families' entries."""
    variables, found = entries(exprs, values)
    for expr, entry in zip(exprs, found, strict=True):
        if entry.sort.kind in ("member", "tuple"):
            raise mismatch(expr, entry, "numbers")
    return summed(variables, term(*(entry.term for entry in found)))


def summed(variables: Bound, term: Term) -> Term:
    for variable, domain in reversed(variables):
        term = make("sum", domain.term, abstract(term, variable))
    return term
