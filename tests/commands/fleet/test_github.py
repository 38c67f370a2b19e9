from collections import Counter

import pytest

from tests.commands.fleet.hosted import CANONICAL, EDITED, outcomes
from tests.fake_github import TOKEN
from tests.fake_github.live import add_ruleset
from tests.support import brief

BLIND = "this token cannot list every private repository of acme"


def test_a_repository_costs_four_requests_and_one_for_each_ruleset(fleet, github):
    github.add_token(TOKEN, contents="write", administration="write", secrets="read", dependabot_secrets="read")
    fleet.hub.commit({"repo-config/settings.json": {"has_issues": False, "has_discussions": False}})
    fleet.add("shop", {"lint.toml": EDITED})
    fleet.add("blog")
    for name in "main", "tags":
        add_ruleset(github.repo, {"name": name})
    found = fleet.outcomes("--live")
    assert {"live.settings", "carried.modified"} <= set(found["shop"])
    assert Counter(request.repo and request.repo.slug for request in github.log) == {
        "acme/shop": 6,
        "acme/blog": 4,
        None: 2,  # the owner's list, once for the sweep
    }
    assert sorted(request.path for request in github.log if "/blog" in request.path) == [
        "/repos/acme/blog",
        "/repos/acme/blog/actions/secrets",
        "/repos/acme/blog/branches",
        "/repos/acme/blog/rulesets",
    ]


def test_without_live_or_issues_the_api_is_not_used(fleet, github):
    fleet.add("shop")
    assert (fleet.sweep()["registry"]["status"], github.log) == ("off", [])


def test_each_issue_goes_to_its_repository_and_one_failure_stops_no_other(fleet, github):
    blog = fleet.add("blog", {"lint.toml": EDITED})
    fleet.add("shop", {"lint.toml": EDITED})
    fleet.add("tidy")
    github.repo.fields["has_issues"] = False
    sweep = fleet.sweep("--issues")
    assert [entry["issue"]["action"] for entry in sweep["repositories"]] == ["created", "failed", "none"]
    assert sweep["repositories"][1]["issue"]["error"].startswith("issues are disabled in acme/shop")
    assert (outcomes(sweep)["shop"], sweep["complete"]) == (["carried.modified"], False)
    assert fleet.sweep("--issues")["repositories"][0]["issue"]["action"] == "unchanged"
    assert github.writes == [("POST", "/repos/acme/blog/issues")]
    blog.commit({"lint.toml": CANONICAL})
    assert fleet.sweep("--issues")["repositories"][0]["issue"]["action"] == "closed"


def test_the_registry_is_compared_with_the_owners_list(fleet, github):
    github.largest_page = 2
    fleet.add("shop")
    for name, status, archived in [
        ("awake", "archived", False),
        ("asleep", "backlog", True),
        ("retired", "archived", True),
        ("left-out", "excluded", True),
    ]:
        fleet.register(name, status=status)
        github.add_repo(f"acme/{name}", archived=archived)
    github.add_repo("acme/new", private=True)
    github.add_repo("acme/borrowed", fork=True)
    github.add_repo("other/tool")
    sweep = fleet.sweep("--live", "--select", "carried")
    assert brief(sweep["registry"]["problems"], "name", "message") == [
        ("asleep", "it is archived on GitHub, and the registry says backlog"),
        ("awake", "the registry says archived, and on GitHub it is not"),
        ("new", "the registry lacks this repository"),
    ]
    assert [entry["name"] for entry in sweep["skipped"]] == ["asleep", "awake", "left-out", "retired"]
    assert fleet.run("--live", "--select", "carried").status == 1


@pytest.mark.parametrize(
    ("kind", "token", "status", "reason"),
    [
        ("User", {}, "fail", ""),
        ("User", {"login": "acme"}, "fail", ""),
        ("User", {"login": "visitor"}, "unverified", BLIND),
        ("User", {"selected": ["acme/shop"]}, "unverified", BLIND),
        ("Organization", {"selected": ["acme/shop"]}, "unverified", BLIND),
    ],
)
def test_a_private_repository_is_found_or_the_blind_spot_named(fleet, github, kind, token, status, reason):
    fleet.register("shop", status="backlog")
    github.add_repo("acme/hidden", private=True)
    github.repo.fields["owner"]["type"] = kind
    github.add_token(TOKEN, **token)
    registry = fleet.sweep("--live")["registry"]
    assert (registry["status"], registry["reason"]) == (status, reason)


def test_a_list_that_cannot_be_read_leaves_the_sweep_incomplete(fleet, github):
    fleet.add("shop")
    github.fail("GET", "^/orgs/", 502, times=None)
    sweep = fleet.sweep("--live", "--select", "carried")
    assert (sweep["registry"]["status"], sweep["complete"], outcomes(sweep)) == ("unverified", False, {"shop": []})


def test_the_command_in_a_members_issue_gives_the_same_findings_in_a_fresh_clone(fleet, github, tmp_path):
    shop = fleet.add("shop", {"lint.toml": "edited\n"})
    fleet.hub.git("remote", "add", "origin", f"{fleet.server.url}/acme/standards")
    (swept,) = fleet.sweep("--issues", "--hub", ".")["repositories"]
    body = github.repo.issues[0]["body"]
    (command,) = (line.split() for line in body.split("\n") if line.startswith("driftgate audit"))
    pasted = shop.clone(tmp_path / "anywhere").report(*command[2:])
    assert [finding["id"] for finding in pasted["findings"]] == [f["id"] for f in swept["report"]["findings"]] != []
    assert str(tmp_path) not in body
