"""`proofcheck fix`."""

from pathlib import Path

import click

from proofcheck.cache import Cache
from proofcheck.cli.output import ending_on_errors, progress_line, show, show_errors
from proofcheck.options import Options
from proofcheck.proofreading.fixes import Fix
from proofcheck.proofreading.flags import Flag, Flags
from proofcheck.proofreading.saving import save
from proofcheck.report import text
from proofcheck.report.terminal import bold, dim, plain
from proofcheck.report.wording import counted


@click.command(no_args_is_help=True)
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
def fix(paths: tuple[Path, ...]) -> None:
    """Walk through the flags. Apply a repair, ignore the step for good, or pass.

    Each choice is saved at once, and nothing else is written.
    """
    saved = 0
    with ending_on_errors(), Cache() as cache:
        flags = Flags(paths, Options(), cache)
        with progress_line() as progress:
            flags.check(progress)
        while flag := flags.next():
            choices = _choices(flag)
            if (answer := _ask(flag, choices)) == "q":
                break
            if chosen := choices.get(answer):
                save(chosen.span, chosen.text)
                show(dim(f"Saved {chosen.span.source.name}.") + "\n")
                saved += 1
                flags.check()
            else:
                flags.pass_over()
    left = len(list(flags.flagged()))
    show(f"{counted(saved, 'edit')} saved. {counted(left, 'flag')} left.")
    show_errors(flags.report.errors)
    raise SystemExit(flags.report.exit_status)


def _choices(flag: Flag) -> dict[str, Fix]:
    numbered = {str(number): each for number, each in enumerate(flag.fixes, 1)}
    return numbered | ({"i": flag.ignoring} if flag.ignoring else {})


def _ask(flag: Flag, choices: dict[str, Fix]) -> str:
    """Enter passes, and the end of the input quits, so that no edit is made by accident."""
    menu = {key: _described(each, flag) for key, each in choices.items()} | {"p": "Pass", "q": "Quit"}
    lines = (f"  {bold(key)}  {plain(title)}" for key, title in menu.items())
    show("\n".join([text.render_step(flag.claim, flag.step), "", *lines]))
    try:
        answer: str = click.prompt("Choose", "p", type=click.Choice(list(menu), case_sensitive=False))
    except click.Abort:
        answer = "q"
    show("")
    return answer


def _described(choice: Fix, flag: Flag) -> str:
    span = choice.span
    if span.source.name != flag.claim.file:
        return f"{choice.title}, in {span.source.name}"
    return f"Write `{choice.text}` for `{span.text}`" if span.text else choice.title
