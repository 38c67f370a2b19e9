"""The edits that bring a carried unit in line with the hub."""

from collections.abc import Callable, Iterable, Iterator

from driftgate.checks.carried.keeping import with_own_wiring
from driftgate.core.config import LOCK_PATH
from driftgate.core.errors import Unavailable, Unreadable
from driftgate.core.finding import Edit, Finding
from driftgate.core.lazy import memoized
from driftgate.fix.splices import narrowed, splice_of, spliced
from driftgate.formats.document import Document, is_binary
from driftgate.hub.defaults import defaults_for
from driftgate.hub.lock import Lock, dump_lock
from driftgate.hub.units import Unit, digest_of, span_of
from driftgate.inputs import Repo
from driftgate.repo.editorconfig import EditorConfig
from driftgate.repo.tree import EXECUTABLE


def with_edits(finding: Finding, edits: Callable[[], Iterable[Edit]]) -> Finding:
    try:
        return finding._replace(edits=tuple(edits()))
    except Unavailable as error:
        return finding._replace(no_fix=f"copying needs the hub: {error.remedy}")
    except Unreadable as error:
        return finding._replace(no_fix=error.cause)


def vendoring_edits(repo: Repo, finding: Finding) -> Iterator[Edit]:
    """Raises `Unreadable` where the copy could not be made to match."""
    units = _by_real_path(repo)
    own = [unit for unit in units.get(finding.path or "", ()) if unit.name == finding.subject]
    if finding.check == "carried.missing" and not own and not finding.subject:  # a whole tree
        own = [u for u in repo.standard.units if u.kind == "tree-file" and u.path.startswith(f"{finding.path}/")]
        yield from (_whole_copy(repo, unit) for unit in own)
    elif own:
        yield _edit_for(repo, own[0])


def lock_edit(repo: Repo) -> Edit:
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
    canonical = repo.hub.tree.read(unit.source)
    exists = repo.tree.is_file(unit.path)
    if not exists or unit.kind == "tree-file" or is_binary(canonical) or is_binary(repo.tree.read(unit.path)):
        return _whole_copy(repo, unit)
    copy, model = repo.tree.document(unit.path), repo.hub.tree.document(unit.source)
    original = repo.tree.read(unit.path)
    edit = _part_edit(unit, copy, model) if unit.name else _file_edit(unit, copy, original, model)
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


def _file_edit(unit: Unit, copy: Document, original: bytes, model: Document) -> Edit:
    text = with_own_wiring(model.text, copy.text, copy.text)
    content = spliced(copy, original, [narrowed(copy, 0, len(copy.text), text)])
    return Edit(copy.path, "write", 0, 0, (), f"copy the hub's {unit.source}", content)


def _part_edit(unit: Unit, copy: Document, model: Document) -> Edit:
    source, own = span_of(unit, model) or (0, 0), span_of(unit, copy)
    text = with_own_wiring(model.text[slice(*source)], copy.text[slice(*own)] if own else "", copy.text)
    if own:
        return _lines_edit(copy, unit, copy.line_at(own[0]), copy.line_at(own[1]), text)
    after = _line_to_follow(unit, copy, model, source[0])
    spaced_below = after < len(copy.lines) and copy.lines[after].strip()
    text = "\n" * bool(after) + text + "\n" * bool(spaced_below)
    return _lines_edit(copy, unit, after + 1, after, text)._replace(order=1 + source[0])


def _line_to_follow(unit: Unit, copy: Document, model: Document, position: int) -> int:
    """The last line of the nearest part that comes before it in the hub, or the last before the next one."""
    from driftgate.formats.markdown import headings, opens_section
    from driftgate.formats.workflow import jobs

    def parts(document: Document) -> list[str]:
        if unit.kind == "job":
            return list(jobs(document))
        return [heading.text for heading in headings(document) if opens_section(heading)]

    earlier = [name for name in parts(model) if (span_of(unit._replace(name=name), model) or (0,))[0] < position]
    for name in [*reversed(earlier), *(parts(copy)[-1:] if unit.kind == "job" else ())]:
        if span := span_of(unit._replace(name=name), copy):
            return copy.line_at(span[1])
    later = (span_of(unit._replace(name=name), copy) for name in parts(model))
    above = copy.text[: next((span[0] for span in later if span), None)].rstrip()
    return copy.line_at(len(above)) if above else 0


def _require_needed_jobs(unit: Unit, copy: Document) -> None:
    """GitHub refuses the whole workflow if a job needs one that is not there."""
    from driftgate.formats.workflow import jobs

    needs = jobs(copy)[unit.name].get("needs")
    for job in (needs.elements() or [needs]) if needs else ():
        if job.text and job.text not in jobs(copy):
            raise Unreadable(copy.path, f"the hub's job {unit.name} needs {job.text}, which this workflow lacks")


def _lines_edit(copy: Document, unit: Unit, first: int, last: int, text: str) -> Edit:
    return Edit(copy.path, "replace", first, last, tuple(text.split("\n")), f"copy it from the hub's {unit.source}")
