"""The normal form of arithmetic and of the primitive functions."""

from collections.abc import Callable
from fractions import Fraction
from math import factorial, floor, prod

from flint import fmpz

from proofcheck.core.analysis.terms import HALF, PI, Term, call, num
from proofcheck.kernel.analysis import balls
from proofcheck.kernel.analysis.polynomials import (
    UNIT,
    Poly,
    Rational,
    Undefined,
    Unknown,
    constant,
    factored,
    product,
    read,
    reduced,
    single,
    total,
)
from proofcheck.kernel.analysis.scope import SIGNS, VALUES, Scope
from proofcheck.kernel.analysis.signs import (
    ANY,
    ENDLESS,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    POSITIVE,
    Signs,
    bare,
    is_infinite,
)

Rule = Callable[[Scope, Term], Poly]
MAX_SHIFT = 200  # of Gamma's argument


def form(*ops: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        VALUES.update(dict.fromkeys(ops, rule))
        return rule

    return register


@form("num", "pi", "infinity", "var")
def _leaf(scope: Scope, term: Term) -> Poly:
    return read(term)


@form("group")
def _group(scope: Scope, term: Term) -> Poly:
    return scope.value(term.args[0])


@form("add")
def _add(scope: Scope, term: Term) -> Poly:
    parts = [scope.extended(arg) for arg in term.args]
    if len(endless := set(filter(is_infinite, parts))) > 1:
        raise Undefined("an infinity less an infinity")
    return endless.pop() if endless else total(parts)


@form("mul")
def _mul(scope: Scope, term: Term) -> Poly:
    parts = [scope.extended(arg) for arg in term.args if arg.op != "log"]
    if logarithms := [arg for arg in term.args if arg.op == "log"]:
        if not all(parts):
            return constant(0)
        beside = prod([part for part in parts if not is_infinite(part)], start=constant(1))
        parts += [_beside_zero(scope, arg, beside) for arg in logarithms]
    if not any(map(is_infinite, parts)):
        return prod(parts, start=constant(1))
    signs = [scope.sign(part) for part in parts]
    if any(each not in (POSITIVE, NEGATIVE) for each in signs):
        raise Unknown("an infinity has a factor whose sign is not known")
    return ENDLESS * prod(min(each) for each in signs)


def _beside_zero(scope: Scope, term: Term, beside: Poly) -> Poly:
    """As in p log p, where the factor is 0 wherever the logarithm's argument is."""
    x = scope.surely(term.args[0])
    if scope.sign(x) == NONNEGATIVE:
        vanishing = {atom for atom, e in factored(x)[1] if 0 in scope.sign(bare(atom))}
        if vanishing <= {atom for atom, e in factored(beside)[1] if e > 0}:
            return logarithm(scope, x)
    return scope.value(term)


def _primes(number: Rational) -> list[tuple[Term, int]]:
    def factors(n: int) -> list[tuple[fmpz, int]]:
        return fmpz(n).factor() if n.bit_length() <= 64 else fmpz(n).factor(trial_limit=200)

    sides = ((number.numerator, 1), (number.denominator, -1))
    return [(num(int(prime)), side * int(count)) for n, side in sides for prime, count in factors(n)]


def _whole(poly: Poly) -> Term:
    """As one atom."""
    return poly.atoms[0] if poly.atoms and poly == single(poly.atoms[0]) else Term("group", (poly.term,))


def _oriented(scope: Scope, x: Poly) -> tuple[Fraction, list[tuple[Term, Rational]]]:
    """Its factors, with each that is known not to be positive turned round."""
    content, powers = factored(x)
    turned = []
    for atom, e in powers:
        if e.denominator == 1 and scope.sign(bare(atom)) in (NEGATIVE, NONPOSITIVE):
            atom, content = _whole(-bare(atom)), -content if e % 2 else content
        turned.append((atom, e))
    return Fraction(content), turned


def raised(scope: Scope, x: Poly, e: Rational) -> Poly:
    if e.denominator == 1 and e >= 0:
        return x ** int(e)
    scope.require(x, NONZERO if e.denominator == 1 else POSITIVE if e < 0 else NONNEGATIVE)
    content, powers = _oriented(scope, x)
    if not content:
        return constant(0)
    if e.denominator == 1:
        return product([(atom, n * e) for atom, n in powers]) * constant(1 / content) ** int(-e)
    signs = [scope.sign(bare(atom)) for atom, _ in powers]
    evens = [n.denominator == 1 and not n % 2 for _, n in powers]
    is_plain = content > 0 and all(s <= NONNEGATIVE or even for s, even in zip(signs, evens, strict=True))
    outside, inside = [(Term("group", (prime,)), n * e) for prime, n in _primes(abs(content))], []
    for (atom, n), sign in zip(powers, signs, strict=True):
        if sign == POSITIVE or (is_plain and sign <= NONNEGATIVE):
            outside.append((atom, n * e))
        elif is_plain:
            outside.append((call("abs", _upright(bare(atom))[1].term), n * e))
        else:  # a factor that may be 0 could hide a negative one
            inside.append((atom, n))
    rest = product(inside, 1 if content > 0 else -1)
    return product(outside + ([(_whole(rest), e)] if rest.rational is None else []))


def _upright(x: Poly) -> tuple[int, Poly]:
    """A sign, and x times it, which is the same for x and -x."""
    side = -1 if x and x.ordered[0][1] < 0 else 1
    return side, x * side


@form("pow")
def _power(scope: Scope, term: Term) -> Poly:
    x, y = map(scope.value, term.args)
    if (e := y.rational) is not None:
        return raised(scope, x, e)
    base, exponent, is_integer = scope.sign(x), scope.sign(y), scope.is_integer(y)
    if base == POSITIVE:
        return exponential(scope, y * logarithm(scope, x))
    is_defined = is_integer and (0 not in base or exponent <= NONNEGATIVE)
    if not (is_defined or scope.strict or (base <= NONNEGATIVE and exponent <= NONNEGATIVE)):
        raise Unknown("a power may be undefined", x)
    if not x and exponent <= NONNEGATIVE:
        return scope.value(1 - call("positive", y.term))
    if is_integer and base == NEGATIVE and x != constant(-1):
        return scope.value(num(-1) ** y.term) * exponential(scope, y * logarithm(scope, -x))
    shift = y.terms.get(UNIT, 0)
    if is_integer and (0 not in base or (shift > 0 and scope.sign(y - shift) <= NONNEGATIVE)):
        return raised(scope, x, shift) * single(Term("pow", (x.term, (y - shift).term)))
    return single(Term("pow", (x.term, y.term)))


def exponential(scope: Scope, x: Poly) -> Poly:
    parts = []
    for monomial, c in reduced(x).terms.items():
        match list(monomial):
            case [(Term("log", (inner,)), 1)] if scope.sign(read(inner)) == POSITIVE:
                parts.append(raised(scope, read(inner), c))
            case _:
                parts.append(single(Term("exp", (Poly({monomial: 1}).term,)), c))
    return prod(parts, start=constant(1))


def logarithm(scope: Scope, x: Poly) -> Poly:
    """Right wherever x is positive. Elsewhere it is some real number, which a factor of 0 may cancel."""
    content, powers = _oriented(scope, x)
    if not content:
        raise Undefined("the logarithm of 0")
    parts = [single(Term("log", (prime,))) * n for prime, n in _primes(abs(content))]
    for atom, e in powers:
        inner = bare(atom)
        if atom.op == "exp":
            parts.append(read(atom.args[0]) * e)
        else:
            size = inner.term if scope.sign(inner) <= NONNEGATIVE else call("abs", _upright(inner)[1].term)
            parts.append(single(Term("log", (size,))) * e)
    return total(parts)


@form("exp")
def _exp(scope: Scope, term: Term) -> Poly:
    return exponential(scope, scope.value(term.args[0]))


@form("log")
def _log(scope: Scope, term: Term) -> Poly:
    """Nothing is learnt from a logarithm, since a zero further out may cancel it."""
    x = scope.surely(term.args[0])
    if not scope.strict:
        scope.require(x, POSITIVE)
    return logarithm(scope, x)


@form("abs")
def _abs(scope: Scope, term: Term) -> Poly:
    x = scope.value(term.args[0])
    if (signs := scope.sign(x)) <= NONNEGATIVE or signs <= NONPOSITIVE:
        return x if signs <= NONNEGATIVE else -x
    content, powers = _oriented(scope, x)
    sizes = [
        (
            atom
            if e.denominator != 1 or not e % 2 or scope.sign(bare(atom)) <= NONNEGATIVE
            else call("abs", _upright(bare(atom))[1].term),
            e,
        )
        for atom, e in powers
    ]
    return product(sizes, abs(content))


@form("positive")
def _positive(scope: Scope, term: Term) -> Poly:
    x = scope.value(term.args[0])
    if 1 not in (signs := scope.sign(x)) or signs == POSITIVE:
        return constant(int(signs == POSITIVE))
    return single(Term("positive", (x.term,)))


@form("floor")
def _floor(scope: Scope, term: Term) -> Poly:
    x = scope.value(term.args[0])
    if x.free:
        return x if scope.is_integer(x) else single(Term("floor", (x.term,)))
    guess = balls.floor(x.term) if x.rational is None else floor(x.rational)
    return constant(guess)


@form("sin", "cos")
def _circular(scope: Scope, term: Term) -> Poly:
    x = scope.value(term.args[0])
    if not x:
        return constant(int(term.op == "cos"))
    monomial, c = x.ordered[0]
    first = Poly({monomial: c})
    if monomial == frozenset({(PI, 1)}) and first == x and not (12 * c) % 1:
        angle = int(6 - 12 * c if term.op == "cos" else 12 * c) % 24  # in twelfths of pi
        if (square := {0: 0, 2: 1, 3: 2, 4: 3, 6: 4}.get(min(angle % 12, 12 - angle % 12))) is not None:
            return scope.value(num(square) ** HALF / (2 if angle < 12 else -2))
    if first == x and monomial and c in (2, 3, 4):
        first = Poly({monomial: 1})
    if first == x or len(x.terms) > 4:
        if c < 0:
            return scope.value(call(term.op, (-x).term)) * (-1 if term.op == "sin" else 1)
        return single(Term(term.op, (x.term,)))
    (s, co), (t, other) = (
        [scope.value(call(op, p.term)) for op in ("sin", "cos")] for p in (first, x - first)
    )
    return s * other + co * t if term.op == "sin" else co * other - s * t


@form("arctan", "Phi")
def _odd(scope: Scope, term: Term) -> Poly:
    """About its value at 0."""
    side, x = _upright(reduced(scope.value(term.args[0])))
    middle = constant(Fraction(1, 2) if term.op == "Phi" else 0)
    if term.op == "arctan" and x.rational == 1:
        return single(PI) * Fraction(side, 4)
    return middle + (single(Term(term.op, (x.term,))) - middle) * side if x else middle


@form("Gamma", "digamma", "trigamma")
def _gamma(scope: Scope, term: Term) -> Poly:
    """Its argument is brought towards 0 by whole steps, while that leaves it positive."""
    x = scope.value(term.args[0])
    scope.require(x, POSITIVE)
    shift = x.terms.get(UNIT, 0)
    if term.op == "Gamma" and x.rational is not None and shift.denominator == 1 and shift <= 10 * MAX_SHIFT:
        return constant(factorial(int(shift) - 1))
    if term.op == "Gamma" and x.free and -3 <= shift < 0:
        return scope.value(call("Gamma", (x + 1).term)) * raised(scope, x, -1)
    steps: list[Poly] = []
    while 1 <= shift - len(steps) <= (12 if x.free else MAX_SHIFT) and scope.sign(x - 1) == POSITIVE:
        steps.append(x := x - 1)
    atom = single(Term(term.op, (x.term,)))
    if term.op == "Gamma":
        return prod(steps, start=single(PI, Fraction(1, 2)) if x.rational == Fraction(1, 2) else atom)
    order = 1 if term.op == "digamma" else 2
    return atom + total(raised(scope, step, -order) for step in steps) * (1 if order == 1 else -1)


def _sign_of_log(scope: Scope, atom: Term) -> Signs:
    x = read(atom.args[0])
    return scope.sign(x - 1) if scope.sign(x) == POSITIVE else ANY


def _sign_of_power(scope: Scope, atom: Term) -> Signs:
    base = scope.sign(read(atom.args[0]))
    return NONNEGATIVE if base <= NONNEGATIVE else NONZERO if 0 not in base else ANY


SIGNS |= {op: lambda scope, atom: POSITIVE for op in ("exp", "Gamma", "Phi", "trigamma")}
SIGNS |= {
    "abs": lambda scope, atom: frozenset(map(abs, scope.sign(read(atom.args[0])))),
    "positive": lambda scope, atom: NONNEGATIVE,
    "arctan": lambda scope, atom: scope.sign(read(atom.args[0])),
    "log": _sign_of_log,
    "pow": _sign_of_power,
}
