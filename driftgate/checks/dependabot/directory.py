"""Entries that point Dependabot at nothing."""

from collections.abc import Iterator

from driftgate.checks.dependabot.ecosystems import ECOSYSTEMS, has_manifest
from driftgate.checks.dependabot.updates import Update, read_updates
from driftgate.core.check import Removals, check
from driftgate.core.finding import Finding, found
from driftgate.inputs import Repo
from driftgate.project.reads import SETTINGS
from driftgate.repo.tree import Tree


@check(
    "dependabot.directory",
    level="drift",
    reads=SETTINGS + Removals("*"),
    bad={"TODO": "`docker` with `directory: /`, and the Dockerfile in deploy/"},
    good={"TODO": "`directory: /deploy`"},
)
def directory(repo: Repo) -> Iterator[Finding]:
    """A Dependabot entry names a folder with no manifest.

    Dependabot does not search below the folder. The update fails where few people look, and versions age.

    Applies: Repositories with a .github/dependabot.yml.
    """
    seen = set()
    for update in sorted(read_updates(repo), key=lambda update: update.branch is not None):
        key = update.ecosystem, update.folder
        if key not in seen and (fault := _fault(repo.tree, update)):
            # A glob may wait for future folders, and another branch may have other files.
            proven = not update.globs and update.branch is None and not update.security_only
            yield found(
                "dependabot.directory",
                update.place,
                f"{update.ecosystem} {update.written}",
                f"the {update.ecosystem} entry for {update.written} updates nothing: {fault}",
                evidence=f"the entry targets {update.branch}, whose files may differ" if update.branch else "",
                remedy="name the folder that holds the manifest, or remove the entry",
                confidence="high" if proven else "medium",
            )
        seen.add(key)


def _fault(tree: Tree, update: Update) -> str | None:
    folders = update.folders(tree)
    if not folders:
        if tree.opaque(update.folder + "/*"):
            return None
        if not update.globs and "*" in update.written:
            return "`directory` takes no glob, though `directories` does"
        return "no folder matches" if update.globs else "there is no such folder"
    ecosystem = ECOSYSTEMS.get(update.ecosystem)
    if ecosystem is None or any(has_manifest(tree, folder, ecosystem) for folder in folders):
        return None
    return f"{'no matching folder holds a' if update.globs else 'the folder holds no'} manifest of that kind"
