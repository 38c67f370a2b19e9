"""What holds for any text: a parser gives positions that lie in it, or one of its own errors."""

import contextlib
import re
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftgate.agents.loaders import claude_mentions, gemini_mentions
from driftgate.agents.scopes import scope_globs
from driftgate.checks.refs.manifests import READERS
from driftgate.checks.refs.mentions import diagram
from driftgate.checks.text.prose import prose_at
from driftgate.checks.workflows.triggers import filter_matches
from driftgate.core.errors import Unreadable
from driftgate.formats import globs, shell
from driftgate.formats.comments import comments
from driftgate.formats.document import Document
from driftgate.formats.markdown import headings, section_end
from driftgate.formats.passages import passages
from driftgate.formats.tomlfile import load_toml, parse_toml
from driftgate.formats.workflow import job_span
from driftgate.formats.xmlfile import parse_xml

SEEDED = settings(derandomize=True, max_examples=40, deadline=None, database=None)
PIECES = [
    *" \t\n`*_[]()<>|#@\\\"'{},:=$/-&;\u00e9\U0001f600",
    *("\n\n", "```\n", "- ", "> ", "## ", "---\n", "<!--", "-->", "a", "src/a.py", " @b.md ", "`c`", "[d](e.md)"),
    *("|-|-|\n", "<<E\n", "//", "/*", "*/", '"""', "\u251c\u2500 ", "lib/\n"),
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=5, max_size=40).map("".join)
NAMES = st.lists(st.text("abc", min_size=1, max_size=3), min_size=2, max_size=5, unique=True)
PATHS = st.lists(st.sampled_from(["a", "b", "ab"]), min_size=1, max_size=6).map("/".join)


def document(text, path="a.md"):
    return Document(path, text.encode())


def assert_in_order(spans, text):
    assert all(0 <= start <= end <= len(text) for start, end in spans)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))


@SEEDED
@given(TEXTS)
def test_a_passage_keeps_its_offsets(text):
    page = document(text)
    for passage in passages(page):
        assert len(passage.words(page)) == passage.end - passage.start
        assert_in_order(passage.holes, text)
        assert all(text.startswith(span.text, span.start) for span in passage.spans)


@SEEDED
@given(TEXTS)
def test_a_heading_lies_in_its_section(text):
    page = document(text)
    assert_in_order([(heading.start, heading.end) for heading in headings(page)], text)
    for heading in headings(page):
        assert heading.text in text[heading.start : section_end(page, heading)]


@SEEDED
@given(TEXTS, st.sampled_from(["a.md", "a.py", "a.c", "a.sh", "a.rst", "a.html"]))
def test_comments_and_prose_lie_in_the_text(text, path):
    page = document(text, path)
    assert_in_order(comments(page), text)
    assert all(span.start <= offset < span.end for offset, span in prose_at(page, range(len(text))))


@SEEDED
@given(TEXTS)
def test_shell_words_are_where_they_are_said_to_be(text):
    for command in shell.commands(text):
        assert command.words
        assert all(text[word.start : word.end] == word.text for word in command.words + command.outputs)


@SEEDED
@given(NAMES, st.sampled_from(["  ", "|-- ", "\u251c\u2500\u2500 "]))
def test_a_diagram_gives_back_what_was_drawn(names, branch):
    text = "src/\n" + "".join(f"{branch}{name}.py\n" for name in names)
    entries = diagram(text)
    assert [(entry.name, entry.parent) for entry in entries] == [("src/", None), *((f"{n}.py", 0) for n in names)]
    assert all(text.startswith(entry.name, entry.start) for entry in entries)


@SEEDED
@given(TEXTS)
def test_a_mention_follows_an_at_sign(text):
    for mention in claude_mentions(document(text)) + gemini_mentions(document(text)):
        assert text[mention.start - 1] == "@"
        assert text[mention.start : mention.end].replace("\\ ", " ").startswith(mention.target)


@SEEDED
@given(NAMES, st.sampled_from([(" ", ", ", ""), (' ["', '", "', '"]'), ("\n  - ", "\n  - ", "")]))
def test_scopes_are_the_same_in_each_spelling(names, spelling):
    opener, separator, closer = spelling
    written = [f"{name}/**/*.{{js,ts}}" for name in names]
    text = f"---\npaths:{opener}{separator.join(written)}{closer}\n---\n"
    assert scope_globs(document(text), "claude-rule") == [
        (glob, text.index(f"{s}{glob}") + len(s))
        for glob, s in zip(written, [opener, *[separator] * len(names)], strict=False)
    ]


@SEEDED
@given(st.lists(st.sampled_from(["a", "b", "*", "a*", "?", "**"]), max_size=5), PATHS)
def test_a_glob_matches_as_the_plain_regex_does(folders, path):
    plain = "".join("([^/]+/)*" if f == "**" else f.replace("*", "[^/]*").replace("?", "[^/]") + "/" for f in folders)
    assert globs.matches("/".join([*folders, "z"]), f"{path}/z") == bool(re.fullmatch(plain, f"{path}/"))


@SEEDED
@given(NAMES, NAMES)
def test_braces_give_every_pair(firsts, seconds):
    expanded = globs.expand_braces(f"{{{','.join(firsts)}}}/{{{','.join(seconds)}}}")
    assert expanded == [f"{first}/{second}" for first in firsts for second in seconds]


@SEEDED
@given(st.lists(st.sampled_from(["a", "a?", "b+", "*b", "/"]), max_size=5).map("".join), PATHS)
def test_a_filter_matches_as_the_plain_regex_does(pattern, name):
    assert filter_matches(pattern, name) == bool(re.fullmatch(pattern.replace("*", "[^/]*"), name))


@pytest.mark.parametrize(
    ("parser", "path", "head", "entry"),
    [
        (READERS["make"], "Makefile", "", "{}:\n\techo\n"),
        (READERS["just"], "justfile", "", "{}:\n  echo\n"),
        (READERS["task"], "Taskfile.yml", "tasks:\n", "  {}: echo\n"),
        (READERS["tox"], "tox.ini", "[tox]\n", "[testenv:{}]\n"),
        (READERS["nox"], "noxfile.py", "import nox\n", "@nox.session\ndef {}(session): pass\n"),
    ],
)
@settings(SEEDED, max_examples=15)
@given(names=NAMES, noise=TEXTS)
def test_a_manifest_gives_back_its_names_and_survives_noise(parser, path, head, entry, names, noise):
    text = head + "".join(map(entry.format, names))
    assert set(parser(document(text, path)).bodies) == set(names)
    with contextlib.suppress(Unreadable):
        parser(document(text + noise, path))


@SEEDED
@given(NAMES)
def test_data_files_give_back_their_names(names):
    members = ", ".join(f'"{name}": "x"' for name in names)
    assert list(READERS["node"](document(f'{{"scripts": {{{members}}}}}', "package.json")).bodies) == names
    toml = document("".join(f"[{name}]\nkey = ['{name}']\n" for name in names), "a.toml")
    assert parse_toml(toml).plain() == load_toml(toml)
    xml = parse_xml(document("<r>" + "".join(f"<e>{name}</e>" for name in names) + "</r>", "a.xml"))
    assert [element.text for element in xml.get("r", 0, "e").elements()] == names
    workflow = document("jobs:\n" + "".join(f"  {name}:\n    if: x\n" for name in names), "a.yml")
    assert [workflow.text[slice(*job_span(workflow, name))].split() for name in names] == [
        [f"{name}:", "if:", "x"] for name in names
    ]


@pytest.mark.parametrize(("text", "span"), [("'", (1, 1)), ('"""', (3, 3)), ('"""open', (3, 7)), ('"""a"""', (3, 4))])
def test_a_docstring_runs_to_its_closer_or_the_end(text, span):
    assert comments(document(text, "a.py")) == [span]
