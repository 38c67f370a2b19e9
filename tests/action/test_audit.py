import json
from contextlib import ExitStack
from pathlib import Path

import pytest

from driftgate.core.finding import Place, found
from driftgate.core.report import Gate, Report, Stamp
from driftgate.repo.git import Git
from driftgate.repo.history import History
from driftgate_action.commits import open_store
from driftgate_action.runner import publish
from tests.action.hosted import EDITED
from tests.fake_github import TOKEN


def test_a_push_gets_the_whole_audit_and_no_issue(hosted, action, github):
    commit = hosted.origin.commit({"lint.toml": EDITED})
    step = action(hosted.checkout())
    assert (step.status, step.annotated, github.log) == (1, [("error", "lint.toml")], [])
    assert step.summary.startswith("# driftgate audit of acme/shop\n")
    values = {name: step.outputs[name] for name in ("verdict", "complete", "defects", "drift")}
    assert values == {"verdict": "operational", "complete": "true", "defects": "0", "drift": "1"}
    assert (step.report["stamp"]["ref"], step.report["stamp"]["commit"]) == ("main", commit)
    (run,) = json.loads(Path(step.outputs["sarif"]).read_text())["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["carried.modified"]


@pytest.mark.parametrize(
    ("inputs", "status"),
    [
        ({"fail_on": "defect"}, 0),
        ({"fail_on": "Never"}, 0),
        ({"fail_on": "never", "args": "--fail-on drift"}, 1),
        ({"args": "--ignore 'carried.stale, carried.modified'\n--since HEAD~2"}, 0),
        ({"args": "--since HEAD~1"}, 0),
        ({"args": "--since HEAD~2"}, 1),
        ({"args": "--branch clean"}, 0),
        ({"args": "--offline --require-complete"}, 1),
    ],
)
def test_inputs_decide_what_fails(hosted, action, inputs, status):
    hosted.branch("clean", {"notes.txt": "elsewhere\n"})
    hosted.origin.commit({"lint.toml": EDITED})
    hosted.origin.commit({"notes.txt": "third\n"})
    step = action(hosted.checkout(), **inputs)
    assert step.status == status
    assert not status or ("unverified" if "--offline" in inputs["args"] else "carried.modified") in step.log


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (
            {"mode": "isue"},
            "the input `mode` must be one of auto, audit, issue, fleet, converge, ticks, "
            "not isue (did you mean issue?)",
        ),
        ({"live": "yes"}, "the input `live` must be one of true, false, not yes"),
        ({"args": "--format json"}, "the input `args`: unrecognized arguments: --format"),
        ({"args": "--hub 'x"}, "the input `args`: no closing quotation"),
        ({"args": "docs"}, "the input `args`: docs is not an option (the folder to audit is the input `path`)"),
        ({"path": "a\n::warning::b"}, "a%0A::warning::b: no such folder"),
        ({}, ". holds no git checkout: run actions/checkout first, with git installed"),
    ],
)
def test_bad_input_is_one_error(tmp_path, action, inputs, message):
    step = action(tmp_path, **inputs)
    assert (step.status, step.log, step.outputs) == (2, f"::error title=driftgate::{message}\n", {})
    assert step.summary.startswith("**driftgate could not finish**: ")


def test_the_commit_is_audited_not_what_earlier_steps_left(hosted, action):
    checkout = hosted.checkout().write({"lint.toml": EDITED})
    step = action(hosted.folder, path=checkout.path.name)
    assert (step.status, step.outputs["drift"]) == (0, "0")


def test_a_tag_with_the_name_of_the_branch_is_not_audited_in_its_place(hosted, action):
    hosted.origin.git("tag", "main")
    commit = hosted.origin.commit({"lint.toml": EDITED})
    assert action(hosted.checkout()).report["stamp"]["commit"] == commit


def test_a_checkout_of_another_repository_is_refused(hosted, action):
    checkout = hosted.checkout()
    checkout.git("remote", "set-url", "origin", hosted.url + "-docs")
    step = action(checkout, "schedule")
    assert step.status == 2
    assert "the checkout is of acme/shop-docs, but this workflow runs for acme/shop" in step.log


def test_a_private_hub_takes_its_own_token(hosted, action, git_server, monkeypatch):
    git_server.tokens["acme/standards"] = "hub-secret"
    step = action(hosted.checkout())
    assert (step.status, "a private hub needs DRIFTGATE_HUB_TOKEN" in step.log) == (2, True)
    monkeypatch.setenv("DRIFTGATE_HUB_TOKEN", "hub-secret")
    step = action(hosted.checkout())
    assert (step.status, step.outputs["complete"]) == (0, "true")


def test_without_history_the_audit_warns_and_goes_on(hosted, action, git_server):
    hosted.origin.commit({"lint.toml": EDITED})
    git_server.tokens["acme/shop"] = "another"
    step = action(hosted.checkout())
    assert (step.status, step.outputs["drift"]) == (1, "1")
    assert step.log.startswith("::warning title=driftgate::the repository's history cannot be fetched: ")


def test_the_store_has_all_history_and_branches_but_no_old_content_and_no_token(hosted, git_server, monkeypatch):
    monkeypatch.setenv("GITHUB_SERVER_URL", git_server.url)
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    develop = hosted.branch("develop", {"other.txt": "other\n"})
    checkout = hosted.checkout()
    local = checkout.commit({"notes.txt": "made by an earlier step\n"})
    with ExitStack() as stack:
        store = open_store(Git(str(checkout)), "acme/shop", [], stack)
        history = History(store, local)
        changes = history.changes(["notes.txt"])
        assert (history.complete, [change.status for change in changes]) == (True, ["M", "M", "A"])
        assert [store.ask("cat-file", "-t", change.object_id) for change in changes] == ["blob", "blob", None]
        assert store.require_commit("develop") == develop
        assert "extraheader" not in Path(store.folder, "config").read_text()


def test_many_findings_fit_the_summary(tmp_path, monkeypatch):
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    findings = [found("carried.modified", Place(f"{n}.txt"), "", "\u00e9" * 200, remedy="undo it") for n in range(5000)]
    publish(Report(Stamp("now", "1", "acme/shop", None, None, None), [], findings, [], introduced=findings), Gate())
    summary = (tmp_path / "summary").read_bytes()
    assert 900_000 < len(summary) < 2**20
    assert summary.count(b"more findings left out for size") == 2
