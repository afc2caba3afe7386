"""What a side may have lost: a factor, a term, a logarithm, a sum or a mean that the sides beside it have."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from proofcheck.notes.sampling.terms import (
    ALL,
    Term,
    free_letters,
    function,
    letter,
    minus,
    term,
    unsigned,
    variables,
)
from proofcheck.notes.slips.forms import points

MAX_SIZE = 8  # nodes in a factor or a term
MAX_OF_A_KIND = 4
KINDS = ("factor", "term", "binder")  # whose loss a hypothesis may excuse

_WHOLE = ("+", "side", "neg", "sum", "integral", "E")  # the places of what may have lost a factor or a binder
_FUNCTIONS = ("log", "ln", "exp", "sqrt")


class Losses:
    def __init__(self, side: Term, others: Sequence[Term], *, is_later: bool, has_arrays: bool) -> None:
        """The first of the `others` is across the step's sign. The later side is the likelier loser."""
        self._ours, self._theirs = Counter(side.nodes()), Counter[Term]()
        for other in others:
            self._theirs |= Counter(other.nodes())
        self._has_arrays, self._free = has_arrays, _unbound(side) - _unbound(others[0])
        own, whole = _functions(side), term("list", *others)
        lacking = {name for other in others for name in _functions(other) - own}
        self._functions = [name for name in _FUNCTIONS if name in lacking]
        factors = [arg for each in whole.all("*") for arg in each.args]
        quotients, sums = (whole.all(op) if is_later else [] for op in ("/", "+"))
        self._factors = self._lacking(factors + [each.args[0] for each in quotients], is_spread=is_later)
        self._divisors = self._lacking(each.args[1] for each in quotients)
        self._terms = self._lacking(unsigned(arg) for each in sums for arg in each.args)
        found = others[0].all("sum", "prod", "integral", "E") if is_later else ()
        named = (each for each in found if each.op == "E" or all(own.span.end for own in variables(each)))
        self._binders = list({(each.op, *_scope(each)): each for each in named}.values())[:MAX_OF_A_KIND]
        # The other side may call its counter otherwise, or hide its sum in a mean, an entropy or a marginal.
        domain = next((each.args[1] for each in others[0].all("sum")), ALL)
        strays = sorted(self._free & points(side))[:2] if is_later else ()
        self._binders += [term("sum", term("list", letter(name)), domain, side) for name in strays]

    def _lacking(self, parts: Iterable[Term], *, is_spread: bool = False) -> list[Term]:
        """Those that it has none of come first. A factor that `is_spread` over terms is needed in each."""
        ours, theirs = self._ours, self._theirs
        small = (each for each in dict.fromkeys(parts) if each.letters and each.size <= MAX_SIZE)
        found = [each for each in small if theirs[each] + is_spread > ours[each]]
        return sorted(found, key=lambda each: (ours[each] > 0, ours[each] - theirs[each]))[:MAX_OF_A_KIND]

    def restored(self, old: Term, place: str) -> Iterator[tuple[str, Term]]:
        """Each kind of loss, with the part as it would have been."""
        if place in (*_WHOLE, "*", "^"):
            yield from (("function", function(name, old)) for name in self._functions)
            yield from (("binder", each) for each in self._bound(old, place))
        if old.op == "*" and len(old.args) > 2:
            first, rest = old.args[0], old.over(old.args[1:])
            yield from (("function", old.over([first, function(name, rest)])) for name in self._functions)
        if place not in _WHOLE and not (place in ("argument", "power", "/") and old.span.end):
            return
        if old.op != "neg":
            yield from (("factor", new) for factor in self._factors for new in self._times(old, factor))
            yield from (("factor", term("/", old, each)) for each in self._divisors)
        for each in self._terms if place not in ("+", "neg") else ():
            yield from (("term", new) for new in (term("+", old, each), minus(old, each)))

    def _times(self, old: Term, factor: Term) -> Iterator[Term]:
        yield term("*", factor, old)
        for k in range(1, len(old.args) + 1) if old.op == "*" and self._has_arrays else ():
            yield old.over([*old.args[:k], factor, *old.args[k:]])

    def _bound(self, old: Term, place: str) -> Iterator[Term]:
        for binder in self._binders:
            if binder.op == "E" and not old.all("E") and old.letters & binder.args[0].letters:
                mean = binder.over([old, *binder.args[1:]])
                yield from () if mean in self._theirs else [mean]  # that of a constant is dropped on purpose
            elif binder.op != "E" and place in _WHOLE and self._free & binder.args[0].letters & old.letters:
                yield binder.over([*binder.args[:2], old])


def _unbound(side: Term) -> frozenset[str]:
    hidden = [each.args[0] for each in side.all("KL", "cross")] + [each.args[2] for each in side.all("E")]
    return free_letters(side) - term("list", *hidden).letters


def _functions(side: Term) -> Counter[str]:
    """An entropy or a divergence has a logarithm in it."""
    found = side.all("function", "H", "I", "KL", "cross")
    return Counter(each.name if each.op == "function" else "log" for each in found)


def _scope(binder: Term) -> tuple[Term, ...]:
    """All but its body."""
    return binder.args[1:] if binder.op == "E" else binder.args[:2]
