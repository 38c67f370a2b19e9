"""Globs over whole paths: `*` and `?` stop at a slash, `**` crosses folders."""

import re
from functools import lru_cache

from driftgate.core.lazy import regex

MAX_BRACE_EXPANSION = 1000
MAX_BRACED_LENGTH = 10_000  # each expansion is a copy of the pattern

_TOKEN = regex(r"\*+|\?|\[[!^]?\]?[^\]/]{0,255}+\]|\\.|.", re.DOTALL)
_BRACES = regex(r"\{([^{},]*+,[^{}]*+)\}")


def matches(pattern: str, path: str) -> bool:
    return compile_glob(pattern).fullmatch(path) is not None


@lru_cache(maxsize=4096)
def compile_glob(pattern: str) -> re.Pattern[str]:
    """For `fullmatch`. A pattern that makes no sense matches nothing."""
    parts = re.sub(r"(?<![^/])(?:\*\*/)+", "**/", pattern).split("/")
    runs = [""]
    for part in parts[:-1]:
        if part == "**":
            runs.append("")
        else:
            runs[-1] += _segment(part) + "/"
    folders = across_folders(runs)
    try:
        return re.compile(folders + (".+" if parts[-1] == "**" else _segment(parts[-1])), re.DOTALL)
    except re.error:
        return re.compile("(?!)")


def across_folders(runs: list[str]) -> str:
    """Joins regexes with any number of folders between them. All but the last must end at a folder's slash."""
    if len(runs) == 1:
        return runs[0]
    return runs[0] + "".join(f"(?>(?:[^/]+/)*?{run})" for run in runs[1:-1]) + "(?:[^/]+/)*" + runs[-1]


def expand_braces(pattern: str) -> list[str]:
    """`a.{js,ts}` gives both names. Raises ValueError past the limit."""
    if len(pattern) > MAX_BRACED_LENGTH and _BRACES.search(pattern):
        raise ValueError(f"it has braces and is longer than {MAX_BRACED_LENGTH:,} characters")
    done: list[str] = []
    pending = [pattern]
    while pending:
        current = pending.pop()
        if match := _BRACES.search(current):
            pending += [current[: match.start()] + word + current[match.end() :] for word in match[1].split(",")[::-1]]
        else:
            done.append(current)
        if len(done) + len(pending) > MAX_BRACE_EXPANSION:
            raise ValueError(f"its braces expand to more than {MAX_BRACE_EXPANSION:,} patterns")
    return list(dict.fromkeys(done))


def _segment(segment: str) -> str:
    runs = [""]
    for token in _TOKEN.findall(segment):
        if token[0] == "*":
            runs.append("")
        else:
            runs[-1] += _character(token)
    if len(runs) == 1:
        return runs[0]
    # Atomic groups keep a pattern with many stars from backtracking exponentially.
    return runs[0] + "".join(f"(?>[^/]*?{run})" for run in runs[1:-1]) + "[^/]*" + runs[-1]


def _character(token: str) -> str:
    if token == "?":
        return "[^/]"
    if token[0] == "[" and len(token) > 2:
        negated = token[1] in "!^"
        members = "".join(c if c == "-" else re.escape(c) for c in token[2 if negated else 1 : -1])
        return f"[{'^/' if negated else ''}{re.sub('--+', '-', members)}]"
    return re.escape(token.removeprefix("\\") or token)
