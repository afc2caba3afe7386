"""What a claim mentions, and so what its writer may have meant where they wrote something else."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, cast

from proofcheck.notation.tree import (
    Assume,
    Call,
    Claim,
    Declare,
    Define,
    Draw,
    Expr,
    Index,
    Loop,
    Name,
    Premise,
)
from proofcheck.teaching.sites import RELATIONS, Site, bound_by, is_call, members


class Vocabulary(NamedTuple):
    sorts: Mapping[str, object]  # the free names; only names of one sort are mistaken for each other
    variables: tuple[Expr, ...]  # what its entropies and informations are of
    events: tuple[Expr, ...]  # what its probabilities are of or given
    bound: frozenset[str]


def vocabulary_of(claim: Claim) -> Vocabulary:
    formulas: list[Expr] = [step.formula for step in claim.steps]
    formulas += [p.condition for p in claim.premises if isinstance(p, Assume) and not p.over]
    sites = [site for formula in formulas for site in Site(formula, bound_by(claim.over)).walk()]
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
    events = [member for _, member in mentions if is_call(member, *RELATIONS)]
    variables = [member for operator, member in mentions if member not in events and operator != "Pr"]
    return Vocabulary(
        {name: declared.get(name) for name in free if name in declared or name not in ("e", "pi", "inf")},
        tuple(dict.fromkeys(variables)),
        tuple(dict.fromkeys(events)),
        bound,
    )


def _sorts(premises: Sequence[Premise]) -> Iterator[tuple[str, object]]:
    for premise in premises:
        match premise:
            case Loop():
                yield from _sorts(premise.body)
            case Declare() | Draw() | Define():
                kind = "random" if isinstance(premise, Draw) else premise.kind
                for target in (premise.target,) if isinstance(premise, Define) else premise.targets:
                    arity = 0
                    while isinstance(target, Index):
                        arity += len(target.indices)
                        target = cast(Name | Index, target.base)
                    yield target.name, (kind, arity)
