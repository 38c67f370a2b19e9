"""Every kind of state that has a `Resource`: comparing, the printed remedies, and `export`."""

import json

import pytest

from driftgate.checks.live.catalog import RESOURCES
from tests.checks.live import everything
from tests.checks.live.remedies import CAN_RUN, run_remedies
from tests.fake_github import TOKEN, Reply, resources
from tests.fake_github.live import rulesets
from tests.fake_github.protection import protect, rule_of
from tests.support import brief

FILE = ".github/settings.yml"
CHECKS = [resource.check for resource in RESOURCES]


@pytest.fixture
def drifted(repo, github):
    everything.drift(github.repo)
    return repo.commit({FILE: everything.SETTINGS}) and repo


def test_each_difference_is_reported_at_the_line_that_declares_it(drifted, admin):
    findings = drifted.findings(",".join(CHECKS), "--live")
    assert [f"{finding['line']} {finding['message']}" for finding in sorted(findings, key=lambda f: f["line"])] == [
        "10 the label won't fix is on GitHub, and not in this list",
        '11 the label Bug: color is "ffffff", expected "d73a4a"',
        '11 the label Bug: description is "", expected "It\'s `broken`"',
        "12 the label area/api does not exist",
        "13 the label first timers does not exist",
        "18 the branch main: protection.required_status_checks.strict is false, expected true",
        '19 the branch main: protection.required_status_checks.contexts is ["test"], expected ["lint", "test"]',
        "21 the branch main: protection.required_pull_request_reviews.required_approving_review_count is 1, expected 2",
        "23 the branch main: protection.enforce_admins is false, expected true",
        "24 the branch main: protection.required_signatures is false, expected true",
        "25 the branch main: protection.restrictions is on, expected off",
        "28 the branch release/1: protection.restrictions is off, expected on",
        "29 the branch release/1: protection.required_status_checks is off, expected on",
        "30 the branch release/1: protection.required_signatures is true, expected false",
        "31 the branch next: protection is off, expected on",
        "32 the branch scratch: protection is on, expected off",
        "33 the environment preview is on GitHub, and not in this list",
        "35 the environment Production: wait_timer is 0, expected 5",
        '36 the environment Production: reviewers is [], expected [{"id": 7, "type": "Team"}]',
        "38 the environment Production: deployment_branch_policy.custom_branches is "
        '[{"name": "*", "type": "branch"}, {"name": "main", "type": "branch"}], expected '
        '[{"name": "main", "type": "branch"}, {"name": "v*", "type": "tag"}]',
        '39 the environment Production: secrets is ["OLD_KEY"], expected ["DEPLOY_KEY"]',
        '40 the environment Production: variables is ["ZONE"], expected ["REGION"]',
        "41 the environment eu/staging does not exist",
        '43 the Actions policy: allowed_actions is "all", expected "selected"',
        '44 the Actions policy: patterns_allowed is null, expected ["acme/*"]',
        '45 the Actions policy: default_workflow_permissions is "write", expected "read"',
        "46 the variable LEFT_OVER is on GitHub, and not in this list",
        "47 the variable CHANNEL does not exist",
        '49 the custom property tier: value is "sandbox", expected "production"',
        '50 the custom property audited: value is null, expected "true"',
    ]


@pytest.mark.skipif(not CAN_RUN, reason="runs the commands with sh and jq")
@pytest.mark.slow
def test_the_commands_repair_all_of_it_and_keep_what_is_not_declared(drifted, github, admin, tmp_path):
    findings = drifted.findings("live", "--live")
    assert github.writes == []
    assert [" ".join(words) for words in run_remedies(findings, github, tmp_path)] == [
        "repo edit acme/shop --enable-discussions=true",
        "secret set --app actions --repo acme/shop --env=Production DEPLOY_KEY",
        "variable set --repo acme/shop --env=Production REGION",
        "variable set --repo acme/shop CHANNEL",
    ]
    everything.do_by_hand(github.repo)
    assert drifted.findings("live", "--live") == []
    main = rule_of(github.repo, "main")
    assert (main["lock_branch"], main["required_pull_request_reviews"]["dismiss_stale_reviews"]) == (True, True)
    assert {"context": "test", "app_id": 15368} in main["required_status_checks"]["checks"]
    assert resources.actions_policy(github.repo)["sha_pinning_required"]
    assert rulesets(github.repo)[0]["rules"][0]["parameters"] == everything.QUEUE | {"merge_method": "SQUASH"}
    assert {"name": "first timers", "color": "ffffff"} in resources.labels(github.repo)  # renamed, so issues keep it


def test_a_workflows_token_judges_what_it_sees_and_names_the_rest(drifted, github):
    github.add_token(TOKEN, contents="read", issues="read", actions="read")
    findings = drifted.findings(",".join(CHECKS), "--live")
    assert {f["check"] for f in findings if f["level"] != "unverified"} == {*CHECKS} - {"live.actions", "live.variable"}
    assert [(f["subject"], f["remedy"].split('"')[1]) for f in findings if f["level"] == "unverified"] == [
        ("", "Administration: read"),
        ("Production", "Environments: read"),
        ("main > protection", "Administration: read"),
        ("release/1 > protection", "Administration: read"),
        ("scratch > protection", "Administration: read"),
        ("", "Variables: read"),
    ]


def test_only_what_is_declared_is_read(repo, github, admin):
    everything.drift(github.repo)
    repo.write({FILE: "environments: [{name: production, wait_timer: 0}]\n"}).findings(",".join(CHECKS), "--live")
    assert {request.path.removeprefix("/repos/acme/shop") for request in github.log} == {"", "/environments"}


def test_every_list_is_paged(drifted, github, admin):
    whole = drifted.findings("live", "--live")
    github.largest_page = 1
    assert drifted.findings("live", "--live") == whole


@pytest.mark.parametrize("reply", [[None], {"name": 1}, "text"], ids=str)
@pytest.mark.slow
def test_a_malformed_reply_is_never_evidence_or_a_traceback(drifted, github, admin, reply):
    whole = {finding["id"] for finding in drifted.findings("live", "--live")}
    for path in {request.path for request in github.log} - {"/repos/acme/shop"}:
        github.recover()
        github.fail("GET", f"^{path}$", Reply(200, reply), times=None)
        findings = drifted.findings("live", "--live")
        assert [f["message"] for f in findings if "a bug in driftgate" in f["message"]] == []
        assert {f["id"] for f in findings if f["level"] != "unverified"} <= whole, path


def test_a_hubs_list_is_the_least_that_a_member_has_and_outranks_its_own(audit, repo, github):
    resources.labels(github.repo).extend([{"name": "bug", "color": "111111"}, {"name": "ours", "color": "222222"}])
    assert audit("live.label", {"repo-config/labels.json": [{"name": "bug"}]}) == []
    repo.commit({FILE: "labels: [{name: bug, color: '111111'}, {name: ours}]\n"})
    findings = audit("live.label", {"repo-config/labels.json": [{"name": "bug", "color": "ff0000"}]})
    assert brief(findings, "path", "subject", "evidence") == [
        (None, "bug > color", "declared in the hub's repo-config/labels.json")
    ]


def test_a_hubs_file_of_another_shape_costs_one_check_and_a_ruleset_keeps_its_file_name(audit):
    files = {"repo-config/labels.json": {"bug": "red"}, "repo-config/branches.json": {"rules": []}}
    assert brief(audit("live", files), "check", "message") == [
        ("live.ruleset", "the ruleset branches is missing"),
        ("live.label", "the hub's repo-config/labels.json:1: this must be a list"),
    ]


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("default", ("defect", "the branch main: protection is off, expected on")),
        ("master", ("defect", "the branch master does not exist")),
        ("release/*", ("unverified", "protection of the branch release/* could not be checked: GitHub's REST")),
    ],
)
def test_a_branchs_name(repo, github, name, result):
    repo.write({FILE: f"branches: [{{name: {name}, protection: {{enforce_admins: true}}}}]\n"})
    [(level, message)] = brief(repo.findings("live.protection", "--live"), "level", "message")
    assert (level, message[: len(result[1])]) == result


def test_export_then_audit_is_clean_and_then_sees_a_change(repo, github, admin):
    everything.drift(github.repo)
    protect(github.repo, "locked", {"restrictions": {}, "required_status_checks": {"contexts": ["any"]}})
    resources.actions_policy(github.repo).update(allowed_actions="selected", patterns_allowed=["acme/*"])
    github.repo.data["secrets"].clear()
    assert repo.commit({".driftgate.yml": "hub: .\n"}) and repo.driftgate("export").status == 0
    assert "never shown" not in "".join(path.read_text() for path in (repo.path / "repo-config").iterdir())
    report = repo.report("--live", "--select", "live")
    assert report["findings"] == []
    assert {check["status"] for check in report["checks"] if check["id"] in CHECKS} == {"pass"}
    assert repo.driftgate("export").out.startswith("There is nothing new to write.\n")

    rule_of(github.repo, "locked")["restrictions"] = None
    resources.add_environment(github.repo, "unseen")
    assert brief(repo.findings("live", "--live"), "path", "subject") == [
        ("repo-config/branches.json", "locked > protection > restrictions"),
        ("repo-config/environments.json", "unseen"),
    ]
    repo.driftgate("export")
    assert repo.findings("live", "--live") == []


def test_export_with_a_weak_token_keeps_what_it_cannot_see(repo, github):
    github.add_token(TOKEN, contents="read", actions="read", issues="read")
    resources.add_environment(github.repo, "live", wait_timer=3)
    protect(github.repo, "main", {})
    old = [{"name": "live", "secrets": ["KEY"], "wait_timer": 1}]
    out = repo.write({".driftgate.yml": "hub: .\n", "repo-config/environments.json": old}).driftgate("export").out
    [live] = json.loads(repo.read("repo-config/environments.json"))
    assert (live["secrets"], live["wait_timer"]) == (["KEY"], 3)
    assert "Left out secrets, variables of environments: " in out and "Left out protection of branches: " in out
    assert [f for f in repo.findings("live", "--live") if f["level"] != "unverified"] == []


def test_export_knows_one_thing_under_any_of_its_names(repo, github, admin):
    protect(github.repo, "main", {"enforce_admins": True, "required_status_checks": {"contexts": ["new"]}})
    resources.labels(github.repo).append({"name": "Bug", "color": "111111"})
    resources.add_environment(github.repo, "live", variables=["A"])
    old = {"protection": {"enforce_admins": False, "required_status_checks": {"contexts": ["old"]}}}
    files = {
        ".driftgate.yml": "hub: .\n",
        FILE: json.dumps({"branches": [{"name": "default", **old}], "labels": [{"name": "bug", "color": "222222"}]}),
        "repo-config/labels.json": [{"name": "defect", "new_name": "bug"}],
        "repo-config/environments.json": [{"name": "live", "variables": [{"name": "A", "value": "kept"}]}],
    }
    assert repo.write(files).driftgate("export").status == 0
    assert repo.findings("live", "--live") == []
    assert len(json.loads(repo.read("repo-config/labels.json"))) == 1
    assert "kept" in repo.read("repo-config/environments.json")
