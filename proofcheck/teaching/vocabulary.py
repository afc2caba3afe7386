"""What a claim mentions, and so what its writer may have meant where they wrote something else."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from proofcheck.notation.spelling import RELATIONS
from proofcheck.notation.traversal import declared_name
from proofcheck.notation.tree import Assume, Call, Claim, Declare, Define, Draw, Expr, Index, Loop, Name, Node
from proofcheck.teaching.sites import Site, bound_by, is_call, members


class Sort(NamedTuple):
    """Only names of one sort are mistaken for each other."""

    kind: str  # the keyword of the declaration
    indices: int = 0


class Vocabulary(NamedTuple):
    sorts: Mapping[str, Sort | None]  # of the free names, in the order of first use
    variables: tuple[Expr, ...]  # what its entropies and informations are of
    events: tuple[Expr, ...]  # what its probabilities are of or given
    entries: tuple[Index, ...]  # the entries and slices of families
    factors: tuple[Expr, ...]  # the numbers that it names, and the sizes of its sets
    laws: tuple[tuple[str, Expr], ...]  # its distributions, and the sets that they are on
    bound: frozenset[str]  # anywhere
    scope: Mapping[str, Expr]  # the names that are bound in the whole chain, and their domains

    def nearest(self, name: str) -> list[str]:
        """The free names, by how close to this one they are first used."""
        places = {each: place for place, each in enumerate(self.sorts)}
        return sorted(places, key=lambda each: abs(places[each] - places[name]))


def vocabulary_of(claim: Claim) -> Vocabulary:
    formulas: list[Expr] = [step.formula for step in claim.steps]
    formulas += [p.condition for p in claim.premises if isinstance(p, Assume) and not p.over]
    scope = bound_by(claim.over)
    sites = [site for formula in formulas for site in Site(formula, scope).walk()]
    calls = [site.node for site in sites if isinstance(site.node, Call)]
    bound = frozenset(name for site in sites for name in site.scope)
    declared = dict(_sorts(claim.premises))
    free = [site.node.name for site in sites if isinstance(site.node, Name) and site.node.name not in bound]
    mentions = [
        (call.operator, member)
        for call in calls
        for part in (call.args if call.operator in ("H", "I", "Pr", "->", "independent") else ()) + call.given
        for member in members(part)
    ]
    events = dict.fromkeys(member for _, member in mentions if is_call(member, *RELATIONS))
    variables = [member for operator, member in mentions if member not in events and operator != "Pr"]
    numbers = {name for name, sort in declared.items() if sort in (Sort("real"), Sort("integer"))}
    factors: list[Expr] = [Name(name) for name in free if name in numbers]
    factors += [Call("size", (Name(name),)) for name, sort in declared.items() if sort == Sort("set")]
    laws = [
        (target.name, premise.domain)
        for premise in claim.premises
        if isinstance(premise, Declare) and premise.kind == "distribution" and premise.domain
        for target in premise.targets
        if isinstance(target, Name)
    ]
    return Vocabulary(
        {name: declared.get(name) for name in free if name in declared or name not in ("e", "pi", "inf")},
        tuple(dict.fromkeys(variables)),
        tuple(events),
        tuple(dict.fromkeys(site.node for site in sites if isinstance(site.node, Index))),
        tuple(dict.fromkeys(factors)),
        tuple(laws),
        bound,
        scope,
    )


def _sorts(premises: Sequence[Node]) -> Iterator[tuple[str, Sort]]:
    for premise in premises:
        match premise:
            case Loop(body=body):
                yield from _sorts(body)
            case Declare(kind, targets):
                yield from ((declared_name(each), Sort(kind, _indices(each))) for each in targets)
            case Draw(targets):
                yield from ((declared_name(each), Sort("random", _indices(each))) for each in targets)
            case Define(keyword, target):
                yield declared_name(target), Sort(keyword, _indices(target))


def _indices(target: Expr) -> int:
    return len(target.indices) + _indices(target.base) if isinstance(target, Index) else 0
