"""The languages that container images bring, in Dockerfiles and wherever else an image is named."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.versions.toolchain.languages import LANGUAGES
from driftgate.checks.versions.toolchain.pins import Pin
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.project.versions import Value

# Anyone may publish an image named `node`, and number it as they like.
_PUBLISHER = (
    r"(?:(?:docker\.io|mcr\.microsoft\.com)/"
    r"|(?:\S*/)?(?:library|cimg|circleci|devcontainers|lambda|astral-sh|distroless|lukemathwalker|azul|amd64|arm\w+)/)?"
)
_OWN_NUMBER = r"(?:(?:dev|[\d.]+)-(?=\d))?"  # devcontainers/python:1-3.13
_FROM = regex(r"(?im)^[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*(\S+)(?:[ \t]+AS[ \t]+(\S+))?[ \t]*$")
_ARG = regex(r"(?im)^[ \t]*ARG[ \t]+(.*)")
_DEFAULT = regex(r"""(\w+)=["']?([^\s"']*)""")
_VARIABLE = regex(r"\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})")
_MAX_LENGTH = 500  # of an image's name; arguments that repeat each other would double it without end


class _Traced(NamedTuple):
    """Text that was put together from pieces of a file."""

    text: str
    offsets: list[int]  # where each character is written


def in_dockerfile(document: Document) -> Iterator[Pin]:
    stages = list(_FROM.finditer(document.text))
    arguments: dict[str, _Traced] = {}
    for line in _ARG.finditer(document.text, 0, stages[0].start() if stages else 0):
        for default in _DEFAULT.finditer(document.text, *line.span(1)):
            arguments[default[1]] = _expanded(document, *default.span(2), arguments)
    for index, stage in enumerate(stages):
        yield from _pins(document, _expanded(document, *stage.span(1), arguments), stage[2] or f"{index}/{len(stages)}")


def in_image(image: Value, slot: str) -> Iterator[Pin]:
    return _pins(image.document, _expanded(image.document, *image.span, {}), slot)


def _expanded(document: Document, start: int, end: int, arguments: dict[str, _Traced]) -> _Traced:
    offsets: list[int] = []
    for variable in _VARIABLE.finditer(document.text, start, end):
        known = arguments.get(variable[1] or variable[2])
        otherwise = range(*variable.span(0 if variable[3] is None else 3))
        offsets += *range(start, variable.start()), *(known.offsets if known else otherwise)
        start = variable.end()
    offsets = [*offsets, *range(start, end)][:_MAX_LENGTH]
    return _Traced("".join(document.text[offset] for offset in offsets), offsets)


def _pins(document: Document, image: _Traced, slot: str) -> Iterator[Pin]:
    name, digest, _ = image.text.partition("@")
    own_number = _OWN_NUMBER if "devcontainers/" in name else ""
    for language in LANGUAGES:
        if match := re.match(rf"{_PUBLISHER}(?:{language.images}){own_number}([^\s$:]+)", name):
            offsets = image.offsets[slice(*match.span(1))]
            # The part of the tag that is written in one place.
            length = next((i for i, offset in enumerate(offsets) if offset != offsets[0] + i), len(offsets))
            tag = Value(document, match[1][:length], known_span=(offsets[0], offsets[0] + length))
            look_up = f"docker buildx imagetools inspect {name[: match.start(1)]}{{}}{name[match.start(1) + length :]}"
            if not match[1][length:].startswith((".", *"0123456789")):
                yield Pin(language, "pin", tag, slot, command=look_up if digest else "")
