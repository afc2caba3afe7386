"""Puts what the text and the comments define in the place of its uses."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.context.comments import Meaning
from proofcheck.notes.context.facts import is_symbol, squared
from proofcheck.notes.formulas.operators import COUNTERS, VARIABLE_LETTERS, value_of, variable_of
from proofcheck.notes.formulas.shapes import (
    SIZES,
    Unreadable,
    bare,
    call,
    calls,
    free_names,
    head,
    integer,
    is_call,
    mapped,
    names,
    nodes,
    parts,
    substituted,
)

MAX_EXPANSIONS = 200  # of definitions in one step; more means that they name each other
MAX_BODY = 2_000  # nodes in one of them, with its arguments put in; more means that they double each time


def _matched(pattern: Expr, shape: Expr, parameters: Sequence[Expr], found: dict[Expr, Expr]) -> bool:
    if pattern in parameters:
        return found.setdefault(pattern, shape) == shape and not is_call(shape, "|", "||", ";", ",")
    if isinstance(pattern, Call) and isinstance(shape, Call):
        alike = pattern.operator == shape.operator and len(pattern.args) == len(shape.args)
        pairs = zip(pattern.args, shape.args, strict=False)
        return alike and all(_matched(*pair, parameters, found) for pair in pairs)
    return pattern == shape


def with_meanings(shape: Expr, meanings: Sequence[Meaning]) -> Expr:
    """A use of a meaning becomes `meant`, of its number and its arguments. A new name is simply put in."""
    for number, (pattern, tree, parameters) in enumerate(meanings):
        found: dict[Expr, Expr] = {}
        if _matched(pattern, shape, [Name(name) for name in parameters], found):
            if isinstance(tree, Name):
                return replace(tree, span=shape.span)
            arguments = [with_meanings(found[Name(name)], meanings) for name in parameters]
            return call("meant", integer(number), *arguments, span=shape.span)
    return mapped(shape, lambda arg: with_meanings(arg, meanings)) if meanings else shape


class _Rule(NamedTuple):
    pattern: Expr
    parameters: list[Expr]
    body: Expr


class Definitions:
    """Those with parameters are expanded here. `plain` holds the others, which keep their names."""

    def __init__(self, facts: Iterable[Call]) -> None:
        self.plain: list[Call] = []
        self._rules: list[_Rule] = []
        self._expansions = 0
        for fact in facts:
            self._add(fact)

    def _add(self, fact: Call) -> None:
        target, body, *copies = fact.args
        pairs = [parts(each, "copy of") for each in copies]
        body = substituted(body, {copy: call("copy", original, copy) for copy, original in pairs})
        if root := squared(target):
            self._rules.append(_Rule(target, [], body))
            self.plain.append(call("defines", root, call("sqrt", body)))
        elif parameters := _parameters(target, body):
            primed = {
                f"{each.name}'" for each in parameters if isinstance(each, Name) and each.name.isupper()
            }
            is_open = not copies and bool(primed & free_names(body))  # what ties X' to X was not read
            self._rules.append(_Rule(target, parameters, call("unread", Name("")) if is_open else body))
        else:
            used = [each.args[1] for each in self.plain if each.args[0] in nodes(body)]
            is_circular = any(target in nodes(other) for other in used)
            self.plain.append(call("=", target, body) if is_circular else fact)

    def expanded(self, shape: Expr) -> Expr:
        for pattern, parameters, body in self._rules:
            found: dict[Expr, Expr] = {}
            if _matched(pattern, shape, parameters, found):
                arguments = {name: self.expanded(argument) for name, argument in found.items()}
                return self._again(pattern, _instance(body, arguments), shape)
        match shape:
            case Call("apply", (Call("^", (target, power)), inside)) if self._defines(target):
                return call("^", self.expanded(call("apply", target, inside)), power, span=shape.span)
            case Call("apply" | "_" as operator, (Name() as name, inside)):
                return call(operator, name, self.expanded(inside), span=shape.span)
            case Name() if family := self._defines(shape):  # used whole, as in D(p || q)
                if len(family.parameters) == 1 and not shape.name.startswith(VARIABLE_LETTERS):
                    return call("table", *family.parameters, self._again(family.pattern, family.body, shape))
        return mapped(shape, self.expanded)

    def _defines(self, name: Expr) -> _Rule | None:
        families = (rule for rule in self._rules if rule.parameters)
        return next((rule for rule in families if parts(rule.pattern, "apply", "_")[0] == name), None)

    def _again(self, pattern: Expr, body: Expr, use: Expr) -> Expr:
        self._expansions += 1
        if self._expansions > MAX_EXPANSIONS or len(list(nodes(body))) > MAX_BODY:
            raise Unreadable(f"its definitions expand past the limit of {MAX_EXPANSIONS} uses")
        if is_call(body, "unread"):
            return call("undefined", Name(names(pattern)[0]), use, span=use.span)
        return call("()", self.expanded(_placed(body, use)), span=use.span)


def _placed(body: Expr, use: Expr) -> Expr:
    """A definition's body, as if it had been written where it is used."""
    return replace(mapped(body, lambda arg: _placed(arg, use)), span=use.span)


def _parameters(target: Expr, body: Expr) -> list[Expr]:
    own, *inside = parts(target, "apply")
    scripts = [script for script in head(own)[1:] if isinstance(script, Expr)]
    mentioned = free_names(body)
    found: list[Expr] = [
        Name(name)
        for script in scripts
        for name in names(script)
        if name in mentioned or (name in COUNTERS | SIZES and is_call(body, "unread"))
    ]
    stack = list(inside)
    while stack:
        argument = stack.pop()
        if is_symbol(argument):
            found.append(argument)
        elif isinstance(argument, Call):
            stack += argument.args
    return found


def _instance(body: Expr, arguments: dict[Expr, Expr]) -> Expr:
    """A variable's values and alphabet go along with it: for `X` to `Y`, `x` becomes `y`."""
    present = set(names(body))
    values = {name: each if is_symbol(bare(each)) else call("()", each) for name, each in arguments.items()}
    for parameter, argument in arguments.items():
        if not isinstance(parameter, Name) or parameter == argument or not parameter.name[0].isupper():
            continue
        small, alphabet = value_of(parameter.name), f"cal{parameter.name}"
        if isinstance(argument, Name):
            values.setdefault(Name(small), Name(value_of(argument.name)))
            values.setdefault(Name(alphabet), Name(f"cal{variable_of(argument.name)}"))
        elif small in free_names(body) and head(argument).name:
            values.setdefault(Name(small), substituted(argument, {Name(names(argument)[0]): Name(small)}))
        elif small in present and not any(parameter in nodes(event) for event in calls(body, "=")):
            raise Unreadable("a definition in it cannot take this argument")
    captured = (present - free_names(body)) & free_names(call(",", *arguments.values()))
    values |= {Name(name): Name(name + "'") for name in captured if Name(name) not in values}
    return substituted(body, values)
