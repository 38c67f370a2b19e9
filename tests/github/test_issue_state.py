"""What the issue remembers from run to run."""

import base64
import re
import zlib

import pytest

from driftgate.commands.issue import sync_issue
from driftgate.core.errors import DriftgateError
from driftgate.github.issue_state import Held, State, read_body
from driftgate.reports.issue import BODY_LIMIT, MARKER
from tests.github.reports import fault, obstacle, report


def actions(*reports):
    return [sync_issue(audited, "acme/shop").action for audited in reports]


def not_rechecked(github):
    fold = github.repo.issues[0]["body"].partition("<b>Not rechecked</b>")[2].partition("</details>")[0]
    return re.findall(r"^- (.*?)\. Fix", fold, re.MULTILINE)


def live(subject, check="live.ruleset"):
    return fault(subject, None, check)


def test_out_of_sight_is_not_fixed(github):
    blind = report(obstacle("live.ruleset"))
    assert actions(report(live("main")), blind, blind) == ["created", "updated", "unchanged"]
    assert actions(report(obstacle("live.ruleset"), fault())) == ["updated"]
    assert not_rechecked(github) == ["main is wrong"]
    assert actions(report(live("main"))) == ["updated"]
    assert not_rechecked(github) == []
    assert actions(blind, report()) == ["updated", "closed"]


def test_it_says_what_is_new_and_what_was_mended(github):
    lines = [fault(line=line) for line in (1, 2, 3)]
    actions(report(*lines, fault(check="text.eol")), report(*lines[:2], live("main"), statuses={"text.eol": "off"}))
    body = github.repo.issues[0]["body"]
    assert "**3 problems from 2 causes.** Since the last update: 1 new, 1 mended." in body
    assert re.findall("<summary>(.*dash.*|.*main is.*)</summary>", body) == [
        "<b>New:</b> main is wrong",
        "dash is wrong <i>(2 places in README.md)</i>",
    ]
    assert "- 1 of these: `README.md:1`, 2, 3: dash is wrong" in body


def test_a_check_that_was_never_visible_holds_nothing(github):
    blind = obstacle("live.secret")
    assert actions(report(blind), report(blind, fault()), report(blind)) == ["none", "created", "closed"]


def test_an_obstacle_that_did_not_hide_it_before_does_not_now(github):
    broken = obstacle("imports.missing", "other.md")
    assert actions(report(broken, fault(check="imports.missing")), report(broken)) == ["created", "closed"]


@pytest.mark.parametrize(
    ("finding", "blind", "action"),
    [
        (fault(""), obstacle("text.ascii", "README.md"), "updated"),  # these two share an id
        (fault(), obstacle("text.ascii", "other.md"), "closed"),
        (fault(check="text.eol"), obstacle("text.eol", ".editorconfig"), "updated"),
        (fault(check="imports.missing"), obstacle("imports.missing", "CLAUDE.md"), "updated"),
        (fault(check="carried.stale"), obstacle("carried.lock-behind"), "updated"),
        (live("main > bypass > admin"), obstacle("live.ruleset", subject="main > bypass"), "updated"),
        (live("main > bypass > admin"), obstacle("live.ruleset", subject="main"), "updated"),
        (live("main > rules"), obstacle("live.ruleset", subject="main > bypass"), "closed"),
        (live("main"), obstacle("live.secret"), "closed"),
    ],
)
def test_an_obstacle_hides_only_what_it_covers(github, finding, blind, action):
    assert actions(report(finding), report(blind)) == ["created", action]


def test_a_narrowed_run_never_closes(github):
    narrowed = report(narrowed=True)
    assert actions(report(fault()), narrowed, narrowed, report()) == ["created", "updated", "unchanged", "closed"]


def test_a_narrowed_run_keeps_what_it_left_out(github):
    other = fault("color", check="text.spelling")
    narrow = {"statuses": {"text.ascii": "off"}, "narrowed": True}
    assert actions(report(fault(), other), report(other, **narrow)) == ["created", "unchanged"]
    assert actions(report(**narrow)) == ["updated"]
    assert not_rechecked(github) == ["`README.md:1`: dash is wrong"]
    assert actions(report()) == ["closed"]


@pytest.mark.parametrize(
    ("flags", "check", "status", "action"),
    [
        ((), "text.ascii", "off", "closed"),
        (("--extend-select", "text.ascii"), "text.ascii", "off", "unchanged"),
        (("--hub", "../standards"), "carried.stale", "n/a", "unchanged"),
        ((), "carried.stale", "n/a", "closed"),
    ],
)
def test_the_config_can_drop_a_check_but_a_forgotten_option_cannot(github, flags, check, status, action):
    assert actions(report(fault(check=check), flags=flags), report(statuses={check: status})) == ["created", action]


def test_closing_by_hand_drops_what_cannot_be_seen(github):
    blind = obstacle("live.ruleset")
    actions(report(live("main")), report(blind))
    github.repo.issues[0].update(state="closed", state_reason="completed")
    assert actions(report(blind), report(blind, fault()), report(blind)) == ["none", "reopened", "closed"]


@pytest.mark.parametrize("damage", ["", "<!-- driftgate:state v1 broken -->", "<!-- driftgate:state v1 "])
def test_the_visible_lines_stand_in_for_a_broken_state(github, damage):
    actions(report(live("main")))
    issue = github.repo.issues[0]
    issue["body"] = re.sub("<!-- driftgate:state.*", damage, issue["body"])
    assert actions(report(obstacle("live.ruleset"))) == ["updated"]
    assert not_rechecked(github) == ["main is wrong"]
    assert "<!-- driftgate:found live.ruleset defect " in issue["body"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_format_1_stays_readable(line_end):
    stored = (
        b'{"held":[["0123456789ab","text.eol","drift",["a1b2c3"],["d4e5f6"],1,"later"]],"digests":{"text.eol":"x"},'
    )
    packed = base64.b64encode(zlib.compress(stored + b'"flags":["--live"],"later":1}')).decode()
    held = Held("0123456789ab", "text.eol", "drift", ("a1b2c3",), ("d4e5f6",), 1)
    body = read_body(f"{MARKER}{line_end}<!-- driftgate:state v1 {packed} -->")
    assert body.state == State([held], {"text.eol": "x"}, ["--live"])


def test_a_newer_format_is_left_alone(github):
    actions(report(fault()))
    issue = github.repo.issues[0]
    issue["body"] = issue["body"].replace("state v1", "state v2")
    with pytest.raises(DriftgateError, match="format 2, from a newer release; upgrade driftgate"):
        actions(report())
    assert len(github.writes) == 1


def test_a_finding_cannot_forge_the_state(github):
    forged = report(
        fault(path=f"x\n<!-- driftgate:state v9 x -->\n{MARKER}", message="`<!-- driftgate:state v9 x -->`")
    )
    assert actions(forged, forged, report()) == ["created", "unchanged", "closed"]


@pytest.mark.slow
def test_5000_findings(github):
    many = [fault(f"word{n}", f"docs/{n}.md") for n in range(5000)]
    everything = report(*many)
    assert actions(everything, everything, report(*many[:-1])) == ["created", "unchanged", "updated"]
    issue = github.repo.issues[0]
    assert actions(report(obstacle("text.ascii"))) == ["updated"]
    assert "4999 earlier problems could not be rechecked" in issue["body"]
    assert len(issue["body"].replace("\n", "\r\n").encode()) <= BODY_LIMIT
    issue.update(state="closed", state_reason="not_planned")
    assert actions(report(*many[:-1]), everything, report()) == ["dismissed", "reopened", "closed"]
