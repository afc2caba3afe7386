"""Visiting and rewriting trees. Neither enters the claims that a step cites, nor their instances."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar, cast

from proofcheck.notation.tree import Call, Expr, Index, Name, Node

N = TypeVar("N", bound=Node)


@cache
def _fields(names: tuple[str, ...]) -> list[str]:
    """Of those that are not keyword-only."""
    return [name for name in names if name != "cites"]


def children(node: Node) -> Iterator[Node]:
    for name in _fields(node.__match_args__):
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
        if type(node) is Call:  # most nodes are calls or names, and need no look at their fields
            stack += (node.args + node.given)[::-1]
        elif type(node) is not Name:
            stack += reversed(list(children(node)))


def declared_name(target: Expr) -> str:
    """The `W` of `W[x][y]`."""
    while isinstance(target, Index):
        target = target.base
    return cast(Name, target).name


def mapped(node: N, change: Callable[[Any], Any]) -> N:
    """The node with each child changed. It is the same object if they all are."""
    parts: dict[str, Any] = {}
    for name in _fields(node.__match_args__):
        value = getattr(node, name)
        if isinstance(value, tuple):
            items = tuple(map(change, value))
            if any(a is not b for a, b in zip(items, value, strict=True)):
                parts[name] = items
        elif isinstance(value, Node) and (item := change(value)) is not value:
            parts[name] = item
    return dataclasses.replace(node, **parts) if parts else node


def replace(node: N, old: Node, new: Node) -> N:
    """The tree with `new` in place of the very object `old`. Nodes that only equal it stay."""
    return cast(N, new) if node is old else mapped(node, lambda child: replace(child, old, new))
