"""The linters that parity is judged for, and where a tree configures them."""

import posixpath
import re
from typing import NamedTuple

from driftgate.core.finding import Place
from driftgate.inputs import Repo
from driftgate.repo.cspell import CSPELL_NAMES


class Linter(NamedTuple):
    name: str
    runs: str  # a pattern for the command, action or hook that runs it
    files: tuple[str, ...]  # of which it reads one
    table: str = ""  # its table in pyproject.toml
    editor_rules: str = ""  # a pattern for the VS Code settings that hold rules


def _names(stem: str, suffixes: str) -> tuple[str, ...]:
    return tuple(f"{stem}.{suffix}" for suffix in suffixes.split())


CSPELL = Linter("cspell", "cspell", (*CSPELL_NAMES, *_names("cspell.config", "js cjs mjs toml")))
LINTERS = (
    CSPELL,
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


def configs(repo: Repo, linter: Linter, folder: str = "") -> list[Place]:
    """The linter's configs in one folder. Links to one file count once."""
    paths = (repo.tree.real_file(posixpath.join(folder, name)) for name in linter.files)
    places = [Place(path) for path in dict.fromkeys(paths) if path and repo.owns(path)]
    project = posixpath.join(folder, "pyproject.toml")
    if linter.table and repo.tree.is_file(project) and repo.owns(project):
        document = repo.tree.document(project)
        if table := re.search(rf"^\[\[?{re.escape(linter.table)}[.\]]", document.text, re.MULTILINE):
            places.append(document.place(table.start()))
    return places
