"""Tells the import of a missing file from a package name, a handle or an example."""

import posixpath

from driftgate.agents.loaders import extension
from driftgate.checks.imports.survey import DOCUMENT_TYPES
from driftgate.checks.imports.words import Word
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Confidence, Finding, found
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import listing
from driftgate.inputs import Repo
from driftgate.repo.removals import RemovedPath

_DATA_TYPES = (".json", ".yaml", ".yml", ".toml")
_TEMPLATE_TYPES = (".tmpl", ".tpl", ".template", ".j2", ".jinja", ".hbs", ".ejs")
_MAX_NAMESAKES = 3
_SCOPED_PACKAGE = regex(r'"@([\w.-]+/[\w.-]+)"')
_PATTERN_OR_CALL = regex(r"[<{$(]|\[\w|\*[./*\w]")
_EXAMPLE = regex(
    r"(?:^|/)(?:path/to/|your[-_]|(?:file|filename|path|foo|bar|name|example|x+)\.\w+$)|\.\.\.|YYYY|XXX|NNN"
)


def could_be_a_file(repo: Repo, word: Word) -> bool:
    meant = word.meant
    if not meant or word.resolve(repo.tree, meant).status != "missing":
        return False
    if not extension(meant) and _PATTERN_OR_CALL.match(word.document.text, word.start + len(word.stem)):
        return False
    return "/" not in meant or "/".join(meant.split("/")[:2]) not in _scoped_packages(repo)


def made_elsewhere(repo: Repo, word: Word, path: str) -> bool:
    """A personal or built file, or one that is rendered along with the template that imports it."""
    rendered = word.in_template and any(repo.tree.is_file(path + suffix) for suffix in _TEMPLATE_TYPES)
    return rendered or repo.gitignore.ignores(path)


def missing_finding(repo: Repo, word: Word, path: str, removed: RemovedPath | None) -> Finding | None:
    confidence = "high" if removed else _confidence(repo, word)
    if confidence is None:
        return None
    supply = "restore the file" if removed else "`git add` the file"  # a hook cannot see one that is only on disk
    remedy = f"{supply}, correct the path, or remove the import"
    spelling = word.spelling(removed.now_at) if removed and removed.now_at else None
    if spelling:
        remedy = f"write @{spelling}"
    return found(
        "imports.missing",
        word.document.place(word.start - 1),
        word.written,
        f"{path} does not exist, so {word.reading.loader.name} imports nothing here",
        evidence=removed.evidence if removed else _other_evidence(repo, path),
        remedy=remedy,
        confidence=confidence,
        edits=word.document.replacing(word.start, word.start + len(word.stem), spelling, remedy) if spelling else (),
    )


def _confidence(repo: Repo, word: Word) -> Confidence | None:
    """From its shape alone, how sure it is that the word names a file. None if it probably does not."""
    meant, alone = word.meant, word.alone()
    kind = extension(meant)
    if meant.endswith("/") or (_EXAMPLE.search(meant) and not alone):
        return None
    first, slash, _ = meant.partition("/")
    rooted = bool(slash) and (first.startswith(".") or repo.tree.is_folder(posixpath.join(word.base, first)))
    if kind in DOCUMENT_TYPES or (first in (".", "..") and (kind or alone)):
        sure = alone or word.reading.loader.rule_known
    elif (kind and rooted) or (kind in _DATA_TYPES and not slash):
        sure = alone
    else:
        return None
    return "high" if sure and not word.in_template else "medium"


def _other_evidence(repo: Repo, path: str) -> str:
    namesakes = repo.tree.named(posixpath.basename(path))
    if 0 < len(namesakes) <= _MAX_NAMESAKES:
        return f"a file of that name is at {listing(namesakes)}"
    absent = "it is neither in the repository nor ignored by git"
    if repo.known_history and not repo.known_history.complete:
        return f"{absent}; a shallow clone cannot show what became of it"
    return absent


@memoized
def _scoped_packages(repo: Repo) -> set[str]:
    names: set[str] = set()
    for path in repo.tree.named("package.json"):
        try:
            names.update(_SCOPED_PACKAGE.findall(repo.tree.document(path).text))
        except Unreadable:
            continue  # a package that is not known by name is still judged by its shape
    return names
