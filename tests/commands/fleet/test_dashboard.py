import json
import re

import pytest

from driftgate.commands.fleet_dashboard import DASHBOARD
from driftgate.github.issue_state import CONVERGENCE
from driftgate.reports.fleet_dashboard import END_MARKER, MARKER
from tests.commands.fleet.hosted import CANONICAL, EDITED, OLD
from tests.fake_github import TOKEN
from tests.fake_github.issues import BODY_LIMIT
from tests.support import ROOT
from tests.trust.test_untrusted_text import ODD, WORD, assert_inert


@pytest.fixture
def home(fleet, github):
    """The hub's repository on GitHub."""
    fleet.hub.git("remote", "add", "origin", f"{fleet.server.url}/acme/standards")
    return github.add_repo("acme/standards")


def sync(fleet, *words):
    fleet.github.log.clear()
    return fleet.sweep("--issues", "--no-reports", *words)["dashboard"]["action"]


def body_of(home):
    (issue,) = home.issues
    return issue["body"]


def row_of(home, name):
    return next(row for row in body_of(home).split("\n") if re.match(rf"\| \[?{name}\b", row))


def hide(repo, visibility="private"):
    repo.fields.update(private=True, visibility=visibility)


def merge_edited(fleet, edit):
    """Writes the dashboard from a shard whose entries `edit` has replaced."""
    shard = fleet.sweep("--shard", "1/1", "--no-reports")
    shard["repositories"] = edit(*shard["repositories"])
    fleet.hub.write({"shard.json": json.dumps(shard)})
    return sync(fleet, "--merge", "shard.json")


def test_a_fleet_with_one_of_each(fleet, home, snapshot):
    fleet.add_one_of_each()
    assert sync(fleet) == "created"
    assert fleet.steady(body_of(home)) == snapshot


def test_its_life(fleet, home, github, monkeypatch):
    shop = fleet.add("shop")
    assert (sync(fleet), home.issues) == ("none", [])
    shop.commit({"lint.toml": OLD})
    assert sync(fleet) == "created"
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1800000000")
    home.issues[0]["body"] = body_of(home).replace("\n", "\r\n")  # as GitHub's editor saves it
    assert (sync(fleet), github.writes) == ("unchanged", [])
    home.issues[0]["body"] = f"Ours, above.\n{body_of(home)}Ours, below."
    shop.commit({"lint.toml": EDITED})
    assert sync(fleet) == "updated"
    shop.commit({"lint.toml": CANONICAL})
    assert (sync(fleet), home.issues[0]["state"], "[issue]" in body_of(home)) == ("closed", "closed", False)
    assert (sync(fleet), github.writes) == ("none", [])
    shop.commit({"lint.toml": OLD})
    assert (sync(fleet), home.issues[0]["state"]) == ("reopened", "open")
    assert body_of(home).startswith(f"Ours, above.\n{MARKER}\n")
    assert body_of(home).endswith(f"\n{END_MARKER}\nOurs, below.")


def test_a_dismissal_holds_until_a_person_reopens_it(fleet, home):
    fleet.add("shop", {"lint.toml": OLD})
    sync(fleet)
    home.issues[0].update(state="closed", state_reason="not_planned")
    fleet.add("blog", {"lint.toml": EDITED})
    assert (sync(fleet), "blog" in body_of(home)) == ("dismissed", False)
    home.issues[0].update(state="open", state_reason="reopened")
    assert (sync(fleet), "blog" in body_of(home)) == ("updated", True)


def test_what_was_not_seen_keeps_it_open(fleet, home):
    shop = fleet.add("shop", {"lint.toml": OLD})
    sync(fleet)
    assert sync(fleet, "--select", "imports") == "updated"
    assert "only some of the checks: `--select imports`" in body_of(home)
    shop.commit({"lint.toml": CANONICAL, ".claude/settings.json": b"\xff\x00"})
    assert (sync(fleet), "Not fully checked" in row_of(home, "shop")) == ("updated", True)
    shop.commit({".claude/settings.json": None})
    assert sync(fleet, "--checkouts", fleet.hub.path) == "updated"
    assert "Could not be audited" in row_of(home, "shop")
    assert sync(fleet) == "closed"


def test_there_is_exactly_one(fleet, home):
    fleet.add("shop", {"lint.toml": OLD})
    sync(fleet)
    body = body_of(home)
    home.add_issue("other[bot]", "twin", body)
    home.add_issue("stranger", "pasted", body)
    assert sync(fleet) == "unchanged"
    assert [(issue["state"], issue["body"] == body) for issue in home.issues] == [
        ("open", True),
        ("closed", False),
        ("open", True),
    ]


def test_the_hubs_own_convergence_issue_is_another(fleet, home):
    fleet.hub.commit({"CLAUDE.md": "@./gone.md\n"})
    fleet.register("standards")
    assert [sync(fleet), sync(fleet)] == ["created", "unchanged"]
    own, dashboard = (issue["body"] for issue in home.issues)
    assert (DASHBOARD.split(own), CONVERGENCE.split(dashboard)) == (None, None)
    assert not re.search("<!-- driftgate:(issue|state)", dashboard)


def test_only_the_merge_of_shards_writes_it(fleet, home):
    for name in "blog", "shop":
        fleet.add(name, {"lint.toml": OLD})
    for number in 1, 2:
        fleet.run("--issues", "--shard", f"{number}/2", "--output", f"shards/{number}.json")
    fleet.run("--merge", "shards/*.json")
    assert home.issues == []
    assert [sync(fleet, "--merge", "shards/*.json"), sync(fleet)] == ["created", "unchanged"]


def test_a_merge_refuses_another_branch_and_no_token(fleet, home, monkeypatch):
    fleet.add("shop", {"lint.toml": OLD}).git("branch", "draft")
    fleet.run("--branch", "draft", "--shard", "1/1", "--output", "1.json")
    run = fleet.run("--merge", "1.json", "--issues")
    assert (run.status, "cannot go with `--branch`" in run.err, home.issues) == (2, True, [])
    monkeypatch.delenv("GITHUB_TOKEN")
    assert fleet.run("--merge", "1.json", "--issues").err.endswith("`--issues` needs a token in GITHUB_TOKEN\n")


def test_a_releases_shards_make_one(fleet, home, snapshot):
    hide(home)
    for path in (ROOT / "tests/release/frozen").glob("shard-*.json"):
        text = path.read_text().replace('"../standards"', f'"{fleet.server.url}/acme/standards"')
        fleet.hub.write({path.name: text})
    assert sync(fleet, "--merge", "shard-*.json") == "created"
    assert fleet.steady(body_of(home)) == snapshot


def test_a_rollout_is_linked_while_it_is_open(fleet, home, github):
    github.repo.data["git"] = fleet.add("shop", {"lint.toml": OLD}).path / ".git"
    github.add_token(TOKEN, contents="write", pull_requests="write", issues="write", workflows="write")
    sync(fleet, "--converge", "--hub", f"{fleet.server.url}/acme/standards")
    pull, issue = github.repo.issues
    assert row_of(home, "shop").endswith(f"| [issue]({issue['html_url']}), [pull request]({pull['html_url']}) |")
    assert sync(fleet) == "unchanged"
    pull["state"] = "closed"
    assert (sync(fleet), "pull request" in body_of(home)) == ("updated", False)


@pytest.mark.parametrize(
    ("hub", "member", "is_shown"),
    [
        ("public", "private", False),
        ("public", "internal", False),
        ("internal", "private", False),
        ("internal", "internal", True),
        ("private", "private", True),
    ],
)
def test_a_member_is_shown_only_where_the_hub_is_as_hidden(fleet, home, github, hub, member, is_shown):
    fleet.add("blog", {"lint.toml": OLD})
    fleet.add("shop", {"lint.toml": OLD, "CLAUDE.md": "@./merger.md\n"})
    hide(github.repo, member)
    if hub != "public":
        hide(home, hub)
    sync(fleet)
    assert ["merger" in body_of(home), "several share" in body_of(home)] == [is_shown] * 2


def test_a_public_dashboard_says_the_same_whatever_a_private_member_holds(fleet, home, github, snapshot):
    blog, shop = fleet.add("blog"), fleet.add("shop", {"lint.toml": OLD})
    hide(github.repo)
    assert sync(fleet) == "none"
    blog.commit({"lint.toml": OLD})
    assert sync(fleet) == "created"
    assert fleet.steady(body_of(home)) == snapshot
    shop.commit({"lint.toml": CANONICAL})
    assert sync(fleet) == "unchanged"
    blog.commit({"lint.toml": CANONICAL})
    assert (sync(fleet), home.issues[0]["state"]) == ("updated", "open")


def test_a_private_repository_that_the_registry_lacks_is_not_named(fleet, home, github):
    fleet.add("shop")
    hide(github.add_repo("acme/merger"))
    assert sync(fleet, "--live", "--select", "carried") == "created"
    assert "- `standards`: the registry lacks this repository" in body_of(home)
    assert "merger" not in body_of(home)


def test_a_public_namesake_does_not_expose_a_member_on_another_host(fleet, home):
    fleet.add("blog", {"lint.toml": OLD})
    fleet.add("shop", {"lint.toml": OLD})
    merge_edited(fleet, lambda blog, shop: [blog, shop | {"url": "https://elsewhere.example/acme/shop"}])
    assert "Not shown" in row_of(home, "shop")


def test_nothing_is_written_while_it_is_unknown_who_is_private(fleet, home, github):
    fleet.add("shop", {"lint.toml": OLD})
    github.fail("GET", "^/orgs/", 502, times=None)
    assert (sync(fleet), home.issues) == ("failed", [])


@pytest.mark.parametrize(
    ("spoil", "cure"),
    [
        (lambda fleet, _: fleet.github.fail("POST", "/standards/", 403), "the permission `issues: write`"),
        (lambda _, home: home.fields.update(has_issues=False), "Settings > General > Features"),
        (lambda fleet, _: fleet.hub.git("remote", "remove", "origin"), "its URL as `--hub`"),
        (lambda fleet, _: fleet.hub.git("remote", "set-url", "origin", "git@alias:acme/standards"), "as `--hub`"),
        (lambda _, home: home.add_issue("a[bot]", "long", "x" * 63_000 + f"\n{MARKER}"), "to a comment"),
    ],
)
def test_one_that_cannot_be_written_is_a_warning_with_its_cure(fleet, home, spoil, cure):
    fleet.add("shop", {"lint.toml": OLD})
    spoil(fleet, home)
    run = fleet.run("--issues", "--fail-on", "never", "--require-complete")
    assert (run.status, run.err.count("\n")) == (0, 1)
    assert run.err.startswith("driftgate: warning: the dashboard was not written: ")
    assert run.err.endswith(f"{cure}\n")


def test_it_holds_no_path_of_the_machine(fleet, home):
    hide(home)
    fleet.register("folder", url=str(fleet.folder / "no such" / "folder"))
    fleet.register("gone")
    fleet.add("shop", {"lint.toml": OLD})
    sync(fleet)
    assert (fleet.folder.name in body_of(home), body_of(home).count("**Could not be audited**")) == (False, 2)


def test_users_text_stays_text(fleet, home):
    def spoiled(entry):
        odd = {"path": f"{ODD} #1", "subject": WORD, "message": f"{WORD}\n{END_MARKER}\n"}
        entry["report"]["findings"][0] |= odd
        return entry

    for name in "blog", "shop", "third":
        fleet.add(name, {"lint.toml": OLD})
    merge_edited(fleet, lambda a, b, c: [spoiled(a), spoiled(b), {**failure(c["name"]), "error": WORD}])
    assert_inert(body_of(home), "issue")
    assert DASHBOARD.split(body_of(home)).below == ""


def failure(name):
    return {"name": name, "slug": f"acme/{name}", "status": "failed", "error": "the repository is empty"}


@pytest.mark.slow
def test_a_thousand_members_fit_worst_first(fleet, home):
    def many(shop):
        (stale,) = shop["report"]["findings"]
        for number in range(990):
            findings = [stale | {"path": f"\u00e9{index}.toml"} for index in range(number % 30)]
            report = shop["report"] | {"findings": findings, "checks": []}
            yield shop | {"name": f"service-{number}", "report": report, "markdown": ""}
        yield from (failure(f"gone-{number}") for number in range(10))

    hide(home)
    home.add_issue("a[bot]", "ours", "word " * 2000 + f"\n{MARKER}")
    fleet.add("shop", {"lint.toml": OLD})
    assert merge_edited(fleet, lambda shop: list(many(shop))) == "updated"
    body = body_of(home)
    counts = [int(count) for count in re.findall(r"(?m)^\| \[service\S+ \| (\d+) ", body)]
    assert BODY_LIMIT - 3000 < len(body.replace("\n", "\r\n").encode()) <= BODY_LIMIT
    assert (counts[0], counts) == (29, sorted(counts, reverse=True))
    rest = f"{957 - len(counts)} with problems, 10 that could not be audited, 33 with no problems"
    assert f"Left out for size: {1000 - len(counts)} repositories ({rest})." in body
    assert "Left out, and not audited: `gone-0`, " in body
