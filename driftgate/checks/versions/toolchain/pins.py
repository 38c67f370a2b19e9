"""A place that names a version of a language."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple, Self

from driftgate.checks.versions.toolchain.languages import Language
from driftgate.core.finding import Edit
from driftgate.formats.document import Document
from driftgate.formats.ranges import Numbers, Range, at_least, dotted, leading_numbers, parse_range, same_so_far
from driftgate.project.versions import Value, rewriting

# pin     a version that runs
# loose   one that runs, and only has to be in the range
# listed  one of several that are tested or supported
# spare   installed beside a newer one, or in a job that does not build the project
# target  the oldest version, as a tool or a lock file was told it
# range   what the project allows; a `floor` is written as a bare version
Role = Literal["pin", "loose", "listed", "spare", "target", "range", "floor"]

_NUMBERS = r"(\d{1,4}(?:[._]\d{1,4}){0,5})(?:\.[xX*])*(?:t|[-+_@](?!dev|rc|alpha|beta|ea\b|nightly|preview).*)?"
_COMPACT = r"py(\d)(\d+)"  # py313


class Pin(NamedTuple):
    language: Language
    role: Role
    value: Value
    slot: str  # tells it from the file's other pins, in every version of the file
    folder: str | None = None  # where it builds, if not where its file is
    name: str = ""  # of its job, service or stage
    command: str = ""  # what writes it, if a tool does; `{}` stands for the version
    read: "Callable[[Document], Iterable[Pin]] | None" = None  # what found it

    @property
    def allowed(self) -> Range | None:
        if self.role == "floor":
            return at_least(self.numbers) if self.numbers else None
        return parse_range(self.value.text) if self.role == "range" else None

    @property
    def numbers(self) -> Numbers:
        """Of a range, the lowest. There are none in an alias such as `lts/*`, which claims nothing."""
        text, language = self.value.text, self.language
        if self.role == "range" or (self.role == "target" and text.startswith(tuple("<>=~^"))):
            allowed = parse_range(text)
            return allowed.floor[: language.depth] if allowed else ()
        numbers = leading_numbers(re.sub(_COMPACT + "$", r"\1.\2", text) if self._is_compact else self._digits[0])
        return numbers[: language.depth] if len(numbers) >= language.line else ()

    @property
    def _is_compact(self) -> bool:
        return re.fullmatch(_COMPACT, self.value.text) is not None

    @property
    def _digits(self) -> tuple[str, int]:
        """The numbers as written, and where in the value they start."""
        match = re.fullmatch(self.language.prefix + _NUMBERS, self.value.text)
        return (match[1], match.start(1)) if match else ("", 0)

    def agrees_with(self, other: Self) -> bool:
        return same_so_far(self.numbers, other.numbers)

    def again_in(self, document: Document) -> Self | None:
        pins = self.read(document) if self.read else ()
        same = (pin for pin in pins if (pin.language, pin.role, pin.slot) == (self.language, self.role, self.slot))
        return next((self._replace(value=pin.value) for pin in same if pin.numbers), None)

    def word_for(self, other: Self) -> str:
        return dotted(other.numbers[: self.language.line]).replace(".", "" if self._is_compact else ".")

    def respelled(self, version: Numbers) -> str | None:
        """Another version in this pin's form. None if that takes a number which is not known."""
        if self._is_compact:
            return f"py{version[0]}{version[1]}" if len(version) > 1 else None
        text, (digits, start) = self.value.text, self._digits
        before, after = text[:start], text[start + len(digits) :]
        precision = len(leading_numbers(digits))
        if not digits or precision > len(version) or after.startswith(("+", "_")) or before.endswith("1."):
            return None
        return before + dotted(version[:precision]) + after

    def edits_to(self, version: Numbers) -> tuple[Edit, ...]:
        new = None if self.command or self.role in ("range", "floor") else self.respelled(version)
        return rewriting(self.value, new) if new else ()


def home_of(path: str) -> str:
    """The folder that a file speaks for, which is not the hidden one that its tool keeps it in."""
    return re.sub(r"(?:^|/)\.(?:config|devcontainer|github|circleci|mise)(?:/.*)?$", "", posixpath.dirname(path))


def side_by_side(pins: Iterable[Pin]) -> Iterator[Pin]:
    """Of several versions that are installed together, the newest is taken to build the project."""
    listed = list(pins)
    for pin in listed:
        others = (other for other in listed if other.language == pin.language and other.role == "pin")
        is_spare = pin.role == "pin" and any(other.numbers > pin.numbers or not other.numbers for other in others)
        yield pin._replace(role="spare") if is_spare and pin.numbers else pin
