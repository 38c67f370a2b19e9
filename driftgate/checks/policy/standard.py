"""What a change drops from the hub's demands: through the lock, or a hub inside the repository."""

from collections.abc import Iterator

from driftgate.core.wording import listing
from driftgate.engine.selection import hub_as_it_was
from driftgate.hub.lock import Lock, differences
from driftgate.hub.manifests import HubError
from driftgate.hub.standard import Standard
from driftgate.hub.types import listed_ids
from driftgate.inputs import Repo
from driftgate.repo.history import History


def looser_own_hub(repo: Repo) -> Iterator[tuple[str, str]]:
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


def looser_lock(old: Lock | None, repo: Repo) -> Iterator[tuple[str, str]]:
    new, hub = repo.membership.lock, repo.membership.hub
    if old is None or repo.membership.is_hub:
        return
    if new is None:
        yield "", "deletes the lock, which the hooks check against"
    elif old.repo and new.repo != old.repo:
        yield "repo", f"locks the repository as {new.repo or 'unlisted'} (it was {old.repo})"
    elif hub and hub.history and old.commit and new.commit != old.commit:
        if not hub.history.descends_from(old.commit):
            yield "commit", f"moves the lock to a hub commit that does not follow {old.commit[:7]}"
        elif hub.commit == new.commit and not _is_merged(hub.history, repo.config.own.get("hub-ref", "HEAD")):
            yield "commit", "moves the lock to a commit that the hub has not merged"
    elif new.commit == old.commit or hub is None:
        yield from _edited_lock(old, new)


def _is_merged(locked: History, ref: str) -> bool:
    tip = locked.git.commit_of(ref) or locked.git.commit_of(f"refs/remotes/origin/{ref}")
    # A local clone of the hub may have fetched a commit that its own branch lacks.
    tips = filter(None, (tip, locked.git.commit_of(f"{ref}@{{upstream}}")))
    return any(History(locked.git, commit).descends_from(locked.commit) for commit in tips)


def _edited_lock(old: Lock, new: Lock) -> Iterator[tuple[str, str]]:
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
