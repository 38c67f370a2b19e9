"""Gathers what the memorylint format shows beside the findings."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from driftgate.checks.rules.catalogue import catalogue
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.core.lazy import regex
from driftgate.engine.private import holds_secrets
from driftgate.inputs import Repo

# MemoryLint's apply rewrites a file as UTF-8 with LF, and may count these as line ends.
_OTHER_LINE_END = regex("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")


class ListedRule(NamedTuple):
    path: str
    line: int
    end_line: int
    text: str
    category: str


class ListedFile(NamedTuple):
    sha256: str
    plain: bool  # UTF-8 with LF line ends and no byte order mark


class Inventory(NamedTuple):
    root: str
    sources: int
    files: dict[str, ListedFile]  # the sources, and any other file that an edit names
    rules: list[ListedRule]
    unreadable: list[str]


def take_inventory(repo: Repo, root: Path, findings: Iterable[Finding], *, on_disk: bool) -> Inventory:
    sources, rules = catalogue(repo)
    unreadable = [str(error) for error in sources.unreadable]
    paths = {source.path for source in sources.read} | {edit.path for finding in findings for edit in finding.edits}
    files = {}
    for path in sorted(paths):
        try:
            # The tree gives bytes as git would store them, and apply hashes them as they lie.
            data = (root / path).read_bytes() if on_disk and (root / path).is_file() else repo.tree.read(path)
            document = repo.tree.document(path)
        except (Unreadable, OSError) as error:
            unreadable.append(str(error))
            continue
        plain = data == document.text.encode() and not _OTHER_LINE_END.search(document.text)
        files[path] = ListedFile(hashlib.sha256(data).hexdigest(), plain)
    listed = [ListedRule(rule.path, rule.line, rule.end_line, rule.text, rule.category) for rule in rules]
    listed = [rule._replace(text="(withheld)") if holds_secrets(repo, rule.path) else rule for rule in listed]
    return Inventory(str(root.resolve()), len(sources.read), files, listed, unreadable)
