"""Sorts the imports that load nothing into near misses, missing files and words that were never imports."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.agents.files import role_of
from driftgate.agents.loaders import GEMINI, MAX_TARGET_LENGTH, Target, extension, resolve
from driftgate.agents.walk import folders_down_to
from driftgate.checks.imports.sessions import DOCUMENT_TYPES, FailedImport, as_path, failed_imports, session_imports
from driftgate.core.check import check
from driftgate.core.errors import Unreadable
from driftgate.core.finding import THIS_CHANGE, Confidence, Edit, Finding, Place, found
from driftgate.core.lazy import memoized, regex
from driftgate.core.wording import listing
from driftgate.inputs import Repo
from driftgate.project.reads import IMPORTING
from driftgate.repo.removals import RemovedPath
from driftgate.repo.tree import SYMLINK, Tree, differ_in_accents, folded

_WITH_SPACES = regex(r"[\w./-]+(?: [\w/-]+){1,5}\.\w+")

_LINE_NUMBER = regex(r":L?\d")
_PUNCTUATION = ".,;:"

_DATA_TYPES = (".json", ".yaml", ".yml", ".toml")
_TEMPLATE_TYPES = (".tmpl", ".tpl", ".template", ".j2", ".jinja", ".hbs", ".ejs")
_NOT_THERE = "it is neither in the repository nor ignored by git"
_MAX_SAME_NAME = 3
_SCOPED_PACKAGE = regex(r'"@([\w.-]+/[\w.-]+)"')
_PATTERN_OR_CALL = regex(r"[<{$(]|\[\w|\*[./*\w]")
_EXAMPLE = regex(
    r"(?:^|/)(?:path/to/|your[-_]|(?:file|filename|path|foo|bar|name|example|x+)\.\w+$)|\.\.\.|YYYY|XXX|NNN"
)


class _NearMiss(NamedTuple):
    file: Target
    length: int  # of the text that names it
    causes: tuple[str, ...]  # none where the path itself is right
    guessed: bool = False  # the path as written names no file
    plain_word: bool = False  # it could as well be a person's name or a tag


@check(
    "imports.missing",
    level="defect",
    reads=IMPORTING,
    fix="safe",
    subject="path",
    bad={
        "CLAUDE.md": "@docs/style.md\n",
        "docs/code-style.md": "Indent with tabs.\n",
        "earlier:docs/style.md": "Indent with tabs.\n",
        "earlier:docs/code-style.md": None,
    },
    good={"CLAUDE.md": "@docs/code-style.md\n"},
)
def missing(repo: Repo) -> Iterator[Finding]:
    """An @ import names a file that does not exist.

    The agent works without those instructions, and nothing in the session says so.

    Applies: The repository has a file whose `@` imports Claude Code, Gemini CLI or Copilot CLI expands.
    """
    yield from _broken_symlinks(repo)
    yield from _findings_of("imports.missing", repo)


@check(
    "imports.syntax",
    level="defect",
    reads=IMPORTING,
    fix="safe",
    subject="path",
    bad={"CLAUDE.md": "Follow @docs/style.md.\n", "docs/style.md": "Indent with tabs.\n"},
    good={"CLAUDE.md": "Follow @docs/style.md in all code.\n"},
)
def syntax(repo: Repo) -> Iterator[Finding]:
    """An @ import misses a file that exists.

    Loaders take a target literally. Punctuation after it, a backslash, the wrong case or base folder, a missing
    extension or a file type that is not imported each load nothing.

    Applies: The repository has a file whose `@` imports Claude Code, Gemini CLI or Copilot CLI expands.
    """
    return _findings_of("imports.syntax", repo)


def _findings_of(check_id: str, repo: Repo) -> Iterator[Finding]:
    yield from session_imports(repo).unreadable_files(check_id)
    yield from (finding for finding in _findings(repo) if finding.check == check_id)


@memoized
def _findings(repo: Repo) -> list[Finding]:
    findings: list[Finding | None] = []
    unresolved: list[tuple[FailedImport, str, _NearMiss | None]] = []
    for importer in session_imports(repo).files:
        for word in failed_imports(importer, repo.tree.document(importer.path)):
            miss = _near_miss(repo, word)
            if glob := _glob_finding(repo.tree, word):
                findings.append(glob)
            elif miss and not miss.guessed:
                findings.append(_near_miss_finding(word, miss))
            elif word.tried and (miss or _could_be_a_file(repo, word)):
                unresolved.append((word, word.resolve(repo.tree, word.meant).path, miss))
    removed_paths = repo.removal_history.removed_paths({path for _, path, _ in unresolved})
    files = {path: removed for path, removed in removed_paths.items() if removed.removal.path == path}  # not folders
    for word, path, miss in unresolved:
        # A file that was there explains the import better than one of that name somewhere else.
        if miss and path not in files:
            findings.append(_near_miss_finding(word, miss))
        elif not _made_elsewhere(repo, word, path):
            findings.append(_missing_finding(repo, word, path, files.get(path)))
    # Where two loaders fail on one word, the first speaks for both.
    once = {(finding.path, finding.line, finding.column): finding for finding in reversed(findings) if finding}
    return list(once.values())


def _near_miss(repo: Repo, word: FailedImport) -> _NearMiss | None:
    """The existing file that the import was meant to load."""
    if word.tried and word.tried.status == "refused-type":
        return _NearMiss(word.tried, len(word.stem), ())
    misses = (miss for miss in _candidates(repo, word) if miss.file.status in ("file", "refused-type"))
    return next((miss for miss in misses if miss.file.path != word.document.path), None)


def _candidates(repo: Repo, word: FailedImport) -> Iterator[_NearMiss]:
    tree, meant, length = repo.tree, word.meant, len(word.stem)
    causes = ("a backslash is not a path separator",) if "\\" in word.stem.replace("\\ ", "") else ()
    plain = "/" not in meant and "." not in meant and not meant.isupper()
    exact = word.resolve(tree, meant)
    yield _NearMiss(exact, length, causes, plain_word=plain)
    if spaced := _WITH_SPACES.match(word.document.text, word.start, word.start + MAX_TARGET_LENGTH):
        yield _NearMiss(word.resolve(tree, as_path(spaced[0])), len(spaced[0]), ("the path ends at the first space",))
    if exact.status != "missing" or (plain and not word.alone()):
        return
    if other_case := _by_folded_name(repo).get(folded(exact.path)):
        what = "the encoding of an accent" if differ_in_accents(other_case, exact.path) else "the letter case"
        cause = f"{what} differs, which fails on Linux"
        yield _NearMiss(
            resolve(tree, word.importer.loader, "", "./" + other_case), length, (*causes, cause), True, plain
        )
    if not extension(meant):
        for suffix in DOCUMENT_TYPES:
            cause = "no extension is added to a target"
            yield _NearMiss(word.resolve(tree, meant + suffix), length, (*causes, cause), True)
    for folder in reversed(folders_down_to(word.base)[:-1]):
        cause = f"paths start from {word.base}/, the folder of this file"
        yield _NearMiss(resolve(tree, word.importer.loader, folder, meant), length, (*causes, cause), True, plain)


@memoized
def _by_folded_name(repo: Repo) -> dict[str, str]:
    return {folded(path): path for path in sorted(repo.tree.entries)}


def _glob_finding(tree: Tree, word: FailedImport) -> Finding | None:
    """A pattern for documents, on a line of its own. In a sentence it only describes them."""
    written = word.written
    if "*" not in written or extension(written) not in DOCUMENT_TYPES or not word.alone(len(written)):
        return None
    folder = written.partition("*")[0].rpartition("/")[0]
    if not word.importer.loader.rule_known or word.resolve(tree, folder or ".").status != "folder":
        return None
    return found(
        "imports.syntax",
        word.document.place(word.start - 1),
        written,
        f"{word.importer.loader.name} loads nothing from this import",
        evidence="globs are not expanded",
        remedy="import each file by name",
    )


def _near_miss_finding(word: FailedImport, miss: _NearMiss) -> Finding | None:
    loader, path = word.importer.loader, miss.file.path
    alone = word.alone(miss.length)
    end = word.start + miss.length
    tail = word.document.text[end : word.end]
    if tail.startswith("#") and loader is not GEMINI:
        tail = ""
    # In a sentence, the word still points a reader to the file, which may be all that was meant.
    if not alone and (path in word.importer.session or miss.plain_word or _LINE_NUMBER.match(tail)):
        return None
    # Nor would its author want a whole source file loaded at each launch.
    if not alone and not (loader.rule_known and extension(path) in DOCUMENT_TYPES):
        return None
    if miss.guessed and word.in_template:
        return None
    deliberate = word.tried is None and word.written.isascii() and not (word.in_html and alone)
    causes, remedy, edits = _diagnosis(word, miss, tail, alone)
    proven = loader.rule_known and not deliberate
    return found(
        "imports.syntax",
        word.document.place(word.start - 1),
        word.document.text[word.start : max(end, word.end)],
        f"{loader.name} {'does' if loader.rule_known else 'may'} not load {path} from this import",
        evidence="; ".join(causes),
        remedy=remedy,
        confidence="high" if proven else "medium",
        edits=edits if proven else (),
    )


def _diagnosis(word: FailedImport, miss: _NearMiss, tail: str, alone: bool) -> tuple[list[str], str, tuple[Edit, ...]]:
    """The causes, the remedy, and the edit if there is a certain one."""
    causes = list(miss.causes)
    if miss.file.status == "refused-type":
        remedy = "import a .md file instead, or put the path in backticks if it only points to the file"
        return [*causes, f"{extension(miss.file.name)} files are not imported"], remedy, ()
    if word.in_html:
        return ["an HTML block is not searched for imports"], "put a blank line between the tag and the import", ()
    if word.tried is None and word.written.isascii():
        return ["the @ must follow a space"], "put a space on each side of the import, if the file should load", ()
    if word.tried is None:
        causes.append("a target must start with an ASCII character")
    if tail:
        causes.append(f"the {tail} after the name is read as part of it")
    spelling = word.spelling(miss.file.name)
    if spelling is None or not causes:
        remedy = "rename the file, using only letters, digits, dots and hyphens"
        return causes or ["Markdown reads part of the name as markup"], remedy, ()
    dropped = tail.startswith("#") or (alone and not tail.strip(_PUNCTUATION))
    new = spelling if dropped or not tail else f"{spelling} {tail}"
    remedy = f"change it to @{spelling}" + (" with a space after it" if new != spelling else "")
    return causes, remedy, word.document.replacing(word.start, word.start + miss.length + len(tail), new, remedy)


def _could_be_a_file(repo: Repo, word: FailedImport) -> bool:
    """It is missing, and is no pattern, call or package name."""
    meant = word.meant
    if not meant or word.resolve(repo.tree, meant).status != "missing":
        return False
    if not extension(meant) and _PATTERN_OR_CALL.match(word.document.text, word.start + len(word.stem)):
        return False
    return "/" not in meant or "/".join(meant.split("/")[:2]) not in _scoped_packages(repo)


def _made_elsewhere(repo: Repo, word: FailedImport, path: str) -> bool:
    """A personal or built file, or one that is rendered along with the template that imports it."""
    rendered = word.in_template and any(repo.tree.is_file(path + suffix) for suffix in _TEMPLATE_TYPES)
    return rendered or repo.gitignore.ignores(path)


def _missing_finding(repo: Repo, word: FailedImport, path: str, removed: RemovedPath | None) -> Finding | None:
    confidence = "high" if removed else _confidence(repo, word)
    if confidence is None:
        return None
    supply = "restore the file" if removed else "`git add` the file"  # a hook cannot see one that is only on disk
    remedy = f"{supply}, correct the path, or remove the import"
    spelling = word.spelling(removed.now_at) if removed and removed.now_at else None
    if spelling:
        remedy = f"change it to @{spelling}"
    return found(
        "imports.missing",
        word.document.place(word.start - 1),
        word.written,
        f"{path} does not exist, so {word.importer.loader.name} imports nothing here",
        evidence=removed.evidence if removed else _other_evidence(repo, path),
        remedy=remedy,
        confidence=confidence,
        edits=word.document.replacing(word.start, word.start + len(word.stem), spelling, remedy) if spelling else (),
        broken_by=_remover(removed),
    )


def _remover(removed: RemovedPath | None) -> str:
    return (removed.removal.commit or THIS_CHANGE) if removed else ""


def _confidence(repo: Repo, word: FailedImport) -> Confidence | None:
    """From its shape alone, how sure it is that the word names a file. None if it probably does not."""
    meant, alone = word.meant, word.alone()
    kind = extension(meant)
    if word.in_template or meant.endswith("/") or (_EXAMPLE.search(meant) and not alone):
        return None
    first, slash, _ = meant.partition("/")
    rooted = bool(slash) and (first.startswith(".") or repo.tree.is_folder(posixpath.join(word.base, first)))
    if kind in DOCUMENT_TYPES or (first in (".", "..") and (kind or alone)):
        sure = alone or word.importer.loader.rule_known
    elif (kind and rooted) or (kind in _DATA_TYPES and not slash):
        sure = alone
    else:
        return None
    return "high" if sure else "medium"


def _other_evidence(repo: Repo, path: str) -> str:
    same_name = repo.tree.named(posixpath.basename(path))
    if 0 < len(same_name) <= _MAX_SAME_NAME:
        return f"a file of that name is at {listing(same_name)}"
    if repo.known_history and not repo.known_history.complete:
        return f"{_NOT_THERE}; a shallow clone cannot show what became of it"
    return _NOT_THERE


@memoized
def _scoped_packages(repo: Repo) -> set[str]:
    names: set[str] = set()
    for path in repo.tree.named("package.json"):
        try:
            names.update(_SCOPED_PACKAGE.findall(repo.tree.document(path).text))
        except Unreadable:
            continue  # a package that is not known by name is still judged by its shape
    return names


def _broken_symlinks(repo: Repo) -> Iterator[Finding]:
    """An instruction file that is a symlink stands in for an import."""
    links = sorted(path for path, entry in repo.tree.entries.items() if entry.mode == SYMLINK)
    roles = [role for path in links if (role := role_of(path)) and repo.owns(path)]
    broken = [(role, target) for role in roles if (target := _missing_target(repo, role.name))]
    known = repo.removal_history.removed_paths({target for _, target in broken})
    for role, target in broken:
        removed = known.get(target)
        yield found(
            "imports.missing",
            Place(role.name),
            target,
            f"this is a symlink to {target}, which does not exist, so agents load nothing from it",
            evidence=removed.evidence if removed else _NOT_THERE,
            remedy="point the link at a file that exists, or remove it",
            # Below the root, it may be part of a template that supplies the target later.
            confidence="high" if removed or not role.folder else "medium",
            broken_by=_remover(removed),
        )


def _missing_target(repo: Repo, link: str) -> str | None:
    try:
        if repo.tree.opaque(link) or repo.tree.resolve(link) is not None:
            return None
        target = repo.tree.follow(link)
    except Unreadable:
        return None  # the walk of the sessions meets the same error, and reports it
    return None if target is None or repo.gitignore.ignores(target) else target
