"""Works out the config, the pre-commit entry and the workflows. What a repository already has stays as it is."""

import os
import re
from importlib import resources
from typing import Any, NamedTuple

from driftgate.commands.init.config_file import config_text
from driftgate.commands.init.source import Source
from driftgate.commands.init.yaml_text import inline, with_key, with_member
from driftgate.core.config import CONFIG_PATHS, PRE_COMMIT_CONFIG
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.yamlfile import parse_yaml
from driftgate.inputs import Repo
from driftgate.repo.editorconfig import EditorConfig
from driftgate.repo.remote import is_url
from driftgate.repo.settings import config_path
from driftgate.repo.tree import Tree

WORKFLOWS = {"driftgate-pull-request.yml": "pull_request", "driftgate-schedule.yml": "schedule"}  # with their events
UNKNOWN_ACTION = "OWNER/driftgate@COMMIT"

_FOLDER = ".github/workflows"
_UNKNOWN_STEP = regex(rf"(?m)(?:^ *# Replace OWNER .*\n)?^( *- uses: ){UNKNOWN_ACTION}(?: # zizmor[^\r\n]*)?")
_INSTALLED_HOOK = {
    "id": "driftgate",
    "name": "driftgate",
    "entry": "driftgate-hook driftgate",
    "language": "system",
    "always_run": True,
    "require_serial": True,
    "verbose": True,
    "stages": ["pre-commit", "pre-merge-commit", "pre-push", "manual"],
}


class Step(NamedTuple):
    path: str
    content: bytes | None = None  # None keeps the file
    to_do: str = ""  # what is left for a person


def with_wanted_line_ends(step: Step, tree: Tree) -> Step:
    """A new file must not be the first that `text.eol` reports."""
    if step.content is None or step.path in tree.entries:
        return step
    try:
        setting = EditorConfig(tree, "end_of_line").setting_for(step.path)
    except Unreadable:  # the audit says so
        return step
    return step._replace(content=step.content.replace(b"\n", b"\r\n")) if setting and setting.value == "crlf" else step


def config_step(repo: Repo, hub: str | None, source: Source | None) -> Step:
    tree, path = repo.tree, config_path(repo.tree)
    if path is None:
        return Step(CONFIG_PATHS[0], config_text(repo, hub, source and source.schema).encode())
    if hub is None or "hub" in repo.config.own:
        return Step(path)
    document = tree.document(path)
    return Step(document.path, with_key(document, tree.read(path), "hub", hub, []))


def hook_step(tree: Tree, source: Source | None) -> Step:
    exists = PRE_COMMIT_CONFIG in tree.entries
    original = tree.read(PRE_COMMIT_CONFIG) if exists else b""
    document = tree.document(PRE_COMMIT_CONFIG) if exists else Document(PRE_COMMIT_CONFIG, b"")
    repos = parse_yaml(document).get("repos")
    if repos and any(map(_is_driftgate, repos.elements())):
        return Step(PRE_COMMIT_CONFIG)
    entry: dict[str, Any] = {"repo": "local", "hooks": [_INSTALLED_HOOK]}
    to_do = "The hook runs the driftgate on your PATH. To pin one for everyone, give its entry a `repo` and a `rev`."
    if source:
        entry = {"repo": source.repo, "rev": source.rev, "hooks": [{"id": "driftgate"}]}
        to_do = "" if is_url(source.repo) else "The hook's `repo` is a folder on this machine. Others will need a URL."
    return Step(document.path, with_member(document, original, "repos", entry, _entry_lines(entry)), to_do)


def _is_driftgate(entry: Node) -> bool:
    """One who chose single hooks has not asked for all of them."""
    address, hooks = entry.get("repo"), entry.get("hooks")
    names = [hook.get(key) for hook in (hooks.elements() if hooks else ()) for key in ("id", "entry")]
    if any(name and name.text.split(" ")[0] in ("driftgate", "driftgate-hook") for name in names):
        return True
    return address is not None and address.text.rstrip("/").removesuffix(".git").endswith("/driftgate")


def _entry_lines(entry: dict[str, Any]) -> list[str]:
    head = [f"{key}: {inline(value)}" for key, value in entry.items() if key != "hooks"]
    first, *rest = (f"{key}: {'true' if value is True else inline(value)}" for key, value in entry["hooks"][0].items())
    return [*head, "hooks:", f"  - {first}", *(f"    {line}" for line in rest)]


def workflow_steps(tree: Tree, action: str | None) -> list[Step]:
    to_do = (
        f"The workflows cannot run yet: replace {UNKNOWN_ACTION} in both with the GitHub repository that hosts "
        f"driftgate and a commit of it, or run `driftgate init --action {UNKNOWN_ACTION}` with those."
    )
    steps = []
    for name, event in WORKFLOWS.items():
        path = f"{_FOLDER}/{name}"
        if path not in tree.entries and (other := _doing_the_job(tree, event)):
            steps.append(Step(other))
            continue
        old = tree.stored_or_none(path)
        text = os.fsdecode(old) if old is not None else _template(name)
        if action:
            text = _UNKNOWN_STEP.sub(lambda step: step[1] + action, text)
        content = os.fsencode(text)
        steps.append(Step(path, None if content == old else content, to_do if UNKNOWN_ACTION in text else ""))
    return steps


def _template(name: str) -> str:
    text = resources.files("driftgate.commands.init").joinpath(name).read_text(encoding="utf-8")
    return text.replace(f" Copy this file to {_FOLDER}/.", "")


def _doing_the_job(tree: Tree, event: str) -> str | None:
    """A workflow of another name that already runs the Action on this event."""
    for path, inner in tree.files_under(_FOLDER):
        if inner.endswith((".yml", ".yaml")) and tree.is_file(path):
            lines = [line.partition(b"#")[0] for line in tree.read(path).splitlines()]
            code = b"\n".join(lines)
            if b"/driftgate@" in code and event.encode() in code and not re.search(rb"mode: *converge", code):
                return path
    return None
