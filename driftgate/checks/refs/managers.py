"""The claim that a command's package manager is the project's, as its lock file shows."""

import posixpath
from collections.abc import Iterator, Sequence

from driftgate.checks.refs.nameclaim import CommandClaim
from driftgate.checks.refs.pathnames import joined
from driftgate.checks.refs.scan import Fault
from driftgate.checks.refs.sources import Site, SourceDocument
from driftgate.core.lazy import regex
from driftgate.formats.passages import passages
from driftgate.inputs import Repo
from driftgate.project.claims import Ending
from driftgate.repo.pathindex import PathIndex

_NODE = {
    "package-lock.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_PYTHON = {"uv.lock": "uv", "poetry.lock": "poetry", "pdm.lock": "pdm", "Pipfile.lock": "pipenv"}
# The rest of what these programs do has nothing to do with the project's own packages.
_COMMAND = regex(
    r"(?m)(?:^[ \t]*+(?:\$ )?|&& |(?<=`))(npm|pnpm|yarn|bun|uv|poetry|pdm|pipenv) "
    r"(?![^\n`]*(?: -g\b|global))"
    r"(?!(?:publish|pack|view|info|login|link|version|create|init|dlx|x|tool|pip|python|audit)\b)\w"
)


class ManagerClaim(CommandClaim):
    def __init__(self, repo: Repo, site: Site, locks: dict[str, str]) -> None:
        super().__init__(repo, site)
        self._own = [name for name, manager in locks.items() if manager == self.written]
        self._others = {name: manager for name, manager in locks.items() if manager != self.written}

    @property
    def is_still_used(self) -> bool:
        """Anywhere in the repository, since a line seldom says which package it is for."""
        tree = self.repo.tree
        manifests = filter(None, (tree.document_or_none(joined(f, "package.json")) for f in self.site.source.folders))
        return any(map(tree.named, self._own)) or any(f'"{self.written}@' in manifest.text for manifest in manifests)

    def former_paths(self, gone: PathIndex) -> Sequence[str]:
        folder = self.site.source.folders[0]
        paths = (path for name in self._own for path in gone.ending_in(name))
        near = (
            path for path in paths if path.startswith(folder) or posixpath.dirname(path) in self.site.source.folders
        )
        return [path for path in near if self._successor(path)]

    def _successor(self, path: str) -> str | None:
        return next(
            (name for name in self._others if self.repo.tree.is_file(joined(posixpath.dirname(path), name))), None
        )

    def fault(self, evidence: object) -> Fault:
        """There is no fix, since the same words mean other things to another manager: `bun build` runs no script."""
        assert isinstance(evidence, Ending)
        lock = self._successor(evidence.path) or ""
        when = f"went in {evidence.commit[:7]}" if evidence.commit else "goes in this change"
        message = f"the package manager is no longer {self.written}"
        return Fault(
            message,
            f"{evidence.path} {when}, and there is {lock}",
            f"change it to the command for {self._others[lock]}",
        )


def left_managers(repo: Repo, source: SourceDocument) -> Iterator[ManagerClaim]:
    text = source.document.text
    for passage in passages(source.document) if source.kind == "instructions" and not source.for_any_project else ():
        for match in (
            _COMMAND.finditer(text, passage.start, passage.end) if passage.spans or passage.kind == "code" else ()
        ):
            locks = _NODE if match[1] in _NODE.values() else _PYTHON
            claim = ManagerClaim(repo, Site(source, passage, *match.span(1)), locks)
            if any(map(repo.tree.named, locks)) and not claim.is_still_used:
                yield claim
