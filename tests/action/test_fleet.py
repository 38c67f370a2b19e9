import json
import shlex
import shutil

import pytest

from tests.commands.fleet.hosted import EDITED, OLD, Fleet, outcomes
from tests.fake_github import TOKEN
from tests.support import brief


@pytest.fixture
def fleet(tmp_path, git_server, github):
    github.repo.fields.update(name="standards", full_name="acme/standards")  # the workflow's repository
    fleet = Fleet(tmp_path, git_server, github)
    fleet.add("blog", {"lint.toml": OLD})
    fleet.add("shop", {"lint.toml": EDITED})
    return fleet


def shallow(fleet):
    checkout = fleet.hub.clone(fleet.folder / "workspace", "--depth=1")
    checkout.git("remote", "set-url", "origin", f"{fleet.server.url}/acme/standards")
    return checkout


def test_a_shallow_hub_still_tells_stale_from_modified(fleet, action):
    fleet.register("standards")
    checkout = shallow(fleet)
    step = action(checkout, "schedule", mode="fleet", args="--select carried --format markdown --output fleet.md")
    assert outcomes(step.report) == {"blog": ["carried.stale"], "shop": ["carried.modified"], "standards": []}
    values = {name: value for name, value in step.outputs.items() if name != "report"}
    assert (step.status, values) == (1, {"verdict": "operational", "complete": "true", "defects": "0", "drift": "2"})
    assert step.summary == checkout.read("fleet.md") + "\n"
    assert step.report["stamp"]["hub"] == f"{fleet.server.url}/acme/standards"
    assert "driftgate-history-" not in str(step.report) + checkout.read("reports/blog/audit.md")


def test_issues_are_the_signal_and_failures_are_annotated(fleet, action, github):
    fleet.register("gone")
    github.fail("POST", "/shop/issues", 403)
    step = action(shallow(fleet), "schedule", mode="fleet", args="--issues")
    assert [len(repo.issues) for repo in github.repos] == [1, 1, 0]
    assert (step.status, step.outputs["complete"]) == (0, "false")
    _, gone, shop, _ = step.log.splitlines()
    assert gone.startswith("::error title=driftgate::gone could not be audited: ")
    assert shop.startswith("::error title=driftgate::shop: cannot keep the convergence issue of acme/shop: ")


def test_the_dashboard_is_the_issue_of_the_run(fleet, action, github):
    step = action(shallow(fleet), "schedule", mode="fleet", args="--issues")
    (dashboard,) = github.repo.issues
    assert (step.status, step.outputs["issue-url"]) == (0, dashboard["html_url"])
    assert step.summary.startswith(f"[The dashboard]({dashboard['html_url']}): created.\n\n# driftgate fleet sweep")
    assert "driftgate: 2 problems in 2 of 2 repositories. The run passes because of `--fail-on never`." in step.log


def test_a_token_that_cannot_write_the_dashboard_is_a_warning(fleet, action, github):
    github.fail("POST", "/standards/issues", 403)
    step = action(shallow(fleet), "schedule", mode="fleet", args="--issues --require-complete")
    assert (step.status, step.outputs["complete"], "issue-url" in step.outputs) == (0, "true", False)
    warning = step.log.splitlines()[0]
    assert warning.startswith("::warning title=driftgate::the dashboard was not written: ")
    assert warning.endswith("the token needs the permission `issues: write`")


def test_the_merge_writes_the_dashboard_but_not_from_a_draft(fleet, action, github, tmp_path):
    (tmp_path / "job").mkdir()
    shard = action(shallow(fleet), "schedule", mode="fleet", args="--issues --shard 1/1")
    args = f"--merge {shlex.quote(shard.outputs['report'])} --issues"
    action(tmp_path / "job", "workflow_dispatch", None, "refs/heads/draft", mode="fleet", args=args)
    assert github.repo.issues == []
    merge = action(tmp_path / "job", "schedule", mode="fleet", args=args)
    assert (merge.status, merge.outputs["issue-url"]) == (0, github.repo.issues[0]["html_url"])


def test_a_draft_of_the_hub_writes_no_issue(fleet, action, github):
    checkout, commit = shallow(fleet), {"sha": fleet.hub.git("rev-parse", "HEAD")}
    for event in [
        ("workflow_dispatch", None, "refs/heads/draft"),
        ("pull_request_target", {"pull_request": {"head": commit, "base": commit}}),
    ]:
        step = action(checkout, *event, mode="fleet", args="--issues")
        assert step.log.startswith("::notice title=driftgate::The convergence issues were left alone: ")
        assert (step.status, github.log) == (1, [])


def test_shards_pass_and_their_merge_needs_no_checkout(fleet, action, tmp_path):
    checkout = shallow(fleet)
    (tmp_path / "job/shards").mkdir(parents=True)
    for number in 1, 2:
        step = action(checkout, mode="fleet", args=f"--shard {number}/2")
        assert step.status == 0
        shutil.copy(step.outputs["report"], tmp_path / "job/shards")
    merge, whole = action(tmp_path / "job", mode="fleet", args="--merge shards/*.json"), action(checkout, mode="fleet")
    assert (merge.status, merge.log, merge.summary, merge.report) == (1, whole.log, whole.summary, whole.report)


def test_a_long_summary_loses_its_last_rows(fleet, action, monkeypatch):
    checkout = shallow(fleet)
    whole = action(checkout, mode="fleet").summary
    monkeypatch.setattr("driftgate_action.runner.MAX_SUMMARY_BYTES", len(whole) - 10)
    note = "\nThe rest is left out for size. The JSON report has it all.\n\n"
    assert action(checkout, mode="fleet").summary == whole.partition("| shop |")[0] + note


@pytest.mark.parametrize(
    ("args", "message"),
    [("--format html", "`--format` needs `--output FILE`"), ("--since x", "unrecognized arguments: --since x")],
)
def test_bad_args_are_one_error(tmp_path, action, args, message):
    step = action(tmp_path, mode="fleet", args=args)
    assert (step.status, step.log) == (2, f"::error title=driftgate::the input `args`: {message}\n")


@pytest.mark.parametrize(("config", "inputs"), [("hub: .\n", {}), ("", {"hub": "."})])
def test_a_shallow_repository_that_is_its_own_hub_has_its_past(fleet, action, config, inputs):
    baseline = [{"path": "copy.toml", "fidelity": "verbatim", "reference": "lint.toml"}]
    fleet.hub.commit({"lint.toml": "[a]\njob = 1\n"})
    fleet.hub.commit({"lint.toml": "[a]\njob = 2\n", "spec/files.json": {"baseline": baseline}})
    for text, check in ("[a]\r\njob = 1\r\n", "carried.stale"), (EDITED, "carried.modified"):
        fleet.hub.commit({"copy.toml": text, ".driftgate.yml": config})
        checkout = shallow(fleet)
        step = action(checkout, args="--select carried", **inputs)
        assert brief(step.report["findings"], "check", "path") == [(check, "copy.toml")]
        checkout.path.rename(fleet.folder / check)


def test_a_rollout_opens_pull_requests_but_not_from_a_draft(fleet, action, github):
    for repo in github.repos[1:]:
        repo.data["git"] = fleet.folder / repo.slug / ".git"
    github.add_token(TOKEN, contents="write", pull_requests="write", issues="write", workflows="write")
    checkout = shallow(fleet)
    step = action(checkout, "workflow_dispatch", None, "refs/heads/draft", mode="fleet", args="--converge")
    assert ("No pull request was written" in step.log, github.writes) == (True, [])
    step = action(checkout, mode="fleet", args="--converge")
    opened = [repo.issues[0]["html_url"] for repo in github.repos[1:]]
    assert (step.status, json.loads(step.outputs["pull-requests"])) == (0, opened)
    assert f"{fleet.server.url}/acme/standards/commit/" in github.repos[1].issues[0]["body"]
