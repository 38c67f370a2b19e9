"""What a repository's workflows say, less their comments, as lines that a hub's strings can be found in."""

from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Place
from driftgate.core.lazy import memoized
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.hub.calls import workflow_paths
from driftgate.hub.registry import read_registry
from driftgate.inputs import Repo
from driftgate.repo.git import origin_url, slug_of
from driftgate.repo.tree import Tree

_LABELS = ("name", "description")  # these describe, and do nothing


class Statement(NamedTuple):
    key: str
    value: str
    text: str  # `key: value`, folded
    place: Place


class Automation(NamedTuple):
    statements: list[Statement]
    broken: list[Unreadable]
    unseen: list[Statement]  # calls to workflows that were not read

    def find(self, wanted: str) -> Statement | None:
        wanted = fold(wanted)
        return next((statement for statement in self.statements if wanted in statement.text), None)


def fold(text: str) -> str:
    """Case, quotes and spacing make no difference."""
    return " ".join(text.casefold().replace('"', "").replace("'", "").replace("\\\n", " ").split())


@memoized
def own_automation(repo: Repo) -> Automation:
    return _gather(repo, into_hub=False)


@memoized
def delegated_automation(repo: Repo) -> Automation:
    """With the hub's workflows and actions that the repository calls."""
    return _gather(repo, into_hub=True)


def _gather(repo: Repo, *, into_hub: bool) -> Automation:
    automation = Automation([], [], [])
    pending = [(repo.tree, path) for path in workflow_paths(repo.tree)]
    seen = set(pending)
    for tree, path in pending:
        try:
            document = tree.document(path)
            statements = list(_statements(document, "", parse_data(document)))
        except Unreadable as error:
            if tree is repo.tree:
                automation.broken.append(error)
            else:
                automation.unseen.append(Statement("uses", f"the hub's {path}", "", Place()))
            continue
        automation.statements.extend(statements)
        for call in (statement for statement in statements if statement.key == "uses"):
            target = _called(repo, tree, call.value, into_hub)
            if target is None and "/.github/workflows/" in call.value:
                automation.unseen.append(call if tree is repo.tree else call._replace(place=Place()))
            elif target and target not in seen:
                seen.add(target)
                pending.append(target)
    return automation


def _called(repo: Repo, caller: Tree, uses: str, into_hub: bool) -> tuple[Tree, str] | None:
    address = uses.partition("@")[0]
    if address.startswith("./"):
        # An action's path is from the workspace, where the caller may have checked itself out into a folder.
        places = [(caller, address[2:]), (caller, address[2:].partition("/")[2]), (repo.tree, address[2:])]
    elif into_hub and _hub_prefix(repo) and address.casefold().startswith(_hub_prefix(repo)):
        places = [(repo.hub.tree, "/".join(address.split("/")[2:]))]
    else:
        return None
    for tree, path in places:
        for ending in "", "/action.yml", "/action.yaml":
            if real := tree.real_file(f"./{path}{ending}"):
                return tree, real
    return None


@memoized
def _hub_prefix(repo: Repo) -> str:
    """How a `uses` that names the hub starts. A hub with no remote is known only by its registry's owner."""
    hub = repo.hub
    slug = slug_of(hub.source) or slug_of(origin_url(hub.history.git if hub.history else None))
    known = slug or (read_registry(hub) or {}).get("owner")
    return f"{known.casefold()}/" if known else ""


def _statements(document: Document, key: str, node: Node) -> Iterator[Statement]:
    if key in _LABELS and isinstance(node.value, str):
        return
    name = node.get("name") if key == "environment" else None  # the long form of `environment: x`
    lines = (name or node).text.split("\n")
    value = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
    yield Statement(key, value, fold(f"{key}: {value}"), document.place(node.key_start or node.start))
    for inner, child in node.items():
        yield from _statements(document, inner, child)
    for child in node.elements():
        yield from _statements(document, key, child)
