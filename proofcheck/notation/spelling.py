"""The notation's words and signs, and the other ways in which people write them."""

import re
import unicodedata

RELATIONS = frozenset({"=", "!=", "<=", ">=", "<", ">"})
LOEWNER = frozenset({"<=_psd", ">=_psd"})
CLAIM_NAME = r"\w(?:[\w.\-/+]*\w)?['*]*"
ORDERS = RELATIONS | LOEWNER  # all that may stand between two sides
KEYWORDS = frozenset({"for", "in", "if", "and", "or", "not", "on", "by", "expect"})
_DECLARING = ("set", "integer", "real", "function", "convex", "concave", "distribution", "random", "let")
PREMISE_WORDS = frozenset({*_DECLARING, "assume", "base", "for"})  # these open a line
INTERVALS = frozenset({"[]", "[)", "(]", "()"})
BINDERS = frozenset({"sum", "prod", "min", "max", "argmin", "argmax", "sup", "inf"})
CONDITIONAL = frozenset({"H", "h", "I", "Pr", "E", "Var", "Cov", "law", "independent"})  # take a bar
LOGARITHMS = frozenset({"log", "ln", "log2", "log10"})

# Read as factors, these would turn a remark in words into a product.
PROSE = frozenset({"where", "when", "with", "since", "because", "given", "suppose", "implies", "iff", "then"})

# How many arguments each operator takes, where the number is fixed.
ARITY = {
    **dict.fromkeys(("E", "Var", "hb", "bernoulli", "uniform", "size", "trace", "rank", "frobenius"), 1),
    **dict.fromkeys((*LOGARITHMS, "exp", "sqrt", "abs", "floor", "ceil", "factorial"), 1),
    **dict.fromkeys(("KL", "TV", "Cov", "binomial"), 2),
}

# These are operators only before a bracket, so that `E` and `rank` can be names too.
OPERATORS = {
    **{name: name for name in (*ARITY, *BINDERS, *(CONDITIONAL - {"h"}), "ind", "support")},
    **{"D_KL": "KL", "DKL": "KL", "Prob": "Pr", "tr": "trace", "Tr": "trace", "binom": "binomial"},
    **{"Bernoulli": "bernoulli", "Ber": "bernoulli", "Uniform": "uniform", "Unif": "uniform"},
    **{"log_2": "log2", "log_10": "log10", "supp": "support", "h_b": "hb"},
}

# These are operators only where the claim does not declare them. Each has its numbers of arguments.
_SPECIAL = "sin cos tan sinh cosh tanh arctan sign erf Phi Gamma digamma"
_OF_ARRAYS = "transpose det identity ones diag lambda_min lambda_max"
LAWS = {"normal": 2, "exponential": 1, "gamma": 2, "beta": 2, "poisson": 1, "geometric": 1}
WORDS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys((*_SPECIAL.split(), *_OF_ARRAYS.split(), "integral"), (1,)),
    **dict.fromkeys(("dot", "gradient", "hessian", "subgaussian"), (2,)),
    **{law: (count,) for law, count in LAWS.items()},
    **{"derivative": (2, 3), "h": tuple(range(1, 10))},
}
# With these, which have signs of their own, they are the operators that finite models do not give a meaning.
ANALYTIC = frozenset({*WORDS, *LOEWNER, "norm", "space", "limit", "'", "~", "∝"})
TRAITS = ("symmetric", "diagonal", "orthogonal", "invertible", "positive definite", "positive semidefinite")
_KIND = re.compile(
    rf"(?:(?:random )?vector|(?:(?:{'|'.join(TRAITS)}) )*matrix|smooth (?:convex |concave )?function)(?= \w)"
)

_SIGNS = {
    "=": "== :=",
    "!=": "≠",
    "<=": "≤ ⩽ ≦",
    ">=": "≥ ⩾ ≧",
    "<=_psd": "⪯ ≼",
    ">=_psd": "⪰ ≽",
    "_1": "₁",
    "_2": "₂",
    "⟨": "〈",
    "⟩": "〉",
    "-": "− – ‐ ‑",
    "*": "· × ⋅ ∗ ∙ ⋆",
    "/": "÷ ∕ ⁄",
    "^": "**",
    "->": "→ ⟶ ↔ <-> --> −>",
    "~": "∼",
    "|": "∣",
    "‖": "∥ ||",
    "⊥": "⫫ ⟂ ⊥⊥ _|_",
    "..": "... …",
    "in": "∈",
    "inf": "∞",
    "and": "∧ & &&",
    "or": "∨",
    "not": "¬",
    "sum": "∑",
    "prod": "∏",
    "Pr": "ℙ",
    "ind": "𝟙",
    "0.5": "½",
    "ℝ": "ℝ",
}
SIGNS = {variant: sign for sign, variants in _SIGNS.items() for variant in variants.split()}
SIGNS |= {wide: unicodedata.normalize("NFKC", wide) for wide in "（）［］，；：｜＋－＊／＝＜＞"}

_SMALL_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma tau upsilon phi chi psi omega"
)
GREEK = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _SMALL_GREEK.split(), strict=True))
GREEK |= {letter.upper(): name.title() for letter, name in GREEK.items() if letter in "γδθλξπσυφψω"}

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
RAISED = SUPERSCRIPTS + "⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵝᵞᵟᶿᵠᵡ"
_SUBSCRIPT = re.compile(r"(?<=.)_?([₀-₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ]+)")
_MARKS = str.maketrans({"′": "'", "’": "'", "″": "''", "∗": "star", "⋆": "star", "ℓ": "ell"})
_LETTERS = str.maketrans(GREEK)


def spell(token: str) -> str:
    """The one spelling of a token: `≤` is `<=`, `θ∗` is `thetastar`, and `Xᵢ` is `X_i`."""
    if token in SIGNS:
        return SIGNS[token]
    if not token[0].isalpha() or token.isascii():
        return token
    token = _SUBSCRIPT.sub(r"_\1", token)
    return unicodedata.normalize("NFKC", token.translate(_MARKS)).translate(_LETTERS)


def opening(tokens: list[str]) -> str:
    """The words that make a line a premise, such as `let` or `symmetric matrix`, if it opens with any."""
    if not tokens:
        return ""
    if ("in" in tokens or ":" in tokens) and (kind := _KIND.match(" ".join(tokens[:8]))):
        return kind[0] if is_name(tokens[len(kind[0].split())]) else tokens[0] * (tokens[0] == "random")
    return tokens[0] if tokens[0] in PREMISE_WORDS else ""


def is_name(token: str) -> bool:
    return token[:1].isalpha() and token not in KEYWORDS
