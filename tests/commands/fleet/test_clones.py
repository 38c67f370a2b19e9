import base64
import shutil
import sys

import pytest

from tests.commands.fleet.hosted import CANONICAL, EDITED, OLD, outcomes
from tests.fake_github import TOKEN
from tests.support import GitRepo

UNREACHABLE = "cannot be fetched (it may be gone, or private to this token)"


def test_gone_private_and_empty_repositories_do_not_stop_the_rest(fleet):
    fleet.add("blog", {"lint.toml": OLD})
    fleet.register("empty")
    GitRepo(fleet.folder / "acme/empty")
    fleet.register("gone")
    fleet.add("private")
    fleet.server.tokens["acme/private"] = "another"
    fleet.add("shop")
    sweep = fleet.sweep()
    found = outcomes(sweep)
    assert found.pop("gone").startswith(f"{fleet.server.url}/acme/gone {UNREACHABLE}: ")
    assert found.pop("private").startswith(f"{fleet.server.url}/acme/private {UNREACHABLE}: ")
    assert found == {"blog": ["carried.stale"], "empty": "the repository is empty", "shop": []}
    assert (sweep["complete"], sweep["totals"]["audited"], sweep["totals"]["failed"]) == (False, 2, 3)
    assert [fleet.run("--fail-on", "never", *more).status for more in ([], ["--require-complete"])] == [0, 1]


def test_a_clone_follows_new_commits_force_pushes_and_deleted_branches(fleet):
    shop = fleet.add("shop", groundTruthBranch="live")
    shop.git("switch", "--quiet", "--create", "live")
    assert fleet.outcomes() == {"shop": []}
    shop.commit({"lint.toml": EDITED})
    assert fleet.outcomes() == {"shop": ["carried.modified"]}
    shop.git("reset", "--quiet", "--hard", "HEAD~")
    shop.commit({"lint.toml": OLD})
    assert fleet.outcomes() == {"shop": ["carried.stale"]}
    shop.git("branch", "--move", "live/next")
    assert fleet.outcomes() == {"shop": "the ref live does not resolve to a commit in this repository"}


def test_a_tag_does_not_stand_in_for_the_branch(fleet):
    shop = fleet.add("shop")
    shop.git("tag", "main")
    shop.commit({"lint.toml": EDITED})
    assert fleet.outcomes() == {"shop": ["carried.modified"]}


def test_an_earlier_clone_and_report_never_stand_in_for_a_failed_fetch(fleet):
    fleet.add("shop")
    assert fleet.run().status == 0
    fleet.server.tokens["acme/shop"] = "another"
    run = fleet.run()
    assert (run.status, UNREACHABLE in run.out) == (2, True)
    assert "\n**could not be audited**: " in (fleet.reports / "shop/audit.md").read_text()


def test_the_token_is_in_no_file_of_a_clone(fleet):
    fleet.add("shop")
    assert fleet.outcomes() == {"shop": []}
    stored = b"".join(path.read_bytes() for path in fleet.cache.rglob("*") if path.is_file())
    assert f"url = {fleet.server.url}/acme/shop\n".encode() in stored
    assert TOKEN.encode() not in stored
    assert base64.b64encode(f"x-access-token:{TOKEN}".encode()) not in stored


def test_a_damaged_clone_is_mended_and_the_repository_around_it_left_alone(fleet):
    fleet.add("shop")
    fleet.cache = fleet.hub.path / "clones"
    fleet.run()
    shutil.rmtree(next(fleet.cache.iterdir()) / "refs")
    assert fleet.outcomes() == {"shop": []}
    assert fleet.hub.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"


def as_an_earlier_release_made_it(fleet, *options):
    """Puts an empty repository in the place of the one clone."""
    fleet.run()
    (folder,) = fleet.cache.iterdir()
    folder.rename(fleet.folder / "discarded")
    clone = GitRepo(folder, init=False)
    clone.git("init", "--quiet", "--bare", *options)
    return clone


@pytest.mark.parametrize(("remote", "cached"), [("sha1", "sha256"), ("sha256", "sha1")])
def test_a_clone_with_another_hash_than_the_remotes_is_made_anew(fleet, monkeypatch, remote, cached):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DEFAULT_HASH", remote)
        fleet.add("shop", {"lint.toml": OLD})
    as_an_earlier_release_made_it(fleet, f"--object-format={cached}")
    assert fleet.outcomes() == {"shop": ["carried.stale"]}


def test_the_refs_that_git_itself_fetched_into_a_clone_do_not_outlast_a_sweep(fleet):
    shop = fleet.add("shop")
    as_an_earlier_release_made_it(fleet).git("fetch", "--quiet", shop, "+refs/heads/*:refs/remotes/origin/*")
    shop.commit({"lint.toml": OLD})
    assert fleet.outcomes() == {"shop": ["carried.stale"]}


def test_a_member_that_has_not_changed_costs_one_request(fleet):
    fleet.add("shop")
    fleet.run()
    before = fleet.server.fetches
    assert (fleet.outcomes(), fleet.server.fetches - before) == ({"shop": []}, 1)


def test_checkouts_are_read_at_the_ground_truth_with_no_fetch(fleet):
    shop = fleet.add("shop", {"lint.toml": EDITED})
    shop.git("switch", "--quiet", "--create", "repair")
    shop.commit({"lint.toml": CANONICAL})
    fleet.register("absent")
    checkouts = "--checkouts", fleet.folder / "acme"
    absent = "the checkouts folder has no clone named absent"
    assert fleet.outcomes(*checkouts) == {"absent": absent, "shop": ["carried.modified"]}
    assert fleet.outcomes(*checkouts, "--branch", "repair")["shop"] == []
    assert " | --branch repair | " in fleet.run(*checkouts, "--branch", "repair").out
    assert fleet.server.fetches == 0


def test_a_token_with_a_line_end_serves_git_as_it_serves_the_api(fleet, monkeypatch):
    fleet.add("shop")
    fleet.server.tokens["acme/shop"] = TOKEN
    monkeypatch.setenv("GITHUB_TOKEN", f"{TOKEN}\n")
    assert fleet.outcomes() == {"shop": []}


def test_a_dollar_in_a_path_or_a_url_is_no_variable(fleet, monkeypatch):
    monkeypatch.setenv("PLACE", "elsewhere")
    member = GitRepo(fleet.folder / "$PLACE/shop")
    member.commit({"lint.toml": OLD})
    fleet.register("shop", url=f"file://{member.path.as_posix()}")
    fleet.cache = fleet.folder / "cache-$PLACE"
    assert fleet.outcomes() == {"shop": ["carried.stale"]}
    assert [path.parent.name[:5] for path in fleet.cache.glob("*/HEAD")] == ["shop-"]


def test_the_variables_of_a_git_hook_do_not_turn_a_fetch_on_its_repository(fleet, repo, monkeypatch):
    fleet.add("shop", {"lint.toml": OLD})
    before = repo.read(".git/config")
    monkeypatch.setenv("GIT_DIR", str(repo.path / ".git"))
    monkeypatch.setenv("GIT_WORK_TREE", str(repo))
    assert fleet.outcomes() == {"shop": ["carried.stale"]}
    assert (repo.read(".git/config"), repo.git("for-each-ref")) == (before, "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other places")
def test_clones_are_kept_in_the_users_cache_folder(fleet, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(fleet.cache))
    fleet.add("shop")
    assert fleet.hub.driftgate("fleet").out.startswith("shop ")
    assert len(list(fleet.cache.glob("driftgate/clones/shop-*.git"))) == 1
