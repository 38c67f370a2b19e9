"""Where each known linter is configured, and the checks that its rules and its word list have one home."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, Related, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import listing
from driftgate.formats.data import parse_data
from driftgate.formats.node import Node
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.authored import is_test_data
from driftgate.repo.cspell import CSPELL_NAMES, CSpell

_CONFIG_ID = "linters.config"
_WORDS_ID = "linters.words"
_SETTINGS_FILE = regex(
    r"\.vscode/settings\.json|(?:\.\w+/)?[^/]*\.code-workspace|\.devcontainer\.json"
    r"|\.devcontainer/(?:[^/]+/)?devcontainer\.json"
)
_WORD_LISTS = ("cspell.words", "cspell.userwords", "cspell.ignorewords")


class Linter(NamedTuple):
    name: str
    runs: str  # a pattern for the command, action or hook that runs it
    files: tuple[str, ...]  # of which it reads one
    table: str = ""  # its table in pyproject.toml
    editor_rules: str = ""  # a pattern for the VS Code settings that hold rules


def _names(stem: str, suffixes: str) -> tuple[str, ...]:
    return tuple(f"{stem}.{suffix}" for suffix in suffixes.split())


_CSPELL = Linter("cspell", "cspell", (*CSPELL_NAMES, *_names("cspell.config", "js cjs mjs toml")))
LINTERS = (
    _CSPELL,
    Linter(
        "markdownlint",
        "markdown-?lint|markdown-cli",
        (*_names(".markdownlint-cli2", "jsonc yaml cjs mjs"), *_names(".markdownlint", "jsonc json yaml yml cjs mjs")),
        editor_rules=r"markdownlint\.config",
    ),
    Linter(
        "ruff",
        "ruff",
        (".ruff.toml", "ruff.toml"),
        "tool.ruff",
        r"ruff\.(?:lineLength|lint\.(?:select|extendSelect|ignore))",
    ),
    Linter(
        "pyright",
        "(?:based)?pyright",
        ("pyrightconfig.json",),
        "tool.pyright",
        r"python\.analysis\.diagnosticSeverityOverrides",
    ),
    Linter("mypy", "d?mypy", ("mypy.ini", ".mypy.ini"), "tool.mypy"),
    Linter("csharpier", "csharpier", (".csharpierrc", *_names(".csharpierrc", "json yaml"))),
    Linter("editorconfig-checker", "editorconfig-checker|ec", (".editorconfig-checker.json", ".ecrc")),
    Linter("actionlint", "actionlint", _names(".github/actionlint", "yaml yml")),
    Linter("yamllint", "yamllint", (".yamllint", *_names(".yamllint", "yaml yml"))),
    Linter("hadolint", "hadolint", _names(".hadolint", "yaml yml")),
    Linter("shellcheck", "shellcheck", (".shellcheckrc", "shellcheckrc")),
    Linter("golangci-lint", "golangci", _names(".golangci", "yml yaml toml json")),
    Linter("eslint", "eslint|next lint", _names("eslint.config", "js mjs cjs ts mts cts")),
)


class _EditorSetting(NamedTuple):
    key: str
    node: Node
    place: Place


@check(
    "linters.config",
    level="drift",
    reads=Files("*"),
    house_style=True,
    unless=NOT_SET_UP,
    bad={"pyproject.toml": "[tool.ruff]\nline-length = 120\n", "ruff.toml": "line-length = 100\n"},
    good={"ruff.toml": None},
)
def config(repo: Repo) -> Iterator[Finding]:
    """A linter's rules are written in more than one place.

    One of two configs is ignored, and rules in the editor's settings never reach CI.

    Applies: Linters configured at the root or in VS Code's settings, once the config or a hub asks for it.
    """
    settings, broken = _editor_settings(repo)
    errors = {error.path: error for error in broken}
    judged = False
    for linter in LINTERS:
        try:
            places = configs(repo, linter)
            in_editor = [setting for setting in settings if _holds_rules(linter, setting)]
            judged = judged or bool(places or in_editor)
            yield from _rivals(repo, linter, places)
            yield from (_editor_only(linter, setting, places) for setting in in_editor)
        except Unreadable as error:
            errors[error.path] = error
    yield from (unreadable(_CONFIG_ID, error) for error in errors.values())
    if not judged and not errors:
        raise NotApplicable("no known linter is configured")


def _holds_rules(linter: Linter, setting: _EditorSetting) -> bool:
    only_points = [key for key, _ in setting.node.items()] == ["extends"]
    return bool(re.fullmatch(linter.editor_rules, setting.key) and setting.node.value) and not only_points


def _rivals(repo: Repo, linter: Linter, places: list[Place]) -> Iterator[Finding]:
    paths = [place.path for place in places if place.path]
    for place in places[1:]:
        if place.path and not _joined(repo, paths[0], place.path):
            yield found(
                _CONFIG_ID,
                place,
                linter.name,
                f"{linter.name} is configured both here and in {paths[0]}",
                remedy="merge the two, and keep one",
                related=[Related(paths[0], None, "the other config")],
            )


def _joined(repo: Repo, first: str, second: str) -> bool:
    """One extends or imports the other, or the two hold different things."""
    text = repo.tree.document(first).text
    if "-cli2." in first and "-cli2." not in second and not re.search(r"\bconfig\"?\s*+:", text):
        return True  # markdownlint-cli2 takes its options from one file and its rules from the other
    return second in text or first in repo.tree.document(second).text


def _editor_only(linter: Linter, setting: _EditorSetting, places: list[Place]) -> Finding:
    home = places[0].path if places else linter.files[0]
    return found(
        _CONFIG_ID,
        setting.place,
        setting.key,
        f"`{setting.key}` gives {linter.name} rules that the command line and CI do not read",
        remedy=f"move them to {home}, and remove the setting",
    )


@check(
    "linters.words",
    level="drift",
    reads=Files("*"),
    house_style=True,
    bad={".vscode/settings.json": '{"cSpell.words": ["acme"]}\n'},
    good={".vscode/settings.json": None, "cspell.json": '{"words": ["acme"]}\n'},
)
def words(repo: Repo) -> Iterator[Finding]:
    """The editor's settings hold a cspell word list.

    The editor then accepts words that CI rejects.

    Applies: VS Code's folder, workspace and dev container settings, once the config or a hub asks for it.
    """
    settings, broken = _editor_settings(repo)
    yield from (unreadable(_WORDS_ID, error) for error in broken)
    shared = [place.path for folder in ("", ".config", ".vscode") for place in configs(repo, _CSPELL, folder)]
    lists = [setting for setting in settings if setting.key.lower() in _WORD_LISTS and setting.node.elements()]
    if not shared and not lists and not broken:
        raise NotApplicable("cspell is not configured")
    for setting in lists:
        known = CSpell(repo.tree).words("")
        words = [word.text for word in setting.node.elements()]
        extra = [word for word in words if not any(word.lower() in accepted for accepted in known)]
        home = shared[0] if shared else "a cspell.json"
        yield found(
            _WORDS_ID,
            setting.place,
            setting.key,
            f"`{setting.key}` is a word list that the editor reads, and the command line and CI do not",
            evidence=f"only here: {listing(extra)}" if extra else f"{home} has every one of its words",
            remedy=f"move the words to {home}, and remove the setting" if extra else "remove the setting",
        )


def configs(repo: Repo, linter: Linter, folder: str = "") -> list[Place]:
    """The linter's configs in one folder. Links to one file count once."""
    paths = (repo.tree.real_file(posixpath.join(folder, name)) for name in linter.files)
    places = [Place(path) for path in dict.fromkeys(paths) if path and repo.owns(path)]
    project = posixpath.join(folder, "pyproject.toml")
    if linter.table and repo.tree.is_file(project) and repo.owns(project):
        document = repo.tree.document(project)
        if table := re.search(rf"^[ \t]*+\[\[? *+{re.escape(linter.table)} *+[.\]]", document.text, re.MULTILINE):
            places.append(document.place(table.start()))
    return places


@memoized
def _editor_settings(repo: Repo) -> tuple[list[_EditorSetting], list[Unreadable]]:
    """The VS Code settings that the repository carries, and why any file of them cannot be read."""
    settings: list[_EditorSetting] = []
    errors = []
    for path in filter(_SETTINGS_FILE.fullmatch, repo.tree.files):
        if repo.owns(path) and not is_test_data(path):
            try:
                settings += _settings_in(repo, path)
            except Unreadable as error:
                errors.append(error)
    return settings, errors


def _settings_in(repo: Repo, path: str) -> Iterator[_EditorSetting]:
    document = repo.tree.document(path)
    if not document.text.strip():
        return
    root = parse_data(document)
    nested = [root.get("settings"), root.get("customizations", "vscode", "settings")]
    for block in [root] if path.endswith("/settings.json") else filter(None, nested):
        for key, node in block.items():
            yield _EditorSetting(key, node, document.place(node.key_start or node.start))
