import copy

import pytest

from tests.checks.live.remedies import CAN_RUN, run_remedies
from tests.fake_github.live import add_ruleset, rulesets
from tests.support import brief

CHECK = "live.ruleset"
FILE = "repo-config/main.json"
MAIN = {
    "name": "main",
    "target": "branch",
    "enforcement": "active",
    "conditions": {"ref_name": {"include": ["refs/heads/main", "refs/heads/release/*"], "exclude": []}},
    "rules": [
        {"type": "deletion"},
        {"type": "pull_request", "parameters": {"required_approving_review_count": 1}},
        {
            "type": "required_status_checks",
            "parameters": {"required_status_checks": [{"context": "test", "integration_id": 7}, {"context": "lint"}]},
        },
    ],
}
ADMINS = {"actor_type": "RepositoryRole", "actor_id": 5}


def parameters(ruleset, index):
    return ruleset["rules"][index]["parameters"]


def test_order_defaults_and_export_metadata_are_not_drift(audit, github):
    live = add_ruleset(github.repo, MAIN | {"bypass_actors": [ADMINS]})
    parameters(live, 2)["required_status_checks"][1].update(integration_id=None, added_later="x")
    exported = MAIN | {"id": 99, "source": "acme/other", "source_type": "Repository"}
    assert audit(CHECK, {FILE: exported, "repo-config/labels.json": [{"name": "bug"}]}) == []
    assert audit(CHECK) == []  # the fake answers in another order


def drifted(github):
    live = add_ruleset(github.repo, MAIN | {"enforcement": "disabled", "bypass_actors": [ADMINS]})
    live["conditions"]["ref_name"]["exclude"] = ["refs/heads/main"]
    live["rules"][0] = {"type": "a_future_rule"}
    parameters(live, 1).update(required_approving_review_count=0, allowed_merge_methods=["squash", "merge"])
    parameters(live, 2)["required_status_checks"] = []
    return live


def test_each_difference_is_one_finding_with_expected_and_actual(audit, github):
    drifted(github)
    findings = audit(CHECK, {FILE: MAIN})
    assert {f["subject"]: f["message"].removeprefix("ruleset main: ") for f in findings} == {
        "main > a_future_rule": "the rule a_future_rule is on, and is not declared",
        "main > conditions > ref_name > exclude": 'the condition ref_name.exclude is ["refs/heads/main"], expected []',
        "main > deletion": "the rule deletion is missing",
        "main > enforcement": 'enforcement is "disabled", expected "active"',
        "main > pull_request > allowed_merge_methods": (
            'pull_request.allowed_merge_methods is ["merge", "squash"], expected ["merge", "rebase", "squash"]'
        ),
        "main > pull_request > required_approving_review_count": (
            "pull_request.required_approving_review_count is 0, expected 1"
        ),
        "main > required_status_checks > required_status_checks": (
            "required_status_checks.required_status_checks is [], "
            'expected [{"context": "lint"}, {"context": "test", "integration_id": 7}]'
        ),
    }
    assert brief(findings, "level") == [("defect",)] * 7
    assert audit(CHECK) == findings


def test_a_status_check_pinned_to_another_source_differs(audit, github):
    live = add_ruleset(github.repo, MAIN)
    parameters(live, 2)["required_status_checks"][1]["integration_id"] = 8
    findings = audit(CHECK, {FILE: MAIN})
    assert brief(findings, "subject") == [("main > required_status_checks > required_status_checks",)]


def test_a_declared_parameter_that_github_leaves_out_is_unverified(audit, github):
    add_ruleset(github.repo, MAIN | {"rules": [*MAIN["rules"], {"type": "update"}]})
    declared = copy.deepcopy(MAIN)
    parameters(declared, 1).update(retired_and_on=True, retired_and_off=False)
    declared["rules"].append({"type": "update", "parameters": {"update_allows_fetch_and_merge": True}})
    findings = audit(CHECK, {FILE: declared})
    assert brief(findings, "level", "subject") == [("unverified", "main > pull_request > retired_and_on")]


def test_several_rules_of_one_type_are_a_set(audit, github):
    rules = [{"type": "branch_name_pattern", "parameters": {"operator": "regex", "pattern": p}} for p in "ab"]
    live = add_ruleset(github.repo, {"name": "main", "rules": rules})
    assert audit(CHECK, {FILE: {"rules": rules}}) == []
    live["rules"].pop()
    assert brief(audit(CHECK), "subject") == [("main > branch_name_pattern",)]


def test_missing_stray_and_duplicate_names(audit, repo, github):
    for name in "main", "main", "old", "ours":
        add_ruleset(github.repo, {"name": name})
    repo.commit({".driftgate.yml": "live: {extra-rulesets: [ours]}"})
    findings = audit(CHECK, {FILE: MAIN, "repo-config/tags.yml": "target: tag\nrules: [{type: deletion}]\n"})
    assert brief(findings, "level", "subject", "message", "evidence") == [
        ("defect", "tags", "the ruleset tags is missing", "compared with the hub's repo-config/tags.yml"),
        ("drift", "main", "2 rulesets are named main, so none of them was compared", "id 1, id 2"),
        ("drift", "old", "the ruleset old is not declared by the hub", "id 3"),
    ]
    assert findings[2]["remedy"].endswith("run `gh api --method DELETE repos/acme/shop/rulesets/3`")


def test_the_workflow_model_replaces_a_file(audit, github):
    add_ruleset(github.repo, {"name": "main", "rules": [{"type": "deletion"}]})
    files = {
        FILE: MAIN,
        "repo-config/operational/main.json": {"name": "main", "rules": [{"type": "deletion"}]},
        "repo-config/other/extra.json": {"name": "extra", "rules": []},
        "registry/repos.json": {"repos": [{"name": "shop", "workflowModel": "operational"}]},
    }
    assert audit(CHECK, files) == []


def test_an_inherited_ruleset_is_neither_stray_nor_a_duplicate(audit, github):
    add_ruleset(github.repo, MAIN)
    add_ruleset(github.repo, {"name": "main"}, organization="acme")
    add_ruleset(github.repo, {"name": "everywhere"}, organization="acme")
    assert audit(CHECK, {FILE: MAIN}) == []


def test_an_inherited_ruleset_can_stand_in(audit, github):
    live = add_ruleset(github.repo, MAIN, organization="acme")
    live["conditions"]["repository_name"] = {"include": ["~ALL"]}
    assert audit(CHECK, {FILE: MAIN}) == []
    live["rules"].pop(0)
    [finding] = audit(CHECK)
    assert finding["message"] == "ruleset main (from the organization acme): the rule deletion is missing"
    assert finding["remedy"].startswith("change it in the settings of the organization acme, or give")


def test_a_declared_bypass_list_is_unverified_where_hidden(audit, github):
    add_ruleset(github.repo, MAIN)
    assert brief(audit(CHECK, {FILE: MAIN | {"bypass_actors": []}}), "level", "subject", "remedy") == [
        (
            "unverified",
            "main > bypass_actors",
            'set DRIFTGATE_ADMIN_TOKEN to a token with the permission "Administration: read and write"',
        )
    ]


def test_a_bypass_list_is_compared_only_where_declared(audit, github, admin):
    add_ruleset(github.repo, MAIN | {"bypass_actors": [ADMINS, {"actor_type": "OrganizationAdmin", "actor_id": None}]})
    assert audit(CHECK, {FILE: MAIN}) == []
    both = [ADMINS, {"actor_type": "OrganizationAdmin", "actor_id": 1}]
    assert audit(CHECK, {FILE: MAIN | {"bypass_actors": both}}) == []
    findings = audit(CHECK, {FILE: MAIN | {"bypass_actors": []}})
    assert brief(findings, "level", "subject") == [("defect", "main > bypass_actors")]


def test_a_plan_without_rulesets_is_unverified(audit, github):
    github.repo.fields["private"] = True
    github.repo.data["plan"] = "free"
    [finding] = audit(CHECK, {FILE: MAIN})
    assert (finding["level"], finding["subject"]) == ("unverified", "")
    assert finding["message"].startswith("the rulesets could not be checked: not available on this plan")


@pytest.mark.parametrize("how", [403, 404, 502, "drop"])
def test_one_unreadable_ruleset_does_not_hide_the_others(audit, github, how):
    add_ruleset(github.repo, MAIN)
    add_ruleset(github.repo, {"name": "tags", "enforcement": "disabled"})
    github.fail("GET", "/rulesets/1$", how, times=None)
    findings = audit(CHECK, {FILE: MAIN, "repo-config/tags.json": {"rules": []}})
    assert brief(findings, "level", "subject") == [("defect", "tags > enforcement"), ("unverified", "main")]


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({FILE: '{\n"rules": [}'}, "repo-config/main.json:2: not valid JSON"),
        ({FILE: {"rules": ["deletion"]}}, "repo-config/main.json:3: `rules` must be a mapping"),
        ({FILE: MAIN, "repo-config/x.json": MAIN}, "repo-config/main.json and repo-config/x.json both declare"),
    ],
)
def test_a_bad_declaration_is_an_error_that_names_it(repo, hub, files, error):
    hub.commit(files)
    run = repo.driftgate("audit", "--hub", hub, "--select", CHECK)
    assert run.status == 2
    assert f"the hub's {error}" in run.err


@pytest.mark.skipif(not CAN_RUN, reason="runs the commands with sh and jq")
def test_the_commands_repair_the_drift_and_keep_a_hidden_bypass_list(audit, github, tmp_path):
    live = drifted(github)
    add_ruleset(github.repo, {"name": "push", "enforcement": "disabled"})  # its conditions are null
    awkward = "it's `$(date)` \\(.) ##[x] \u00e9\n"
    declared = copy.deepcopy(MAIN)
    parameters(declared, 2)["required_status_checks"].append({"context": awkward})
    files = {
        FILE: declared,
        "repo-config/new.json": {"name": awkward, "rules": []},
        "repo-config/push.json": {"rules": []},
    }
    run_remedies(audit(CHECK, files), github, tmp_path)
    assert audit(CHECK) == []
    assert live["bypass_actors"] == [ADMINS | {"bypass_mode": "always"}]
    assert [ruleset["name"] for ruleset in rulesets(github.repo)] == ["main", "push", awkward]
