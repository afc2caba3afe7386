"""Reads the terms in a certificate, which are plain data, and types them afresh."""

from fractions import Fraction
from typing import Any

from proofcheck.core.analysis import terms
from proofcheck.core.analysis.functions import PRIMITIVES
from proofcheck.core.analysis.goals import Context
from proofcheck.core.analysis.terms import ShapeError, Term
from proofcheck.kernel.analysis.polynomials import Unknown

Packed = tuple[Any, ...]  # the operator, its value, its shape, and then its arguments
_ENDS = {"sum": 2, "prod": 2, "greatest": 2, "integral": 2, "limit": 1, "derive": 1}  # of each binder


def unpack(packed: Packed, context: Context, variables: tuple[Term, ...]) -> Term:
    op, value, shape, *parts = packed
    try:
        if op not in _ENDS:
            args = [unpack(part, context, variables) for part in parts]
            return _typed(op, value, _shape(shape, context), args, context, variables)
        var, own = terms.variable(parts[0][1]), terms.variable()
        if not var.value.startswith("#") or len(parts) != 2 + _ENDS[op]:
            raise Unknown(f"a stored `{op}` binds {var} and has {len(parts)} parts")
        body = terms.substitute(unpack(parts[1], context, (*variables, var)), {var: own})
        return terms.bind(op, own, body, *[unpack(part, context, variables) for part in parts[2:]])
    except ShapeError as error:
        raise Unknown(str(error)) from None


def _shape(shape: Any, context: Context) -> terms.Shape:
    sizes = {size for each in context.declarations.values() for size in each.shape}
    if len(shape) != 2 or not all(size in sizes or (type(size) is int and size > 0) for size in shape):
        raise Unknown(f"a stored term has the shape {shape}, but the claim's sizes are {sizes}")
    return shape[0], shape[1]


def _typed(
    op: str, value: Any, shape: terms.Shape, args: list[Term], context: Context, variables: tuple[Term, ...]
) -> Term:
    match op, args:
        case "num", [] if type(value) is Fraction:
            return terms.num(value)
        case "pi" | "infinity", []:
            return Term(op)
        case "var", [] if (own := terms.variable(value, shape)) in variables or value.startswith("("):
            return own  # the search's own variables are so named
        case "name" | "draw" | "apply", _ if _is_declared(op, value, shape, args, context):
            return Term(op, tuple(args), value, shape)
        case "add", _:
            return terms.add(*args)
        case "mul", _:
            terms.scalar(*args)
            return terms.mul(*args)
        case "scale" | "matmul", [a, b]:
            return a * b
        case "pow", [a, b]:
            return a**b
        case "group" | "transpose" | "inverse", [a]:
            return a.T if op == "transpose" else a**-1 if op == "inverse" else a
        case "trace" | "det" | "rank", [a]:
            return terms.of_matrix(op, a)
        case "top", [a]:
            return terms.of_matrix(op, terms.symmetric(a))
        case "identity" | "ones", [] if op == "ones" or shape[0] == shape[1]:
            return terms.constant(op, shape)
        case "unit", [i] if i.shape == terms.SCALAR:
            return terms.unit(i, shape[0])
        case "diag", [x] if x.shape[1] == 1 != x.shape[0]:
            return Term(op, (x,), None, (x.shape[0], x.shape[0]))
        case _, [x] if op in PRIMITIVES:
            return terms.call(op, x)
    raise Unknown(f"a stored `{op}` is ill-typed")


def _is_declared(op: str, value: Any, shape: terms.Shape, args: list[Term], context: Context) -> bool:
    if not (declaration := context.declarations.get(value[0] if op == "apply" else value)):
        return False
    shapes = [arg.shape for arg in args]
    if op == "apply":
        size, (_, order) = declaration.shape[0], value
        own = (size if order else 1, size if order == 2 else 1)
        is_known = type(order) is int and 0 <= order <= (order if size == 1 else 2)
        return declaration.kind == "smooth" and is_known and (shape, shapes) == (own, [declaration.shape])
    is_random = declaration.kind == "draw" or any(piece.body.random for piece in declaration.pieces)
    count = len(declaration.pieces[0].indices if declaration.pieces else declaration.over)
    is_fit = (shape, shapes) == (declaration.shape, [terms.SCALAR] * count)
    return is_fit and declaration.kind != "smooth" and is_random == (op == "draw")
