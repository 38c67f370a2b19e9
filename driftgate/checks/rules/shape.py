"""Which languages and parts a project has, by the names of its files. They decide what a general rule is about."""

import posixpath
from collections import Counter

from driftgate.agents.files import instruction_files
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo
from driftgate.repo.tree import Tree, is_within

# A language's own names, its file extensions, and the tools that serve it alone.
_LANGUAGES = {
    "python": "python py pyi black ruff isort flake8 pylint pep8 pep pytest django yapf autopep8",
    "javascript": "javascript js jsx mjs cjs typescript ts tsx node nodejs node.js react vue svelte prettier eslint "
    "biome oxfmt jest vitest",
    "go": "go golang gofmt",
    "rust": "rust rs rustfmt",
    "java": "java",
    "kotlin": "kotlin kt",
    "swift": "swift",
    "ruby": "ruby rb rubocop",
    "php": "php",
    "dart": "dart",
    "lua": "lua",
    "elixir": "elixir ex",
    "c": "c c++ cpp cc clang",
    "csharp": "c# cs csharp",
    "shell": "shell bash sh",
    "powershell": "powershell ps1",
    "sql": "sql",
    "css": "css scss",
    "html": "html",
    "xml": "xml",
    "json": "json",
    "yaml": "yaml yml",
    "toml": "toml",
    "markdown": "markdown md mdx",
    "make": "makefile makefiles",
}
LANGUAGE_OF = {word: language for language, names in _LANGUAGES.items() for word in names.split()}
DATA_LANGUAGES = frozenset(
    ("shell", "powershell", "sql", "css", "html", "xml", "json", "yaml", "toml", "markdown", "make")
)

MANIFESTS = {"package.json": "javascript", "pyproject.toml": "python", "Cargo.toml": "rust", "go.mod": "go"}
_EXTENSIONS = {"python": "py", "javascript": "js", "rust": "rs", "markdown": "md", "shell": "sh", "csharp": "cs"}
_MIN_MAIN_SHARE = 0.8


def part_names(tree: Tree) -> set[str]:
    return {folder.rpartition("/")[2].lower() for folder in tree.folders if folder.count("/") < 2}


def main_languages(repo: Repo, folder: str) -> frozenset[str]:
    """What a rule that names no language is about: the one that most code is in, or else all of them."""
    return _languages_under(repo, repo.tree, folder)[0]


def sample_file(repo: Repo, folder: str, language: str) -> str:
    """A file in the language, or the name that one would have."""
    invented = posixpath.join(folder, f"file.{_EXTENSIONS.get(language, language)}")
    return _languages_under(repo, repo.tree, folder)[1].get(language, invented)


def may_reshape(repo: Repo, path: str) -> bool:
    """Whether a file that comes or goes changes one of the answers above, for a folder that may have rules."""
    base, folder = repo.change.base, posixpath.dirname(path)
    if base is None or (path in base.entries and path in repo.tree.entries):
        return False
    if (folder in base.folders) != (folder in repo.tree.folders) and _parts_differ(repo, base):
        return True
    above = (governed for governed in _governed_folders(repo) if is_within(path, governed))
    return any(_languages_under(repo, base, each) != _languages_under(repo, repo.tree, each) for each in above)


@memoized
def _parts_differ(repo: Repo, base: Tree) -> bool:
    return part_names(base) != part_names(repo.tree)


@memoized
def _governed_folders(repo: Repo) -> set[str]:
    return {role.folder for file in instruction_files(repo.tree) for role in file.roles if role.kind != "skill"}


@memoized
def _languages_under(repo: Repo, tree: Tree, folder: str) -> tuple[frozenset[str], dict[str, str]]:
    """The main languages, and one file of each language."""
    counts: Counter[str] = Counter()
    samples: dict[str, str] = {}
    for path, _ in tree.files_under(folder):
        if language := LANGUAGE_OF.get(path.rpartition(".")[2]):
            counts[language] += 1
            if language not in samples or path.count("/") < samples[language].count("/"):
                samples[language] = path
    for name, language in MANIFESTS.items():
        counts[language] += tree.is_file(posixpath.join(folder, name))
    code = {name: count for name, count in (+counts).items() if name not in DATA_LANGUAGES}
    total = sum(code.values())
    return frozenset([name for name in code if code[name] >= _MIN_MAIN_SHARE * total] or code), samples
