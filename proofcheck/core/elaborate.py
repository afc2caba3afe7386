"""A claim's tree to its meaning: a context, and a goal for each step."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice
from typing import NamedTuple

from proofcheck.core import operators, statements
from proofcheck.core.declarations import Declared, Line, declare
from proofcheck.core.goals import Context, Declaration, Goal, Statement
from proofcheck.core.inference import infer, premise_targets, root, with_parameters
from proofcheck.core.pieces import Piece, joined, slot
from proofcheck.core.placement import placed
from proofcheck.core.quantities import CONSTANTS
from proofcheck.core.recursion import premature
from proofcheck.core.scope import Scope
from proofcheck.core.sorts import ANY, Domain, Scalar, Value, family
from proofcheck.core.terms import NOTHING, Term, fresh
from proofcheck.notation import to_text
from proofcheck.notation.tree import Assume, Base, Call, Claim, Expr, Generator, Index, Loop, Name, Premise
from proofcheck.source import InputError


class Meaning(NamedTuple):
    context: Context
    steps: tuple[Goal, ...]
    conclusion: Goal | None
    premises: tuple[Premise, ...]  # the written ones, and the declarations that were inferred
    scope: Scope  # for reading further expressions in the claim's terms


class _Assumption(NamedTuple):
    premise: Assume
    over: tuple[Generator, ...]


def elaborate(claim: Claim) -> Meaning:
    premises = with_parameters(claim.premises)
    if not claim.using:
        premises = placed(infer(claim), premises)
    builder = _Builder(_base(premises))
    positions = count()
    for premise in premises:
        builder.add(list(_lines(premise, (), (), positions)))
    context = Context(builder.declarations, tuple(builder.assumptions))

    def goal(formula: Call) -> Goal:
        return Goal(context, statements.statement(builder.scope, formula, claim.over, formula))

    steps = tuple(goal(step.formula) for step in claim.steps)
    conclusion = statements.conclusion(claim.steps)
    return Meaning(context, steps, goal(conclusion) if conclusion else None, premises, builder.scope)


def _base(premises: tuple[Premise, ...]) -> Term | None:
    base = None
    for premise in premises:
        if isinstance(premise, Base):
            term = Scope({}, operators.apply, None, {}).number(premise.base)
            if term is not CONSTANTS["e"] and not (term.op == "num" and term.value > 1):
                raise InputError("expected e, or a number above 1, as the base", premise.base.span)
            if base not in (None, term):
                raise InputError("another base is already in force", premise.span)
            base = term
    return None if base is CONSTANTS["e"] else base


def _lines(
    premise: Premise, over: tuple[Generator, ...], place: tuple[int, ...], positions: Iterator[int]
) -> Iterator[Line | _Assumption]:
    """Flatten loops. A `for` at the end of a line is a loop around that line."""
    if isinstance(premise, Loop):
        place = (*place, next(positions))
        for inner in premise.body:
            yield from _lines(inner, (*over, premise.generator), place, positions)
    elif isinstance(premise, Assume):
        yield _Assumption(premise, over + premise.over)
    elif isinstance(premise, Base):
        if over:
            raise InputError("`base` holds for a whole claim, not for a loop", premise.span)
    else:
        place = (*place, *islice(positions, len(premise.over)))
        for written in premise_targets(premise):
            target, slices = _unsliced(written)
            own = islice(positions, len(slices) + 1)
            yield Line(premise, target, over + premise.over + slices, (*place, *own))


def _unsliced(target: Name | Index) -> tuple[Name | Index, tuple[Generator, ...]]:
    """`random X[1..n]` is `random X[i] for i in 1..n`."""
    if isinstance(target, Name):
        return target, ()
    indices: list[Expr] = []
    over = []
    for index in target.indices:
        if isinstance(index, Call) and index.operator == "..":
            over.append(Generator(f"i{len(indices)}'", index))
            index = Name(over[-1].name)
        indices.append(index)
    return replace(target, indices=tuple(indices)), tuple(over)


class _Builder:
    def __init__(self, base: Term | None) -> None:
        self.names: dict[str, Value] = {}
        self.scope = Scope(self.names, operators.apply, base, {})
        self.pieces: dict[str, dict[str, Piece]] = {}
        self.declarations: dict[str, Declaration] = {}
        self.assumptions: list[Statement] = []

    def add(self, items: list[Line | _Assumption]) -> None:
        """Add the lines of one premise."""
        lines = {}
        for line in items:
            if isinstance(line, Line):
                name = self._reserve(line)
                lines[name] = line
        looped = any(line.over for line in lines.values())
        for name, found in self._typed(lines, looped).items():
            if found.declaration:
                self.declarations[name] = found.declaration
            self.assumptions += found.assumptions
        for name, line in lines.items():
            if looped and name in self.declarations:
                self._check_order(line, self.declarations[name])
        for item in items:
            if isinstance(item, _Assumption):
                self.assumptions += statements.assumptions(
                    self.scope, item.premise.condition, item.over, item.premise
                )

    def _typed(self, lines: dict[str, Line], looped: bool) -> dict[str, Declared]:
        """Lines of a loop may name each other, so they are typed again until nothing changes."""
        found: dict[str, Declared] = {}
        # What is learnt of one line's kind, set or randomness reaches another in each pass.
        for _ in range(3 * len(lines) + 1):
            before = [(each.declaration, each.sort) for each in found.values()]
            for name, line in lines.items():
                found[name] = declare(self.scope, line, name)
                self._bind(line, name, found[name].value)
            if not looped or before == [(each.declaration, each.sort) for each in found.values()]:
                return found
        raise InputError("the values in this loop change their kind from round to round", line.target.span)

    def _reserve(self, line: Line) -> str:
        """The core name for a line's target. In a loop, it stands for anything until it is typed."""
        written = root(line.target).name
        counters = [line.counter(index) for index in line.indices]
        slots = [
            slot(counter.shift) if counter else to_text(index)
            for counter, index in zip(counters, line.indices, strict=True)
        ]
        name = written if set(slots) <= {slot(0)} else f"{written}[{','.join(slots)}]"
        fixed = tuple(None if line.counter(index) else self._fixed(index) for index in line.indices)
        pieces = self.pieces.setdefault(written, {})
        if any(piece.pattern == fixed or len(piece.pattern) != len(fixed) for piece in pieces.values()):
            raise InputError(f"{written} is already declared", line.target.span)
        untyped = family(
            [(fresh(), Domain(NOTHING, ANY))] * fixed.count(None), lambda _: Scalar(NOTHING, ANY)
        )
        pieces[name] = Piece(fixed, tuple(counter.shift for counter in counters if counter), untyped)
        if line.over and not line.is_function:
            self._bind(line, name, untyped)
        return name

    def _fixed(self, index: Expr) -> Term:
        if isinstance(index, Name) and index.name not in self.names:
            raise InputError(
                f"expected `for {index.name} in ...` to say what {index.name} ranges over", index.span
            )
        term = self.scope.number(index)
        if term.random:
            raise InputError("a declared name's index cannot be random", index.span)
        return term

    def _bind(self, line: Line, name: str, value: Value) -> None:
        pieces = self.pieces[root(line.target).name]
        pieces[name] = pieces[name]._replace(value=value)
        self.names[root(line.target).name] = joined(list(pieces.values()), line.target)

    def _check_order(self, line: Line, declaration: Declaration) -> None:
        if used := premature(declaration, self.declarations):
            message = f"this uses {used} before it has a value: only earlier lines and rounds can be used"
            raise InputError(message, line.target.span)
