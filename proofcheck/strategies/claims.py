"""The models of a claim or of a setting."""

from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from os import PathLike, fspath

from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

from proofcheck.core.meaning import finite_meaning
from proofcheck.notation import parse_claim, parse_claims, read_source
from proofcheck.notation.reading import whole
from proofcheck.notation.tree import Assume, Claim
from proofcheck.source import Source
from proofcheck.strategies.model import Model
from proofcheck.strategies.premises import Premises


def models(
    claim: str | PathLike[str] = "0 = 0", name: str | None = None, *, assume: str | Iterable[str] = ()
) -> st.SearchStrategy[Model]:
    """Exact models that meet the premises of a claim or a setting, whether or not the claim holds in them.

    `claim` is text in the notation, or the path of a claims file. If it holds several claims or settings,
    `name` picks one. `assume` adds hypotheses and declarations. Raises InputError if the text cannot be read.
    """
    extra = [assume] if isinstance(assume, str) else list(assume)
    is_file = not isinstance(claim, str) or claim.lower().endswith(".claims")
    source = read_source(fspath(claim)) if is_file else whole("<claim>", str(claim)).source
    meaning = finite_meaning(_assuming(_named(source, name), extra))
    return Premises(meaning).models(meaning.steps)


def _named(source: Source, name: str | None) -> Claim:
    parsed = parse_claims(source)
    claims = {claim.name: claim for claim in parsed.claims}
    settings = {each: Claim(each, premises, (), using=each) for each, premises in parsed.settings.items()}
    known = settings | claims
    if name in known:
        return known[name]
    if parsed.errors:
        raise parsed.errors[0]
    if name is None and len(claims or settings) == 1:
        return next(iter((claims or settings).values()))
    near = get_close_matches(name or "", known, 1)
    hint = f"did you mean `{near[0]}`?" if near else f"it has {', '.join(known) or 'none'}"
    raise InvalidArgument(f"expected the name of a claim or a setting in {source.name}, not {name!r}: {hint}")


def _assuming(claim: Claim, assume: list[str]) -> Claim:
    extra = parse_claim("0 = 0", assume).premises
    declared = [premise for premise in extra if not isinstance(premise, Assume)]
    assumed = [premise for premise in extra if isinstance(premise, Assume)]
    premises = [*claim.premises, *declared] if claim.using else [*declared, *claim.premises]
    return replace(claim, premises=(*premises, *assumed))
