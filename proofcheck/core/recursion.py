"""Inside a loop, each line may use only what comes before it: earlier lines, and earlier rounds."""

from collections.abc import Mapping

from proofcheck.core.goals import Declaration
from proofcheck.core.terms import BINDERS, Term

# For each bound variable, innermost first: {loop: c} if it is at most that loop's counter plus c.
Offsets = tuple[tuple[tuple[int, int], ...], ...]


def premature(declaration: Declaration, declarations: Mapping[str, Declaration]) -> str | None:
    """A name that `declaration` may use before it has a value, if there is one."""
    counters = {index: loop for loop, index in enumerate(declaration.rounds)}
    offsets: Offsets = ()
    pending: list[tuple[Term, Offsets]] = []
    for index, domain in enumerate(declaration.indices):
        pending.append((domain, offsets))
        offsets = (((counters[index], 0),) if index in counters else (), *offsets)
    if declaration.domain:
        pending.append((declaration.domain, offsets))
    if declaration.body:
        pending.append((declaration.body, ((), *offsets) if declaration.kind == "draw" else offsets))
    seen = set()
    while pending:
        term, offsets = item = pending.pop()
        if item in seen:
            continue
        seen.add(item)
        if term.op == "name" and not _is_earlier(term, offsets, declarations[term.value.name], declaration):
            return str(term.value.name)
        if term.op in BINDERS:
            domain, body = term.args
            pending += [(domain, offsets), (body, (tuple(_offset(domain, offsets).items()), *offsets))]
        else:
            pending += [(arg, offsets) for arg in term.args]
    return None


def _is_earlier(use: Term, offsets: Offsets, used: Declaration, user: Declaration) -> bool:
    for loop, (theirs, ours) in enumerate(zip(used.place, user.place, strict=False)):
        if theirs != ours:
            return theirs < ours
        if loop == len(user.rounds):
            break
        index, rounds = use.args[used.rounds[loop]], user.indices[user.rounds[loop]]
        is_first = rounds.op == "range" and index is rounds.args[0] and not index.loose
        offset = 0 if is_first else _offset(index, offsets).get(loop, 1)
        if offset:
            return offset < 0 and _unfiltered(rounds).op == "range"
    return False


def _unfiltered(domain: Term) -> Term:
    return _unfiltered(domain.args[0]) if domain.op == "filter" else domain


def _offset(term: Term, offsets: Offsets) -> dict[int, int]:
    """How far past each loop's counter an index, or the last member of a domain, can be."""
    match _unfiltered(term):
        case Term("bound", _, index):
            return dict(offsets[index])
        case Term("range", (_, last)):
            return _offset(last, offsets)
        case Term("add", args):
            variable = [arg for arg in args if arg.op != "num"]
            shift = sum(arg.value for arg in args if arg.op == "num")
            if len(variable) == 1:
                return {loop: offset + shift for loop, offset in _offset(variable[0], offsets).items()}
    return {}
