import pytest

from tests.commands.converge.site import DASHED, TEXT, WORKFLOW
from tests.fake_github import BOT
from tests.fake_github.pulls import add_pull

pytestmark = pytest.mark.slow


def test_the_workflow_refusal_names_the_cure_and_the_others_go_on(site):
    site.hub.commit({"lint.toml": "level = 2\n", WORKFLOW: "name: two\n"})
    site.push({"a.md": DASHED})
    run = site.converge()
    assert (run.status, [pull["head"]["ref"] for pull in site.pulls]) == (2, ["driftgate/main/carried", TEXT])
    assert run.err.startswith("carried-workflows: failed: ")
    assert "Workflows: write" in run.err


def test_the_ban_names_the_switch_and_the_next_run_uses_the_branch(site, github):
    site.push({"a.md": DASHED})
    github.repo.data["pulls_banned"] = True
    assert "Settings > Actions > General" in site.converge().err
    github.repo.data["pulls_banned"] = False
    assert (site.actions(), github.writes) == ({"text": "opened"}, [("POST", "/repos/acme/shop/pulls")])


def test_a_refused_reviewer_is_asked_again(site, github):
    site.push({"a.md": DASHED, ".driftgate.yml": site.config + "converge: {reviewers: [reviewer]}\n"})
    run = site.converge()
    assert run.err.startswith("text: failed https://github.example/acme/shop/pull/1: ")
    assert "check `converge` in the config" in run.err
    github.repo.members.add("reviewer")
    assert site.actions() == {"text": "updated"}
    assert [user["login"] for user in site.pulls[0]["requested_reviewers"]] == ["reviewer"]


def test_racing_runs_end_with_one_open_pull_request(site, github):
    site.push({"a.md": DASHED})

    def rival():
        sent = github.log[-1].body
        add_pull(github.repo, BOT, TEXT, "main", sent["title"], sent["body"])

    github.before("POST", "/pulls$", rival)
    assert "/pull/1" in site.converge().out
    assert [pull["state"] for pull in site.pulls] == ["open", "closed"]
    assert site.actions() == {"text": "unchanged"}


@pytest.mark.parametrize("path", ["/git/refs/", "/pulls/1$"])
@pytest.mark.parametrize("after", [False, True])
def test_an_update_that_was_cut_off_is_finished_with_one_commit(site, github, path, after):
    site.push({"a.md": DASHED})
    site.converge()
    site.push({"b.md": DASHED})
    github.fail("PATCH", path, 502, times=None, after=after)
    assert site.converge().status == 2
    github.recover()
    assert site.converge().status == 0
    (pull,) = site.pulls
    assert ("b.md" in pull["body"], site.origin.git("rev-list", "--count", f"main..{TEXT}")) == (True, "2")


def test_a_classic_token_is_refused_workflow_files_with_a_404(site, github):
    site.hub.commit({WORKFLOW: "name: two\n"})
    github.fail("POST", "/git/trees$", 404, message="Not Found")
    assert "(classic: `workflow`)" in site.converge().err
