"""The steps by which a repository runs driftgate's Action."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from driftgate.core.errors import Unreadable
from driftgate.formats.data import dig
from driftgate.formats.workflow import Workflow, read_workflow, words
from driftgate.hub.calls import workflow_paths
from driftgate.repo.tree import Tree

UNKNOWN_ACTION = "OWNER/driftgate@COMMIT"


def ticks_inputs(tree: Tree) -> Mapping[str, Any] | None:
    """Those of the step that answers the boxes of the convergence issue. None if there is no such step."""
    for workflow, step in _steps(tree):
        trigger = workflow.triggers.get("issues")
        hears_edits = trigger is not None and "edited" in (words(trigger.get("types")) or ["edited"])
        if hears_edits and dig(step, "with", "mode") == "ticks":
            return dict(step["with"])
    return None


def pinned_action(tree: Tree) -> str | None:
    return next((step["uses"] for _, step in _steps(tree) if "/driftgate@" in step["uses"]), None)


def _steps(tree: Tree) -> Iterator[tuple[Workflow, dict[str, Any]]]:
    """Each that uses an action, in the workflows that can be read and could be ours."""
    for document in filter(None, map(tree.document_or_none, workflow_paths(tree))):
        with suppress(Unreadable):
            workflow = read_workflow(document) if "driftgate" in document.text or "ticks" in document.text else None
            for job in workflow.jobs.values() if workflow else ():
                steps = dig(job.plain(), "steps")
                for step in steps if isinstance(steps, list) else ():
                    if workflow and isinstance(uses := dig(step, "uses"), str) and uses != UNKNOWN_ACTION:
                        yield workflow, step
