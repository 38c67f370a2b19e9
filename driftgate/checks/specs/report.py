"""What every mode of `driftgate specs` returns, and its three renderings."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from driftgate.reports.escape import json_text, markdown, terminal

Status = Literal["PASS", "FAIL", "WARN", "N/A", "UNVERIFIED", ""]
Facts = Sequence[tuple[str, str]]


class Item(NamedTuple):
    text: str
    status: Status = ""
    path: str | None = None
    line: int | None = None

    @property
    def sentence(self) -> str:
        place = f"{self.path}:{self.line}" if self.line else self.path
        return f"{place}: {self.text}" if place else self.text


class Section(NamedTuple):
    title: str
    status: Status = ""
    summary: str = ""
    items: Sequence[Item] = ()
    columns: Sequence[str] = ()  # of a table, which comes before the items
    rows: Sequence[Sequence[str]] = ()


class Result(NamedTuple):
    """All text is plain, with backticks for code. The renderers escape it."""

    title: str
    verdict: str
    fails: bool = False  # the command exits with 1
    facts: Facts = ()  # labeled values under the title
    sections: Sequence[Section] = ()
    data: Mapping[str, Any] = {}  # figures for programs; only the JSON has them
    provenance: Facts = ()


def as_text(result: Result) -> str:
    lines = [f"{result.title}: {result.verdict}"]
    lines += (f"  {label}: {value}" for label, value in (*result.provenance, *result.facts))
    for section in result.sections:
        lines += ["", _heading(section), *_aligned(section)]
        lines += (f"  {_marked(item.status, item.sentence)}" for item in section.items)
    return "".join(terminal(line) + "\n" for line in lines)


def as_markdown(result: Result) -> str:
    blocks = [f"# {markdown(result.title)}"]
    if result.provenance:
        # Other LiveSpec tools find the block by these two comments.
        labels = "  \n".join(_labeled(label, value) for label, value in result.provenance)
        blocks.append(f"<!-- Provenance metadata \u2014 do not remove -->\n{labels}\n<!-- End provenance -->")
    facts = (("Result", result.verdict), *result.facts)
    blocks.append("\n".join(f"- {_labeled(label, value)}" for label, value in facts))
    for section in result.sections:
        blocks.append(f"## {_marked(section.status, markdown(_heading(section._replace(status=''))))}")
        if section.rows:
            rows = ([markdown(cell, in_table=True) for cell in row] for row in (section.columns, *section.rows))
            header, *body = (f"| {' | '.join(row)} |" for row in rows)
            blocks.append("\n".join([header, "|" + "---|" * len(section.columns), *body]))
        if section.items:
            blocks.append("\n".join(f"- {_marked(item.status, markdown(item.sentence))}" for item in section.items))
    return "\n\n".join(blocks) + "\n"


def as_json(result: Result) -> str:
    sections = [
        {
            "title": section.title,
            "status": section.status or None,
            "summary": section.summary,
            "items": [{**item._asdict(), "status": item.status or None} for item in section.items],
            "rows": [dict(zip(section.columns, row, strict=True)) for row in section.rows],
        }
        for section in result.sections
    ]
    whole = {
        "schema_version": 1,
        "title": result.title,
        "verdict": result.verdict,
        "fails": result.fails,
        "provenance": dict(result.provenance),
        "facts": dict(result.facts),
        "data": dict(result.data),
        "sections": sections,
    }
    return json_text(whole) + "\n"


def _labeled(label: str, value: str) -> str:
    """A version such as 5.8.0 is left as it is, since other tools read it from the source."""
    shown = value if re.fullmatch(r"\d[\dA-Za-z.+-]*", value) else markdown(value)
    return f"**{markdown(label)}:** {shown}"


def _marked(status: Status, text: str) -> str:
    return f"[{status}] {text}" if status else text


def _heading(section: Section) -> str:
    return _marked(section.status, f"{section.title} ({section.summary})" if section.summary else section.title)


def _aligned(section: Section) -> Iterator[str]:
    table = [section.columns, *section.rows] if section.rows else []
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        yield "  " + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


RENDERERS: dict[str, Callable[[Result], str]] = {"text": as_text, "markdown": as_markdown, "json": as_json}
