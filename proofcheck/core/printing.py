"""Core terms as a person would write them: back to the notation's tree, with quantities folded up again."""

from collections.abc import Mapping
from itertools import chain, count

from proofcheck.core import pieces, quantities
from proofcheck.core.goals import Statement, opened
from proofcheck.core.terms import (
    ERROR,
    HALF,
    NOTHING,
    ONE,
    TRUE,
    ZERO,
    Term,
    bound,
    fresh,
    instantiate,
    make,
    mul,
    neg,
    num,
    sub,
    subterms,
)
from proofcheck.notation import to_latex, to_text
from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name, Number

Names = Mapping[Term, str]  # what to call each `fresh` variable

_COMPARISONS = {"eq": "=", "le": "<=", "lt": "<", "in": "in"}
_EVENTS = frozenset({*_COMPARISONS, "not", "and", "or"})
_RENAMED = {"range": "..", "pow": "^", "div": "/"}
_CONSTANTS = {term: name for name, term in quantities.CONSTANTS.items()}


def show(item: Term | Statement, names: Names | None = None) -> str:
    formula, over = to_tree(item, names)
    return to_text(Comprehension(formula, over))[1:-1] if over else to_text(formula)


def latex(item: Term | Statement, names: Names | None = None) -> str:
    formula, over = to_tree(item, names)
    return to_latex(formula) + (r" \quad \text{for } " + ", ".join(map(to_latex, over)) if over else "")


def to_tree(item: Term | Statement, names: Names | None = None) -> tuple[Expr, tuple[Generator, ...]]:
    """The expression, and the variables for which a statement holds."""
    if isinstance(item, Term):
        return _Printer([item], names or {}).number(item), ()
    printer = _Printer([item.lhs, item.rhs, *item.over], names or {})
    pairs = opened(item.over)
    labels = dict(enumerate(label for label in item.labels if label != "index"))
    over = tuple([printer.generator(*pair, labels.get(i)) for i, pair in enumerate(pairs)])
    lhs, rhs = (instantiate(side, *(variable for variable, _ in pairs)) for side in (item.lhs, item.rhs))
    if item.relation == "independent":
        return Call("independent", printer.group(lhs), printer.group(rhs)), over
    if item.relation == "=" and lhs.op in _EVENTS and rhs is TRUE:
        return printer.event(lhs), over
    return Call(item.relation, (printer.number(lhs), printer.number(rhs))), over


class _Printer:
    def __init__(self, terms: list[Term], names: Names) -> None:
        self.names = dict(names)
        self.declared = {term.value.name for term in subterms(*terms) if term.op == "name"}
        for term in subterms(*terms):
            if term.op == "free" and term not in self.names:
                self._name(term, "ijk")

    def generator(self, variable: Term, domain: Term, label: str | None = None) -> Generator:
        letters = {"range": "ijkst", "functions": "fgh", "interval": "uvw"}
        conditions = []
        while domain.op == "filter":
            conditions.append(instantiate(domain.args[1], variable))
            domain = domain.args[0]
        name = self._name(variable, [label] if label else letters.get(domain.op, "xyzabc"))
        condition = self.event(make("and", *conditions)) if conditions else None
        return Generator(name, self.number(domain), condition)

    def group(self, term: Term) -> tuple[Expr, ...]:
        return tuple(map(self.number, _members(term)))

    def event(self, term: Term) -> Expr:
        match term:
            case Term("not", (Term("eq", sides),)):
                return Call("!=", tuple(map(self.number, sides)))
            case Term("le" | "lt" as op, (left, right)) if right.random > left.random or left.op == "num":
                return Call(_COMPARISONS[op].replace("<", ">"), (self.number(right), self.number(left)))
            case Term(op, sides) if op in _COMPARISONS:
                return Call(_COMPARISONS[op], tuple(map(self.number, sides)))
            case Term("and" | "or", (only,)):
                return self.event(only)
            case Term("and" | "or" | "not" as op, parts) if parts:
                return Call(op, tuple(map(self.event, parts)))
        return Call("=", (self.number(term), self.number(ONE)))

    def number(self, term: Term) -> Expr:
        if term in _CONSTANTS:
            return Name(_CONSTANTS[term])
        if term is ERROR:
            return Name("undefined")
        return self._folded(term) or self._plain(term)

    def _plain(self, term: Term) -> Expr:
        match term:
            case Term("num", _, value) if value < 0:
                return Call("neg", (self.number(num(-value)),))
            case Term("num", _, value) if value.denominator > 1:
                return Call("/", (self.number(num(value.numerator)), self.number(num(value.denominator))))
            case Term("num", _, value):
                return Number(value)
            case Term("free" | "bound"):
                return Name(self.names.get(term, "_"))
            case Term("name", (), symbol):
                return Name(symbol.name)
            case Term("name", indices, symbol) if any(moves := pieces.shifts(symbol.name)):
                moved = map(pieces.shifted, indices, moves + [0] * len(indices))
                return Name(pieces.written(symbol.name, [to_text(self.number(index)) for index in moved]))
            case Term("name", indices, symbol):
                return Index(Name(symbol.name), tuple(map(self.number, indices)))
            case Term("call", (function, *indices)):
                return Index(self.number(function), tuple(map(self.number, indices)))
            case Term("add", terms) if terms:
                return self._sum(list(terms))
            case Term("mul", factors) if factors:
                return self._product(list(factors))
            case Term(op) if op in _EVENTS:
                return Call("ind", self._events(term))
            case Term("if", (event, then, otherwise)):
                cases = [mul(event, then), mul(make("not", event), otherwise)]
                return self._sum([case for case in cases if ZERO not in case.args] or [ZERO])
            case Term("at", (index, body)):
                hit = make("eq", index, bound(0))
                return self.number(make("sum", make("support", index), mul(hit, body)))
            case Term("each"):
                return self._slice(term) or self._comprehension(term)
            case Term("sum" | "prod" | "argmin" | "argmax" | "sup" | "inf" as op):
                return Call(op, (self._comprehension(term),))
            case Term("filter"):
                return Call("set", (self._comprehension(make("each", term, bound(0))),))
            case Term("min" | "max" as op, (Term("each") as members,)):
                return Call(op, (self._comprehension(members),))
            case Term("min" | "max" as op, (members,)):
                return Call(op, self.group(members))
            case Term("interval", ends, brackets):
                return Call(brackets, tuple(map(self.number, ends)))
            case Term("functions", (*sets, codomain)):
                return Call(
                    "functions", (self.number(quantities.together(tuple(sets))), self.number(codomain))
                )
            case Term("expect", (body, given, event)):
                if body.op in _EVENTS:
                    return Call("Pr", self._events(body), self._given(given, event))
                return Call("E", (self.number(body),), self._given(given, event))
            case Term("entropy", (variables, event)):
                return Call("H", self.group(variables) or (Call("tuple", ()),), self._events(event))
        return Call(_RENAMED.get(term.op, term.op), tuple(map(self.number, term.args)))

    def _folded(self, term: Term) -> Expr | None:
        """The quantity whose unfolding this is, if any."""
        match term:
            case Term("pow", (base, exponent)) if exponent is HALF:
                return Call("sqrt", (self.number(base),))
            case Term("sum", (domain, body)) if body is ONE and domain.op != "filter":
                return Call("size", (self.number(domain),))
            case Term("sum", (_, body)):
                return self._of_laws(body)
            case Term("mul", (half, Term("sum", (_, Term("abs", (gap,)))))) if half is HALF:
                return self._total_variation(gap)
            case Term("if", (_, _, Term("mul", (p, Term("log", (Term("div", (_, q)),)))) as finite)):
                if term is quantities.divergence(p, q):
                    return self.number(finite)
            case Term("add", (Term("mul", (_, Term("mul", (p, _)))), _)):
                if term is quantities.FUNCTIONS["hb"](p):
                    return Call("hb", (self.number(p),))
            case Term("add", (Term("entropy", (_, event)), *_)):
                return self._information(term, event)
            case Term("expect", (Term("pow", (Term("add", (x, _)), _)), given, event)):
                if term is quantities.variance(x, (given,), event):
                    return Call("Var", (self.number(x),), self._given(given, event))
            case Term("expect", (Term("mul", (Term("add", (x, _)), Term("add", (y, _)))), given, event)):
                if term is quantities.covariance(x, y, (given,), event):
                    return Call("Cov", (self.number(x), self.number(y)), self._given(given, event))
        return None

    def _of_laws(self, summand: Term) -> Expr | None:
        match summand:
            case Term("if", (_, _, Term("mul", (_, Term("log", (Term("div", (p, q)),)))))):
                if summand is quantities.divergence(p, q):
                    return self._call_on_laws("KL", p, q)
            case Term("mul", (_, Term("mul", (p, _)))) if summand is quantities.surprisal(p):
                return self._call_on_laws("H", p)
        return None

    def _total_variation(self, gap: Term) -> Expr | None:
        match gap:
            case Term("add", (p, Term("mul", (_, q)))) if gap is sub(p, q):
                return self._call_on_laws("TV", p, q)
        return None

    def _call_on_laws(self, operator: str, *masses: Term) -> Expr | None:
        laws = tuple(filter(None, map(self._law, masses)))
        return Call(operator, laws) if len(laws) == len(masses) else None

    def _information(self, term: Term, event: Term) -> Expr | None:
        sets = [_members(part.args[0]) for part in subterms(*term.args) if part.op == "entropy"]
        conditional = len(term.args) % 2 == 0
        given = sets[-1] if conditional else ()
        groups = [members[: len(members) - len(given)] for members in sets[: 1 if len(term.args) == 2 else 2]]
        if not all(groups) or term is not quantities.information(groups, given, event):
            return None
        bar = self._given(make("tuple", *given), event)
        if len(groups) == 1:
            return Call("H", tuple(map(self.number, groups[0])), bar)
        return Call("I", tuple([self.number(quantities.together(group)) for group in groups]), bar)

    def _slice(self, members: Term) -> Expr | None:
        match members.args:
            case Term("range") as span, Term("name", (*rest, Term("bound", _, 0)), symbol):
                if not any(index.loose for index in rest):
                    return self.number(Term("name", (*rest, span), symbol))
        return None

    def _law(self, mass: Term) -> Expr | None:
        """The distribution of which this is the mass at the nearest bound variable."""
        match mass:
            case Term("name", (*indices, Term("bound", _, 0)), symbol):
                whole = Term("name", tuple(indices), symbol)
                return None if whole.loose else self.number(whole)
            case Term("expect", (Term("eq", (variable, Term("bound", _, 0))), given, event)):
                if not variable.loose | given.loose | event.loose:
                    return Call("law", (self.number(variable),), self._given(given, event))
        return None

    def _sum(self, terms: list[Term]) -> Expr:
        signed: list[Expr] = []
        for part in map(self.number, terms):
            signed += part.args if isinstance(part, Call) and part.operator == "+" else [part]
        if isinstance(signed[0], Call) and signed[0].operator == "neg":
            signed.sort(key=lambda part: isinstance(part, Call) and part.operator == "neg")
        return Call("+", tuple(signed)) if len(signed) > 1 else signed[0]

    def _product(self, factors: list[Term]) -> Expr:
        """A sign, then a numerator over a denominator."""
        negative, above, below = False, [], []
        while factors:
            factor = factors.pop(0)
            if factor.op == "mul" and not self._folded(factor):
                factors[:0] = factor.args
            elif factor.op == "num":
                negative ^= factor.value < 0
                above.append(num(abs(factor.value.numerator)))
                below.append(num(factor.value.denominator))
            elif factor.op == "pow" and factor.args[1].op == "num" and factor.args[1].value < 0:
                exponent = neg(factor.args[1])
                below.append(factor.args[0] if exponent is ONE else make("pow", factor.args[0], exponent))
            else:
                above.append(factor)

        def joined(terms: list[Term]) -> Expr:
            parts = [self.number(term) for term in terms if term is not ONE] or [self.number(ONE)]
            return Call("*", tuple(parts)) if len(parts) > 1 else parts[0]

        size = joined(above) if set(below) <= {ONE} else Call("/", (joined(above), joined(below)))
        return Call("neg", (size,)) if negative else size

    def _comprehension(self, term: Term) -> Comprehension:
        op, outer = term.op, dict(self.names)
        over: list[Generator] = []
        while term.op == op and not (over and (op.startswith("arg") or self._folded(term))):
            variable = fresh()
            over.append(self.generator(variable, term.args[0]))
            term = instantiate(term.args[1], variable)
        body = self.number(term)
        self.names = outer
        return Comprehension(body, tuple(over))

    def _events(self, event: Term) -> tuple[Expr, ...]:
        return tuple(
            [self.event(part) for part in (event.args if event.op == "and" else [event]) if part is not TRUE]
        )

    def _given(self, variables: Term, event: Term) -> tuple[Expr, ...]:
        return (() if variables is NOTHING else self.group(variables)) + self._events(event)

    def _name(self, variable: Term, letters: list[str] | str) -> str:
        taken = self.declared | set(self.names.values())
        candidates = chain(letters, (f"{letters[0]}{n}" for n in count(1)))
        self.names[variable] = next(name for name in candidates if name not in taken)
        return self.names[variable]


def _members(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "tuple" else (term,)
