"""What the facts around a step say that each letter is."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import e, inf

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.context.facts import ANYTHING
from proofcheck.notes.context.subjects import letters_of, subjects_in
from proofcheck.notes.formulas.shapes import applied, bare, call, head, is_call, is_interval, names, parts

Symbol = tuple[
    str, bool, int, bool
]  # a name, whether it is bold, how many indices it has, whether it is applied
Kinds = frozenset[tuple[str, str]]  # letters, each with one thing that it is

NUMBER, COLUMN, MATRIX = range(3)
LAW_NAMES = {  # in lower case
    spelling: law
    for law, spellings in {
        "normal": "caln n normal gaussian",
        "log-normal": "lognormal",
        "exponential": "exp expo exponential",
        "gamma": "gamma gam ga",
        "beta": "beta bet",
        "uniform": "u calu unif uniform",
        "bernoulli": "ber bern bernoulli",
        "binomial": "bin binom binomial",
        "poisson": "poi pois poiss poisson",
        "geometric": "geo geom geometric",
    }.items()
    for spelling in spellings.split()
}
_RANKS = {"vector": COLUMN, "matrix": MATRIX, "symmetric": MATRIX}
_FINITE_LAWS = frozenset({"bernoulli", "uniform", "Bin", "law"})


def _plain(name: str) -> str:
    """Bold or not, it is one letter."""
    return name.replace("vec", "")


def _letters(subject: Expr) -> set[str]:
    return set(map(_plain, letters_of([subject])))


def _value(shape: Expr) -> float | None:
    match bare(shape):
        case Number(value):
            return float(value)
        case Name("infinity"):
            return inf
        case Call("neg", (inner,)) if (own := _value(inner)) is not None:
            return -own
        case Call("/", (Number(above), Number(below))) if below:
            return float(above / below)
    return None


class Types:
    def __init__(self, facts: Iterable[Expr] = (), bases: Sequence[Expr] = ()) -> None:
        self._kinds = defaultdict[str, set[str]](set)
        self._ranks: dict[tuple[str, int, bool], int] = {}
        self._on_intervals: set[str] = set()
        self.shapes: dict[str, tuple[Expr, ...]] = {}  # the rows and columns of each letter with no index
        self.defined: set[str] = set()
        self.functions: set[str] = set()
        self.bounds: dict[str, tuple[float, float]] = {}
        self.independent: list[frozenset[str]] = []  # in lower case, and with no condition
        self.alike: set[str] = set()  # families whose members have one law
        self.draws: list[tuple[Expr, str, tuple[Expr, ...]]] = []  # a variable, its law and its parameters
        self.bases = tuple(_value(base) or e for base in bases)
        for fact in facts:
            self._learn(fact)
        for name in self.of_kind("uniform") & self._on_intervals:
            self._kinds[name].add("continuous")
        self.redefined = self.of_kind("described")
        self.told = {name for name, kinds in self._kinds.items() if kinds - {"array"}} | self.defined

    def of(self, letters: Iterable[str]) -> Kinds:
        """All that bears on how a formula in these letters is resolved."""
        found = {_plain(name) for name in letters} & (self._kinds.keys() | self.defined)
        told = (
            (name, self.kinds(name) | {"defined"} if name in self.defined else self.kinds(name))
            for name in found
        )
        return frozenset((name, kind) for name, kinds in told for kind in kinds) | {
            (n, "function") for n in found & self.functions
        }

    @classmethod
    def with_kinds(cls, kinds: Kinds) -> "Types":
        return cls(call("is", Name(name), Name(kind)) for name, kind in kinds)

    def kinds(self, name: str) -> set[str]:
        return self._kinds.get(_plain(name), set())

    def of_kind(self, *kinds: str) -> set[str]:
        return {name for name, own in self._kinds.items() if not own.isdisjoint(kinds)}

    def bears_on(self, letters: Iterable[str], *kinds: str) -> bool:
        """Whether any of some letters is of one of these kinds, or the text says that all are."""
        return not self.of_kind(*kinds).isdisjoint([ANYTHING.name, *map(_plain, letters)])

    def rank(self, symbol: Symbol) -> int:
        """`NUMBER` also where the text does not say."""
        name, _, indices, is_applied = symbol
        return self._ranks.get((name, indices, is_applied), NUMBER)

    def is_number(self, name: str) -> bool:
        kinds = self.kinds(name)
        return bool(kinds & {"real", "integer"}) and not kinds & {"random", "distribution", "function"}

    def may_be_distribution(self, name: str) -> bool:
        return "distribution" in self.kinds(name) or _plain(name) not in self.told

    def _learn(self, fact: Expr) -> None:
        match fact:
            case Call("is", (subject, Name(kind))):
                self._note(subject, kind)
            case Call("defines", (target, *_)):
                self.defined.add(name := _plain(head(target).name or applied(target).name))
                self.functions |= {name} if is_call(target, "apply") else set()
            case Call("shape", (subject, *sizes)):
                found = (each.name for each in parts(subject, ",") if isinstance(each, Name))
                self.shapes |= dict.fromkeys(map(_plain, found), tuple(sizes))
            case Call("maps", (subject, *_)):
                self._note(subject, "function")
            case Call("independent", (group,)) if not is_call(group, "|"):
                members = [_letters(bare(each)) for each in parts(bare(group), ",")]
                if all(len(each) < 2 for each in members):  # of a tuple, it says less
                    self.independent.append(frozenset(name.lower() for each in members for name in each))
            case Call("same law", (group,)):
                self.alike |= {name.lower() for name in _letters(group)}
            case Call("=", (Call("row", (first, second)), unit)) if _plain(head(unit).name) == "I":
                a, b = head(first), head(second)
                if a.name == b.name and {a.sup, b.sup} in ({None, Name("top")}, {None, Name("T")}):
                    self._kinds[_plain(a.name)].add("orthogonal")
            case Call("~", (subject, law)):
                self._drawn(subject, law)
            case Call("in", (subject, domain)) if is_interval(domain) and is_call(domain.args[0], ","):
                low, *_, high = domain.args[0].args
                self._on_intervals |= _letters(subject)
                self._bound(subject, _value(low), _value(high))
            case Call("<" | "<=", (small, large)) | Call(">" | ">=", (large, small)):
                self._bound(small, None, _value(large))
                self._bound(large, _value(small), None)

    def _note(self, subject: Expr, kind: str) -> None:
        for name in _letters(subject) or names(subject)[:1]:
            self._kinds[name].add(kind)
            self.functions |= {name} if kind in ("function", "convex", "concave") else set()
        for member in subjects_in(subject) if kind in _RANKS else ():
            name, sub, sup = head(parts(member, "apply")[0])
            indices = sum(len(parts(script, ",")) for script in (sub, sup) if script)
            self._ranks[_plain(name), indices, is_call(member, "apply")] = _RANKS[kind]

    def _drawn(self, subject: Expr, law: Expr) -> None:
        self._note(subject, "random")
        name, parameters = applied(law).name, parts(parts(law, "apply")[-1], ",")
        is_interval_law = name == "uniform" and (is_interval(parameters[0]) or len(parameters) == 2)
        law_name = LAW_NAMES.get(name.lower())
        if is_interval_law or law_name == "normal" or (len(name) > 2 and name not in _FINITE_LAWS):
            self._note(subject, "continuous")
        if law_name:
            listed = parts(bare(parameters[0]), ",") if len(parameters) == 1 else parameters
            self.draws.append((subject, name, listed))
        for each in parameters if law_name in ("gamma", "beta") else ():
            self._bound(each, 1, None)  # below which a density has a pole, and a quadrature is rough

    def _bound(self, subject: Expr, low: float | None, high: float | None) -> None:
        """Only of a whole letter: what is said of `x_1` or `x^2` does not bound `x`."""
        for member in parts(subject, ",") if low is not None or high is not None else ():
            name, sub, sup = head(parts(member, "apply")[0])
            if name and not sup and (sub is None or names(sub)):
                old_low, old_high = self.bounds.get(_plain(name), (-inf, inf))
                new = max(old_low, -inf if low is None else low), min(old_high, inf if high is None else high)
                if new[0] < new[1]:
                    self.bounds[_plain(name)] = new
