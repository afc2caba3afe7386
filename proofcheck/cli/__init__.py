"""The `proofcheck` command. Each subcommand is the function of its own name in the module of that name."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

COMMANDS = (
    "check",
    "explain",
    "fix",
    "extract",
    "watch",
    "tighten",
    "verify",
    "quiz",
    "bandit",
    "examples",
    "lsp",
)
GARBAGE_BATCH = 100_000  # objects made between collections; Python's own 700 costs a tenth of a short run


class LazyGroup(click.Group):
    """Imports a subcommand only when it is called, so that none pays for another's libraries."""

    def main(self, *args: Any, **kwargs: Any) -> Any:
        """A failure of the system, such as a full disk, must not pass for the status of a false step."""
        try:
            return super().main(*args, **kwargs)
        except OSError as error:
            with suppress(OSError):
                parts = ("error", error.filename, error.strerror or error)
                click.echo(": ".join(map(str, filter(None, parts))), err=True)
            sys.stdout = sys.stderr = None  # or Python would try again, as it ends, to write what they hold
            raise SystemExit(2) from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            meant = next(iter(get_close_matches(name, COMMANDS, 1)), f"check {name}")
            ctx.fail(f"No such command {name!r}. Did you mean `proofcheck {meant}`?")
        return super().resolve_command(ctx, args)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="proofcheck-notes", prog_name="proofcheck")
def main() -> None:
    """A spell-checker for derivations in probability, information theory, bandits and learning theory.

    \b
      proofcheck check notes.tex
      proofcheck check -c "I(X;Y) >= I(X;Z)" --assume "X -> Y -> Z"
    """
    # Arrays are small and work is shared among processes, so numpy's idle threads would only burn time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(GARBAGE_BATCH)
    atexit.register(gc.freeze)  # the process is ending, so nothing needs collecting
