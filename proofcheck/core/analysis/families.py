"""What a declared or defined name with indices or arguments stands for."""

from proofcheck.core.analysis.goals import Counter
from proofcheck.core.analysis.operators import interval
from proofcheck.core.analysis.scope import Family, Range, Scope, Unsupported, Value
from proofcheck.core.analysis.terms import (
    INFINITY,
    Shape,
    ShapeError,
    Term,
    describe,
    substitute,
    subterms,
    variable,
    when,
)
from proofcheck.core.inference import written_indices
from proofcheck.notation import to_text
from proofcheck.notation.tree import (
    Call,
    Define,
    Expr,
    Generator,
)


def shape_of(scope: Scope, space: Expr) -> Shape:
    assert isinstance(space, Call)
    rows, columns, *_ = *map(scope.size, space.args), 1
    return rows, columns


def function(scope: Scope, premise: Define, target: Expr, over: tuple[Generator, ...]) -> Value:
    """It is typed where it is used, so a parameter with no domain takes any shape."""
    outer, domains = scope.having({}), {each.name: each.domain for each in over}
    parameters = list(map(to_text, written_indices(target)))
    is_number = {name: bool(interval(outer, domain)) for name, domain in domains.items()}
    if not all(is_number[name] or getattr(domains[name], "operator", "") == "space" for name in parameters):
        raise Unsupported("expected a function of numbers or vectors, or a family, but not both", target.span)

    def applied(arguments: list[Term]) -> Term:
        own = [variable("", argument.shape) for argument in arguments]
        scope = outer.having(dict(zip(parameters, own, strict=True)))
        body = scope.term(premise.body)
        for name, x in zip(parameters, own, strict=True):
            low, high, brackets = interval(scope, domains[name]) or (-INFINITY, INFINITY, "()")
            if not is_number[name] and x.shape != (shape := shape_of(scope, domains[name])):
                raise ShapeError(f"{name} is {describe(shape)}, not {describe(x.shape)}")
            body = body if low is -INFINITY else when(x - low, body, brackets[0] == "(")
            body = body if high is INFINITY else when(high - x, body, brackets[1] == ")")
        hidden = frozenset().union(*[part.free for part in subterms(body) if part.op == "mean"])
        if any(x.value in hidden and argument.random for x, argument in zip(own, arguments, strict=True)):
            raise ShapeError("a random argument cannot stand under the function's own mean")
        return substitute(body, dict(zip(own, arguments, strict=True)))

    return Family((None,) * len(parameters), applied)


def family(term: Term, counters: list[Counter], ranges: list[Range], is_law: bool = False) -> Value:
    def member(indices: list[Term]) -> Term:
        return substitute(term, {each.var: index for each, index in zip(counters, indices, strict=True)})

    return Family(tuple(ranges), member, is_law) if ranges else term


def defined(term: Term, counters: list[Counter], ranges: list[Range], is_law: bool = False) -> Value:
    """A defined family is undefined outside its ranges, which a member of a set cannot leave."""
    for (var, low, high), domain in zip(counters, ranges, strict=True):
        if not domain.of:
            term = Term("whole", (var, when(var - low, when(high - var, term))), None, term.shape)
    return family(term, counters, ranges, is_law)
