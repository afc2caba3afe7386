"""Which terms a certificate may hold. It may come from a file, and the rules take their shape for granted."""

from collections.abc import Set
from fractions import Fraction
from functools import lru_cache

from proofcheck.core.goals import Context
from proofcheck.core.terms import BINDERS, INFINITY, ONE, ZERO, Symbol, Term, make, neg
from proofcheck.kernel.derivation.formulas import EVENTS, REMEMBERED_TERMS, is_finite, variables
from proofcheck.kernel.grounds import require

_VARIADIC = ("add", "mul", "and", "or", "tuple", "set", "union", "name", "call", "functions")
_BY_ARITY = (
    "num pi bound outcomes",
    "log exp abs floor not min max rank support free mass mean uncertainty image nonzero holds bounded",
    "div pow eq le lt in range interval entropy implies sum prod each filter argmin argmax sup inf at",
    "if expect",
)
_ARITIES = {op: arity for arity, ops in enumerate(_BY_ARITY) for op in ops.split()}
_VALUES = {"num": Fraction, "bound": int, "free": int, "bounded": int, "name": Symbol, "interval": str}
_ONLY_TOTAL = {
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
}
_DOMAINS = {"outcomes", "set", "range", "interval", "filter", "image", "support", "union", "functions"}


def require_values(visible: Set[Term | str], *terms: Term) -> None:
    together = make("tuple", *terms)  # in which no domain may stand
    require_in_scope(visible, together)
    require(not together.loose, "{} has a bound variable that is not in scope", together)


def require_in_scope(visible: Set[Term | str], term: Term) -> None:
    """A variable that is not in scope could lie in an empty domain, and then say anything."""
    require(is_well_formed(term) and not term.random, "{} is ill-formed", term)
    for each in variables(term):
        require(each in visible, "{} has the variable {}, which is not in scope", term, each)


@lru_cache(REMEMBERED_TERMS)
def is_well_formed(term: Term) -> bool:
    """A domain is never a value, an infinity is only an interval's end, and a set lists distinct numerals."""
    args = [arg for arg in term.args if not (term.op == "interval" and arg in (INFINITY, neg(INFINITY)))]
    return (
        (term.op in _VARIADIC or len(term.args) == _ARITIES.get(term.op))
        and type(term.value) is _VALUES.get(term.op, type(None))
        and (term.op != "interval" or term.value in ("[]", "[)", "(]", "()"))
        and (term.op != "set" or is_finite(term))
        and (term.op != "bounded" or term.args[0].op in ("sup", "inf"))
        and not any(value.op in _DOMAINS for value in _values_in(term))
        and all(map(is_well_formed, args))
    )


def _values_in(term: Term) -> tuple[Term, ...]:
    """The arguments that are no domains."""
    if term.op in ("free", "union", "functions"):
        return ()
    if term.op == "in":
        return term.args[:1]
    return term.args[1:] if term.op in BINDERS else term.args


def is_core(context: Context, term: Term) -> bool:
    """Whether a term's own operator is one of the core's, used as the elaborator would use it."""
    if term.op != "name":
        are_events = all(each.op in EVENTS or each in (ZERO, ONE) for each in _conditions_in(term))
        return are_events and term.op not in _ONLY_TOTAL
    if not (declared := context.declarations.get(term.value.name)):
        return False
    is_random = declared.body.random if declared.kind == "let" and declared.body else declared.member.random
    arity = len(declared.indices) + (declared.kind in ("convex", "concave"))
    return bool(term.value.random == is_random and len(term.args) == arity)


def _conditions_in(term: Term) -> tuple[Term, ...]:
    """The arguments that must be events."""
    if term.op in ("expect", "entropy", "filter"):
        return term.args[-1:]
    if term.op == "if":
        return term.args[:1]
    return term.args if term.op in ("not", "and", "or") else ()
