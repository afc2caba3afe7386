"""The options that several commands share."""

import math
from pathlib import Path
from typing import Any

import click


class Seconds(click.ParamType[float]):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        seconds: float = click.FLOAT.convert(value, param, ctx)
        if not 0 < seconds < math.inf:
            self.fail("expected a positive number of seconds", param, ctx)
        return seconds


FILE = click.Path(dir_okay=False, path_type=Path)
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Seed of the search."
)
budget_option = click.option("--budget", type=Seconds(), help="Time for a step that is not settled sooner.")
