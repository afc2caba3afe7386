"""Translates the shapes that stand for numbers: arithmetic, and what is applied to brackets."""

from dataclasses import replace

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.operators import quantity
from proofcheck.notes.formulas.shapes import (
    BIG,
    EVENTS,
    ONE,
    TWO,
    ZERO,
    Unreadable,
    bare,
    call,
    head,
    integer,
    is_call,
    joined,
    minus,
    names,
    parts,
    quoted,
)
from proofcheck.notes.translation import atoms, binders, declared, laws, masses, quantities, sets
from proofcheck.notes.translation.symbols import BIT, Bound
from proofcheck.notes.translation.translator import Translator

_ARITHMETIC = ("neg", "/", "sqrt", "floor", "ceil", "factorial", "binomial")
_ELEMENTARY = ("ln", "exp", "log", "lg")
OPERATORS = BIG | {*_ELEMENTARY, "Pr", "ind", "h", "trace", "rank"}  # whose values are numbers


def number(t: Translator, shape: Expr) -> Expr:
    if isinstance(shape, Number):
        return shape
    if not isinstance(shape, Call) or shape.operator == "_":
        return atoms.atom(t, shape, numeric=True)
    match shape.operator, shape.args:
        case operator, args if operator in _ARITHMETIC:
            return Call(operator, tuple(map(t.number, args)))
        case "+" | "*" as operator, args:
            return joined(operator, [_operand(t, arg, operator) for arg in args])
        case "()" | "[]" | "{}", (inside,) if not is_call(inside, ",", *EVENTS):
            return t.number(inside)
        case "[]", (inside,) if is_call(inside, *EVENTS):
            return call("ind", t.event(inside))
        case _ if t.annotated.is_exact and is_call(bare(shape), *EVENTS):
            return t.event(shape)
        case "^", (base, power):
            return _power(t, base, power)
        case "abs", (inside,):
            return sets.size(t, inside) or call("abs", t.number(inside))
        case "apply", (target, inside):
            return _application(t, shape, target, inside)
        case "xor", (left, right):
            return call("abs", minus(_bit(t, left), _bit(t, right)))
        case "copy", (original, letter):
            return atoms.copy(t, original, letter)
        case "independent", (group,):
            members = parts(parts(group, "|")[0], ",")
            return Call("independent", tuple(map(t.variable, members)), tuple(t.given(group)))
        case "->", (_, _, _, *_) as links:
            return call("->", *map(t.variable, links))
        case "meant", _:
            return declared.meant(t, shape)
        case "undefined", (Name(name), _):
            raise Unreadable(f"the definition of {name} is not read")
        case "integral", _:
            raise Unreadable("it has an integral")
        case "matrix" | "angle", _:
            raise Unreadable("it has vectors or matrices")
        case "unread", (Name(why), *_):
            raise Unreadable(why)
    raise Unreadable(f"{quoted(shape.span)} is not read as a number")


def _operand(t: Translator, shape: Expr, operator: str) -> Expr:
    if is_call(shape, "each"):
        return call("sum" if operator == "+" else "prod", binders.each(t, shape, t.number))
    return t.number(shape)


def _bit(t: Translator, shape: Expr) -> Expr:
    tree = t.number(shape)
    if not t.letters.is_random(shape):
        raise Unreadable("it adds strings of bits")
    if head(shape).name in t.letters.random:
        t.table.set(t.set_of(tree) or "").fixed = BIT
    return tree


def _power(t: Translator, base: Expr, power: Expr) -> Expr:
    match power:
        case Name("+"):
            return call("max", t.number(base), ZERO)
        case Name("-"):
            return call("max", call("neg", t.number(base)), ZERO)
        case Name("T" | "complement") if head(base).name[:1].isupper():
            raise Unreadable("it has vectors or matrices")
    if base == Name("e") and t.letters.kinds["e"] and not t.annotated.declares("e"):
        return call("exp", t.number(power))  # as after "where e is Euler's number"
    return call("^", t.number(base), t.number(power))


def _application(t: Translator, shape: Call, target: Expr, inside: Expr) -> Expr:
    (name, sub, sup), letters = head(target), t.letters
    if name == "lim":
        raise Unreadable("it has a limit")
    if name in BIG:
        return binders.translated(t, shape)
    if sup and isinstance(target, Call):  # `log^2(x)`, or `p^n(x)`
        if not (isinstance(sup, Number) or (isinstance(sup, Name) and name in letters.distributions)):
            raise Unreadable(f"the superscript of {name} is not understood")
        return call("^", t.number(replace(shape, args=(target.args[0], inside))), t.number(sup))
    if name in _ELEMENTARY:
        return _elementary(t, name, sub, t.number(inside))
    if name in ("trace", "rank"):
        return call(name, declared.matrix(t, inside))
    if quantity(shape) == "ind":
        return call("ind", t.event(call("in", inside, sub) if sub else inside))
    if quantity(shape) and (sub or not t.annotated.declares(name)):
        return quantities.translated(t, shape)
    if name in letters.distributions or name == "Pr":
        return masses.mass(t, target, inside)
    if name in letters.definitions and not sub:
        return t.number(laws.pointwise(t, target, parts(inside, ",")).mass)
    if name == "h" and not letters.kinds[name] and _is_probability(t, inside):
        return call("hb", t.number(inside))
    return atoms.atom(t, shape, numeric=True)


def _is_probability(t: Translator, inside: Expr) -> bool:
    """Whether `h` of this is the binary entropy, rather than the value of some function."""
    if t.letters.numbers.intersection(names(inside), "XYZ"):
        raise Unreadable("it has a differential entropy")
    is_point = isinstance(inside, Name) and (inside.name in t.letters.values or inside.name in t.bound)
    return not is_point and not t.letters.is_random(inside)


def _elementary(t: Translator, name: str, base: Expr | None, inside: Expr) -> Expr:
    if name == "lg":
        return call("log2", inside)
    if base is None:
        return call(name, inside)
    if named := {TWO: "log2", Name("e"): "ln", integer(10): "log10"}.get(base):
        return call(named, inside)
    radix = t.number(base)
    if isinstance(radix, Name) and (symbol := t.table.symbol_of(radix)):
        symbol.low = symbol.low or Bound(ONE, strict=True)
    return call("/", call("ln", inside), call("ln", radix))
