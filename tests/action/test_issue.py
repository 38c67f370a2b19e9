import pytest

from tests.action.hosted import CANONICAL, EDITED
from tests.fake_github import Reply

CREATE = ("POST", "/repos/acme/shop/issues")


def states(github):
    return [issue["state"] for issue in github.repo.issues]


def register(hosted, branch):
    hosted.hub.commit({"registry/repos.json": {"repos": [{"name": "shop", "groundTruthBranch": branch}]}})


@pytest.mark.parametrize(
    ("event", "payload", "mode"),
    [("schedule", {}, ""), ("workflow_dispatch", None, "auto"), ("workflow_dispatch", {}, ""), ("push", None, "issue")],
)
def test_drift_files_the_issue_and_the_run_passes(hosted, action, github, event, payload, mode):
    hosted.origin.commit({"lint.toml": EDITED})
    step = action(hosted.checkout(), event, payload, mode=mode)
    (issue,) = github.repo.issues
    assert (step.status, step.outputs["issue-url"]) == (0, issue["html_url"])
    assert "driftgate audit --branch main" in issue["body"]
    assert step.summary.endswith(f"[The convergence issue](<{issue['html_url']}>): created.\n")


def test_a_new_commit_with_the_same_findings_writes_nothing_and_the_repair_closes(hosted, action, github):
    hosted.origin.commit({"lint.toml": EDITED})
    assert action(hosted.checkout(), "schedule", fail_on="drift").status == 1
    writes = github.writes
    hosted.origin.commit({"notes.txt": "third\n"})
    action(hosted.checkout(), "schedule")
    assert (github.writes, states(github)) == (writes, ["open"])
    hosted.origin.commit(CANONICAL)
    action(hosted.checkout(), "schedule")
    assert states(github) == ["closed"]


def test_mode_audit_leaves_the_issue_to_others(hosted, action, github):
    hosted.origin.commit({"lint.toml": EDITED})
    step = action(hosted.checkout(), "schedule", mode="audit")
    assert (step.status, step.annotated, github.log) == (1, [("error", "lint.toml")], [])


@pytest.mark.parametrize(
    ("event", "runs_on", "checked_out"),
    [
        ("workflow_dispatch", "refs/heads/repair", "refs/heads/repair"),
        ("workflow_dispatch", "refs/tags/v1", "refs/tags/v1"),
        ("schedule", "refs/heads/main", "refs/heads/repair"),
    ],
)
def test_a_run_on_another_branch_does_not_close_it(hosted, action, github, event, runs_on, checked_out):
    hosted.origin.commit({"lint.toml": EDITED})
    action(hosted.checkout(), "schedule")
    writes = github.writes
    hosted.origin.git("tag", "v1", hosted.branch("repair", CANONICAL))
    step = action(hosted.checkout(checked_out), event, ref=runs_on)
    assert (step.status, github.writes, "issue-url" in step.outputs) == (0, writes, False)
    assert "The convergence issue was left alone: only a run on main that audits main keeps it" in step.log


def test_a_schedule_audits_the_ground_truth_that_the_hub_names(hosted, action, github):
    register(hosted, "stable")
    commit = hosted.branch("stable", {"lint.toml": EDITED})
    step = action(hosted.checkout(), "schedule")
    assert (step.report["stamp"]["ref"], step.report["stamp"]["commit"], states(github)) == ("stable", commit, ["open"])


def test_a_ground_truth_that_does_not_exist_is_an_error(hosted, action, github):
    register(hosted, "stable")
    step = action(hosted.checkout(), "schedule")
    assert (step.status, github.log) == (2, [])
    assert "the hub's registry gives stable as the ground-truth branch, and there is none" in step.log


def test_a_workflow_can_name_the_branch(hosted, action, github):
    hosted.branch("stable", {"lint.toml": EDITED})
    action(hosted.checkout(), "schedule", args="--branch stable")
    assert states(github) == ["open"]


def test_outputs_and_summary_survive_a_refusal(hosted, action, github):
    hosted.origin.commit({"lint.toml": EDITED})
    github.fail(*CREATE, 403, message="Resource not accessible by integration")
    step = action(hosted.checkout(), "schedule")
    assert (step.status, step.outputs["drift"], states(github)) == (2, "1", [])
    assert "## Drift (1)" in step.summary
    assert "**driftgate could not finish**" in step.summary


def test_a_malformed_reply_about_the_default_branch_is_an_error_annotation(hosted, action, github):
    github.fail("GET", "/repos/acme/shop$", Reply(200, [None]))
    step = action(hosted.checkout(), "schedule", {})
    assert (step.status, "no usable answer from GitHub" in step.log) == (2, True)
