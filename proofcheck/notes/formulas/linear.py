"""Indices such as `n - 1`, as linear forms, so that they can be compared and simplified."""

from fractions import Fraction

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.shapes import ZERO, call, joined

Linear = dict[str, Fraction]  # the constant is under the empty name; no coefficient is zero


def linear(shape: Expr) -> Linear | None:
    match shape:
        case Number(value):
            return {"": value} if value else {}
        case Name(name):
            return {name: Fraction(1)}
        case Call("()" | "neg" | "+" | "*" as operator, args):
            forms = [form for form in map(linear, args) if form is not None]
            if len(forms) < len(args):
                return None
            if operator != "*":
                return combined(*((-1 if operator == "neg" else 1, form) for form in forms))
            *scales, last = sorted(forms, key=lambda form: not is_fixed(form))
            for scale in scales:
                last = combined((constant_of(scale), last))
            return last if all(map(is_fixed, scales)) else None
    return None


def is_fixed(form: Linear) -> bool:
    return form.keys() <= {""}


def constant_of(form: Linear) -> Fraction:
    return form.get("", Fraction(0))


def combined(*terms: tuple[Fraction | int, Linear]) -> Linear:
    total: Linear = {}
    for weight, form in terms:
        for name, coefficient in form.items():
            total[name] = total.get(name, 0) + weight * coefficient
    return {name: coefficient for name, coefficient in total.items() if coefficient}


def shifted(form: Linear, by: Fraction | int) -> Linear:
    return combined((1, form), (by, {"": Fraction(1)}))


def written(form: Linear) -> Expr:
    terms: list[Expr] = []
    for name, coefficient in sorted(form.items(), key=lambda item: (item[1] < 0, not item[0])):
        size = Number(abs(coefficient))
        term = size if not name else Name(name) if size.value == 1 else call("*", size, Name(name))
        terms.append(call("neg", term) if coefficient < 0 else term)
    return joined("+", terms or [ZERO])


def simplified(shape: Expr) -> Expr:
    form = linear(shape)
    return shape if form is None else written(form)


def whole_number(shape: Expr) -> int | None:
    form = linear(shape)
    if form is None or not is_fixed(form) or constant_of(form).denominator != 1:
        return None
    return int(constant_of(form))
