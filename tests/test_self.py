"""This repository uses driftgate, and audits clean."""

import shlex
import shutil

import pytest
import yaml

from driftgate_hooks.main import main as hook_main
from tests.action.test_definition import assert_passes
from tests.support import ROOT, GitRepo, brief, call

WORKFLOWS = sorted((ROOT / ".github/workflows").glob("*.yml"))


@pytest.fixture
def own(tmp_path):
    """The tracked files as one commit, so that neither a shallow checkout nor a stray file bears on the result."""
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    copy = GitRepo(tmp_path / "driftgate")
    for name in GitRepo(ROOT, init=False).git("-c", "safe.directory=*", "ls-files", "-z").split("\0"):
        if (ROOT / name).is_file():
            (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy.path / name)
    copy.commit()
    return copy


def test_the_audit_is_clean_and_complete(own):
    report = own.report()
    assert brief(report["findings"]) == []
    assert report["complete"]
    assert [check["id"] for check in report["checks"] if check["status"] == "off"] == []
    passed = {check["id"] for check in report["checks"] if check["status"] == "pass"}
    assert passed >= {"refs.path", "refs.link", "refs.command", "imports.missing", "text.ascii", "text.spelling"}
    assert not (own.path / ".driftgate-baseline.json").exists()
    silenced = {(finding["check"], finding["path"].split("/")[0]) for finding in report["suppressed"]}
    assert silenced == {("refs.path", "docs"), ("text.ascii", "benchmarks")}


def test_the_hook_blocks_a_commit_that_makes_the_instructions_false(own):
    [hook] = yaml.safe_load(own.read(".pre-commit-config.yaml"))["repos"][0]["hooks"]
    program, *words = shlex.split(hook["entry"])
    assert program == ".venv/bin/driftgate-hook"
    own.git("mv", "tests/support.py", "tests/helpers.py")
    run = call(hook_main, *words, "tests/helpers.py", cwd=own.path)
    assert run.status == 1
    assert "AGENTS.md" in run.out + run.err


def test_each_workflow_runs_the_action_of_this_checkout():
    users = [path.name for path in WORKFLOWS if "- uses: ./" in path.read_text(encoding="utf-8")]
    assert users == ["ci.yml", "issue.yml"]


def test_the_workflows_pass_zizmor_and_match_their_schema():
    assert_passes("zizmor", "--offline", "--strict-collection", "--persona=pedantic", *WORKFLOWS)
    assert_passes("check-jsonschema", "--builtin-schema", "vendor.github-workflows", *WORKFLOWS)
