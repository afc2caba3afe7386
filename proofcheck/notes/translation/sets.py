"""Shapes that stand for sets: alphabets, ranges, intervals and subsets."""

from typing import TYPE_CHECKING

from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name
from proofcheck.notes.formulas.linear import whole_number
from proofcheck.notes.formulas.shapes import (
    ONE,
    ZERO,
    Unreadable,
    applied,
    bare,
    call,
    head,
    is_call,
    joined,
    names,
    parts,
    substituted,
)
from proofcheck.notes.translation.ledger import BIT, INFINITY, Binding, is_interval

if TYPE_CHECKING:
    from proofcheck.notes.translation.translator import Translator

_EVERYTHING = call("()", call("neg", INFINITY), INFINITY)


def is_named(t: "Translator", shape: Expr) -> bool:
    """Whether a letter stands for a set, as far as can be told without a `\\in` before it."""
    if not isinstance(shape, Name) or shape.name in t.letters.events:
        return False
    name = shape.name
    is_alphabet = name.startswith("cal") and name not in t.letters.random
    return is_alphabet or name in t.letters.sets or t.helped.is_set(name)


def key_of(t: "Translator", shape: Expr) -> str:
    """The key of a finite set. The name of a random variable stands for its alphabet."""
    if isinstance(shape, Name) and shape.name in t.letters.definitions and shape.name not in t.letters.random:
        body = t.letters.definitions[shape.name]
        if not is_enumeration(body):
            return key_of(t, body)
    if head(shape).name in t.letters.random and not head(shape).sup:
        return t.set_of(t.value(shape)) or ""
    if isinstance(shape, Name) and not shape.name.startswith("bb"):
        if t.helped.is_set(shape.name):
            t.ledger.set(shape.name).fixed = shape
        is_usual = (
            shape.name.startswith("cal") or shape.name in ("Omega", "Theta") or t.helped.is_set(shape.name)
        )
        t.loose |= set() if is_usual else {shape.name}
        return shape.name
    domain = written(t, shape)
    if is_interval(domain):
        raise Unreadable("it sums over an interval")
    t.ledger.set(key := f"set {domain}#").fixed = domain
    return key


def is_enumeration(shape: Expr) -> bool:
    """Whether this is `{x_1, ..., x_n}`, which says only how many members a set has."""
    members = parts(parts(shape, "{}")[0], ",")
    return (
        is_call(shape, "{}")
        and all(head(parts(member, "each")[0]).name for member in members)
        and (len(members) > 1 or head(parts(members[0], "each")[0]).sub is not None)
    )


def written(t: "Translator", shape: Expr) -> Expr:
    """A set that is spelled out: a range, a few numbers, an interval or a support."""
    match shape:
        case Call("[]" | "[)" | "(]" | "()" as brackets, (Call(",", (low, high)),)):
            return call(brackets, t.number(low), t.number(high))
        case Call("[]", (Call(":", (low, high)),)):
            return call("..", t.number(low), t.number(high))
        case Call("[]", (high,)):
            return call("..", ONE, t.number(high))
        case Call("{}", (inside,)):
            return written(t, call(",", *parts(inside, ",")))
        case Call(",", (Call("each", (term, counter, low, high)),)) if term == counter:
            return call("..", t.number(low), t.number(high))
        case Call(",", members) if not any(names(member) for member in members):
            return call("set", *map(t.number, members))
        case Call("apply", (Name("support"), inside)):
            is_variable = t.letters.is_random(inside) or t.helped.is_exact
            return call("support", *(t.variables(inside) if is_variable else [t.law(inside)]))
        case Call("_", (Name(name), _)) if t.helped.is_set(name):
            return t.value(shape)
        case Name("bbR"):
            return _EVERYTHING
        case Name("bbR_plus" | "bbR_plus_plus") | Call("^" | "_", (Name("bbR"), Name("+"))):
            return call("[)", ZERO, INFINITY)
        case Call("_", (Name("bbR"), Call(">=" | ">" as relation, (low,)))):
            return call("[)" if relation == ">=" else "()", t.number(low), INFINITY)
    raise Unreadable(f"the set `{' '.join(shape.span.text.split())[:40]}` is not understood")


def described(t: "Translator", domain: Expr, member: Expr) -> tuple[Expr | None, Expr] | None:
    """For `{x in S : condition}` or its name: the set that it is cut from, and the condition on `member`."""
    body = t.letters.definitions.get(domain.name, domain) if isinstance(domain, Name) else domain
    match body:
        case Call("{}", (Call(":" | "|", (first, condition)),)) if isinstance(parts(first, "in")[0], Name):
            variable, *whole = parts(first, "in")
            return next(iter(whole), None), substituted(condition, {variable: member})
    return None


def indicator(t: "Translator", subset: Name, member: Expr) -> Expr:
    """Whether a member lies in a subset of its set, as 0 or 1."""
    symbol = t.ledger.note(subset.name, "function", 1) if subset.name not in t.bound else None
    if symbol:
        t.ledger.set(symbol.values).fixed = BIT
    return Index(subset, (t.element(member, f"{subset.name}#0"),))


def membership(t: "Translator", member: Expr, domain: Expr) -> Expr:
    if cut := described(t, domain, member):
        return t.event(cut[1])
    if isinstance(domain, Name) and domain.name in t.subsets:
        return call("=", indicator(t, domain, member), ONE)
    if isinstance(domain, Name) and t.helped.is_set(domain.name):
        return call("in", t.value(member), domain)
    return call("in", t.number(member), written(t, domain))


def size(t: "Translator", shape: Expr) -> Expr | None:
    """What `|shape|` is, if it counts a set."""
    if isinstance(shape, Name) and shape.name in t.subsets:
        over = Generator("x", t.ledger.domain(f"{shape.name}#0"))
        with t.binding({"x": Binding(f"{shape.name}#0")}):
            return call("sum", Comprehension(indicator(t, shape, Name("x")), (over,)))
    is_variable = isinstance(shape, Name) and shape.name in t.letters.counted and not t.helped.is_exact
    is_written = is_call(shape, "{}") or (is_call(shape, "[]") and is_call(bare(shape), ":"))
    is_built = applied(shape).name == "support" or t.helped.is_set(head(shape).name)
    if is_named(t, shape) or is_variable or is_written or is_built:
        return call("size", t.ledger.domain(key_of(t, shape)))
    if is_call(shape, "*") and all(is_named(t, factor) for factor in parts(shape, "*")):
        return joined("*", [size(t, factor) or ONE for factor in parts(shape, "*")])
    if whole_number(shape) is None and is_call(shape, "cup", "cap", "minus"):
        raise Unreadable("it counts a set that is built from others")
    return None
