"""The secrets, variables and environments that workflows name, against those that exist."""

import re
from collections.abc import Iterator

from driftgate.checks.live import OWN_HUB, gh
from driftgate.checks.live.environments import BUILT_IN as BUILT_IN_ENVIRONMENTS
from driftgate.checks.live.guards import Guards
from driftgate.checks.live.optional import RULES, Case, Setting
from driftgate.checks.live.stores import NEAR, Holder, holders
from driftgate.checks.live.unread import unread_secrets
from driftgate.checks.live.uses import Site, Use, Workflows, environment_of, read_workflows
from driftgate.checks.live.values import seen, subject_of
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, did_you_mean
from driftgate.core.finding import Finding, LetPass, Related, found, unreadable
from driftgate.core.rules import rulings
from driftgate.core.wording import listing
from driftgate.inputs import Repo
from driftgate.repo.authored import marked_generated
from driftgate.repo.endpoints import ENVIRONMENTS
from driftgate.repo.live import LiveState, Unseen, not_seen

_CHECK = "live.reference"
_NOUNS = {"secrets": "secret", "vars": "variable"}


@check(
    "live.reference",
    level="defect",
    reads=Files("/.github/workflows/", ".gitattributes") + OWN_HUB,
    needs=("live",),
    of_the_tree=True,
    rules=lambda: RULES,
    bad={
        ".github/workflows/release.yml": (
            "on: push\njobs:\n  publish:\n    env:\n      NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKN }}\n"
        ),
        "github:secrets": "- NPM_TOKEN\n",
    },
    good={
        ".github/workflows/release.yml": (
            "on: push\njobs:\n  publish:\n    env:\n      NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}\n"
        )
    },
)
def references(repo: Repo) -> Iterator[Finding | LetPass]:
    """A workflow names a secret, variable or environment that does not exist.

    GitHub gives no error. The job gets empty text, or a new environment with no protection, and a release fails on the
    day. A stored secret that no workflow reads is advice.

    Applies: The run has `--live`. It needs no hub and no config.
    """
    if repo.known_live is None:
        raise NotApplicable("what workflows name is looked up on GitHub only under `--live`")
    live, workflows = repo.live, read_workflows(repo.tree)
    # What a generator wrote is its own to mend, and it names every secret that it could use.
    judged = {path for path, each in workflows.by_path.items() if not marked_generated(each.document, repo.attributes)}
    uses = [use for use in workflows.uses if use.read.context in _NOUNS and use.read.name and use.place.path in judged]
    setting = _setting(live, workflows)
    faults = list(_missing_names(repo, setting, uses))
    missing = {fault.subject.removeprefix(subject_of("secrets", "")) for fault in faults if isinstance(fault, Finding)}
    faults += unread_secrets(repo, workflows, missing)
    if not (uses or faults or workflows.environments or workflows.broken):
        raise NotApplicable("no workflow names a secret, variable or environment")
    yield from (unreadable(_CHECK, error) for error in workflows.broken)
    yield from _missing_environments(live, setting, judged & workflows.run_here) if workflows.environments else ()
    yield from faults


def _setting(live: LiveState, workflows: Workflows) -> Setting:
    def is_absent(use: Use) -> bool:
        lacking = _lacking(live, workflows, use)
        return bool(lacking) and not any(isinstance(holder.names, Unseen) for holder in lacking)

    guards = {path: Guards(workflow, workflows.uses_in[path]) for path, workflow in workflows.by_path.items()}
    return Setting(workflows, guards, live.slug, is_absent)


def _missing_environments(live: LiveState, setting: Setting, paths: set[str]) -> Iterator[Finding]:
    existing = live.by_name(ENVIRONMENTS)
    for workflow in (setting.workflows.by_path[path] for path in sorted(paths)):
        for job_id, job in workflow.jobs.items():
            node = environment_of(job)
            if node is None or "${{" in node.text or node.text.lower() in BUILT_IN_ENVIRONMENTS:
                continue
            if setting.never_runs(site := Site(workflow, job_id)) or setting.is_switched_off(site):
                continue
            if isinstance(existing, Unseen):
                yield not_seen(_CHECK, "environment", "the environments that workflows name", existing)
            elif node.text.casefold() not in map(str.casefold, existing):
                hint = did_you_mean(node.text, existing, NEAR)
                yield found(
                    _CHECK,
                    workflow.document.place(node.start),
                    subject_of("environment", node.text),
                    f"the environment {node.text} does not exist{hint}",
                    evidence="when the job runs, GitHub creates it with no reviewers, branch rules or secrets",
                    remedy="correct the name, or create the environment in the repository's settings",
                    level="defect" if hint else "drift",
                )


def _missing_names(repo: Repo, setting: Setting, uses: list[Use]) -> Iterator[Finding | LetPass]:
    live, workflows = repo.live, setting.workflows
    doubts: dict[tuple[str, Unseen], list[Use]] = {}
    reported = set()
    for use in uses:
        if ruling := next(rulings(RULES, Case(use, setting)), None):
            if repo.verbose:
                path, line = use.workflow.document.path, use.place.line or 1
                yield LetPass(_CHECK, path, line, _subject(use), ruling.rule.name, ruling.rule.reason, "")
            continue
        lacking = _lacking(live, workflows, use)
        unseen = next((holder.names for holder in lacking if isinstance(holder.names, Unseen)), None)
        if unseen:
            doubts.setdefault((use.read.context, unseen), []).append(use)
        elif lacking and (key := (use.place.path, use.place.line, use.read[:2])) not in reported:
            reported.add(key)
            yield _missing(live, workflows, use, lacking)
    for (context, unseen), doubted in doubts.items():
        first = {use.read.name: use for use in reversed(doubted)}
        finding = not_seen(_CHECK, context, f"the {_NOUNS[context]}s that workflows read", unseen)
        related = (Related(use.workflow.document.path, use.place.line, name) for name, use in sorted(first.items()))
        yield finding._replace(evidence=f"they read {listing(sorted(first))}", related=tuple(related))


def _lacking(live: LiveState, workflows: Workflows, use: Use) -> list[Holder]:
    """Every place that could hold the name, unless one holds it or a name that the expression prefers."""
    lacking = []
    for context, name in use.read[:2], *use.read.instead_of:
        for holder in holders(live, workflows, use, context) if context in _NOUNS else ():
            if name in seen(holder.names):
                return []
            lacking.append(holder)
    return lacking


def _subject(use: Use) -> str:
    return subject_of(use.read.context, use.read.name)


def _missing(live: LiveState, workflows: Workflows, use: Use, lacking: list[Holder]) -> Finding:
    context, name = use.read[:2]
    title = f"the {_NOUNS[context]} {name}"
    own = [holder for holder in lacking if holder.context == context]
    known = {each for holder in own for each in seen(holder.names)}
    known |= {"GITHUB_TOKEN"} if context == "secrets" else set()
    message = f"{title} does not exist{did_you_mean(name, known, NEAR)}"
    environments = {holder.environment for holder in own} - {""}
    store = gh.set_secret if context == "secrets" else gh.set_variable
    create = store(live, name, environments.pop() if len(environments) == 1 else "")
    remedy = f"correct the name, or run `{create}`; if it may be absent, add `|| ''` to the expression"
    if not re.fullmatch(r"(?!GITHUB_|\d)\w+", name):
        remedy = "correct the name: GitHub allows only letters, digits and `_`, and no digit or `GITHUB_` at the start"
    for other in holders(live, workflows, use, context, also=workflows.environments):
        if name in seen(other.names):
            message = f"{title} is only in {other.title}, which this job does not use"
            remedy = f"give the job that environment, or run `{create}`"
    places = list(dict.fromkeys(holder.title for holder in own))
    evidence = f"it is not in {' or '.join(places[:5])}, so it reads as empty text"
    return found(_CHECK, use.place, _subject(use), message, evidence=evidence, remedy=remedy)
