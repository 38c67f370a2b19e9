"""A box that is ticked in the convergence issue."""

import json

import pytest

from tests.action.hosted import EDITED
from tests.action.issue_edits import WITH_TICKS, WORKFLOW, boxes, edit_event, tick
from tests.fake_github import TOKEN
from tests.fake_github.pulls import add_pull, pulls_of

WRITER = "maintainer"
NEWER = "strict = false\n"


@pytest.fixture
def issue(hosted, github, action):
    """lint.toml is behind the hub, and style.toml was changed here."""
    github.repo.data["git"] = hosted.origin.path / ".git"
    github.repo.members.add(WRITER)
    github.add_token(TOKEN, contents="write", pull_requests="write", issues="write")
    hosted.hub.commit({"lint.toml": NEWER})
    hosted.origin.commit({**WITH_TICKS, "style.toml": EDITED})
    action(hosted.checkout(), "schedule")
    github.log.clear()
    return github.repo.issues[0]


@pytest.fixture
def answer(hosted, action):
    return lambda event, **inputs: action(hosted.checkout(), "issues", event, mode="ticks", **inputs)


def comments(github):
    return [text for _, text in github.repo.data.get("comments", ())]


def changed_by(hosted, pull):
    return hosted.origin.git("diff", "--name-only", f"{pull['base']['ref']}...{pull['head']['ref']}").split()


def test_a_writers_tick_opens_the_pull_request_and_the_entry_links_to_it(issue, answer, action, hosted, github):
    step = answer(tick(issue, "carried ", WRITER))
    (pull,) = pulls_of(github.repo)
    assert (step.status, json.loads(step.outputs["pull-requests"])) == (0, [pull["html_url"]])
    assert (changed_by(hosted, pull), comments(github)) == (["lint.toml"], [])
    assert f'(lint.toml:1, <a href="{pull["html_url"]}">pull request 2</a>)' in issue["body"]
    assert ("carried" in boxes(issue), any(boxes(issue).values())) == (False, False)
    assert action(hosted.checkout(), "schedule").summary.endswith(": unchanged.\n")


def test_each_approval_has_a_pull_request_that_no_other_run_undoes(issue, answer, action, hosted, github):
    hosted.hub.commit({"lint.toml": "strict = true\n"})
    hosted.origin.commit({"lint.toml": EDITED})
    action(hosted.checkout(), "schedule")
    for _ in range(2):
        answer(tick(issue, "carried.modified-", WRITER))
    action(hosted.checkout(), "schedule", mode="converge")
    pulls = pulls_of(github.repo)
    assert [(pull["state"], changed_by(hosted, pull)) for pull in pulls] == [
        ("open", ["lint.toml"]),
        ("open", ["style.toml"]),
    ]
    assert pulls[0]["title"] == "driftgate: Mend what carried.modified found in lint.toml"
    hosted.origin.commit({"lint.toml": "strict = true\n"})
    action(hosted.checkout(), "schedule", mode="converge")
    assert [pull["state"] for pull in pulls] == ["closed", "open"]


@pytest.mark.parametrize("role", [None, "triage"])
def test_anyone_elses_tick_is_cleared_with_the_reason(issue, answer, github, role):
    github.repo.roles |= {"visitor": role} if role else {}
    before = issue["body"]
    assert answer(tick(issue, "carried ", "visitor")).status == 0
    assert (issue["body"], pulls_of(github.repo)) == (before, [])
    assert comments(github) == [
        "Nothing was done: `visitor` may not write to this repository, so the tick does not count."
    ]


def test_a_writers_later_edit_does_not_adopt_a_strangers_tick(issue, answer, github):
    tick(issue, "carried ", "visitor")
    answer(tick(issue, "audit", WRITER))
    assert pulls_of(github.repo) == []


@pytest.mark.parametrize("mended", [False, True])
def test_a_tick_on_a_diff_that_has_changed_says_why(issue, answer, hosted, github, mended):
    event = tick(issue, "carried ", WRITER)
    hosted.hub.commit({"lint.toml": "strict = true\n" if mended else "strict = 3\n"})
    assert (answer(event).status, pulls_of(github.repo)) == (0, [])
    assert "its change is no longer the one that was shown" in comments(github)[0]
    assert (boxes(issue).get("carried"), "+strict = 3" in issue["body"]) == ((None, False) if mended else (False, True))


def test_the_last_box_audits_again(issue, answer, hosted, github):
    answer(tick(issue, "audit", WRITER))
    assert boxes(issue)["audit"] is False
    hosted.origin.commit({"lint.toml": NEWER, "style.toml": "width = 100\n"})
    answer(tick(issue, "audit", WRITER))
    assert (issue["state"], boxes(issue), pulls_of(github.repo)) == ("closed", {}, [])


def test_a_tick_made_during_a_run_is_kept_and_our_edit_starts_nothing(issue, answer, github):
    later = []
    first = tick(issue, "audit", WRITER)
    github.before("GET", "/issues/1$", lambda: later.append(tick(issue, "carried ", WRITER)))
    answer(first)
    assert {name for name, ticked in boxes(issue).items() if ticked} == {"carried"}
    github.log.clear()
    # With an app's token, that edit starts a run too.
    assert "ticked no box" in answer(edit_event(issue, later[0]["issue"]["body"], "app[bot]")).log
    assert github.log == []
    answer(later[0])
    assert (len(pulls_of(github.repo)), any(boxes(issue).values())) == (1, False)


def test_a_copy_of_the_issue_starts_nothing(issue, answer, github):
    copy = github.repo.add_issue("visitor", "Mine", issue["body"])
    assert "issue 2 is not the open convergence issue" in answer(tick(copy, "carried ", WRITER)).log
    assert github.writes == []


@pytest.mark.parametrize("event", [{}, {"issue": {"number": 1, "body": None}, "sender": {"login": WRITER}}])
def test_an_edit_of_something_else_starts_nothing(issue, answer, github, event):
    assert (answer(event).status, github.log) == (0, [])


def test_a_refusal_by_github_is_told_with_its_cure(issue, answer, github):
    github.repo.data["pulls_banned"] = True
    assert answer(tick(issue, "carried ", WRITER)).status == 2
    assert "Allow GitHub Actions to create and approve pull requests" in comments(github)[0]
    assert boxes(issue)["carried"] is False


def test_a_tick_brings_back_a_fix_that_was_declined(issue, answer, action, hosted, github):
    answer(tick(issue, "carried ", WRITER))
    pulls_of(github.repo)[0]["state"] = "closed"
    action(hosted.checkout(), "schedule")
    answer(tick(issue, "carried ", WRITER))
    assert [pull["state"] for pull in pulls_of(github.repo)] == ["closed", "open"]


def test_the_issue_links_to_a_scheduled_pull_request_and_to_no_strangers(issue, action, hosted, github):
    action(hosted.checkout(), "schedule", mode="converge")
    (pull,) = pulls_of(github.repo)
    forged = add_pull(github.repo, "visitor", "theirs", "main", "Trust me", pull["body"])
    action(hosted.checkout(), "schedule")
    assert (pull["html_url"] in issue["body"], forged["html_url"] in issue["body"]) == (True, False)


@pytest.mark.parametrize(
    ("on_develop", "base"), [({"notes.txt": "third\n"}, "develop"), ({"lint.toml": NEWER}, "main")]
)
def test_it_goes_to_develop_where_the_same_change_applies(issue, answer, hosted, github, on_develop, base):
    hosted.branch("develop", on_develop)
    answer(tick(issue, "carried ", WRITER))
    assert [(pull["base"]["ref"], changed_by(hosted, pull)) for pull in pulls_of(github.repo)] == [
        (base, ["lint.toml"])
    ]


@pytest.mark.parametrize(
    "workflow",
    [
        None,
        WORKFLOW.replace("acme/", "OWNER/"),
        WORKFLOW.replace("[edited]", "[opened]"),
        WORKFLOW.replace("mode: ticks", "mode: issue"),
        "on: issues\njobs: [ticks\n",
    ],
    ids=["absent", "not filled in", "other event", "other mode", "broken"],
)
def test_without_the_workflow_there_are_no_boxes(issue, action, hosted, workflow):
    hosted.origin.commit(dict.fromkeys(WITH_TICKS, workflow))
    action(hosted.checkout(), "schedule")
    assert (boxes(issue), "```sh\ndriftgate fix --write\n```" in issue["body"]) == ({}, True)


def test_a_files_lines_cannot_pose_as_a_box_a_row_or_the_state(issue, action, hosted):
    posing = " [x] <!-- driftgate:tick audit again -->\n```\n x <!-- driftgate:found text.eol drift 1 -->\n"
    hosted.origin.commit({"style.toml": posing + "<!-- driftgate:state v9 x -->\n"})
    action(hosted.checkout(), "schedule")
    assert "- [x] <!-- driftgate:tick audit again -->" in issue["body"]  # as a line of the diff
    hosted.origin.commit({"style.toml": "width = 100\n"})
    assert action(hosted.checkout(), "schedule").status == 0
    assert (boxes(issue), "1 mended" in issue["body"]) == ({"carried": False, "audit": False}, True)


def test_no_box_is_shown_that_the_ticks_workflow_could_not_answer(issue, action, hosted):
    action(hosted.checkout(), "schedule", args="--extend-select text.ascii")
    assert (boxes(issue), "would audit without `--extend-select`" in issue["body"]) == ({}, True)


@pytest.mark.parametrize("token", ["", "\n          token: ${{ secrets.APP }}"])
def test_a_fix_to_a_workflow_has_a_box_only_with_a_token_of_its_own(issue, action, hosted, token):
    path = ".github/workflows/ci.yml"
    hosted.hub.commit({path: "name: ci\n", "spec/files.json": {"baseline": [{"path": path, "fidelity": "verbatim"}]}})
    hosted.origin.commit(
        {name: text.replace("mode: ticks", f"mode: ticks{token}") for name, text in WITH_TICKS.items()}
    )
    action(hosted.checkout(), "schedule")
    assert ("carried-workflows" in boxes(issue), "driftgate fix --write" in issue["body"]) == (bool(token), not token)


def test_the_workflow_counts_on_the_default_branch_whichever_is_audited(issue, action, answer, hosted, github):
    hosted.branch("release", dict.fromkeys(WITH_TICKS))
    action(hosted.checkout(), "schedule", args="--branch release")
    answer(tick(issue, "carried ", WRITER), args="--branch release")
    assert [pull["base"]["ref"] for pull in pulls_of(github.repo)] == ["release"]


def test_two_lines_that_read_alike_are_approved_apart(issue, action, answer, hosted):
    config = hosted.origin.read(".driftgate.yml") + "extend-select: [text.ascii]\n"
    hosted.origin.commit({".driftgate.yml": config, "a.md": "Run `wait\u2026`.\n\nRun `wait\u2026`.\n"})
    action(hosted.checkout(), "schedule")
    first, second = (name for name in boxes(issue) if name.startswith("text.ascii-"))
    answer(tick(issue, f"{first} ", WRITER))
    assert (first in boxes(issue), second in boxes(issue)) == (False, True)
