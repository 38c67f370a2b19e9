"""`driftgate specs context`."""

import argparse
import time

from driftgate.checks.specs.generated import Freshness, freshness
from driftgate.checks.specs.model import project_of
from driftgate.checks.specs.modes.opened import Opened
from driftgate.checks.specs.modes.verdicts import status_of, verdict_of
from driftgate.checks.specs.report import Item, Result, Section
from driftgate.checks.specs.source_map import ARCHITECTURE, Scope
from driftgate.core.errors import NotApplicable, Unavailable, Unreadable
from driftgate.inputs import Repo


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--full", action="store_true", help="ask for the whole tree, whatever changed")


def run(opened: Opened, arguments: argparse.Namespace) -> Result:
    repo = opened.repo
    project_of(repo)
    verdict, fact, state = context_state(repo)
    scope = Scope("FULL", "--full was given") if arguments.full else state.scope if state and state.changed else None
    changed = state.changed if state else {}
    edits = [f for f in verdict_of(repo, "specs.generated").findings if status_of(f) == "WARN"]
    absent = [path for path in ("PURPOSE.md", ARCHITECTURE) if not repo.tree.is_file(path)]
    sections = [
        Section("Prerequisites", "WARN", items=[Item("create it before generating", path=path) for path in absent]),
        Section("Sources since then", items=[Item(how, path=path) for path, how in changed.items()]),
        Section("Changed without their sources", "WARN", items=[Item(f.message, path=f.path) for f in edits]),
        Section("Hand this to an agent", "", "driftgate does not write the prose", _request(scope)),
    ]
    return Result(
        "Generated Context",
        verdict,
        fails=verdict == "STALE",
        facts=[fact, *([("Scope", f"{scope.kind}: {scope.reason}")] if scope else [])],
        sections=[section for section in sections if section.items],
        data={"scope": scope.kind if scope else None, "targets": scope.targets if scope else (), "changed": changed},
    )


def context_state(repo: Repo) -> tuple[str, tuple[str, str], Freshness | None]:
    """The verdict, a fact to show beside it, and the details if they could be had."""
    try:
        state = freshness(repo)
    except NotApplicable as reason:
        return "N/A", ("Reason", str(reason)), None
    except (Unavailable, Unreadable) as error:
        return "UNVERIFIED", ("Reason", str(error)), None
    when = "not committed yet"
    if last := state.generation:
        when = f"{time.strftime('%Y-%m-%d %H:%M UTC', time.gmtime(last.time))}, in {last.commit[:7]}"
    return "STALE" if state.stale else "CURRENT", ("Last generated", when), state


def _request(scope: Scope | None) -> list[Item]:
    if scope is None or (scope.kind == "MINOR" and not scope.targets):
        return []
    words = "full" if scope.kind == "FULL" else f"scoped: {', '.join(scope.targets)}"
    return [Item(f"Regenerate the context from PURPOSE.md and specs/workspace/, with `scope={words}`")]
