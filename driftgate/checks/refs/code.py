"""Which words the repository's code and settings still have. A document or a comment keeps nothing alive."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from driftgate.checks.refs.pathnames import is_code_file
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import has_in_code
from driftgate.formats.document import is_binary
from driftgate.inputs import Repo
from driftgate.repo.authored import EXAMPLES, in_folder, is_test, is_vendored, named_as

Spellings = tuple[str, ...]  # of one name

# Our own files are here because they quote the very names that they silence.
_NOT_CODE = regex(
    r"(?i:.*\.(?:md[cx]?|markdown|rst|adoc|svg|map|log|patch|diff|lock|lockb|sum|snap|po|csv|tsv|jsonl))"
    r"|(?:CHANGE|HISTORY|NEWS|RELEASE|README|LICENSE|TODO|NOTES|llms)[A-Z_-]*+(?:\.txt)?|.*-lock\.\w+"
    r"|\.driftgate.*|\.\w*ignore|\.cursorrules"
)
_TO_SPACES = bytes(byte if chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(128)).ljust(256)
_FEW = 8  # words; searching for each of these costs less than listing a file's own
_DECLARED = regex(
    rb"\n[ \t]*+(?:(?:export|async|pub|def|class|function|func|fn|const|let|type|interface|struct|enum) )++"
    rb"(\w++) ?[(:<={]"
)


def is_code(path: str) -> bool:
    """Source code, a script or settings."""
    is_a_page = path.startswith(("doc/", "docs/")) and path.endswith((".txt", ".html"))
    return not (_NOT_CODE.fullmatch(path.rpartition("/")[2]) or is_a_page or named_as("binary", path))


@lru_cache(maxsize=20_000)
def is_own_code(path: str) -> bool:
    """Where the project could define a name. What a test defines may be a stand-in for a library's."""
    name = path.rpartition("/")[2]
    is_text = named_as("text", path) or is_code_file(path) or "." not in name or name.startswith(".env")
    return is_text and is_code(path) and not (is_test(path) or in_folder(path, EXAMPLES) or is_vendored(path))


@memoized
def code_files(repo: Repo) -> list[str]:
    """Those that the change edits come first, since a word that it took out of one line is most likely still there."""
    changed = repo.change.paths or ()
    return sorted(filter(is_code, repo.tree.files), key=lambda path: (path not in changed, not is_own_code(path)))


def absent_from_code(
    repo: Repo, names: Iterable[Spellings], among: Callable[[str], bool] | None = None
) -> set[Spellings]:
    """The names of which no file has any spelling.

    Telling comments from code is slow, so it is left for the words that no file plainly declares.
    A search of all the code raises `Unreadable` if a source file that might have one of them cannot be read.
    """
    search = _Search(names)
    holders: list[tuple[int, str, set[bytes]]] = []
    errors: list[Unreadable] = []
    for path, data in _contents(repo, filter(among, code_files(repo)), errors) if search.words else ():
        if len(search.words) <= _FEW:
            search.note(_outside_comments(repo, path, {word for word in search.words if word in data}))
        elif present := search.words_in(data):
            search.note(present.intersection(_DECLARED.findall(data)))
            holders.append((len(data), path, present))
        if not search.words:
            break
    for _, path, present in sorted(holders):
        search.note(_outside_comments(repo, path, present & search.words))
    if search.words and errors and among is None:
        raise errors[0]
    return search.absent


class _Search:
    def __init__(self, names: Iterable[Spellings]) -> None:
        self.absent = set(names)
        self._names: dict[bytes, set[Spellings]] = defaultdict(set)
        for name in self.absent:
            for word in name:
                self._names[word.encode()].add(name)
        self.words = set(self._names)  # those that could still settle a name
        self._phrases = {word for word in self.words if b" " in word.translate(_TO_SPACES) or word.endswith(b"_")}

    def words_in(self, data: bytes) -> set[bytes]:
        phrases = (phrase for phrase in self._phrases & self.words if phrase in data)
        return self.words.intersection(data.translate(_TO_SPACES).split()).union(phrases)

    def note(self, found: set[bytes]) -> None:
        settled = {name for word in found for name in self._names[word]}
        self.absent -= settled
        spellings = (word.encode() for name in settled for word in name)
        self.words -= {word for word in spellings if self.absent.isdisjoint(self._names[word])}


def _contents(repo: Repo, paths: Iterable[str], errors: list[Unreadable]) -> Iterator[tuple[str, bytes]]:
    for path in paths:
        try:
            data = repo.tree.stored(path)
        except Unreadable as error:
            errors += [error] if is_code_file(path) else []
            continue
        if not is_binary(data):
            yield path, data.replace(b"\0", b"")  # which reads ASCII names in UTF-16 too


def _outside_comments(repo: Repo, path: str, words: set[bytes]) -> set[bytes]:
    document = repo.tree.document_or_none(path) if words else None
    return {word for word in words if document is None or has_in_code(document, word.decode())}
