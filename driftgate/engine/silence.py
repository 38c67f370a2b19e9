"""The ways to silence a finding: an inline comment, the config's paths, the baseline."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from driftgate.core.check import CHECKS, any_covers
from driftgate.core.config import BASELINE_PATH
from driftgate.core.finding import Finding, Fingerprint, split_known
from driftgate.core.lazy import memoized, regex
from driftgate.core.report import Suppressed
from driftgate.formats import schema
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.ignore import matcher
from driftgate.repo.tree import Tree

_REACH = 2000  # characters read on each side of a directive
_MAX_COMMENTS = 20  # that govern one line
_DIRECTIVE = regex(r"driftgate:[ \t]*ignore\[([^\]\n]{1,500})\]")
_COMMENT_OPENER = regex(r"""#|//|/\*|<!--|--|;|%|\(\*|\{-|^\s*(?:\*|'|"|\.\.|::|@?rem\b|$)""", re.IGNORECASE)
_COMMENT_CLOSER = regex(r"\s?(?:-->|\*/\}?|\*\)|-\}|#\}|#>)")

FORMAT_VERSION = 1
# One fingerprint and anchor for each accepted finding.
Baseline = list[tuple[Fingerprint, str]]
_ENTRY = schema.record(
    ("check", "anchors"), check=schema.TEXT, path=schema.TEXT, subject=schema.TEXT, anchors=schema.TEXTS
)
_SCHEMA = schema.record(("version", "findings"), version={"type": "integer"}, findings=schema.list_of(_ENTRY))


class Comment(NamedTuple):
    """A `driftgate: ignore` comment."""

    start: int
    selectors: tuple[str, ...]
    reason: str


def inline_reason(document: Document, finding: Finding) -> str | None:
    """The reason that a comment gives for silencing this finding (perhaps ""), or None if none does."""
    return next((comment.reason for comment in comments_on(document, finding)), None)


def comments_on(document: Document, finding: Finding) -> list[Comment]:
    """Those that silence this finding."""
    comments = () if _judges_the_change(finding) else _ignore_comments(document).get(finding.line or 0, ())
    return [comment for comment in comments if any_covers(comment.selectors, finding.check)]


def comments_in(document: Document) -> set[Comment]:
    return {comment for comments in _ignore_comments(document).values() for comment in comments}


def by_config(repo: Repo, findings: Iterable[Finding]) -> tuple[list[Finding], list[Suppressed]]:
    """Split findings into (kept, suppressed) by `exclude` and `per-file-ignores`."""
    kept: list[Finding] = []
    suppressed = []
    for finding in findings:
        silenced = None if _judges_the_change(finding) else _silenced_by_path(repo, finding)
        if silenced:
            suppressed.append(silenced)
        else:
            kept.append(finding)
    return kept, suppressed


def by_baseline(
    baseline: Baseline, findings: list[Finding], tree: Tree | None
) -> tuple[list[Finding], list[Suppressed]]:
    """Split findings into (kept, accepted). Given their tree, an entry also follows its text to another file."""
    eligible = [finding for finding in findings if can_be_baselined(finding)]
    accepted, kept = split_known(eligible, baseline)
    moved = []
    if tree and kept and {finding.check for finding in kept} & {check for (check, _, _), _ in baseline}:
        from driftgate.engine.following import follow

        followed = follow(baseline, eligible, {finding.fingerprint for finding in kept}, tree)
        moved = [eligible[index]._replace(baselined_at=path or "") for index, ((_, path, _), _) in followed.items()]
        others = [finding for index, finding in enumerate(eligible) if index not in followed]
        used = Counter(entry for entry in followed.values() if entry[1])  # a stub keeps its entry as a whole file
        accepted, kept = split_known(others, (Counter(baseline) - used).elements())
    kept += [finding for finding in findings if not can_be_baselined(finding)]
    # An entry holds no size, and one that was written for another line may be spent on that line elsewhere.
    entries = set(baseline)
    accepted = [
        f._replace(baselined_at=f.path or "") if f.size or (f.fingerprint, f.anchor) not in entries else f
        for f in accepted
    ]
    return kept, [
        *(Suppressed(finding, "baseline") for finding in accepted),
        *(Suppressed(finding, "baseline", f"moved from {finding.baselined_at}") for finding in moved),
    ]


def can_be_baselined(finding: Finding) -> bool:
    """Accepting what could not be seen would turn it into a pass."""
    return finding.level != "unverified" and not _judges_the_change(finding)


def _judges_the_change(finding: Finding) -> bool:
    """Such a finding is about the silencers themselves, so they have no say over it."""
    return finding.check in CHECKS and "base" in CHECKS[finding.check].needs


def _silenced_by_path(repo: Repo, finding: Finding) -> Suppressed | None:
    if finding.path is None:
        return None
    if repo.excluded(finding.path):
        return Suppressed(finding, "exclude")
    for pattern, selectors in repo.config.settings.get("per-file-ignores", {}).items():
        if any_covers(selectors, finding.check) and matcher((pattern,))(finding.path):
            return Suppressed(finding, "per-file-ignores", pattern)
    return None


@memoized
def _ignore_comments(document: Document) -> dict[int, list[Comment]]:
    """By the line that they govern: a comment's own, and the next if it stands alone."""
    comments: dict[int, list[Comment]] = {}
    for match in _DIRECTIVE.finditer(document.text) if "driftgate:" in document.text else ():
        number = document.line_at(match.start())
        line, start = document.lines[number - 1], document.line_starts[number - 1]
        first, last = match.start() - start, match.end() - start
        before, after = line[max(0, first - _REACH) : first], line[last : last + _REACH]
        if _COMMENT_OPENER.search(before) and before.count("`") % 2 == 0:
            reason, *rest = _COMMENT_CLOSER.split(after, maxsplit=1)
            alone = not re.search(r"[\w\x80-\U0010ffff]", re.sub(r"(?i)^\s*@?rem\b", "", before) + "".join(rest))
            comment = Comment(match.start(), tuple(re.split(r"[\s,]+", match[1].strip())), reason.strip(" \t:-"))
            for governed in (number, number + 1) if alone and len(line) <= _REACH else (number,):
                if len(comments.setdefault(governed, [])) < _MAX_COMMENTS:
                    comments[governed].append(comment)
    return comments


def read_baseline(tree: Tree) -> Baseline:
    if BASELINE_PATH not in tree.entries:
        return []
    document = tree.document(BASELINE_PATH)
    root = parse_data(document)
    if version := root.get("version"):
        schema.check_format_version(document, version.value, FORMAT_VERSION, version.start)
    return [
        ((entry["check"], entry.get("path"), entry.get("subject", "")), anchor)
        for entry in schema.read(document, root, _SCHEMA)["findings"]
        for anchor in entry["anchors"]
    ]


def as_baseline(findings: Iterable[Finding]) -> Baseline:
    return [(finding.fingerprint, finding.anchor) for finding in findings]


def surplus_of(findings: list[Finding], known: list[Finding]) -> list[Finding]:
    """Those that a baseline of the known ones would not accept."""
    return split_known(findings, as_baseline(known))[1]


def dump_baseline(baseline: Baseline) -> str:
    from driftgate.formats.jsonfile import dump_by_line  # which a hook should not pay for

    anchors: dict[Fingerprint, list[str]] = {}
    for fingerprint, anchor in baseline:
        anchors.setdefault(fingerprint, []).append(anchor)
    entries = [
        {"path": path, "check": check, "subject": subject, "anchors": sorted(anchors[check, path, subject])}
        for check, path, subject in sorted(anchors, key=lambda key: (key[1] or "", key[0], key[2]))
    ]
    return dump_by_line({"version": FORMAT_VERSION, "findings": entries})
