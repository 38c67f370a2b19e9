"""The rules of every source family, those of evidence-bearing files included."""

import re
from collections.abc import Iterator

from driftgate.checks.rules.inventory import Rule, is_directive, rules_in, rules_of
from driftgate.checks.rules.sources import Source, Sources, evidence_sources, instruction_sources
from driftgate.core.lazy import regex
from driftgate.formats.comments import comments
from driftgate.formats.markdown import is_markdown
from driftgate.inputs import Repo

_YAML_RULES = {
    "workflow": regex(r"^[ \t]*+(?:- +)?(run: +[^|>\s].*)", re.MULTILINE),
    "manifest": regex(r"^[ \t]*+(?:- +)?(command: +\S.*)", re.MULTILINE),
}
_COMMENT_MARKS = regex(r"""^[ \t]*(?:#+|/[/*]+|\*+|"{3})|(?:\*/|"{3})$""", re.MULTILINE)


def catalogue(repo: Repo) -> tuple[Sources, list[Rule]]:
    steering, evidence = instruction_sources(repo), evidence_sources(repo)
    rules = list(rules_of(repo)) if steering.read else []
    for source in evidence.read:
        rules += sorted(_evidence_rules(repo, source), key=lambda rule: rule.start)
    return Sources(steering.read + evidence.read, steering.unreadable + evidence.unreadable), rules


def _evidence_rules(repo: Repo, source: Source) -> Iterator[Rule]:
    """Orders in prose and comments, the commands that CI runs, and the commands that hooks name."""
    document = source.document
    if is_markdown(source.path):
        yield from (rule for rule in rules_in(repo, source) if rule.directive)
        return
    if pattern := _YAML_RULES.get(source.family):
        yield from (_rule(source, *match.span(1), match[1]) for match in pattern.finditer(document.text))
    for start, end in comments(document):
        text = " ".join(_COMMENT_MARKS.sub("", document.text[start:end]).split())
        if is_directive(text):
            yield _rule(source, start, end, text)


def _rule(source: Source, start: int, end: int, text: str) -> Rule:
    lines = source.document.line_at(start), source.document.line_at(end - 1)
    return Rule(source, start, end, *lines, text, ("CI",) if source.family == "workflow" else (), (), False)
