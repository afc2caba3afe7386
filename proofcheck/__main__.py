"""`python -m proofcheck` is the `proofcheck` command."""

from proofcheck.cli import main

main(prog_name="proofcheck")
