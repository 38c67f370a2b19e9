"""When a rule file applies, by its frontmatter."""

from typing import NamedTuple

from driftgate.agents.files import Kind
from driftgate.agents.scopes import SCOPE_KEYS, Glob, frontmatter_field
from driftgate.agents.session import When
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import frontmatter_end

BY_HAND = "only when someone names it"

_WORD = regex(r"""#.*|"([^"\n]*)"|'([^'\n]*)'|([^\s"']+)""")
_YAML_MARKS = ("", "-", "|", ">", ">-", "|-", "]", "null", "~")


class Mode(NamedTuple):
    when: When
    note: str = ""


def mode_of(document: Document, kind: Kind) -> Mode:
    if kind == "claude-rule":
        return _claude_mode(document)
    patterns = [word.text for word in field_words(document, SCOPE_KEYS[kind])]
    if kind == "cursor-rule" and [word.text.lower() for word in field_words(document, "alwaysApply")] == ["true"]:
        return Mode("always", "alwaysApply")
    if kind == "copilot-scoped" and {"**", "**/*"} & {glob for pattern in patterns for glob in pattern.split(",")}:
        return Mode("always", "applyTo covers every file")
    if patterns:
        return _scoped(patterns)
    return Mode(
        "on-demand", "when the agent picks it by its description" if field_words(document, "description") else BY_HAND
    )


def field_words(document: Document, key: str) -> list[Glob]:
    """The words and quoted strings of a value, less YAML's own punctuation. Brackets inside a word are kept."""
    field = frontmatter_field(document, key)
    if field is None:
        return []
    start, end = field.span(1)
    if field[1].lstrip().startswith("["):
        start += field[1].index("[") + 1
        end = max(document.text.rfind("]", start, end), start) if "]" in field[1] else end
    words = (
        Glob(match[match.lastindex].strip(","), match.start(match.lastindex))
        for match in _WORD.finditer(document.text, start, end)
        if match.lastindex
    )
    return [word for word in words if word.text not in _YAML_MARKS]


def _scoped(patterns: list[str]) -> Mode:
    return Mode("on-demand", f"for {', '.join(patterns)}")


def _claude_mode(document: Document) -> Mode:
    patterns = [word.text for word in field_words(document, "paths")]
    if not patterns:
        other = next((key for key in ("globs", "applyTo") if field_words(document, key)), None)
        return Mode("always", f"`{other}` is not read, only `paths`" if other else "")
    if set(patterns) == {"**"}:
        return Mode("always", "`paths` covers every file")
    return _scoped(patterns) if _valid_yaml(document) else Mode("always", "its frontmatter is not valid YAML")


def _valid_yaml(document: Document) -> bool:
    from driftgate.formats.yamlfile import parse_yaml

    frontmatter = document.text[: frontmatter_end(document.text)].rstrip().rpartition("\n")[0]
    try:
        parse_yaml(Document(document.path, frontmatter.encode()))
    except Unreadable:
        return False
    return True
