"""What release 0.1.0 read and wrote still opens, and means the same.

In `frozen/`, the YAML files are invented inputs. The JSON files are what commit c9cc009 wrote or answered for them,
less the rows of the removable LiveSpec checks. Users hold files like these, so NEVER regenerate or reformat them.
Where a later release corrects a wrong result, take out that one expectation, and say why in the commit.
"""

import base64
import json
import re
import shutil
import zlib

import pytest

from tests.action.git_server import GitServer
from tests.fake_github.pulls import pulls_of
from tests.release.world import BASELINE, CONFIG, FROZEN, LOCK, data, lines, statuses, text

MEANING = data("meaning.json")
ONLY_THE_HUB = "hub: ../standards\nhub-ref: v1\n"  # the name in the registry then comes from the lock
ISSUE = "issue", "--live", "--hub", "../standards", "--extend-select", "imports.cycle", "--fail-on", "never"
OWN_WORDS = (
    *("Actions must be pinned", "supply-chain", "replace the tag", "there is no release target", "a quotation"),
    *("The runbook says", "Overdue", "Members run the hub's copy", "No longer used", "Version control."),
)
UNREADABLE = {"docs/setup.md": b"\xff\xfe\x00"}
UNPROVEN = "b649b26b73a5"  # a dead path whose line is no older than the rename: the same finding, but advice


def assert_means(name, repo, *words):
    """`absent` holds the findings that the release made once any one key was taken out of the inputs."""
    run = repo.driftgate("audit", "--format", "json", "--fail-on", "never", *words)
    assert (run.status, run.err) == (0, "")
    report, released = json.loads(run.out), MEANING[name]
    present = {line.replace(" high", " medium") if UNPROVEN in line else line for line in released["present"]}
    assert present - set(lines(report)) == set()
    assert set(released["absent"]) & set(lines(report)) == set()
    assert {check: statuses(report).get(check) for check in released["checks"]} == released["checks"]
    return report


def test_the_config_and_the_hubs_manifests(shop, github):
    report = json.dumps(assert_means("live", shop.write({LOCK: None}), "--live"))
    assert [words for words in OWN_WORDS if words not in report] == []


def test_the_hubs_defaults(shop):
    assert_means("hub defaults", shop.write({CONFIG: ONLY_THE_HUB}))


def test_the_checks_that_are_on_without_a_config(shop):
    assert_means("no config", shop.write({CONFIG: None, LOCK: None}))


def by_url(config):
    """`--offline` still reads a hub that is given as a path."""
    return config.replace("../standards", "file:///absent/standards")


def test_the_lock_without_its_hub(shop, tmp_path):
    shutil.rmtree(tmp_path / "standards")
    assert_means("lock", shop.write({CONFIG: by_url(text("config.yml"))}), "--offline")
    assert_means("lock defaults", shop.write({CONFIG: by_url(ONLY_THE_HUB)}), "--offline")
    assert_means("lock without history", shop.write({LOCK: text("lock-shallow.json")}), "--offline")


def test_a_change_is_judged_at_the_locked_commit(shop):
    report = shop.write({CONFIG: "hub: ../standards\n"}).report("--since", "HEAD", "--select", "carried")
    assert report["stamp"]["hub_commit"] == data("lock.json")["commit"]


def test_the_reviewers_of_the_config(shop, github, tmp_path, monkeypatch):
    github.repo.data["git"] = shop.clone(tmp_path / "acme/shop", "--bare").path
    github.repo.members.add("release-bot")
    with GitServer(tmp_path) as server:
        monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
        run = shop.driftgate("converge", "--hub", tmp_path / "standards", "--select", "text.ascii")
    assert run.status == 0, run.err
    [pull] = pulls_of(github.repo)
    assert [user["login"] for user in pull["requested_reviewers"]] == ["release-bot"]
    assert [team["slug"] for team in pull["requested_teams"]] == ["platform"]


def test_the_hubs_tools(shop):
    checkup = json.loads(shop.driftgate("doctor", "--format", "json").out)
    expected = {"git": "pass", "future-git": "fail", "optional": "n/a", "own": "unverified"}
    assert ({tool["name"]: tool["status"] for tool in checkup["tools"]}, len(checkup["refused"])) == (expected, 1)


def test_the_baseline_silences_what_it_did(shop, github):
    assert_means("baseline", shop.write({BASELINE: text("baseline.json")}), "--live")


def test_the_baseline_tells_a_new_repeat_from_the_old_ones(shop):
    shop.write({BASELINE: text("baseline.json"), "docs/style.md": "New \u2014 one.\n\n" + shop.read("docs/style.md")})
    assert [(f["path"], f["line"]) for f in shop.findings("text.ascii")] == [("docs/style.md", 1)]


@pytest.mark.parametrize("name", MEANING["fix"])
def test_the_report_is_still_applied(shop, name):
    approvals = [word for check in MEANING["fix"][name]["approve"] for word in ("--approve", check)]
    run = shop.driftgate("fix", "--report", FROZEN / "report.json", "--write", "--fail-on", "never", *approvals)
    assert run.status == 0, run.err
    assert (
        shop.stage().git("diff", "--cached", "--raw", "--no-renames", "--abbrev=12").splitlines()
        == MEANING["fix"][name]["changes"]
    )


def test_the_report_is_refused_once_a_file_has_changed(shop):
    shop.commit({"VERSION": "1.2.1\n"})
    assert shop.driftgate("fix", "--report", FROZEN / "report.json", "--write").status == 2
    assert shop.git("status", "--porcelain") == ""


def test_the_shards_still_merge(repo):
    merge = "fleet", "--merge", FROZEN / "shard-1.json", FROZEN / "shard-2.json", "--format"
    run = repo.driftgate(*merge, "json")
    sweep, released = json.loads(run.out), MEANING["merge"]
    assert (run.status, sweep["verdict"], sweep["complete"]) == (1, "not-operational", False)
    assert sweep["totals"].items() >= released["totals"].items()
    assert [[q["check"], q["path"], q["repositories"]] for q in sweep["questions"]] == released["questions"]
    assert {e["name"]: lines(e["report"]) for e in sweep["repositories"] if "report" in e} == released["findings"]
    assert "ruff.toml" in repo.read("reports/store/audit.md")
    assert [repo.driftgate(*merge, form).status for form in ("text", "markdown", "html")] == [1, 1, 1]


def held(body):
    """The ids that hold the issue open, read as docs/issue.md describes."""
    packed = re.search(r"<!-- driftgate:state v\d+ (\S+) -->", body)[1]
    return {row[0] for row in json.loads(zlib.decompress(base64.b64decode(packed)))["held"]}


@pytest.fixture
def issue(shop, github):
    """The released issue. A file broke after it was filed, so it has findings that were not rechecked."""
    shop.commit(UNREADABLE)
    return github.repo.add_issue(**data("issue.json"))


def test_the_issue_is_taken_over_in_place_and_once(shop, github, issue):
    before = issue["body"]
    assert shop.driftgate(*ISSUE).status == 0
    assert (github.repo.issues, issue["state"]) == ([issue], "open")
    assert held(issue["body"]) >= held(before) - {UNPROVEN}
    assert "### Must fix" in issue["body"]
    assert (shop.driftgate(*ISSUE).status, len(github.writes)) == (0, 1)


def test_a_dismissed_issue_knows_every_finding_that_it_held(shop, github, issue):
    """Findings that only a later release makes are baselined, since they would rightly reopen it."""
    findings = shop.report(*ISSUE[1:])["findings"]
    later = [f for f in findings if f["id"] not in {line.split()[0] for line in MEANING["issue"]}]
    entries = [{"check": f["check"], "path": f["path"], "subject": f["subject"], "anchors": [""]} for f in later]
    shop.write({BASELINE: {"version": 1, "findings": entries}})
    issue.update(state="closed", state_reason="not_planned")
    assert (shop.driftgate(*ISSUE).status, github.writes) == (0, [])


def test_the_issue_drops_what_was_fixed_and_keeps_what_is_out_of_sight(shop, github, issue):
    before = issue["body"]
    fixed = {line.split()[0] for line in MEANING["issue"] if " text.invisible " in line}
    shop.commit({"src/pay.py": "def pay():\n    return 1\n"})
    assert shop.driftgate("issue", "--fail-on", "never").status == 0  # without the flags that found the rest
    assert held(before) - held(issue["body"]) - {UNPROVEN} == fixed != set()
    kept = [line for line in before.splitlines() if line.endswith(tuple(f"{id} -->" for id in held(issue["body"])))]
    unseen = issue["body"].partition("<b>Not rechecked</b>")[2].partition("</details>")[0]
    rows = re.findall(r"(?m)^- (.*) <!-- driftgate:found", unseen)
    assert rows and all(any(row in line for line in kept) for row in rows)
    assert issue["body"].startswith("Text above.\n")
    assert issue["body"].rstrip().endswith("Text below.")


def test_an_issue_that_stores_counts_notices_only_a_rise(repo, github):
    """It was filed for 1,700 dead links, and only its hidden comments are kept here."""
    issue = github.repo.add_issue(**data("issue-overflow.json"), state="closed", state_reason="not_planned")
    for count, state in (1700, "closed"), (1701, "open"):
        repo.commit({CONFIG: "select: [refs.link]\n", "AGENTS.md": "".join(f"- [a]({n}.md)\n" for n in range(count))})
        repo.driftgate("issue")
        assert (github.repo.issues, issue["state"]) == ([issue], state)
