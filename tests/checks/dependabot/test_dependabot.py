import pytest

from tests.support import brief

CONFIG = ".github/dependabot.yml"
PACKAGE = {"dependencies": {"left-pad": "1.0.0"}}
PROJECT = '<Project><PackageReference Include="A" /></Project>'


def config(*entries):
    return {CONFIG: "version: 2\nupdates:\n" + "".join(f"  - {{package-ecosystem: {entry}}}\n" for entry in entries)}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("docker, directory: /deploy/", []),
        ("docker, directories: ['/**/*']", []),
        ("npm, directories: ['**/*']", []),
        ("novel, directory: /", []),
        ("docker, directory: /", [("docker /", "high")]),
        ("npm, directory: /web", [("npm /web", "high")]),
        ("docker, directory: '/*'", [("docker /*", "high")]),
        ("npm, directories: ['/apps/*']", [("npm /apps/*", "medium")]),
        ("npm, directory: /web, target-branch: next", [("npm /web", "medium")]),
    ],
)
def test_an_entry_needs_a_manifest(repo, entry, expected):
    repo.commit({**config(entry), "deploy/Dockerfile": "FROM alpine:3\n", "package.json": PACKAGE})
    assert brief(repo.findings("dependabot.directory"), "subject", "confidence") == expected


@pytest.mark.parametrize("text", ["updates: [", "updates: 3\n", "updates:\n  - directory: /\n"])
def test_a_broken_config_is_unverified(repo, text):
    repo.commit({CONFIG: text})
    assert brief(repo.findings("dependabot.directory"), "path", "level") == [(CONFIG, "unverified")]


def test_policy_is_off_without_a_hub_or_config(repo):
    repo.commit({"package.json": PACKAGE, "cspell.json": {}, "a.py": "# We used to poll.\n"})
    assert repo.report()["findings"] == []


def test_coverage_follows_workspaces_and_solutions(repo):
    repo.commit(
        {
            **config("npm, directory: /", "nuget, directory: /", "uv, directory: /"),
            ".github/workflows/ci.yml": "on: push\n",
            ".devcontainer/devcontainer.json": {},
            "package.json": {"workspaces": ["apps/*"]},
            "apps/web/package.json": PACKAGE,
            "site/package.json": PACKAGE,
            "examples/one/package.json": PACKAGE,
            "All.sln": 'Project("x") = "A", "src\\A\\A.csproj"\n',
            "src/A/A.csproj": PROJECT,
            "uv.lock": "",
            "pyproject.toml": '[project]\ndependencies = ["a"]\n',
            "lint/pyproject.toml": "[tool.ruff]\n",
            "rolling/Dockerfile": "FROM ubuntu:rolling\n",
            "image/Dockerfile": "FROM python:3.13\n",
        }
    )
    assert brief(repo.findings("dependabot.coverage"), "subject", "confidence") == [
        ("devcontainers /", "high"),
        ("docker /image", "high"),
        ("github-actions /", "high"),
        ("npm /site", "medium"),
    ]


def test_one_entry_is_asked_for_a_whole_solution(repo):
    solution = '<Project Path="A/A.csproj" /><Project Path="B/B.csproj" />'
    repo.commit({"All.slnx": solution, "A/A.csproj": PROJECT, "B/B.csproj": PROJECT})
    assert brief(repo.findings("dependabot.coverage"), "subject") == [("nuget /",)]


def test_renovate_stands_in_for_dependabot(repo):
    repo.commit({"package.json": PACKAGE, "renovate.json": {}})
    assert repo.status("dependabot.coverage") == "n/a"


@pytest.mark.parametrize(
    ("has_develop", "targets", "expected"),
    [
        (True, ["", ", target-branch: develop"], []),
        (True, [""], [("npm / develop",)]),
        (True, [", target-branch: develop"], [("npm / trunk",)]),
        (False, ["", ", target-branch: develop"], [("npm / develop",)]),
        (False, ["", ", target-branch: v1"], []),
    ],
)
def test_target_branches_follow_the_registry(repo, hub, has_develop, targets, expected):
    entry = {"name": "shop", "groundTruthBranch": "trunk", "hasDevelop": has_develop}
    hub.commit({"registry/repos.json": {"repos": [entry]}})
    repo.commit(config(*(f"npm, directory: /{target}" for target in targets)))
    assert brief(repo.findings("dependabot.target-branch", "--hub", hub), "subject") == expected
