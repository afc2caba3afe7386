"""Self-contained HTML pages: the templates and their style."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined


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
