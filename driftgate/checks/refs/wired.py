"""What wiring runs and names, and what becomes of a path there that leads nowhere."""

import posixpath
import re
from collections.abc import Iterator

from driftgate.agents.walk import folders_down_to
from driftgate.checks.refs.mentions import Form, Invocation, Mention, commands_in, in_commands, is_inside_any
from driftgate.checks.refs.pathclaim import PathClaim, hidden_folder
from driftgate.checks.refs.pathnames import (
    MAX_PATH_LENGTH,
    before_placeholder,
    before_wildcard,
    finder_of,
    is_build_output,
    joined,
    path_in,
)
from driftgate.checks.refs.sources import Site, SourceDocument
from driftgate.checks.refs.unresolved import UnresolvedPath
from driftgate.checks.refs.wiring import Wire, wires, wiring_of
from driftgate.core.lazy import memoized, regex
from driftgate.core.rules import Rule
from driftgate.formats.document import Document
from driftgate.formats.passages import Passage
from driftgate.formats.shell import Word
from driftgate.inputs import Repo
from driftgate.repo.authored import ARCHIVES, in_folder
from driftgate.repo.pathindex import PathIndex
from driftgate.repo.tree import is_within

# Ways to write a folder that the file's paths start from anyway.
_ROOT = regex(
    r"""("?)(?:\$\{\{\s*github\.(?:workspace|action_path)\s*\}\}"""
    r"""|\$\((?:git rev-parse --show-toplevel|CURDIR|PWD|pwd)\)"""
    r"""|\$\{?(?:[A-Z]+_PROJECT_DIR|(?:CLAUDE_)?PLUGIN_ROOT|GITHUB_(?:WORKSPACE|ACTION_PATH)|PWD|extensionPath"""
    r"""|(?:container|local)?[wW]orkspaceFolder)\b(?::-\.)?\}?)(?:\1|(?=/))"""
)
_EXPRESSION = regex(r"\$?\{\{[^{}]*+\}\}")
_PROGRAM_VARIABLE = regex(r"(?<!\S)\$[({](\w+)[)}](?!\S)")
_TESTED = regex(
    r"""(?:(?:\[|\btest)[ !]++-[defrsx]|Test-Path|hashFiles\(|\$\(wildcard|--(?:ignore|exclude)[\w-]*+=?)"""
    r""" *+([^\s;)]++)"""
)
_FORMS: dict[str, Form] = {"pattern": "scope", "copied": "input"}
_COMPILES = regex(r"\b(?:tsc|build|compile)\b")


class WiredPath(PathClaim):
    def former_paths(self, gone: PathIndex) -> list[str]:
        """A program does not search for a file, as a reader would."""
        return [path for path in self.readings if path in gone.paths][:1]

    def respelled(self, target: str) -> str | None:
        """Only where the program would then do just what it did: the same kind of file, from the same folder."""
        old = self.ending.path if self.ending else ""
        base = next((base for base in self.ref.bases if joined(base, self.path) == old), "")
        is_copied = self.form == "input" and any(
            wire.kind == "copied" for wire in wires(self.document)
        )  # it keeps its name
        is_same = posixpath.splitext(old)[1] == posixpath.splitext(target)[1]
        is_same = is_same and not (is_copied and posixpath.basename(old) != posixpath.basename(target))
        if not is_same or not is_within(target, base) or in_folder(target, ARCHIVES):
            return None
        new = super().respelled(target)
        return f"./{new}" if new and "/" not in new and "/" in self.written and self.form == "script" else new


def _passage(wire: Wire) -> Passage:
    passage = Passage("code", wire.start, (), ())
    passage.end, passage.language = wire.end, "sh"
    return passage


def _plain(text: str) -> str:
    """With `.` for the root, and one word for each value that is filled in later."""
    text = _ROOT.sub(lambda root: "." if root[0].endswith('"') else root[1] + ".", text)
    return _PROGRAM_VARIABLE.sub(lambda variable: variable[1].lower(), _EXPRESSION.sub("$VALUE", text))


def _located(document: Document, text: str, start: int, end: int) -> Word | None:
    """Escapes and folded lines shift a value against its file, so each word is looked for again."""
    for written in text, text.removeprefix("./"):
        if (found := document.text.find(written, start, end)) >= 0:
            return Word(written, found)
    return None


def _starts(wire: Wire) -> tuple[str, ...] | None:
    folder = posixpath.normpath(_plain(wire.folder))
    if "$" in folder or folder.startswith("/"):
        return None
    return ("",) if folder == "." else (folder, "") if _ROOT.search(wire.text) else (folder,)


@memoized
def wired_commands(document: Document) -> list[Invocation]:
    found = []
    for wire in (wire for wire in wires(document) if wire.kind == "command"):
        cursor = wire.start
        for command in commands_in(_passage(wire), _plain(wire.text), 0, _starts(wire)):
            words = []
            for word in *command.wrappers, *command.words:
                located = _located(document, word.text, cursor, wire.end)
                # A word that is not written out can still be the program, but no reference.
                words.append(located or Word(word.text + "$" * (word is not command.words[0]), cursor))
                cursor = located.end if located else cursor
            outer = len(command.wrappers)
            if command.words[0].text != words[outer].text:  # less its root, a script's name would look like a program's
                words.insert(outer, Word("sh", words[outer].start))
            found.append(command._replace(wrappers=tuple(words[:outer]), words=words[outer:]))
    return found


def wired_paths(repo: Repo, source: SourceDocument) -> Iterator[WiredPath]:
    """Those that lead nowhere, less what the file itself makes."""
    finder, own = finder_of(repo), wires(source.document)
    mentions, made = in_commands(source, wired_commands(source.document))
    made.update(posixpath.normpath(wire.text) for wire in own if wire.kind == "output")
    made_folders = {folder for path in made for folder in folders_down_to(path)}  # as `mkdir -p` makes them
    mentions = [m for m in mentions if not m.path.startswith("/") and posixpath.normpath(m.path) not in made_folders]
    mentions += filter(None, (_named(source, wire) for wire in own if wire.kind not in ("command", "output")))
    for mention in mentions:
        # Of a pattern, only its folder is sure to be meant. The rest may be a precaution.
        path = before_wildcard(before_placeholder(mention.path))
        site = mention.site._replace(end=mention.site.start + len(path))
        if not path.strip("./") or site.written != path or is_inside_any(path, made):
            continue
        bases = tuple(dict.fromkeys(joined(base, start) for start in mention.starts or () for base in source.folders))
        ref = UnresolvedPath(mention._replace(site=site, path=path), path, bases, [])
        is_anywhere = mention.form == "scope" and "/" not in path.rstrip("/") and finder.index.named(path.rstrip("/"))
        if bases and not is_anywhere and not any(map(finder.has, ref.candidates)):
            yield WiredPath(repo, ref)


def _named(source: SourceDocument, wire: Wire) -> Mention | None:
    text = _plain(wire.text).removeprefix("!")
    if wire.kind == "argument":
        text = path_in(text.rpartition("=")[2]) or ""
    is_absolute = text.startswith("/") and wire.kind != "pattern"
    word = None if is_absolute or len(text) > MAX_PATH_LENGTH else _located(source.document, text, wire.start, wire.end)
    if word is None:
        return None
    site = Site(source, _passage(wire), word.start, word.end)
    return Mention(site, word.text, _FORMS.get(wire.kind, "argument"), _starts(wire))


def _is_optional(claim: WiredPath) -> bool:
    is_left_out = claim.start in _excluded(claim.document) and not (claim.ending and claim.ending.new_name)
    return is_left_out or posixpath.normpath(claim.written) in _tested(claim.document)


@memoized
def _excluded(document: Document) -> set[int]:
    """Leaving out what is gone does no harm."""
    return {at for wire in wires(document) if wire.kind == "exclusion" for at in (wire.start, wire.start + 1)}


@memoized
def _tested(document: Document) -> set[str]:
    words = _TESTED.findall(_plain(document.text.replace("\\", "")))
    return {posixpath.normpath(word.strip("\"',")) for word in words}


def _is_made(claim: WiredPath) -> bool:
    if any(map(claim.finder.ignored, claim.readings)):
        return True
    if "/" not in posixpath.normpath(claim.path) and _downloads_by_variable(claim.document):
        return True
    is_renamed = claim.ending and claim.ending.new_name
    if is_renamed and claim.path.endswith(".js") and is_renamed.endswith((".ts", ".tsx")):
        return _COMPILES.search(claim.document.text, claim.site.passage.start, claim.start) is not None
    return not is_renamed and (
        is_build_output(claim.nearest.missing) or any(map(claim.finder.stands_for_a_file, claim.readings))
    )


@memoized
def _downloads_by_variable(document: Document) -> bool:
    """Such a file could have any name."""
    return re.search(r"""(?:\bwget|\bcurl(?=.* -\w*O\b))(?: -\S+)* ["']?\$""", document.text) is not None


def _run_by_an_agent(claim: WiredPath) -> object:
    known = wiring_of(claim.document.path)
    is_script = claim.form == "script" or claim.path.removeprefix("./").startswith(".")
    return (
        known
        and known[0].of_an_agent
        and is_script
        and not claim.path.startswith("..")
        and (claim.ending or claim.lacking)
    )


RULES: tuple[Rule[WiredPath], ...] = (
    Rule("unreadable-folder", "unverified", hidden_folder, "a folder on the way cannot be read"),
    Rule("optional", "pass", _is_optional, "the file tests whether it is there, or only leaves it out"),
    Rule("made-by-a-step", "pass", _is_made, "git ignores it, or builds make such paths"),
    Rule("outlived", "block", lambda c: c.outlived, "the line was there when a commit took the path away"),
    Rule("agent-script", "advise", _run_by_an_agent, "an agent runs it, and no step before could have made it"),
    Rule("no-proof", "pass", lambda _: True, "a step may make it, and a filter may be a precaution"),
)
