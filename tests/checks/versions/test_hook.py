import pytest

from tests.support import brief

CHECK = "versions.hook"
CONFIG = ".pre-commit-config.yaml"
RUFF = "https://github.com/astral-sh/ruff-pre-commit"
LOOSE = {"pyproject.toml": '[dependency-groups]\ndev = ["ruff>=0.4"]\n'}


def config(rev, address=RUFF, more=""):
    return f"repos:\n  - repo: {address}\n    rev: {rev}\n    hooks:\n      - id: it\n{more}"


def lock(version, name="ruff"):
    return f'version = 1\n\n[[package]]\nname = "{name}"\nversion = "{version}"\n'


@pytest.mark.parametrize(
    ("address", "files"),
    [
        (RUFF, {"pyproject.toml": '[project.optional-dependencies]\ndev = ["ruff==2.1.0"]\n'}),
        (RUFF + ".git", {"requirements-dev.txt": "ruff==2.1.0\n"}),
        (RUFF, {**LOOSE, "uv.lock": lock("2.1.0")}),
        (RUFF, {"api/pyproject.toml": LOOSE["pyproject.toml"], "uv.lock": lock("2.1.0")}),
        (
            "https://github.com/psf/black-pre-commit-mirror",
            {
                "pyproject.toml": '[tool.poetry.group.dev.dependencies]\nblack = "^2"\n',
                "poetry.lock": lock("2.1.0", "black"),
            },
        ),
        ("https://github.com/pre-commit/mirrors-mypy", {"requirements.txt": "mypy-extensions==1.0\nMypy==2.1.0\n"}),
        ("https://github.com/pre-commit/mirrors-eslint", {"package.json": {"devDependencies": {"eslint": "2.1.0"}}}),
        ("git@github.com:golangci/golangci-lint", {".tool-versions": "golangci-lint 2.1.0\n"}),
    ],
)
def test_a_revision_that_lags_is_raised(repo, address, files):
    repo.commit({CONFIG: config("v2.0.0", address)})
    assert repo.stage(files).hook("version-sync").verdict == (1, [f"{CONFIG}:3 {CHECK}"])
    repo.driftgate("fix", "--write")
    assert repo.read(CONFIG) == config("v2.1.0", address)
    assert repo.status(CHECK) == "pass"


@pytest.mark.parametrize(
    ("files", "confidence"),
    [({**LOOSE, "uv.lock": lock("0.9.7")}, "medium"), ({"requirements.txt": "ruff==0.9.7\n"}, "high")],
)
def test_a_patch_number_blocks_only_where_a_manifest_pins_it(repo, files, confidence):
    repo.commit({CONFIG: config("v0.9.2"), **files})
    assert brief(repo.findings(CHECK), "confidence") == [(confidence,)]


@pytest.mark.parametrize(
    ("path", "table"), [("prek.toml", ""), ("pyproject.toml", "tool.prek."), ("Cargo.toml", "package.metadata.prek.")]
)
def test_the_config_of_prek(repo, path, table):
    text = f'[[{table}repos]]\nrepo = "{RUFF}"\nrev = "v0.9.2"\n'
    repo.commit({path: text, "requirements.txt": "ruff==0.11.5\n"})
    repo.driftgate("fix", "--write")
    assert repo.read(path) == text.replace("0.9.2", "0.11.5")


def test_a_manifest_that_lags_is_raised(repo):
    repo.commit({CONFIG: config("v0.11.5"), "requirements.txt": "ruff==0.9.2  # lint\n"})
    repo.driftgate("fix", "--write")
    assert repo.read("requirements.txt") == "ruff==0.11.5  # lint\n"


@pytest.mark.parametrize(
    ("files", "remedy"),
    [
        ({CONFIG: config("a" * 40 + "  # frozen: v0.9.2"), **LOOSE, "uv.lock": lock("0.11.5")}, "autoupdate --freeze"),
        (
            {CONFIG: config("v0.11.5"), **LOOSE, "uv.lock": lock("0.9.2")},
            "run `uv lock --upgrade-package ruff==0.11.5`",
        ),
        ({CONFIG: config("v0.11.5"), "requirements.txt": "ruff==0.9.2\n    # via -r dev.in\n"}, "compile it again"),
        ({CONFIG: config("v0.1.0"), **LOOSE}, "a version in that range"),
        ({CONFIG: config("v0.9.2"), "mise.toml": '[tools]\nruff = "0.11"\n'}, "a version in that range"),
        (
            {
                CONFIG: config("v3.1.0", "https://github.com/pre-commit/mirrors-prettier"),
                "package.json": {"devDependencies": {"prettier": "3.6.2"}},
            },
            "add `prettier@3.6.2`",
        ),
    ],
)
def test_what_another_tool_writes_gets_its_command(repo, files, remedy):
    repo.commit(files)
    [finding] = repo.findings(CHECK)
    assert remedy in finding["remedy"]
    repo.driftgate("fix", "--write")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "files",
    [
        {CONFIG: config("v0.9.2"), **LOOSE},
        {CONFIG: config("v0.9.2"), **LOOSE, "old/requirements.txt": "ruff==0.5.0\n"},
        {CONFIG: config("a" * 40 + " # frozen: v0.9.2"), "requirements.txt": "ruff==0.9.2\n"},
        {CONFIG: config("a" * 40), "requirements.txt": "ruff==0.9.2\n"},
        {CONFIG: config("v0.1.0"), "pyproject.toml": "", "uv.lock": lock("0.9.2")},
        {CONFIG: config("v0.9.2"), "a/requirements.txt": "ruff==0.9.2\n", "b/requirements.txt": "ruff==0.5.0\n"},
        {CONFIG: config("v0.4.0", "https://example.com/x/pre-commit-golang"), ".tool-versions": "golang 1.25\n"},
        {
            CONFIG: config("v3.0.0", "https://example.com/x/commitizen"),
            "package.json": {"dependencies": {"commitizen": "4.3.0"}},
        },
        {
            CONFIG: config("v0.1.0", more="        additional_dependencies: [ruff==0.9.2]\n"),
            "requirements.txt": "ruff==0.9.2",
        },
        {CONFIG: config("v0.1.0", more="        language: system\n"), "requirements.txt": "ruff==0.9.2"},
        {CONFIG: "repos: [local, {repo: local}, {rev: [1]}]\n", "requirements.txt": "ruff==0.9.2\n"},
    ],
)
def test_what_agrees_or_is_another_tool(repo, files):
    repo.commit(files)
    assert repo.findings(CHECK) == []


def test_each_pin_of_a_manifest_is_raised_and_no_comment(repo):
    text = '[dependency-groups]\n# ruff==0.9.2 came first\ndev = ["ruff=={0}"]\nlint = ["ruff=={0}"]\n'
    repo.commit({CONFIG: config("v0.11.5"), "pyproject.toml": text.format("0.9.2")})
    repo.driftgate("fix", "--write")
    assert repo.read("pyproject.toml") == text.format("0.11.5")


def test_a_forgotten_dash_is_unverified(repo):
    repo.commit({CONFIG: f"repos:\n  repo: {RUFF}\n  rev: v0.1.0\n", **LOOSE})
    assert repo.status(CHECK) == "unverified"


def test_a_hook_that_already_differed_blocks_no_update(repo):
    repo.commit({CONFIG: config("v0.5.0"), **LOOSE, "uv.lock": lock("0.9.2")})
    assert repo.stage({CONFIG: config("v0.6.0"), "uv.lock": lock("0.11.5")}).hook("version-sync").status == 0


def test_a_broken_config_or_manifest_is_unverified(repo):
    repo.commit({CONFIG: config("v0.5.0"), "pyproject.toml": "[project\n", "api/prek.toml": "repos = \n"})
    expected = [("api/prek.toml", "unverified"), ("pyproject.toml", "unverified")]
    assert brief(repo.findings(CHECK), "path", "level") == expected
