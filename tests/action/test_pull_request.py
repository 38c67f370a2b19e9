import re

import pytest

from tests.action.hosted import EDITED
from tests.support import brief

MERGE = "refs/pull/1/merge"


def files_of(checkout):
    return {path: path.read_bytes() for path in checkout.path.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("event", "ref", "fetch"),
    [
        ("pull_request", MERGE, ["--depth=1"]),
        ("pull_request", MERGE, ["--depth=1", "--filter=blob:none"]),
        ("pull_request", MERGE, ["--filter=blob:none"]),
        ("pull_request", MERGE, []),
        ("pull_request", "refs/pull/1/head", ["--depth=1"]),
        ("pull_request_target", "refs/heads/main", ["--depth=1"]),
        ("pull_request_target", "refs/heads/main", []),
    ],
)
def test_only_what_it_introduces_is_annotated_and_fails(hosted, action, github, event, ref, fetch):
    hosted.origin.commit({"lint.toml": EDITED})
    payload = hosted.pull_request({"style.toml": EDITED})
    checkout = hosted.checkout(ref, fetch)
    before = files_of(checkout)
    step = action(checkout, event, payload, ref)
    assert (step.status, step.annotated) == (1, [("error", "style.toml")])
    introduced, full = step.summary.split("# driftgate audit of acme/shop")
    assert introduced.startswith("# This change introduces 1 problem\n") and "style.toml" in introduced
    assert "lint.toml" not in introduced
    assert "## Drift (2)" in full
    assert brief(step.report["findings"], "path") == [("lint.toml",), ("style.toml",)]
    assert files_of(checkout) == before
    assert github.log == []


def test_the_summary_shows_what_it_introduces_and_folds_the_rest(hosted, action, snapshot):
    hosted.origin.commit(
        {"lint.toml": EDITED, "AGENTS.md": "Read `docs/a.md`.\n", "CLAUDE.md": "@AGENTS.md\n@docs/a.md\n"}
    )
    hosted.origin.commit({"docs/a.md": "Be brief.\n"})
    payload = hosted.pull_request({"docs/a.md": None, "docs/b.md": "Be brief.\n"})
    step = action(hosted.checkout(MERGE), "pull_request", payload, MERGE, args="--select refs.path,imports,carried")
    without_checks = re.sub(r"(?m)^\| `.*\n", "", step.summary)  # a row for each check that exists
    assert re.sub(r"\b[0-9a-f]{7}\b", "COMMIT", without_checks) == snapshot


def test_old_faults_do_not_fail_it(hosted, action, git_server):
    hosted.origin.commit({"lint.toml": EDITED})
    payload = hosted.pull_request({"lint.toml": EDITED.replace("\n", "\r\n")})  # the base's copy must be fetched
    step = action(hosted.checkout(MERGE), "pull_request", payload, MERGE)
    assert (step.status, step.annotated, step.outputs["drift"]) == (0, [], "1")
    assert step.summary.startswith("# This change introduces no problems\n")
    assert git_server.fetches == 4  # the refs, history, the base's content, the hub


def test_what_the_base_broke_after_the_event_is_not_held_against_it(hosted, action):
    payload = hosted.pull_request({"notes.txt": "third\n"}, then_on_main={"lint.toml": EDITED})
    step = action(hosted.checkout(MERGE), "pull_request", payload, MERGE)
    assert (step.status, step.annotated, step.outputs["drift"]) == (0, [], "1")


def test_nor_is_what_it_merged_in_from_the_base(hosted, action):
    payload = hosted.pull_request({"notes.txt": "third\n"}, then_on_main={"lint.toml": EDITED})
    payload["pull_request"]["head"]["sha"] = hosted.origin.git("rev-parse", MERGE)
    step = action(hosted.checkout(), "pull_request_target", payload)
    assert (step.status, step.annotated, step.outputs["drift"]) == (0, [], "1")


def test_a_rerun_after_the_merge_still_fails(hosted, action):
    payload = hosted.pull_request({"style.toml": EDITED})
    hosted.origin.git("merge", "--quiet", MERGE)
    step = action(hosted.checkout("refs/pull/1/head"), "pull_request", payload, MERGE)
    assert (step.status, step.annotated) == (1, [("error", "style.toml")])


def test_a_merge_queue(hosted, action):
    base = hosted.origin.commit({"lint.toml": EDITED})
    head = hosted.branch("gh-readonly-queue/main/pr-1", {"style.toml": EDITED})
    ref = "refs/heads/gh-readonly-queue/main/pr-1"
    step = action(hosted.checkout(ref), "merge_group", {"merge_group": {"head_sha": head, "base_sha": base}}, ref)
    assert (step.status, step.annotated) == (1, [("error", "style.toml")])


def test_a_fork_that_cannot_clone_the_hub_is_judged_by_the_lock(hosted, action, git_server):
    assert hosted.origin.driftgate("lock", "--hub", hosted.hub).status == 0
    hosted.origin.commit()
    git_server.tokens["acme/standards"] = "hub-secret"
    payload = hosted.pull_request({"style.toml": EDITED})
    step = action(hosted.checkout(MERGE), "pull_request", payload, MERGE, args="--offline")
    assert (step.status, step.annotated) == (1, [("error", "style.toml")])


def test_mode_issue_does_not_reach_the_issue(hosted, action, github):
    payload = hosted.pull_request({"style.toml": EDITED})
    step = action(hosted.checkout(), "pull_request_target", payload, mode="issue")
    assert (step.status, github.log) == (1, [])
    assert "::notice title=driftgate::The convergence issue was left alone: this run judges a change.\n" in step.log


def test_a_base_that_cannot_be_fetched_is_an_error(hosted, action, git_server):
    payload = hosted.pull_request({"style.toml": EDITED})
    git_server.tokens["acme/shop"] = "another"
    step = action(hosted.checkout(MERGE), "pull_request", payload, MERGE)
    assert (step.status, step.outputs) == (2, {})
    assert step.log.startswith("::error title=driftgate::the repository's history cannot be fetched: ")


@pytest.mark.parametrize("payload", [{}, [], {"pull_request": {"head": {"sha": "--help"}}}])
def test_an_event_without_commits_is_an_error(hosted, action, payload):
    step = action(hosted.checkout(), "pull_request", payload)
    message = "the event has no commit id in pull_request.head.sha, so the change cannot be judged"
    assert (step.status, step.log) == (2, f"::error title=driftgate::{message}\n")
