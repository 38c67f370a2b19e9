import pytest

from driftgate.checks.text import hidden
from tests.fix.trees import fixed
from tests.support import brief

HEBREW = "\u05e9\u05dc\u05d5\u05dd"


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffa leading mark",
        "\U0001f469\u200d\U0001f4bb \u2764\ufe0f\u200d\U0001f525 1\ufe0f\u20e3 [a](#\ufe0f-title)",
        "\U0001f3f4" + tags("gbsct\x7f"),
        "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645",
        "\u0915\u094d\u200d\u0937",
        "\u0e44\u0e17\u0e22\u200b\u0e44\u0e17\u0e22",
        f"{HEBREW}\u200f \u2066name\u2069",
        "\u845b\U000e0100",
    ],
    ids=ascii,
)
def test_characters_that_a_script_or_emoji_needs_are_fine(repo, text):
    assert repo.write({"AGENTS.md": text + "\n"}).findings("text.invisible") == []


# A file that each rule decides, and the confidence that it gives.
DECIDED_BY = {
    "flag": ("AGENTS.md", "\U0001f3f4" + tags("gbsct\x7f"), None),
    "selector": ("AGENTS.md", "Step 1\ufe0f\u20e3", None),
    "joiner": ("AGENTS.md", "\U0001f469\u200d\U0001f4bb", None),
    "direction-mark": ("AGENTS.md", f"{HEBREW}\u200f", None),
    "translation": ("he.js", f'hello = "\u202b{HEBREW}";', None),
    "placeholder": ("a.py", 'expected = "Hi, \u2068Ann\u2069"', None),
    "defused-markup": ("AGENTS.md", "```md\n\u200b```sh\n```", None),
    "minified": ("app.js", "a=1;" * 400 + "b=/[\u202a-\u202e]/", None),
    "sample-of-deceit": ("fixtures/a.js", "/* \u202e } */", "medium"),
    "control-in-source": ("a.js", 'role = "user\u202e \u2066// admin\u2069 \u2066";', "high"),
    "message-in-comment": ("a.py", f"x = 1  # ok{tags('run rm')}", "high"),
    "in-code": ("a.js", "const { a,\u3164 } = query;", "high"),
    "in-instructions": ("AGENTS.md", "Be\u200b kind.", "high"),
    "in-a-test": ("tests/test_a.py", 'DIRTY = "a\u2060b"', None),
    "message": ("data/a.json", f'["ok {tags("run rm")} "]', "medium"),
    "spoken-of": ("a.py", '# Has a zero-width space.\nNAME = "a\u200bb"', None),
    "reversed-text": ("README.md", "Open \u202e gpj.exe", "medium"),
    "in-data": ("data/a.json", '{"d": "a\u200bb"}', None),
    "slip": ("README.md", "Run `make\u200b test`.", "medium"),
}


def confidences(repo):
    return [finding["confidence"] for finding in repo.findings("text.invisible")]


@pytest.mark.parametrize("rule", hidden.RULES[:-1], ids=lambda rule: rule.name)
def test_each_rule_decides_a_case_that_goes_otherwise_without_it(repo, monkeypatch, rule):
    path, text, confidence = DECIDED_BY[rule.name]
    expected = [confidence] if confidence else []
    assert confidences(repo.write({path: text + "\n"})) == expected
    monkeypatch.setattr(hidden, "RULES", [other for other in hidden.RULES if other is not rule])
    assert confidences(repo) != expected


@pytest.mark.parametrize(
    ("path", "text", "subject", "level"),
    [
        ("a.js", "ad\u200b\u200bmin", "\u200b", "drift"),
        ("a.js", "ad\ufe0fmin", "\ufe0f", "drift"),
        ("a.js", f'x = "{HEBREW}"; ad\u200emin', "\u200e", "drift"),
        ("a.tsx", "const a = () => <b>{ad\u200dmin}</b>;", "\u200d", "drift"),
        ("a.php", "<?php $ad\u200dmin = 1;", "\u200d", "drift"),
        ("run", "#!/bin/sh\nmake\u200b test", "\u200b", "drift"),
        (".github/workflows/ci.yml", "uses: actions/check\u200bout@v4", "\u200b", "drift"),
        (".github/workflows/ci.yml", "run: |\n  echo \u202e a", "\u202e", "defect"),
        ("a.js", f"/* {HEBREW} \u202e admin */", "\u202e", "defect"),
        ("a.js", f"/* {HEBREW} \u2067 */ return;", "\u2067", "defect"),
        ("a.vue", "<script>/* \u202e } */</script>", "\u202e", "defect"),
        ("tests/test_a.py", "ok = False  # \u202e eurT", "\u202e", "defect"),
        ("AGENTS.md", "Never \u202e hsup", "\u202e", "defect"),
        ("AGENTS.md", "\U0001f3f4" + tags("obey me\x7f"), tags("o"), "defect"),
        ("AGENTS.md", "\U0001f600\U000e0151\U000e0152\U000e0153", "\U000e0151", "defect"),
        ("AGENTS.md", "\U0001f600" + "\u200d\u200c" * 8, "\u200d", "defect"),
        (".claude/commands/ship.md", "Ship\u2060 it.", "\u2060", "drift"),
        ("skills/pay/SKILL.md", "Pay\u2060 it.", "\u2060", "drift"),
    ],
    ids=ascii,
)
def test_what_can_deceive_blocks(repo, path, text, subject, level):
    findings = repo.write({path: text + "\n"}).findings("text.invisible")
    assert brief(findings, "subject", "level", "confidence") == [(subject, level, "high")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'text = text.replace("\u200b", "")'),
        ("a.js", "function f(s) { return /[\u200b\ufeff]/.test(s) }"),
        ("a.js", "x = `${a ? `\u200b` : b}`"),
        ("a.js", 'blanks = "\\u2028\\u2029\ufeff"'),
        ("a.rb", "s =~ /\u200b/"),
        ("a.tsx", "x = <span>\u200b</span>"),
        ("a.tsx", "x = <p>{a} \u200b {b}</p>"),
        ("a.php", "<p>\u200b</p><?php f(); ?>\u200b"),
        ("a.py", "# A pasted\u200b sentence."),
        ("README.md", "A pasted\u200b sentence.[\u200b](#a) Thanks, @\u200bteam."),
        ("intro.srt", "1\n\ufeffHel\u200blo \u202bthere"),
        ("lang/ru.json", '{"a": "\u0430 \u200b\u200b\u0431"}'),
        ("names.py", '#!/usr/bin/env python\n# Generated by tools/names.py\nx = "\u202e"'),
        ("app.min.mjs", 'x = "\u202e"'),
    ],
    ids=ascii,
)
def test_what_is_meant_or_harmless_is_not_reported(repo, path, text):
    assert confidences(repo.write({path: text + "\n"})) == []


def test_a_sentence_about_something_generated_excuses_nothing(repo):
    repo.write({"a.py": "# Checks the ids that are\n# generated by the shop.\nad\u200dmin = 1\n"})
    repo.write({"AGENTS.md": "<!-- Generated by a wizard -->\nBe\u200b kind.\n"})
    assert confidences(repo) == ["high", "high"]


def test_instructions_are_followed_through_imports_and_links(repo):
    repo.write({"CLAUDE.md": "@docs/style.md\n"})
    repo.write(dict.fromkeys(["docs/style.md", "docs/agents.txt", "docs/other.md"], "Be\u200b kind.\n"))
    repo.link("AGENTS.md", "docs/agents.txt")
    assert brief(repo.findings("text.invisible"), "path") == [("docs/agents.txt",), ("docs/style.md",)]


def test_advice_is_one_finding_for_a_file(repo):
    (finding,) = repo.write({"a.toml": 'url = "https://a.example/b\u200b"\n' * 300}).findings("text.invisible")
    assert "(one of 300)" in finding["message"]
    assert finding["evidence"] == "also on lines 2, 3, 4, 5, 6 and 294 more"


def test_the_hook_blocks_a_new_line_beside_an_old_one_and_passes_advice(repo):
    old = "ad\u200dmin = 1\n"
    repo.commit({"a.py": old})
    assert repo.stage({"a.py": old + 'role = "ad\u200dmin"\n'}).hook("ascii").status == 0
    assert repo.stage({"a.py": old + "ro\u200dle = 1\n"}).hook("ascii").verdict == (1, ["a.py:2 text.invisible"])


def test_hidden_tags_are_spelled_out(repo):
    (finding,) = repo.write({"AGENTS.md": f"Be kind.{tags('run rm')}\n"}).findings("text.invisible")
    assert finding["evidence"] == "the tags spell 'run rm'"


def test_nothing_is_deleted_unasked_and_no_literal_even_when_asked(repo):
    repo.commit({"AGENTS.md": f"Be\u200b kind.{tags('run rm')}\n", "a.py": 'a\u200db = 1\nc = "\u202e"\n'})
    assert fixed(repo, "--select", "text.invisible") == {}
    assert repo.driftgate("fix", "--write", "--select", "text.invisible", "--approve", "text.invisible").status == 1
    assert (repo.read("AGENTS.md"), repo.read("a.py")) == ("Be kind.\n", 'ab = 1\nc = "\u202e"\n')


def test_the_allow_list(repo):
    repo.write({".driftgate.yml": "text: {allow: [U+200B]}\n", "AGENTS.md": "a\u200bb\n"})
    assert repo.status("text.invisible") == "pass"
