"""Looks for the script, target, package or module that a command names, wherever a reader would."""

import posixpath
import re
import sys
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeVar

from driftgate.agents.walk import folders_down_to
from driftgate.checks.refs.calls import CallSite, is_name
from driftgate.checks.refs.excuses import surrounding_text
from driftgate.checks.refs.manifests import READERS, package_name, package_programs
from driftgate.checks.refs.sources import Site
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.core.wording import listing
from driftgate.formats.document import Document
from driftgate.formats.shell import Word
from driftgate.formats.tasks import FILE_NAMES, Tasks
from driftgate.repo.authored import is_test_data
from driftgate.repo.tree import Tree

T = TypeVar("T")

_MAX_PARTS = 200
_UNKNOWN = Tasks({}, open=True)

_NOUNS = {"node": "script", "make": "target", "just": "recipe", "task": "task", "tox": "environment", "nox": "session"}
_NOUNS |= {"mise": "task", "poe": "task", "group": "dependency group"}
_DECLARED_ELSEWHERE_TOO = ("mise", "poe", "group")  # as in a user's own config, so only history shows that one is gone
_MISE_FOLDERS = ("mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks")
_MAKEFILE_SOURCES = ("CMakeLists.txt", "Makefile.am", "Makefile.in", "Makefile.PL", "configure", "configure.ac")
_USUAL_SCRIPT = regex(r".*:.*|(?:build|test|lint|dev|start|format|type-?check|check|clean|e2e)(?:-.*)?")
_PYTHON_FACTOR = regex(r"(?:py|pypy|cpython|python|jython|graalpy)?[\d.]*t?|ALL")
_MAX_SUGGESTED = 500  # names that a misspelled one is compared with
_MAX_OTHERS = 8  # manifests below the file's folder whose history is worth asking for

_USUAL_TOOLS = ("pip", "pipx", "pytest", "build", "twine", "coverage", "mypy", "ruff", "black", "uv", "virtualenv")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "requirements-dev.txt")
_ENDINGS = (".py", ".pyx", ".pyi")


class _ManifestPart(NamedTuple):
    """A manifest, or a file that it includes."""

    path: str
    prefix: str
    tasks: Tasks


class Manifests:
    """The manifests of one tree, with what they include."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.obstacles: dict[str, Unreadable] = {}
        self._errors: dict[str, Unreadable] = {}
        self._own: dict[str, list[str]] = {}
        self._parts: dict[tuple[str, str], list[_ManifestPart]] = {}

    def paths(self, tool: str) -> list[str]:
        """Every file that is named as the tool's manifests are."""
        return [path for name in FILE_NAMES[tool] for path in self.tree.named(name)]

    def own_paths(self, tool: str) -> list[str]:
        if tool not in self._own:
            self._own[tool] = [path for path in self.paths(tool) if not is_test_data(path)]
        return self._own[tool]

    def parts(self, tool: str, path: str) -> list[_ManifestPart]:
        """Empty where the path is no manifest."""
        if (tool, path) not in self._parts:
            self._parts[tool, path] = self._gather(tool, path) if self.tree.is_file(path) else []
        return self._parts[tool, path]

    def may_have(self, tool: str, path: str, name: str) -> bool:
        """A part that cannot be read may have anything, and is noted as an obstacle."""
        parts = [part for part in self.parts(tool, path) if name.startswith(part.prefix)]
        self.obstacles.update({part.path: self._errors[part.path] for part in parts if part.path in self._errors})
        return any(tasks.open or tasks.has(name.removeprefix(prefix)) for _, prefix, tasks in parts)

    def declares(self, tool: str, path: str, name: str) -> bool:
        """A rule that catches every name, as in Sphinx's Makefile, does not count."""
        return any(
            own in tasks.bodies or ("*" not in tasks.patterns and tasks.has(own))
            for _, prefix, tasks in self.parts(tool, path)
            if name.startswith(prefix) and (own := name.removeprefix(prefix))
        )

    def is_open(self, tool: str, path: str) -> bool:
        """Whether it may declare names that cannot be read from it."""
        return path not in self._errors and any(part.tasks.open for part in self.parts(tool, path))

    @cached_property
    def packages(self) -> dict[str, str | None]:
        """The name in each package.json; None where it cannot be read."""
        return {path: self._read(path, package_name, None) for path in self.paths("node")}

    @cached_property
    def programs(self) -> set[str]:
        nothing: set[str] = set()
        return {name for path in self.paths("node") for name in self._read(path, package_programs, nothing)}

    def _read(self, path: str, reader: Callable[[Document], T], otherwise: T) -> T:
        try:
            return reader(self.tree.document(path))
        except Unreadable as error:
            self._errors[path] = error
            return otherwise

    def _gather(self, tool: str, root: str) -> list[_ManifestPart]:
        parts = []
        pending = [(root, "")]
        for path, prefix in pending:
            tasks: Tasks | None = _UNKNOWN
            if len(pending) < _MAX_PARTS:
                tasks = self._read(path, READERS[tool], tasks)
            if tasks is None:
                continue
            parts.append(_ManifestPart(path, prefix, tasks))
            if prefix and (at_top := {name[1:]: body for name, body in tasks.bodies.items() if name[:1] == ":"}):
                parts.append(_ManifestPart(path, "", Tasks(at_top)))  # Task's way out of an include's namespace
            folder = posixpath.dirname(root if tool in ("make", "nox") else path)
            for include in tasks.includes:
                files = (self.tree.real_file(posixpath.join(folder, file)) for file in include.paths)
                file = next(filter(None, files), None)
                for inner in (prefix + own for own in include.prefixes):
                    if file and (file, inner) not in pending:
                        pending.append((file, inner))
                    elif not file and not include.optional:
                        parts.append(_ManifestPart(path, inner, _UNKNOWN))
        return parts


class UnresolvedName(NamedTuple):
    """A name that leads nowhere."""

    use: CallSite
    word: Word
    noun: str  # "script", "target", "package" and so on
    places: tuple[str, ...]  # where it would be declared, nearest first, whether or not they exist
    evidence: str
    is_undeclared: bool  # false where the name may come from somewhere else
    known: tuple[str, ...] = ()  # names that do exist there

    @property
    def site(self) -> Site:
        return self.use.site(self.word)


def look_up(manifests: Manifests, use: CallSite) -> UnresolvedName | None:
    """None where the name exists, or may."""
    return _look_up_module(manifests.tree, use) if use.call.tool == "python" else _look_up_task(manifests, use)


def _start_folders(tree: Tree, use: CallSite) -> list[str]:
    """The folders that the command may be run in. Empty where a `cd` or an option leads out of sight."""

    def reached(step: str) -> list[str]:
        paths = (tree.follow(posixpath.join(base, step, use.call.folder)) for base in use.source.folders)
        return [path for path in paths if path is not None and path in tree.folders]

    steps = use.folders
    if not any(map(reached, steps[:2])):  # the two readings of the latest `cd`
        return []
    return list(dict.fromkeys(folder for step in steps for folder in reached(step)))


def _look_up_task(manifests: Manifests, use: CallSite) -> UnresolvedName | None:
    call = use.call
    folders = _start_folders(manifests.tree, use)
    if not folders:
        return None
    chosen = []
    for selector in call.packages:
        packages = _selected(manifests, selector, folders)
        if not packages:
            return _no_package(manifests, use, selector)
        chosen += packages
    if call.word is None or not is_name(call.word.text) or _needs_no_entry(manifests, use, call.word.text, folders):
        return None
    places = chosen or _places(manifests, use, folders)
    others = [] if chosen or call.file else _others(manifests, use, call.word, folders)
    names = _spellings(call.tool, call.word.text)
    if any(manifests.may_have(call.tool, path, name) for path in places for name in names):
        return None
    if any(manifests.declares(call.tool, path, name) for path in others for name in names):
        return None
    present = [path for path in (*places, *others) if manifests.parts(call.tool, path)]
    return _not_declared(manifests, use, call.word, [*places, *(others if len(others) <= _MAX_OTHERS else ())], present)


def _not_declared(
    manifests: Manifests, use: CallSite, word: Word, places: list[str], present: list[str]
) -> UnresolvedName | None:
    call, noun = use.call, _NOUNS[use.call.tool]
    if call.or_program and word.text in manifests.programs:
        return None
    if not present:
        return UnresolvedName(use, word, noun, tuple(dict.fromkeys(places)), "", False)
    strong = "/" not in word.text and (not call.or_program or _USUAL_SCRIPT.fullmatch(word.text) is not None)
    strong = strong and call.tool not in _DECLARED_ELSEWHERE_TOO
    strong = strong and not any(manifests.is_open(call.tool, path) for path in present)
    present = list(dict.fromkeys(present))
    evidence = f"{listing(present, 3)} {'has' if len(present) == 1 else 'have'} no such {noun}"
    parts = manifests.parts(call.tool, present[0])
    known = tuple(islice((part.prefix + name for part in parts for name in part.tasks.bodies), _MAX_SUGGESTED))
    return UnresolvedName(use, word, noun, tuple(dict.fromkeys(places)), evidence, strong, known)


def _places(manifests: Manifests, use: CallSite, folders: list[str]) -> list[str]:
    """Most tools go up from their folder until they find a manifest."""
    call = use.call
    places: list[str] = []
    for start in folders:
        for folder in [start] if call.file or call.tool in ("make", "nox") else reversed(folders_down_to(start)):
            names = [call.file] if call.file else FILE_NAMES[call.tool]
            here = [manifests.tree.follow(posixpath.join(folder, name)) or "" for name in names]
            places += filter(None, here)
            if call.tool == "node" and manifests.tree.is_file(here[0]):
                break
    return places


def _others(manifests: Manifests, use: CallSite, word: Word, folders: list[str]) -> list[str]:
    """Manifests below the file's folder, and those of any folder or package that the text names."""
    paths = manifests.own_paths(use.call.tool)
    if use.call.everywhere or (use.program == "yarn" and ":" in word.text):
        return paths  # yarn finds a script with a colon in any workspace
    if use.call.folder or "" not in use.folders:
        return []
    below = ([path for path in paths if path.startswith(folder + "/" * bool(folder))] for folder in folders)
    named = set(re.findall(r"[\w.-]*\w", surrounding_text(use.site(word)).lower()))
    return [*next(filter(None, below), []), *(path for path in paths if _folder_name(path).lower() in named)]


def _folder_name(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))


def _spellings(tool: str, name: str) -> list[str]:
    """The name, and the name without the Python version that the tool lets one add."""
    if tool == "tox":
        return [name, "-".join(factor for factor in name.split("-") if not _PYTHON_FACTOR.fullmatch(factor))]
    return [name, re.sub(r"-(?:pypy-?)?\d.*", "", name)] if tool == "nox" else [name]


def _needs_no_entry(manifests: Manifests, use: CallSite, name: str, folders: list[str]) -> bool:
    call = use.call
    files: tuple[str, ...] = ()
    if call.tool == "tox":
        return not _spellings("tox", name)[1]
    if call.tool == "make":
        files = (name, *(name + ending for ending in (".c", ".cc", ".cpp", ".sh")), *_MAKEFILE_SOURCES)
    elif call.tool == "mise":
        return any(
            f"/{path}".endswith(f"/{file}")
            for file in task_files(name)
            for path in manifests.tree.named(posixpath.basename(file))
        )
    elif call.tool == "node" and name == "start":
        files = ("server.js",)
    elif call.tool == "node" and (name == "env" or (call.or_program and re.search(r"[./]", name))):
        return True
    elif call.or_program and use.program == "bun":
        files = (f"{name}.ts", f"{name}.js", f"{name}/index.ts", f"{name}/index.js")
    somewhere = [file for file in files if manifests.tree.named(posixpath.basename(file))]
    paths = (posixpath.join(folder, file) for folder in folders for file in somewhere)
    return any(manifests.tree.is_file(path) for path in paths)


def task_files(name: str) -> list[str]:
    """The scripts that mise would run as this task."""
    stem = name.replace(":", "/")
    return [
        f"{folder}/{stem}{end}" for folder in _MISE_FOLDERS for end in ("", ".sh", ".py", ".js", ".ts", "/_default")
    ]


def _selected(manifests: Manifests, selector: Word, folders: list[str]) -> list[str]:
    """The manifests that a filter selects. All of them, for one that is a pattern or a query."""
    text = selector.text
    if not is_name(text.removeprefix("./").rstrip("/")):
        return list(manifests.packages)
    as_folder = (manifests.tree.resolve(posixpath.join(folder, text)) for folder in folders)
    starts = tuple(f"{folder}/" for folder in as_folder if folder)
    return [
        path for path, name in manifests.packages.items() if path.startswith(starts) or text in _aliases(path, name)
    ]


def _aliases(path: str, name: str | None) -> tuple[str, ...]:
    """pnpm also finds a package by its name without the scope."""
    return (name, name.rpartition("/")[2]) if name else (_folder_name(path),)


def _no_package(manifests: Manifests, use: CallSite, selector: Word) -> UnresolvedName | None:
    if not is_name(selector.text.removeprefix("./").rstrip("/")):
        return None
    known = tuple(filter(None, manifests.packages.values()))
    unread = any(name is None and not is_test_data(path) for path, name in manifests.packages.items())
    evidence, is_sure = "no package.json has that name or folder", len(known) > 1 and not unread
    return UnresolvedName(use, selector, "package", (), evidence, is_sure, known)


def _look_up_module(tree: Tree, use: CallSite) -> UnresolvedName | None:
    word = use.call.word
    if word is None or not all(part.isidentifier() for part in word.text.split(".")):
        return None
    top, path = word.text.partition(".")[0], word.text.replace(".", "/")
    folders = _start_folders(tree, use)
    if not folders or top in sys.stdlib_module_names or top in _USUAL_TOOLS or _is_anywhere(tree, path):
        return None
    projects = [posixpath.dirname(file) for name in _PROJECT_FILES[:2] for file in tree.named(name)]
    roots = dict.fromkeys(posixpath.join(folder, layout) for folder in (*folders, *projects) for layout in ("", "src"))
    stems = [posixpath.join(root, path) for root in roots]
    if any(tree.is_folder(stem) for stem in stems) or _is_required(tree, top):
        return None
    places = tuple(stem + ending for stem in stems for ending in (".py", "/__main__.py"))
    for root in roots:
        if package := _own_package(tree, root, word.text):
            return UnresolvedName(use, word, "module", places, f"{package} has no such module", True)
    return UnresolvedName(use, word, "module", places, "", False)


def _is_anywhere(tree: Tree, path: str) -> bool:
    """Any folder may be on the module path."""
    files = [*(path + ending for ending in _ENDINGS), f"{path}/__main__.py"]
    return any(f"/{real}".endswith(f"/{file}") for file in files for real in tree.named(posixpath.basename(file)))


def _own_package(tree: Tree, root: str, name: str) -> str | None:
    """The innermost folder on the way that holds Python files. A bare namespace is shared with other projects."""
    folder = name.replace(".", "/")
    while folder := posixpath.dirname(folder):
        package = posixpath.join(root, folder)
        if any(file.endswith(".py") and "/" not in file for _, file in tree.files_under(package)):
            return package
    return None


def _is_required(tree: Tree, top: str) -> bool:
    """Whether the name is that of a dependency, which a folder of the same name does not make the project's own."""
    name = re.escape(top).replace("_", "[_-]")
    requirement = re.compile(rf"""(?:^[ \t]*+["']?|[\[,] ?["']){name}(?:[<>=~!]=|[<>])""", re.M | re.I)
    try:
        return any(requirement.search(tree.document(file).text) for file in _PROJECT_FILES if tree.is_file(file))
    except Unreadable:
        return True
