"""Translates facts on laws and independence into declarations and assumptions. `ranges` does the rest."""

from dataclasses import replace
from fractions import Fraction
from itertools import combinations

from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name
from proofcheck.notes.context.facts import ANYTHING
from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.formulas.shapes import (
    ONE,
    ORDERS,
    ZERO,
    Unreadable,
    argument,
    bare,
    call,
    head,
    is_call,
    joined,
    minus,
    parts,
)
from proofcheck.notes.translation import laws, ranges, sets
from proofcheck.notes.translation.symbols import BIT, Binding
from proofcheck.notes.translation.translator import Translator
from proofcheck.notes.translation.uses import is_variable, leaves


class Hypotheses:
    def __init__(self, translator: Translator, facts: list[Expr]) -> None:
        self._t, self._table = translator, translator.table
        groups = [fact.args[0] for fact in facts if is_call(fact, "independent")]
        self._independent = {
            name for group in groups if not is_call(group, "|") for name in leaves(self._all(group))
        }
        self._drawn = False

    def _all(self, subject: Expr) -> Expr:
        """The subject, or every variable of the step if the text names none."""
        if subject != ANYTHING:
            return subject
        members = [
            call("_", Name(name), Name("i")) if symbol.arity else Name(name)
            for name, symbol in self._table.symbols.items()
            if symbol.kind == "random" and name in self._t.letters.random
        ]
        return call(",", *members)

    def add(self, fact: Expr) -> None:
        """Raises Unreadable."""
        t = self._t
        match fact:
            case Call("is", (subject, Name(kind))):
                for member in ranges.members(t, subject):
                    self._kind(member, kind)
            case Call("independent", (group,)):
                self._independence(self._all(parts(group, "|")[0]), group)
            case Call("pairwise independent" | "uncorrelated" as kind, (group,)):
                self._pairs(kind, list(ranges.members(t, group)))
            case Call("disjoint" | "partition" as kind, (group,)):
                self._disjoint(kind, list(ranges.members(t, group)))
            case Call("same law", (group,)):
                self._same_law(list(ranges.members(t, self._all(group))))
            case Call("copy of", (copy, original)):
                self._draw(copy, call("law", t.value(original)), fresh=True)
            case Call("->", (Call("each") as run,)):
                self._long_chain(run)
            case Call("->", links):
                if any(is_call(link, "each") for link in links):
                    raise Unreadable("it is a long chain of unlike links")
                t.assume(call("->", *map(t.variable, links)))
            case Call("function of", (subject, arguments)) if t.letters.is_random(arguments):
                uncertainty = Call("H", tuple(t.variables(subject)), tuple(t.variables(arguments)))
                t.assume(call("=", uncertainty, ZERO))
            case Call("~", (subject, law)) | Call("law of", (law, subject)) if is_variable(subject):
                self._distributed(subject, law)
            case Call("in", (subject, domain)):
                ranges.placed(t, subject, domain)
            case Call("maps", (function, source, target)):
                ranges.maps(t, function, source, target)
            case Call("size", (subject, count)):
                ranges.size(t, subject, count)
            case Call("moment", (operator, subject, value)):
                for member in ranges.members(t, subject):
                    t.assume(call("=", t.number(call("apply", operator, member)), t.number(value)))
            case Call("subset", (part, whole)) if head(part).name in t.letters.events:
                t.assume(call("<=", t.number(part), t.number(whole)))
            case Call("subset", (Name(part), whole)):
                self._table.unify(f"{part}#0", sets.key_of(t, whole))
            case Call(relation, (left, right)) if relation in ORDERS | {"!="}:
                ranges.related(t, relation, left, right)
            case Call("function of" | "~" | "law of" | "defines" | "for all" | "shape", _):
                pass  # these have told `letters` all that they can
            case _:
                raise Unreadable("it is not understood")

    def _kind(self, member: Expr, kind: str) -> None:
        t, name = self._t, head(member).name
        is_random = name in t.letters.random
        if kind == "binary" and is_random and (symbol := ranges.symbol_of(t, member)):
            self._table.set(symbol.values).fixed = BIT
        elif kind == "uniform" and is_random:
            key = t.set_of(t.value(member)) or ""
            t.quantified()
            self._draw(member, call("uniform", self._table.domain(key)))
        elif kind == "uniform":
            self._uniform(member)
        elif kind == "integer" and (is_random or name in t.letters.families):
            t.assume(call("=", t.number(member), call("floor", t.number(member))))
        elif kind in ("binary", "homomorphism"):
            raise Unreadable(f"{name} is {'binary' if kind == 'binary' else 'a homomorphism'}")

    def _uniform(self, member: Expr) -> None:
        t = self._t
        law = laws.law(t, parts(member, "apply")[0]) if laws.is_law(t, member) else None
        if not (law and (key := laws.outcomes_key(t, law))):
            raise Unreadable("it is not clear what is uniform")
        uniform = call("uniform", self._table.domain(key))
        if isinstance(law, Name) and (symbol := self._table.symbol_of(law)):
            symbol.body = uniform
        else:
            t.assume(call("=", law, uniform))

    def _variables(self, group: Expr) -> list[Expr]:
        """The members of a list of variables. `X_i` alone stands for them all."""
        t, found = self._t, []
        for member in parts(group, ","):
            tree = t.variable(member)
            over = t.quantified() if len(parts(group, ",")) == 1 or group == self._all(ANYTHING) else ()
            found.append(Comprehension(tree, over) if over else tree)
        return found

    def _independence(self, members: Expr, group: Expr) -> None:
        t = self._t
        trees, given = self._variables(bare(members)), tuple(t.given(group))
        # Of `(X_1, ..., X_n)` and `Y`, only that the two are independent.
        lists = [tree for tree in trees if _is_list(tree) and not is_call(parts(members, ",")[0], "()")]
        for tree in lists:
            t.assume(Call("independent", (tree,), given))
        if len(trees) > 1:
            self._table.assume(Call("independent", tuple(trees), given), _distinct(t.quantified()))
        elif not lists and ANYTHING not in parts(group, "|"):
            raise Unreadable("it is not clear what is independent of what")

    def _pairs(self, kind: str, members: list[Expr]) -> None:
        t = self._t

        def relation(first: Expr, second: Expr) -> Expr:
            if kind == "uncorrelated":
                return call("=", call("Cov", t.number(first), t.number(second)), ZERO)
            return call("independent", t.value(first), t.value(second))

        for pair in combinations(members, 2):
            t.assume(relation(*pair))
        for name, sub, _ in map(head, members):
            if isinstance(sub, Name) and sub.name in COUNTERS:
                condition = relation(call("_", Name(name), Name("i")), call("_", Name(name), Name("j")))
                self._table.assume(condition, _distinct(t.quantified()))

    def _disjoint(self, kind: str, members: list[Expr]) -> None:
        t = self._t
        if not all(head(member).name in t.letters.events for member in members):
            raise Unreadable(f"they are {'a partition of' if kind == 'partition' else 'disjoint'} sets")
        terms = []
        for member in members:
            indicator, over = t.number(member), t.quantified()
            terms.append(call("sum", Comprehension(indicator, over)) if over else indicator)
        t.assume(call("=" if kind == "partition" else "<=", joined("+", terms), ONE))

    def _long_chain(self, run: Call) -> None:
        """`X_1 -> ... -> X_n`: at each time, the past, the present and the next member form a chain."""
        t, now = self._t, Name("t")
        term, counter, low, high = run.args
        then = call("+", now, ONE)
        links: list[tuple[Expr, Expr]] = [(low, minus(now, ONE)), (now, now), (then, then)]
        t.variables(run)  # which tells the symbol table the whole range
        times = call("..", t.number(call("+", low, ONE)), t.number(minus(high, ONE)))
        with t.binding({now.name: Binding("markov#", ({"": Fraction(1)}, {"": Fraction(1)}))}):
            chain = [t.variable(call("each", term, counter, *ends)) for ends in links]
        self._table.assume(call("->", *chain), (Generator(now.name, times),))

    def _draw(self, member: Expr, law: Expr, fresh: bool = False) -> None:
        """Give a variable its law. A draw is independent of what came before, so only some can be draws."""
        t = self._t
        is_one_law = not t.free
        if symbol := ranges.symbol_of(t, member):
            if key := laws.outcomes_key(t, law):
                self._table.unify(symbol.values, key)
            elif is_call(law, "bernoulli"):
                self._table.set(symbol.values).fixed = BIT
            is_first = not (self._drawn or symbol.arity)
            is_apart = fresh or is_first or head(member).name in self._independent
            if symbol.kind == "random" and not symbol.body and is_apart and is_one_law:
                symbol.body, self._drawn = law, True
        if not symbol or symbol.body != law:
            t.assume(call("=", call("law", t.value(member)), law))

    def _same_law(self, members: list[Expr]) -> None:
        t = self._t
        if not members or not all(head(member).name in t.letters.random for member in members):
            raise Unreadable("it is not clear what has the same law")
        first = ranges.symbol_of(t, members[0])
        if all((symbol := ranges.symbol_of(t, member)) and symbol.body for member in members):
            return
        name, is_family, _ = head(members[0])
        model = t.value(Name(name) if is_family else members[0])  # the X beside the X_i
        if is_family and first and (own := self._table.symbol_of(model)):
            own.like = first
        for member in members if is_family else members[1:]:
            self._draw(member, call("law", model))

    def _distributed(self, subject: Expr, law: Expr) -> None:
        t = self._t
        members = list(ranges.members(t, subject))
        if is_call(law, ","):
            return
        if head(parts(law, "apply")[0]).name in t.letters.laws:
            has_several = is_call(argument(law), ",", "|") or is_call(head(law).sub, ",", "*")
            if (members[1:] or head(members[0]).sub) and not (has_several or is_call(subject, "()")):
                self._same_law(members)
            return
        if is_call(subject, "()") and is_call(bare(subject), ","):
            raise Unreadable("it gives a joint law")
        for member in members:
            if not (tree := laws.law(t, law)):
                raise Unreadable("its distribution is not known")
            self._draw(member, tree)


def _is_list(tree: Expr) -> bool:
    return isinstance(tree, Comprehension) or (isinstance(tree, Index) and is_call(tree.indices[-1], ".."))


def _distinct(over: tuple[Generator, ...]) -> tuple[Generator, ...]:
    apart = [call("!=", Name(one.name), Name(other.name)) for one, other in combinations(over, 2)]
    return (*over[:-1], replace(over[-1], condition=joined("and", apart))) if apart else over
