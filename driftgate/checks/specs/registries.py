"""The registries of a LiveSpec project, as written."""

from typing import NamedTuple

from driftgate.checks.specs.frontmatter import Field, Value, fields, records
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import headings, opens_section
from driftgate.inputs import Repo

FOLDER = "registries"
REQUIRED = ("decisions", "debt", "security")
PREFIXES = {
    "decisions": "DEC",
    "debt": "DEBT",
    "security": "SEC",
    "conflicts": "CON",
    "gaps": "GAP",
    "dependencies": "DEP",
    "issues": "ISSUE",
}
_ID = regex(r"[A-Z]+-\d+\b")


class Entry(NamedTuple):
    id: str
    line: int
    fields: dict[str, Value]

    def value(self, key: str) -> str:
        return self.fields[key].text if key in self.fields else ""


class Registry(NamedTuple):
    path: str
    type: str  # from the file's name
    document: Document
    fields: dict[str, Field]
    entries: list[Entry]  # the index in the frontmatter
    sections: dict[str, int]  # the line of each id's heading


class Registries(NamedTuple):
    by_type: dict[str, Registry]
    unreadable: list[Unreadable]


@memoized
def read_registries(repo: Repo) -> Registries:
    result = Registries({}, [])
    for path, name in repo.tree.files_under(repo.tree.follow(FOLDER) or FOLDER):
        skipped = "/" in name or name.lower() == "readme.md" or "sync-conflict" in name or repo.excluded(path)
        if name.endswith(".md") and not skipped:
            try:
                registry = _registry(repo.tree.document(path), name.removesuffix(".md"))
                result.by_type[registry.type] = registry
            except Unreadable as error:
                result.unreadable.append(error)
    return result


def _registry(document: Document, name: str) -> Registry:
    keys = fields(document)
    listed = records(keys["entries"]) if "entries" in keys else []
    entries = [Entry(record["id"].text, record["id"].line, record) for record in listed if "id" in record]
    sections = {
        match[0]: document.line_at(heading.start)
        for heading in headings(document)
        if opens_section(heading) and (match := _ID.match(heading.plain))
    }
    return Registry(document.path, name, document, keys, entries, sections)
