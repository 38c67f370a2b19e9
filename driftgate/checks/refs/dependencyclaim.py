"""The claim that the project uses a library or a tool, or one version of it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from driftgate.checks.refs.dependencyfiles import DependencyFiles, lists
from driftgate.checks.refs.scan import Fault, Reference
from driftgate.checks.refs.sources import Site, SourceDocument
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.passages import Passage, passages
from driftgate.project.claims import Ending
from driftgate.project.dependencies import is_lock, key_of

_WORD = regex(r"[@.]?[A-Za-z][\w./-]*\w", re.ASCII)
_VERSION = regex(
    r"(?<![\w./-])(?P<sign>>= ?|[\^~]|[vV])?(?P<number>\d{1,4}(?:\.\d{1,3}){0,2})(?:\.x)?(?![\w%/]|[.,:-]\d)"
    r"(?P<more>\+|\W{0,3}(?:or|and) (?:later|newer|higher|above|up))?",
    re.ASCII,
)
# What may stand between a name and its version, in a sentence, a list or a table's row.
_NAME_BEFORE = regex(
    r"((?:[@.]?[A-Za-z][\w./-]*+ ){0,2}[@.]?[A-Za-z][\w./-]*+)"
    r"[*`]*+(?: \([A-Z_]+\) -)?(?:[ :@(|=\uff1a]|version)[ *`(|=]*+\Z",
    re.ASCII,
)
_SINCE = regex(
    r"(?i)\b(?:since|until|before|after|from|as of|(?:added|introduced|new|fixed|deprecated) in|to|than)\W+$"
)
_BROUGHT = regex(r"\W{1,3}(?:introduced|added|removed|deprecated|changed|dropped|brought)\b")
_BRINGS_A_NAME = (
    *(f"{word} " for word in ("use", "uses", "used", "using", "with", "via", "run", ":", ":**", "+", "|")),
    "(",
)
_ENDS_A_NAME = regex(r"[.,;)]|\s*+(?:\Z|[+|(])|\n| (?:and|for|to|as)\b")
_NUMBERS = regex(r"\d+(?:\.\d+)*")
_RUNTIMES = ("python", "node", "go", "ruby", "php", "rust", "java", "dotnet")
# A package is named for the service or format that it serves, and the project may keep that through another package.
_SERVED = regex(
    r"redis|postgres(?:ql)?|mysql|mongo(?:db)?|sqlite3?|elasticsearch|kafka|docker|kubernetes|markdown|yaml|toml|json|csv"
    r"|graphql|protobuf|grpc|websockets?|uuid|cors|jwt|openai|anthropic|ollama|stripe|firebase|supabase|github|slack"
    r"|mcp|cryptography"
)
# These open sentences as ordinary words.
_EVERYDAY = regex(
    r"Next|Click|Express|Requests?|Rich|Black|Debug|Build|Open|Serve|Log|Time|Test|Config|Send|Watch|Sharp"
)
_SENTENCE_START = regex(r"(?m)(?:^[\W\d]*|[.!?:] +)\Z")
_MAX_NAME_LENGTH = 80
_MAX_DISTANCE = 3  # between two numbers that are likely versions of one thing

Numbers = tuple[int, ...]


class DependencyClaim(Reference):
    def __init__(self, files: DependencyFiles, site: Site, key: str, word: str, paths: Sequence[str]) -> None:
        super().__init__(files.repo, site)
        self.key, self.word, self.files = key, word, paths

    @property
    def signs_of_life(self) -> tuple[str, ...]:
        """A tool may be run without being listed, and a library may come with another."""
        return self.word, self.word.lower().replace("-", "_"), self.key, self.written, f"{self.key.upper()}_"

    def agrees(self, version: str) -> bool:
        return True

    def holds_by(self, document: Document) -> bool:
        return any(map(self.agrees, lists(document, self.key)))

    def fault(self, evidence: object) -> Fault:
        assert isinstance(evidence, Ending)
        remedy = "name what replaced it, or remove the reference"
        return Fault(f"the project no longer depends on {self.written}", evidence.evidence, remedy)


class VersionClaim(DependencyClaim):
    signs_of_life = ()

    def __init__(self, files: DependencyFiles, site: Site, key: str, stated: re.Match[str]) -> None:
        super().__init__(files, site, key, stated["number"].removesuffix(".0"), files.followed(site.source, locks=True))
        self._stated = stated
        self.numbers = _numbers(stated["number"])
        self.is_minimum = bool(stated["more"]) or (stated["sign"] or "").startswith(">")
        self.present: list[tuple[str, str]] = []

    def agrees(self, version: str) -> bool:
        """At the precision of the shorter one. A range agrees with each version that it starts from."""
        if version.startswith(">") and "<" not in version and not self.is_minimum and [self.numbers] > _starts(version):
            return True
        return any(all(a == b for a, b in zip(self.numbers, start, strict=False)) for start in _starts(version))

    @property
    def subject(self) -> str:
        return _without_markup(self.written)

    @property
    def dates_a_feature(self) -> bool:
        """As in "since Laravel 11" and "use `slices` (Go 1.21+)"."""
        before = self.document.text[max(self.site.passage.start, self.start - _MAX_NAME_LENGTH) : self.start]
        tells_of_news = _BROUGHT.match(self.document.text, self.end)
        return bool(_SINCE.search(before) or tells_of_news) or (self.is_minimum and before.endswith("("))

    @property
    def _latest(self) -> tuple[Numbers, str]:
        return max((start, path) for path, version in self.present for start in _starts(version))

    @property
    def now(self) -> str:
        numbers, path = self._latest
        return f"{path} has {_dotted(numbers)}"

    @property
    def differs_in_patch_alone(self) -> bool:
        return any(start[:2] == self.numbers[:2] for _, version in self.present for start in _starts(version))

    @property
    def is_near(self) -> bool:
        return abs(self._latest[0][0] - self.numbers[0]) <= _MAX_DISTANCE

    def fault(self, evidence: object) -> Fault:
        """A version is corrected only where every file gives the same one, as precisely as the line did."""
        options = {start[: len(self.numbers)] for _, version in self.present for start in _starts(version)}
        new = _dotted(min(options)) if len(options) == 1 and len(min(options)) == len(self.numbers) else None
        name = self.written[: self.written.rindex(self._stated["number"])]
        remedy = f"change it to {_without_markup(name + new)}" if new else "correct the version, or leave it out"
        text = self.now
        if isinstance(evidence, Ending):
            text += f" since {evidence.commit[:7]}" if evidence.commit else " after this change"
        return Fault(f"{self.subject} is not the version that the project uses", text, remedy, new and name + new)


def _without_markup(text: str) -> str:
    return " ".join(re.sub(r"[*`|:()\uff1a]", " ", text).split())


def _numbers(text: str) -> Numbers:
    return tuple(map(int, text.split(".")))


def _dotted(numbers: Numbers) -> str:
    return ".".join(map(str, numbers))


def _starts(version: str) -> list[Numbers]:
    """Of `^18.2 || ^19`, both. Upper bounds and exclusions start nothing, and nor does a path or an address."""
    allowed = "" if "/" in version or "$" in version else re.sub(r"(?:<|!=)[= ]*[\d.*]+", "", version)
    numbers = (_NUMBERS.search(part) for part in allowed.split("|"))
    return [_numbers(number[0][:20].rstrip(".")) for number in numbers if number]


def _prose(source: SourceDocument) -> Iterator[Passage]:
    """A guide's running text tells of many libraries and versions, so only its lists and tables are read."""
    own = (passage for passage in passages(source.document) if passage.kind != "code")
    return (passage for passage in own if source.kind == "instructions" or passage.item or passage.kind == "cell")


def stated_versions(files: DependencyFiles, sources: list[SourceDocument]) -> Iterator[VersionClaim]:
    """Those that no manifest or lock agrees with."""
    for source in sources:
        text, paths = source.document.text, files.around(source)
        manifests = [path for path in paths if not is_lock(path)] or paths
        for passage in _prose(source):
            for stated in _VERSION.finditer(text, passage.start, passage.end):
                for start, key in _names_before(text, stated.start()):
                    if any(files.versions(manifests, key)) and not _means_a_service(text, start, key):
                        claim = VersionClaim(files, Site(source, passage, start, stated.end("number")), key, stated)
                        if _disagrees(claim, files.versions(paths, key)):
                            yield claim
                        break


def _names_before(text: str, end: int) -> Iterator[tuple[int, str]]:
    """The last three words, the last two and the last one, each with its start."""
    name = _NAME_BEFORE.search(text, max(0, end - _MAX_NAME_LENGTH), end)
    if name:
        yield from (
            (name.start() + word.start(), key_of(name[1][word.start() :])) for word in re.finditer(r"\S+", name[1])
        )


def _disagrees(claim: VersionClaim, versions: Iterator[tuple[str, str]]) -> bool:
    """ "React 18+" holds for every later version. "Python 3.10+" promises that 3.10 will do."""
    for path, version in versions:
        if claim.agrees(version):
            return False
        claim.present += [(path, version)] if _starts(version) else []
    if claim.is_minimum and claim.present:
        lowest = min(start for _, version in claim.present for start in _starts(version))
        return claim.key in _RUNTIMES and lowest > claim.numbers
    return bool(claim.present)


def dropped_dependencies(files: DependencyFiles, sources: list[SourceDocument]) -> list[DependencyClaim]:
    """Those that no manifest has now."""
    readers: dict[tuple[str, ...], list[tuple[Site, str]]] = defaultdict(list)
    for source in sources:
        readers[tuple(files.followed(source, locks=False))] += _names(source)
    manifests = [path for path in files.paths if not is_lock(path)]
    claims = []
    for followed, names in readers.items():
        dropped = files.dropped(list(followed), {key for _, key in names}.difference(_RUNTIMES))
        gone = {key for key in dropped if not any(files.versions(manifests, key))}
        claims += [DependencyClaim(files, site, key, dropped[key], followed) for site, key in names if key in gone]
    # "Bundle Size" is not the package `bundlesize`, as "React Router" is `react-router`.
    claims = [claim for claim in claims if " " not in claim.written or not claim.word.isalnum()]
    return [] if files.errors else claims


def _names(source: SourceDocument) -> Iterator[tuple[Site, str]]:
    """Each word that is written as a name, alone and with the one that follows it."""
    text = source.document.text
    for passage in _prose(source):
        for word in _WORD.finditer(text, passage.start, passage.end):
            if not _is_written_as_a_name(text, word) or _means_a_service(text, word.start(), key_of(word[0])):
                continue
            key = key_of(word[0])
            following = _WORD.match(text, word.end() + 1, passage.end) if text.startswith(" ", word.end()) else None
            if following and (both := key_of(word[0] + following[0])) != key:
                yield Site(source, passage, word.start(), following.end()), both
            yield Site(source, passage, *word.span()), key


def _means_a_service(text: str, start: int, key: str) -> bool:
    return _SERVED.fullmatch(key) is not None and text[start - 1 : start] != "`"


def _opens_a_sentence(text: str, word: re.Match[str]) -> bool:
    return bool(_EVERYDAY.fullmatch(word[0]) and _SENTENCE_START.search(text, max(0, word.start() - 8), word.start()))


def _is_written_as_a_name(text: str, word: re.Match[str]) -> bool:
    """A word such as "requests" is an ordinary one too, unless it is set off, listed, or said to be used."""
    start = word.start()
    is_plain = word[0].isalpha() and (word[0].islower() or _opens_a_sentence(text, word))
    if not is_plain or text[start - 1 : start] in ("`", "*"):
        return True
    return bool(
        text[max(0, start - 8) : start].lower().endswith(_BRINGS_A_NAME) and _ENDS_A_NAME.match(text, word.end())
    )
