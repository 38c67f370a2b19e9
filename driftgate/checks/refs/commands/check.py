"""Weighs the evidence on each command that leads nowhere."""

import re
from collections.abc import Iterator

from driftgate.checks.refs import REFERENCES
from driftgate.checks.refs.commands.call import is_placeholder
from driftgate.checks.refs.commands.extensions import dead_hooks, extension_manifests
from driftgate.checks.refs.commands.lookup import look_up
from driftgate.checks.refs.commands.manifests import Manifests
from driftgate.checks.refs.commands.modules import look_up_module, module_proofs
from driftgate.checks.refs.commands.removals import proof_in_change, proofs_in_history
from driftgate.checks.refs.commands.uses import Miss, Proof, Use, uses_in
from driftgate.checks.refs.cues import cue_at, setting_of
from driftgate.checks.refs.proof import age_of
from driftgate.checks.refs.sources import Scan
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, did_you_mean
from driftgate.core.finding import Confidence, Finding, found, unreadable
from driftgate.core.lazy import regex
from driftgate.formats.tasks.model import is_manifest
from driftgate.inputs import Repo

_CHECK = "refs.command"
_TO_COME = regex(
    r"\b(?:planned|proposed|future|upcoming|to ?do|tbd|roadmap|backlog|will|would|suggested|scaffold\w*|once)\b"
    r"|\b(?:add|create|new)\b[^.\n]{0,40}\b(?:script|target|recipe|task|package|project)s?\b",
    re.IGNORECASE,
)
_FORBIDDEN = regex(r"(?:\bnever|\bnot|n't|\bavoid)\W{1,4}(?:run|call)(?:n?ing)?\W{1,4}[^`\n]*$", re.IGNORECASE)


@check(
    "refs.command",
    level="drift",
    reads=REFERENCES,
    fix="safe",
    subject="path",
    bad={"TODO": "Run `npm run test:unit` before a commit."},
    good={"TODO": "Run `npm run test` before a commit."},
)
def dead_commands(repo: Repo) -> Iterator[Finding]:
    """A command names a script, target, task or module that is not there.

    An agent runs it, meets an error, and then guesses at another command or skips the step.

    Applies: The repository has an agent instruction file, or `refs.include` names other documents. A spec-kit
    `extension.yml` is checked in any case.
    """
    yield from dead_hooks(repo)
    try:
        yield from _dead_names(repo)
    except NotApplicable:
        if not extension_manifests(repo):
            raise


def _dead_names(repo: Repo) -> Iterator[Finding]:
    scan, now = Scan(repo, _CHECK), Manifests(repo.tree)
    sources = scan.sources
    if repo.change.only_new and not _may_drop_a_name(repo):
        sources = [source for source in sources if not repo.change.spares(source.path)]
    uses = (use for source in sources for use in scan.within_limit(source, uses_in(source)))
    misses = [miss for use in uses if (miss := _miss(now, use))]
    misses = [miss for miss in misses if not _is_denied(miss)]
    proofs = _proofs_in_change(repo, now, misses)
    if repo.change.only_new:
        misses = _due(repo, misses, proofs)
    unproven = [miss for miss in misses if miss not in proofs]
    proofs |= proofs_in_history(repo, now, [miss for miss in unproven if miss.noun != "module"])
    proofs |= module_proofs(repo, [miss for miss in misses if miss.noun == "module"])
    findings = [
        _finding(miss, proofs.get(miss), confidence)
        for miss in misses
        if (confidence := _confidence(repo, miss, proofs.get(miss)))
    ]
    findings += [unreadable(_CHECK, error) for error in now.obstacles.values()]
    return scan.report(findings, needs_history=any(miss.places and miss.evidence for miss in unproven))


def _miss(manifests: Manifests, use: Use) -> Miss | None:
    return look_up_module(manifests.tree, use) if use.call.tool == "python" else look_up(manifests, use)


def _is_denied(miss: Miss) -> bool:
    site = miss.site
    before = site.source.document.text[max(site.passage.start, site.start - 100) : site.start]
    return bool(cue_at(site, ("absent",)) or _FORBIDDEN.search(before))


def _may_drop_a_name(repo: Repo) -> bool:
    if repo.change.base is None:
        return True
    entries = repo.tree.entries
    changed = [path for path, entry in repo.change.base.entries.items() if entries.get(path) != entry]
    if any(is_manifest(path) or (path.endswith((".py", "server.js")) and path not in entries) for path in changed):
        return True
    # A Taskfile may include any YAML file.
    return any(path.endswith((".yml", ".yaml")) for path in changed) and bool(Manifests(repo.tree).paths("task"))


def _proofs_in_change(repo: Repo, now: Manifests, misses: list[Miss]) -> dict[Miss, Proof]:
    if not misses or repo.removal_history.previous is None:
        return {}
    before = Manifests(repo.removal_history.previous)
    broken = [miss for miss in misses if _resolved_in(before, miss)]
    return {miss: proof_in_change(miss, before, now) for miss in broken}


def _resolved_in(before: Manifests, miss: Miss) -> bool:
    """Whether the earlier tree declared the name: that it merely might have is no proof."""
    call, name = miss.use.call, miss.word.text
    if _miss(before, miss.use):
        return False
    if miss.noun == "module":
        return any(map(before.tree.is_file, miss.places))
    if miss.noun == "package":
        return miss.strong or len(before.packages) > 1
    parts = [part for path in (*miss.places, *before.paths(call.tool)) for part in before.parts(call.tool, path)]
    if call.or_program and any(name in part.tasks.bodies.get(name, "").split() for part in parts):
        return False  # it only called the program of that name
    return miss.strong or any(part.tasks.has(name.removeprefix(part.prefix)) for part in parts)


def _due(repo: Repo, misses: list[Miss], proofs: dict[Miss, Proof]) -> list[Miss]:
    """What a commit may have broken. Faults are counted by subject, so one new mention brings in those like it."""
    due = set()
    for miss in misses:
        path = miss.use.source.path
        if miss in proofs or (not repo.change.spares(path) and age_of(repo, miss.site, None) != "line"):
            due.add((path, miss.word.text))
    return [miss for miss in misses if (miss.use.source.path, miss.word.text) in due]


def _confidence(repo: Repo, miss: Miss, proof: Proof | None) -> Confidence | None:
    """A line that outlived its target is dead, whatever it says. One written afterwards may mean something else."""
    site = miss.site
    if proof and age_of(repo, site, proof.commit) == "line":
        return "high"
    if site.source.portable or is_placeholder(miss.word.text) or cue_at(site, ("past", "example", "elsewhere")):
        return None
    # That a command creates something is no excuse. That it is yet to be created is one.
    cue = cue_at(site, ("made",)) and _TO_COME.search(setting_of(site))
    if miss.noun == "module" and any(map(repo.gitignore.ignores, miss.places[:1])):
        return None
    if proof and (miss.evidence or not cue):
        return "high" if miss.evidence else "medium"
    if miss.strong:
        return "medium" if cue else "high"
    return "medium" if miss.evidence and did_you_mean(miss.word.text, miss.known, 0.85) else None


def _finding(miss: Miss, proof: Proof | None, confidence: Confidence) -> Finding:
    site, name = miss.site, miss.word.text
    new = proof.new_name if proof else None
    remedy = f"write {new}" if new else f"correct the command, or {'restore' if proof else 'add'} the {miss.noun}"
    return found(
        _CHECK,
        site.place,
        name,
        f"the {miss.noun} {name} {'no longer exists' if proof else 'does not exist'}",
        evidence=proof.evidence if proof else miss.evidence + did_you_mean(name, miss.known),
        remedy=remedy,
        confidence=confidence,
        edits=site.source.document.replacing(site.start, site.end, new, remedy) if new else (),
    )
