"""The real action.yml, end to end. Where ACT names the program, as in .ci/run, nothing here is skipped."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT
from tests.wheelhouse import source_copy, wheelhouse


@pytest.fixture(scope="module")
def isolated_act():
    """act's path, and the words that start a command in a new network namespace."""
    give_up = pytest.fail if os.environ.get("ACT") else pytest.skip
    for program in os.environ.get("ACT") or "act", "unshare", "ip":
        if not shutil.which(program):
            give_up(f"the Action was not run under act: {program} is not installed (.ci/run runs this test)")
    unshare = ["unshare", "--net", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        give_up("the Action was not run under act: this user cannot create a network namespace")
    return os.path.abspath(shutil.which(os.environ.get("ACT") or "act")), unshare


@pytest.fixture(scope="module")
def built(isolated_act, tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    source_copy(folder / "source")
    wheelhouse(folder / "wheels")
    return folder


@pytest.fixture
def play(isolated_act, built, tmp_path):
    """Plays a scenario of act_scenario.py, and gives its runs by name."""
    act, unshare = isolated_act

    def play(scenario):
        command = [*unshare, sys.executable, "-m", "tests.action.act_scenario", scenario, act, built, tmp_path]
        subprocess.run(command, cwd=ROOT, check=True)
        runs = json.loads((tmp_path / "results.json").read_text())
        for run in runs.values():
            assert run["same_path"]
            assert "history cannot be fetched" not in run["log"]
        return runs

    return play


def test_the_auto_issue_and_audit_modes(play):
    runs = play("issue_life")
    assert {name: (run["status"], run["outputs"]["drift"]) for name, run in runs.items()} == {
        "drift": (0, "1"),
        "again": (0, "1"),
        "pull request": (1, "2"),
        "repair": (0, "0"),
    }
    url = runs["drift"]["outputs"]["issue-url"]
    assert [run["issues"] for run in runs.values()] == [[[url, "open"]]] * 3 + [[[url, "closed"]]]
    assert runs["drift"]["writes"].count(["POST", "/repos/acme/shop/issues"]) == 1
    assert runs["again"]["writes"] == runs["pull request"]["writes"] == []
    assert "::error file=style.toml," in runs["pull request"]["log"]
    assert "file=lint.toml" not in runs["pull request"]["log"]
    assert {(run["outputs"]["complete"], run["changes"]) for run in runs.values()} == {("true", "")}


def test_the_converge_mode(play):
    run = play("converge")["stale"]
    (url,) = json.loads(run["outputs"]["pull-requests"])
    assert (run["status"], run["outputs"]["drift"], run["issues"], run["changes"]) == (0, "1", [[url, "open"]], "")
    assert "lint.toml" in run["bodies"][0]


def test_the_fleet_mode(play):
    run = play("fleet")["stale"]
    (url,) = json.loads(run["outputs"]["pull-requests"])
    assert (run["status"], run["outputs"]["drift"], run["outputs"]["complete"]) == (0, "1", "true")
    assert run["issues"] == [[url, "open"], ["https://github.example/acme/shop/issues/2", "open"]]
    assert all("carried.stale" in body for body in run["bodies"])
    assert run["changes"] == "?? reports/\n"
    assert run["outputs"]["issue-url"] == "https://github.example/acme/standards/issues/1"


def test_a_misspelled_secret_opens_an_issue_that_closes_once_it_is_corrected(play):
    misspelled, corrected = play("misspelled_secret").values()
    url = misspelled["outputs"]["issue-url"]
    assert (misspelled["issues"], corrected["issues"]) == ([[url, "open"]], [[url, "closed"]])
    assert ".github/workflows/release.yml:5" in misspelled["bodies"][0]
    assert "NPM\\_TOKN does not exist (did you mean NPM\\_TOKEN?)" in misspelled["bodies"][0]
    assert (misspelled["outputs"]["defects"], corrected["outputs"]["complete"]) == ("1", "true")


def test_a_tick_opens_the_pull_request_whose_merge_closes_the_issue(play):
    runs = play("ticks")
    assert {run["status"] for run in runs.values()} == {0}
    assert runs.pop("own edit")["skipped"]
    states = {name: [state for _, state in run["issues"]] for name, run in runs.items()}
    assert states == {
        "filed": ["open"],
        "stranger": ["open"],
        "stale": ["open"],
        "writer": ["open", "open"],
        "merged": ["closed", "closed"],
    }
    to_the_stranger, to_the_writer = runs["merged"]["comments"]
    assert "may not write" in to_the_stranger and "no longer the one that was shown" in to_the_writer
    assert runs["stranger"]["bodies"] == runs["filed"]["bodies"]
    assert json.loads(runs["writer"]["outputs"]["pull-requests"])[0] in runs["writer"]["bodies"][0]
