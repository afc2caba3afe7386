"""`H(XY)` is two variables in ITIP and one in Citip. Where the two readings differ, neither is chosen."""

import re
from collections.abc import Iterable, Iterator

from proofcheck.notation.traversal import walk
from proofcheck.notation.tree import Call, Claim, Declare, Define, Draw, Expr, Name
from proofcheck.source import InputError

_LETTER = re.compile(r"[A-Za-z](?:_?[0-9]+)?'*")


def refuse_run_together(claim: Claim, words: set[str]) -> None:
    """`words` holds the claim's tokens, which spare most claims the walk."""
    if not any(len(_parts(word)) > 1 for word in words):
        return
    variables = {variable.name: variable for variable in reversed(list(_variables(claim)))}
    declared = set(_declared(claim))
    owners: dict[str, set[str]] = {}
    for name in variables:
        for part in _parts(name) if name.isupper() else [name]:
            owners.setdefault(part, set()).add(name)
    for name, variable in reversed(variables.items()):
        parts = _parts(name)
        shared = [owners.get(part, set()) - {name} for part in parts]
        if len(parts) > 1 and name not in declared and (any(shared) if name.isupper() else all(shared)):
            raise InputError(
                f"`{name}` is ambiguous: write `{','.join(parts)}` for {len(parts)} variables, "
                f"or declare `random {name}` for one",
                variable.span,
            )


def _parts(word: str) -> list[str]:
    parts = _LETTER.findall(word)
    return parts if "".join(parts) == word else []


def _variables(claim: Claim) -> Iterator[Name]:
    for node in walk(claim):
        if isinstance(node, Call) and node.operator in ("H", "I", "independent", "->"):
            yield from _names(node.args + node.given)


def _names(groups: Iterable[Expr]) -> Iterator[Name]:
    for group in groups:
        if isinstance(group, Name):
            yield group
        elif isinstance(group, Call) and group.operator == "tuple":
            yield from _names(group.args)


def _declared(claim: Claim) -> Iterator[str]:
    for node in walk(claim):
        if isinstance(node, Declare | Draw | Define):
            targets = (node.target,) if isinstance(node, Define) else node.targets
            yield from (target.name for target in targets if isinstance(target, Name))
