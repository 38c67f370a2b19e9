"""The size of what each agent loads when it starts at the root."""

from collections.abc import Iterator

from driftgate.agents import budget
from driftgate.agents.files import role_of
from driftgate.agents.known import SESSIONS, agents_in
from driftgate.agents.scopes import SCOPE_KEYS
from driftgate.agents.session import Session
from driftgate.checks.context.survey import setup_of
from driftgate.core.check import check
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized
from driftgate.formats.schema import WHOLE_NUMBER, described
from driftgate.inputs import Repo
from driftgate.project.reads import IMPORTS, INSTRUCTIONS


@check(
    "context.budget",
    level="drift",
    reads=INSTRUCTIONS + IMPORTS,
    options={
        "context.warn-tokens": described("Warn when an agent always loads more tokens than this.", WHOLE_NUMBER),
        "context.fail-tokens": described("Fail when an agent always loads more tokens than this.", WHOLE_NUMBER),
    },
    bad={"TODO": "CLAUDE.md has @docs/api-reference.md"},
    good={"TODO": "CLAUDE.md has: Before changing the API, read `docs/api-reference.md`."},
)
def over_budget(repo: Repo) -> Iterator[Finding]:
    """An agent loads more tokens at launch than the budget allows.

    Every session pays for this text, and agents follow long instructions less closely.

    Applies: The repository has an agent instruction file. It blocks only once the config sets `context.fail-tokens`.
    """
    setup_of(repo)
    limits = budget.limits_of(repo.config.options("context"))
    if repo.change.only_new and not limits.chosen:
        return  # nothing here could block the commit
    sessions = _sessions(repo)
    yield from (unreadable("context.budget", error) for session in sessions for error in session.unreadable)
    heaviest = {_main_file(session): session for session in sorted(sessions, key=lambda session: session.tokens)}
    for path, session in heaviest.items():
        if session.tokens > limits.warn:
            yield _over(path, session, limits)


@check(
    "context.size",
    level="note",
    reads=INSTRUCTIONS + IMPORTS,
    house_style=True,
    bad={"TODO": "@docs/style.md (~500 tokens), now 2,000 tokens long"},
    good={"TODO": "@docs/style.md (~2,000 tokens)"},
)
def size(repo: Repo) -> Iterator[Finding]:
    """An instruction file is longer than advised, or than it declares.

    A long file buries its rules, and a stale token figure misleads whoever decides what to import.

    Applies: Instruction files, once the config or a hub asks for it.
    """
    setup_of(repo)
    if repo.change.only_new:
        return
    findings = {}
    for session in _sessions(repo):
        yield from (unreadable("context.size", error) for error in session.unreadable)
        for path, text in budget.size_advice(session):
            remedy = "move what few tasks need to files that load on demand"
            findings[Place(path), ""] = found("context.size", Place(path), "", f"it has {text}", remedy=remedy)
        for claim in budget.misdeclared(repo.tree, session):
            item, place = claim.item, Place(claim.path, claim.line)
            message = f"{item.path} is declared as {claim.tokens:,} tokens and has about {item.tokens:,}"
            findings[place, item.path] = found("context.size", place, item.path, message, remedy="correct the figure")
    yield from (finding for finding in findings.values() if repo.owns(finding.path or ""))


@memoized
def _sessions(repo: Repo) -> list[Session]:
    setup = setup_of(repo)
    # Files in subfolders play no part at launch, so they are not read.
    files = [file for file in setup.files if any(not role.folder for role in file.roles)]
    return [SESSIONS[agent](setup._replace(files=files)) for agent in agents_in(repo.tree)]


def _main_file(session: Session) -> str | None:
    """Never a rule file: those come and go, and the finding would seem new each time."""
    roles = ((item.path, role_of(item.name)) for item in session.loaded("always") if not item.importer)
    return next((path for path, role in roles if not role or role.kind not in SCOPE_KEYS), None)


def _over(path: str | None, session: Session, limits: budget.Limits) -> Finding:
    failed = session.tokens > limits.fail
    threshold = f"budget of {limits.fail:,}" if failed else f"warning level of {limits.warn:,}"
    largest = ", ".join(f"{item.path} {item.tokens:,}" for item in budget.largest(session))
    remedies = [f"{remedy.path}: {remedy.text}" for remedy in budget.remedies(session)]
    return found(
        "context.budget",
        Place(path),
        "fail-tokens" if failed else "warn-tokens",  # so that passing the second threshold is a new finding
        f"{session.agent} loads about {session.tokens:,} tokens at launch, over the {threshold}",
        evidence=f"largest: {largest}" + ("" if limits.chosen else "; set `context.fail-tokens` to enforce a budget"),
        remedy=remedies[0] if remedies else "shorten the largest files",
        level="drift" if failed else "note",
        confidence="high" if limits.chosen or not failed else "medium",
    )
