"""What a command asks a tool to run."""

import re
from collections.abc import Collection
from typing import NamedTuple

from driftgate.checks.refs.shapes import MAX_PATH_LENGTH
from driftgate.core.lazy import regex
from driftgate.formats.shell import Word

_NAME = regex(r"[\w@](?:[\w:.+@/-]*\w)?", re.ASCII)
_PLACEHOLDER = regex(
    r"(?:^|[:/._-])(?:foo|bar|baz|xxx+|xyz|[xX]|my|your|some|something|whatever)(?:$|[:/._-])|\.\.|^[A-Z_]+$"
    r"|(?:^|[:/.])(?:script|target|recipe|task|command|cmd|package|pkg|workspace|module|env|session|name)(?:[_-]?name)?$",
)


class Call(NamedTuple):
    tool: str  # a key of `FILE_NAMES`, or "python"
    word: Word | None  # the name; None where only `packages` can be at fault
    folder: str = ""  # as given by an option such as `-C`
    file: str = ""  # the manifest, where an option names it
    packages: tuple[Word, ...] = ()  # the workspace packages that it selects
    everywhere: bool = False  # it runs in every package
    or_program: bool = False  # where there is no such script, a binary or a file of that name is run


class Arguments(NamedTuple):
    plain: list[Word]
    options: list[tuple[str, Word]]  # a flag that takes no value has itself as one

    def values(self, *flags: str) -> list[Word]:
        return [value for flag, value in self.options if flag in flags]

    def last(self, *flags: str) -> str:
        return next((value.text for value in reversed(self.values(*flags))), "")


def split(words: list[Word], valued: Collection[str]) -> Arguments:
    """`valued` are the flags that take the next word. What follows `--` is not the tool's."""
    arguments = Arguments([], [])
    rest = iter(words)
    for word in rest:
        flag, equals, value = word.text.partition("=")
        if word.text == "--":
            break
        if not word.text.startswith("-") or word.text == "-":
            arguments.plain.append(word)
        elif equals:
            bare = value.strip("\"'")
            arguments.options.append((flag, Word(bare, word.end - len(value) + value.find(bare))))
        elif flag[:2] in valued and len(flag) > 2:
            arguments.options.append((flag[:2], Word(flag[2:], word.start + 2)))
        else:
            arguments.options.append((flag, next(rest, word) if flag in valued else word))
    return arguments


def is_name(text: str) -> bool:
    return len(text) <= MAX_PATH_LENGTH and _NAME.fullmatch(text) is not None


def is_placeholder(text: str) -> bool:
    return _PLACEHOLDER.search(text) is not None
