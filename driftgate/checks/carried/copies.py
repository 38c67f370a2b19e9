"""The files, sections, jobs and folders that the hub requires: whether each is here, and equals the hub's copy."""

from collections.abc import Callable, Iterator

from driftgate.checks.carried import SHARED_FILES
from driftgate.checks.carried.differences import differences, noun_of, parts_of
from driftgate.core.check import Level, check
from driftgate.core.errors import BY_HAND, NotApplicable, Unreadable
from driftgate.core.finding import Finding, Fingerprint, Place, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.core.wording import listing
from driftgate.hub.divergences import UNDECIDED
from driftgate.hub.standard import OwnedTree
from driftgate.hub.units import Unit, label_of, span_of
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

COPY_CHECKS = ("carried.missing", "carried.stale", "carried.modified", "carried.differs")  # those of `by_unit`
_NOT_STOOD_UP = "carried.not-stood-up"
_MIN_REQUIRED = 6  # files and folders; a shorter list of absences reads well as it is
_MAX_SHARE_PRESENT = 0.25  # is next to nothing, since any repository has a README and a few dotfiles

_SIX_FILES = ("README.md", "AGENTS.md", "LICENSE", "SECURITY.md", ".editorconfig", ".gitattributes")
_LINT_MANIFEST = "baseline: [{path: ruff.toml, fidelity: verbatim}]\n"
_LINT_CONFIG = "line-length = 120\n"
_RELEASES = "## Releases\nTag from main, and sign the tag.\n"
_SHARED_SECTION = {
    "hub:spec/files.yml": "baseline:\n  - path: AGENTS.md\n    sections: [{name: Releases, fidelity: verbatim}]\n",
    "hub:AGENTS.md": _RELEASES,
}


def copy_from_hub(repo: Repo, findings: list[Finding]) -> list[Finding]:
    from driftgate.checks.carried.copying import with_copies

    return with_copies(repo, findings)


def is_decided(repo: Repo, finding: Finding) -> bool:
    """What the hub's ledger calls undecided may be absent on purpose, so adding it waits for approval."""
    label = label_of(finding.path, finding.subject).casefold()
    return not any(r.disposition == UNDECIDED and r.unit.casefold() == label for r in repo.standard.rulings)


@check(
    "carried.not-stood-up",
    level="defect",
    reads=SHARED_FILES,
    needs=("standard",),
    bad={
        "hub:spec/files.yml": "baseline:\n" + "".join(f"  - path: {path}\n" for path in _SIX_FILES),
        "README.md": "# Shop\n",
    },
    good=dict.fromkeys(_SIX_FILES[1:], "...\n"),
)
def not_stood_up(repo: Repo) -> Iterator[Finding]:
    """The repository has next to none of the files that the hub requires.

    The repository has not been set up yet, so a list of every absent file would not help. You get this one finding
    instead, and the checks that would write that list are `n/a`.

    Applies: The hub requires six or more files and folders here. The check fails if the repository has a quarter of
    them or fewer.
    """
    standard = repo.standard
    # A tree counts once, however many files it holds.
    paths = {unit.path for unit in standard.units if unit.kind == "file"} | {tree.target for tree in standard.trees}
    required = sorted(paths - {ruling.unit for ruling in standard.rulings if ruling.disposition == "accepted"})
    if len(required) < _MIN_REQUIRED:
        raise NotApplicable(f"the hub requires fewer than {_MIN_REQUIRED} files here")
    absent = [path for path in required if repo.tree.resolve(path) is None and not repo.tree.opaque(path)]
    carried = len(required) - len(absent)
    if carried <= len(required) * _MAX_SHARE_PRESENT:
        message = f"the repository is not set up: it has {carried} of the {len(required)} paths that the hub requires"
        remedy = f"copy those paths from the hub, then audit again; `--ignore {_NOT_STOOD_UP}` lists every absence"
        yield found(_NOT_STOOD_UP, Place(), "", message, evidence=f"it lacks {listing(absent)}", remedy=remedy)


@check(
    "carried.missing",
    level="defect",
    reads=SHARED_FILES,
    needs=("standard",),
    fix=is_decided,
    repair=copy_from_hub,
    unless=NOT_SET_UP,
    bad={"hub:spec/files.yml": _LINT_MANIFEST, "hub:ruff.toml": _LINT_CONFIG, "ruff.toml": None},
    good={"ruff.toml": _LINT_CONFIG},
)
def missing(repo: Repo) -> Iterator[Finding]:
    """A shared file, or a part of one, is missing.

    Coding agents and CI rely on the shared files being there. An absent file is a defect. An absent section or
    `interface` workflow is only drift, since it may have been renamed. An absent key or line of a `subset` file is
    drift too.

    Applies: The hub's `spec/files.json` declares something for this repository.
    """
    return _findings_of(repo, "carried.missing", lambda unit: True)


@check(
    "carried.stale",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    fix="safe",
    repair=copy_from_hub,
    bad={
        **_SHARED_SECTION,
        "hub-earlier:AGENTS.md": "## Releases\nTag from main.\n",
        "AGENTS.md": "## Releases\nTag from main.\n",
    },
    good={"AGENTS.md": _RELEASES},
)
def stale(repo: Repo) -> Iterator[Finding]:
    """A shared file, or a value or pin in it, is behind the hub.

    The hub has moved on and the copy has not: it equals an earlier revision, has a change still to merge, or pins an
    older version. The fix loses nothing that was written here.

    Applies: The hub declares something `verbatim`, `merge` or `subset` for this repository, or has it follow pins.
    """
    return _findings_of(repo, "carried.stale", _is_compared)


@check(
    "carried.modified",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    repair=copy_from_hub,
    bad={**_SHARED_SECTION, "AGENTS.md": "## Releases\nTag from any branch.\n"},
    good={"AGENTS.md": _RELEASES},
)
def modified(repo: Repo) -> Iterator[Finding]:
    """A verbatim copy, or a value of a `subset` file, matches no revision of the hub's.

    Someone changed shared text in one repository. Make the change in the hub so that every member gets it, or undo it.
    Each further edit of a verbatim copy is reported as new drift.

    Applies: The hub declares something `verbatim` or `subset` for this repository.
    """
    return _findings_of(repo, "carried.modified", lambda unit: unit.fidelity in ("verbatim", "subset"))


@check(
    "carried.differs",
    level="drift",
    reads=SHARED_FILES,
    needs=("standard",),
    repair=copy_from_hub,
    bad={
        ".driftgate.yml": "hub: standards\n",
        "standards/spec/files.yml": _LINT_MANIFEST,
        "standards/ruff.toml": _LINT_CONFIG,
        "ruff.toml": "line-length = 100\n",
    },
    good={"ruff.toml": _LINT_CONFIG},
)
def differs(repo: Repo) -> Iterator[Finding]:
    """A verbatim copy differs, and the hub lacks the history to say whether it is stale or modified.

    The copy may only be out of date, or someone may have edited it on purpose. Read it before you replace it.

    Applies: The hub is a shallow clone or a plain folder, or the lock was written from one.
    """
    return _findings_of(repo, "carried.differs", _is_verbatim)


def with_ruling(repo: Repo, label: str, finding: Finding) -> Finding:
    """The finding, with what the hub's ledger says of this unit."""
    ruling = next((r for r in repo.standard.rulings if r.unit.casefold() == label.casefold()), None)
    if ruling is None or finding.level == "unverified":
        return finding
    finding = finding._replace(evidence="; ".join(filter(None, [finding.evidence, ruling.said])))
    if ruling.disposition == "accepted":
        return finding._replace(level="note", remedy="none: the hub accepts this difference")
    return finding


def exempt_the_hub(repo: Repo) -> None:
    if repo.membership.is_hub:
        raise NotApplicable("this repository is the hub")


def _is_verbatim(unit: Unit) -> bool:
    return unit.fidelity == "verbatim"


def _is_compared(unit: Unit) -> bool:
    return unit.is_copy or unit.follows_pins


def _findings_of(repo: Repo, check: str, governs: Callable[[Unit], bool]) -> Iterator[Finding]:
    if not any(map(governs, repo.standard.units)):
        raise NotApplicable("the hub declares nothing of this kind for this repository")
    return (finding for finding in _compare(repo) if finding.check == check)


@memoized
def _compare(repo: Repo) -> list[Finding]:
    absent_trees = [tree for tree in repo.standard.trees if _wholly_absent(repo, tree)]
    findings = [with_ruling(repo, tree.target, _absent_tree(tree)) for tree in absent_trees]
    covered = tuple(tree.target + "/" for tree in absent_trees)
    for unit, own in by_unit(repo).items():
        findings += [] if unit.kind == "tree-file" and unit.path.startswith(covered) else own
    return findings


@memoized
def by_unit(repo: Repo) -> dict[Unit, list[Finding]]:
    """Where two units of one file find the same fault, it belongs to the one that has a copy to offer."""
    findings: dict[Unit, list[Finding]] = {unit: [] for unit in repo.standard.units}
    seen: set[tuple[Fingerprint, int | None]] = set()
    for unit in sorted(findings, key=lambda unit: not unit.has_content):
        try:
            own = [_ruled_on(repo, unit, finding) for finding in _compare_unit(repo, unit)]
        except Unreadable as error:
            own = [unreadable(check, error) for check in ("carried.missing", "carried.stale", "carried.modified")]
        findings[unit] = [f for f in own if (f.fingerprint, f.line) not in seen]
        seen.update((finding.fingerprint, finding.line) for finding in own)
    return findings


def unit_of(repo: Repo, finding: Finding) -> Unit | None:
    """None for a finding about the lock, or about a whole tree."""
    return _units_by_finding(repo).get((finding.fingerprint, finding.line))


@memoized
def _units_by_finding(repo: Repo) -> dict[tuple[Fingerprint, int | None], Unit]:
    return {(finding.fingerprint, finding.line): unit for unit, own in by_unit(repo).items() for finding in own}


def _ruled_on(repo: Repo, unit: Unit, finding: Finding) -> Finding:
    """A ruling may name one key, line or pin of a file."""
    narrow = with_ruling(repo, label_of(unit.path, finding.subject), finding)
    return with_ruling(repo, unit.label, finding) if narrow is finding else narrow


def _wholly_absent(repo: Repo, tree: OwnedTree) -> bool:
    has_files = any(unit.path.startswith(tree.target + "/") for unit in repo.standard.units)
    return has_files and repo.tree.resolve(tree.target) is None and not repo.tree.opaque(tree.target)


def _absent_tree(tree: OwnedTree) -> Finding:
    message = "the hub requires this folder, and it is absent"
    return found("carried.missing", Place(tree.target), "", message, remedy=f"copy {tree.source}/ from the hub")


def _compare_unit(repo: Repo, unit: Unit) -> Iterator[Finding]:
    path = repo.tree.real_file(unit.path)
    if path is None:
        if repo.tree.opaque(unit.path):
            raise Unreadable(unit.path, "it leads out of the repository, or into a submodule", remedy=BY_HAND)
        is_wanted_folder = not _is_compared(unit) and repo.tree.resolve(unit.path) is not None
        if not unit.name and not is_wanted_folder:
            yield _absent(unit, unit.path)
        return
    place = Place(path, 1)
    if unit.name:
        document = repo.tree.document(path)
        span = span_of(unit, document)
        if span is None:
            yield _absent(unit, path)
            return
        place = document.place(*span)._replace(column=None)
    yield from differences(repo, unit, path, place)


def _absent(unit: Unit, path: str) -> Finding:
    if unit.name:
        message = f"the hub requires {noun_of(unit)}, and it is absent"
        remedy = f"copy the {unit.kind} from the hub's {unit.source}"
        return found("carried.missing", Place(path), unit.name, message, remedy=remedy, level="drift")
    remedy = f"copy {unit.source} from the hub" if unit.is_copy else f"add it; the hub's {unit.source} is the model"
    if unit.fidelity == "presence" and unit.source == unit.path:
        remedy = "add it"
    level: Level = "drift" if unit.fidelity == "interface" else "defect"
    message = "the hub requires this file, and it is absent"
    finding = found("carried.missing", Place(path), "", message, remedy=remedy, level=level)
    return finding._replace(parts=parts_of(unit)) if unit.fidelity == "subset" else finding
