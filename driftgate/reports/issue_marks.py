"""The hidden comments by which a later run finds its way in the convergence issue. See docs/issue.md."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from driftgate.core.lazy import regex

MARKER = "<!-- driftgate:issue -->"

_BOX = regex(r"[-*] \[([ xX])\] <!-- driftgate:tick ([\w.-]{1,200}) (\w{1,40}) -->")
_ROW = regex(r" <!-- driftgate:found ([\w.-]{1,200}) (defect|drift) ([\w -]{1,2000}) -->$")
_FIRST_LAYOUT_ROW = regex(r" \(`([\w.-]{1,200})`\) <!-- ([\w-]{1,40}) -->$")


class Box(NamedTuple):
    name: str  # a class of fixes
    digest: str  # of the diff that was shown with it

    def line(self, label: str, ticked: Collection["Box"] = ()) -> str:
        return f"- [{'x' if self in ticked else ' '}] <!-- driftgate:tick {self.name} {self.digest} -->{label}"


AUDIT_AGAIN = Box("audit", "again")


class Row(NamedTuple):
    """One line that lists findings."""

    text: str  # Markdown
    check: str
    level: str
    ids: tuple[str, ...]

    @property
    def line(self) -> str:
        tag = f" <!-- driftgate:found {self.check} {self.level} {' '.join(self.ids)} -->"
        return f"- {self.text}{tag if self.ids else ''}"


def read_boxes(lines: Iterable[str]) -> dict[Box, bool]:
    """Whether each is ticked."""
    return {Box(match[2], match[3]): match[1] != " " for match in map(_BOX.match, lines) if match}


def unticked(text: str, boxes: Collection[Box]) -> str:
    return _BOX.sub(lambda match: box.line("") if (box := Box(match[2], match[3])) in boxes else match[0], text)


def read_rows(lines: Sequence[str]) -> Iterator[Row]:
    """In the first layout, a line named one finding, and the heading above it gave the level."""
    level = "drift"
    for line in lines:
        if line.startswith("## "):
            level = "defect" if line.startswith("## Must fix") else "drift"
        elif line.startswith("- ") and (match := _ROW.search(line)):
            yield Row(line[2 : match.start()], match[1], match[2], tuple(match[3].split()))
        elif line.startswith("- ") and (match := _FIRST_LAYOUT_ROW.search(line)):
            yield Row(line[2 : match.start()].removeprefix("**Not rechecked:** "), match[1], level, (match[2],))
