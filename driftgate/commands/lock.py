"""`driftgate lock`, and the text of `.driftgate.lock`, which `init` writes too."""

import argparse
import os
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from driftgate.checks.carried.locking import lock_for, with_merged
from driftgate.core.config import LOCK_PATH
from driftgate.core.errors import DriftgateError, Unreadable, did_you_mean
from driftgate.engine.arguments import add_hub_arguments, hub_options
from driftgate.engine.audit import open_subject
from driftgate.engine.policy import Options, open_policy
from driftgate.formats.jsonfile import load_json
from driftgate.formats.schema import check_format_version
from driftgate.hub.lock import FORMAT_VERSION, Lock, dump_lock, read_lock
from driftgate.hub.registry import read_registry
from driftgate.inputs import Repo
from driftgate.repo.remote import is_url
from driftgate.repo.settings import read_settings
from driftgate.repo.tree import Tree
from driftgate.reports.escape import terminal
from driftgate.reports.lines import plural
from driftgate.reports.output import replace_file, warn

EXAMPLE = "driftgate lock --hub https://github.com/acme/standards"


class NewLock(NamedTuple):
    text: str
    units: int
    commit: str | None
    root: str  # of the repository
    hub_in_config: bool
    unmerged: list[str]  # files that have yet to take a change of the hub


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_hub_arguments(parser)
    parser.add_argument(
        "--merged",
        metavar="FILE",
        action="append",
        default=[],
        help="record that you have merged the hub's changes into this file by hand",
    )


def run(arguments: argparse.Namespace) -> int:
    lock = make_lock(hub_options(arguments), arguments.merged)
    if lock is None:
        print("This repository is its own hub: with `hub: .` in .driftgate.yml, the hooks need no lock.")
        return 0
    replace_file(lock.root, LOCK_PATH, lock.text)
    at_commit = f" at hub commit {lock.commit[:7]}" if lock.commit else ""
    print(f"Wrote {LOCK_PATH}: {plural(lock.units, 'shared item')}{at_commit}.")
    for path in lock.unmerged:
        print(
            terminal(
                f"{path} has yet to take a change of the hub: see `driftgate diff {path}`, merge it, and lock again."
            )
        )
    if not lock.hub_in_config:
        print("Set `hub` in .driftgate.yml too, so that audits can tell when the lock falls behind.")
    return 0


def make_lock(options: Options, merged: Sequence[str] = (), *, named: str | None = None) -> NewLock | None:
    """None for a repository that is its own hub. `named` is another address of the hub, for the lock to hold."""
    with ExitStack() as stack:
        location, tree, history, _ = open_subject(options, stack)
        if location.bare:
            raise DriftgateError(f"{options.path} is a bare repository, so there is nowhere to write {LOCK_PATH}")
        options = _as_last_time(options, tree, location.root)
        policy = open_policy(location, tree, history, options, stack, ignore_lock=True)
        hub = policy.membership.hub
        if hub is None:
            raise DriftgateError("there is no hub to lock: pass `--hub`, or set `hub` in .driftgate.yml")
        if policy.own_hub and merged:
            raise DriftgateError("a repository that is its own hub has no lock to record a merge in")
        if policy.own_hub:
            return None
        repo = Repo(tree, policy.config, policy.membership._replace(lock=_readable_lock(tree)))
        member, standard = repo.member, repo.standard
        source = named or (from_root(hub.source, location.root) if options.hub else hub.source)
        lock = lock_for(with_merged(repo, [_merge_file(repo, location.root, path) for path in merged]), source)
        # Writing it reads the hub's history, and a cloned hub is gone once the stack closes.
        text = dump_lock(lock)
        if read_registry(hub) and not member.listed:
            warn(f"the hub's registry does not list {member.name}, so nothing that depends on its types is locked")
        if not standard.has_history():
            warn("the hub is shallow or has no history, so this lock cannot tell a stale copy from a modified one")
        merging = (unit for unit in standard.units if unit.fidelity == "merge")
        unmerged = [unit.path for unit in merging if lock.bases.get(unit.path, unit.text) != unit.text]
        return NewLock(text, len(standard.units), hub.commit, location.root, "hub" in read_settings(tree), unmerged)


def _readable_lock(tree: Tree) -> Lock | None:
    try:
        return read_lock(tree)
    except Unreadable:
        return None


def _merge_file(repo: Repo, root: str, given: str) -> str:
    """Named from the current folder, or from the root as findings name it."""
    paths = [unit.path for unit in repo.standard.units if unit.fidelity == "merge"]
    from_here = os.path.relpath(os.path.join(os.path.realpath(os.curdir), given), root).replace(os.sep, "/")
    path = next((path for path in (from_here, given) if path in paths), None)
    if path is None:
        raise DriftgateError(f"`--merged`: the hub does not give {given} `fidelity: merge`{did_you_mean(given, paths)}")
    if "\n<<<<<<< " in f"\n{repo.tree.document(path).text}":
        raise DriftgateError(f"`--merged`: {path} still holds the markers of a conflict")
    return path


def _as_last_time(options: Options, tree: Tree, root: str) -> Options:
    """The old lock supplies the hub and the name where neither the options nor the config do."""
    remembered = _remembered(tree)
    settings = read_settings(tree)
    hub = None if "hub" in settings else remembered.get("hub")
    if hub and not is_url(hub):
        hub = os.path.join(root, hub)
    name = None if "repo" in settings else remembered.get("repo")
    return options._replace(hub=options.hub or hub, repo=options.repo or name)


def _remembered(tree: Tree) -> dict[str, str]:
    """A damaged lock is simply replaced, and one from a later release is not."""
    try:
        document = tree.document(LOCK_PATH)
        data = load_json(document)
    except Unreadable:
        return {}
    if not isinstance(data, dict):
        return {}
    if isinstance(data.get("version"), int):
        check_format_version(document, data["version"], FORMAT_VERSION)
    return {key: value for key, value in data.items() if isinstance(value, str)}


def from_root(source: str, root: str) -> str:
    """The lock is committed, so it names no folder by where it lies on one machine."""
    if is_url(source):
        return source
    try:
        return os.path.relpath(os.path.realpath(os.path.expanduser(source)), root).replace(os.sep, "/")
    except ValueError:  # another drive
        return source
