"""Sorts the imports that load nothing into near misses, missing files and words that were never imports."""

from collections.abc import Iterator

from driftgate.checks.imports.absent import could_be_a_file, made_elsewhere, missing_finding
from driftgate.checks.imports.links import broken_links
from driftgate.checks.imports.near import NearMiss, near_miss
from driftgate.checks.imports.slips import glob_finding, slip_finding
from driftgate.checks.imports.survey import blind_spots, survey_of
from driftgate.checks.imports.words import Word, failed_words
from driftgate.core.check import check
from driftgate.core.finding import Finding
from driftgate.core.lazy import memoized
from driftgate.inputs import Repo
from driftgate.project.reads import IMPORTS, INSTRUCTIONS


@check(
    "imports.missing",
    level="defect",
    reads=INSTRUCTIONS + IMPORTS,
    fix="safe",
    subject="path",
    bad={"TODO": "@docs/style.md, after the file was renamed"},
    good={"TODO": "@docs/code-style.md"},
)
def missing(repo: Repo) -> Iterator[Finding]:
    """An @ import names a file that does not exist.

    The agent works without those instructions, and nothing in the session says so.

    Applies: The repository has a file whose `@` imports Claude Code, Gemini CLI or Copilot CLI expands.
    """
    yield from broken_links(repo)
    yield from _findings_of("imports.missing", repo)


@check(
    "imports.syntax",
    level="defect",
    reads=INSTRUCTIONS + IMPORTS,
    fix="safe",
    subject="path",
    bad={"TODO": "Follow @docs/style.md."},
    good={"TODO": "Follow @docs/style.md in all code."},
)
def syntax(repo: Repo) -> Iterator[Finding]:
    """An @ import misses a file that exists.

    Loaders take a target literally. Punctuation after it, a backslash, the wrong case or base folder, a missing
    extension or a file type that is not imported each load nothing.

    Applies: The repository has a file whose `@` imports Claude Code, Gemini CLI or Copilot CLI expands.
    """
    return _findings_of("imports.syntax", repo)


def _findings_of(check: str, repo: Repo) -> Iterator[Finding]:
    yield from blind_spots(check, survey_of(repo))
    yield from (finding for finding in _findings(repo) if finding.check == check)


@memoized
def _findings(repo: Repo) -> list[Finding]:
    findings: list[Finding | None] = []
    unresolved: list[tuple[Word, str, NearMiss | None]] = []
    for reading in survey_of(repo).readings:
        for word in failed_words(reading, repo.tree.document(reading.path)):
            miss = near_miss(repo, word)
            if glob := glob_finding(repo.tree, word):
                findings.append(glob)
            elif miss and not miss.guessed:
                findings.append(slip_finding(word, miss))
            elif word.tried and (miss or could_be_a_file(repo, word)):
                unresolved.append((word, word.resolve(repo.tree, word.meant).path, miss))
    removed_paths = repo.removal_history.removed_paths({path for _, path, _ in unresolved})
    known = {
        path: removed for path, removed in removed_paths.items() if removed.removal.path == path
    }  # files, not folders
    for word, path, miss in unresolved:
        # A file that was there explains the import better than a namesake that is somewhere else.
        if miss and path not in known:
            findings.append(slip_finding(word, miss))
        elif not made_elsewhere(repo, word, path):
            findings.append(missing_finding(repo, word, path, known.get(path)))
    # Where two loaders fail on one word, the first speaks for both.
    once = {(finding.path, finding.line, finding.column): finding for finding in reversed(findings) if finding}
    return list(once.values())
