import pytest

from tests.fake_github import TOKEN
from tests.fake_github.live import add_ruleset, protected_branches
from tests.support import brief

OFFLINE = "branches.missing,branches.behind,branches.diverged"


def register(hub, **entry):
    hub.commit({"registry/repos.json": {"repos": [{"name": "shop", **entry}]}})


def audit(repo, hub, select=OFFLINE, *words):
    return brief(repo.findings(select, "--hub", hub, "--repo", "acme/shop", *words), "check", "subject", "level")


@pytest.fixture
def forked(repo, hub):
    register(hub, hasDevelop=True)
    repo.commit({"a": "base\n", "b": "base\n", "c": "base\n"})
    repo.git("branch", "develop")
    return repo


def on_develop(repo, files):
    repo.git("switch", "--quiet", "develop")
    repo.commit(files, "on develop")
    repo.git("switch", "--quiet", "main")


@pytest.mark.parametrize(
    ("entry", "absent"),
    [
        ({}, []),
        ({"hasDevelop": True}, ["develop"]),
        ({"workflowModel": "operational"}, ["develop"]),
        ({"workflowModel": "operational", "hasDevelop": False}, []),
        ({"groundTruthBranch": "trunk"}, ["trunk"]),
        ({"hasDevelop": True, "status": "archived"}, []),
    ],
)
def test_the_registry_says_which_branches_must_exist(repo, hub, entry, absent):
    register(hub, **entry)
    repo.commit()
    repo.git("tag", "develop")
    assert audit(repo, hub) == [("branches.missing", name, "defect") for name in absent]


@pytest.mark.parametrize(
    ("option", "level"),
    [
        ("--no-tags", "defect"),
        ("--mirror", "defect"),
        ("--depth=1", "unverified"),
        ("--single-branch", "unverified"),
        ("--bare", "unverified"),
    ],
)
def test_only_a_whole_clone_proves_an_absence(repo, hub, tmp_path, option, level):
    register(hub, hasDevelop=True)
    repo.commit()
    clone = repo.clone(tmp_path / "clone", option)
    assert audit(clone, hub, "branches.missing") == [("branches.missing", "develop", level)]


def test_the_same_change_on_both_and_new_work_are_no_finding(forked, hub):
    forked.commit({"a": "fixed\n"})
    on_develop(forked, {"a": "fixed\n", "b": "new work\n"})
    assert audit(forked, hub) == []


def test_behind_and_diverged_need_no_file_contents(forked, hub, tmp_path):
    forked.commit({"a": "fixed\n", "b": "fixed\n", "c": None})
    on_develop(forked, {"b": "other\n"})
    forked.git("config", "uploadpack.allowFilter", "true")
    clone = forked.clone(tmp_path / "clone", "--filter=blob:none")
    assert brief(clone.findings(OFFLINE, "--hub", hub), "check", "evidence") == [
        ("branches.behind", "it lacks the changes of main to a, c"),
        ("branches.diverged", "each has its own change to b"),
    ]
    cut = forked.clone(tmp_path / "cut", "--depth=1", "--no-single-branch")
    assert cut.status("branches.behind", "--hub", hub) == "unverified"


def test_no_change_is_blamed_for_branch_state(forked, hub):
    forked.commit({"a": "fixed\n"})
    assert audit(forked, hub) == [("branches.behind", "develop", "drift")]
    assert audit(forked, hub, OFFLINE, "--since", "HEAD~1") == []


def test_protection_by_ruleset_or_classic_rule(forked, hub, github):
    def unprotected():
        return [(name, level) for _, name, level in audit(forked, hub, "branches.unprotected", "--live")]

    names = {"include": ["~ALL"], "exclude": ["refs/heads/dev*"]}
    ruleset = {"name": "all", "conditions": {"ref_name": names}, "rules": [{"type": "deletion"}]}
    stored = add_ruleset(github.repo, ruleset | {"enforcement": "evaluate"})
    assert unprotected() == [("develop", "defect"), ("main", "defect")]
    stored["enforcement"] = "active"
    assert unprotected() == [("develop", "defect")]
    protected_branches(github.repo).append("develop")
    assert unprotected() == []
    github.fail("GET", "/branches", 403, times=None)
    assert unprotected() == [("develop", "unverified")]


def test_classic_protection_is_read_with_whichever_token_may(forked, hub, github, monkeypatch):
    monkeypatch.setenv("DRIFTGATE_ADMIN_TOKEN", github.add_token("reader", administration="read"))
    github.add_token(TOKEN, contents="write")
    assert {level for *_, level in audit(forked, hub, "branches.unprotected", "--live")} == {"defect"}
