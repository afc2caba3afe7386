"""The field's habits with letters."""

from proofcheck.notation.tree import Call, Expr
from proofcheck.notes.formulas.shapes import BIG, PREFIXES, head, is_call, names, parts

# These name a mass function when applied, unless the text says otherwise.
MASS_LETTERS = frozenset({"p", "q", "P", "Q", "Pr"})
FUNCTION_LETTERS = frozenset({"f", "g", "h", "F", "G", "phi", "varphi", "psi", "Phi", "Psi", "ell"})
VARIABLE_LETTERS = tuple("UVWXYZ")  # a name that starts with one is of a random variable
COUNTERS = frozenset({"i", "j", "k", "l", "s", "t", "ell"})
SIZES = frozenset({"n", "m", "d", "N", "M", "K", "T"})
_BUILT_IN = BIG | PREFIXES | {"Pr", "Cov", "KL", "TV", "ind", "bernoulli", "uniform", "support", "law", "arg"}
_ALIASES = {"bbE": "E", "calH": "H", "calI": "I", "kl": "KL", "Ivec": "I"}


def is_built_in(name: str) -> bool:
    """Whether a name is never anything but an operator."""
    return name in _BUILT_IN


def quantity(shape: Expr) -> str:
    """The built-in quantity that an `apply` or a norm is, in the notation's word for it; else empty."""
    if not isinstance(shape, Call):
        return ""
    if shape.operator == "_" and is_call(shape.args[0], "norm", "abs"):
        return "TV" if _label(shape.args[1]) == "TV" else ""
    if shape.operator != "apply":
        return ""
    (name, sub, sup), inside = head(shape.args[0]), shape.args[1]
    name, label = _ALIASES.get(name, name), _label(sub)
    first = parts(inside, "|")[0]
    if label in ("KL", "kl", "TV") and name in ("D", "d", "delta", "calD", "Delta"):
        return label.upper()
    if name in ("D", "d", "calD") and not sub and not sup and is_call(first, "||"):
        return "KL"
    if name in ("h", "H") and label in ("b", "2", "bin", "B") and not is_call(inside, ",", "|"):
        of_variable = name == "H" and any(each[0].isupper() and each[0] != "P" for each in names(inside))
        return "" if of_variable else "hb"
    if name in ("I", "bbI"):
        is_event = is_call(first, "=", "!=", "<=", ">=", "<", ">", "in", "not in", "and")
        return "ind" if is_event else "I" if is_call(first, ";", ":", ",") and not sub else ""
    if name == "V" and not sub and any(each[0].isupper() for each in names(inside)):
        return "Var"
    if name == "H":
        return "" if sub else "H"
    return name if name in ("E", "Var", "Cov", "KL", "TV", "ind") else ""


def _label(sub: Expr | None) -> str:
    return "".join(names(sub)) or str(getattr(sub, "value", "")) if sub else ""


def variable_of(value: str) -> str:
    """The random variable that takes the values `x` and `x'`, or `xhat`."""
    return value[0].upper() + value[1:].rstrip("'")


def value_of(variable: str) -> str:
    return variable[0].lower() + variable[1:]


def stem(name: str) -> str:
    """The letter in `p_1`, `phat` or `p'`."""
    name = name.partition("_")[0].rstrip("'")
    for mark in ("star", "hat", "bar", "tilde", "vec", "check"):
        name = name.removesuffix(mark) or name
    return name
