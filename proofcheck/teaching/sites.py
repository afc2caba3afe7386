"""The places in a formula where an edit can be made, and what is in reach at each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from proofcheck.notation.spelling import BINDERS, LOGARITHMS, RELATIONS
from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name, Node

ARITHMETIC = ("+", "neg", "*", "/", "^")
FUNCTIONS = (*LOGARITHMS, "exp", "sqrt", "abs", "hb")
MOMENTS = ("E", "Var", "Cov")


def parts(node: Expr) -> tuple[Expr, ...]:
    match node:
        case Call():
            return node.args + node.given
        case Index():
            return (node.base, *node.indices)
        case Comprehension():
            conditions = (generator.condition for generator in node.over if generator.condition)
            return (node.body, *(generator.domain for generator in node.over), *conditions)
    return ()


def with_parts(node: Expr, new: Sequence[Expr]) -> Expr:
    """The inverse of `parts`."""
    match node:
        case Call():
            return replace(node, args=tuple(new[: len(node.args)]), given=tuple(new[len(node.args) :]))
        case Index():
            return replace(node, base=new[0], indices=tuple(new[1:]))
        case Comprehension():
            conditions = iter(new[1 + len(node.over) :])
            over = (
                replace(generator, domain=domain, condition=generator.condition and next(conditions))
                for generator, domain in zip(node.over, new[1:], strict=False)
            )
            return replace(node, body=new[0], over=tuple(over))
    return node


def is_call(node: Node | None, *operators: str) -> bool:
    return isinstance(node, Call) and node.operator in operators


def members(node: Expr) -> tuple[Expr, ...]:
    return node.args if isinstance(node, Call) and node.operator == "tuple" else (node,)


@dataclass(frozen=True, eq=False)
class Site:
    node: Expr
    scope: Mapping[str, Expr]  # the bound names in reach, and their domains
    parent: "Site | None" = None
    position: int = 0  # among the parent's parts

    @property
    def above(self) -> Expr | None:
        return self.parent.node if self.parent else None

    @property
    def ancestry(self) -> list["Site"]:
        """From this site up to the whole formula."""
        return [self, *(self.parent.ancestry if self.parent else ())]

    @property
    def is_quantity(self) -> bool:
        """Whether a number stands here for its size, and not as a label, an index or a variable's name."""
        match self.parent, self.above:
            case Site(parent=None), Call(operator=operator):
                return operator in RELATIONS
            case Site() as parent, Call(operator=operator) if operator in ARITHMETIC:
                return parent.is_quantity
            case Site() as parent, Comprehension():
                return self.position == 0 and is_call(parent.above, *BINDERS)
            case _, Call(operator=operator, args=args) if self.position < len(args):
                measured = (*FUNCTIONS, *MOMENTS, "min", "max", "<=", ">=", "<", ">")
                return operator in measured and not isinstance(self.node, Comprehension)
        return False

    def put(self, new: Expr, up_to: "Site | None" = None) -> Expr:
        """The whole formula, or its part at a site above, with `new` in this place."""
        if self.parent is None or self is up_to:
            return new
        siblings = list(parts(self.parent.node))
        siblings[self.position] = new
        return self.parent.put(flattened(with_parts(self.parent.node, siblings), self.position), up_to)

    def walk(self) -> Iterator["Site"]:
        yield self
        scope = self.scope
        if isinstance(self.node, Comprehension):
            scope = {**scope, **bound_by(self.node.over)}
        for position, part in enumerate(parts(self.node)):
            in_domain = isinstance(self.node, Comprehension) and 0 < position <= len(self.node.over)
            yield from Site(part, self.scope if in_domain else scope, self, position).walk()


def flattened(node: Expr, position: int) -> Expr:
    """A product that has just been put into a product joins it, as a person would write it."""
    if isinstance(node, Call) and node.operator == "*":
        inner = node.args[position]
        if isinstance(inner, Call) and inner.operator == "*":
            return replace(node, args=(*node.args[:position], *inner.args, *node.args[position + 1 :]))
    return node


def bound_by(over: Sequence[Generator]) -> dict[str, Expr]:
    return {generator.name: generator.domain for generator in over}


def names(node: Expr) -> set[str]:
    return {node.name} if isinstance(node, Name) else {name for part in parts(node) for name in names(part)}


def difference(old: Expr, new: Expr) -> tuple[Site, Expr]:
    """The smallest part of `old` that holds all that differs, and what `new` has in its place."""
    site = Site(old, {})
    while len(mine := parts(site.node)) == len(theirs := parts(new)) and with_parts(site.node, theirs) == new:
        changed = [position for position, part in enumerate(mine) if part != theirs[position]]
        if len(changed) != 1:
            break
        site, new = Site(mine[changed[0]], {}, site, changed[0]), theirs[changed[0]]
    return site, new


def substituted(node: Expr, old: Expr, new: Expr) -> Expr:
    """With `new` wherever `old` stands."""
    return new if node == old else with_parts(node, [substituted(part, old, new) for part in parts(node)])


def stutters(formula: Expr) -> int:
    """How often it says one thing twice, as in `I(X;X)`, `a - a`, `-(-a)` or `H(X) <= H(X)`."""
    count = 0
    for site in Site(formula, {}).walk():
        if isinstance(site.node, Call) and not is_call(site.node, "*", "^", "..", "tuple"):
            groups = (parts(part) if is_call(part, "tuple", "neg") else (part,) for part in parts(site.node))
            said = [each for group in groups for each in group]
            count += len(said) - len(set(said)) + (is_call(site.node, "neg") and is_call(site.above, "neg"))
    return count
