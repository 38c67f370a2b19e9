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


def test_without_a_budget_one_agent_speaks_for_all(repo):
    repo.write({"CLAUDE.md": KIB * 50, ".github/copilot-instructions.md": "Be brief.\n"})
    assert brief(repo.findings("context.budget"), "path") == [("CLAUDE.md",)]
    repo.write({".driftgate.yml": "context: {warn-tokens: 12000}\n"})
    assert len(repo.findings("context.budget")) == 2


def test_a_chosen_budget_blocks_the_commit_that_crosses_it(repo):
    repo.commit({".driftgate.yml": "context: {fail-tokens: 600}\n", "CLAUDE.md": "@a.md\n", "a.md": KIB * 2})
    assert blocks(repo, {"a.md": KIB * 3})
    assert not blocks(repo, {"CLAUDE.md": "\n@a.md\n"})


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
def test_a_cut_is_proven_by_a_sign_of_codex(repo, sign, confidence):
    repo.write({"AGENTS.md": KIB * 33, "a/AGENTS.md": KIB, **sign})
    assert graded(repo, "context.truncated") == [("AGENTS.md", 33, "drift", confidence)]


def test_the_cuts_below_the_root_are_one_piece_of_advice_where_codex_is_used(repo):
    repo.write({"AGENTS.md": KIB * 30, "a/AGENTS.md": KIB * 3, "a/x/AGENTS.md": KIB, "c/AGENTS.md": KIB * 4})
    assert repo.write({"b/AGENTS.md": KIB * 2 + "\n\n"}).status("context.truncated") == "pass"
    (finding,) = repo.write({".codex/config.toml": ""}).findings("context.truncated")
    assert brief([finding], "path", "line", "confidence") == [("a/AGENTS.md", 3, "medium")]
    assert brief(finding["related"], "path", "line") == [("c/AGENTS.md", 3)]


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
        ("Read agents.md first.\n", []),
        (RULES.upper(), []),
    ],
)
def test_shadowing(repo, claude, expected):
    repo.write({"AGENTS.md": "# For agents\n" + RULES, "CLAUDE.md": claude})
    assert [finding["confidence"] for finding in repo.findings("context.shadowed")] == expected


@pytest.mark.parametrize(
    ("agents", "evidence"),
    [
        ("Rules for Claude Code.\n" + RULES.upper(), "this file opens by addressing Claude Code"),
        (RULES.upper() * 3, "what it loads instead has 679 characters, against 2,010 here"),
        ("# Guide\n\n" + RULES + "\n## Releases\n\nTag first.\n", 'its copy of this file lacks "Releases"'),
        ("# Guide\n\n" + RULES + "\n## Sandbox\n\nCodex has no network.\n", None),
    ],
)
def test_a_full_claude_md_needs_a_sign_that_something_is_lost(repo, agents, evidence):
    findings = repo.write({"AGENTS.md": agents, "CLAUDE.md": "# Guide\n\n" + RULES}).findings("context.shadowed")
    assert brief(findings, "confidence", "evidence") == ([("medium", evidence)] if evidence else [])


def test_an_empty_claude_md_is_a_stub_whatever_lies_above(repo):
    repo.write({"CLAUDE.md": RULES * 2, "web/CLAUDE.md": "", "web/AGENTS.md": RULES.upper()})
    assert graded(repo, "context.shadowed") == [("web/AGENTS.md", None, "drift", "high")]


def test_all_that_one_file_hides_is_one_finding(repo):
    nested = {f"{folder}/AGENTS.md": "Use tabs.\n" for folder in ("api", "api/v2", "web", "docs", ".codex")}
    (finding,) = repo.write({"AGENTS.md": RULES, "CLAUDE.md": "@AGENTS.md\n", **nested}).findings("context.shadowed")
    assert finding["message"].endswith("(likewise 2 more files)")
    assert [place["path"] for place in (finding, *finding["related"])] == [
        "api/AGENTS.md",
        "CLAUDE.md",
        "api/v2/AGENTS.md",
        "web/AGENTS.md",
    ]


@pytest.mark.parametrize(
    ("pointer", "count"),
    [
        ("Read the nearest AGENTS.md.", 0),
        ("Lee los AGENTS.md de\n`api/` y `web/`.", 0),
        ("See `*/AGENTS.md`.", 0),
        ("- `web/` has an AGENTS.md\n- `api/` is the server", 1),
    ],
)
def test_a_pointer_to_the_files_below(repo, pointer, count):
    repo.write({"CLAUDE.md": pointer, "api/AGENTS.md": "Use tabs.\n"})
    assert len(repo.findings("context.shadowed")) == count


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


def test_guesses_about_one_folder_are_one_finding(repo):
    repo.write({".cursor/rules/a.md": "A\n", ".cursor/rules/b.md": "B\n", ".cursor/rules/empty.md": ""})
    (finding,) = repo.findings("context.unloadable")
    assert brief(finding["related"], "path", "message") == [(".cursor/rules/b.md", "rename it to .cursor/rules/b.mdc")]


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"chat.instructionsFilesLocations": {".github": True}}, "pass"),
        ({"github.copilot.chat.codeGeneration.instructions": [{"file": ".github/a.instructions.md"}]}, "pass"),
        ({"chat.instructionsFilesLocations": {".github/instructions": True}}, "fail"),
    ],
)
def test_the_editor_can_load_more_files_for_copilot(repo, settings, status):
    repo.write({".github/a.instructions.md": "---\napplyTo: '**'\n---\nText\n", ".vscode/settings.json": settings})
    assert repo.status("context.unloadable") == status


def test_a_rule_that_another_file_names_needs_no_scope(repo):
    repo.write({".cursor/rules/a.mdc": "Text\n", "AGENTS.md": "Before a release, read `.cursor/rules/a.mdc`.\n"})
    assert repo.status("context.unloadable") == "pass"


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


@pytest.mark.parametrize("folder", ["parser_fixtures", "examples/api", ".claude/skills/react", "new-app-scaffold"])
def test_what_is_kept_for_another_place_may_be_faulty(repo, folder):
    files = {"CLAUDE.local.md": "Mine\n", "AGENTS.md": KIB * 40, ".cursor/rules/a.md": SCOPED}
    repo.commit(
        {"CLAUDE.md": "Be brief.\n", ".codex/config.toml": "", **{f"{folder}/{n}": t for n, t in files.items()}}
    )
    assert repo.findings("context") == []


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
