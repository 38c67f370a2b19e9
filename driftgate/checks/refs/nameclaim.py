"""The claim that a command's script, target, package or module exists."""

from collections.abc import Sequence

from driftgate.checks.refs.scan import Fault, Reference
from driftgate.checks.refs.targets import Manifests, UnresolvedName, look_up, task_files
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.claims import Ending
from driftgate.repo.pathindex import PathIndex
from driftgate.repo.tree import Draft, File, Tree


class CommandClaim(Reference):
    """About any part of a command."""

    noun = ""
    miss: UnresolvedName | None = None  # where its manifest was looked for

    def fault(self, evidence: object) -> Fault:
        noun = self.noun
        if not isinstance(evidence, Ending):
            remedy = f"correct the command, or add the {noun}"
            return Fault(f"the {noun} {self.written} does not exist", str(evidence), remedy)
        new = evidence.new_name
        remedy = f"change it to {new}" if new else f"correct the command, or restore the {noun}"
        return Fault(f"the {noun} {self.written} no longer exists", evidence.evidence, remedy, new)


class NameClaim(CommandClaim):
    miss: UnresolvedName

    def __init__(self, repo: Repo, miss: UnresolvedName) -> None:
        super().__init__(repo, miss.site)
        self.miss, self.noun = miss, miss.noun


class ModuleClaim(NameClaim):
    def former_paths(self, gone: PathIndex) -> Sequence[str]:
        return [path for path in self.miss.places if path in gone.paths]

    def fault(self, evidence: object) -> Fault:
        if isinstance(evidence, Ending):
            module = self._module_at(evidence.path, evidence.new_name or "")
            evidence = evidence._replace(evidence=f"{evidence.path}: {evidence.evidence}", new_name=module)
        return super().fault(evidence)

    def _module_at(self, old: str, new: str) -> str | None:
        root = old[: old.rindex(self.written.replace(".", "/"))]
        parts = new.removeprefix(root).removesuffix(".py").removesuffix("/__main__").removeprefix("src/").split("/")
        is_module = new.startswith(root) and new.endswith(".py") and all(part.isidentifier() for part in parts)
        return ".".join(parts) if is_module else None


class TaskClaim(NameClaim):
    def __init__(self, repo: Repo, miss: UnresolvedName, now: Manifests) -> None:
        super().__init__(repo, miss)
        self._now, self._call = now, miss.use.call
        self.word = self.written.rpartition(":")[2]  # an included file does not hold its own namespace
        included = (part.path for path in miss.places for part in now.parts(self._call.tool, path))
        self.files = list(dict.fromkeys([*included, *miss.places]))

    def former_paths(self, gone: PathIndex) -> Sequence[str]:
        files = task_files(self.written) if self._call.tool == "mise" else ()
        return [path for file in files for path in gone.ending_in(file)]

    def fault(self, evidence: object) -> Fault:
        if isinstance(evidence, Ending) and evidence.path not in self.files and self._call.tool == "mise":
            # A file's new name is no task's.
            evidence = evidence._replace(evidence=f"{evidence.path}: {evidence.evidence}", new_name=None)
        return super().fault(evidence)

    def holds_with(self, document: Document) -> bool:
        return self.holds_in(Draft(self.repo.tree, {document.path: File(document.text.encode())})) is not None

    def holds_in(self, tree: Tree) -> str | None:
        manifests, name = _manifests_of(self.repo, tree), self.written
        if self.miss.noun == "package":
            named = (path for path in manifests.packages if manifests.packages[path] != self._now.packages.get(path))
            return None if look_up(manifests, self.miss.use) else next(named, None)
        for path in self.miss.places:
            for file, prefix, tasks in manifests.parts(self._call.tool, path):
                own = name.removeprefix(prefix)
                only_calls_the_program = self._call.or_program and name in tasks.bodies.get(own, "").split()
                if name.startswith(prefix) and tasks.has(own) and not only_calls_the_program:
                    return file
        return None

    def new_name(self, path: str, before: Tree, after: Tree) -> str | None:
        """The one new name with the same body, if that is still there."""
        old, new, now = (self._declared(_manifests_of(self.repo, tree)) for tree in (before, after, self.repo.tree))
        heirs = [heir for heir, body in new.items() if body and body == old.get(self.written) and heir not in old]
        return heirs[0] if len(heirs) == 1 and heirs[0] in now else None

    def _declared(self, manifests: Manifests) -> dict[str, str]:
        parts = (part for path in reversed(self.miss.places) for part in manifests.parts(self._call.tool, path))
        return {part.prefix + name: body for part in parts for name, body in part.tasks.bodies.items()}


@memoized
def _manifests_of(repo: Repo, tree: Tree) -> Manifests:
    return Manifests(tree)
