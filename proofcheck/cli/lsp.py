"""`proofcheck lsp`."""

import click


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
def lsp() -> None:
    """Run the language server, on standard input and output."""
    from proofcheck.language_server.server import server

    server.start_io()
