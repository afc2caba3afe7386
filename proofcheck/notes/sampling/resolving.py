"""Turns shapes into terms. Nothing is refused: a part with no known meaning becomes an arbitrary function."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise

from proofcheck.notation.spelling import GREEK, RELATIONS
from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.context.types import Types
from proofcheck.notes.documents.tokens import Text
from proofcheck.notes.formulas.lexicon import TRIGONOMETRY
from proofcheck.notes.formulas.operators import ASYMPTOTIC, FUNCTION_LETTERS, is_built_in, stem
from proofcheck.notes.formulas.shapes import (
    BIG,
    DERIVATIVES,
    EVENTS,
    ONE,
    Unreadable,
    applied,
    bare,
    call,
    calls,
    head,
    integer,
    is_call,
    is_macro,
    joined,
    mapped,
    names,
    nodes,
    parts,
)
from proofcheck.notes.formulas.statements import Chain, statements
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.rewriting.ellipses import without_dots
from proofcheck.notes.rewriting.scopes import Scopes, applied_letters
from proofcheck.notes.rewriting.sequences import with_slices
from proofcheck.notes.sampling import binders
from proofcheck.notes.sampling.quantities import Quantities, is_event_letter
from proofcheck.notes.sampling.terms import INFINITY, POINT, TWO, ZERO, Term, function, number, term
from proofcheck.source import Source

_FUNCTIONS = {"ln", "exp", "log", "trace", "det", "Gamma", "erf", *TRIGONOMETRY}
_FENCES = ("sqrt", "floor", "ceil", "factorial", "binomial", "abs")
_GREEK = frozenset(GREEK.values()) | {"ell"}


def resolved(shapes: Sequence[Expr], types: Types, choices: Choices) -> list[Term]:
    """The shapes are read together, so that a letter is the same thing in all of them."""
    whole = call(",", *shapes)
    heads = {id(part) for each in calls(whole, "apply") for part in nodes(each.args[0])}
    plain = {node.name for node in nodes(whole) if isinstance(node, Name) and id(node) not in heads}
    scopes = Scopes(_functions(shapes, plain, types, choices), choices)
    has_increments = names(whole).count("Delta") > 1 and not choices.rather("Delta is a factor")
    settled = [_settled(_with_increments(shape) if has_increments else shape, scopes) for shape in shapes]
    resolver = Resolver(call(",", *settled), plain, types, choices)
    return [resolver.term(shape) for shape in settled]


def spelled(latex: str) -> list[Term]:
    """The sides of a chain of our own."""
    [chain] = statements(Text.of(Source("", latex)).tokens())
    assert isinstance(chain, Chain)
    return resolved(chain.sides, Types(), Choices())


def _functions(shapes: Sequence[Expr], plain: set[str], types: Types, choices: Choices) -> set[Expr]:
    targets = {each.args[0] for shape in shapes for each in calls(shape, "apply")}
    only_applied = {head(target).name for target in targets} - plain
    named = {name for name in only_applied if stem(name) in FUNCTION_LETTERS or name in _FUNCTIONS}
    named |= set(filter(is_word, only_applied)) | {name for name in only_applied if "'" in name}
    named |= only_applied & ASYMPTOTIC
    named |= only_applied & {"sigma"} if Name("sigma") in targets else set()
    found = applied_letters(shapes, named | types.functions, set())
    numbered = {
        each.args[0] for shape in shapes for each in calls(shape, "apply") if isinstance(each.args[1], Number)
    }
    found |= {target for target in numbered if head(target).name in only_applied}  # as in `v(1)`
    for target in targets - found:
        name = head(target).name
        if name in only_applied and choices.rather("a letter before a bracket is a function"):
            found.add(target)
    doubtful = {
        each.args[0] for shape in shapes for each in calls(shape, "apply") if _may_multiply(each)
    } & found
    doubtful = {each for each in doubtful if head(each).name not in types.functions}
    return found - doubtful if doubtful and choices.rather("a letter before a bracket is a factor") else found


def _may_multiply(shape: Call) -> bool:
    """As in `H_{jj} (a - b)` and `sigma^2 (X^T X)`."""
    (name, sub, sup), inside = applied(shape), shape.args[1]
    is_arithmetic = is_call(inside, "+", "row", "matrix") and not is_word(name) and not is_built_in(name)
    return (
        is_arithmetic
        and bool(sub or sup or name == "sigma")
        and stem(name) not in FUNCTION_LETTERS | {"E", "bbE"}
    )


def _with_increments(shape: Expr) -> Expr:
    """`Delta x` is one letter."""
    if is_call(shape, "row"):
        factors: list[Expr] = []
        for factor in shape.args:
            name = head(factor).name
            is_increment = factors[-1:] == [Name("Delta")] and len(stem(name)) == 1
            factors[len(factors) - is_increment :] = [
                _renamed(factor, f"Δ{name}") if is_increment else factor
            ]
        shape = joined("row", factors, shape.span)
    return mapped(shape, _with_increments)


def is_word(name: str) -> bool:
    return len(stem(name).removeprefix("cal").removeprefix("bb")) > 1 and stem(name) not in _GREEK


def _settled(shape: Expr, scopes: Scopes) -> Expr:
    try:
        shape = scopes.settled(shape)
    except Unreadable as error:
        return call("unread", Name(str(error)), *map(Name, names(shape)), span=shape.span)
    with suppress(Unreadable):
        shape = without_dots(shape)
    return with_slices(shape)


class Resolver:
    def __init__(self, whole: Expr, plain: set[str], types: Types, choices: Choices) -> None:
        self.whole, self.plain, self.types, self.choices = whole, plain, types, choices
        self.bound: list[str] = []
        self.quantities = Quantities(self)
        sums = (each.args for each in calls(whole, "+"))
        complemented = {
            names(terms[1])[0] for terms in sums if terms[0] == ONE and terms[1] == call("neg", Name("pi"))
        }
        self._own_constants = complemented | {head(each).name for each in calls(whole, "_")} & {"pi"}

    def term(self, shape: Expr) -> Term:
        found = self._term(shape)
        return found.at(shape.span) if shape.span.end and not found.span.end else found

    def terms(self, shapes: Iterable[Expr]) -> list[Term]:
        return [self.term(shape) for shape in shapes]

    def event(self, shape: Expr) -> Term:
        shape = bare(shape)
        match shape:
            case Call(operator, (left, right)) if operator in RELATIONS:
                return Term(operator, self.terms([left, right]), span=shape.span)
            case Call("in" | "not in" as operator, (member, domain)):
                inside = Term("member", [self.term(member), binders.domain(self, domain)])
                return inside if operator == "in" else term("not", inside)
            case Call("," | "and" | "cap" | "*" | "or" | "cup" as operator, members):
                return Term("or" if operator in ("or", "cup") else "and", [*map(self.event, members)])
            case Call("not", (inner,)) | Call("^", (inner, Name("c" | "C" | "complement"))):
                return term("not", self.event(inner))
            case Call("minus", (first, second)):
                return term("and", self.event(first), term("not", self.event(second)))
            case Name(name) if name.endswith("bar"):
                return term("not", term("occurs", self.letter(name.removesuffix("bar"))))
            case Call(operator) if operator in EVENTS:  # such as the `< i` of a subscript
                return Term("unknown", self.terms(shape.args), operator)
        return term("occurs", self.term(shape))

    def _term(self, shape: Expr) -> Term:
        if isinstance(shape, Number):
            return number(float(shape.value))
        if not isinstance(shape, Call):
            return self._name(names(shape)[0])
        match shape.operator, shape.args:
            case "+", args:
                return Term("+", [self._member(arg, "sum") for arg in args])
            case "*", args:
                return self._product(args)
            case "neg" | "/" as operator, args:
                return Term(operator, self.terms(args))
            case operator, args if operator in _FENCES:
                return function(operator, *self.terms(args))
            case "[]", (inside,) if is_call(inside, *EVENTS):
                return term("ind", self.event(inside))
            case "()" | "[]" | "{}", (inside,) if not is_call(inside, ",", ":", "|"):
                return self.term(inside)
            case "^", (base, power):
                return self._power(shape, base, power)
            case "_", (base, sub):
                return self._subscripted(base, sub)
            case "apply", (target, inside):
                return self._application(shape, target, inside)
            case "norm", (inside,):
                return term("norm", self.term(inside), TWO)
            case "angle", (Call(",", (first, second)),):
                return term("dot", self.term(first), self.term(second))
            case "angle", (inside,) if not is_call(inside, ","):
                return self.quantities.average("E", None, inside)
            case "integral", (sign, body, variable):
                return binders.integral(self, sign, body, variable)
            case "each", _:
                return binders.each(self, "each", shape, self.term)
            case "matrix", rows if "..." not in names(shape) and not any(map(is_macro, names(shape))):
                return Term("matrix", [Term("list", self.terms(parts(row, "cells"))) for row in rows])
            case "unread", (_, *found):
                return Term("unknown", self.terms(found), "unread")
            case operator, _ if operator in EVENTS:
                return self.event(shape)
        return Term("unknown", self.terms(shape.args), shape.operator)

    def _name(self, name: str) -> Term:
        if name == "infinity":
            return INFINITY
        if name == "%":
            return number(1 if self.choices.rather("a percentage has been multiplied by 100") else 0.01)
        is_usual = name in ("e", "pi") and name not in {*self.bound, *self.types.told, *self._own_constants}
        return function(name) if is_usual else self.letter(name)

    def letter(self, name: str, indices: Sequence[Term] = ()) -> Term:
        return Term("letter", indices, name.replace("vec", ""), bold="vec" in name)

    def indices(self, script: Expr | None) -> list[Term]:
        """`x_{ij}` has two, and so has `x_{i,j+1}`."""
        found = []
        for index in parts(bare(script), ",") if script else ():
            are_plain = all(isinstance(each, Number) or head(each).name for each in parts(index, "*"))
            for each in parts(index, "*") if are_plain else [index]:
                found.append(
                    self.letter(each.name).at(each.span) if isinstance(each, Name) else self.term(each)
                )
        return found

    def _member(self, shape: Expr, binder: str) -> Term:
        return binders.each(self, binder, shape, self.term) if is_call(shape, "each") else self.term(shape)

    def _product(self, shapes: Sequence[Expr]) -> Term:
        factors = [self._member(shape, "prod") for shape in shapes]
        if any(each.op == "letter" and is_macro(each.name) for each in factors[1:-1]):
            return Term("unknown", factors, "*")  # it may be an operation, in which order matters
        for k, each in enumerate(factors[:-1]):
            if each.op == "letter" and each.name.endswith("'") and self._primes_transpose():
                factors[k] = term(
                    "transpose", Term("letter", each.args, each.name[:-1], each.span, each.bold)
                )
        return Term("*", factors)

    def _primes_transpose(self) -> bool:
        """They do in `X'X`, and wherever `(...)'` multiplies."""
        products = [each.args for each in calls(self.whole, "*")]
        pairs = [pair for factors in products for pair in pairwise(factors)]
        is_usual = any(
            (is_call(first, "^") and first.args[1] == Name("'"))
            or (head(first).name == head(second).name + "'" and head(first).name[0].isupper())
            for first, second in pairs
        )
        return self.choices.rather("a prime means something else") != is_usual

    def _power(self, shape: Call, base: Expr, power: Expr) -> Term:
        name, sub, _ = head(base)
        match power:
            case Name("top" | "'"):
                return term("transpose", self.term(base))
            case Name("T") if self._transposes(base):
                return term("transpose", self.term(base))
            case Name("+") if not name:
                return function("max", self.term(base), ZERO)
            case Call("neg", (Name("top" | "T"),)) if name[:1].isupper():
                return term("transpose", term("^", self.term(base), number(-1)))
            case Name("star" | "+" | "-" | "complement" | "''"):
                return Term("unknown", [self.term(base)], power.name)
        if is_call(base, "_") and is_call(base.args[0], "[]", "()"):
            if ends := binders.between(self, shape):
                return ends
            if is_call(base.args[1], "="):  # the vector `(a_i)_{i=1}^n` is no power
                return Term("unknown", self.terms([*base.args, power]), "listed")
        if name and name != "e" and self._is_index(name, power):
            return self.letter(name, [*self.indices(power), *self.indices(sub)])
        return term("^", self.term(base), self.term(power))

    def _transposes(self, base: Expr) -> bool:
        if isinstance(base, Number) or base == Name("e"):
            return False
        powers = sum(
            each.args[1] == Name("T") and head(each).name not in BIG for each in calls(self.whole, "^")
        )
        if names(self.whole).count("T") == powers:  # it is no horizon or temperature
            return True
        return not self.choices.rather("a T above a letter is a power")

    def _is_index(self, name: str, power: Expr) -> bool:
        """As in `x^{(i)}` and `x^{[t+1]}`, and perhaps in `x^k`."""
        if is_call(power, "()", "[]") and not calls(power, "/", "*", "apply"):
            return True
        if not names(power) or calls(power, "/", "*", "apply") or is_call(power, "neg"):
            return False
        is_usual = "vec" in name and name[0].islower()
        return self.choices.rather("a letter above another is an index") != is_usual

    def _subscripted(self, base: Expr, sub: Expr) -> Term:
        match base:
            case Name("ind" | "bbI") if not isinstance(sub, Name | Number) or is_event_letter(sub):
                return term("ind", self.event(sub))
            case Name(name) if mass := self.quantities.bare_mass(name, sub):
                return mass
            case Name(name):
                return self.letter(name, self.indices(sub))
            case Call("norm", (inside,)):
                return term("norm", self.term(inside), TWO if sub == Name("F") else self.term(sub))
            case Call("angle", (inside,)) if not is_call(inside, ","):
                return self.quantities.average("E", sub, inside)
            case Call("[]", (inside,)) if is_call(sub, "=") and isinstance(sub.args[0], Name):
                variable, point = self.terms(sub.args)
                return term("sum", term("list", variable), term("list", point), self.term(inside))
            case _ if sub == Name("+"):
                return function("max", self.term(base), ZERO)
        return term("entry", self.term(base), *self.indices(sub))

    def _application(self, shape: Call, target: Expr, inside: Expr) -> Term:
        name, sub, sup = head(target)
        if name in BIG:
            return binders.operator(self, name, sub, sup, inside)
        if name in DERIVATIVES:
            return self._derivative(name, sub, sup, inside)
        if isinstance(sup, Number) and isinstance(target, Call):  # as in `log^2 x`
            return term("^", self.term(call("apply", target.args[0], inside)), self.term(sup))
        if name == "lg" or (name == "log" and sub):
            base = self.term(sub) if sub else TWO
            return term("/", function("ln", self.term(inside)), function("ln", base))
        if name in _FUNCTIONS and not (sub or sup or is_call(inside, ",") or name in self.types.redefined):
            return function(name, self.term(inside))
        if name in self.plain and is_call(inside, "+") and not is_built_in(name) and name not in ("p", "q"):
            return term("*", self.term(target), self.term(inside))
        if known := self.quantities.known(shape):
            return known
        if name.endswith("'") and not is_call(inside, ",", ";", "|"):
            lower = self.term(call("apply", _renamed(target, name[:-1]), Name(POINT.name)))
            return term("derivative", lower, POINT, self.term(inside))
        if not name:
            return Term("unknown", self.terms(shape.args), "apply")
        return self._call(name, sub, sup, inside)

    def _call(self, name: str, sub: Expr | None, sup: Expr | None, inside: Expr) -> Term:
        arguments = self.terms(
            each for group in parts(inside, ";", "|", "||") for each in parts(group, ",", ";")
        )
        if sup == integer(-1):
            name, sup = f"{name}⁻¹", None
        own = self.letter(name, [*self.indices(sup), *self.indices(sub)])
        match arguments:
            case [Term(op="call", args=(inner, point))] if inner.args == own.args:
                if f"{inner.name}⁻¹" == own.name or inner.name == f"{own.name}⁻¹":
                    return point
        return term("call", own, *arguments)

    def _derivative(self, name: str, sub: Expr | None, sup: Expr | None, inside: Expr) -> Term:
        if is_call(inside, "^") and inside.args[1] in (Name("T"), Name("top")):  # of the gradient, not of f
            return term("transpose", self._derivative(name, sub, sup, inside.args[0]))
        if name == "nabla" and is_call(inside, "^") and inside.args[1] == integer(-1):  # of the Hessian
            return term("^", self._derivative(name, sub, sup, inside.args[0]), number(-1))
        body, times = self.term(inside), 2 if sup and self.term(sup) == TWO else 1
        along = self.terms(parts(sub, ",")) if sub else []
        is_lacking = not along or any(each.op != "letter" or each.name not in body.letters for each in along)
        if name != "derivative" and is_lacking and applied(inside).name and body.op == "call":
            own, point, *rest = body.args
            body = term("call", own, POINT, *rest)
            for _ in range(times - 1):
                body = term("derivative", body, POINT, POINT)
            return term("derivative", body, POINT, point)
        if times == 1 and len(along) == 1 and along[0].op == "^" and along[0].args[1] == TWO:  # a variance
            root = along[0].args[0]
            if root.op == "letter":
                return term("/", term("derivative", body, root, root), term("*", TWO, root))
        along = along or _usual_variable(body)
        if not along or any(each.op != "letter" for each in along):
            return Term("unknown", [body, *along, number(times)], name)
        for variable in along * times:
            body = term("derivative", body, variable, variable)
        return body


def _usual_variable(body: Term) -> list[Term]:
    """That of a gradient with no subscript: what the functions in it are applied to, or a usual letter."""
    points = [point for each in body.all("call") for point in each.args[1:2] if point.op == "letter"]
    usual = [each for name in ("theta", "w", "beta", "x") for each in body.all("letter") if each.name == name]
    return [each for each in (*points, *usual) if not each.args and each != POINT][:1]


def _renamed(target: Expr, name: str) -> Expr:
    if isinstance(target, Call):
        return call(target.operator, _renamed(target.args[0], name), *target.args[1:])
    return Name(name)
