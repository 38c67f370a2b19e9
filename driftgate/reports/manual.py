"""The manual of the checks: `driftgate explain`, and each group's page in docs/reference/.

It joins what each `@check` says of itself with the `manual.md` in its group's folder.
"""

import posixpath
import re
import textwrap
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import NamedTuple

from driftgate.core.check import CHECKS, Check, Definition, Example, definition_of
from driftgate.core.index import SUBJECTS
from driftgate.formats.document import Document
from driftgate.formats.markdown import headings
from driftgate.reports.escape import markdown_block
from driftgate.reports.lines import table

# What a check wants of a hub is in its docstring, since several can do without one.
_NEEDS = {"history": " It reads git history.", "live": " It needs `--live`."}
# Where a file of an example is.
_PLACES = {
    "": "{path}",
    "symlink": "{path}, a symlink to",
    "earlier": "{path}, one commit earlier",
    "branch": "{path}, on the branch {branch}",
    "hub": "{path}, in the hub",
    "hub-earlier": "{path}, in the hub one commit earlier",
    "github": "On GitHub, {path}",
    "docker": "On Docker Hub, the description of {path}",
    "run:earlier": "A command that was run one commit earlier",
    "run:now": "A command to run",
}
_VERDICTS = {"block": "blocks", "advise": "advice", "unverified": "unverified", "pass": "passes"}
_RULES = "The first rule that applies decides:"
_LEGEND = """A proven defect or drift fails a run, and a note is advice.
House style is off until a config, a hub or a hook asks for it.
`driftgate explain ID` prints the manual of a check or a group."""
_CODE_OR_LINK = re.compile(r"(?ms)^```.*?^```$|`[^`\n]+`|\[([^\]]+)\]\(([^)\s]+)\)")


class Guide(NamedTuple):
    """A group's `manual.md`. A section whose heading is a check's id belongs to that check."""

    opening: str
    shared: list[str]
    of_checks: dict[str, str]


def _guide(group: str) -> Guide:
    source = files("driftgate") / "checks" / group / "manual.md"
    text = source.read_text("utf-8") if source.is_file() else f"# {group}\n\n{SUBJECTS[group]}"
    starts = [heading.start for heading in headings(Document(source.name, text.encode())) if heading.level == 2]
    opening, *sections = (text[start:end].strip() for start, end in zip([0, *starts], [*starts, None], strict=True))
    guide = Guide(opening, [], {})
    for section in sections:
        heading, _, body = section.removeprefix("## ").partition("\n")
        if heading in CHECKS:
            guide.of_checks[heading] = body.strip()
        else:
            guide.shared.append(section)
    return guide


def listing() -> str:
    blocks = ["\n".join([f"{group}: {subject}", *_rows(group)]) for group, subject in SUBJECTS.items()]
    return "\n\n".join([*blocks, _LEGEND]) + "\n"


def _rows(group: str) -> list[str]:
    checks = [check for check in CHECKS.values() if check.group == group]
    ids, levels = max(len(check.id) for check in checks), max(len(check.level) for check in checks)
    return [f"    {c.id:{ids}}  {c.level:{levels}}  {c.title}{' (house style)' * c.house_style}" for c in checks]


def text_page(checks: list[Check], *, whole_group: bool) -> str:
    guide = _guide(checks[0].group)
    head = [_without_links(text) + "\n" for text in (guide.opening, *guide.shared)] if whole_group else []
    return "\n".join([*head, *(_text_entry(check, guide) for check in checks)])


def _text_entry(check: Check, guide: Guide) -> str:
    manual = definition_of(check.id)
    paragraphs = [f"{check.id}: {check.title}", _facts(check), *_applies(manual), *f"Why: {manual.why}".split("\n\n")]
    examples = [f"{name}:\n{textwrap.indent(text, '    ')}" for name, text in _examples(manual)]
    details = [_without_links(guide.of_checks[check.id])] if check.id in guide.of_checks else []
    rows = [f"    {rule.name:22}{_VERDICTS[rule.verdict]:12}{rule.reason}" for rule in manual.rules()]
    rules = ["\n".join([_RULES, *rows])] if rows else []
    filled = [textwrap.fill(text, 100, break_on_hyphens=False) for text in paragraphs]
    return "\n\n".join([*filled, *examples, *details, *rules]) + "\n"


def _without_links(text: str) -> str:
    return _CODE_OR_LINK.sub(lambda found: found[1] or found[0], text)


def markdown_page(checks: list[Check]) -> str:
    """Of one group. Its links are those of a page in docs/reference/."""
    group = checks[0].group
    guide = _guide(group)
    rows = [(f"[`{c.id}`](#{c.id.replace('.', '')})", c.level, _default(c), c.title) for c in checks]
    listed = plain_table(("Check", "Level", "By default", "Finds"), rows)
    page = "\n\n".join([guide.opening, listed, *guide.shared, *(_markdown_entry(check, guide) for check in checks)])
    return _CODE_OR_LINK.sub(lambda m: f"[{m[1]}]({_relinked(m[2], group)})" if m[1] else m[0], page) + "\n"


def plain_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Of the project's own Markdown, in which only a bar needs escaping."""
    return table(header, ([cell.replace("|", "\\|") for cell in row] for row in rows))


def _relinked(target: str, group: str) -> str:
    if ":" in target or target.startswith("#"):
        return target
    path = posixpath.normpath(f"/driftgate/checks/{group}/{target}")
    return posixpath.relpath(re.sub(r"^/driftgate/checks/(\w+)/manual", r"/docs/reference/\1", path), "/docs/reference")


def _default(check: Check) -> str:
    return "off" if check.house_style else "on"


def _markdown_entry(check: Check, guide: Guide) -> str:
    manual = definition_of(check.id)
    examples = [f"{name}:\n\n{markdown_block(text, 'text')}" for name, text in _examples(manual)]
    rows = [(f"`{rule.name}`", _VERDICTS[rule.verdict], rule.reason) for rule in manual.rules()]
    rules = [_RULES, plain_table(("Rule", "Result", "When"), rows)] if rows else []
    head = [f"## {check.id}", f"{check.title}. {_facts(check)}"]
    details = [guide.of_checks[check.id]] if check.id in guide.of_checks else []
    return "\n\n".join([*head, *_applies(manual), manual.why, *examples, *details, *rules])


def _applies(manual: Definition) -> list[str]:
    return [f"Applies: {manual.applies}"] if manual.applies else []


def _examples(manual: Definition) -> list[tuple[str, str]]:
    changed = {name: text for name, text in manual.good.items() if text != manual.bad.get(name)}
    # That a file is new goes without saying.
    shown = {name: text for name, text in manual.bad.items() if text is not None or not name.startswith("earlier:")}
    return [("Before", _files(shown)), ("After", _files(changed))]


def _files(example: Example) -> str:
    return "\n".join(_file(name, text) for name, text in example.items())


def _file(name: str, text: str | None) -> str:
    place, _, path = name.rpartition(":")
    kind, _, branch = place.partition(" ")
    label = _PLACES[name if kind == "run" else kind].format(path=path, branch=branch)
    if not text:
        return f"{label} ({'absent' if text is None else 'empty'})"
    # Some examples are about characters that no reader could see.
    lines = textwrap.dedent(text).strip("\n").encode("ascii", "backslashreplace").decode().replace("\r", "\\r")
    return f"{label}:\n{textwrap.indent(lines, '    ')}"


def _facts(check: Check) -> str:
    needs = "".join(_NEEDS.get(need, "") for need in check.needs)
    needs += " Commit hooks do not run it." * (not check.runs_in_hooks)
    fix = " `driftgate fix --write` mends it where that is safe." * check.safe
    return f"Level: {check.level}. {'House style: off' if check.house_style else 'On'} by default.{needs}{fix}"
