"""Names the branches that hold fixes.

A class of drift starts at `driftgate/BASE/CLASS`. Where that cannot be written, it moves on to
`driftgate-2/BASE/CLASS`, and so on, so its latest pull request is on its latest branch.
"""

import re
from collections.abc import Collection, Iterator
from itertools import count
from typing import NamedTuple

from driftgate.github.pulls import Pull, Pulls


class Branch(NamedTuple):
    number: int
    name: str
    history: list[Pull]  # its pull requests, oldest first

    @property
    def open_pull(self) -> Pull | None:
        return next((pull for pull in self.history if pull["state"] == "open"), None)


class BranchSeries:
    """The branches of one class, among the `existing` branches of the repository."""

    def __init__(self, pulls: Pulls, existing: Collection[str], base: str, name: str) -> None:
        self._pulls = pulls
        self._existing = existing
        self._ending = f"/{base}/{name}"
        self._numbers = sorted(number for number, other in _numbered(existing, base) if other == name)

    def recent(self) -> list[Branch]:
        """The latest that were used, even if they were deleted since. The last is the one to write, and may be new.

        Older ones are not asked about. The one before the latest is, since its pull request may still need closing.
        """
        latest = [number for number in self._numbers if not self._is_blocked(self._name(number))][-2:]
        branches = [self.after(number - 1) for number in latest or [1]]
        while (following := self.after(branches[-1].number)).history:
            branches.append(following)
        return branches

    def after(self, number: int) -> Branch:
        """The next that can be written."""
        number = next(later for later in count(number + 1) if not self._is_blocked(self._name(later)))
        return Branch(number, self._name(number), self._pulls.of_branch(self._name(number)))

    def _name(self, number: int) -> str:
        return f"driftgate{f'-{number}' if number > 1 else ''}{self._ending}"

    def _is_blocked(self, name: str) -> bool:
        """In git, no branch's name can be a folder of another's."""
        return name == self._pulls.repository["default_branch"] or any(
            name.startswith(f"{other}/") or other.startswith(f"{name}/") for other in self._existing
        )


def classes_with_branches(existing: Collection[str], base: str) -> set[str]:
    names = (name for _, name in _numbered(existing, base))
    return {name for name in names if "/" not in name}  # the others belong to a base with a longer name


def class_of(pull: Pull) -> str | None:
    """None where its branch is not one of ours."""
    return next((name for _, name in _numbered([pull["head"]["ref"]], pull["base"]["ref"])), None)


def _numbered(existing: Collection[str], base: str) -> Iterator[tuple[int, str]]:
    pattern = re.compile(rf"driftgate(?:-([2-9]|[1-9][0-9]{{1,5}}))?/{re.escape(base)}/(.+)")
    return ((int(match[1] or 1), match[2]) for match in map(pattern.fullmatch, existing) if match)
