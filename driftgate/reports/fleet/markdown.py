"""The sweep as Markdown, for a job summary."""

from collections.abc import Iterator

from driftgate.core.wording import listing
from driftgate.reports.escape import markdown, markdown_code
from driftgate.reports.fleet import lines
from driftgate.reports.fleet.sweep import Sweep

_COLUMNS = ("defect", "drift", "unverified", "silenced")


def render(sweep: Sweep) -> Iterator[str]:
    return (line + "\n" for line in _lines(sweep))


def _lines(sweep: Sweep) -> Iterator[str]:
    yield from ("# driftgate fleet sweep", "", f"**{lines.verdict(sweep)}**: {lines.totals(sweep)}", "")
    yield markdown_code(lines.stamp(sweep))
    if questions := sweep.questions():
        yield from ("", f"## {lines.QUESTIONS}", "", lines.ABOUT_QUESTIONS, "")
        for question in questions:
            yield f"- {markdown(lines.question(question))} ({markdown(listing(question['repositories'], 10))})"
    if registry := sweep.registry:
        yield from ("", f"## Registry against GitHub: {registry['status']}", "", markdown(registry["reason"]), "")
        for problem in registry["problems"]:
            yield f"- {markdown_code(problem['name'])}: {markdown(problem['message'])}; {markdown(problem['remedy'])}"
    # Last, so that a summary that is cut for size loses only rows.
    yield from ("", "## Repositories")
    yield from ("", "| Repository | Verdict | Defects | Drift | Unverified | Silenced | Remarks |", "|---" * 7 + "|")
    for entry in sweep.entries():
        counts = [str(lines.member_counts(entry)[level]) if "report" in entry else "" for level in _COLUMNS]
        name, remarks = (
            markdown(text, in_table=True) for text in (entry["name"], "; ".join(lines.member_remarks(entry)))
        )
        yield f"| {' | '.join([name, lines.member_verdict(entry), *counts, remarks])} |"
