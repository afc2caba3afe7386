"""`by lemma(X := R[a])` in core terms: what some names of a lemma stand for in the claim that cites it.

This only guides the prover. The kernel checks each instance that a proof uses, with all its conditions.
"""

from collections.abc import Iterator
from typing import NamedTuple

from proofcheck.core.goals import Context, Declaration, Goal, closed
from proofcheck.core.scope import Scope, mismatch
from proofcheck.core.sorts import ANY, NUMBER, Domain, Family, Scalar
from proofcheck.core.terms import Term, abstract, fresh
from proofcheck.notation import to_text, walk
from proofcheck.notation.traversal import children
from proofcheck.notation.tree import Comprehension, Generator, Instance, Name, Node, Step, Substitution
from proofcheck.source import InputError


class Citation(NamedTuple):
    """For all values from the nested domains `over`, under whose binders the other terms lie."""

    source: str | int  # a lemma of the library, or a position among the known theorems
    over: tuple[Term, ...] = ()
    given: tuple[Term, ...] = ()
    bindings: tuple[tuple[str, Term], ...] = ()  # each also lies under a binder for each of its indices


def free_names(lemma: Context) -> list[str]:
    """Those for every value of which it holds."""
    return [name for name, each in lemma.declarations.items() if each.kind != "let"]


def arity(declaration: Declaration) -> int:
    return len(declaration.indices) + (declaration.kind in ("convex", "concave"))


def citation(
    scope: Scope, over: tuple[Generator, ...], step: Step, instance: Instance, lemma: Goal
) -> Citation:
    """`over` is the `for` of the step's chain. Raises InputError."""
    over += _summed_indices(scope, over, step, instance) + instance.over
    scope, variables = scope.enter(over)
    counters = [variable for variable, _ in variables]
    bindings: dict[str, Term] = {}
    for each in instance.substitutions:
        if each.name in bindings:
            raise InputError(f"{each.name} already stands for something in this instance", each.span)
        declaration = _declaration(instance.name, lemma, each)
        indices, term = _meaning(scope, each, declaration)
        if term.random and not (declaration.member.random or step.given):
            message = f"{each.name} is not random in {instance.name}, but {to_text(each.body)} is"
            raise InputError(message, each.body.span)
        bindings[each.name] = abstract(term, *counters, *indices)
    given = tuple(abstract(scope.variable(expr).term, *counters) for expr in step.given)
    domains = closed([(variable, domain.term) for variable, domain in variables])
    return Citation(instance.name, domains, given, tuple(bindings.items()))


def _summed_indices(
    scope: Scope, over: tuple[Generator, ...], step: Step, instance: Instance
) -> tuple[Generator, ...]:
    """An instance that names the index of a sum in its step is for each term of that sum."""
    wanted = {
        node.name
        for each in instance.substitutions
        for node in _unbound(each.body)
        if node.name not in (*each.parameters, *scope.names)
    } - {generator.name for generator in (*over, *instance.over)}
    around = (each for each in _nests(step.formula, ()) if wanted <= {generator.name for generator in each})
    return next(around, ())


def _unbound(expr: Node) -> Iterator[Name]:
    bound = {node.name for node in walk(expr) if isinstance(node, Generator)}
    return (node for node in walk(expr) if isinstance(node, Name) and node.name not in bound)


def _nests(node: Node, outer: tuple[Generator, ...]) -> Iterator[tuple[Generator, ...]]:
    """The generators in force at each place, outermost first."""
    yield outer
    for generator in node.over if isinstance(node, Comprehension) else ():
        yield (outer := (*outer, generator))
    for child in children(node):
        yield from _nests(child, outer)


def _declaration(title: str, lemma: Goal, substitution: Substitution) -> Declaration:
    name, names = substitution.name, free_names(lemma.context)
    if name in names:
        return lemma.context.declarations[name]
    if name in lemma.statement.labels:
        message = f"{title} is for every {name} already, so leave {name} out"
    elif name in lemma.context.declarations:
        message = f"{title} defines {name}, so nothing else can stand for it"
    else:
        message = f"{title} has no name {name}: its names are {', '.join(names) or 'none'}"
    raise InputError(message, substitution.span)


def _meaning(scope: Scope, substitution: Substitution, declaration: Declaration) -> tuple[list[Term], Term]:
    """A variable for each index, and the member there. A family may be given whole, as in `P := law(X)`."""
    name, body = substitution.name, substitution.body
    indices, written = [fresh() for _ in range(arity(declaration))], len(substitution.parameters)
    if written > len(indices):
        raise InputError(f"{name} takes {_count(len(indices))}, not {written}", substitution.span)
    scope = scope.having(
        {each: Scalar(index, ANY) for each, index in zip(substitution.parameters, indices, strict=False)}
    )
    value = scope.value(body)
    for index in indices[written:]:
        if not isinstance(value, Family):
            example = f"{name}[{','.join(('ijk' * len(indices))[: len(indices)])}] := ..."
            message = f"{name} takes {_count(len(indices))}: give a family, or write `{example}`"
            raise InputError(message, body.span)
        value = value.member(index)
    if declaration.kind == "set":
        if not (isinstance(value, Domain) and value.finite):
            raise InputError(f"{name} is a finite set, but {to_text(body)} is not", body.span)
    elif declaration.member.random and written == len(indices):
        value = scope.variable(body)
    elif not isinstance(value, Scalar):
        raise mismatch(body, value, f"a single value for {name}")
    elif (not declaration.domain or declaration.domain.op == "interval") and not value.sort.fits(NUMBER):
        raise mismatch(body, value, f"a number for {name}")
    return indices, value.term


def _count(indices: int) -> str:
    return {0: "no index", 1: "one index"}.get(indices, f"{indices} indices")
