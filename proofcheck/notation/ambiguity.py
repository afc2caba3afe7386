"""`H(XY)` is two variables in ITIP and one in Citip. Where the two readings differ, neither is chosen."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from proofcheck.notation.spelling import KEYWORDS, OPERATORS
from proofcheck.notation.traversal import walk
from proofcheck.notation.tree import Call, Claim, Declare, Define, Draw, Expr, Name
from proofcheck.source import InputError

_LETTER = re.compile(r"[A-Za-z](?:_?[0-9]+)?'*")
_LETTERS = re.compile(f"(?:{_LETTER.pattern}){{2,}}")


def refuse_ambiguous_variables(claim: Claim, words: set[str]) -> None:
    """`words` holds the claim's tokens, which spare most claims the walk."""
    if not any(map(_LETTERS.fullmatch, words - OPERATORS.keys() - KEYWORDS)):
        return
    variables: dict[str, Name] = {}
    for variable in _variables(claim):
        variables.setdefault(variable.name, variable)
    declared = set(_declared(claim))
    owners = Counter(part for name in variables for part in set(_parts(name) if name.isupper() else [name]))
    for name, variable in variables.items():
        parts = _parts(name)
        if len(parts) == 1 or name in declared:
            continue
        # Small letters are more often a word, so each of them must also stand alone.
        if any(owners[part] > 1 for part in parts) if name.isupper() else all(map(owners.get, parts)):
            raise InputError(
                f"`{name}` is ambiguous: write `{','.join(parts)}` for {len(parts)} variables, "
                f"or declare `random {name}` for one",
                variable.span,
            )


def _parts(word: str) -> list[str]:
    return _LETTER.findall(word) if _LETTERS.fullmatch(word) else [word]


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
