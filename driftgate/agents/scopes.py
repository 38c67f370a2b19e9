"""The globs in a rule file's frontmatter. They are read by line, since real files are often not valid YAML."""

import re
from typing import NamedTuple

from driftgate.agents.files import Kind
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end

SCOPE_KEYS: dict[Kind, str] = {"claude-rule": "paths", "cursor-rule": "globs", "copilot-scoped": "applyTo"}

_GLOB = regex(r"""#[^\n]*|((?:\{[^{}\n]*+\}|(?<=/)\[[^\[\]\n]*+\]|[^\s,"'\[\]#]| (?=[\w.]))++)""")


class Glob(NamedTuple):
    text: str
    start: int


def frontmatter_field(document: Document, key: str) -> re.Match[str] | None:
    """Group 1 is the value as written, with the lines that continue it."""
    field = re.compile(rf"^{key}[ \t]*:(.*(?:\n(?:[ \t]|- |\]).*)*)", re.MULTILINE)
    return field.search(document.text, 0, frontmatter_end(document.text))


def scope_globs(document: Document, kind: Kind) -> list[Glob]:
    if kind not in SCOPE_KEYS:
        return []
    value = frontmatter_field(document, SCOPE_KEYS[kind])
    if value is None:
        return []
    text = re.sub(r"(?m)^[ \t]*- ", lambda dash: " " * len(dash[0]), value[1])
    globs = (Glob(match[1].lstrip(), match.end()) for match in _GLOB.finditer(text) if match[1])
    return [Glob(glob, value.start(1) + end - len(glob)) for glob, end in globs if glob not in ("|", ">", ">-", "null")]
