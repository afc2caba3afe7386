"""The letters of a step that the text has not introduced, and that cannot well be arbitrary."""

from proofcheck.core.inference import declared
from proofcheck.notation import walk
from proofcheck.notation.tree import Assume, Claim, Comprehension
from proofcheck.notes.formulas.operators import stem
from proofcheck.notes.formulas.shapes import call, is_call, names
from proofcheck.notes.passage import Passage
from proofcheck.notes.readings.conventions import mentioned
from proofcheck.notes.readings.preparation import Prepared
from proofcheck.notes.readings.relevance import MAX_TIES
from proofcheck.notes.rewriting.sequences import lengths
from proofcheck.notes.translation.symbols import Symbol
from proofcheck.notes.translation.translator import Translator


def unexplained_letters(
    passage: Passage, prepared: Prepared, t: Translator, claim: Claim, in_step: set[str]
) -> tuple[str, ...]:
    symbols = [t.table.symbols[name] for name in in_step]
    left, right = _letters_of_sides(claim, t)
    told = {name for fact in prepared.facts if not is_call(fact, "defines") for name in names(fact)}
    told |= {
        *passage.introduced,
        *mentioned(*passage.annotations.premises),
        *lengths(call(",", *prepared.sides)),
    }
    has_sums = any(isinstance(node, Comprehension) for node in walk(claim.steps[0]))
    found = set(t.loose)
    for symbol in symbols:
        name, is_one_sided = symbol.name, symbol.name in left ^ right
        if second_law := t.copies.get(name):
            found |= {second_law} if is_one_sided or "_" in second_law else set()
        elif _is_particular(symbol, has_sums):
            found.add(name)
        elif is_one_sided and not _may_be_anything(symbol, t):
            found |= {name} if name.partition("_")[0] not in told - {"p", "P"} else set()
    untold = found - told or _untied_numbers(claim, symbols, left, right)
    return tuple(sorted(untold or _own_entries(symbols)))


def _own_entries(symbols: list[Symbol]) -> set[str]:
    """Beside `p`, a `p_i` that was read as another distribution may as well be one of its masses."""
    laws = {symbol.name for symbol in symbols if symbol.kind == "distribution"}
    split = (name.partition("_") for name in laws)
    return {f"{whole}_{index}" for whole, _, index in split if whole in laws and index[:1].isalpha()}


def _letters_of_sides(claim: Claim, t: Translator) -> list[set[str]]:
    """Those of each side, and of the definitions that it uses."""
    defined = {name for name, symbol in t.table.symbols.items() if symbol.kind == "let"}
    uses = {name: mentioned(premise) for premise in claim.premises for name in declared([premise])}
    sides = [mentioned(side) for side in claim.steps[0].formula.args]
    for letters in sides * MAX_TIES:
        letters.update(*(uses[name] for name in letters & defined))
    return sides


def _is_particular(symbol: Symbol, has_sums: bool) -> bool:
    """Whether this is a function with a name of its own, or a sequence that is not summed."""
    if symbol.kind == "function":
        return stem(symbol.name) not in ("f", "g")
    return symbol.kind == "real" and bool(symbol.arity) and not has_sums


def _may_be_anything(symbol: Symbol, t: Translator) -> bool:
    """Whether a true statement often has such a letter on one side alone."""
    if symbol.kind == "distribution":
        return symbol.name in ("p", "q", "P", "Q") and len(t.letters.main) < 2
    if symbol.kind == "function":  # as in `H(g(X))`
        return not t.table.set(symbol.values).numeric
    return symbol.kind in ("random", "let")


def _untied_numbers(claim: Claim, symbols: list[Symbol], left: set[str], right: set[str]) -> set[str]:
    """Numbers that nothing ties together, some on each side, can only be particular: `2^C = 2^A + 2^B`."""
    tied = mentioned(*(premise for premise in claim.premises if isinstance(premise, Assume)))
    numbers = {symbol.name for symbol in symbols if symbol.kind == "real" and not symbol.arity} - tied
    return numbers & (left ^ right) if numbers & (left - right) and numbers & (right - left) else set()
