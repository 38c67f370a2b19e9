"""`driftgate fleet`."""

import argparse
import os
import re
import sys
import tempfile

from platformdirs import user_cache_dir

from driftgate.cli.init import add_release_arguments
from driftgate.commands.fleet import merged, parse_shard, run_sweep, write_reports
from driftgate.commands.fleet_member import SweepPlan
from driftgate.commands.init.release import find_release
from driftgate.commands.rollout import Rollout
from driftgate.core.check import selector_fault
from driftgate.core.errors import DriftgateError
from driftgate.engine.arguments import (
    add_approval_argument,
    add_failure_arguments,
    add_selection_arguments,
    ref_argument,
    selection_of,
)
from driftgate.engine.policy import Options
from driftgate.reports.fleet import FORMATS, Sweep, render
from driftgate.reports.output import EXIT_ERROR, EXIT_FINDINGS, write_report

EXAMPLE = "driftgate fleet --hub . --live --format html --output fleet.html"

_BAR_WIDTH = 30
_MAX_JOBS = 8  # by default; more would mostly meet GitHub's limits on concurrent requests


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--hub", metavar="PATH|URL", help="the standards repository (default: this folder)")
    add("--hub-ref", metavar="REF", help="the hub's branch, tag or commit (default: its tip)")
    add("--checkouts", metavar="DIR", help="read clones named as in the registry, and fetch nothing")
    add("--cache", metavar="DIR", help="keep the clones here (default: the user's cache folder)")
    add("--branch", metavar="REF", type=ref_argument, help="audit this in place of each ground-truth branch")
    add("--live", action="store_true", help="also compare settings, rulesets, secrets and the registry with GitHub")
    add("--issues", action="store_true", help="file, update or close each repository's convergence issue")
    add("--converge", action="store_true", help="open a pull request in each repository that is behind the hub")
    add("--dry-run", action="store_true", help="with --converge: print the changes, and write nothing to GitHub")
    add_approval_argument(parser)
    add_selection_arguments(parser)
    add("--jobs", metavar="N", type=_positive, help="audits at a time (default: one for each core)")
    add("--shard", metavar="I/N", help="sweep only the I-th of N parts of the fleet")
    add("--merge", metavar="FILE", nargs="+", help="join the JSON of every shard, and audit nothing")
    add("--reports", metavar="DIR", default="reports", help="write REPO/audit.md here (default: reports)")
    add("--no-reports", action="store_const", const=None, dest="reports", help="write no such files")
    add("--format", choices=FORMATS, help="default: text, or json for a shard")
    add("--output", metavar="FILE", help="write the sweep's report here")
    add_failure_arguments(parser)
    add_release_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    format_name = format_of(arguments)
    with tempfile.TemporaryDirectory(prefix="driftgate-fleet-") as folder:
        sweep = swept(arguments, folder, diffs=format_name in ("json", "html"))
        write_report(arguments.output, render(sweep, format_name))
    return exit_status(sweep, arguments.fail_on, require_complete=arguments.require_complete)


def format_of(arguments: argparse.Namespace) -> str:
    return arguments.format or ("json" if arguments.shard else "text")


def swept(arguments: argparse.Namespace, folder: str, *, diffs: bool, hub_store: str | None = None) -> Sweep:
    """Sweeps or merges, and writes the members' reports."""
    if arguments.merge:
        if arguments.shard or arguments.issues or arguments.converge:
            raise DriftgateError(
                "`--merge` audits nothing, so `--shard`, `--issues` and `--converge` belong to the runs before it"
            )
        sweep = merged(arguments.merge, folder)
    else:
        if arguments.issues and arguments.branch:
            raise DriftgateError("an issue speaks for the ground-truth branch, so `--issues` cannot go with `--branch`")
        options = Options(hub=arguments.hub, hub_ref=arguments.hub_ref, branch=arguments.branch, live=arguments.live)
        options = options._replace(selection=selection_of(arguments))
        cache = arguments.cache or os.path.join(user_cache_dir("driftgate", appauthor=False, opinion=False), "clones")
        plan = SweepPlan(options, arguments.checkouts, cache, arguments.issues, diffs, _rollout(arguments))
        shard = parse_shard(arguments.shard) if arguments.shard is not None else None
        jobs = arguments.jobs or min(os.cpu_count() or 1, _MAX_JOBS)
        sweep = run_sweep(plan, shard, jobs, folder, _show_progress, hub_store)
    if arguments.reports:
        write_reports(sweep, arguments.reports)
    return sweep


def _rollout(arguments: argparse.Namespace) -> Rollout | None:
    if not arguments.converge:
        if arguments.dry_run or arguments.approve:
            raise DriftgateError("`--dry-run` and `--approve` go with `--converge`")
        return None
    if arguments.dry_run and arguments.issues:
        raise DriftgateError("`--dry-run` writes nothing, so it cannot go with `--issues`")
    for approval in arguments.approve:
        if not re.fullmatch(r"[0-9a-f]{12}(-[0-9]+)?", approval) and (fault := selector_fault(approval)):
            raise DriftgateError(f"`--approve`: {fault}")
    release = find_release(arguments.hook_repo, arguments.hook_rev)
    return Rollout("", arguments.approve, arguments.dry_run, release, arguments.action or (release and release.action))


def exit_status(sweep: Sweep, fail_on: str, *, require_complete: bool) -> int:
    totals = sweep.totals
    if totals["pulls_failed"] or (totals["failed"] and sweep.saw_nothing):
        return EXIT_ERROR
    drift = totals["drift"] + len(sweep.registry.get("problems", ()))
    failing = {"defect": totals["defect"], "drift": totals["defect"] + drift, "never": 0}[fail_on]
    return EXIT_FINDINGS if failing or (require_complete and not sweep.complete) else 0


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty() and total:
        bar = f"[{'#' * (_BAR_WIDTH * done // total):{_BAR_WIDTH}}] {done}/{total}"
        sys.stderr.write(f"\r{bar}" if done < total else f"\r{' ' * len(bar)}\r")
        sys.stderr.flush()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"it must be a whole number from 1 up, not {text}")
    return int(text)
