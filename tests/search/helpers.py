from proofcheck.core.elaborate import elaborate
from proofcheck.examples import example
from proofcheck.notation import parse_claim
from proofcheck.options import Options
from proofcheck.search import Search


def goal_of(text):
    """From the lines of a claim, parted by `;;`."""
    return elaborate(parse_claim(text.replace(";; ", "\n"))).steps[0]


def search(text, **options):
    return Search(goal_of(text), Options(**options)).finish()


def witness(text, **options):
    goal = goal_of(text)
    refutation = Search(goal, Options(**options)).finish().refutation
    assert refutation, "no counterexample was found"
    return example(goal, refutation.model)
