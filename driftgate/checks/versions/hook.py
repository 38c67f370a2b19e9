"""`versions.hook`: the revision of a pre-commit hook, against the version of that tool which the project installs."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from driftgate.checks.versions import may_version_a_hook
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Edit, Finding, Related, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.data import dig
from driftgate.formats.document import Document
from driftgate.formats.ranges import leading_numbers, parse_range, same_so_far
from driftgate.inputs import Repo
from driftgate.project.dependencies import dependencies, key_of
from driftgate.project.packages import is_in_use
from driftgate.project.versions import Value, matches_in, rewriting, value_at
from driftgate.repo.hook_config import MAY_LIST_HOOKS, HookConfig, hook_config, may_list_hooks

CHECK = "versions.hook"
# A repository named `pre-commit-TOOL` wraps the tool, and has version numbers of its own.
_AROUND_THE_NAME = regex(r"^mirrors-|(?:-pre-?commit(?:-mirror)?|-python)?(?:\.git)?/*$")
_RELEASE = regex(r"v?\d+(?:\.\d+)+")
_EXACT = regex(r"(?:={1,3} *)?v?(\d+(?:\.\d+)+)")
_NO_MORE_TAGS = ("mirrors-prettier",)  # archived, so a later version has no revision there


class _Installer(NamedTuple):
    manifests: str
    locks: dict[str, str]  # with the command that moves one tool to a version


_PYTHON = _Installer(
    r"pyproject\.toml|Pipfile|[\w-]*requirements[\w.-]*\.(?:txt|in)",
    {
        "uv.lock": "uv lock --upgrade-package {tool}=={version}",
        "poetry.lock": "poetry update {tool}",
        "pdm.lock": "pdm update {tool}",
    },
)
_NPM = _Installer(
    r"package\.json",
    {
        "package-lock.json": "npm install {tool}@{version}",
        "pnpm-lock.yaml": "pnpm update {tool}@{version}",
        "yarn.lock": "yarn add --dev {tool}@{version}",
        "bun.lock": "bun update {tool}@{version}",
    },
)
_VERSION_MANAGER = _Installer(r"\.tool-versions|\.?mise\.toml", {})


class Installed(NamedTuple):
    """A tool's version or range, as a manifest or its lock gives it."""

    value: Value
    command: str = ""  # of a lock

    @property
    def exact(self) -> str:
        return match[1] if (match := _EXACT.fullmatch(self.value.text)) else ""

    @property
    def is_locked(self) -> bool:
        return posixpath.basename(self.value.path) in (*_PYTHON.locks, *_NPM.locks)

    def allows(self, version: str) -> bool:
        if self.exact:
            return same_so_far(leading_numbers(self.exact), leading_numbers(version))
        return (allowed := parse_range(self.value.text)) is None or allowed.allows(leading_numbers(version))


class Hook(NamedTuple):
    tool: str
    address: str
    revision: Value  # for a frozen one, its comment's
    is_frozen: bool
    installed: list[Installed]


@check(
    CHECK,
    level="drift",
    reads=Files(may_version_a_hook),
    fix="safe",
    bad={
        "requirements.txt": "ruff==0.11.5\n",
        ".pre-commit-config.yaml": "repos:\n- repo: https://github.com/astral-sh/ruff-pre-commit\n  rev: v0.9.2\n",
    },
    good={".pre-commit-config.yaml": "repos:\n- repo: https://github.com/astral-sh/ruff-pre-commit\n  rev: v0.11.5\n"},
)
def hook(repo: Repo) -> Iterator[Finding]:
    """A pre-commit hook runs another version of a tool than the project installs.

    The hook and CI then format or judge the same code differently, and each undoes the other's work.

    Applies: The config of pre-commit or prek has a hook for a tool that a manifest names too.
    """
    hooks, broken = shared_tools(repo)
    if not hooks and not broken:
        raise NotApplicable("no hook runs a tool that the project also installs")
    yield from (unreadable(CHECK, error) for error in broken)
    yield from (_finding(h) for h in hooks if not any(one.allows(h.revision.text) for one in h.installed))


@memoized
def shared_tools(repo: Repo) -> tuple[list[Hook], list[Unreadable]]:
    hooks, broken = [], list[Unreadable]()
    for path in (path for name in MAY_LIST_HOOKS for path in repo.tree.named(name) if is_in_use(repo, path)):
        try:
            if not may_list_hooks(repo.tree, path) or (config := hook_config(repo.tree.document(path))) is None:
                continue
            if not isinstance(entries := config.get("repos") or [], list):
                raise Unreadable(path, "`repos` should be a list")
            for index in range(len(entries)):
                if (one := _hook(repo, config, index, broken)) and one.installed:
                    hooks.append(one)
        except Unreadable as error:
            broken.append(error)
    return hooks, broken


def _hook(repo: Repo, listed: HookConfig, index: int, broken: list[Unreadable]) -> Hook | None:
    config, entry = listed.document, listed.get("repos", index)
    if (written := value_at(config, *listed.table, "repos", index, "rev")) is None:
        return None
    end = written.span[1]
    comment = matches_in(config, r"#\s*(?:frozen:)?\s*(v?\d[\w.]*)", end, config.whole_lines(end, end)[1])
    is_frozen = bool(comment and re.fullmatch(r"[0-9a-f]{7,64}", written.text))
    revision, address = comment[0] if is_frozen else written, str(dig(entry, "repo"))
    owner, name = ["", *re.split(r"[/:]", address.rstrip("/"))][-2:]
    tool = _AROUND_THE_NAME.sub("", name)
    is_npm = owner == "biomejs" or tool in ("prettier", "eslint", "stylelint", "markdownlint-cli", "markdownlint-cli2")
    tool = "@biomejs/biome" if owner == "biomejs" else tool
    if tool == "pre-commit":  # OWNER/pre-commit holds that owner's hooks
        return None
    if not _RELEASE.fullmatch(revision.text) or _installs_its_own(entry, tool):
        return None
    folder, installers = posixpath.dirname(config.path), (_NPM if is_npm else _PYTHON, _VERSION_MANAGER)
    installed = [one for installer in installers for one in _installed(repo, folder, tool, installer, broken)]
    return Hook(tool, address, revision, is_frozen, installed)


def _installs_its_own(entry: Any, tool: str) -> bool:
    """`additional_dependencies` can replace the version that the revision brings, and `language` can leave it out."""
    added = rf"'additional_dependencies': \[[^\]]*'{re.escape(tool)}[@=]"
    return bool(re.search(rf"{added}|'language': '(?:system|unsupported)'", repr(dig(entry, "hooks"))))


def _installed(repo: Repo, folder: str, tool: str, installer: _Installer, broken: list[Unreadable]) -> list[Installed]:
    """The nearest manifests decide. A tool that only a lock names came in with something else, and does not count."""
    installed: dict[Value, Installed] = {}
    depth = 0
    for path in _manifests(repo, folder, installer.manifests):
        if installed and path.count("/") > depth:
            break
        depth = path.count("/")
        try:
            if not (stated := _values(repo.tree.document(path), tool)):
                continue
            locks = (
                lock for lock in _locks_above(repo, path, tuple(installer.locks)) if not path.endswith((".txt", ".in"))
            )
            locked = next(
                (
                    [Installed(v, installer.locks[posixpath.basename(lock)]) for v in values[:1]]
                    for lock in locks
                    if (values := _values(repo.tree.document(lock), tool))
                ),
                [],
            )
        except Unreadable as error:
            broken.append(error)
            continue
        own = [Installed(value) for value in stated if leading_numbers(value.text)]
        pinned = [one._replace(command=locked[0].command if locked else "") for one in own if one.exact]
        installed |= {one.value: one for one in pinned or locked or own}
    exact = [one for one in installed.values() if one.exact]
    return exact or list(installed.values())


@memoized
def _manifests(repo: Repo, folder: str, names: str) -> list[str]:
    """Those nearest to the config come first."""
    is_manifest = re.compile(f"(?:^|/)(?:{names})$").search
    paths = [path for path, _ in repo.tree.files_under(folder) if is_manifest(path) and is_in_use(repo, path)]
    return sorted(paths, key=lambda path: path.count("/"))


def _locks_above(repo: Repo, path: str, names: tuple[str, ...]) -> Iterator[str]:
    while path:
        path = posixpath.dirname(path)
        yield from filter(repo.tree.is_file, (posixpath.join(path, name) for name in names))


def _values(document: Document, tool: str) -> list[Value]:
    """Each version or range of the tool, wherever it is written after its name."""
    values: list[Value] = []
    for text in dict.fromkeys(dependencies(document).get(key_of(tool), ())):
        name = re.escape(tool).replace(r"\-", "[-_]")
        pattern = rf"(?i)(?<![\w-]){name}(?![\w-])[^#\n]*?(?:\n\W*version.*?)??({re.escape(text)})"
        for match in re.finditer(pattern, document.text):
            if "#" not in document.text[document.text.rfind("\n", 0, match.start()) + 1 : match.start()]:
                values.append(Value(document, text, known_span=match.span(1)))
    return values


def _finding(hook: Hook) -> Finding:
    """The subject is the tool, so a hook that already differed is not new each time that one side moves."""
    installed = hook.installed[0]
    there, (remedy, edits) = installed.value, _repair(hook, installed)
    # Nobody chose a lock's patch number, and bots move it and the revision on different days.
    is_slight = installed.is_locked and leading_numbers(installed.exact)[:2] == leading_numbers(hook.revision.text)[:2]
    return found(
        CHECK,
        hook.revision.place,
        hook.tool,
        f"the hook runs {hook.tool} {hook.revision.text}, but {there.where} has {installed.exact or there.text}",
        remedy=remedy,
        confidence="medium" if is_slight else "high",
        related=[Related(there.path, there.line, f"installs {hook.tool} {installed.exact or there.text}")],
        edits=() if is_slight else edits,
    )


def _repair(hook: Hook, installed: Installed) -> tuple[str, tuple[Edit, ...]]:
    """The older of the two is raised."""
    revision, there = hook.revision, installed.value
    version = revision.text.removeprefix("v")
    if leading_numbers(version) > leading_numbers(there.text):
        if installed.command:
            command = installed.command.format(tool=hook.tool, version=version)
            first = "" if installed.is_locked else f"change it to {version} in {there.path}, and "
            return f"{first}run `{command}`", ()
        is_compiled = re.search(r"--hash=|# via ", there.document.text)
        same = [one.value for one in hook.installed if one.exact and one.value.path == there.path and not is_compiled]
        pinned = [matches_in(there.document, r"\d[\d.]*", *value.span)[0] for value in same]
        remedy = f"{'compile it again with' if is_compiled else 'change it to'} {version} in {there.path}"
        return remedy, tuple(edit for value in pinned for edit in rewriting(value, version))
    if hook.is_frozen:
        return f"run `pre-commit autoupdate --freeze --repo {hook.address}`, and install the version that it takes", ()
    if any(name in hook.address for name in _NO_MORE_TAGS):
        return (
            f"this mirror is archived, so add `{hook.tool}@{installed.exact}` to its `additional_dependencies`",
            (),
        )
    if installed.exact.count(".") < version.count("."):  # `0.11` is a range too, and no tag
        return "change `rev` to a version in that range", ()
    return f"change `rev` to {revision.text.removesuffix(version)}{installed.exact}", rewriting(
        revision, installed.exact
    )
