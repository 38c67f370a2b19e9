"""Runs each check's `bad` and `good` examples through the audit, the hook and `fix`."""

import pytest
import responses

from driftgate.core.check import CHECKS, covers, definition_of
from driftgate.engine import verdict as hook
from driftgate.engine.reach import within_reach
from tests.checks import examples
from tests.fake_github.state import READS_EVERYTHING
from tests.support import GitRepo

HOOKED = [check for check in CHECKS.values() if check.runs_in_hooks and check.level != "note"]


class Case:
    """One example, built."""

    def __init__(self, check, which, folder):
        definition = definition_of(check.id)
        self.check = check
        self.selector = check.group if check.declared_in else check.id
        self.bad, self.good = definition.bad, {**definition.bad, **definition.good}
        self.example = getattr(self, which)
        self.repo, hub = GitRepo(folder / which / "shop"), GitRepo(folder / which / "standards")
        examples.build(self.example, self.repo, hub)
        self.hub = examples.hub_options(self.example, hub)
        self.options = ["--select", self.selector, *self.hub]
        self.options += ["--live"] * ("live" in check.needs) + ["--since", "HEAD~1"] * ("base" in check.needs)

    def findings(self):
        return [f for f in self.repo.report(*self.options)["findings"] if covers(self.selector, f["check"])]

    def blocks(self):
        return any(f["confidence"] == "high" and f["level"] in ("defect", "drift") for f in self.findings())

    def adopt_the_hook(self, monkeypatch):
        """With this check alone, so that no other one reads a file for it."""
        if self.hub:
            assert self.repo.driftgate("lock", *self.hub).status == 0
            self.repo.commit()
        monkeypatch.setattr(hook, "check_ids_for", lambda _, repo: [i for i in hook.known_checks(repo) if self.has(i)])

    def has(self, check_id):
        return covers(self.selector, check_id)


@pytest.fixture
def case(request, tmp_path, monkeypatch):
    with responses.RequestsMock(assert_all_requests_are_fired=False) as servers:

        def build(check, which):
            built = Case(check, which, tmp_path)
            if "live" in check.needs:
                github = request.getfixturevalue("github")
                monkeypatch.setenv("DRIFTGATE_ADMIN_TOKEN", github.add_token("admin", "admin", **READS_EVERYTHING))
                servers.add_passthru(github.env()["GITHUB_API_URL"])
                examples.set_live(built.example, github, servers)
            return built

        yield build


def each(checks):
    return pytest.mark.parametrize("check", checks, ids=lambda check: check.id)


@each(CHECKS.values())
def test_the_audit_finds_the_bad_example_and_fix_keeps_to_the_policy(case, check):
    bad = case(check, "bad")
    levels = {finding["level"] for finding in bad.findings()}
    assert levels and ("unverified" not in levels or check.level == "unverified")
    run = bad.repo.driftgate("fix", "--write", *bad.options)
    assert run.status != 2, run.err
    assert bool(bad.repo.git("status", "--porcelain")) == check.safe
    assert bool(bad.findings()) != check.safe


@each(CHECKS.values())
def test_the_good_example_has_no_finding(case, check):
    assert case(check, "good").findings() == []


@each(HOOKED)
def test_the_hook_blocks_the_commit_from_good_to_bad_if_the_audit_would(case, check, monkeypatch):
    blocks = case(check, "bad").blocks()
    good = case(check, "good")
    good.adopt_the_hook(monkeypatch)
    if check.id in ("refs.path", "refs.symbol", "refs.dependency"):  # only the commit that ends a claim holds the proof
        examples.write(examples.write(good.repo, good.bad), good.bad, "earlier").commit()
        examples.write(good.repo, dict.fromkeys(good.bad), "earlier")
    examples.write(good.repo, dict.fromkeys(good.good) | good.bad).stage()
    run = good.repo.hook("driftgate")
    assert (run.status, f"{good.selector}" in run.out) == (int(blocks), blocks), run


@each(HOOKED)
@pytest.mark.slow
def test_the_hook_skips_no_commit_that_breaks_the_check_by_one_file(case, check, monkeypatch):
    """A recording sees what a check reads, and this sees the files whose mere presence it minds."""
    reached = []

    def skipping_nothing(repo, check_ids):
        reached[:] = within_reach(repo, check_ids)
        return check_ids

    monkeypatch.setattr(hook, "within_reach", skipping_nothing)
    for which in "good", "bad":
        built = case(check, which)
        built.adopt_the_hook(monkeypatch)
        repo = built.repo
        for path in (path for path, text in examples.at("", built.example).items() if text is not None):
            repo.git("rm", "--quiet", "--cached", path)
            if which == "bad":
                repo.git("commit", "--quiet", "--no-verify", "-m", "without it")
                repo.git("add", "--force", path)
            assert repo.hook("driftgate").status != 1 or reached, f"`reads` leaves out {path}"
            repo.commit()
