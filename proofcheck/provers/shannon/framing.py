"""Ways to read a goal: where to cut its slices, which sums to take round by round, and which
instances of its assumptions to use.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from proofcheck.core.goals import Context, Goal
from proofcheck.core.terms import Term, abstract, add, bound, instantiate, make, num, sub, subterms
from proofcheck.kernel.shannon.forms import Reader, mentions_entropy
from proofcheck.kernel.shannon.problem import Frame, Instance, LinearProblem
from proofcheck.provers.shannon.columns import unknowns
from proofcheck.provers.shannon.masks import variables
from proofcheck.provers.shannon.orders import reading

MAX_WRITTEN_OUT = 4  # members of a family; a longer one is first read as if its length were unknown
MAX_INSTANCES = 200  # of one assumption
MAX_ROUNDS = 3  # ranges in one goal, each of which is a linear program's worth of columns


def frames(goal: Goal, deep: bool) -> Iterator[Frame]:
    """Simplest first. Raises Unreadable if the goal is no relation between finite numbers."""
    context = goal.context
    closed = tuple((number, ()) for number, each in enumerate(context.assumptions) if not each.over)
    plain = Frame(instances=closed)
    if len(closed) == len(context.assumptions) and not any(d.indices for d in context.declarations.values()):
        yield _in_base(goal, plain)
        return
    seen = set()
    for rolled in (True, False) if _is_long(context) else (False,):
        start = _in_base(goal, plain._replace(rolled=rolled))
        for shift in (0, *_shifts(context)) if deep else (0,):
            for frame in _shifted(goal, start, shift):
                if frame not in seen:
                    seen.add(frame)
                    yield frame


def _is_long(context: Context) -> bool:
    """Whether a family has a known length at which an induction is quicker than writing it out."""
    domains = (domain for each in context.declarations.values() for domain in each.indices)
    ends = (domain.args for domain in domains if domain.op == "range")
    return any(a.op == b.op == "num" and b.value - a.value >= MAX_WRITTEN_OUT for a, b in ends)


def _shifts(context: Context) -> list[int]:
    """An assumption about X[i + 1], written for i, may be meant for round i + 1."""
    sides = (side for each in context.assumptions if each.over for side in (each.lhs, each.rhs))
    indices = {index for term in subterms(*sides) if term.op == "name" for index in term.args}
    return [shift for shift in (1, -1) if add(bound(0), num(shift)) in indices]


def _in_base(goal: Goal, frame: Frame) -> Frame:
    """The claim's base shows as the logarithm of a number, by which an assumption's entropies are divided."""
    sides = (side for each in goal.context.assumptions for side in (each.lhs, each.rhs))
    divisors = {term.args[1] for term in subterms(*sides) if term.op == "div" and term.args[1].op == "log"}
    if divisors:
        reader = reading(goal, frame).reader
        for atom in reader.atoms:
            if atom in divisors and reader.is_positive(atom):
                return frame._replace(base=int(atom.args[0].value))
    return frame


def _shifted(goal: Goal, plain: Frame, shift: int) -> Iterator[Frame]:
    """With no rounds; then round by round; then that, times the number of rounds."""
    problem = reading(goal, plain)
    reader = problem.reader
    if not _summed(problem):
        frame = _recut(reader, plain._replace(instances=_instances(reader, _members(reader), shift)))
        yield _recut(reading(goal, frame).reader, frame)
    assumed = _assumed_ranges(reader, shift)
    frame = _recut(reader, _recut(reader, plain), [end for each in assumed for end in _ends(reader, each)])
    # What the cuts single out gets instances of its own. Cutting around those too would never end.
    reader = reading(goal, frame).reader
    frame = _recut(reader, frame._replace(instances=_instances(reader, _members(reader), shift)))
    problem = reading(goal, frame)
    reader = problem.reader
    domains = _summed(problem) or _spanned(problem, assumed)
    rounds = tuple(_round(goal, frame, reader, domain, shift) for domain in domains[:MAX_ROUNDS])
    if rounds:
        yield frame._replace(rounds=rounds)
    # A converse ends with rates per letter, though its assumptions speak of whole blocks.
    if rounds and not variables(problem.target):
        first, last = domains[0].args
        length = reader.scope.integer(sub(last, first), 1)
        if length and reader.scope.ordered(first, last):
            yield frame._replace(rounds=rounds, factor=abstract(length, *reader.indices))


def _round(goal: Goal, frame: Frame, outer: Reader, domain: Term, shift: int) -> tuple[Term, Frame]:
    """A range, and how to read one round of it."""
    written = abstract(domain, *outer.indices)

    def one_round(inner: Frame) -> Reader:
        return reading(goal, frame._replace(rounds=((written, inner),))).rounds[0].reader

    reader = one_round(Frame(base=frame.base))
    index = reader.indices[-1]
    # Each reading opens the goal's indices afresh.
    cuts = [instantiate(abstract(cut, *outer.indices), *reader.indices[:-1]) for cut in outer.variables.cuts]
    inner = Frame(instances=_instances(reader, [index], shift), base=frame.base)
    inner = _recut(reader, inner, [*cuts, *_around(reader, index)])
    return written, _recut(one_round(inner), inner)


def _summed(problem: LinearProblem) -> list[Term]:
    """The domains over which entropies are summed."""
    scope = problem.scope
    sums = (atom for atom in problem.reader.atoms if atom.op == "sum")
    domains = dict.fromkeys(atom.args[0] for atom in sums if mentions_entropy(scope.context, atom.args[1]))
    return [domain for domain in domains if _has_rounds(problem.reader, domain)]


def _spanned(problem: LinearProblem, assumed: Sequence[Term]) -> list[Term]:
    """With no such sum, an induction may go along what is assumed, a slice, or a sequence of draws."""
    reader, declarations = problem.reader, problem.scope.context.declarations
    spans = list(assumed)
    if not spans and unknowns(problem.target):
        spans = [term.args[0] for term in reader.table if term.op == "each" and term.args[0].op == "range"]
    if not spans:
        named = (declarations[term.value.name] for term in subterms(*reader.table) if term.op == "name")
        spans = [each.indices[0] for each in named if each.kind == "draw" and len(each.indices) == 1]
    parts = (part for span in spans for part in reader.scope.segments(span, reader.variables.cuts))
    return [domain for domain in dict.fromkeys(parts) if _has_rounds(reader, domain)]


def _has_rounds(reader: Reader, domain: Term) -> bool:
    is_range = domain.op == "range" and reader.scope.ordered(domain.args[0], domain.args[1], -1)
    return is_range and _is_closed(reader, domain)


def _assumed_ranges(reader: Reader, shift: int) -> list[Term]:
    """The ranges for which something is assumed of entropies."""
    scope, found = reader.scope, []
    for each in scope.context.assumptions:
        relevant = each.relation == "independent" or mentions_entropy(scope.context, each.lhs, each.rhs)
        if relevant and len(each.over) == 1 and (span := scope.span(each.over[0])):
            first, last = (scope.integer(end, shift) for end in span)
            if first and last:
                found.append(make("range", first, last))
    return found


def _members(reader: Reader) -> list[Term]:
    """The indices that were met."""
    names = (term for term in subterms(*reader.table, *reader.atoms) if term.op == "name")
    indices = dict.fromkeys([*reader.indices, *(index for name in names for index in name.args)])
    return [index for index in indices if not index.random and _is_closed(reader, index)]


def _instances(reader: Reader, points: Sequence[Term], shift: int) -> tuple[Instance, ...]:
    """Each assumption at these points, where they evidently lie in its domains."""
    scope = reader.scope
    moved = (scope.integer(point, -by) for point in points for by in (0, shift))
    candidates = dict.fromkeys([*reader.indices, *filter(None, moved)])

    def choices(domains: Sequence[Term], chosen: tuple[Term, ...]) -> Iterator[tuple[Term, ...]]:
        if not domains:
            yield chosen
            return
        domain = instantiate(domains[0], *chosen)
        listed = [part.args[0] for part in scope.segments(domain, ()) if part.op == "set"]
        for index in dict.fromkeys([*candidates, *filter(None, map(scope.integer, listed))]):
            if scope.within(index, domain):
                yield from choices(domains[1:], (*chosen, index))

    return tuple(
        (number, tuple(abstract(index, *reader.indices) for index in chosen))
        for number, each in enumerate(scope.context.assumptions)
        for chosen in islice(choices(each.over, ()), MAX_INSTANCES)
    )


def _recut(reader: Reader, frame: Frame, more: Iterable[Term] = ()) -> Frame:
    """With cuts at the ends of each slice that was met, and around each index that was singled out."""
    cuts = list(more)
    for term in subterms(*reader.table, *(atom for atom in reader.atoms if atom.op == "sum")):
        if term.op == "range":
            cuts += _ends(reader, term)
        elif (term.op == "name" and term.random) or term.op in ("eq", "le", "lt"):
            cuts += [cut for index in term.args for cut in _around(reader, index)]
    known = (abstract(cut, *reader.indices) for cut in cuts if _is_closed(reader, cut))
    return frame._replace(cuts=tuple(dict.fromkeys([*frame.cuts, *known])))


def _ends(reader: Reader, span: Term) -> list[Term]:
    """The cuts that set a range apart: at its first member, and after its last."""
    pairs = zip(span.args, (0, 1), strict=True)
    return [cut for end, by in pairs if not end.loose and (cut := reader.scope.integer(end, by))]


def _around(reader: Reader, index: Term) -> list[Term]:
    return _ends(reader, make("range", index, index))


def _is_closed(reader: Reader, term: Term) -> bool:
    return not term.loose and not abstract(term, *reader.indices).open
