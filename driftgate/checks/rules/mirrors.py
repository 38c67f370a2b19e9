"""Finds the files that are declared to be copies of another."""

import posixpath
import re
from collections.abc import Mapping

from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end
from driftgate.inputs import Repo

_HEAD_LENGTH = 600
_COPIED_FROM = regex(
    r"(?:(?:generated|synced|synchroni[sz]ed|copied|mirrored)\b[^\n]{0,80}?\bfrom|(?:mirror|copy) of|\bmirrors"
    r"|generated\b[^\n]{0,120}?\s{0,3}\bsource:)[ \t:`*\[\"'@]{1,6}"
    r"(?:the [`\[]{0,2})?(?:root [`\[]{0,2})?([\w./-]{1,200}\.mdc?)\b",
    re.IGNORECASE,
)


def originals(repo: Repo, documents: Mapping[str, Document]) -> dict[str, str]:
    """The original of each copy. No original is itself a copy."""
    claims = _by_hub(repo, documents)
    for path, document in documents.items():
        if original := _named_original(repo, document, documents):
            claims[path] = original
    copies: dict[str, str] = {}
    for copy in sorted(claims, reverse=True):
        original = claims[copy]
        while original in copies:
            original = copies[original]
        if original != copy:
            copies[copy] = original
    for copy in copies:
        while copies[copy] in copies:
            copies[copy] = copies[copies[copy]]
    return copies


def _named_original(repo: Repo, document: Document, documents: Mapping[str, Document]) -> str | None:
    start = frontmatter_end(document.text)
    for match in _COPIED_FROM.finditer(document.text, start, start + _HEAD_LENGTH):
        for name in posixpath.join(posixpath.dirname(document.path), match[1]), match[1]:
            real = repo.tree.real_file(name)
            if real in documents and real != document.path:
                return real
    return None


def _by_hub(repo: Repo, documents: Mapping[str, Document]) -> dict[str, str]:
    """Whole files that the hub wants verbatim, from one canonical text."""
    first: dict[str, str] = {}
    copies = {}
    for unit in sorted(repo.known_units, key=lambda unit: (unit.path != "AGENTS.md", unit.path)):
        if unit.fidelity == "verbatim" and not unit.name and unit.digest and unit.path in documents:
            copies[unit.path] = first.setdefault(unit.digest, unit.path)
    return copies
