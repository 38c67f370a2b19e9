"""Weighs a session against the token budget, and says what would make it lighter."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from driftgate.agents.files import role_of
from driftgate.agents.scopes import SCOPE_KEYS
from driftgate.agents.session import LoadedFile, Session, tokens_in
from driftgate.core.errors import DriftgateError
from driftgate.core.lazy import regex
from driftgate.repo.tree import Tree

Status = Literal["PASS", "WARN", "FAIL"]

MAX_SHOWN = 5
_WARN_TOKENS, _FAIL_TOKENS = 12_000, 15_000
_TOLERANCE = 0.2
_LARGE_TOKENS = 2000
_HEADER_LENGTH = 1000
_MIN_REPEAT_LENGTH, _WORTH_SAVING = 40, 100  # characters of a line; tokens
_NUMBER = r"~?[ ]?(\d[\d,]{0,10}(?:\.\d{1,3})?)(k?) tokens"
_IN_HEADER = regex(rf"Token Budget[:* ]{{1,6}}{_NUMBER}", re.IGNORECASE)
_AFTER_IMPORT = regex(rf"@(\S{{1,200}}) \({_NUMBER}\)", re.IGNORECASE)


class Limits(NamedTuple):
    warn: int
    fail: int
    chosen: bool  # the project set `fail-tokens` itself

    def status(self, tokens: int) -> Status:
        return "FAIL" if tokens > self.fail else "WARN" if tokens > self.warn else "PASS"


class Declared(NamedTuple):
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


def limits_of(options: Mapping[str, Any]) -> Limits:
    fail = options.get("fail-tokens", max(_FAIL_TOKENS, options.get("warn-tokens", 0) * _FAIL_TOKENS // _WARN_TOKENS))
    warn = options.get("warn-tokens", fail * _WARN_TOKENS // _FAIL_TOKENS)
    if not 0 <= warn <= fail:
        raise DriftgateError(
            f".driftgate.yml: `context.warn-tokens` ({warn}) must be from 0 to `context.fail-tokens` ({fail})"
        )
    return Limits(warn, fail, "fail-tokens" in options)


def largest(session: Session) -> list[LoadedFile]:
    return sorted(session.loaded("always"), key=lambda item: -item.tokens)[:MAX_SHOWN]


def misdeclared(tree: Tree, session: Session) -> list[Declared]:
    """Budgets that files state for themselves or their imports, where the real size is over 20% away."""
    items = {item.path: item for item in session.items if item.text}
    declared = []
    for item in items.values():
        document = tree.document(item.path)
        claims = [(item, match) for match in _IN_HEADER.finditer(document.text, 0, _HEADER_LENGTH)]
        for match in _AFTER_IMPORT.finditer(document.text):
            name = posixpath.normpath(posixpath.join(posixpath.dirname(item.path), match[1]))
            if imported := items.get(tree.follow(name) or ""):
                claims.append((imported, match))
        for subject, match in claims:
            number, thousands = match.groups()[-2:]
            tokens = round(float(number.replace(",", "")) * (1000 if thousands else 1))
            declared.append(Declared(subject, tokens, item.path, document.line_at(match.start())))
    return [
        claim
        for claim in declared
        if claim.tokens and abs(claim.item.tokens - claim.tokens) > claim.tokens * _TOLERANCE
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
        elif item.tokens > _LARGE_TOKENS or item.tokens * 2 > session.tokens:
            how = "move what few tasks need to files that are named but not imported, or to a subfolder's own file"
            found.append(Remedy(item.path, item.tokens, how))
    return sorted(found, key=lambda remedy: -remedy.saves)[:MAX_SHOWN]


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
        if repeated >= _WORTH_SAVING:
            yield Remedy(item.path, repeated, "delete the lines that an earlier file already has")
        earlier.update(lines)
