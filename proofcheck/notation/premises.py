"""The grammar of declarations and assumptions."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, takewhile

from proofcheck.notation.cursor import END
from proofcheck.notation.expressions import Expressions, checked_chain, interval
from proofcheck.notation.spelling import OPERATORS, ORDERS, opening
from proofcheck.notation.traversal import declared_name
from proofcheck.notation.tree import Assume, Base, Call, Declare, Define, Draw, Expr, Index, Name, Number
from proofcheck.source import InputError

# An assumption with one of these, and no relation, is a statement of structure: ITIP's `X/Y/Z`,
# `X.Y.Z` and `X:Y,Z`, and the textbooks' `X - Y - Z` and `X ⊥ Y | Z`.
_SHORTHANDS = {"/": "->", "-": "->", ".": "independent", "⊥": "independent", ":": "H"}
_VERBS = ORDERS | {"in", "∉", "->"}
_CONDITIONS = ORDERS | {"in", "and", "or", "not", "independent", "->"}


class Premises(Expressions):
    def premises(self) -> list[Declare | Draw | Define | Assume | Base]:
        """What one line declares or assumes. With no keyword, it is an assumption."""
        word = opening(self.tokens)
        self.at += len(word.split())
        word = word or "assume"
        if word == "base":
            base = self.sum()
            self.expect(END, "the end of the line")
            return [Base(base, span=self.since(0))]
        if word in ("convex", "concave"):
            self.expect("function")
        found: list[Declare | Draw | Define | Assume]
        if word == "assume":
            found = [Assume(condition) for condition in self.conditions()]
        else:
            found = [*self.listed(lambda: self._declaration(word))]
        over = self.generators()
        span = self.since(0)
        self.expect(END, "the end of the line")
        return [replace(premise, over=over, span=span) for premise in found]

    def _declaration(self, word: str) -> Declare | Draw | Define:
        targets = tuple(self.listed(self._target))
        if word == "let" or (word in ("set", "distribution", "random") and self.peek() == "="):
            if len(targets) > 1:
                raise InputError("expected one name to a definition", targets[1].span)
            self.expect("=")
            if word == "set":
                return Define("set", targets[0], self.domain())
            return Define("distribution" if word == "distribution" else "let", targets[0], self.expression())
        if word == "distribution" and (self.accept("∝") or self.accept_all("proportional", "to")):
            if len(targets) > 1:
                raise InputError("expected one name to a definition", targets[1].span)
            return Define("distribution", targets[0], self.call("∝", self.at, self.sum()))
        if word == "random" and self.accept("~"):
            return Draw(targets, self.sum())
        if word in ("function", "convex", "concave", "distribution"):
            for target in targets:
                _refuse_operator(target)
        return Declare(word, targets, self._declared_domain(word))

    def _target(self) -> Name | Index:
        target = self.indexed(self.at, self.name())
        if isinstance(target, Index):
            _refuse_operator(target)
        return target

    def _declared_domain(self, word: str) -> Expr | None:
        first = self.at
        if word.endswith(("vector", "matrix")):
            self.expect("in")
            space, count = self.domain(), 2 if word.endswith("matrix") else 1
            if not (isinstance(space, Call) and space.operator == "space" and len(space.args) == count):
                raise InputError(f"expected `{('R^d', 'R^(m×n)')[count - 1]}` after a {word}", space.span)
            return space
        if word.endswith("function"):
            self.expect(":", "`:`, as in `function f: S -> T`")
            return self.signature()
        if word == "set":
            return None
        if word in ("convex", "concave") and self.accept(":"):
            domain = self.domain()
            self.expect("->")
            if not any(map(self.accept, ("R", "ℝ", "real", "reals"))):
                raise self.expected("`ℝ`: state any bounds on its values with `assume`")
            return domain
        if self.accept("in") or self.accept("on"):
            match self.domain():
                case Call("()", sets) if word == "distribution":
                    return self.call("tuple", first + 1, *sets)
                case domain:
                    return domain
        if word in ("integer", "real", "random") and self.peek() in ("<", "<=", ">", ">="):
            relation, bound = self.take(), self.sum()
            if relation[0] == ">":
                return interval("[)" if relation == ">=" else "()", bound, None, self.since(first))
            return interval("(]" if relation == "<=" else "()", None, bound, self.since(first))
        return None

    def conditions(self) -> list[Expr]:
        if not _SHORTHANDS.keys().isdisjoint(self.tokens):
            words = list(takewhile(lambda token: token != "for", self.level(self.at)))
            if _VERBS.isdisjoint(words) and (signs := [word for word in words if word in _SHORTHANDS]):
                return [self.shorthand(signs[0])]
        conditions = self.listed(self._condition)
        for first, second in pairwise(conditions):
            _refuse_shared_bounds(first, second)
        return conditions

    def _condition(self) -> Expr:
        first = self.at
        condition = self.expression()
        if self.peek() == "->":
            return self.markov_chain(first, condition)
        if isinstance(condition, Index) and condition.base == Name("subgaussian"):
            return condition
        if isinstance(condition, Name) and self.peek() == ",":
            raise self.error("expected a relation for each name, as in `x > 0, y > 0`")
        if not (isinstance(condition, Call) and condition.operator in _CONDITIONS):
            raise self.expected("a relation such as `=` or `<=`")
        return condition

    def shorthand(self, sign: str) -> Call:
        first = self.at
        groups = [self._group()]
        while self.accept(sign):
            groups.append(self._group())
        if len(groups) == 1:
            raise self.expected("a relation such as `=` or `<=`")
        operator = _SHORTHANDS[sign]
        if operator == "H":
            if len(groups) > 2:
                raise InputError("expected one `:`, as in `X:Y,Z`", self.since(first))
            entropy = Call("H", groups[0], groups[1], span=self.since(first))
            return self.call("=", first, entropy, Number(Fraction(0), span=entropy.span))
        given = self._group() if operator == "independent" and self.accept("|") else ()
        links = (group[0] if len(group) == 1 else self.call("tuple", first, *group) for group in groups)
        statement = self.call(operator, first, *links, given=given)
        return checked_chain(statement) if operator == "->" else statement

    def _group(self) -> tuple[Expr, ...]:
        return tuple(self.listed(self.operand))


def _refuse_shared_bounds(first: Expr, second: Expr) -> None:
    """`0 < x, y < 1` may put both between the bounds."""
    match first, second:
        case Call("<" | "<=", (Number() | Call("neg"), Name(x))), Call("<" | "<=", (Name(y), Number())):
            if x != y:
                message = f"this is ambiguous: give `{x}` and `{y}` both bounds, or a line each"
                raise InputError(message, first.span._replace(end=second.span.end))


def _refuse_operator(target: Expr) -> None:
    if (name := declared_name(target)) in OPERATORS:
        raise InputError(f"`{name}` is an operator before a bracket: choose another name", target.span)
