"""Whole runs against a GitHub that fails at each request in turn, or for a long time."""

import copy
import itertools
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from driftgate.github.client import MAX_PAUSED
from tests.commands.converge.conftest import site  # noqa: F401
from tests.commands.converge.site import TEXT
from tests.commands.fleet.conftest import fleet  # noqa: F401
from tests.commands.fleet.hosted import EDITED
from tests.fake_github.live import secrets
from tests.github.outages import outages
from tests.github.standard import STANDARD, conform

pytestmark = pytest.mark.slow

LIVE = "select: [live.settings, live.ruleset, live.secret]\n"


@pytest.fixture
def shop(repo, github):
    repo.commit({**STANDARD, ".driftgate.yml": "hub: .\n" + LIVE})
    conform(github, github.repo)
    return repo


@pytest.fixture
def members(fleet, monkeypatch):  # noqa: F811
    """A fleet whose workers are threads, so that their pauses are seen here."""
    monkeypatch.setattr("driftgate.commands.fleet.ProcessPoolExecutor", ThreadPoolExecutor)
    return fleet


@pytest.fixture
def origin(site):  # noqa: F811
    site.push({"a.md": "the colour \u00e9\n", ".driftgate.yml": "select: [text.spelling]\nconverge: {teams: [core]}\n"})
    return site


def sweep(members):
    return members.sweep("--live", "--issues", "--jobs", 1, "--checkouts", members.folder / "acme", "--no-reports")


def states(repo):
    return [issue["state"] for issue in repo.issues]


def proven(report):
    return {(f["check"], f["subject"]) for f in report["findings"] if f["level"] in ("defect", "drift")}


def set_drift(repo, drift):
    repo.fields["has_wiki"] = "wiki" in drift
    secrets(repo, "organization")[:] = [] if "secret" in drift else ["APP_KEY"]


@pytest.mark.parametrize(
    ("history", "drift", "action"),
    [
        ([], "secret", "created"),
        (["wiki"], "secret", "updated"),
        (["secret"], "", "closed"),
        (["wiki", ""], "secret", "reopened"),
    ],
)
def test_issue(shop, github, monkeypatch, history, drift, action):
    def run():
        return shop.driftgate("issue", "--live", "--format", "json", "--fail-on", "never")

    for earlier in history:
        set_drift(github.repo, earlier)
        run()
    set_drift(github.repo, drift)
    before, wanted = copy.deepcopy(github.repo.issues), ["open" if drift else "closed"]
    github.log.clear()
    clean = run()
    assert (clean.err.split()[0], states(github.repo)) == (action, wanted)
    truth = proven(json.loads(clean.out))
    assert len(truth) == bool(drift)
    for outage in outages(github, monkeypatch, list(github.log)):
        github.repo.issues[:] = copy.deepcopy(before)
        done = run()
        report = json.loads(done.out or '{"findings": [], "complete": false}')
        assert done.status in (0, 2)
        assert "bug" not in done.err
        assert proven(report) == truth or (proven(report) < truth and not report["complete"])
        assert len(github.repo.issues) <= 1
        if action == "updated":  # even where the old drift is gone and the outage hides the new
            assert states(github.repo) == ["open"]
        if outage.method != "GET" and done.status:
            github.recover()
            assert (run().status, states(github.repo)) == (0, wanted)


def test_drift_that_an_outage_hides_closes_no_issue(shop, github, monkeypatch):
    github.repo.data["rulesets"][0]["rules"].pop()
    shop.driftgate("issue", "--live")
    github.log.clear()
    shop.driftgate("issue", "--live")
    for _ in outages(github, monkeypatch, list(github.log)):
        shop.driftgate("issue", "--live")
        assert (states(github.repo), "non_fast_forward" in github.repo.issues[0]["body"].replace("\\", "")) == (
            ["open"],
            True,
        )


def test_converge(origin, github, monkeypatch):
    assert origin.actions() == {"text": "opened"}
    for outage in outages(github, monkeypatch, list(github.log)):
        github.repo.issues.clear()
        origin.origin.git("update-ref", "-d", f"refs/heads/{TEXT}")
        run = origin.converge()
        assert run.status == 0 or (run.status == 2 and "it is safe to run again" in run.err)
        assert run.status == 0 or outage.lasts != "once"
        if run.status and TEXT in origin.origin.git("branch"):
            github.recover()
            assert origin.person.driftgate("converge").status == 0
        elif run.status:
            assert github.repo.issues == []
            continue
        (pull,) = origin.pulls
        assert (origin.read(TEXT, "a.md"), pull["requested_teams"]) == ("the color \u00e9", [{"slug": "core"}])


def test_fleet(members, github, monkeypatch):
    members.hub.commit(STANDARD)
    members.add("shop", {"lint.toml": EDITED, ".driftgate.yml": LIVE.replace("[", "[carried, ")})
    conform(github, github.repo)
    (clean,) = sweep(members)["repositories"]
    assert (proven(clean["report"]), clean["issue"]["action"]) == ({("carried.modified", "")}, "created")
    for _ in outages(github, monkeypatch, list(github.log)):
        github.repo.issues.clear()
        swept = sweep(members)
        (entry,) = swept["repositories"]
        assert swept["registry"]["problems"] == []
        assert "bug" not in entry.get("error", "")
        assert "error" in entry or proven(entry["report"]) == proven(clean["report"])
        assert states(github.repo) == ["open"] or (states(github.repo) == [] and not swept["complete"])


def test_export(repo, github, monkeypatch):
    def written():
        return {path.name: json.loads(path.read_text()) for path in repo.path.glob("repo-config/*")}

    conform(github, github.repo)
    clean, whole = repo.driftgate("export"), written()
    assert sorted(whole) == ["actions.json", "main.json", "settings.json"]
    said = set(clean.out.split("\n"))
    for _ in outages(github, monkeypatch, list(github.log)):
        shutil.rmtree(repo.path / "repo-config", ignore_errors=True)
        run = repo.driftgate("export")
        assert all(fields.items() <= whole[name].items() for name, fields in written().items())
        assert (run, written()) == (clean, whole) or "GitHub" in "".join({*run.out.split("\n"), run.err} - said)


@pytest.mark.parametrize("method", ["*", "POST"])
def test_a_long_rate_limit_costs_a_fleet_ten_minutes(members, github, method):
    for number in range(4):
        members.add(f"shop{number}", {"lint.toml": EDITED})
    github.fail(method, "", 429, headers={"Retry-After": "120"}, times=None)
    swept = sweep(members)
    assert (sum(github.sleeps), swept["complete"], len(swept["repositories"])) == (MAX_PAUSED, False, 4)


def test_a_fleet_stops_asking_a_github_that_only_wastes_its_time(members, github, monkeypatch):
    for number in range(4):
        members.add(f"shop{number}")
    monkeypatch.setattr("driftgate.github.client.monotonic", itertools.count(step=100).__next__)
    github.fail("*", "", 504, times=None)
    swept = sweep(members)
    assert (len(github.log), swept["complete"]) == (6, False)
    assert "GitHub has been failing for too long" in swept["repositories"][-1]["error"]


def test_a_spent_quota_is_not_sat_out_and_closes_nothing(shop, github):
    set_drift(github.repo, "secret")
    shop.driftgate("issue", "--live")
    github.quota = 2
    run = shop.driftgate("issue", "--live")
    assert (run.status, github.sleeps, states(github.repo)) == (2, [], ["open"])
    assert run.err.endswith("API rate limit exceeded; run again later\n")


def test_a_renamed_repository_on_an_enterprise_server(origin, github, monkeypatch):
    origin.push({**STANDARD, ".driftgate.yml": "hub: .\n" + LIVE.replace("[", "[text.spelling, ")})
    conform(github, github.repo)
    github.base_path, github.largest_page = "/api/v3", 1
    monkeypatch.setenv("GITHUB_API_URL", github.url)
    for title in "one", "two":
        github.repo.add_issue("stranger", title, "text", state="open")
    assert origin.person.driftgate("issue", "--live").out.endswith("/issues/3: 1 finding to fix\n")
    github.repo.rename("acme/store")
    github.repo.data["git"] = origin.origin.path.rename(origin.origin.path.with_name("store"))
    assert origin.person.driftgate("issue", "--live").out.endswith("/issues/3 as it is: 1 finding to fix\n")
    assert origin.person.driftgate("export").status == 0
    assert {request.status for request in github.log} == {200, 201, 301}
    assert (origin.actions(), origin.actions()) == ({"text": "opened"}, {"text": "unchanged"})
    assert "Refs #3" in origin.pulls[0]["body"]
