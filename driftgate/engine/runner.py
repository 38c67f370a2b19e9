"""Calls the checks, and records what each one could and could not see."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from driftgate.core.check import Check, check_of, definition_of, is_declared
from driftgate.core.errors import DriftgateError, NotApplicable, Unavailable, Unreadable
from driftgate.core.finding import Decision, Finding, LetPass, Output, Place, anchor_of, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.core.report import Suppressed
from driftgate.engine.private import holds_secrets, withheld
from driftgate.engine.reach import changes_every_file, takes
from driftgate.engine.silence import inline_reason
from driftgate.engine.workers import processes_for, started
from driftgate.formats.document import Document, is_binary
from driftgate.inputs import Repo
from driftgate.repo.authored import binary_path, marked_generated, meant_as_text
from driftgate.repo.disk import named_document

MAX_FINDINGS = 10_000  # of one check in one file

_SHARES_EACH = 8  # large files lie together, so small shares even out the work


class Results(NamedTuple):
    """Before the config and the baseline have silenced anything."""

    findings: list[Finding]
    inline: list[Suppressed]
    inapplicable: dict[str, str]  # the reason, by check id
    decisions: dict[str, Decision]
    let_pass: list[LetPass]

    def take(self, more: "Results") -> None:
        self.findings.extend(more.findings)
        self.inline.extend(more.inline)
        self.inapplicable.update(more.inapplicable)
        self.decisions.update(more.decisions)
        self.let_pass.extend(more.let_pass)


def run_checks(repo: Repo, check_ids: Iterable[str], *more: Any) -> Results:
    """Each check that is not per file is given `more` after the repository."""
    results = Results([], [], {}, {}, [])
    checks = [check_of(check_id) for check_id in check_ids]
    ids = {check.id for check in checks}
    for check in checks:
        if check.unless and check.unless[0] in ids and has_finding(repo, check.unless[0]):
            results.inapplicable[check.id] = check.unless[1]
    checks = [check for check in checks if check.id not in results.inapplicable]
    per_file = [check for check in checks if check.per_file]
    paths, due_at = _files_for(repo, per_file)
    reads_all = repo.change.paths is None and any(check.apart for check in checks)
    processes = processes_for(len(repo.tree.files if reads_all else paths))
    size = max(1, -(-len(paths) // (processes * _SHARES_EACH if processes > 1 else 1)))
    jobs = [partial(_run_whole, repo, [check], *more) for check in checks if check.apart]
    jobs += (partial(_run_on_files, repo, paths[start : start + size], due_at) for start in range(0, len(paths), size))
    with started(jobs, processes) as wait:
        shares = [_run_whole(repo, [check for check in checks if not (check.per_file or check.apart)], *more), *wait()]
    results.inapplicable.update({check.id: "there are no text files" for check in per_file})
    for share, _ in shares:
        results.take(share)
    for check_id in set().union(*(applied for _, applied in shares)):
        del results.inapplicable[check_id]
    return results


def _run_whole(repo: Repo, checks: list[Check], *more: Any) -> tuple[Results, set[str]]:
    results = Results([], [], {}, {}, [])
    for check in checks:
        if (reason := _call(check, results, repo, None, *more)) is not None:
            results.inapplicable[check.id] = reason
    return results, set()


@memoized
def has_finding(repo: Repo, check_id: str) -> bool:
    """Whatever silences it. A check that cannot look has none."""
    try:
        return any(outputs_of(check_of(check_id), repo))
    except (NotApplicable, Unavailable, Unreadable):
        return False


def outputs_of(check: Check, repo: Repo, *more: Any) -> Iterable[Output]:
    definition = definition_of(check.id)
    if definition.declares and is_declared(check.id):
        return definition.declares.run(repo, check.id)
    return definition.function(repo, *more)


def _files_for(repo: Repo, checks: list[Check]) -> tuple[list[str], Callable[[str], list[Check]]]:
    """The files for these per-file checks, and which of the checks are due at each."""
    changed = repo.change.paths
    everywhere = [check for check in checks if changed is None or changes_every_file(repo, check)]
    paths = repo.tree.files if everywhere else sorted(changed or ())

    def due_at(path: str) -> list[Check]:
        return [
            check
            for check in (checks if changed is None or path in changed else everywhere)
            if takes(repo, check, path)
        ]

    return paths if checks else [], due_at


def _run_on_files(repo: Repo, paths: Iterable[str], due_at: Callable[[str], list[Check]]) -> tuple[Results, set[str]]:
    """Also gives the checks that applied to some file. One file is in memory at a time."""
    results, applied = Results([], [], {}, {}, []), set[str]()
    for path in paths:
        if not (due := due_at(path)):
            continue
        try:
            document = _own_text(repo, path)
        except Unreadable as error:
            results.findings.extend(unreadable(check.id, error) for check in due)
            applied.update(check.id for check in due)
            continue
        for check in due if document else ():
            if (reason := _call(check, results, repo, document)) is None:
                applied.add(check.id)
            else:
                results.inapplicable[check.id] = reason
    return results, applied


def _own_text(repo: Repo, path: str) -> Document | None:
    entry = repo.tree.entries.get(path)
    if entry is None or not entry.regular or not repo.owns(path) or binary_path(path, repo.attributes):
        return None
    document = repo.tree.kept(path)
    if document is None:
        data = repo.tree.read(path)
        if is_binary(data) and not meant_as_text(path):
            return None
        document = Document(path, data)
    return None if marked_generated(document, repo.attributes) else document


def _call(check: Check, results: Results, repo: Repo, document: Document | None, *more: Any) -> str | None:
    """Adds the check's findings to the results. Returns the reason if it does not apply."""
    try:
        outputs = outputs_of(check, repo, document) if document else outputs_of(check, repo, *more)
        kept = _outside_copies(repo, document, outputs) if document and check.house_style else outputs
        for result in _within_limit(kept):
            if isinstance(result, Decision):
                results.decisions[check.id] = result
            elif isinstance(result, LetPass):
                results.let_pass.extend([] if holds_secrets(repo, result.path) else [result])
            else:
                _record(result, document if document and document.path == result.path else None, repo, results)
    except NotApplicable as reason:
        return str(reason)
    except Unreadable as error:
        hides_others = document is not None and error.path != document.path
        results.findings.append(unreadable(check.id, error)._replace(hides_others=hides_others))
    except Unavailable as error:
        results.findings.append(found(check.id, Place(), "", error.cause, remedy=error.remedy, level="unverified"))
    except Exception as error:
        if isinstance(error, DriftgateError) or os.environ.get("DRIFTGATE_DEBUG"):
            raise
        results.findings.append(_crashed(check, document, error))
    return None


def _crashed(check: Check, document: Document | None, error: Exception) -> Finding:
    """A bug costs one check, not the run. The exception's text is left out, because it may quote a private file."""
    return found(
        check.id,
        Place(document.path if document else None),
        check.id,
        f"{check.id} stopped with {type(error).__name__}, which is a bug in driftgate",
        remedy="run again with DRIFTGATE_DEBUG=1, and report the traceback",
        level="unverified",
    )


def _within_limit(outputs: Iterable[Output]) -> Iterator[Output]:
    counts: Counter[str] = Counter()
    for result in outputs:
        if not isinstance(result, Finding) or result.path is None:
            yield result
            continue
        counts[result.path] += 1
        if counts[result.path] <= MAX_FINDINGS:
            yield result
        elif counts[result.path] == MAX_FINDINGS + 1:
            message = f"{result.check} has more than {MAX_FINDINGS:,} findings here, and the rest are left out"
            remedy = "fix those that are listed, or list the file under `exclude` in .driftgate.yml"
            yield found(result.check, Place(result.path), "", message, remedy=remedy, level="unverified")


def _outside_copies(repo: Repo, document: Document, outputs: Iterable[Output]) -> list[Output]:
    """The style of what a member carries verbatim is the hub's to mend."""
    kept, membership = list(outputs), repo.membership
    if not kept or membership.is_hub or not (membership.hub or membership.lock):
        return kept
    from driftgate.project.copied_text import copied_lines

    copied = copied_lines(repo, document)
    return [result for result in kept if not isinstance(result, Finding) or result.line not in copied]


def _record(finding: Finding, document: Document | None, repo: Repo, results: Results) -> None:
    if document is None and finding.path and finding.line:
        try:
            document = named_document(repo.tree, finding.path)
        except Unreadable:
            document = None
    if document is None or not finding.line or finding.line > len(document.lines):
        results.findings.append(withheld(repo, finding))
        return
    line = document.lines[finding.line - 1]
    finding = finding._replace(source_line=line, anchor=anchor_of(line))
    finding = withheld(repo, finding)
    reason = inline_reason(document, finding)
    if reason is None:
        results.findings.append(finding)
    else:
        results.inline.append(Suppressed(finding, "inline", reason))
