"""Commands that name a script, target or module that is not there."""

import re
from collections.abc import Iterator
from functools import partial

from driftgate.checks.refs import REFERENCES
from driftgate.checks.refs.calls import call_sites, is_placeholder
from driftgate.checks.refs.definitions import now_passes_on
from driftgate.checks.refs.excuses import is_forbidden, is_in_a_foreign_sentence, surrounding_text
from driftgate.checks.refs.extensions import dead_hooks, extension_manifests
from driftgate.checks.refs.managers import left_managers
from driftgate.checks.refs.nameclaim import CommandClaim, ModuleClaim, TaskClaim
from driftgate.checks.refs.options import OptionClaim, lost_options
from driftgate.checks.refs.reach import Reach, everywhere, naming_what_went
from driftgate.checks.refs.scan import NEEDS_PROOF, STILL_IN_USE, Scan, could_be_in_a_submodule, said
from driftgate.checks.refs.sources import SourceDocument, wiring_files_of
from driftgate.checks.refs.targets import Manifests, UnresolvedName, look_up
from driftgate.core.check import check
from driftgate.core.errors import NotApplicable, did_you_mean
from driftgate.core.finding import Output, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.core.rules import Rule
from driftgate.formats.tasks import is_manifest
from driftgate.inputs import Repo
from driftgate.project.reads import DROPPED_OPTIONS, has_a_dropped_option, may_be_settings, may_drop_an_option

_CHECK = "refs.command"
_TO_COME = regex(
    r"\b(?:planned|proposed|future|upcoming|to ?do|tbd|roadmap|backlog|will|would|suggested|scaffold\w*|once)\b"
    r"|\b(?:add|create|new)\b[^.\n]{0,40}\b(?:script|target|recipe|task|package|project)s?\b",
    re.IGNORECASE,
)


@check(
    "refs.command",
    level="drift",
    reads=REFERENCES + DROPPED_OPTIONS,
    fix="safe",
    subject="path",
    rules=lambda: RULES,
    bad={
        "AGENTS.md": "Run `npm run test:unit` before a commit.\n",
        "package.json": '{"scripts": {"test": "vitest"}}\n',
        "earlier:package.json": '{"scripts": {"test:unit": "vitest"}}\n',
    },
    good={"AGENTS.md": "Run `npm run test` before a commit.\n"},
)
def dead_commands(repo: Repo) -> Iterator[Output]:
    """A command names a script, target, task, module or option that is not there.

    An agent runs it, meets an error, and then guesses at another command or skips the step.

    Applies: The repository has an agent instruction file or CI, build or agent settings, or `refs.include` names other
    documents. A spec-kit `extension.yml` is checked in any case.
    """
    yield from dead_hooks(repo)
    try:
        yield from _dead_names(repo)
    except NotApplicable:
        if not extension_manifests(repo):
            raise


def _dead_names(repo: Repo) -> Iterator[Output]:
    scan, now = Scan(repo, _CHECK, wiring_files_of), Manifests(repo.tree)

    def misses_in(source: SourceDocument) -> Iterator[UnresolvedName]:
        return filter(None, (look_up(now, use) for use in scan.within_limit(source, call_sites(source))))

    reaches = [*naming_what_went(repo), *_reaches(repo, now)]
    sources = scan.within_reach(*reaches, suspects=misses_in)
    misses = (miss for source in sources for miss in misses_in(source))
    claims: list[CommandClaim] = [
        ModuleClaim(repo, miss) if miss.noun == "module" else TaskClaim(repo, miss, now) for miss in misses
    ]
    if reaches or not repo.change.only_new:  # these block only with proof, and an edit of the text makes none
        claims += lost_options(repo, sources)
        claims += (claim for source in sources for claim in left_managers(repo, source))
    yield from scan.judge(claims, RULES)
    yield from scan.obstacles
    yield from (unreadable(_CHECK, error) for error in now.obstacles.values())


def _reaches(repo: Repo, now: Manifests) -> Iterator[Reach]:
    """Any line of a manifest may decide whether a name exists, and a lock file tells the package manager."""
    for name, path in repo.change.names.items():
        is_lost_or_read = may_be_settings(repo, name) and (
            path not in repo.tree.entries or name in _included(repo, now)
        )
        if repo.change.sweeping or is_manifest(name) or is_lost_or_read:
            yield everywhere
            return
        if may_drop_an_option(repo, path):
            yield partial(has_a_dropped_option, repo, path)


@memoized
def _included(repo: Repo, now: Manifests) -> set[str]:
    """These tools take tasks from files of any name."""
    return {
        part.path for tool in ("make", "just", "task") for path in now.paths(tool) for part in now.parts(tool, path)
    }


def _is_denied(claim: CommandClaim) -> bool:
    return "absent" in claim.excuses or is_forbidden(claim.site)


def _is_to_come(claim: CommandClaim) -> bool:
    """That a command creates something is no excuse. That it is yet to be created is one."""
    return "made" in claim.excuses and _TO_COME.search(surrounding_text(claim.site)) is not None


def _is_in_a_submodule(claim: CommandClaim) -> bool:
    """Unless the command says where it runs."""
    use = claim.miss and claim.miss.use
    return bool(use and not use.call.folder and "" in use.folders) and could_be_in_a_submodule(claim)


def _is_ignored(claim: CommandClaim) -> bool:
    return claim.noun == "module" and any(
        map(claim.repo.gitignore.ignores, claim.miss.places[:1] if claim.miss else ())
    )


def _undeclared(claim: CommandClaim) -> object:
    miss = claim.miss
    return miss and miss.is_undeclared and (claim.ending or miss.evidence + did_you_mean(claim.written, miss.known))


def _undeclared_in_another_language(claim: CommandClaim) -> object:
    return is_in_a_foreign_sentence(claim.site) and _undeclared(claim)


def _is_handed_on(claim: CommandClaim) -> bool:
    return isinstance(claim, OptionClaim) and claim.ending is not None and now_passes_on(claim.repo, claim.ending)


def _unknown_option(claim: CommandClaim) -> str | None:
    is_own = isinstance(claim, OptionClaim) and claim.could_be_in
    return "no code has that name" if is_own else None


RULES: tuple[Rule[CommandClaim], ...] = (
    NEEDS_PROOF,
    Rule("said-absent", "pass", _is_denied, "the file says that it need not be there, or must not be run"),
    Rule("record", "pass", said("record"), "it stands in a changelog, or under a date"),
    STILL_IN_USE,
    Rule("handed-on", "pass", _is_handed_on, "the script now hands its arguments to another program"),
    Rule("outlived", "block", lambda c: c.outlived, "the line was there when a commit took the name away"),
    Rule(
        "any-project", "pass", lambda c: c.site.source.for_any_project, "a skill or a template may speak of any project"
    ),
    Rule("placeholder", "pass", lambda c: is_placeholder(c.written), "the name looks made up, or is to be filled in"),
    Rule("said-past", "pass", said("past"), "the text speaks of the past"),
    Rule("said-elsewhere", "pass", said("elsewhere"), "the text speaks of another repository, branch or machine"),
    Rule("said-example", "pass", said("example"), "the text gives it as an example"),
    Rule("said-made", "pass", _is_to_come, "the text says that it is planned"),
    Rule("submodule", "pass", _is_in_a_submodule, "a submodule may hold it"),
    Rule("ignored", "pass", _is_ignored, "git ignores the module's file"),
    Rule(
        "not-english",
        "advise",
        _undeclared_in_another_language,
        "its manifest lacks it, but its sentence is not in English",
    ),
    Rule("undeclared", "block", _undeclared, "its manifest lacks the name"),
    Rule("once-there", "advise", lambda c: c.ending, "it once existed, and the line is newer than its removal"),
    Rule("unknown-option", "advise", _unknown_option, "the project's own program is given an option that no code has"),
    Rule("no-evidence", "pass", lambda _: True, "it may be a program, or be declared where it cannot be read"),
)
