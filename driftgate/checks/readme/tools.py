"""The README's list of third-party tools against the hub's catalog."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.readme.page import (
    README,
    definitions,
    folded,
    is_readme,
    links_by_label,
    needs_no_escape,
    outline,
    readme_of,
    rendered,
)
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Edit, Finding, found
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import Event, github_events
from driftgate.hub.readme import TOOLS, Declaration, read_tools
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

_ID = "readme.tools"

_HEADING = regex(r"\b(?:3rd|third)[ -]party\b")
_SEPARATOR = regex(r": | [-\u2013\u2014] ")
_LEAD = " :-\u2013\u2014"


class _ListedTool(NamedTuple):
    name: str
    start: int
    link: Event | None
    descriptions: list[str]  # each other cell of a row, or the rest of a list item
    cell: list[Event]  # the description's cell, where a row has only that one


@check(
    "readme.tools",
    level="drift",
    reads=Files(is_readme),
    needs=("hub",),
    unless=NOT_SET_UP,
    bad={
        f"hub:{TOOLS}.yml": "tools: [{name: ruff, description: Python linter.}]\n",
        README: "## Third-party tools\n- ruff: Runs in CI.\n",
    },
    good={README: "## Third-party tools\n- ruff: Python linter.\n"},
)
def tools(repo: Repo) -> Iterator[Finding]:
    """A third-party tool's link or description differs from the hub's.

    A link that was corrected in the hub stays wrong in every README that is not compared with it.

    Applies: The README's third-party section lists a tool of the hub's `spec/third-party-tools.json`.
    """
    catalog = read_tools(repo.hub)
    if not catalog:
        raise NotApplicable("the hub has no catalog of third-party tools")
    document = readme_of(repo)
    listed = [entry for entry in _listed_tools(document) if entry.name.casefold() in catalog]
    if not listed:
        raise NotApplicable("the README lists no third-party tool of the hub's catalog")
    source = f"declared in the hub's {repo.hub.manifest_path(TOOLS)}"
    for entry in listed:
        yield from _compare(document, entry, catalog[entry.name.casefold()], source)


def _compare(document: Document, entry: _ListedTool, tool: Declaration, source: str) -> Iterator[Finding]:
    faults, remedies = [], []
    edits: list[Edit] = []
    url = entry.link.data["dest_url"] if entry.link else ""
    if tool.get("link") and url.rstrip("/") != tool["link"].rstrip("/"):
        faults.append(f"links to {url}" if url else "has no link")
        remedies.append(f"link it to {tool['link']}")
        edits += _relinking(document, entry.link, tool["link"]) if entry.link else ()
    description = " ".join(tool.get("description", "").split())
    if description and description not in entry.descriptions:
        written = next(filter(None, entry.descriptions), "")
        faults.append(f'is described as "{written}"' if written else "has no description")
        remedies.append(f'describe it as "{description}"')
        if entry.cell and needs_no_escape(description):
            end = max(event.end for event in entry.cell)
            edits += document.replacing(entry.cell[0].start, end, description, "use the catalog's description")
    if faults:
        whole = len({edit.start_line for edit in edits}) == len(faults)
        yield found(
            _ID,
            document.place(entry.start),
            entry.name,
            f"{entry.name} {' and '.join(faults)}",
            evidence=source,
            remedy=", and ".join(remedies),
            edits=edits if whole else (),
        )


def _relinking(document: Document, link: Event, url: str) -> tuple[Edit, ...]:
    """A definition that other links share may be right for them."""
    old, label = link.data["dest_url"], folded(link.data["id"])
    start = -1
    if definition := definitions(document).get(label):
        if definition.url == old and len(links_by_label(document)[label]) == 1:
            start = definition.url_start
    elif document.text.endswith(f"]({old})", link.start, link.end):
        start = link.end - len(old) - 1
    if start < 0 or re.search(r"[\s()<>|]", url):
        return ()
    return document.replacing(start, start + len(old), url, "use the catalog's link")


def _listed_tools(document: Document) -> Iterator[_ListedTool]:
    """The rows and list items under the first heading that says "third-party" or "3rd party"."""
    named = [each for each in outline(document) if each.heading.level > 1 and _HEADING.search(each.name)]
    if not named:
        return
    section = min(named, key=lambda each: ("tool" not in each.name, each.heading.level))
    cells: list[list[Event]] = []
    for event in github_events(document):
        if not section.holds(event.start):
            continue
        if event.tag in ("TableRow", "Item", "List"):
            if cells and cells[0]:
                yield _listed_tool(cells)
            cells = [[]] if (event.kind, event.tag) == ("Start", "Item") else []
        elif (event.kind, event.tag) == ("End", "TableHead"):
            cells = []
        elif (event.kind, event.tag) == ("Start", "TableCell"):
            cells.append([])
        elif cells and event.tag != "TableCell":
            cells[-1].append(event)


def _listed_tool(cells: list[list[Event]]) -> _ListedTool:
    first, *others = cells
    text = rendered(first)
    edges = [index for index, event in enumerate(first) if event.tag == "Link"]
    link: Event | None
    if edges and not rendered(first[: edges[0]]):
        link = first[edges[0]]
        name, rest = rendered(first[: edges[1]]), rendered(first[edges[1] :])
    else:
        link = next((event for cell in cells for event in cell if event.tag == "Link"), None)
        name = _SEPARATOR.split(text, maxsplit=1)[0]
        rest = text[len(name) :]
    descriptions = [rendered(cell) for cell in others] or [rest.lstrip(_LEAD)]
    only_words = len(others) == 1 and all(event.tag != "Link" for event in others[0])
    return _ListedTool(name, first[0].start, link, descriptions, others[0] if only_words else [])
