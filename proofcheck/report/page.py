"""Self-contained HTML pages: the templates, their style, and typeset mathematics."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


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


def mathml(latex: str, display: bool = False) -> Markup:
    """Only for LaTeX that we wrote: the converter passes the contents of `\\text` through as HTML."""
    from latex2mathml.converter import convert

    # Browsers put no space between a factor and a function's name, as TeX does.
    spaced = re.sub(r"(?<=\d) (?=\\(?:log|ln|exp|Pr)\b)", r"\\,", latex)
    converted = convert(spaced, display="block" if display else "inline")
    return Markup(converted.replace('display="block"', 'displaystyle="true"', 1))
