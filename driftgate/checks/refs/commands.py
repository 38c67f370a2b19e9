"""Commands that name a script, target or module that is not there, and the change that took it away."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.refs import REFERENCES
from driftgate.checks.refs.calls import call_sites, is_placeholder
from driftgate.checks.refs.excuses import excuse_at, surrounding_text
from driftgate.checks.refs.manifests import READERS
from driftgate.checks.refs.sources import Scan, held_before
from driftgate.checks.refs.targets import Manifests, UnresolvedName, look_up
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, Unreadable, did_you_mean
from driftgate.core.finding import Confidence, Finding, found, unreadable
from driftgate.core.lazy import regex
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.formats.tasks import Tasks, is_manifest
from driftgate.inputs import Repo
from driftgate.repo.authored import is_test_data
from driftgate.repo.git import BlobError, GitError
from driftgate.repo.history import FileChange, History
from driftgate.repo.tree import Tree

_CHECK = "refs.command"
_TO_COME = regex(
    r"\b(?:planned|proposed|future|upcoming|to ?do|tbd|roadmap|backlog|will|would|suggested|scaffold\w*|once)\b"
    r"|\b(?:add|create|new)\b[^.\n]{0,40}\b(?:script|target|recipe|task|package|project)s?\b",
    re.IGNORECASE,
)
_FORBIDDEN = regex(r"(?:\bnever|\bnot|n't|\bavoid)\W{1,4}(?:run|call)(?:n?ing)?\W{1,4}[^`\n]*$", re.IGNORECASE)

_MAX_COMMITS = 2000
_MAX_VERSIONS = 300  # read of one manifest
_NOTHING = Tasks({})


class _Proof(NamedTuple):
    """The change that took the name away."""

    evidence: str
    commit: str | None  # None for the change in hand
    new_name: str | None = None


@check(
    "refs.command",
    level="drift",
    reads=REFERENCES,
    fix="safe",
    subject="path",
    bad={
        "AGENTS.md": "Run `npm run test:unit` before a commit.\n",
        "package.json": '{"scripts": {"test": "vitest"}}\n',
        "earlier:package.json": '{"scripts": {"test:unit": "vitest"}}\n',
    },
    good={"AGENTS.md": "Run `npm run test` before a commit.\n"},
)
def dead_commands(repo: Repo) -> Iterator[Finding]:
    """A command names a script, target, task or module that is not there.

    An agent runs it, meets an error, and then guesses at another command or skips the step.

    Applies: The repository has an agent instruction file, or `refs.include` names other documents. A spec-kit
    `extension.yml` is checked in any case.
    """
    yield from _dead_hooks(repo)
    try:
        yield from _dead_names(repo)
    except NotApplicable:
        if not _extension_manifests(repo):
            raise


def _dead_names(repo: Repo) -> Iterator[Finding]:
    scan, now = Scan(repo, _CHECK), Manifests(repo.tree)
    sources = scan.sources
    if repo.change.only_new and not _may_drop_a_name(repo):
        sources = [source for source in sources if not repo.change.spares(source.path)]
    uses = (use for source in sources for use in scan.within_limit(source, call_sites(source)))
    misses = [miss for use in uses if (miss := look_up(now, use)) and not _is_denied(miss)]
    proofs = _proofs_in_change(repo, now, misses)
    if repo.change.only_new:
        misses = _due(repo, misses, proofs)
    unproven = [miss for miss in misses if miss not in proofs]
    proofs |= _proofs_in_history(repo, now, [miss for miss in unproven if miss.noun != "module"])
    proofs |= _module_proofs(repo, [miss for miss in misses if miss.noun == "module"])
    findings = [
        _finding(miss, proofs.get(miss), confidence)
        for miss in misses
        if (confidence := _confidence(repo, miss, proofs.get(miss)))
    ]
    findings += [unreadable(_CHECK, error) for error in now.obstacles.values()]
    return scan.report(findings, needs_history=any(miss.places and miss.evidence for miss in unproven))


def _is_denied(miss: UnresolvedName) -> bool:
    site = miss.site
    before = site.source.document.text[max(site.passage.start, site.start - 100) : site.start]
    return bool(excuse_at(site, ("absent",)) or _FORBIDDEN.search(before))


def _may_drop_a_name(repo: Repo) -> bool:
    if repo.change.base is None:
        return True
    entries = repo.tree.entries
    changed = [path for path, entry in repo.change.base.entries.items() if entries.get(path) != entry]
    if any(is_manifest(path) or (path.endswith((".py", "server.js")) and path not in entries) for path in changed):
        return True
    # A Taskfile may include any YAML file.
    return any(path.endswith((".yml", ".yaml")) for path in changed) and bool(Manifests(repo.tree).paths("task"))


def _due(repo: Repo, misses: list[UnresolvedName], proofs: dict[UnresolvedName, _Proof]) -> list[UnresolvedName]:
    """What a commit may have broken. Faults are counted by subject, so one new mention brings in those like it."""
    due = set()
    for miss in misses:
        path = miss.use.source.path
        if miss in proofs or (not repo.change.spares(path) and held_before(repo, miss.site, None) != "line"):
            due.add((path, miss.word.text))
    return [miss for miss in misses if (miss.use.source.path, miss.word.text) in due]


def _confidence(repo: Repo, miss: UnresolvedName, proof: _Proof | None) -> Confidence | None:
    """A line that outlived its target is dead, whatever it says. One written afterwards may mean something else."""
    site, name = miss.site, miss.word.text
    if proof and held_before(repo, site, proof.commit) == "line":
        return "high"
    if site.source.for_any_project or is_placeholder(name) or excuse_at(site, ("past", "example", "elsewhere")):
        return None
    # That a command creates something is no excuse. That it is yet to be created is one.
    excuse = excuse_at(site, ("made",)) and _TO_COME.search(surrounding_text(site))
    if miss.noun == "module" and any(map(repo.gitignore.ignores, miss.places[:1])):
        return None
    if proof and (miss.evidence or not excuse):
        return "high" if miss.evidence else "medium"
    if miss.strong:
        return "medium" if excuse else "high"
    return "medium" if miss.evidence and did_you_mean(name, miss.known, 0.85) else None


def _finding(miss: UnresolvedName, proof: _Proof | None, confidence: Confidence) -> Finding:
    site, name = miss.site, miss.word.text
    new = proof.new_name if proof else None
    remedy = f"write {new}" if new else f"correct the command, or {'restore' if proof else 'add'} the {miss.noun}"
    return found(
        _CHECK,
        site.place,
        name,
        f"the {miss.noun} {name} {'no longer exists' if proof else 'does not exist'}",
        evidence=proof.evidence if proof else miss.evidence + did_you_mean(name, miss.known),
        remedy=remedy,
        confidence=confidence,
        edits=site.source.document.replacing(site.start, site.end, new, remedy) if new else (),
    )


def _proofs_in_change(repo: Repo, now: Manifests, misses: list[UnresolvedName]) -> dict[UnresolvedName, _Proof]:
    if not misses or repo.removal_history.previous is None:
        return {}
    before = Manifests(repo.removal_history.previous)
    broken = [miss for miss in misses if _resolved_in(before, miss)]
    return {miss: _proof_in_change(miss, before, now) for miss in broken}


def _resolved_in(before: Manifests, miss: UnresolvedName) -> bool:
    """Whether the earlier tree declared the name: that it merely might have is no proof."""
    call, name = miss.use.call, miss.word.text
    if look_up(before, miss.use):
        return False
    if miss.noun == "module":
        return any(map(before.tree.is_file, miss.places))
    if miss.noun == "package":
        return miss.strong or len(before.packages) > 1
    parts = [part for path in (*miss.places, *before.paths(call.tool)) for part in before.parts(call.tool, path)]
    if call.or_program and any(name in part.tasks.bodies.get(name, "").split() for part in parts):
        return False  # it only called the program of that name
    return miss.strong or any(part.tasks.has(name.removeprefix(part.prefix)) for part in parts)


def _proof_in_change(miss: UnresolvedName, before: Manifests, now: Manifests) -> _Proof:
    """For a name that did resolve before the change in hand."""
    name, tool = miss.word.text, miss.use.call.tool
    for path in miss.places if tool in READERS else ():  # a module has no manifest
        old, new = (_declared(manifests, tool, path) for manifests in (before, now))
        if renamed := _renamed(name, old, new):
            return _Proof(f"this change renames it to {renamed} in {path}", None, renamed)
        if name in old:
            return _Proof(f"this change removes {'it from ' if now.tree.is_file(path) else ''}{path}", None)
    return _Proof(f"this change removes the {miss.noun}", None)


def _proofs_in_history(repo: Repo, now: Manifests, misses: list[UnresolvedName]) -> dict[UnresolvedName, _Proof]:
    files = {miss: _files(now, miss) for miss in misses if miss.places}
    if not files or repo.known_history is None:
        return {}
    versions = _Versions(repo.tree, repo.known_history, {path for own in files.values() for path, _ in own})
    proofs = {}
    for miss, own in files.items():
        removals = (versions.removal(miss, path, prefix) for path, prefix in own)
        if proof := next(filter(None, removals), None):
            still_there = any(proof.new_name in _declared(now, miss.use.call.tool, path) for path in miss.places)
            proofs[miss] = proof if still_there else proof._replace(new_name=None)
    return proofs


def _files(now: Manifests, miss: UnresolvedName) -> list[tuple[str, str]]:
    """Each file that could have declared the name, with the prefix that it gives to names."""
    included = [(part.path, part.prefix) for path in miss.places for part in now.parts(miss.use.call.tool, path)]
    files = dict.fromkeys([*included, *((path, "") for path in miss.places)])
    return [(path, prefix) for path, prefix in files if miss.word.text.startswith(prefix)]


def _declared(manifests: Manifests, tool: str, path: str) -> dict[str, str]:
    parts = manifests.parts(tool, path)
    return {part.prefix + name: body for part in parts for name, body in part.tasks.bodies.items()}


def _renamed(name: str, old: dict[str, str], new: dict[str, str]) -> str | None:
    """The one new name with the same body."""
    heirs = [heir for heir, body in new.items() if body and body == old.get(name) and heir not in old]
    return heirs[0] if len(heirs) == 1 else None


class _Versions:
    """Earlier versions of some files, from one `git log`. Each is read only when the search gets to it."""

    def __init__(self, tree: Tree, history: History, paths: set[str]) -> None:
        self._tree = tree
        self._git = history.git
        self._changes: dict[str, list[FileChange]] = defaultdict(list)
        self._documents: dict[str, Document | None] = {}
        try:
            changes = history.changes(paths, "--diff-filter=MD", f"--max-count={_MAX_COMMITS}")
        except GitError:  # a treeless clone
            changes = []
        for change in changes:
            self._changes[change.path].append(change)

    def removal(self, miss: UnresolvedName, path: str, prefix: str) -> _Proof | None:
        name, tool = miss.word.text.removeprefix(prefix), miss.use.call.tool
        for change in self._changes[path][:_MAX_VERSIONS]:
            old = self._tasks(tool, path, change.old_object_id, name)
            if old is None or name not in old.bodies:
                continue
            new = _NOTHING if change.status == "D" else self._tasks(tool, path, change.object_id, "")
            if new is None or new.has(name):
                return None  # it went in a merge, or in a version that cannot be read
            if miss.use.call.or_program and name in old.bodies[name].split():
                return None  # it only called the program of that name
            commit = change.commit
            if renamed := _renamed(name, old.bodies, new.bodies):
                return _Proof(f"renamed to {prefix}{renamed} in {commit[:7]}", commit, prefix + renamed)
            what = f", with {path}" if change.status == "D" and not self._tree.is_file(path) else ""
            return _Proof(f"{miss.noun} removed in {commit[:7]}{what}", commit)
        return None

    def _tasks(self, tool: str, path: str, object_id: str, holding: str) -> Tasks | None:
        """A version is parsed only if it holds the text."""
        try:
            if object_id not in self._documents:
                self._documents[object_id] = None
                self._documents[object_id] = Document(path, self._git.blob(object_id))
            document = self._documents[object_id]
            return READERS[tool](document) or _NOTHING if document and holding in document.text else None
        except (BlobError, Unreadable):
            return None


def _module_proofs(repo: Repo, misses: list[UnresolvedName]) -> dict[UnresolvedName, _Proof]:
    gone = {miss: _former_file(repo, miss) for miss in misses}
    removed_paths = repo.removal_history.removed_paths(set(filter(None, gone.values())))
    return {
        miss: _Proof(
            f"{path}: {removed.evidence}", removed.removal.commit, _new_name(miss.word.text, path, removed.now_at)
        )
        for miss, path in gone.items()
        if (removed := removed_paths.get(path))
    }


def _former_file(repo: Repo, miss: UnresolvedName) -> str:
    """History is asked only about what the change in hand does not explain."""
    in_change = next(filter(repo.removal_history.in_change.at, miss.places), "")
    return in_change or next(filter(repo.removal_history.ever.at, miss.places), "")


def _new_name(name: str, old: str, new: str | None) -> str | None:
    root = old[: old.rindex(name.replace(".", "/"))]
    if new is None or not new.startswith(root) or not new.endswith(".py"):
        return None
    parts = new.removeprefix(root).removesuffix(".py").removesuffix("/__main__").removeprefix("src/").split("/")
    return ".".join(parts) if all(part.isidentifier() for part in parts) else None


def _extension_manifests(repo: Repo) -> list[str]:
    paths = repo.tree.named("extension.yml")
    return [path for path in paths if repo.owns(path) and not is_test_data(path)]


def _dead_hooks(repo: Repo) -> Iterator[Finding]:
    """Hooks of a spec-kit extension that name a command which it does not provide."""
    for path in _extension_manifests(repo):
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
