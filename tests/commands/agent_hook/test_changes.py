"""The hook's verdict on a working tree is that of `driftgate audit --since HEAD`."""

import os
import subprocess
import sys

import pytest

from driftgate.commands.agent_hook.touched import touched_paths
from driftgate.commands.agent_hook.working import working_target
from driftgate.core.check import CHECKS, definition_of
from driftgate.repo.disk import WorkingTree
from driftgate.repo.git import Git
from tests.checks import examples
from tests.commands.agent_hook.events import BREAKING, stop, told
from tests.support import GitRepo

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the changes are shell commands")

FILES = {
    "AGENTS.md": """\
        The cart is in `src/cart.py`, and `add_to_cart()` fills it. Run `make lint`. We use `requests`.

        See [the setup](docs/setup.md#install) and [the API](api.md#calls).
        """,
    "CLAUDE.md": "@AGENTS.md\n@docs/old.md\n@NOTES.md\n",
    "Makefile": "lint:\n\tsh tools/lint.sh\n",
    "docs/old.md": "An old fault: @./lost.md\n",
    "docs/setup.md": "# Install\n",
    "docs/calls.md": "# Calls\n",
    "pyproject.toml": '[project]\nname = "shop"\nversion = "2.3.0"\ndependencies = ["requests"]\n',
    "src/cart.py": "def add_to_cart():\n    pass\n",
    "src/shop/__init__.py": '__version__ = "2.3.0"\n',
    "tools/lint.sh": "ruff check\n",
    ".gitignore": "build/\n",
}
RENAME_A_TARGET = "sed -i.old s/lint:/test:/ Makefile && rm Makefile.old"
# Each with a check that it breaks, or None.
CHANGES = {
    "rm src/cart.py": "refs.path",
    "git rm -q src/cart.py": "refs.path",
    "mv src/cart.py src/basket.py": "refs.path",
    "mv src lib": "refs.path",
    "git mv src/cart.py src/basket.py && echo '# more' >> src/basket.py": "refs.path",
    "git rm -q --cached src/cart.py": None,
    "echo 'def fill(): pass' > src/cart.py": "refs.symbol",
    "cp src/cart.py src/moved.py && echo pass > src/cart.py": None,
    RENAME_A_TARGET: "refs.command",
    f"{RENAME_A_TARGET} && git add Makefile && git show HEAD:Makefile > Makefile": None,
    f"echo >> Makefile && git add Makefile && {RENAME_A_TARGET}": "refs.command",
    f"git update-index --assume-unchanged Makefile && {RENAME_A_TARGET}": "refs.command",
    f"git update-index --skip-worktree Makefile && {RENAME_A_TARGET}": "refs.command",
    "git update-index --skip-worktree src/cart.py && rm src/cart.py": None,
    "sed -i.old 's/\"requests\"//' pyproject.toml && rm *.old": "refs.dependency",
    "echo '__version__ = \"2.4.0\"' > src/shop/__init__.py": "versions.mismatch",
    "echo '# Other' > docs/setup.md": "refs.link",
    "echo '# Other' > docs/calls.md": "refs.link",
    "ln -sf docs/setup.md NOTES.md": None,
    "ln -sf gone.md NOTES.md": "imports.missing",
    "rm NOTES.md && echo @./gone.md > NOTES.md": "imports.missing",
    "echo @./gone.md > src/CLAUDE.md": "imports.missing",
    "echo @./gone.md > src/CLAUDE.md && git add -N src/CLAUDE.md": "imports.missing",
    "mkdir build && echo @./gone.md > build/CLAUDE.md": None,
    "echo 'And @./lost.md' >> docs/old.md": "imports.missing",
    "echo More. >> docs/old.md && chmod +x tools/lint.sh && touch AGENTS.md": None,
    "git init -q inner && echo @./gone.md > inner/CLAUDE.md": None,
}


def by_the_audit(repo, *words):
    report = repo.report("--since", "HEAD", "--offline", *words)
    return sorted(
        f"{f['path']}:{f['line'] or 1} {f['check']}"
        for f in report["findings"]
        if f["confidence"] == "high"
        and f["level"] in ("defect", "drift")
        and f["path"]
        and CHECKS[f["check"]].runs_in_hooks
    )


def changed(repo):
    with Git(str(repo)) as git:
        return working_target(git, touched_paths(git)).paths


def backdated(repo):
    """Git trusts the time of a file only if the index is newer."""
    for path in repo.git("ls-files").splitlines():
        os.utime(repo.path / path, (0, 1e9), follow_symlinks=False)
    repo.git("update-index", "--refresh")
    return repo


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.slow
def test_a_change_is_judged_as_the_audit_judges_it(repo, change):
    repo.write(FILES).link("api.md", "docs/calls.md").link("NOTES.md", "docs/calls.md").commit()
    subprocess.run(change, shell=True, cwd=backdated(repo), check=True)
    found = sorted(told(stop(repo)))
    assert found == by_the_audit(repo)
    assert CHANGES[change] in ({place.split()[1] for place in found} or {None})


@pytest.mark.parametrize(
    "check", [c.id for c in CHECKS.values() if c.runs_in_hooks and c.level != "note" and not c.declared_in]
)
@pytest.mark.slow
def test_each_checks_bad_example_is_judged_as_the_audit_judges_it(repo, hub, monkeypatch, check):
    monkeypatch.setattr("driftgate.engine.verdict.check_ids_for", lambda *_: [check])  # house style too
    bad, good = definition_of(check).bad, definition_of(check).bad | definition_of(check).good
    examples.build(good, repo, hub)
    if options := examples.hub_options(good, hub):
        assert repo.driftgate("lock", *options).status == 0
    repo.commit()
    examples.write(repo, dict.fromkeys(good) | bad)
    assert sorted(told(stop(repo))) == by_the_audit(repo, "--select", check)


def test_only_files_that_git_doubts_are_read(shop, monkeypatch):
    read, stored = [], WorkingTree.stored
    monkeypatch.setattr(WorkingTree, "stored", lambda tree, path: read.append(path) or stored(tree, path))
    backdated(shop).write({"src/cart.py": "cart = 2\n", "src/shop.py": "shop = 1\n", "new.py": ""})
    assert changed(shop) == {"src/cart.py", "new.py"}
    assert sorted(read) == ["src/cart.py", "src/shop.py"]


def test_line_ends_that_git_converts_are_no_change(shop):
    shop.commit({".gitattributes": "* text eol=crlf\n"})
    assert changed(shop.write({"src/cart.py": b"cart = 1\r\n"})) == set()


@pytest.mark.parametrize("driver", ["x", "x.y", "x=y"])
def test_the_repositorys_git_config_runs_nothing(shop, tmp_path, driver):
    program, marker = tmp_path / "hooks/post-index-change", tmp_path / "marker"
    GitRepo(program.parent, init=False).write({program.name: f'#!/bin/sh\necho "$@" >> "{marker}"\n'})
    program.chmod(0o755)
    inner = GitRepo(shop.path / "inner")
    for repo in inner, shop:
        repo.commit({".gitattributes": f"* diff=x filter={driver}\n", "same.txt": "1\n"})
    for repo in inner, shop:
        for key in "diff.x.textconv", "diff.external", "core.fsmonitor", f"filter.{driver}.clean":
            repo.git("config", key, program)
        repo.git("config", f"filter.{driver}.required", "true")
        repo.git("config", "core.hooksPath", program.parent)
        os.utime(repo.path / ".git/index", (0, 1))  # git must now read every file to tell
    shop.git("config", f"filter.{driver}.process", program)
    assert told(stop(shop.write({**BREAKING, "src/basket.py": "cart = 1\n"}))) == ["AGENTS.md:1 refs.path"]
    assert not marker.exists()


@pytest.mark.parametrize("command", ["merge theirs", "cherry-pick theirs", "rebase theirs", "rebase main theirs"])
def test_the_other_side_of_a_conflict_is_not_held_against_the_agent(shop, command):
    shop.git("switch", "--quiet", "--create", "theirs")
    shop.commit({"web/CLAUDE.md": "@./gone.md\n", "src/shop.py": "shop = 2\n"})
    shop.git("switch", "--quiet", "main")
    shop.commit({"src/shop.py": "shop = 3\n"})
    assert subprocess.run(["git", *command.split()], cwd=shop, capture_output=True).returncode == 1
    assert stop(shop) == (0, "", "")
    assert told(stop(shop.write({"src/shop.py": "shop = 5\n", **BREAKING}))) == ["AGENTS.md:1 refs.path"]
