"""The languages that container images bring, in Dockerfiles and wherever else an image is named."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from driftgate.checks.versions.toolchain.languages import LANGUAGES
from driftgate.checks.versions.toolchain.pins import Pin, Role, home_of
from driftgate.core.lazy import regex
from driftgate.formats.data import Keys, dig, load_data, parse_data
from driftgate.formats.document import Document
from driftgate.project.versions import Value, value_at

# Anyone may publish an image named `node`, and number it as they like.
_PUBLISHER = (
    r"(?:(?:docker\.io|mcr\.microsoft\.com)/"
    r"|(?:\S*/)?(?:library|cimg|circleci|devcontainers|lambda|astral-sh|distroless|lukemathwalker|azul|amd64|arm\w+)/)?"
)
# A devcontainer has a number of its own, which is low or has three parts: `python:1-3.13`, and alone in `rust:1.0.9`.
_OWN_NUMBER = r"(?:(?:dev|[\d.]+)-(?=\d)|(?![0-4](?:\.[0-4])?(?![\d.])|\d+\.\d+\.\d))"
_GAP = r"(?:[ \t]|\\\n)+"
_FROM = regex(rf"(?im)^[ \t]*FROM{_GAP}(?:--\S+{_GAP})*(\S+)(?:{_GAP}AS{_GAP}(\S+))?[ \t]*$")
_ARG = regex(r"(?im)^[ \t]*ARG[ \t]+(.*)")
_DEFAULT = regex(r"""(\w+)=["']?([^\s"']*)""")
_VARIABLE = regex(r"\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})")
# Where an image is named, and how many of those keys lead to its service or job.
_IMAGE_KEYS: tuple[tuple[Keys, int], ...] = (
    (("services", "*", "image"), 2),
    (("image",), 1),
    (("*", "image"), 1),
    (("jobs", "*", "docker", 0, "image"), 2),
    (("executors", "*", "docker", 0, "image"), 2),
)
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
        pins = _pins(document, _expanded(document, *stage.span(1), arguments), stage[2] or f"{index}/{len(stages)}")
        yield from (pin._replace(name=stage[2] or "") for pin in pins)


def in_services(document: Document) -> Iterator[Pin]:
    """The images of Compose's services, and of the jobs of GitLab CI and CircleCI."""
    data = load_data(document) if "image" in document.text else None
    if isinstance(data, dict) and list(data) == ["spec"]:  # GitLab's inputs, in a YAML document before the jobs
        end = parse_data(document).end
        document = document.with_spans([(0, end, re.sub(r".", " ", document.text[:end]))])
        data = load_data(document)
    for key, depth in _IMAGE_KEYS:
        for keys in _places(data, key):
            owner = dig(data, *keys[:depth])
            image = value_at(document, *keys) or value_at(document, *keys, "name")
            for pin in in_image(image, str(keys)) if image else ():
                is_job = keys[0] != "services"
                is_used = _may_build(owner, pin) if is_job else _mounts_the_code(owner)
                named = pin._replace(name=str(keys[depth - 1]), folder=home_of(document.path) if is_job else None)
                yield named if is_used else named._replace(role="spare")


def _places(data: Any, steps: Keys) -> Iterator[Keys]:
    if not steps:
        yield ()
        return
    for step in data if steps[0] == "*" and isinstance(data, dict) else steps[:1]:
        if (inner := dig(data, step)) is not None:
            yield from ((step, *rest) for rest in _places(inner, steps[1:]))


def _mounts_the_code(service: Any) -> bool:
    return re.search(r"'(?:\.|\$\{?PWD)", str(dig(service, "volumes"))) is not None


def _may_build(job: Any, pin: Pin) -> bool:
    """One with no commands of its own lends its image to others."""
    commands = [own for key in ("before_script", "script", "steps") if (own := dig(job, key))]
    return not commands or pin.language.is_built_by(re.sub(r"['\"]|\\n", "\n", str(commands))) is not None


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
                role: Role = "loose" if re.search(language.runtime_images, name) else "pin"
                yield Pin(language, role, tag, slot, command=look_up if digest else "")
