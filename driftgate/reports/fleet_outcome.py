"""How a sweep ends: its exit status, and the sentences that say the same."""

from driftgate.core.report import FailOn, Gate
from driftgate.reports.fleet import Sweep
from driftgate.reports.lines import plural
from driftgate.reports.output import EXIT_ERROR, EXIT_FINDINGS


def exit_status(sweep: Sweep, gate: Gate) -> int:
    if sweep.totals["pulls_failed"] or (sweep.totals["failed"] and sweep.saw_nothing):
        return EXIT_ERROR
    fails = _failing_problems(sweep, gate.fail_on) or (gate.require_complete and not sweep.complete)
    return EXIT_FINDINGS if fails else 0


def last_line(sweep: Sweep, gate: Gate) -> str:
    """Where the counts alone would suggest another exit status, it says why."""
    sentences = [headline(sweep), shortfalls(sweep)]
    status = exit_status(sweep, gate)
    if status == EXIT_ERROR and not sweep.saw_nothing:
        sentences.append("That fails the run.")
    elif status == EXIT_FINDINGS and not _failing_problems(sweep, gate.fail_on):
        sentences.append("The run fails because of `--require-complete`.")
    elif status == 0 and _failing_problems(sweep, "drift"):
        sentences.append(f"The run passes because of `--fail-on {gate.fail_on}`.")
    return " ".join(filter(None, sentences))


def headline(sweep: Sweep) -> str:
    """`41 problems in 6 of 7 repositories.`"""
    totals = sweep.totals
    audited, problems = totals["audited"], totals["defect"] + totals["drift"]
    if problems:
        share = f"{totals['with_problems']} of " * (audited > 1)
        found = f"{plural(problems, 'problem')} in {share}{repositories(audited)}"
    elif audited:
        found = f"No problems{'' if sweep.complete else ' were found'} in {repositories(audited)}"
    else:
        found = "Nothing was audited"
    faults = len(sweep.registry.get("problems", ()))
    return f"{found}, and {plural(faults, 'problem')} in the registry." if faults else f"{found}."


def shortfalls(sweep: Sweep) -> str:
    """What makes the sweep incomplete, in one sentence. Empty if nothing does."""
    totals = sweep.totals
    more = f"{totals['failed']} more" if totals["audited"] else repositories(totals["failed"])
    clauses = {
        f"{repositories(totals['incomplete'])} could not be fully checked": totals["incomplete"],
        f"{more} could not be audited": totals["failed"],
        "the registry could not be fully compared with GitHub": sweep.registry.get("status") == "unverified",
        f"{plural(totals['issues_failed'], 'issue')} could not be written": totals["issues_failed"],
        f"{plural(totals['pulls_failed'], 'pull request')} could not be written": totals["pulls_failed"],
    }
    text = ", and ".join(clause for clause, applies in clauses.items() if applies)
    return text and f"{text[0].upper()}{text[1:]}."


def repositories(count: int) -> str:
    return f"{count} {'repository' if count == 1 else 'repositories'}"


def _failing_problems(sweep: Sweep, fail_on: FailOn) -> int:
    defects = sweep.totals["defect"]
    drift = sweep.totals["drift"] + len(sweep.registry.get("problems", ()))
    return {"defect": defects, "drift": defects + drift, "never": 0}[fail_on]
