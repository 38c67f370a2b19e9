"""Where `init` puts the hook's entry, and which Python it gives the hook."""

import os
import shlex
import sys
import tomllib

import pytest
import yaml

from driftgate.commands.init.hook_python import OLDEST, is_too_old
from driftgate.repo.hook_config import file_pattern
from tests.support import ROOT

URL = "https://example.com/acme/driftgate"
YAML = ".pre-commit-config.yaml"
OWN = "python{}.{}".format(*sys.version_info)
INLINE = f'{{ repo = "{URL}", rev = "v1", hooks = [{{ id = "driftgate" }}] }}'
TABLE = f'[[repos]]\nrepo = "{URL}"\nrev = "v1"\nhooks = [{{ id = "driftgate" }}]'


def init(repo):
    run = repo.driftgate("init", "--no-baseline", "--hook-repo", URL, "--hook-rev", "v1")
    assert (run.status, run.err) == (0, "")
    return run.out


# What stands before the new text, that text, and what stands after it.
LAYOUTS = {
    "empty": ("", TABLE + "\n", ""),
    "no list": ("fail_fast = true\n[update]\nfreeze = true # why", "\n\n" + TABLE, "\n"),
    "tables": ('[[repos]]\nrepo = "a" # why\n# rev = "1"', "\n\n" + TABLE, "\n\n# Updates\n[update]\nfreeze = true\n"),
    "inner tables": ('[[ "repos" ]]\n[[repos.hooks]]\nid = "a"\n[repos.hooks.env]\nA = "1"', "\n\n" + TABLE, "\n"),
    "block text": ("[[repos]]\nfiles = '''\n[[repos]]\n'''", "\n\n" + TABLE, "\n"),
    "empty brackets": ("repos = [", INLINE, "] # none\n"),
    "open brackets": ("repos = [ # none, yet", f"\n  {INLINE},", "\n]\n"),
    "one line": ('repos = [{ repo = "a" }', f", {INLINE}", ",]\n"),
    "lines": ('repos = [\n\t{ repo = "a" }, # why\n\t# { repo = "b" },', f"\n\t{INLINE},", "\n]\n"),
    "no last comma": ('repos = [\n    { repo = "a" }', f",\n    {INLINE}", "\n]"),
    "TOML 1.1": ('repos = [\n  {\n    repo = "a",\n  },', f"\n  {INLINE},", "\n]\n"),
}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(("head", "added", "tail"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_entry_follows_the_layout_of_a_toml_file(repo, head, added, tail, end):
    end = end if head else "\n"
    repo.write({"prek.toml": (head + tail).replace("\n", end).encode("utf-8-sig")})
    assert "Updated prek.toml" in init(repo)
    assert (repo.path / "prek.toml").read_bytes() == (head + added + tail).replace("\n", end).encode("utf-8-sig")


@pytest.mark.parametrize(
    "text", ["[tool.prek]\nrepos = []\n", "tool.prek.repos = []\n", "[tool]\nprek = { repos = [] }\n", "[tool.prek]\n"]
)
def test_the_entry_goes_into_a_manifests_table(repo, text):
    init(repo.write({"pyproject.toml": text}))
    assert [entry["repo"] for entry in tomllib.loads(repo.read("pyproject.toml"))["tool"]["prek"]["repos"]] == [URL]


def test_a_manifest_that_only_depends_on_prek_is_no_config(repo):
    assert f"Wrote {YAML}" in init(repo.write({"pyproject.toml": '[tool.poetry.dependencies]\nprek = "*"\nbroken'}))


@pytest.mark.parametrize("text", ["repos = [\n", "repos = 3\n", "[repos]\n"])
def test_a_toml_file_that_cannot_be_added_to_stops_everything(repo, text):
    run = repo.write({"prek.toml": text}).driftgate("init")
    assert (run.status, repo.git("status", "--porcelain")) == (2, "?? prek.toml")
    assert run.err.startswith("driftgate: error: prek.toml:1")


def test_an_ignored_config_is_not_hidden_by_a_new_one(repo):
    out = init(repo.write({".gitignore": "*.yml\n", ".pre-commit-config.yml": "repos: []\n"}))
    assert ("git ignores .pre-commit-config.yml" in out, (repo.path / YAML).exists()) == (True, False)


@pytest.mark.parametrize(
    ("present", "files", "command"),
    [
        (["prek"], {}, "prek install"),
        (["prek", "pre-commit"], {}, "pre-commit install"),
        (["pre-commit"], {"prek.toml": ""}, "prek install"),
        (["pre-commit"], {"prek.toml": "", YAML: ""}, "pre-commit install"),
        (["pre-commit"], {".pre-commit-config.yml": ""}, "pre-commit install --config .pre-commit-config.yml"),
    ],
)
def test_the_manager_that_is_installed_is_named(repo, monkeypatch, present, files, command):
    monkeypatch.setattr("shutil.which", lambda name: name if name in present else None)
    assert init(repo.write(files)).endswith(f"Next: {command}, then commit these files\n")


@pytest.mark.parametrize(
    ("glob", "matched"),
    [
        ("*.md", "x.md a/y.md a/b/z.md"),
        ("a/*", "a/y.md a/b/z.md a/k.py"),
        ("**/x.md", "x.md"),
        (["a/**/?.{py,md}"], "a/y.md a/b/z.md a/k.py"),
        ("y.md", ""),
        ([], ""),
    ],
)
def test_a_glob_matches_as_preks_does(glob, matched):
    assert (
        list(filter(file_pattern({"glob": glob}).search, ["x.md", "a/y.md", "a/b/z.md", "a/k.py"])) == matched.split()
    )


def test_the_oldest_python_is_the_packages():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"] == ">={}.{}".format(
        *OLDEST
    )


def test_which_requests_are_too_old():
    old = ["python3.9", "3.10", "3.10.6", "python310", "pypy-3.9", "/usr/bin/python3.8", "==3.10.*", "python2", 3.9]
    new = ["python3", "3", "3.x", "python3.11", "3.13t", ">=3.9", "system", "", None]
    assert list(filter(is_too_old, old + new)) == old


def hook_in(repo):
    return yaml.safe_load(repo.read(YAML))["repos"][-1]["hooks"][0]


@pytest.fixture
def on_old_python(repo, tmp_path):
    """pre-commit's git hook, naming a stand-in that says it is Python 3.10 and otherwise does as ours does."""
    if os.name == "nt":
        pytest.skip("the stand-in is a shell script")
    python = tmp_path / "old python"
    python.write_text(f'#!/bin/sh\n[ "$1" = -I ] && echo 3.10 || exec {shlex.quote(sys.executable)} "$@"\n')
    python.chmod(0o755)
    repo.write({".git/hooks/pre-commit": f"# File generated by pre-commit\nINSTALL_PYTHON='{python}'\n"})
    return python


@pytest.mark.parametrize(("default", "pin"), [("python3", OWN), ("python3.9", OWN), ("python3.12", None)])
def test_an_old_pre_commit_gets_a_pin_and_its_cost_is_told(repo, on_old_python, default, pin):
    out = init(repo.write({YAML: f"default_language_version: {{python: {default}}}\n"}))
    assert (hook_in(repo).get("language_version"), f"Teammates and CI then need {OWN}" in out) == (pin, bool(pin))
    assert "does not find it" not in out


def test_a_pin_that_pre_commit_cannot_find_is_told(repo, on_old_python):
    on_old_python.write_text('#!/bin/sh\n[ "$1" = -I ] && echo 3.9\n')
    assert "pre-commit does not find it here" in init(repo)


def test_prek_gets_a_range(repo):
    out = init(repo.write({"prek.toml": 'default_language_version.python = "3.10"\n'}))
    assert tomllib.loads(repo.read("prek.toml"))["repos"][0]["hooks"][0]["language_version"] == ">=3.11"
    assert "language_version" not in out


JOB = "on: push\njobs:\n  lint:\n    strategy: {matrix: {py: ['3.9', '3.12']}}\n    steps:\n"
SET_UP = "      - {uses: actions/setup-python@v6, with: {python-version: '%s'}}\n      - run: %s run -a\n"


@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({".python-version": "3.10.6\n"}, ".python-version names 3.10.6"),
        ({".python-version": "3.12\n3.9\n"}, ""),
        ({".github/workflows/a.yml": JOB + SET_UP % ("3.10", "pre-commit")}, "a.yml names 3.10"),
        ({".github/workflows/a.yml": JOB + SET_UP % ("${{ matrix.py }}", "pre-commit")}, "a.yml names 3.9"),
        ({".github/workflows/a.yml": JOB + SET_UP % ("3.10", "prek")}, ""),
    ],
)
def test_an_old_python_elsewhere_is_told_and_not_pinned(repo, monkeypatch, files, told):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    out = init(repo.write(files))
    assert (told in out, "language_version" in out, hook_in(repo)) == (True, bool(told), {"id": "driftgate"})
