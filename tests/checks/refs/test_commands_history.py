import pytest

from driftgate.repo.history import History
from tests.support import brief


def scripts(**bodies):
    return {"package.json": {"scripts": bodies}}


@pytest.fixture
def no_log(monkeypatch):
    for name in ("changes", "deletions"):
        monkeypatch.setattr(History, name, lambda *_: pytest.fail("history was asked"))


def test_a_rename_comes_with_its_edit(repo):
    repo.commit({**scripts(verify="tsc"), "AGENTS.md": "Run `pnpm verify`.\n"})
    commit = repo.commit(scripts(types="tsc"))
    (finding,) = repo.findings("refs.command")
    assert (finding["confidence"], finding["evidence"]) == ("high", f"renamed to types in {commit[:7]}")
    assert finding["edits"][0]["replacement"] == ["Run `pnpm types`."]


def test_a_line_that_outlived_its_target_is_dead_even_as_an_example(repo):
    repo.commit({"Makefile": "include a.mk\n", "a.mk": "ship:\n\tscp\n", "AGENTS.md": "For example, `make ship`.\n"})
    commit = repo.commit({"a.mk": "all:\n"})
    assert brief(repo.findings("refs.command"), "confidence", "evidence") == [
        ("high", f"removed from a.mk in {commit[:7]}")
    ]


def test_a_script_that_only_called_its_program_is_not_missed(repo):
    repo.commit({**scripts(tsc="tsc -b"), "AGENTS.md": "Run `yarn tsc`.\n"})
    assert repo.stage(scripts()).hook("dead-references") == (0, "", "")
    repo.commit()
    assert repo.findings("refs.command") == []


def test_a_moved_module(repo):
    repo.commit({"shop/__init__.py": "", "shop/run.py": "print(1)\n", "AGENTS.md": "Run `python -m shop.run`.\n"})
    repo.commit({"shop/run.py": None, "shop/cli/run.py": "print(1)\n"})
    assert brief(repo.findings("refs.command"), "confidence", "remedy") == [("high", "change it to shop.cli.run")]


def test_a_shallow_clone_says_what_it_lacks(repo, tmp_path):
    repo.commit({**scripts(verify="tsc"), "AGENTS.md": "Run `pnpm verify`.\n"})
    repo.commit(scripts())
    assert repo.clone(tmp_path / "clone", "--depth=1").status("refs.command") == "unverified"


@pytest.mark.parametrize(
    ("change", "evidence"),
    [
        (scripts(), "this change removes it from package.json"),
        (scripts(types="tsc"), "this change renames it to types in package.json"),
        ({"package.json": None}, "this change removes package.json"),
        ({"Makefile": None}, "this change removes Makefile"),
    ],
)
def test_the_hook_blocks_a_drop_without_a_log(repo, no_log, change, evidence):
    repo.commit({**scripts(verify="tsc"), "Makefile": "all:\n", "AGENTS.md": "Run `pnpm verify` and `make all`.\n"})
    run = repo.stage(change).hook("dead-references")
    assert (run.status, evidence in run.out) == (1, True)


def test_the_hook_passes_over_old_faults(repo, no_log):
    repo.commit({**scripts(), "AGENTS.md": "Run `npm run gone`.\n"})
    repo.stage({**scripts(a="b"), "AGENTS.md": "Run `npm run gone`.\n\nMore.\n"})
    assert repo.hook("dead-references") == (0, "", "")


def test_the_hook_blocks_a_new_dead_command(repo):
    repo.commit({**scripts(), "AGENTS.md": "# Shop\n"})
    run = repo.stage({"AGENTS.md": "Run `npm run gone`.\n"}).hook("dead-references")
    assert (run.status, "refs.command the script gone does not exist" in run.out) == (1, True)


def test_the_hook_blocks_the_removal_of_a_module(repo, no_log):
    repo.commit({"src/shop/__init__.py": "", "src/shop/run.py": "", "AGENTS.md": "Run `python -m shop.run`.\n"})
    run = repo.stage({"src/shop/run.py": None}).hook("dead-references")
    assert (run.status, "src/shop/run.py: this change removes it" in run.out) == (1, True)


def test_the_hook_blocks_the_renaming_of_a_package(repo, no_log):
    packages = {"package.json": {"name": "shop"}, "apps/a/package.json": {"name": "web"}}
    repo.commit({**packages, "AGENTS.md": "Run `pnpm --filter web add zod`.\n"})
    run = repo.stage({"apps/a/package.json": {"name": "site"}}).hook("dead-references")
    assert (run.status, "the package web no longer exists" in run.out) == (1, True)
