import pytest

from driftgate.core.errors import DriftgateError
from driftgate.github.live import read_conclusions, read_live
from driftgate.repo.endpoints import DEPENDABOT_SECRETS, SECRETS, SHARED_SECRETS
from driftgate.repo.live import Unseen
from tests.fake_github import TOKEN, Reply
from tests.fake_github.live import add_ruleset, secrets
from tests.fake_github.runs import add_run


@pytest.fixture
def reader(github, monkeypatch):
    """An admin token that can only read."""
    token = github.add_token("reader", administration="read", secrets="read", dependabot_secrets="read")
    monkeypatch.setenv("DRIFTGATE_ADMIN_TOKEN", token)
    github.repo.fields["allow_auto_merge"] = True


def test_a_part_is_read_when_it_is_asked_for_and_only_once(github, reader):
    github.add_token(TOKEN, contents="write")
    github.repo.fields["security_and_analysis"] = {}
    add_ruleset(github.repo, {"name": "main"})
    live = read_live("acme/shop")
    assert len(github.log) == 2
    assert live.rulesets == live.rulesets
    assert live.protected_branches == live.protected_branches == {}
    assert [(request.path.removeprefix("/repos/acme/shop"), request.secret) for request in github.log] == [
        ("", "reader"),
        ("", TOKEN),
        ("/rulesets", "reader"),
        ("/rulesets/1", "reader"),
        ("/branches", "reader"),
        ("/branches", TOKEN),
    ]
    assert (live.fields["allow_auto_merge"], live.fields["security_and_analysis"]) == (True, {})


def test_every_list_is_paged(github, reader):
    github.largest_page = 2
    for name in "abc":
        add_ruleset(github.repo, {"name": name})
        for store in "actions", "dependabot", "organization":
            secrets(github.repo, store).append(name)
    live = read_live("acme/shop")
    assert [ruleset.fields["name"] for ruleset in live.rulesets] == ["a", "b", "c"]
    assert [live.names(store) for store in (SECRETS, SHARED_SECRETS, DEPENDABOT_SECRETS)] == [{"A", "B", "C"}] * 3


def test_a_lost_second_page_hides_the_whole_list(github, reader):
    github.largest_page = 1
    secrets(github.repo, "actions").extend("AB")
    github.fail("GET", "^/repositories/", 502, times=None)
    assert isinstance(read_live("acme/shop").names(SECRETS), Unseen)


def test_a_dead_admin_token_is_named_and_the_other_goes_on(github, monkeypatch):
    monkeypatch.setenv("DRIFTGATE_ADMIN_TOKEN", "expired")
    live = read_live("acme/shop")
    assert live.rulesets == ()
    assert live.names(SECRETS)[:2] == (
        "GitHub refused GITHUB_TOKEN (403: Resource not accessible by integration); "
        "with DRIFTGATE_ADMIN_TOKEN, GitHub answered 401 to GET /repos/acme/shop: Bad credentials",
        "Secrets: read",
    )
    assert len(github.log) == 4


def test_a_renamed_repository_is_read_under_its_new_name_without_its_clone_token(github):
    github.repo.fields["temp_clone_token"] = "hush"
    github.repo.rename("acme/store")
    live = read_live("acme/shop")
    assert live.slug == "acme/store"
    assert "hush" not in repr(live.fields)
    assert [request.status for request in github.log].count(301) == 1


@pytest.mark.parametrize(("status", "requests"), [(429, 3), (503, 9)])
def test_a_failing_api_is_not_asked_for_every_part(github, status, requests):
    for number in range(20):
        add_ruleset(github.repo, {"name": str(number)})
    github.fail("GET", "/rulesets/", status, times=None)
    live = read_live("acme/shop")
    assert {ruleset.fields.remedy for ruleset in live.rulesets} == {"run the audit again later"}
    assert len(github.log) == 2 + requests


def test_an_answer_of_the_wrong_shape_is_no_evidence(github):
    github.fail("GET", "/rulesets$", Reply(200, ["main"]))
    assert isinstance(read_live("acme/shop").rulesets, Unseen)
    github.fail("GET", "/shop$", Reply(200, {"status": "ok"}))
    with pytest.raises(DriftgateError, match="check GITHUB_API_URL"):
        read_live("acme/shop")


def test_the_run_that_asks_does_not_count_as_unfinished(github, monkeypatch):
    github.add_token(TOKEN, actions="read")
    add_run(github.repo, "ci", "a" * 40, "success")
    add_run(github.repo, "audit", "a" * 40, None)["id"] = 77
    assert read_conclusions("acme/shop", "a" * 40) == {"ci": "success", "audit": None}
    monkeypatch.setenv("GITHUB_RUN_ID", "77")
    assert read_conclusions("acme/shop", "a" * 40) == {"ci": "success"}
