"""`extract`: drafts a spec from each source file's public names, and promotes a draft once it is reviewed."""

import argparse
import json
import os
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.specs.modes import ModeReport, OpenProject, Remark, Section
from driftgate.checks.specs.modes.coverage import coverage
from driftgate.checks.specs.modes.public_api import READERS, PublicApi, PublicName
from driftgate.checks.specs.modes.validate import validations
from driftgate.checks.specs.project import BEHAVIOR_FOLDERS, SUFFIX, Spec, read_project
from driftgate.core.errors import DriftgateError, Unreadable, did_you_mean
from driftgate.fix.splices import Splice, spliced
from driftgate.fix.writer import write_changes
from driftgate.repo.authored import marked_generated
from driftgate.repo.tree import File
from driftgate.reports.escape import markdown, markdown_code

_MARKERS = ("confidence", "requires_validation")
_INFERRED = "Inferred - requires validation"
_PROMOTION = "Spec Promotion"


class _Draft(NamedTuple):
    source: str
    path: str
    api: PublicApi


def add_extract_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--write", action="store_true", help="write a draft spec for each unspecified file")
    parser.add_argument("--promote", metavar="FILE", help="remove a reviewed draft's markers, if it validates")


def extract_report(opened: OpenProject, arguments: argparse.Namespace) -> ModeReport:
    if arguments.write and arguments.promote is not None:
        raise DriftgateError("give --write or --promote, not both: a draft is reviewed between the two")
    if (arguments.write or arguments.promote is not None) and not opened.on_disk:
        raise DriftgateError("--write and --promote need a working tree; run them in a checkout, without --branch")
    if arguments.promote is not None:
        return _promote(opened, arguments.promote)
    folder = next((name for name in BEHAVIOR_FOLDERS if opened.repo.tree.is_folder(f"specs/{name}")), "features")
    drafts, left = _plan(opened, folder)
    if arguments.write:
        files = {draft.path: _draft_file(draft, folder, opened.now.date().isoformat()) for draft in drafts}
        write_changes(opened.root, opened.repo.tree, files)
    return _report(opened, drafts, left, arguments.write)


def _plan(opened: OpenProject, folder: str) -> tuple[list[_Draft], list[Remark]]:
    repo = opened.repo
    covered = coverage(repo)
    namesakes = Counter(_slug(posixpath.basename(path)) for path in covered.specs_of)
    home = repo.tree.follow(f"specs/{folder}") or f"specs/{folder}"
    drafts: dict[str, _Draft] = {}
    left = []
    for source in covered.unspecified:
        name = _slug(posixpath.basename(source))
        if namesakes[name] > 1 or name in ("", "index", "main"):
            name = _slug(source)
        path = f"{home}/{name}{SUFFIX}"
        api = _api(opened, source)
        if isinstance(api, Remark):
            left.append(api)
        elif path in drafts or path in repo.tree.entries or _on_disk(opened, path):
            left.append(Remark(f"{path} is taken; list the file under `specifies:` in a spec", "WARN", source))
        else:
            drafts[path] = _Draft(source, path, api)
    return list(drafts.values()), left


def _on_disk(opened: OpenProject, path: str) -> bool:
    """The tree does not list a file that git ignores."""
    return opened.on_disk and os.path.lexists(os.path.join(opened.root, path))


def _slug(path: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "-", posixpath.splitext(path)[0])
    return "-".join(re.findall(r"[^\W_]+", spaced.lower()))


def _api(opened: OpenProject, source: str) -> PublicApi | Remark:
    """Or why there is none."""
    reader = READERS.get(posixpath.splitext(source)[1])
    if reader is None:
        return Remark("only Python, JavaScript and TypeScript are read; write its spec by hand", "WARN", source)
    try:
        document = opened.repo.tree.document(source)
        if marked_generated(document, opened.repo.attributes):
            return Remark("it is generated", "N/A", source)
        api = reader(document)
    except Unreadable as error:
        return Remark(error.cause, "UNVERIFIED", source, error.line)
    return api if api.names else Remark("it defines no public name", "N/A", source)


def _report(opened: OpenProject, drafts: list[_Draft], left: list[Remark], written: bool) -> ModeReport:
    covered = coverage(opened.repo)
    rows = [(draft.source, draft.path, str(len(draft.api.names))) for draft in drafts]
    sections = [
        Section("Drafts written" if written else "Can be drafted", columns=("Code", "Spec", "Requirements"), rows=rows),
        Section("Not drafted", items=left),
    ]
    step = "review each draft, write its `failure_mode`, then run `driftgate specs extract --promote FILE`"
    verdict = f"{len(covered.unspecified)}/{len(covered.specs_of)} code files unspecified"
    if written:
        verdict = f"{len(drafts)} drafted, {len(left)} not drafted"
    return ModeReport(
        "Spec Extraction",
        verdict if covered.specs_of else "no code files",
        facts=[("Next", step if written else "pass `--write` to draft the specs")] if drafts else [],
        sections=[section for section in sections if section.rows or section.items],
        data={
            "unspecified": covered.unspecified,
            "drafts": {draft.source: draft.path for draft in drafts},
            "written": [draft.path for draft in drafts if written],
        },
    )


def _draft_file(draft: _Draft, category: str, date: str) -> File:
    source, path, api = draft
    title = posixpath.basename(path).removesuffix(SUFFIX).replace("-", " ").capitalize()
    written = source if re.fullmatch(r"\w[\w./-]*", source) else json.dumps(source, ensure_ascii=False)
    lines = [
        "---",
        "type: behavior",
        f"category: {category}",
        "fidelity: behavioral",
        "criticality: IMPORTANT",
        f"failure_mode: {_INFERRED}",
        "governed-by: []",
        "satisfies: []",
        "guided-by: []",
        "extracted_from:",
        f"  - {written}",
        f"extracted_date: {date}",
        "confidence: LOW",
        "requires_validation: true",
        "extraction_reason: Inferred from the code's public names and documentation",
        "---",
        "",
        f"# {markdown(title)}",
        "",
        *([markdown(api.summary), ""] if api.summary else []),
        "## Requirements",
        "",
        *(line for name in api.names for line in _requirement(name)),
        "",
        "## Validation",
        "",
        *map(_criterion, api.names),
    ]
    return File(("\n".join(lines) + "\n").encode(errors="backslashreplace"))


def _requirement(name: PublicName) -> Iterator[str]:
    code = markdown_code(name.name)
    yield f"- [!] {code}: {markdown(name.summary)}" if name.summary else f"- [!] {code} is available to callers"
    yield from (f"  - Can fail with {markdown_code(error)}" for error in name.errors)


def _criterion(name: PublicName) -> str:
    failures = ", its failures included" if name.errors else ""
    return f"- [ ] {markdown_code(name.name)} behaves as required{failures}"


def _promote(opened: OpenProject, given: str) -> ModeReport:
    spec, tree = _named_spec(opened, given), opened.repo.tree
    facts = [("Spec", spec.path)]
    markers = [key for key in _MARKERS if key in spec.fields]
    if not markers:
        return ModeReport(_PROMOTION, "nothing to do, since it has no draft markers", facts=facts, data={"removed": []})
    if faults := _promotion_faults(opened, spec):
        section = Section("To fix first", "FAIL", items=faults)
        return ModeReport(_PROMOTION, "not promoted", fails=True, facts=facts, sections=[section], data={"removed": []})
    write_changes(opened.root, tree, {spec.path: File(_without_markers(spec, tree.read(spec.path)))})
    facts.append(("Removed", ", ".join(markers)))
    if empty := [f"`{key}`" for key in ("satisfies", "guided-by") if not spec.value(key)]:
        facts.append(("Next", f"name the related specs under {' and '.join(empty)}"))
    return ModeReport(_PROMOTION, "promoted", facts=facts, data={"removed": markers})


def _named_spec(opened: OpenProject, given: str) -> Spec:
    """From the current folder, or else from the project's root."""
    specs, tree = read_project(opened.repo).specs, opened.repo.tree
    root, location = os.path.realpath(opened.root), os.path.realpath(given)
    from_here = location.removeprefix(os.path.join(root, ""))
    for written in (from_here, given):
        if path := tree.real_file(written.replace(os.sep, "/")):
            tree.document(path)  # says why, if it cannot be read
            if path in specs:
                return specs[path]
    raise DriftgateError(f"{given} is not a spec of this project{did_you_mean(given, specs)}")


def _promotion_faults(opened: OpenProject, spec: Spec) -> list[Remark]:
    """What could not be verified holds a draft back too."""
    items = (item for validation in validations(opened.repo) for item in validation.section.items)
    faults = [item for item in items if item.path == spec.path and item.status != "WARN"]
    if spec.value("failure_mode") == _INFERRED:
        text = "`failure_mode` is still the draft's; say what breaks without this behavior"
        faults.append(Remark(text, "FAIL", spec.path, spec.fields["failure_mode"].line))
    return faults


def _without_markers(spec: Spec, original: bytes) -> bytes:
    starts = spec.document.line_starts
    marked = (spec.fields[key] for key in _MARKERS if key in spec.fields)
    splices = [Splice(starts[field.line - 1], starts[field.end_line], 0, "") for field in marked]
    return spliced(spec.document, original, splices)
