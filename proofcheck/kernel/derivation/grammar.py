"""Which terms a certificate may hold. It may come from a file, and the rules take their shape for granted."""

from fractions import Fraction
from functools import lru_cache

from proofcheck.core.goals import Context
from proofcheck.core.terms import INFINITY, ONE, ZERO, Symbol, Term, neg
from proofcheck.kernel.derivation.formulas import EVENTS, REMEMBERED_TERMS, is_finite

_VARIADIC = ("add", "mul", "and", "or", "tuple", "set", "union", "name", "call", "functions")
_BY_ARITY = (
    "num pi bound outcomes",
    "log exp abs floor not min max rank support free mass mean uncertainty image nonzero holds bounded",
    "div pow eq le lt in range interval entropy implies sum prod each filter argmin argmax sup inf at",
    "if expect",
)
_ARITIES = {op: arity for arity, ops in enumerate(_BY_ARITY) for op in ops.split()}
_VALUES = {"num": Fraction, "bound": int, "free": int, "bounded": int, "name": Symbol, "interval": str}
_ONLY_TOTAL = (
    "outcomes",
    "free",
    "mass",
    "mean",
    "uncertainty",
    "image",
    "nonzero",
    "holds",
    "bounded",
    "implies",
)


@lru_cache(REMEMBERED_TERMS)
def is_well_formed(term: Term) -> bool:
    """An infinity is only ever an end of an interval, and a listed set holds distinct numerals."""
    args = [arg for arg in term.args if not (term.op == "interval" and arg in (INFINITY, neg(INFINITY)))]
    return (
        (term.op in _VARIADIC or len(term.args) == _ARITIES.get(term.op))
        and type(term.value) is _VALUES.get(term.op, type(None))
        and (term.op != "interval" or term.value in ("[]", "[)", "(]", "()"))
        and (term.op != "set" or is_finite(term))
        and all(map(is_well_formed, args))
    )


def is_core(context: Context, term: Term) -> bool:
    """Whether a term's own operator is one of the core's, used as the elaborator would use it."""
    if term.op != "name":
        events = {
            "if": term.args[:1],
            "expect": term.args[2:],
            "entropy": term.args[1:],
            "filter": term.args[1:],
        }
        conditions = term.args if term.op in ("not", "and", "or") else events.get(term.op, ())
        return term.op not in _ONLY_TOTAL and all(
            each.op in EVENTS or each in (ZERO, ONE) for each in conditions
        )
    if not (declared := context.declarations.get(term.value.name)):
        return False
    is_random = declared.body.random if declared.kind == "let" and declared.body else declared.member.random
    arity = len(declared.indices) + (declared.kind in ("convex", "concave"))
    return bool(term.value.random == is_random and len(term.args) == arity)
