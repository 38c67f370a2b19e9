import re
import subprocess
import sys

import pytest

FAULTY = "A \u2014 dash, and its colour.\n"


@pytest.mark.parametrize(
    ("hook_id", "fixed"),
    [
        ("ascii", "A - dash, and its colour.\n"),
        ("spelling", "A \u2014 dash, and its color.\n"),
        ("driftgate", "A - dash, and its color.\n"),
    ],
)
def test_fixes_what_is_new_and_stages_nothing(repo, hook_id, fixed):
    old = "An old \u2014 behaviour.\n\n"
    repo.commit({"a.md": old, ".driftgate.yml": "extend-select: [text.ascii, text.spelling]\n"})
    repo.stage({"a.md": old + FAULTY})
    run = repo.hook(hook_id, "--fix", "a.md")
    assert (run.status, run.err) == (1, "")
    assert re.fullmatch(r"Fixing a\.md\n\d problems? fixed: review the change, .+\n", run.out)
    assert repo.read("a.md") == old + fixed
    assert repo.git("status", "--short") == "MM a.md"
    assert repo.stage().hook(hook_id, "--fix", "a.md") == (0, "", "")


def test_a_file_with_unstaged_changes_is_left_alone(repo):
    repo.stage({"a.md": FAULTY, "b.md": FAULTY}).write({"a.md": FAULTY + "More.\n"})
    status, out, _ = repo.hook("ascii", "--fix", "a.md", "b.md")
    assert (status, out.splitlines()[:2]) == (1, ["Fixing b.md", "Not fixing a.md: it has unstaged changes"])
    assert "a.md:1: text.ascii" in out
    assert repo.read("a.md") == FAULTY + "More.\n"


def test_all_files_are_fixed_whole_and_code_is_not_touched(repo):
    repo.commit({"a.md": FAULTY, "b.py": 'DASH = "\u2014"\n'})
    assert repo.hook("ascii", "--fix", "a.md", "b.py").status == 1
    assert repo.git("diff", "--name-only") == "a.md"


def test_a_run_that_finds_nothing_imports_neither_the_fixer_nor_the_output(repo):
    repo.stage({"a.md": "Plain.\n"})
    code = "import sys, driftgate_hooks.main as m; m.main(['ascii', 'a.md']); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", code], cwd=repo, capture_output=True, encoding="utf-8").stdout
    assert "driftgate_hooks.run" in out.split()
    assert {"driftgate.fix", "driftgate.reports.causes", "driftgate_hooks.output"}.isdisjoint(out.split())
