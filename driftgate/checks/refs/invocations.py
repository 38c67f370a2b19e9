"""The shell commands that a document shows, in code blocks and code spans."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.refs.shapes import MAX_PATH_LENGTH
from driftgate.core.lazy import memoized, regex
from driftgate.formats import shell
from driftgate.formats.diagram import diagram
from driftgate.formats.document import Document
from driftgate.formats.passages import Passage, passages
from driftgate.formats.shell import Word

_SHELLS = ("bash", "sh", "shell", "zsh", "fish", "console", "terminal", "shell-session", "powershell", "pwsh", "ps1")
_UNTAGGED = ("", "text", "txt", "plain", "plaintext", "cmd", "bat")
_WRAPPERS = (
    *("sudo", "time", "env", "nohup", "exec", "npx", "bunx", "uvx", "xvfb-run", "cross-env", "corepack"),
    *(f"{tool} run" for tool in ("uv", "poetry", "pdm", "pipenv", "hatch", "rye", "pixi")),
    *(f"{tool} exec" for tool in ("pnpm", "yarn", "npm", "bundle", "mise")),
)
_TAKES_A_VALUE = regex(r"--(?:with|group|extra|python|package|env-file|project|directory|from|only-group)$|-p$")


class Invocation(NamedTuple):
    passage: Passage
    words: list[Word]  # without wrappers such as `sudo` and `uv run`
    outputs: list[Word]
    # Where earlier `cd`s of the block may have led, latest first; "" is where the block starts. A block often
    # lists commands that are each run from the start, so all of these count. None if a `cd` cannot be followed.
    folders: tuple[str, ...] | None


@memoized
def invocations(document: Document) -> list[Invocation]:
    found: list[Invocation] = []
    for passage in passages(document):
        if passage.kind != "code":
            for span in passage.spans:
                found += _follow(passage, span.text, span.start) if " " in span.text else ()
        elif passage.language in _SHELLS + _UNTAGGED and not diagram(code := passage.words(document)):
            found += _follow(passage, code, passage.start)
    return found


def _follow(passage: Passage, text: str, offset: int) -> Iterator[Invocation]:
    visited: tuple[str, ...] | None = ("",)
    chained = False  # an `&&` ties the command to the `cd` before it
    for words, outputs, ended_by in shell.commands(text, offset):
        words, moved = _unwrapped(words)
        folders = visited[:2] if visited and chained else visited
        if words:
            yield Invocation(passage, words, outputs, None if moved else folders)
        if words and words[0].text in ("cd", "pushd"):
            visited, chained = _entered(visited, words[1].text if words[1:] else "~"), True
        chained = chained and ended_by == "&&"


def _entered(visited: tuple[str, ...] | None, folder: str) -> tuple[str, ...] | None:
    if visited is None or len(folder) > MAX_PATH_LENGTH or not re.fullmatch(r"[\w.@][\w./@-]*", folder):
        return None
    latest = visited[0] if len(visited[0]) <= MAX_PATH_LENGTH else ""
    onward, afresh = (posixpath.normpath(posixpath.join(start, folder)) for start in (latest, ""))
    return ("" if onward == "." else onward, "" if afresh == "." else afresh, *visited[:8])


def _unwrapped(words: list[Word]) -> tuple[list[Word], bool]:
    """The command inside any wrappers, and whether one of them runs it in another folder."""
    moved, index = False, 0
    while index < len(words):
        pair = " ".join(word.text for word in words[index : index + 2])
        if pair not in _WRAPPERS and words[index].text not in _WRAPPERS:
            break
        index += 2 if pair in _WRAPPERS and " " in pair else 1
        while index < len(words) and (words[index].text.startswith("-") or "=" in words[index].text):
            moved = moved or words[index].text.startswith(("--directory", "--project", "--package", "--filter"))
            index += 2 if _TAKES_A_VALUE.match(words[index].text) else 1
    return words[index:], moved
