"""Weighs what each agent loads at launch against the token budget, and says what would make it lighter."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from driftgate.agents.files import role_of
from driftgate.agents.known import SESSIONS, agents_in
from driftgate.agents.scopes import SCOPE_KEYS
from driftgate.agents.session import LoadedFile, Session, tokens_in
from driftgate.checks.context.files import require_instructions
from driftgate.core.check import Files, check
from driftgate.core.errors import DriftgateError
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.schema import WHOLE_NUMBER, described
from driftgate.inputs import Repo
from driftgate.project.reads import IMPORTS, may_instruct
from driftgate.repo.tree import Tree

Status = Literal["PASS", "WARN", "FAIL"]

# The agents' own folders hold their settings, and show which of them are in use.
_READS = Files(may_instruct, "/.claude", "/.codex", "/.cursor*", "/.gemini", "/.github/instructions") + IMPORTS

_DEFAULT_WARN, _DEFAULT_FAIL = 12_000, 15_000
_MAX_SHOWN = 5
_MAX_VARIANCE = 0.2  # of a declared size
_MAX_LEAN_TOKENS = 2000
_MAX_HEADER_LENGTH = 1000
_MIN_REPEAT_LENGTH, _MIN_SAVING = 40, 100  # characters of a line; tokens
_NUMBER = r"~?[ ]?(\d[\d,]{0,10}(?:\.\d{1,3})?)(k?) tokens"
_IN_HEADER = regex(rf"Token Budget[:* ]{{1,6}}{_NUMBER}", re.IGNORECASE)
_AFTER_IMPORT = regex(rf"@(\S{{1,200}}) \({_NUMBER}\)", re.IGNORECASE)


class Limits(NamedTuple):
    warn: int
    fail: int
    chosen: bool  # the project set `fail-tokens` itself

    def status(self, tokens: int) -> Status:
        return "FAIL" if tokens > self.fail else "WARN" if tokens > self.warn else "PASS"


class DeclaredSize(NamedTuple):
    item: LoadedFile
    tokens: int
    path: str  # where the figure is written
    line: int

    @property
    def variance(self) -> float:
        return self.item.tokens / self.tokens - 1


class Advice(NamedTuple):
    path: str
    text: str


class Remedy(NamedTuple):
    path: str
    saves: int  # at most
    text: str


@check(
    "context.budget",
    level="drift",
    reads=_READS,
    options={
        "context.warn-tokens": described("Warn when an agent always loads more tokens than this.", WHOLE_NUMBER),
        "context.fail-tokens": described("Fail when an agent always loads more tokens than this.", WHOLE_NUMBER),
    },
    bad={
        ".driftgate.yml": "context: {fail-tokens: 20}\n",
        "CLAUDE.md": "@docs/api.md\n",
        "docs/api.md": "GET /cart lists what is in the cart.\nPOST /cart adds an item.\nDELETE /cart empties it.\n",
    },
    good={"CLAUDE.md": "Before changing the API, read `docs/api.md`.\n"},
)
def over_budget(repo: Repo) -> Iterator[Finding]:
    """An agent loads more tokens at launch than the budget allows.

    Every session pays for this text, and agents follow long instructions less closely.

    Applies: The repository has an agent instruction file. It blocks only once the config sets `context.fail-tokens`.
    """
    require_instructions(repo)
    limits = limits_of(repo.config.options("context"))
    if repo.change.only_new and not limits.chosen:
        return  # nothing here could block the commit
    sessions = _sessions(repo)
    yield from (unreadable("context.budget", error) for session in sessions for error in session.unreadable)
    heaviest = {_main_file(session): session for session in sorted(sessions, key=lambda session: session.tokens)}
    over = [session for session in sessions if session in heaviest.values() and session.tokens > limits.warn]
    # Agents share their files, so where nobody asked for a budget, one of them speaks for all.
    for session in over if repo.config.options("context") else over[:1]:
        yield _over(_main_file(session), session, limits)


@check(
    "context.size",
    level="note",
    reads=_READS,
    house_style=True,
    bad={"CLAUDE.md": "@docs/style.md (~500 tokens)\n", "docs/style.md": "Indent with tabs.\n"},
    good={"CLAUDE.md": "@docs/style.md (~5 tokens)\n"},
)
def size(repo: Repo) -> Iterator[Finding]:
    """An instruction file is longer than advised, or than it declares.

    A long file buries its rules, and a stale token figure misleads whoever decides what to import.

    Applies: Instruction files, once the config or a hub asks for it.
    """
    require_instructions(repo)
    if repo.change.only_new:
        return
    findings = {}
    for session in _sessions(repo):
        yield from (unreadable("context.size", error) for error in session.unreadable)
        for path, text in size_advice(session):
            remedy = "move what few tasks need to files that load on demand"
            findings[Place(path), ""] = found("context.size", Place(path), "", f"it has {text}", remedy=remedy)
        for claim in misdeclared(repo.tree, session):
            item, place = claim.item, Place(claim.path, claim.line)
            message = f"{item.path} is declared as {claim.tokens:,} tokens and has about {item.tokens:,}"
            findings[place, item.path] = found("context.size", place, item.path, message, remedy="correct the figure")
    yield from (finding for finding in findings.values() if repo.owns(finding.path or ""))


@memoized
def _sessions(repo: Repo) -> list[Session]:
    """Of each agent in use, started at the root."""
    setup = require_instructions(repo)
    # Files in subfolders play no part at launch, so they are not read.
    files = [file for file in setup.files if any(not role.folder for role in file.roles)]
    return [SESSIONS[agent](setup._replace(files=files)) for agent in agents_in(repo.tree)]


def _main_file(session: Session) -> str | None:
    """Never a rule file: those come and go, and the finding would seem new each time."""
    roles = ((item.path, role_of(item.name)) for item in session.loaded("always") if not item.importer)
    return next((path for path, role in roles if not role or role.kind not in SCOPE_KEYS), None)


def _over(path: str | None, session: Session, limits: Limits) -> Finding:
    failed = session.tokens > limits.fail
    threshold = f"budget of {limits.fail:,}" if failed else f"warning level of {limits.warn:,}"
    sizes = ", ".join(f"{item.path} {item.tokens:,}" for item in largest(session))
    best = next((f"{remedy.path}: {remedy.text}" for remedy in remedies(session)), "shorten the largest files")
    return found(
        "context.budget",
        Place(path),
        "fail-tokens" if failed else "warn-tokens",  # so that passing the second threshold is a new finding
        f"{session.agent} loads about {session.tokens:,} tokens at launch, over the {threshold}",
        evidence=f"largest: {sizes}" + ("" if limits.chosen else "; set `context.fail-tokens` to enforce a budget"),
        remedy=best,
        level="drift" if failed else "note",
        confidence="high" if limits.chosen or not failed else "medium",
        size=_weight(session) if failed else 0,
    )


def _weight(session: Session) -> int:
    """Words besides imports, so that neither correcting a path nor moving text to a file that loads adds any."""
    words = (word for item in session.loaded("always") for word in item.text.split())
    return sum(not word.startswith("@") for word in words)


def limits_of(options: Mapping[str, Any]) -> Limits:
    fail = options.get(
        "fail-tokens", max(_DEFAULT_FAIL, options.get("warn-tokens", 0) * _DEFAULT_FAIL // _DEFAULT_WARN)
    )
    warn = options.get("warn-tokens", fail * _DEFAULT_WARN // _DEFAULT_FAIL)
    if not 0 <= warn <= fail:
        raise DriftgateError(
            f".driftgate.yml: `context.warn-tokens` ({warn}) must be from 0 to `context.fail-tokens` ({fail})"
        )
    return Limits(warn, fail, "fail-tokens" in options)


def largest(session: Session) -> list[LoadedFile]:
    return sorted(session.loaded("always"), key=lambda item: -item.tokens)[:_MAX_SHOWN]


def misdeclared(tree: Tree, session: Session) -> list[DeclaredSize]:
    """Budgets that files state for themselves or their imports, where the real size is over 20% away."""
    items = {item.path: item for item in session.items if item.text}
    declared = []
    for item in items.values():
        document = tree.document(item.path)
        claims = [(item, match) for match in _IN_HEADER.finditer(document.text, 0, _MAX_HEADER_LENGTH)]
        for match in _AFTER_IMPORT.finditer(document.text):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(item.path), match[1]))
            if imported := items.get(tree.follow(name) or ""):
                claims.append((imported, match))
        for subject, match in claims:
            number, thousands = match.groups()[-2:]
            tokens = round(float(number.replace(",", "")) * (1000 if thousands else 1))
            declared.append(DeclaredSize(subject, tokens, item.path, document.line_at(match.start())))
    return [
        claim
        for claim in declared
        if claim.tokens and abs(claim.item.tokens - claim.tokens) > claim.tokens * _MAX_VARIANCE
    ]


def size_advice(session: Session) -> Iterator[Advice]:
    for item in session.items:
        role = role_of(item.name)
        kind = role.kind if role else None
        if session.agent == "Claude Code" and not item.importer and item.scope != "memory" and item.lines > 200:
            yield Advice(item.path, f"{item.lines:,} lines; Claude Code advises under 200 a file")
        elif kind == "claude" and item.when == "always" and item.lines > 50 and session.agent == "Claude Code":
            yield Advice(item.path, f"{item.lines:,} lines; a lean root file has under 50 (a rule of thumb)")
        elif kind == "cursor-rule" and item.lines > 500:
            yield Advice(item.path, f"{item.lines:,} lines; Cursor advises under 500 a rule")
        elif item.importer and item.lines > 500:
            yield Advice(item.path, f"{item.lines:,} lines; a lean import has under 500 (a rule of thumb)")


def remedies(session: Session) -> list[Remedy]:
    """Largest saving first. Splitting a file into imports is never one: imported text loads at launch too."""
    always = session.loaded("always")
    found = list(_repeats(always))
    for index, item in enumerate(always):
        role = role_of(item.name)
        if item.scope == "managed":
            continue
        if item.importer and not _is_main_text(item):
            how = f"name it without the @, and say when to read it (first imported at {item.importer}:{item.line})"
            found.append(Remedy(item.path, _with_imports(always, index), how))
        elif role and role.kind in SCOPE_KEYS:
            found.append(Remedy(item.path, item.tokens, _scoping(SCOPE_KEYS[role.kind], item.note)))
        elif item.tokens > _MAX_LEAN_TOKENS or item.tokens * 2 > session.tokens:
            how = "move what few tasks need to files that are named but not imported, or to a subfolder's own file"
            found.append(Remedy(item.path, item.tokens, how))
    return sorted(found, key=lambda remedy: -remedy.saves)[:_MAX_SHOWN]


def _is_main_text(item: LoadedFile) -> bool:
    """An imported AGENTS.md is the instructions themselves, so dropping the import is no remedy."""
    return posixpath.basename(item.name) in ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def _scoping(key: str, note: str) -> str:
    if key == "globs":
        return "set `alwaysApply: false`, with `globs` or a description"
    return f"scope it to the files that it is about, with `{key}`" + (f" ({note})" if note else "")


def _with_imports(items: list[LoadedFile], index: int) -> int:
    tokens = items[index].tokens
    for position in range(index + 1, len(items)):
        if items[position].hops <= max(items[index].hops, 1):
            break
        tokens += items[position].tokens
    return tokens


def _repeats(items: list[LoadedFile]) -> Iterator[Remedy]:
    earlier: set[str] = set()
    for item in items:
        lines = [line.strip() for line in item.text.split("\n") if len(line) >= _MIN_REPEAT_LENGTH]
        repeated = tokens_in("\n".join(line for line in lines if line in earlier))
        if repeated >= _MIN_SAVING:
            yield Remedy(item.path, repeated, "delete the lines that an earlier file already has")
        earlier.update(lines)
