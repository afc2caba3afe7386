"""Definitions and earlier equations as rules for rewriting a step, and the plans in which they are tried.

After `R_t = sum_{s=1}^t r_s`, the step `R_{t+1} = R_t + r_{t+1}` is tried with that sum put in twice.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from proofcheck.notes.formulas.operators import COUNTERS, stem
from proofcheck.notes.formulas.shapes import SIZES
from proofcheck.notes.sampling.terms import (
    ALL,
    BINDERS,
    NAMED,
    POINT,
    TWO,
    Term,
    free_letters,
    function,
    letter,
    minus,
    point_of,
    term,
    variables,
)
from proofcheck.source import NOWHERE

MAX_DEPTH = 4  # of definitions in terms of others
MAX_SIZE = 600  # of a side with its definitions put in
MAX_SINGLES, MAX_PAIRED = 8, 5  # rules that are tried alone, and in pairs: the latest first


class Rule(NamedTuple):
    pattern: Term
    body: Term
    parameters: frozenset[str]
    source: int  # which of the step's facts it comes from
    is_recursive: bool

    @property
    def defines(self) -> bool:
        return self.pattern.op in NAMED and not self.is_recursive and not self.gives_value

    @property
    def sign(self) -> str:
        return {"below": "<=", "above": ">="}.get(self.body.op, "=")

    @property
    def tight(self) -> "Rule":
        """With no slack."""
        return self if self.sign == "=" else self._replace(body=self.body.args[0])

    @property
    def gives_value(self) -> bool:
        return not self.body.letters


Plan = tuple[Rule, ...]


def rules_of(left: Term, right: Term, source: int) -> Iterator[Rule]:
    """An equation is used from left to right, and the other way if its right side is no mere formula."""
    for pattern, body in ((left, right), (right, left)):
        if not pattern.letters or (pattern is right and right.op == "letter" and left.op in NAMED):
            continue
        body = _placeless(body)
        own = pattern.args[0] if pattern.op == "call" else pattern
        is_recursive = own.op == "letter" and own.name in body.letters
        parameters = frozenset() if is_recursive else _parameters(pattern, body)
        yield Rule(pattern, body, parameters, source, is_recursive)
        if is_recursive and (counter := _parameters(pattern, body)):
            yield from _shifted(Rule(pattern, body, frozenset(), source, True), counter)
        if pattern.op == "call" and not is_recursive:  # as in `nabla f`, with no point
            yield Rule(own, body, frozenset(), source, True)
        if pattern.op == "letter" and len(parameters) == len(pattern.args) == 2 and not is_recursive:
            yield from _of_matrix(pattern, body, source)
        if pattern.op == "^" and pattern.args[0].op == "letter" and pattern.args[1].name == "2":
            yield Rule(pattern.args[0], Term("function", [body], "sqrt"), frozenset(), source, False)


def bounds_of(small: Term, large: Term, source: int) -> Iterator[Rule]:
    """Either side of an inequality is the other, less or more some slack."""
    for pattern, body, op in ((small, large, "below"), (large, small, "above")):
        if pattern.letters and (pattern.op != "letter" or pattern.args or body.letters):
            parameters = frozenset() if pattern.op == "letter" else _parameters(pattern, body)
            yield Rule(pattern, term(op, _placeless(body)), parameters, source, True)


def _of_matrix(entry: Term, body: Term, source: int) -> Iterator[Rule]:
    """The trace and the norm of a matrix that is defined by its entries."""
    matrix, (row, column) = letter(entry.name), entry.args
    diagonal = term("sum", term("list", row), ALL, body.replaced({column: row}))
    squares = term("sum", term("list", row, column), ALL, term("^", body, TWO))
    yield Rule(function("trace", matrix), diagonal, frozenset(), source, False)
    yield Rule(term("norm", matrix, TWO), function("sqrt", squares), frozenset(), source, False)


def _shifted(rule: Rule, counters: frozenset[str]) -> Iterator[Rule]:
    """A recursion at the step before, since putting it in everywhere would never end."""
    for name in sorted(counters & COUNTERS):
        ahead = Term("+", [letter(name), Term("number", name="1")])
        if ahead in rule.pattern.nodes():
            back = {ahead: letter(name), letter(name): minus(letter(name), ahead.args[1])}
            yield rule._replace(pattern=rule.pattern.replaced(back), body=rule.body.replaced(back))


def _placeless(body: Term) -> Term:
    return Term(body.op, [_placeless(arg) for arg in body.args], body.name, NOWHERE, body.bold)


def _parameters(pattern: Term, body: Term) -> frozenset[str]:
    """The arguments of what is defined, and the indices that may be anything."""
    free = free_letters(pattern)
    indices = {name for each in pattern.all("letter") for arg in each.args for name in arg.letters}
    found = {name for name in indices & free if stem(name) in COUNTERS or name in free_letters(body) - SIZES}
    if pattern.op == "letter":
        found |= indices & SIZES & body.letters
    elif pattern.op == "call":
        found |= {arg.name for arg in pattern.args[1:] if arg.op == "letter" and not arg.args}
    elif pattern.op == "mass":
        points = map(point_of, pattern.args[1].args)
        found |= {each.name for each in points if each.op == "letter" and not each.args}
    return frozenset(found)


def _matched(pattern: Term, target: Term, parameters: frozenset[str], found: dict[Term, Term]) -> bool:
    if pattern.letters.isdisjoint(parameters):
        return pattern == target
    if pattern.op == "letter" and pattern.name in parameters and not pattern.args:
        return found.setdefault(pattern, target) == target
    is_shift = pattern.op == "+" and len(pattern.args) == 2 and not pattern.args[1].letters
    if is_shift and pattern.args[0].name in parameters and target.args[1:] != pattern.args[1:]:
        return _matched(pattern.args[0], minus(target, pattern.args[1]), parameters, found)
    if (pattern.op, pattern.name, len(pattern.args)) != (target.op, target.name, len(target.args)):
        return False
    if pattern.op == "mass":  # `p(x)` gives `p(x_i)`, but says nothing of `p(y)`
        pairs = zip(pattern.args[1].args, target.args[1].args, strict=False)
        if any(own.op == "letter" and own.name.lower() != other.name.lower() for own, other in pairs):
            return False
    return all(_matched(*pair, parameters, found) for pair in zip(pattern.args, target.args, strict=True))


def _instance(rule: Rule, target: Term) -> Term | None:
    found: dict[Term, Term] = {}
    if rule.pattern.op != target.op or not _matched(rule.pattern, target, rule.parameters, found):
        return None
    found = {old: new for old, new in found.items() if old != new}
    incoming = frozenset[str]().union(*(each.letters for each in found.values()))
    return _substituted(rule.body, found, incoming) if found else rule.body


def _substituted(body: Term, values: dict[Term, Term], incoming: frozenset[str]) -> Term:
    """A binder's own variable is not replaced, and is renamed if it would capture what comes in."""
    if body in values:
        return values[body]
    if body.op == "letter" and (whole := values.get(letter(body.name))) and whole.op == "letter":
        indices = [_substituted(arg, values, incoming) for arg in body.args]  # the entries of an argument
        return whole.over([*whole.args, *indices])
    if body.op in BINDERS:
        own = [each for each in variables(body) if not each.args]
        inner = {old: new for old, new in values.items() if old not in own}
        inner |= {each: letter(each.name + "'") for each in own if each.name in incoming}
        over, domain, inside = body.args
        over, inside = (_substituted(each, inner, incoming) for each in (over, inside))
        return body.over(
            [over, _substituted(domain, inner if domain.op == "where" else values, incoming), inside]
        )
    if body.op == "derivative" and body.args[1] in values:  # it is taken at what comes in, not along that
        inside, point = _substituted(body.args[0], values | {body.args[1]: POINT}, incoming), body.args[2]
        return body.over([inside, POINT, _substituted(point, values, incoming)])
    if body.op == "call":
        return body.over([body.args[0], *(_substituted(arg, values, incoming) for arg in body.args[1:])])
    return body.mapped(lambda arg: _substituted(arg, values, incoming))


def rewritten(side: Term, plan: Plan, used: set[Rule] | None = None, depth: int = 0) -> Term:
    """What a rule puts in is rewritten by the others in turn."""
    near = [rule for rule in plan if rule.pattern.letters - rule.parameters <= side.letters]
    if depth > MAX_DEPTH or not near:
        return side
    for rule in near:
        if side.op == rule.pattern.op and (body := _instance(rule, side)) and body.size < MAX_SIZE:
            if used is not None:
                used.add(rule)
            others = tuple(each for each in plan if each.source != rule.source)
            return rewritten(body, others, used, depth + 1)
    if not side.args or side.op in ("occurs", "H", "I"):
        return side

    def inner(arg: Term) -> Term:
        return rewritten(arg, plan, used, depth)

    if side.op in BINDERS:
        own = {each.name for each in variables(side) if not each.args}
        plan = tuple(rule for rule in plan if rule.pattern.op != "letter" or rule.pattern.name not in own)
        return side.over([side.args[0], *map(inner, side.args[1:])])
    if side.op == "derivative":
        plan = tuple(rule for rule in plan if rule.pattern != side.args[1])
        return side.over([inner(side.args[0]), side.args[1], inner(side.args[2])])
    if side.op == "call":
        return side.over([side.args[0], *map(inner, side.args[1:])])
    if side.op in ("E", "Var", "Cov", "scaled"):
        return side.over([inner(side.args[0]), *side.args[1:]])
    return (
        side if side.op in ("mass", "letter") and not side.all("<", "<=", ">", ">=") else side.mapped(inner)
    )


def _applicable(whole: Term, rules: Sequence[Rule]) -> list[Rule]:
    ops = {node.op for node in whole.nodes()}
    likely = (
        r for r in rules if r.pattern.op in ops and free_letters(r.pattern) - r.parameters <= whole.letters
    )
    return [rule for rule in likely if rewritten(whole, (rule,)) != whole]


def plans(left: Term, right: Term, rules: Sequence[Rule]) -> Iterator[Plan]:
    """The likeliest first. A thing that only one side has is what a step most often replaces."""
    whole = term("list", left, right)
    direct = _applicable(whole, rules)
    direct.sort(key=lambda rule: all(rewritten(side, (rule,)) != side for side in (left, right)))
    direct, definitions = direct[:MAX_SINGLES], tuple(rule for rule in rules if rule.defines)
    yield from ((rule,) for rule in direct)
    if not direct:
        return
    yield tuple(direct)
    yield definitions
    yield tuple(rule for rule in rules if rule.gives_value)
    yield from combinations(direct[:MAX_PAIRED], 2)
    for rule in direct[:MAX_PAIRED]:
        later = [each for each in _applicable(rewritten(whole, (rule,)), rules) if each not in direct]
        yield from ((rule, each) for each in later[:3] if each.source != rule.source)
        yield (rule, *definitions)


def bounding_plans(left: Term, right: Term, bounds: Sequence[Rule], rules: Sequence[Rule]) -> Iterator[Plan]:
    """Bounds on what only the left side has, as in `|a| + |b| <= 2 e` after `|a| <= e` and `|b| <= e`."""
    # The step itself may have been said before, but under hypotheses that are over.
    others = [rule for rule in bounds if (rule.pattern, rule.tight.body) != (left, right)]
    direct = [rule for rule in _applicable(left, others) if rewritten(right, (rule,)) == right][:MAX_PAIRED]
    yield from ((rule,) for rule in direct)
    if direct:
        yield tuple(direct)
        yield (*direct, *(rule for rule in _applicable(term("list", left, right), rules) if rule.defines))
