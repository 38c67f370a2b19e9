import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftgate.formats.expressions.evaluate import PartlyKnown, Unknown, evaluate, truth
from driftgate.formats.expressions.syntax import parse_expression


def value(text, **contexts):
    return evaluate(parse_expression(text), PartlyKnown("", contexts))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("'Main' == 'main'", True),
        ("true == 'true'", False),
        ("null == '' && '0x10' == 16 && ' 1 ' == true", True),
        ("'a' < 1 || 'a' >= 1", False),
        ("!'false'", False),
        ("'' || 0 || 'last'", "last"),
        ("true || false && false", True),
        ("contains(fromJSON('[\"push\"]'), 'PUSH')", True),
        ("contains(fromJSON('[\"push\"]'), 'pus')", False),
        ("startsWith('refs/tags/v1', 'REFS/') && endsWith(1.50, '.5')", True),
        ("format('{{{0}}} {1}', 1, null)", "{1} "),
        ("join(fromJSON('[{\"A\": 1}, {}, {\"a\": 2}]').*.a, '-')", "1-2"),
        ("fromJSON('[5]')[1]", None),
        ("case(false, 'a', true, 'b', 'c')", "b"),
        ("toJSON('a')", '"a"'),
        ("vars.CHANNEL == 'beta'", Unknown("vars.CHANNEL")),
        ("vars.CHANNEL && false", Unknown("vars.CHANNEL", False)),
        ("(vars.CHANNEL || 'a') == 'a'", Unknown("vars.CHANNEL")),
        ("hashFiles('a')", Unknown("the result of hashfiles()")),
        pytest.param(" || ".join(["0"] * 4000), 0, id="long"),
        pytest.param(
            "format('{0}{0}', " * 49 + "'a'" + ")" * 49, Unknown("a text of more than 100,000 characters"), id="deep"
        ),
    ],
)
def test_values(text, expected):
    assert value(text) == expected


EXPRESSIONS = st.recursive(
    st.sampled_from(["x", "true", "false", "null", "0", "1", "''", "'a'"]),
    lambda inner: (
        st.builds("!{}".format, inner)
        | st.builds("({} {} {})".format, inner, st.sampled_from(["&&", "||", "==", "!=", "<"]), inner)
        | st.builds("contains({}, {})".format, inner, inner)
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(EXPRESSIONS, st.sampled_from([True, False, None, 0, 1, "", "a"]))
def test_what_is_known_holds_whatever_the_unknown_turns_out_to_be(text, x):
    assert truth(value(text)) in (None, truth(value(text, x=x)))
