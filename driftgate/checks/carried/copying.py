"""The edits that copy a file, section or job from the hub, or refresh the lock.

A copy keeps what is the repository's own: its line ends and encoding, its action pins, and each job's `needs`.
"""

import re
from collections.abc import Iterator

from driftgate.core.config import LOCK_PATH
from driftgate.core.errors import Unavailable, Unreadable
from driftgate.core.finding import Edit, Finding
from driftgate.core.lazy import memoized, regex
from driftgate.fix.splices import narrowed, splice_of, spliced
from driftgate.formats.document import Document, is_binary
from driftgate.formats.markdown import headings, opens_section
from driftgate.hub.defaults import defaults_for
from driftgate.hub.lock import Lock, dump_lock
from driftgate.hub.units import NEEDS, PIN, Unit, digest_of, span_of
from driftgate.inputs import Repo
from driftgate.repo.editorconfig import EditorConfig
from driftgate.repo.tree import EXECUTABLE

_KEY = regex(r"^( *)[\"']?([\w-]+)[\"']?:", re.MULTILINE)


def with_copy(repo: Repo, finding: Finding) -> Finding:
    """The finding with its edits, or with the reason why it can have none."""
    try:
        return finding._replace(edits=tuple(_edits(repo, finding)))
    except Unavailable as error:
        return finding._replace(no_fix=f"copying needs the hub: {error.remedy}")
    except Unreadable as error:
        return finding._replace(no_fix=error.cause)


def _edits(repo: Repo, finding: Finding) -> list[Edit]:
    """Raises `Unreadable` where the copy could not be made to match."""
    if finding.check == "carried.lock-behind":
        return [_lock_edit(repo)]
    for unit in _by_real_path(repo).get(finding.path or "", ()):
        if unit.name == finding.subject:
            return [_edit_for(repo, unit)]
    if finding.check == "carried.missing" and not finding.subject:  # a whole tree
        inside = [u for u in repo.standard.units if u.kind == "tree-file" and u.path.startswith(f"{finding.path}/")]
        return [_whole_copy(repo, unit) for unit in inside]
    return []


def _lock_edit(repo: Repo) -> Edit:
    hub, member, old = repo.hub, repo.member, repo.membership.lock
    name = member.name if member.listed else None
    lock = Lock(old.hub if old else hub.source, hub.commit, name, defaults_for(hub, member), repo.standard)
    copy = repo.tree.document(LOCK_PATH)
    content = spliced(copy, repo.tree.read(LOCK_PATH), [narrowed(copy, 0, len(copy.text), dump_lock(lock))])
    return Edit(copy.path, "write", 0, 0, (), "refresh the lock", content)


@memoized
def _by_real_path(repo: Repo) -> dict[str, list[Unit]]:
    by_path: dict[str, list[Unit]] = {}
    for unit in repo.standard.units:
        if unit.digest:
            by_path.setdefault(repo.tree.follow(unit.path) or unit.path, []).append(unit)
    return by_path


def _edit_for(repo: Repo, unit: Unit) -> Edit:
    content = repo.hub.tree.read(unit.source)
    exists = repo.tree.is_file(unit.path)
    if not exists or unit.kind == "tree-file" or is_binary(content) or is_binary(repo.tree.read(unit.path)):
        return _whole_copy(repo, unit)
    copy, canonical = repo.tree.document(unit.path), repo.hub.tree.document(unit.source)
    original = repo.tree.read(unit.path)
    edit = _part_edit(unit, copy, canonical) if unit.name else _file_edit(unit, copy, original, canonical)
    result = edit.content if edit.whole_file else spliced(copy, original, [splice_of(copy, edit)])
    if digest_of(unit, result) != unit.digest:
        raise Unreadable(copy.path, f"the hub's text would not read as {unit.label} here, so copy it by hand")
    if unit.kind == "job":
        _require_needed_jobs(unit, Document(copy.path, result))
    return edit


def _whole_copy(repo: Repo, unit: Unit) -> Edit:
    path, content = repo.tree.follow(unit.path) or unit.path, repo.hub.tree.read(unit.source)
    if unit.kind == "file" and b"\0" not in content:  # a tree's bytes must stay the hub's
        content = _with_ends_for(repo, path, content)
    executable = repo.hub.tree.entries[unit.source].mode == EXECUTABLE
    return Edit(path, "write", 0, 0, (), f"copy the hub's {unit.source}", content, executable)


def _with_ends_for(repo: Repo, path: str, content: bytes) -> bytes:
    """Git stores LF where it converts. Elsewhere .editorconfig decides, and failing that the hub."""
    attributes = repo.attributes.of(path)
    setting = EditorConfig(repo.tree, "end_of_line").setting_for(path)
    wanted = "lf" if attributes.get("text", "eol" in attributes) else setting and setting.value
    if wanted not in ("lf", "crlf"):
        return content
    return content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n" if wanted == "crlf" else b"\n")


def _file_edit(unit: Unit, copy: Document, original: bytes, canonical: Document) -> Edit:
    text = _with_own_pins_and_needs(canonical.text, copy.text, copy.text)
    content = spliced(copy, original, [narrowed(copy, 0, len(copy.text), text)])
    return Edit(copy.path, "write", 0, 0, (), f"copy the hub's {unit.source}", content)


def _part_edit(unit: Unit, copy: Document, canonical: Document) -> Edit:
    source, own = span_of(unit, canonical) or (0, 0), span_of(unit, copy)
    text = _with_own_pins_and_needs(canonical.text[slice(*source)], copy.text[slice(*own)] if own else "", copy.text)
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


def _with_own_pins_and_needs(canonical: str, own_part: str, own_file: str) -> str:
    in_part, in_file = _pins(own_part), _pins(own_file)

    def pinned(match: re.Match[str]) -> str:
        """An action may be pinned to several commits: they are taken in turn, and the last serves for the rest."""
        pins = in_part.get(_action(match)) or in_file.get(_action(match), [])[:1]
        if not pins:
            return match[0]
        own = pins.pop(0) if len(pins) > 1 else pins[0]
        return match[1] + own.string[own.end(1) : own.start(2)] + match[2] + own.string[own.end(2) : own.end()]

    text = PIN.sub(pinned, canonical)
    own_needs = dict(_needs_by_job(own_part))
    for job, needs in reversed(list(_needs_by_job(text))):
        own = own_needs.get(job)
        if own and own[1] == needs[1] and not _names_a_dropped_job(own[0], own_part, text):
            text = text[: needs.start()] + own[0] + text[needs.end() :]
    return text


def _pins(text: str) -> dict[str, list[re.Match[str]]]:
    by_action: dict[str, list[re.Match[str]]] = {}
    for pin in PIN.finditer(text):
        by_action.setdefault(_action(pin), []).append(pin)
    return by_action


def _action(pin: re.Match[str]) -> str:
    return re.sub(r"""uses:[ \t]*["']?""", "", pin[1]).casefold()


def _needs_by_job(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for needs in NEEDS.finditer(text):
        outer = [key[2] for key in _KEY.finditer(text, 0, needs.start()) if len(key[1]) < len(needs[1])]
        yield outer[-1] if outer else "", needs


def _names_a_dropped_job(needs: str, old: str, new: str) -> bool:
    dropped = {key[2] for key in _KEY.finditer(old)} - {key[2] for key in _KEY.finditer(new)}
    return not dropped.isdisjoint(re.findall(r"[\w-]+", needs.partition(":")[2]))
