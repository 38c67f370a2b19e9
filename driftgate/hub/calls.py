"""A repository's workflows, jobs and steps, followed into reusable workflows and composite actions."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Place
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.yamlfile import parse_yaml
from driftgate.hub.manifests import Hub
from driftgate.repo.git import origin_url
from driftgate.repo.tree import Tree, commit_tree

WORKFLOWS = ".github/workflows"
_MAX_LEVELS = 20  # of calls within calls
_REMOTE = regex(r"([^/@]+/[^/@]+)/?([^@]*)@(\w[\w./-]*)")
_COMMIT = regex(r"[0-9a-f]{40}")
_IF_FILE = regex(r"(?:\$\{\{ *)?hashFiles\('([^'*]+)'\) *([!=])= *''(?: *\}\})?")


class UnreadCall(NamedTuple):
    """Logic that cannot be seen."""

    place: Place
    cause: str


class Part:
    """A workflow, job or step, or a whole data file."""

    def __init__(
        self,
        kind: str,
        name: str,
        document: Document,
        node: Node,
        parent: "Part | None" = None,
        via: Place | None = None,
    ) -> None:
        self.kind = kind
        self.name = name
        self.document = document
        self.node = node
        self.parent = parent  # a step's job, or a job's workflow
        self.via = via  # for a part that is in the hub: the line of this repository that calls it
        self.inner: list[Part] = []  # what it holds or calls
        self.unread: UnreadCall | None = None

    def place(self, node: Node | None = None) -> Place:
        """Always a place in this repository."""
        return self.via or self.written_at(node)

    def written_at(self, node: Node | None = None) -> Place:
        node = node or self.node
        return self.document.place(node.entry_start)


def workflow_paths(tree: Tree) -> list[str]:
    """GitHub does not look in subfolders."""
    return [path for path, name in tree.files_under(WORKFLOWS) if "/" not in name and name.endswith((".yml", ".yaml"))]


def walk(parts: list[Part]) -> Iterator[Part]:
    """The parts and all below them, each once."""
    seen: set[Part] = set()
    pending = parts[::-1]
    while pending:
        if (part := pending.pop()) not in seen:
            seen.add(part)
            yield part
            pending += part.inner[::-1]


class Calls:
    def __init__(self, tree: Tree, hub: Hub | None, paths: list[str]) -> None:
        self._tree = tree
        self._hub = hub
        self._hub_trees: dict[tuple[str, str], Tree | None] = {}
        self._read: dict[tuple[Tree, str, Part | None], list[Part]] = {}
        self.workflows: list[Part] = []
        self.broken: list[Unreadable] = []  # workflows that cannot be read
        for path in paths:
            try:
                self.workflows += self._workflow(tree, path, None, 0)
            except Unreadable as error:
                self.broken.append(error)

    def _workflow(self, tree: Tree, path: str, via: Place | None, level: int) -> list[Part]:
        if (tree, path, None) not in self._read:
            document = tree.document(path)
            root = _with_events_as_keys(parse_yaml(document))
            workflow = Part("workflow", path.rpartition("/")[2], document, root, via=via)
            self._read[tree, path, None] = [workflow]
            for name, node in (root.get("jobs") or root._replace(value=None)).items():
                if not self._never_runs(node):
                    job = Part("job", name, document, node, workflow, via)
                    workflow.inner.append(job)
                    job.inner = self._steps(tree, document, node.get("steps"), job, via, level)
                    self._follow(tree, job, level)
        return self._read[tree, path, None]

    def _action(self, tree: Tree, folder: str, job: Part | None, via: Place | None, level: int) -> list[Part]:
        if (tree, folder, job) not in self._read:
            paths = [f"{folder}/action.{suffix}".lstrip("/") for suffix in ("yml", "yaml")]
            document = tree.document(next(filter(tree.is_file, paths), paths[0]))
            steps = parse_yaml(document).get("runs", "steps")
            self._read[tree, folder, job] = []  # an action that uses itself ends here
            self._read[tree, folder, job] = self._steps(tree, document, steps, job, via, level)
        return self._read[tree, folder, job]

    def _steps(
        self, tree: Tree, document: Document, nodes: Node | None, job: Part | None, via: Place | None, level: int
    ) -> list[Part]:
        steps = []
        for node in nodes.elements() if nodes else ():
            if not self._never_runs(node):
                label = node.get("name") or node.get("uses") or node.get("id")
                steps.append(Part("step", label.text if label else "", document, node, job, via))
                self._follow(tree, steps[-1], level)
        return steps

    def _never_runs(self, node: Node) -> bool:
        """`if: false`, or a test for a file that the tree answers."""
        condition = node.get("if")
        text = condition.text.strip() if condition else ""
        if match := _IF_FILE.fullmatch(text):
            return self._tree.is_file(match[1]) == (match[2] == "=")
        return text.strip("${} ").lower() == "false"

    def _follow(self, tree: Tree, caller: Part, level: int) -> None:
        uses = caller.node.get("uses")
        if uses is None:
            return
        place = caller.place(uses)
        target, path = self._target(tree, caller.kind, uses.text)
        via = None if target is self._tree else place
        try:
            if target is None:
                if caller.kind == "job" or self._names_hub(uses.text):  # anyone else's action is one step, no more
                    caller.unread = UnreadCall(
                        place, f"{uses.text} is in neither this repository nor this run's copy of the hub"
                    )
            elif level >= _MAX_LEVELS:
                caller.unread = UnreadCall(place, f"{uses.text} lies more than {_MAX_LEVELS} calls deep")
            elif caller.kind == "job":
                caller.inner = self._workflow(target, path, via, level + 1)
            elif not self._is_unused_hook(caller, target, path):
                caller.inner = self._action(target, path, caller.parent, via, level + 1)
        except Unreadable as error:
            caller.unread = UnreadCall(place, f"{uses.text} could not be read: {error.cause}")

    def _is_unused_hook(self, step: Part, target: Tree, folder: str) -> bool:
        """A hub's workflow may call an action that only some members have, under a condition."""
        guarded = any(part and part.node.get("if") for part in (step, step.parent))
        absent = not target.is_folder(folder) and not target.opaque(folder)
        return step.via is not None and target is self._tree and guarded and absent

    def _target(self, tree: Tree, kind: str, uses: str) -> tuple[Tree | None, str]:
        if uses.startswith(("./", "$/")):
            # A step's `./` is the workspace, which holds the audited repository even when the step is the hub's.
            return self._tree if kind == "step" and uses[0] == "." else tree, uses[2:]
        match = _REMOTE.fullmatch(uses)
        if match is None:
            return None, ""
        if (match[1], match[3]) not in self._hub_trees:
            self._hub_trees[match[1], match[3]] = self._hub_tree(uses, match[3])
        return self._hub_trees[match[1], match[3]], match[2]

    def _hub_tree(self, uses: str, ref: str) -> Tree | None:
        """A commit that the hub holds identifies the hub, whatever its clone is called."""
        history = self._hub.history if self._hub else None
        if history is None or not (_COMMIT.fullmatch(ref) or self._names_hub(uses)):
            return None
        commit = history.git.commit_of(ref) or (
            None if _COMMIT.fullmatch(ref) else history.git.commit_of(f"origin/{ref}")
        )
        return commit_tree(history.git, commit) if commit else None

    def _names_hub(self, uses: str) -> bool:
        return self._hub is not None and "/".join(re.split("[/@]", uses.lower())[:2]) in _names(self._hub)


@memoized
def _names(hub: Hub) -> set[str]:
    """The hub's `owner/name`, from how it was given and from its clone's origin."""
    origin = origin_url(hub.history.git if hub.history else None)
    sources = [source.strip().lower().rstrip("/").removesuffix(".git") for source in (hub.source, origin)]
    return {"/".join(re.split(r"[/:\\]", source)[-2:]) for source in sources}


def _with_events_as_keys(root: Node) -> Node:
    """`on: push` and `on: [push]` mean `on: {push: }`."""
    events = root.get("on")
    if events is None or isinstance(events.value, dict):
        return root
    by_name = {event.text: event._replace(value=None, text="") for event in events.elements() or [events]}
    return root._replace(value={**dict(root.items()), "on": events._replace(value=by_name, text="")})
