"""`rules.conflict`: holds each rule's claims against other rules, and against the settings of its folder."""

import posixpath
from collections.abc import Iterator

from driftgate.checks.rules.claims import ACTION, Claim, claims_of
from driftgate.checks.rules.clauses import FILLER, words
from driftgate.checks.rules.edited import rules_at_stake
from driftgate.checks.rules.inventory import unread_parts
from driftgate.checks.rules.requirements import Requirement, excludes
from driftgate.checks.rules.shape import (
    DATA_LANGUAGES,
    LANGUAGE_OF,
    MANIFESTS,
    main_languages,
    may_reshape,
    part_names,
    sample_file,
)
from driftgate.checks.rules.tool_settings import EDITOR_KEYS, Setting, ToolSettings
from driftgate.core.check import Names, check
from driftgate.core.finding import Finding, Related, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.core.wording import shortened
from driftgate.formats.version import compare_versions
from driftgate.inputs import Repo
from driftgate.project.reads import IMPORTS, INSTRUCTIONS

CHECK = "rules.conflict"
_MAX_RIVALS = 32  # distinct requirements kept for one topic, which keeps the comparison linear
_MAX_QUOTED_LENGTH = 120
# Folder names that a heading uses as plain words.
_COMMON_NAMES = words("""
    test tests testing tools config build git dev development setup commands core common general package packages
    dependencies workflow workflows architecture agents agent claude overview context ci lint environment quality
""")


@check(
    "rules.conflict",
    level="defect",
    reads=INSTRUCTIONS + IMPORTS + Names(may_reshape),
    quotes=True,
    bad={"AGENTS.md": "Always use pnpm.\n", "CLAUDE.md": "Package manager: yarn\n"},
    good={"CLAUDE.md": "@AGENTS.md\n"},
)
def conflicts(repo: Repo) -> Iterator[Finding]:
    """A rule contradicts another rule, or the repository's own configuration.

    An agent cannot obey both, and picks one without saying so.

    Applies: The repository has an agent instruction file.
    """
    rules = rules_at_stake(repo)
    yield from unread_parts(repo, CHECK)
    tools = ToolSettings(repo.tree)
    claims = list(claims_of(rules, frozenset(part_names(repo.tree) - _COMMON_NAMES - FILLER - LANGUAGE_OF.keys())))
    reported: set[object] = set()
    findings = [*_between_rules(repo, claims), *_against_settings(repo, tools, claims)]
    for finding in sorted(findings, key=lambda finding: finding.confidence != "high"):
        other = finding.related[0]
        dispute = other.path, other.line, _point_in_dispute(finding.subject)
        line = finding.path, finding.line, *dispute
        # Each proven line has to change. A guess adds nothing to a dispute that is already reported.
        if (line if finding.blocking else dispute) not in reported:
            reported.update((line, dispute))
            yield finding
    for error in tools.errors.values():
        yield unreadable(CHECK, error)


def _point_in_dispute(subject: str) -> tuple[str, ...]:
    """What two lines disagree on, once: "tabs, width 4" against "2 spaces", or an action with its narrower form."""
    return ("indentation",) if subject == "indent width" else tuple(subject.split()[:2])


def _between_rules(repo: Repo, claims: list[Claim]) -> Iterator[Finding]:
    earlier: dict[tuple[str, str, str, frozenset[str]], dict[Requirement, Claim]] = {}
    for claim in claims:
        rivals = []
        for glob in claim.globs or ("",):
            seen = earlier.setdefault((claim.requirement.topic, claim.folder, glob, claim.area), {})
            rivals += [other for other in seen.values() if _clash(repo, claim, other)]
            if len(seen) < _MAX_RIVALS:
                seen.setdefault(claim.requirement, claim)
        if rivals:
            other = max(rivals, key=lambda rival: _proven(claim, rival))
            rule = other.rule
            related = Related(rule.path, rule.line, f'says "{shortened(rule.text, _MAX_QUOTED_LENGTH)}"')
            remedy = "keep one of the two rules, or say where each of them holds"
            yield _finding(claim, other.requirement, related, _proven(claim, other), remedy)


def _clash(repo: Repo, one: Claim, other: Claim) -> bool:
    if one.rule is other.rule or not excludes(one.requirement, other.requirement):
        return False
    if one.unread and other.unread and one.unread != other.unread and one.rule.path == other.rule.path:
        return False  # two sections of one file, whose headings may name two parts
    if one.introduces and other.introduces and one.requirement.topic.startswith(ACTION):
        return False  # "Tests must cover:" and "Tests must not cover:" head two lists
    mine, theirs = one.requirement.languages, other.requirement.languages
    if bool(mine) == bool(theirs):
        return not mine or bool(mine & theirs)
    # A rule for one language narrows a general one, unless the code is in no other.
    return main_languages(repo, one.folder) <= mine | theirs and not (mine | theirs) & DATA_LANGUAGES


def _proven(one: Claim, other: Claim) -> bool:
    mine, theirs = one.rule.leads, other.rule.leads
    if one.requirement.topic.startswith(ACTION) and mine and theirs and mine != theirs:
        return False  # two lists with introductions of their own may be about different tasks
    return one.requirement.firm and other.requirement.firm


def _against_settings(repo: Repo, tools: ToolSettings, claims: list[Claim]) -> Iterator[Finding]:
    for claim in claims:
        if not claim.requirement.topic.startswith(ACTION) and (refutation := _refutation(repo, tools, claim)):
            setting, proven = refutation
            related = Related(setting.path, setting.line, f"has {setting.requirement.wording}")
            remedy = f"bring the rule in line with {setting.path}, or change that file"
            yield _finding(claim, setting.requirement, related, proven, remedy)


def _refutation(repo: Repo, tools: ToolSettings, claim: Claim) -> tuple[Setting, bool] | None:
    """The setting that contradicts the claim, and whether that is proven."""
    requirement, folder = claim.requirement, claim.folder
    if claim.area or claim.globs:
        return None
    while not (settings := tools.of(folder, requirement.topic)) and folder:
        folder = posixpath.dirname(folder)
    proven = requirement.firm and folder == claim.folder  # a nested file may narrow what an outer folder sets
    if requirement.topic.endswith(" version"):
        return _version_refutation(requirement, settings, proven)
    if requirement.topic == "minimum coverage":
        settings = [setting for setting in settings if setting.requirement.values != ("0",)]  # the gate is off
        proven = False  # a command line may set another
    if requirement.topic in EDITOR_KEYS or any(setting.requirement.languages for setting in settings):
        languages = requirement.languages or main_languages(repo, claim.folder)
        settings = [s for s in settings if not languages or s.requirement.languages & languages]
        if not settings:
            samples = {language: sample_file(repo, claim.folder, language) for language in sorted(languages) or [""]}
            settings = list(tools.of_editor(requirement.topic, samples))
            proven = requirement.firm and all(posixpath.dirname(s.path) == claim.folder for s in settings)
        covered = frozenset().union(*(setting.requirement.languages for setting in settings))
        proven = proven and (bool(requirement.languages) or languages <= covered)
    if not settings or not all(excludes(requirement, setting.requirement) for setting in settings):
        return None
    if requirement.topic == "indent width" and any(
        s.requirement.values == ("tabs",) for s in tools.of(folder, "indentation")
    ):
        return None
    below = _required_below(repo, claim.folder, requirement.topic)
    if requirement.kind == "pick" and any(not excludes(requirement, other) for other in below):
        proven = False  # it may speak of the package that does use it
    return settings[0], proven and settings[0].requirement.firm


def _version_refutation(requirement: Requirement, settings: list[Setting], proven: bool) -> tuple[Setting, bool] | None:
    for setting in settings:
        if not excludes(requirement, setting.requirement):
            continue
        if setting.requirement.kind == "minimum":
            # Contributors may be asked for a newer runtime than users are.
            return setting, proven and compare_versions(requirement.values[0], setting.requirement.values[0]) < 0
        # "Python 3.10" beside a newer pin may mean the oldest that is supported.
        floors = [other.requirement.values[0] for other in settings if other.requirement.kind == "minimum"]
        return setting, proven and all(compare_versions(requirement.values[0], floor) for floor in floors)
    return None


@memoized
def _required_below(repo: Repo, folder: str, topic: str) -> set[Requirement]:
    """What the packages inside a folder set."""
    prefix = folder + "/" if folder else ""
    manifests = (path for name in MANIFESTS for path in repo.tree.named(name))
    inner = {posixpath.dirname(path) for path in manifests if path.startswith(prefix) and path.count("/") < 3}
    tools = ToolSettings(repo.tree)  # its own, since a broken file in there is not this check's to report
    return {setting.requirement for each in inner - {folder} for setting in tools.of(each, topic)}


def _finding(claim: Claim, other: Requirement, related: Related, proven: bool, remedy: str) -> Finding:
    requirement = claim.requirement
    where = f"{related.path}:{related.line}" if related.line else related.path
    if requirement.topic.startswith(ACTION):
        subject = requirement.topic.removeprefix(ACTION)
        mine, theirs = ("forbids", "demands") if requirement.kind == "ban" else ("demands", "forbids")
        message = f"this rule {mine} what {where} {theirs}"
    else:
        subject = requirement.topic
        message = f"{requirement.topic} is {requirement.wording} here, but {other.wording} in {where}"
    return found(
        CHECK,
        claim.rule.place,
        subject,
        message,
        evidence=f'"{shortened(claim.rule.text, _MAX_QUOTED_LENGTH)}"; {where} {related.message}',
        remedy=remedy,
        level="defect" if proven else "drift",
        confidence="high" if proven else "medium",
        related=[related],
    )
