import json

import pytest

from tests.support import brief


def weakenings(repo):
    return brief(repo.findings("policy", "--since", "HEAD"), "path", "subject")


@pytest.mark.parametrize(
    ("before", "after", "key"),
    [
        ("", "ignore: [carried]", "ignore"),
        ("", "select: [policy]", "select"),
        ("extend-select: [text.ascii]", "", "extend-select"),
        ("exclude: [a/]", "exclude: [a/, b/]", "exclude"),
        ("", "live: {extra-secrets: [NPM_TOKEN]}", "live.extra-secrets"),
        ("context: {fail-tokens: 20000}", "context: {fail-tokens: 30000}", "context.fail-tokens"),
        ("refs: {include: [README.md]}", "", "refs.include"),
        ("", "per-file-ignores: {docs/: [carried]}", "per-file-ignores"),
        ("versions: [{source: {file: a, key: v}, mirrors: [{file: b, key: v}]}]", "", "versions"),
    ],
)
def test_a_looser_config(repo, before, after, key):
    repo.commit({".driftgate.yml": before})
    repo.write({".driftgate.yml": after})
    assert weakenings(repo) == [(".driftgate.yml", key)]


def test_a_stricter_config_is_fine(repo):
    repo.commit({".driftgate.yml": "ignore: [carried]\nexclude: [a/, b/]"})
    repo.write({".driftgate.yml": "exclude: [a/]\nextend-select: [text]"})
    assert weakenings(repo) == []


def test_a_change_cannot_silence_its_own_judge(repo):
    repo.commit()
    config = "ignore: [policy]  # driftgate: ignore[policy]\nexclude: ['*']\nper-file-ignores: {'*': [policy]}"
    repo.write({".driftgate.yml": config})
    repo.driftgate("baseline", "--since", "HEAD")
    findings = repo.report("--since", "HEAD")["findings"]
    assert brief(findings, "subject") == [("ignore",), ("exclude",), ("per-file-ignores",)]


@pytest.fixture
def member(repo, hub):
    hub.commit({"spec/files.json": {"baseline": [{"path": "LICENSE"}]}})
    hub.commit({"spec/files.json": {"baseline": [{"path": "LICENSE"}, {"path": "NOTICE"}]}})
    repo.write({".driftgate.yml": "hub: ../standards"}).driftgate("lock")
    repo.commit()
    return repo


def test_the_hub_comes_from_the_base(member):
    member.write({".driftgate.yml": "hub: ../lenient"})
    assert weakenings(member) == [(".driftgate.yml", "hub")]


def test_a_larger_baseline(member):
    member.driftgate("baseline")
    assert weakenings(member) == [(".driftgate-baseline.json", "carried.missing")]


def test_a_deleted_lock(member):
    member.write({".driftgate.lock": None})
    assert weakenings(member) == [(".driftgate.lock", "")]


def test_an_edited_lock(member):
    lock = json.loads(member.read(".driftgate.lock"))
    member.write({".driftgate.lock": {**lock, "units": lock["units"][:1]}})
    assert weakenings(member) == [(".driftgate.lock", "units")]


def test_a_lock_may_move_forward_and_not_back(member, hub):
    member.driftgate("lock", "--hub-ref", "HEAD~1")
    assert weakenings(member) == [(".driftgate.lock", "commit")]
    hub.commit({"spec/files.json": {"baseline": []}})
    member.driftgate("lock")
    assert weakenings(member) == []


def test_a_plain_audit_judges_no_change(repo):
    assert repo.status("policy.weakened") == "n/a"


@pytest.mark.parametrize(
    ("after", "keys"),
    [
        ("{scenarios: [{id: a, event: push, expect: {ci.yml: runs}, note: reworded}]}", []),
        ("{scenarios: [{id: a, event: push, expect: {ci.yml: skips}}]}", ["workflows.scenarios"]),
        ("{external-checks: [test]}", ["workflows.external-checks", "workflows.scenarios"]),
    ],
)
def test_looser_workflow_options(repo, after, keys):
    repo.commit({".driftgate.yml": "workflows: {scenarios: [{id: a, event: push, expect: {ci.yml: runs}}]}"})
    repo.write({".driftgate.yml": f"workflows: {after}"})
    assert sorted(key for _, key in weakenings(repo)) == keys


def test_a_lock_may_follow_a_hub_whose_history_was_rewritten(member, hub, tmp_path):
    hub.git("commit", "--quiet", "--amend", "--message", "reworded")
    hub.commit()
    pushed = hub.clone(tmp_path / "pushed").path.as_uri()
    run = member.driftgate("audit", "--since", "HEAD", "--hub", pushed)
    assert (run.status, ".driftgate.lock names the commit" in run.err, "`driftgate lock`" in run.err) == (2, True, True)
    member.driftgate("lock", "--hub-ref", "HEAD~2")
    assert weakenings(member) == [(".driftgate.lock", "commit")]
    member.driftgate("lock")
    assert weakenings(member) == member.findings("policy", "--since", "HEAD", "--hub", pushed) == []
