"""How far a sum, a logarithm or a slash reaches without brackets, and whether `a(b)` is a product."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from proofcheck.notation.tree import Call, Expr, Name, Number
from proofcheck.notes.formulas.operators import (
    FUNCTION_LETTERS,
    MASS_LETTERS,
    VARIABLE_LETTERS,
    is_built_in,
    quantity,
    stem,
)
from proofcheck.notes.formulas.shapes import (
    BIG,
    DERIVATIVES,
    DOTS,
    ONE,
    PREFIXES,
    SIZES,
    SLASH,
    TIMES,
    Unreadable,
    applied,
    argument,
    call,
    counters,
    covering,
    free_names,
    head,
    is_call,
    joined,
    mapped,
    names,
    nodes,
    parts,
)
from proofcheck.notes.rewriting.choices import Choices

_LOGARITHMS = ("log", "ln", "lg")
_MEANS = ("E", "bbE")


def applied_letters(shapes: Iterable[Expr], functions: set[str], numbers: set[str]) -> set[Expr]:
    """The heads that are applied to the brackets after them, rather than multiplied by them."""
    every = [node for shape in shapes for node in nodes(shape)]
    calls = [node for node in every if is_call(node, "apply")]
    operands = {arg for node in every if is_call(node, "+", "neg", "/") for arg in node.args}
    in_laws = {node for each in calls if quantity(each) in ("H", "KL", "TV") for node in nodes(each.args[1])}
    in_laws |= {node for each in every if is_call(each, "norm") for node in nodes(each)}
    found: set[Expr] = set()
    products: set[Expr] = set()
    sure: set[Expr] = set()
    for each in calls:
        target, inside = each.args
        name = head(target).name
        is_arithmetic = is_call(inside, "+", "neg", "/") or isinstance(inside, Number)
        if _is_weight(target) and is_call(inside, "+"):
            products.add(target)
        elif is_built_in(name) or quantity(each) or name in functions or name in ("H", "Pr"):
            found.add(target)
        elif stem(name) in MASS_LETTERS and is_call(inside, "|", ","):  # even in `p(y | p)`
            found.add(target)
            sure.add(target)
        elif name in numbers or target in nodes(inside) or (target in operands and target not in in_laws):
            products.add(target)
        elif stem(name) in MASS_LETTERS:
            has_selector = any(letter[0].isupper() for letter in names(target)[1:])
            is_complement = is_call(inside, "+") and isinstance(inside.args[0], Number)  # as in `p(1 - p)`
            (products if is_complement and not has_selector else found).add(target)
        elif stem(name) in FUNCTION_LETTERS or not (is_arithmetic or is_call(inside, "row", "^", "sqrt")):
            found.add(target)
    return found - products | sure


@dataclass
class Scopes:
    functions: set[Expr]
    choices: Choices

    def settled(self, shape: Expr) -> Expr:
        """The shape with `*`, `/` and `apply` in the place of each `row`."""
        if is_call(shape, "+"):
            return joined("+", [self.settled(term) for term in self._widened(list(shape.args))], shape.span)
        factors = [factor for each in parts(shape, "row") for factor in self._factors(each)]
        if _is_mixed_number(factors) and self.choices.rather("a number and a fraction are added"):
            return call("+", *factors, span=shape.span)
        return self._product(factors) if len(factors) > 1 else mapped(factors[0], self.settled)

    def _factors(self, shape: Expr) -> list[Expr]:
        """`a(b + c)^2` as `a` and `(b + c)^2`."""
        match shape:
            case Call("apply", (target, inside)) if head(target).name and not self._is_applied(
                target, inside
            ):
                return [target, call("()", inside, span=inside.span)]
            case Call("^" | "factorial", (Call("apply", (target, inside)) as base, *rest)):
                *before, last = self._factors(base)
                name = head(target).name
                is_compound = (is_call(inside, "+") or name in _LOGARITHMS) and shape.operator == "^"
                if is_compound and name in _LOGARITHMS + _MEANS and self._takes_power(name, inside):
                    return [replace(base, args=(target, replace(shape, args=(call("()", inside), *rest))))]
                return [*before, replace(shape, args=(last, *rest))]
        return [shape]

    def _is_applied(self, target: Expr, inside: Expr) -> bool:
        """`p(1 - p)` is a product even beside `p(y | p)`."""
        is_complement = inside == call("+", ONE, call("neg", target))
        return target in self.functions and not is_complement

    def _takes_power(self, name: str, inside: Expr) -> bool:
        """Whether `E(X - m)^2` is the mean of a square. It usually is, if it has the look of a deviation."""
        if name in _LOGARITHMS:
            return self.choices.rather("a power is inside the logarithm before it")
        is_deviation = any(applied(node).name in _MEANS or node == Name("mu") for node in nodes(inside))
        return self.choices.rather("a power is inside the expectation before it") != is_deviation

    def _is_operator(self, factors: list[Expr], position: int) -> bool:
        name = head(factors[position]).name
        following = factors[position + 1] if position + 1 < len(factors) else TIMES
        if name == "E":  # as in `E X`, where it is not an event
            has_operand = following not in (TIMES, SLASH)
            return has_operand and bool(head(factors[position]).sub or _is_variable(following))
        return name in BIG or name in PREFIXES

    def _product(self, factors: list[Expr]) -> Expr:
        done: list[Expr] = []
        span, position = covering(factors), 0
        while position < len(factors):
            factor = factors[position]
            if factor == SLASH and done:
                end = self._denominator(factors, position + 1)
                below = self._product(factors[position + 1 : end])
                start = len(done) - 1 if DOTS in done[:-1] else 0  # after dots, only the last is divided
                above = joined("*", done[start:], covering(done[start:]))
                done[start:] = [call("/", above, below, span=covering([above, below]))]
            elif factor in (TIMES, SLASH):
                end = position + 1
            elif self._is_operator(factors, position):
                end = self._reach(factors, position)
                operand = self._product(factors[position + 1 : end])
                whole = covering(factors[position:end])
                done.append(call("apply", mapped(factor, self.settled), _unbracketed(operand), span=whole))
            else:
                end = self._extended(factors, position)
                if end > position + 1 and isinstance(factor, Call):
                    inside = [call("()", factor.args[1]), *factors[position + 1 : end]]
                    factor = call("apply", factor.args[0], call("row", *inside), span=factor.span)
                done.append(mapped(factor, self.settled))
            position = end
        if not done:
            raise Unreadable("an operator in it has nothing to act on")
        return joined("*", done, span)

    def _run(self, factors: list[Expr], start: int, stops: tuple[Expr, ...]) -> int:
        """Where the plain factors from `start` end. An operator at the start takes its own operand."""
        if start < len(factors) and self._is_operator(factors, start):
            return self._reach(factors, start)
        for end in range(start + 1, len(factors)):
            is_new = self._is_operator(factors, end) or applied(factors[end]).name in _LOGARITHMS + _MEANS
            if factors[end] in stops or (is_new and factors[end - 1] != SLASH):
                return end
        return len(factors)

    def _denominator(self, factors: list[Expr], start: int) -> int:
        end = self._run(factors, start, (TIMES, SLASH, DOTS))
        if end <= start + 1 or self._is_operator(factors, start):
            return end
        is_fraction = start > 1 and all(isinstance(factors[k], Number) for k in (start - 2, start))
        ends = (start + 1, end) if is_fraction else (end, start + 1)
        return self.choices.pick("what a slash divides by", ends)

    def _reach(self, factors: list[Expr], position: int) -> int:
        """Where the operand of the operator at `position` ends."""
        name, sub, _ = head(factors[position])
        start = position + 1
        if name in BIG or is_call(sub, "~"):
            bound = set(counters(sub))
            again = (k for k in range(start + 1, len(factors)) if head(factors[k])[:2] == (name, sub))
            if name == "prod" and (
                end := next(again, None)
            ):  # two products over one index stand side by side
                return self._reach(factors[:end], position)
            using = [k for k in range(start, len(factors)) if bound & free_names(factors[k])]
            last = max(using, default=len(factors) - 1)
            # Whether a sum takes in the constant factors after it makes no difference.
            if name == "sum" or last == len(factors) - 1 or self._is_operator(factors, last):
                return len(factors)
            return self.choices.pick(f"how far `{name}` reaches", (len(factors), last + 1))
        whole = self._run(factors, start, (TIMES, DOTS))
        if name in DERIVATIVES and start < len(factors):
            first = self._reach(factors, start) if self._is_operator(factors, start) else start + 1
            reaches = (len(factors), first) if name == "derivative" else (first, len(factors))
            return self.choices.pick("how far a derivative reaches", list(dict.fromkeys(reaches)))
        ends = [whole, self._run(factors, start, (TIMES, SLASH, DOTS))]
        if name in _LOGARITHMS and start < len(factors) and not self._is_operator(factors, start):
            closed = is_call(factors[start], "/", "()", "[]", "abs") or isinstance(factors[start], Number)
            ends.insert(0 if closed and SLASH not in factors[start:whole] else 2, start + 1)
            ends.append(self._run(factors, start, (DOTS,)))
            if whole == start + 3 and factors[start + 1] == SLASH and _are_sizes(factors[start:whole:2]):
                ends.insert(0, start + 1)  # a rate, as in `log n / n` and `ln K / T`
            name += " before brackets" * closed
        return self.choices.pick(f"how far `{name}` reaches", list(dict.fromkeys(ends)))

    def _extended(self, factors: list[Expr], position: int) -> int:
        """`log(1 - p)/p` and `log(a)(b)` may have more inside the logarithm than their first brackets."""
        if applied(factors[position]).name in _LOGARITHMS and is_call(argument(factors[position]), "+"):
            end = self._run(factors, position, (TIMES, DOTS))
            if end > position + 1 and self.choices.rather("a logarithm reaches past its brackets"):
                return end
        return position + 1

    def _widened(self, terms: list[Expr]) -> list[Expr]:
        """A sum takes in the later terms that use its counter."""
        for position in reversed(range(len(terms) - 1)):
            negated = is_call(terms[position], "neg")
            factors = list(parts(parts(terms[position], "neg")[0], "row"))
            for at in reversed(range(len(factors) - 1)):
                end = self._last_covered(factors[at], terms, position)
                if any(_binds_again(factors, term) for term in terms[position + 1 : end + 1]):
                    continue
                if end > position:
                    later = terms[position + 1 : end + 1]
                    is_leading = negated and at == 0
                    if is_leading and self.choices.rather("a minus before a sum is its first term's"):
                        later = [
                            each.args[0] if is_call(each, "neg") else call("neg", each) for each in later
                        ]
                    first = joined("row", factors[at + 1 :], covering(factors[at + 1 :]))
                    body = call("+", first, *later, span=covering([first, *later]))
                    factors[at + 1 :] = [call("()", body, span=body.span)]
                    row = call("row", *factors, span=covering(factors))
                    terms[position : end + 1] = [call("neg", row, span=row.span) if negated else row]
        return terms

    def _last_covered(self, operator: Expr, terms: list[Expr], position: int) -> int:
        """The last of the terms that an operator in the one at `position` reaches over."""
        name, sub, _ = head(operator)
        if name not in BIG or position + 1 == len(terms):
            return position
        bound = set(counters(sub))
        using = [k for k in range(position + 1, len(terms)) if bound & free_names(terms[k])]
        if using:
            stays = name != "sum" and self.choices.rather(f"`{name}` covers only its first term")
            return position if stays else using[-1]
        is_plain = name == "sum" and not any(each in BIG for each in names(terms[position + 1]))
        is_closed = is_call(parts(parts(terms[position], "neg")[0], "row")[-1], "()", "[]", "^")
        if is_plain and not is_closed and self.choices.rather("the sum covers the next term", strained=True):
            return position + 1
        return position


def _binds_again(factors: list[Expr], term: Expr) -> bool:
    """Whether a later term starts a sum of its own over one of these factors' counters."""
    first = head(parts(parts(term, "neg")[0], "row")[0])
    bound = {name for each in map(head, factors) if each.name in BIG for name in counters(each.sub)[:1]}
    return first.name in BIG and not bound.isdisjoint(counters(first.sub)[:1]) and len(bound) > 1


def _is_weight(shape: Expr) -> bool:
    """Whether this is one mass, such as `p_i`."""
    name, sub, _ = head(shape)
    return stem(name) in MASS_LETTERS and isinstance(sub, Name) and sub.name in ("i", "j", "k")


def _is_mixed_number(factors: list[Expr]) -> bool:
    match factors:
        case [Number(), Call("/", (Number(), Number()))]:
            return True
    return False


def _is_variable(shape: Expr) -> bool:
    return is_call(shape, "abs") or head(shape).name.startswith(VARIABLE_LETTERS)


def _unbracketed(shape: Expr) -> Expr:
    return parts(shape, "()", "[]", "{}")[0]


def _are_sizes(factors: list[Expr]) -> bool:
    return all(isinstance(each, Name) and each.name in SIZES | {"t"} for each in factors)
