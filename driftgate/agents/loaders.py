"""How each agent finds `@path` in a file, and where such an import leads."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from driftgate.agents.files import as_instructions
from driftgate.core.errors import REDUCE
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import HTML_COMMENT, Event, comment_blocks, commonmark_events, html_blocks
from driftgate.repo.tree import Tree

Span = tuple[int, int]

_AT_WORD = regex(r"(?<!\S)@((?:\\ |\S)+)")
_CLAUDE_TARGET = regex(r"(?=~/|[/A-Za-z0-9._-])(?:\\ |[^\\#])+")
_GEMINI_WORD = regex(r"(?<![^ \t\n])@([./A-Za-z][^ \t\n]*)")
_BACKTICKS = regex(r"`+")
_HTML_CODE = regex(r" *<(?:pre|code|script|style)\b", re.IGNORECASE)
_INLINE_TAGS = ("", "Emphasis", "Strong", "Link", "Image")

MAX_MENTIONS = 10_000  # in one file
MAX_TARGET_LENGTH = 1024
# Claude Code loads a list of text types that changes between releases. These are known to be outside it.
_NOT_FOR_CLAUDE = ".mdc .mdx .markdown .jsonc .pdf .png .jpg .jpeg .gif .webp .bmp .ico .docx .xlsx .pptx .zip"
Status = Literal["file", "refused-type", "folder", "missing", "outside"]


class Mention(NamedTuple):
    target: str  # the path that the loader tries
    start: int  # just after the `@`
    end: int  # of the word, which may run on past the target
    incidental: bool = False  # found only by a quirk that the agent's documentation contradicts


@memoized
def claude_mentions(document: Document) -> list[Mention]:
    if "@" not in document.text:
        return []
    spans = prose_spans(document) + _beside_comments(document)
    parsed = list(_claude_words(document.text, spans))
    known = {(mention.start, mention.target) for mention in parsed}
    unparsed = _claude_words(document.text, _list_item_spans(commonmark_events(document)))
    extra = [mention._replace(incidental=True) for mention in unparsed if (mention.start, mention.target) not in known]
    return sorted(parsed + extra, key=lambda mention: mention.start)


@memoized
def copilot_mentions(document: Document) -> list[Mention]:
    """Copilot's token rule is not published, so this is Claude Code's without its quirks."""
    return [mention for mention in claude_mentions(document) if not mention.incidental]


@memoized
def gemini_mentions(document: Document) -> list[Mention]:
    text = document.text
    unprotected = (word for start, end in _outside_backticks(text) for word in _GEMINI_WORD.finditer(text, start, end))
    return [Mention(word[1], *word.span(1)) for word in unprotected]


@memoized
def prose_spans(document: Document) -> list[Span]:
    """CommonMark's text nodes. An escaped character belongs to none."""
    spans: list[Span] = []
    in_code = False
    for event in commonmark_events(document):
        if event.tag == "CodeBlock":
            in_code = event.kind == "Start"
        elif event.kind == "Text" and not in_code:
            if spans and spans[-1][1] == event.start:  # the parser splits text at brackets and stray delimiters
                spans[-1] = spans[-1][0], event.end
            else:
                escaped = document.text[event.start - 1 : event.start] == "\\"
                spans.append((event.start + escaped, event.end))
    return spans


def html_spans(document: Document) -> list[Span]:
    """The parts of HTML blocks that are neither comments nor code."""
    blocks = [block for block in html_blocks(document) if not _HTML_CODE.match(document.text, block.start)]
    return [span for block in blocks for span in _uncommented(document.text, block)]


def _beside_comments(document: Document) -> list[Span]:
    """Claude Code searches an HTML block only if it opens with a comment."""
    return [span for block in comment_blocks(document) for span in _uncommented(document.text, block)]


def _uncommented(text: str, block: Event) -> Iterator[Span]:
    start = block.start
    for comment in HTML_COMMENT.finditer(text, block.start, block.end):
        yield start, comment.start()
        start = comment.end()
    yield start, block.end


def _list_item_spans(events: list[Event]) -> list[Span]:
    """The source of the text that list items hold directly, inline markup included."""
    spans: list[Span] = []
    blocks: list[str] = []
    continues = False
    for event in events:
        if event.tag not in _INLINE_TAGS:
            continues = False
            if event.kind == "Start":
                blocks.append(event.tag)
            else:
                blocks.pop()
        elif blocks[-1:] == ["Item"] or blocks[-2:] == ["Item", "Paragraph"]:
            spans.append((spans.pop()[0] if continues else event.start, event.end))
            continues = True
    return spans


def _claude_words(text: str, spans: list[Span]) -> Iterator[Mention]:
    for start, end in spans:
        for word in _AT_WORD.finditer(text[start:end]):
            if target := _CLAUDE_TARGET.match(word[1]):
                yield Mention(target[0].replace("\\ ", " "), start + word.start(1), start + word.end(1))


def _outside_backticks(text: str) -> Iterator[Span]:
    """A run of backticks protects the text up to the next run of the same length, across lines too."""
    runs = list(_BACKTICKS.finditer(text))
    last_of_length = {len(run[0]): run for run in runs}
    start, open_length = 0, 0
    for run in runs:
        if len(run[0]) == open_length:
            start, open_length = run.end(), 0
        elif not open_length and last_of_length[len(run[0])] is not run:
            yield start, run.start()
            open_length = len(run[0])
    yield start, len(text)


class Loader(NamedTuple):
    name: str
    mentions: Callable[[Document], list[Mention]]
    max_hops: int | None = None  # the starting file is hop 0
    prefixes: tuple[str, ...] = ()  # which of "/" and "~/" it follows
    refused_types: frozenset[str] = frozenset()
    reloads: bool = False  # a file is expanded again wherever it is imported, not once a session
    real_base: bool = True  # imports in a symlinked file start from the folder of the link's target
    rule_known: bool = True  # its token rule is known, not assumed


CLAUDE = Loader("Claude Code", claude_mentions, 4, ("/", "~/"), frozenset(_NOT_FOR_CLAUDE.split()))
GEMINI = Loader("Gemini CLI", gemini_mentions, 5, ("/",), reloads=True, real_base=False)
COPILOT = Loader("Copilot CLI", copilot_mentions, rule_known=False)


class Mount(NamedTuple):
    """Where a tree lies on a machine, as absolute paths with `/`. Without one, `/` and `~/` lead outside."""

    root: str
    home: str

    def absolute(self, name: str) -> str:
        return name if is_absolute(name) else posixpath.join(self.root, name)

    def name(self, absolute: str) -> str:
        """From the root where the path lies below it, and otherwise still absolute."""
        return absolute.removeprefix(self.root.rstrip("/") + "/")


class Target(NamedTuple):
    status: Status
    name: str  # the path that the loader opens
    path: str  # the same, with symlinks worked out


class Import(NamedTuple):
    importer: str  # the real file
    base: str  # the folder that its targets start from
    mention: Mention
    target: Target


def extension(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def imports_of(tree: Tree, loader: Loader, name: str, mount: Mount | None = None) -> list[Import]:
    """Everything that the loader tries on opening this file, in order. Raises `Unreadable`."""
    document = as_instructions(tree.document(name))
    mentions = loader.mentions(document)
    if len(mentions) > MAX_MENTIONS:
        raise document.error(f"it has more than {MAX_MENTIONS:,} @ mentions", remedy=REDUCE)
    base = posixpath.dirname(document.path if loader.real_base else name)
    return [
        Import(document.path, base, mention, resolve(tree, loader, base, mention.target, mount))
        for mention in mentions
        if len(mention.target) <= MAX_TARGET_LENGTH
    ]


def resolve(tree: Tree, loader: Loader, base: str, target: str, mount: Mount | None = None) -> Target:
    name = _name_in_tree(loader, base, target, mount)
    path = None if name is None or tree.opaque(name) else tree.follow(name)
    if name is None or path is None:
        return Target("outside", target, target)
    if tree.is_file(path):
        return Target("refused-type" if extension(name) in loader.refused_types else "file", name, path)
    return Target("missing" if tree.resolve(path) is None else "folder", name, path)


def is_absolute(path: str) -> bool:
    return path.startswith("/") or (path[1:2] == ":" and path[2:3] in ("", "/", "\\"))


def _name_in_tree(loader: Loader, base: str, target: str, mount: Mount | None) -> str | None:
    """Loaders work out `..` in the text, before any symlink is followed."""
    prefix = "/" if is_absolute(target) else "~/" if target.startswith("~/") else ""
    if mount is None:
        return None if prefix else posixpath.normpath(posixpath.join(base, target))
    if prefix and prefix not in loader.prefixes:
        return None
    if prefix == "~/":
        target = mount.home + target[1:]
    elif not prefix:
        target = posixpath.join(mount.absolute(base), target)
    return mount.name(posixpath.normpath(target))
