"""Reports an instruction file that is a symlink to nothing. Such a link stands in for an import."""

from collections.abc import Iterator

from driftgate.agents.files import role_of
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, Place, found
from driftgate.inputs import Repo
from driftgate.repo.tree import SYMLINK


def broken_links(repo: Repo) -> Iterator[Finding]:
    links = sorted(path for path, entry in repo.tree.entries.items() if entry.mode == SYMLINK)
    roles = [role for path in links if (role := role_of(path)) and repo.owns(path)]
    broken = [(role, target) for role in roles if (target := _missing_target(repo, role.name))]
    known = repo.removal_history.removed_paths({target for _, target in broken})
    for role, target in broken:
        removed = known.get(target)
        yield found(
            "imports.missing",
            Place(role.name),
            target,
            f"this is a symlink to {target}, which does not exist, so agents load nothing from it",
            evidence=removed.evidence if removed else "it is neither in the repository nor ignored by git",
            remedy="point the link at a file that exists, or remove it",
            # Below the root, it may be part of a template that supplies the target later.
            confidence="high" if removed or not role.folder else "medium",
        )


def _missing_target(repo: Repo, link: str) -> str | None:
    try:
        if repo.tree.opaque(link) or repo.tree.resolve(link) is not None:
            return None
        target = repo.tree.follow(link)
    except Unreadable:
        return None  # the survey meets the same error, and reports it
    return None if target is None or repo.gitignore.ignores(target) else target
