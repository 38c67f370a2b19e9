"""Workflow runs."""

from tests.fake_github import shapes
from tests.fake_github.routing import route


def add_run(repo, name, commit, conclusion, event="push"):
    """A conclusion of None makes a run that is still going."""
    status = "completed" if conclusion else "in_progress"
    run = {"name": name, "head_sha": commit, "status": status, "conclusion": conclusion, "event": event}
    repo.data.setdefault("runs", []).insert(0, run)
    return run


@route("GET", "/repos/{repo}/actions/runs", shapes.run)
def workflow_runs(request):
    request.require("actions")
    commit = request.query.get("head_sha")
    runs = [run for run in request.repo.data.get("runs", []) if commit in (None, run["head_sha"])]
    return request.paged(runs, "workflow_runs")
