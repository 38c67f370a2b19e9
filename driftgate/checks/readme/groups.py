"""The groups of reference definitions at the foot of the README, each under an HTML comment."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.readme.kinds import Reference
from driftgate.checks.readme.page import folded, without_comments
from driftgate.core.finding import Finding, found
from driftgate.core.wording import listing
from driftgate.formats.document import Document
from driftgate.formats.markdown import github_events
from driftgate.hub.readme import Declaration

CHECK = "readme.links"


class Header(NamedTuple):
    start: int
    name: str


def grouping(document: Document, model: Declaration, everything: list[Reference], source: str) -> Iterator[Finding]:
    declared = model.get("linkGroups")
    if not declared:
        return

    def fault(start: int, subject: str, message: str, remedy: str) -> Finding:
        return found(CHECK, document.place(start), subject, message, evidence=source, remedy=remedy)

    names = [folded(group["name"]) for group in declared]
    choices = ", ".join(f"<!-- {group['name']} -->" for group in declared)
    furthest = None
    for header, members in _groups(document, model.get("directiveComments", []), everything).items():
        if header is None:
            loose = listing([f"[{member.definition.name}]" for member in members], 3)
            message = f"not in a link group at the foot of the file: {loose}"
            yield fault(members[0].definition.start, "", message, f"put each definition under one of {choices}")
            continue
        if folded(header.name) not in names:
            message = f'"{header.name}" is not one of the link groups'
            yield fault(header.start, header.name, message, f"put its definitions under {choices}")
            continue
        rank = names.index(folded(header.name))
        if furthest is not None and rank < furthest:
            remedy = f"move it above <!-- {declared[furthest]['name']} -->"
            yield fault(header.start, header.name, f'the link group "{header.name}" is out of order', remedy)
        furthest = max(rank, furthest or 0)
        for definition, kind, *_ in members:
            home = next((group["name"] for group in declared if group["holds"] == kind), None)
            if home and kind != declared[rank]["holds"]:
                message = f'[{definition.name}] is in the group "{header.name}", but belongs in "{home}"'
                yield fault(definition.start, definition.name, message, f"move it under <!-- {home} -->")


def _groups(
    document: Document, directives: list[str], everything: list[Reference]
) -> dict[Header | None, list[Reference]]:
    headers = _headers(document, ("driftgate:", *map(folded, directives)))
    groups: dict[Header | None, list[Reference]] = {}
    for reference in everything:
        index = bisect_right(headers, reference.definition.start, key=lambda header: header.start)
        groups.setdefault(headers[index - 1] if index else None, []).append(reference)
    return groups


def _headers(document: Document, directives: tuple[str, ...]) -> list[Header]:
    """The comments after the last thing that a reader sees, less those that are meant for a tool."""
    headers: list[Header] = []
    for event in github_events(document):
        if event.kind in ("Html", "End"):
            continue
        html = document.text[event.start : event.end].strip() if event.tag == "HtmlBlock" else ""
        if not html or without_comments(html).strip():
            headers.clear()
            continue
        name = " ".join(html.removeprefix("<!--").partition("-->")[0].split())
        if not folded(name).startswith(directives):
            headers.append(Header(event.start, name))
    return headers
