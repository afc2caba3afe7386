"""A claim's tree to its meaning: a context, and a goal for each step."""

from collections import Counter as Tally
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from proofcheck.core.analysis import chance, information, laws  # noqa: F401  (it adds its rules)
from proofcheck.core.analysis.families import defined, family, function, shape_of
from proofcheck.core.analysis.goals import Context, Counter, Declaration, Goal, Piece, Statement
from proofcheck.core.analysis.operators import apply, interval
from proofcheck.core.analysis.scope import Family, Member, Range, Scope, Undeclared, Unsupported, Value
from proofcheck.core.analysis.statements import assume, goal
from proofcheck.core.analysis.terms import (
    INFINITY,
    ONE,
    SCALAR,
    ZERO,
    ShapeError,
    Term,
    bind,
    describe,
    mul,
    num,
    substitute,
    variable,
    when,
    zero,
)
from proofcheck.core.entries import sizes
from proofcheck.core.inference import declared, premise_targets, root, with_parameters, written_indices
from proofcheck.core.statements import conclusion
from proofcheck.notation import to_text, walk
from proofcheck.notation.expressions import interval as written_interval
from proofcheck.notation.tree import (
    Assume,
    Base,
    Call,
    Claim,
    Comprehension,
    Declare,
    Define,
    Draw,
    Expr,
    Generator,
    Index,
    Loop,
    Name,
    Number,
    Premise,
)
from proofcheck.source import InputError

Line = tuple[Declare | Draw | Define | Assume | Base, tuple[Generator, ...]]


class Meaning(NamedTuple):
    goals: tuple[Goal, ...]  # the steps, and then the conclusion if there is one
    formulas: tuple[Call, ...]
    premises: tuple[Premise, ...]  # with the declarations that were inferred


def elaborate(claim: Claim) -> Meaning:
    formulas = tuple(filter(None, [*(step.formula for step in claim.steps), conclusion(claim.steps)]))
    inferred: list[Declare] = []
    while True:
        try:
            builder = _Builder(inferred, claim.premises)
            goals = tuple(goal(builder.scope, formula, claim.over) for formula in formulas)
            return Meaning(goals, formulas, (*inferred, *claim.premises))
        except Undeclared as missing:
            name, kind = missing.name, missing.kind
            if name.name in declared(claim.premises):
                raise InputError(f"{name.name} is used before it is declared", name.span) from None
            if claim.using and kind != "integer":
                raise InputError(missing.message, name.span) from None
            kind = "integer" if name in sizes(claim) else kind
            domain = written_interval("[)", Number(ONE.value), None, name.span) if kind == "integer" else None
            inferred.append(Declare(kind, (name,), domain, span=name.span))


def _lines(premises: tuple[Premise, ...], over: tuple[Generator, ...] = ()) -> Iterator[Line]:
    for premise in premises:
        if isinstance(premise, Loop):
            yield from _lines(premise.body, (*over, premise.generator))
        else:
            yield premise, over if isinstance(premise, Base) else over + premise.over


class _Builder:
    def __init__(self, inferred: list[Declare], premises: tuple[Premise, ...]) -> None:
        self.context, self.names = Context(), dict[str, Value]()
        kinds = {root(each.targets[0]).name: each.kind for each in inferred}
        self.scope = Scope(self.context, self.names, apply, None, kinds)
        self.lines = list(_lines(with_parameters((*inferred, *premises))))
        self.counts = Tally(declared(premises))
        self.spaces: dict[str, Term] = {}  # the outcome that settles each group of finite random variables
        for premise, _ in self.lines:
            if isinstance(premise, Base) and premise.base != Name("e"):
                base = self.scope.number(premise.base)
                if base.op != "num" or base.value <= 1 or self.scope.base not in (None, base):
                    raise InputError("expected one base: e, or a number above 1", premise.base.span)
                self.scope = replace(self.scope, base=base)
        for premise, over in self.lines:
            try:
                self._add(premise, over)
            except ShapeError as error:
                raise InputError(str(error), premise.span) from None

    def _add(self, premise: Declare | Draw | Define | Assume | Base, over: tuple[Generator, ...]) -> None:
        if isinstance(premise, Assume):
            if not self._is_built_in(premise.condition):
                assume(self.scope, premise.condition, over)
        elif not isinstance(premise, Base):
            for target in premise_targets(premise):
                name, counters = root(target).name, [Name(generator.name) for generator in over]
                is_plain = sorted(map(to_text, written_indices(target))) == sorted(map(to_text, counters))
                is_piece = isinstance(premise, Draw) or (
                    premise.kind == "let" and self._recurs(name, is_plain)
                )
                if name in self.names and not (is_piece and self._pieces(name) and isinstance(target, Index)):
                    raise InputError(f"{name} is already declared", target.span)
                if is_piece:
                    self._piece(premise, target, over)
                elif not is_plain or any(generator.condition for generator in over):
                    raise Unsupported(
                        "expected each variable of its `for` once as an index, and no `if`", target.span
                    )
                elif isinstance(premise, Define):
                    self.names[name] = self._definition(premise, target, over)
                elif isinstance(premise, Declare):
                    self.names[name] = self._unknown(premise, target, over)

    def _recurs(self, name: str, is_plain: bool) -> bool:
        return self.counts[name] > 1 or not is_plain

    def _pieces(self, name: str) -> list[Piece]:
        return self.context.declarations[name].pieces if name in self.context.declarations else []

    def _declare(self, declaration: Declaration) -> Term:
        self.context.declarations[declaration.name] = declaration
        return declaration.member

    def _indices(self, target: Expr, over: tuple[Generator, ...]) -> tuple[Scope, list[Counter], list[Range]]:
        """The scope under its `for`, and what each index ranges over."""
        if [Name(generator.name) for generator in over] != written_indices(target):
            over = tuple(sorted(over, key=lambda each: written_indices(target).index(Name(each.name))))
        scope, counters, _ = self.scope.enter(over)
        ranges = [scope.range(generator.domain) for generator in over]
        if any(each.listed for each in ranges):
            raise Unsupported("expected a declared set or a range of integers for each index", target.span)
        return scope, counters, ranges

    def _unknown(self, premise: Declare, target: Expr, over: tuple[Generator, ...]) -> Value:
        name, kind, domain = root(target).name, premise.kind, premise.domain
        scope, counters, ranges = self._indices(target, over)
        if kind == "set" and not over:
            return Range(ONE, self._declare(Declaration(name, "integer", low=ONE, brackets="[)")), name)
        if kind.startswith("smooth") and not over and isinstance(domain, Call):
            return self._smooth(name, kind, domain)
        if kind in ("function", "distribution") and domain:
            source, domain = (
                (domain.args if isinstance(domain, Call) else ()) if kind == "function" else (domain, None)
            )
            ranges.append(scope.range(source))
            counters.append(Counter(variable(), *ranges[-1][:2]))
        if (
            kind in ("set", "convex", "concave")
            or kind.startswith("smooth")
            or any(each.listed for each in ranges)
        ):
            raise Unsupported(
                f"`{to_text(premise)}` cannot be used beside matrices, calculus or named laws", target.span
            )
        outcome = self._outcome(name, counters, premise) if kind.startswith("random") else None
        if outcome:
            counters.append(Counter(variable(), *laws.support(self._pieces(outcome.value)[0].body)))
        declaration = Declaration(name, "integer" if kind == "integer" else "real", tuple(counters))
        if kind == "distribution":
            declaration = replace(declaration, kind="masses", low=ZERO, brackets="[)")
        elif kind.endswith(("vector", "matrix")) and domain:
            declaration.shape = shape_of(scope, domain)
            declaration.traits = frozenset(kind.split()) - {"positive", "matrix", "vector", "random"}
            if declaration.traits and declaration.shape[0] != declaration.shape[1]:
                raise InputError(
                    f"a {kind} is square, but this is {describe(declaration.shape)}", domain.span
                )
            if declaration.shape == SCALAR and declaration.traits:
                raise Unsupported("declare a 1×1 matrix as a real", domain.span)
        elif domain:
            self._bound(scope, declaration, domain)
        member = self._declare(declaration)
        if outcome:
            member = substitute(member, {counters.pop().var: outcome})
        return family(member, counters, ranges, kind == "distribution")

    def _bound(self, scope: Scope, declaration: Declaration, domain: Expr) -> None:
        if ends := interval(scope, domain):
            declaration.low, declaration.high, declaration.brackets = ends
        else:
            values = scope.range(domain)
            if values.of or any(value.denominator != 1 for value in values.listed):
                raise Unsupported(
                    f"expected an interval or some integers, but found {to_text(domain)}", domain.span
                )
            ends_ = (num(values.listed[0]), num(values.listed[-1])) if values.listed else values[:2]
            declaration.kind, declaration.brackets = "integer", "[]"
            declaration.low, declaration.high = ends_
            if values.listed:
                roots = mul(*[declaration.member - num(value) for value in values.listed])
                self.context.assumptions.append(Statement("=", roots, ZERO, declaration.over))
        if declaration.low.random or declaration.high.random:
            raise InputError(f"{to_text(domain)} is random; state this bound with `assume`", domain.span)

    def _smooth(self, name: str, kind: str, signature: Call) -> Value:
        source, target = signature.args
        is_space = isinstance(source, Call) and source.operator == "space" and len(source.args) == 1
        line = (-INFINITY, INFINITY, "()")
        if interval(self.scope, target) != line or not (is_space or interval(self.scope, source) == line):
            raise InputError("expected `R -> R` or `R^d -> R` for a smooth function", signature.span)
        shape = shape_of(self.scope, source) if is_space else SCALAR
        self._declare(Declaration(name, "smooth", shape=shape, traits=frozenset(kind.split())))

        def applied(arguments: list[Term]) -> Term:
            x = zero(shape) if arguments[0] is ZERO else arguments[0]
            if x.shape != shape:
                raise ShapeError(f"{name} takes {describe(shape)}, not {describe(x.shape)}")
            return Term("apply", (x,), (name, 0))

        return Family((None,), applied)

    def _independent(self) -> list[Call]:
        conditions = (each.condition for each, over in self.lines if isinstance(each, Assume) and not over)
        return [each for each in conditions if isinstance(each, Call) and each.operator == "independent"]

    def _is_built_in(self, condition: Expr) -> bool:
        """Whether it is an independence that the way in which the variables are held makes true."""
        if condition not in self._independent() or not isinstance(condition, Call) or condition.given:
            return False
        finite = [
            (each, over) for each, over in self.lines if isinstance(each, Declare) and "random" in each.kind
        ]
        targets = [(target, over) for each, over in finite for target in each.targets]
        match condition.args:
            case (Comprehension(body, over),):
                return targets == [(body, over)]
        return Tally(condition.args) == Tally(target for target, over in targets if not over) and not any(
            over for _, over in targets
        )

    def _outcome(self, name: str, counters: list[Counter], premise: Declare) -> Term:
        """A finite random variable is a function of an outcome, which is drawn with positive masses."""
        draws = [position for position, (each, _) in enumerate(self.lines) if isinstance(each, Draw)]
        own = next(position for position, (each, _) in enumerate(self.lines) if each is premise)
        if draws and (draws[0] < own or name in self.scope.inferred):
            raise Unsupported(
                f"{name} could depend on a draw: declare it first, or give it a law", premise.span
            )
        is_alone = any(map(self._is_built_in, self._independent()))
        label, over = (f" of {name}", tuple(counters)) if is_alone else ("", ())
        if label not in self.spaces:
            size = self._declare(Declaration(f"outcomes{label}", "integer", low=ONE, brackets="[)"))
            k = Counter(variable(), ONE, size)
            masses = self._declare(Declaration(f"Pr{label}", "masses", (*over, k), low=ZERO))
            indices = tuple(each.var for each in over)
            piece = Piece(indices, over, bind("masses", k.var, masses, ONE, size))
            self._declare(Declaration(f"outcome{label} ", "draw", pieces=[piece]))
            self.spaces[label] = Term("draw", indices, f"outcome{label} ")
        return self.spaces[label]

    def _definition(self, premise: Define, target: Expr, over: tuple[Generator, ...]) -> Value:
        if premise.kind == "set" and not over:
            return self.scope.range(premise.body)
        if any(
            interval(self.scope, each.domain) or getattr(each.domain, "operator", "") == "space"
            for each in over
        ):
            return function(self.scope, premise, target, over)
        scope, counters, ranges = self._indices(target, over)
        body = premise.body
        if premise.kind == "let":
            value = scope.value(body)
            return (
                value
                if not over and not isinstance(value, Term)
                else defined(scope.term(body), counters, ranges)
            )
        if not counters:
            raise Unsupported("expected a `for` over the outcomes of a distribution", body.span)
        scaled = body.args[0] if isinstance(body, Call) and body.operator == "∝" else None
        weight, last = scope.number(scaled or body), counters[-1]
        total = bind("sum", last.var, when(weight, weight), last.low, last.high)
        mass = weight / total if scaled else when(-((total - 1) ** 2), weight)
        return defined(mass, counters, ranges, is_law=True)

    def _piece(self, premise: Declare | Draw | Define, target: Expr, over: tuple[Generator, ...]) -> None:
        name = root(target).name
        scope, counters, condition = self.scope.enter(over)
        values = [scope.value(index) for index in written_indices(target)]
        indices = tuple(
            v.term if isinstance(v, Member) else scope.number(i)
            for v, i in zip(values, written_indices(target), strict=True)
        )
        moving = [index for index in indices if any(each.var.value in index.free for each in counters)]
        plain = [
            index.args[0]
            if index.op == "add" and index.args[-1].op == "num" and len(index.args) == 2
            else index
            for index in moving
        ]
        if (
            condition is not ONE
            or Tally(plain) != Tally(each.var for each in counters)
            or laws.draws(*indices)
        ):
            raise Unsupported(
                "expected each variable of its `for`, or that plus a number, once as an index", target.span
            )
        drawn = chance.law(scope, premise.law) if isinstance(premise, Draw) else None
        body = drawn.law if drawn else scope.term(premise.body if isinstance(premise, Define) else target)
        fresh = Declaration(name, "draw" if drawn else "let", shape=body.shape)
        declaration = self.context.declarations.setdefault(name, fresh)
        if (
            any(len(piece.indices) != len(indices) for piece in declaration.pieces)
            or declaration.kind != fresh.kind
        ):
            raise Unsupported(f"the pieces of {name} differ in their kind or their indices", target.span)
        if declaration.shape != body.shape:
            raise InputError(
                f"{name} is {describe(declaration.shape)}, but this is {describe(body.shape)}", target.span
            )
        declaration.pieces.append(Piece(indices, tuple(counters), body))
        op = "draw" if drawn or name in self._random_lets() else "name"
        for test, strict in laws.bounds(body) if drawn and not body.random else ():
            self.context.assumptions.append(Statement("<" if strict else "<=", ZERO, test, tuple(counters)))
        if drawn and body.shape != SCALAR:
            spread = body.args[1]
            self.context.assumptions.append(Statement("<=_psd", zero(spread.shape), spread, tuple(counters)))
        if op == "name" and body.random:
            raise Unsupported(f"{name} is random in only some of its pieces", target.span)

        def member(given: list[Term]) -> Value:
            term = Term(op, tuple(given), name, body.shape)
            return drawn.outcomes.at(term) if drawn else term

        ranges = tuple(Range(ZERO, ZERO, value.of if isinstance(value, Member) else "") for value in values)
        self.names[name] = Family(ranges, member) if indices else member([])

    def _random_lets(self) -> set[str]:
        """The names that are random, or whose definitions mention one that is, even under a mean."""
        found: set[str] = set()
        for _ in self.lines:
            for premise, _over in self.lines:
                if isinstance(premise, Draw) or (isinstance(premise, Declare) and "random" in premise.kind):
                    found.update(root(target).name for target in premise.targets)
                elif isinstance(premise, Define) and any(Name(name) in walk(premise.body) for name in found):
                    found.add(root(premise.target).name)
        return found
