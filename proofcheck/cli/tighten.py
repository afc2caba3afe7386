"""`proofcheck tighten`."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofcheck.cli.output import show
from proofcheck.cli.parameters import FILE, Seconds, seed_option
from proofcheck.notation import parse_claims, read_source
from proofcheck.notation.reading import led_by
from proofcheck.notation.tree import Claim
from proofcheck.options import Options
from proofcheck.report import text
from proofcheck.source import InputError

if TYPE_CHECKING:
    from proofcheck.search.tightening import Tightening

JSON_VERSION = 1


@click.command(no_args_is_help=True)
@click.argument("file", required=False, type=FILE)
@click.argument("name", required=False)
@click.option("-c", "--claim", metavar="TEXT", help="Tighten this claim, in the notation or in LaTeX.")
@click.option(
    "--assume", metavar="TEXT", multiple=True, help="A hypothesis or declaration for -c. Repeatable."
)
@click.option("--constant", metavar="NAME", help="The real to tighten. By default c, C, or a side's factor.")
@click.option(
    "--format", "format_", type=click.Choice(["text", "json"]), default="text", help="How to report."
)
@seed_option
@click.option("--budget", type=Seconds(), help="Time to spend.")
def tighten(
    file: Path | None,
    name: str | None,
    claim: str | None,
    assume: tuple[str, ...],
    constant: str | None,
    format_: str,
    seed: int,
    budget: float | None,
) -> None:
    """Estimate the best constant in an inequality: the claim NAME of a claims FILE, or one given with -c.

    The exit status is 2 if the input cannot be read, 1 if no model bounds the constant, and else 0.
    """
    from proofcheck.api import read_claim
    from proofcheck.search import tightening

    if (file is None) == (claim is None) or (assume and file):
        raise click.UsageError(
            "Give either a file and a claim's name, or one claim with -c and any --assume."
        )
    try:
        parsed = _named(file, name) if file else read_claim(claim or "", assume)
        result = tightening.tighten(parsed, constant, Options(seed=seed, budget=budget))
    except InputError as error:
        show(text.render_error(error))
        raise SystemExit(2) from error
    show(_json(result) if format_ == "json" else "\n".join(_lines(result)))
    raise SystemExit(int(not result.by_size))


def _named(file: Path, name: str | None) -> Claim:
    with led_by(file):
        parsed = parse_claims(read_source(file))
    claims = [claim for claim in parsed.claims if name in (None, claim.name)]
    if len(claims) == 1:
        return claims[0]
    if parsed.errors:
        raise parsed.errors[0]
    raise InputError(
        f"expected the name of a claim in {file}: {', '.join(each.name for each in parsed.claims)}"
    )


def _json(result: "Tightening") -> str:
    by_size = {size: value if math.isfinite(value) else None for size, value in result.by_size.items()}
    return json.dumps({"version": JSON_VERSION, **asdict(result), "by_size": by_size})


def _lines(result: "Tightening") -> list[str]:
    constant, values = result.constant, result.by_size.values()
    if not values:
        return [result.reading, f"  no model was found that bounds {constant}"]
    if not all(map(math.isfinite, values)):
        summary = f"no value of {constant} works"
    elif result.growing:
        summary = f"the bound on {constant} keeps moving as models near an edge: there may be no best value"
    elif result.estimate:
        best = "least" if result.least else "greatest"
        summary = f"the {best} {constant} that works looks like {result.estimate}, by estimate and not proof"
    else:
        summary = f"the best {constant} changes with the size"
    lines = [result.reading, f"  {summary}"]
    if result.sized:
        lines.append(f"  by size, with K = {' = '.join(result.sized)}")
        lines += [f"    K = {size}  {constant} = {value:.5g}" for size, value in result.by_size.items()]
    if result.witness:
        lines += [f"  refuted at {constant} = {result.fails_at}", *text.render_example("by", result.witness)]
    return lines
