"""The `converge` and `fleet` modes, whose `args` are the options of those commands."""

import argparse
import json
import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from driftgate.cli import converge, fleet
from driftgate.commands.pull_keeper import PullOutcome
from driftgate.core.errors import DriftgateError
from driftgate.core.report import Gate
from driftgate.engine.policy import Options
from driftgate.repo.clones import job_folder, scratch_folder
from driftgate.reports.escape import markdown, markdown_link, terminal
from driftgate.reports.fleet import Sweep, render, stamp_line
from driftgate.reports.fleet_outcome import exit_status, last_line
from driftgate.reports.lines import byte_length, fitting
from driftgate.reports.output import write_file

from . import runner
from .commits import open_source
from .inputs import Event, read_arguments


def run_converge(event: Event) -> int:
    arguments = read_arguments(converge.add_arguments)
    if event.proposal and not arguments.dry_run:  # the checkout, and a hub in it, may be a stranger's
        arguments.dry_run = True
        runner.annotate("notice", "No pull request was written: this run judges a change.")
    result = converge.converged(arguments)
    publish_outcomes(result.outcomes, dry_run=arguments.dry_run, detail=partial(converge.print_patch, result))
    for line in converge.remarks(result):
        print(terminal(line))
    runner.publish(result.report, converge.gate_of(arguments))
    return converge.exit_status(result, arguments)


def publish_outcomes(
    outcomes: list[PullOutcome], *, dry_run: bool, detail: Callable[[PullOutcome], None] = lambda _: None
) -> None:
    """Comes before the findings, which could use up the annotations that GitHub shows."""
    rows = []
    for outcome in outcomes:
        line = converge.outcome_line(outcome, dry_run)
        if outcome.action == "failed":
            runner.annotate("error", line)
        else:
            print(terminal(f"driftgate: {line}"))
        detail(outcome)
        link = f" ([view](<{outcome.url}>))" if outcome.url else ""
        rows.append(f"- {markdown(converge.outcome_line(outcome._replace(url=''), dry_run))}{link}")
    runner.add_to_summary("# Pull requests\n\n" + ("\n".join(rows) or "There is no fix to propose.") + "\n")
    _publish_pulls([(outcome.action, outcome.url) for outcome in outcomes])


def _publish_pulls(pulls: list[tuple[str, str]]) -> None:
    """Takes each one's action and address."""
    still_open = [url for action, url in pulls if url and action not in ("closed", "declined")]
    runner.set_outputs({"pull-requests": json.dumps(still_open)})


def run_fleet(event: Event) -> int:
    """One sweep, from the hub's own workflow."""
    arguments = read_arguments(fleet.add_arguments)
    if arguments.format and not arguments.output:
        raise DriftgateError("the input `args`: `--format` needs `--output FILE`")
    obstacle = _obstacle_to_writing(arguments, event)
    if arguments.issues and obstacle:
        arguments.issues = False
        runner.annotate("notice", f"The convergence issues were left alone: {obstacle}.")
    if arguments.converge and obstacle and not arguments.dry_run:
        arguments.dry_run = True
        runner.annotate("notice", f"No pull request was written: {obstacle}.")
    arguments.hub = arguments.hub or arguments.path
    # The issues or pull requests are the signal, and a shard leaves the judgment to the merge.
    only_reports = arguments.issues or arguments.converge or arguments.shard
    gate = Gate(arguments.fail_on or ("never" if only_reports else "drift"), arguments.require_complete)
    with ExitStack() as stack:
        folder, clones = scratch_folder("fleet", stack), scratch_folder("fleet", stack)
        arguments.cache = arguments.cache or clones
        sweep = fleet.swept(arguments, folder, diffs=True, hub_store=_hub_store(arguments, event, stack))
        _publish_dashboard(sweep)
        _publish_sweep(sweep)
        print(terminal(f"driftgate: {last_line(sweep, gate)} ({stamp_line(sweep)})"))
        if arguments.output:
            write_file(arguments.output, fleet.rendered(sweep, arguments, gate))
    return exit_status(sweep, gate)


def _obstacle_to_writing(arguments: argparse.Namespace, event: Event) -> str | None:
    """A draft of the hub must not write to every member."""
    if event.proposal:
        return "this run judges a change"
    if not arguments.hub_ref and event.default_branch not in (None, event.branch):
        return f"only a run on {event.default_branch} keeps them, unless `hub-ref` is set"
    return None


def _hub_store(arguments: argparse.Namespace, event: Event, stack: ExitStack) -> str | None:
    """Members copy from, and call workflows at, any past commit of the hub, so all of its content is fetched."""
    if arguments.merge or os.path.realpath(arguments.hub) != os.path.realpath(arguments.path):
        return None
    source = open_source(Options(arguments.path), event._replace(proposal=None), stack, content=True)
    # A hub in a subfolder of the checkout has no history of its own.
    is_root = os.path.exists(os.path.join(arguments.path, ".git"))
    return source.git.folder if source.is_store and is_root else None


def _publish_dashboard(sweep: Sweep) -> None:
    if warning := fleet.dashboard_warning(sweep):
        runner.annotate("warning", warning)
    elif sweep.dashboard and (url := sweep.dashboard["url"]):
        action = sweep.dashboard["action"]
        runner.set_outputs({"issue-url": url})
        runner.add_to_summary(f"{markdown_link('The dashboard', url)}: {action}.\n")
        print(terminal(f"driftgate: dashboard {action}: {url}"))


def _publish_sweep(sweep: Sweep) -> None:
    folder = job_folder("report")
    # Shards' files can be downloaded into one folder.
    report = os.path.join(folder, f"fleet-{sweep.shard['number']}.json" if sweep.shard else "fleet.json")
    write_file(report, render(sweep, "json"))
    counts = {"defects": str(sweep.totals["defect"]), "drift": str(sweep.totals["drift"])}
    runner.set_outputs({"verdict": sweep.verdict, "complete": str(sweep.complete).lower(), **counts, "report": report})
    runner.add_to_summary(_within_limit(list(render(sweep, "markdown"))))
    pulls = []
    for entry in sweep.entries():
        if entry["status"] == "failed":
            runner.annotate("error", f"{entry['name']} could not be audited: {entry['error']}")
        elif error := entry.get("issue", {}).get("error"):
            runner.annotate("error", f"{entry['name']}: {error}")
        if pull := entry.get("pull_request"):
            pulls.append((pull["action"], pull["url"]))
            if pull["action"] == "failed":
                runner.annotate("error", f"{entry['name']}: {pull['reason']}")
    if pulls:
        _publish_pulls(pulls)
    if sweep.registry.get("status") == "unverified":
        runner.annotate("warning", f"The registry could not be verified against GitHub: {sweep.registry['reason']}")
    for problem in sweep.registry.get("problems", ()):
        runner.annotate("warning", f"{problem['name']}: {problem['message']}; {problem['remedy']}")


def _within_limit(rows: list[str]) -> str:
    kept = fitting(rows, runner.MAX_SUMMARY_BYTES, byte_length)
    if len(kept) < len(rows):
        kept.append("\nThe rest is left out for size. The JSON report has it all.\n")
    return "".join(kept)
