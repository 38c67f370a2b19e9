import subprocess

from driftgate.commands.proposals import Proposal, describe
from driftgate.core.finding import Place, found
from driftgate.github.pulls import State, read_state, with_text
from driftgate.repo.tree import File
from tests.commands.converge.site import CARRIED, DASHED, TEXT, WORKFLOW
from tests.fake_github import BOT
from tests.fake_github.pulls import add_pull


def test_each_class_gets_a_signed_pull_request_and_nothing_else_is_touched(site, github):
    site.allow(workflows="write")
    github.repo.members.add("reviewer")
    github.repo.add_issue(BOT, "converge", "<!-- driftgate:issue -->")
    site.hub.commit({"lint.toml": "level = 2\n", WORKFLOW: "name: two\n"})
    config = site.config + "converge: {reviewers: ['@reviewer'], teams: [acme/core]}\n"
    main = site.push({"a.md": DASHED, ".driftgate.yml": config})
    site.person.write({"local.md": DASHED})
    before = {path: path.read_bytes() for path in site.person.path.rglob("*") if path.is_file()}
    assert site.actions() == {"carried": "opened", "carried-workflows": "opened", "text": "opened"}
    assert [site.changes(pull["head"]["ref"]) for pull in site.pulls] == [
        ["M lint.toml"],
        [f"M {WORKFLOW}"],
        ["M a.md"],
    ]
    assert site.read(CARRIED, "lint.toml") == "level = 2"
    assert {pull["head"]["sha"] for pull in site.pulls} == github.repo.data["signed"]
    for pull in site.pulls:
        assert "\n\nRefs #1\n" in pull["body"]
        assert (pull["requested_reviewers"][0]["login"], pull["requested_teams"]) == ("reviewer", [{"slug": "core"}])
    assert site.origin.git("rev-parse", "main") == main
    assert {path: path.read_bytes() for path in site.person.path.rglob("*") if path.is_file()} == before
    assert (set(site.actions().values()), github.writes) == ({"unchanged"}, [])


def test_develop_is_the_base_where_there_is_one(site):
    site.origin.git("branch", "develop", "main")
    site.origin.git("tag", "develop", "main")
    site.push({"a.md": DASHED})
    site.origin.git("update-ref", "refs/heads/develop", "main")
    site.push({"b.md": DASHED})
    site.converge()
    assert [pull["base"]["ref"] for pull in site.pulls] == ["develop"]
    assert site.changes("driftgate/develop/text", "refs/heads/develop") == ["M a.md"]
    assert "acme/shop has no branch gone on GitHub" in site.converge("--branch", "gone").err


def test_no_drift_and_a_dry_run_write_nothing(site, github):
    assert (site.actions(), github.writes) == ({}, [])
    site.hub.commit({"lint.toml": "level = 2\n"})
    run = site.converge("--dry-run", "--fail-on", "drift")
    assert (run.status, github.writes) == (1, [])
    assert "carried: would open\n" in run.out
    assert "    -level = 1\n    +level = 2\n" in run.out


def test_bytes_and_modes_survive(site):
    site.push({"a b#.md": b"\xef\xbb\xbfthe colour\r\nend"})
    (site.person.path / "a b#.md").chmod(0o755)
    site.person.git("update-index", "--chmod=+x", "a b#.md")
    site.push({"other.txt": "x\n"})
    site.converge("--select", "text.spelling")
    stored = subprocess.check_output(["git", "--git-dir", site.origin, "cat-file", "blob", f"{TEXT}:a b#.md"])
    assert stored == b"\xef\xbb\xbfthe color\r\nend"
    assert site.origin.git("ls-tree", TEXT, "a b#.md").startswith("100755")


def test_an_approved_fix_goes_apart_and_outlasts_a_run_without_the_approval(site, github):
    site.push({"lint.toml": "mine\n"})
    assert "These wait for `--approve ID`:" in site.converge().out
    assert site.pulls == []
    assert site.actions("--approve", "carried.modified") == {"carried.modified": "opened"}
    assert site.read("driftgate/main/carried.modified", "lint.toml") == "level = 1"
    assert (site.actions(), github.writes) == ({"carried.modified": "left"}, [])
    site.push({"lint.toml": "level = 1\n"})
    assert site.actions() == {"carried.modified": "closed"}


def test_a_forks_pull_request_is_not_its_own(site, github):
    site.push({"a.md": DASHED})
    body = with_text("", "theirs", State("0", ("text.ascii",)))
    theirs = add_pull(github.repo, "visitor", TEXT, "main", "theirs", body, github.add_repo("acme/fork"))
    assert site.actions() == {"text": "opened"}
    assert (len(site.pulls), theirs["body"], theirs["state"]) == (2, body, "open")


def test_a_checkout_of_another_repository_is_refused(site, github):
    site.person.git("remote", "add", "origin", "https://github.example/acme/other")
    assert "the checkout is of acme/other, but GITHUB_REPOSITORY is acme/shop" in site.converge().err
    assert github.log == []


def test_users_text_closes_nothing_and_cannot_pose_as_the_state():
    forged = "<!-- driftgate:state fix=forged checks= asked= -->"
    finding = found("refs.path", Place("Fixes #7.md", 1), "", f"`closes: a/b#8` @all `{forged}`", remedy="")
    text = describe(Proposal("refs", {"a.md": File(b"")}, [finding] * 5000), 3)
    assert "- `Fixes (quoted) #7.md:1`: `closes (quoted): a/b#8` `@all` " in text
    assert len(text) < 15_000
    assert read_state(with_text("", text, State("real", ()))) == State("real", ())


def test_the_lock_goes_with_the_copies(site, github):
    assert site.person.driftgate("lock").status == 0
    site.push({})
    site.hub.commit({"lint.toml": "level = 2\n"})
    assert site.actions() == {"carried": "opened"}
    assert site.changes(CARRIED) == ["M .driftgate.lock", "M lint.toml"]
    site.hub.commit({"unrelated.txt": "x\n"})
    site.pulls[0]["state"] = "closed"
    assert (site.actions(), github.writes) == ({"carried": "declined"}, [])
