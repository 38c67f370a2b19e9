import pytest

from tests.support import brief

RULE = "- Never push directly to the main branch.\n"
OTHER = "- Sign every commit with your own key.\n"
MANY = "".join(f"- Keep {word} out of public headers.\n" for word in ("macros", "globals", "casts", "locks", "tabs"))
CONSTITUTION = ".specify/memory/constitution.md"


def duplicates(repo, files):
    repo.commit(files)
    return repo.findings("rules.duplicate")


def deleted(findings):
    return [(e["path"], e["start_line"], e["end_line"]) for finding in findings for e in finding["edits"]]


def test_only_the_wrapped_copies_go_and_the_rule_between_them_stays(repo):
    nested = "## Git\n\n- Never push directly\n  to the **main** branch\n- Bump the widget version.\n" + OTHER
    findings = duplicates(repo, {"AGENTS.md": "## Git\n\n" + RULE + OTHER, "web/AGENTS.md": nested})
    assert brief(findings, "path", "line", "level", "confidence") == [("web/AGENTS.md", 3, "note", "high")]
    assert deleted(findings) == [("web/AGENTS.md", 3, 4), ("web/AGENTS.md", 6, 6)]
    assert repo.driftgate("audit", "--select", "rules.duplicate").status == 0


def test_a_symlink_is_one_source(repo):
    assert duplicates(repo.link("CLAUDE.md", "AGENTS.md"), {"AGENTS.md": MANY}) == []


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": MANY, "CLAUDE.md": "@AGENTS.md\n"},
        {"AGENTS.md": MANY, "CLAUDE.md": "<!-- Generated from AGENTS.md -->\n\n" + MANY},
        {"AGENTS.md": "Synced from `CLAUDE.md`.\n\n" + MANY, "CLAUDE.md": "A mirror of AGENTS.md.\n\n" + MANY},
        {"api/AGENTS.md": MANY, "web/AGENTS.md": MANY},
        {"AGENTS.md": RULE, "web/AGENTS.md": f"```\n{RULE}```\n"},
        {"AGENTS.md": RULE, "web/AGENTS.md": f"<!-- SPECKIT START -->\n{RULE}<!-- SPECKIT END -->\n"},
        {"AGENTS.md": RULE, "README.md": RULE},
        {"AGENTS.md": "- Never let core code import plugins.\n- Never let plugins code import core.\n"},
        {"AGENTS.md": "- Install packages with pnpm, not npm.\n- Install packages with npm, not pnpm.\n"},
        {"AGENTS.md": "- Indent new Go source files with tabs.\n- Indent new Go source files with spaces.\n"},
        {"AGENTS.md": "- Keep source lines under 80 columns.\n- Keep source lines under 100 columns.\n"},
        {"AGENTS.md": "## Fix\n\n1. Run the whole test suite.\n\n## Release\n\n1. Run the whole test suite.\n"},
        {"AGENTS.md": "Order:\n\n1. The explicit path argument\n\nOrder:\n\n1. The explicit path argument\n"},
        {"AGENTS.md": "- Branch name format: `a-1`\n- Worktree name format: `a-1` like branch\n"},
        {
            ".claude/rules/a.md": "---\npaths: a/**\n---\n" + RULE,
            ".claude/rules/b.md": "---\npaths: b/**\n---\n" + RULE,
        },
    ],
)
def test_what_is_no_duplicate(repo, files):
    assert duplicates(repo, files) == []


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "## Hotfixes\n\n" + MANY, "web/AGENTS.md": "".join(MANY.splitlines(True)[:3])},
        {"AGENTS.md": "- Run the linter before committing.\n- Always run the linter before each commit.\n"},
        {"AGENTS.md": "## Hotfixes\n\n" + RULE, "CLAUDE.md": "@AGENTS.md\n\n" + RULE},
    ],
)
def test_a_copy_that_may_be_needed_is_one_guess_without_edits(repo, files):
    assert brief(duplicates(repo, files), "confidence", "edits") == [("medium", [])]


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": RULE + OTHER, "CLAUDE.md": RULE + OTHER},
        {"AGENTS.md": MANY, "CLAUDE.md": MANY + RULE},
        {"CLAUDE.md": MANY, "GEMINI.md": MANY},
        {"AGENTS.md": MANY, ".cursorrules": MANY},
        {"AGENTS.md": RULE, CONSTITUTION: RULE},
        {"AGENTS.md": RULE, ".github/copilot-instructions.md": RULE},
        {".cursor/rules/a.mdc": "---\ndescription: A\n---\n" + MANY, ".cursor/rules/b.mdc": MANY},
        {"AGENTS.md": "## Hotfixes\n\n" + RULE, "web/AGENTS.md": RULE},
        {"AGENTS.md": "- Put new code in `src/`.\n", "web/AGENTS.md": "- Put new code in `src/`.\n"},
        {
            "AGENTS.md": "Tags are frozen. Never move them once pushed.\n",
            "a/AGENTS.md": "Never move them once pushed.\n",
        },
        {"AGENTS.md": f"# Guide\n\n## Git\n\n{RULE}\n## Summary\n\n{RULE}"},
        {"CLAUDE.md": RULE, ".claude/rules/git.md": RULE},
    ],
)
def test_a_copy_for_another_agent_or_a_reminder_counts_only_where_each_rule_has_one_home(repo, files):
    assert duplicates(repo, files) == []
    found = duplicates(repo, {".driftgate.yml": "extend-select: [rules.boundary]\n"})
    assert brief(found, "check") == [("rules.duplicate",)]


def test_the_repeats_of_one_file_are_one_finding(repo):
    sections = "".join(f"## Part {n}\n\n{line}\n" for n, line in enumerate(MANY.splitlines(True)[:3]))
    always = "---\nalwaysApply: true\n---\n## Headers\n\n"
    (finding,) = duplicates(repo, {".cursor/rules/a.mdc": always + MANY, ".cursorrules": sections})
    assert finding["path"] == ".cursorrules"
    assert finding["message"].endswith("and 2 more repeat .cursor/rules/a.mdc")


def test_a_repeat_inside_a_mirrored_file_is_reported_once(repo):
    files = dict.fromkeys(("AGENTS.md", "CLAUDE.md", "GEMINI.md"), MANY + RULE * 2)
    assert brief(duplicates(repo, files), "path", "line") == [("AGENTS.md", 7)]


def test_a_snapshot_of_the_project_keeps_its_instructions(repo):
    project = {"CLAUDE.md": MANY, "README.md": "Shop\n", "Makefile": "all:\n", "src/a.c": "int a;\n"}
    assert duplicates(repo, {**project, **{f"v1/{name}": text for name, text in project.items()}}) == []
    assert brief(duplicates(repo, {"src/CLAUDE.md": MANY}), "path") == [("src/CLAUDE.md",)]


def test_a_copy_beside_an_import_can_go(repo):
    findings = duplicates(repo, {"AGENTS.md": RULE, "CLAUDE.md": "@AGENTS.md\n\n" + RULE})
    assert deleted(findings) == [("CLAUDE.md", 3, 3)]


@pytest.mark.parametrize("text", [RULE + "  - Ask first.\n", RULE + "\n  ```\n  x\n  ```\n", "> " + RULE])
def test_no_edit_where_more_than_the_rule_would_go(repo, text):
    assert brief(duplicates(repo, {"AGENTS.md": RULE, "web/AGENTS.md": text}), "edits") == [([],)]


def test_near_copies_are_one_finding_that_shows_where_they_part(repo):
    (finding,) = duplicates(repo, {"AGENTS.md": MANY + RULE, "a/AGENTS.md": OTHER + MANY})
    assert finding["message"] == "a/AGENTS.md is a near-copy of AGENTS.md, and the two have parted"
    assert (
        finding["evidence"] == "5 of its 6 rules are the same; only a/AGENTS.md has line 1; only AGENTS.md has line 6"
    )
    assert brief(finding["related"], "path", "line") == [("AGENTS.md", 6), ("a/AGENTS.md", 1)]
    assert finding["edits"] == []


def test_an_unclosed_block_with_configured_markers_is_not_a_pass(repo):
    config = "context_file: web/AGENTS.md\ncontext_markers: {start: <!-- A -->, end: <!-- Z -->}\n"
    files = {".specify/extensions/agent-context/agent-context-config.yml": config, "AGENTS.md": RULE}
    findings = duplicates(repo, {**files, "web/AGENTS.md": "# Web\n<!-- A -->\n" + RULE})
    assert brief(findings, "level", "line", "remedy") == [("unverified", 2, "end the block with `<!-- Z -->`")]


def test_an_unreadable_file_does_not_stop_the_rest(repo):
    findings = duplicates(repo, {"AGENTS.md": RULE * 2, "web/AGENTS.md": b"\0\1"})
    assert brief(findings, "level", "path") == [("unverified", "web/AGENTS.md"), ("note", "AGENTS.md")]


def test_text_that_the_hub_wrote_is_left_to_the_hub(repo, hub):
    section = "## Git\n\n" + MANY
    files = [{"path": name, "fidelity": "verbatim", "reference": "AGENTS.md"} for name in ("AGENTS.md", "a/AGENTS.md")]
    hub.commit({"AGENTS.md": section, "spec/files.json": {"baseline": files}})
    repo.commit({"AGENTS.md": section, "a/AGENTS.md": section})
    assert len(repo.findings("rules.duplicate")) == 1
    assert repo.findings("rules.duplicate", "--hub", hub) == []


def test_accents_match_however_they_are_composed(repo):
    findings = duplicates(repo, {"AGENTS.md": "- Never cache caf\u00e9 menus.\n- Never cache cafe\u0301 menus.\n"})
    assert deleted(findings) == [("AGENTS.md", 2, 2)]
