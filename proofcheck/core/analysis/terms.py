"""Terms, each a matrix of some shape. A number is 1×1. They are interned, so equal terms are one object.

numbers   num  pi  infinity  add(*)  mul(*)  pow, and the primitives of `functions`;  group(x) is x
names     var, a variable;  name(*indices), declared;  draw(*indices), declared and random
          apply(x): a smooth function's derivative of some order
matrices  add(*)  scale(number, matrix)  matmul  transpose  inverse  power(matrix, count)  identity  ones
          unit(i), a column of the identity;  diag  det  trace  rank  top, the greatest eigenvalue
          grid(*entries), row by row
guards    when(u, x): x, undefined unless u >= 0, or u > 0 if it is strict
          regular(u, x): x where u is not 0. Where it is, x may have a value that this term does not give.
          after(y, x): x, undefined where y is;  symmetric(x): x, undefined unless it is symmetric
          only(event, x): x where the event is 1, and else 0, whether or not x is defined
          whole(n, x): x, undefined unless n is an integer
binders   (variable, body, ...): sum prod greatest integral masses (low, high);  limit derive (point)
          linear: the gradient, or the Jacobian, that gives the body when applied to the variable
chance    law(*parameters)  masses  mean(x)

A factor that is exactly zero cancels a logarithm beside it. Anything else that is undefined spreads.
"""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from itertools import count
from math import prod
from typing import Any
from weakref import WeakValueDictionary

from proofcheck.source import LimitError

Size = int | str  # a number, or the name of an integer
Shape = tuple[Size, Size]
SCALAR: Shape = (1, 1)
RANGES = frozenset({"sum", "prod", "greatest", "integral", "masses"})
BINDERS = RANGES | {"limit", "derive", "linear"}
MAX_BITS = 1 << 15  # of a rational


class ShapeError(ValueError):
    """Its message says what does not conform."""


class Term:
    __slots__ = ("__weakref__", "args", "free", "height", "key", "op", "random", "shape", "value")
    __match_args__ = ("op", "args", "value")

    op: str
    args: tuple["Term", ...]
    value: Any
    shape: Shape
    free: frozenset[str]  # the names and unbound variables in it
    random: bool
    height: int  # the greatest number that a binder in it gives its variable
    key: int  # the same in every process, to order terms by; the names of variables only break ties

    def __new__(
        cls, op: str, args: tuple["Term", ...] = (), value: Any = None, shape: Shape = SCALAR
    ) -> "Term":
        mark = (op, value, shape, *map(id, args))
        if (term := _interned.get(mark)) is not None:
            return term
        term = _interned[mark] = object.__new__(cls)
        term.op, term.args, term.value, term.shape = op, args, value, shape
        own = hash(value) if op == "num" else _digest(op, value)
        outline = hash((0 if op == "var" else own, *[arg.key >> 20 for arg in args])) % (1 << 40)
        term.key = outline << 20 | hash((own, *[arg.key for arg in args])) % (1 << 20)
        term.free = frozenset().union(*[arg.free for arg in args])
        term.random = op == "draw" or (op != "mean" and any(arg.random for arg in args))
        term.height = max([arg.height for arg in args], default=0)
        if op in ("var", "name", "draw", "apply"):
            term.free |= {value[0] if op == "apply" else value}
        elif op in BINDERS:
            term.free = (args[1].free - args[0].free).union(*[arg.free for arg in args[2:]])
            term.height = max(term.height, int(args[0].value[1:]))
        return term

    def __hash__(self) -> int:
        return self.key

    def __repr__(self) -> str:
        head = self.op if self.value is None else str(self.value)
        return f"{head}({', '.join(map(repr, self.args))})" if self.args else head

    def __add__(self, other: "Term | int") -> "Term":
        return add(self, _lifted(other))

    def __neg__(self) -> "Term":
        return times(num(-1), self)

    def __sub__(self, other: "Term | int") -> "Term":
        return self + -_lifted(other)

    def __rsub__(self, other: int) -> "Term":
        return num(other) - self

    def __mul__(self, other: "Term | int") -> "Term":
        return times(self, _lifted(other))

    def __truediv__(self, other: "Term | int") -> "Term":
        return self * _lifted(other) ** -1

    def __rtruediv__(self, other: int) -> "Term":
        return num(other) / self

    def __pow__(self, other: "Term | int | Fraction") -> "Term":
        return power(self, _lifted(other))

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def T(self) -> "Term":
        return self if self.shape == SCALAR else Term("transpose", (self,), None, self.shape[::-1])


_interned: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_serials = count()


@lru_cache(maxsize=1 << 12)
def _digest(op: str, value: object) -> int:
    return int(blake2b(f"{op}{value}".encode(), digest_size=7).hexdigest(), 16)


def num(value: int | Fraction) -> Term:
    value = Fraction(value)
    if max(value.numerator.bit_length(), value.denominator.bit_length()) > MAX_BITS:
        raise LimitError(f"a number has more than {MAX_BITS:,} bits")
    return Term("num", (), value)


def _lifted(value: Term | int | Fraction) -> Term:
    return value if isinstance(value, Term) else num(value)


ZERO, ONE, HALF = num(0), num(1), num(Fraction(1, 2))
PI, INFINITY = Term("pi"), Term("infinity")
UNDEFINED = Term("pow", (ZERO, num(-1)))


def describe(shape: Shape) -> str:
    rows, columns = shape
    if columns == 1:
        return "a number" if rows == 1 else f"a vector in R^{rows}"
    return f"a matrix in R^({rows}×{columns})"


def scalar(*terms: Term) -> None:
    for term in terms:
        if term.shape != SCALAR:
            raise ShapeError(f"expected a number, but found {describe(term.shape)}")


def square(term: Term) -> Size:
    if term.shape[0] != term.shape[1]:
        raise ShapeError(f"expected a square matrix, but found {describe(term.shape)}")
    return term.shape[0]


def add(*terms: Term) -> Term:
    """Beside a vector or a matrix, 0 is the zero of that shape."""
    rest = [term for term in terms if term.op != "num"]
    constant = sum(term.value for term in terms if term.op == "num")
    rest += [num(constant)] if constant or not rest else []
    for term in rest:
        if term.shape != rest[0].shape:
            raise ShapeError(f"cannot add or compare {describe(rest[0].shape)} and {describe(term.shape)}")
    return rest[0] if len(rest) == 1 else Term("add", tuple(rest), None, rest[0].shape)


def mul(*terms: Term) -> Term:
    """Of numbers."""
    flat = [part for term in terms for part in (term.args if term.op == "mul" else (term,))]
    rest = [term for term in flat if term.op != "num"]
    constant = prod(term.value for term in flat if term.op == "num")
    rest = [num(constant), *rest] if constant != 1 or not rest else rest
    return rest[0] if len(rest) == 1 else Term("mul", tuple(rest))


def times(left: Term, right: Term) -> Term:
    if right.shape == SCALAR:
        left, right = (left, right) if left.shape == SCALAR else (right, left)
    if left.shape == SCALAR:
        return mul(left, right) if right.shape == SCALAR else Term("scale", (left, right), None, right.shape)
    if left.shape[1] != right.shape[0]:
        raise ShapeError(f"cannot multiply {describe(left.shape)} by {describe(right.shape)}")
    return Term("matmul", (left, right), None, (left.shape[0], right.shape[1]))


def power(base: Term, exponent: Term) -> Term:
    scalar(exponent)
    whole = exponent.op == "num" and exponent.value.denominator == 1
    if base.shape == SCALAR:
        if whole and base.op == "num" and (base.value or exponent.value >= 0):
            size = max(abs(base.value.numerator), base.value.denominator).bit_length() - 1
            if size * abs(exponent.value) <= MAX_BITS // 2:
                return num(base.value**exponent.value)
        return base if exponent is ONE else Term("pow", (base, exponent))
    square(base)
    if exponent.op == "num" and not whole:
        raise ShapeError("a matrix has only whole powers")
    if whole and exponent.value < 0:
        return Term("inverse", (base,), None, base.shape) ** -exponent
    if whole and 0 < exponent.value <= 8:
        return base if exponent is ONE else base ** (exponent - 1) * base
    return Term("power", (base, exponent), None, base.shape)


def call(op: str, x: Term) -> Term:
    scalar(x)
    if x.op == "num" and op in ("positive", "abs"):
        return num(int(x.value > 0) if op == "positive" else abs(x.value))
    return Term(op, (x,))


def of_matrix(op: str, matrix: Term) -> Term:
    if op != "rank":
        square(matrix)
    if matrix.shape == SCALAR:
        return call("positive", call("abs", matrix)) if op == "rank" else matrix
    return Term(op, (matrix,))


def constant(op: str, shape: Shape) -> Term:
    """`identity`, or `ones`."""
    return ONE if shape == SCALAR else Term(op, (), None, shape)


def zero(shape: Shape) -> Term:
    return ZERO * constant("ones", shape)


def unit(index: Term, size: Size) -> Term:
    return when(-((index - 1) ** 2), ONE) if size == 1 else Term("unit", (index,), None, (size, 1))


def dimension(size: Size) -> Term:
    return num(size) if isinstance(size, int) else Term("name", (), size)


def dot(left: Term, right: Term) -> Term:
    if left.shape != right.shape:
        raise ShapeError(f"{describe(left.shape)} has no inner product with {describe(right.shape)}")
    return of_matrix("trace", left.T * right)


def symmetric(matrix: Term) -> Term:
    return matrix if square(matrix) == 1 else Term("symmetric", (matrix,), None, matrix.shape)


def guard(op: str, test: Term, term: Term, strict: bool | None = None) -> Term:
    if test.op == "num" and (test.value > 0 or op == "after" or (strict is False and not test.value)):
        return term
    return Term(op, (test, term), strict, term.shape)


def when(test: Term, term: Term, strict: bool = False) -> Term:
    return guard("when", test, term, strict)


def equal(left: Term, right: Term) -> Term:
    """The event, as 0 or 1."""
    return 1 - call("positive", call("abs", left - right))


def variable(name: str = "", shape: Shape = SCALAR) -> Term:
    """A fresh one, unless it is given a name."""
    return Term("var", (), name or f"?{next(_serials)}", shape)


def bind(op: str, var: Term, body: Term, *rest: Term) -> Term:
    """The variable is named for the binders under it, so that renaming it gives the same term."""
    scalar(*rest)
    if op in ("prod", "greatest", "masses"):
        scalar(body)
    shape = body.shape
    if op == "linear":
        shape = var.shape if shape == SCALAR else (shape[0], var.shape[0])
    own = variable(f"#{body.height + 1}", var.shape)
    return Term(op, (own, substitute(body, {var: own}), *rest), None, shape)


def opened(binder: Term, value: Term) -> Term:
    """The body, at a value of its variable."""
    return substitute(binder.args[1], {binder.args[0]: value})


def rebuilt(term: Term, args: tuple[Term, ...]) -> Term:
    match term.op:
        case "add":
            return add(*args)
        case "mul":
            return mul(*args)
        case "pow":
            return power(*args)
        case "positive" | "abs":
            return call(term.op, *args)
    return Term(term.op, args, term.value, term.shape)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Puts values for variables or members. A random member is not replaced under a `mean`."""
    names, only_random = frozenset(key.value for key in values), all(key.random for key in values)
    done, brought = dict(values), frozenset().union(*[value.free for value in values.values()])
    is_tall = any(each.height for pair in values.items() for each in pair)  # binders may need new names

    def visit(term: Term) -> Term:
        if term not in done:
            if names.isdisjoint(term.free) or (only_random and not term.random):
                return term
            if term.op in BINDERS and (is_tall or term.args[0] in values or term.args[0].value in brought):
                var = variable("", term.args[0].shape)
                done[term] = bind(term.op, var, visit(opened(term, var)), *map(visit, term.args[2:]))
            else:
                done[term] = rebuilt(term, tuple(map(visit, term.args)))
        return done[term]

    return visit(term)


def subterms(*terms: Term, enter: Callable[[Term], bool] = lambda _: True) -> Iterator[Term]:
    """Each distinct subterm once, outermost first."""
    seen: set[Term] = set()
    stack = list(reversed(terms))
    while stack:
        if (term := stack.pop()) not in seen:
            seen.add(term)
            yield term
            stack.extend(reversed(term.args) if enter(term) else ())


def is_analytic(term: Term) -> bool:
    """Whether it is itself the result of passing to a limit."""
    return term.op in ("integral", "limit", "derive") or (term.op == "sum" and term.args[3] is INFINITY)
