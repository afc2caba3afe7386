"""Declarations for the names that a claim uses without declaring."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal

from proofcheck.core.quantities import CONSTANTS
from proofcheck.notation import walk
from proofcheck.notation.expressions import interval
from proofcheck.notation.tree import (
    Assume,
    Call,
    Claim,
    Declare,
    Define,
    Draw,
    Expr,
    Generator,
    Index,
    Loop,
    Name,
    Number,
    Premise,
)
from proofcheck.source import InputError

# A `law` is a variable whose law meets a distribution; `either` is H(P), of a variable or a distribution.
# A `side` of `P != Q` is a real, unless either side is a distribution.
Use = Literal["set", "real", "distribution", "random", "law", "either", "side", "integer", "family"]
_OF_RANDOM = frozenset({"H", "I", "E", "Var", "Cov", "Pr", "law", "support", "independent", "->"})
_NOUNS = {"set": "a set", "real": "a real", "distribution": "a distribution", "random": "a random variable"}


def root(target: Expr) -> Name:
    """The name that `W[x][y]` declares."""
    while isinstance(target, Index):
        target = target.base
    if not isinstance(target, Name):
        raise InputError("expected a name", target.span)
    return target


def declared(premises: Iterable[Premise]) -> Iterator[str]:
    for premise in premises:
        if isinstance(premise, Loop):
            yield from declared(premise.body)
        elif isinstance(premise, Declare | Draw | Define):
            yield from (root(target).name for target in premise_targets(premise))


def premise_targets(premise: Declare | Draw | Define) -> tuple[Name | Index, ...]:
    return (premise.target,) if isinstance(premise, Define) else premise.targets


def written_indices(target: Expr) -> list[Expr]:
    return [*written_indices(target.base), *target.indices] if isinstance(target, Index) else []


def with_parameters(premises: tuple[Premise, ...]) -> tuple[Premise, ...]:
    """`let f(x) = x^2` is for every real x. But `let V[T] = 0` is one piece of a family."""
    counts = Counter(declared(premises))

    def completed(premise: Premise, around: Sequence[Generator]) -> Premise:
        if isinstance(premise, Loop):
            inside = (*around, premise.generator)
            return replace(premise, body=tuple(completed(line, inside) for line in premise.body))
        if not (isinstance(premise, Define) and premise.kind == "let" and isinstance(premise.target, Index)):
            return premise
        counters = {generator.name for generator in (*around, *premise.over)}
        parameters = [
            Generator(index.name, interval("()", None, None, index.span), span=index.span)
            for index in written_indices(premise.target)
            if isinstance(index, Name) and index.name not in counters
            if index.name not in counts or index in walk(premise.body)
        ]
        is_whole = counts[root(premise.target).name] == 1
        return replace(premise, over=(*premise.over, *parameters)) if parameters and is_whole else premise

    return tuple(completed(premise, ()) for premise in premises)


class _Uses:
    """Where each undeclared name is first used in each way."""

    def __init__(self) -> None:
        self.found: dict[str, dict[Use, Name]] = defaultdict(dict)
        self.compared: list[tuple[Expr, ...]] = []

    def expr(self, expr: Expr, use: Use, known: frozenset[str]) -> None:
        if isinstance(expr, Name):
            if expr.name not in known:
                self.found[expr.name].setdefault(use, expr)
            return
        inside: Use = "random" if use in ("random", "law", "either") else "real"
        if isinstance(expr, Call):
            role = self._role(expr, use, inside)
            if compares := role == "real" and expr.operator in ("=", "!="):
                self.compared.append(expr.args)
            for position, arg in enumerate(expr.args):
                own: Use = "side" if compares and isinstance(arg, Name) else role
                self.expr(arg, "set" if position and expr.operator == "in" else own, known)
            for arg in expr.given:
                self.expr(arg, "random", known)
        elif isinstance(expr, Index):
            self.expr(expr.base, "family", known)
            for index in expr.indices:
                self.expr(index, inside, known)
        elif not isinstance(expr, Number):
            self.expr(expr.body, inside, self.generators(expr.over, known))

    @staticmethod
    def _role(call: Call, use: Use, inside: Use) -> Use:
        operator = call.operator
        if operator == "H" and len(call.args) == 1 and not call.given:
            return "either"
        if operator in _OF_RANDOM:
            return "law" if (operator, use) == ("law", "distribution") else "random"
        if operator in ("KL", "TV"):
            return "distribution"
        if operator in ("size", "uniform", "functions") or (use == "set" and operator in ("tuple", "*")):
            return "set"
        if operator in ("trace", "rank", "frobenius"):
            return "family"
        return "integer" if operator == ".." or (use == "integer" and operator in ("+", "*")) else inside

    def match_laws(self) -> None:
        """What is compared with a distribution is one."""
        laws = {name for name, found in self.found.items() if "distribution" in found}
        for sides in self.compared * 2 if laws else ():
            names = [side for side in sides if isinstance(side, Name) and side.name in self.found]
            if not laws.isdisjoint(side.name for side in names):
                for side in names:
                    laws.add(side.name)
                    self.found[side.name].setdefault("distribution", side)

    def generators(self, over: Iterable[Generator], known: frozenset[str]) -> frozenset[str]:
        for generator in over:
            self.expr(generator.domain, "set", known)
            known |= {generator.name}
            if generator.condition:
                self.expr(generator.condition, "real", known)
        return known

    def premise(self, premise: Premise, known: frozenset[str]) -> None:
        match premise:
            case Loop(generator, body):
                known = self.generators([generator], known)
                for inner in body:
                    self.premise(inner, known)
            case Declare(_, _, domain, over):
                known = self.generators(over, known)
                if domain:
                    self.expr(domain, "set", known)
            case Draw(_, law, over):
                self.expr(law, "distribution", self.generators(over, known))
            case Define(_, _, body, over) | Assume(body, over):
                self.expr(body, "real", self.generators(over, known))


def infer(claim: Claim) -> tuple[Declare, ...]:
    known = frozenset((*declared(claim.premises), *CONSTANTS))
    uses = _Uses()
    for premise in with_parameters(claim.premises):
        uses.premise(premise, known)
    inside = uses.generators(claim.over, known)
    for step in claim.steps:
        uses.expr(step.formula, "real", inside)
    uses.match_laws()

    names: dict[Use, list[Name]] = {"set": [], "real": [], "distribution": [], "law": [], "random": []}
    for found in uses.found.values():
        names[_settle(found)].append(next(iter(found.values())))
    common = None
    if names["distribution"]:
        spare = "S"
        while spare in inside or spare in uses.found:
            spare += "'"
        common = Name(spare)
        names["set"].append(common)
    declarations = (
        Declare("set", tuple(names["set"])),
        Declare("real", tuple(names["real"])),
        Declare("distribution", tuple(names["distribution"]), common),
        Declare("random", tuple(names["law"]), common),
        Declare("random", tuple(names["random"])),
    )
    return tuple(declaration for declaration in declarations if declaration.targets)


def _settle(found: dict[Use, Name]) -> Use:
    if use := found.get("family"):
        raise InputError(
            f"{use.name} is used as a family or function but is not declared: write, say, "
            f"`real {use.name}[i] for i in S`, `function {use.name}: S -> T` "
            f"or, for a product, `{use.name} * (...)`",
            use.span,
        )
    if use := found.get("integer"):
        raise InputError(f"{use.name} ends a range: declare it, as in `integer {use.name} >= 1`", use.span)
    merged: dict[Use, Use] = {
        "law": "random",
        "either": "distribution" if "distribution" in found else "random",
        "side": "distribution" if "distribution" in found else "real",
    }
    kinds = {merged.get(kind, kind): use for kind, use in found.items()}
    first, *others = kinds
    if others:
        use = kinds[others[0]]
        raise InputError(
            f"{use.name} is used both as {_NOUNS[first]} and as {_NOUNS[others[0]]}: "
            f"declare it, as in `{'real' if 'real' in kinds else first} {use.name}`",
            use.span,
        )
    return "law" if "law" in found else first
