"""Sweeps to show as a page."""

from driftgate.core.finding import Decision, Place, found, with_ids
from driftgate.core.report import Outcome, Report, Stamp, Suppressed, settle
from driftgate.reports.dimensions import dimensions
from driftgate.reports.fleet import Sweep
from driftgate.reports.json import as_data

TIME = "2026-03-02T09:15:00Z"
CHECKS = [
    Outcome("carried.stale", "pass"),
    Outcome("refs.path", "pass"),
    Outcome("versions.python", "n/a", "nothing states a version"),
    Outcome("python.paths", "pass", decision=Decision("Paths exist", "python", covered_by=("refs.path",))),
    Outcome("python.lock", "pass", decision=Decision("The lock is committed", "python")),
    Outcome("docs.tone", "manual", decision=Decision("The tone is plain", "docs", manual=True)),
]


def miss(check, path, level="drift", message="it is behind", **more):
    return found(check, Place(path, 3), "", message, level=level, **{"remedy": "mend it", **more})


def entry(name, *findings, checks=CHECKS, suppressed=(), diff="", **more):
    stamp = Stamp(TIME, "0.1.0", f"acme/{name}", "main", "1a2b3c4d" * 5, None)
    report = Report(stamp, settle(checks, findings), with_ids(findings), list(suppressed))
    data = as_data(report)
    for finding in data["findings"]:
        finding["diff"] = diff
    rows = [row._asdict() for row in dimensions(report)]
    return {"name": name, "status": "audited", "dimensions": rows, "report": data, **more}


def sweep_of(folder, *entries, hub="acme/standards"):
    sweep = Sweep(str(folder), {"time": TIME, "version": "0.1.0", "hub": hub, "hub_commit": None})
    for member in entries:
        sweep.add(member)
    return sweep


def fleet(folder):
    shared = miss("carried.stale", "STYLE.md")
    gone = miss("refs.path", "README.md", "defect", "run.sh is gone", evidence="removed in 1a2b3c4")
    silenced = Suppressed(miss("refs.path", "OLD.md"), "inline", "kept for history")
    sweep = sweep_of(
        folder,
        entry("api", shared, miss("refs.path", "GUESS.md", "defect", confidence="low")),
        entry("blog", shared, suppressed=[silenced], switched_off=["refs.link"], excluded=["vendor/"]),
        entry("shop", gone, shared, diff="@@ -3,1 +3,1 @@\n-old\n+new"),
        {"name": "vault", "status": "failed", "error": "the repository is empty"},
    )
    problem = {"name": "stray", "message": "the registry lacks this repository", "remedy": "add it"}
    sweep.registry = {"status": "fail", "reason": "", "problems": [problem]}
    sweep.skipped = [{"name": "attic", "status": "archived"}]
    return sweep
