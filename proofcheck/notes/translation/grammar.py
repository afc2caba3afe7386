"""Sends a shape to the module that reads its kind of thing: a number, an event, a law or a variable."""

from dataclasses import replace

from proofcheck.notation.tree import Expr, Name
from proofcheck.notes.formulas.operators import quantity
from proofcheck.notes.formulas.shapes import (
    LAWS,
    Unreadable,
    applied,
    bare,
    call,
    head,
    is_call,
    parts,
    quoted,
)
from proofcheck.notes.translation import atoms, binders, events, laws, numbers
from proofcheck.notes.translation.translator import Translator
from proofcheck.notes.translation.uses import slots


class Grammar(Translator):
    def side(self, shape: Expr) -> Expr:
        """One side of a step: a number, or a distribution that is declared or spelled out."""
        is_declared = isinstance(shape, Name) and self.annotated.declares(shape.name)
        is_law = applied(shape).name in LAWS or (self.annotated.is_exact and laws.is_law(self, shape))
        return self.value(shape) if is_declared or is_law else self.number(shape)

    def number(self, shape: Expr) -> Expr:
        tree = numbers.number(self, shape)
        return tree if tree.span is shape.span or not shape.span.end else replace(tree, span=shape.span)

    def event(self, shape: Expr) -> Expr:
        return events.event(self, shape)

    def law(self, shape: Expr) -> Expr:
        if not (tree := laws.law(self, shape)):
            raise Unreadable(f"{quoted(shape.span)} is not read as a distribution")
        return tree

    def value(self, shape: Expr) -> Expr:
        inner = bare(shape)
        if is_call(inner, "copy"):
            return atoms.copy(self, *inner.args)
        if is_call(inner, ",", "each"):
            return self.variable(inner)
        if applied(inner).name in LAWS:
            return self.law(inner)
        return atoms.atom(self, inner, numeric=False) if self._is_member(inner) else self.number(shape)

    def _is_member(self, shape: Expr) -> bool:
        """Whether a shape is a letter, or a value of a family or function, and so may be no number."""
        if isinstance(shape, Name) or is_call(shape, "_"):
            return isinstance(shape, Name) or head(shape).name not in ("", "ind")
        name = applied(shape).name
        is_known = (
            name in numbers.OPERATORS or name in self.letters.distributions | self.letters.definitions.keys()
        )
        return bool(name) and not is_known and not quantity(shape)

    def variables(self, shape: Expr) -> list[Expr]:
        found: list[Expr] = []
        for member in parts(shape, ","):
            member = member if is_call(bare(member), ",") else bare(member)
            if is_call(member, ",") or self._are_side_by_side(member):
                found += self.variables(call(",", *parts(member, ",", "*")))
            elif is_call(member, "each"):
                found.append(binders.each(self, member, self.value))
            else:
                found.append(self.value(member))
        return found

    def _are_side_by_side(self, shape: Expr) -> bool:
        def is_variable(factor: Expr) -> bool:
            return is_call(factor, "each") or (
                head(factor).name in self.letters.random and not head(factor).sup
            )

        if not (is_call(shape, "*") and all(map(is_variable, shape.args))):
            return False
        return len(shape.args) == 1 or not self.choices.rather("variables side by side are a product")

    def given(self, inside: Expr) -> list[Expr]:
        found: list[Expr] = []
        for member in slots(inside, self._is_tuple)[1]:
            if events.is_event(self, member):
                found += events.conjuncts(self, member)
            elif isinstance(member, Name) and self._is_value(member):
                self.letters.random.add(variable := self.variable_of(member.name))
                found.append(self.event(call("=", Name(variable), member)))
            else:
                found += self.variables(member)
        return found

    def _is_tuple(self, shape: Expr) -> bool:
        """Whether brackets hold a list of variables, rather than of events or values."""
        if not (is_call(shape, "()") and is_call(members := bare(shape), ",")):
            return False
        return not any(events.is_event(self, member) or self._is_value(member) for member in members.args)

    def _is_value(self, shape: Expr) -> bool:
        """Whether a letter after a bar stands for the event that its variable takes it."""
        if self.annotated.is_exact and isinstance(shape, Name) and shape.name in self.bound:
            return self.variable_of(shape.name) in self.letters.random
        return bool(self.ranging(shape))
