import json

import pytest

from tests.fake_github import TOKEN
from tests.fake_github.pulls import pulls_of

CI, HOOKS, BRANCH = ".github/workflows/ci.yml", ".pre-commit-config.yaml", "driftgate/main/hub/rollout"
WORKFLOW = "on: push\njobs:\n  a:\n    steps:\n      - run: make\n"
RELEASE = "--hook-repo", "https://example.com/acme/driftgate", "--hook-rev", "v1", "--action", "acme/driftgate@v1"


def ruff_hook(version):
    return (
        f"repos:\n- repo: https://example.com/astral-sh/ruff-pre-commit\n  rev: v{version}\n  hooks: [{{id: ruff}}]\n"
    )


@pytest.fixture
def fleet(fleet):
    baseline = [
        {"path": "lint.toml", "fidelity": "verbatim"},
        {"path": CI, "fidelity": "merge"},
        {"path": HOOKS, "fidelity": "subset", "pins": "follow"},
    ]
    fleet.hub.commit({CI: WORKFLOW, HOOKS: ruff_hook("0.1.0"), "spec/files.json": {"baseline": baseline}})
    fleet.shop = fleet.add("shop", {CI: "# Ours.\n" + WORKFLOW, HOOKS: ruff_hook("0.1.0")})
    fleet.url = f"{fleet.server.url}/acme/standards"
    fleet.github.repo.data["git"] = fleet.shop.path / ".git"
    fleet.github.add_token(TOKEN, contents="write", pull_requests="write", issues="write", workflows="write")
    return fleet


def rolled_out(fleet, *words):
    fleet.github.log.clear()
    return fleet.sweep("--hub", fleet.url, "--no-reports", "--converge", *words)["repositories"][0]["pull_request"]


def changed(fleet):
    return fleet.shop.git("diff", "--name-only", f"main...{BRANCH}").split()


def join(fleet):
    fleet.shop.write({".driftgate.yml": f"hub: {fleet.url}\n"}).driftgate("lock")
    fleet.shop.commit()


def own_check(fleet):
    return fleet.shop.driftgate("audit", "--branch", BRANCH, "--since", "main").status


@pytest.mark.parametrize(
    ("release", "more", "to_do"), [((), [], 2), (RELEASE, [".github/workflows/driftgate-pull-request.yml", HOOKS], 0)]
)
def test_a_member_is_joined_with_what_can_run(fleet, monkeypatch, release, more, to_do):
    monkeypatch.setattr("driftgate.commands.init.release._installed", lambda: None)
    assert len(rolled_out(fleet, *release)["to_do"]) == to_do
    assert (changed(fleet), own_check(fleet)) == ([".driftgate.lock", ".driftgate.yml", *more], 0)
    assert f"\nhub: {fleet.url}\n" in fleet.shop.git("show", f"{BRANCH}:.driftgate.yml")
    assert (rolled_out(fleet, *release)["action"], fleet.github.writes) == ("unchanged", [])


def test_a_member_gets_the_hook_in_preks_file_and_is_told_of_ci_that_runs_it_on_all_files(fleet):
    fleet.shop.commit({"prek.toml": "repos = []\n", ".gitlab-ci.yml": "lint:\n  script: [prek run --all-files]\n"})
    to_do = rolled_out(fleet, *RELEASE)["to_do"]
    assert ("prek.toml" in changed(fleet), HOOKS in changed(fleet)) == (True, False)
    assert to_do[-1].startswith(".gitlab-ci.yml: it runs the hooks on all files")


def test_one_pull_request_has_the_workflow_and_the_lock_and_links_the_commits(fleet):
    join(fleet)
    assert rolled_out(fleet)["action"] == "none"
    unrelated = fleet.hub.commit({"notes.txt": "a\n"})
    commit = fleet.hub.commit({CI: WORKFLOW + "      - run: lint\n", "lint.toml": "new\n"}, "Lint, which fixes #1")
    assert rolled_out(fleet)["action"] == "opened"
    assert (changed(fleet), own_check(fleet)) == ([".driftgate.lock", CI, "lint.toml"], 0)
    assert fleet.shop.git("show", f"{BRANCH}:{CI}") == f"# Ours.\n{WORKFLOW}      - run: lint"
    [pull] = pulls_of(fleet.github.repo)
    assert f"- [`{commit[:7]}`]({fleet.url}/commit/{commit}) `Lint, which fixes (quoted) #1`\n" in pull["body"]
    assert unrelated not in pull["body"]
    fleet.shop.driftgate("converge")
    assert pull["state"] == "open"
    fleet.shop.git("merge", "--quiet", BRANCH)
    assert fleet.shop.findings("carried") == []


def test_a_file_that_would_fail_the_members_check_is_left_out(fleet):
    fleet.shop.write({"requirements.txt": "ruff==0.1.0\n"})
    join(fleet)
    fleet.hub.commit({HOOKS: ruff_hook("0.2.0"), "lint.toml": "new\n"})
    [to_do] = rolled_out(fleet)["to_do"]
    assert to_do.startswith(f"{HOOKS}: it is left as it is, since its change would fail versions.hook")
    assert (changed(fleet), own_check(fleet)) == ([".driftgate.lock", "lint.toml"], 0)


def test_a_conflict_is_named_and_the_lock_keeps_its_base(fleet):
    fleet.shop.write({CI: WORKFLOW.replace("make", "ours")})
    join(fleet)
    fleet.hub.commit({CI: WORKFLOW.replace("make", "theirs")})
    assert "conflicts with an edit here" in rolled_out(fleet)["to_do"][0]
    units = json.loads(fleet.shop.git("show", f"{BRANCH}:.driftgate.lock"))["units"]
    assert (changed(fleet), [unit["base"] for unit in units if "base" in unit]) == ([".driftgate.lock"], [WORKFLOW])


def test_a_dry_run_writes_nothing_and_an_approval_adds_its_fix(fleet):
    fleet.shop.commit({"lint.toml": "mine\n"})
    assert "-mine" not in rolled_out(fleet, "--dry-run")["diff"]
    assert "\n-mine\n" in rolled_out(fleet, "--dry-run", "--approve", "carried.modified")["diff"]
    assert "pull request: would open" in fleet.run("--hub", fleet.url, "--converge", "--dry-run").out
    assert fleet.github.writes == []


@pytest.mark.parametrize(
    ("config", "reason"), [("hub: https://example.com/other/hub", "names another hub"), ("hub-ref: HEAD~1", "holds it")]
)
def test_a_member_that_follows_something_else_is_left_alone(fleet, config, reason):
    fleet.shop.commit({".driftgate.yml": config})
    pull = rolled_out(fleet)
    assert (pull["action"], reason in pull["reason"], fleet.github.writes) == ("left", True, [])


def test_members_must_be_able_to_fetch_the_hubs_commit(fleet):
    assert "needs a hub that members can reach" in fleet.run("--converge").err
    fleet.hub.git("remote", "add", "origin", fleet.url)
    assert "push it first" in fleet.run("--converge").err


def test_a_pull_request_that_cannot_be_written_fails_the_run(fleet):
    fleet.github.fail("POST", "/pulls", 403)
    run, ending = fleet.run("--hub", fleet.url, "--converge"), "could not be written. That fails the run.\n"
    assert (run.status, "pull request: failed" in run.out, run.out.endswith(ending)) == (2, True, True)


def test_converge_does_not_lock_a_merge_that_another_pull_request_makes(fleet):
    join(fleet)
    fleet.hub.commit({CI: WORKFLOW + "      - run: lint\n"})
    assert fleet.shop.driftgate("converge").status == 0
    fleet.shop.git("merge", "--quiet", "driftgate/main/carried")
    assert [finding["path"] for finding in fleet.shop.findings("carried")] == [CI]


def test_the_tables_of_files_and_versions(fleet):
    fleet.shop.commit({"lint.toml": None, CI: WORKFLOW + "      - uses: x/y@v2\n", ".python-version": "3.12\n"})
    [entry] = fleet.sweep()["repositories"]
    assert entry["shared_files"] == {CI: "ok", HOOKS: "ok", "lint.toml": "absent"}
    assert entry["versions"] == {
        "action": {"x/y": ["v2"]},
        "hook": {"astral-sh/ruff-pre-commit": ["v0.1.0"]},
        "toolchain": {"Python": ["3.12"]},
    }


def test_a_shared_finding_gives_no_one_repositorys_value(fleet):
    for name, version in ("blog", "0.0.1"), ("docs", "0.0.2"), ("api", "0.0.3"):
        fleet.add(name, {CI: WORKFLOW, HOOKS: ruff_hook(version)})
    [question] = fleet.sweep()["questions"]
    assert question["message"] == "astral-sh/ruff-pre-commit is at (varies) which is older than the hub's v0.1.0"


def test_a_sweep_that_audits_nothing_is_not_operational(fleet):
    fleet.hub.commit({"registry/repos.json": {"repos": [{"name": "shop"}]}})
    run, sweep = fleet.run(), fleet.sweep()
    assert (run.status, "operational" in run.out, sweep["verdict"], sweep["complete"]) == (2, False, "unknown", False)


def test_a_branch_named_driftgate_is_no_obstacle(fleet):
    fleet.shop.git("branch", "driftgate")
    assert [rolled_out(fleet)["action"] for _ in range(2)] == ["opened", "unchanged"]
    assert [pull["head"]["ref"] for pull in pulls_of(fleet.github.repo)] == ["driftgate-2/main/hub/rollout"]
