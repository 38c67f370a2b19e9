"""Hooks of a spec-kit extension that name a command which it does not provide."""

from collections.abc import Iterator

from driftgate.core.errors import Unreadable, did_you_mean
from driftgate.core.finding import Finding, found, unreadable
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.inputs import Repo
from driftgate.repo.authored import is_test_data

_CHECK = "refs.command"


def extension_manifests(repo: Repo) -> list[str]:
    paths = repo.tree.named("extension.yml")
    return [path for path in paths if repo.owns(path) and not is_test_data(path)]


def dead_hooks(repo: Repo) -> Iterator[Finding]:
    for path in extension_manifests(repo):
        try:
            if not repo.change.spares(path):
                yield from _dead_hooks_in(repo.tree.document(path))
        except Unreadable as error:
            yield unreadable(_CHECK, error)


def _dead_hooks_in(document: Document) -> Iterator[Finding]:
    root = parse_data(document)
    hooks, extension = root.get("hooks"), root.get("extension", "id")
    if hooks is None or extension is None:  # other tools use the same file name
        return
    declared: set[str] = set()
    for command in _members(root.get("provides", "commands")):
        declared.update(name.text for name in (*_members(command.get("name")), *_members(command.get("aliases"))))
    for event, entry in hooks.items():
        for command in (command for hook in _members(entry) for command in _members(hook.get("command"))):
            # spec-kit adds its own prefix to `<extension>.<command>`.
            if command.text and declared.isdisjoint((command.text, f"speckit.{command.text}")):
                yield found(
                    _CHECK,
                    document.place(command.start, command.end),
                    command.text,
                    f"the hook {event} runs {command.text}, which the extension does not declare",
                    evidence="it is not under provides.commands" + did_you_mean(command.text, declared),
                    remedy="name a declared command, or declare this one",
                    confidence="medium" if _is_foreign(command.text, extension.text) else "high",
                )


def _members(node: Node | None) -> list[Node]:
    if node is None:
        return []
    return node.value if isinstance(node.value, list) else [node]


def _is_foreign(name: str, extension: str) -> bool:
    """A command of spec-kit itself or of another extension may well be installed."""
    return name.startswith("speckit.") and name.split(".")[1] != extension
