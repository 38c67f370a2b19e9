"""`driftgate baseline`."""

import argparse

from driftgate.core.check import check_of
from driftgate.core.config import BASELINE_PATH
from driftgate.core.errors import DriftgateError, Unreadable
from driftgate.core.report import Report
from driftgate.engine.arguments import add_audit_arguments, audit_options
from driftgate.engine.audit import opened_audit
from driftgate.engine.judge import judge
from driftgate.engine.policy import Options
from driftgate.engine.silence import as_baseline, can_be_baselined, dump_baseline, read_baseline
from driftgate.inputs import Repo
from driftgate.project.hooked import hooked_checks
from driftgate.reports.output import replace_file, warn

EXAMPLE = "driftgate baseline --extend-select text.ascii,text.spelling"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_audit_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    write_baseline(audit_options(arguments))
    return 0


def fails_on_all_files(options: Options) -> bool:
    """Whether the hooks would fail on the files as they stand."""
    with opened_audit(options) as (_, repo, report):
        findings = _with_hooked_checks(report, repo).findings
        return any(finding.blocking and check_of(finding.check).runs_in_hooks for finding in findings)


def write_baseline(options: Options) -> None:
    with opened_audit(options) as (subject, repo, report):
        if subject.is_commit:
            raise DriftgateError(f"{BASELINE_PATH} is written from a working tree, not from `--branch` or a bare clone")
        earlier = read_baseline(repo.tree)
        if not options.narrowed:
            report = _with_hooked_checks(report, repo)
        is_ignored = BASELINE_PATH not in repo.tree.entries and repo.gitignore.ignores(BASELINE_PATH)
    today = [finding for finding in report.only_introduced().findings if can_be_baselined(finding)]
    today += [entry.finding for entry in report.suppressed if entry.by == "baseline"]
    # What this run did not look at, or could not see, has not been shown to be fixed.
    unseen = {check.id for check in report.checks if check.status == "off" or (check.reason and check.status != "n/a")}
    known = {check.id for check in report.checks}
    baseline = as_baseline(today)
    seen = {fingerprint for fingerprint, _ in baseline}
    seen |= {(finding.check, finding.baselined_at, finding.subject) for finding in today}  # entries that have moved
    baseline += [
        (key, anchor) for key, anchor in earlier if key not in seen and (key[0] in unseen or key[0] not in known)
    ]
    replace_file(subject.location.root, BASELINE_PATH, dump_baseline(baseline))
    if not report.complete:
        warn("some checks could not be verified, and nothing is accepted for them; `driftgate audit` lists them")
    if is_ignored:
        warn(f"git ignores {BASELINE_PATH}, so it accepts nothing until you run `git add --force {BASELINE_PATH}`")
    print(f"Wrote {BASELINE_PATH}: {len(baseline)} accepted (before: {len(earlier)}).")


def _with_hooked_checks(report: Report, repo: Repo) -> Report:
    """A hook id switches its check on, though audits leave it off. The baseline has to quiet that hook too."""
    off = {check.id for check in report.checks if check.status == "off"}
    extra = [check_id for check_id in _hooked_checks(repo) if check_id in off]
    more = judge(repo, extra)
    return report._replace(
        checks=[new if new.id in extra else old for old, new in zip(report.checks, more.checks, strict=True)],
        findings=report.findings + more.findings,
        suppressed=report.suppressed + more.suppressed,
    )


def _hooked_checks(repo: Repo) -> list[str]:
    try:
        return hooked_checks(repo)
    except Unreadable as error:
        warn(f"{error}; the checks that its hooks switch on are left out")
        return []
