"""Which call prints which finding when pre-commit splits a run's files over several."""

import re
from collections.abc import Callable, Set

from driftgate.core.errors import Unreadable
from driftgate.core.finding import Finding
from driftgate.engine.target import Target
from driftgate.repo.hook_config import file_pattern, hook_configs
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
    """Whether the `files` and `exclude` of the user's hook config let a path through to this hook."""
    try:
        listing = ((config, hook) for config in hook_configs(tree) for _, hook in config.hooks())
        scopes = next(((config.get(), hook) for config, hook in listing if hook.get("id") == hook_id), ())
        patterns = [(file_pattern(s.get("files", "")), file_pattern(s.get("exclude", "^$"))) for s in scopes]
    except (Unreadable, KeyError, TypeError, ValueError, re.error):
        patterns = []
    return lambda path: all(files.search(path) and not exclude.search(path) for files, exclude in patterns)
