"""The calls that a document shows, each with the folders that it may be run in."""

from typing import NamedTuple

from driftgate.checks.refs.commands.call import Call
from driftgate.checks.refs.commands.tools import calls_in
from driftgate.checks.refs.invocations import invocations
from driftgate.checks.refs.shapes import MAX_PATH_LENGTH
from driftgate.checks.refs.sources import Site, Source
from driftgate.formats.passages import Passage
from driftgate.formats.shell import Word


class Use(NamedTuple):
    source: Source
    passage: Passage
    program: str
    folders: tuple[str, ...]  # as `Invocation.folders`
    call: Call

    def site(self, word: Word) -> Site:
        return Site(self.source, self.passage, word.start, word.end)


class Miss(NamedTuple):
    """A name that leads nowhere."""

    use: Use
    word: Word
    noun: str  # "script", "target", "package" and so on
    places: tuple[str, ...]  # where it would be declared, nearest first, whether or not they exist
    evidence: str
    strong: bool  # the evidence is enough without history
    known: tuple[str, ...] = ()  # names that do exist there

    @property
    def site(self) -> Site:
        return self.use.site(self.word)


class Proof(NamedTuple):
    """The change that took the name away."""

    evidence: str
    commit: str | None  # None for the change in hand
    new_name: str | None = None


def uses_in(source: Source) -> list[Use]:
    return [
        Use(source, command.passage, command.words[0].text, command.folders, call)
        for command in invocations(source.document)
        if command.folders is not None
        for call in calls_in(command)
        if len(call.folder) + len(call.file) <= MAX_PATH_LENGTH
    ]
