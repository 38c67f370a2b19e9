import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftgate.core.errors import Unreadable
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=12,
)


def parse(name, text):
    document = Document(name, text.encode())
    return document, parse_data(document)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(VALUES, st.sampled_from([None, 2]))
def test_json_reads_as_the_standard_library_reads_it(value, indent):
    assert parse("a.json", json.dumps(value, indent=indent))[1].plain() == value


def test_json_may_have_comments_and_trailing_commas():
    document, root = parse("a.json", '// top\n{"a": [1, /* two */ "http://x",],\n "b": 1.10,}')
    assert root.plain() == {"a": [1, "http://x"], "b": 1.1}
    assert (root.get("b").text, document.place(root.get("b").start)[1:3]) == ("1.10", (3, 7))


def test_yaml_keeps_on_as_a_key_and_expands_anchors():
    _, root = parse("a.yml", "on: yes\nbase: &b {x: 1, y: 2}\nuse:\n  <<: *b\n  y: 3\nv: 1.10\n")
    assert root.plain() == {"on": "yes", "base": {"x": 1, "y": 2}, "use": {"x": 1, "y": 3}, "v": 1.1}
    assert root.get("v").text == "1.10"


def test_yaml_positions_count_characters():
    document, root = parse("a.yml", "a: \u00e9\U0001f600\nb: here\n")
    assert document.text[root.get("b").start : root.get("b").end] == "here"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{\n"a": 1\n"b": 2}', "a.json:3: not valid JSON: expected a comma or }"),
        ("a.json", "{} {}", "text follows the value"),
        ("a.json", "", "expected a value"),
        ("a.json", "[" * 5000, "nests more than 100 levels"),
        ("a.yml", "[" * 150 + "]" * 150, "nests more than 100 levels"),
        ("a.yml", "[" * 50_000, "nest"),
        ("a.yml", "a: 1\nb: *gone", "a.yml:2: not valid YAML: no anchor is named gone"),
        ("a.yml", "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "expand"),
    ],
    ids=range(8),
)
def test_a_broken_file_names_its_line_and_cause(name, text, message):
    with pytest.raises(Unreadable) as error:
        parse(name, text)
    assert message in str(error.value)
