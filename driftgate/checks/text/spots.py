"""Each run of invisible characters in a file, with what surrounds it."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.checks.text.characters import BIDI_CONTROLS, INVISIBLE, SELECTORS, TAGS, ZERO_WIDTH
from driftgate.checks.text.kinds import kind_of
from driftgate.core.lazy import memoized, regex
from driftgate.formats.comments import Span, comments, file_types, literals, span_at
from driftgate.formats.document import Document
from driftgate.inputs import Repo

Where = Literal["code", "comment", "literal", "text"]

_REACH = 200  # on each side, so that one long line stays linear
_MIN_CODED = 8  # zero-width characters, of which two kinds can spell a byte
_MAX_SELECTORS = 2  # a doubled or orphaned emoji selector is common, and too short to carry a message

_RUN = regex(
    f"(?=[{INVISIBLE}])(?:(?P<tags>[{TAGS}]+)|(?P<selectors>[{SELECTORS}]+)|(?P<control>[{BIDI_CONTROLS}])"
    f"|(?P<coded>(?=(?P<first>.)(?P=first)*+[{ZERO_WIDTH}])[{ZERO_WIDTH}]{{{_MIN_CODED},}})|(?P<one>.)(?P=one)*+)"
)
_AFTER_TAG = regex(r"""(?:(?:[\w"'}/<]|\n[ \t]*+)>[^<>{}=]*+|\}[^<>{}=;()\n]*+)\Z""")
_BEFORE_TAG = regex(r"[^<>{}=]*+</")
_BEFORE_MARKUP = regex(r"[^<>{}=;()]*+(?:<[A-Za-z]|\{)")
_FOR_AGENTS = regex(
    r"(?:^|/)(?:\.(?:claude|cursor|gemini|codex|opencode|windsurf|roo|kiro|agents?|github)"
    r"/(?:commands?|agents?|rules|prompts|instructions|steering|chatmodes)/"
    r"|\.(?:windsurfrules|clinerules)(?:/|$))"
)


class Spot(NamedTuple):
    """A hidden message is one spot, and so is a repeated character."""

    repo: Repo
    document: Document
    run: re.Match[str]

    @property
    def character(self) -> str:
        return self.run[0][0]

    @property
    def line(self) -> int:
        return self.document.line_at(self.run.start())

    @property
    def before(self) -> str:
        return self.document.text[max(0, self.run.start() - _REACH) : self.run.start()]

    @property
    def after(self) -> str:
        return self.document.text[self.run.end() : self.run.end() + _REACH]

    @property
    def neighbors(self) -> str:
        return self.before[-1:] + self.after[:1]

    @property
    def is_control(self) -> bool:
        return bool(self.run["control"])

    @property
    def is_message(self) -> bool:
        return bool(self.run["tags"] or self.run["coded"]) or len(self.run["selectors"] or "") > _MAX_SELECTORS

    @property
    def in_source(self) -> bool:
        return kind_of(self.document) in ("code", "page")

    @property
    def in_instructions(self) -> bool:
        path = self.document.path
        return not self.in_source and (bool(_FOR_AGENTS.search(path)) or path in _read_by_agents(self.repo))

    @property
    def enclosure(self) -> Span | None:
        """The comment or literal around it."""
        return span_at(comments(self.document), self.run.start()) or span_at(literals(self.document), self.run.start())

    @property
    def where(self) -> Where:
        if span_at(comments(self.document), self.run.start()):
            return "comment"
        if kind_of(self.document) != "code":
            return "text"
        return "literal" if self.enclosure or self._is_jsx_text() else "code"

    def _is_jsx_text(self) -> bool:
        if file_types(self.document).isdisjoint(("javascript", "jsx", "tsx")):
            return False
        return bool(
            _BEFORE_TAG.match(self.after) or (_AFTER_TAG.search(self.before) and _BEFORE_MARKUP.match(self.after))
        )


def spots(repo: Repo, document: Document) -> Iterator[Spot]:
    return (Spot(repo, document, run) for run in _RUN.finditer(document.text))


@memoized
def _read_by_agents(repo: Repo) -> set[str]:
    """The instruction files, and all that they import."""
    from driftgate.agents.files import instruction_files
    from driftgate.agents.loaders import CLAUDE
    from driftgate.agents.walk import ImportGraph

    names = [file.roles[0].name for file in instruction_files(repo.tree)]
    return {step.path for step in ImportGraph(repo.tree, CLAUDE).walk(names)}
