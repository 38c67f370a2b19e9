"""The README's commands, and the manual's picture of an audit."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.manual.reader import blocks_of, needs_bash
from tests.support import ROOT, GitRepo

BLOCKED, (ONE_LINERS, _), (MAKE, _) = blocks_of("README.md")
FAULTY = {"STYLE.md": "Be brief.\n", "CLAUDE.md": "Follow @STYLE.md.\n"}


def test_the_blocked_commit_is_the_one_that_the_walk_through_makes():
    assert BLOCKED in blocks_of("docs/first-repository.md")


@needs_bash
@pytest.mark.slow
def test_one_line_audits_from_a_git_url(newcomer):
    GitRepo(newcomer.here).commit(FAULTY)
    assert [line.split()[0] for line in ONE_LINERS] == ["uvx", "pipx"]
    newcomer.follow(([line], ["1 problem (1 can be fixed: driftgate fix --write)"]) for line in ONE_LINERS)


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_make_audits_the_given_repository(repo):
    repo.commit(FAULTY)
    audit = MAKE[0].replace("path/to/your/repository", str(repo.path)).split()
    # This environment stands in for the one that make would build. ARGS would be inherited from `make test`.
    here = "--old-file=.venv/.run", "ARGS=", f"BIN={os.path.dirname(sys.executable)}"
    done = subprocess.run([*audit, *here], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode != 0
    assert "CLAUDE.md:1: defect imports.syntax" in done.stdout


def test_the_picture_shows_what_the_audit_prints():
    drawn = subprocess.run([sys.executable, "tools/picture.py"], cwd=ROOT, capture_output=True, text=True, check=True)
    assert drawn.stdout == (ROOT / "docs/audit.svg").read_text(encoding="utf-8"), "run `make docs`"
