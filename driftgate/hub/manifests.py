"""A hub at one commit, and how its manifests are read."""

from collections.abc import Callable
from typing import Any, TypeVar

from driftgate.core.config import Settings
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.formats import schema
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.repo.history import History
from driftgate.repo.settings import parse_settings
from driftgate.repo.tree import Tree

T = TypeVar("T")

MANIFEST_SUFFIXES = (".json", ".yml", ".yaml")
_STEMS = (
    "spec/files",
    "spec/driftgate",
    "spec/project-types",
    "spec/scenarios",
    "spec/secrets",
    "spec/readme-sections",
    "spec/host-tools",
    "registry/repos",
)
PATH: schema.Schema = {"type": "string", "format": "repo-path"}
WORDS: schema.Schema = {"type": ["string", "array"], "items": schema.TEXT}  # one word, or a list of them


class HubError(DriftgateError):
    """The hub cannot be used. No audit against it would mean anything, so this ends the run."""


class Hub:
    def __init__(
        self, source: str, tree: Tree, history: History | None, warn: Callable[[str], None] | None = None
    ) -> None:
        self.source = source  # the path or URL that the user gave
        self.tree = tree
        self.history = history
        self.warn = warn or (lambda message: None)
        self.memo: dict[Any, Any] = {}

    @property
    def commit(self) -> str | None:
        return self.history.commit if self.history else None

    def manifest_path(self, stem: str) -> str | None:
        """The file for `spec/files`, say: JSON or YAML. A dead link or a folder there is broken, not absent."""
        paths = [stem + suffix for suffix in MANIFEST_SUFFIXES]
        in_the_way = (path for path in paths if path in self.tree.entries or path in self.tree.folders)
        return manifest_file(self.tree, stem) or next(in_the_way, None)

    def warn_if_empty(self) -> None:
        """The wrong folder or branch would otherwise read as a hub that the repository satisfies."""
        if not any(map(self.manifest_path, _STEMS)) and not self.tree.is_folder("repo-config"):
            self.warn(f"the hub {self.source} has no manifest, such as spec/files.json, so it asks for nothing")

    def manifest(self, stem: str, shape: schema.Schema) -> Any:
        """A manifest's values, or None if the hub has none. Unknown keys are dropped; a near miss gets a warning."""

        def parse(document: Document) -> Any:
            root = parse_data(document)
            return None if root.value is None else schema.read(document, root, shape, self._warn_of_key)

        return self._read(stem, parse)

    def config(self) -> Settings:
        """The config that the hub states for its members."""
        return self._read("spec/driftgate", parse_settings) or {}

    def _read(self, stem: str, parse: Callable[[Document], T]) -> T | None:
        path = self.manifest_path(stem)
        try:
            return parse(self.tree.document(path)) if path else None
        except Unreadable as error:
            raise HubError(f"the hub's {error}") from None

    def _warn_of_key(self, message: str) -> None:
        self.warn(f"the hub's {message}")


def manifest_file(tree: Tree, stem: str) -> str | None:
    """The JSON or YAML file of that name."""
    return next(filter(tree.is_file, (stem + suffix for suffix in MANIFEST_SUFFIXES)), None)


def as_words(value: str | list[str] | None) -> list[str]:
    return [value] if isinstance(value, str) else value or []
