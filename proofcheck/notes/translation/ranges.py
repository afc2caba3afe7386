"""Facts on where letters lie: bounds, alphabets, sizes and signatures."""

from collections.abc import Iterator

from proofcheck.notation.tree import Call, Expr, Generator, Index, Name
from proofcheck.notes.formulas.operators import COUNTERS
from proofcheck.notes.formulas.shapes import (
    ONE,
    ORDERS,
    SIZES,
    Unreadable,
    applied,
    bare,
    call,
    free_names,
    head,
    is_call,
    names,
    parts,
)
from proofcheck.notes.translation import binders, masses, sets
from proofcheck.notes.translation.ledger import INFINITY, Symbol, is_interval
from proofcheck.notes.translation.translator import Translator

_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}


class Ranges:
    def __init__(self, translator: Translator) -> None:
        self._t, self._ledger = translator, translator.ledger

    def assume(self, condition: Expr) -> None:
        self._ledger.assume(condition, self._t.quantified())

    def members(self, subject: Expr) -> Iterator[Expr]:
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

    def symbol(self, member: Expr) -> Symbol | None:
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
        known = self._ledger.symbols.get(name)
        if known and not indices and known.kind != "let" and name not in t.letters.definitions:
            return known
        tree = t.value(member)
        t.quantified()
        base = tree.base if isinstance(tree, Index) else tree
        symbol = self._ledger.symbols.get(base.name) if isinstance(base, Name) else None
        return symbol if symbol and symbol.kind != "let" else None

    def placed(self, subject: Expr, domain: Expr) -> None:
        t = self._t
        if is_call(domain, "^") and head(domain).name == "bbR":
            raise Unreadable("it is a vector")
        for member in self.members(subject):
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
            elif (
                isinstance(member, Name)
                and name not in {*self._ledger.symbols, *t.letters.random, *t.letters.definitions}
                and sets.is_named(t, domain)
            ):
                continue  # the step has it only as the counter of a sum, or not at all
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
        symbol = self.symbol(member)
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
            self.assume(call("in", t.number(member), found))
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
        is_number = not names(limit) and not isinstance(limit, Index)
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

    def maps(self, function: Expr, source: Expr, target: Expr) -> None:
        t, name = self._t, head(function).name
        if name in t.letters.random:
            self.placed(function, target)
        elif symbol := self._ledger.symbols.get(name):
            if symbol.kind in ("convex", "concave"):
                self.placed(function, source) if not sets.is_named(t, source) and head(source).name in (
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

    def size(self, subject: Expr, count: Expr) -> None:
        t = self._t
        for member in self.members(subject):
            law = masses.law(t, member) if masses.is_law(t, member) else None
            self._count((masses.outcomes_key(t, law) if law else None) or sets.key_of(t, member), count)

    def _count(self, key: str, count: Expr) -> None:
        """That a set has `count` members, which defines that letter if nothing else has."""
        symbol = self._ledger.symbols.get(count.name) if isinstance(count, Name) else None
        if (isinstance(count, Name) and not symbol) or self._ledger.set(key).ranges:
            return
        size = call("size", self._ledger.domain(key))
        if symbol and symbol.kind in ("integer", "real") and not symbol.low and not symbol.high:
            symbol.kind, symbol.body = "let", size
            self._t.letters.definitions[symbol.name] = size
        elif not symbol or symbol.body != size:
            self.assume(call("=", size, self._t.number(count)))

    def relation(self, relation: str, left: Expr, right: Expr) -> None:
        t = self._t
        if not names(left) or (is_call(right, ",") and relation != "="):
            relation, left, right = _FLIPPED[relation], right, left
        points = [
            name
            for side in (left, right)
            if applied(side).name in t.letters.distributions
            for name in names(side)
        ]
        whole = [
            each
            for each in parts(right, "*")
            if isinstance(each, Name) and each.name in t.letters.distributions
        ]
        if len(whole) > 1:
            raise Unreadable("it has a product of distributions")
        if relation == "=" and any(name in tuple("abcdef") for name in points):
            raise Unreadable("it names particular outcomes")
        if relation == "=" and is_call(right, ","):
            return self.placed(left, call("{}", right))
        if right == Name("infinity") or (
            relation == "=" and "weights" in t.letters.kinds[_summand(left)] and right == ONE
        ):
            return None
        for member in self.members(left):
            if all(
                name in COUNTERS | SIZES | t.letters.values for name in free_names(call(",", member, right))
            ) and (
                free_names(call(",", member, right))
                & (COUNTERS | t.letters.values) - self._ledger.symbols.keys()
            ):
                t.restrictions.append(call(relation, member, right))
                continue
            if isinstance(member, Name) and member.name in t.letters.distributions:
                member = masses.pointwise(t, member)[0]
            symbol = self.symbol(member) if relation in ORDERS - {"="} and not names(right) else None
            if symbol:
                self._bound(symbol, relation, t.number(right))
            else:
                self.assume(t.event(call(relation, member, right)))
        return None


def _summand(shape: Expr) -> str:
    return (
        names(parts(shape, "apply")[-1])[0]
        if applied(shape).name == "sum" and names(parts(shape, "apply")[-1])
        else ""
    )
