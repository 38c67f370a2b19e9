"""Looks for a name wherever a reader would."""

import posixpath
import re
from itertools import islice

from driftgate.agents.walk import folders_down_to
from driftgate.checks.refs.commands.call import is_name
from driftgate.checks.refs.commands.manifests import Manifests
from driftgate.checks.refs.commands.uses import Miss, Use
from driftgate.checks.refs.cues import setting_of
from driftgate.core.lazy import regex
from driftgate.core.wording import listing
from driftgate.formats.shell import Word
from driftgate.formats.tasks.model import FILE_NAMES
from driftgate.repo.authored import is_test_data
from driftgate.repo.tree import Tree

_NOUNS = {"node": "script", "make": "target", "just": "recipe", "task": "task", "tox": "environment", "nox": "session"}
_MAKEFILE_SOURCES = ("CMakeLists.txt", "Makefile.am", "Makefile.in", "Makefile.PL", "configure", "configure.ac")
_USUAL_SCRIPT = regex(r".*:.*|(?:build|test|lint|dev|start|format|type-?check|check|clean|e2e)(?:-.*)?")
_OTHER_LANGUAGE = regex(r"\b(?:(?:go|cargo|dotnet|swift|mix) (?:build|test)|pytest|mvn|gradlew?|rspec)\b")
_PYTHON_FACTOR = regex(r"(?:py|pypy|cpython|python|jython|graalpy)?[\d.]*t?|ALL")
_MAX_SUGGESTED = 500  # names that a misspelled one is compared with
_MAX_OTHERS = 8  # manifests below the file's folder whose history is worth asking for


def start_folders(tree: Tree, use: Use) -> list[str]:
    """The folders that the command may be run in. Empty where a `cd` or an option leads out of sight."""

    def reached(step: str) -> list[str]:
        paths = (tree.follow(posixpath.join(base, step, use.call.folder)) for base in use.source.folders)
        return [path for path in paths if path is not None and path in tree.folders]

    steps = use.folders
    if not any(map(reached, steps[:2])):  # the two readings of the latest `cd`
        return []
    return list(dict.fromkeys(folder for step in steps for folder in reached(step)))


def look_up(manifests: Manifests, use: Use) -> Miss | None:
    call = use.call
    folders = start_folders(manifests.tree, use)
    if not folders:
        return None
    selected = []
    for selector in call.packages:
        packages = _selected(manifests, selector, folders)
        if not packages:
            return _no_package(manifests, use, selector)
        selected += packages
    if call.word is None or not is_name(call.word.text) or _needs_no_entry(manifests, use, call.word.text, folders):
        return None
    places = selected or _places(manifests, use, folders)
    others = [] if selected or call.file else _others(manifests, use, call.word, folders)
    names = _spellings(call.tool, call.word.text)
    if any(manifests.may_have(call.tool, path, name) for path in places for name in names):
        return None
    if any(manifests.declares(call.tool, path, name) for path in others for name in names):
        return None
    present = [path for path in (*places, *others) if manifests.parts(call.tool, path)]
    return _miss(manifests, use, call.word, [*places, *(others if len(others) <= _MAX_OTHERS else ())], present)


def _miss(manifests: Manifests, use: Use, word: Word, places: list[str], present: list[str]) -> Miss | None:
    call, noun = use.call, _NOUNS[use.call.tool]
    if call.or_program and word.text in manifests.programs:
        return None
    strong = "/" not in word.text and (not call.or_program or _USUAL_SCRIPT.fullmatch(word.text) is not None)
    strong = strong and not any(manifests.is_open(call.tool, path) for path in present)
    present = list(dict.fromkeys(present))
    if present:
        evidence = f"{listing(present, 3)} {'has' if len(present) == 1 else 'have'} no such {noun}"
    else:
        evidence = "there is no package.json for it to run from" if call.tool == "node" else ""
        # Guidance that is meant for any project shows each language's command.
        strong = strong and call.tool == "node" and not _OTHER_LANGUAGE.search(setting_of(use.site(word)))
    parts = manifests.parts(call.tool, present[0]) if present else []
    known = tuple(islice((part.prefix + name for part in parts for name in part.tasks.bodies), _MAX_SUGGESTED))
    return Miss(use, word, noun, tuple(dict.fromkeys(places)), evidence, strong, known)


def _places(manifests: Manifests, use: Use, folders: list[str]) -> list[str]:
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


def _others(manifests: Manifests, use: Use, word: Word, folders: list[str]) -> list[str]:
    """Manifests below the file's folder, and those of any folder or package that the text names."""
    paths = [path for path in manifests.paths(use.call.tool) if not is_test_data(path)]
    if use.call.everywhere or (use.program == "yarn" and ":" in word.text):
        return paths  # yarn finds a script with a colon in any workspace
    if use.call.folder or "" not in use.folders:
        return []
    below = ([path for path in paths if path.startswith(folder + "/" * bool(folder))] for folder in folders)
    named = set(re.findall(r"[\w.-]*\w", setting_of(use.site(word)).lower()))
    return [*next(filter(None, below), []), *(path for path in paths if _folder_name(path).lower() in named)]


def _folder_name(path: str) -> str:
    return posixpath.basename(posixpath.dirname(path))


def _spellings(tool: str, name: str) -> list[str]:
    """The name, and the name without the Python version that the tool lets one add."""
    if tool == "tox":
        return [name, "-".join(factor for factor in name.split("-") if not _PYTHON_FACTOR.fullmatch(factor))]
    return [name, re.sub(r"-(?:pypy-?)?\d.*", "", name)] if tool == "nox" else [name]


def _needs_no_entry(manifests: Manifests, use: Use, name: str, folders: list[str]) -> bool:
    call = use.call
    files: tuple[str, ...] = ()
    if call.tool == "tox":
        return not _spellings("tox", name)[1]
    if call.tool == "make":
        files = (name, *(name + ending for ending in (".c", ".cc", ".cpp", ".sh")), *_MAKEFILE_SOURCES)
    elif call.tool == "node" and name == "start":
        files = ("server.js",)
    elif call.tool == "node" and (name == "env" or (call.or_program and re.search(r"[./]", name))):
        return True
    elif call.or_program and use.program == "bun":
        files = (f"{name}.ts", f"{name}.js", f"{name}/index.ts", f"{name}/index.js")
    somewhere = [file for file in files if manifests.tree.named(posixpath.basename(file))]
    paths = (posixpath.join(folder, file) for folder in folders for file in somewhere)
    return any(manifests.tree.is_file(path) for path in paths)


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


def _no_package(manifests: Manifests, use: Use, selector: Word) -> Miss | None:
    if not is_name(selector.text.removeprefix("./").rstrip("/")):
        return None
    known = tuple(filter(None, manifests.packages.values()))
    unread = any(name is None and not is_test_data(path) for path, name in manifests.packages.items())
    strong = len(known) > 1 and not unread
    return Miss(use, selector, "package", (), "no package.json has that name or folder", strong, known)
