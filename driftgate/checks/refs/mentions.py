"""Finds the paths that a file names."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.agents.files import role_of
from driftgate.agents.scopes import scope_globs
from driftgate.checks.refs import shapes
from driftgate.checks.refs.arguments import SCRIPT_NAME, uses_in
from driftgate.checks.refs.invocations import invocations
from driftgate.checks.refs.sources import Site, Source
from driftgate.core.lazy import regex
from driftgate.formats.diagram import diagram
from driftgate.formats.passages import Passage, Span, passages

Form = Literal["span", "prose", "script", "input", "argument", "entry", "scope", "link"]

_DIAGRAM_LANGUAGES = ("", "text", "txt", "plain", "plaintext", "tree", "bash", "sh", "shell", "console", "ascii")
_PROSE_WORD = regex(r"""[^\s,;"'|\u2013\u2014\u2018-\u201d\u2190-\u21ff\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]++""")
_MAY_HOLD_A_PATH = regex(r"(?<!\S)[^\s/.]*+(?:/|\.(?=\S))\S*+")
_PRODUCT = regex(r"[A-Za-z\d]+\.js|[A-Z]\w*/[A-Z]\w*\.js|.*\.NET|[A-Z]\w*\.[A-Za-z]{1,2}/.*")  # Node.js, ASP.NET
_TOLD_TO_RUN = regex(r"\b(?:run|runs|running|execute|invoke)[\s:*]*`+$", re.IGNORECASE)


class Mention(NamedTuple):
    site: Site
    path: str  # as written, with `/` between its parts; for a diagram's entry, from the diagram's top
    form: Form
    starts: tuple[str, ...] | None = ("",)  # the folders that `cd` has led to; None if that is not known
    literal: bool = False  # its brackets are part of a name, as in a router's `[id]`


def mentions_in(source: Source) -> list[Mention]:
    """Less what the file's own commands make."""
    document = source.document
    mentions = list(_scopes(source))
    made: set[str] = set()
    for command in invocations(document):
        for word, use in uses_in(command):
            if use == "output":
                made.add(posixpath.normpath(word.text))
            elif written := _argument_path(word.text, command.words[0].text == "cd" or use == "script"):
                site = Site(source, command.passage, word.start, word.start + len(written))
                mentions.append(Mention(site, shapes.normal(written), use, command.folders))
    for passage in passages(document):
        if passage.kind != "code":
            mentions += [*_in_spans(source, passage), *_in_prose(source, passage)]
        elif passage.language in _DIAGRAM_LANGUAGES:
            mentions += _in_diagram(source, passage)
    return [mention for mention in mentions if not (_inside(mention.path, made) or _is_a_title(mention))]


def _is_a_title(mention: Mention) -> bool:
    """`# CLAUDE.md` often stays at the top of a file that has become AGENTS.md."""
    return mention.site.passage.kind == "heading" and "/" not in mention.path and role_of(mention.path) is not None


def _inside(path: str, folders: set[str]) -> bool:
    path = posixpath.normpath(path) if folders else ""
    while path.strip("/"):
        if path in folders:
            return True
        path = posixpath.dirname(path)
    return False


def _argument_path(word: str, surely_a_path: bool) -> str | None:
    word = word.removesuffix("...") if word.endswith("/...") else word  # Go's "and all below"
    return word if surely_a_path and re.fullmatch(r"\w[\w-]*", word) else shapes.path_in(word)


def _scopes(source: Source) -> Iterator[Mention]:
    frontmatter = Passage("code", 0, (), ())
    for glob in scope_globs(source.document, source.roles[0].kind) if source.roles else ():
        if not glob.text.startswith("!") and len(glob.text) <= shapes.MAX_PATH_LENGTH:
            yield Mention(Site(source, frontmatter, glob.start, glob.start + len(glob.text)), glob.text, "scope")


def _in_spans(source: Source, passage: Passage) -> Iterator[Mention]:
    for span in passage.spans:
        if written := shapes.path_in(span.text):
            told = _TOLD_TO_RUN.search(source.document.text, max(0, span.start - 20), span.start)
            runs = SCRIPT_NAME.search(written) and "/" in written and (told or re.match(r"\./.*\.sh$", written))
            site = Site(source, passage, span.start, span.start + len(written))
            yield Mention(site, shapes.normal(written), "script" if runs else "span")


def _in_prose(source: Source, passage: Passage) -> Iterator[Mention]:
    text = passage.words(source.document)
    imports_nothing = bool(source.roles) and source.roles[0].kind in ("cursor-rule", "cursorrules", "skill")
    for word in (word for run in _MAY_HOLD_A_PATH.finditer(text) for word in _PROSE_WORD.finditer(text, *run.span())):
        if "/" not in word[0] and "." not in word[0][:-1]:
            continue
        bare = _without_markup(Span(word[0], passage.start + word.start()), imports_nothing)
        if (written := shapes.path_in(bare.text)) and not _PRODUCT.fullmatch(written):
            yield Mention(Site(source, passage, bare.start, bare.start + len(written)), shapes.normal(written), "prose")


def _without_markup(word: Span, at_sign: bool) -> Span:
    # The brackets of `(store)/page.tsx` belong to the folder's name.
    opener = re.match(r"(?:(?![(\[][\w.-]+[)\]]/)[(\[])*(?:\*{1,3}(?=[\w.])(?!\.\w+$))?" + "@?" * at_sign, word.text)
    start = opener.end() if opener else 0
    text = word.text[start:].rstrip(".:!?)]")
    if "*" in word.text[:start] or re.search(r"\w\*\*$", text):
        text = text.rstrip("*").rstrip(".:!?)]")
    return Span(text, word.start + start)


def _in_diagram(source: Source, passage: Passage) -> Iterator[Mention]:
    paths: list[str] = []
    for entry in diagram(passage.words(source.document), passage.start):
        if entry.parent is not None:
            paths.append(f"{paths[entry.parent].rstrip('/')}/{entry.name.lstrip('/')}")
        else:  # `/src` is a way to mark a folder, and `/home/me/src` is a place on a machine
            paths.append(entry.name if "/" in entry.name.strip("/") else entry.name.lstrip("/"))
        if len(paths[-1]) > shapes.MAX_PATH_LENGTH:
            return
        yield Mention(Site(source, passage, entry.start, entry.start + len(entry.name)), paths[-1], "entry")
