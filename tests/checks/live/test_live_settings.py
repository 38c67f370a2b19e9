import pytest

from tests.support import brief

CHECK = "live.settings"
FILE = "repo-config/settings.json"
REGISTRY = {"registry/repos.json": {"repos": [{"name": "shop", "groundTruthBranch": "trunk"}]}}


def test_only_declared_keys_are_compared(audit, github, admin):
    github.repo.fields.update(has_wiki=True, has_projects=True, allow_rebase_merge=False, default_branch="trunk")
    findings = audit(CHECK, {FILE: {"$schema": "x", "note": "y", "has_wiki": False, "allow_rebase_merge": False}})
    assert brief(findings, "level", "subject", "message", "evidence", "remedy") == [
        (
            "defect",
            "has_wiki",
            "the setting has_wiki is true, expected false",
            "declared in the hub's repo-config/settings.json",
            "run `gh api --method PATCH repos/acme/shop -F has_wiki=false`",
        )
    ]


@pytest.mark.parametrize("value", [True, False])
def test_a_hidden_merge_setting_is_neither_drift_nor_a_pass(audit, github, value):
    github.repo.fields.update(allow_auto_merge=False)
    assert brief(audit(CHECK, {FILE: {"allow_auto_merge": value}}), "level", "subject", "remedy") == [
        (
            "unverified",
            "allow_auto_merge",
            'set DRIFTGATE_ADMIN_TOKEN to a token with the permission "Contents: read and write"',
        )
    ]


def test_null_is_not_false_but_is_empty_text(audit, github):
    github.repo.fields.update(has_wiki=None, homepage=None)
    findings = audit(CHECK, {FILE: {"has_wiki": False, "homepage": ""}})
    assert brief(findings, "level", "subject") == [("unverified", "has_wiki")]


def test_a_misspelled_key_gets_a_suggestion(audit, github):
    assert brief(audit(CHECK, {FILE: {"has_isues": True}}), "message") == [
        (
            "the setting has_isues could not be checked: "
            "GitHub's answer has no field has_isues (did you mean has_issues?)",
        )
    ]


@pytest.mark.parametrize("private", [True, False])
def test_the_registry_implies_the_default_branch_and_discussions(audit, github, private):
    github.repo.fields.update(private=private, has_discussions=private)
    assert brief(audit(CHECK, {FILE: {}, **REGISTRY}), "remedy") == [
        ("run `gh api --method PATCH repos/acme/shop -f default_branch=trunk`",),
        (f"run `gh repo edit acme/shop --enable-discussions={str(not private).lower()}`",),
    ]


def test_the_file_outranks_the_registry_and_the_config_outranks_both(audit, repo, github):
    github.repo.fields.update(has_discussions=False, has_wiki=True, has_projects=True)
    repo.commit({".driftgate.yml": "live: {settings: {has_wiki: true}, ignore-settings: [default_branch]}"})
    declared = {"has_discussions": False, "has_wiki": False, "has_projects": False}
    assert brief(audit(CHECK, {FILE: declared, **REGISTRY}), "subject") == [("has_projects",)]


def test_topics_are_a_set_with_their_own_endpoint(audit, github):
    github.repo.fields.update(topics=["b", "a"])
    assert audit(CHECK, {FILE: {"topics": ["a", "b"]}}) == []
    assert brief(audit(CHECK, {FILE: {"topics": ["a"]}}), "remedy") == [
        ("""run `printf %s '{"names":["a"]}' | gh api --method PUT repos/acme/shop/topics --input -`""",)
    ]


def test_a_nested_setting_is_compared_by_its_declared_parts(audit, github, admin, monkeypatch):
    off = {"status": "disabled"}
    github.repo.fields.update(security_and_analysis={"secret_scanning": off, "dependabot_security_updates": off})
    findings = audit(CHECK, {FILE: {"security_and_analysis": {"secret_scanning": {"status": "enabled"}}}})
    subject = "security_and_analysis > secret_scanning > status"
    assert brief(findings, "level", "subject") == [("defect", subject)]
    monkeypatch.delenv("DRIFTGATE_ADMIN_TOKEN")
    assert brief(audit(CHECK), "level", "subject") == [("unverified", subject)]


def test_commit_wording_counts_only_while_its_merge_method_is_on(audit, github, admin):
    github.repo.fields.update(
        allow_squash_merge=False, squash_merge_commit_title="PR_TITLE", squash_merge_commit_message="BLANK"
    )
    assert audit(CHECK, {FILE: {"squash_merge_commit_message": "PR_BODY"}}) == []
    github.repo.fields.update(allow_squash_merge=True)
    assert brief(audit(CHECK), "remedy") == [
        (
            "run `gh api --method PATCH repos/acme/shop "
            "-f squash_merge_commit_message=PR_BODY -f squash_merge_commit_title=PR_TITLE`",
        )
    ]


def test_the_command_names_an_enterprise_host(audit, github):
    github.repo.fields.update(html_url="https://git.example/acme/shop")
    assert brief(audit(CHECK, {FILE: {"has_issues": False}}), "remedy") == [
        ("run `gh api --hostname git.example --method PATCH repos/acme/shop -F has_issues=false`",)
    ]
