"""Ticks in the convergence issue, as GitHub reports them to a workflow."""

import re

from tests.support import ROOT

WORKFLOW = (ROOT / "examples/workflows/driftgate-ticks.yml").read_text().replace("OWNER/", "acme/")
WITH_TICKS = {".github/workflows/driftgate-ticks.yml": WORKFLOW.replace("@COMMIT", "@v1")}


def boxes(issue):
    """Whether each is ticked, by name."""
    return {name: mark == "x" for mark, name in re.findall(r"- \[(.)\] <!-- driftgate:tick (\S+)", issue["body"])}


def edit_event(issue, before, login):
    return {
        "action": "edited",
        "issue": {"number": issue["number"], "body": issue["body"]},
        "changes": {"body": {"from": before}},
        "sender": {"login": login},
        "repository": {"default_branch": "main"},
    }


def tick(issue, name, login):
    """Ticks the first box whose name starts so, and returns the event."""
    before = issue["body"]
    issue["body"] = before.replace(f"[ ] <!-- driftgate:tick {name}", f"[x] <!-- driftgate:tick {name}", 1)
    assert issue["body"] != before
    return edit_event(issue, before, login)
