"""Text less its comments, and the scripts that a step runs."""

import posixpath
import re
from collections.abc import Iterator

from driftgate.core.config import PRE_COMMIT_CONFIG
from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import comments
from driftgate.formats.data import data_format
from driftgate.formats.document import Document
from driftgate.formats.markdown import is_markdown
from driftgate.formats.shell import commands
from driftgate.formats.tasks.model import FILE_NAMES
from driftgate.formats.xmlfile import is_xml
from driftgate.repo.tree import Tree

_INTERPRETERS = ("bash", "sh", "zsh", "pwsh", "powershell", "python", "python3", "node", "source", ".")
_TASK_FILES = {
    **{runner: FILE_NAMES[runner] for runner in ("make", "just", "task", "nox")},
    "tox": ("tox.ini", "tox.toml", "pyproject.toml"),
    "pre-commit": (PRE_COMMIT_CONFIG,),
    **dict.fromkeys(("hatch", "poe", "pdm"), ("pyproject.toml",)),
    **dict.fromkeys(("npm", "pnpm", "yarn"), ("package.json",)),
}
_COMMENT_LINE = regex(r"^[ \t]*+#.*", re.MULTILINE)


@memoized
def code_of(document: Document) -> str:
    """The text with its comments blanked, so offsets still hold."""
    markup = is_markdown(document.path) or is_xml(document.path) or document.path.endswith(".html")
    text = _blanked(Document("markup.xml", document.text.encode()) if markup else document)
    if data_format(document.path) == "yaml":  # a script in a block has comments of its own
        return _COMMENT_LINE.sub(lambda match: " " * len(match[0]), text)
    return text


def shell_code(script: str) -> str:
    return _blanked(Document("step.sh", script.replace("\0", " ").encode("utf-8", "replace")))


def on_one_line(code: str) -> str:
    """Joins continued lines, and keeps offsets."""
    return code.replace("\\\n", "  ")


def scripts_run(tree: Tree, code: str, folder: str) -> Iterator[str]:
    """The repository's files that a shell script runs."""
    for command in commands(code):
        words = [word.text for word in command.words if not word.text.startswith("-")]
        for word in words[1:2] if words and words[0] in _INTERPRETERS else words[:1]:
            if ("/" in word or word != words[0]) and (path := tree.real_file(posixpath.join(folder, word))):
                yield path


def task_files(tree: Tree, code: str, folder: str) -> Iterator[str]:
    """The files of the task runners that a shell script names."""
    for word in dict.fromkeys(code.split()):
        yield from filter(tree.is_file, (posixpath.join(folder, name) for name in _TASK_FILES.get(word, ())))


def _blanked(document: Document) -> str:
    pieces, done = [], 0
    for start, end in comments(document):
        pieces += [document.text[done:start], re.sub(r"[^\n]", " ", document.text[start:end])]
        done = end
    return "".join([*pieces, document.text[done:]])
