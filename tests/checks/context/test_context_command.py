import json

import pytest

from driftgate.agents.session import machine_of
from tests.support import GitRepo, brief


def text(tokens, letter="x"):
    return letter * (tokens * 4 - 1) + "\n"


def context(repo, *words):
    run = repo.driftgate("context", "--format", "json", *words)
    assert run.status in (0, 1), run.err
    return json.loads(run.out)


def names(report, key="always"):
    return [item["name"] for item in report[key]]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """A folder that stands for the whole file system, and holds the repository."""
    for name in "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME":
        monkeypatch.delenv(name, raising=False)
    top = GitRepo(tmp_path.resolve(), init=False)
    for name, path in {"HOME": "home", "USERPROFILE": "home", "DRIFTGATE_SYSTEM_ROOT": ""}.items():
        monkeypatch.setenv(name, str(top.path / path))
    monkeypatch.setattr("driftgate.checks.context.command.machine_of", lambda _, *rest: machine_of("linux", *rest))
    return top


def test_claude_loads_in_order_with_imports(repo):
    repo.write(
        {
            "CLAUDE.md": "@a.md @README @alice\n",
            "README.md": "x",
            "a.md": "@b.md @CLAUDE.md\n",
            "b.md": "b\n",
            ".claude/CLAUDE.md": "dot\n",
            ".claude/rules/all.md": "---\nglobs: src/**\n---\nall\n",
            ".claude/rules/broken.md": "---\npaths:\n  - **/*.py\n---\nbroken\n",
            ".claude/rules/py.md": "---\npaths: ['src/*.py']\n---\n@../../c.md\n",
            "c.md": "c\n",
            "CLAUDE.local.md": "mine\n",
            "AGENTS.md": "other\n",
            "api/CLAUDE.md": "api\n",
        }
    )
    report = context(repo)
    assert brief(report["always"], "name", "hops") == [
        ("CLAUDE.md", 0),
        ("a.md", 1),
        ("b.md", 2),
        (".claude/CLAUDE.md", 0),
        (".claude/rules/all.md", 0),
        (".claude/rules/broken.md", 0),
        ("CLAUDE.local.md", 0),
        ("c.md", 0),
    ]
    assert brief(report["on_demand"], "name", "note") == [
        (".claude/rules/py.md", "for src/*.py"),
        ("api/CLAUDE.md", "when a file in api/ is read"),
    ]
    assert names(report, "not_loaded") == ["README", "AGENTS.md"]


def test_a_subfolder_is_the_working_directory_on_any_branch(repo):
    old = repo.commit({"CLAUDE.md": "root\n", "old/CLAUDE.md": "old\n", "web/CLAUDE.md": "web\n"})
    repo.git("rm", "-rq", "old")
    assert names(context(repo, "web")) == ["CLAUDE.md", "web/CLAUDE.md"]
    report = context(repo, "old", "--branch", old)
    assert (names(report), report["on_demand"]) == (["CLAUDE.md", "old/CLAUDE.md"], [])
    assert repo.driftgate("context", "nowhere", "--branch", old).err == "driftgate: error: nowhere: no such folder\n"


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_only_what_the_agent_keeps_is_counted(repo, encode):
    repo.write({"CLAUDE.md": encode("---\na: b\n---\n<!-- gone\ngone -->\n```\n<!-- k -->\n```\n")})
    assert context(repo)["tokens"] == 5
    assert context(repo, "--agent", "copilot")["tokens"] == 13


def test_claude_skips_excluded_oversized_empty_and_deep_files(repo):
    chain = {f"{hop}.md": f"@{hop + 1}.md\n" for hop in range(1, 6)}
    repo.write({**chain, "CLAUDE.md": "@big.md @1.md\n", "big.md": text(1024 * 1024 + 1)})
    repo.write({".claude/CLAUDE.md": "<!-- later -->\n", "old/CLAUDE.md": "old\n"})
    repo.write({".claude/settings.json": {"claudeMdExcludes": ["**/shop/old/**"]}})
    assert brief(context(repo)["not_loaded"], "name", "note") == [
        ("big.md", "over 4 MiB, so skipped whole"),
        ("5.md", "past the limit of 4 hops"),
        (".claude/CLAUDE.md", "empty"),
        ("old/CLAUDE.md", "excluded by claudeMdExcludes"),
    ]


def test_codex_takes_one_file_a_folder_under_one_budget(repo):
    config = 'project_doc_max_bytes = 16\nproject_doc_fallback_filenames = ["TEAM.md"]\n'
    repo.write({".codex/config.toml": config, "AGENTS.md": "no\n", "AGENTS.override.md": "1234567\n"})
    repo.write({"a/TEAM.md": "one\ntwo\nthree\n", "a/b/AGENTS.md": "lost\n", "a/b/c/AGENTS.md": "below\n"})
    report = context(repo, "a/b", "--agent", "codex")
    assert brief(report["always"], "name", "tokens", "cut_line") == [
        ("AGENTS.override.md", 2, None),
        ("a/TEAM.md", 2, 3),
    ]
    assert names(report, "not_loaded") == ["AGENTS.md", "a/b/AGENTS.md", "a/b/c/AGENTS.md"]


def test_gemini_adds_its_file_name_to_the_default_and_loads_a_repeat_again(repo):
    repo.write({".gemini/settings.json": {"context": {"fileName": "AGENTS.md"}}, "GEMINI.md": "g\n"})
    repo.write({"AGENTS.md": "@./a.md @./a.md\n", "a.md": "a\n", "api/AGENTS.md": "api\n"})
    report = context(repo, "--agent", "gemini")
    assert [names(report, key) for key in ("always", "on_demand", "not_loaded")] == [
        ["AGENTS.md", "a.md", "a.md", "GEMINI.md"],
        ["api/AGENTS.md"],
        [],
    ]


def test_cursor_has_four_modes(repo):
    heads = {"a": "globs: x\nalwaysApply: true", "b": "globs: **/*.ts, *.[ch]", "c": "description: Tests\nglobs:"}
    heads["d"] = "description: ''\nglobs: []\nalwaysApply: false"
    repo.write({f".cursor/rules/{name}.mdc": f"---\n{head}\n---\nabc\n" for name, head in heads.items()})
    report = context(repo, "--agent", "cursor")
    assert brief(report["always"], "name", "tokens") == [(".cursor/rules/a.mdc", 1)]
    assert [item["note"] for item in report["on_demand"]] == [
        "for **/*.ts, *.[ch]",
        "when the agent picks it by its description",
        "only when someone names it",
    ]


def test_cursor_reads_claude_md_as_it_reads_agents_md(repo):
    repo.write({"AGENTS.md": "a\n", "CLAUDE.md": "@b.md\n", "b.md": "b\n", ".claude/CLAUDE.md": "c\n"})
    report = context(repo.write({"api/CLAUDE.md": "api\n"}), "--agent", "cursor")
    assert (names(report), names(report, "on_demand")) == (["AGENTS.md", "CLAUDE.md"], ["api/CLAUDE.md"])


def test_copilot_drops_identical_copies(repo):
    repo.write({"AGENTS.md": "same\n", "CLAUDE.md": "same\n", "GEMINI.md": "other\n"})
    report = context(repo.write({"a/AGENTS.md": "inner\n", "b/AGENTS.md": "inner\n"}), "--agent", "copilot")
    assert (names(report), names(report, "on_demand")) == (["AGENTS.md", "GEMINI.md"], ["a/AGENTS.md", "b/AGENTS.md"])
    assert brief(report["not_loaded"], "name", "note") == [("CLAUDE.md", "identical to AGENTS.md, so dropped")]


def test_copilot_follows_apply_to(repo):
    for name, glob in ("all", "**"), ("py", "**/*.py"):
        repo.write({f".github/instructions/{name}.instructions.md": f'---\napplyTo: "{glob}"\n---\nx\n'})
    report = context(repo.write({".github/copilot-instructions.md": "x\n"}), "--agent", "copilot")
    assert names(report) == [".github/copilot-instructions.md", ".github/instructions/all.instructions.md"]
    assert names(report, "on_demand") == [".github/instructions/py.instructions.md"]


@pytest.mark.parametrize(
    ("tokens", "status", "code"), [(12000, "PASS", 0), (12001, "WARN", 0), (15000, "WARN", 0), (15001, "FAIL", 1)]
)
def test_thresholds(repo, tokens, status, code):
    run = repo.write({"CLAUDE.md": text(tokens)}).driftgate("context")
    assert run.status == code
    assert run.out.splitlines()[-1].startswith(f"{status}: about {tokens:,} tokens")


def test_the_budget_report(repo):
    repo.write({".driftgate.yml": "context: {warn-tokens: 500, fail-tokens: 2000}\n"})
    repo.write({"CLAUDE.md": "@a.md (~100 tokens)\n@b.md (~200 tokens)\n", "a.md": "abc\n" * 600, "b.md": text(240)})
    repo.write({".claude/rules/r.md": "**Token Budget:** ~1.5k tokens \n" + text(142)})
    report = context(repo)
    assert (report["status"], report["tokens"]) == ("WARN", 1000)
    assert [file["share"] for file in report["largest"]] == [0.6, 0.24, 0.15, 0.01]
    assert brief(report["declared"], "path", "declared", "actual") == [
        ("a.md", 100, 600),
        (".claude/rules/r.md", 1500, 150),
    ]
    assert [advice["path"] for advice in report["advice"]] == ["a.md"]
    assert brief(report["remedies"], "path", "saves") == [("a.md", 600), ("b.md", 240), (".claude/rules/r.md", 150)]
    assert "| 600 | 60% | a.md |" in repo.driftgate("context", "--format", "markdown").out


def test_bad_input_is_named(repo):
    repo.write({"CLAUDE.md": b"\0", ".claude/settings.json": "{"})
    report = context(repo)
    assert not report["complete"]
    assert [error["path"] for error in report["unreadable"]] == [".claude/settings.json", "CLAUDE.md"]
    run = repo.write({".driftgate.yml": "context: {warn-tokens: 9, fail-tokens: 5}\n"}).driftgate("context")
    assert (run.status, "`context.warn-tokens` (9)" in run.err) == (2, True)


def test_user_and_managed_files_load_only_when_asked(repo, machine):
    memory = "".join(c if c.isalnum() else "-" for c in repo.path.resolve().as_posix())
    machine.write(
        {
            "etc/claude-code/CLAUDE.md": "managed\n",
            "home/.claude/CLAUDE.md": "@~/notes.md\n",
            "home/notes.md": "notes\n",
            "home/.claude/rules/a.md": "rule\n",
            f"home/.claude/projects/{memory}/memory/MEMORY.md": "fact\n" * 201,
            "CLAUDE.md": "parent\n",
        }
    )
    repo.write({"CLAUDE.md": "project\n", "CLAUDE.local.md": "mine\n", ".gitignore": "CLAUDE.local.md\n"})

    def scopes(scope):
        return [item["scope"] for item in context(repo, "--scope", scope)["always"]]

    assert scopes("project") == ["project"]
    assert scopes("user") == ["managed", "user", "user", "user", "memory"]
    assert scopes("all") == ["managed", "user", "user", "user", "parent", "project", "local", "memory"]
    assert context(repo, "--scope", "user")["always"][-1]["cut_line"] == 201


def test_user_settings_choose_whether_agents_md_loads(repo, machine):
    options = {"options": {"instructionFiles": "claude-md-and-agents-md"}}
    machine.write({"home/.claude/settings.json": {"pluginConfigs": {"agents-md@builtin": options}}})
    repo.write({"CLAUDE.md": "c\n", "AGENTS.md": "a\n"})
    assert names(context(repo)) == ["CLAUDE.md"]
    assert names(context(repo, "--scope", "all")) == ["CLAUDE.md", "AGENTS.md"]


@pytest.mark.parametrize(
    ("agent", "name"),
    [("codex", ".codex/AGENTS.md"), ("gemini", ".gemini/GEMINI.md"), ("copilot", ".copilot/copilot-instructions.md")],
)
def test_other_agents_user_files(repo, machine, agent, name):
    machine.write({f"home/{name}": "mine\n", "home/.codex/AGENTS.override.md": ""})
    assert names(context(repo, "--agent", agent, "--scope", "user")) == [f"{machine.path.as_posix()}/home/{name}"]


def test_locations_on_each_system():
    def places(platform, **environment):
        found = machine_of(platform, environment, "/home/me")
        return found.claude, found.claude_managed

    assert places("linux") == ("/home/me/.claude", "/etc/claude-code")
    assert places("darwin", CLAUDE_CONFIG_DIR="/c") == ("/c", "/Library/Application Support/ClaudeCode")
    assert places("win32", USERPROFILE="C:\\Users\\me") == ("C:/Users/me/.claude", "C:/Program Files/ClaudeCode")
    assert machine_of("win32", {}, "").folders_above("D:/src/shop") == ["D:/", "D:/src"]
    assert machine_of("linux", {}, "").folders_above("/src/shop") == ["/", "/src"]
