"""`init` accepts old faults where CI runs the hooks on whole files."""

import pytest

from driftgate.core.config import BASELINE_PATH

HOOKS = ".pre-commit-config.yaml"
WORKFLOW = ".github/workflows/ci.yml"
FAULTY = {"CLAUDE.md": "@docs/gone.md\n"}
MAKEFILE = "test:\n\tpytest\ncheck: lint test\nlint:\n\t@$(PRE_COMMIT) run \\\n\t  --all-files\n"
TOX = "[tox]\nenvlist = py, style\n[testenv:style]\ncommands =\n  pre-commit run {posargs:--all-files}\n"
NOX = (
    '@nox.session\ndef style(session):\n    session.run(\n        "pre-commit",\n        "run",\n        "-a",\n    )\n'
)
BUILT_NOX = '@session\ndef style(s):\n    args = s.posargs or ["run", "--all-files"]\n    s.run("pre-commit", *args)\n'


def step(**keys):
    return {WORKFLOW: {"on": "push", "jobs": {"lint": {"steps": [{k.rstrip("_"): v for k, v in keys.items()}]}}}}


SEEN = {
    "directly": (step(run="uv run pre-commit run --color always --all-files --hook-stage manual"), WORKFLOW),
    "as a module": (step(run="pip install pre-commit && python -m pre_commit run -a || exit 1"), WORKFLOW),
    "some files": (step(run="pre-commit run --files $(git diff --name-only main)"), WORKFLOW),
    "pinned by pipx": (step(run="pipx run pre-commit==3.7.0 run --all-files"), WORKFLOW),
    "prek alone": (step(run="uvx prek@0.6 -a"), WORKFLOW),
    "action": (step(uses="pre-commit/action@v3"), WORKFLOW),
    "prek's action": (step(uses="j178/prek-action@v1", with_={"extra-args": "--all-files --skip a"}), WORKFLOW),
    "make": ({**step(run="make check"), "Makefile": MAKEFILE}, "Makefile"),
    "tox by default": ({**step(run="tox"), "tox.ini": TOX}, "tox.ini"),
    "tox by variable": ({**step(run="tox", env={"TOXENV": "style"}), "tox.ini": TOX}, "tox.ini"),
    "setup.cfg": ({**step(run="tox"), "setup.cfg": TOX.replace("[tox]", "[tox:tox]")}, "setup.cfg"),
    "tox.toml": (
        {**step(run="tox -e style"), "tox.toml": '[env.style]\ncommands = [["pre-commit", "run", "-a"]]\n'},
        "tox.toml",
    ),
    "nox": ({**step(run="nox -s style"), "noxfile.py": NOX}, "noxfile.py"),
    "nox with built arguments": ({**step(run="nox"), "noxfile.py": BUILT_NOX}, "noxfile.py"),
    "npm": ({**step(run="npm run lint"), "package.json": {"scripts": {"lint": "prek run -a"}}}, "package.json"),
    "script": ({**step(run="./ci/lint"), "ci/lint": 'pre-commit run --all-files "$@"\n'}, "ci/lint"),
    "GitLab": ({".gitlab-ci.yml": "lint:\n  script:\n    - make lint\n", "Makefile": MAKEFILE}, "Makefile"),
    "CircleCI": ({".circleci/config.yml": "steps:\n- run: pre-commit run -a # all\n"}, ".circleci/config.yml"),
    "Jenkins": ({"Jenkinsfile": "steps { sh 'pre-commit run --all-files' }\n"}, "Jenkinsfile"),
    "another's workflow": (
        {WORKFLOW: "on: push\njobs: {a: {uses: a/b/.github/workflows/pre-commit.yml@v1}}\n"},
        "a/b/.github/workflows/pre-commit.yml",
    ),
    "service's settings": ({HOOKS: "ci: {autofix_prs: false}\nrepos: []\n"}, "pre-commit.ci"),
    "service's badge": ({HOOKS: "", "README.md": "![](https://results.pre-commit.ci/badge/a.svg)\n"}, "pre-commit.ci"),
}
NOT_SEEN = {
    "no CI": {"Makefile": MAKEFILE},
    "a range": step(run="pre-commit run --from-ref main --to-ref HEAD"),
    "another hook": step(run="pre-commit run --all-files ruff"),
    "hooks of a matrix": step(run="pre-commit run -a ${{ matrix.hook }}"),
    "another config": step(run="pre-commit run -a -c other.yaml"),
    "another stage": step(run="pre-commit run -a --hook-stage commit-msg"),
    "only shown": step(run='# pre-commit run -a\necho "Try pre-commit run -a"'),
    "action for one hook": step(uses="pre-commit/action@v3", with_={"extra_args": "ruff --all-files"}),
    "action that only installs": step(uses="j178/prek-action@v1", with_={"install-only": True}),
    "another target": {**step(run="make test"), "Makefile": MAKEFILE},
    "the first target": {**step(run="make -j2"), "Makefile": MAKEFILE},
    "another environment": {**step(run="tox", env={"TOXENV": "py"}), "tox.ini": TOX},
    "another session": {**step(run="nox -s tests"), "noxfile.py": NOX},
    "a broken workflow": {WORKFLOW: "jobs: [\n"},
}


def init(repo, *words):
    run = repo.driftgate("init", *(words or ("--hook-repo", "https://example.com/driftgate", "--hook-rev", "v1")))
    assert run.status == 0, run.err
    return (repo.path / BASELINE_PATH).exists(), run.out


@pytest.mark.parametrize(("files", "place"), SEEN.values(), ids=SEEN)
def test_a_run_on_whole_files_brings_a_baseline(repo, files, place):
    written, out = init(repo.write({**FAULTY, **files}))
    assert (written, f"on whole files ({place})" in out) == (True, True)


@pytest.mark.parametrize("files", NOT_SEEN.values(), ids=NOT_SEEN)
def test_other_ci_brings_none(repo, files):
    written, out = init(repo.write({**FAULTY, **files}))
    assert (written, "whole files" in out) == (False, False)


def test_the_service_is_known_by_its_commits(repo, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "pre-commit-ci[bot]")
    repo.commit({**FAULTY, HOOKS: "repos: []\n"})
    assert init(repo)[0]


def test_a_baseline_that_git_ignores_is_told(repo):
    repo.write({**FAULTY, **step(run="pre-commit run -a"), ".gitignore": "*.json\n"})
    assert f"`git add --force {BASELINE_PATH}`" in repo.driftgate("init").err


def test_nothing_to_accept_brings_none(repo):
    written, out = init(repo.write(step(run="pre-commit run -a")))
    assert (written, "whole files" in out) == (False, False)


def test_a_later_run_accepts_nothing_unasked(repo):
    init(repo.write(step(run="pre-commit run -a")))
    written, out = init(repo.write(FAULTY))
    assert (written, "accept them with `driftgate baseline`" in out) == (False, True)


@pytest.mark.parametrize(("skip", "told"), [("a", True), ("driftgate", False)])
def test_an_entry_that_ci_cannot_run_is_told(repo, monkeypatch, skip, told):
    monkeypatch.setattr("driftgate.commands.init.release._installed", lambda: None)
    _, out = init(repo.write({**step(run="pre-commit run -a"), HOOKS: f"ci: {{skip: [{skip}]}}\n"}), "--no-baseline")
    assert ("pre-commit.ci cannot run that entry" in out, f"{WORKFLOW} cannot run that entry" in out) == (told, True)


@pytest.mark.parametrize(
    ("keys", "runs_ours"),
    [
        ({"uses": "pre-commit/action@v3"}, False),
        ({"run": "pre-commit run -a"}, False),
        ({"uses": "j178/prek-action@v1"}, True),
        ({"run": "prek run -a"}, True),
    ],
)
def test_only_a_manager_that_reads_our_config_runs_the_hook(repo, monkeypatch, keys, runs_ours):
    monkeypatch.setattr("driftgate.commands.init.release._installed", lambda: None)
    monkeypatch.setattr("shutil.which", lambda name: None)
    repo.write({**FAULTY, **step(**keys), HOOKS: "repos: []\n", "prek.toml": "repos = []\n"})
    out = repo.driftgate("init").out
    assert f"The hook is not in {HOOKS}" in out
    assert ("whole files" in out, "cannot run that entry" in out) == (runs_ours, runs_ours)
