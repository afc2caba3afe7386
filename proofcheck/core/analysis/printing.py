"""Normal forms and models as text in the notation."""

from fractions import Fraction

from proofcheck.core.analysis.goals import Declaration
from proofcheck.core.analysis.terms import HALF, ONE, Term, add, mul, num, opened, variable
from proofcheck.core.analysis.unrolling import RIDGES

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_NAMES = {"infinity": "inf", "top": "lambda_max"}


def show(term: Term, level: int = _SUM) -> str:
    """In brackets, if it binds less tightly than `level`."""
    own, text = _shown(term)
    return f"({text})" if own < level or (level > _SUM and text[0] == "-") else text


def _shown(term: Term) -> tuple[int, str]:
    match term:
        case Term("num", _, value):
            return _ATOM if value.denominator == 1 else _PRODUCT, str(value)
        case Term("group", (inner,)):
            return _shown(inner)
        case Term("add", parts):
            return _SUM, " + ".join(map(show, parts)).replace("+ -", "- ")
        case Term("mul", (Term("num", _, value), *rest)) if value < 0:
            return _SUM, "-" + show(mul(num(-value), *rest), _PRODUCT)
        case Term("mul", parts):
            return _PRODUCT, "*".join(show(part, _PRODUCT) for part in parts)
        case Term("pow", (Term("exp", (inner,)), exponent)):
            return _ATOM, f"exp({show(exponent * inner)})"
        case Term("pow", (base, exponent)):
            return (
                (_ATOM, f"sqrt({show(base)})")
                if exponent is HALF
                else (_POWER, f"{show(base, _ATOM)}^{show(exponent, _ATOM)}")
            )
        case Term("integral" | "sum", (_, _, low, high)):
            body = show(opened(term, variable(name := "xyzuvw"[term.height % 6])))
            ends = f"[{show(low)}, {show(high)}]" if term.op == "integral" else f"{show(low)}..{show(high)}"
            return _ATOM, f"{term.op}({body} for {name} in {ends})"
        case Term("grid", entries):
            return _ATOM, array([entry.value for entry in entries], int(term.shape[1]))
    head = term.value if term.op == "var" else _NAMES.get(term.op, term.op)
    return _ATOM, f"{head}({', '.join(map(show, term.args))})" if term.args else head


def array(entries: list[Fraction], columns: int) -> str:
    """A vector, or a matrix row by row."""
    if columns == 1:
        return f"[{', '.join(map(str, entries))}]"
    return f"[{', '.join(array(entries[i : i + columns], 1) for i in range(0, len(entries), columns))}]"


def stand_in(declaration: Declaration, coefficients: tuple[Fraction, ...]) -> str:
    """A smooth function's value at `u`."""
    width, parts = len(coefficients) // len(RIDGES), []
    names = ["u"] if declaration.shape[0] == 1 else [f"u[{i + 1}]" for i in range(width - 2)]
    for position, ridge in enumerate(RIDGES):
        weight, shift, *direction = coefficients[position * width : (position + 1) * width]
        form = add(
            *[num(a) * variable(name) for a, name in zip(direction, names, strict=True) if a], num(shift)
        )
        parts += [num(weight) * ridge(form)] if weight else []
    return show(add(*parts) * ONE)
