"""What checks yield and reports show."""

import posixpath
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from driftgate.core.check import Level, check_of, find_check
from driftgate.core.errors import Unreadable

Confidence = Literal["high", "medium", "low"]
Fingerprint = tuple[str, str | None, str]

LEVELS: tuple[Level, ...] = ("defect", "drift", "unverified", "note")  # worst first
THIS_CHANGE = "this change"  # in place of a commit, for the one that is not made yet
_ANCHORED_LENGTH = 500  # of a line; hashing all of a minified one for each finding would be quadratic


class Place(NamedTuple):
    """Lines and columns count from 1, columns in characters."""

    path: str | None = None
    line: int | None = None
    column: int | None = None
    end_line: int | None = None


class Related(NamedTuple):
    path: str
    line: int | None
    message: str


class Edit(NamedTuple):
    """Replaces whole lines, both ends included, or writes or removes a whole file.

    The replacement has no line ends. It is inserted where `end_line` is the line before `start_line`.
    """

    path: str
    action: Literal["replace", "delete", "write", "remove"]
    start_line: int
    end_line: int
    replacement: tuple[str, ...]
    reason: str
    content: bytes = b""  # what `write` writes
    executable: bool = False
    order: int = 0  # among insertions at one place

    @property
    def whole_file(self) -> bool:
        return self.action in ("write", "remove")


class Destination(NamedTuple):
    """Where a rule belongs."""

    action: Literal["move", "merge"]
    path: str
    section: str = ""  # a heading there, which may not exist yet
    text: str = ""  # the rule, on one line
    manual: bool = False  # it touches a constitution, which only a person may edit


class Finding(NamedTuple):
    check: str
    level: Level
    confidence: Confidence
    path: str | None
    line: int | None
    column: int | None
    end_line: int | None
    subject: str  # the thing at fault as the user wrote it, or "" for a whole file
    message: str
    evidence: str
    remedy: str
    related: tuple[Related, ...]
    edits: tuple[Edit, ...]
    rule: str = ""  # the row of the check's table of rules that decided it
    parts: frozenset[str] = frozenset()  # what it consists of, where a change can make it worse or mend some of it
    size: int = 0  # how bad it is, where that can be measured; a change that raises it answers for the finding
    broken_by: str = ""  # the commit that made it false, where history names one
    # The audit sets the rest.
    source_line: str = ""
    anchor: str = ""  # a digest of the source line, which tells findings of one fingerprint apart
    id: str = ""
    # The path of its baseline entry, where that cannot tell whether a change made it or made it worse.
    baselined_at: str = ""
    safe: bool = False  # its edits lose nothing, so they need no approval
    no_fix: str = ""  # why the edits that it would have cannot be made
    hides_others: bool = False  # an unreadable file that a per-file check needed in order to judge other files
    destination: Destination | None = None  # set by the check, for a rule that belongs elsewhere

    @property
    def fingerprint(self) -> Fingerprint:
        return self.check, self.path, self.subject

    @property
    def files(self) -> frozenset[str]:
        """Those that take part in it."""
        return frozenset(filter(None, [self.path, *(other.path for other in self.related)]))

    @property
    def blocking(self) -> bool:
        """Only a proven defect or drift can fail a run or hold the convergence issue open."""
        return self.confidence == "high" and self.level in ("defect", "drift")


class Decision(NamedTuple):
    """What a declared check yields beside its findings, before anything else."""

    title: str = ""
    dimension: str = ""  # the type, or the cross-cutting dimension, that lists it
    manual: bool = False  # nothing can decide it, so a person must
    covered_by: tuple[str, ...] = ()  # built-in checks that decide it; it takes their status
    cited: tuple[Place, ...] = ()  # what it was judged against


class LetPass(NamedTuple):
    """Something that looked like a fault, and the rule that cleared it. Checks yield these only for `--verbose`."""

    check: str
    path: str
    line: int
    subject: str
    rule: str
    reason: str
    overruled: str  # the rule that would have reported it otherwise, if any


Output = Finding | Decision | LetPass


def found(
    check: str,
    place: Place,
    subject: str,
    message: str,
    *,
    remedy: str,
    evidence: str = "",
    level: Level | None = None,
    confidence: Confidence = "high",
    related: Iterable[Related] = (),
    edits: Iterable[Edit] = (),
    rule: str = "",
    size: int = 0,
    broken_by: str = "",
) -> Finding:
    """A finding, at the check's own level unless another is given."""
    path, line, column, end_line = place
    return Finding(
        check=check,
        level=level or check_of(check).level,
        confidence=confidence,
        path=path,
        line=line,
        column=column,
        end_line=end_line or line,
        subject=subject,
        message=message,
        evidence=evidence,
        remedy=remedy,
        related=tuple(related),
        edits=tuple(edits),
        rule=rule,
        size=size,
        broken_by=broken_by,
    )


def unreadable(check: str, error: Unreadable) -> Finding:
    """For a check that reads several files and goes on past a broken one."""
    place = Place(error.path, error.line)
    return found(check, place, "", f"could not be read: {error.cause}", remedy=error.remedy, level="unverified")


def short_digest(text: str, length: int = 12) -> str:
    import hashlib  # slow to load, and a run without findings needs no digest

    return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()[:length]


def anchor_of(line: str) -> str:
    return short_digest(line[:_ANCHORED_LENGTH].strip(), 8)


def subject_across_moves(check_id: str, subject: str) -> str:
    """What no move changes of a subject. Of a path, that is its last part."""
    check = find_check(check_id)
    if check is None or check.subject == "text":
        return subject
    path, mark, anchor = subject.removeprefix("@").partition("#")
    return posixpath.basename(path.rstrip("/")) + mark + anchor if check.subject == "path" else ""


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    def rank(f: Finding) -> tuple[int, str, int, int, str, str, str]:
        return LEVELS.index(f.level), f.path or "", f.line or 0, f.column or 0, f.check, f.subject, f.message

    return sorted(findings, key=rank)


def with_ids(findings: Iterable[Finding]) -> list[Finding]:
    """An id is the fingerprint's digest. Repeats get `-2`, `-3` and so on."""
    seen: Counter[Fingerprint] = Counter()
    named = []
    for finding in findings:
        seen[finding.fingerprint] += 1
        count = seen[finding.fingerprint]
        digest = short_digest(f"{finding.check}\0{finding.path or ''}\0{finding.subject}")
        named.append(finding._replace(id=digest if count == 1 else f"{digest}-{count}"))
    return named


def split_known(
    findings: Sequence[Finding], known: Iterable[tuple[Fingerprint, str]]
) -> tuple[list[Finding], list[Finding]]:
    """Split findings into (known, surplus), given the fingerprint and anchor of each known one.

    The counts decide how many are surplus. The anchors decide which, so that the report points at the new line.
    """
    anchors = Counter(known)
    unmatched = []
    for index, finding in enumerate(findings):
        if anchors[finding.fingerprint, finding.anchor] > 0:
            anchors[finding.fingerprint, finding.anchor] -= 1
        else:
            unmatched.append(index)
    spare = Counter(fingerprint for fingerprint, _ in anchors.elements())
    surplus = set()
    for index in unmatched:
        if spare[findings[index].fingerprint] > 0:
            spare[findings[index].fingerprint] -= 1
        else:
            surplus.add(index)
    return [f for i, f in enumerate(findings) if i not in surplus], [f for i, f in enumerate(findings) if i in surplus]
