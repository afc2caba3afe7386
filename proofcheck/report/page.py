"""Self-contained HTML pages: the templates, their style, and typeset mathematics."""

import re
from functools import cache, lru_cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

# Where the converter's MathML would be spaced otherwise than TeX spaces it.
SPACING = [
    (re.compile(pattern), better)
    for pattern, better in (
        ("<mi>:</mi><mo>&#x0003D;</mo>", "<mo>:=</mo>"),
        ("<mi>(;|~|&#x0007E;)</mi>", r"<mo>\1</mo>"),
        ("<mo>(&#x0221E;)</mo>", r"<mi>\1</mi>"),
        ("<mo>(&#x0007C;)</mo>", r'<mo lspace="0" rspace="0" stretchy="false">\1</mo>'),
        ("<mo>([A-Za-z]{2,})</mo>(?=<mo[ >])", r"<mi>\1</mi>"),
        ("(?<=</mn>)(?=<mi>[A-Za-z]{2})", '<mspace width="0.17em"/>'),
    )
]


@cache
def environment() -> Environment:
    return Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def fill(template: str, **values: object) -> str:
    """A template of `templates/`. Every value is escaped, unless it is `Markup`."""
    return environment().get_template(template).render(values)


@lru_cache(maxsize=1024)  # names, premises and numbers recur all through a page
def mathml(latex: str, display: bool = False) -> Markup:
    """Only for LaTeX that we wrote: the converter passes the contents of `\\text` through as HTML."""
    from latex2mathml.converter import convert

    converted = convert(latex, display="block" if display else "inline")
    for pattern, better in SPACING:
        converted = pattern.sub(better, converted)
    return Markup(converted.replace('display="block"', 'displaystyle="true"', 1))
