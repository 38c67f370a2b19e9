"""The hooks, in repositories as people have them. Git itself runs them, and so sets their environment."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import GitRepo
from tests.trust.checkouts import FILES, OLD_FAULTS, SHAPES, by_hand, odd_settings, with_old_faults

pytestmark = pytest.mark.slow

DASH = "\u2014\n"
_PROGRAM = "import sys; from driftgate_hooks.main import main; sys.exit(main(['driftgate']))"
# One fault for each kind of check, and what is reported for them.
BREAKS = {
    "src/app.py": None,
    "docs/style.md": None,
    "app.json": '{"version": "1.1"}\n',
    "GEMINI.md": "- Use 4 spaces for indentation\n",
    "new.md": DASH,
}
BROKEN = [
    ("imports.missing", "CLAUDE.md"),
    ("refs.path", "AGENTS.md"),
    ("rules.conflict", "GEMINI.md"),
    ("text.ascii", "new.md"),
    ("versions.mismatch", "app.json"),
]


def reported(output):
    return sorted(
        (check, path) for path, check in re.findall(r"^ *(\S+):\d+: (\S+)(?:$| (?!could not))", output, re.MULTILINE)
    )


def hooked(repo, *words):
    """Runs git with the hook installed. Returns what the hook blocked, or None if it let git through."""
    folder = Path(repo.path, repo.git("rev-parse", "--git-path", "hooks"))
    folder.mkdir(exist_ok=True)
    for name in "pre-commit", "pre-merge-commit":
        command = shlex.join([Path(sys.executable).as_posix(), "-I", "-c", _PROGRAM])
        (folder / name).write_text(f"#!/bin/sh\necho hook ran\nexec {command}\n", newline="\n")
        (folder / name).chmod(0o755)
    done = subprocess.run(["git", "-c", "core.editor=true", *words], cwd=repo, capture_output=True)
    output = (done.stdout + done.stderr).decode(errors="replace")
    assert "hook ran" in output and "driftgate: error" not in output, output
    return reported(output) if done.returncode else None


def commit(repo, *words):
    return hooked(repo, "commit", "--quiet", "-m", "change", *words)


def stopped(repo, *words):
    assert subprocess.run(["git", *words], cwd=repo, capture_output=True).returncode == 1


@pytest.fixture
def shop(repo):
    return with_old_faults(repo)


@pytest.mark.parametrize("shape", SHAPES)
def test_only_the_new_fault_blocks(shape, shop, tmp_path):
    checkout = SHAPES[shape](shop, tmp_path / "checkout")
    assert reported(by_hand(checkout, *FILES).out) == OLD_FAULTS
    checkout.write({"notes.md": DASH, "src/app.py": "", "AGENTS.md": "New.\n\n" + FILES["AGENTS.md"]})
    checkout.git("rm", "--quiet", "--force", "--sparse", "src/app.py")
    assert commit(checkout, "--all") == [("refs.path", "AGENTS.md"), ("text.ascii", "notes.md")]


def test_a_shallow_clone_and_odd_settings(shop, tmp_path, monkeypatch):
    clone = shop.clone(tmp_path / "clone", "--depth=1")
    odd_settings(tmp_path, monkeypatch)
    clone.git("mv", "web", "site")
    assert commit(clone.stage(BREAKS)) == BROKEN


def test_the_index_gives_the_findings_of_the_audit_on_a_first_commit(repo):
    assert commit(repo.stage(FILES)) == OLD_FAULTS


def test_commit_with_a_path_from_a_subfolder_judges_that_path_alone(shop):
    shop.stage({"notes.md": DASH}).write({"docs/style.md": DASH, "src/app.py": "again()\n"})
    assert commit(GitRepo(shop.path / "docs", init=False), "style.md") == [("text.ascii", "docs/style.md")]
    assert commit(shop, "src/app.py") is None


def test_a_partly_staged_file_counts_as_staged(shop):
    assert commit(shop.stage({"notes.md": DASH}).write({"notes.md": "fine\n"})) == [("text.ascii", "notes.md")]
    assert commit(shop.stage().write({"notes.md": DASH})) is None


def test_an_amendment_answers_for_what_it_adds(shop):
    shop.commit({"notes.md": DASH})
    assert commit(shop.stage({"notes.md": "more\n" + DASH}), "--amend") is None
    assert commit(shop.stage({"notes.md": DASH * 2}), "--amend") == [("text.ascii", "notes.md")]


def test_a_file_that_is_only_untracked_is_gone(shop):
    shop.git("rm", "--cached", "src/app.py")
    assert commit(shop) == [("refs.path", "AGENTS.md")]


def test_a_file_that_is_only_announced_is_not_committed(shop):
    shop.stage({"GEMINI.md": "See [one](one.md).\n\nSee [two](two.md).\n", "two.md": ""}).write({"one.md": "text\n"})
    shop.git("add", "--intent-to-add", "one.md")
    assert commit(shop) == [("refs.link", "GEMINI.md")]
    assert commit(shop, "--all") is None


def test_a_submodule_and_its_parent_each_answer_for_their_own_files(shop, hub):
    hub.commit({".driftgate.yml": "extend-select: [text.ascii]\n", "old.md": DASH})
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", hub.path.as_uri(), "lib")
    assert commit(shop.stage({"GEMINI.md": "Read [this](lib/old.md).\n"})) is None
    assert commit(GitRepo(shop.path / "lib", init=False).stage({"new.md": DASH})) == [("text.ascii", "new.md")]


def parted(shop, theirs, ours):
    shop.git("switch", "--quiet", "--create", "side")
    shop.commit(theirs)
    shop.git("switch", "--quiet", "main")
    shop.commit(ours)
    return shop


def test_a_clean_merge_does_not_answer_for_the_other_side(shop):
    assert hooked(parted(shop, BREAKS, {"notes.md": "ours\n"}), "merge", "side") is None


def test_a_merge_answers_for_what_neither_side_had(shop):
    parted(shop, {"src/keep.py": None}, {"GEMINI.md": "Edit `src/keep.py`.\n"})
    assert hooked(shop, "merge", "side") == [("refs.path", "GEMINI.md")]


@pytest.mark.parametrize(
    "command",
    [
        "merge side",
        "merge --squash side",
        "cherry-pick side",
        "rebase side",
        "rebase main side",
        "rebase --apply main side",
    ],
)
def test_resolving_a_conflict_answers_only_for_the_resolution(command, shop):
    stopped(parted(shop, {**BREAKS, "notes.md": "theirs\n"}, {"notes.md": "ours\n"}), *command.split())
    assert by_hand(shop) == (2, "", "driftgate: error: notes.md: resolve its conflict and stage it first\n")
    assert commit(shop.stage({"notes.md": DASH})) == [("text.ascii", "notes.md")]
    assert by_hand(shop.stage({"notes.md": "both\n"})).status == 0


def test_a_commit_that_a_rebase_has_replayed_excuses_nothing_more(shop):
    stopped(parted(shop, {"new.md": DASH, "notes.md": "theirs\n"}, {"notes.md": "ours\n"}), "rebase", "main", "side")
    assert commit(shop.stage({"notes.md": "both\n"})) is None
    assert commit(shop.stage({"new.md": DASH * 2})) == [("text.ascii", "new.md")]


def moved(repo, old, new, edits):
    """What the hook and a pull request hold against a move."""
    (repo.path / new).parent.mkdir(exist_ok=True)
    repo.git("mv", old, new)
    blocked = reported(by_hand(repo.stage(edits)).out)
    repo.commit()
    findings = repo.findings("refs,imports,rules.conflict", "--since", "HEAD~1")
    assert sorted((f["check"], f["path"]) for f in findings if f["confidence"] == "high") == blocked
    return blocked


@pytest.mark.parametrize(
    ("old", "new", "edits"),
    [
        ("b.md", "z.md", {"a.md": "@z.md\n"}),
        ("a.md", "z.md", {"b.md": "@z.md\n", "CLAUDE.md": "@z.md\n"}),
    ],
)
def test_renaming_a_file_in_an_old_cycle_is_not_new(old, new, edits, repo):
    repo.commit({"CLAUDE.md": "@a.md\n", "a.md": "@b.md\n", "b.md": "@a.md\n"})
    assert repo.status("imports.cycle") == "fail"
    assert moved(repo, old, new, edits) == []


@pytest.mark.parametrize(
    ("edits", "new"),
    [
        ({"apps/site/AGENTS.md": "[a](../../gone.md) [b](../../top.md) `web/old.js` `old.js`\n"}, []),
        ({"apps/site/AGENTS.md": "[a](../../gone.md), [b](../../top.md), `apps/site/old.js`\n"}, []),
        ({"apps/site/AGENTS.md": "[a](../../gone.md) [b](../../tip.md)\n"}, [("refs.link", "apps/site/AGENTS.md")]),
    ],
    ids=["links adjusted", "rewritten", "a live link is mistyped"],
)
def test_moving_a_folder_keeps_its_dead_references_old(edits, new, repo):
    text = "[a](../gone.md) [b](../top.md) `web/old.js` `old.js`\n"
    repo.commit({"web/AGENTS.md": text, "web/old.js": "old\n", "web/index.js": "new\n", "top.md": "Top.\n"})
    repo.commit({"web/old.js": None})
    assert moved(repo, "web", "apps/site", edits) == new


def test_files_of_equal_content_move_with_their_own_folders(repo):
    twins = {f"pkg/{name}/CLAUDE.md": "@guide.md\n" for name in "abc"}
    repo.commit({**twins, "pkg/b/guide.md": "B.\n", "pkg/c/guide.md": "C.\n", "pkg/a/x.py": "x\n", "pkg/y.py": "y\n"})
    assert moved(repo, "pkg", "lib", {}) == []


def test_a_dead_anchor_stays_old_when_its_file_is_renamed(repo):
    repo.commit({"AGENTS.md": "See [setup](guide.md#setup).\n", "guide.md": "# Guide\n"})
    assert moved(repo, "guide.md", "manual.md", {"AGENTS.md": "See [setup](manual.md#setup).\n"}) == []
