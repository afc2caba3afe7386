"""The small changes by which a side may differ from the one that was meant."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from proofcheck.notes.formulas.operators import stem
from proofcheck.notes.sampling.terms import (
    AVERAGES,
    BINDERS,
    EMPTY,
    ONE,
    POINT,
    TWO,
    Term,
    free_letters,
    letter,
    minus,
    number,
    term,
)
from proofcheck.notes.slips.losses import Losses
from proofcheck.source import NOWHERE, Span
from proofcheck.teaching.patches import sign_of

MAX_JOINED = 5  # terms or factors, between any two of which the sign may be wrong

_OPPOSITES = {
    "max": "min",
    "min": "max",
    "argmax": "argmin",
    "argmin": "argmax",
    "sum": "prod",
    "prod": "sum",
}
_DOMAINS = ("range", "interval", "in", "all")
_HALF = term("/", ONE, TWO)


class Edit(NamedTuple):
    kind: str
    old: Term
    new: Term
    span: Span = NOWHERE  # of the author's text, where `text` can be put in its place
    text: str = ""


class Editor:
    """Letters are exchanged only for others of the same step."""

    def __init__(self, whole: Term, is_loose: bool, matrices: Collection[str]) -> None:
        self._is_loose = is_loose
        self._heads = {each.args[0].name: each.args[0] for each in whole.all("call")}
        scripts = {node for each in whole.all("letter") for arg in each.args for node in arg.all("letter")}
        ends = {node for each in whole.all("range") for node in each.all("letter")}
        bound = {node for each in whole.all(*BINDERS) for node in each.args[0].args if node.op == "letter"}
        self._indices = {
            each.name: each for each in whole.all("letter") if each in scripts | ends and not each.args
        }
        self._indices |= {each.name: each for each in bound if not each.args}
        self._indices = {
            name: each for name, each in self._indices.items() if len(stem(name)) == 1 or each in bound
        }
        self._bound = {each.name for each in bound}
        self._ends = {each.name for each in ends} - self._bound  # sizes, which are not mistaken for counters
        self._letters = {(each.name, bool(each.args)): each for each in _operands(whole)}
        self._conditions = list(dict.fromkeys(c for each in whole.nodes() for c in _given(each)))
        self._laws = dict.fromkeys((each.name, each.args[0]) for each in whole.all("mass"))
        self._complements = set(whole.all("not"))
        self._matrices = matrices
        self._has_arrays = bool(matrices or whole.all("transpose"))

    def edits(self, side: Term) -> Iterator[tuple[Term, Edit]]:
        """Each edited side, with its edit."""
        return _everywhere(side, "side", self._here)

    def completions(
        self, side: Term, others: Sequence[Term], *, is_later: bool
    ) -> Iterator[tuple[Term, Edit]]:
        """The same for what it may have lost, which the `others` beside it have."""
        losses = Losses(side, others, is_later=is_later, has_arrays=self._has_arrays)

        def restored(old: Term, place: str) -> Iterator[Edit]:
            if old.op not in ("list", "slot", *_DOMAINS):
                yield from (Edit(kind, old, new) for kind, new in losses.restored(old, place))

        yield from _everywhere(side, "side", restored)

    def _here(self, old: Term, place: str) -> Iterator[Edit]:
        written = old.span.text
        if old.op == "number":
            yield from _numbers(old, place)
        elif old.op == "letter":
            yield from self._letter(old, place)
        elif old.op == "neg":
            yield Edit(
                "sign", old, old.args[0], sign_of(old.span, is_negative=True), "+" if place == "+" else ""
            )
        elif old.op == "/":
            yield Edit("fraction", old, old.over(old.args[::-1]))
            yield from _dropped("constant", old, 0) if old.args[1].op == "number" else ()
        elif old.op == "^":
            yield from _dropped("exponent", old, 0) if not old.args[1].letters else ()
        elif old.op == "function" and len(old.args) == 1 and old.args[0].name == old.name:
            yield from _dropped("function", old, 0)
        elif old.op == "*":
            yield from self._factors(old)
        elif old.op in _OPPOSITES:
            yield Edit("operator", old, Term(_OPPOSITES[old.op], old.args))
        elif old.op == "mass":
            others = (Term("mass", [own, *old.args[1:]], name) for name, own in self._laws)
            yield from (Edit("letter", old, new) for new in others if new.name.lower() != old.name.lower())
        elif old.op == "transpose":
            yield from _dropped("transpose", old, 0)
        elif old.op == "not":
            yield from _dropped("complement", old, 0)
        elif old.op == "occurs" and term("not", old) in self._complements:
            yield Edit("complement", old, term("not", old), old.span, f"{written}^c")
        yield from _exchanged(old)
        if place == "side" and old.op == "*":
            yield Edit("fraction", old, term("/", ONE, old))
        if old.op in BINDERS:
            yield from self._rebound(old)
        yield from self._conditioned(old)
        if place in ("index", "end") and old.op == "letter":
            for shifted, sign in ((term("+", old, ONE), "+"), (minus(old, ONE), "-")):
                yield Edit("index", old, shifted, old.span, f"{{{written}{sign}1}}")
        if place in ("index", "end") and old.op == "+" and old.args[-1] in (ONE, term("neg", ONE)):
            yield from _dropped("index", old, 0) if len(old.args) == 2 else ()
        if place in ("index", "end", "head", "slot", "value") or old.op in ("list", "slot", *_DOMAINS):
            return
        if old.op != "neg" and place in ("+", "side", "power", "argument"):
            yield Edit("sign", old, term("neg", old), *_negated(old, place))
        if old.op not in ("neg", "number") and place in ("+", "side", "neg", "argument"):
            yield Edit("constant", old, term("*", TWO, old))
            yield Edit("constant", old, term("*", _HALF, old))
        if old.op in ("letter", "+", "norm", "call", "function", "E", "entry") and place != "^":
            yield Edit(
                "exponent",
                old,
                term("^", old, TWO),
                *((old.span, f"{written}^2") if old.op == "letter" else ()),
            )
        if old.op == "letter" and old.name in self._matrices and place == "*":
            yield Edit("exponent", old, term("^", old, number(-1)), old.span, f"{written}^{{-1}}")
        if place in ("argument", "/", "power") and old.op == "+" and old.args[-1] in (ONE, term("neg", ONE)):
            yield Edit("constant", old, old.over(old.args[:-1]))
        elif place in ("argument", "/", "power") and old.op in ("letter", "+"):
            yield from (Edit("constant", old, each) for each in (term("+", old, ONE), minus(old, ONE)))
        if self._has_arrays and old.op == "letter" and place == "*":
            yield Edit("transpose", old, term("transpose", old), old.span, rf"{written}^\top")

    def _letter(self, old: Term, place: str) -> Iterator[Edit]:
        if place in ("index", "end", "value"):
            found = [
                each for name, each in self._indices.items() if place != "end" or name not in self._bound
            ]
            others = [
                each
                for each in found
                if not old.args and (each.name in self._ends) == (old.name in self._ends)
            ]
        elif place == "head":
            others = list(self._heads.values())
        else:
            others = [each for (_, is_indexed), each in self._letters.items() if is_indexed == bool(old.args)]
        for other in others:
            if _core(other.name) != _core(old.name) and other != POINT:
                new = Term("letter", old.args, other.name, bold=other.bold)
                is_whole = not (old.args or other.args) and other.span.text
                kind = "index" if place in ("index", "end", "value") else "letter"
                yield Edit(kind, old, new, *((old.span, other.span.text) if is_whole else ()))
        if len(old.args) == 2 and old.args[0] != old.args[1]:
            yield Edit("index", old, old.over(old.args[::-1]))

    def _rebound(self, old: Term) -> Iterator[Edit]:
        match old.args[0].args:
            case [Term(op="letter", args=()) as own] if old.op != "each":
                for name in sorted(self._bound & free_letters(old.args[2]) - {own.name}):
                    yield Edit(
                        "index", old, old.over([term("list", letter(name)), *old.args[1:]]), own.span, name
                    )

    def _factors(self, old: Term) -> Iterator[Edit]:
        for k, factor in enumerate(old.args):
            if not factor.letters:
                yield Edit("constant", old, old.over([*old.args[:k], *old.args[k + 1 :]]), factor.span)
            elif self._has_arrays and k:
                yield Edit(
                    "order", old, old.over([*old.args[: k - 1], factor, old.args[k - 1], *old.args[k + 1 :]])
                )

    def _conditioned(self, old: Term) -> Iterator[Edit]:
        position = 2 if old.op == "mass" else 1
        if old.op not in ("mass", "H", "I", *AVERAGES):
            return
        given = old.args[position].args
        options = [
            (*given, each)
            for each in self._conditions
            if each.letters.isdisjoint(old.args[position].letters) and each not in old.nodes()
        ]
        options += [(*given[:k], *given[k + 1 :]) for k in range(len(given)) if self._is_loose]
        for conditions in options:
            new = old.over([*old.args[:position], Term("list", conditions), *old.args[position + 1 :]])
            yield Edit("condition", old, new)


def _everywhere(
    side: Term, place: str, here: Callable[[Term, str], Iterator[Edit]]
) -> Iterator[tuple[Term, Edit]]:
    """`place` is the operator above, or as `_place` says."""
    for edit in here(side, place):
        yield edit.new, edit
    for k, arg in enumerate(side.args):
        if (inner := _place(side, k, place)) is not None:
            for new, edit in _everywhere(arg, inner, here):
                yield side.over([*side.args[:k], new, *side.args[k + 1 :]]), edit


def _exchanged(old: Term) -> Iterator[Edit]:
    """Two things that have changed places, or a plus and a product."""
    match old:
        case Term(op="mass", args=(parameters, outcomes, given)) if given.args and outcomes.args:
            swapped = term("list", given.args[0]), Term("list", [*outcomes.args, *given.args[1:]])
            yield Edit("order", old, old.over([parameters, *swapped]))
            yield Edit(
                "condition", old, old.over([parameters, Term("list", outcomes.args + given.args), EMPTY])
            )
        case Term(op="H", args=(Term(args=(variables,)), given)) if given.args:
            yield Edit("order", old, old.over([term("list", given), variables]))
        case Term(op="KL" | "cross", args=(points, first, second)):
            yield Edit("order", old, old.over([points, second, first]))
        case Term(op="call", args=(own, first, second)):
            yield Edit("order", old, old.over([own, second, first]))
        case Term(op="neg", args=(Term(op="function", args=(inner,)) as outer,)):
            yield Edit("sign", old, outer.over([term("neg", inner)]))
        case Term(op="+" | "*", args=args) if len(args) < MAX_JOINED:
            for k, pair in enumerate(pairwise(args)):
                if not all(each.letters and each.op != "neg" for each in pair):
                    continue
                if old.op == "+":
                    yield Edit("operator", old, old.over([*args[:k], Term("*", pair), *args[k + 2 :]]))
                else:
                    yield Edit("operator", old, term("+", old.over(args[: k + 1]), old.over(args[k + 1 :])))


def _core(name: str) -> str:
    """Authors mix `x`, `X`, `calX` and `xtilde` freely, but not an estimate and what it is of."""
    return stem(name).removeprefix("cal").lower() + "'" * name.count("'") + "hat" * ("hat" in name)


def _place(parent: Term, position: int, above: str) -> str | None:
    """None for what no slip changes."""
    op = parent.op
    if op in ("unknown", "in") or (op in BINDERS and position == 0) or (op in AVERAGES and position > 1):
        return None
    if (
        op == "each" and position == 1 and above == "slot"
    ):  # which variables are meant is a hypothesis's to say
        return None
    if op in ("letter", "range") or (above in ("index", "end") and op in ("+", "neg", "*")):
        return "end" if op == "range" or above == "end" else "index"
    if op == "slot" and position:
        return "value"
    if op == "call":
        return "argument" if position else "head"
    if op in ("scaled", "solution"):
        return None if position else "*" if op == "scaled" else "side"
    if above == "matrix":
        return "side"
    if op == "derivative":
        return None if position == 1 or parent.args[1] == parent.args[position] else "*"
    if op in ("mass", "H", "I", "slot") or (above == "slot" and op in ("list", "each")):
        return "slot"
    if op in AVERAGES and position:
        return "slot"
    return {"^": "power" if position else "^", "function": "argument", "norm": "*"}.get(op, op)


def _operands(whole: Term) -> Iterator[Term]:
    if whole.op == "letter":
        yield whole
    elif whole.op != "range":
        for arg in whole.args[whole.op == "call" :]:
            yield from _operands(arg)


def _given(each: Term) -> tuple[Term, ...]:
    if each.op not in ("mass", "H", "I", *AVERAGES):
        return ()
    return tuple(slot for slot in each.args[2 if each.op == "mass" else 1].args if slot.op != "each")


def _numbers(old: Term, place: str) -> Iterator[Edit]:
    own = float(old.name)
    kind = {"index": "index", "end": "index", "power": "exponent"}.get(place, "constant")
    if own.is_integer() and own < 1000:
        options = [own - 1, own + 1] + ([] if kind == "index" else [own * 2, own / 2, own * own])
        for other in dict.fromkeys(
            each for each in options if each >= 0 and each != own and each.is_integer()
        ):
            if other or kind == "index":
                yield Edit(kind, old, number(other), old.span, f"{other:g}")


def _dropped(kind: str, old: Term, kept: int) -> Iterator[Edit]:
    yield Edit(kind, old, old.args[kept])


def _negated(old: Term, place: str) -> tuple[Span, str]:
    """Where a minus goes: in the place of the plus before a term, or before a side."""
    if place == "+" and (plus := sign_of(old.span, is_negative=False)) != NOWHERE:
        return plus, "-"
    return (old.span, f"-{old.span.text}") if place == "side" and old.op != "+" else (NOWHERE, "")
