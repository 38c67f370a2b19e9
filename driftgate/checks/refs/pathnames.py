"""What a word's shape says about whether it is a path, and how a reader would look that path up."""

import posixpath
import re
from collections.abc import Collection
from functools import cached_property, lru_cache

from identify.extensions import EXTENSIONS

from driftgate.core.lazy import memoized, regex
from driftgate.formats.globs import across_folders, compile_glob, expand_braces
from driftgate.inputs import Repo
from driftgate.project.past import gone_paths
from driftgate.repo.pathindex import PathIndex
from driftgate.repo.tree import SYMLINK, Tree, folded

MAX_PATH_LENGTH = 400

_TEMPLATE_EXTENSIONS = ("example", "sample", "template", "tmpl", "tpl", "dist")  # committed, to be copied
_MORE_EXTENSIONS = (
    *_TEMPLATE_EXTENSIONS,
    "mdc",
    "jsonc",
    "json5",
    "lock",
    "env",
    "local",
    "j2",
    "hcl",
    "prisma",
    "slnx",
    "xcworkspace",
    "xcodeproj",
)
_SUFFIX_WORDS = ("test", "spec", "d", "stories", "min", "config", "module")  # `.test.ts` is a way of naming files
_FILE_NAMES = regex(r"(?:Make|Docker|Container|Just|just|Gem|Rake|Proc|Jenkins|Vagrant|Pip|Brew)file|CODEOWNERS")
_CODE_FILE = regex(r"\.(?:py|[jt]sx?|go|rs|rb|java|kt|swift|cs|c|cc|cpp|h|php|exs?|vue|svelte|dart|zig|sh)$")
_PATH = regex(r"[\w./*<{\[$][\w./*?<>{}\[\]()$@+~%,!\u2026-]*")
_PLACE_IN_FILE = regex(r"(?<=[\w\]])(?:::?[\w.\[(<-].*|#.*|\(\d+(?:,\d+)?\))$")
_HOST = regex(r"(?:[\w-]+\.)+(?:com|org|net|io|dev|ai|app|co|edu|gov|in|me|cloud)/|localhost/")
_CALL = regex(r"(?<![/(])\(|\)(?![/.])")  # `app/(shop)/page.tsx` is a path, and `load(a.json)` is not
_PLACEHOLDER = regex(r"<|\$|%|\.\.\.|\u2026|\{[^,]*\}|\[")
_MADE_UP = regex(
    r"(?<![a-z])(?:foo|bar|baz|qux|my(?!py|sql)[a-z]*|your|some|other|example|sample|dummy|specific|new|x+|y+|xyz|abc|nnn*|n|todo"
    r"|\w*name|something|whatever|feature|yyyy\w*|slug|placeholder|here|path"
    r"|file|script|module|dir|folder)(?![a-z])"
)
# Where tools put what they make. A repository often leaves these to a global ignore file.
_OUTPUT = regex(
    r"(?:^|/)(?:node_modules|\.?venv|\.git|dist|build|_build|out|target|obj|coverage|htmlcov|\.?tmp|temp|logs?|\.?cache"
    r"|\.next|\.nuxt|\.tox|__pycache__|_?_?generated_?_?|gen|vendor|Pods|DerivedData|\.env(?:\.\w+)*"
    r"|[^/]*\.local(?:\.\w+)?|[^/]*\.(?:log|db|sqlite3?|pem|key|exe|dll|so|jar|zip|whl|pid))(?:/|$)"
)

_COMPILED_FROM = {"js": ("ts", "tsx", "jsx"), "mjs": ("mts",), "cjs": ("cts",), "css": ("scss", "less")}
_TEMPLATE_MARK = regex(r"[._-](?:example|sample|template|tmpl|tpl|dist|default|in|j2|jinja2?)(?=\.|$)")


def path_in(word: str) -> str | None:
    """The start of a word that could be a relative path: `a/b.py` of `a/b.py:12` or `a/b.py::test_c`."""
    if len(word) > MAX_PATH_LENGTH or "//" in word or _HOST.match(word):
        return None
    written = _PLACE_IN_FILE.sub("", word)
    path = normalized(written)
    if "/" not in written and "/" in path and not (has_file_name(path) or path[0] == "."):
        return None  # a PHP namespace
    if "," in re.sub(r"\{[^{}]*\}", "", path):
        return None
    if not _PATH.fullmatch(path) or _CALL.search(path) or not re.search(r"\w", path):
        return None
    return written if "/" in path.removeprefix("/") or has_file_name(path) else None  # `/review` is a command


def normalized(written: str) -> str:
    """With Markdown's escapes undone, and Windows separators turned round."""
    return re.sub(r"\\(?=[_*])", "", written).replace("\\", "/") if "\\" in written else written


def has_file_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    stem, dot, extension = name.rpartition(".")
    if not dot:
        return _FILE_NAMES.fullmatch(name) is not None
    if not stem:
        return len(extension) > 2 and extension not in EXTENSIONS  # `.nvmrc`, and not the suffix `.py`
    if stem.startswith(".") and stem[1:] in _SUFFIX_WORDS:
        return False
    return extension in EXTENSIONS or extension in _MORE_EXTENSIONS or _FILE_NAMES.fullmatch(extension) is not None


def is_code_file(path: str) -> bool:
    return _CODE_FILE.search(path) is not None


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or re.search(r"\{[^{}]*,", path) is not None


def before_placeholder(path: str) -> str:
    """The folders before the first part that the reader is to fill in, or the whole path if there is none."""
    placeholder = _PLACEHOLDER.search(path)
    return path[: path.rfind("/", 0, placeholder.start()) + 1] if placeholder else path


def before_wildcard(path: str) -> str:
    wildcard = re.search(r"[*?{]", path)
    return path[: path.rfind("/", 0, wildcard.start()) + 1] if wildcard else path


def looks_made_up(path: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path.rpartition(".")[0] or path).replace("/", " ")
    shouted_part = re.search(r"[a-z][_-][A-Z]{2,}|[A-Z]{2,}[_-][a-z]", path)
    shouted_code = is_code_file(path) and re.search(r"(?:^|/)[A-Z]{2,}_[A-Z_]+\.\w+$", path)
    return bool(shouted_part or shouted_code or _MADE_UP.search(words.lower()))


def is_template_file(path: str) -> bool:
    return path.rpartition(".")[2] in _TEMPLATE_EXTENSIONS


def is_build_output(path: str) -> bool:
    return _OUTPUT.search(path) is not None and not is_template_file(path)


@lru_cache(maxsize=4096)
def joined(folder: str, path: str) -> str:
    path = posixpath.normpath(posixpath.join(folder, path.lstrip("/")))
    return "" if path == "." else path


def tail_of(path: str) -> str:
    """Less the `./` and `../` that it starts with, so that it can be looked for under any folder."""
    return re.sub(r"^(?:\.\./)+", "", joined("", path))


def matching(glob: str, paths: Collection[str], tree: Tree | None = None) -> list[str]:
    """The paths that a glob matches from any folder. Raises ValueError if its braces expand too far."""
    patterns = expand_braces(re.sub(r"^(?:\.{0,2}/)+", "", glob).rstrip("/"))
    if tree and (real := tree.resolve(start := before_wildcard(glob))):
        patterns += expand_braces(f"{real}/{glob.removeprefix(start)}".rstrip("/"))
    found = []
    for pattern in patterns:
        literal = max(re.split(r"\*+/?|\?|\[[^/]*\]", pattern), key=len)
        # Brackets may be a class, or part of a folder's name, as in routers.
        globs = [compile_glob("**/" + text) for text in {pattern, pattern.replace("[", "\\[")}]
        found += [path for path in paths if literal in path and any(compiled.fullmatch(path) for compiled in globs)]
    return sorted(found)


class PathFinder:
    """Looks a path up in one tree."""

    def __init__(self, repo: Repo) -> None:
        self.tree = repo.tree
        self._repo = repo
        self._gitignore = repo.gitignore

    @cached_property
    def index(self) -> PathIndex:
        return PathIndex(self.tree.entries)

    @cached_property
    def bracketed_names(self) -> set[str]:
        return {name for path in self.tree.entries if "[" in path for name in re.findall(r"\[[^/]*\]", path)}

    @cached_property
    def subfolders(self) -> dict[str, list[str]]:
        """For each folder, the names in it that a path can go on from: folders, links and submodules."""
        plain = {path for path, entry in self.tree.entries.items() if entry.regular}
        return {
            folder: [name for name in names if posixpath.join(folder, name) not in plain]
            for folder, names in self.index.children.items()
        }

    def has(self, path: str) -> bool:
        """It exists, or lies where this tree cannot see."""
        return path in self.tree.entries or self.tree.resolve(path) is not None or self.tree.opaque(path)

    def stands_for_a_file(self, path: str) -> bool:
        """A module named without its extension, a compiled file, or a local copy of a committed template."""
        folder, name = posixpath.split(self.tree.follow(path) or "")
        stem, _, extension = name.rpartition(".")
        if posixpath.join(folder, name) in self.index.paths:
            return True
        if any(
            posixpath.join(folder, f"{stem}.{source}") in self.index.paths
            for source in _COMPILED_FROM.get(extension, ())
        ):
            return path not in gone_paths(self._repo).paths  # one that was committed was the source itself
        siblings = self.index.children_like(folder, copy_name, name)
        if _module_name(name) and not has_file_name(name):
            siblings = siblings + self.index.children_like(folder, _module_name, _module_name(name))
        return any(sibling[:2] == name[:2] for sibling in siblings)

    def ignored(self, path: str) -> bool:
        """Git ignores it, or all that a folder there would hold."""
        real = self.tree.follow(path) or path
        return self._gitignore.ignores(real) or self._gitignore.ignores(f"{real}/any")

    def in_other_case(self, path: str) -> str | None:
        wanted = folded(self.tree.follow(path) or path)
        return next((found for found in self.index.named(posixpath.basename(wanted)) if folded(found) == wanted), None)

    def deepest_folder(self, path: str) -> str:
        """The longest start of a path that exists."""
        while path and not self.tree.is_folder(path):
            path = posixpath.dirname(path)
        return path

    def through_links(self, path: str) -> bool:
        """Whether the path's first part is a linked folder, anywhere in the tree, that leads on to the rest."""
        first, _, rest = path.partition("/")
        links = (link for link in self.tree.named(first) if self.tree.entries[link].mode == SYMLINK)
        return any(self.has(f"{link}/{rest}") for link in links)


def copy_name(template: str) -> str:
    return _TEMPLATE_MARK.sub("", template)


def _module_name(name: str) -> str:
    return name.partition(".")[0]


@memoized
def finder_of(repo: Repo) -> PathFinder:
    return PathFinder(repo)


def with_folders_between(index: PathIndex, path: str) -> list[str]:
    """`src/shop/tools` for `src/tools`: the paths with the same parts in the same order, and the fewest others."""
    *folders, name = path.split("/")
    pattern = re.compile(across_folders([*(re.escape(folder) + "/" for folder in folders), re.escape(name)]))
    fits = [found for found in index.named(name) if folders and pattern.fullmatch(found)]
    return [found for found in fits if found.count("/") == len(folders) + 1] or fits
