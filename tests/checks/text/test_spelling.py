import pytest

from tests.support import brief


def subjects(repo, files):
    return [finding["subject"] for finding in repo.write(files).findings("text.spelling")]


def test_inflections_keep_their_case_in_the_edit(repo):
    findings = repo.write({"a.md": "Colours fade.\n\nALL COLOURED\n\nIt is tokenising.\n"}).findings("text.spelling")
    edits = [finding["edits"][0]["replacement"] for finding in findings]
    assert edits == [["Colors fade."], ["ALL COLORED"], ["It is tokenizing."]]


def test_british_is_selectable_and_leaves_what_is_right_there(repo):
    text = "The gray color: check the program, tire, meter and dialog; license and organize it.\n"
    assert subjects(repo, {".driftgate.yml": "text: {locale: en-GB}\n", "a.md": text}) == ["gray", "color"]


def test_words_that_are_right_in_american_too(repo):
    assert subjects(repo, {"a.md": "Chocolatey analyses the dialogue; prev acknowledgements advertise.\n"}) == []


def test_rare_words_that_only_look_like_variants(repo):
    files = {".driftgate.yml": "text: {locale: en-GB}\n", "a.md": "the borg, penne, stele and forb\n"}
    assert subjects(repo, files) == []


@pytest.mark.parametrize(
    "text",
    [
        "Call `colour` or task.cancelled() or set_colour or colourMap or --colour.",
        "See https://example.com/colour, docs/colour.md and [this](colour).",
        "```\nthe colour\n```\n\n    the colour",
        "<Tab>\n  ```\n  a\n\n  the colour\n  ```\n</Tab>",
        'Use <code>the colour</code> and <a title="the colour here">this</a>.',
        'The state is "cancelled".',
        "[colour]\n\n[colour]: https://example.com",
        "Labour Party members met at Sydney Harbour.",
        "## The Labour Party",
        "---\ncolour: grey\n---",
    ],
)
def test_markdown_that_is_not_ours_to_respell(repo, text):
    assert subjects(repo, {"a.md": text + "\n"}) == []


@pytest.mark.parametrize(
    "text",
    [
        "## Default Behaviour",
        "A **behaviour**, and [its](x) end.",
        "[the behaviour](x)",
        "| a |\n|---|\n| Behaviour of it |",
        "<!-- the behaviour -->",
        "<p>The behaviour</p>",
        "---\ndescription: the behaviour\n---",
        "\u00e9\u2014behaviour-driven",
    ],
    ids=ascii,
)
def test_markdown_prose(repo, text):
    assert [word.lower() for word in subjects(repo, {"a.md": text + "\n"})] == ["behaviour"]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", 'colour = "# a colour"  # a flavour'),
        ("a.py", 'x = f(\n    """a colour"""\n)\ndef f():\n    r"""A flavour.\n\n    >>> a colour\n    """'),
        ("a.py", 'def f(colour):\n    """Args:\n        colour: a flavour\n    :param colour: it\n    """'),
        ("a.py", "# x = mix(a, colour)\n# is CANCELLED by a flavour"),
        ("a.ts", "x = /[/*]/; y = `\n// a colour\n`; /* a flavour */"),
        ("a.js", "/**\n * @param {string} colour a flavour\n * @example\n * a colour\n */"),
        ("a.rs", 'fn f<\'a>() { r#"\n// a colour"#; }\n/// ```\n/// a colour\n/// ```\n/// a flavour'),
        ("a.go", "// Initialise sets a flavour.\nfunc Initialise() {}"),
        ("a.cs", 'var s = @"c:\\"; /// <summary>A flavour of <c>a colour</c></summary>'),
        ("run", "#!/bin/sh\ncat <<EOF\n# a colour\nEOF\necho $# a colour # a flavour"),
        ("a.yml", "a: |\n  # a colour\nb: it's a colour # a flavour\nc: 'x # a colour'"),
        ("a.sql", "select '-- a colour' -- a flavour"),
        ("a.html", '<style>a { b: grey; }</style><p class="a colour b">A flavour</p>'),
        ("a.rst", "Run::\n\n    a colour\n\nA flavour of ``a colour``."),
    ],
)
def test_only_comments_and_docstrings_are_read_in_code(repo, name, source):
    assert subjects(repo, {name: source + "\n"}) == ["flavour"]


def test_license_texts_are_left_alone(repo):
    text = "This licence is yours.\n"
    files = dict.fromkeys(["LICENSE.md", "LICENSES/EUPL.txt", "FONT-LICENSE.txt", "docs/license-keys.md"], text)
    assert brief(repo.write(files).findings("text.spelling"), "path") == [("docs/license-keys.md",)]


def test_accepted_words_and_ignored_paths(repo):
    files = {
        ".driftgate.yml": "text: {words: [Labour]}\n",
        "cspell.json": """{ // ours
            "words": ["Colour"], "ignoreWords": ["grey"], "ignorePaths": ["old/**", "*.{rst,txt}"],
            "dictionaries": ["own"], "dictionaryDefinitions": [{"name": "own", "path": "./own.dic"}],}""",
        "own.dic": "armour\n",
        "sub/cspell.config.yaml": "words: [flavour]\n",
        "a.md": "<!-- cspell:ignore honour -->\n\nthe labour, colour, grey, armour, honour and flavour\n",
        **dict.fromkeys(["old/a.md", "notes.txt", "sub/a.md"], "the flavour\n"),
    }
    assert brief(repo.write(files).findings("text.spelling"), "path", "subject") == [("a.md", "flavour")]


def test_broken_cspell_settings_are_one_unverified_finding(repo):
    repo.write({"cspell.json": "{\n", "a.md": "a colour\n", "b.md": "a colour\n"})
    assert brief(repo.findings("text.spelling"), "path", "level") == [("cspell.json", "unverified")]


def test_the_hook_catches_a_word_taken_out_of_cspell(repo):
    repo.commit({"cspell.json": {"words": ["colour"]}, "a.md": "a colour and a flavour\n"})
    run = repo.stage({"cspell.json": {"words": []}}).hook("spelling")
    assert (run.status, "change it to color" in run.out, "change it to flavor" in run.out) == (1, True, False)


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.md", "Write *color* (not colour), and the US form (not behaviour).\n", []),
        ("a.md", "Both colour and `color` are read.\n", []),
        ("a.md", "It blocks on failure or cancelled.\n", []),
        (".github/workflows/ci.yml", "# A run is never cancelled, whatever its colour.\n", ["colour"]),
        ("a.md", "The order is not cancelled.\nA color.\nA colour.\n", ["cancelled", "colour"]),
        ("a.py", "color = 1  # the colour of it\n", ["colour"]),
    ],
)
def test_a_word_that_is_only_mentioned(repo, path, text, expected):
    assert subjects(repo, {path: text}) == expected


def test_a_verbatim_copy_is_the_hubs_to_respell(repo, hub):
    manifest = "baseline: [{path: a.md, sections: [{name: Rules, fidelity: verbatim}]}]"
    carried = "## Rules\n\nMind the colour.\n\n"
    hub.commit({"spec/files.yml": manifest, "a.md": carried})
    repo.commit({"a.md": carried + "## Own\n\nOur flavour.\n"})

    def misspelled(tree):
        return [finding["subject"] for finding in tree.findings("text.spelling", "--hub", hub)]

    assert (misspelled(repo), misspelled(hub)) == (["flavour"], ["colour"])
    hub.commit({"a.md": carried.replace("colour", "color")})
    assert misspelled(repo) == ["flavour"]
    repo.write({"a.md": carried.replace("Mind", "Skip")})
    assert misspelled(repo) == ["colour"]


def test_an_underscore_is_emphasis_only_in_markdown(repo):
    assert subjects(repo, {"a.md": "A _colour_ fades.\n", "a.py": "# A _flavour_ fades.\n"}) == ["colour"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Set the size/colour of centred/stretched boxes.", [("colour", "high"), ("centred", "high")]),
        ("See src/colour, shades/grey, /colour/x, colour/ and a/colour.rs now.", []),
        ("Clone acme/colour from https://example.com/acme/colour now.", []),
        ("Run pip install numpy colour-science now.", []),
        ("Run pip install shop to see the colour.", [("colour", "high")]),
        ("It builds on colour-science.", [("colour", "medium")]),
        ("See themes/grey for more.", [("grey", "medium")]),
        ("It builds on flavour-kit.", []),
    ],
)
def test_joined_words_are_told_from_paths_and_packages(repo, text, expected):
    repo.write({"a.md": text + "\n", "shades/a.py": "", "package.json": {"dependencies": {"flavour-kit": "1"}}})
    assert brief(repo.findings("text.spelling"), "subject", "confidence") == expected


def test_test_data_and_lists_are_not_read(repo):
    assert subjects(repo, {"tests/fixtures/a.md": "The colour is nice.\n", "tools.txt": "colour\n"}) == []
