"""`policy.weakened`, and what a change loosens outside its config: in its files, the lock or its own hub.

Each comparison yields the key at fault, and what the change does.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

from driftgate.checks.policy.baseline import newly_accepted
from driftgate.checks.policy.config import Weakening, looser_config
from driftgate.checks.policy.waivers import Waiver, new_waivers
from driftgate.core.check import Files, check
from driftgate.core.config import BASELINE_PATH, CONFIG_PATHS, LOCK_PATH, Config
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found
from driftgate.core.wording import listing, shortened
from driftgate.engine.base_hub import base_defaults, hub_as_it_was
from driftgate.engine.private import holds_secrets
from driftgate.engine.silence import read_baseline
from driftgate.formats.data import parse_data
from driftgate.hub.lock import Lock, differences, read_lock
from driftgate.hub.manifests import HubError
from driftgate.hub.standard import Standard
from driftgate.hub.types import listed_ids
from driftgate.inputs import Repo
from driftgate.repo.attributes import Attributes
from driftgate.repo.authored import binary_path, foreign_path, marked_generated
from driftgate.repo.git import Git
from driftgate.repo.history import History
from driftgate.repo.settings import config_path, read_settings
from driftgate.repo.tree import Tree, differs

T = TypeVar("T")


@check(
    "policy.weakened",
    level="drift",
    reads=Files("*"),
    needs=("base",),
    bad={"earlier:.driftgate.yml": "exclude: [build/]\n", ".driftgate.yml": "exclude: [build/]\nignore: [carried]\n"},
    good={".driftgate.yml": "exclude: [build/]\n"},
)
def weakened(repo: Repo) -> Iterator[Finding]:
    """A change loosens the config, the baseline or the lock, or silences a finding.

    A change is judged under its own config, so it could hide what it breaks. Only the base's config can switch this
    check off; a maintainer who agrees with the change merges it over the finding.

    Applies: A pull request, or `audit --since`.
    """
    base = repo.change.base
    if base is None:
        raise NotApplicable("no change is being judged")
    settings = _readable(read_settings, base) or {}
    # What a hub elsewhere changed in its own defaults is the hub's decision, not this change's.
    hub_decides = repo.membership.hub is not None and hub_as_it_was(repo) is None
    old = Config(settings, repo.config.hub_defaults if hub_decides else base_defaults(repo))
    for key, what in looser_config(old, repo):
        yield _finding(_place_of(repo.tree, key), key, what)
    changed = [path for path in sorted({*base.entries, *repo.tree.entries}) if differs(base, repo.tree, path)]
    for path, key, what in _excused_files(base, repo, changed):
        yield _finding(Place(path), key, what)
    for key, what in _looser_own_hub(repo):
        yield _finding(Place(), key, what)
    baseline = _readable(read_baseline, base) or []
    for key, what in newly_accepted(baseline, base, repo.tree):
        yield _finding(Place(BASELINE_PATH), key, what)
    for key, what in _looser_lock(_readable(read_lock, base), repo):
        yield _finding(Place(LOCK_PATH), key, what)
    for waiver, hidden in new_waivers(repo, base, changed, old, baseline).items():
        yield _waived(repo, waiver, hidden)


def _finding(place: Place, key: str, what: str) -> Finding:
    remedy = "undo it, or have a maintainer merge it knowingly"
    return found("policy.weakened", place, key, f"this change {what}", remedy=remedy)


def _waived(repo: Repo, waiver: Waiver, hidden: list[Finding]) -> Finding:
    """The hooks ask for a comment with a reason, so that alone fails no run, unless it hides a defect."""
    first = hidden[0]
    more = f" and {len(hidden) - 1} more" * (len(hidden) > 1)
    evidence = f"it hides {first.path}:{first.line}{more}: {first.message}"
    finding = _finding(waiver.place, waiver.key, waiver.what)._replace(evidence=evidence)
    blocking = {one.level for one in hidden if one.blocking}
    if waiver.reason:
        is_private = holds_secrets(repo, waiver.place.path or "")
        said = "a reason that a memory file keeps private" if is_private else f'"{shortened(waiver.reason, 200)}"'
        finding = finding._replace(message=f"{finding.message}, giving {said}")
    elif waiver.reason is not None:
        finding = finding._replace(message=f"{finding.message}, giving no reason")
        if "defect" not in blocking:
            finding = finding._replace(remedy="write the reason after the closing bracket, or mend what it hides")
    if not blocking or (waiver.reason and "defect" not in blocking):
        return finding._replace(level="note", remedy="see in review that this is meant")
    return finding


def _readable(read: Callable[[Tree], T], tree: Tree) -> T | None:
    """A broken file in the base enforced nothing."""
    try:
        return read(tree)
    except Unreadable:
        return None


def _place_of(tree: Tree, key: str) -> Place:
    path = config_path(tree)
    node = parse_data(tree.document(path)).get(*key.split(".")) if path else None
    if path and key == "hub":  # the line may hold credentials, and a report would quote it
        return Place(tree.document(path).path)
    return tree.document(path).place(node.key_start or 0) if path and node else Place(path or CONFIG_PATHS[0])


def _excused_files(base: Tree, repo: Repo, changed: list[str]) -> Iterator[tuple[str, str, str]]:
    """Those that the change calls generated, vendored or binary. Each weakening comes with the file at fault."""
    tree, before, after = repo.tree, Attributes(base), repo.attributes
    if sources := [path for path in changed if path.rpartition("/")[2] == ".gitattributes"]:
        hidden = [path for path in sorted(tree.entries) if _skipped(path, after) and not _skipped(path, before)]
        if hidden := [path for path in hidden if not repo.excluded(path) and _is_text(tree, path)]:
            yield sources[0], "attributes", f"marks {listing(hidden)} as generated, vendored or binary"
    for path in changed:
        if repo.owns(path) and _has_notice(tree, path, after) and _has_notice(base, path, before) is False:
            yield path, "generated", f"adds a notice that {path} is generated, so the checks skip it"


def _skipped(path: str, attributes: Attributes) -> bool:
    return foreign_path(path, attributes) or binary_path(path, attributes)


def _is_text(tree: Tree, path: str) -> bool:
    try:
        return not tree.document(path).is_lfs_pointer
    except Unreadable:
        return False


def _has_notice(tree: Tree, path: str, attributes: Attributes) -> bool | None:
    """None where there is no such text file."""
    try:
        return marked_generated(tree.document(path), attributes) if tree.is_file(path) else None
    except Unreadable:
        return None


def _looser_own_hub(repo: Repo) -> Iterator[Weakening]:
    """What the manifests of a hub inside the repository no longer ask of it."""
    earlier = hub_as_it_was(repo)
    if earlier is None:
        return
    try:
        standard = Repo(earlier.tree, repo.config, repo.membership._replace(hub=earlier)).standard
        declared = listed_ids(earlier)
    except HubError:  # a broken manifest in the base asked for nothing
        return
    if dropped := _dropped_units(standard, repo.standard):
        yield "units", f"drops {listing(dropped)} from the manifest of the hub that judges it"
    if dropped := sorted(set(declared).difference(listed_ids(repo.hub))):
        yield "checks", f"drops the check {listing(dropped)} from the hub that judges it"


def _looser_lock(old: Lock | None, repo: Repo) -> Iterator[Weakening]:
    new, hub = repo.membership.lock, repo.membership.hub
    if old is None or repo.membership.is_hub:
        return
    if new is None:
        yield "", "deletes the lock, which the hooks check against"
    elif old.repo and new.repo != old.repo:
        yield "repo", f"locks the repository as {new.repo or 'unlisted'} (it was {old.repo})"
    elif hub and hub.history and old.commit and new.commit != old.commit:
        ref = repo.config.own.get("hub-ref", "HEAD")
        if not hub.history.descends_from(old.commit) and not _follows_a_rewrite(hub.history, old.commit, ref):
            yield "commit", f"moves the lock to a hub commit that does not follow {old.commit[:7]}"
        elif hub.commit == new.commit and not _is_merged(hub.history, ref):
            yield "commit", "moves the lock to a commit that the hub has not merged"
    elif new.commit == old.commit or hub is None:
        yield from _edited_lock(old, new)


def _tips(git: Git, ref: str) -> list[str]:
    tip = git.commit_of(ref) or git.commit_of(f"refs/remotes/origin/{ref}")
    # A local clone of the hub may have fetched a commit that its own branch lacks.
    return list(filter(None, (tip, git.commit_of(f"{ref}@{{upstream}}"))))


def _is_merged(locked: History, ref: str) -> bool:
    return any(History(locked.git, commit).descends_from(locked.commit) for commit in _tips(locked.git, ref))


def _follows_a_rewrite(locked: History, old_commit: str, ref: str) -> bool:
    """The hub has dropped the old commit. Only its tip will do then, since any other commit could be a step back."""
    return locked.commit in _tips(locked.git, ref) and not _is_merged(History(locked.git, old_commit), ref)


def _edited_lock(old: Lock, new: Lock) -> Iterator[Weakening]:
    """Without the hub, a refresh cannot be told from an edit, so only what was dropped counts."""
    if new.commit == old.commit:
        changed = differences(old.standard, new.standard)
        if old.defaults != new.defaults:
            changed.append("the hub's default config")
        if changed:
            yield "units", f"edits the lock without moving to another hub commit: {listing(changed)}"
    elif dropped := _dropped_units(old.standard, new.standard):
        yield "units", f"drops {listing(dropped)} from the lock"


def _dropped_units(old: Standard, new: Standard) -> list[str]:
    kept = {unit.label for unit in new.units}
    return [unit.label for unit in old.units if unit.label not in kept and unit.kind != "tree-file"]
