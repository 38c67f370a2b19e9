"""The `@` words that load nothing, and what their authors seem to have meant."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.agents.loaders import CLAUDE, MAX_MENTIONS, MAX_TARGET_LENGTH, Target, html_spans, prose_spans, resolve
from driftgate.checks.imports.survey import Reading
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.repo.authored import EXAMPLES, TEST_DATA, in_folder
from driftgate.repo.tree import Tree

_PATH = regex(r"(?:\\ |[\w./\\@+~-])*")
_LINE_OPENING = regex(r"[\s>#*_+\[\d.)-]*")
_LINE_CLOSING = regex(r"[\s*_.,;:]*(?:#\S*\s*)?")
_UNREAD_IN_PROSE = regex(r"""(?<!\w)(?:(?<=[("'\[\u201c\uff08])@(?=[\w.])|@(?=[^\x00-\x7f]))""")
_UNREAD_IN_HTML = regex(r"(?<![^\s>])@(?=[\w.])")
_TEMPLATE_FOLDER = rf"(?:[^/]*[_.-])?(?:{EXAMPLES}|(?:assets|scaffolds?|skeleton|backups?)_*)"
_MAX_OPENING_LENGTH = 40


class Word(NamedTuple):
    reading: Reading
    document: Document
    base: str
    start: int  # just after the `@`
    end: int
    tried: Target | None  # None where the loader does not see an import at all
    in_html: bool = False

    @property
    def written(self) -> str:
        return self.document.text[self.start : self.end]

    @property
    def stem(self) -> str:
        """The part that reads as a path: no fragment, and no punctuation after it."""
        return path_at(self.document.text, self.start)

    @property
    def meant(self) -> str:
        return as_path(self.stem)

    @property
    def in_template(self) -> bool:
        """The imports of a template, a fixture or a backup are meant for another place."""
        return in_folder(self.document.path, TEST_DATA, _TEMPLATE_FOLDER)

    def alone(self, length: int | None = None) -> bool:
        """Whether it has a line or a list item to itself, as an import does and a passing mention does not."""
        text = self.document.text
        line_start, line_end = self.document.whole_lines(self.start, self.start)
        if self.start - line_start > _MAX_OPENING_LENGTH or line_end - self.start > MAX_TARGET_LENGTH:
            return False
        end = self.start + (length or len(self.stem))
        opening = _LINE_OPENING.fullmatch(text, line_start, self.start - 1)
        return bool(opening and _LINE_CLOSING.fullmatch(text, end, line_end))

    def resolve(self, tree: Tree, target: str) -> Target:
        return resolve(tree, self.reading.loader, self.base, target)

    def spelling(self, path: str) -> str | None:
        """How to import a file from here. None where the loader's syntax cannot name it."""
        relative = posixpath.relpath("/" + path, "/" + self.base)
        if re.search(r"[#\\*`]|\b_.*_\b", relative) or (" " in relative and self.reading.loader is not CLAUDE):
            return None
        plain = re.match(r"[A-Za-z.]", relative) and not self.meant.startswith("./")
        prefix = "" if plain or relative.startswith("../") else "./"
        return prefix + relative.replace(" ", "\\ ")


def path_at(text: str, start: int) -> str:
    match = _PATH.match(text, start, start + MAX_TARGET_LENGTH)
    return match[0].rstrip("._-\\") if match else ""


def as_path(written: str) -> str:
    return written.replace("\\ ", " ").replace("\\", "/")


def failed_words(reading: Reading, document: Document) -> Iterator[Word]:
    words = _failed_words(reading, document)
    return (word for word in words if not document.text.endswith(("<code>@", "<kbd>@"), 0, word.start))


def _failed_words(reading: Reading, document: Document) -> Iterator[Word]:
    settled = {link.mention.start for link in reading.imports if link.target.status in ("file", "outside")}
    for link in reading.imports:
        mention = link.mention
        if mention.start not in settled and not mention.incidental:
            yield Word(reading, document, link.base, mention.start, mention.end, link.target)
    if reading.loader is CLAUDE and 0 < document.text.count("@") <= MAX_MENTIONS:
        seen = {link.mention.start for link in reading.imports}
        yield from (word for word in _unread_words(reading, document) if word.start not in seen)


def _unread_words(reading: Reading, document: Document) -> Iterator[Word]:
    base = posixpath.dirname(document.path)
    for spans, pattern in (prose_spans(document), _UNREAD_IN_PROSE), (html_spans(document), _UNREAD_IN_HTML):
        for start, end in spans:
            for at in pattern.finditer(document.text, start, end):
                word_end = at.end() + len(path_at(document.text, at.end()))
                yield Word(reading, document, base, at.end(), word_end, None, pattern is _UNREAD_IN_HTML)
