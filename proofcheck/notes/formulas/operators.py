"""Recognises the field's usual letters and operators: `p` for a mass, `D(p || q)` for a divergence."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from proofcheck.notation.tree import Call, Expr, Number
from proofcheck.notes.formulas.shapes import (
    BIG,
    COMPARISONS,
    LAWS,
    PREFIXES,
    Head,
    head,
    is_call,
    names,
    parts,
)

# These name a mass function when applied, unless the text says otherwise.
MASS_LETTERS = frozenset({"p", "q", "P", "Q", "Pr"})
FUNCTION_LETTERS = frozenset({"f", "g", "h", "F", "G", "phi", "varphi", "psi", "Phi", "Psi", "ell"})
VARIABLE_LETTERS = tuple("UVWXYZ")  # a name that starts with one is of a random variable
COUNTERS = frozenset({"i", "j", "k", "l", "s", "t", "ell"})
ASYMPTOTIC = frozenset({"O", "o", "calO", "Theta", "Omega", "Otilde"})  # when applied
_BUILT_IN = BIG | PREFIXES | LAWS | {"Pr", "Cov", "KL", "TV", "ind", "support", "arg"}
_ALIASES = {"bbE": "E", "calH": "H", "calI": "I", "kl": "KL", "Ivec": "I"}


def is_built_in(name: str) -> bool:
    """Whether a name is never anything but an operator."""
    return name in _BUILT_IN


def quantity(shape: Expr) -> str:
    """The built-in quantity that an `apply` or a norm is, in the notation's word for it; else empty."""
    match shape:
        case Call("apply", (target, inside)):
            return _applied_quantity(head(target), inside)
        case Call("_", (Call("norm" | "abs"), sub)) if _label(sub) == "TV":
            return "TV"
    return ""


def _applied_quantity(target: Head, inside: Expr) -> str:
    name, sub, sup = _ALIASES.get(target.name, target.name), target.sub, target.sup
    match name:
        case "E" | "Var" | "Cov" | "KL" | "TV" | "ind":
            return name
        case "D" | "d" | "calD" | "delta" | "Delta" if _label(sub) in ("KL", "kl", "TV"):
            return _label(sub).upper()
        case "D" | "d" | "calD" if not (sub or sup) and is_call(parts(inside, "|")[0], "||"):
            return "KL"
        case "h" | "H" if _label(sub) in ("b", "2", "bin", "B") and not is_call(inside, ",", "|"):
            is_of_variable = name == "H" and any(
                each[0].isupper() and each[0] != "P" for each in names(inside)
            )
            return "" if is_of_variable else "hb"
        case "H" if not sub:
            return "H"
        case "I" | "bbI" if is_call(parts(inside, "|")[0], *COMPARISONS, "and"):
            return "ind"
        case "I" | "bbI" if not sub and is_call(parts(inside, "|")[0], ";", ":", ","):
            return "I"
        case "V" if not (sub or sup) and any(each[0].isupper() for each in names(inside)):
            return "Var"
    return ""


def _label(sub: Expr | None) -> str:
    if isinstance(sub, Number):
        return str(sub.value)
    return "".join(names(sub)) if sub else ""


def variable_of(value: str) -> str:
    """The random variable that takes the values `x` and `x'`, or `xhat`."""
    return value[0].upper() + value[1:].rstrip("'")


def value_of(variable: str) -> str:
    return variable[0].lower() + variable[1:]


@lru_cache(maxsize=1024)
def stem(name: str) -> str:
    """The letter in `p_1`, `phat` or `p'`."""
    name = name.partition("_")[0].rstrip("'")
    for mark in ("star", "hat", "bar", "tilde", "vec", "check"):
        name = name.removesuffix(mark) or name
    return name


def surely_varying(means: Iterable[Iterable[str]]) -> set[str]:
    """Given the letters of each mean, where all of them stand outside a mean too.

    Nobody takes several means of a constant `x`, so outside them it has lost its own.
    """
    counts = Counter(name for letters in means for name in set(letters))
    return {name for name, count in counts.items() if count > 1 and stem(name).upper() in VARIABLE_LETTERS}
