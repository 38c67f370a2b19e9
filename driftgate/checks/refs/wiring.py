"""The commands and paths in the files that wire up agents, CI and builds. Nothing is run."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from driftgate.agents.walk import folders_down_to
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end
from driftgate.formats.node import Node

# argument: it may be a path. pattern: it is in gitignore syntax. output: a step makes it.
Kind = Literal["command", "argument", "path", "pattern", "copied", "exclusion", "output"]


class Wire(NamedTuple):
    kind: Kind
    text: str  # as its program gets it
    start: int  # where it is written, quotes and escapes included
    end: int
    folder: str = ""  # where a command runs


Reader = Callable[[Document], Iterator[Wire]]


class Wiring(NamedTuple):
    """One kind of file."""

    name: str  # a pattern for what follows its project's folder in its path
    read: Reader
    at_root: bool = False  # its program looks nowhere else
    from_above: bool = False  # its paths may start from any folder above it
    of_an_agent: bool = False


def _keys(**patterns: str) -> Reader:
    """Reads a data file. For each kind of wire, a pattern of the keys that lead to it, joined by `/`."""

    def read(document: Document) -> Iterator[Wire]:
        for keys, node, folder in _scalars(parse_data(document), "", ""):
            for kind, pattern in patterns.items():
                if re.fullmatch(pattern, keys):
                    yield Wire(kind, node.text, node.start, node.end, folder * (kind in ("command", "argument")))  # type: ignore[arg-type]

    return read


def _scalars(node: Node, keys: str, folder: str) -> Iterator[tuple[str, Node, str]]:
    """Each text with its keys, and the working folder that is set around it. A list's members have the list's keys."""
    setting = node.get("working-directory") or node.get("defaults", "run", "working-directory") or node.get("cwd")
    folder = setting.text if setting else folder
    if isinstance(node.value, str):
        yield keys, node, folder
    for key, child in node.items():
        yield from _scalars(child, f"{keys}/{key}" if keys else key, folder)
    for child in node.elements():
        yield from _scalars(child, keys, folder)
        if _checks_out_other_files(child):
            break


def _checks_out_other_files(step: Node) -> bool:
    """The steps that follow work on another repository or branch."""
    uses, ref = step.get("uses"), step.get("with", "ref")
    is_other = step.get("with", "repository") or (ref and "${{" not in ref.text)
    return bool(uses and uses.text.startswith("actions/checkout") and is_other and not step.get("with", "path"))


_read_steps = _keys(
    command=r".*/steps/run",
    path=r".*/(?:uses|working-directory|with/[\w-]*version-file)|on/\w+/paths",
    exclusion=r"on/\w+/paths-ignore",
    output=r".*/with/(?:path|[\w-]*(?:out|dest)[\w-]*)",
)
_read_agent_settings = _keys(
    command=r"(?:.*/)?(?:command|bash|powershell|commandWindows)",
    argument=r".*/args",
    path=r".*/cwd|plugins/source|(?:skills|commands|agents|hooks|mcpServers|outputStyles|lspServers)",
)


def _steps(document: Document) -> Iterator[Wire]:
    """`uses` names a path only if it starts with `./`."""
    return (wire for wire in _read_steps(document) if wire.kind != "path" or "@" not in wire.text[1:])


def _frontmatter(document: Document) -> Iterator[Wire]:
    """A subagent or a skill may bring hooks and servers. Whether its frontmatter loads is another check's matter."""
    head = document.text[: frontmatter_end(document.text)]
    if re.search(r"(?m)^(?:hooks|mcpServers|mcp-servers):", head):
        try:
            wires = list(_read_agent_settings(Document("frontmatter.yml", head.encode())))
        except Unreadable:
            return
        yield from (wire for wire in wires if wire.kind != "path")


def _lines(kind: Kind, pattern: str) -> Reader:
    """Reads a file by a pattern whose one group is a wire."""

    def read(document: Document) -> Iterator[Wire]:
        return (Wire(kind, match[1], *match.span(1)) for match in re.finditer(pattern, document.text, re.MULTILINE))

    return read


_NOT_SPACE = regex(r"\S++")
_CONTINUED = r"((?:\\\n|[^\n])++)"
_copies = _lines("argument", r"^[ \t]*+(?i:COPY|ADD)[ \t]++(?![^\n]*(?:--from|<<))" + _CONTINUED)


def _copied(document: Document) -> Iterator[Wire]:
    """The last word is a place in the image."""
    for copy in _copies(document):
        for word in list(re.finditer(r"""[^\s\\,"]++""", copy.text.rstrip("] ")))[:-1]:
            if not word[0].startswith(("-", "[")):
                yield Wire("copied", word[0], copy.start + word.start(), copy.start + word.end())


_recipes = _lines("command", r"^\t[\t @+]*+(?!-)" + _CONTINUED)  # after `-`, make goes on whatever happens
_RULE = regex(r"(?m)^([^\s#:=][^#:=\n]*+)::?(?!=)((?:\\\n|[^\n#=;])*+)(?!=)")


def _make_rules(document: Document) -> Iterator[Wire]:
    yield from _recipes(document)
    for rule in _RULE.finditer(document.text):
        parts: tuple[tuple[Kind, int], ...] = ("output", 1), ("argument", 2)
        for kind, group in parts:
            words = _NOT_SPACE.finditer(document.text, *rule.span(group))
            yield from (Wire(kind, word[0], *word.span()) for word in words)


_WIRINGS = (
    Wiring(r"\.github/workflows/[^/]+\.ya?ml", _steps, at_root=True),
    Wiring(r"action\.ya?ml", _steps, from_above=True),
    Wiring(r"(?:\.github/|docs/)?CODEOWNERS", _lines("pattern", r"^[ \t]*+([^\s#\[^!]\S*+)"), at_root=True),
    Wiring(r"(?:GNUm|M|m)akefile", _make_rules),
    Wiring(r"[^/]+\.mk", _make_rules, from_above=True),
    Wiring(r"\.?[Jj]ustfile", _lines("command", r"^[ \t]++@?(?!-)" + _CONTINUED)),
    Wiring(r"package\.json", _keys(command=r"scripts/.*")),
    Wiring(r"(?:[^/]+\.)?(?:Docker|Container)file(?:\.(?!dockerignore|md)[^/]+)?", _copied, from_above=True),
    Wiring(r"\.pre-commit-config\.ya?ml|prek\.toml", _keys(command=r"repos/hooks/entry", argument=r"repos/hooks/args")),
    Wiring(r"\.devcontainer(?:/(?:[^/]+/)?devcontainer)?\.json", _keys(command=r"\w+Command(?:/.*)?")),
    Wiring(
        r"(?:\.(?:claude|gemini)/settings|\.(?:codex|cursor)/hooks|\.github/hooks/[^/]+|\.mcp|\.(?:cursor|vscode)/mcp"
        r"|\.\w+-plugin/(?:plugin|marketplace)|hooks/hooks|gemini-extension)\.json|\.codex/config\.toml",
        _read_agent_settings,
        of_an_agent=True,
    ),
    Wiring(r"\.(?:claude|github)/(?:agents/.+|skills/[^/]+/SKILL)\.md", _frontmatter, of_an_agent=True),
)
_ANY_WIRING = regex("(?:^|/)(?:" + "|".join(f"({wiring.name})" for wiring in _WIRINGS) + r")\Z")
_NAME_PARTS = ("file", ".json", ".y", ".mk", ".toml", "OWNERS", "/agents/", "SKILL")


def wiring_of(path: str) -> tuple[Wiring, tuple[str, ...]] | None:
    """What kind of file this is, and the folders that its paths start from."""
    match = _ANY_WIRING.search(path) if any(map(path.__contains__, _NAME_PARTS)) else None
    if not (match and match.lastindex):
        return None
    wiring, folder = _WIRINGS[match.lastindex - 1], posixpath.dirname(path[: match.start(match.lastindex)])
    if wiring.at_root and folder:
        return None
    return wiring, tuple(reversed(folders_down_to(folder))) if wiring.from_above else (folder,)


@memoized
def wires(document: Document) -> list[Wire]:
    """Raises `Unreadable`."""
    known = wiring_of(document.path)
    return list(known[0].read(document)) if known else []
