"""Translates the shapes that stand for sets: alphabets, ranges, intervals and subsets."""

from proofcheck.notation.tree import Call, Expr, Index, Name
from proofcheck.notes.formulas.shapes import (
    ONE,
    ZERO,
    Unreadable,
    call,
    head,
    is_call,
    is_interval,
    joined,
    names,
    parts,
    quoted,
    substituted,
)
from proofcheck.notes.translation.symbols import BIT, Bound, interval
from proofcheck.notes.translation.translator import Translator


def is_named(t: Translator, shape: Expr) -> bool:
    """Whether a letter stands for a set, as far as can be told without a `\\in` before it."""
    if not isinstance(shape, Name) or shape.name in t.letters.events:
        return False
    is_alphabet = shape.name.startswith("cal") and shape.name not in t.letters.random
    return is_alphabet or shape.name in t.letters.sets or t.annotated.is_set(shape.name)


def is_finite_letter(shape: Expr) -> bool:
    """Whether this is a letter, and none for the reals or the integers."""
    return isinstance(shape, Name) and not shape.name.startswith("bb")


def has_two_ends(shape: Expr) -> bool:
    """Whether this is an interval such as `[0, 1]`, rather than the range `[n]`."""
    return is_interval(shape) and is_call(shape.args[0], ",")


def is_enumeration(shape: Expr) -> bool:
    """Whether this is `{x_1, ..., x_n}`, which says only how many members a set has."""
    if not is_call(shape, "{}"):
        return False
    heads = [head(parts(member, "each")[0]) for member in parts(shape.args[0], ",")]
    return all(each.name for each in heads) and (len(heads) > 1 or heads[0].sub is not None)


def ends_of(shape: Expr) -> tuple[Expr, Expr] | None:
    """Those of `[n]`, `[m:n]` or `{1, ..., n}`."""
    match parts(shape, "{}")[0]:
        case Call(",", (Call("each", (term, counter, low, high)),)) if term == counter:
            return low, high
        case Call("[]", (Call(":", (low, high)),)):
            return low, high
        case Call("[]", (high,)) if not is_call(high, ","):
            return ONE, high
    return None


def key_of(t: Translator, shape: Expr) -> str:
    """The key of a finite set. The name of a random variable stands for its alphabet."""
    name = head(shape).name
    if name in t.letters.random and not head(shape).sup:
        return t.set_of(t.value(shape)) or ""
    if not is_finite_letter(shape):
        if is_interval(domain := written(t, shape)):
            raise Unreadable("it sums over an interval")
        return t.table.key_of(domain)
    if (body := t.letters.definitions.get(name)) and not is_enumeration(body):
        return key_of(t, body)
    if t.annotated.is_set(name):
        return t.table.key_of(shape)
    if not name.startswith("cal") and name not in ("Omega", "Theta"):
        t.loose.add(name)
    return name


def written(t: Translator, shape: Expr) -> Expr:
    """A set that is spelled out: a range, a few numbers, an interval or a support."""
    if ends := ends_of(shape):
        return call("..", *map(t.number, ends))
    match shape:
        case Call(brackets, (Call(",", (low, high)),)) if is_interval(shape):
            return call(brackets, t.number(low), t.number(high))
        case Call("{}" | ",") if not names(shape):
            return call("set", *map(t.number, parts(parts(shape, "{}")[0], ",")))
        case Call("apply", (Name("support"), inside)):
            is_variable = t.letters.is_random(inside) or t.annotated.is_exact
            return call("support", *(t.variables(inside) if is_variable else [t.law(inside)]))
        case Call("_", (Name(name), _)) if t.annotated.is_set(name):
            return t.value(shape)
        case Name("bbR"):
            return interval(None, None)
        case Name("bbR_plus" | "bbR_plus_plus") | Call("^" | "_", (Name("bbR"), Name("+"))):
            return interval(Bound(ZERO), None)
        case Call("_", (Name("bbR"), Call(">=" | ">" as relation, (low,)))):
            return interval(Bound(t.number(low), strict=relation == ">"), None)
    raise Unreadable(f"{quoted(shape.span)} is not read as a set")


def described(t: Translator, domain: Expr, member: Expr) -> tuple[Expr | None, Expr] | None:
    """For `{x in S : condition}` or its name: the set that it is cut from, and the condition on `member`."""
    body = t.letters.definitions.get(domain.name, domain) if isinstance(domain, Name) else domain
    match body:
        case Call("{}", (Call(":" | "|", (first, condition)),)) if isinstance(parts(first, "in")[0], Name):
            variable, *whole = parts(first, "in")
            return next(iter(whole), None), substituted(condition, {variable: member})
    return None


def indicator(t: Translator, subset: Name, member: Expr) -> Expr:
    """Whether a member lies in a subset of its set, as 0 or 1."""
    if subset.name not in t.bound:
        t.table.set(t.table.note(subset.name, "function", 1).values).fixed = BIT
    return Index(subset, (t.element(member, f"{subset.name}#0"),))


def membership(t: Translator, member: Expr, domain: Expr) -> Expr:
    if cut := described(t, domain, member):
        return t.event(cut[1])
    if isinstance(domain, Name) and domain.name in t.letters.subsets:
        return call("=", indicator(t, domain, member), ONE)
    if isinstance(domain, Name) and t.annotated.is_set(domain.name):
        return call("in", t.value(member), domain)
    return call("in", t.number(member), written(t, domain))


def size(t: Translator, shape: Expr) -> Expr | None:
    """What `|shape|` is, if it counts a set."""
    if isinstance(shape, Name) and shape.name in t.letters.subsets:
        return t.summed({"x": f"{shape.name}#0"}, lambda: indicator(t, shape, Name("x")))
    if _is_countable(t, shape):
        return call("size", t.table.domain(key_of(t, shape)))
    if is_call(shape, "*") and all(is_named(t, factor) for factor in shape.args):
        return joined("*", [size(t, factor) or ONE for factor in shape.args])
    if is_call(shape, "cup", "cap", "minus"):
        raise Unreadable("it counts a set that is built from others")
    return None


def _is_countable(t: Translator, shape: Expr) -> bool:
    match shape:
        case Name(name):
            return is_named(t, shape) or (name in t.letters.counted and not t.annotated.is_exact)
        case Call("{}") | Call("[]", (Call(":"),)) | Call("apply", (Name("support"), _)):
            return True
    return t.annotated.is_set(head(shape).name)
