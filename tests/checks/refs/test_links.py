import pytest

from tests.support import brief

GUIDE = "# Guide\n## Set up & run\n## `make` \U0001f680\n## Tests\n## Tests\n<a id='faq'></a>\n\n```\n## Fenced\n```\n"


def findings_for(repo, text, name="AGENTS.md"):
    repo.write({"docs/guide.md": GUIDE, "docs/a b.md": "", "src/a.py": "", ".gitignore": "local/", name: text})
    return repo.findings("refs.link")


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("[a](docs/gone.md)", "docs/gone.md"),
        ("![a](img/logo.png 'title')", "img/logo.png"),
        ("[a](mdc:src/b.py)", "src/b.py"),
        ("[a](docs/gone.md#tests)", "docs/gone.md"),
        ("[a][x] and [b][x]\n\n[x]: docs/gone.md", "docs/gone.md"),
        ("[a](docs/Guide.md)", "docs/Guide.md"),
        ("[a](docs/guide.md#install)", "docs/guide.md#install"),
        ("[a](docs/guide.md#fenced)", "docs/guide.md#fenced"),
        ("# Top part\n\n[a](#bottom-part)", "#bottom-part"),
    ],
)
def test_a_dead_link_blocks(repo, text, subject):
    [finding] = findings_for(repo, text)
    assert (finding["subject"], finding["confidence"]) == (subject, "high")
    assert finding["line"] == text.count("\n") + 1


@pytest.mark.parametrize(
    "text",
    [
        "[a](docs/guide.md) [b](/docs/) [c](docs/a%20b.md) [d](<docs/a b.md>) [e](src/a.py#L3-L5) [f](src/a.py:3)",
        "[a](docs/guide.md#set-up--run) [b](docs/guide.md#make-) [c](docs/guide.md#tests-1) [d](docs/guide.md#faq)",
        "[a](https://example.com/x.md) [b](mailto:a@example.com) [c](../../issues/3) [d](/pricing) [e](docs/guide)",
        "[a](url) [b](path/to/file.md) [c]({{link}}) [d](local/notes.md) [e](#) [f]()",
        "`[a](gone.md)`\n\n```\n[b](gone.md)\n```",
        "Contents of `docs/guide.md`:\n\n- [Tests](#tests)",
    ],
)
def test_quiet(repo, text):
    assert brief(findings_for(repo, text), "subject") == []


def test_a_link_from_the_root_is_advice_in_a_dot_folder(repo):
    text = "[a](../docs/guide.md) [b](docs/guide.md) [c](../guide.md)"
    findings = findings_for(repo, text, ".github/copilot-instructions.md")
    assert brief(findings, "subject", "confidence") == [("docs/guide.md", "medium"), ("../guide.md", "high")]


@pytest.mark.parametrize("target", ["../guide.md", "docs/guide.md"])
def test_a_link_is_judged_and_corrected_from_its_own_file(repo, target):
    [finding] = findings_for(repo, f"[guide]({target})", "pkg/AGENTS.md")
    assert (finding["confidence"], finding["remedy"].split()[:4]) == (
        "high",
        ["change", "it", "to", "../docs/guide.md"],
    )
    assert findings_for(repo, "[guide](../docs/guide.md)", "pkg/AGENTS.md") == []


def test_a_link_to_a_dangling_symlink_is_dead(repo):
    findings = findings_for(repo.link("docs/style.md", "lost.md"), "[a](docs/style.md)")
    assert brief(findings, "confidence", "evidence") == [
        ("high", "it is a symlink to docs/lost.md, which does not exist")
    ]


def test_a_link_that_climbs_starts_from_its_file_alone(repo):
    assert brief(findings_for(repo, "[a](../docs/guide.md)", "apps/site/AGENTS.md"), "subject") == [
        ("../docs/guide.md",)
    ]


def test_the_edit_for_a_rename_is_relative_and_keeps_the_anchor(repo):
    repo.commit({"docs/guide.md": GUIDE, "web/AGENTS.md": "[a](../docs/guide.md#tests)"})
    repo.commit({"docs/guide.md": None, "manual/user guide.md": GUIDE})
    assert repo.findings("refs.link")[0]["edits"][0]["replacement"] == ["[a](../manual/user%20guide.md#tests)"]


def test_the_hook_blocks_renaming_a_heading_that_is_linked_to(repo):
    repo.commit({"docs/guide.md": "## Tests\n", "AGENTS.md": "[a](docs/guide.md#tests)"})
    run = repo.stage({"docs/guide.md": "## Testing\n"}).hook("dead-references")
    assert "docs/guide.md has no heading or anchor #tests (the closest is #testing)" in run.out
