"""Where the workflows name a secret, a variable or an environment."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Place
from driftgate.formats.expressions.syntax import Expression, ExpressionError, parse_template
from driftgate.formats.node import Node
from driftgate.formats.workflow import Workflow, read_workflow
from driftgate.hub.calls import workflow_paths
from driftgate.repo.tree import Tree

Name = tuple[str, str]  # a context, and a name in upper case; no name stands for any or all of them
_CONTEXTS = ("secrets", "vars", "env")


class Read(NamedTuple):
    """One mention in an expression."""

    context: str
    name: str
    role: str  # "value"; "tested", where only its presence or a comparison counts; or "preferred", before a `||`
    instead_of: tuple[Name, ...] = ()  # those that a `||` prefers to it


class Site(NamedTuple):
    workflow: Workflow
    job_id: str | None  # None above the jobs, where something serves them all
    step: Node | None = None


class Use(NamedTuple):
    read: Read
    place: Place
    workflow: Workflow
    job_id: str | None
    step: Node | None
    keys: tuple[str, ...]  # from the step, or else the job or the workflow, to the value

    @property
    def site(self) -> Site:
        return Site(self.workflow, self.job_id, self.step)

    @property
    def job(self) -> Node | None:
        return None if self.job_id is None else self.workflow.jobs[self.job_id]


class Workflows(NamedTuple):
    by_path: dict[str, Workflow]
    uses_in: dict[str, list[Use]]  # by path
    broken: list[Unreadable]
    run_here: set[str]  # started by an event of this repository, or called by one that is
    given_secrets: set[str]  # those of them that see the repository's secrets
    environments: set[str]  # that jobs name, in lower case, less those that an expression names

    @property
    def uses(self) -> Iterator[Use]:
        return chain.from_iterable(self.uses_in.values())

    def on_the_way_to(self, site: Site, holds: Callable[[Site], bool], of_ways: Callable[..., bool] = all) -> bool:
        """Whether something holds here, or at all (or any) of the jobs through which a run gets here."""
        known: dict[tuple[str, str | None], bool] = {}

        def beyond(place: Site) -> bool:
            path = place.workflow.document.path
            if (path, place.job_id) not in known:
                known[path, place.job_id] = False  # a workflow that calls itself ends here
                ways = self._ways_to(place)
                known[path, place.job_id] = bool(ways) and of_ways(holds(way) or beyond(way) for way in ways)
            return known[path, place.job_id]

        return holds(site) or beyond(site)

    def _ways_to(self, site: Site) -> list[Site]:
        if site.job_id is None:
            return [Site(site.workflow, job_id) for job_id in site.workflow.jobs]
        if site.workflow.triggers.keys() != {"workflow_call"}:
            return []
        jobs = ((each, *job) for each in self.by_path.values() for job in each.jobs.items())
        return [Site(each, job_id) for each, job_id, job in jobs if called_by(job) == site.workflow.document.path]


def read_workflows(tree: Tree) -> Workflows:
    result = Workflows({}, {}, [], set(), set(), set())
    for path in workflow_paths(tree):
        try:
            result.by_path[path] = workflow = read_workflow(tree.document(path))
            result.uses_in.setdefault(path, []).extend(_uses(workflow))
        except Unreadable as error:
            result.broken.append(error)
    started = [path for path, workflow in result.by_path.items() if workflow.triggers.keys() != {"workflow_call"}]
    result.run_here.update(_reached(result.by_path, started, inheriting=False))
    result.given_secrets.update(_reached(result.by_path, started, inheriting=True))
    nodes = (environment_of(job) for workflow in result.by_path.values() for job in workflow.jobs.values())
    result.environments.update(node.text.casefold() for node in nodes if node and "${{" not in node.text)
    return result


def called_by(job: Node) -> str | None:
    """The path of a workflow of this repository."""
    uses = job.get("uses")
    return uses.text[2:] if uses and uses.text.startswith(("./", "$/")) else None


def inherits(job: Node) -> bool:
    secrets = job.get("secrets")
    return secrets is not None and secrets.text == "inherit"


def environment_of(job: Node) -> Node | None:
    node = job.get("environment", "name") or job.get("environment")
    return node._replace(text=node.text.strip()) if node and node.value is not None and node.text.strip() else None


def _reached(workflows: dict[str, Workflow], started: list[str], *, inheriting: bool) -> list[str]:
    reached = list(started)
    for path in reached:
        for job in workflows[path].jobs.values():
            called = called_by(job) or ""
            if called in workflows and called not in reached and (inherits(job) or not inheriting):
                reached.append(called)
    return reached


def _uses(workflow: Workflow) -> Iterator[Use]:
    owners: list[tuple[str | None, Node | None, Node]] = [(None, None, workflow.root)]
    for name, job in workflow.jobs.items():
        owners.append((name, None, job))
        owners += [(name, step, step) for step in (job.get("steps") or job).elements()]
    for job_id, step, owner in owners:
        for keys, node in _texts(owner, ()):
            seen: Counter[Name] = Counter()
            for read in _reads_in(workflow, node, is_condition=keys == ("if",)):
                place = _place(workflow, node, read, seen[read[:2]])
                seen[read[:2]] += 1
                yield Use(read, place, workflow, job_id, step, keys)


def _texts(node: Node, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Node]]:
    if isinstance(node.value, str):
        yield keys, node
    for key, child in node.items():
        if (*keys, key) not in (("jobs",), ("steps",)) and not (keys[:1] == ("on",) and key == "description"):
            yield from _texts(child, (*keys, key))
    for child in node.elements():
        yield from _texts(child, keys)


def _reads_in(workflow: Workflow, node: Node, *, is_condition: bool) -> Iterator[Read]:
    if not any(context in node.text.lower() for context in _CONTEXTS):
        return
    try:
        pieces = parse_template("${{" + node.text + "}}" if is_condition and "${{" not in node.text else node.text)
    except ExpressionError as error:
        raise workflow.document.error(f"an expression is not valid: {error}", node.start) from None
    for piece in pieces:
        if isinstance(piece, Expression):
            yield from _reads(piece, "tested" if is_condition else "value")


def _reads(expression: Expression, role: str, instead_of: tuple[Name, ...] = ()) -> Iterator[Read]:
    kind, value, parts = expression
    root = parts[0] if kind == "path" else expression
    if root.kind == "context" and str(root.value).lower() in _CONTEXTS:
        name = parts[1].value if kind == "path" and parts[1].kind == "literal" else ""
        yield Read(str(root.value).lower(), str(name).upper(), role, instead_of)
        parts = parts[1:]
    for index, part in enumerate(parts):
        is_last = index == len(parts) - 1
        if kind == "chain" and isinstance(value, tuple) and value[0] == "||":
            has_fallback = not (is_last or role == "tested" or _chooses_between_names(part, parts[index + 1]))
            reads = list(_reads(part, "preferred" if has_fallback else role, instead_of))
            instead_of += tuple(read[:2] for read in reads if read.role == "preferred")
            yield from reads
        elif kind == "chain" and isinstance(value, tuple):
            yield from _reads(part, role if is_last and value[0] == "&&" else "tested", instead_of)
        else:
            tests = kind == "not" or (kind == "call" and value in ("contains", "startswith", "endswith"))
            yield from _reads(part, "tested" if tests else role, instead_of)


def _chooses_between_names(first: Expression, second: Expression) -> bool:
    """In `test && secrets.A || secrets.B`, B is for another case, and no substitute."""
    is_choice = first.kind == "chain" and isinstance(first.value, tuple) and first.value[0] == "&&"
    return is_choice and any(read.context != "env" and read.name != "GITHUB_TOKEN" for read in _reads(second, "value"))


def _place(workflow: Workflow, node: Node, read: Read, earlier: int) -> Place:
    """A script may run over many lines, so the name is looked for in the file."""
    pattern = re.compile(rf"\b{read.context}\s*(?:\.\s*|\[\s*'+){re.escape(read.name)}(?![\w-])", re.IGNORECASE)
    starts = [match.start() for match in pattern.finditer(workflow.document.text, node.start, node.end)]
    return workflow.document.place(starts[min(earlier, len(starts) - 1)] if starts else node.start)
