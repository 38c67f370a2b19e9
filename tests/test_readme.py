"""The README's commands and its picture."""

import os
import re
import subprocess
import sys

from tests.support import ROOT, GitRepo
from tests.wheelhouse import keep_pre_commit_offline, source_copy

MAKE, SET_UP, BAD_COMMIT = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)


def shell(script, folder):
    return subprocess.run(["sh", "-ec", script], cwd=folder, capture_output=True, text=True)


def test_make_audits_the_given_repository(repo):
    repo.commit({"STYLE.md": "Be brief.\n", "CLAUDE.md": "Follow @STYLE.md.\n"})
    audit = MAKE.splitlines()[0].removeprefix("make ").replace("path/to/your/repository", str(repo.path))
    # This environment stands in for the one that make would build. ARGS would be inherited from `make test`.
    done = shell(f"make --old-file=.venv/.run ARGS= BIN={os.path.dirname(sys.executable)} {audit}", ROOT)
    assert done.returncode != 0
    assert "CLAUDE.md:1: defect imports.syntax" in done.stdout


def test_the_steps_lead_from_nothing_to_a_blocked_commit(repo, tmp_path, monkeypatch):
    keep_pre_commit_offline(tmp_path, monkeypatch)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    clone = GitRepo(source_copy(tmp_path / "driftgate"))
    clone.commit()
    repo.commit({"AGENTS.md": "An old fault: [the plan](docs/plan.md).\n"})
    done = shell(SET_UP.replace("driftgate init", f"driftgate init --hook-repo {clone.path}"), repo)
    assert done.returncode == 0, done.stdout + done.stderr
    blocked = shell(BAD_COMMIT, repo)
    assert blocked.returncode == 1
    assert re.findall(r"^AGENTS\.md:\d+: \S+", blocked.stderr, re.MULTILINE) == ["AGENTS.md:2: refs.link"]


def test_the_picture_shows_what_the_audit_prints():
    drawn = subprocess.run([sys.executable, "tools/picture.py"], cwd=ROOT, capture_output=True, text=True, check=True)
    assert drawn.stdout == (ROOT / "docs/audit.svg").read_text(encoding="utf-8"), "run `make docs`"
