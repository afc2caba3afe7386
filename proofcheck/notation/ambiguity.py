"""Letters that are run together. `H(XY)` is two variables in ITIP and one in Citip; `ab` may be a product.

Such a name is refused where it is undeclared and its letters occur apart, since the readings then differ.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from proofcheck.notation.spelling import GREEK, KEYWORDS, OPERATORS
from proofcheck.notation.traversal import walk
from proofcheck.notation.tree import Call, Claim, Declare, Define, Draw, Expr, Generator, Index, Name, Node
from proofcheck.source import InputError

_LETTER = re.compile(r"[A-Za-z](?:_?[0-9]+)?'*")
_LETTERS = re.compile(f"(?:{_LETTER.pattern}){{2,}}")
_WORDS = {*OPERATORS, *KEYWORDS, *GREEK.values(), "assume"}


def refuse_run_together(claim: Claim, tokens: set[str]) -> None:
    """`tokens` are the claim's own, which spare most claims the walk."""
    if not any(map(_LETTERS.fullmatch, tokens - _WORDS)):
        return
    nodes = list(walk(claim))
    names = [node for node in nodes if isinstance(node, Name)]
    used, known = {node.name for node in names}, _WORDS.union(_declared(nodes))
    variables = set(_variables(nodes))
    # Small letters are more often a word, so only capitals are suspected for sharing a single letter.
    owners = Counter(part for name in variables for part in (set(_parts(name)) if name.isupper() else [name]))
    for node in names:
        name, parts = node.name, _parts(node.name)
        if len(parts) == 1 or name in known:
            continue
        shares_a_letter = name in variables and name.isupper() and any(owners[part] > 1 for part in parts)
        if shares_a_letter or used.issuperset(parts):
            meant = (
                f"`{','.join(parts)}` for a tuple"
                if name in variables
                else f"`{'*'.join(parts)}` for a product"
            )
            raise InputError(f"`{name}` is ambiguous: write {meant}, or declare it as one name", node.span)


def _parts(word: str) -> list[str]:
    return _LETTER.findall(word) if _LETTERS.fullmatch(word) else [word]


def _variables(nodes: Iterable[Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, Call) and node.operator in ("H", "I", "independent", "->"):
            yield from _members(node.args + node.given)


def _members(groups: Iterable[Expr]) -> Iterator[str]:
    for group in groups:
        if isinstance(group, Name):
            yield group.name
        elif isinstance(group, Call) and group.operator == "tuple":
            yield from _members(group.args)


def _declared(nodes: Iterable[Node]) -> Iterator[str]:
    for node in nodes:
        match node:
            case Generator(name) | Index(Name(name)) | Define(target=Name(name)):
                yield name
            case Declare(targets=targets) | Draw(targets=targets):
                yield from (target.name for target in targets if isinstance(target, Name))
