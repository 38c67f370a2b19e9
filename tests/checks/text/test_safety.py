"""What `fix --write` may reword unasked."""

import pytest

from driftgate.checks.text import safety
from tests.fix.trees import fixed

TEXT = "--select", "text.ascii,text.spelling"
TABLES = safety.HAZARDS, safety.CHARACTER_HAZARDS, safety.WORD_HAZARDS

# A file that each hazard alone keeps as it is.
KEPT_BY = {
    "not prose": ("a.md", "Write `a \u2013 b`."),
    "test data": ("tests/expected/a.md", "A \u2013 b."),
    "legal text": ("LICENSE.md", "It\u2019s yours."),
    "loaded by a program": ("src/banner.txt", "Pick a nice colour."),
    "quoted": ("a.py", '# Prints "the job was cancelled" and stops.'),
    "cited": ("a.md", "Hunt, R. (2004). The reproduction of colour in print."),
    "command": ("a.md", "Run paint --mode grey first."),
    "directive": ("a.go", "//go:generate paint a \u2013 b"),
    "underlined title": ("a.rst", "In \u2192 out\n========"),
    "column": ("a.rst", "+-------+---+\n| a \u2192 b | c |\n+-------+---+"),
    "named heading": ("a.md", "# The colour\n\nSee [it](#the-colour)."),
    "misread encoding": ("a.md", b"a \xe2\x80\x94 b \xff"),
    "markup": ("a.md", "Words\n\u2014 and more"),
    "poor form": ("a.md", "Press \u2191 to go up."),
    "subject of the sentence": ("a.md", "Never write this (\u2014) here."),
    "another script's punctuation": ("a.md", "\u4ed6\u8bf4\u201c\u597d\u201d"),
    "joined by a slash": ("a.md", "Set the size/colour first."),
    "may be foreign": ("a.css", "/* Titre principal */"),
    "may be a value": ("a.md", "It is one of open, cancelled, done."),
    "may be a name": ("a.md", "It needs the colour package."),
}


@pytest.mark.parametrize("name", [name for table in TABLES for name in table])
def test_each_hazard_keeps_a_file_that_changes_without_it(repo, monkeypatch, name):
    path, text = KEPT_BY[name]
    repo.commit({path: text})
    assert fixed(repo, *TEXT) == {}
    monkeypatch.delitem(next(table for table in TABLES if name in table), name)
    assert list(fixed(repo, *TEXT)) == [path]


KINDS = {
    "addresses": {
        "a.md": "See https://example.com/wiki/Bose\u2013Einstein and www.example.com/it\u2019s here.\n",
        "b.md": "Read example.com/a\u2013b, reports/2020\u20132021.pdf and [[In \u2013 out]].\n",
        "a.rst": "See https://example.com/a\u2013b?q=colour today.\n",
        "a.py": "# See https://example.com/a\u2014b\n",
    },
    "test data": {
        "tests/fixtures/expected.txt": "The colour is nice \u2013 it is.\n",
        "testdata/a.go": "// The colour \u2013 of it\n",
        "tests/cases/a.ts": "// The colour \u2013 of it\n",
        "test/page.md": "The colour \u2013 of it.\n",
        "src/page.expected.md": "The colour \u2013 of it.\n",
        "a_test.go": "func Example() {\n\t// Output:\n\t// the colour \u2013 of it\n}\n",
    },
    "what programs read": {
        "dev-packages.txt": "# Tools for the build.\ncolour\ncolour-science\n",
        "docs/labels.txt": "grey\nlight grey\n",
        "prompts/system.md": "Name the colour \u2013 briefly.\n",
        "db/migrations/0001.sql": "-- Adds the colour \u2013 once\n",
        "index.html": "<p>5\u00a0kg of colour</p>\n",
        "install": "#!/bin/sh\necho the colour \u2013 of it\n",
        "math.md": "So $a \u00d7 b$ holds.\n",
    },
    "names": {
        "a.md": "Run pip install colour-science first, or npm i -D colour.\n",
        "b.md": "It builds on colour-science.\n\nThen run make analyse to see.\n",
        "c.md": "We use flavour for that.\n",
        "README.txt": "Install it:\n\n    brew install wget colour\n    git checkout grey\n",
        "a.py": "# Unless colour is None.\ndef f(colour): ...\n",
        "requirements.txt": "flavour==1.0\n",
    },
    "columns": {
        "a.rst": "======\nA \u2192 b.\n======\n\n===== =\na \u2192 b c\n===== =\n\nThe colour\n----------\n",
        "a.md": "| a \u2192 b | the colour of it |\n|-------|------------------|\n",
        "a.py": "# in \u2192 out   first\n# on         second\n\n# a \u2192 b\n#     ^ here\n",
        "b.py": '"""\nIn \u2192 out\n--------\n"""\n',
        "a.c": "/* \u2502 a \u2192 b \u2502 */\n",
    },
    "other languages": {"a.md": "Die Organisation ist klein, und das Programme zur Bildung auch.\n\nOrganisation\n"},
}


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_of_this_kind_changes_unasked(repo, kind):
    repo.commit(KINDS[kind])
    assert fixed(repo, *TEXT) == {}


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("a.md", "The colour \u2013 https://a.example/a\u2013b", "The color - https://a.example/a\u2013b"),
        ("a.md", "Run pip install colour. Pick the colour.", "Run pip install colour. Pick the color."),
        ("a.md", "It is colour-coded and re-initialised.", "It is color-coded and re-initialized."),
        ("a.md", "| a \u2192 b | c |\n|---|---|", "| a -> b | c |\n|---|---|"),
        ("a.md", "**Fast**\u2014and \u201cit\u2019s free\u201d", '**Fast** - and "it\'s free"'),
        ("a.rst", "Title\n=====\n\nIn \u2192 out.", "Title\n=====\n\nIn -> out."),
        ("a.rst", "+-------+\n| a \u2013 b |\n+-------+", "+-------+\n| a - b |\n+-------+"),
        ("docs/use.txt", "Pick a nice colour.", "Pick a nice color."),
        ("NOTES.txt", "the colour", "the color"),
        ("tests/test_a.py", "# Checks the colour.", "# Checks the color."),
        ("tests/README.md", "They check the colour.", "They check the color."),
    ],
    ids=ascii,
)
def test_the_prose_beside_those_is_still_mended(repo, path, old, new):
    repo.commit({path: old})
    assert fixed(repo, *TEXT) == {path: new.encode()}


def test_an_address_is_kept_even_when_the_check_is_approved(repo):
    repo.commit({"a.py": "URL = 'https://example.com/a\u2013b'\n"})
    assert fixed(repo, *TEXT, "--approve", "text.ascii") == {}
