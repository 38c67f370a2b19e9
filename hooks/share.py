"""Which call prints which finding when pre-commit splits a run's files over several."""

import re
from collections.abc import Callable, Set
from typing import Any

from driftgate.core.config import PRE_COMMIT_CONFIG
from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.engine.target import Target
from driftgate.formats.data import parse_data
from driftgate.repo.tree import Tree


def share_of(
    findings: list[Finding], target: Target, passed: Set[str], hook_id: str
) -> tuple[list[Finding], list[Finding]]:
    """Split into (this call's findings, those that another call prints and this one must still fail on).

    A finding in a file that pre-commit passes belongs to the call that gets the file. The rest, such as a deleted
    file's, belong to the call that gets the first file of the run.
    """
    if not findings:
        return [], []
    offered = target.offered()
    if not passed or passed >= offered:
        return findings, []
    own = [finding for finding in findings if finding.path in passed]
    homeless = [finding for finding in findings if finding.path not in offered and finding.path not in passed]
    if homeless and min(filter(_filter_of(target.tree, hook_id), offered), default=min(passed)) in passed:
        return own + homeless, []
    return own, [] if target.whole else homeless


def _filter_of(tree: Tree, hook_id: str) -> Callable[[str], bool]:
    """Whether the `files` and `exclude` of the user's pre-commit config let a path through to this hook."""
    try:
        config: Any = parse_data(tree.document(PRE_COMMIT_CONFIG)).plain()
        scopes = [config, *(hook for repo in config["repos"] for hook in repo["hooks"] if hook["id"] == hook_id)][:2]
        patterns = [(re.compile(scope.get("files", "")), re.compile(scope.get("exclude", "^$"))) for scope in scopes]
    except (Unreadable, KeyError, TypeError, re.error):
        patterns = []
    return lambda path: all(files.search(path) and not exclude.search(path) for files, exclude in patterns)
