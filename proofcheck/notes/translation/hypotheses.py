"""Facts to declarations and assumptions: laws and independence here, and the rest in `ranges`."""

from collections.abc import Callable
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
    bare,
    call,
    head,
    is_call,
    joined,
    parts,
)
from proofcheck.notes.translation import masses, sets
from proofcheck.notes.translation.ledger import BIT, Binding
from proofcheck.notes.translation.ranges import Ranges
from proofcheck.notes.translation.translator import Translator
from proofcheck.notes.translation.uses import is_variable, leaves


class Hypotheses:
    def __init__(self, translator: Translator, facts: list[Expr]) -> None:
        self._t, self._ledger = translator, translator.ledger
        self._ranges = Ranges(translator)
        groups = [fact.args[0] for fact in facts if isinstance(fact, Call) and fact.operator == "independent"]
        self._independent = {
            name for group in groups if not is_call(group, "|") for name in leaves(self._all(group))
        }
        self._drawn = False

    def _all(self, subject: Expr) -> Expr:
        """The subject, or every variable of the step if the text names none."""
        if subject != ANYTHING:
            return subject
        t = self._t
        symbols = [
            s for s in self._ledger.symbols.values() if s.kind == "random" and s.name in t.letters.random
        ]
        members = [call("_", Name(s.name), Name("i")) if s.arity else Name(s.name) for s in symbols]
        return call(",", *members)

    def add(self, fact: Expr) -> None:
        """Raises Unreadable."""
        t = self._t
        match fact:
            case Call("is", (subject, Name(kind))):
                for member in self._ranges.members(subject):
                    self._kind(member, kind)
            case Call("independent", (group,)):
                self._independence(self._all(parts(group, "|")[0]), group)
            case Call("pairwise independent" | "uncorrelated" | "disjoint" | "partition" as kind, (group,)):
                self._pairs(kind, group)
            case Call("same law", (group,)):
                self._same_law(list(self._ranges.members(self._all(group))))
            case Call("copy of", (copy, original)):
                self._draw(copy, call("law", t.value(original)), fresh=True)
            case Call("->", links):
                self._markov(links)
            case Call("function of", (subject, arguments)) if t.letters.is_random(arguments):
                self._ranges.assume(
                    call("=", Call("H", tuple(t.variables(subject)), tuple(t.variables(arguments))), ZERO)
                )
            case Call("~", (subject, law)) | Call("law of", (law, subject)):
                self._distributed(subject, law) if is_variable(subject) else None
            case Call("in", (subject, domain)):
                self._ranges.placed(subject, domain)
            case Call("maps", (function, source, target)):
                self._ranges.maps(function, source, target)
            case Call("size", (subject, count)):
                self._ranges.size(subject, count)
            case Call("moment", (operator, subject, value)):
                for member in self._ranges.members(subject):
                    self._ranges.assume(call("=", t.number(call("apply", operator, member)), t.number(value)))
            case Call("subset", (part, whole)) if head(part).name in t.letters.events:
                self._ranges.assume(call("<=", t.number(part), t.number(whole)))
            case Call("subset", (Name(part), whole)):
                self._ledger.unify(f"{part}#0", sets.key_of(t, whole))
            case Call(relation, (left, right)) if relation in ORDERS | {"!="}:
                self._ranges.relation(relation, left, right)
            case Call("function of" | "defines" | "for all", _):
                pass
            case _:
                raise Unreadable("it is not understood")

    def _kind(self, member: Expr, kind: str) -> None:
        t = self._t
        name = head(member).name
        if kind == "binary" and name in t.letters.random and (symbol := self._ranges.symbol(member)):
            self._ledger.set(symbol.values).fixed = BIT
        elif kind == "uniform" and name in t.letters.random:
            key = t.set_of(t.value(member)) or ""
            t.quantified()
            self._draw(member, call("uniform", self._ledger.domain(key)))
        elif kind == "uniform":
            self._uniform(member)
        elif kind == "integer" and name in t.letters.families | t.letters.random:
            self._ranges.assume(call("=", t.number(member), call("floor", t.number(member))))
        elif kind in ("binary", "homomorphism"):
            raise Unreadable(f"{name} is {'a ' * (kind != 'binary')}{kind}")

    def _uniform(self, member: Expr) -> None:
        t = self._t
        law = masses.law(t, parts(member, "apply")[0]) if masses.is_law(t, member) else None
        key = masses.outcomes_key(t, law) if law else None
        if not law or not key:
            raise Unreadable("it is not clear what is uniform")
        uniform = call("uniform", self._ledger.domain(key))
        if isinstance(law, Name) and law.name in self._ledger.symbols:
            self._ledger.symbols[law.name].body = uniform
        else:
            self._ranges.assume(call("=", law, uniform))

    def _variables(self, group: Expr) -> list[Expr]:
        """The members of a list of variables. `X_i` alone stands for them all."""
        t, found = self._t, []
        for member in parts(group, ","):
            tree = (
                joined("tuple", t.variables(member))
                if not is_call(member, "each")
                else t.variables(member)[0]
            )
            over = t.quantified() if len(parts(group, ",")) == 1 or group == self._all(ANYTHING) else ()
            found.append(Comprehension(tree, over) if over else tree)
        return found

    def _independence(self, members: Expr, group: Expr) -> None:
        t = self._t
        trees = self._variables(members if is_call(members, ",") else bare(members))
        given = tuple(t.given(group))
        lists = [tree for tree in trees if _is_list(tree) and not is_call(parts(members, ",")[0], "()")]
        for tree in lists:
            self._ranges.assume(Call("independent", (tree,), given))
        if len(trees) > 1:
            over = t.quantified()
            apart = [call("!=", Name(a.name), Name(b.name)) for a, b in combinations(over, 2)]
            if apart:
                over = (*over[:-1], Generator(over[-1].name, over[-1].domain, joined("and", apart)))
            self._ledger.assume(Call("independent", tuple(trees), given), over)
        elif not lists and members != call(",", members) and ANYTHING not in parts(group, "|"):
            raise Unreadable("it is not clear what is independent of what")

    def _pairs(self, kind: str, group: Expr) -> None:
        t = self._t
        members = list(self._ranges.members(group))
        if kind in ("disjoint", "partition"):
            if not all(head(member).name in t.letters.events for member in members):
                raise Unreadable(f"they are {'a ' * (kind == 'partition')}{kind} of sets")
            terms = [self._total(member) for member in members]
            return self._ranges.assume(call("<=" if kind == "disjoint" else "=", joined("+", terms), ONE))
        relation: Callable[[Expr, Expr], Expr] = (
            (lambda a, b: call("independent", t.value(a), t.value(b)))
            if kind != "uncorrelated"
            else (lambda a, b: call("=", call("Cov", t.number(a), t.number(b)), ZERO))
        )
        for first, second in combinations(members, 2):
            self._ranges.assume(relation(first, second))
        for member in members:
            name, sub, _ = head(member)
            if isinstance(sub, Name) and sub.name in COUNTERS:
                condition = relation(call("_", Name(name), Name("i")), call("_", Name(name), Name("j")))
                one, other = t.quantified()
                self._ledger.assume(
                    condition, (one, Generator("j", other.domain, call("!=", Name("i"), Name("j"))))
                )
        return None

    def _total(self, member: Expr) -> Expr:
        tree = self._t.number(member)
        over = self._t.quantified()
        return call("sum", Comprehension(tree, over)) if over else tree

    def _markov(self, links: tuple[Expr, ...]) -> None:
        t = self._t
        if len(links) == 1 and isinstance(run := links[0], Call) and run.operator == "each":
            term, counter, low, high = run.args
            before = call("each", term, counter, low, call("+", Name("t"), call("neg", ONE)))
            now, after = (
                call("each", term, counter, end, end) for end in (Name("t"), call("+", Name("t"), ONE))
            )
            t.variables(run)
            domain = call("..", t.number(call("+", low, ONE)), t.number(call("+", high, call("neg", ONE))))
            with t.binding({"t": Binding("markov#", ({"": Fraction(1)}, {"": Fraction(1)}))}):
                chain = [t.variables(each)[0] for each in (before, now, after)]
            return self._ledger.assume(call("->", *chain), (Generator("t", domain),))
        if any(is_call(link, "each") for link in links):
            raise Unreadable("it is a long chain of unlike links")
        return self._ranges.assume(call("->", *(joined("tuple", t.variables(link)) for link in links)))

    def _draw(self, member: Expr, law: Expr, fresh: bool = False) -> None:
        """Give a variable its law. A draw is independent of what came before, so only some can be draws."""
        t = self._t
        is_fixed = not t.free
        symbol = self._ranges.symbol(member)
        name = head(member).name
        apart = fresh or name in self._independent or not (self._drawn or (symbol and symbol.arity))
        key = masses.outcomes_key(t, law)
        if symbol and key:
            self._ledger.unify(symbol.values, key)
        elif symbol and is_call(law, "bernoulli"):
            self._ledger.set(symbol.values).fixed = BIT
        if symbol and symbol.kind == "random" and not symbol.body and apart and is_fixed:
            symbol.body, self._drawn = law, True
        elif not symbol or symbol.body != law:
            self._ranges.assume(call("=", call("law", t.value(member)), law))

    def _same_law(self, members: list[Expr]) -> None:
        t = self._t
        if not members or not all(head(member).name in t.letters.random for member in members):
            raise Unreadable("it is not clear what has the same law")
        name, sub, _ = head(members[0])
        symbol = self._ranges.symbol(members[0])
        if symbol and symbol.body and all((other := self._ranges.symbol(m)) and other.body for m in members):
            return
        model = t.value(Name(name) if sub else members[0])
        if sub and symbol and isinstance(model, Name) and model.name in self._ledger.symbols:
            self._ledger.symbols[model.name].like = symbol
        for member in members[0 if sub else 1 :]:
            self._draw(member, call("law", model))

    def _distributed(self, subject: Expr, law: Expr) -> None:
        t = self._t
        members = list(self._ranges.members(subject))
        letter = head(parts(law, "apply")[0]).name
        if is_call(law, ",") or (letter in t.letters.laws):
            is_joint = (
                is_call(subject, "()")
                or is_call(parts(law, "apply")[-1], ",", "|")
                or is_call(head(law).sub, ",", "*")
            )
            if (members[1:] or head(members[0]).sub) and not is_joint and not is_call(law, ","):
                self._same_law(members)
            return
        if is_call(bare(subject), ",") and is_call(subject, "()"):
            raise Unreadable("it gives a joint law")
        for member in members:
            tree = masses.law(t, law)
            if tree is None:
                raise Unreadable("its distribution is not known")
            self._draw(member, tree)


def _is_list(tree: Expr) -> bool:
    return isinstance(tree, Comprehension) or (isinstance(tree, Index) and is_call(tree.indices[-1], ".."))
