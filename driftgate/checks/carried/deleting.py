"""The edits that delete a file and mend the links to it, with a list of the mentions that need a person."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import quote, unquote

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Edit, Finding, Related
from driftgate.core.lazy import regex
from driftgate.fix.repairs import why_barred
from driftgate.formats.document import Document, is_binary
from driftgate.formats.markdown import is_markdown
from driftgate.formats.passages import Link, passages
from driftgate.inputs import Repo
from driftgate.project.hub_page import hub_page

_DEFINITION = regex(r"^ {0,3}\[(?!\^)([^\]\n]+)\]:[ \t]*<?([^\s>]+)>?.*$", re.MULTILINE)
_LINK_TEXT = regex(r"!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]")


class _LinkChange(NamedTuple):
    start: int  # of the link or definition
    end: int
    edits: tuple[Edit, ...]


def with_deletions(repo: Repo, findings: list[Finding]) -> list[Finding]:
    """Links are pointed at the hub's copy, or become plain text where there is none. Other mentions are listed."""
    documents = list(_mentioning(repo, {posixpath.basename(finding.path) for finding in findings if finding.path}))
    return [_with_deletion(repo, finding, finding.path, documents) if finding.path else finding for finding in findings]


def _with_deletion(repo: Repo, finding: Finding, path: str, documents: list[Document]) -> Finding:
    edits: list[Edit] = []
    listed: list[Related] = []
    for document in documents:
        if path != document.path and _is_named(path, document.text):
            changes = list(_link_changes(repo, document, path)) if is_markdown(document.path) else []
            edits += [edit for change in changes for edit in change.edits]
            listed += _other_mentions(repo, document, path, changes)
    barred = [edit for edit in edits if why_barred(repo, edit)]
    listed += [Related(edit.path, edit.start_line, f"still links to {path}") for edit in barred]
    removal = Edit(path, "remove", 0, 0, (), finding.message)
    return finding._replace(edits=(removal, *(edit for edit in edits if edit not in barred)), related=tuple(listed))


def _mentioning(repo: Repo, names: set[str]) -> Iterator[Document]:
    wanted = {form.encode(errors="replace") for name in names for form in (name, quote(name, errors="replace"))}
    for path in repo.tree.files if names else ():
        try:
            data = repo.tree.read(path) if repo.owns(path) else b""
            if any(name in data for name in wanted) and not is_binary(data):
                yield repo.tree.document(path)
        except Unreadable:
            continue


def _is_named(path: str, text: str) -> bool:
    name = posixpath.basename(path)
    return name in text or quote(name, errors="replace") in text


def _link_changes(repo: Repo, document: Document, path: str) -> Iterator[_LinkChange]:
    url, reason = _url_in_hub(repo, path), f"{path} is deleted"
    links = [link for passage in passages(document) for link in passage.links]
    links = [link for link in links if _leads_to(repo, document, link.target, path)]
    nested = {link for pair in pairwise(links) if pair[1].start < pair[0].end for link in pair}
    for link in links:  # an image in a link would leave no text to keep
        yield _LinkChange(
            link.start, link.end, _mended(document, link, url, reason) if url or link not in nested else ()
        )
    used = {link.target for link in links if not _is_inline(document, link)}
    code = [(passage.start, passage.end) for passage in passages(document) if passage.kind == "code"]
    for definition in _DEFINITION.finditer(document.text):
        target, start = definition[2], definition.start(2)
        if not _leads_to(repo, document, target, path) or any(first <= start < last for first, last in code):
            continue
        if url and target in used:
            edits = document.replacing(start, start + len(target.partition("#")[0]), url, reason)
        else:
            edits = (Edit(document.path, "delete", document.line_at(start), document.line_at(start), (), reason),)
        yield _LinkChange(*definition.span(), edits)


def _mended(document: Document, link: Link, url: str | None, reason: str) -> tuple[Edit, ...]:
    text = _LINK_TEXT.match(document.text, link.start, link.end)
    if text is None:
        return ()
    if url is None:  # only the markup goes, so that the text can take other edits
        opening = document.replacing(link.start, text.start(1), "", reason)
        closing = document.replacing(text.end(1), link.end, "", reason)
        return opening + closing if opening and closing else ()
    start = document.text.find(link.target, text.end(), link.end) if _is_inline(document, link) else -1
    if start < 0:
        return ()
    query = "?raw=true" if text[0].startswith("!") else ""
    return document.replacing(start, start + len(link.target.partition("#")[0]), url + query, reason)


def _is_inline(document: Document, link: Link) -> bool:
    return document.text[link.end - 1] == ")"


def _leads_to(repo: Repo, document: Document, target: str, path: str) -> bool:
    written = unquote(target.partition("#")[0])
    start = "" if written.startswith("/") else posixpath.dirname(document.path)
    return bool(written) and repo.tree.follow(posixpath.join(start, written.lstrip("/"))) == path


def _url_in_hub(repo: Repo, path: str) -> str | None:
    hub = repo.membership.hub
    if hub is None or repo.membership.is_hub or not hub.tree.is_file(path) or not (page := hub_page(repo)):
        return None
    return f"{page}/blob/HEAD/{quote(path, errors='replace')}"


def _other_mentions(repo: Repo, document: Document, path: str, changes: list[_LinkChange]) -> Iterator[Related]:
    """By its path; or by its name alone, where no other file has that name."""
    name = posixpath.basename(path)
    forms = {path, posixpath.relpath("/" + path, "/" + posixpath.dirname(document.path))}
    forms |= {name} if repo.tree.named(name) == [path] else set()
    pattern = re.compile(rf"(?<![\w.-])(?<!\w/)(?:{'|'.join(map(re.escape, forms))})(?![\w-])")
    mended = {offset for change in changes if change.edits for offset in range(change.start, change.end)}
    starts = (match.start() for match in pattern.finditer(document.text))
    for line in sorted({document.line_at(start) for start in starts if start not in mended}):
        yield Related(document.path, line, f"still names {path}")
