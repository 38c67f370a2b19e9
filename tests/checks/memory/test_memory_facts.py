import json

import pytest

from driftgate.reports import FORMATS
from tests.fake_github.runs import add_run
from tests.support import GitRepo, brief, call, cli_main

SECRET = "hunter2-made-up"


def memory(repo, *words):
    return json.loads(repo.driftgate("memory", "--format", "json", *words).out)


def judged(repo, *words):
    return brief(memory(repo, *words)["claims"], "recorded", "status", "current")


def test_the_report(repo):
    notes = "# Memory\n- Version: 1.3.2\n- Branch: main\n- Install path: /opt/shop\n- Fixed in commit 1a2b3c4\n"
    repo.commit({"VERSION": "1.4.0\n", "MEMORY.md": notes, "CLAUDE.md": "- Install path: `/usr/local/shop`\n"})
    run = repo.driftgate("memory", "--format", "markdown")
    lines = run.out.replace("\\.", ".").splitlines()
    assert run.status == 1
    assert [line for line in lines if line.startswith(("#", "- ")) or "md:" in line] == [
        "# Memory Audit Report",
        "## Stale Facts (1)",
        "| Version | MEMORY.md:2 | 1.3.2 | 1.4.0 (VERSION:1) | STALE |",
        "## Contradictions (1)",
        "| Install path | MEMORY.md:4 | /opt/shop | /usr/local/shop (CLAUDE.md:1) "
        "| change it to /usr/local/shop: CLAUDE.md is authoritative |",
        "## Unverifiable Claims (1)",
        "| Commit | MEMORY.md:5 | 1a2b3c4 | this clone does not hold it; it may have been squashed |",
        "## Summary",
        "- Total claims checked: 4",
        "- Fresh: 1 | Stale: 1 | Contradictions: 1 | Unverifiable: 1",
        "- Health: POOR",
    ]
    report = repo.report("--select", "memory")
    assert report["complete"]
    assert brief(report["findings"], "check", "line", "subject") == [
        ("memory.stale", 2, "1.3.2"),
        ("memory.contradiction", 4, "/opt/shop"),
    ]


@pytest.mark.parametrize(("stale", "health"), [(0, "GOOD"), (1, "FAIR"), (3, "FAIR"), (4, "POOR")])
def test_health(repo, stale, health):
    repo.commit({"VERSION": "1.4.0", "MEMORY.md": "- Version: 1.3.0\n" * stale + "- Version: 1.4.0\n" * (20 - stale)})
    assert memory(repo)["health"] == health


def test_with_no_checkable_claim_health_is_undefined(repo):
    repo.commit({"MEMORY.md": "- Version: 1.0.0\n"})
    assert (memory(repo)["health"], repo.status("memory.stale")) == (None, "n/a")


def test_an_ignored_file_is_read_in_a_working_tree_alone(repo):
    repo.commit({"VERSION": "1.4.0", ".gitignore": ".rdf/\n", ".rdf/memory/MEMORY.md": "Version: 1.3.0\n"})
    assert brief(repo.findings("memory")) == [("memory.stale", ".rdf/memory/MEMORY.md", 1, "1.3.0")]
    assert repo.findings("memory", "--branch", "HEAD") == repo.findings("memory", "--since", "HEAD") == []
    repo.write({".rdf/memory/MEMORY.md": "Version: 1.3.0 <!-- driftgate: ignore[memory] -->\n"})
    assert repo.findings("memory") == judged(repo) == []


def test_a_link_out_of_the_repository_is_not_followed(repo, tmp_path):
    (tmp_path / "MEMORY.md").write_text("Version: 1.3.0\n")
    repo.link(".claude/memory", tmp_path).commit({"VERSION": "1.4.0", ".gitignore": ".claude/\n"})
    assert memory(repo)["projects"][0]["files"] == []


def test_head_may_trail_by_commits_to_memory_alone(repo):
    head = repo.commit({"a.py": ""})[:7]
    repo.commit({"MEMORY.md": f"- HEAD: {head}\n"})
    assert judged(repo) == [(head, "fresh", head)]
    assert judged(repo.write({"b.py": ""}), "--branch", now := repo.commit()) == [(head, "stale", now[:7])]


def test_a_branch_or_head_blocks_no_commit_or_pull_request(repo):
    head = repo.commit({"a.py": ""})
    repo.commit({"MEMORY.md": f"- HEAD: {head}\n- Branch: main\n- CI: green\n"})
    repo.git("switch", "--quiet", "-c", "topic")
    assert repo.stage({"b.py": ""}).hook("driftgate") == (0, "", "")
    repo.commit()
    assert repo.findings("memory", "--since", "main") == []
    assert repo.hook("driftgate", "MEMORY.md").status == 0
    assert brief(repo.findings("memory"), "line", "level", "confidence") == [
        (1, "drift", "high"),
        (2, "drift", "medium"),
        (3, "unverified", "high"),
    ]


def test_a_commit_answers_for_the_version_that_it_outdates(repo):
    repo.commit({"VERSION": "1.3.0", "MEMORY.md": "Version: 1.3.0\n"})
    run = repo.stage({"VERSION": "1.4.0"}).hook("driftgate")
    assert run.status == 1
    assert "memory.stale Version is recorded as 1.3.0, but is 1.4.0" in run.out


def test_a_branch_is_unverifiable_where_none_is_checked_out(repo):
    repo.commit({"MEMORY.md": "- Branch: topic\n"})
    assert judged(repo) == [("topic", "stale", "main")]
    assert judged(repo, "--branch", "main") == [("topic", "unverifiable", None)]
    repo.git("switch", "--quiet", "--detach")
    assert judged(repo) == [("topic", "unverifiable", None)]


def test_a_shallow_clone_leaves_a_commit_unverified(repo, tmp_path):
    repo.commit({"MEMORY.md": f"Fixed in commit {repo.commit()[:8]}\n"})
    assert repo.status("memory.stale") == "pass"
    assert repo.clone(tmp_path / "shallow", "--depth=1").status("memory.stale") == "unverified"


@pytest.mark.parametrize(
    ("path", "test", "recorded", "expected"),
    [
        ("a.bats", "@test 'a' {\n} # @test\n", 12, ("fresh", "high")),
        ("a.bats", "@test 'a' {\n}\n", 13, ("stale", "high")),
        ("test_a.py", "def test_a(): pass\n", 13, ("stale", "medium")),
        ("test_a.py", "@mark.parametrize('a', A)\ndef test_a(a): pass\n", 40, ("unverifiable", None)),
    ],
)
def test_test_counts(repo, path, test, recorded, expected):
    repo.commit({f"tests/{path}": test * 10, "MEMORY.md": f"- Tests: {recorded}\n"})
    assert brief(memory(repo)["claims"], "status", "confidence") == [expected]


def test_phases_against_the_active_plan(repo):
    plan = "### Phase 1: A\n**Status:** complete\n### Phase 2: B\nStatus: in-progress\n### Phase 3: C\n"
    repo.commit({".rdf/active-plan": "docs/plan.md\n", "docs/plan.md": plan, "MEMORY.md": "Phases 1-3 complete\n"})
    assert [row[1:] for row in judged(repo)] == [
        ("fresh", "complete"),
        ("stale", "in-progress"),
        ("unverifiable", None),
    ]


def test_files_and_functions(repo):
    repo.commit({"c.py": "c\n"})
    notes = """\
        - Renamed `a.py` -> `b.py`
        - Renamed `z.py` -> `c.py`
        - Renamed `load_all` to `read_all`
        - Deleted `a.py`
        - Deleted `gone.py`
        - New functions: read_all(), write_all()
        - Removed `load_all()` function
        - [Topic](topic.md)
    """
    gone = repo.commit({"c.py": None, "a.py": "def read_all(): pass\ndef load_all(): pass\n", "MEMORY.md": notes})
    assert judged(repo) == [
        ("b.py", "stale", "still named a.py"),
        ("c.py", "stale", f"gone: deleted in {gone[:7]}"),
        ("read_all", "fresh", "read_all"),
        ("a.py", "stale", "still there"),
        ("gone.py", "fresh", "gone.py"),
        ("read_all", "fresh", "read_all"),
        ("write_all", "stale", "in no source file"),
        ("load_all", "stale", "still defined"),
        ("topic.md", "stale", "no such file"),
    ]


def test_the_version_of_a_shell_project_and_not_of_its_parts(repo):
    repo.commit(
        {"files/shop": '#!/bin/sh\nVER="2.0.1"\n', "MEMORY.md": "# M\nVersion: 2.0.0\n## Redis\nVersion: 7.2.1\n"}
    )
    assert judged(repo) == [("2.0.0", "stale", "2.0.1"), ("7.2.1", "unverifiable", None)]


def test_claude_md_may_be_the_one_that_is_behind(repo):
    files = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "- Version: 1.3.0\n- Database: Postgres\n", "VERSION": "1.4.0"}
    repo.commit({**files, "MEMORY.md": "- Version: 1.4.0\n- Database: PostgreSQL\n"})
    assert brief(repo.findings("memory"), "remedy") == [("correct AGENTS.md: the project's version is 1.4.0",)]


def test_a_folder_of_projects(tmp_path):
    library = GitRepo(tmp_path / "log_lib")
    library.commit({"VERSION": "2.1.0", "old.sh": "old\n"})
    gone = library.commit({"old.sh": None})
    GitRepo(tmp_path / "api").commit({"MEMORY.md": "- log_lib v2.0.0, see `../log_lib/old.sh`\n- Python 3.11\n"})
    GitRepo(tmp_path / "web").commit({"MEMORY.md": "- log_lib v2.1.0\n- Python 3.12\n"})
    GitRepo(tmp_path / "worn").commit({".driftgate.yml": "{"})
    report = json.loads(call(cli_main, "memory", "--format", "json", cwd=tmp_path).out)
    assert brief(report["claims"], "project", "status", "current") == [
        ("api", "contradiction", "v2.1.0"),
        ("api", "stale", f"gone: deleted in {gone[:7]}"),
        ("web", "fresh", "v2.1.0"),
        ("worn", "unverifiable", None),
    ]


@pytest.mark.parametrize(
    ("conclusions", "status"),
    [
        (["failure", "success"], "fresh"),
        (["success", "failure"], "stale"),
        ([None], "unverifiable"),
        ([], "unverifiable"),
    ],
)
def test_ci_is_read_when_live(repo, github, monkeypatch, conclusions, status):
    github.add_token("reader", actions="read")
    monkeypatch.setenv("GITHUB_TOKEN", "reader")
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/shop")
    repo.commit({"MEMORY.md": "Nothing yet\n"})
    assert (judged(repo, "--live"), github.log) == ([], [])
    commit = repo.commit({"MEMORY.md": "- All targets green\n"})
    for conclusion in conclusions:
        add_run(github.repo, "Test", commit, conclusion)
    assert (judged(repo), github.log) == ([("green", "unverifiable", None)], [])
    assert judged(repo, "--live")[0][1] == status
    in_audit = {"fresh": "pass", "stale": "fail", "unverifiable": "n/a"}
    assert repo.status("memory.stale", "--live") == in_audit[status]


@pytest.mark.parametrize("path", ["MEMORY.md", "notes.md"])
def test_no_check_repeats_a_line_of_a_memory_file(repo, path):
    rule = f"- Always use npm to install, with the password {SECRET}\n"
    notes = f"- Version: 1.3.0 ({SECRET})\n- See `src/old.py` \u2014 colour {SECRET}\n{rule}"
    repo.commit(
        {
            "VERSION": "1.4.0",
            "src/old.py": "old\n",
            path: notes,
            "CLAUDE.md": "@MEMORY.md\n\n- Always use pnpm to install\n",
        }
    )
    if path != "MEMORY.md":
        repo.link("MEMORY.md", path)
    repo.write({".driftgate.yml": "extend-select: [text.ascii, text.spelling]\n"})
    repo.stage({"src/old.py": None, "src/new.py": "old\n"})
    findings = repo.report()["findings"]
    checks = {f["check"] for f in findings if path in [place["path"] for place in (f, *f["related"])]}
    assert checks >= {"memory.stale", "refs.path", "text.ascii", "text.spelling", "rules.conflict"}
    runs = [repo.driftgate("audit", "--format", name) for name in FORMATS]
    runs += [repo.driftgate("memory", "--format", name) for name in ("text", "markdown", "json")]
    for run in *runs, repo.hook("driftgate"):
        assert run.status == 1, run.err
        assert SECRET not in run.out + run.err


def test_an_import_above_a_list_does_not_narrow_its_subject(repo):
    repo.write({"MEMORY.md": "- Version: 1.4.0\n", "CLAUDE.md": "@AGENTS.md\n\n- Version: 2.0.0\n"})
    assert [finding["subject"] for finding in repo.findings("memory.contradiction")] == ["1.4.0"]
    repo.write({"CLAUDE.md": "@acme/parser\n\n- Version: 2.0.0\n"})
    assert repo.findings("memory.contradiction") == []


def test_a_commit_to_an_import_of_claude_md_answers_for_a_contradiction(repo):
    repo.commit({"MEMORY.md": "- Port: 8080\n", "CLAUDE.md": "@docs/setup.md\n", "docs/setup.md": "- Port: 8080\n"})
    run = repo.stage({"docs/setup.md": "- Port: 9090\n"}).hook("driftgate")
    assert (run.status, "memory.contradiction" in run.out) == (1, True)
