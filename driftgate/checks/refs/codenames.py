"""Finds the names of code, modules and skills in a file's prose and code spans."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.agents.scopes import frontmatter_field
from driftgate.checks.refs.pathnames import has_file_name
from driftgate.checks.refs.sources import Site, SourceDocument
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.passages import Passage, passages

Setting = Literal["span", "prose", "code"]

# With its qualifiers, and the whole of any path, address or hyphenated word that it is a part of.
_TOKEN = regex(r"[\w$@/][\w./\\@:-]*+", re.ASCII)
_PART = regex(r"(?<!\w)[A-Za-z_]\w{2,100}+", re.ASCII)
_LOOKS_LIKE_CODE = regex(r"[A-Za-z\d]_[A-Za-z\d]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}")
_ONE_NAME = regex(r"[@$.:#<]?[\w.:#\\]++(?: ?[(<\[{=].*| ?/?>|[?!])?", re.ASCII | re.DOTALL)
_DOTTED = regex(r"[A-Za-z_]\w*+(?:(?:\.|::)[A-Za-z_]\w*+)++", re.ASCII)
_CALLED = regex(r"[/$@]?([a-z][a-z\d:_-]*[a-z\d])", re.IGNORECASE)
_STYLE = regex(r"(?i)\w*(?:snake|camel|pascal|upper|lower|title|kebab|mixed)_?case")
_NOT_CODE = ("markdown", "md", "diff", "gitignore")


class Name(NamedTuple):
    site: Site
    setting: Setting


class _Token(NamedTuple):
    passage: Passage
    setting: Setting
    is_alone: bool  # it is the name that its span gives
    start: int
    text: str


def _tokens(source: SourceDocument) -> list[_Token]:
    """Guides and skills are long and full of other projects' code, so only their spans are read."""
    return _tokens_in(source.document, source.kind == "instructions" and not source.for_any_project)


@memoized
def _tokens_in(document: Document, is_read_whole: bool) -> list[_Token]:
    tokens = []
    for passage in passages(document):
        for span in passage.spans:
            is_one_name = _ONE_NAME.fullmatch(span.text) is not None
            for word in _TOKEN.finditer(span.text):
                is_alone = (is_one_name and word.start() < 2) or word[0] == span.text
                tokens.append(_Token(passage, "span", is_alone, span.start + word.start(), word[0]))
        if is_read_whole and passage.language not in _NOT_CODE:
            setting: Setting = "code" if passage.kind == "code" else "prose"
            for word in _TOKEN.finditer(passage.words(document)):
                if not (word[0].isalpha() and word[0][1:].islower()):
                    tokens.append(_Token(passage, setting, False, passage.start + word.start(), word[0]))
    return tokens


def code_names(source: SourceDocument) -> Iterator[Name]:
    """One such as `loadCart` counts anywhere. An ordinary word must open a span, as in `Cart` or `total()`."""
    for passage, setting, is_alone, start, token in _tokens(source):
        token = re.sub(r"/\d$", "", token)  # Elixir's `total/1`
        file, colon, rest = token.rstrip(".:").partition(":")
        if "/" in file or has_file_name(file):
            start, token = start + len(file + colon), rest
        for part in () if "/" in token or "-" in token else _PART.finditer(token):
            is_called = source.document.text.startswith(("(", "/"), start + part.end())
            is_a_name = _LOOKS_LIKE_CODE.search(part[0]) or (is_alone and (is_called or not part[0].islower()))
            # Sample code makes up its names, though not those of environment variables.
            if is_a_name and (setting != "code" or part[0].isupper()) and not _STYLE.fullmatch(part[0]):
                yield Name(Site(source, passage, start + part.start(), start + part.end()), setting)


def module_names(source: SourceDocument) -> Iterator[Name]:
    """Such as `shop.cart` and `crate::cart`. One that a command runs is `refs.command`'s."""
    for passage, setting, is_alone, start, token in _tokens(source):
        is_named = is_alone or source.document.text.endswith(("import ", "from ", "use "), 0, start)
        if (
            is_named
            and setting != "prose"
            and (dotted := _DOTTED.fullmatch(token.rstrip(".:")))
            and not has_file_name(dotted[0])
        ):
            yield Name(Site(source, passage, start, start + dotted.end()), setting)


def called_names(source: SourceDocument) -> Iterator[Name]:
    """What may call a skill, a subagent or a slash command: `/review`, `$review`, or a name that is set off."""
    for passage, setting, is_alone, start, token in _tokens(source):
        name = _CALLED.fullmatch(token.rstrip(".:"))
        if name and (is_alone or name.start(1) or "-" in token):
            yield Name(Site(source, passage, start + name.start(1), start + name.end()), setting)
    if skills := frontmatter_field(source.document, "skills"):
        for name in re.finditer(r"\w[\w-]*+", skills[1]):
            start = skills.start(1) + name.start()
            yield Name(Site(source, Passage("code", start, (), ()), start, start + len(name[0])), "span")
