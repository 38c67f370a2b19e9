"""The edits that bring a file, section or job in line with the hub, or refresh the lock.

A copy keeps what is the repository's own: its line ends and encoding, its action pins, and each job's `needs`.
"""

import difflib
import re
from collections.abc import Iterator, Sequence
from itertools import islice

from driftgate.checks.carried.adapting import adapted, with_pins_raised
from driftgate.checks.carried.copies import is_decided, unit_of
from driftgate.checks.carried.locking import copy_of, lock_for, merge_of
from driftgate.core.config import LOCK_PATH
from driftgate.core.errors import REDUCE, Unavailable, Unreadable
from driftgate.core.finding import Edit, Finding
from driftgate.core.lazy import regex
from driftgate.fix.splices import narrowed, splice_of, spliced
from driftgate.formats.document import Document, is_binary
from driftgate.formats.markdown import headings, opens_section
from driftgate.hub.lock import dump_lock
from driftgate.hub.pins import Pin, by_name, exchanged, fit_for_new_use, in_turn, pins_in
from driftgate.hub.standard import hub_copy
from driftgate.hub.units import NEEDS, Unit, digest_of, span_of
from driftgate.inputs import Repo
from driftgate.repo.editorconfig import EditorConfig
from driftgate.repo.tree import EXECUTABLE

_KEY = regex(r"^( *)[\"']?([\w-]+)[\"']?:", re.MULTILINE)
_MAX_COMPARED_LINES = 5000  # difflib is quadratic


def with_copies(repo: Repo, findings: list[Finding]) -> list[Finding]:
    """Each finding with its edits, or with the reason why it can have none.

    A unit's safe findings share one edit. One that waits for approval has its own.
    """
    groups: dict[tuple[Unit | None, int | None], list[int]] = {}
    for index, finding in enumerate(findings):
        unit = unit_of(repo, finding)
        is_shared = unit is not None and not _waits(repo, finding)
        groups.setdefault((unit, None if is_shared else index), []).append(index)
    repaired = list(findings)
    for (unit, _), indexes in groups.items():
        for index, finding in zip(indexes, _repaired(repo, unit, [findings[i] for i in indexes]), strict=True):
            repaired[index] = finding
    return repaired


def _waits(repo: Repo, finding: Finding) -> bool:
    return finding.check != "carried.stale" and not (finding.check == "carried.missing" and is_decided(repo, finding))


def _repaired(repo: Repo, unit: Unit | None, findings: list[Finding]) -> list[Finding]:
    try:
        edits, refused = _unit_edits(repo, unit, findings) if unit else (_other_edits(repo, findings[0]), {})
    except Unavailable as error:
        edits, refused = [], {finding.subject: f"copying needs the hub: {error.remedy}" for finding in findings}
    except Unreadable as error:
        edits, refused = [], {finding.subject: error.cause for finding in findings}
    return [
        f._replace(no_fix=refused[f.subject]) if f.subject in refused else f._replace(edits=tuple(edits))
        for f in findings
    ]


def diff_lines(repo: Repo, unit: Unit, findings: Sequence[Finding]) -> list[str]:
    """The hunks that would mend these findings of a unit. A conflict is shown with git's markers."""
    findings = [finding for finding in findings if finding.level != "unverified"]
    own = copy_of(repo, unit) if repo.tree.is_file(unit.path) else Document(unit.path, b"")
    merge = merge_of(repo, unit) if findings and unit.fidelity == "merge" and repo.tree.is_file(unit.path) else None
    if merge and (merge.conflicts or merge.fault):
        new = own.with_text(merge.text)
    elif edits := findings and _unit_edits(repo, unit, findings)[0]:
        new = Document(unit.path, _result_of(repo, edits[0]))
    else:
        return []
    if max(len(own.lines), len(new.lines)) > _MAX_COMPARED_LINES:
        raise own.error(f"it has more than {_MAX_COMPARED_LINES:,} lines", remedy=REDUCE)
    old_lines, new_lines = (side.text.removesuffix("\n").split("\n") if side.text else [] for side in (own, new))
    return list(islice(difflib.unified_diff(old_lines, new_lines, lineterm="", n=2), 2, None))


def _other_edits(repo: Repo, finding: Finding) -> list[Edit]:
    if finding.check == "carried.lock-behind":
        old = repo.membership.lock
        text = dump_lock(lock_for(repo, old.hub if old else repo.hub.source))
        return [_rewriting(repo, LOCK_PATH, text, "refresh the lock")]
    inside = [u for u in repo.standard.units if u.kind == "tree-file" and u.path.startswith(f"{finding.path}/")]
    return [_whole_copy(repo, unit) for unit in inside]


def _unit_edits(repo: Repo, unit: Unit, findings: Sequence[Finding]) -> tuple[list[Edit], dict[str, str]]:
    """Also gives, by subject, why a finding is not mended by them. Raises `Unreadable` where none can be."""
    if not repo.tree.is_file(unit.path):
        return [_whole_copy(repo, unit)] if unit.is_copy and unit.has_content else [], {}
    if unit.digest and any(finding.subject == unit.name for finding in findings):
        return [_copy_edit(repo, unit, findings)], {}
    if unit.text is None:
        return [], {}
    own = copy_of(repo, unit)
    new, refused = adapted(repo, unit, findings)
    reason = f"follow the hub's {unit.source}"
    if new.text == own.text:
        return [], refused
    if len(findings) == 1 and _waits(repo, findings[0]):  # several may be approved in one run
        start, end, _, text, _ = narrowed(own, 0, len(own.text), new.text)
        if edits := repo.tree.document(unit.path).replacing(start, end, text, reason):
            return list(edits), refused
    return [_rewriting(repo, unit.path, new.text, reason)], refused


def _rewriting(repo: Repo, path: str, text: str, reason: str) -> Edit:
    copy = repo.tree.document(path)
    content = spliced(copy, repo.tree.read(path), [narrowed(copy, 0, len(copy.text), text)])
    return Edit(copy.path, "write", 0, 0, (), reason, content)


def _result_of(repo: Repo, edit: Edit) -> bytes:
    if edit.whole_file:
        return edit.content
    copy = repo.tree.document(edit.path)
    return spliced(copy, repo.tree.read(edit.path), [splice_of(copy, edit)])


def _hub_content(repo: Repo, unit: Unit) -> bytes:
    """The lock holds it for a file that may differ."""
    return hub_copy(repo.hub, repo.member, unit) if unit.text is None else unit.text.encode(errors="replace")


def _copy_edit(repo: Repo, unit: Unit, findings: Sequence[Finding]) -> Edit:
    content = _hub_content(repo, unit)
    if unit.kind == "tree-file" or is_binary(content) or is_binary(repo.tree.read(unit.path)):
        return _whole_copy(repo, unit)
    copy = repo.tree.document(unit.path)
    canonical = _with_own_pins(unit, Document(unit.path, content), copy_of(repo, unit))
    if unit.name:
        edit = _part_edit(unit, copy, canonical)
    else:
        canonical = with_pins_raised(repo, unit, canonical, {finding.subject for finding in findings})[0]
        edit = _rewriting(repo, unit.path, _with_own_needs(canonical.text, copy.text), f"copy the hub's {unit.source}")
    result = _result_of(repo, edit)
    if digest_of(unit, result) != unit.digest:
        raise Unreadable(copy.path, f"the hub's text would not read as {unit.label} here, so copy it by hand")
    if unit.kind == "job":
        _require_needed_jobs(unit, Document(copy.path, result))
    return edit


def _whole_copy(repo: Repo, unit: Unit) -> Edit:
    executable = repo.hub.tree.entries[unit.source].mode == EXECUTABLE
    path, content = repo.tree.follow(unit.path) or unit.path, _hub_content(repo, unit)
    if unit.kind == "file" and b"\0" not in content:  # a tree's bytes must stay the hub's
        content = _with_ends_for(repo, path, content)
    return Edit(path, "write", 0, 0, (), f"copy the hub's {unit.source}", content, executable)


def _with_ends_for(repo: Repo, path: str, content: bytes) -> bytes:
    """Git stores LF where it converts. Elsewhere .editorconfig decides, and failing that the hub."""
    attributes = repo.attributes.of(path)
    setting = EditorConfig(repo.tree, "end_of_line").setting_for(path)
    wanted = "lf" if attributes.get("text", "eol" in attributes) else setting and setting.value
    if wanted not in ("lf", "crlf"):
        return content
    return content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n" if wanted == "crlf" else b"\n")


def _part_edit(unit: Unit, copy: Document, canonical: Document) -> Edit:
    source, own = span_of(unit, canonical) or (0, 0), span_of(unit, copy)
    text = _with_own_needs(canonical.text[slice(*source)], copy.text[slice(*own)] if own else "")
    reason = f"copy it from the hub's {unit.source}"
    if own:
        return Edit(copy.path, "replace", copy.line_at(own[0]), copy.line_at(own[1]), tuple(text.split("\n")), reason)
    after = _line_to_follow(unit, copy, canonical, source[0])
    spaced_below = after < len(copy.lines) and copy.lines[after].strip()
    text = "\n" * bool(after) + text + "\n" * bool(spaced_below)
    return Edit(copy.path, "replace", after + 1, after, tuple(text.split("\n")), reason, order=1 + source[0])


def _line_to_follow(unit: Unit, copy: Document, canonical: Document, position: int) -> int:
    """The last line of the nearest part that comes before it in the hub, or the last before the next one."""
    from driftgate.formats.workflow import jobs

    def parts(document: Document) -> list[str]:
        if unit.kind == "job":
            return list(jobs(document))
        return [heading.text for heading in headings(document) if opens_section(heading)]

    earlier = [
        name for name in parts(canonical) if (span_of(unit._replace(name=name), canonical) or (0,))[0] < position
    ]
    for name in [*reversed(earlier), *(parts(copy)[-1:] if unit.kind == "job" else ())]:
        if span := span_of(unit._replace(name=name), copy):
            return copy.line_at(span[1])
    later = (span_of(unit._replace(name=name), copy) for name in parts(canonical))
    above = copy.text[: next((span[0] for span in later if span), None)].rstrip()
    return copy.line_at(len(above)) if above else 0


def _require_needed_jobs(unit: Unit, copy: Document) -> None:
    """GitHub refuses the whole workflow if a job needs one that is not there."""
    from driftgate.formats.workflow import jobs

    needs = jobs(copy)[unit.name].get("needs")
    for job in (needs.elements() or [needs]) if needs else ():
        if job.text and job.text not in jobs(copy):
            raise Unreadable(copy.path, f"the hub's job {unit.name} needs {job.text}, which this workflow lacks")


def _with_own_pins(unit: Unit, canonical: Document, own: Document) -> Document:
    """Those of the same section or job come first, and then the file's first of each action."""

    def within_unit(document: Document) -> list[Pin]:
        start, end = (span_of(unit, document) or (0, 0)) if unit.name else (0, len(document.text))
        return [pin for pin in pins_in(document, unit.follows_pins) if start <= pin.start < end]

    in_file = {name: pins[:1] for name, pins in by_name(pins_in(own, unit.follows_pins)).items()}
    ours = [pin for pins in (in_file | by_name(within_unit(own))).values() for pin in pins]
    repinned = exchanged(canonical, in_turn(within_unit(canonical), ours))
    return fit_for_new_use(repinned, own, canonical, unit.follows_pins)


def _with_own_needs(text: str, own_part: str) -> str:
    own_needs = dict(_needs_by_job(own_part))
    for job, needs in reversed(list(_needs_by_job(text))):
        own = own_needs.get(job)
        if own and own[1] == needs[1] and not _names_a_dropped_job(own[0], own_part, text):
            text = text[: needs.start()] + own[0] + text[needs.end() :]
    return text


def _needs_by_job(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for needs in NEEDS.finditer(text):
        outer = [key[2] for key in _KEY.finditer(text, 0, needs.start()) if len(key[1]) < len(needs[1])]
        yield outer[-1] if outer else "", needs


def _names_a_dropped_job(needs: str, old: str, new: str) -> bool:
    dropped = {key[2] for key in _KEY.finditer(old)} - {key[2] for key in _KEY.finditer(new)}
    return not dropped.isdisjoint(re.findall(r"[\w-]+", needs.partition(":")[2]))
