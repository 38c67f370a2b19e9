"""Keeps the lines of memory files, which hold secrets, out of every check's findings."""

from driftgate.agents.files import MEMORY_FILES, is_private
from driftgate.core.check import check_of, find_check
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding, short_digest
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo


def withheld(repo: Repo, finding: Finding) -> Finding:
    """Without the excerpt, without edits (each repeats its line), and without wording that quotes a sentence."""
    paths = [finding.path, *(place.path for place in finding.related)]
    quotes = (check := find_check(finding.check)) is not None and check.quotes and finding.level != "unverified"
    if quotes and any(path and holds_secrets(repo, path) for path in paths):
        finding = _without_wording(finding)
    if any(holds_secrets(repo, edit.path) for edit in finding.edits):
        finding = finding._replace(edits=())
    return finding._replace(source_line="") if finding.path and holds_secrets(repo, finding.path) else finding


def holds_secrets(repo: Repo, path: str) -> bool:
    return is_private(path) or path in _link_targets(repo)


@memoized
def _link_targets(repo: Repo) -> set[str | None]:
    targets = set()
    for name in (*MEMORY_FILES, *repo.tree.named("MEMORY.md")):
        try:
            targets.add(repo.tree.real_file(name))
        except Unreadable:
            continue
    return targets


def _without_wording(finding: Finding) -> Finding:
    title = check_of(finding.check).title
    return finding._replace(
        subject=f"withheld-{short_digest(finding.subject, 8)}",  # the digest keeps fingerprints apart
        message=title[0].lower() + title[1:],
        evidence="the text is withheld, since memory files hold secrets",
        remedy="read the lines that this names, and correct or remove one",
        related=tuple(place._replace(message="the other place") for place in finding.related),
        destination=None,
    )
