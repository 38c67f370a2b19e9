"""Skills and subagents that their agent drops, for `context.unloadable`."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.agents import codex
from driftgate.agents.files import instruction_files
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Edit, Finding, Place, found
from driftgate.core.lazy import regex
from driftgate.core.wording import listing
from driftgate.formats.document import Document
from driftgate.formats.node import Node
from driftgate.inputs import Repo
from driftgate.project.in_force import in_force
from driftgate.repo.tree import SYMLINK, Tree

_Kind = Literal[
    "wide",  # UTF-16 or UTF-32
    "encoding",  # anything but plain UTF-8
    "bare",  # no sign of frontmatter
    "fence",  # frontmatter that starts late or never ends
    "unquoted",  # invalid YAML that quoting its one-line values mends, as some loaders do by themselves
    "syntax",
    "name",
    "description",
    "developer_instructions",
    "long-description",
]


class Loader(NamedTuple):
    """What one agent is known to reject. A rule that only a specification states is left out."""

    agent: str
    noun: str
    pattern: str  # of a whole path from the governed folder; the group is any folders that sort the files
    rejects: tuple[_Kind, ...]
    doubts: tuple[_Kind, ...] = ()  # the file may still serve, so these only advise
    names: tuple[str, str] = (".*", "")  # those that it takes, as a pattern and in words
    effect: str = "cannot load"


_LOADERS = (
    Loader(
        "Codex",
        "skill",
        r"\.(?:agents|codex)/skills/((?:[^./][^/]*/)*)[^./][^/]*/SKILL\.md",
        ("wide", "encoding", "bare", "fence", "syntax", "description"),
        names=(".{,64}", "at most 64 characters"),
    ),
    Loader(
        "Copilot CLI",
        "skill",
        r"\.(?:agents|github)/skills/()[^./][^/]*/SKILL\.md",
        ("bare", "fence", "unquoted", "syntax", "long-description"),
    ),
    Loader(
        "Gemini CLI",  # it falls back on reading line by line, so no YAML is too broken
        "skill",
        r"\.(?:agents|gemini)/skills/()[^./][^/]*/SKILL\.md",
        ("wide", "bare", "fence", "name", "description"),
    ),
    Loader(
        "Claude Code",
        "skill",
        r"\.claude/skills/()[^/]+/SKILL\.md",
        (),
        ("fence", "syntax"),
        effect="ignores the description and settings of",
    ),
    Loader(
        "Claude Code",
        "subagent",
        r"\.claude/agents/((?:[^/]+/)*)[^/]+\.md",
        ("wide", "fence", "syntax", "name", "description"),
        names=("(?!-)[^:]{,256}", "at most 256 characters, with no colon and no hyphen in front"),
    ),
    Loader(
        "Gemini CLI",
        "subagent",
        r"\.gemini/agents/()[^_/][^/]*\.md",
        ("wide", "fence", "unquoted", "syntax", "name", "description"),
        names=("[a-z0-9_-]+", "lowercase letters, digits, hyphens and underscores"),
    ),
    Loader("Copilot CLI", "subagent", r"\.github/agents/()[^/]+\.md", ("fence", "unquoted", "syntax")),
    Loader(
        "Codex",
        "subagent",
        r"\.codex/agents/()[^/]+\.toml",
        ("syntax", "name", "description", "developer_instructions"),
    ),
)
_AGENT_FOLDER = regex(r"(?:^|/)\.(?:agents|claude|codex|gemini|github)(?:/(?:agents|skills)(?:/|\Z)|\Z)")
_MAX_DESCRIPTION_LENGTH = 1024
# Loaders differ in what closes the block, so the last resort is the most lenient one's.
_BLOCK = regex(r"---[ \t]*\n(?:(.*?)^---|(.*?)---)", re.DOTALL | re.MULTILINE)
_LATE_BLOCK = regex(r"(?:\s++|#[^\n]*+|<!--.*?-->)*+(\\?---[ \t]*\n\s*+[\w-]+:)", re.DOTALL)
_ONE_LINE_VALUE = regex(r"(?m)^( *+)([\w-]++):[ \t]++(\S.*+)(?!\n\1[ \t]+\S)")
_PROSE_KEYS = ("description", "argument-hint")
_SUBAGENT_KEY = regex(r"(?m)^(?:name|tools|model|color):")
_DESCRIPTION_KEY = regex(r"(?m)^description:")
_MAY_BE_LINK = regex(r"(?:^|/)\.(?:agents|claude|codex|gemini|github)(?:/(?:agents|skills)(?:/[^/]+)?)?(?<!\.md)\Z")


class _Fault(NamedTuple):
    kind: _Kind
    line: int
    reason: str
    remedy: str
    edits: tuple[Edit, ...] = ()


class _Verdict(NamedTuple):
    loader: Loader
    fault: _Fault
    proven: bool


def skills_and_subagents(repo: Repo) -> dict[str, list[Loader]]:
    """Each real file, with the agents that its folder, or a link to it, is meant for."""
    files: dict[str, list[Loader]] = {}
    for name in sorted(_names(repo.tree)):
        for loader in _LOADERS:
            match = re.search(rf"(?:^|(?<=/)){loader.pattern}\Z", name)
            if match and _is_offered(repo, match) and (path := repo.tree.real_file(name)) and repo.owns(path):
                files[path] = list(dict.fromkeys([*files.get(path, ()), loader]))
    return files


def _names(tree: Tree) -> Iterator[str]:
    for path, entry in tree.entries.items():
        if _AGENT_FOLDER.search(path):
            yield path
            if entry.mode == SYMLINK and (folder := tree.follow(path)):  # agents often share one folder of skills
                yield from (f"{path}/{relative}" for _, relative in tree.files_under(folder))


def _is_offered(repo: Repo, match: re.Match[str]) -> bool:
    """Not a README, a sample, or a file that a skill carries. Copilot has its folder at the root only."""
    name, governed, sorting = match.string, match.string[: match.start()], match[1]
    above = (name[: match.start(1) + slash.end()] for slash in re.finditer("/", sorting))
    return (
        not (governed and match[0].startswith(".github/"))
        and not posixpath.basename(name).lower().startswith("readme.")
        and in_force(repo, governed + sorting + posixpath.basename(name))
        and not any(repo.tree.is_file(folder + "SKILL.md") for folder in above)
    )


def is_rewired(repo: Repo) -> bool:
    """Whether the change may offer an untouched file to another agent. It goes by names, so that both trees agree."""
    return any(_MAY_BE_LINK.search(path) or path.endswith(codex.CONFIG) for path in repo.change.paths or ())


def dropped(repo: Repo, path: str, loaders: list[Loader]) -> Iterator[Finding]:
    """One finding for a file, with no subject, so that mending one of two faults is never blamed for the other."""
    document = repo.tree.document(path)
    if document.is_lfs_pointer:
        remedy = f"keep it in git itself: run `git lfs untrack` for its pattern, and add {path} again"
        raise document.error("Git LFS keeps its content elsewhere", remedy=remedy)
    faults, fields = _read_toml(repo, document) if path.endswith(".toml") else _read_markdown(document)
    verdicts = [verdict for loader in loaders if (verdict := _verdict(document, loader, faults, fields))]
    if not verdicts:
        return
    first = min(verdicts, key=lambda verdict: (not verdict.proven, verdict.fault.line))
    fault, loader = first.fault, first.loader
    agents = [other.loader.agent for other in verdicts if (other.fault, other.proven) == (fault, first.proven)]
    proven = first.proven and not (fault.kind == "bare" and _is_read_by_hand(repo, path))
    yield found(
        "context.unloadable",
        Place(path, fault.line),
        "",
        f"{listing(agents)} {loader.effect} this {loader.noun}: {fault.reason}",
        remedy=fault.remedy,
        confidence="high" if proven else "medium",
        edits=fault.edits,
    )


def _verdict(document: Document, loader: Loader, faults: list[_Fault], fields: Node | None) -> _Verdict | None:
    # A folder of subagents may hold documents too, with or without frontmatter of their own.
    among_pages = loader.noun == "subagent" and document.path.endswith(".md")
    may_be_page = among_pages and not _SUBAGENT_KEY.search(_frontmatter(document))
    if may_be_page and not _DESCRIPTION_KEY.search(_frontmatter(document)):
        return None
    for fault in faults:
        if fault.kind in loader.rejects + loader.doubts:
            return _Verdict(loader, fault, fault.kind in loader.rejects and not may_be_page)
    name = fields.get("name") if fields else None
    if name and not re.fullmatch(loader.names[0], name.text.strip(), re.DOTALL):
        fault = _Fault("name", document.line_at(name.start), "its `name` is not allowed", f"use {loader.names[1]}")
        return _Verdict(loader, fault, True)
    return None


def _frontmatter(document: Document) -> str:
    """What was meant as such, though it may start late or never end."""
    start = 0 if document.text.startswith("---") else _late_start(document)
    if start is None:
        return ""
    block = _BLOCK.search(document.text, start)
    return block[0] if block else document.text[start:]


def _late_start(document: Document) -> int | None:
    """Below a title or a comment. After prose, or in a code block, it is an example."""
    late = _LATE_BLOCK.match(document.text)
    return late.start(1) if late else None


def _is_read_by_hand(repo: Repo, path: str) -> bool:
    """An agent that is told where the skills are can open one as a plain page."""
    folder = posixpath.dirname(posixpath.dirname(path))
    guides = (file.path for file in instruction_files(repo.tree) if file.kind != "skill")
    return any(f"{folder}/" in repo.tree.document(guide).text for guide in guides)


def _read_toml(repo: Repo, document: Document) -> tuple[list[_Fault], Node | None]:
    from driftgate.formats.tomlfile import parse_toml

    try:
        fields = parse_toml(document)
    except Unreadable as error:
        return [_invalid(error)], None
    config = posixpath.join(document.path.rpartition(".codex/")[0], codex.CONFIG)
    if repo.tree.is_file(config) and posixpath.basename(document.path) in repo.tree.document(config).text:
        return [], None  # a role that the config declares takes its fields from there
    return list(_absent(fields, "name", "description", "developer_instructions")), fields


def _read_markdown(document: Document) -> tuple[list[_Fault], Node | None]:
    """The faults in the order that a loader meets them, and the fields if any loader can read them."""
    faults = []
    if document.encoding != "utf-8":
        reason = "it starts with a byte order mark" if document.encoding == "utf-8-sig" else "it is not UTF-8"
        kind: _Kind = "wide" if document.encoding in ("utf-16", "utf-32") else "encoding"
        faults.append(_Fault(kind, 1, reason, "save it as UTF-8 without a byte order mark"))
    block = _BLOCK.match(document.text)
    if block is None:
        return [*faults, _no_block(document)], None
    # With its opening line, so that lines count as in the file.
    text = document.text[: block.end(block.lastindex or 0)]
    try:
        fields = _parse(document.path, text)
    except Unreadable as error:
        try:
            fields = _parse(document.path, _ONE_LINE_VALUE.sub(_quoted, text).replace("\t", " "))
        except Unreadable as lasting:
            return [*faults, _invalid(lasting)], None
        faults.append(_invalid(error)._replace(kind="unquoted", edits=_quoting(document, text)))
    if isinstance(fields.value, list) or fields.get("agent_card_url"):
        return faults, None  # Gemini CLI's remote agents, which have other fields
    faults += _absent(fields, "name", "description")
    description = fields.get("description")
    if description and (length := len(description.text.strip())) > _MAX_DESCRIPTION_LENGTH:
        reason, remedy = f"its description has {length:,} characters", f"shorten it to {_MAX_DESCRIPTION_LENGTH:,}"
        faults.append(_Fault("long-description", document.line_at(description.start), reason, remedy))
    return faults, fields


def _no_block(document: Document) -> _Fault:
    if document.lines[0].rstrip() == "---":
        return _Fault("fence", 1, "its frontmatter is never closed", "end it with a line of `---`")
    if (start := _late_start(document)) is not None:
        reason = "its frontmatter does not open the file"
        return _Fault("fence", document.line_at(start), reason, "make `---` the whole of the first line")
    return _Fault("bare", 1, "it has no frontmatter", "start it with `name` and `description` between lines of `---`")


def _parse(path: str, text: str) -> Node:
    from driftgate.formats.yamlfile import parse_yaml

    return parse_yaml(Document(path, text.encode()))


def _invalid(error: Unreadable) -> _Fault:
    if not error.cause.startswith("not valid"):
        raise error  # a limit of ours proves nothing about the agent
    remedy = "quote the value, or correct the syntax"
    return _Fault("syntax", error.line or 1, f"it is {error.cause}", remedy)


def _absent(fields: Node, *keys: _Kind) -> Iterator[_Fault]:
    for key in keys:
        field = fields.get(key)
        if field is None or field.value in (None, ""):
            yield _Fault(key, 1, f"it has no `{key}`", f"add `{key}`")


def _quoted(line: re.Match[str]) -> str:
    """The line, with its value in quotes if it is not YAML without them."""
    value = line[3].rstrip()
    if value[0] in "\"'" and value[-1] == value[0]:
        return line[0]
    try:
        _parse("", line[0])
    except Unreadable:
        escaped = value.replace("'", "''")
        return f"{line[1]}{line[2]}: '{escaped}'"
    return line[0]


def _quoting(document: Document, text: str) -> tuple[Edit, ...]:
    """Only for prose that has one reading: a quote in front, or a `#`, may be meant as YAML."""
    edits: list[Edit] = []
    for line in _ONE_LINE_VALUE.finditer(text):
        if (quoted := _quoted(line)) != line[0]:
            if line[1] or line[2] not in _PROSE_KEYS or line[3][0] in "\"'|>" or " #" in line[3]:
                return ()
            edits += document.replacing(line.start(), line.end(), quoted, "Quote the value.")
    return tuple(edits)
