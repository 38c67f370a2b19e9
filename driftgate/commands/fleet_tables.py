"""What a member adds to the fleet's tables: the state of its shared files, and the versions that it pins."""

from driftgate.checks.carried.copies import by_unit
from driftgate.checks.versions.toolchain.projects import toolchains
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.core.report import Report
from driftgate.formats.version import numbers_of
from driftgate.hub.calls import workflow_paths
from driftgate.hub.pins import refs_in
from driftgate.inputs import Repo
from driftgate.repo.hook_config import hook_config_paths
from driftgate.repo.tree import is_within
from driftgate.reports.fleet import FILE_STATES


def shared_files(repo: Repo, report: Report) -> dict[str, str]:
    """By path, one of `FILE_STATES`. A tree counts as one. Empty where the sweep did not compare them."""
    if all(check.status == "off" for check in report.checks if check.id in ("carried.missing", "carried.stale")):
        return {}
    accepted = {entry.finding.fingerprint for entry in report.suppressed}

    def state_of(finding: Finding) -> str:
        if finding.level == "unverified":
            return "unverified"
        if finding.level == "note" or finding.fingerprint in accepted:
            return "accepted"
        if finding.check == "carried.missing":
            return "incomplete" if finding.subject else "absent"
        return "behind" if finding.check == "carried.stale" else "changed"

    contracts = [finding for finding in report.findings if finding.check == "carried.contract"]
    states: dict[str, set[str]] = {}
    for unit, findings in by_unit(repo).items():
        trees = (f"{tree.target}/" for tree in repo.standard.trees if is_within(unit.path, tree.target))
        own = [*findings, *(finding for finding in contracts if finding.path == unit.path)]
        states.setdefault(next(trees, unit.path), {"ok"}).update(map(state_of, own))
    return {path: next(state for state in FILE_STATES if state in states[path]) for path in sorted(states)}


def pinned_versions(repo: Repo) -> dict[str, dict[str, list[str]]]:
    """By `action`, `hook` or `toolchain`, then by name. A file that cannot be read is the audit's to report."""
    found: dict[str, dict[str, set[str]]] = {"action": {}, "hook": {}, "toolchain": {}}
    for path in filter(repo.tree.is_file, (*workflow_paths(repo.tree), *hook_config_paths(repo.tree))):
        try:
            for pin in refs_in(repo.tree.document(path)):
                found["hook" if pin.is_hook else "action"].setdefault(pin.name, set()).add(pin.shown)
        except Unreadable:
            continue
    for chain in toolchains(repo)[0]:
        for one in chain.pins:
            if not chain.folder and one.role in ("range", "floor", "pin"):
                name = chain.language.name + " (supported)" * (one.role != "pin")
                found["toolchain"].setdefault(name, set()).add(one.value.text)
    return {
        kind: {name: sorted(names[name], key=lambda text: (numbers_of(text), text)) for name in sorted(names)}
        for kind, names in found.items()
    }
