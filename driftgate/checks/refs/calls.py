"""What a command line asks npm, pnpm, yarn, bun, a task runner or `python -m` to run or install."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from driftgate.checks.refs.mentions import Invocation, invocations
from driftgate.checks.refs.pathnames import MAX_PATH_LENGTH
from driftgate.checks.refs.sources import Site, SourceDocument
from driftgate.checks.refs.wired import wired_commands
from driftgate.core.lazy import regex
from driftgate.formats.passages import Passage
from driftgate.formats.shell import Word

_NAME = regex(r"[\w@](?:[\w:.+@/-]*\w)?", re.ASCII)
_PLACEHOLDER = regex(
    r"(?:^|[:/._-])(?:foo|bar|baz|xxx+|xyz|[xX]|my|your|some|something|whatever)(?:$|[:/._-])|\.\.|^[A-Z_]+$"
    r"|(?:^|[:/.])(?:script|target|recipe|task|command|cmd|package|pkg|workspace|module|env|session|name)(?:[_-]?name)?$",
)

_PYTHON = regex(r"(?:.*/)?(?:python[\d.]*|py)(?:\.exe)?")
_SERVERS = ("uvicorn", "gunicorn", "hypercorn", "daphne")
_APP = regex(r"([A-Za-z_][\w.]*+):[A-Za-z_]\w*+")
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
    "mise": (("-C", "--cd"), (), ("-j", "--jobs", "-E", "--env", "-t", "--tool", "-o", "--output")),
    "poe": (("-C", "--directory", "--root"), (), ("-e", "--executor")),
}
_GROUP_FLAGS = {
    "uv": ("--group", "--only-group", "--extra"),
    "poetry": ("--with", "--without", "--only", "--extras", "-E"),
    "pdm": ("--group", "--with", "-G"),
}
_EXTRAS = regex(r"\.\[([\w,-]++)\]")
_JUST_RUNS_WITH = ("-f", "--justfile", "-d", "--working-directory", "-n", "--dry-run", "-q", "-v", "--yes")
_SESSION_FLAGS = ("-s", "-e", "--session", "--sessions", "-rs", "-Rs")

# The package managers of Node.js
_SHARED = "add audit bin cache config create exec help info init install link outdated pack patch publish remove unlink"
_BUILT_IN = {
    "pnpm": f"""{_SHARED} access adduser approve-builds bugs c cat-file cat-index ci clean completion dedupe deploy
        deprecate dist-tag dlx docs doctor edit env fetch find-hash get home i ignored-builds import install-test it la
        licenses list ll ln login logout ls owner patch-commit patch-remove ping pkg prefix profile prune rb rebuild
        repo restart rm root runtime search self-update server set setup show star store team token un uninstall
        unpublish up update upgrade v version view whoami why""",
    "yarn": f"""{_SHARED} autoclean check constraints dedupe dlx explain generate-lock-entry global import licenses
        list login logout node npm owner patch-commit plugin policies rebuild search set stage tag team unplug up
        upgrade upgrade-interactive version versions why workspaces""",
    "bun": f"{_SHARED} a build c ci completions i pm repl rm test uninstall update upgrade why x",
}
_FOLDER_FLAGS = ("--prefix", "-C", "--dir", "--cwd")
_FILTER_FLAGS = {
    "npm": ("-w", "--workspace"),
    "pnpm": ("--filter", "-F", "--filter-prod"),
    "yarn": (),
    "bun": ("--filter", "-F"),
}
_OTHER_VALUED = (
    *("--loglevel", "--reporter", "--registry", "--workspace-concurrency", "--resume-from", "--script-shell"),
    *("--env-file", "--preload", "--config", "--elide-lines", "--test-pattern", "--mutex", "-e", "--eval"),
)
_EVERYWHERE = ("-r", "--recursive", "--workspaces", "-ws", "--ws", "--parallel", "--workspace-root", "-w", "-T")
_RUN = ("run", "run-script")
_SCRIPTS_BY_NAME = ("test", "start", "stop")


class Call(NamedTuple):
    tool: str  # a key of `FILE_NAMES`, or "python"
    word: Word | None  # the name; None where only `packages` can be at fault
    folder: str = ""  # as given by an option such as `-C`
    file: str = ""  # the manifest, where an option names it
    packages: tuple[Word, ...] = ()  # the workspace packages that it selects
    everywhere: bool = False  # it runs in every package
    or_program: bool = False  # where there is no such script, a binary or a file of that name is run


class CallSite(NamedTuple):
    source: SourceDocument
    passage: Passage
    program: str
    folders: tuple[str, ...]  # as `Invocation.folders`
    call: Call

    def site(self, word: Word) -> Site:
        return Site(self.source, self.passage, word.start, word.end)


class _Arguments(NamedTuple):
    plain: list[Word]
    options: list[tuple[str, Word]]  # a flag that takes no value has itself as one

    def values(self, *flags: str) -> list[Word]:
        return [value for flag, value in self.options if flag in flags]

    def last(self, *flags: str) -> str:
        return next((value.text for value in reversed(self.values(*flags))), "")


def commands_of(source: SourceDocument) -> list[Invocation]:
    return wired_commands(source.document) if source.kind == "wiring" else invocations(source.document, source.focus)


def call_sites(source: SourceDocument) -> list[CallSite]:
    return [
        CallSite(source, command.passage, command.words[0].text, command.folders, call)
        for command in commands_of(source)
        if command.folders is not None
        for call in _calls_in(command)
        if len(call.folder) + len(call.file) <= MAX_PATH_LENGTH
    ]


def is_name(text: str) -> bool:
    return len(text) <= MAX_PATH_LENGTH and _NAME.fullmatch(text) is not None


def is_placeholder(text: str) -> bool:
    return _PLACEHOLDER.search(text) is not None


def _calls_in(command: Invocation) -> Iterator[Call]:
    program, words = command.words[0].text, command.words[1:]
    yield from (Call("group", name) for name in _groups([*command.wrappers, *command.words], len(command.wrappers)))
    for word in words if program in _SERVERS else ():
        if app := _APP.fullmatch(word.text):
            yield Call("python", Word(app[1], word.start))
    if _PYTHON.fullmatch(program):
        plain, options = _split(words, ("-m", "-W", "-X", "-c"))
        module = next((value for flag, value in options if flag == "-m"), None)
        if module is None or (plain and plain[0].start < module.start):
            return
        if module.text not in ("tox", "nox"):
            yield Call("python", module)
            return
        program, words = module.text, [word for word in words if word.start > module.start]
    if program in ("npm", "pnpm", "yarn", "bun"):
        yield from _node_calls(program, words)
    elif program in _FLAGS:
        yield from _runner_calls(program, words, tagged=command.passage.language not in ("", "text", "txt"))


def _groups(words: list[Word], wrapped_from: int) -> list[Word]:
    """`uv add --group` and its like make the group."""
    flags = _GROUP_FLAGS.get(words[0].text, ())
    if not any(word.text in ("sync", "install", "run", "export") for word in words[1:4]):
        return []
    values = _split(words[: wrapped_from or None], flags).values(*flags) if flags else []
    extras = (Word(extra[1], word.start + 2) for word in words if (extra := _EXTRAS.fullmatch(word.text)))
    return [name for value in (*values, *extras) for name in _listed(value) if name.text != "main"]


def _runner_calls(tool: str, words: list[Word], *, tagged: bool) -> Iterator[Call]:
    folder_flags, file_flags, others = _FLAGS[tool]
    arguments = _split(words, (*folder_flags, *file_flags, *others))
    if tool == "tox":
        names = [name for value in arguments.values("-e") for name in _listed(value)]
    elif tool == "nox":
        names = _sessions(words)
    elif tool == "mise":
        names = arguments.plain[1:2] if arguments.plain and arguments.plain[0].text in ("run", "r") else []
    elif _runs_nothing(tool, arguments, tagged):
        names = []
    else:
        goals = [word for word in arguments.plain if "=" not in word.text and not word.text.isdigit()]
        names = _adjacent(goals) if tagged and tool == "make" else goals[:1]
    for name in names:
        yield Call(tool, name, arguments.last(*folder_flags), arguments.last(*file_flags))


def _runs_nothing(tool: str, arguments: _Arguments, tagged: bool) -> bool:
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


def _node_calls(program: str, words: list[Word]) -> Iterator[Call]:
    filters = _FILTER_FLAGS[program]
    valued = (*_FOLDER_FLAGS, *filters, *_OTHER_VALUED)
    plain, options = _split(words, valued)
    packages: list[Word] = []
    if program == "yarn" and plain[2:] and plain[0].text == "workspace":
        packages, plain = plain[1:2], plain[2:]
    if not plain:
        return
    name, or_program = _script(program, plain)
    # Only npm reads flags that follow the script's name; the others hand them to the script.
    own = _Arguments(plain, [pair for pair in options if program == "npm" or pair[1].start < (name or plain[0]).start])
    yield Call(
        "node",
        None if any(flag == "--if-present" for flag, _ in options) else name,
        own.last(*_FOLDER_FLAGS),
        packages=(*packages, *own.values(*filters)) if plain[0].text not in ("init", "create") else (),
        everywhere=any(flag in _EVERYWHERE and flag not in filters for flag, _ in options),
        or_program=or_program,
    )


def _script(program: str, plain: list[Word]) -> tuple[Word | None, bool]:
    """The script's name, and whether it may be a program's."""
    first = plain[0].text
    if first in _RUN:
        return (plain[1] if plain[1:] else None), program in ("yarn", "bun")
    if program == "npm":
        return (plain[0] if first in _SCRIPTS_BY_NAME else None), False
    if first in _BUILT_IN[program].split():
        return None, False
    return plain[0], first not in _SCRIPTS_BY_NAME


def _split(words: list[Word], valued: Collection[str]) -> _Arguments:
    """`valued` are the flags that take the next word. What follows `--` is not the tool's."""
    arguments = _Arguments([], [])
    rest = iter(words)
    for word in rest:
        flag, equals, value = word.text.partition("=")
        if word.text == "--":
            break
        if not word.text.startswith("-") or word.text == "-":
            arguments.plain.append(word)
        elif equals:
            bare = value.strip("\"'")
            arguments.options.append((flag, Word(bare, word.end - len(value) + value.find(bare))))
        elif flag[:2] in valued and len(flag) > 2:
            arguments.options.append((flag[:2], Word(flag[2:], word.start + 2)))
        else:
            arguments.options.append((flag, next(rest, word) if flag in valued else word))
    return arguments
