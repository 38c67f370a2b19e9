"""The manual names only checks, commands and options that exist. tests/test_self.py checks its links."""

import re
from functools import cache

import pytest

from driftgate.cli.main import COMMANDS, main
from driftgate.core.check import CHECKS, GROUPS
from driftgate.core.index import OPTIONS
from driftgate_hooks.main import HOOKS
from tests.support import ROOT, call

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "AGENTS.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
CONFIG_KEYS = {f"{group}.{key}" for group, schema in OPTIONS.items() for key in schema.get("properties", ())}
# Keys of other tools' files, which only look like ids.
FOREIGN = {"context.fileName"}
# The command of a group whose folder may be deleted while the manual still speaks of it.
REMOVABLE = {"specs"}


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
        for command, rest in re.findall(r"(?:^|[ /])driftgate ([a-z][a-z-]*)([^|&;>]*)", code):
            if command not in COMMANDS:
                unknown += [] if command in REMOVABLE else [command]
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


def test_every_command_is_in_the_manual():
    manual = "".join(PAGES.values())
    assert [command for command in COMMANDS if f"driftgate {command}" not in manual] == []


def test_every_page_is_linked_from_another():
    linked = {
        (ROOT / page).parent.joinpath(target).resolve()
        for page, text in PAGES.items()
        for target in re.findall(r"\]\(([\w./-]+\.md)", text)
    }
    assert [page for page in PAGES if page.startswith("docs/") and (ROOT / page).resolve() not in linked] == []
