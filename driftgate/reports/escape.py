"""Keeps users' text as text in each output. The only place that escapes."""

import re

from driftgate.core.lazy import regex

_MARKUP = regex(r"[\\`*_\[\]<>|~&$!]|^[-+=#]")
_LIST_NUMBER = regex(r"\d{1,9}[.)]")
# GitHub finds these after Markdown is rendered, so a backslash does not stop them and only a code span does.
_AUTOLINKED_WORD = regex(r"@\w|#\d|\bGH-\d|://|\bwww\.|:[\w+-]+:", re.IGNORECASE)
_CODE_SPAN = regex(r"(?<!`)`([^`]+)`(?!`)")


def printable(text: str) -> str:
    """One line, with each control or invisible character spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def terminal(text: str) -> str:
    """One printable line that a runner's log cannot read as a command."""
    return re.sub(r"^(\s*:):", r"\1\\:", printable(text).replace("##[", "##\\["))


def command_data(text: str) -> str:
    """The message of a workflow command."""
    lines = "\n".join(printable(line) for line in text.split("\n")).replace("##[", "##\\[")
    return lines.replace("%", "%25").replace("\n", "%0A")


def command_property(text: str) -> str:
    escaped = text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    return terminal(escaped.replace(":", "%3A").replace(",", "%2C"))


def markdown_code(text: str, *, in_table: bool = False) -> str:
    """A code span."""
    text = terminal(text).replace("|", "\\|") if in_table else terminal(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if text.startswith(("`", " ")) or text.endswith(("`", " ")) else ""
    return f"{fence}{padding}{text or ' '}{padding}{fence}"


def markdown(text: str, *, in_table: bool = False) -> str:
    """One line of prose in which no markup, mention, reference or link comes alive. Code spans stay code spans."""
    pieces = _pieces(text)
    return "".join(markdown_code(piece, in_table=in_table) if is_code else _escaped(piece) for is_code, piece in pieces)


def html_words(text: str) -> str:
    """The same, for a line of HTML in GitHub's Markdown, such as the summary of a fold."""
    # Math is found after rendering too, and here no backslash stops it.
    return "".join(
        f"<code>{html(piece)}</code>" if is_code or "$" in piece else html(piece) for is_code, piece in _pieces(text)
    )


def _pieces(text: str) -> list[tuple[bool, str]]:
    """Each word or span, after whether it must be code."""
    pieces: list[tuple[bool, str]] = []
    for index, part in enumerate(_CODE_SPAN.split(terminal(text).strip())):
        for piece in [part] if index % 2 else filter(None, re.split(r"( +)", part)):
            is_code = index % 2 == 1 or _AUTOLINKED_WORD.search(piece) is not None
            if is_code and pieces and pieces[-1][0]:  # two spans that touch would read as one broken span
                piece = pieces.pop()[1] + piece
            has_comma = is_code and index % 2 == 0 and piece.endswith(",")  # which is no part of an address
            pieces += [(True, piece[:-1]), (False, ",")] if has_comma else [(is_code, piece)]
    return pieces


def _escaped(word: str) -> str:
    word = _MARKUP.sub(r"\\\g<0>", word)
    return f"{word[:-1]}\\{word[-1]}" if _LIST_NUMBER.fullmatch(word) else word


def markdown_link(label: str, url: str | None) -> str:
    """`label` is Markdown already, and stands alone where there is no address."""
    return f"[{label}]({_quiet(url)})" if url else label


def html_link(label: str, url: str | None) -> str:
    return f'<a href="{_quiet(url)}">{label}</a>' if url else label


def _quiet(url: str) -> str:
    """A link to an issue or a pull request leaves a mention there, unless it goes by GitHub's redirecting host."""
    from urllib.parse import quote

    url = re.sub(r"^https://(?=github\.com/[^/]+/[^/]+/(?:issues|pull|commit)/)", "https://redirect.", url)
    return quote(url, safe=":/%#?=", errors="replace")


def markdown_block(text: str, language: str = "") -> str:
    """A fenced block."""
    body = "\n".join(terminal(line) for line in text.split("\n"))
    fence = "`" * max(3, max(map(len, re.findall("`+", body)), default=0) + 1)
    return f"{fence}{language}\n{body}\n{fence}"


def html(text: str) -> str:
    """One printable line, for an element or a quoted attribute. A runner's log finds no `##[` command in it."""
    from html import escape

    return escape(printable(text)).replace("##[", "##&#91;")


def html_prose(text: str) -> str:
    """For an element. Code spans become `<code>`."""
    parts = enumerate(_CODE_SPAN.split(text))
    return "".join(f"<code>{html(part)}</code>" if index % 2 else html(part) for index, part in parts)


def json_text(data: object, indent: int | None = 2) -> str:
    """ASCII JSON in which a runner's log finds no `##[` command."""
    import json

    return json.dumps(data, indent=indent).replace("##[", "##\\u005b")


def shell(words: tuple[str, ...] | list[str]) -> str:
    """A command that a person can paste."""
    import shlex

    return shlex.join(words)
