"""Masses, means, entropies and divergences, as terms over one joint law for each letter such as `p`."""

from proofcheck.notation.tree import Call, Expr, Name
from proofcheck.notes.formulas.operators import COUNTERS, MASS_LETTERS, quantity, stem
from proofcheck.notes.formulas.shapes import (
    EVENTS,
    HOLE,
    applied,
    argument,
    bare,
    call,
    calls,
    head,
    is_call,
    names,
    parts,
)
from proofcheck.notes.rewriting.labels import selector
from proofcheck.notes.sampling import binders
from proofcheck.notes.sampling.binders import TermBuilder
from proofcheck.notes.sampling.terms import EMPTY, ONE, Term, function, letter, minus, point_of, term

_SET_OPERATIONS = ("cup", "cap", "minus")
_FILTRATIONS = ("calF", "calG", "calH", "F")
_ANY = letter("x")  # the one variable of a distribution that is only a function


def is_event_letter(shape: Expr) -> bool:
    return head(shape).name.removeprefix("cal")[:1] in tuple("ABCDEFG")


def _family(name: str) -> str:
    """`p`, `P`, `Pr` and the density `f` are one law, and `q` and `Q` another."""
    return "p" if name in ("P", "Pr", "f") else "q" if name == "Q" else name.replace("vec", "")


def _members(shape: Expr | None) -> list[Expr]:
    """Variables side by side are a list too."""
    found: list[Expr] = []
    for member in parts(bare(shape), ",") if shape else ():
        are_variables = all(head(f).name[:1].isupper() or is_call(f, ",", "each") for f in parts(member, "*"))
        if is_call(member, "*") and len(member.args) == 1:  # dots between variables
            found += member.args
        elif is_call(bare(member), ",") or (is_call(member, "*") and are_variables):
            found += [each for factor in parts(member, "*") for each in _members(factor)]
        else:
            found.append(member)
    return found


def _split(shape: Expr | None) -> tuple[list[Expr], list[Expr], list[Expr]]:
    """What comes before the bar, after it, and after a semicolon."""
    if shape is None:
        return [], [], []
    groups = [parts(group, ";") for group in parts(bare(shape) if is_call(bare(shape), "|") else shape, "|")]
    first, *given = (_members(group[0]) for group in groups)
    parameters = [each for group in groups for rest in group[1:] for each in _members(rest)]
    return first, [each for members in given for each in members], parameters


class Quantities:
    def __init__(self, reader: TermBuilder) -> None:
        self._r = reader
        self._is_integrated = bool(calls(reader.whole, "integral"))
        self._masses = [each for each in calls(reader.whole, "apply") if self._is_mass(each)]

    def _is_mass(self, shape: Call) -> bool:
        (name, sub, _), inside = applied(shape), shape.args[1]
        if quantity(shape) or name in ("H", "h", "") or self._r.types.is_number(name):
            return False
        if is_call(inside, "|"):
            return name == "Pr" or len(stem(name)) == 1 or stem(name) == "pi"
        is_density = name == "f" and selector(sub)
        if "distribution" in self._r.types.kinds(name) and not is_call(inside, ";"):
            return True
        if name == "f" and not sub and self._is_integrated and not is_call(inside, "+"):
            return self._r.choices.rather("f is a density")
        return is_density or stem(name) in MASS_LETTERS

    def known(self, shape: Call) -> Term | None:
        r, (name, sub, sup), inside = self._r, applied(shape), shape.args[1]
        if shape in self._masses or self._is_mass(shape):
            return self._mass(name, sub, sup, inside)
        kind = "" if name in r.types.redefined else quantity(shape)
        kind = "H" if name == "h" and any(map(str.isupper, names(inside))) and not sub else kind
        first, given, _ = _split(inside)
        match kind:
            case "E" | "Var" | "Cov":
                return self.average(kind, sub, inside)
            case "ind":
                return term("ind", r.event(call("in", inside, sub) if sub else inside))
            case "H" | "hb" if self._is_number(inside) or kind == "hb":
                return _binary_entropy(r.term(inside))
            case "H" | "KL" if laws := self._laws(parts(inside, "||", ","), kind == "KL"):
                is_pair = len(laws) == 3
                return Term(
                    "KL" if kind == "KL" and is_pair else "cross", laws if is_pair else [*laws, laws[1]]
                )
            case "H" if not sup and all(map(self._is_variable, first)):
                return term("H", term("list", self._slots(first)), self._slots(given))
            case "I" if len(groups := parts(parts(inside, "|")[0], ";", ":", ",")) == 2:
                sides = [self._slots(_members(group)) for group in groups]
                return term("I", Term("list", sides), self._slots(given))
        return None

    def _is_number(self, shape: Expr) -> bool:
        """Whether this is like the `alpha` or the `P_e` of a binary entropy."""
        name, sub, _ = head(shape)
        is_used = name in self._r.plain and any(
            call("neg", shape) in each.args for each in calls(self._r.whole, "+")
        )
        is_error = stem(name) in MASS_LETTERS and sub == Name("e")
        return is_error or (name[:1].islower() and (is_used or self._r.types.is_number(name)))

    def _is_variable(self, shape: Expr) -> bool:
        letters = (name.removeprefix("cal") for name in names(shape))
        return any(name[:1].isupper() or "vec" in name or stem(name) in "xyz" for name in letters)

    def bare_mass(self, name: str, sub: Expr) -> Term | None:
        """`P_{X|Y}`, or the `p_i` of a distribution."""
        if stem(name) not in MASS_LETTERS:
            return None
        if selector(sub):
            return self._mass(name, sub, None, None)
        is_summed = any(each.name in ("sum", "H") for each in map(applied, calls(self._r.whole, "apply")))
        subs = [head(each).sub for each in calls(self._r.whole, "_") if head(each).name == name]
        is_counted = any(isinstance(each, Name) and each.name in COUNTERS for each in subs)
        is_member = is_counted and not is_call(sub, ",", "row") and sub != Name("e")
        is_member &= self._r.types.may_be_distribution(name)
        if not (is_summed and is_member) or self._masses:
            return None
        return Term(
            "mass", [EMPTY, term("list", term("slot", _ANY, self._r.term(sub))), EMPTY], _family(name)
        )

    def _mass(self, name: str, sub: Expr | None, sup: Expr | None, inside: Expr | None) -> Term:
        r = self._r
        first, given, rest = _split(inside)
        variables, conditions, _ = _split(sub) if selector(sub) else ([], [], [])
        parameters = [*r.indices(sup), *([] if variables else r.indices(sub)), *r.terms(rest)]
        if (
            parameters
            and self._mixes_parameters(name)
            and r.choices.rather("parameters are left out at will")
        ):
            parameters = []
        outcomes = self._paired(variables, first)
        if not variables and not given and len(first) == 1 and self._is_one_function(first[0]):
            outcomes = term("list", term("slot", _ANY, r.term(first[0])))
        return Term(
            "mass", [Term("list", parameters), outcomes, self._paired(conditions, given)], _family(name)
        )

    def _mixes_parameters(self, name: str) -> bool:
        own = [each for each in self._masses if _family(applied(each).name) == _family(name)]
        return len({(applied(each).sub, bool(calls(each, ";"))) for each in own}) > 1

    def _is_one_function(self, point: Expr) -> bool:
        """Whether `p(x)` and `p(y)` are values of one function, rather than the laws of two variables."""
        if self._is_event(point) or is_call(point, "each"):
            return False
        if not head(point).name:
            return True
        points = {argument(each) for each in self._masses}
        are_single = len(points) > 1 and not any(is_call(each, ",", "|", *EVENTS) for each in points)
        return are_single and self._r.choices.rather("p(x) and p(y) are values of one function")

    def _paired(self, variables: list[Expr], values: list[Expr]) -> Term:
        fixed = [each for each in variables if self._is_event(each)]
        variables = [each for each in variables if each not in fixed]
        if len(variables) != len(values) or calls(call(",", *variables), "each"):
            return self._slots([*(values or variables), *fixed])
        pairs = [Term("slot", self._r.terms(pair)) for pair in zip(variables, values, strict=True)]
        return Term("list", [*pairs, *self._slots(fixed).args])

    def _is_event(self, shape: Expr) -> bool:
        if is_call(bare(shape), *EVENTS, *_SET_OPERATIONS) or head(shape).sup in (
            Name("c"),
            Name("complement"),
        ):
            return True
        whole = self._r.whole
        is_built = calls(whole, *_SET_OPERATIONS) or not {"c", "complement", "ind"}.isdisjoint(names(whole))
        return bool(is_built) and is_event_letter(shape)

    def _slots(self, members: list[Expr]) -> Term:
        return Term("list", [self._slot(link) for member in members for link in parts(bare(member), "and")])

    def _slot(self, shape: Expr) -> Term:
        r = self._r
        if is_call(shape, "each"):
            return binders.each(r, "each", shape, lambda member: self._slots(_members(member)))
        if is_call(shape, "=") and len(shape.args) == 2 and head(shape.args[0]).name:
            variable, value = r.terms(shape.args)
            if variable.op == "letter" and not any(name[0].isupper() for name in value.letters):
                return Term("slot", [variable, value], span=shape.span)
        return r.event(shape) if self._is_event(shape) else r.term(shape)

    def _laws(self, shapes: tuple[Expr, ...], is_sure: bool) -> list[Term] | None:
        """The values that some distributions are on, and the mass of each there."""
        letters = [head(parts(shape, "apply")[0]).name for shape in shapes]
        if len(shapes) > 2 or not all(stem(name) in MASS_LETTERS or (is_sure and name) for name in letters):
            return None
        if any(map(self._r.types.is_number, letters)):
            return None
        masses = [self._at_any_point(shape, letters) for shape in shapes]
        points = [*map(point_of, masses[0].args[1].args)]
        return (
            [Term("list", points), *masses] if all(each.op in ("letter", "each") for each in points) else None
        )

    def _at_any_point(self, law: Expr, letters: list[str]) -> Term:
        """A law with no argument is taken where the step takes it, or one of the other `letters`."""
        target, *inside = parts(law, "apply")
        name, sub, sup = head(target)
        if inside or selector(sub):
            point = _filled(inside[0]) if inside else None
            return self._mass(name, sub, sup, point)
        families = set(map(_family, letters))
        uses = (each for each in self._masses if _family(applied(each).name) in families)
        return self._mass(name, sub, sup, next((argument(each) for each in uses), Name(_ANY.name)))

    def average(self, kind: str, sub: Expr | None, inside: Expr) -> Term:
        r = self._r
        inside = bare(inside) if is_call(bare(inside), "|") else inside
        first, *conditions = parts(inside, "|")
        body = Term("list", r.terms(parts(first, ",", ";"))) if kind == "Cov" else r.term(first)
        slots = self._slots([each for part in conditions for each in _members(part)]).args
        given = [each for slot in slots for each in self._history(slot) or [slot]]
        draws = (
            [] if sub is None else parts(sub, ",") if all(is_call(e, "~") for e in parts(sub, ",")) else [sub]
        )
        for draw in reversed(draws):
            over, law = self._drawn(draw, body)
            body = Term(kind, [body, Term("list", [*law.args[2].args, *given]), over, law.args[0]], law.name)
            given = []
        return body if draws else Term(kind, [body, Term("list", given), EMPTY, EMPTY], "p")

    def _history(self, condition: Term) -> list[Term]:
        """What a filtration knows at some time: each of the step's sequences of variables, up to then."""
        if condition.op != "letter" or condition.name not in _FILTRATIONS or len(condition.args) != 1:
            return []
        heads = map(head, calls(self._r.whole, "_"))
        families = {
            name for name, sub, _ in heads if len(name) == 1 and name.isupper() and not is_call(sub, ",")
        }
        counter, until = letter("l''"), term("range", ONE, condition.args[0])
        return [
            term("each", term("list", counter), until, letter(name, counter))
            for name in sorted(families - {condition.name, "E", "P"})
        ]

    def _drawn(self, sub: Expr, body: Term) -> tuple[Term, Term]:
        """The letters that a subscript averages over, none if it may be all; and a mass of their law."""
        r = self._r
        *others, last = parts(sub, ",")
        drawn, law = parts(last, "~") if is_call(last, "~") and len(last.args) == 2 else (None, sub)
        target, *inside = parts(law, "apply")
        name = head(target).name
        if drawn is None and not inside and stem(name) not in MASS_LETTERS:  # as in `E_X` and `E_{y|x}`
            first, given, _ = _split(sub)
            over = [each for each in r.terms(first) if each.op == "letter" and each.name in body.letters]
            is_label = not over or (
                not given and r.choices.rather("a mean with a subscript is over everything")
            )
            return Term("list", [] if is_label else over), Term(
                "mass", [EMPTY, EMPTY, self._slots(given)], "p"
            )
        if name and (stem(name) in MASS_LETTERS or not inside or is_call(inside[0], "|") or drawn is None):
            mass = self._at_any_point(law, [name])
        else:  # a law with parameters, such as a normal one
            mass = Term("mass", [term("list", r.term(law)), EMPTY, EMPTY], "law")
        points = [*map(point_of, mass.args[1].args)]
        if drawn is not None:
            points = r.terms([*others, *_members(drawn)])
        over = [each for each in points if each.op == "letter" and each.name in body.letters]
        return Term("list", over), mass


def _binary_entropy(p: Term) -> Term:
    halves = (term("*", each, function("log", each)) for each in (p, minus(ONE, p)))
    return term("neg", Term("+", list(halves)))


def _filled(inside: Expr) -> Expr:
    """`p(. | y)` at a point."""
    first, *rest = parts(inside, "|")
    return call("|", Name(_ANY.name), *rest) if first == HOLE and rest else inside
