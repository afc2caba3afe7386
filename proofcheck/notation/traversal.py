"""Visiting and rewriting trees. Neither enters the claims that a step cites."""

import dataclasses
from collections.abc import Iterator
from typing import Any, TypeVar, cast

from proofcheck.notation.tree import Expr, Index, Name, Node

N = TypeVar("N", bound=Node)


def _fields(node: Node) -> list[str]:
    names: tuple[str, ...] = node.__match_args__  # every field but the span
    return [name for name in names if name != "cites"]


def children(node: Node) -> Iterator[Node]:
    for name in _fields(node):
        value = getattr(node, name)
        if isinstance(value, tuple):
            yield from value
        elif isinstance(value, Node):
            yield value


def walk(node: Node) -> Iterator[Node]:
    """The node, then everything under it, from left to right."""
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(list(children(node)))


def declared_name(target: Expr) -> str:
    """The `W` of `W[x][y]`."""
    while isinstance(target, Index):
        target = target.base
    return cast(Name, target).name


def replace(node: N, old: Node, new: Node) -> N:
    """The tree with `new` in place of the very object `old`. Nodes that only equal it stay."""

    def rewritten(value: Any) -> Any:
        if value is old:
            return new
        if isinstance(value, tuple):
            items = tuple(map(rewritten, value))
            return value if all(a is b for a, b in zip(items, value, strict=True)) else items
        if not isinstance(value, Node):
            return value
        parts = {name: rewritten(getattr(value, name)) for name in _fields(value)}
        unchanged = all(part is getattr(value, name) for name, part in parts.items())
        return value if unchanged else dataclasses.replace(value, **parts)

    return cast(N, rewritten(node))
