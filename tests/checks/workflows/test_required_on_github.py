"""Required checks that are set on GitHub, in a repository with no hub and no config."""

import pytest

from tests.fake_github import TOKEN
from tests.fake_github.live import add_ruleset
from tests.fake_github.protection import protect
from tests.support import brief

CHECK = "workflows.required-check"
FILE = ".github/workflows/ci.yml"


def ci(*jobs):
    return {FILE: "on: pull_request\njobs:\n" + "".join(f"  {job}: {{}}\n" for job in jobs)}


def by_ruleset(repo, app):
    checks = [{"context": name, "integration_id": app} for name in ("test", "lint")]
    rules = [{"type": "required_status_checks", "parameters": {"required_status_checks": checks}}]
    add_ruleset(repo, {"name": "main", "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"]}}, "rules": rules})


def by_classic_rule(repo, app):
    checks = [{"context": name, "app_id": app} for name in ("test", "lint")]
    protect(repo, "main", {"required_status_checks": {"checks": checks}})


def by_a_rule_that_the_list_leaves_out(repo, app):
    repo.data["terse branches"] = True
    by_classic_rule(repo, app)


@pytest.mark.parametrize("app", [15368, None])
@pytest.mark.parametrize("require", [by_ruleset, by_classic_rule, by_a_rule_that_the_list_leaves_out])
def test_a_change_that_renames_a_required_job_is_told_with_a_workflows_token(repo, github, require, app):
    require(github.repo, app)
    repo.commit(ci("test", "lint"))
    assert repo.status(CHECK, "--live") == "pass"
    repo.commit(ci("unit", "lint"))
    findings = repo.findings(CHECK, "--live", "--since", "HEAD~1")
    assert brief(findings, "level", "confidence", "subject") == [("defect", "high", "test")]
    assert "on GitHub requires it on main" in findings[0]["evidence"]


def test_a_change_does_not_answer_for_a_check_that_was_lost_before_it(repo, github):
    by_classic_rule(github.repo, 15368)
    repo.commit(ci("lint"))
    repo.commit(ci("lint", "docs"))
    assert repo.status(CHECK, "--live") == "fail"
    assert repo.findings(CHECK, "--live", "--since", "HEAD~1") == []


def test_another_apps_check_is_not_ours_and_an_unread_rule_is_no_pass(repo, github):
    by_classic_rule(github.repo, 254)
    repo.commit(ci("docs"))
    assert repo.status(CHECK, "--live") == "n/a"
    github.add_token(TOKEN)
    assert repo.status(CHECK, "--live") == "unverified"


def test_a_job_that_changed_its_name_is_pointed_at(repo, github):
    by_classic_rule(github.repo, None)
    repo.commit({FILE: "on: pull_request\njobs:\n  lint: {}\n  check: {name: test}\n"})
    repo.commit({FILE: "on: pull_request\njobs:\n  lint: {}\n  check: {name: Unit}\n"})
    assert brief(repo.findings(CHECK, "--live", "--since", "HEAD~1"), "line", "message") == [
        (4, 'no job reports the required check "test": the job check reports as "Unit"')
    ]


def test_a_run_without_live_does_not_close_the_issue(repo, github):
    by_classic_rule(github.repo, 15368)
    repo.commit(ci("lint"))
    assert "created" in repo.driftgate("issue", "--live").out
    assert "1 of them not rechecked" in repo.driftgate("issue").out
