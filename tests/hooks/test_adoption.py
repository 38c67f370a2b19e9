"""`driftgate init` in a repository that has hooks and CI already, and then the real hook manager."""

import os
import subprocess
import sys

import pytest
import yaml

from driftgate.core.config import BASELINE_PATH
from tests.support import GitRepo
from tests.wheelhouse import keep_pre_commit_offline, source_copy

pytestmark = pytest.mark.slow

YAML, YML = ".pre-commit-config.yaml", ".pre-commit-config.yml"
OWN_YAML = "repos:\n- repo: local\n  hooks: [{id: own, name: own, entry: git --version, language: system}]\n"
OWN_TOML = 'repo = "local"\nhooks = [{ id = "own", name = "own", entry = "git --version", language = "system" }]\n'
OLD_FAULTS = {"CLAUDE.md": "@docs/long-gone.md\n", "AGENTS.md": "Start at `src/app.py`.\n"}
NEW_FAULT = {"CLAUDE.md": "@docs/long-gone.md\n\n@docs/new.md\n"}
CI = {".github/workflows/ci.yml": "on: push\njobs:\n  lint:\n    steps:\n      - uses: pre-commit/action@v3\n"}


@pytest.fixture(autouse=True)
def installed_from_a_wheel(tmp_path, monkeypatch):
    """`init` then writes the `language: system` entry, which needs no environment."""
    monkeypatch.setattr("driftgate.commands.init.release._installed", lambda: None)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PREK_HOME", str(tmp_path / "prek"))


def run(repo, *command):
    return subprocess.run(command, cwd=repo, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")


def verdicts(done):
    ends = ("...Passed", "...Failed")
    return {line.partition(".")[0]: line[-6:] for line in done.stdout.splitlines() if line.endswith(ends)}


def adopt(repo, *words):
    """Runs `init`, and the command that its last line names."""
    said = repo.driftgate("init", *words)
    assert said.status == 0, said.err
    command = said.out.splitlines()[-1].removeprefix("Next: ").partition(",")[0]
    installed = run(repo, *command.split())
    assert installed.returncode == 0, installed.stdout
    return command, said.out


def commit(repo, files=None):
    return run(repo.stage(files), "git", "commit", "-m", "change")


# The files, the manager's hook that is installed already, and the command that `init` must name.
SET_UPS = {
    "prek.toml": ({"prek.toml": f"[[repos]]\n{OWN_TOML}"}, "", "prek install"),
    "pyproject.toml": ({"pyproject.toml": f"[[tool.prek.repos]]\n{OWN_TOML}"}, "", "prek install"),
    "Cargo.toml": ({"Cargo.toml": f"[[workspace.metadata.prek.repos]]\n{OWN_TOML}"}, "", "prek install"),
    "yml": ({YML: OWN_YAML}, "", "prek install"),
    "yml under pre-commit": ({YML: OWN_YAML}, f"pre-commit install -c {YML}", f"pre-commit install --config {YML}"),
    "yaml under prek": ({YAML: OWN_YAML}, "prek install", "prek install"),
    "two under prek": ({"prek.toml": f"[[repos]]\n{OWN_TOML}", YAML: "repos: []\n"}, "", "prek install"),
    "two under pre-commit": ({"prek.toml": "repos = []\n", YAML: OWN_YAML}, "pre-commit install", "pre-commit install"),
    "elsewhere": ({"ci/hooks.yml": OWN_YAML}, "prek install -c ci/hooks.yml", "prek install --config ci/hooks.yml"),
}


@pytest.mark.parametrize(("files", "earlier", "wanted"), SET_UPS.values(), ids=SET_UPS)
def test_the_hook_runs_beside_the_users_own(repo, files, earlier, wanted):
    repo.commit(files)
    if earlier:
        assert run(repo, *earlier.split()).returncode == 0
    command, said = adopt(repo, "--no-baseline")
    assert (command, (repo.path / YAML).exists()) == (wanted, YAML in files)
    assert ("The hook is not in" in said) == (len(files) == 2)
    assert verdicts(commit(repo)) == {"own": "Passed", "driftgate": "Passed"}
    repo.driftgate("init", "--no-baseline")
    assert repo.git("status", "--porcelain") == ""
    assert verdicts(commit(repo, NEW_FAULT)) == {"own": "Passed", "driftgate": "Failed"}


def test_a_removal_is_printed_though_a_glob_keeps_the_first_file_from_the_hook(repo):
    files = {"prek.toml": 'exclude = { glob = "**/*.{lock,log}" }\nrepos = []\n', "CLAUDE.md": "@style.md\n"}
    repo.commit({**files, "style.md": "Be brief.\n"})
    adopt(repo)
    commit(repo)
    done = commit(repo, {"style.md": None, "a.log": "x\n", "b/c/d.lock": "x\n", "z.txt": "y\n"})
    assert "CLAUDE.md:1: imports.missing" in done.stdout


@pytest.mark.parametrize("manager", ["pre-commit", "prek"])
def test_ci_stays_green_on_old_faults_and_fails_on_a_new_one(repo, tmp_path, manager):
    repo.commit({**OLD_FAULTS, **CI, YAML: OWN_YAML, "src/app.py": "\n"})
    repo.commit({"src/app.py": None})
    declined = repo.clone(tmp_path / "declined")
    assert "accept them with `driftgate baseline`" in adopt(declined, "--no-baseline")[1]
    commit(declined)
    assert verdicts(run(declined, manager, "run", "--all-files"))["driftgate"] == "Failed"

    assert "CI runs the hooks on whole files (.github/workflows/ci.yml)" in adopt(repo)[1]
    assert commit(repo).returncode == 0
    for checkout in repo, repo.clone(tmp_path / "shallow", "--depth=1"):
        assert verdicts(run(checkout, manager, "run", "--all-files")) == {"own": "Passed", "driftgate": "Passed"}
    repo.commit(NEW_FAULT)
    for checkout in repo, repo.clone(tmp_path / "later", "--depth=1"):
        done = run(checkout, manager, "run", "--all-files")
        assert (done.returncode, "docs/new.md" in done.stdout, "long-gone" in done.stdout) == (1, True, False)


def test_the_baseline_also_quiets_a_house_style_hook_in_prek_toml(repo):
    hook = '{ id = "ascii", name = "ascii", entry = "driftgate-hook ascii", language = "system" }'
    workflow = {".gitlab-ci.yml": "lint:\n  script: [prek run --all-files]\n"}
    repo.commit({**workflow, "prek.toml": f'[[repos]]\nrepo = "local"\nhooks = [{hook}]\n', "a.md": "A \u2014 dash.\n"})
    assert verdicts(run(repo, "prek", "run", "--all-files")) == {"ascii": "Failed"}
    adopt(repo)
    assert commit(repo).returncode == 0
    assert (verdicts(run(repo, "prek", "run", "--all-files")), (repo.path / BASELINE_PATH).exists()) == (
        {"ascii": "Passed"},
        True,
    )


@pytest.fixture
def release(tmp_path, monkeypatch):
    """The words that have `init` write an entry which is installed for real, from local wheels."""
    keep_pre_commit_offline(tmp_path, monkeypatch)
    source = GitRepo(source_copy(tmp_path / "driftgate"))
    return "--hook-repo", source.path.as_uri(), "--hook-rev", source.commit()


def without_the_pin(repo):
    config = yaml.safe_load(repo.read(YAML))
    del config["repos"][-1]["hooks"][0]["language_version"]
    return {YAML: config}


def test_the_hook_is_installed_though_the_configs_default_python_is_old(repo, release):
    repo.commit({YAML: "default_language_version: {python: python2.6}\nrepos: []\n"})
    assert "so the hook has `language_version: python3`" in adopt(repo, *release)[1]
    assert verdicts(commit(repo)) == {"driftgate": "Passed"}
    done = commit(repo, without_the_pin(repo))
    assert (done.returncode, "python2.6" in done.stdout) == (1, True)


@pytest.fixture
def old_pre_commit(installed_from_a_wheel, monkeypatch):
    if not (command := os.environ.get("OLD_PRE_COMMIT")):
        pytest.skip("set OLD_PRE_COMMIT to a pre-commit that is installed for Python 3.9 or 3.10")
    monkeypatch.setenv("PATH", os.path.dirname(command), prepend=os.pathsep)


def test_the_hook_is_installed_though_pre_commit_runs_on_an_old_python(old_pre_commit, repo, release):
    repo.commit()
    said = adopt(repo, *release)[1]
    assert "pre-commit runs on Python 3." in said and "Teammates and CI then need python3." in said
    assert verdicts(commit(repo)) == {"driftgate": "Passed"}
    assert verdicts(commit(repo, NEW_FAULT)) == {"driftgate": "Failed"}
    assert "requires a different Python" in commit(repo, without_the_pin(repo)).stdout
    assert "set the hook's `language_version` to `python3." in repo.driftgate("init").out
