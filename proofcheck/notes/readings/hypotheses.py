"""Facts to declarations and assumptions."""

from collections.abc import Callable, Iterator
from itertools import combinations

from proofcheck.notation.tree import Call, Comprehension, Expr, Generator, Index, Name
from proofcheck.notes.context.prose import ANYTHING
from proofcheck.notes.formulas.operators import COUNTERS, SIZES
from proofcheck.notes.formulas.shapes import (
    ONE,
    ORDERS,
    ZERO,
    Unreadable,
    applied,
    bare,
    call,
    free_names,
    head,
    is_call,
    joined,
    names,
    parts,
)
from proofcheck.notes.readings import binders, masses, sets
from proofcheck.notes.readings.ledger import BIT, INFINITY, Symbol, is_interval
from proofcheck.notes.readings.letters import is_variable, leaves
from proofcheck.notes.readings.translator import Translator

_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Hypotheses:
    def __init__(self, translator: Translator, facts: list[Expr]) -> None:
        self._t, self._ledger = translator, translator.ledger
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
                for member in self._members(subject):
                    self._kind(member, kind)
            case Call("independent", (group,)):
                self._independence(self._all(parts(group, "|")[0]), group)
            case Call("pairwise independent" | "uncorrelated" | "disjoint" | "partition" as kind, (group,)):
                self._pairs(kind, group)
            case Call("same law", (group,)):
                self._same_law(list(self._members(self._all(group))))
            case Call("copy of", (copy, original)):
                self._draw(copy, call("law", t.value(original)), fresh=True)
            case Call("->", links):
                self._markov(links)
            case Call("function of", (subject, arguments)) if t.letters.is_random(arguments):
                self._assume(
                    call("=", Call("H", tuple(t.variables(subject)), tuple(t.variables(arguments))), ZERO)
                )
            case Call("~", (subject, law)) | Call("law of", (law, subject)):
                self._distributed(subject, law) if is_variable(subject) else None
            case Call("in", (subject, domain)):
                self._placed(subject, domain)
            case Call("maps", (function, source, target)):
                self._maps(function, source, target)
            case Call("size", (subject, count)):
                self._size(subject, count)
            case Call("moment", (operator, subject, value)):
                for member in self._members(subject):
                    self._assume(call("=", t.number(call("apply", operator, member)), t.number(value)))
            case Call("subset", (part, whole)) if head(part).name in t.letters.events:
                self._assume(call("<=", t.number(part), t.number(whole)))
            case Call("subset", (Name(part), whole)):
                self._ledger.unify(f"{part}#0", sets.key_of(t, whole))
            case Call(relation, (left, right)) if relation in _FLIPPED:
                self._relation(relation, left, right)
            case Call("function of" | "defines", _):
                pass
            case _:
                raise Unreadable("it is not understood")

    def _assume(self, condition: Expr) -> None:
        self._ledger.assume(condition, self._t.quantified())

    def _members(self, subject: Expr) -> Iterator[Expr]:
        """Each member of a list, with a free index in the place of dots."""
        for member in parts(bare(subject), ","):
            if isinstance(member, Call) and member.operator == "each":
                binders.each(
                    self._t, member, self._t.value if not masses.is_law(self._t, member) else self._touch
                )
                yield from parts(member.args[0], ",")
            else:
                yield member

    def _touch(self, law: Expr) -> Expr:
        is_whole = head(law).name in self._t.letters.applied
        return masses.law(self._t, law) or law if is_whole else self._t.number(law)

    def _symbol(self, member: Expr) -> Symbol | None:
        """The declared letter that a member is, or the family if it is any one of it."""
        t = self._t
        name, sub, sup = head(parts(member, "apply")[0])
        indices = [*(parts(sub, ",") if sub else ()), *parts(member, "apply")[1:]]
        if not name or sup or name in t.letters.distributions or t.helped.declares(name) or t.ranging(member):
            return None
        if not all(
            isinstance(i, Name) and i.name not in SIZES and i.name not in t.letters.random for i in indices
        ):
            return None
        if (
            not indices
            and name in self._ledger.symbols
            and (name not in t.letters.random or name not in t.letters.definitions)
        ):
            symbol = self._ledger.symbols[name]
            if symbol.kind != "let" and not (name in t.letters.families and name in t.letters.definitions):
                return symbol
        tree = t.value(member)
        t.quantified()
        base = tree.base if isinstance(tree, Index) else tree
        symbol = self._ledger.symbols.get(base.name) if isinstance(base, Name) else None
        return symbol if symbol and symbol.kind != "let" else None

    def _kind(self, member: Expr, kind: str) -> None:
        t = self._t
        name = head(member).name
        if kind == "binary" and name in t.letters.random and (symbol := self._symbol(member)):
            self._ledger.set(symbol.values).fixed = BIT
        elif kind == "uniform" and name in t.letters.random:
            key = t.set_of(t.value(member)) or ""
            t.quantified()
            self._draw(member, call("uniform", self._ledger.domain(key)))
        elif kind == "uniform":
            self._uniform(member)
        elif kind == "integer" and name in t.letters.families | t.letters.random:
            self._assume(call("=", t.number(member), call("floor", t.number(member))))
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
            self._assume(call("=", law, uniform))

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
            self._assume(Call("independent", (tree,), given))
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
        members = list(self._members(group))
        if kind in ("disjoint", "partition"):
            if not all(head(member).name in t.letters.events for member in members):
                raise Unreadable(f"they are {'a ' * (kind == 'partition')}{kind} of sets")
            terms = [self._total(member) for member in members]
            return self._assume(call("<=" if kind == "disjoint" else "=", joined("+", terms), ONE))
        relation: Callable[[Expr, Expr], Expr] = (
            (lambda a, b: call("independent", t.value(a), t.value(b)))
            if kind != "uncorrelated"
            else (lambda a, b: call("=", call("Cov", t.number(a), t.number(b)), ZERO))
        )
        for first, second in combinations(members, 2):
            self._assume(relation(first, second))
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
            with t.binding({"t": t.new_binding("markov#", ({"": ONE.value}, {"": ONE.value}))}):
                chain = [t.variables(each)[0] for each in (before, now, after)]
            return self._ledger.assume(call("->", *chain), (Generator("t", domain),))
        if any(is_call(link, "each") for link in links):
            raise Unreadable("it is a long chain of unlike links")
        return self._assume(call("->", *(joined("tuple", t.variables(link)) for link in links)))

    def _draw(self, member: Expr, law: Expr, fresh: bool = False) -> None:
        """Give a variable its law. A draw is independent of what came before, so only some can be draws."""
        t = self._t
        is_fixed = not t.free
        symbol = self._symbol(member)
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
            self._assume(call("=", call("law", t.value(member)), law))

    def _same_law(self, members: list[Expr]) -> None:
        t = self._t
        if not members or not all(head(member).name in t.letters.random for member in members):
            raise Unreadable("it is not clear what has the same law")
        name, sub, _ = head(members[0])
        symbol = self._symbol(members[0])
        if symbol and symbol.body and all((other := self._symbol(m)) and other.body for m in members):
            return
        model = t.value(Name(name) if sub else members[0])
        if sub and symbol and isinstance(model, Name) and model.name in self._ledger.symbols:
            self._ledger.symbols[model.name].like = symbol
        for member in members[0 if sub else 1 :]:
            self._draw(member, call("law", model))

    def _distributed(self, subject: Expr, law: Expr) -> None:
        t = self._t
        members = list(self._members(subject))
        letter = head(parts(law, "apply")[0]).name
        if is_call(law, ",") or (
            letter in t.letters.laws and not (is_call(subject, ",") and law in t.letters.law_of)
        ):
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

    def _placed(self, subject: Expr, domain: Expr) -> None:
        t = self._t
        if is_call(domain, "^") and head(domain).name == "bbR":
            raise Unreadable("it is a vector")
        for member in self._members(subject):
            name = head(parts(member, "apply")[0]).name
            if head(domain).name.partition("_")[0] in ("bbN", "bbZ"):
                continue
            if (
                name in t.letters.distributions
                and not head(member).sub
                and not (is_interval(domain) and is_call(parts(domain, "[]", "[)", "(]", "()")[0], ","))
            ):
                law = masses.law(t, parts(member, "apply")[0])
                if law and (key := masses.outcomes_key(t, law)):
                    self._within(key, domain)
            elif t.letters.kinds[name] & {"convex", "concave"}:
                if is_interval(found := sets.written(t, domain)) and name in self._ledger.symbols:
                    self._bounds(self._ledger.symbols[name], found)
            elif binding := t.ranging(member, as_index=name in COUNTERS and name not in self._ledger.symbols):
                t.quantified()
                if name not in COUNTERS and not (isinstance(domain, Name) and domain.name in t.subsets):
                    self._within(binding.key, domain)
            elif "function" in t.letters.kinds[name] and not is_call(member, "apply"):
                continue
            else:
                self._member_of(member, domain)

    def _within(self, key: str, domain: Expr) -> None:
        t = self._t
        body = t.letters.definitions.get(head(domain).name, domain)
        if sets.is_enumeration(body):
            members = parts(parts(body, "{}")[0], ",")
            count = parts(members[0], "each")[3] if is_call(members[0], "each") else None
            self._count(key, count or Name("?") if count else call("+", *[ONE] * len(members)))
        if not sets.is_enumeration(domain):
            self._ledger.unify(key, sets.key_of(t, domain))

    def _member_of(self, member: Expr, domain: Expr) -> None:
        t = self._t
        symbol = self._symbol(member)
        is_finite = (isinstance(domain, Name) and not domain.name.startswith("bb")) or sets.is_enumeration(
            domain
        )
        found = None if is_finite else sets.written(t, domain)
        if symbol and found and (is_interval(found) or (symbol.kind == "integer" and is_call(found, ".."))):
            self._bounds(symbol, found)
        elif (
            head(member).name in t.letters.random
            and (key := t.set_of(t.value(member)))
            and not (found and is_interval(found))
        ):
            t.quantified()
            self._within(key, domain)
        elif found:
            self._assume(call("in", t.number(member), found))
        elif symbol:
            raise Unreadable(f"{symbol.name} lies in a set that is not known")

    def _bounds(self, symbol: Symbol, interval: Expr) -> None:
        low, high = parts(interval, "[]", "[)", "(]", "()", "..")
        brackets = interval.operator if isinstance(interval, Call) else "[]"
        if low != call("neg", INFINITY):
            self._bound(symbol, ">" if brackets[0] == "(" else ">=", low)
        if high != INFINITY:
            self._bound(symbol, "<" if brackets[1] == ")" else "<=", high)

    def _bound(self, symbol: Symbol, relation: str, limit: Expr) -> None:
        symbol = self._ledger.numbering(symbol.values) or symbol
        side = "low" if relation[0] == ">" else "high"
        is_number = not self._t.mentions(limit) and not isinstance(limit, Index)
        if is_number and getattr(symbol, side) is None and not symbol.body:
            setattr(symbol, side, (limit, len(relation) == 1))
        elif symbol.kind not in ("convex", "concave"):
            counters = tuple(map(Name, symbol.counters[: symbol.arity]))
            over = tuple(
                Generator(each.name, self._ledger.domain(symbol.index(k))) for k, each in enumerate(counters)
            )
            member = Index(Name(symbol.name), counters) if counters else Name(symbol.name)
            self._ledger.set(symbol.values).numeric = True
            self._ledger.assume(call(relation, member, limit), over)
        self._ledger.set(symbol.values).numeric = True

    def _maps(self, function: Expr, source: Expr, target: Expr) -> None:
        t, name = self._t, head(function).name
        if name in t.letters.random:
            self._placed(function, target)
        elif symbol := self._ledger.symbols.get(name):
            if symbol.kind in ("convex", "concave"):
                self._placed(function, source) if not sets.is_named(t, source) and head(source).name in (
                    "",
                    "bbR",
                ) else None
                return
            if isinstance(source, Name) and not source.name.startswith("bb") and symbol.arity == 1:
                self._ledger.unify(symbol.index(0), sets.key_of(t, source))
            if isinstance(target, Name) and not target.name.startswith("bb"):
                self._ledger.unify(symbol.values, sets.key_of(t, target))
            elif is_interval(found := sets.written(t, target)):
                self._bounds(symbol, found)
            else:
                self._ledger.set(symbol.values).fixed = found

    def _size(self, subject: Expr, count: Expr) -> None:
        t = self._t
        for member in self._members(subject):
            law = masses.law(t, member) if masses.is_law(t, member) else None
            self._count((masses.outcomes_key(t, law) if law else None) or sets.key_of(t, member), count)

    def _count(self, key: str, count: Expr) -> None:
        t, size = self._t, call("size", self._ledger.domain(key))
        symbol = self._ledger.symbols.get(count.name) if isinstance(count, Name) else None
        if isinstance(count, Name) and not symbol:
            return
        tree = t.number(count)
        if self._ledger.set(key).ranges:
            return
        if symbol and symbol.kind in ("integer", "real") and not symbol.low and not symbol.high:
            symbol.kind, symbol.body = "let", size
            t.letters.definitions[symbol.name] = size
        elif not (
            symbol and symbol.body and symbol.body.args == size.args
            if isinstance(symbol and symbol.body, Call)
            else False
        ):
            self._assume(call("=", size, tree))

    def _relation(self, relation: str, left: Expr, right: Expr) -> None:
        t = self._t
        if not t.mentions(left) or (is_call(right, ",") and relation != "="):
            relation, left, right = _FLIPPED[relation], right, left
        points = [
            name
            for side in (left, right)
            if applied(side).name in t.letters.distributions
            for name in names(side)
        ]
        if relation == "=" and any(name in tuple("abcdef") for name in points):
            raise Unreadable("it names particular outcomes")
        if relation == "=" and is_call(right, ","):
            return self._placed(left, call("{}", right))
        if right == Name("infinity") or (
            relation == "=" and "weights" in t.letters.kinds[_summand(left)] and right == ONE
        ):
            return None
        for member in self._members(left):
            if all(
                name in COUNTERS | SIZES | t.letters.values for name in free_names(call(",", member, right))
            ):
                if (
                    free_names(call(",", member, right))
                    & (COUNTERS | t.letters.values) - self._ledger.symbols.keys()
                ):
                    t.restrictions.append(call(relation, member, right))
                    continue
            if isinstance(member, Name) and member.name in t.letters.distributions:
                member = masses.pointwise(t, member)[0]
            symbol = self._symbol(member) if relation in ORDERS - {"="} and not t.mentions(right) else None
            if symbol:
                self._bound(symbol, relation, t.number(right))
            else:
                self._assume(t.event(call(relation, member, right)))
        return None


def _is_list(tree: Expr) -> bool:
    return isinstance(tree, Comprehension) or (isinstance(tree, Index) and is_call(tree.indices[-1], ".."))


def _summand(shape: Expr) -> str:
    return (
        names(parts(shape, "apply")[-1])[0]
        if applied(shape).name == "sum" and names(parts(shape, "apply")[-1])
        else ""
    )
