"""Where a source file's comments, docstrings and literals are.

Each language is a few patterns that tell comments from strings. A full lexer would cost a hook its whole time budget.
A pattern that has begun always matches, if need be to the end of the line or file, which keeps the scan linear.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document


class Span(NamedTuple):
    start: int
    end: int


def _quoted(quote: str, *, multiline: bool = False, escapes: bool = True) -> str:
    stops = quote[0] + ("\\\\" if escapes else "") + ("" if multiline else "\\n")
    parts = [f"[^{stops}]++", *([r"\\."] if escapes else []), *([f"(?!{quote}){quote[0]}"] if quote[1:] else [])]
    return f"{quote}(?:{'|'.join(parts)})*+(?:{quote})?"


def _line(opener: str) -> str:
    return rf"{opener}([^\n]*)"


def _block(opener: str, closer: str) -> str:
    return rf"{opener}(.*?)(?:{closer}|\Z)"


def _template(depth: int) -> str:
    """JavaScript's, whose placeholders may hold templates of their own."""
    inner = f"|{_template(depth - 1)}" if depth else ""
    return rf"`(?:[^`\\$]++|\\.|\$\{{(?:[^{{}}`]++|\{{[^{{}}`]*+\}}?{inner})*+\}}?|\$)*+`?"


_DOUBLE, _SINGLE = _quoted('"'), _quoted("'")
_LONG_DOUBLE, _LONG_SINGLE = _quoted('"', multiline=True), _quoted("'", multiline=True)
_TRIPLE = (_quoted('"""', multiline=True), _quoted("'''", multiline=True))
_CHARACTER = r"'(?:\\[^\n][^'\n]{0,8}|[^'\n])'"  # a lone quote is a lifetime, a prime or a digit separator
_SLASHES, _STARS = _line("//[/!]?"), _block(r"/\*", r"\*/")
_HASH = _line(r"#(?<!\S#)")
_DASHES = _line("--")
_REGEX = r"(?:[=(,:&|!?~\[]|=>|\breturn|^(?![ \t]*+/>))[ \t]*+/(?![/*])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*+\]?)*+/?"
_URL = r"://"
_OUTSIDE_PHP = r"(?:\A(?!<\?)|\?>).*?(?:<\?|\Z)"
_HEREDOC = r"""<<(?<!<<<)[-~<]? ?['"]?(?P<end>[A-Z_]\w*+)['"]?.*?(?:\n[ \t]*+(?P=end)\b|\Z)"""
_YAML_BLOCK = r"^(?P<indent> *+)(?:- )*+(?:[^\n#:]*+: ++)?[|>][-+0-9]*+ *+(?:\n(?:(?P=indent) [^\n]*+| *+$))*+"
_AT_VALUE = r"(?:(?<=[:,-] )|(?<=[\[{,]))"

# A pattern's unnamed group is a comment's text. Patterns without one are literals.
_LANGUAGES: dict[str, tuple[str, ...]] = {
    "python pyi cython bazel": (_line("#"), *_TRIPLE, _DOUBLE, _SINGLE),
    "javascript jsx ts tsx": (_SLASHES, _STARS, _DOUBLE, _SINGLE, _template(3), _URL, _REGEX),
    "go": (_SLASHES, _STARS, _DOUBLE, _CHARACTER, _quoted("`", multiline=True, escapes=False)),
    "rust": (_SLASHES, _STARS, r'r(?<!\wr)(?P<marks>#*+)".*?(?:"(?P=marks)|\Z)', _LONG_DOUBLE, _CHARACTER),
    "c c++ cuda objective-c objective-c++": (
        _SLASHES,
        _STARS,
        r'R"(?P<marks>\w{0,16})\(.*?(?:\)(?P=marks)"|\Z)',
        _DOUBLE,
        _CHARACTER,
    ),
    "c#": (_SLASHES, _STARS, _TRIPLE[0], r'@\$?"(?:[^"]|"")*+"?', _DOUBLE, _CHARACTER),
    "java kotlin scala swift": (_SLASHES, _STARS, _TRIPLE[0], _DOUBLE, _CHARACTER),
    "zig": (_SLASHES, r"\\\\[^\n]*", _DOUBLE, _CHARACTER),
    "dart groovy proto json json5 jsonc scss less solidity": (_SLASHES, _STARS, *_TRIPLE, _DOUBLE, _SINGLE, _URL),
    "css": (_STARS, _DOUBLE, _SINGLE),
    "php": (_OUTSIDE_PHP, _SLASHES, _STARS, _HASH, _HEREDOC, _LONG_DOUBLE, _LONG_SINGLE, _URL),
    "terraform hcl": (_SLASHES, _STARS, _line("#"), _HEREDOC, _DOUBLE),
    "shell": (_HASH, _HEREDOC, r"\\.", _LONG_DOUBLE, _quoted("'", multiline=True, escapes=False)),
    "ruby perl": (_HASH, _HEREDOC, _DOUBLE, _SINGLE, _REGEX),
    "dockerfile": (_HASH, _HEREDOC, _DOUBLE, _SINGLE),
    "powershell": (_block("<#", "#>"), _HASH, r"""@["']\n.*?(?:\n["']@|\Z)""", r'"[^"\n]*"?', r"'[^'\n]*'?"),
    "yaml": (_HASH, _YAML_BLOCK, _AT_VALUE + _LONG_DOUBLE, _AT_VALUE + _quoted("'", multiline=True, escapes=False)),
    "toml elixir julia graphql": (_line("#"), *_TRIPLE, _DOUBLE, _quoted("'", escapes=False)),
    "makefile cmake r nix dotenv": (_HASH, _DOUBLE, _SINGLE),
    "ini editorconfig gitignore gitattributes dockerignore java-properties": (_line(r"^[ \t]*+[#;]"),),
    "sql": (_DASHES, _STARS, _DOUBLE, _quoted("'", multiline=True, escapes=False)),
    "lua": (_block(r"--\[\[", r"\]\]"), _DASHES, r"\[\[.*?(?:\]\]|\Z)", _DOUBLE, _SINGLE),
    "haskell elm": (_block(r"\{-", r"-\}"), _DASHES, _DOUBLE, _CHARACTER),
    "batch": (_line(r"^[ \t]*+(?:::|@?(?i:rem) )"),),
    "xml vue svelte": (_block("<!--", "-->"), r"<!\[CDATA\[.*?(?:\]\]>|\Z)"),
}
_BY_TAG = {tag: "|".join(patterns) for tags, patterns in _LANGUAGES.items() for tag in tags.split()}
# After other text, a comment would become part of a pattern or a value.
_OWN_LINE_ONLY = regex(r"ini|editorconfig|git\w+|docker\w+|java-properties|batch|makefile|dotenv")


def place_for_a_comment(path: str) -> Literal["line-end", "own-line"] | None:
    """Where one can be added and change nothing else. None if the file has no comments, or is of an unknown kind."""
    from identify.identify import tags_from_filename

    tags = tags_from_filename(path) & _BY_TAG.keys()
    if not tags or path.endswith(".json"):
        return None
    return "own-line" if any(map(_OWN_LINE_ONLY.fullmatch, tags)) else "line-end"


@memoized
def comments(document: Document) -> list[Span]:
    """In order, less their outer delimiters. Line comments that follow each other are one span."""
    tokens = _tokens(document)
    if file_types(document) & {"python", "pyi", "cython", "bazel"}:
        return _joined(document.text, _python_comments(document.text, tokens))
    return _joined(document.text, (Span(*token.span(group)) for token in tokens if (group := _comment_group(token))))


@memoized
def literals(document: Document) -> list[Span]:
    """Strings, regular expressions and here documents, in order and with their delimiters. Docstrings too."""
    return [Span(*token.span()) for token in _tokens(document) if not _comment_group(token)]


def span_at(spans: Sequence[Span], offset: int) -> Span | None:
    index = bisect_right(spans, offset, key=lambda span: span.start) - 1
    return spans[index] if index >= 0 and offset < spans[index].end else None


@memoized
def file_types(document: Document) -> set[str]:
    """identify's tags, by the file's name or else its `#!` line."""
    from identify.identify import tags_from_filename, tags_from_interpreter

    tags = tags_from_filename(document.path)
    if not tags and document.text.startswith("#!"):
        for word in document.lines[0][2:200].split():
            tags |= tags_from_interpreter(word)
    return tags


def _tokens(document: Document) -> Iterator[re.Match[str]]:
    tags = file_types(document)
    pattern = next((pattern for tag, pattern in _BY_TAG.items() if tag in tags), None)
    return re.finditer(pattern, document.text, re.DOTALL | re.MULTILINE) if pattern else iter(())


def _comment_group(token: re.Match[str]) -> int | None:
    return None if token.lastgroup else token.lastindex


def _python_comments(text: str, tokens: Iterator[re.Match[str]]) -> Iterator[Span]:
    """A docstring is a string that is a whole statement: it opens a line, outside any bracket."""
    depth, code, last_end = 0, [], 0
    for token in tokens:
        start, end = token.span()
        gap = text[last_end:start] if last_end else "\n" + text[:start]
        code.append(gap)
        last_end = end
        if token.lastindex:
            yield Span(start + 1, end)
        elif (before := gap.rstrip(" \trRuU"))[-1:] == "\n" and not before.endswith("\\\n"):
            if text.startswith((",", ":", ".", " %", " +"), end):
                continue
            uncounted, code = "".join(code), []
            depth += sum(map(uncounted.count, "([{")) - sum(map(uncounted.count, ")]}"))
            if depth <= 0:
                quote = 3 if text.startswith(('"""', "'''"), start) else 1
                closed = text.endswith(text[start] * quote, start + quote, end)
                yield Span(start + quote, end - quote if closed else end)


def _joined(text: str, spans: Iterator[Span]) -> list[Span]:
    next_line = re.compile(r"\n[ \t]*+(?:#|//[/!]?|--|;)")
    joined: list[Span] = []
    for span in spans:
        if joined and next_line.fullmatch(text, joined[-1].end, span.start):
            joined[-1] = Span(joined[-1].start, span.end)
        else:
            joined.append(span)
    return joined


def has_in_code(document: Document, word: str) -> bool:
    return next(in_code(document, word), None) is not None


def in_code(document: Document, word: str) -> Iterator[int]:
    """Where a document has the whole word, outside its comments. One that ends in `_` is found as a prefix."""
    text, start = document.text, -1
    while (start := text.find(word, start + 1)) >= 0:
        before, after = text[max(0, start - 1) : start + 1], text[start + len(word) - 1 : start + len(word) + 1]
        is_part = re.fullmatch(r"\w\w", before, re.ASCII) or re.fullmatch(r"[^\W_]\w", after, re.ASCII)
        if not (is_part or _is_in_a_comment(document, start)):
            yield start


def _is_in_a_comment(document: Document, offset: int) -> bool:
    if file_types(document):
        return span_at(comments(document), offset) is not None
    return document.lines[document.line_at(offset) - 1].lstrip().startswith(("#", "//"))
