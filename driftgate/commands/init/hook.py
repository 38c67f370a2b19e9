"""Works out the hook's entry, in the file that the hook manager reads."""

from collections.abc import Iterator, Sequence
from typing import Any

from driftgate.commands.init.ci_runs import PRE_COMMIT_CI, Run
from driftgate.commands.init.files import PlannedFile
from driftgate.commands.init.hook_python import is_too_old, names_a_version, pin_for, python_note
from driftgate.commands.init.manager import Manager, unread_configs
from driftgate.commands.init.release import Release
from driftgate.commands.init.toml_text import with_table
from driftgate.commands.init.yaml_text import inline, with_member
from driftgate.core.wording import listing
from driftgate.formats.document import Document
from driftgate.repo.hook_config import HookConfig, hook_config
from driftgate.repo.remote import is_url, needs_ssh_key
from driftgate.repo.tree import Tree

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
_PYTHON_FILE = ".python-version"


def plan_hook(
    tree: Tree, release: Release | None, manager: Manager, runs: Sequence[Run], root: str | None = None
) -> tuple[PlannedFile, list[str]]:
    """With what is left for a person. `root` is a working tree on the machine that will run the hook."""
    exists = manager.config in tree.entries
    document = tree.document(manager.config) if exists else Document(manager.config, b"")
    config = hook_config(document) or HookConfig(document)
    if ours := [(entry, hook) for entry, hook in config.hooks() if _is_driftgate(entry, hook)]:
        unpinned = any(entry.get("repo") != "local" and "language_version" not in hook for entry, hook in ours)
        pin = pin_for(config, manager, root) if unpinned else None
        notes = (
            [f"{pin.cause}: set the hook's `language_version` to `{pin.version}`. {pin.cost}".strip()] if pin else []
        )
        return PlannedFile(manager.config), notes
    entry: dict[str, Any] = {"repo": "local", "hooks": [_INSTALLED_HOOK]}
    notes = list(_address_notes(config, release, runs))
    if release:
        hook = {"id": "driftgate"}
        if pin := pin_for(config, manager, root):
            hook["language_version"] = pin.version
            notes += [f"{pin.cause}, so the hook has `language_version: {pin.version}`. {pin.cost}"] * bool(pin.cost)
        elif not names_a_version(config):
            notes += _other_python_notes(tree, manager, runs)
        entry = {"repo": release.repo, "rev": release.rev, "hooks": [hook]}
    if others := unread_configs(tree, manager):
        notes.append(f"{manager.name} reads {manager.config} alone. The hook is not in {listing(others)}.")
    original = tree.read(manager.config) if exists else b""
    if manager.config.endswith(".toml"):
        return PlannedFile(document.path, with_table(document, original, (*config.table, "repos"), entry)), notes
    return PlannedFile(document.path, with_member(document, original, "repos", entry, _entry_lines(entry))), notes


def _is_driftgate(entry: dict[str, Any], hook: dict[str, Any]) -> bool:
    """One who chose single hooks has not asked for all of them."""
    if any(str(hook.get(key)).split(" ")[0] in ("driftgate", "driftgate-hook") for key in ("id", "entry")):
        return True
    return str(entry.get("repo")).rstrip("/").removesuffix(".git").endswith("/driftgate")


def _address_notes(config: HookConfig, release: Release | None, runs: Sequence[Run]) -> Iterator[str]:
    if release is None:
        yield (
            "The hook runs the driftgate on your PATH. To pin one for everyone, delete its entry and run "
            "`driftgate init --hook-repo URL --hook-rev COMMIT`."
        )
    elif needs_ssh_key(release.repo):
        yield "The hook's `repo` needs an SSH key, which a runner lacks. To run it there, give its HTTPS address."
    elif not is_url(release.repo):
        yield "The hook's `repo` is a folder on this machine. Others will need a URL."
    else:
        return
    skipped = config.get("ci", "skip")
    if Run(PRE_COMMIT_CI) in runs and not (isinstance(skipped, list) and "driftgate" in skipped):
        yield (
            f"{PRE_COMMIT_CI} cannot run that entry, and will fail: "
            f"give it an HTTPS `repo`, or add `ci: {{skip: [driftgate]}}` to {config.document.path}."
        )
    if places := [run.place for run in runs if run.place != PRE_COMMIT_CI]:
        cure = "give it an HTTPS `repo`" if release else "install driftgate there"
        yield f"{listing(places)} cannot run that entry, and will fail: {cure}, or set SKIP=driftgate there."


def _other_python_notes(tree: Tree, manager: Manager, runs: Sequence[Run]) -> list[str]:
    notes = [python_note(run.place, run.python) for run in runs if is_too_old(run.python)]
    document = tree.document_or_none(_PYTHON_FILE) if manager.name == "pre-commit" else None
    versions = [line.strip() for line in document.lines if line.strip()[:1] not in ("", "#")] if document else []
    return notes + [python_note(_PYTHON_FILE, version) for version in versions[:1] if is_too_old(version)]


def _entry_lines(entry: dict[str, Any]) -> list[str]:
    head = [f"{key}: {inline(value)}" for key, value in entry.items() if key != "hooks"]
    first, *rest = (f"{key}: {'true' if value is True else inline(value)}" for key, value in entry["hooks"][0].items())
    return [*head, "hooks:", f"  - {first}", *(f"    {line}" for line in rest)]
