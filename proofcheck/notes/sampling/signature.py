"""What each letter of a step stands for: from what the text states, else from its uses, else from habit."""

from collections.abc import Iterator, Sequence
from math import e, inf

from proofcheck.notes.context.types import MATRIX, Types
from proofcheck.notes.formulas.operators import COUNTERS, stem, surely_varying
from proofcheck.notes.formulas.shapes import SIZES
from proofcheck.notes.rewriting.choices import Choices
from proofcheck.notes.sampling import ranks
from proofcheck.notes.sampling.terms import (
    AVERAGES,
    BINDERS,
    INFINITY,
    WORKED_OUT,
    Term,
    free_letters,
    is_over_reals,
    variables,
)

_SYMMETRIC = frozenset({"Sigma", "Lambda", "Omega", "V", "P", "K", "H", "Q", "C", "S"})
_SIGNED = frozenset("abuvwxyzXYZ")  # any other letter is positive, unless the text says what it is
_UNIT = frozenset({"p", "q", "delta"})  # these lie between 0 and 1, and so does the `t` of `1 - t`


class Signature:
    def __init__(self, sides: Sequence[Term], others: Sequence[Term], types: Types, choices: Choices) -> None:
        """The `others` are the sides of what is given."""
        self.types, whole = types, Term("list", [*sides, *others])
        self._nodes = nodes = list(whole.nodes())
        self.ops = ops = {node.op for node in nodes}
        self.functions = {node.name for node in nodes if node.op == "function"}
        self.habits: list[str] = []  # what is taken for granted, in words
        binders = [node for node in nodes if node.op in BINDERS]
        self.free = free_letters(whole)

        self.base = (*types.bases, e)[0]
        has_logs = "log" in self.functions or not ops.isdisjoint(("H", "I", "KL", "cross"))
        if has_logs and ("derivative" in ops or set(map(_degree, sides)) not in ({1}, {2})):
            self.base = choices.pick("the base of logarithms", types.bases or (e, 2.0))
        is_explicit = any(b.op == "limit" or b.args[1].op == "interval" or is_over_reals(b) for b in binders)
        self.is_numeric = any(each.name == WORKED_OUT for each in binders) or (
            is_explicit and choices.rather("integrals and limits are worked out")
        )
        slopes = [
            each
            for each in nodes
            if each.op == "derivative" and each.args[1].name not in each.args[0].letters
        ]
        self.hides_dependence = bool(slopes) and not choices.rather(
            "what does not show a variable is constant"
        )
        self.is_rough = self.is_numeric or "derivative" in ops

        self.ranks: ranks.Ranks = {}
        self.is_flattened = False  # whether arrays are read as numbers
        if ranks.has_arrays(whole, types) or self._has_entries():
            found = (
                None
                if choices.rather("vectors and matrices are numbers")
                else ranks.infer(sides, others, types)
            )
            self.ranks, self.is_flattened = found or {}, found is None
        self.matrices = {own[0]: own[2] + 2 for own, rank in self.ranks.items() if rank == MATRIX}
        self.symmetric = self._symmetric(choices)

        self.sizes, self.indices = self._integers(binders)
        self.sets = {each.args[0] for each in nodes if each.op == "in"}
        self.has_subsets = self._has_subsets(binders)
        is_counted = any(each.name in COUNTERS - {"s", "t"} for b in binders for each in variables(b))
        self.counts = (
            is_counted and "integral" not in ops and any(b.args[1].op in ("all", "in") for b in binders)
        )
        self.random = self._random(whole, choices)
        tests = [node for node in nodes if node.op in ("=", "!=") or node.op == "occurs"]
        self.discrete = {side.name for each in tests for side in each.args if side.op == "letter"}
        self.independent = self._independent()
        self.unit = {name for each in nodes for name in _complemented(each)}
        self._powers = {name for each in nodes if each.op == "^" for name in each.args[1].letters}
        self.has_reals = types.bears_on(self.free - self.types.bounds.keys(), "real")

    def _has_entries(self) -> bool:
        """Whether a letter stands both alone in a derivative and with an index, or a product has one."""
        moved = {name for each in self._nodes if each.op == "derivative" for name in each.args[2].letters}
        uses = {(each.name, bool(each.args)) for each in self._nodes if each.op == "letter"}
        return "entry" in self.ops or any({(name, True), (name, False)} <= uses for name in moved)

    def _symmetric(self, choices: Choices) -> set[str]:
        stated = {name for name in self.matrices if "symmetric" in self.types.kinds(name)}
        transposed = {each.args[0].name for each in self._nodes if each.op == "transpose"}
        inverted = {each.args[0].name for each in self._nodes if each.op == "^" and each.args[1].op == "neg"}
        usual = {name for name in self.matrices if stem(name) in _SYMMETRIC or name in inverted} - transposed
        others = self.matrices.keys() - stated - usual - transposed - {"I"} - self.types.of_kind("orthogonal")
        if (
            len(others) == 1
            and self.types.told.isdisjoint(others)
            and choices.rather("a matrix is symmetric")
        ):
            usual |= others
        self.habits += [f"{name} is symmetric" for name in sorted(usual - stated)]
        return stated | usual

    def _integers(self, binders: list[Term]) -> tuple[list[str], list[str]]:
        """The letters that say how many there are, the commonest first; and those that pick one."""
        ends = [end for each in binders for domain in each.args[1].all("range") for end in domain.args]
        counted = [arg for each in self._nodes if each.name in ("factorial", "binomial") for arg in each.args]
        scripts = [arg for each in self._nodes if each.op == "letter" for arg in each.args]
        limits = [each.name for end in ends + counted for each in end.all("letter") if not each.args]
        picked = {name for script in scripts for name in script.letters if stem(name) in COUNTERS | SIZES}
        stated = {name for name in self.free if "integer" in self.types.kinds(name)}
        whole = sorted({*limits, *picked, *stated} & self.free, key=lambda name: (-limits.count(name), name))
        has_size = any(stem(name) not in COUNTERS for name in whole if name in limits)
        sizes = [n for n in whole if stem(n) not in COUNTERS or (n in limits[:1] and not has_size)]
        if "n" in self.free and "n" not in sizes and any(each.args[1].op == "all" for each in binders):
            sizes.insert(0, "n")
        # The size of an identity matrix, or the power of a factor in a determinant.
        sizes += [n for n in "ndpk" if self.matrices and n in self.free and n not in whole and n not in sizes]
        self.numbered = {each for end in ends for each in end.all("letter", "call") if each.args}
        return sizes, [name for name in whole if name not in sizes]

    def _has_subsets(self, binders: list[Term]) -> bool:
        """Whether one letter is summed over two sets, which must then differ, or is asked to be in a set."""
        domains: dict[str, set[Term]] = {}
        for each in binders:
            if each.args[1].op == "in":
                domains.setdefault(variables(each)[0].name, set()).add(each.args[1])
        asked = {each.args[1] for each in self._nodes if each.op == "member"}
        return any(len(own) > 1 or own & asked for own in domains.values())

    def _random(self, whole: Term, choices: Choices) -> set[str]:
        """A letter that is ever used outside a mean is constant. Of the others, capitals vary first."""
        inside = [each for each in self._nodes if each.op in AVERAGES and not each.args[2].args]
        events = [slot for each in self._nodes if each.op == "mass" for slot in _events(each)]
        bodies = [each.args[0] for each in inside] + events
        if not bodies:
            return set()
        fixed = set(_outside(whole)) | set(self.sizes) | set(self.indices)
        stated = {name for name in whole.letters if "random" in self.types.kinds(name)}
        found = set(stated)
        found |= {each.name for body in bodies for node in body.all("occurs") for each in node.args}
        found |= {s.name for each in inside for s in each.args[1].args if s.op == "letter"} - fixed
        may_vary = [[name for name in _values(body) if name not in fixed] for body in bodies]
        for names in sorted(may_vary, key=len):
            capitals = [name for name in names if name[0].isupper() and not self.types.is_number(name)]
            found.update(capitals or ([] if found.intersection(names) else names[:1]))
        small = {name for names in may_vary for name in names if not self.types.is_number(name)} - found
        if small and choices.rather("the other letters in a mean vary too"):
            found |= small
        for body in bodies:
            if found.isdisjoint(body.letters) and body.op == "letter" and not self.types.is_number(body.name):
                found.add(body.name)
        means = (_values(each.args[0]) for each in dict.fromkeys(inside))
        return found or {name for name in surely_varying(means) if not self.types.is_number(name)}

    def _independent(self) -> frozenset[str]:
        """The variables of the step, if the text says in one breath that they are all independent."""
        own = {name.lower() for name in self.random}
        for each in self._nodes:
            if each.op in ("mass", "H", "I") or each.op in AVERAGES:
                listed = each.args[{"mass": 1, "H": 0, "I": 0}.get(each.op, 2)]
                slots = listed.replaced({slot: slot.args[0] for slot in listed.all("slot")})
                own |= {name.lower() for name in _values(slots)}
                if each.op in ("H", "I") and any(node.op in ("+", "*", "call") for node in _unscripted(each)):
                    return frozenset()  # `X + Z` counts as a new variable, which would be independent of X
        return next((group for group in self.types.independent if own <= group), frozenset())

    def bounds(self, name: str, is_signed: bool, is_function: bool) -> tuple[float, float]:
        if stated := self.types.bounds.get(name):
            return stated
        if name in self.types.redefined or "real" in self.types.kinds(name):
            return (-inf, inf) if is_signed else (0, inf)
        if name in self.unit or (stem(name) in _UNIT and name not in self._powers):
            return 0, 1
        return (-inf, inf) if is_signed and (stem(name) in _SIGNED or is_function or self.ranks) else (0, inf)

    @property
    def is_infinite(self) -> bool:
        return any(each.op == "range" and INFINITY in each.args for each in self._nodes)


def _degree(whole: Term) -> int | None:
    """The power of `1 / ln(base)` that a term is a multiple of, if it is one. Then the base is immaterial."""
    if whole.op in ("H", "I", "KL", "cross"):
        return 1
    found = [_degree(arg) for arg in (whole.args[2:] if whole.op in BINDERS else whole.args)]
    degrees = [each for each in found if each is not None]
    if len(degrees) < len(found):
        return None
    if whole.op in ("*", "/"):
        return sum(degrees) if whole.op == "*" else degrees[0] - degrees[1]
    if whole.op in ("E", "neg", "+", "below", "above", *BINDERS):
        return degrees[0] if whole.op != "+" or len(set(degrees)) == 1 else None
    return None if any(degrees) else int(whole.name == "log")


def _complemented(each: Term) -> Iterator[str]:
    match each:
        case Term(op="+", args=(Term(name="1"), Term(op="neg", args=(Term(op="letter" | "call") as inner,)))):
            yield ranks.symbol(inner)[0]


def _unscripted(whole: Term) -> Iterator[Term]:
    yield whole
    for arg in () if whole.op in ("letter", "range") else whole.args:
        yield from _unscripted(arg)


def _events(mass: Term) -> list[Term]:
    plain = ("letter", "slot", "each", "call", "number")
    return [slot for group in mass.args[1:] for slot in group.args if slot.op not in plain]


def _values(whole: Term) -> list[str]:
    """The letters whose values a term uses, outside any mean in it."""
    if whole.op == "letter":
        return [
            whole.name,
            *(n for arg in whole.args for n in _values(arg) if n[0].isupper() and n not in SIZES),
        ]
    if whole.op in AVERAGES:
        return [name for slot in whole.args[1].args if slot.op == "letter" for name in _values(slot)]
    if whole.op in BINDERS:
        bound = {each.name for each in variables(whole)}
        return [name for name in _values(whole.args[2]) if name not in bound]
    if whole.op in ("H", "I", "KL", "cross"):
        return []
    args = whole.args[1:] if whole.op in ("call", "slot") else whole.args
    return [name for arg in args if whole.op != "mass" or not _events(whole) for name in _values(arg)]


def _outside(whole: Term) -> Iterator[str]:
    """The letters that are used where nothing averages them, other than as conditions."""
    if whole.op == "letter":
        yield whole.name
    elif whole.op in BINDERS:
        yield from _outside(whole.args[2])
        yield from (each.name for each in variables(whole))
    elif whole.op not in (*AVERAGES, "mass", "H", "I", "KL", "cross"):
        for arg in whole.args[1:] if whole.op == "call" else whole.args:
            yield from _outside(arg)
