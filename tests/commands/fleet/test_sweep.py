import multiprocessing
import os
import subprocess
import sys

import pytest

from driftgate.commands.fleet_member import entry_for
from tests.commands.fleet.hosted import EDITED, OLD, outcomes
from tests.support import brief


def test_the_report_lists_what_a_member_silenced(fleet):
    config = """\
        ignore: [carried.modified]
        exclude: [vendor/]
        per-file-ignores: {CLAUDE.md: [imports]}
        """
    agents = "[a](a.md) <!-- driftgate: ignore[refs.link] comes later -->\n"
    fleet.add("shop", {"lint.toml": EDITED, ".driftgate.yml": config, "CLAUDE.md": "@./gone.md\n", "AGENTS.md": agents})
    (entry,) = fleet.sweep("--ignore", "context")["repositories"]
    assert (entry["switched_off"], entry["excluded"]) == (["carried.modified"], ["vendor/"])
    assert sorted(brief(entry["report"]["suppressed"], "check", "suppressed_by")) == [
        ("carried.modified", "ignore"),
        ("imports.missing", "per-file-ignores"),
        ("refs.link", "inline"),
    ]
    rows = (fleet.reports / "shop/audit.md").read_text().partition("## Silenced by the repository\n\n")[2].splitlines()
    assert rows[:2] == ["- Switched off in its config: `carried.modified`", "- Excluded in its config: `vendor/`"]
    assert [row.rpartition(", by ")[2] for row in rows[2:]] == [
        "inline: comes later",
        "per-file-ignores: CLAUDE.md",
        "ignore",
    ]


def test_a_member_cannot_choose_another_hub(fleet):
    fleet.add("shop", {"lint.toml": EDITED, ".driftgate.yml": "hub: .\n"})
    (entry,) = fleet.sweep("--no-reports")["repositories"]
    assert brief(entry["report"]["findings"], "check", "diff") == [
        ("carried.modified", "@@ -1 +1 @@\n-edited\n+strict = true")
    ]
    assert not fleet.reports.exists()


def test_a_miss_that_three_share_is_one_question(fleet):
    for name in "a", "b":
        fleet.add(name, {"lint.toml": OLD})
    fleet.add("tidy")
    assert fleet.sweep()["questions"] == []
    fleet.add("c", {"lint.toml": OLD})
    assert brief(fleet.sweep()["questions"], "check", "path", "of", "repositories") == [
        ("carried.stale", "lint.toml", 4, ["a", "b", "c"])
    ]
    assert fleet.run("--format", "markdown").out.count("3 of 4 share carried.stale lint.toml") == 1


def test_the_hub_is_not_held_to_what_only_members_carry(fleet):
    trees = [{"source": "skills", "target": "copied"}]
    fleet.hub.commit({"skills/a.txt": "a\n", "spec/files.json": {"trees": trees}})
    fleet.hub.git("remote", "add", "origin", f"{fleet.server.url}/acme/standards.git")
    fleet.register("standards")
    fleet.add("shop")
    for words in [], ["--checkouts", fleet.folder / "acme"], ["--hub", f"{fleet.server.url}/acme/standards"]:
        assert fleet.outcomes("--select", "carried.missing", *words) == {"shop": ["carried.missing"], "standards": []}


@pytest.fixture
def start_method():
    before = multiprocessing.get_start_method(allow_none=True)
    yield lambda method: multiprocessing.set_start_method(method, force=True)
    multiprocessing.set_start_method(before, force=True)


def test_spawned_workers_give_the_same_sweep(fleet, start_method):
    fleet.add("blog", {"lint.toml": OLD})
    fleet.add("shop")
    usual = fleet.sweep()
    start_method("spawn")
    assert fleet.sweep() == usual
    assert outcomes(usual) == {"blog": ["carried.stale"], "shop": []}


@pytest.mark.skipif(sys.platform != "linux", reason="the patch reaches workers through fork")
def test_a_killed_worker_costs_only_its_own_repository(fleet, monkeypatch, start_method):
    for name in "abcde":
        fleet.add(name)

    def dying(member, *rest):
        return os._exit(9) if member.name == "b" else entry_for(member, *rest)

    monkeypatch.setattr("driftgate.commands.fleet.entry_for", dying)
    start_method("fork")
    killed = "its audit was killed, perhaps for lack of memory"
    assert fleet.outcomes() == {"a": [], "b": killed, "c": [], "d": [], "e": []}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_progress_is_shown_on_a_terminal_alone(fleet):
    fleet.add("blog")
    fleet.add("shop")
    screen, terminal = os.openpty()
    command = [sys.executable, "-m", "driftgate", "fleet", "--cache", fleet.cache]
    done = subprocess.run(command, cwd=fleet.hub, stdout=subprocess.PIPE, stderr=terminal, text=True, check=True)
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert shown == f"\r[{' ' * 30}] 0/2\r[{'#' * 15:30}] 1/2\r{' ' * 36}\r"
    assert fleet.run() == (0, done.stdout, "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--shard", "3/2"], "`--shard` takes I/N with I from 1 to N, such as 2/4, not 3/2"),
        (["--checkouts", "nowhere"], "nowhere: no such folder"),
        (["--issues"], "`--issues` needs a token in GITHUB_TOKEN"),
        ([], ". has no registry/repos.yml or .json that lists members; run this in a hub, or pass --hub"),
    ],
)
def test_a_sweep_that_cannot_be_made_is_one_error(fleet, monkeypatch, words, message):
    monkeypatch.delenv("GITHUB_TOKEN")
    assert fleet.run(*words) == (2, "", f"driftgate: error: {message}\n")
