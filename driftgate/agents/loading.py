"""Builds a session file by file, following imports as the agent's loader does."""

from collections.abc import Callable

from driftgate.agents import kept
from driftgate.agents.files import Kind, Role
from driftgate.agents.loaders import Import, Loader, extension
from driftgate.agents.modes import Mode, mode_of
from driftgate.agents.session import LoadedFile, Scope, Setup, When
from driftgate.agents.walk import ImportGraph, Step
from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document

Keep = Callable[[Document], str]

_LOST_IMPORTS = {
    "refused-type": "files of this type are not imported",
    "outside": "outside the repository, so not counted",
    "missing": "there is no such file",
}


class Loading:
    def __init__(
        self,
        setup: Setup,
        loader: Loader | None = None,
        keep: Keep = kept.whole,
        refusal: Callable[[str, Scope], str] = lambda path, scope: "",
    ) -> None:
        self.tree = setup.tree
        self.items: list[LoadedFile] = []
        self._graph = ImportGraph(setup.tree, loader, setup.mount) if loader else None
        self._keep = keep
        self._refusal = refusal  # why the agent will not open a file, or ""
        self._scope: Scope = "project"
        self._seen: set[str] = set()
        self._errors: dict[str, Unreadable] = {}

    @property
    def unreadable(self) -> list[Unreadable]:
        return list({**(self._graph.unreadable if self._graph else {}), **self._errors}.values())

    def __contains__(self, path: object) -> bool:
        """Whether a walk stops at this file."""
        return path in self._seen or bool(self._refusal(str(path), self._scope))

    def mode(self, name: str, kind: Kind) -> Mode:
        document = self._document(name)
        return mode_of(document, kind) if document else Mode("always")

    def add(self, name: str, scope: Scope, when: When = "always", note: str = "", keep: Keep | None = None) -> None:
        """A file alone, if it exists and is not in the session yet."""
        path = self._real(name)
        if path and path not in self._seen:
            self._record(LoadedFile(name, path, when, scope, note=note), keep)

    def add_rule(self, role: Role, when: When, note: str) -> None:
        """A project's rule file. Its frontmatter decides, but cannot make it load sooner than its folder does."""
        mode = self.mode(role.name, role.kind)
        if when == "always" or mode.when != "always":
            when, note = mode
        self.add(role.name, "project", when, note, kept.body)

    def expand(
        self, name: str, scope: Scope, when: When = "always", note: str = "", imported: When | None = None
    ) -> None:
        """A file and all that it imports. `imported` is for imports that load at another time than the file."""
        assert self._graph
        path = self._real(name)
        if path is None or path in self._seen:
            return
        self._scope = scope
        for step in self._graph.walk([name], self):
            item = LoadedFile(step.name, step.path, when, scope, note=note)
            if step.via:
                item = self._through(step.via, item)._replace(when=imported or when, hops=step.hops, note="")
                if item.when != when:
                    item = item._replace(hops=0, note=f"imported by {name}, whose scope does not hold for imports")
            self._take(step, item)

    def _take(self, step: Step, item: LoadedFile) -> None:
        assert self._graph
        loader = self._graph.loader
        if refusal := self._refusal(item.path, item.scope):
            self.items.append(item._replace(when="never", note=refusal))
        elif step.outcome == "too-deep":
            self.items.append(item._replace(when="never", note=f"past the limit of {loader.max_hops} hops"))
        elif step.outcome == "loaded":
            self._record(item)
            self.items += [self._lost(link, item) for link in self._graph.imports(step.name) if self._is_lost(link)]
        elif loader.reloads and step.path not in step.chain[:-1]:
            self._record(item._replace(note="loaded again"))

    def _record(self, item: LoadedFile, keep: Keep | None = None) -> None:
        self._seen.add(item.path)
        if item.when == "never":
            self.items.append(item)
        elif document := self._document(item.name):
            text = (keep or self._keep)(document)
            self.items.append(item._replace(text=text) if text.strip() else item._replace(when="never", note="empty"))

    def _is_lost(self, link: Import) -> bool:
        """Most `@words` that lead nowhere are handles and package names, which are not worth a line."""
        target = link.target
        if target.status not in _LOST_IMPORTS or link.mention.incidental:
            return False
        meant_as_file = extension(target.name).startswith(".md") or self.tree.is_file(target.name + ".md")
        return target.status != "missing" or meant_as_file

    def _lost(self, link: Import, parent: LoadedFile) -> LoadedFile:
        target = link.target
        return self._through(
            link, LoadedFile(target.name, target.path, "never", parent.scope, note=_LOST_IMPORTS[target.status])
        )

    def _through(self, link: Import, item: LoadedFile) -> LoadedFile:
        return item._replace(importer=link.importer, line=self.tree.document(link.importer).line_at(link.mention.start))

    def _real(self, name: str) -> str | None:
        try:
            return self.tree.real_file(name)
        except Unreadable as error:
            self._errors[error.path] = error
            return None

    def _document(self, name: str) -> Document | None:
        try:
            return self.tree.document(name)
        except Unreadable as error:
            self._errors[error.path] = error
            return None
