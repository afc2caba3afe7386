"""The meaning of each operator, as a term. The functions of numbers have theirs in `functions`."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise

from proofcheck.core.analysis import terms
from proofcheck.core.analysis.derivatives import NoDerivative, directional, gradient
from proofcheck.core.analysis.functions import (
    FUNCTIONS,
    absolute,
    entrywise_norm,
    greater,
    log,
    positive,
    sqrt,
)
from proofcheck.core.analysis.scope import Family, Member, Range, Scope, Value
from proofcheck.core.analysis.terms import (
    INFINITY,
    ONE,
    SCALAR,
    ShapeError,
    Term,
    add,
    bind,
    constant,
    dot,
    guard,
    mul,
    num,
    of_matrix,
    substitute,
    symmetric,
    variable,
)
from proofcheck.notation import to_text, walk
from proofcheck.notation.spelling import INTERVALS
from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name, Number
from proofcheck.source import InputError

MAX_ORDER = 6  # of a derivative, whose terms multiply with each
IN_BASE = frozenset({"log", "hb", "H", "h", "I", "KL"})
Rule = Callable[[Scope, Call], Value]
RULES: dict[str, Rule] = {}


def apply(scope: Scope, call: Call) -> Value:
    if call.operator not in RULES:
        raise scope.unsupported(call)
    value = RULES[call.operator](scope, call)
    return (
        value / log(scope.base)
        if scope.base and call.operator in IN_BASE and isinstance(value, Term)
        else value
    )


def rule(*names: str) -> Callable[[Rule], Rule]:
    def register(meaning: Rule) -> Rule:
        RULES.update(dict.fromkeys(names, meaning))
        return meaning

    return register


@rule(*FUNCTIONS)
def _function(scope: Scope, call: Call) -> Value:
    return FUNCTIONS[call.operator](*map(scope.number, call.args))


def _product(*factors: Term) -> Term:
    """Neighbours that make a number are multiplied first, as in `A * x^T * y`, if nothing else conforms."""
    try:
        return reduce(terms.times, factors)
    except ShapeError:
        for start, factor in enumerate(factors):
            if factor.shape[0] == 1 != factor.shape[1] and start:
                ends = (
                    end
                    for end in range(start, len(factors))
                    if factors[end].shape[1] == 1 != factors[end].shape[0]
                )
                if end := next(ends, 0):
                    return _product(
                        _product(*factors[start : end + 1]), *factors[:start], *factors[end + 1 :]
                    )
        raise


def _diagonal(x: Term) -> Term:
    if x.shape[1] != 1:
        raise ShapeError(f"expected a vector, but found {terms.describe(x.shape)}")
    return x if x.shape == SCALAR else Term("diag", (x,), None, (x.shape[0], x.shape[0]))


def _quotient(above: Term, below: Term) -> Term:
    terms.scalar(below)
    return above / below


_OF_TERMS: dict[str, Callable[..., Term]] = {
    "+": add,
    "neg": Term.__neg__,
    "*": _product,
    "/": _quotient,
    "transpose": lambda x: x.T,
    "dot": dot,
    "diag": _diagonal,
    "det": lambda x: of_matrix("det", x),
    "trace": lambda x: of_matrix("trace", x),
    "rank": lambda x: of_matrix("rank", x),
    "frobenius": lambda x: sqrt(dot(x, x)),
    "lambda_max": lambda x: of_matrix("top", symmetric(x)),
    "lambda_min": lambda x: -of_matrix("top", symmetric(-x)),
}


@rule(*_OF_TERMS)
def _of_terms(scope: Scope, call: Call) -> Value:
    return _OF_TERMS[call.operator](*map(scope.term, call.args))


@rule("identity", "ones")
def _constant(scope: Scope, call: Call) -> Value:
    size = scope.size(call.args[0])
    return constant(call.operator, (size, size if call.operator == "identity" else 1))


@rule("^")
def _power(scope: Scope, call: Call) -> Value:
    base, exponent = scope.term(call.args[0]), call.args[1]
    if exponent in (Name("T"), Call("neg", (Name("T"),))):
        is_declared = "T" in scope.names
        if base.shape != SCALAR and is_declared and base.shape[0] == base.shape[1]:
            name = to_text(call.args[0])
            message = f"T is declared, so write `transpose({name})`, or `{name}^(1*T)` for the power"
            raise InputError(message, call.span)
        if base.shape != SCALAR:
            return base.T if isinstance(exponent, Name) else base.T**-1
        if not is_declared and not any(part.shape != SCALAR for part in terms.subterms(base)):
            message = (
                f"{to_text(call.args[0])} is a number: declare it a vector to transpose it, or declare T"
            )
            raise InputError(message, call.span)
        if not is_declared and isinstance(exponent, Name):
            return base
    power = scope.number(exponent)
    match call.args[0], base:
        case Call("norm" | "frobenius"), Term("pow", (squared, terms.HALF)) if power is num(2):
            return squared if len(call.args[0].args) == 1 else terms.when(squared, squared)
    return base**power


@rule("abs")
def _absolute(scope: Scope, call: Call) -> Value:
    value = scope.value(call.args[0])
    return _size(scope, call) if isinstance(value, Range) else absolute(scope.number(call.args[0]))


@rule("norm")
def _norm(scope: Scope, call: Call) -> Value:
    x = scope.term(call.args[0])
    which = call.args[1] if len(call.args) > 1 else Number(num(2).value)
    if x.shape[0] == 1:
        x = x.T
    if x.shape[1] != 1:
        if which != Name("op") and call.args[1:] != (Number(num(2).value),):
            raise InputError("expected `||A||_F` or `||A||_op` for a matrix", call.span)
        return sqrt(of_matrix("top", x.T * x))
    weight = num(2) if which == Name("op") else scope.term(which)
    if weight is num(2):
        return sqrt(dot(x, x))
    if weight.shape != SCALAR:
        return sqrt(x.T * weight * x)
    return entrywise_norm(x, weight)


def comprehension(call: Call) -> Comprehension:
    if len(call.args) != 1 or not isinstance(call.args[0], Comprehension):
        raise InputError(f"expected {call.operator}(EXPRESSION for x in ...)", call.span)
    return call.args[0]


@rule("sum", "prod", "max", "min")
def _fold(scope: Scope, call: Call) -> Value:
    op, flip = {"max": ("greatest", 1), "min": ("greatest", -1)}.get(call.operator, (call.operator, 1))
    if op == "greatest" and len(call.args) > 1:
        return flip * reduce(greater, [flip * scope.number(arg) for arg in call.args])
    over = comprehension(call).over
    inner, counters, condition = scope.enter(over, endless=op == "sum")
    body = flip * inner.term(comprehension(call).body) if flip < 0 else inner.term(comprehension(call).body)
    if condition is not ONE:
        if op == "greatest":
            raise scope.unsupported(call)
        body = guard("only", condition, body) if op == "sum" else 1 + guard("only", condition, body - 1)
    for counter in reversed(counters):
        body = bind(op, counter.var, body, counter.low, counter.high)
    return -body if flip < 0 else body


def interval(scope: Scope, expr: Expr) -> tuple[Term, Term, str] | None:
    if expr == Name("R") and "R" not in scope.names:
        return -INFINITY, INFINITY, "()"
    if isinstance(expr, Call) and expr.operator in INTERVALS:
        return scope.number(expr.args[0]), scope.number(expr.args[1]), expr.operator
    return None


@rule("integral")
def _integral(scope: Scope, call: Call) -> Value:
    def nested(scope: Scope, over: tuple[Generator, ...]) -> Term:
        if not over:
            return scope.term(comprehension(call).body)
        if not (ends := interval(scope, over[0].domain)):
            raise InputError("expected an interval, such as [0, 1] or [0, inf]", over[0].domain.span)
        x = variable()
        inner = scope.having({over[0].name: x})
        condition = inner.event(over[0].condition) if over[0].condition else ONE
        return bind("integral", x, guard("only", condition, nested(inner, over[1:])), *ends[:2])

    return nested(scope, comprehension(call).over)


@rule("limit")
def _limit(scope: Scope, call: Call) -> Value:
    """One along the integers has a `whole` guard on its variable."""
    body, [generator] = comprehension(call).body, comprehension(call).over
    assert isinstance(generator.domain, Call)
    x, point = variable(), scope.number(generator.domain.args[0])
    term = scope.having({generator.name: x}).term(body)
    counting = (
        part.args[2:]
        if part.op in ("sum", "prod", "greatest")
        else part.args[:1]
        if part.op == "whole"
        else part.args
        for part in terms.subterms(term)
        if part.op in ("sum", "prod", "greatest", "name", "draw", "whole")
    )
    counts = point is INFINITY and any(x.value in part.free for parts in counting for part in parts)
    return bind("limit", x, Term("whole", (x, term), None, term.shape) if counts else term, point)


def _moving(scope: Scope, expr: Expr, body: Term) -> Term:
    x = scope.term(expr)
    declared = scope.context.declarations
    if not (x.op == "var" or (x.op == "name" and declared[x.value].kind in ("real", "masses"))):
        raise InputError(f"expected a declared real, vector or matrix, but found {to_text(expr)}", expr.span)
    hidden = [
        part for part in terms.subterms(body) if part.op in ("name", "draw") and declared[part.value].pieces
    ]
    pieces = [piece.body for part in hidden for piece in declared[part.value].pieces]
    if any(x.value in part.free for part in scope.context.reach(pieces)):
        raise NoDerivative("a recursion or a draw that depends on its variable")
    return x


@rule("derivative", "gradient", "hessian")
def _derivative(scope: Scope, call: Call) -> Value:
    body, moved = scope.term(call.args[0]), call.args[1]
    if (
        isinstance(moved, Index)
        and isinstance(array := scope.value(moved.base), Term)
        and len(call.args) == 2
    ):
        if call.operator == "hessian" or body.shape != SCALAR:
            raise InputError("expected the derivative of a number in an entry", call.span)
        slope = gradient(body, _moving(scope, moved.base, body))
        return substitute(scope.term(moved), {array: slope})
    x = _moving(scope, moved, body)
    order = scope.number(call.args[2]) if len(call.args) > 2 else num(1 + (call.operator == "hessian"))
    if order not in map(num, range(1, MAX_ORDER + 1)):
        raise InputError(f"expected an order from 1 to {MAX_ORDER}", call.args[2].span)
    if call.operator == "derivative" and x.shape != SCALAR:
        raise InputError(f"{to_text(call.args[1])} is not a number: write `gradient`", call.span)
    if call.operator != "derivative" and (body.shape != SCALAR or (x.shape[1] != 1 and order is not ONE)):
        raise InputError("expected the gradient of a number, or its Hessian in a vector", call.span)
    for _ in range(int(order.value)):
        body = gradient(body, x)
    return body


@rule("'")
def _primed(scope: Scope, call: Call) -> Value:
    *primes, applied = [node for node in walk(call) if node.span == call.span][: MAX_ORDER + 1]
    function = scope.value(applied.base) if isinstance(applied, Index) else None
    if not (isinstance(applied, Index) and isinstance(function, Family) and function.ranges == (None,)):
        raise InputError(f"expected up to {MAX_ORDER} primes, on a function of one number", call.span)
    x = variable()
    body = scope.having({"'": x}).term(Index(applied.base, (Name("'"),), span=call.span))
    for _ in primes:
        body = directional(body, x)
    [argument] = map(scope.number, applied.indices)
    return substitute(body, {x: argument})


@rule("=", "!=", "<=", ">=", "<", ">")
def _comparison(scope: Scope, call: Call) -> Value:
    match [scope.value(arg) for arg in call.args]:
        case Member(left, of), Member(right, other) if of == other and call.operator in ("=", "!="):
            pass
        case _:
            left, right = map(scope.number, call.args)
    same = terms.equal(left, right)
    above, below = positive(left - right), positive(right - left)
    return {"=": same, "!=": 1 - same, ">": above, "<": below, "<=": 1 - above, ">=": 1 - below}[
        call.operator
    ]


@rule("in")
def _membership(scope: Scope, call: Call) -> Value:
    x = scope.number(call.args[0])
    if not (ends := interval(scope, call.args[1])):
        raise scope.unsupported(call)
    gaps = zip((x - ends[0], ends[1] - x), ends[:2], ends[2], strict=True)
    inside = [(gap, bracket) for gap, end, bracket in gaps if end not in (INFINITY, -INFINITY)]
    return mul(*[positive(gap) if bracket in "()" else 1 - positive(-gap) for gap, bracket in inside])


@rule("and", "ind", "or", "not")
def _connective(scope: Scope, call: Call) -> Value:
    events = [scope.event(arg) for arg in call.args]
    if call.operator == "or":
        return 1 - mul(*[1 - event for event in events])
    return 1 - events[0] if call.operator == "not" else mul(*events)


def is_integer(scope: Scope, term: Term) -> bool:
    """By its form. A variable is let through, and checked where it has a value."""
    if term.op in ("add", "mul"):
        return all(is_integer(scope, arg) for arg in term.args)
    if term.op == "pow":
        return is_integer(scope, term.args[0]) and term.args[1] in map(num, range(10))
    if term.op == "name":
        return scope.context.declarations[term.value].kind == "integer"
    return term.op in ("var", "floor", "infinity", "draw") or (
        term.op == "num" and term.value.denominator == 1
    )


@rule("..")
def _range(scope: Scope, call: Call) -> Value:
    ends = [scope.number(arg) for arg in call.args]
    for arg, end in zip(call.args, ends, strict=True):
        if not is_integer(scope, end):
            raise InputError(f"{to_text(arg)} ends a range: declare it, as in `integer n >= 1`", arg.span)
    return Range(ends[0], ends[1])


@rule("set")
def _set(scope: Scope, call: Call) -> Value:
    members = [scope.number(arg) for arg in call.args]
    if any(member.op != "num" for member in members):
        raise InputError("expected plain numbers as the members of a set", call.span)
    values = sorted({member.value for member in members})
    if values[0].denominator == 1 and all(high == low + 1 for low, high in pairwise(values)):
        return Range(num(values[0]), num(values[-1]))
    return Range(ONE, num(len(values)), listed=tuple(values))


@rule("size")
def _size(scope: Scope, call: Call) -> Value:
    domain = scope.range(call.args[0])
    return bind("sum", variable(), ONE, domain.low, domain.high)
