"""Works out the config and the workflows. What a repository already has stays as it is."""

import os
import re
from collections.abc import Iterator
from importlib import resources
from typing import NamedTuple

from driftgate.checks.versions.packagefiles import may_agree_by_chance
from driftgate.commands.init.release import Release
from driftgate.commands.init.yaml_text import inline, with_key
from driftgate.commands.own_workflows import UNKNOWN_ACTION, pinned_action
from driftgate.core.config import CONFIG_PATHS
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.inputs import Repo
from driftgate.project.packages import PLACEHOLDER, VersionFile, members, package_folders
from driftgate.project.versions import agree, bare
from driftgate.repo.editorconfig import EditorConfig
from driftgate.repo.settings import FORMAT_VERSION, config_path
from driftgate.repo.tree import Tree

_SCHEDULED = "driftgate-schedule.yml"
WORKFLOWS = {"driftgate-pull-request.yml": "pull_request", _SCHEDULED: "schedule"}  # with their events
TICKS_WORKFLOW = "driftgate-ticks.yml"  # it may write to the repository, so it is added only on request

_FOLDER = ".github/workflows"
_UNKNOWN_STEP = regex(rf"(?m)(?:^ *# Replace OWNER .*\n)?^( *- uses: ){UNKNOWN_ACTION}(?: # zizmor[^\r\n]*)?")
_MAX_GROUPS = 10  # the file stays short, and a commit that parts the others is still caught


class PlannedFile(NamedTuple):
    path: str
    content: bytes | None = None  # None keeps the file
    to_do: str = ""  # what is left for a person


def with_wanted_line_ends(file: PlannedFile, tree: Tree) -> PlannedFile:
    """A new file must not be the first that `text.eol` reports."""
    if file.content is None or file.path in tree.entries:
        return file
    try:
        setting = EditorConfig(tree, "end_of_line").setting_for(file.path)
    except Unreadable:  # the audit says so
        return file
    return file._replace(content=file.content.replace(b"\n", b"\r\n")) if setting and setting.value == "crlf" else file


def plan_config(repo: Repo, hub: str | None, release: Release | None) -> PlannedFile:
    tree, path = repo.tree, config_path(repo.tree)
    if path is None:
        return PlannedFile(CONFIG_PATHS[0], _config_text(repo, hub, release and release.schema).encode())
    if hub is None or "hub" in repo.config.own:
        return PlannedFile(path)
    document = tree.document(path)
    return PlannedFile(document.path, with_key(document, tree.read(path), "hub", hub, []))


def _config_text(repo: Repo, hub: str | None, schema: str | None) -> str:
    lines = [f"# yaml-language-server: $schema={schema}"] if schema else []
    lines += ["# Every key is optional. `driftgate explain` lists the checks.", f"version: {FORMAT_VERSION}"]
    if hub:
        lines += [
            "",
            "# The standards repository. `driftgate lock` takes over its latest state.",
            f"hub: {inline(hub)}",
        ]
    if groups := list(_version_groups(repo))[:_MAX_GROUPS]:
        lines += ["", "# These files hold the same version today, and must go on doing so.", "versions:"]
    for source, *mirrors in groups:
        lines += [f"  - source: {_spot(source)}", "    mirrors:", *(f"      - {_spot(mirror)}" for mirror in mirrors)]
    lines += [
        "",
        "# House style is off until you ask for it:",
        "# extend-select: [text.ascii, text.spelling]",
        "# Paths to leave alone, in gitignore syntax:",
        "# exclude: [third_party/]",
    ]
    return "\n".join(lines) + "\n"


def _version_groups(repo: Repo) -> Iterator[list[VersionFile]]:
    """In each package, the likeliest source that other files agree with, and those files."""
    for folder in package_folders(repo):
        files, _ = members(repo, repo.tree, folder)
        for index, source in enumerate(files):
            if mirrors := [other for other in files[index + 1 :] if _must_agree(source, other)]:
                yield [source, *mirrors]
                break


def _must_agree(source: VersionFile, other: VersionFile) -> bool:
    version = source.value.text
    by_chance = bare(version) == PLACEHOLDER or may_agree_by_chance(version, source.name, other.name)
    return agree(source.value, other.value) and not by_chance


def _spot(member: VersionFile) -> str:
    return inline({key: value for key, value in member.spot._asdict().items() if value})


def plan_workflows(tree: Tree, action: str | None, *, ticks: bool = False) -> list[PlannedFile]:
    to_do = (
        f"The workflows cannot run yet: replace {UNKNOWN_ACTION} in each with the GitHub repository that hosts "
        f"driftgate and a full commit id, or run `driftgate init --action {UNKNOWN_ACTION}` with those."
    )
    planned, action = [], action or pinned_action(tree)
    wants_ticks = ticks or f"{_FOLDER}/{TICKS_WORKFLOW}" in tree.entries
    for name, event in [*WORKFLOWS.items(), *[(TICKS_WORKFLOW, "mode: ticks")] * wants_ticks]:
        path = f"{_FOLDER}/{name}"
        if path not in tree.entries and (other := _other_workflow_for(tree, event)):
            planned.append(PlannedFile(other))
            continue
        old = tree.stored_or_none(path)
        text = os.fsdecode(old) if old is not None else _template(name)
        if action:
            text = _with_action(text, action)
        content = os.fsencode(text)
        planned.append(PlannedFile(path, None if content == old else content, to_do if UNKNOWN_ACTION in text else ""))
    return planned


def has_own_schedule(tree: Tree) -> bool:
    """Whether a workflow keeps the issue that is not as `init` writes it, apart from where the Action is."""
    document = tree.document_or_none(_other_workflow_for(tree, WORKFLOWS[_SCHEDULED]) or f"{_FOLDER}/{_SCHEDULED}")
    stock = _template(_SCHEDULED)
    return document is not None and document.text not in (stock, _with_action(stock, pinned_action(tree) or ""))


def _with_action(text: str, action: str) -> str:
    return _UNKNOWN_STEP.sub(lambda step: step[1] + action, text)


def _template(name: str) -> str:
    text = resources.files("driftgate.commands.init").joinpath(name).read_text(encoding="utf-8")
    return text.replace(f" Copy this file to {_FOLDER}/.", "")


def _other_workflow_for(tree: Tree, event: str) -> str | None:
    """A workflow of another name that already runs the Action on this event."""
    for path, inner in tree.files_under(_FOLDER):
        if inner.endswith((".yml", ".yaml")) and tree.is_file(path):
            lines = [line.partition(b"#")[0] for line in tree.read(path).splitlines()]
            code = b"\n".join(lines)
            if b"/driftgate@" in code and event.encode() in code and not re.search(rb"mode: *converge", code):
                return path
    return None
