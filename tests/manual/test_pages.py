"""The manual names only checks, commands and options that exist. tests/test_self.py checks its links."""

import re
from functools import cache

import pytest

from driftgate.cli.main import COMMANDS, main
from driftgate.core.check import CHECKS, GROUPS
from driftgate.core.index import OPTIONS
from driftgate_hooks.main import HOOKS
from tests.support import ROOT, call
from tools.reference import pages

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "AGENTS.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
CONFIG_KEYS = {f"{group}.{key}" for group, schema in OPTIONS.items() for key in schema.get("properties", ())}
# Keys of other tools' files, which only look like ids.
FOREIGN = {"context.fileName"}


def code_in(text):
    """Code spans, and the lines of shell blocks."""
    blocks = [body for language, body in FENCE.findall(text) if language in ("sh", "console")]
    lines = [line.removeprefix("$ ").partition(" #")[0] for block in blocks for line in block.splitlines()]
    return re.findall(r"`([^`]+)`", FENCE.sub("", text)) + lines


def unknown_ids(text):
    pattern = rf"(?<![\w./-])(?:{'|'.join(GROUPS)})\.[\w.-]*\w"
    names = {name for code in code_in(text) for name in re.findall(pattern, code)}
    files = {name for name in names if name.endswith((".md", ".json", ".yml", ".py"))}
    declared = {name for name in names if name.startswith("hub.") and name.count(".") > 1}
    return sorted(names - files - declared - set(CHECKS) - CONFIG_KEYS - FOREIGN)


@cache
def help_of(command):
    return call(main, command, "--help", cwd=ROOT).out


def unknown_words(text):
    unknown = []
    for code in code_in(text):
        unknown += [hook for hook in re.findall(r"driftgate-hook ([a-z][\w-]*)", code) if hook not in HOOKS]
        for command, rest in re.findall(r"(?:^|[ /])driftgate (?!driftgate)([a-z][a-z-]*)([^|&;>]*)", code):
            if command not in COMMANDS:
                unknown.append(command)
                continue
            words = re.findall(r"(?<!\S)--[a-z-]+", rest) + re.findall(r"--(?:format|agent|scope) ([a-z]+)", rest)
            unknown += [word for word in words if word not in re.findall(r"[\w-]+", help_of(command))]
    return unknown


@pytest.mark.parametrize("page", PAGES)
def test_a_page_names_only_what_exists(page):
    assert unknown_ids(PAGES[page]) == []
    assert unknown_words(PAGES[page]) == []


def test_a_wrong_name_would_be_noticed():
    text = "`refs.paths`, `refs.path`, `refs.include`, `driftgate scan`, `driftgate-hook utf`"
    text += "\n\n```sh\ndriftgate fix --write --force\ndriftgate audit --format xml\n```\n"
    assert unknown_ids(text) == ["refs.paths"]
    assert unknown_words(text) == ["scan", "utf", "--force", "xml"]


def test_the_reference_is_current():
    written = {page.removeprefix("docs/reference/"): text for page, text in PAGES.items() if "/reference/" in page}
    assert written == pages(), "run `make docs`"


def test_the_reference_has_every_command_check_and_key():
    reference = pages()
    assert [command for command in COMMANDS if f"\n## {command}\n" not in reference["commands.md"]] == []
    assert [c.id for c in CHECKS.values() if reference[f"{c.group}.md"].count(f"\n## {c.id}\n") != 1] == []
    assert [key for key in CONFIG_KEYS if f"| `{key}` |" not in reference["settings.md"]] == []


def test_explain_gives_a_check_its_own_part_of_the_groups_manual(repo):
    group, check = (repo.driftgate("explain", name).out for name in ("refs", "refs.link"))
    assert group.startswith("# Dead references\n") and check in group
    assert "dangling symlink" in check and "Which documents are read" not in check
    assert "](../" not in group, "a terminal cannot follow a link"
    assert repo.driftgate("explain", "refs", "--format", "markdown").out in PAGES["docs/reference/refs.md"]


@pytest.mark.parametrize("page", PAGES)
def test_each_row_of_a_table_has_as_many_cells_as_its_head(page):
    for table in re.findall(r"(?m)(?:^\|.*\n)+", FENCE.sub("", PAGES[page])):
        assert len({len(re.findall(r"(?<!\\)\|", row)) for row in table.splitlines()}) == 1, table


def test_every_page_is_linked_from_another():
    linked = {
        (ROOT / page).parent.joinpath(target).resolve()
        for page, text in PAGES.items()
        for target in re.findall(r"\]\(([\w./-]+\.md)", text)
    }
    assert [page for page in PAGES if page.startswith("docs/") and (ROOT / page).resolve() not in linked] == []
