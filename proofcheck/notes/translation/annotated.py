"""What comments declare: the kind of each name, the sets of its indices, and the meanings of symbols."""

from collections.abc import Iterator, Sequence

from proofcheck.core.inference import declared, premise_targets, root
from proofcheck.notation.tree import (
    Call,
    Comprehension,
    Declare,
    Define,
    Draw,
    Expr,
    Generator,
    Index,
    Loop,
    Name,
    Premise,
)
from proofcheck.notes.context.comments import Annotations
from proofcheck.notes.context.facts import symbols
from proofcheck.notes.formulas.shapes import EVENTS, LAWS, is_call, parts
from proofcheck.notes.translation.uses import is_meant

Line = Declare | Draw | Define
Loops = tuple[Generator, ...]

_KINDS = {"integer": "real", "convex": "function", "concave": "function"}


def _lines(premises: Sequence[Premise], over: Loops = ()) -> Iterator[tuple[Expr, Line, Loops]]:
    for premise in premises:
        if isinstance(premise, Loop):
            yield from _lines(premise.body, (*over, premise.generator))
        elif isinstance(premise, Line):
            yield from ((target, premise, over + premise.over) for target in premise_targets(premise))


def _domains(target: Expr, line: Line, over: Loops) -> list[Expr | None]:
    """The set of each index and argument that a declared name takes, as far as its line shows."""
    ranges: dict[Expr, Expr] = {Name(generator.name): generator.domain for generator in over}
    found: list[Expr | None] = []
    while isinstance(target, Index):
        found[:0] = map(ranges.get, target.indices)
        target = target.base
    match line:
        case Declare("function", _, Call(_, (source, *_))) | Declare("distribution", _, source) if source:
            found += parts(source, "tuple")
        case Define("let", _, body) if is_call(body, *LAWS):
            found.append(None)
    return found


class Annotated:
    def __init__(self, annotations: Annotations, literal: bool) -> None:
        # A lone formula whose letters are declared means just what it would in the notation.
        self.is_exact = literal and bool(annotations.declared)
        self.meanings = annotations.meanings
        self.names: dict[str, Line] = {}
        self._in_setting = set(declared(annotations.setting))
        self.domains: dict[str, list[Expr | None]] = {}
        for target, line, over in _lines(annotations.setting + annotations.premises):
            name = root(target).name
            self.domains[name] = _domains(target, line, over)
            is_recurrence = name in self.names and isinstance(line, Define) and isinstance(target, Index)
            if not is_recurrence:  # in which the first member shows the kind
                self.names[name] = line

    @property
    def families(self) -> set[str]:
        return {name for name in self.names if self.domains[name] or self.kind(name) == "distribution"}

    def declares(self, name: str) -> bool:
        return name in self.names

    def kind(self, name: str) -> str:
        """`random`, `distribution`, `set`, `function` or `real`, as far as the declaration shows."""
        line = self.names[name]
        if isinstance(line, Draw):
            return "random"
        if isinstance(line, Define) and line.kind == "let":
            if is_call(line.body, *LAWS):
                return "distribution"
            if is_call(line.body, "support", "..", "set"):
                return "set"
            return "random" if self.is_random(line.body, frozenset({name})) else "real"
        return _KINDS.get(line.kind, line.kind)

    def is_random(self, tree: Expr, seen: frozenset[str] = frozenset()) -> bool:
        """`seen` holds the definitions that are being looked into."""
        match tree:
            case Name(name) if name in self.names and name not in seen:
                if isinstance(line := self.names[name], Define):
                    return self.is_random(line.body, seen | {name})
                return self.kind(name) == "random"
            case Call("E" | "Var" | "Cov" | "Pr" | "law", _, given):
                return not all(is_call(each, *EVENTS) for each in given)
            case Call("H", (first, *_)):
                return self._is_law(first) and self.is_random(first, seen)
            case Call(operator, args) if operator not in ("I", "support"):
                return any(self.is_random(arg, seen) for arg in args)
            case Index(base, indices):
                return any(self.is_random(each, seen) for each in (base, *indices))
            case Comprehension(body, over):
                ranges = (part for each in over for part in (each.domain, each.condition) if part)
                return any(self.is_random(part, seen) for part in (body, *ranges))
        return False

    def _is_law(self, tree: Expr) -> bool:
        base = tree.base if isinstance(tree, Index) else tree
        if not isinstance(base, Name) or base.name not in self.names:
            return is_call(tree, *LAWS)
        return self.kind(base.name) == "distribution" and (base is tree or self.is_channel(base.name))

    def is_channel(self, name: str) -> bool:
        return len(self.domains.get(name, ())) > 1

    def is_set(self, name: str) -> bool:
        return self.declares(name) and self.kind(name) == "set"

    def overrules(self, fact: Expr) -> bool:
        """What a setting declares, the prose has no say in."""
        return bool(self._in_setting and (is_meant(fact) or self._in_setting & symbols(fact)))
