"""Advice on keeping specs minimal. None of it can fail a run."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from driftgate.checks.specs.model import BEHAVIOR_FOLDERS, Spec
from driftgate.core.lazy import regex

PREFERRED_LINES, MAX_LINES = 100, 200
_DETAIL = regex(
    r"\b(?:uses?|using|via) (?:the )?(?!(?:an?|any|the|this|that|same|no)\b)[\w.`@/-]{1,40} "
    r"(?:library|package|crate|gem|SDK|ORM)\b|\bimplemented (?:with|using)\b",
    re.IGNORECASE,
)
_VAGUE = regex(
    r"\b(?:user-friendly|intuitive|easy to use|as appropriate|(?:is|are|be) (?:fast|robust|scalable|efficient)"
    r"|works? (?:well|properly)|reasonably|seamless(?:ly)?|good performance)\b",
    re.IGNORECASE,
)


class Advice(NamedTuple):
    kind: Literal["long", "too-long", "detail", "vague"]
    path: str
    line: int | None
    text: str


def advice(spec: Spec) -> Iterator[Advice]:
    if spec.length > MAX_LINES:
        yield Advice("too-long", spec.path, None, f"{spec.length} lines; split it or trim it to {MAX_LINES}")
    elif spec.length > PREFERRED_LINES:
        yield Advice("long", spec.path, None, f"{spec.length} lines; {PREFERRED_LINES} or fewer is preferred")
    # Strategy is where a project says how.
    detail = spec.folder in (*BEHAVIOR_FOLDERS, "foundation") and _DETAIL.search(spec.document.text)
    for bullet in spec.requirements if detail or _VAGUE.search(spec.document.text) else ():
        if detail and (match := _DETAIL.search(bullet.text)):
            yield Advice("detail", spec.path, bullet.line, f"`{match[0].replace('`', '')}` says how; say what is seen")
        if (match := _VAGUE.search(bullet.text)) and not re.search(r'[\d"]', bullet.text):
            yield Advice("vague", spec.path, bullet.line, f"`{match[0]}` cannot be tested; give a measure")
