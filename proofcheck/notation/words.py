"""The operators of linear algebra, calculus and named laws, whose words a claim is free to declare.

They are parsed as members of families, and become operators here if nothing in the claim shadows them.
"""

from dataclasses import replace
from typing import TypeVar

from proofcheck.notation.spelling import LAWS, WORDS
from proofcheck.notation.traversal import declared_name, mapped, walk
from proofcheck.notation.traversal import replace as replace_node
from proofcheck.notation.tree import Call, Claim, Declare, Define, Draw, Expr, Generator, Index, Name, Node
from proofcheck.source import InputError

N = TypeVar("N", bound=Node)

_OF_LAWS = ("~", "KL", "TV", "H", "h")
_MARKS = frozenset({*WORDS, "vector", "matrix", "binomial"})


def has_arrays(claim: Claim) -> bool:
    def is_array(node: Node) -> bool:
        match node:
            case Call("space" | "identity" | "ones") | Index(Name("identity" | "ones")):
                return True
        return False

    return any(map(is_array, walk(claim)))


def refuse_unknown_laws(claim: Claim) -> None:
    declared = _Resolver(claim).declared
    for node in walk(claim):
        drawn = (
            node.args[0] if isinstance(node, Call) and node.operator == "~" else getattr(node, "law", None)
        )
        if isinstance(drawn, Index) and isinstance(drawn.base, Name) and drawn.base.name not in declared:
            known = ", ".join(sorted({*LAWS, "bernoulli", "binomial", "uniform"}))
            message = f"{drawn.base.name} is no declared distribution, and none of the laws {known}"
            raise InputError(message, drawn.span) from None


def resolved(claim: Claim, tokens: set[str]) -> Claim:
    """`tokens` are those of the claim and its setting, which spare most claims the walk."""
    if tokens.isdisjoint(_MARKS) and not any(token.endswith("'") for token in tokens):
        return claim
    return _Resolver(claim).node(claim)


def _with_entries(product: Call, factors: tuple[Expr, ...]) -> Expr:
    """Beside vectors, `(A*x)[i]` and `Cov[X][i,j]` are entries, and no products."""
    found = list(factors[:1])
    for factor in factors[1:]:
        inside = factor.args[0] if isinstance(factor, Call) and factor.operator == "^" else factor
        is_pair = isinstance(inside, Call) and inside.operator == "[]"
        text, start = inside.span.source.text, inside.span.start + is_pair
        if not text[max(0, start - 9) : start].rstrip().endswith((")[", "][")):
            found.append(factor)
            continue
        span = found[-1].span._replace(end=inside.span.end + (not is_pair))
        entry = Index(
            found.pop(), inside.args if is_pair and isinstance(inside, Call) else (inside,), span=span
        )
        found.append(replace_node(factor, inside, entry))
    return found[0] if len(found) == 1 else replace(product, args=tuple(found))


class _Resolver:
    def __init__(self, claim: Claim) -> None:
        self.arrays = has_arrays(claim)
        self.declared: set[str] = set()
        self.families: set[str] = set()
        for node in walk(claim):
            if isinstance(node, Generator):
                self.declared.add(node.name)
            elif isinstance(node, Declare | Draw | Define):
                for target in (node.target,) if isinstance(node, Define) else node.targets:
                    self.declared.add(declared_name(target))
                    if isinstance(target, Index) or getattr(node, "kind", "") in ("function", "distribution"):
                        self.families.add(declared_name(target))

    def node(self, node: N) -> N:
        node = mapped(node, self.node)
        if isinstance(node, Draw):
            return replace(node, law=self._law(node.law))
        return self._expression(node) if isinstance(node, Index | Call) else node  # type: ignore[return-value]

    def _expression(self, node: Index | Call) -> Expr:
        match node:
            case Index(Name(word), args) if word in WORDS and word not in self.declared:
                if len(args) not in WORDS[word]:
                    counts = " or ".join(map(str, WORDS[word][:2]))
                    raise InputError(f"`{word}` takes {counts} argument(s), not {len(args)}", node.span)
                return Call(word, tuple(map(self._law, args)) if word == "h" else args, span=node.span)
            case Index(Name(word) as name, args) if word not in self.declared and word.endswith("'"):
                if word.rstrip("'") in self.declared:
                    inner = Index(replace(name, name=word[:-1]), args, span=node.span)
                    return Call("'", (self._expression(inner),), span=node.span)
            case Call(operator, args) if operator in _OF_LAWS:
                return replace(node, args=tuple(map(self._law, args)))
            case Call("abs", (Call("abs", inside),)) if self.arrays and node.span.text.startswith("||"):
                return Call("norm", inside, span=node.span)
            case Call("*", factors) if self.arrays:
                return _with_entries(node, factors)
            case Call("^", (base, Index(Name("T") as t, (factor,)))) if self.arrays:
                if "T" not in self.families:  # as in `x^T(A + B)x`
                    return Call("*", (replace(node, args=(base, t)), factor), span=node.span)
        return node

    def _law(self, expr: Expr) -> Expr:
        match expr:
            case Index(Name(word), (_, _) as args) if word in LAWS and word not in self.families:
                return Call(word, args, span=expr.span)
        return expr
