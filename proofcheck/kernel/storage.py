"""Certificates and exact models as versioned JSON.

Reading builds plain data and nothing else, and vouches for none of it: the kernel checks what it is given.
"""

import re
import sys
from dataclasses import fields, is_dataclass
from fractions import Fraction
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from proofcheck.core.elaborate import elaborate
from proofcheck.core.goals import Goal
from proofcheck.core.operators import apply
from proofcheck.core.scope import Scope
from proofcheck.core.terms import Term
from proofcheck.kernel.grounds import Rejected
from proofcheck.kernel.theorem import Theorem, prove
from proofcheck.notation import parse_claim, parse_expression
from proofcheck.notation.tree import Claim
from proofcheck.source import InputError

VERSION = 2  # in version 1, certificates left more for the kernel to find; models were as they are now
MAX_BINDERS = 10_000  # far more than can be nested; a term keeps a bit for each
# A record is tagged by its kind and its class's name, so that it may move between the modules of a kind.
_KINDS = {
    "theorem": "proofcheck.kernel.storage",
    "shannon": "proofcheck.kernel.shannon",
    "derivation": "proofcheck.kernel.derivation",
    "calculus": "proofcheck.kernel.calculus",
    "analysis": "proofcheck.kernel.analysis",
    "arrays": "proofcheck.core.analysis.goals",
    "core": "proofcheck.core",
    "model": "proofcheck.models.model",
}
# These would open files, or let a reader see premises that are not in force.
_HEADER = re.compile(r'^[^\w\n]*(claim|setting|import)\b\s*[\w:"“]', re.MULTILINE)


class Saved(NamedTuple):
    """What `prove` needs to make a theorem again. The goal is kept as text, which a person can check."""

    text: str
    name: str
    certificate: object
    model: Any
    known: tuple[int, ...]  # positions among the theorems saved before it


def save(theorem: Theorem) -> dict[str, Any]:
    """A theorem, after all that it rests on. Its own text is left to the report that holds it."""
    positions: dict[Theorem, int] = {}
    saved: list[Saved] = []

    def position(each: Theorem) -> int:
        if each not in positions:
            known = tuple(map(position, each.known if each.grounds.lemmas else ()))
            positions[each] = len(saved)
            saved.append(
                Saved("" if each is theorem else each.text, each.name, each.certificate, each.model, known)
            )
        return positions[each]

    position(theorem)
    return encode(tuple(saved))


def restore(stored: Any, text: str) -> Theorem:
    """Prove the step in `text` again from what `save` gave. Raises Rejected if that is no proof of it."""
    *cited, last = decode(stored)
    theorems: list[Theorem] = []
    for each in (*cited, last._replace(text=text)):
        known = [theorems[position] for position in each.known]
        theorems.append(prove(goal_of(each.text), each.certificate, each.model, known, each.name, each.text))
    return theorems[-1]


def goal_of(text: str) -> Goal:
    return elaborate(claim_of(text)).steps[0]


def claim_of(text: str) -> Claim:
    """Of some premises and then one step, in the notation."""
    if _HEADER.search(text):
        raise Rejected("a saved step stands alone, with no `claim`, `setting` or `import`")
    claim = parse_claim(text)
    if len(claim.steps) != 1:
        raise InputError(f"expected one step, but found {len(claim.steps)}", claim.span)
    if "\n" in text[claim.steps[0].formula.span.start :].rstrip():
        raise Rejected("a saved step is the whole of the last line")  # or a premise could hide part of it
    return claim


def encode(value: object) -> dict[str, Any]:
    """Terms share their parts, so each is listed once, after its arguments, and named by its position."""
    positions: dict[Term, int] = {}
    terms: list[Any] = []

    def position(term: Term) -> int:
        if term not in positions:
            terms.append([term.op, [position(arg) for arg in term.args], plain(term.value)])
            positions[term] = len(terms) - 1
        return positions[term]

    def plain(value: Any) -> Any:
        kind: Any = type(value)
        if kind is int or kind is str or kind is bool or value is None:
            return value
        if kind is tuple:
            return [plain(item) for item in value]
        if record := _record(kind):
            return {record[0]: [plain(getattr(value, name)) for name in record[1]]}
        match kind.__name__:
            case "Term":
                return {"term": position(value)}
            case "Fraction" | "fmpq" | "Real":
                return {kind.__name__: str(value)}
            case "list" | "frozenset":
                return {kind.__name__: plain(tuple(value))}
            case "dict":
                return {"dict": plain(tuple(value.items()))}
            case "ndarray":
                entries = tuple(value.ravel().tolist())
                return {"array": plain((value.dtype.kind != "O", value.shape, entries))}
        raise TypeError(f"a {kind.__name__} cannot be stored")

    return {"version": VERSION, "value": plain(value), "terms": terms}


def is_outdated(stored: Any) -> bool:
    match stored:
        case {"version": 1, "value": {"model.Model": _}}:
            return False
    return isinstance(stored, dict) and stored.get("version") == 1


def decode(stored: Any) -> Any:
    if is_outdated(stored):
        raise InputError(
            "this certificate is in version 1 of the stored format: "
            "`proofcheck verify OLD.json --save NEW.json` proves its step again"
        )
    if not isinstance(stored, dict) or stored.get("version") not in (1, VERSION):
        raise InputError(f"expected a certificate or a model in version {VERSION} of the stored format")
    terms: list[Term] = []
    try:
        for op, args, value in stored["terms"]:
            terms.append(_term(op, tuple(terms[arg] for arg in args), _built(value, terms)))
        return _built(stored["value"], terms)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"the stored certificate or model is damaged: {error}") from error


def _term(op: str, args: tuple[Term, ...], value: Any) -> Term:
    # Equal terms are one object, so a numeral that held the int 3 would stand for 3 in every later claim.
    if op == "num" and type(value) is not Fraction:
        raise ValueError(f"the numeral {value} is no fraction")
    if op == "bound" and value > MAX_BINDERS:
        raise ValueError(f"no term lies under {value} binders")
    return Term(op, args, value)


def _built(data: Any, terms: list[Term]) -> Any:
    if isinstance(data, int | str | None):
        return data
    if isinstance(data, list):
        return tuple(_built(item, terms) for item in data)
    if not isinstance(data, dict):
        raise ValueError(f"{data} is not an exact number")
    [(tag, content)] = data.items()
    content = _built(content, terms)
    match tag:
        case "term":
            return terms[content]
        case "Fraction":
            return Fraction(*map(int, content.split("/")))
        case "fmpq":
            from flint import fmpq

            return fmpq(*map(int, content.split("/")))
        case "Real":
            return _real(content)
        case "list":
            return list(content)
        case "frozenset":
            return frozenset(content)
        case "dict":
            return dict(content)
        case "array":
            import numpy as np

            integers, shape, entries = content
            return np.array(entries, np.int64 if integers else object).reshape(shape)
    return _class(tag)(*content)


def _real(text: str) -> Any:
    """Worked out afresh from its formula, since exact arithmetic trusts a number's normal form."""
    from proofcheck.kernel.counterexample import constant

    return constant(Scope({}, apply, None, {}).number(parse_expression(text)))


@cache
def _record(kind: Any) -> tuple[str, tuple[str, ...]] | None:
    """The tag and the fields of a dataclass or a named tuple. Trailing fields of no meaning are left out."""
    home = next((name for name, module in _KINDS.items() if kind.__module__.startswith(module)), None)
    tag = f"{home}.{kind.__name__}"
    if home and is_dataclass(kind):
        return tag, tuple(field.name for field in fields(kind) if field.repr)
    return (tag, kind._fields) if home and hasattr(kind, "_fields") else None


@cache
def _class(tag: str) -> Any:
    home, name = tag.split(".")
    package = import_module(_KINDS[home]).__name__
    for module in [module for path, module in sys.modules.items() if path.startswith(package)]:
        kind = getattr(module, name, None)
        if isinstance(kind, type) and (record := _record(kind)) and record[0] == tag:
            return kind
    raise ValueError(f"there is no {tag}")
