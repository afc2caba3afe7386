import pytest

from proofcheck.config import parse_config
from proofcheck.source import InputError, Source


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("# Ours.\nbase =\N{NO-BREAK SPACE}2\n", (2, 7), "write a plain space"),
        ("base = 2\nassume = X -> Y\n", (2, 10), "not valid TOML: Invalid value"),
        ("base = 2\nsymbols = { d = 3 }\n", (2, 1), "a table of strings"),
        ("[proofcheck]\nbase = 2\n", (1, 2), "unknown key `proofcheck`"),
    ],
)
def test_an_error_names_its_cause_and_its_place(text, place, message):
    with pytest.raises(InputError, match=message) as caught:
        parse_config(Source("proofcheck.toml", text))
    assert (caught.value.span.line, caught.value.span.column) == place


@pytest.mark.parametrize("text", ["[tool.other]\nbase = ", "[tool]\nother = 1"])
def test_what_a_shared_file_says_to_other_tools_is_left_alone(text):
    assert parse_config(Source("pyproject.toml", text)) is None
