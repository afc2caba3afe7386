"""Terms as plain data, for certificates. Unpacking types them afresh."""

from fractions import Fraction
from typing import Any

from proofcheck.core.analysis import terms
from proofcheck.core.analysis.functions import PRIMITIVES
from proofcheck.core.analysis.goals import Context
from proofcheck.core.analysis.terms import ShapeError, Term
from proofcheck.kernel.analysis.polynomials import Unknown

Packed = tuple[Any, ...]  # the operator, its value, its shape, and then its arguments


def pack(term: Term) -> Packed:
    return (term.op, term.value, term.shape, *map(pack, term.args))


def unpack(packed: Packed, context: Context, variables: tuple[Term, ...]) -> Term:
    op, value, shape, *parts = packed
    try:
        if op in terms.BINDERS and op != "masses":
            var = terms.variable(
                parts[0][1], _shape(parts[0][2], context) if op == "linear" else terms.SCALAR
            )
            if not var.value.startswith("#"):
                raise Unknown("a stored binder has a variable of the wrong kind")
            own = terms.variable("", var.shape)
            body = terms.substitute(unpack(parts[1], context, (*variables, var)), {var: own})
            if len(parts) != (4 if op in terms.RANGES else 2 if op == "linear" else 3) or op == "linear":
                raise Unknown("a stored binder has the wrong parts")
            return terms.bind(op, own, body, *[unpack(part, context, variables) for part in parts[2:]])
        return _typed(
            op,
            value,
            _shape(shape, context),
            [unpack(p, context, variables) for p in parts],
            context,
            variables,
        )
    except ShapeError as error:
        raise Unknown(str(error)) from None


def _shape(shape: Any, context: Context) -> terms.Shape:
    sizes = {size for each in context.declarations.values() for size in each.shape}
    if len(shape) != 2 or not all(size in sizes or (type(size) is int and size > 0) for size in shape):
        raise Unknown("a stored term has a size that the claim does not")
    return shape[0], shape[1]


def _typed(
    op: str, value: Any, shape: terms.Shape, args: list[Term], context: Context, variables: tuple[Term, ...]
) -> Term:
    own = Term(op, tuple(args), value, shape) if op in ("var", "name", "draw", "apply") else None
    declaration = context.declarations.get(value[0] if op == "apply" else value) if own else None
    match op, args:
        case "num", [] if type(value) is Fraction:
            return terms.num(value)
        case "pi" | "infinity", []:
            return Term(op)
        case "var", [] if own and (
            own in variables or value.startswith("(")
        ):  # the search's own are so named
            return own
        case "name", _ if own and declaration and declaration.kind not in ("draw", "smooth"):
            count = len(declaration.pieces[0].indices if declaration.pieces else declaration.over)
            if (shape, len(args)) == (declaration.shape, count) and not any(
                p.body.random for p in declaration.pieces
            ):
                terms.scalar(*args)
                return own
        case "apply", [x] if (
            own and declaration and declaration.kind == "smooth" and x.shape == declaration.shape
        ):
            size, order = x.shape[0], value[1]
            if order in range(3 if size != 1 else 20) and shape == (
                size if order else 1,
                size if order == 2 else 1,
            ):
                return own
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
