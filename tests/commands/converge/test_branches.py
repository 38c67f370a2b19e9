"""Other branches, and rules for branches, that stand in a pull request's way."""

import pytest

from tests.commands.converge.site import DASHED, TEXT, WORKFLOW
from tests.fake_github import BOT, TOKEN
from tests.fake_github.live import add_ruleset

pytestmark = pytest.mark.slow

SECOND, THIRD = "driftgate-2/main/text", "driftgate-3/main/text"


def rule_all_branches(github, *kinds, exclude=()):
    conditions = {"ref_name": {"include": ["~ALL"], "exclude": list(exclude)}}
    return add_ruleset(github.repo, {"name": "all", "conditions": conditions, "rules": [{"type": k} for k in kinds]})


def heads(site):
    return [(pull["head"]["ref"], pull["state"]) for pull in site.pulls]


@pytest.mark.parametrize(
    ("taken", "branch"),
    [(["driftgate"], SECOND), ([f"{TEXT}/mine"], SECOND), (["driftgate/main", "driftgate-2"], THIRD)],
)
def test_a_name_that_git_cannot_hold_beside_another_is_passed_over(site, github, taken, branch):
    for name in taken:
        site.origin.git("branch", name, "main")
    for files, action in ({"a.md": DASHED}, "opened"), ({"b.md": DASHED}, "updated"):
        site.push(files)
        assert site.actions() == {"text": action}
    site.origin.git("branch", "-D", *taken)
    assert (site.actions(), github.writes) == ({"text": "unchanged"}, [])
    site.push({"a.md": None, "b.md": None})
    assert (site.actions(), heads(site)) == ({"text": "closed"}, [(branch, "closed")])


def test_a_refusal_is_remembered_under_either_name(site):
    site.push({"a.md": DASHED})
    site.origin.git("branch", "driftgate", "main")
    site.converge()
    site.pulls[0]["state"] = "closed"
    site.origin.git("branch", "-D", SECOND, "driftgate")
    assert site.actions() == {"text": "declined"}


def test_the_default_branch_is_never_written_whatever_its_name(site, github):
    before = site.push({"a.md": DASHED})
    site.origin.git("branch", TEXT, "main")
    github.repo.fields["default_branch"] = TEXT
    assert [site.actions("--branch", "main") for _ in range(2)] == [{"text": "opened"}, {"text": "unchanged"}]
    assert (heads(site), site.origin.git("rev-parse", TEXT)) == ([(SECOND, "open")], before)


@pytest.mark.parametrize(
    ("kinds", "bypass"),
    [(("deletion", "non_fast_forward", "required_signatures"), ()), (("creation", "update"), [BOT])],
)
def test_rules_that_allow_the_update_do_not_stop_it(site, github, kinds, bypass):
    rule_all_branches(github, *kinds)
    github.repo.data["bypass"] = bypass
    for files, action in ({"a.md": DASHED}, "opened"), ({"b.md": DASHED}, "updated"):
        site.push(files)
        assert site.actions() == {"text": action}
    assert site.changes(TEXT) == ["M a.md", "M b.md"]


@pytest.mark.parametrize("kind", ["pull_request", "update", "required_linear_history", "classic"])
def test_one_that_may_not_be_updated_is_replaced(site, github, kind):
    if kind == "classic":
        github.repo.data["protected_branches"] = [TEXT, SECOND]
        github.repo.data["bypass"] = [BOT]  # it is not written, even by a token that could
    else:
        rule_all_branches(github, kind)
    for name in "a.md", "b.md", "c.md":
        site.push({name: DASHED})
        run = site.converge()
        assert (run.status, run.err) == (0, "")
    assert f"/pull/3: it replaces #2, since a rule forbids updating {SECOND}\n" in run.out
    assert heads(site) == [(TEXT, "closed"), (SECOND, "closed"), (THIRD, "open")]
    assert site.changes(THIRD) == ["M a.md", "M b.md", "M c.md"]
    assert (site.actions(), github.writes) == ({"text": "unchanged"}, [])


@pytest.mark.parametrize(("method", "path"), [("POST", "/git/refs$"), ("PATCH", "/pulls/1$"), ("POST", "/pulls$")])
def test_a_replacement_that_was_cut_off_is_finished(site, github, method, path):
    rule_all_branches(github, "pull_request")
    site.push({"a.md": DASHED})
    site.converge()
    site.push({"b.md": DASHED})
    github.fail(method, path, 502, times=None)
    assert site.converge().status == 2
    github.recover()
    assert (site.actions(), heads(site)) == ({"text": "opened"}, [(TEXT, "closed"), (SECOND, "open")])


def test_a_persons_work_is_not_replaced(site, github):
    rule_all_branches(github, "required_linear_history")
    site.push({"a.md": DASHED})
    site.converge()
    site.push({"b.md": DASHED})
    body, site.pulls[0]["body"] = site.pulls[0]["body"], "mine"
    assert "required_linear_history in ruleset 1 of acme/shop" in site.converge().err
    site.pulls[0]["body"] = body
    github.before("PATCH", "/git/refs/", lambda: site.push({"mine.txt": "mine\n"}, TEXT))
    assert "their commits were kept" in site.converge().err
    assert heads(site) == [(TEXT, "open")]


@pytest.mark.parametrize(
    ("kind", "cure"),
    [("creation", "bypass list"), ("required_status_checks", "bypass list"), ("required_signatures", "GitHub signs")],
)
def test_a_rule_that_forbids_the_branch_is_named_with_its_cure(site, github, kind, cure):
    github.add_token(TOKEN, "person", contents="write", pull_requests="write")
    ruleset = rule_all_branches(github, "deletion", kind)
    site.push({"a.md": DASHED})
    run = site.converge()
    assert (run.status, site.pulls) == (2, [])
    assert f"{TEXT} is under {kind} in ruleset 1 of acme/shop: exclude `driftgate*/**/*` " in run.err
    assert cure in run.err
    ruleset["conditions"]["ref_name"]["exclude"] = ["refs/heads/driftgate*/**/*"]
    assert site.actions() == {"text": "opened"}


@pytest.mark.parametrize(
    ("path", "message", "cure"),
    [
        ("/git/refs$", "refusing to allow a GitHub App to create or update workflow", "Workflows: write"),
        ("/git/trees$", "Repository rule violations found\n\nFile path is restricted", "bypass list"),
    ],
)
def test_a_refusal_of_the_files_is_not_blamed_on_a_rule_for_the_branch(site, github, path, message, cure):
    rule_all_branches(github, "pull_request")
    site.allow(workflows="write")
    site.hub.commit({WORKFLOW: "name: two\n"})
    github.fail("POST", path, 422, message=message)
    error = site.converge().err
    assert (cure in error, "pull_request" in error) == (True, False)
