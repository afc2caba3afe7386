"""The type of each built-in operator: which arguments it takes, and which quantity it is of them."""

from collections.abc import Callable

from proofcheck.core import laws, quantities
from proofcheck.core.quantities import FUNCTIONS, IN_BASE, Variables
from proofcheck.core.scope import Scope, mismatch
from proofcheck.core.sorts import EVENT, NUMBER, Domain, Family, Scalar, Sort, Value
from proofcheck.core.terms import (
    HALF,
    INFINITY,
    NOTHING,
    ONE,
    ZERO,
    Term,
    abstract,
    conjunction,
    div,
    instantiate,
    interval,
    make,
    mul,
    sub,
    subterms,
)
from proofcheck.notation import to_text
from proofcheck.notation.spelling import ANALYTIC
from proofcheck.notation.tree import Call, Comprehension, Expr, Index, Name, Number
from proofcheck.source import InputError

MAX_GROUPS = 10  # I(X1; ...; Xk) has 2^k entropies

Rule = Callable[[Scope, Call], Value]
# Each operator's rule, its least and greatest number of arguments, and whether it takes a bar.
_RULES: dict[str, tuple[Rule, int, int | None, bool]] = {}


def apply(scope: Scope, call: Call) -> Value:
    if call.operator in ANALYTIC:
        raise InputError(
            f"{to_text(call)} needs matrices, calculus or named laws, which are not available here", call.span
        )
    if call.operator not in _RULES:
        raise InputError(f"{to_text(call)} can only be a whole assumption or claim", call.span)
    rule, least, most, conditional = _RULES[call.operator]
    count = len(call.args)
    if count < least or (most is not None and count > most):
        wanted = least if least == most else f"at least {least}" if count < least else f"at most {most}"
        noun = "argument" if str(wanted).endswith("1") else "arguments"
        raise InputError(f"{call.operator} takes {wanted} {noun}, not {count}", call.span)
    if call.given and not conditional:
        raise InputError(f"{call.operator} takes no condition", call.given[0].span)
    value = rule(scope, call)
    if scope.base and call.operator in IN_BASE and isinstance(value, Scalar):
        return Scalar(div(value.term, quantities.log(scope.base)))
    return value


def _rule(names: str, least: int = 1, most: int | None = 1, *, bar: bool = False) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        _RULES.update(dict.fromkeys(names.split(), (rule, least, most, bar)))
        return rule

    return register


def condition(scope: Scope, call: Call) -> tuple[Variables, Term]:
    """The variables and the event after the bar."""
    given = [scope.variable(expr) for expr in call.given]
    for expr, (_, sort) in zip(call.given, given, strict=True):
        if call.operator in ("H", "I") and sort.kind == "event" and isinstance(expr, Name | Index):
            name = to_text(expr)
            message = f"{name} is an event: write ind({name}) for the variable, or ind({name}) = 1"
            raise InputError(message, expr.span)
    variables = tuple([term for term, sort in given if sort.kind != "event"])
    return variables, conjunction(*[term for term, sort in given if sort.kind == "event"])


def group(scope: Scope, expr: Expr) -> Variables:
    term = scope.variable(expr).term
    return term.args if term.op == "tuple" else (term,)


@_rule("neg ln log log2 log10 exp sqrt floor ceil factorial hb")
@_rule("/ binomial", 2, 2)
@_rule("+ *", 1, None)
def _function(scope: Scope, call: Call) -> Value:
    return Scalar(FUNCTIONS[call.operator](*[scope.number(arg) for arg in call.args]))


@_rule("^", 2, 2)
def _power(scope: Scope, call: Call) -> Value:
    match call.args:
        case Call("frobenius", (matrix,), ()), Number(2):
            return Scalar(laws.total([matrix], [_matrix(scope, matrix)], quantities.square))
    return _function(scope, call)


@_rule("abs")
def _absolute(scope: Scope, call: Call) -> Value:
    def absolute(value: Value) -> Value:
        if isinstance(value, Family):
            return value._replace(member=lambda index: absolute(value.member(index)), outcomes=0)
        if isinstance(value, Domain) and value.finite:
            return Scalar(quantities.size(value.term))
        if isinstance(value, Domain) or not value.sort.fits(NUMBER):
            raise mismatch(call.args[0], value, "a number")
        return Scalar(make("abs", value.term))

    return absolute(scope.value(call.args[0]))


def comparable(call: Call, left: Scalar, right: Scalar) -> None:
    if not left.sort.fits(right.sort):
        first, second = map(to_text, call.args)
        raise InputError(f"cannot compare {first}, {left.sort}, with {second}, {right.sort}", call.span)
    if call.operator not in ("=", "!=") and "tuple" in (left.sort.kind, right.sort.kind):
        raise InputError("tuples have no order: only = and != compare them", call.span)


def as_lists(left: Scalar, right: Scalar) -> tuple[Term, Term]:
    """Two values, in a form in which `eq` compares tuples as the lists of their entries.

    It compares tuples of one length part by part, which is the same unless their slices are cut differently.
    """
    if not left.sort.lines_up(right.sort):
        return make("tuple", left.term, NOTHING), make("tuple", right.term, NOTHING, NOTHING)
    return left.term, right.term


@_rule("= != <= >= < >", 2, 2)
def _comparison(scope: Scope, call: Call) -> Value:
    left, right = (scope.variable(arg) for arg in call.args)
    comparable(call, left, right)
    terms = (right.term, left.term) if call.operator[0] == ">" else as_lists(left, right)
    term = make({"=": "eq", "!=": "eq", "<=": "le", ">=": "le"}.get(call.operator, "lt"), *terms)
    return Scalar(make("not", term) if call.operator == "!=" else term, EVENT)


@_rule("in", 2, 2)
def _membership(scope: Scope, call: Call) -> Value:
    domain = scope.domain(call.args[1], finite=False)
    if domain.term.op == "functions":
        raise mismatch(call.args[1], domain, "a finite set or an interval")
    return Scalar(make("in", scope.scalar(call.args[0], domain.sort).term, domain.term), EVENT)


@_rule("not")
@_rule("and or", 1, None)
def _connective(scope: Scope, call: Call) -> Value:
    return Scalar(make(call.operator, *map(scope.event, call.args)), EVENT)


@_rule("ind", 1, None)
def _indicator(scope: Scope, call: Call) -> Value:
    return Scalar(conjunction(*map(scope.event, call.args)), Sort("number", quantities.BIT))


@_rule("tuple", 0, None)
def _tuple(scope: Scope, call: Call) -> Value:
    terms, sorts = zip(*map(scope.variable, call.args), strict=True) if call.args else ((), ())
    return Scalar(Term("tuple", terms), Sort("tuple", None, sorts))


def _numbers(term: Term) -> Domain:
    return Domain(term, Sort("number", None if term.random else term))


@_rule("..", 2, 2)
def _range(scope: Scope, call: Call) -> Value:
    ends = [scope.number(arg) for arg in call.args]
    if ends[1] is INFINITY:
        raise InputError("only a `sum` may run to `inf`", call.span)
    return _numbers(make("range", *ends))


@_rule("set", 1, None)
def _set(scope: Scope, call: Call) -> Value:
    match call.args:
        case (Call("..") as span,):
            return scope.value(span)
    members = {scope.number(arg): arg for arg in call.args}
    for term, arg in members.items():
        if term.op != "num":
            raise InputError("expected a plain number or fraction as a member of a set", arg.span)
    return _numbers(make("set", *members))


@_rule("[] [) (] ()", 2, 2)
def _interval(scope: Scope, call: Call) -> Value:
    low, high = map(scope.number, call.args)
    return Domain(interval(low, high, call.operator), NUMBER)


@_rule("functions", 2, 2)
def _functions(scope: Scope, call: Call) -> Value:
    sets, codomain = scope.signature(call)
    return Domain(make("functions", *(domain.term for _, domain in sets), codomain.term), codomain.sort)


@_rule("size")
def _size(scope: Scope, call: Call) -> Value:
    return Scalar(quantities.size(scope.domain(call.args[0]).term))


@_rule("support", 1, None)
def _support(scope: Scope, call: Call) -> Value:
    value = scope.value(call.args[0])
    if isinstance(value, Family) and value.outcomes == 1 == len(call.args):
        [(variable, domain)], [mass] = laws.entries(call.args, [value])
        positive = abstract(make("lt", ZERO, mass.term), variable)
        return Domain(make("filter", domain.term, positive), domain.sort)
    term, sort = scope.variable(call.args[0] if len(call.args) == 1 else Call("tuple", call.args))
    return Domain(make("support", term), sort)


@_rule("H", 1, None, bar=True)
def _entropy(scope: Scope, call: Call) -> Value:
    first = call.args[0]
    if len(call.args) > 1 or call.given:
        variables = tuple([scope.variable(arg).term for arg in call.args])
    elif isinstance(value := scope.value(first), Family) and value.outcomes:
        return Scalar(laws.total(call.args, [value], quantities.surprisal))
    elif isinstance(value, Scalar) and value.sort.kind == "number" and not value.term.random:
        text = to_text(first)
        raise InputError(f"{text} is not random; the binary entropy is written hb({text})", first.span)
    else:
        variables = (value.term if isinstance(value, Scalar) else scope.variable(first).term,)
    return Scalar(quantities.information([variables], *condition(scope, call)))


@_rule("I", 2, MAX_GROUPS, bar=True)
def _information(scope: Scope, call: Call) -> Value:
    return Scalar(quantities.information([group(scope, arg) for arg in call.args], *condition(scope, call)))


@_rule("KL TV", 2, 2)
def _divergence(scope: Scope, call: Call) -> Value:
    pair = [laws.distribution(scope, arg) for arg in call.args]
    if call.operator == "KL":
        return Scalar(laws.total(call.args, pair, quantities.divergence))
    return Scalar(mul(HALF, laws.total(call.args, pair, lambda p, q: make("abs", sub(p, q)))))


@_rule("Pr", 1, None, bar=True)
def _probability(scope: Scope, call: Call) -> Value:
    return Scalar(quantities.expectation(conjunction(*map(scope.event, call.args)), *condition(scope, call)))


_MOMENTS: dict[str, Callable[..., Term]] = {
    "E": quantities.expectation,
    "Var": quantities.variance,
    "Cov": quantities.covariance,
}


@_rule("E Var", bar=True)
@_rule("Cov", 2, 2, bar=True)
def _moment(scope: Scope, call: Call) -> Value:
    return Scalar(_MOMENTS[call.operator](*map(scope.number, call.args), *condition(scope, call)))


@_rule("law", 1, None, bar=True)
def _law(scope: Scope, call: Call) -> Value:
    args = call.args
    if len(args) == 1 and isinstance(args[0], Call) and args[0].operator == "tuple":
        args = args[0].args or args
    return laws.law([scope.variable(arg) for arg in args], *condition(scope, call))


@_rule("bernoulli")
def _bernoulli(scope: Scope, call: Call) -> Value:
    p = scope.number(call.args[0])
    return Family(_numbers(quantities.BIT), lambda x: Scalar(quantities.bernoulli(p, x)), 1, unchecked=True)


@_rule("uniform")
def _uniform(scope: Scope, call: Call) -> Value:
    domain = scope.domain(call.args[0])
    return Family(domain, lambda _: Scalar(div(ONE, quantities.size(domain.term))), 1, unchecked=True)


def _comprehension(call: Call) -> Comprehension:
    if not isinstance(call.args[0], Comprehension):
        raise InputError(f"expected {call.operator}(EXPRESSION for x in S)", call.args[0].span)
    return call.args[0]


@_rule("sum prod")
def _series(scope: Scope, call: Call) -> Value:
    terms = _comprehension(call)
    return Scalar(scope.binder(call.operator, terms, lambda inner: inner.number(terms.body)))


@_rule("argmin argmax")
def _optimiser(scope: Scope, call: Call) -> Value:
    terms = _comprehension(call)
    if len(terms.over) > 1:
        raise InputError(f"{call.operator} takes one variable", terms.over[1].span)
    inner, [(variable, domain)] = scope.enter(terms.over)
    body = abstract(inner.number(terms.body), variable)
    return Scalar(make(call.operator, domain.term, body), domain.sort)


@_rule("sup inf")
@_rule("min max", 1, None)
def _extremum(scope: Scope, call: Call) -> Value:
    finite_op, infinite_op = ("min", "inf") if call.operator in ("min", "inf") else ("max", "sup")
    if call.operator == finite_op and (len(call.args) > 1 or not isinstance(call.args[0], Comprehension)):
        return Scalar(make(finite_op, quantities.together(tuple(_operand(scope, arg) for arg in call.args))))
    terms = _comprehension(call)
    inner, variables = scope.enter(terms.over, finite=False)
    term = inner.number(terms.body)

    def collapsed(term: Term) -> Term:
        return make(finite_op, term) if term.op == "each" else term

    for variable, domain in reversed(variables):
        if domain.finite:
            term = make("each", domain.term, abstract(term, variable))
        elif (domain.term.args[-1] if domain.term.op == "functions" else domain.term).op == "interval":
            term = make(infinite_op, domain.term, abstract(collapsed(term), variable))
        else:
            raise InputError("expected functions into an interval, such as S -> [0, 1]", terms.span)
    return Scalar(collapsed(term))


def _operand(scope: Scope, expr: Expr) -> Term:
    """A number, or a slice or family of them."""
    if isinstance(expr, Name | Index) and (value := scope.variable(expr)).term.op == "each":
        if not value.sort.numeric:
            raise InputError(f"expected numbers, but the members of {to_text(expr)} are not", expr.span)
        return value.term
    return scope.number(expr)


def _matrix(scope: Scope, expr: Expr) -> Family:
    value = scope.value(expr)
    if not isinstance(value, Family) or len(laws.entries([expr], [value])[0]) != 2:
        raise mismatch(expr, value, "a matrix: a family with two indices")
    return value


@_rule("trace rank frobenius")
def _of_matrix(scope: Scope, call: Call) -> Value:
    matrix = _matrix(scope, call.args[0])
    squares = laws.total(call.args, [matrix], quantities.square)
    if call.operator == "frobenius":
        return Scalar(quantities.sqrt(squares))
    [(i, rows), (j, columns)], [entry] = laws.entries(call.args, [matrix])
    row = abstract(entry.term, j)
    if i in subterms(columns.term) or (call.operator == "trace" and rows.term is not columns.term):
        shape = "square" if call.operator == "trace" else "rectangular"
        raise InputError(f"expected a {shape} matrix", call.args[0].span)
    if call.operator == "trace":
        return Scalar(make("sum", rows.term, abstract(instantiate(row, i), i)))
    return Scalar(make("rank", make("each", rows.term, abstract(make("each", columns.term, row), i))))
