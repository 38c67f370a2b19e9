import json

FILES = {
    "package.json": {"version": "1.4.0", "engines": {"node": ">=22"}},
    "package-lock.json": {"version": "1.4.0"},
    ".nvmrc": "lts/*\n",
    "Dockerfile": "FROM node:20-slim\n",
    "requirements.txt": "ruff==0.9.2\n",
    ".pre-commit-config.yaml": "repos:\n- repo: https://github.com/astral-sh/ruff-pre-commit\n  rev: v0.9.2\n",
}
TEXT = """\
Packages: a lock file records the version of its own package
  1.4.0  source   package.json:2
  1.4.0  mirror   package-lock.json:2

Node.js, in the root
  lts/*    alias    .nvmrc:1
  20-slim  pin      Dockerfile:1
  >=22     range    package.json:4

The hook for ruff
  v0.9.2   rev      .pre-commit-config.yaml:3
  ==0.9.2  pin      requirements.txt:1

Dockerfile:1: this is Node.js 20, but package.json:4 requires >=22. Fix: change it to 22-slim
"""


def test_the_text_shows_every_place_and_then_the_problems(repo):
    repo.commit(FILES)
    assert repo.driftgate("versions") == (1, TEXT, "")


def test_the_json(repo):
    commit = repo.commit({**FILES, "Dockerfile": "FROM node:22\n", "mise.toml": "[tools"})
    run = repo.write({"Dockerfile": None}).driftgate("versions", "--format", "json", "--branch", commit)
    report = json.loads(run.out)
    assert (run.status, report["schema_version"], report["complete"]) == (0, 1, False)
    assert [finding["path"] for finding in report["findings"]] == ["mise.toml"]
    assert [group["kind"] for group in report["groups"]] == ["package", "toolchain", "hook"]
    assert report["groups"][1]["places"][1] == {"path": "Dockerfile", "line": 1, "value": "22", "role": "pin"}


def test_a_repository_without_versions_says_so(repo):
    repo.commit({"README.md": "# Shop\n"})
    assert repo.driftgate("versions") == (0, "No versions are held together here.\n", "")
