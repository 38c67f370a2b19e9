"""There is exactly one issue, whatever GitHub and people do."""

import pytest

from driftgate.commands.issue import TITLE, sync_issue
from driftgate.core.errors import DriftgateError
from driftgate.github.client import Client
from driftgate.reports.issue import MARKER
from tests.fake_github import BOT
from tests.github.reports import STAMP, fault, report

ISSUES = "/repos/acme/shop/issues"
URL = "https://github.example/acme/shop/issues/1"
ONE, TWO, CLEAN = report(fault()), report(fault(), fault("quote")), report()


def sync(audited, token=None):
    return sync_issue(audited, "acme/shop", token and Client(token)).action


def states(github):
    return [issue["state"] for issue in github.repo.issues]


def test_the_whole_life(github):
    assert sync_issue(CLEAN, "acme/shop") == ("none", "", "no issue is open, and there is nothing to file")
    assert sync_issue(ONE, "acme/shop") == ("created", URL, f"created {URL}: 1 finding to fix")
    (issue,) = github.repo.issues
    assert issue["title"] == TITLE
    assert [sync(ONE), sync(TWO)] == ["unchanged", "updated"]
    assert "quote is wrong" in issue["body"]
    assert [sync(CLEAN), sync(CLEAN)] == ["closed", "none"]
    assert (issue["state"], issue["state_reason"]) == ("closed", "completed")
    assert "**No problems.** Since the last update: 2 mended." in issue["body"]
    assert (sync(ONE), issue["state"]) == ("reopened", "open")
    assert github.writes == [("POST", ISSUES), *[("PATCH", f"{ISSUES}/1")] * 3]


def test_a_new_stamp_and_moved_lines_are_no_change(github):
    sync(report(fault(line=3, evidence="1.2 in setup.cfg:4, line 9, at 1a2b3c4"), fault("quote", line=4)))
    moved = fault(line=30, evidence="1.2 in setup.cfg:40, line 90, at 5d6e7f8"), fault("quote", line=1)
    assert sync(report(*moved, stamp=STAMP._replace(time="2027-01-01T00:00:00Z", commit="b" * 40))) == "unchanged"
    assert len(github.writes) == 1
    assert sync(report(fault(evidence="1.3 in setup.cfg:4, line 9, at 1a2b3c4"), moved[1])) == "updated"


def test_only_proven_findings_hold_it_open(github):
    weak = report(fault(confidence="medium"), fault("advice", level="note"))
    assert [sync(weak), sync(ONE), sync(weak)] == ["none", "created", "closed"]


@pytest.mark.parametrize("reason", ["not_planned", "duplicate"])
def test_a_dismissed_issue_reopens_only_for_new_findings(github, reason):
    sync(TWO)
    github.repo.issues[0].update(state="closed", state_reason=reason)
    assert [sync(TWO), sync(ONE), sync(CLEAN), sync(TWO)] == ["dismissed", "dismissed", "none", "dismissed"]
    assert len(github.writes) == 1
    assert sync(report(fault(), fault(line=2))) == "reopened"


def test_closing_as_completed_does_not_fix_anything(github):
    sync(ONE)
    github.repo.issues[0].update(state="closed", state_reason="completed")
    assert sync(ONE) == "reopened"


def test_what_people_add_stays(github):
    sync(ONE)
    issue = github.repo.issues[0]
    edited = f"```make``` is owned by the release team\n\n{issue['body']}\nSee the wiki.".replace("\n", "\r\n")
    issue.update(title="Mine", labels=[{"name": "chore"}], body=edited)
    assert [sync(ONE), sync(TWO), sync(CLEAN), sync(ONE)] == ["unchanged", "updated", "closed", "reopened"]
    assert (issue["title"], issue["labels"]) == ("Mine", [{"name": "chore"}])
    assert issue["body"].startswith(f"```make``` is owned by the release team\n\n{MARKER}\n")
    assert issue["body"].endswith(" -->\n\nSee the wiki.")


def test_a_deleted_marker_comes_back(github):
    sync(ONE)
    issue = github.repo.issues[0]
    issue["body"] = issue["body"].replace(MARKER, "")
    assert sync(TWO) == "updated"
    assert (issue["body"].count(MARKER), issue["body"].count("dash is wrong")) == (1, 1)


def test_others_issues_are_not_adopted(github):
    github.repo.members.add("member")
    github.repo.add_issue("stranger", TITLE, MARKER)
    github.repo.add_issue("stranger", TITLE, MARKER, user=None)
    github.repo.add_issue(BOT, TITLE, MARKER, pull_request={})
    github.repo.add_issue(BOT, TITLE, None)
    github.repo.add_issue("member", "A question", f"What is this?\n```\n{MARKER}\n```\n> {MARKER}")
    assert [sync(ONE), sync(CLEAN)] == ["created", "closed"]
    assert github.writes == [("POST", ISSUES), ("PATCH", f"{ISSUES}/6")]


def test_a_personal_token_knows_its_own_issue(github):
    token = github.add_token("personal", "maintainer", issues="write")
    assert [sync(ONE, token), sync(ONE, token)] == ["created", "unchanged"]


@pytest.mark.parametrize("tokens", [(None, "personal"), ("personal", None), (None, "app")])
def test_a_change_of_token_files_no_second_issue(github, tokens):
    github.repo.members.add("maintainer")
    github.add_token("personal", "maintainer", issues="write")
    github.add_token("app", "fleet[bot]", issues="write")
    assert [sync(ONE, token) for token in tokens] == ["created", "unchanged"]


@pytest.mark.parametrize("role", ["triage", "write", "maintain", "admin"])
def test_a_private_members_issue_is_kept_by_the_workflow(github, role):
    github.repo.roles["quiet"] = role
    assert sync(ONE, github.add_token("personal", "quiet", issues="write")) == "created"
    assert github.repo.issues[0]["author_association"] == "NONE"
    assert [sync(TWO), sync(CLEAN), sync(ONE), states(github)] == ["updated", "closed", "reopened", ["open"]]


def test_a_forger_is_asked_about_once_and_a_deleted_account_is_a_stranger(github):
    for login in "stranger", "stranger", "gone":
        github.repo.add_issue(login, TITLE, MARKER, author_association="CONTRIBUTOR")
    github.fail("GET", "/gone/permission", 404, times=None)
    assert (sync(ONE), github.writes) == ("created", [("POST", ISSUES)])
    assert sum(request.path.endswith("/permission") for request in github.log) == 2


@pytest.mark.parametrize("state", ["open", "closed"])
@pytest.mark.parametrize(("status", "cure"), [(403, "take the marker out of #1"), (502, "it is safe to run again")])
def test_an_author_who_cannot_be_looked_up_gets_no_twin(github, state, status, cure):
    github.repo.add_issue("quiet", TITLE, MARKER, state=state)
    github.fail("GET", "/permission$", status, times=None)
    with pytest.raises(DriftgateError, match=cure):
        sync(ONE)
    assert github.writes == []


def test_a_forger_cannot_stop_a_token_that_may_not_look_authors_up(github):
    token = github.add_token("personal", "reader", issues="write")
    sync(ONE, token)
    github.repo.add_issue("stranger", TITLE, MARKER)
    assert [sync(TWO, token), sync(CLEAN, token), sync(CLEAN, token), sync(ONE, token)] == [
        *("updated", "closed", "none", "reopened")
    ]


def test_found_on_a_later_page_after_a_rename(github):
    for _ in range(150):
        github.repo.add_issue("stranger", "Other", "text")
    sync(ONE)
    github.repo.rename("acme/store")
    assert sync(TWO) == "updated"
    assert github.writes[-1] == ("PATCH", "/repos/acme/store/issues/151")


def test_racing_runs_end_with_one_open_issue(github):
    github.before("POST", ISSUES, lambda: sync(ONE))
    assert sync_issue(ONE, "acme/shop").url == URL
    assert states(github) == ["open", "closed"]
    assert github.repo.issues[1]["body"] == "Duplicate of #1\n"
    assert [sync(CLEAN), sync(ONE), states(github)] == ["closed", "reopened", ["open", "closed"]]


def test_a_code_block_left_open_above_the_marker_is_not_lost(github):
    sync(ONE)
    issue = github.repo.issues[0]
    issue["body"] = f"```\nmine\n{issue['body']}"
    assert (sync(TWO), issue["body"].startswith(f"```\nmine\n{MARKER}")) == ("updated", True)


def test_a_twin_left_by_an_interrupted_race_is_closed(github):
    sync(ONE)
    github.repo.add_issue(BOT, TITLE, github.repo.issues[0]["body"])
    assert (sync(ONE), states(github)) == ("unchanged", ["open", "closed"])


def test_a_lost_answer_is_not_a_lost_issue(github):
    github.fail("POST", ISSUES, 502, after=True)
    assert sync_issue(ONE, "acme/shop").url == URL
    assert github.writes == [("POST", ISSUES)]


@pytest.mark.parametrize(
    ("fields", "message"),
    [({"has_issues": False}, "issues are disabled in acme/shop: turn them on"), ({"archived": True}, "is archived")],
)
def test_a_repository_that_takes_no_issues(github, fields, message):
    github.repo.fields.update(fields)
    with pytest.raises(DriftgateError, match=message):
        sync(ONE)


def test_a_read_only_token(github):
    with pytest.raises(DriftgateError, match=r"403 to POST .*; the token needs the permission `issues: write`$"):
        sync(ONE, github.add_token("reader", issues="read"))


@pytest.mark.parametrize("slug", ["acme/..", "acme/shop/issues", "acme/shop?x", "shop"])
def test_a_bad_name_is_not_sent(github, slug):
    with pytest.raises(DriftgateError, match="is not a GitHub repository's OWNER/NAME"):
        sync_issue(ONE, slug)
    assert github.log == []
