"""A term as text, in the manner of the notation."""

from proofcheck.notation.spelling import RELATIONS
from proofcheck.notes.sampling.terms import AVERAGES, BINDERS, POINT, Term

_LEVELS = {
    **dict.fromkeys(("or", "and", *RELATIONS), 0),
    "+": 1,
    "neg": 1,
    "*": 2,
    "/": 2,
    "^": 3,
    "transpose": 3,
}


def text(whole: Term, level: int = 0) -> str:
    """In brackets, if it binds less tightly than `level`."""
    own = _text(whole)
    return f"({own})" if _LEVELS.get(whole.op, 4) < level else own


def _listed(terms: tuple[Term, ...]) -> str:
    return ", ".join(map(text, terms))


def _given(conditions: Term) -> str:
    return f" | {text(conditions)}" if conditions.args else ""


def _text(whole: Term) -> str:
    op, name, args = whole.op, whole.name, whole.args
    match op:
        case "number":
            return name
        case "letter":
            return f"{name}[{_listed(args)}]" if args else name
        case "call":
            return f"{text(args[0])}({_listed(args[1:])})"
        case "+":
            rest = (
                f" - {text(arg.args[0], 2)}" if arg.op == "neg" else f" + {text(arg, 2)}" for arg in args[1:]
            )
            return text(args[0], 1) + "".join(rest)
        case "neg":
            return f"-{text(args[0], 2)}"
        case "*":
            return " * ".join(text(arg, 2 + (arg.op == "/" and k > 0)) for k, arg in enumerate(args))
        case "/" | "^":
            return (
                text(args[0], 2 if op == "/" else 4)
                + (" / " if op == "/" else "^")
                + text(args[1], 4 - (op == "/"))
            )
        case "transpose":
            return f"{text(args[0], 4)}^T"
        case "norm":
            return f"||{text(args[0])}||" + ("" if args[1].name == "2" else f"_{text(args[1], 4)}")
        case "function" if not args:
            return name
        case "unknown" if name == "unread":
            return f"«{' '.join(whole.span.text.split()) or '…'}»"
        case "list":
            return _listed(args)
        case "slot":
            return " = ".join(map(text, args))
        case "range":
            return "..".join(text(arg, 2) for arg in args)
        case "interval":
            return f"[{_listed(args)}]"
        case "in" | "occurs" | "scaled" | "solution" | "below" | "above":
            return text(args[0])
        case "derivative":
            return f"derivative({text(args[0])}, {text(args[1])})" + (
                f"({text(args[2])})" if args[1] == POINT else ""
            )
        case "mass":
            return f"{name}{f'[{text(args[0])}]' if args[0].args else ''}({text(args[1])}{_given(args[2])})"
        case "H" | "I":
            return f"{op}({'; '.join(map(text, args[0].args))}{_given(args[1])})"
        case "KL" | "cross":
            return f"{op}({text(args[1])} || {text(args[2])})"
    if op == "sum" and args[1].op == "list" and len(args[1].args) == 1:
        return f"({text(args[2])} at {text(args[0])} = {text(args[1])})"
    if op in BINDERS:
        domain, *conditions = args[1].args if args[1].op == "where" else args[1:2]
        where = "" if domain.op == "all" else f" {'->' if op == 'limit' else 'in'} {text(domain)}"
        where += "".join(f" if {text(each)}" for each in conditions)
        return f"{'' if op == 'each' else op}({text(args[2])} for {text(args[0])}{where})"
    if op in AVERAGES:
        over = f" for {text(args[2])} ~ {name}" if args[2].args else ""
        return f"{op}[{text(args[0])}{_given(args[1])}{over}]"
    if op in _LEVELS:
        return f" {op} ".join(text(arg, 1) for arg in args)
    return f"{name or op}({_listed(args)})"
