import pytest

from tests.support import brief

KIB = "x" * 1023 + "\n"
RULES = "".join(f"- Rule number {number} of this project.\n" for number in range(20))
SCOPED = "---\nglobs: src/**\n---\nText\n"


def graded(repo, check):
    return brief(repo.findings(check), "path", "line", "level", "confidence")


def blocks(repo, files):
    """Whether the hook stops this commit, which is then made anyway."""
    run = repo.stage(files).hook("driftgate")
    assert run.status in (0, 1), run.err
    repo.commit()
    return run.status == 1 and "context." in run.out


def test_the_default_budget_is_reported_and_never_blocks(repo):
    assert not blocks(repo, {"CLAUDE.md": KIB * 50})
    assert graded(repo, "context.budget") == [("CLAUDE.md", None, "note", "high")]
    assert not blocks(repo, {"CLAUDE.md": KIB * 60})
    assert graded(repo, "context.budget") == [("CLAUDE.md", None, "drift", "medium")]


def test_a_chosen_budget_blocks_the_commit_that_crosses_it(repo):
    repo.commit({".driftgate.yml": "context: {fail-tokens: 600}\n", "CLAUDE.md": "@a.md\n", "a.md": KIB * 2})
    assert blocks(repo, {"a.md": KIB * 3})
    assert not blocks(repo, {"CLAUDE.md": "Hello @a.md\n"})


def test_size_advice_is_house_style(repo):
    repo.write({"CLAUDE.md": "line\n" * 201})
    assert repo.report()["findings"] == []
    assert graded(repo, "context.size") == [("CLAUDE.md", None, "note", "high")]


@pytest.mark.parametrize(
    ("sign", "confidence"),
    [
        ({}, "medium"),
        ({".codex/config.toml": ""}, "high"),
        ({".github/workflows/a.yml": "uses: openai/codex-action@v1\n"}, "high"),
        ({".github/workflows/a.yml": "model: GPT-5-Codex\n"}, "medium"),
    ],
)
def test_codex_shares_one_budget_down_each_chain(repo, sign, confidence):
    repo.write({"AGENTS.md": KIB * 30, "a/AGENTS.md": KIB * 3, "b/AGENTS.md": KIB * 2 + "\n\n", **sign})
    assert graded(repo, "context.truncated") == [("a/AGENTS.md", 3, "drift", confidence)]


def test_only_a_new_cut_blocks(repo):
    repo.commit({".codex/config.toml": "", "AGENTS.md": KIB * 20, "a/AGENTS.md": KIB * 5})
    assert blocks(repo, {"AGENTS.md": KIB * 33})
    assert not blocks(repo, {"AGENTS.md": KIB * 30})
    repo.write({".codex/config.toml": "project_doc_max_bytes = 65536\n"})
    assert repo.status("context.truncated") == "pass"


def test_a_cut_is_not_proven_while_the_limit_is_unknown(repo):
    repo.write({".codex/config.toml": 'project_doc_max_bytes = "65536"\n', "AGENTS.md": KIB * 33})
    assert graded(repo, "context.truncated") == [
        ("AGENTS.md", 33, "drift", "medium"),
        (".codex/config.toml", None, "unverified", "high"),
    ]


def test_claude_skips_a_file_over_4_mib(repo):
    repo.write({"CLAUDE.md": "@a.txt\n", "a.txt": KIB * 4097})
    assert graded(repo, "context.truncated") == [("a.txt", None, "drift", "high")]


@pytest.mark.parametrize(
    ("claude", "expected"),
    [
        ("@AGENTS.md\n", []),
        ("Read [the rules](AGENTS.md).\n", []),
        ("# For Claude\n" + RULES, []),
        ("Be brief.\n", ["high"]),
        (RULES.upper(), ["medium"]),
    ],
)
def test_shadowing(repo, claude, expected):
    repo.write({"AGENTS.md": "# For agents\n" + RULES, "CLAUDE.md": claude})
    assert [finding["confidence"] for finding in repo.findings("context.shadowed")] == expected


def test_a_link_shadows_only_the_files_below(repo):
    repo.write({"AGENTS.md": RULES, "api/AGENTS.md": "Use tabs.\n"}).link("CLAUDE.md", "AGENTS.md")
    assert graded(repo, "context.shadowed") == [("api/AGENTS.md", None, "drift", "medium")]


def test_the_commit_that_hides_a_file_is_blocked(repo):
    repo.commit({"AGENTS.md": RULES})
    assert blocks(repo, {"CLAUDE.md": RULES.upper()})
    assert not blocks(repo, {"CLAUDE.md": RULES.upper() + "More.\n"})
    assert blocks(repo, {"AGENTS.override.md": ""})


def test_copies_that_part_do_not_block(repo):
    repo.commit({"AGENTS.md": RULES, "CLAUDE.md": RULES})
    assert not blocks(repo, {"AGENTS.md": RULES.upper()})


@pytest.mark.parametrize(
    ("path", "text", "confidence", "remedy"),
    [
        (".cursor/rules/a.md", SCOPED, "high", "rename it to .cursor/rules/a.mdc"),
        (".cursor/rules/a.md", "Text\n", "medium", "rename it to .cursor/rules/a.mdc"),
        ("docs/.cursor/a.mdc", "Text\n", "high", "rename it to docs/.cursor/rules/a.mdc"),
        (".claude/rules/a.mdc", SCOPED, "high", "rename it to .claude/rules/a.md"),
        (".github/instructions/a.md", SCOPED, "high", "rename it to .github/instructions/a.instructions.md"),
        (".github/copilot_instructions.md", "Text\n", "high", "rename it to .github/copilot-instructions.md"),
        (".github/instructions/a.instructions.md", SCOPED, "high", "rename `globs` to `applyTo`"),
        (".cursor/rules/a.mdc", "Text\n", "medium", "add frontmatter with `globs` or `description`"),
        (
            ".claude/rules/a.md",
            "---\npaths: ['a/[b']\n---\n",
            "high",
            "close the bracket, or put a backslash before it",
        ),
    ],
)
def test_rules_that_never_load(repo, path, text, confidence, remedy):
    findings = repo.write({path: text}).findings("context.unloadable")
    assert brief(findings, "path", "confidence", "remedy") == [(path, confidence, remedy)]
    assert blocks(repo, {}) == (confidence == "high")


def test_sound_rules_and_their_neighbors_pass(repo):
    repo.write(
        {
            ".cursor/rules/README.md": "About\n",
            ".cursor/rules/manual.mdc": "---\nglobs:\nalwaysApply: false\n---\nSee detail.md\n",
            ".cursor/rules/detail.md": "Detail\n",
            ".claude/rules/a.md": "---\npaths: [\n  'app/[id]/*',\n  'a\\[b', '*.[ch]'\n] # [\n---\nText\n",
            ".github/ISSUE_TEMPLATE.md": "Text\n",
        }
    )
    assert repo.status("context.unloadable") == "pass"


def test_a_local_file_is_a_fault_once_git_tracks_it(repo):
    assert repo.write({"CLAUDE.local.md": "Mine\n"}).status("context.local") == "pass"
    assert blocks(repo, {})
    assert not blocks(repo, {"CLAUDE.local.md": "Still mine\n"})
    assert graded(repo, "context.local") == [("CLAUDE.local.md", None, "drift", "high")]


def test_test_data_may_be_faulty_on_purpose(repo):
    repo.commit({"parser_fixtures/CLAUDE.local.md": "Mine\n"})
    assert graded(repo, "context.local") == [("parser_fixtures/CLAUDE.local.md", None, "drift", "medium")]


def test_a_link_that_became_a_file(repo):
    repo.write({"AGENTS.md": RULES}).link("CLAUDE.md", "AGENTS.md").commit()
    assert repo.status("context.symlink") == "pass"
    assert blocks(repo.write({"CLAUDE.md": None}), {"CLAUDE.md": "AGENTS.md"})
    (finding,) = repo.findings("context")
    assert (finding["check"], finding["edits"][0]["replacement"]) == ("context.symlink", ["@AGENTS.md"])


def test_a_commit_to_settings_alone_can_block(repo):
    excluding = {".claude/settings.json": {"claudeMdExcludes": ["**/CLAUDE.md"]}}
    repo.commit({".driftgate.yml": "context: {fail-tokens: 600}\n", "CLAUDE.md": KIB * 3, **excluding})
    assert blocks(repo, {".claude/settings.json": None})
    repo.commit({"api/AGENTS.md": KIB * 2})
    assert blocks(repo, {"api/.codex/config.toml": "project_doc_max_bytes = 1024\n", ".codex/config.toml": ""})
