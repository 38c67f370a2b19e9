"""Shell commands as documents show them. Nothing is expanded or run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.lazy import regex

_TOKEN = regex(
    r"""(?P<gap>[ \t]++|\\\n)
    |(?P<comment>\#[^\n]*+)
    |(?P<here><<-?[ \t]*+["']?(?P<ender>\w++)["']?)
    |(?P<word>(?:<[\w][^<>\n]{0,60}>|\$\([^()\n]*+\)|"[^"\n]*+"|'[^'\n]*+'|\\[^\n]|[^\s;&|()<>\\])++)
    |(?P<output>&?>>?&?)
    |(?P<end>&&|\|\||[;&|()\n])
    |.""",
    re.VERBOSE,
)
_ASSIGNMENT = regex(r"[A-Za-z_]\w*=")
_PROMPTS = ("$", "%", "!", "\u276f")


class Word(NamedTuple):
    text: str  # less the quotes around it
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Simple(NamedTuple):
    """One command, without the prompt and variables before it."""

    words: list[Word]
    outputs: list[Word]  # the targets of `>`
    ended_by: str  # an operator, a parenthesis or a line break; empty at the end of the text


def commands(text: str, offset: int = 0) -> Iterator[Simple]:
    """`offset` is where the text starts in its document."""
    words: list[Word] = []
    outputs: list[Word] = []
    redirected, here_ender, position = False, "", 0
    while token := _TOKEN.match(text, position):
        position = token.end()
        if token["word"]:
            word = _unquoted(token["word"], offset + token.start())
            if redirected:
                outputs.append(word)
            elif words or not (word.text in _PROMPTS or _ASSIGNMENT.match(word.text)):
                words.append(word)
            redirected = False
        elif token["output"]:
            redirected = bool(words)  # at the start of a line it is a prompt
        elif token["here"]:
            here_ender = token["ender"]
        elif token["end"]:
            if words:
                yield Simple(words, outputs, token["end"])
            words, outputs, redirected = [], [], False
            if here_ender and token["end"] == "\n":
                ender = re.compile(rf"^[ \t]*{here_ender}[ \t]*$", re.MULTILINE).search(text, position)
                position, here_ender = ender.end() if ender else len(text), ""
    if words:
        yield Simple(words, outputs, "")


def _unquoted(word: str, start: int) -> Word:
    quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "'\""
    return Word(word[1:-1], start + 1) if quoted else Word(word, start)
