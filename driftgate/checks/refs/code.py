"""Which words the repository's code and settings still have. A document or a comment keeps nothing alive."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress

from driftgate.checks.refs.pathnames import is_code_file
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import comments, file_types, span_at
from driftgate.formats.document import Document, is_binary
from driftgate.inputs import Repo
from driftgate.repo.authored import EXAMPLES, in_folder, is_test, is_vendored, named_as

# Our own files are here because they quote the very names that they silence.
_NOT_CODE = regex(
    r"(?i:\.(?:md[cx]?|markdown|rst|adoc|svg|map|log|patch|diff|lock|lockb|sum|snap|po|csv|tsv|jsonl|cursorrules))\Z"
    r"|(?:^|/)(?:(?:CHANGE|HISTORY|NEWS|RELEASE|README|LICENSE|TODO|NOTES|llms)[\w-]*(?:\.txt)?|[\w.-]*-lock\.\w+"
    r"|\.driftgate[\w.-]*|\.\w*ignore|docs?/.*\.(?:txt|html))\Z"
)
_TO_SPACES = bytes(byte if chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(128)).ljust(256)
_FEW = 8  # words; searching for each of these costs less than listing a file's own
_STARTS_A_STATEMENT = regex(
    rb"[ \t]*+(?:(?:export|async|pub|def|class|function|func|fn|const|let|type|interface|struct|enum) )++(?:\([^()]*\) )?"
)


def is_code(path: str) -> bool:
    """Source code, a script or settings."""
    return not _NOT_CODE.search(path) and not named_as("binary", path)


def is_own_code(path: str) -> bool:
    """Where the project could define a name. What a test defines may be a stand-in for a library's."""
    return is_code(path) and not is_vendored(path) and not is_test(path) and not in_folder(path, EXAMPLES)


@memoized
def code_files(repo: Repo) -> list[str]:
    """Those that the change edits come first, since a word that it took out of one line is most likely still there."""
    changed = repo.change.paths or ()
    return sorted(filter(is_code, repo.tree.files), key=lambda path: path not in changed)


def absent_from_code(repo: Repo, words: Collection[str]) -> set[str]:
    """Telling comments from code is slow, so it is left for the words that no file plainly declares.

    Raises `Unreadable` if a source file that might have them cannot be read.
    """
    pending = {word.encode() for word in words}
    holders: dict[str, set[bytes]] = defaultdict(set)
    phrases = {word for word in pending if word != word.translate(_TO_SPACES) or b" " in word or word[-1:] == b"_"}
    errors: list[Unreadable] = []
    for path, data in _contents(repo, errors) if pending else ():
        present = _words_in(data, pending) | _words_in(data, phrases & pending, one_by_one=True)
        declared = {word for word in present if _is_plainly_declared(data, word)}
        pending -= declared
        if present - declared:
            holders[path] = present - declared
        if len(pending) <= _FEW and present & pending:
            pending -= _outside_comments(repo, path, present & pending)
        if not pending:
            break
    for path, present in holders.items():
        if present & pending:
            pending -= _outside_comments(repo, path, present & pending)
    if pending and errors:
        raise errors[0]
    return {word.decode() for word in pending}


def _contents(repo: Repo, errors: list[Unreadable]) -> Iterator[tuple[str, bytes]]:
    for path in code_files(repo):
        try:
            data = repo.tree.read(path)
        except Unreadable as error:
            errors += [error] if is_code_file(path) else []
            continue
        if not is_binary(data):
            yield path, data.replace(b"\0", b"")  # which reads ASCII names in UTF-16 too


def _words_in(data: bytes, words: set[bytes], *, one_by_one: bool = False) -> set[bytes]:
    if one_by_one or len(words) <= _FEW:
        return {word for word in words if word in data}
    return words.intersection(data.translate(_TO_SPACES).split())


def _is_plainly_declared(data: bytes, word: bytes) -> bool:
    start = data.find(b" " + word) + 1
    after = data[start + len(word) : start + len(word) + 1]
    return after in (b"(", b":", b"<") and bool(
        _STARTS_A_STATEMENT.fullmatch(data, data.rfind(b"\n", 0, start) + 1, start)
    )


def _outside_comments(repo: Repo, path: str, words: set[bytes]) -> set[bytes]:
    with suppress(Unreadable):
        document = Document(path, repo.tree.read(path))
        return {word for word in words if next(in_code(document, word.decode()), None) is not None}
    return words


def in_code(document: Document, word: str) -> Iterator[int]:
    """Where a document has the whole word, outside its comments."""
    text, start = document.text, -1
    while (start := text.find(word, start + 1)) >= 0:
        before, after = text[max(0, start - 1) : start], text[start + len(word) : start + len(word) + 1]
        edges = (
            before * (word[0].isalnum() or word[0] == "_") + after * word[-1].isalnum()
        )  # `SHOP_` is found as a prefix
        is_remark = not file_types(document) and text[text.rfind("\n", 0, start) + 1 : start].lstrip().startswith(
            ("#", "//")
        )
        if not (re.search(r"\w", edges, re.ASCII) or is_remark or span_at(comments(document), start)):
            yield start
