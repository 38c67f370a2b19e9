"""A source file's public names."""

import re
from itertools import takewhile
from typing import NamedTuple


class Name(NamedTuple):
    name: str  # a method is `Class.method`
    summary: str = ""
    errors: tuple[str, ...] = ()


class Surface(NamedTuple):
    summary: str
    names: list[Name]


def summary_of(documentation: str) -> str:
    """The first paragraph, on one line, up to any `@param` or `:param`."""
    lines = (line.strip() for line in documentation.strip().split("\n"))
    opening = takewhile(lambda line: line and not re.match(r"[@:]\w|(?:Args|Returns|Raises):", line), lines)
    return " ".join(" ".join(opening).split())
