"""`rules.conflict`."""

from collections.abc import Iterator

from driftgate.checks.rules.conflict.claims import Claim, claims_of
from driftgate.checks.rules.conflict.polarity import TOPIC
from driftgate.checks.rules.conflict.project import Project
from driftgate.checks.rules.conflict.stance import Stance, excludes
from driftgate.checks.rules.conflict.vocabulary import DATA_LANGUAGES, FILLER, LANGUAGE_OF, words
from driftgate.checks.rules.inventory import obstacles, rules_of
from driftgate.core.check import Names, check
from driftgate.core.finding import Finding, Related, found, unreadable
from driftgate.core.wording import shortened
from driftgate.inputs import Repo
from driftgate.project.reads import INSTRUCTIONS

CHECK = "rules.conflict"
_MAX_RIVALS = 32  # distinct stances kept for one topic, which keeps the comparison linear
_QUOTED_LENGTH = 120
# Folder names that a heading uses as plain words.
_COMMON_NAMES = words("""
    test tests testing tools config build git dev development setup commands core common general package packages
    dependencies workflow workflows architecture agents agent claude overview context ci lint environment quality
""")

_Key = tuple[str, str, str, frozenset[str]]


@check(
    "rules.conflict",
    level="defect",
    reads=INSTRUCTIONS + Names("*"),
    quotes=True,
    bad={"TODO": "AGENTS.md: Always use pnpm.\nCLAUDE.md: Package manager: yarn"},
    good={"TODO": "AGENTS.md: Always use pnpm.\nCLAUDE.md: @AGENTS.md"},
)
def conflicts(repo: Repo) -> Iterator[Finding]:
    """A rule contradicts another rule, or the repository's own configuration.

    An agent cannot obey both, and picks one without saying so.

    Applies: The repository has an agent instruction file.
    """
    rules = rules_of(repo)
    yield from obstacles(repo, CHECK)
    project = Project(repo)
    names = {folder.rpartition("/")[2].lower() for folder in repo.tree.folders if folder.count("/") < 2}
    claims = list(claims_of(rules, frozenset(names - _COMMON_NAMES - FILLER - LANGUAGE_OF.keys())))
    reported = set()
    findings = [*_between_rules(claims, project), *_against_settings(claims, project)]
    for finding in sorted(findings, key=lambda finding: finding.confidence != "high"):
        other = finding.related[0]
        pair = finding.path, finding.line, other.path, other.line, _matter(finding.subject)
        if pair not in reported:
            reported.add(pair)
            yield finding
    for error in project.settings.errors.values():
        yield unreadable(CHECK, error)


def _matter(subject: str) -> tuple[str, ...]:
    """What two lines disagree on, once: "tabs, width 4" against "2 spaces", or an action with its narrower form."""
    return ("indentation",) if subject == "indent width" else tuple(subject.split()[:2])


def _between_rules(claims: list[Claim], project: Project) -> Iterator[Finding]:
    earlier: dict[_Key, dict[Stance, Claim]] = {}
    for claim in claims:
        rivals = []
        for glob in claim.globs or ("",):
            seen = earlier.setdefault((claim.stance.topic, claim.folder, glob, claim.area), {})
            rivals += [other for other in seen.values() if _clash(claim, other, project)]
            if len(seen) < _MAX_RIVALS:
                seen.setdefault(claim.stance, claim)
        if rivals:
            other = max(rivals, key=lambda rival: _proven(claim, rival))
            rule = other.rule
            related = Related(rule.path, rule.line, f'says "{shortened(rule.text, _QUOTED_LENGTH)}"')
            remedy = "keep one of the two rules, or say where each of them holds"
            yield _finding(claim, other.stance, related, _proven(claim, other), remedy)


def _clash(one: Claim, other: Claim, project: Project) -> bool:
    if one.rule is other.rule or not excludes(one.stance, other.stance):
        return False
    mine, theirs = one.stance.languages, other.stance.languages
    if bool(mine) == bool(theirs):
        return not mine or bool(mine & theirs)
    # A rule for one language narrows a general one, unless the code is in no other.
    return project.main_languages(one.folder) <= mine | theirs and not (mine | theirs) & DATA_LANGUAGES


def _proven(one: Claim, other: Claim) -> bool:
    mine, theirs = one.rule.leads, other.rule.leads
    if one.stance.topic.startswith(TOPIC) and mine and theirs and mine != theirs:
        return False  # two lists with introductions of their own may be about different tasks
    return one.stance.firm and other.stance.firm


def _against_settings(claims: list[Claim], project: Project) -> Iterator[Finding]:
    for claim in claims:
        if not claim.stance.topic.startswith(TOPIC) and (refutation := project.refutation(claim)):
            setting, proven = refutation
            related = Related(setting.path, setting.line, f"has {setting.stance.wording}")
            remedy = f"bring the rule in line with {setting.path}, or change that file"
            yield _finding(claim, setting.stance, related, proven, remedy)


def _finding(claim: Claim, other: Stance, related: Related, proven: bool, remedy: str) -> Finding:
    stance = claim.stance
    where = f"{related.path}:{related.line}" if related.line else related.path
    if stance.topic.startswith(TOPIC):
        subject = stance.topic.removeprefix(TOPIC)
        mine, theirs = ("forbids", "demands") if stance.kind == "ban" else ("demands", "forbids")
        message = f"this rule {mine} what {where} {theirs}"
    else:
        subject = stance.topic
        message = f"{stance.topic} is {stance.wording} here, but {other.wording} in {where}"
    return found(
        CHECK,
        claim.rule.place,
        subject,
        message,
        evidence=f'"{shortened(claim.rule.text, _QUOTED_LENGTH)}"; {where} {related.message}',
        remedy=remedy,
        level="defect" if proven else "drift",
        confidence="high" if proven else "medium",
        related=[related],
    )
