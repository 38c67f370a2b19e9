import json

import pytest

from tests.support import brief


def stale(repo, files):
    return brief(repo.write(files).findings("versions"), "path", "line", "subject")


def test_nothing_to_compare(repo):
    assert repo.write({"package.json": {"version": "1.0.0"}}).status("versions.mismatch") == "n/a"


NPM_LOCK = {
    "version": "1.0.0",
    "packages": {
        "": {"version": "1.0.0"},
        "node_modules/left": {"version": "9.0.0"},
        "apps/web": {"version": "0.2.0"},
    },
}


@pytest.mark.parametrize(("indent", "lines"), [(2, (2, 11)), (None, (1, 1))])
def test_npm_with_workspaces(repo, indent, lines):
    files = {
        "package.json": {"version": "1.1.0", "workspaces": ["apps/*"]},
        "apps/web/package.json": {"version": "0.3.0"},
        "package-lock.json": json.dumps(NPM_LOCK, indent=indent),
    }
    assert [row[1:] for row in stale(repo, files)] == list(zip(lines, ("1.0.0", "0.2.0"), strict=True))


def test_one_finding_mends_both_places_in_an_npm_lock(repo):
    repo.commit({"package.json": {"version": "1.1.0"}, "package-lock.json": json.dumps(NPM_LOCK, indent=2)})
    (finding,) = repo.findings("versions")
    assert brief(finding["related"], "path", "line") == [("package.json", 2), ("package-lock.json", 5)]
    repo.driftgate("fix", "--write")
    assert repo.read("package-lock.json").count("1.1.0") == 2


@pytest.mark.parametrize(
    ("workspace", "is_read"),
    [('members = ["libs/*"]', False), ('members = ["libs/*"]\nexclude = ["libs/c*"]', True), ("members = []", True)],
)
def test_uv_reads_no_lock_of_a_workspace_member(repo, workspace, is_read):
    files = {
        "pyproject.toml": f"[tool.uv.workspace]\n{workspace}\n",
        "libs/cart/pyproject.toml": '[project]\nname = "cart"\nversion = "2.0.0"\n',
        "libs/cart/uv.lock": '[[package]]\nname = "cart"\nversion = "1.0.0"\nsource = { editable = "." }\n',
    }
    assert stale(repo, files) == [("libs/cart/uv.lock", 3, "1.0.0")] * is_read


def test_test_data_is_left_alone(repo):
    assert stale(repo, {"fixtures/package.json": {"version": "2.0.0"}, "fixtures/package-lock.json": NPM_LOCK}) == []


def test_cargo_with_inherited_versions(repo):
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["crates/*"]\nexclude = ["old"]\npackage.version = "0.5.0"\n',
        "crates/core/Cargo.toml": '[package]\nname = "core"\nversion.workspace = true\n',
        "crates/cli/Cargo.toml": '[package]\nname = "cli"\nversion = "2.0.0"\n',
        "old/Cargo.toml": '[package]\nname = "cli"\nversion = "0.1.0"\n',
        "Cargo.lock": """\
            [[package]]
            name = "cli"
            version = "2.0.0"

            [[package]]
            name = "core"
            version = "0.4.0"

            [[package]]
            name = "core"
            version = "7.0.0"
            source = "registry+https://example.com/index"
            """,
    }
    assert stale(repo, files) == [("Cargo.lock", 7, "0.4.0")]


@pytest.mark.parametrize(
    ("project", "locked", "agrees"),
    [
        ('version = "1.0.0-RC.1"', 'version = "1.0.0rc1"', True),
        ('version = "2026.03"', 'version = "2026.3.0"', True),
        ('dynamic = ["version"]', 'version = "0.1.0"', True),
        ('version = "1.10"', 'version = "1.1"', False),
    ],
)
def test_uv(repo, project, locked, agrees):
    files = {
        "pyproject.toml": "[tool.uv.workspace]\n",
        "lib/pyproject.toml": f'[project]\nname = "My_Lib"\n{project}\n',
        "uv.lock": f'[[package]]\nname = "my-lib"\n{locked}\nsource = {{ editable = "lib" }}\n',
    }
    assert stale(repo, files) == ([] if agrees else [("uv.lock", 3, "1.1")])


@pytest.mark.parametrize("lock", ["not toml", "[[package]]\n<<<<<<< HEAD\n"])
def test_a_broken_lock_does_not_hide_the_rest(repo, lock):
    repo.write({"pyproject.toml": "", "uv.lock": lock})
    repo.write({"package.json": {"version": "2.0.0"}, "package-lock.json": {"version": "1.0.0"}})
    assert brief(repo.findings("versions"), "path", "level") == [
        ("package-lock.json", "drift"),
        ("uv.lock", "unverified"),
    ]


def test_marketplace(repo):
    entries = [
        {"name": "a", "source": "a", "version": "1.0.0"},
        {"name": "b", "source": "./plugins/b", "version": "2.0.0"},
        {"name": "c", "source": {"source": "github", "repo": "acme/c"}, "version": "3.0.0"},
    ]
    files = {
        ".claude-plugin/marketplace.json": {"plugins": entries, "metadata": {"pluginRoot": "./plugins"}},
        "plugins/a/.claude-plugin/plugin.json": {"name": "a", "version": "1.1.0"},
        "plugins/b/.claude-plugin/plugin.json": {"name": "b", "version": "2.0.0"},
    }
    assert stale(repo, files) == [(".claude-plugin/marketplace.json", 6, "1.0.0")]


@pytest.mark.parametrize(
    ("name", "paths"),
    [("livespec", [".claude-plugin/plugin.json", "project.yaml"]), ("shop", [".claude-plugin/marketplace.json"])],
)
def test_livespec_only_in_its_own_repository(repo, name, paths):
    files = {
        ".livespec-version": "7.0.0\n",
        ".claude-plugin/plugin.json": {"name": name, "version": "7.1.0"},
        ".claude-plugin/marketplace.json": {"plugins": [{"name": name, "source": "./", "version": "7.0.0"}]},
        "project.yaml": "version: 7.0.0\nlivespec:\n  version: 7.1.0\n",
    }
    assert [row[0] for row in stale(repo, files)] == paths


def test_a_broken_member_does_not_hide_the_others(repo):
    lock = {"packages": {"a": {"version": "1.0.0"}, "b": {"version": "1.0.0"}}}
    repo.write({"package.json": {"workspaces": ["*"]}, "package-lock.json": lock})
    repo.write({"a/package.json": "{", "b/package.json": {"version": "2.0.0"}})
    assert brief(repo.findings("versions"), "path", "level") == [
        ("package-lock.json", "drift"),
        ("a/package.json", "unverified"),
    ]
