"""`driftgate export`: what is set on GitHub, as the files of `repo-config/`. Only listed fields get out."""

import argparse
import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from typing import Any, NamedTuple

from driftgate.checks.live.catalog import RESOURCES
from driftgate.checks.live.declarations import Written, is_lone_hub
from driftgate.checks.live.resource import Resource, exported
from driftgate.checks.live.values import same, shown
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.core.lazy import regex
from driftgate.engine.audit import open_subject, repository_slug
from driftgate.engine.policy import Options
from driftgate.fix.splices import narrowed, spliced
from driftgate.fix.writer import write_changes
from driftgate.formats.data import load_data, parse_data
from driftgate.github.live import TOKEN_VARIABLES, read_live
from driftgate.hub.manifests import MANIFEST_SUFFIXES, manifest_file
from driftgate.hub.registry import REGISTRY
from driftgate.hub.repo_config import FOLDER, SETTINGS
from driftgate.repo.live import MERGE_SETTINGS, Fields, LiveState, Unseen
from driftgate.repo.remote import token_in
from driftgate.repo.settings import read_settings
from driftgate.repo.tree import File, Tree
from driftgate.reports.escape import terminal

NAME = "export"
SUMMARY = "Write what is set on GitHub as repo-config/*.json"
EXAMPLE = "driftgate export --repo acme/shop"

_MERGE = tuple(key for key in MERGE_SETTINGS if key != "use_squash_pr_title_as_default")  # which is being retired
_SECURITY = "security_and_analysis"
_SETTINGS = (
    *("default_branch", "visibility", "topics", "is_template", "allow_forking", "web_commit_signoff_required"),
    *("has_issues", "has_projects", "has_wiki", "has_discussions", *_MERGE),
)
_OF_ONE_REPOSITORY = ("default_branch", "visibility", "topics", "is_template")
_WINDOWS_DEVICE = regex(r"con|prn|aux|nul|(?:com|lpt)\d")
_MAX_NAME_LENGTH = 60


class _Export(NamedTuple):
    changes: dict[str, File | None]
    remarks: list[str]  # what was left out, and what was kept


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the repository (default: this one)")
    parser.add_argument("--repo", metavar="OWNER/NAME", help="the repository to read (default: from `origin`)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.repo is not None and "/" not in arguments.repo:
        raise DriftgateError(f"`--repo` takes OWNER/NAME, not {arguments.repo}")
    if not token_in(*TOKEN_VARIABLES):
        raise DriftgateError("`export` needs a token: set GITHUB_TOKEN, for example to the output of `gh auth token`")
    options = Options(arguments.path, repo=arguments.repo)
    with ExitStack() as stack:
        subject = open_subject(options, stack)
        if subject.is_commit:
            raise DriftgateError(f"{arguments.path} is a bare clone, and `export` writes to a working tree")
        changes, remarks = _export(read_live(repository_slug(subject.location, options)), subject.tree)
        write_changes(subject.location.root, subject.tree, changes)
    for line in *([f"Wrote {path}" for path in changes] or ["There is nothing new to write."]), *remarks:
        print(terminal(line))
    return 0


def _export(live: LiveState, tree: Tree) -> _Export:
    result = _Export({}, [])
    folder = tree.follow(FOLDER)
    if folder is None:
        raise Unreadable(FOLDER, "it leads outside the repository")
    paths = [path for path in sorted(tree.entries) if posixpath.dirname(path) == folder]
    existing = {path: load_data(tree.document(path)) for path in paths if path.endswith(MANIFEST_SUFFIXES)}
    settings = next((path for path in existing if _stem(path) == _stem(SETTINGS)), f"{folder}/{_stem(SETTINGS)}.json")
    fields = _settings(live.fields, result.remarks)
    resources: tuple[Resource, ...] = RESOURCES
    if not is_lone_hub(tree):
        resources = tuple(resource for resource in RESOURCES if not resource.of_one_repository)
        left_out = [*_OF_ONE_REPOSITORY, *(resource.section for resource in RESOURCES if resource not in resources)]
        fields = {key: value for key, value in fields.items() if key not in _OF_ONE_REPOSITORY}
        reason = "a hub would ask one repository's values of every member; they are written for a lone `hub: .`"
        result.remarks.append(f"Left out {', '.join(left_out)}: {reason}")
    if not read_settings(tree).get("hub") and not manifest_file(tree, REGISTRY):
        result.remarks.append("To audit this repository against these files, put `hub: .` in .driftgate.yml")
    _merge(result, tree, settings, existing.get(settings, {}), fields)
    declared = {
        str(data.get("name", _stem(path))): path
        for path, data in existing.items()
        if path != settings and isinstance(data, dict) and "rules" in data
    }
    taken = {_stem(path).casefold() for path in (*paths, settings)} | {resource.section for resource in RESOURCES}
    for name, fields in _rulesets(live, result.remarks):
        path = declared.get(name) or f"{folder}/{_free_name(name, taken)}.json"
        _merge(result, tree, path, existing.get(path, {}), fields)
    if not isinstance(live.rulesets, Unseen):
        for name in sorted(declared.keys() - {ruleset.name for ruleset in live.rulesets}):
            result.remarks.append(f"Kept {declared[name]}, though GitHub has no ruleset named {name}")
    for resource in resources:
        path = manifest_file(tree, f"{folder}/{resource.section}") or f"{folder}/{resource.section}.json"
        if path in declared.values():
            result.remarks.append(f"Left out {resource.section}: {path} holds a ruleset, so rename that file")
        else:
            _add_resource(result, live, resource, tree, path, existing.get(path))
    return result


def _add_resource(result: _Export, live: LiveState, resource: Resource, tree: Tree, path: str, old: Any) -> None:
    members, hidden = exported(live, resource)
    result.remarks.extend(f"Left out {what}: {unseen.reason}; {unseen.remedy}" for what, unseen in hidden)
    if resource.names is None:
        _merge(result, tree, path, old or {}, _in_order(members.get("", {})))
        return
    if not (old is None or isinstance(old, list)):
        raise Unreadable(path, "it must hold a list; nothing was changed")
    fresh = {resource.key(name): _in_order(fields) for name, fields in members.items()}
    listed = []
    for written, node in zip(old or (), parse_data(tree.document(path)).elements() if old else (), strict=True):
        entry = Written(tree.document(path), node, in_hub=False).read(resource.section, resource.shape)
        fields = fresh.pop(resource.key_of(live, entry), None) if entry else None
        if entry and fields is None and not hidden:
            result.remarks.append(f"Kept in {path}, and not taken from GitHub: {entry['name']}")
        # Its own spelling stays wherever it says the same, and that of its name always.
        changed = _changed({**resource.normal(live, entry), "name": fields["name"]}, fields) if fields else {}
        listed.append(written | changed if changed else written)
    if (listed := [*listed, *fresh.values()]) != (old or []):
        _write(result, tree, path, listed)


def _settings(fields: Fields, remarks: list[str]) -> dict[str, Any]:
    settings = _only(fields, *_SETTINGS)
    if hidden := [key for key in _MERGE if key not in settings]:
        remarks.append(_hidden(", ".join(hidden), "Contents: read and write"))
    features = fields.get(_SECURITY) or {}
    if statuses := {name: _only(value, "status") for name, value in features.items() if isinstance(value, dict)}:
        settings[_SECURITY] = statuses
    else:
        remarks.append(_hidden(_SECURITY, "Administration: read"))
    return _in_order(settings)


def _rulesets(live: LiveState, remarks: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    if isinstance(live.rulesets, Unseen):
        remarks.append(f"Left out the rulesets: {live.rulesets.reason}; {live.rulesets.remedy}")
        return
    own = sorted((ruleset for ruleset in live.rulesets if not ruleset.inherited_from), key=lambda r: r.name)
    names = Counter(ruleset.name for ruleset in own)
    for number, name, _, fields in own:
        if names[name] > 1:
            remarks.append(f"Left out the ruleset {name} (id {number}): another has the same name, so rename one")
        elif isinstance(fields, Unseen):
            remarks.append(f"Left out the ruleset {name}: {fields.reason}; {fields.remedy}")
        elif "rules" not in fields:
            remarks.append(_hidden(f"the ruleset {name}", "Administration: read"))
        else:
            if fields.get("bypass_actors") is None:
                remarks.append(_hidden(f"bypass_actors of the ruleset {name}", "Administration: read and write"))
            yield name, _ruleset(name, fields)


def _ruleset(name: str, fields: Fields) -> dict[str, Any]:
    ruleset = {"name": name, "target": "branch", **_only(fields, "target", "enforcement")}
    ruleset["conditions"] = fields.get("conditions") or {}
    ruleset["rules"] = [_only(rule, "type", "parameters") for rule in fields["rules"] or ()]
    if (actors := fields.get("bypass_actors")) is not None:
        ruleset["bypass_actors"] = [_only(actor, "actor_type", "actor_id", "bypass_mode") for actor in actors]
    return _in_order(ruleset)


def _only(fields: Fields, *keys: str) -> dict[str, Any]:
    return {key: fields[key] for key in keys if fields.get(key) is not None}


def _in_order(fields: Fields) -> dict[str, Any]:
    """GitHub's order varies between reads."""
    return {key: json.loads(shown(value)) for key, value in fields.items()}


def _hidden(what: str, permission: str) -> str:
    return f'Left out {what}: GitHub did not show that; it takes a token with the permission "{permission}"'


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _free_name(name: str, taken: set[str]) -> str:
    """A name that every file system accepts, and that differs from the others in more than case."""
    stem = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:_MAX_NAME_LENGTH].strip("-") or "ruleset"
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    free = next(word for word in candidates if word not in taken and not _WINDOWS_DEVICE.fullmatch(word))
    taken.add(free)
    return free


def _merge(result: _Export, tree: Tree, path: str, old: Any, fields: Fields) -> None:
    """A value that already agrees stays as it is written, as does every key that is not exported."""
    if not isinstance(old, dict):
        raise Unreadable(path, "it must hold a mapping; nothing was changed")
    if kept := [str(key) for key in old if key not in fields]:
        result.remarks.append(f"Kept in {path}, and not taken from GitHub: {', '.join(kept)}")
    if changed := _changed(old, fields):
        _write(result, tree, path, old | changed)


def _changed(old: Fields, fields: Fields) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in old or not _agrees(old[key], value)}


def _agrees(old: Any, new: Any) -> bool:
    """A feature that is on with nothing chosen is not one that is off."""
    if isinstance(old, dict) and isinstance(new, dict):
        return same(old, new) and all(_agrees(old[key], new[key]) for key in old.keys() & new.keys())
    return isinstance(old, dict) == isinstance(new, dict) and same(old, new)


def _write(result: _Export, tree: Tree, path: str, data: Any) -> None:
    text = json.dumps(data, indent=2) + "\n"
    if not tree.is_file(path):
        result.changes[path] = File(text.encode())
        return
    document = tree.document(path)
    try:
        json.loads(document.text)
    except ValueError:
        cause = "it is YAML or has comments, which writing JSON would lose; move it away, and export again"
        raise document.error(cause) from None
    splice = narrowed(document, 0, len(document.text), text)
    result.changes[document.path] = File(spliced(document, tree.read(path), [splice]))
