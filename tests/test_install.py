"""Each way of getting driftgate gives all of it, with no checkout in reach."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import yaml
from uv import find_uv_bin

from tests.support import GitRepo
from tests.wheelhouse import source_copy, wheelhouse

pytestmark = pytest.mark.slow

PACKAGES = {"driftgate": "driftgate", "hooks": "driftgate_hooks", "action": "driftgate_action"}


def run(*command, cwd, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    return wheelhouse(tmp_path_factory.mktemp("wheels"))


def installable(source, kind):
    commit = source.commit()
    if kind == "git":
        return f"git+{source.path.as_uri()}@{commit}"
    run(sys.executable, "-c", f"from setuptools.build_meta import *; build_{kind}('dist')", cwd=source)
    [built] = (source.path / "dist").iterdir()
    return built


def files_in(folder):
    return {p.relative_to(folder) for p in folder.rglob("*") if p.is_file() and p.suffix not in (".pyc", ".sh")}


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_installed_copy_audits_and_blocks_a_commit(kind, wheels, repo, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source, home = GitRepo(source_copy(tmp_path / "source")), tmp_path / "env"
    scripts = home / ("Scripts" if os.name == "nt" else "bin")
    venv.create(home, symlinks=os.name != "nt")
    local_only = "--no-config", "--no-index", "--find-links", wheels, "--cache-dir", tmp_path / "cache"
    run(find_uv_bin(), "pip", "install", *local_only, "--python", home, installable(source, kind), cwd=tmp_path)
    site = Path(run(scripts / "python", "-c", "import driftgate; print(driftgate.__file__)", cwd=repo)).parent.parent
    assert site.is_relative_to(home)
    for folder, package in PACKAGES.items():
        assert files_in(site / package) == files_in(source.path / folder)

    repo.commit({"STYLE.md": "Be brief.\n", "CLAUDE.md": "@STYLE.md\n"})
    assert "Today's audit of the files: No problems" in run(scripts / "driftgate", "init", cwd=repo)
    [entry] = yaml.safe_load(repo.read(".pre-commit-config.yaml"))["repos"]
    pinned = (str(source.path.resolve()), source.git("rev-parse", "HEAD")) if kind == "git" else ("local", None)
    assert (entry["repo"], entry.get("rev")) == pinned

    repo.stage({"CLAUDE.md": "Follow @STYLE.md.\n", "notes.md": "Its behaviour.\n"})
    assert "notes.md:1: text.spelling" in run(scripts / "driftgate-hook", "spelling", "notes.md", cwd=repo, status=1)
    assert "CLAUDE.md:1: defect imports.syntax" in run(scripts / "driftgate", "audit", cwd=repo, status=1)
    live = run(scripts / "driftgate", "audit", "--live", "--repo", "acme/shop", cwd=repo, status=2)
    assert "driftgate[github] @" in live
