"""The VS Code settings that a repository carries."""

from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Place
from driftgate.core.lazy import memoized, regex
from driftgate.formats.data import parse_data
from driftgate.formats.node import Node
from driftgate.inputs import Repo
from driftgate.repo.authored import is_test_data

_SETTINGS_FILE = regex(
    r"\.vscode/settings\.json|(?:\.\w+/)?[^/]*\.code-workspace|\.devcontainer\.json"
    r"|\.devcontainer/(?:[^/]+/)?devcontainer\.json"
)


class Setting(NamedTuple):
    key: str
    node: Node
    place: Place


class Editor(NamedTuple):
    settings: list[Setting]
    errors: list[Unreadable]


@memoized
def read_editor(repo: Repo) -> Editor:
    editor = Editor([], [])
    for path in filter(_SETTINGS_FILE.fullmatch, repo.tree.files):
        if repo.owns(path) and not is_test_data(path):
            try:
                editor.settings.extend(_settings(repo, path))
            except Unreadable as error:
                editor.errors.append(error)
    return editor


def _settings(repo: Repo, path: str) -> Iterator[Setting]:
    document = repo.tree.document(path)
    if not document.text.strip():
        return
    root = parse_data(document)
    nested = [root.get("settings"), root.get("customizations", "vscode", "settings")]
    for block in [root] if path.endswith("/settings.json") else filter(None, nested):
        for key, node in block.items():
            yield Setting(key, node, document.place(node.key_start or node.start))
