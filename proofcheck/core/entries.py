"""Which kind of model a claim needs, and vectors as families of reals for one that needs finite models."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from proofcheck.core.inference import declared
from proofcheck.notation import walk
from proofcheck.notation.expressions import interval as written_interval
from proofcheck.notation.spelling import ANALYTIC
from proofcheck.notation.traversal import declared_name, mapped
from proofcheck.notation.tree import (
    Call,
    Claim,
    Comprehension,
    Declare,
    Expr,
    Generator,
    Index,
    Name,
    Node,
    Number,
)

_ONE, _TWO = Number(Fraction(1)), Number(Fraction(2))


def is_analytic(claim: Claim) -> bool:
    """Whether it has anything to which finite models give no meaning."""

    def marks(node: Node) -> bool:
        match node:
            case Call("..", (_, Name("inf"))) | Call("uniform", (Call("[]" | "()" | "[)" | "(]"),)):
                return True
            case Call("KL" | "TV" | "H", args):
                return any(isinstance(arg, Call) and arg.operator == "binomial" for arg in args)
            case Call(operator):
                return operator in ANALYTIC
        return getattr(getattr(node, "law", None), "operator", "") == "binomial" or "smooth" in getattr(
            node, "kind", ""
        )

    return any(map(marks, walk(claim)))


def sizes(claim: Claim) -> Iterator[Expr]:
    """Of its vectors and matrices, and of their families."""
    for node in walk(claim):
        match node:
            case Call("space", lengths):
                yield from lengths
            case Declare(domain=Call("space"), over=over):
                yield from (each.domain.args[-1] for each in over if isinstance(each.domain, Call))


def by_entries(claim: Claim) -> Claim:
    """With plain vectors and matrices, inner products, norms, `∝` and `E[... for x ~ P]` written as sums."""
    named = dict.fromkeys(each for each in sizes(claim) if isinstance(each, Name))
    new = [each for each in named if each.name not in declared(claim.premises)]
    integers = (
        Declare("integer", (n,), written_interval("[)", _ONE, None, n.span), span=n.span) for n in new
    )
    plain: Claim = _Writer(claim).node(claim)
    return replace(plain, premises=(*integers, *plain.premises))


class _Writer:
    def __init__(self, claim: Claim) -> None:
        self.taken = {node.name for node in walk(claim) if isinstance(node, Name | Generator)}
        self.vectors: dict[str, tuple[int, Expr]] = {}  # the indices of each as a family, and its size
        self.domains: dict[str, Expr] = {}  # of the distributions

    def _counter(self, size: Expr) -> Generator:
        name = "i"
        while name in self.taken:
            name += "'"
        return Generator(name, Call("..", (_ONE, size)))

    def node(self, node: Any) -> Any:
        node = mapped(node, self.node)
        match node:
            case Declare("vector" | "random vector" as kind, targets, Call("space", (size,)), over):
                i = self._counter(size)
                self.vectors |= {
                    declared_name(each): (len(getattr(each, "indices", ())), size) for each in targets
                }
                entries = tuple(_indexed(each, Name(i.name)) for each in targets)
                return replace(
                    node,
                    kind="real" if kind == "vector" else "random",
                    targets=entries,
                    domain=None,
                    over=(*over, i),
                )
            case Declare("distribution", targets, domain) if domain:
                self.domains |= dict.fromkeys(map(declared_name, targets), domain)
            case Call("dot" | "norm", (x, *rest)) if (length := self._size(x)) and (
                rest in ([], [_TWO]) or node.operator == "dot"
            ):
                i = self._counter(length)
                left, right = (
                    self._entry(each, Name(i.name)) for each in (x, rest[0] if node.operator == "dot" else x)
                )
                if node.operator == "norm" or self._size(rest[0]) == length:
                    body = Call("^", (left, _TWO)) if node.operator == "norm" else Call("*", (left, right))
                    total = Call("sum", (Comprehension(body, (i,)),), span=node.span)
                    return Call("sqrt", (total,), span=node.span) if node.operator == "norm" else total
            case Call("^", (Call("sqrt", (Call("sum") as total,)) as root, Number(2))) if (
                root.span == total.span
            ):
                return total
            case Call(
                "E",
                (Comprehension(body, (Generator(name, Call("~", (Name() | Index() as law,)), None),)),),
                (),
            ):
                if domain := self.domains.get(declared_name(law)):
                    weighted = Call("*", (Index(law, (Name(name),)), body))
                    return Call("sum", (Comprehension(weighted, (Generator(name, domain),)),), span=node.span)
            case _ if (
                isinstance(own := getattr(node, "body", None), Call) and own.operator == "∝" and node.over
            ):
                self.domains[declared_name(node.target)] = node.over[-1].domain
                total = Call("sum", (Comprehension(own.args[0], node.over[-1:]),))
                return replace(node, body=Call("/", (own.args[0], total), span=own.span))
        return node

    def _size(self, expr: Expr) -> Expr | None:
        """Of a linear combination of vectors, or a mean of one."""
        match expr:
            case Name(name) | Index(Name(name)) if name in self.vectors:
                count, size = self.vectors[name]
                return size if count == len(getattr(expr, "indices", ())) else None
            case Call("+", parts):
                sizes = set(map(self._size, parts))
                return sizes.pop() if len(sizes) == 1 else None
            case Call("neg" | "E" | "/" | "*" as operator, parts):
                found = [each for part in parts if (each := self._size(part))]
                return found[0] if len(found) == 1 and (operator != "/" or self._size(parts[0])) else None
        return None

    def _entry(self, expr: Expr, index: Expr) -> Expr:
        if not self._size(expr):
            return expr
        if isinstance(expr, Call):
            return replace(expr, args=tuple(self._entry(part, index) for part in expr.args))
        return _indexed(expr, index)


def _indexed(member: Expr, index: Expr) -> Index:
    if isinstance(member, Index):
        return replace(member, indices=(*member.indices, index))
    return Index(member, (index,), span=member.span)
