"""Importing this loads all that a check may need, so that a worker forked afterwards starts at full speed."""

from proofcheck.options import Options
from proofcheck.runner import check_source
from proofcheck.source import Source

_CLAIMS = """
claim linear:
  H(X) >= I(X;Y)
claim false:
  I(X;Y|Z) <= I(X;Y)
claim derived:
  E[X]^2 <= E[X^2]
"""
_NOTES = r"For any $X$ and $Y$, $H(X|Y) \le H(X)$."

check_source(Source("warm.claims", _CLAIMS), Options())
check_source(Source("warm.md", _NOTES), Options())
