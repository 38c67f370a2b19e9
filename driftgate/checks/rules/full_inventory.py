"""The inventory with the rules of READMEs, workflows, test scripts and extension manifests added.

Only the MemoryLint report lists these. No check reads them, so no hook pays for them.
"""

import posixpath
import re
from collections.abc import Iterator

from driftgate.checks.rules.files import OtherFamily, RuleFile, RuleFiles, rule_files
from driftgate.checks.rules.inventory import Rule, is_directive, rules_in, rules_of
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.comments import comments
from driftgate.formats.markdown import is_markdown
from driftgate.inputs import Repo
from driftgate.repo.authored import binary_path, is_test_data

_OTHER_FILES: dict[OtherFamily, re.Pattern[str]] = {
    "readme": regex(r"(?:^|/)README\.md\Z"),
    "workflow": regex(r"(?:^|/)\.github/workflows/[^/]+\.ya?ml\Z"),
    "manifest": regex(r"(?:^|/)extension\.yml\Z"),
    "test": regex(r"(?:^|/)tests/[^/]+\Z"),
}
_YAML_RULES = {
    "workflow": regex(r"^[ \t]*+(?:- +)?(run: +[^|>\s].*)", re.MULTILINE),
    "manifest": regex(r"^[ \t]*+(?:- +)?(command: +\S.*)", re.MULTILINE),
}
_COMMENT_MARKS = regex(r"""^[ \t]*(?:#+|/[/*]+|\*+|"{3})|(?:\*/|"{3})$""", re.MULTILINE)


def full_inventory(repo: Repo) -> tuple[RuleFiles, list[Rule]]:
    steering, others = rule_files(repo), _other_files(repo)
    rules = list(rules_of(repo)) if steering.read else []
    for file in others.read:
        rules += sorted(_other_rules(repo, file), key=lambda rule: rule.start)
    return RuleFiles(steering.read + others.read, steering.unreadable + others.unreadable), rules


def _other_files(repo: Repo) -> RuleFiles:
    steering = {file.path for file in rule_files(repo).read}
    files = RuleFiles([], [])
    for path in repo.tree.files:
        family = next((family for family, pattern in _OTHER_FILES.items() if pattern.search(path)), None)
        if family is None or path in steering or not repo.owns(path) or is_test_data(path):
            continue
        try:
            if not binary_path(path, repo.attributes):
                files.read.append(RuleFile(repo.tree.document(path), family, posixpath.dirname(path)))
        except Unreadable as error:
            if family != "test":  # test folders hold data of every kind
                files.unreadable.append(error)
    return files


def _other_rules(repo: Repo, file: RuleFile) -> Iterator[Rule]:
    """Orders in prose and comments, the commands that CI runs, and the commands that hooks name."""
    document = file.document
    if is_markdown(file.path):
        yield from (rule for rule in rules_in(repo, file) if rule.directive)
        return
    if pattern := _YAML_RULES.get(file.family):
        yield from (_rule(file, *match.span(1), match[1]) for match in pattern.finditer(document.text))
    for start, end in comments(document):
        text = " ".join(_COMMENT_MARKS.sub("", document.text[start:end]).split())
        if is_directive(text):
            yield _rule(file, start, end, text)


def _rule(file: RuleFile, start: int, end: int, text: str) -> Rule:
    lines = file.document.line_at(start), file.document.line_at(end - 1)
    return Rule(file, start, end, *lines, text, ("CI",) if file.family == "workflow" else (), (), False)
