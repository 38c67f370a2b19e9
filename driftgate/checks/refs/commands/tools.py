"""Command lines of make, just, task, tox, nox and `python -m`."""

import re
from collections.abc import Iterator

from driftgate.checks.refs.commands.call import Arguments, Call, is_name, split
from driftgate.checks.refs.commands.node import node_calls
from driftgate.checks.refs.invocations import Invocation
from driftgate.core.lazy import regex
from driftgate.formats.shell import Word

_PYTHON = regex(r"(?:.*/)?(?:python[\d.]*|py)(?:\.exe)?")
_ENGLISH = regex(
    r"a|an|the|it|its|is|are|be|to|of|in|on|for|with|and|or|not|no|that|this|these|them|you|your|we|sure|sense|any"
    r"|works|like|as|if|when|because|one|has|was|will|should|must|can|certain|changes|use"
)
# For each tool: the flags that give its folder and its manifest, and other flags that take a value.
_FLAGS = {
    "make": (("-C", "--directory"), ("-f", "--file", "--makefile"), ("-I", "-o", "-W")),
    "just": ((), ("-f", "--justfile"), ("-d", "--working-directory")),
    "task": (("-d", "--dir"), ("-t", "--taskfile"), ("-o", "--output", "-C", "--concurrency", "-I", "--interval")),
    "tox": ((), ("-c", "--conf"), ("-e",)),
    "nox": ((), ("-f", "--noxfile"), ()),
}
_JUST_RUNS_WITH = ("-f", "--justfile", "-d", "--working-directory", "-n", "--dry-run", "-q", "-v", "--yes")
_SESSION_FLAGS = ("-s", "-e", "--session", "--sessions", "-rs", "-Rs")


def calls_in(command: Invocation) -> Iterator[Call]:
    program, words = command.words[0].text, command.words[1:]
    if _PYTHON.fullmatch(program):
        plain, options = split(words, ("-m", "-W", "-X", "-c"))
        module = next((value for flag, value in options if flag == "-m"), None)
        if module is None or (plain and plain[0].start < module.start):
            return
        if module.text not in ("tox", "nox"):
            yield Call("python", module)
            return
        program, words = module.text, [word for word in words if word.start > module.start]
    if program in ("npm", "pnpm", "yarn", "bun"):
        yield from node_calls(program, words)
    elif program in _FLAGS:
        yield from _runner_calls(program, words, tagged=command.passage.language not in ("", "text", "txt"))


def _runner_calls(tool: str, words: list[Word], *, tagged: bool) -> Iterator[Call]:
    folder_flags, file_flags, others = _FLAGS[tool]
    arguments = split(words, (*folder_flags, *file_flags, *others))
    if tool == "tox":
        names = [name for value in arguments.values("-e") for name in _listed(value)]
    elif tool == "nox":
        names = _sessions(words)
    elif _runs_nothing(tool, arguments, tagged):
        names = []
    else:
        goals = [word for word in arguments.plain if "=" not in word.text and not word.text.isdigit()]
        names = _adjacent(goals) if tagged and tool == "make" else goals[:1]
    for name in names:
        yield Call(tool, name, arguments.last(*folder_flags), arguments.last(*file_flags))


def _runs_nothing(tool: str, arguments: Arguments, tagged: bool) -> bool:
    """It is a sentence, or a flag asks for something other than a run in this project."""
    if any(_ENGLISH.fullmatch(word.text) for word in arguments.plain[: 1 if tagged else None]):
        return True
    if tool == "just":
        return any(flag not in _JUST_RUNS_WITH for flag, _ in arguments.options)
    return tool == "task" and bool(arguments.values("-g", "--global", "--completion", "--init"))


def _adjacent(words: list[Word]) -> list[Word]:
    """A wider gap or a word that is no name starts a description."""
    taken = words[:1]
    for word in words[1:]:
        if word.start != taken[-1].end + 1 or not is_name(word.text) or _ENGLISH.fullmatch(word.text):
            break
        taken.append(word)
    return taken


def _listed(value: Word) -> list[Word]:
    if re.search(r"[{<$\[]", value.text):
        return []
    return [Word(name[0], value.start + name.start()) for name in re.finditer(r"[^,]+", value.text)]


def _sessions(words: list[Word]) -> list[Word]:
    first = next((index + 1 for index, word in enumerate(words) if word.text in _SESSION_FLAGS), len(words))
    return _adjacent([Word(word.text.partition("(")[0], word.start) for word in words[first:]])
