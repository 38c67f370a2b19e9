"""`driftgate fleet`."""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Iterator

from platformdirs import user_cache_dir

from driftgate.cli.audit import gate_of
from driftgate.cli.init import add_release_arguments
from driftgate.commands.fleet import merged, parse_shard, run_sweep, write_reports
from driftgate.commands.fleet_dashboard import keep_dashboard
from driftgate.commands.fleet_member import SweepPlan
from driftgate.commands.init.release import find_release
from driftgate.commands.rollout import Rollout
from driftgate.core.check import selector_fault
from driftgate.core.errors import DriftgateError
from driftgate.core.report import Gate
from driftgate.engine.arguments import (
    add_approval_argument,
    add_failure_arguments,
    add_selection_arguments,
    ref_argument,
    selection_of,
)
from driftgate.engine.policy import Options
from driftgate.repo.remote import token_in
from driftgate.reports import fleet_text
from driftgate.reports.fleet import FORMATS, Sweep, render
from driftgate.reports.fleet_outcome import exit_status
from driftgate.reports.output import warn, write_report

EXAMPLE = "driftgate fleet --hub . --live --format html --output fleet.html"

_ISSUES_WITH_BRANCH = "an issue speaks for the ground-truth branch, so `--issues` cannot go with `--branch`"
_BAR_WIDTH = 30
_MAX_JOBS = 8  # by default; more would mostly meet GitHub's limits on concurrent requests


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--hub", metavar="PATH|URL", help="the standards repository (default: this folder)")
    add("--hub-ref", metavar="REF", help="the hub's branch, tag or commit (default: its tip)")
    add("--checkouts", metavar="DIR", help="read clones named as in the registry, and fetch nothing")
    add("--cache", metavar="DIR", help="keep the clones here (default: the user's cache folder)")
    add("--branch", metavar="REF", type=ref_argument, help="audit this branch in every repository")
    add("--live", action="store_true", help="also compare settings, rulesets, secrets and the registry with GitHub")
    add("--issues", action="store_true", help="keep each repository's convergence issue, and the hub's dashboard")
    add("--converge", action="store_true", help="open a pull request in each repository that is behind the hub")
    add("--dry-run", action="store_true", help="with --converge: print the changes, and write nothing to GitHub")
    add_approval_argument(parser)
    add_selection_arguments(parser)
    add("--jobs", metavar="N", type=_positive, help="audits at a time (default: one a core, up to 8)")
    add("--shard", metavar="I/N", help="sweep only the I-th of N parts of the fleet")
    add("--merge", metavar="FILE", nargs="+", help="join the JSON of every shard, and audit nothing")
    add("--reports", metavar="DIR", default="reports", help="write REPO/audit.md here (default: reports)")
    add("--no-reports", action="store_const", const=None, dest="reports", help="write no such files")
    add("--format", choices=FORMATS, help="default: text, or json for a shard")
    add("--output", metavar="FILE", help="write the sweep's report here")
    add_failure_arguments(parser)
    add_release_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    gate = gate_of(arguments)
    with tempfile.TemporaryDirectory(prefix="driftgate-fleet-") as folder:
        sweep = swept(arguments, folder, diffs=_format_of(arguments) in ("json", "html"))
        if warning := dashboard_warning(sweep):
            warn(warning)
        write_report(arguments.output, rendered(sweep, arguments, gate))
    return exit_status(sweep, gate)


def rendered(sweep: Sweep, arguments: argparse.Namespace, gate: Gate) -> Iterator[str]:
    format_name = _format_of(arguments)
    return fleet_text.render(sweep, gate) if format_name == "text" else render(sweep, format_name)


def dashboard_warning(sweep: Sweep) -> str | None:
    error = (sweep.dashboard or {}).get("error")
    return f"the dashboard was not written: {error}" if error else None


def _format_of(arguments: argparse.Namespace) -> str:
    return arguments.format or ("json" if arguments.shard else "text")


def swept(arguments: argparse.Namespace, folder: str, *, diffs: bool, hub_store: str | None = None) -> Sweep:
    """Sweeps or merges, and writes the members' reports and the hub's dashboard."""
    if arguments.merge:
        sweep = _merged(arguments, folder)
    else:
        if arguments.issues and arguments.branch:
            raise DriftgateError(_ISSUES_WITH_BRANCH)
        options = Options(hub=arguments.hub, hub_ref=arguments.hub_ref, branch=arguments.branch, live=arguments.live)
        options = options._replace(selection=selection_of(arguments))
        cache = arguments.cache or os.path.join(user_cache_dir("driftgate", appauthor=False, opinion=False), "clones")
        plan = SweepPlan(options, arguments.checkouts, cache, arguments.issues, diffs, _rollout(arguments))
        shard = parse_shard(arguments.shard) if arguments.shard is not None else None
        jobs = arguments.jobs or min(os.cpu_count() or 1, _MAX_JOBS)
        sweep = run_sweep(plan, shard, jobs, folder, _show_progress, hub_store)
    if arguments.reports:
        write_reports(sweep, arguments.reports)
    if arguments.issues and sweep.shard is None:
        sweep.dashboard = keep_dashboard(sweep)
    return sweep


def _merged(arguments: argparse.Namespace, folder: str) -> Sweep:
    if arguments.shard or arguments.converge:
        raise DriftgateError("`--merge` audits nothing, so `--shard` and `--converge` belong to the runs before it")
    if arguments.issues and not token_in("GITHUB_TOKEN"):
        raise DriftgateError("`--issues` needs a token in GITHUB_TOKEN")
    sweep = merged(arguments.merge, folder)
    if arguments.issues and "--branch" in sweep.stamp.get("options", ()):
        raise DriftgateError(f"{_ISSUES_WITH_BRANCH}, which these shards were swept with")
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


def _show_progress(done: int, total: int) -> None:
    if sys.stderr.isatty() and total:
        bar = f"[{'#' * (_BAR_WIDTH * done // total):{_BAR_WIDTH}}] {done}/{total}"
        sys.stderr.write(f"\r{bar}" if done < total else f"\r{' ' * len(bar)}\r")
        sys.stderr.flush()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"it must be a whole number from 1 up, not {text}")
    return int(text)
