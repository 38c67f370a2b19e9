import pytest

from tests.support import brief


def project(version, path="pyproject.toml"):
    return {path: f'[project]\nname = "my-shop"\nversion = "{version}"\n'}


@pytest.mark.parametrize(
    ("path", "content", "line"),
    [
        ("VERSION", "1.2.0\n", 1),
        ("package.json", {"name": "@acme/web", "version": "1.2.0"}, 3),
        ("Cargo.toml", '[package]\nname = "core"\nversion = "1.2.0"\n', 3),
        ("setup.cfg", "[other]\nversion = 9.0\n[metadata]\nname = x\nversion = 1.2.0\n", 5),
        ("setup.py", 'setup(\n    version="1.2.0",\n)\n', 2),
        ("src/my_shop/__init__.py", '"""Shop."""\n__version__: str = "1.2.0"\n', 2),
        ("my_shop.py", "__version__ = '1.2.0'\n", 1),
        (".claude-plugin/plugin.json", {"version": "1.2.0"}, 2),
        ("Chart.yaml", "name: x\nversion: 1.2.0\n", 2),
        ("charts/shop/Chart.yaml", 'name: my-shop\nversion: 1.2.0\nappVersion: "1.2.0"\n', 3),
    ],
)
def test_a_file_left_behind(repo, path, content, line):
    repo.commit({**project("1.2.0"), path: content})
    run = repo.stage(project("1.3.0")).hook("version-sync")
    assert run.status == 1
    assert f"{path}:{line}" in run.out
    assert "the version is 1.2.0, but pyproject.toml:3 has 1.3.0" in run.out


@pytest.mark.parametrize(
    "others",
    [
        project("1.2.0", "packages/other/pyproject.toml"),
        {"web/package.json": {"name": "my-shop", "version": "1.2.0"}},
        {"package.json": {"version": "0.9.0"}},
        {"my_shop/__init__.py": "", "other/__init__.py": '__version__ = "1.2.0"\n'},
        {"charts/db/Chart.yaml": "name: db\nversion: 1.2.0\n"},
    ],
)
def test_independent_versions(repo, others):
    repo.commit({**project("1.2.0"), **others})
    run = repo.stage(project("1.3.0")).hook("version-sync")
    assert (run.status, run.out) == (0, "")


def test_a_shared_scaffold_default_is_only_a_guess(repo):
    repo.commit({**project("0.1.0"), "package.json": {"name": "docs-tools", "version": "0.1.0"}})
    repo.commit(project("0.2.0"))
    assert brief(repo.findings("versions", "--since", "HEAD~1"), "path", "confidence") == [("package.json", "medium")]


def test_repairing_one_of_two_files_passes(repo):
    repo.commit({**project("1.3.0"), "VERSION": "1.2.0", "package.json": {"version": "1.2.0"}})
    run = repo.stage({"VERSION": "1.3.0"}).hook("version-sync")
    assert (run.status, run.out) == (0, "")


def test_unstaged_changes_count_in_the_working_tree(repo):
    repo.commit({**project("1.2.0"), "VERSION": "1.2.0"})
    repo.write({"VERSION": "1.3.0"})
    assert brief(repo.findings("versions", "--since", "HEAD"), "path", "line") == [("pyproject.toml", 3)]
    assert brief(repo.findings("versions"), "path", "line") == [("pyproject.toml", 3)]


def test_an_audit_finds_a_copy_that_an_earlier_release_left_behind(repo):
    repo.commit({**project("1.2.0"), "my_shop/__init__.py": '__version__ = "1.2.0"\n', "VERSION": "0.9"})
    parted = repo.commit(project("1.3.0"))
    assert repo.stage(project("1.4.0")).hook("version-sync").status == 0
    repo.commit()
    evidence = f"both were 1.2.0 until {parted[:7]}"
    assert brief(repo.findings("versions"), "path", "evidence") == [("my_shop/__init__.py", evidence)]
    repo.driftgate("fix", "--write")
    assert repo.read("my_shop/__init__.py") == '__version__ = "1.4.0"\n'


def test_files_that_went_their_own_ways_are_no_copies(repo):
    for ours, theirs in ("1.2.0", "1.2.0"), ("1.3.0", "1.2.0"), ("1.3.0", "2.0.0"):
        repo.commit({**project(ours), "package.json": {"version": theirs}})
    assert repo.findings("versions") == []


def test_a_commit_that_gives_two_copies_different_versions_is_blocked_once_and_not_fixed(repo):
    repo.commit({**project("1.2.0"), "VERSION": "1.2.0"})
    run = repo.stage({**project("1.3.0"), "VERSION": "1.30"}).hook("version-sync")
    assert run.verdict == (1, ["pyproject.toml:3 versions.mismatch"])
    repo.driftgate("fix", "--write")
    assert repo.git("diff") == ""


def test_a_private_manifest_that_was_never_set_is_only_advice(repo):
    repo.commit({**project("0.1.0"), "package.json": {"name": "my-shop", "private": True, "version": "0.1.0"}})
    repo.commit(project("0.2.0"))
    assert brief(repo.findings("versions"), "confidence") == [("medium",)]


def test_a_citation_follows_releases_and_not_development_versions(repo):
    repo.commit({**project("1.2.0"), "CITATION.cff": "version: 1.2.0\n"})
    run = repo.stage(project("1.3.0.dev0")).hook("version-sync")
    assert (run.status, run.out) == (0, "")
    repo.commit({})
    assert repo.findings("versions") == []
    repo.commit(project("1.3.0"))
    assert brief(repo.findings("versions"), "path", "confidence") == [("CITATION.cff", "high")]


def test_a_configured_group_replaces_the_guess(repo):
    config = {"versions": [{"source": {"file": "VERSION"}, "mirrors": [{"file": "copy"}]}]}
    repo.commit({**project("1.2.0"), "VERSION": "1.2.0", "copy": "1.2.0", ".driftgate.yml": config})
    run = repo.stage({"VERSION": "1.3.0", "copy": "1.3.0"}).hook("version-sync")
    assert (run.status, run.out) == (0, "")
