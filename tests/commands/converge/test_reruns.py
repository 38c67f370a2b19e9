import pytest

from tests.commands.converge.site import DASHED, TEXT


@pytest.fixture
def pull(site):
    site.push({"a.md": DASHED})
    assert site.actions() == {"text": "opened"}
    return site.pulls[0]


def test_only_a_new_fix_updates_it_and_peoples_text_stays(site, github, pull):
    pull["body"] = f"above\n{pull['body']}\nbelow".replace("\n", "\r\n")
    site.push({"other.txt": "x\n"})
    assert (site.actions(), github.writes) == ({"text": "unchanged"}, [])
    site.push({"b.md": DASHED})
    assert site.actions() == {"text": "updated"}
    assert (site.pulls, site.changes(TEXT)) == ([pull], ["M a.md", "M b.md"])
    assert (pull["body"][:5], pull["body"][-5:], "b.md" in pull["body"]) == ("above", "below", True)
    assert (site.actions(), github.writes) == ({"text": "unchanged"}, [])


def test_it_closes_when_the_drift_goes_and_opens_another_when_it_returns(site, github, pull):
    site.push({"a.md": "plain\n"})
    assert site.actions() == {"text": "closed"}
    assert (site.actions(), github.writes) == ({}, [])
    site.push({"a.md": DASHED})
    assert site.actions() == {"text": "opened"}
    assert ([p["state"] for p in site.pulls], site.changes(TEXT)) == (["closed", "open"], ["M a.md"])


def test_a_run_that_did_not_look_leaves_it(site, github, pull):
    site.push({"b.md": "the colour\n"})
    for selector in "carried", "text.spelling":
        assert (site.actions("--select", selector), github.writes) == ({"text": "left"}, [])


@pytest.mark.parametrize("options", [(), ("--amend", "--no-edit")])
def test_a_persons_commit_is_neither_overwritten_nor_closed(site, github, pull, options):
    theirs = site.push({"mine.txt": "mine\n"}, TEXT, *options)
    for files in {"b.md": DASHED}, {"a.md": None, "b.md": None}:
        site.push(files)
        assert (site.actions(), github.writes) == ({"text": "left"}, [])
    assert site.origin.git("rev-parse", TEXT) == theirs


def test_a_push_just_before_the_update_is_kept(site, github, pull):
    site.push({"b.md": DASHED})
    github.before("PATCH", "/git/refs/", lambda: site.push({"mine.txt": "mine\n"}, TEXT))
    assert "their commits were kept" in site.converge().err
    assert site.read(TEXT, "mine.txt") == "mine"


def test_one_that_a_person_closed_stays_closed_until_the_fix_differs(site, github, pull):
    pull["state"] = "closed"
    site.origin.git("branch", "-D", TEXT)
    site.push({"a.md": f"# Title\n\n{DASHED}"})
    assert (site.actions(), github.writes) == ({"text": "declined"}, [])
    site.push({"b.md": DASHED})
    assert site.actions() == {"text": "opened"}
    assert [p["state"] for p in site.pulls] == ["closed", "open"]


def test_the_branch_of_a_squashed_pull_request_is_used_again(site, github, pull):
    site.push({"mine.txt": "mine\n"}, TEXT)
    site.pulls[0].update(state="closed", merged_at="2026-03-02T09:15:00Z")
    site.push({"a.md": "merged\n", "mine.txt": "mine\n", "b.md": DASHED})
    assert (site.actions(), site.changes(TEXT)) == ({"text": "opened"}, ["M b.md"])
    assert (site.actions(), github.writes) == ({"text": "unchanged"}, [])
