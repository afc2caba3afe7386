"""Reads the uses of a name that a comment declares, or that a `means` gives a meaning."""

from collections.abc import Sequence

from proofcheck.notation import replace, walk
from proofcheck.notation.tree import Call, Expr, Index, Name
from proofcheck.notes.formulas.linear import whole_number
from proofcheck.notes.formulas.shapes import Unreadable, bare, call, head, is_call
from proofcheck.notes.translation.translator import Translator
from proofcheck.notes.translation.uses import is_meant


def index_key(t: Translator, tree: Expr) -> str | None:
    """The key of the set that a declared name's next index lies in."""
    base, taken = (tree.base, len(tree.indices)) if isinstance(tree, Index) else (tree, 0)
    domains = t.annotated.domains.get(base.name, []) if isinstance(base, Name) else []
    return t.finite_key(domains[taken]) if taken < len(domains) else None


def member(t: Translator, name: str, indices: Sequence[Expr]) -> Expr:
    found: tuple[Expr, ...] = ()
    for each in indices:
        found += (index(t, each, index_key(t, Index(Name(name), found))),)
    return Index(Name(name), found) if found else Name(name)


def index(t: Translator, shape: Expr, key: str | None) -> Expr:
    """An index of a declared name. A letter that nothing else places ranges over the set `key`."""
    if is_call(shape, ":"):
        return call("..", *map(t.number, shape.args))
    return t.element(shape, key) if key and t.ranging(shape, as_index=True) else t.value(shape)


def matrix(t: Translator, shape: Expr) -> Expr:
    shape = bare(shape)
    if not (is_meant(shape) or t.annotated.declares(head(shape).name)):
        raise Unreadable("it has vectors or matrices")
    return t.value(shape)


def meant(t: Translator, shape: Call) -> Expr:
    number, *arguments = shape.args
    _, tree, parameters = t.annotated.meanings[whole_number(number) or 0]
    values = dict(zip(parameters, arguments, strict=True))
    keys = {
        index.name: index_key(t, Index(node.base, node.indices[:k]))
        for node in walk(tree)
        if isinstance(node, Index)
        for k, index in enumerate(node.indices)
        if isinstance(index, Name)
    }
    for node in [node for node in walk(tree) if isinstance(node, Name) and node.name in values]:
        value, key = values[node.name], keys.get(node.name)
        tree = replace(tree, node, t.element(value, key) if key else t.value(value))
    for node in [node for node in walk(tree) if isinstance(node, Name) and node.name in t.letters.random]:
        t.value(node)  # which enters it in the symbol table
    return tree
