"""Ignore comments and cspell entries count only where they are new and hide something."""

import pytest

from tests.support import brief

CONFIG = ".driftgate.yml"
ON = {CONFIG: "extend-select: [text.ascii, text.spelling]\n"}
DASH = "Run it \u2014 twice."
COLOUR = "Pick a colour here.\n"
FILLER = "".join(f"This is line {number} of the guide.\n" for number in range(9))
DICTIONARY = {"dictionaries": ["own"], "dictionaryDefinitions": [{"name": "own", "path": "./words.txt"}]}


def ignored(line=DASH, reason="a quotation", check="text.ascii"):
    return f"{line} <!-- driftgate: ignore[{check}] {reason} -->\n"


def judged(repo, before, after, *words):
    repo.commit(ON | before)
    return repo.stage(after).findings("policy", "--since", "HEAD", *words)


def test_a_comment_with_a_reason_is_quoted_and_fails_nothing(repo):
    [finding] = judged(repo, {}, {"a.md": ignored()})
    assert brief([finding], "path", "line", "subject", "level") == [("a.md", 1, "text.ascii", "note")]
    assert finding["message"] == 'this change silences text.ascii with a comment, giving "a quotation"'
    assert finding["evidence"].startswith("it hides a.md:1: ")
    assert repo.driftgate("audit", "--since", "HEAD").status == 0


@pytest.mark.parametrize(
    ("text", "level"),
    [
        (ignored(reason=""), "drift"),
        (ignored(reason="REASON"), "drift"),
        (ignored("@docs/gone.md", check="imports"), "drift"),
        (ignored("See the COLOUR table.", reason="", check="text"), "note"),  # what it hides is only advice
    ],
)
def test_the_level_of_a_comment(repo, text, level):
    assert brief(judged(repo, {}, {"CLAUDE.md": text}), "level") == [(level,)]


NEW = {
    "a comment on an old fault": ({"a.md": DASH}, {"a.md": ignored()}, ("a.md", 1, "text.ascii")),
    "a comment above its line": (
        {},
        {"a.py": f"x = 1\n# driftgate: ignore[text]\n# {DASH}\n"},
        ("a.py", 2, "text"),
    ),
    "a second comment like the first": (
        {"a.md": ignored()},
        {"a.md": ignored("Stop \u2014 now.") + ignored()},
        ("a.md", 1, "text.ascii"),
    ),
    "a wider comment": (
        {"a.md": ignored("A colour \u2014 here.")},
        {"a.md": ignored("A colour \u2014 here.", check="text")},
        ("a.md", 1, "text"),
    ),
    "a comment for a check of the whole repository": (
        {"AGENTS.md": "Read [this](a.md).\n", "a.md": "x\n"},
        {"AGENTS.md": ignored("Read [this](a.md).", check="refs"), "a.md": None},
        ("AGENTS.md", 1, "refs"),
    ),
    "a word": ({"a.md": COLOUR}, {"cspell.json": {"words": ["acme", "Colour"]}}, ("cspell.json", 4, "cspell:colour")),
    "an ignored word in a folder": (
        {},
        {"d/a.md": COLOUR * 2, "d/cspell.yaml": "ignoreWords: [colour]\n"},
        ("d/cspell.yaml", 1, "cspell:colour"),
    ),
    "a word in a dictionary": (
        {"a.md": COLOUR, "cspell.json": DICTIONARY, "words.txt": "acme\n"},
        {"words.txt": "acme\ncolour\n"},
        ("words.txt", 2, "cspell:colour"),
    ),
    "a word in an import": (
        {"a.md": COLOUR, "cspell.json": {"import": "./more.yml"}, "more.yml": ""},
        {"more.yml": "words: [colour]\n"},
        ("more.yml", 1, "cspell:colour"),
    ),
    "a word in a comment": ({}, {"a.md": COLOUR + "<!-- cspell:ignore colour -->\n"}, ("a.md", 2, "cspell:colour")),
    "an ignored path": (
        {"d/a.md": COLOUR},
        {"cspell.json": {"ignorePaths": ["x", "{d,e}/**"]}},
        ("cspell.json", 4, "cspell.ignorePaths:{d,e}/**"),
    ),
    "a comment and a word for one fault": (
        {},
        {"a.md": ignored(COLOUR.strip(), check="text.spelling"), "cspell.json": {"words": ["colour"]}},
        ("a.md", 1, "text.spelling"),
    ),
    "a word for a check that only a hook asks for": (
        {CONFIG: "", "a.md": COLOUR, ".pre-commit-config.yaml": "repos: [{repo: x, hooks: [{id: spelling}]}]\n"},
        {"cspell.json": {"words": ["colour"]}},
        ("cspell.json", 3, "cspell:colour"),
    ),
}


@pytest.mark.parametrize("case", NEW)
def test_a_waiver_that_hides_something(repo, case):
    before, after, expected = NEW[case]
    assert brief(judged(repo, before, after), "path", "line", "subject") == [expected]


WORD = {"words": ["colour"]}
HARMLESS = {
    "a comment that silences nothing": ({}, {"a.md": ignored("Run it.")}),
    "a quoted comment": ({}, {"a.md": f"{DASH} Write `# driftgate: ignore[text.ascii]`.\n"}),
    "a comment for a check that is off": ({CONFIG: ""}, {"a.md": ignored()}),
    "a comment that comes with its check": ({CONFIG: "", "a.md": DASH}, ON | {"a.md": ignored()}),
    "a comment that moved down": ({"a.md": ignored()}, {"a.md": FILLER + ignored()}),
    "a comment in a renamed file": ({"a.md": FILLER + ignored()}, {"a.md": None, "d/b.md": FILLER + ignored()}),
    "a comment that moved to another file": ({"a.md": FILLER + ignored()}, {"a.md": FILLER, "b.md": ignored()}),
    "a reworded reason": ({"a.md": ignored()}, {"a.md": ignored(reason="as quoted")}),
    "a reworded line": ({"a.md": ignored()}, {"a.md": ignored("Say \u201cstop\u201d.")}),
    "a comment in place of a path": (
        {CONFIG: ON[CONFIG] + "per-file-ignores: {a.md: [text]}\n", "a.md": DASH},
        ON | {"a.md": ignored()},
    ),
    "a word that is never flagged": ({"a.md": "Use acme.\n"}, {"cspell.json": {"words": ["acme"]}}),
    "a word that only its lists hold": (
        {},
        {"cspell.json": DICTIONARY, "words.txt": "colour\n", "a.md": "cspell:ignore flavour\n"},
    ),
    "a word that only code uses": ({"a.py": "x.colour = 1\n"}, {"cspell.json": WORD}),
    "a word for another folder": ({"a.md": COLOUR}, {"d/cspell.json": WORD}),
    "a new use of an old word": ({"cspell.json": WORD}, {"a.md": COLOUR, "cspell.json": {"words": ["colour", "x"]}}),
    "a word that moved to a dictionary": (
        {"cspell.json": WORD},
        {"a.md": COLOUR, "cspell.json": DICTIONARY, "words.txt": "colour\n"},
    ),
    "a word that moved from the config": (
        {CONFIG: ON[CONFIG] + "text: {words: [colour]}\n"},
        ON | {"a.md": COLOUR, "cspell.json": WORD},
    ),
    "a folder that moved with its words": (
        {"d/cspell.json": WORD, "d/a.md": COLOUR},
        {"d/cspell.json": None, "d/a.md": None, "e/cspell.json": WORD, "e/a.md": COLOUR, "e/f/b.md": "A colour.\n"},
    ),
    "an ignored path that follows its file": (
        {"cspell.json": {"ignorePaths": ["a.md"]}, "a.md": COLOUR},
        {"cspell.json": {"ignorePaths": ["b.md"]}, "a.md": None, "b.md": COLOUR},
    ),
    "an ignored path without faults": ({"a.md": "Fine.\n"}, {"cspell.json": {"ignorePaths": ["a.md"]}}),
    "mended settings": ({"a.md": COLOUR, "cspell.json": '{"words": ["colour"'}, {"cspell.json": WORD}),
}


@pytest.mark.parametrize("case", HARMLESS)
def test_what_loosens_nothing(repo, case):
    assert judged(repo, *HARMLESS[case]) == []


def test_a_word_fails_the_run_as_one_in_the_config_does(repo):
    assert brief(judged(repo, {"a.md": COLOUR}, {"cspell.json": WORD}), "level") == [("drift",)]


def test_a_comment_in_place_of_a_baseline_entry(repo):
    repo.write(ON | {"a.md": DASH}).driftgate("baseline")
    assert judged(repo, {}, {"a.md": ignored(), ".driftgate-baseline.json": None}) == []


def test_the_command_line_can_switch_the_check_on(repo):
    assert len(judged(repo, {CONFIG: ""}, {"a.md": ignored()}, "--extend-select", "text.ascii")) == 1


def test_a_reason_in_a_memory_file_is_withheld(repo):
    [finding] = judged(repo, {}, {"MEMORY.md": ignored(reason="hunter2")})
    assert "hunter2" not in str(finding)
