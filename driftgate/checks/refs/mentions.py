"""Finds the paths that a file names in its scope globs, shell commands, prose and directory diagrams."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.agents.files import role_of
from driftgate.agents.scopes import scope_globs
from driftgate.checks.refs.pathnames import MAX_PATH_LENGTH, has_file_name, is_code_file, normalized, path_in
from driftgate.checks.refs.sources import Site, SourceDocument
from driftgate.core.lazy import memoized, regex
from driftgate.formats import shell
from driftgate.formats.document import Document
from driftgate.formats.passages import Passage, Span, passages
from driftgate.formats.shell import Word

Form = Literal["span", "prose", "script", "input", "argument", "entry", "scope", "link", "phrase", "item"]
# script: it is run. input: it must be there. output: the command makes it. argument: not known.
_PathUse = Literal["script", "input", "output", "argument"]

_DIAGRAM_LANGUAGES = ("", "text", "txt", "plain", "plaintext", "tree", "bash", "sh", "shell", "console", "ascii")
_PROSE_WORD = regex(r"""[^\s,;"'|\u2013\u2014\u2018-\u201d\u2190-\u21ff\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]++""")
_MAY_HOLD_A_PATH = regex(r"(?<!\S)[^\s/.]*+(?:/|\.(?=\S))\S*+")
_PRODUCT = regex(r"[A-Za-z\d]+\.js|[A-Z]\w*/[A-Z]\w*\.js|.*\.NET|[A-Z]\w*\.[A-Za-z]{1,2}/.*")  # Node.js, ASP.NET
_NAME_WITH_SPACES = regex(r"(?![a-z][a-z\d.-]* |.* -)\w[\w./() -]{0,200}")  # and no command
_TOLD_TO_RUN = regex(r"\b(?:run|runs|running|execute|invoke)[\s:*]*`+$", re.IGNORECASE)

# Shell commands
_SHELLS = ("bash", "sh", "shell", "zsh", "fish", "console", "terminal", "shell-session", "powershell", "pwsh", "ps1")
_UNTAGGED = ("", "text", "txt", "plain", "plaintext", "cmd", "bat")
_WRAPPERS = (
    *("sudo", "time", "env", "nohup", "exec", "npx", "bunx", "uvx", "xvfb-run", "cross-env", "corepack"),
    *(f"{tool} run" for tool in ("uv", "poetry", "pdm", "pipenv", "hatch", "rye", "pixi")),
    *(f"{tool} exec" for tool in ("pnpm", "yarn", "npm", "bundle", "mise")),
)
_TAKES_A_VALUE = regex(r"--(?:with|group|extra|python|package|env-file|project|directory|from|only-group)$|-p$")

_SCRIPT_NAME = regex(r"\.(?:sh|bash|zsh|ps1|bat|cmd|py|rb|pl|[cm]?[jt]s|php|exs|R|jl|lua)$")
_INTERPRETER = regex(
    r"python[\d.]*|py|bash|sh|zsh|source|\.|node|bun|deno|streamlit|tsx|ts-node|ruby|perl|php|pwsh|Rscript|julia"
)
_TESTS = regex(r"pytest|jest|vitest|mocha|rspec|phpunit|pest|bats|ava|test(?::[\w:-]+)?|mypy|pyright|ruff")
_READS = ("cd", "cat", "less", "head", "tail")
_MAKES = (
    "mkdir",
    "touch",
    "tee",
    "rm",
    "rmdir",
    "rimraf",
    "wget",
    "clone",
    "init",
    "new",
    "create",
    "venv",
    "worktree",
)
_INSTALLS = ("install", "i", "add", "uninstall", "remove", "dlx")
_COPIES = ("cp", "mv", "ln", "rsync", "scp")
_NO_LOCAL_PATHS = ("git", "gh", "echo", "ssh", "kubectl", "brew", "adb", "aws", "gsutil", "ollama", "helm")
_OUTPUT_FLAG = regex(r"-o|-(?=.*(?:out|dest|target|report|log|save|result|profile|xml|cache|tag))[\w-]*+|-t")
_INPUT_FLAG = regex(r"-r|--requirements?|--config|--manifest-path|--project|--solution")

# Directory diagrams
_BRANCH = r"[\u251c\u2514\u2523\u2517\u2570\u2560\u255a][\u2500\u2501\u2550\u252c-]*+|[|`+\\]--++"
_ICON = r"[\U0001f300-\U0001faff\u2600-\u27bf]\ufe0f?"
_DIAGRAM_LINE = regex(
    rf"(?P<indent>(?:(?!{_BRANCH})[\s\u2502\u2503\u2551|])*+)(?P<branch>{_BRANCH})?[ \t]*+(?:[-*] |{_ICON} *+)?"
    r"(?P<name>(?:\{[^\s{}]*+\}|[^\s#,])*+)(?P<rest>.*)"
)
_ENTRY_NAME = regex(r"/?(?:[\w.@*$<{\[(][^/]*+/?)++")
_FILE_OR_FOLDER = regex(r"/$|\.\w{1,10}$")
_REMARK = regex(r"$|\s++(?:#|//|--?\s|<-|->|[(\[\u2013\u2014\u2190\u2192])|\s{2}|\t|,")
_MORE_FILES = regex(r"(?:, ?[\w.-]++)++(?=$|\s)")
_MAX_REMARK = 80  # characters
_MAX_UNDRAWN_INDENT = 8  # columns past the deepest branch


class Mention(NamedTuple):
    site: Site
    path: str  # as written, with `/` between its parts; for a diagram's entry, from the diagram's top
    form: Form
    starts: tuple[str, ...] | None = ("",)  # the folders that `cd` has led to; None if that is not known
    literal: bool = False  # its brackets are part of a name, as in a router's `[id]`


class Invocation(NamedTuple):
    passage: Passage
    words: list[Word]  # without wrappers such as `sudo` and `uv run`
    outputs: list[Word]
    # Where earlier `cd`s of the block may have led, latest first; "" is where the block starts. A block often
    # lists commands that are each run from the start, so all of these count. None if a `cd` cannot be followed.
    folders: tuple[str, ...] | None
    wrappers: tuple[Word, ...] = ()  # with their options


class DiagramEntry(NamedTuple):
    name: str  # as written
    start: int
    parent: int | None  # the index of the entry that holds it
    remark: str


def mentions_in(source: SourceDocument) -> list[Mention]:
    """Less what the file's own commands make."""
    mentions, made = in_commands(source, invocations(source.document, source.focus))
    mentions += _scopes(source)
    for passage in source.passages:
        if passage.kind != "code":
            mentions += [*_in_spans(source, passage), *_in_prose(source, passage)]
        elif passage.language in _DIAGRAM_LANGUAGES:
            mentions += _in_diagram(source, passage)
    return [mention for mention in mentions if not (is_inside_any(mention.path, made) or _is_a_title(mention))]


def in_commands(source: SourceDocument, commands: list[Invocation]) -> tuple[list[Mention], set[str]]:
    """The paths that the commands use, and those that they make."""
    mentions, made = [], set()
    for command in commands:
        for word, use in _path_uses(command):
            if use == "output":
                made.add(posixpath.normpath(word.text))
            elif written := _argument_path(word.text, command.words[0].text == "cd" or use == "script"):
                site = Site(source, command.passage, word.start, word.start + len(written))
                mentions.append(Mention(site, normalized(written), use, command.folders))
    return mentions, made


def _is_a_title(mention: Mention) -> bool:
    """`# CLAUDE.md` often stays at the top of a file that has become AGENTS.md."""
    return mention.site.passage.kind == "heading" and "/" not in mention.path and role_of(mention.path) is not None


def is_inside_any(path: str, folders: set[str]) -> bool:
    path = posixpath.normpath(path) if folders else ""
    while path.strip("/"):
        if path in folders:
            return True
        path = posixpath.dirname(path)
    return False


def _argument_path(word: str, surely_a_path: bool) -> str | None:
    word = word.removesuffix("...") if word.endswith("/...") else word  # Go's "and all below"
    return word if surely_a_path and re.fullmatch(r"\w[\w-]*", word) else path_in(word)


def _scopes(source: SourceDocument) -> Iterator[Mention]:
    frontmatter = Passage("code", 0, (), ())
    for glob in scope_globs(source.document, source.roles[0].kind) if source.roles else ():
        if not glob.text.startswith("!") and len(glob.text) <= MAX_PATH_LENGTH:
            yield Mention(Site(source, frontmatter, glob.start, glob.start + len(glob.text)), glob.text, "scope")


def _in_spans(source: SourceDocument, passage: Passage) -> Iterator[Mention]:
    for span in passage.spans:
        if written := path_in(span.text):
            told = _TOLD_TO_RUN.search(source.document.text, max(0, span.start - 20), span.start)
            runs = _SCRIPT_NAME.search(written) and "/" in written and (told or re.match(r"\./.*\.sh$", written))
            site = Site(source, passage, span.start, span.start + len(written))
            yield Mention(site, normalized(written), "script" if runs else "span")
        elif _NAME_WITH_SPACES.fullmatch(span.text) and has_file_name(span.text):
            yield Mention(Site(source, passage, span.start, span.start + len(span.text)), span.text, "phrase")


def _in_prose(source: SourceDocument, passage: Passage) -> Iterator[Mention]:
    text = passage.words(source.document)
    imports_nothing = bool(source.roles) and source.roles[0].kind in ("cursor-rule", "cursorrules", "skill")
    for word in (word for run in _MAY_HOLD_A_PATH.finditer(text) for word in _PROSE_WORD.finditer(text, *run.span())):
        if "/" not in word[0] and "." not in word[0][:-1]:
            continue
        bare = _without_markup(Span(word[0], passage.start + word.start()), imports_nothing)
        if (written := path_in(bare.text)) and not _PRODUCT.fullmatch(written):
            yield Mention(Site(source, passage, bare.start, bare.start + len(written)), normalized(written), "prose")


def _without_markup(word: Span, at_sign: bool) -> Span:
    # The brackets of `(store)/page.tsx` belong to the folder's name.
    opener = re.match(r"(?:(?![(\[][\w.-]+[)\]]/)[(\[])*(?:\*{1,3}(?=[\w.])(?!\.\w+$))?" + "@?" * at_sign, word.text)
    start = opener.end() if opener else 0
    text = word.text[start:].rstrip(".:!?)]")
    if "*" in word.text[:start] or re.search(r"\w\*\*$", text):
        text = text.rstrip("*").rstrip(".:!?)]")
    return Span(text, word.start + start)


def _in_diagram(source: SourceDocument, passage: Passage) -> Iterator[Mention]:
    paths: list[str] = []
    remarks: dict[int | None, str] = {None: ""}
    for index, entry in enumerate(diagram(passage.words(source.document), passage.start)):
        remarks[index] = f"{entry.remark[:_MAX_REMARK]}\n{remarks[entry.parent]}"
        if entry.parent is not None:
            paths.append(f"{paths[entry.parent].rstrip('/')}/{entry.name.lstrip('/')}")
        else:  # `/src` is a way to mark a folder, and `/home/me/src` is a place on a machine
            paths.append(entry.name if "/" in entry.name.strip("/") else entry.name.lstrip("/"))
        if len(paths[-1]) > MAX_PATH_LENGTH:
            return
        site = Site(source, passage, entry.start, entry.start + len(entry.name), remarks[entry.parent])
        yield Mention(site, paths[-1], "entry")


@memoized
def invocations(document: Document, focus: tuple[Passage, ...] | None) -> list[Invocation]:
    """The shell commands that a document shows, in code blocks and code spans."""
    found: list[Invocation] = []
    for passage in passages(document) if focus is None else focus:
        if passage.kind != "code":
            for span in passage.spans:
                found += commands_in(passage, span.text, span.start) if " " in span.text else ()
        elif passage.language in _SHELLS + _UNTAGGED and not diagram(code := passage.words(document)):
            found += commands_in(passage, code, passage.start)
    return found


def commands_in(
    passage: Passage, text: str, offset: int, visited: tuple[str, ...] | None = ("",)
) -> Iterator[Invocation]:
    chained = False  # an `&&` ties the command to the `cd` before it
    for whole, outputs, ended_by in shell.commands(text, offset):
        words, moved = _unwrapped(whole)
        folders = visited[:2] if visited and chained else visited
        if words:
            yield Invocation(passage, words, outputs, None if moved else folders, tuple(whole[: -len(words)]))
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


def _path_uses(command: Invocation) -> Iterator[tuple[Word, _PathUse]]:
    """The words of a command that may be paths, and what it does with each."""
    yield from ((word, "output") for word in command.outputs)
    words = command.words
    program = words[0].text
    is_code = is_code_file(program) and not _SCRIPT_NAME.search(program)  # as in `import("./Page.vue")`
    if (re.match(r"\.{1,2}[/\\]", program) and not is_code) or ("/" in program and _SCRIPT_NAME.search(program)):
        yield words[0], "script"
    elif "/" in program and command.passage.kind == "code":  # a listing, with a remark after each path
        yield words[0], "argument"
    if program in ("curl", "wget") or (program == "git" and words[2:] and words[1].text == "clone"):
        addresses = (word for word in words if ":" in word.text)  # what is fetched is named for its address
        yield from (
            (Word(re.split("[/:]", url.text.removesuffix(".git"))[-1], url.start), "output") for url in addresses
        )
    if not re.fullmatch(r"[a-z.][\w./\\+-]*|Rscript", program):
        return  # a sentence or a message, not a command
    if any(word.text in _INSTALLS for word in words[1:3]):  # its operands are packages, unless a flag takes a file
        yield from ((word, use) for word, use in _arguments(words) if use == "input" or word.text.startswith("./"))
    elif any(word.text in _MAKES for word in words[:2]):
        yield from ((word, "output") for word in words[1:])
    elif program not in _NO_LOCAL_PATHS and not (program.startswith("docker") and _enters_container(words)):
        yield from _arguments(words)


def is_interpreter(program: str) -> bool:
    return _INTERPRETER.fullmatch(program.rpartition("/")[2]) is not None


def _enters_container(words: list[Word]) -> bool:
    return any(word.text in ("run", "exec", "pull", "push", "cp") for word in words)


def _arguments(words: list[Word]) -> Iterator[tuple[Word, _PathUse]]:
    program = words[0].text.rpartition("/")[2]
    reads = program in _READS or program in _COPIES or any(_TESTS.fullmatch(word.text) for word in words[:3])
    runs = is_interpreter(program)
    flag = ""
    for word in words[1:]:
        if word.text.startswith("-"):
            flag, equals, value = word.text.partition("=")
            runs = runs and flag not in ("-m", "-c", "-e")
            if not equals:
                continue
            word = Word(value, word.end - len(value))
        if _OUTPUT_FLAG.fullmatch(flag) or (program in _COPIES and word is words[-1]):
            yield word, "output"
        elif runs and _SCRIPT_NAME.search(word.text):
            runs = False
            yield word, "script"
        else:
            yield word, "input" if _INPUT_FLAG.fullmatch(flag) or (reads and not flag.startswith("--")) else "argument"
        flag = ""


def diagram(text: str, offset: int = 0) -> list[DiagramEntry]:
    """The entries of a directory tree drawn with branch glyphs or by indentation, or nothing if the text is no tree.

    Below a line that names no path, nothing is listed.
    """
    entries: list[DiagramEntry] = []
    open_above: list[tuple[int, int | None]] = []  # the column and index of each enclosing line
    lines = [line for line in map(_DIAGRAM_LINE.match, text.split("\n")) if line]
    drawn = any(line["branch"] for line in lines)
    margin = max((line.end("indent") for line in lines if line["branch"]), default=0)
    for line in lines:
        start, offset = offset, offset + len(line.string) + 1
        # Where branches are drawn, a line that has none and starts deep in goes on with the remark above it.
        if not line["name"] or (drawn and not line["branch"] and line.end("indent") > margin + _MAX_UNDRAWN_INDENT):
            continue
        column = line.end("indent") + bool(line["branch"])
        while open_above and open_above[-1][0] >= column:
            open_above.pop()
        parent = open_above[-1][1] if open_above else None
        name = line["name"].removesuffix(":")
        listed = _is_entry(name, line["rest"]) and (parent is not None or not open_above)
        if listed:
            entries.append(DiagramEntry(name, start + line.start("name"), parent, line["rest"]))
        if listed or open_above or line["branch"]:  # a title such as "Project root" does not hide the tree under it
            open_above.append((column, len(entries) - 1 if listed else None))
        if listed and (more := _MORE_FILES.match(line["rest"])):
            beside = re.finditer(r"[^\s,]+", more[0])
            entries += [DiagramEntry(file[0], start + line.start("rest") + file.start(), parent, "") for file in beside]
    named = sum(bool(_FILE_OR_FOLDER.search(entry.name)) for entry in entries)
    is_tree = any(entry.name.endswith("/") for entry in entries) or drawn
    return entries if is_tree and named >= 2 and 2 * named > sum(bool(line["name"]) for line in lines) else []


def _is_entry(name: str, rest: str) -> bool:
    """Several words are a label, unless the first is plainly a file or folder."""
    return bool(_ENTRY_NAME.fullmatch(name) and (_REMARK.match(rest) or _FILE_OR_FOLDER.search(name)))
