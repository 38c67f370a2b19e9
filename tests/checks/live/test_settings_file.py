"""`.github/settings.yml`, as the Settings app and safe-settings write it."""

import pytest

from tests.fake_github.live import add_ruleset
from tests.fake_github.protection import protect
from tests.fake_github.resources import add_environment, labels
from tests.support import GitRepo, brief

FILE = ".github/settings.yml"


@pytest.fixture
def judge(repo, github, admin):
    github.repo.fields.update(topics=["shop", "web"], security_and_analysis={})
    return lambda text, *words: repo.write({FILE: text}).findings("live", "--live", *words)


@pytest.mark.parametrize("topics", ["Web, shop", "shop,web", "[web, shop]"])
def test_the_repository_section_is_read_as_it_stands(judge, topics):
    assert judge(f"repository:\n  topics: {topics}\n  has_downloads: true\n  auto_init: true\n  homepage:\n") == []


@pytest.mark.parametrize("key", ["enable_vulnerability_alerts: true", "security: {enableVulnerabilityAlerts: true}"])
def test_dependabot_alerts_are_off_only_to_a_token_that_could_see_them(judge, github, monkeypatch, key):
    text = f"repository: {{{key}}}\n"
    assert brief(judge(text), "level", "line") == [("defect", 1)]
    github.repo.data["vulnerability-alerts"] = True
    assert judge(text) == []
    monkeypatch.delenv("DRIFTGATE_ADMIN_TOKEN")
    assert brief(judge(text), "level") == [("unverified",)]


def test_what_is_not_compared_is_said_once(judge, repo):
    text = "teams: [{name: a}, {name: b}]\nmilestones: []\nrepository: {has_wikki: true}\n"
    assert brief(judge(text), "level", "message") == [
        ("unverified", f"these parts of {FILE} are not compared with GitHub: repository.has_wikki, teams, milestones")
    ]
    repo.write({".driftgate.yml": "live: {ignore-settings: [teams, milestones, repository.has_wikki]}"})
    assert judge(text) == []


@pytest.mark.parametrize("text", ["", "theme: dark\n", "- a list\n"])
def test_another_programs_file_declares_nothing(judge, text):
    assert judge(text) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("teams:\nlabels: [\n", "not valid YAML"),
        ("teams:\nlabels: bug\n", "this must be a list"),
        ("labels:\n  - color: ff0000\n", "`labels` needs `name`"),
        ("environments:\n  - {name: a, wait_timer: soon}\n", "`environments.wait_timer` must be a whole number"),
        ("repository:\n  private: no\n", "`repository.private` must be true or false"),
        ("teams:\nrepository: [a]\n", "`repository` must be a mapping"),
    ],
)
def test_a_broken_file_is_named_once_with_its_line(judge, text, cause):
    [finding] = judge(text)
    assert (finding["level"], finding["path"], finding["line"] >= 2) == ("unverified", FILE, True)
    assert cause in finding["message"]


def test_an_inherited_list_is_not_whole_unless_the_hub_is_its_source(judge, github, tmp_path):
    labels(github.repo).extend({"name": name, "color": "111111"} for name in ("bug", "inherited", "stray"))
    text = "_extends: acme/.github\nlabels: [{name: bug, color: '111111'}]\n"
    assert brief(judge(text), "message") == [
        (f"these parts of {FILE} are not compared with GitHub: what it inherits from acme/.github",)
    ]
    hub = GitRepo(tmp_path / ".github")
    hub.commit({FILE: "labels: [{name: bug, color: '222222', description: Broken}, {name: inherited}]\n"})
    assert brief(judge(text, "--hub", hub), "subject") == [("bug > description",), ("stray",)]


def test_safe_settings_overlays_apply_to_members_and_not_to_their_own_repository(repo, hub, github, admin):
    files = {
        FILE: "repository: {has_wiki: true, has_projects: true, has_issues: false}\nrulesets: [{name: all}]\n",
        ".github/suborgs/web.yml": "suborgrepos: [sh*]\nrepository: {has_wiki: false, has_issues: false}\n",
        ".github/suborgs/other.yml": "suborgrepos: [api]\nrepository: {archived: true}\n",
        ".github/repos/shop.yml": "repository: {has_issues: true}\n",
    }
    hub.commit(files)
    assert brief(repo.findings("live", "--live", "--hub", hub), "subject", "evidence") == [
        ("has_projects", f"declared in the hub's {FILE}"),
        (FILE, ""),
    ]
    assert hub.findings("live", "--live") == []


def test_safe_settings_forms_of_labels_and_environments(judge, github):
    labels(github.repo).extend({"name": name, "color": "111111"} for name in ("bug", "release-1"))
    custom = {"protected_branches": False, "custom_branch_policies": True}
    add_environment(github.repo, "live", deployment_branch_policy=custom, patterns=[{"name": "v*", "type": "tag"}])
    text = """
labels: {include: [{name: bug}], exclude: [{name: ^release}]}
environments:
  - name: live
    deployment_branch_policy: {protected_branches: false, custom_branch_policies: [{names: [v*], type: tag}]}
    deployment_protection_rules: [{app_id: 1}]
"""
    [finding] = judge(text)
    assert finding["message"].endswith(": environments.deployment_protection_rules")


def test_a_ruleset_is_reported_at_its_rule(judge, github):
    add_ruleset(github.repo, {"name": "main", "rules": [{"type": "deletion"}]})
    text = "rulesets:\n  - name: main\n    rules:\n      - type: deletion\n      - type: non_fast_forward\n"
    assert brief(judge(text), "line", "subject") == [(5, "main > non_fast_forward")]


def test_a_rule_that_github_would_refuse_gets_no_command(judge):
    [finding] = judge("rulesets: [{name: a, rules: [{type: tag_name_pattern, parameters: {pattern: v}}]}]\n")
    assert finding["remedy"] == "correct the declaration, or make the change on GitHub by hand"


def test_status_checks_that_are_left_to_others_stay_as_they_are(judge, github):
    protect(github.repo, "main", {"required_status_checks": {"contexts": ["ci"]}})
    parameters = {"required_status_checks": [{"context": "ci"}], "strict_required_status_checks_policy": False}
    add_ruleset(github.repo, {"name": "a", "rules": [{"type": "required_status_checks", "parameters": parameters}]})
    text = """
branches: [{name: main, protection: {required_status_checks: {strict: STRICT, contexts: ["{{EXTERNALLY_DEFINED}}"]}}}]
rulesets:
  - name: a
    rules:
      - type: required_status_checks
        parameters:
          strict_required_status_checks_policy: STRICT
          required_status_checks: [{context: "{{EXTERNALLY_DEFINED}}"}]
"""
    assert judge(text.replace("STRICT", "false")) == []
    remedies = [finding["remedy"] for finding in judge(text.replace("STRICT", "true"))]
    assert [('"ci"' in remedy, "EXTERNALLY" in remedy) for remedy in remedies] == [(True, False)] * 2


@pytest.mark.parametrize(
    "text",
    [
        "labels:\n  -\n  - {name: a, include: [api]}\n  - {name: b, exclude: [sh*]}\n",
        "repository:\n  description: >\n    A shop\n",
        "environments: [{name: live, prevent_self_review: true}]",
        "actions: {allowed_actions: all, patterns_allowed: [acme/*]}",
        "branches: [{name: main, protection: {restrictions: {users: [], teams: []}}}]",
    ],
)
def test_what_cannot_apply_here_is_no_difference(judge, github, text):
    github.repo.fields.update(description="A shop", owner={"login": "acme", "type": "User"})
    add_environment(github.repo, "live")
    protect(github.repo, "main", {})
    assert judge(text) == []


def test_the_other_half_of_a_typo_is_not_to_be_deleted(judge, github):
    add_environment(github.repo, "production")
    assert brief(judge("environments: [{name: prodution}]"), "message") == [
        ("the environment prodution does not exist (did you mean production?)",)
    ]
