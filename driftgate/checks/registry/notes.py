"""Whether the entry's `driftNotes` still describe the repository."""

import re
from collections.abc import Iterator, Mapping

from driftgate.checks.registry.entry import example_entry, in_entry, registered
from driftgate.core.check import CHECKS, Files, check
from driftgate.core.config import Selection
from driftgate.core.errors import NotApplicable, did_you_mean
from driftgate.core.finding import Finding, Place, found
from driftgate.core.lazy import regex
from driftgate.core.wording import listing
from driftgate.engine.selection import known_checks
from driftgate.hub.types import listed_ids, project_types
from driftgate.inputs import Repo

_CHECK = "registry.stale-note"
_PARENTHESES = regex(r"\(([^()]*)\)")
_ID = regex(r"[\w-]+(?:\.[\w-]+)+")
_OPEN_WORK = regex(r"(?<![\w./-])(?:pending|not yet|owed|todo|still|behind|missing|absent)(?![\w/-]|\.\w)", re.I)

_PINNED = {
    "hub:spec/project-types.yml": """\
        types:
          site:
            checks: [{id: site.generator.pinned, letter: {file: .hugo-version}}]
        """
}


@check(
    "registry.note",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    bad={**_PINNED, **example_entry("types: [site]", "driftNotes: [Not pinned (site.generator.pined).]")},
    good=example_entry("types: [site]", "driftNotes: [Not pinned (site.generator.pinned).]"),
)
def citations(repo: Repo) -> Iterator[Finding]:
    """A drift note cites a check that cannot retire it.

    A check that the hub lacks, or that belongs to another type, never runs for this repository, so driftgate could
    never tell you that the note is out of date.

    Applies: A drift note cites a check id in parentheses.
    """
    cited = {check_id: note for note in _notes(repo) for check_id in _cited(repo, note)}
    if not cited:
        raise NotApplicable("no drift note cites a check")
    for check_id, note in cited.items():
        if _run_id(repo, check_id) is None:
            message = (
                f"a drift note cites {check_id}, which the hub lacks{did_you_mean(check_id, listed_ids(repo.hub))}"
            )
            remedy = f"{in_entry(repo)}, correct the id or delete the note"
        elif owner := _foreign_type(repo, check_id):
            message = f"a drift note cites {check_id}, a check of the type {owner}, which the entry does not declare"
            remedy = f"{in_entry(repo)}, add {owner} to `types` or delete the note"
        else:
            continue
        yield found("registry.note", Place(), check_id, message, evidence=note, remedy=remedy)


@check(
    "registry.stale-note",
    level="drift",
    reads=Files("*"),
    needs=("hub",),
    runs_last=True,
    bad={
        **_PINNED,
        **example_entry("types: [site]", "driftNotes: [Not pinned (site.generator.pinned).]"),
        ".hugo-version": "0.140.0\n",
    },
    good=example_entry("types: [site]"),
)
def stale(repo: Repo, statuses: Mapping[str, str]) -> Iterator[Finding]:
    """A drift note describes finished work.

    A drift note describes a current shortcoming. Once its check passes, or the audit is clean, it misleads its readers.

    Applies: A drift note cites a check or claims open work, and the run is not for a commit or a pull request.
    """
    notes = [note for note in _notes(repo) if _cited(repo, note) or _OPEN_WORK.search(note)]
    if not notes:
        raise NotApplicable("no drift note cites a check or claims open work")
    if repo.change.base is not None:  # the change that finishes the work must not fail for it
        raise NotApplicable("a change does not answer for the hub's notes")
    for note in notes:
        cited = _cited(repo, note)
        yield from _by_its_checks(repo, note, cited, statuses) if cited else _by_the_audit(repo, note, statuses)


def _by_its_checks(repo: Repo, note: str, cited: list[str], statuses: Mapping[str, str]) -> Iterator[Finding]:
    if any(_run_id(repo, check) is None or _foreign_type(repo, check) for check in cited):
        return  # `registry.note` reports these
    ended = {check: statuses.get(_run_id(repo, check) or "", "off") for check in cited}
    evidence = ", ".join(f"{check}: {status}" for check, status in ended.items())
    if set(ended.values()) == {"pass"}:
        message = f"a drift note waits on {listing(cited)}, which this repository now passes"
        yield found(_CHECK, Place(), note, message, evidence=evidence, remedy=_deletion(repo, note))
    elif "fail" not in ended.values():
        message = f"a drift note waits on {listing(cited)}, which this run did not decide"
        remedy = f"if the work is done: {_deletion(repo, note)}"
        yield found(_CHECK, Place(), note, message, evidence=evidence, remedy=remedy, level="note")


def _by_the_audit(repo: Repo, note: str, statuses: Mapping[str, str]) -> Iterator[Finding]:
    """A word in prose proves nothing, so neither finding can block."""
    ended = {check: status for check, status in statuses.items() if not check.startswith("registry.")}
    failing = [check for check, status in ended.items() if status == "fail"]
    left_out = [check for check in repo.config.enabled(Selection(), among=list(ended)) if ended[check] == "off"]
    claim = f'a drift note claims open work ("{_OPEN_WORK.findall(note)[0]}")'
    if failing or left_out:
        evidence = f"failing: {listing(failing)}" if failing else "this run left checks out"
        remedy = f"cite the check in parentheses or, if the work is done, {_deletion(repo, note)}"
        message = f"{claim} and does not say which check would close it"
        yield found(_CHECK, Place(), note, message, evidence=evidence, remedy=remedy, level="note", confidence="medium")
    else:
        undecided = [check for check, status in ended.items() if status in ("unverified", "manual")]
        evidence = f"not decided: {listing(undecided)}" if undecided else ""
        message = f"{claim}, and no check fails"
        yield found(
            _CHECK, Place(), note, message, evidence=evidence, remedy=_deletion(repo, note), confidence="medium"
        )


def _notes(repo: Repo) -> list[str]:
    member = registered(repo)
    if member.entry.get("status") in ("archived", "excluded"):
        raise NotApplicable(f"the repository is {member.entry['status']}")
    return list(dict.fromkeys(member.entry.get("driftNotes", ())))


def _cited(repo: Repo, note: str) -> list[str]:
    cited = []
    for inside in _PARENTHESES.findall(note):
        words = [word.strip(" `") for word in inside.split(",")]
        if all(map(_ID.fullmatch, words)):
            cited += [word for word in words if _run_id(repo, word) or _meant_as_id(repo, word)]
    return list(dict.fromkeys(cited))


def _meant_as_id(repo: Repo, word: str) -> bool:
    """Parentheses also hold file names, versions and hosts."""
    from identify.identify import tags_from_filename

    groups = {check.partition(".")[0] for check in listed_ids(repo.hub)} | set(project_types(repo.hub))
    parts = word.split(".")
    if tags_from_filename(word) or repo.tree.named(word) or parts[-1] in ("com", "org", "net", "io", "dev"):
        return False
    return parts[0] in groups or (len(parts) > 2 and all(part[0].islower() for part in parts))


def _run_id(repo: Repo, check: str) -> str | None:
    """The id under which the audit reports a cited check."""
    declared = f"hub.{check.removeprefix('hub.')}"
    if declared.removeprefix("hub.") in listed_ids(repo.hub) or declared in known_checks(repo):
        return declared
    return check if check in CHECKS else None


def _foreign_type(repo: Repo, check: str) -> str | None:
    bare = check.removeprefix("hub.")
    owners = [kind.name for kind in project_types(repo.hub).values() if any(c.id == bare for c in kind.checks)]
    return owners[0] if owners and set(owners).isdisjoint(repo.member.types) else None


def _deletion(repo: Repo, note: str) -> str:
    return f'{in_entry(repo)}, delete "{note}" from `driftNotes`'
