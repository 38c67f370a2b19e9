"""What a word's shape says about whether it is a path."""

import re

from identify.extensions import EXTENSIONS

from driftgate.core.lazy import regex

MAX_PATH_LENGTH = 400

_MODELS = ("example", "sample", "template", "tmpl", "tpl", "dist")  # committed, to be copied
_MORE_EXTENSIONS = (
    *_MODELS,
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
_SOURCE_FILE = regex(r"\.(?:py|[jt]sx?|go|rs|rb|java|kt|swift|cs|c|cc|cpp|h|php|exs?|vue|svelte|dart|zig|sh)$")
_PATH = regex(r"[\w./*<{\[$][\w./*?<>{}\[\]()$@+~%,!\u2026-]*")
_PLACE_IN_FILE = regex(r"(?<=[\w\]])(?:::?[\w.\[(<-].*|#.*|\(\d+(?:,\d+)?\))$")
_HOST = regex(r"(?:[\w-]+\.)+(?:com|org|net|io|dev|ai|app|co|edu|gov|in|me|cloud)/|localhost/")
_CALL = regex(r"(?<![/(])\(|\)(?![/.])")  # `app/(shop)/page.tsx` is a path, and `load(a.json)` is not
_BLANK = regex(r"<|\$|%|\.\.\.|\u2026|\{[^,]*\}|\[")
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


def path_in(word: str) -> str | None:
    """The start of a word that could be a relative path: `a/b.py` of `a/b.py:12` or `a/b.py::test_c`."""
    if len(word) > MAX_PATH_LENGTH or "//" in word or _HOST.match(word):
        return None
    written = _PLACE_IN_FILE.sub("", word)
    path = normal(written)
    if "/" not in written and "/" in path and not (has_file_name(path) or path[0] == "."):
        return None  # a PHP namespace
    if "," in re.sub(r"\{[^{}]*\}", "", path):
        return None
    if not _PATH.fullmatch(path) or _CALL.search(path) or not re.search(r"\w", path):
        return None
    return written if "/" in path.removeprefix("/") or has_file_name(path) else None  # `/review` is a command


def normal(written: str) -> str:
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


def is_source_file(path: str) -> bool:
    return _SOURCE_FILE.search(path) is not None


def is_glob(path: str) -> bool:
    return "*" in path or "?" in path or re.search(r"\{[^{}]*,", path) is not None


def before_blank(path: str) -> str:
    """The folders before the first part that the reader is to fill in, or the whole path if there is none."""
    blank = _BLANK.search(path)
    return path[: path.rfind("/", 0, blank.start()) + 1] if blank else path


def before_wildcard(path: str) -> str:
    wildcard = re.search(r"[*?{]", path)
    return path[: path.rfind("/", 0, wildcard.start()) + 1] if wildcard else path


def looks_made_up(path: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", path.rpartition(".")[0] or path).replace("/", " ")
    shouted_part = re.search(r"[a-z][_-][A-Z]{2,}|[A-Z]{2,}[_-][a-z]", path)
    shouted_code = is_source_file(path) and re.search(r"(?:^|/)[A-Z]{2,}_[A-Z_]+\.\w+$", path)
    return bool(shouted_part or shouted_code or _MADE_UP.search(words.lower()))


def is_model(path: str) -> bool:
    return path.rpartition(".")[2] in _MODELS


def is_output(path: str) -> bool:
    return _OUTPUT.search(path) is not None and not is_model(path)
