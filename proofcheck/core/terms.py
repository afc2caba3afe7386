"""Core terms. Binders are nameless and terms are interned, so equal terms are one object.

numbers     num (a Fraction)  pi  infinity  add(*)  mul(*)  div  pow  log (natural)  exp  abs  floor
names       name(*indices), of a Symbol;  bound, a de Bruijn index;  free, a bound variable set loose
            call(bound function, *indices)
events      eq  le  lt  in(value, domain)  not  and(*)  or(*): each is the number 0 or 1
            if(event, then, otherwise): only the branch taken need be defined
tuples      tuple(*)  each(domain, body);  min  max  rank take one, and look inside nested ones
domains     name (a declared set)  set(*distinct numbers)  range(first, last)  filter(domain, event)
            support(variable): the values that it takes with positive probability;  union(*domains)
            interval(low, high), whose value is its two brackets;  functions(*sets, codomain)
binders     sum  prod  each  filter  argmin  argmax  sup  inf: (domain, body), binding in the body
            at(index, body): the body at the value that a random index takes
chance      expect(body, given, event): E[body | given, event], random unless `given` is NOTHING
            entropy(variable, event): H(variable | event) in nats

A value is a real, an infinity, or undefined in one of two ways. *Void* values are a conditioning on
an impossible event and any undefined logarithm; all other undefined values are *errors*, as is an
index outside its family. Both spread through every operator, errors first, except that a factor of
exactly zero cancels a void or an infinity, and that outcomes of probability zero never count.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakValueDictionary
from zlib import crc32

BINDERS = frozenset({"sum", "prod", "each", "filter", "argmin", "argmax", "sup", "inf", "at"})
# These look at the whole law of their arguments, not at the outcome.
AVERAGES = frozenset({"expect", "entropy", "support"})


class Symbol(NamedTuple):
    name: str
    random: bool = False


class Term:
    __slots__ = ("__weakref__", "_hash", "args", "loose", "op", "open", "random", "value")
    __match_args__ = ("op", "args", "value")

    _hash: int
    op: str
    args: tuple["Term", ...]
    value: Any
    random: bool  # whether it may vary with the outcome
    loose: int  # bit k is set if bound variable k occurs with no binder for it
    open: bool  # whether a `free` variable occurs

    def __new__(cls, op: str, args: tuple["Term", ...] = (), value: Any = None) -> "Term":
        key = (op, value, *map(id, args))
        term = _interned.get(key)
        if term is not None:
            return term
        term = _interned[key] = object.__new__(cls)
        term.op, term.args, term.value = op, args, value
        # The same in every process, whatever ran before, so that sets of terms have a repeatable order.
        mark = hash(value) if op == "num" else crc32(f"{op}{value if args or op != 'free' else ''}".encode())
        term._hash = hash((mark, *[arg._hash for arg in args]))
        random, is_open = op == "name" and value.random, op == "free"
        loose = 1 << value if op == "bound" else 0
        for arg in args:
            random |= arg.random
            is_open |= arg.open
            loose |= arg.loose
        if op in BINDERS:
            loose = args[0].loose | args[1].loose >> 1
        elif op in AVERAGES:
            random = op == "expect" and args[1].random
        term.random, term.loose, term.open = random, loose, is_open
        return term

    def within(self, env: tuple[Any, ...]) -> Any:
        """A key for its value: itself, and the values `env[k]` of those bound variables k that it has."""
        loose = self.loose
        return (self, *[env[k] for k in range(loose.bit_length()) if loose >> k & 1]) if loose else self

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        match self.op:
            case "num":
                return str(self.value)
            case "bound" | "free":
                return f"{'#' if self.op == 'bound' else '?'}{self.value}"
            case "name":
                return f"{self.value.name}{list(self.args) or ''}"
        return f"{self.op}({', '.join(map(repr, self.args))})"


_interned: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
_serials = count()


def make(op: str, *args: Term) -> Term:
    return Term(op, args)


@lru_cache(maxsize=256)
def num(value: int | Fraction) -> Term:
    return Term("num", (), Fraction(value))


def bound(index: int) -> Term:
    return Term("bound", (), index)


ZERO, ONE, MINUS_ONE, HALF = num(0), num(1), num(-1), num(Fraction(1, 2))
TRUE = ONE
NOTHING = make("tuple")
INFINITY = make("infinity")
ERROR = make("div", ONE, ZERO)


def add(*terms: Term) -> Term:
    return Term("add", terms) if len(terms) > 1 else terms[0] if terms else ZERO


def mul(*terms: Term) -> Term:
    return Term("mul", terms) if len(terms) > 1 else terms[0] if terms else ONE


def neg(term: Term) -> Term:
    return num(-term.value) if term.op == "num" else mul(MINUS_ONE, term)


def sub(left: Term, right: Term) -> Term:
    return add(left, neg(right))


def div(left: Term, right: Term) -> Term:
    if left.op == right.op == "num" and right is not ZERO:
        return num(left.value / right.value)
    return make("div", left, right)


def conjunction(*events: Term) -> Term:
    return Term("and", events) if len(events) > 1 else events[0] if events else TRUE


def interval(low: Term, high: Term, brackets: str = "[]") -> Term:
    return Term("interval", (low, high), brackets)


REALS = interval(neg(INFINITY), INFINITY, "()")


def subterms(*terms: Term) -> Iterator[Term]:
    """Each distinct subterm once, outermost first."""
    seen: set[Term] = set()
    stack = list(reversed(terms))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(reversed(term.args))


def rewrite(term: Term, rule: Callable[[Term, int], Term | None]) -> Term:
    """Replace outermost subterms by `rule(subterm, binders above it)`, going inside where it gives None."""
    done: dict[tuple[Term, int], Term] = {}

    def visit(term: Term, depth: int) -> Term:
        result = done.get((term, depth)) or rule(term, depth)
        if result is None:
            binds = term.op in BINDERS
            args = tuple([visit(arg, depth + (binds and i)) for i, arg in enumerate(term.args)])
            result = done[term, depth] = Term(term.op, args, term.value)
        return result

    return visit(term, 0)


def fresh() -> Term:
    """A variable to stand for a bound one while its binder is open."""
    return Term("free", (), next(_serials))


def abstract(term: Term, *variables: Term) -> Term:
    """The body of binders over these `fresh` variables, outermost first."""
    if not (term.open and variables):
        return term
    indices = {variable: index for index, variable in enumerate(reversed(variables))}

    def rule(term: Term, depth: int) -> Term | None:
        if term in indices:
            return bound(depth + indices[term])
        return None if term.open else term

    return rewrite(term, rule)


def bind(op: str, domain: Term, body: Callable[[Term], Term]) -> Term:
    variable = fresh()
    return make(op, domain, abstract(body(variable), variable))


def instantiate(body: Term, *values: Term) -> Term:
    """The inverse of `abstract`: `values`, which have no loose variables, stand for all of the body's.

    A random value is never put under an average, which would capture it: for `h[y] = H(X | Y = y)`,
    `h[Y]` is not `H(X | Y = Y)`. That takes an `at`.
    """
    if not body.loose:
        return body
    for position, value in enumerate(values):
        if value.random:
            variable = fresh()
            inner = instantiate(body, *values[:position], variable, *values[position + 1 :])
            inner = abstract(inner, variable)
            probe = _substitute(inner, (variable,))
            if any(part.op in AVERAGES and variable in subterms(part) for part in subterms(probe)):
                return make("at", value, inner)
            return _substitute(inner, (value,))
    return _substitute(body, values)


def _substitute(body: Term, values: tuple[Term, ...]) -> Term:
    def rule(term: Term, depth: int) -> Term | None:
        if not term.loose >> depth:
            return term
        return values[depth - term.value - 1] if term.op == "bound" else None

    return rewrite(body, rule)
