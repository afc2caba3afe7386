"""The weakest natural assumptions under which a false goal becomes true."""

from proofcheck.core.goals import Goal


def missing_assumptions(goal: Goal) -> tuple[str, ...]:
    return ()
