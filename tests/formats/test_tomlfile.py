import tomllib

import pytest

from driftgate.core.errors import Unreadable
from driftgate.formats.data import load_data, parse_data
from driftgate.formats.document import Document

SAMPLE = '''\
# version = "0"
notes = """
[project]
version = "fake" \\""" """"
raw = \'\'\'it's\'\'\'
"a.b" . 'c d' = 1.10  # ] }
"\\u0041" = true

[ project.urls ]
home = "x#y"

[project]
version = '1.2.3'
list = [  # first
  [], { in.line = "}", n = [1, 2] },
]

[[bin]]
name = "one"
[[bin.flags]]
on = false
[[bin]]
name = "two"
[[bin.flags]]
[bin.meta]
size = 0x10
'''


def toml(text):
    return Document("a.toml", text.encode())


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("keys", "written", "line"),
    [
        (("raw",), "'''it's'''", 5),
        (("a.b", "c d"), "1.10", 6),
        (("A",), "true", 7),
        (("project", "urls", "home"), '"x#y"', 10),
        (("project", "version"), "'1.2.3'", 13),
        (("project", "list", 0), "[]", 15),
        (("project", "list", 1, "in", "line"), '"}"', 15),
        (("project", "list", 1, "n", 1), "2", 15),
        (("bin", 0, "flags", 0, "on"), "false", 21),
        (("bin", 1, "flags", 0), "[[bin.flags]]", 24),
        (("bin", 1, "meta"), "[bin.meta]\nsize = 0x10", 25),
    ],
)
def test_positions(keys, written, line, line_end):
    document = toml(SAMPLE.replace("\n", line_end))
    node = parse_data(document).get(*keys)
    assert (document.text[node.start : node.end], document.line_at(node.start)) == (written, line)


def test_values_are_those_of_tomllib():
    assert parse_data(toml(SAMPLE)).plain() == load_data(toml(SAMPLE)) == tomllib.loads(SAMPLE)
    assert parse_data(toml("")).plain() == {}


def test_numbers_and_dates_keep_their_text():
    root = parse_data(toml("v = 1.10\n at = 2026-03-02 09:15:00Z # then\n"))
    assert (root.get("v").text, root.get("at").value, root.get("at").key_start) == ("1.10", "2026-03-02 09:15:00Z", 10)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1\nb = \n", "a.toml:2: not valid TOML: Invalid value"),
        ("a = 1\nb = [\n", "a.toml:2: not valid TOML: Invalid value"),
        ("a = " + "[" * 150 + "]" * 150, "a.toml:1: it nests more than 100 levels deep"),
        ("a = " + "[" * 5000 + "]" * 5000, "a.toml: it nests more than 100 levels deep"),
        ("[" + "a." * 50_000 + "a]", "a.toml:1: it nests more than 100 levels deep"),
    ],
    ids=["value", "end", "deep", "very deep", "long key"],
)
def test_errors_name_the_line(text, message):
    with pytest.raises(Unreadable) as error:
        parse_data(toml(text))
    assert str(error.value) == message


@pytest.mark.parametrize(("path", "text"), [("x/uv.lock", "a = 1"), ("CITATION.cff", "a: 1"), (".rc", '{"a": 1}')])
def test_the_name_picks_the_format(path, text):
    document = Document(path, text.encode())
    assert parse_data(document).plain() == load_data(document) == {"a": 1}


def test_an_inline_table_may_span_lines():
    document = Document("a.toml", b'tool = {\n  # why\n  version = "1.10",\n}\n')
    assert document.line_at(parse_data(document).get("tool", "version").start) == 3
