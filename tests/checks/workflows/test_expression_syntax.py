import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftgate.checks.workflows.triggers import selects
from driftgate.formats.expressions.syntax import Expression, ExpressionError, parse_expression, parse_template

SEEDED = settings(derandomize=True, max_examples=100, deadline=None)


@SEEDED
@given(st.text())
def test_any_text_survives_quoting(text):
    quoted = "'" + text.replace("'", "''") + "'"
    assert parse_template("a ${{ " + quoted + " }} b") == ["a ", Expression("literal", text), " b"]


@SEEDED
@given(st.lists(st.sampled_from([*"()[].*,!<' a1-", "&&", "||", "==", "f(", "0x", "1e", "null"])).map("".join))
def test_any_input_is_refused_or_means_the_same_in_parentheses(text):
    parsed = []
    for form in text, f" {text}\n":
        with contextlib.suppress(ExpressionError):
            parsed.append(parse_expression(form))
    assert parsed == [] or parsed == [parse_expression(f"({text})")] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(" * 51 + "a" + ")" * 51, "it nests more than 50 levels deep"),
        ("!" * 5000 + "a", "it nests more than 50 levels deep"),
        ("a" * 21_001, "it is longer than 21,000 characters"),
        ('a == "b"', 'unexpected "b"'),
        ("a &&", "it ends too early"),
        ("f(a", "a , is missing"),
    ],
    ids=range(6),
)
def test_refusals(text, cause):
    with pytest.raises(ExpressionError) as error:
        parse_expression(text)
    assert str(error.value) == cause


@pytest.mark.parametrize(
    ("patterns", "selected", "left_out"),
    [
        (["feature/*"], "feature/a", "feature/a/b"),
        (["**.js"], "src/a.js", "a.jsx"),
        (["**/README.md"], "README.md", "xREADME.md"),
        (["docs/**/*.md"], "docs/a.md", "src/docs/a.md"),
        (["*.jsx?"], "a.js", "a.jsxy"),
        (["v[12].[0-9]+"], "v1.10", "v3.1"),
        (["*.md", "!README*", "README.md"], "README.md", "README.fr.md"),
        (["*a" * 40 + "b"], "a" * 40 + "b", "a" * 200),
    ],
)
def test_filter_patterns(patterns, selected, left_out):
    assert (selects(patterns, selected), selects(patterns, left_out)) == (True, False)
