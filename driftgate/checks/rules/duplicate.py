"""`rules.duplicate`: a rule, or a whole file, that is kept in two places."""

import re
from collections.abc import Iterator

from driftgate.checks.rules.copies import near_copies, near_copy_finding
from driftgate.checks.rules.inventory import Rule, excerpt, obstacles, rules_of
from driftgate.checks.rules.likeness import gist_of
from driftgate.checks.rules.owners import loads_with
from driftgate.checks.rules.repeats import Repeat, repeats
from driftgate.core.check import Names, check
from driftgate.core.finding import Destination, Edit, Finding, Related, found
from driftgate.core.lazy import regex
from driftgate.inputs import Repo
from driftgate.project.copied_text import copied_lines
from driftgate.project.reads import INSTRUCTIONS

CHECK = "rules.duplicate"
_MARKER = regex(r" *[-*+] +")
_RELATIVE = regex(r"`[^`\s]*[./ ][^`]*`|\]\(|\b(?:this|these|here|above|below)\b", re.IGNORECASE)
_NEXT_LINE = regex(r"[ \t]*(?:\Z|\n(?:[ \t]*\n)*+([ \t]*))")


@check(
    "rules.duplicate",
    level="note",
    reads=INSTRUCTIONS + Names("*"),
    quotes=True,
    bad={"TODO": "AGENTS.md and web/AGENTS.md both say: Never push to the main branch."},
    good={"TODO": "Only AGENTS.md says it."},
)
def duplicates(repo: Repo) -> Iterator[Finding]:
    """A rule, or a whole instruction file, is kept in two places.

    Sooner or later one copy is changed and the other is not, and agents then follow different rules.

    Applies: The repository has an agent instruction file.
    """
    rules = rules_of(repo)
    yield from obstacles(repo, CHECK)
    pairs = list(near_copies(rules))
    yield from (near_copy_finding(repo, pair) for pair in pairs)
    copied = {pair.copy.path for pair in pairs}
    carried: dict[str, set[int]] = {}
    groups: dict[object, list[Repeat]] = {}
    for repeat in repeats(rule for rule in rules if rule.path not in copied):
        copy = repeat.copy
        if copy.path not in carried:
            carried[copy.path] = copied_lines(repo, copy.source.document)
        if copy.line not in carried[copy.path]:  # the hub's text is the hub's to mend
            key = copy.path, copy.headings, repeat.owner.path, repeat.exact, _proven(repeat)
            groups.setdefault(key, []).append(repeat)
    yield from (_finding(sorted(group, key=lambda repeat: repeat.copy.start)) for group in groups.values())


def _proven(repeat: Repeat) -> bool:
    """The same words, in a setting that gives them the same meaning, and read by the same agents."""
    copy, owner = repeat.copy, repeat.owner
    if not repeat.exact or copy.numbered or owner.numbered or copy.leads != owner.leads:
        return False
    if not (_is_whole(copy) and _is_whole(owner)):  # a sentence takes its sense from those around it
        return False
    if copy.path == owner.path:
        return copy.bullet and copy.headings == owner.headings and _list_of(copy) == _list_of(owner)
    if copy.source.folder != owner.source.folder and _RELATIVE.search(copy.text):
        return False
    return loads_with(owner.source, copy.source) and _section(owner) <= _section(copy)


def _is_whole(rule: Rule) -> bool:
    return rule.passage is not None and (rule.passage.start, rule.passage.end) == (rule.start, rule.end)


def _list_of(rule: Rule) -> int | None:
    return rule.passage.group if rule.passage else None


def _section(rule: Rule) -> frozenset[str]:
    """The words of the headings under the title, any of which may narrow the rule."""
    return gist_of(" ".join(rule.headings[1:] or rule.headings)).words if _in_section(rule) else frozenset()


def _in_section(rule: Rule) -> bool:
    if len(rule.headings) != 1 or rule.passage is None:
        return bool(rule.headings)
    return not rule.source.document.text.startswith("# ", rule.passage.headings[0].start)


def _finding(group: list[Repeat]) -> Finding:
    copy, owner, exact = group[0]
    proven = _proven(group[0])
    what = f'"{excerpt(copy.text)}"' + (f" and {len(group) - 1} more" if len(group) > 1 else "")
    verb = "repeat" if len(group) > 1 else "repeats"
    related = [Related(repeat.owner.path, repeat.owner.line, excerpt(repeat.owner.text)) for repeat in group]
    related += [Related(copy.path, repeat.copy.line, "also a repeat") for repeat in group[1:]]
    manual = "constitution" in (copy.source.family, owner.source.family)
    finding = found(
        CHECK,
        copy.place,
        copy.text,
        f"{what} {verb} {owner.path}" + ("" if exact else " in other words"),
        evidence=f'{owner.path}:{owner.line} says "{excerpt(owner.text)}"',
        remedy=_remedy(copy, owner),
        confidence="high" if proven else "medium",
        related=related,
        edits=[edit for repeat in group for edit in _deletion(repeat)] if proven and not manual else (),
    )
    section = owner.headings[-1] if owner.headings else ""
    return finding._replace(destination=Destination("merge", owner.path, section, copy.text, manual))


def _remedy(copy: Rule, owner: Rule) -> str:
    if "constitution" in (copy.source.family, owner.source.family):
        return f"keep one wording, in {owner.path}; a person must make any change to the constitution"
    if loads_with(owner.source, copy.source):
        return f"keep it only at {owner.path}:{owner.line}, if it means the same in both places"
    return f"not every agent that reads this file loads {owner.path}: import that file here, or keep the two in step"


def _deletion(repeat: Repeat) -> tuple[Edit, ...]:
    """Only where the rule has its lines to itself, and nothing hangs from it."""
    rule = repeat.copy
    document = rule.source.document
    before = document.text[document.line_starts[rule.line - 1] : rule.start]
    after = _NEXT_LINE.match(document.text, rule.end)
    if rule.bullet:
        alone = _MARKER.fullmatch(before) and after and len((after[1] or "").expandtabs(4)) <= len(before) - 2
    else:  # a paragraph may introduce what follows it
        alone = not before and after and document.text[after.end() : after.end() + 1] in ("", "#")
    reason = f"Repeats {repeat.owner.path}:{repeat.owner.line}."
    return (Edit(rule.path, "delete", rule.line, rule.end_line, (), reason),) if alone else ()
