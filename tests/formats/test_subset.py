import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from driftgate.core.errors import Unreadable
from driftgate.fix.splices import narrowed, spliced
from driftgate.formats.document import Document
from driftgate.formats.subset.filling import filled
from driftgate.formats.subset.gaps import gaps
from driftgate.formats.subset.reading import parse
from driftgate.formats.subset.writing import whole_file
from driftgate.hub.merging import merged

SEEDED = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def completed(path, own, wanted):
    document, source = Document(path, own.encode()), Document(path, wanted.encode())
    for _ in range(len(gaps(document, source))):
        document = filled(document, source, gaps(document, source)[0])
    assert gaps(document, source) == []
    return document.text


@pytest.mark.parametrize(
    ("path", "own", "wanted", "expected"),
    [
        (
            "a.toml",
            '[t]\nx = [\n  "a",  # one\n]\n',
            '[t]\nx = [\n "a",\n "b", # two\n]',
            '[t]\nx = [\n  "a",  # one\n  "b", # two\n]\n',
        ),
        ("a.toml", "[t]\nl.x = 1 # ours\n\n[u]\n", "[t.l]\ny = 2\n", "[t]\nl.x = 1 # ours\nl.y = 2\n\n[u]\n"),
        ("a.toml", "[t.l]\nx = 1\n", "[t]\ny = 2\n", "[t]\ny = 2\n\n[t.l]\nx = 1\n"),
        ("a.toml", "[t]\nx = 1\n\n[u]\n", "[t.v]\n# why\ny = 2\n", "[t]\nx = 1\n\n[t.v]\n# why\ny = 2\n\n[u]\n"),
        ("a.toml", "t = {x = 1}\n", "y = 2\n[t]\nz = 3\n", "t = {x = 1, z = 3}\ny = 2\n"),
        (
            "a.toml",
            '[[m]]\nname = "a"\n',
            '[[m]]\nname = "a"\nx = 1\n[[m]]\nname = "b"\n',
            '[[m]]\nname = "a"\nx = 1\n\n[[m]]\nname = "b"\n',
        ),
        (
            "a.json",
            '{\n\t"a": 1 // ours\n}',
            '{"b": {\n "c": [1]}}',
            '{\n\t"a": 1, // ours\n\t"b": {\n\t\t"c": [\n\t\t\t1\n\t\t]\n\t}\n}',
        ),
        (".prettierrc", '{"a": []}', '{"a": [1]}', '{"a": [1]}'),
        ("a.yml", "on:\n  push:\n", "on:\n    push:\n        tags: [v]\n", "on:\n  push:\n      tags: [v]\n"),
        ("a.yml", "on:\n  push: {tags: [v]}\n", "on:\n  push:\n", "on:\n  push: {tags: [v]}\n"),
        ("a.yml", "# ours\n", "a: 1\n", "# ours\na: 1\n"),
        ("a.yml", "v: ['3.10', 3.1]\n", "v:\n- 3.10\n- a, b\n", "v: ['3.10', \"a, b\", 3.1]\n"),
        ("a.yml", "s:\n- run: b\n", "s:\n  - run: |\n      a\n  - run: b\n", "s:\n- run: |\n    a\n- run: b\n"),
        (
            "a.yml",
            "repos:\n- repo: x/Y.git\n  hooks:\n  - id: a\n",
            "repos:\n  - repo: x/y\n    hooks:\n      - {id: a, args: [-q]}\n      - id: b\n",
            "repos:\n- repo: x/Y.git\n  hooks:\n  - id: a\n    args: [-q]\n  - id: b\n",
        ),
        (
            "a.yml",
            "- {repo: local, hooks: [{id: a}]}\n- {repo: local, hooks: [{id: b}]}\n",
            "- {repo: local, hooks: [{id: a}, {id: b, x: 1}]}\n",
            "- {repo: local, hooks: [{id: a}]}\n- {repo: local, hooks: [{id: b, x: 1}]}\n",
        ),
        ("setup.cfg", "[f]\nignore = E1,E2\n", "[f]\nignore = E2, W3\nmax=9\n", "[f]\nignore = E1,E2,W3\nmax=9\n"),
        (
            ".flake8",
            "[f]\nx =\n  E1,  # a\n  E2  # b\n",
            "[f]\nx = E2, W3\n",
            "[f]\nx =\n  E1,  # a\n  E2,  # b\n  W3\n",
        ),
        ("tox.ini", "[t]\ndeps = a>=1,<2\n", "[t]\ndeps =\n  a>=1,<2\n  b\n", "[t]\ndeps = a>=1,<2\n    b\n"),
        (
            ".editorconfig",
            "root = true\n\n[*.py]\nx = 4\n",
            "root = true\n[*]\nx = 2\n",
            "root = true\n\n[*]\nx = 2\n\n[*.py]\nx = 4\n",
        ),
        (".gitignore", "*.log\n!keep.log", "# all\n*.log\n\n# caches\n.tox/\n", "*.log\n# caches\n.tox/\n!keep.log"),
        (".gitignore", "", "a\na\n", "a\n"),
        (".gitignore", "!.env.sample\ndist/\n", "dist/\n.env*\n", ".env*\n!.env.sample\ndist/\n"),
        ("CODEOWNERS", "/keys/ @ours\n", "* @all\n", "* @all\n/keys/ @ours\n"),
        ("a.md", "```\na\n```\n", "```\na\n```\n## B\n```\nb\n```\n", "```\na\n```\n## B\n```\nb\n```\n"),
        ("notes.md", "text\n", "# Title\ntext\n", "# Title\ntext\n"),
    ],
)
def test_what_is_added_follows_the_files_own_layout(path, own, wanted, expected):
    assert completed(path, own, wanted) == expected


@pytest.mark.parametrize(
    ("own", "labels"),
    [
        ("args: [--config, b.toml]", ["args"]),
        ("args: [-q, --color, never]", ["args[--config]", "args[a.toml]"]),
        ("args: [-q, --config, a.toml]", []),
    ],
)
def test_an_option_is_not_parted_from_its_value(own, labels):
    sides = (Document("a.yml", text.encode()) for text in (own, "args: [--config, a.toml]"))
    assert [gap.way.label for gap in gaps(*sides)] == labels


@pytest.mark.parametrize(
    ("path", "own", "wanted"),
    [
        ("a.yml", "args: [--max=120]", "args: [--max=100]"),
        ("a.yml", "command: [yarn, test]", "command: [npm, run, test]"),
        ("a.json", '{"quotes": ["off"]}', '{"quotes": ["error", "single"]}'),
        ("a.toml", 'r = ["ruff<1"]', 'r = ["ruff>=1"]'),
        ("a.ini", "[a]\nkey = 2", "[a]\nKey = 1"),
        ("CODEOWNERS", "* @ours", "* @all"),
    ],
)
def test_what_cannot_stand_together_is_another_value_and_not_an_absent_one(path, own, wanted):
    assert [gap.is_absent for gap in gaps(Document(path, own.encode()), Document(path, wanted.encode()))] == [False]


def test_an_edit_that_an_anchor_would_spread_is_refused():
    with pytest.raises(Unreadable, match=r"no exact edit for a\.y"):
        completed("a.yml", "a: &both\n  x: 1\nb: *both\n", "a:\n  y: 2\n")


# A key's first letter fixes its type, so that two files differ only in what they lack.
LISTS = st.lists(st.sampled_from(["p", "q", "r s", "\u00e9"]), unique=True, min_size=2, max_size=3)
FLAT = {"n1": st.just(1), "n2": st.just(2), "l1": LISTS, "l2": LISTS}
TABLES = st.fixed_dictionaries({}, optional=FLAT)
NAMED = st.lists(st.tuples(st.sampled_from("xyz"), TABLES), unique_by=lambda pair: pair[0], min_size=1).map(
    lambda pairs: [{"id": name, **table} for name, table in pairs]
)
NESTED = st.fixed_dictionaries({}, optional={**FLAT, "t1": TABLES, "m": NAMED})
DATA = st.fixed_dictionaries({}, optional={**FLAT, "t1": NESTED, "t2": NESTED})


def as_toml(data, keys=()):
    def is_table(value):
        return isinstance(value, dict) or (isinstance(value, list) and isinstance(value[0], dict))

    text = "".join(
        f"{key} = {json.dumps(value, indent=len(keys) or None)}\n" for key, value in data.items() if not is_table(value)
    )
    for key, value in data.items():
        name = ".".join((*keys, key))
        for table in (value if isinstance(value, list) else [value]) if is_table(value) else ():
            text += (f"[{name}]\n" if table is value else f"[[{name}]]\n") + as_toml(table, (*keys, key))
    return text


def as_ini(data):
    def entry(key, value):
        return f"{key} = {value}\n" if isinstance(value, int) else f"{key} =\n" + "".join(f"  {one}\n" for one in value)

    sections = {name: table for name, table in data.items() if isinstance(table, dict)}
    return "".join(
        f"[{name}]\n" + "".join(entry(k, v) for k, v in table.items() if k in FLAT) for name, table in sections.items()
    )


WRITERS = {
    "a.json": lambda data, style: json.dumps(data, indent=[None, 2, "\t"][style]) + "\n",
    "a.yml": lambda data, style: yaml.safe_dump(data, default_flow_style=[False, None, True][style], indent=2 + style),
    "a.toml": lambda data, style: as_toml(data),
    "a.ini": lambda data, style: as_ini(data),
    "notes.txt": lambda data, style: "".join(f"{word}\n" for word in json.dumps(data).split(",")),
}


@st.composite
def saved(draw, text, comment):
    """With comments and blank lines, and as any editor might save it."""
    lines = [row for line in text.splitlines() for row in [*draw(st.sampled_from([[], [], [""], [comment]])), line]]
    end = draw(st.sampled_from(["\n", "\r\n"]))
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
    return (end.join(lines) + draw(st.sampled_from([end, ""]))).encode(encoding)


def holds_in_order(whole, part):
    rest = iter(whole)
    return all(byte in rest for byte in part)


def rewritten(document, original, text):
    return spliced(document, original, [narrowed(document, 0, len(document.text), text)])


@SEEDED
@given(st.sampled_from(list(WRITERS)), DATA, DATA, st.integers(0, 2), st.integers(0, 2), st.data())
def test_a_fix_keeps_every_byte_and_leaves_nothing_for_a_second(path, ours, theirs, style, their_style, data):
    original = data.draw(saved(WRITERS[path](ours, style), "// ours" if path == "a.json" else "# ours"))
    own, wanted = Document(path, original), WRITERS[path](theirs, their_style)
    result = rewritten(own, original, completed(path, own.text, wanted))
    new = Document(path, result)
    assert holds_in_order(result, original)
    assert gaps(new, own) == gaps(new, Document(path, wanted.encode())) == []
    assert completed(path, new.text, wanted) == new.text


@SEEDED
@given(st.sampled_from(list(WRITERS)), DATA.filter(as_ini), st.integers(0, 2))
def test_a_file_that_is_written_anew_says_the_same(path, data, style):
    source = Document(path, WRITERS[path](data, style).encode())
    assert parse(source.with_text(whole_file(source, parse(source)))).plain() == parse(source).plain()


LINES = st.lists(st.sampled_from(["a", "b", "c", "", "end"]), min_size=3, max_size=10)


@SEEDED
@given(LINES, st.data())
def test_a_merge_keeps_every_byte_and_leaves_nothing_for_a_second(lines, data):
    def with_line(text):
        place = data.draw(st.integers(0, len(lines)))
        return "".join(f"{line}\n" for line in [*lines[:place], text, *lines[place:]])

    original = data.draw(saved(with_line("ours"), "# ours"))
    own = Document("notes.txt", original)
    base, hub = own.with_text("".join(f"{line}\n" for line in lines)), own.with_text(with_line("theirs"))
    result = merged(own, base, hub, False)
    if not (result.conflicts or result.fault):
        content = rewritten(own, original, result.text)
        assert holds_in_order(content, original)
        assert result.text.count("theirs") == 1
        assert merged(Document("notes.txt", content), base, hub, False).text == result.text
