"""A tree as LaTeX for maths mode, with the commands of amsmath and amssymb."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import TypeGuard

from proofcheck.notation.spelling import BINDERS, GREEK, INTERVALS
from proofcheck.notation.text import FUNCTION_NAMES, LEVELS, Level, decimal, primed
from proofcheck.notation.traversal import children
from proofcheck.notation.tree import (
    Assume,
    Base,
    Call,
    Claim,
    Comprehension,
    Declare,
    Define,
    Draw,
    Expr,
    Generator,
    Index,
    Loop,
    Name,
    Node,
    Number,
    Step,
)

_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "->": r"\to", "and": r"\land", "or": r"\lor"}
_SIGNS |= {"<=_psd": r"\preceq", ">=_psd": r"\succeq"}
_SYMBOLS = {name: "\\" + name for name in (*GREEK.values(), "ell") if name != "omicron"} | {"inf": r"\infty"}
_HEADS = {
    **{name: "\\" + name for name in ("log", "ln", "exp", "Pr", "sum", "prod", "min", "max", "sup", "inf")},
    **{
        "H": "H",
        "I": "I",
        "E": r"\mathbb{E}",
        "hb": "h_b",
        "ind": r"\mathbf{1}",
        "trace": r"\operatorname{tr}",
    },
    **{"KL": r"D_{\mathrm{KL}}", "log2": r"\log_2", "log10": r"\log_{10}"},
    **{name: "\\" + name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "arctan", "det")},
    **{"Phi": r"\Phi", "Gamma": r"\Gamma", "h": "h", "normal": r"\mathcal{N}"},
    **{"lambda_min": r"\lambda_{\min}", "lambda_max": r"\lambda_{\max}"},
    **{"argmin": r"\operatorname*{argmin}", "argmax": r"\operatorname*{argmax}"},
}
_FENCES = {
    "abs": (r"\lvert ", r" \rvert"),
    "size": (r"\lvert ", r" \rvert"),
    "floor": (r"\lfloor ", r" \rfloor"),
    "ceil": (r"\lceil ", r" \rceil"),
    "set": (r"\{", r"\}"),
    "tuple": ("(", ")"),
    "dot": (r"\langle ", r" \rangle"),
    **{kind: (kind[0], kind[1]) for kind in INTERVALS},
}
_TALL = re.compile(r"\\(?:frac|sum|prod|binom|int)(?![a-z])")
_ACCENTED = re.compile("(.+)(hat|bar|tilde)")
_NAME = re.compile(r"(.+?)(?:_([^\W_]+?))?(star)?('*)")


def to_latex(node: Node) -> str:
    """Of a claim, only the chain is printed: its premises belong in the prose around it."""
    match node:
        case Number() | Name() | Index() | Call() | Comprehension():
            return _expression(node)
        case Generator():
            return _generator(node)
        case Declare(kind, targets, domain, over):
            return rf"\text{{{kind} }} {_list(targets)}{_membership(domain, kind)}{_for(over)}"
        case Draw(targets, law, over):
            return rf"{_list(targets)} \sim {_expression(law)}{_for(over)}"
        case Define(_, target, Call("∝", (weight,)), over):
            return rf"{_expression(target)} \propto {_expression(weight)}{_for(over)}"
        case Define(_, target, body, over):
            return f"{_expression(target)} := {_expression(body)}{_for(over)}"
        case Assume(condition, over):
            return _expression(condition) + _for(over)
        case Base(base):
            return rf"\log = \log_{{{_expression(base)}}}"
        case Loop(generator, body):
            return rf"\text{{for }} {_generator(generator)} \colon " + r";\ ".join(map(to_latex, body))
        case Step(formula):
            return _expression(formula)
        case Claim(steps=(step,), over=over):
            return to_latex(step) + _for(over)
        case Claim(steps=steps, over=over):
            rows = [f"&{_sign(s.formula.operator)} {_expression(s.formula.args[1])}" for s in steps]
            chain = _expression(steps[0].formula.args[0]) + " " + " \\\\\n".join(rows)
            return f"\\begin{{aligned}}\n{chain}{_for(over)}\n\\end{{aligned}}"
    raise TypeError(f"not a node of the notation: {node!r}")


def _sign(operator: str) -> str:
    return _SIGNS.get(operator, operator)


def _name(name: str) -> str:
    match = _NAME.fullmatch(name)
    stem, subscript, star, primes = match.groups() if match else (name, "", "", "")
    return _word(stem) + primes + (f"_{{{_word(subscript)}}}" if subscript else "") + ("^{*}" if star else "")


def _word(word: str) -> str:
    if word in _SYMBOLS or len(word) == 1 or word.isdigit():
        return _SYMBOLS.get(word, word)
    if re.fullmatch("cal[A-Z]", word):
        return rf"\mathcal{{{word[-1]}}}"
    if (accented := _ACCENTED.fullmatch(word)) and (len(accented[1]) == 1 or accented[1] in _SYMBOLS):
        return f"\\{accented[2]}{{{_word(accented[1])}}}"
    return r"\mathit{" + word.replace("_", r"\_") + "}"


def _number(value: Fraction) -> str:
    digits, _, exponent = (decimal(value) or "").partition("e")
    if not digits:
        return rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
    return f"0.{digits.zfill(-int(exponent))}" if exponent else digits


def _fenced(inside: str, opening: str = "(", closing: str = ")") -> str:
    if _TALL.search(inside):
        return rf"\left{opening}{inside}\right{closing.lstrip()}"
    return opening + inside + closing


def _list(items: Iterable[Expr], separator: str = ", ", level: Level = Level.CHAIN) -> str:
    return separator.join([_expression(item, level) for item in items])


def _level(node: Expr) -> Level:
    match node:
        case Call(operator, (Comprehension(),)) if operator in BINDERS:
            return Level.NEGATION  # it reaches to the end of its term
        case Call("integral" | "limit" | "derivative" | "gradient" | "hessian"):
            return Level.NEGATION
        case Call("/" | "factorial" | "transpose"):
            return Level.POWER
        case Call(operator):
            return LEVELS.get(operator, Level.ATOM)
    return Level.ATOM


def _expression(node: Expr, level: Level = Level.CHAIN) -> str:
    """In brackets, if it binds less tightly than `level`."""
    match node:
        case Number(value):
            text = _number(value)
        case Name(name):
            text = _name(name)
        case Index(Name(name), indices) if name in FUNCTION_NAMES:
            text = _name(name) + _fenced(_list(indices))
        case Index(Name()):
            text = _subscripted(node)
        case Index(base, indices):
            stem = _subscripted(base) if isinstance(base, Index) else _expression(base, Level.ATOM)
            text = stem + _fenced(_list(indices))
        case Comprehension(body, over):
            text = f"{_fenced(_expression(body))}_{{{_generators(over)}}}"
        case Call(operator):
            text = _infix(node) if operator in LEVELS else _call(node)
    return _fenced(text) if _level(node) < level else text


def _subscripted(member: Index) -> str:
    base, indices = member.base, member.indices
    while isinstance(base, Index):
        indices = base.indices + indices
        base = base.base
    stem = _expression(base, Level.ATOM)
    stem = f"{{{stem}}}" if "_{" in stem else stem
    return f"{stem}_{{{','.join(map(_index, indices))}}}"


def _index(index: Expr) -> str:
    if _is_call(index, ".."):
        return _list(index.args, ":")
    return _expression(index)


def _infix(node: Call) -> str:
    operator, args = node.operator, node.args
    match operator:
        case "+":
            return _sum(args)
        case "neg":
            return "-" + _term(args[0])
        case "*":
            return _expression(args[0], Level.POWER) + "".join(map(_times, args, args[1:]))
        case "/":
            return rf"\frac{{{_expression(args[0])}}}{{{_expression(args[1])}}}"
        case "^":
            return _power(*args)
        case "..":
            is_plain = isinstance(args[0], Number) and isinstance(args[1], Name)
            return r"\{" + _list(args, r", \dots, ") + r"\}" if is_plain else f"[{_list(args, ':')}]"
        case "not":
            return r"\lnot " + _expression(args[0], Level.ATOM)
        case "in":
            return _expression(args[0]) + _membership(args[1])
        case "functions":
            return r" \to ".join(map(_domain, args))
        case "and" | "or":
            return _list(args, f" {_sign(operator)} ", Level(LEVELS[operator] + 1))
    return _list(args, f" {_sign(operator)} ", Level.SUM)


def _term(term: Expr) -> str:
    return _expression(term, Level.NEGATION if _is_call(term, *BINDERS) else Level.PRODUCT)


def _sum(terms: tuple[Expr, ...]) -> str:
    """From the right, since a sum would seem to reach over later terms that have its counter's letter."""
    pieces, later = [], set[str]()
    for term in reversed(terms):
        sign, size = (" - ", term.args[0]) if _is_call(term, "neg") else (" + ", term)
        pieces.append(sign + (_fenced(_term(size)) if later & _open_counters(size) else _term(size)))
        later |= _free_names(size)
    text = "".join(reversed(pieces))
    return "-" + text.removeprefix(" - ") if text.startswith(" - ") else text.removeprefix(" + ")


def _open_counters(term: Expr) -> set[str]:
    match term:
        case Call(operator, (Comprehension(body, over),)) if operator in BINDERS:
            return {generator.name for generator in over} | _open_counters(body)
    return set()


def _free_names(node: Node) -> set[str]:
    if isinstance(node, Name):
        return {node.name}
    if not isinstance(node, Comprehension):
        return set[str]().union(*map(_free_names, children(node)))
    free = _free_names(node.body)
    for generator in reversed(node.over):
        free |= _free_names(generator.condition) if generator.condition else set()
        free = free - {generator.name} | _free_names(generator.domain)
    return free


def _power(base: Expr, exponent: Expr) -> str:
    text = _expression(base, Level.ATOM)
    has_superscript = text.endswith("^{*}") or "^{*}_" in text or "'_" in text
    looks_like_slice = isinstance(base, Index) and text.endswith("}") and not isinstance(exponent, Number)
    return f"{_fenced(text) if has_superscript or looks_like_slice else text}^{{{_expression(exponent)}}}"


def _is_call(node: Expr, *operators: str) -> TypeGuard[Call]:
    return isinstance(node, Call) and node.operator in operators


def _times(before: Expr, factor: Expr) -> str:
    text = _expression(factor, Level.POWER)
    needs_dot = not isinstance(before, Number) or text[0].isdigit() or text.startswith(r"\frac")
    return (r" \cdot " if needs_dot else " ") + text


def _call(node: Call) -> str:
    operator, args = node.operator, node.args
    if operator in _FENCES:
        return _fenced(_list(args), *_FENCES[operator])
    head = _HEADS.get(operator, rf"\operatorname{{{operator}}}")
    match operator, args:
        case _, (Comprehension(body, over),) if operator in BINDERS:
            return f"{head}{_bounds(over)} {_term(body)}"
        case "sqrt", _:
            return rf"\sqrt{{{_list(args)}}}"
        case "binomial", _:
            return rf"\binom{{{_list(args, '}{')}}}"
        case "factorial", _:
            return _expression(args[0], Level.ATOM) + "!"
        case "frobenius", _:
            return _fenced(_list(args), r"\lVert ", r" \rVert") + "_F"
        case "norm", (inner, *which):
            subscript = f"_{{{_list(which)}}}" if which else ""
            return _fenced(_expression(inner), r"\lVert ", r" \rVert") + subscript
        case "transpose", (inner,):
            return _expression(inner, Level.ATOM) + r"^{\top}"
        case "space", _:
            return r"\mathbb{R}^{" + _list(args, r" \times ") + "}"
        case "identity", _:
            return f"I_{{{_list(args)}}}"
        case "'", _:
            name, indices = primed(node)
            return _name(name) + _fenced(_list(indices))
        case "derivative", (body, x, *order):
            power = f"^{{{_list(order)}}}" if order else ""
            return rf"\frac{{\partial{power}}}{{\partial {_expression(x)}{power}}} {_term(body)}"
        case "gradient" | "hessian", (body, x):
            return rf"\nabla{'^2' * (operator == 'hessian')}_{{{_expression(x)}}} {_term(body)}"
        case "limit", (Comprehension(body, (Generator(name, Call(_, point)),)),):
            return rf"\lim_{{{_name(name)} \to {_list(point)}}} {_term(body)}"
        case "integral", (Comprehension(body, (Generator(name, Call(_, (low, high)), None),)),):
            ends = f"_{{{_expression(low)}}}^{{{_expression(high)}}}"
            return rf"\int{ends} {_term(body)} \, d{_name(name)}"
        case "E", (Comprehension(body, over),):
            return f"{head}_{{{_generators(over)}}}" + _fenced(_expression(body), "[", "]")
        case "I", _:
            inside = "; ".join(map(_group, args))
        case "KL", _:
            inside = _list(args, r" \,\|\, ")
        case _:
            inside = _list(args)
    if node.given:
        inside += r" \mid " + _list(node.given)
    return head + (_fenced(inside, "[", "]") if operator in ("E", "Var", "Cov", "ind") else _fenced(inside))


def _group(group: Expr) -> str:
    if _is_call(group, "tuple") and len(group.args) > 1:
        return _list(group.args)
    return _expression(group)


def _bounds(over: tuple[Generator, ...]) -> str:
    match over:
        case (Generator(name, Call("..", (low, high)), None),):
            return f"_{{{_name(name)}={_expression(low)}}}^{{{_expression(high)}}}"
    return f"_{{{_generators(over)}}}"


def _generators(over: tuple[Generator, ...]) -> str:
    """After a condition, or before a letter that comes again, a comma would read as "and"."""
    repeats = len({generator.name for generator in over}) < len(over)
    separator = r";\ " if repeats or any(generator.condition for generator in over[:-1]) else ", "
    return separator.join(map(_generator, over))


def _domain(domain: Expr) -> str:
    if _is_call(domain, "tuple"):
        return _list(domain.args, r" \times ")
    return _expression(domain)


def _membership(domain: Expr | None, kind: str = "") -> str:
    if domain is None:
        return ""
    if _is_call(domain, "~"):
        return r" \sim " + _list(domain.args)
    if _is_call(domain, "functions"):
        return r" \colon " + _expression(domain)
    return (r" \text{ on } " if kind in ("distribution", "convex", "concave") else r" \in ") + _domain(domain)


def _generator(generator: Generator) -> str:
    condition = f" : {_expression(generator.condition)}" if generator.condition else ""
    return _name(generator.name) + _membership(generator.domain) + condition


def _for(over: tuple[Generator, ...]) -> str:
    return r" \quad \forall " + ", ".join(map(_generator, over)) if over else ""
