"""All that release 0.1.0 offered of `driftgate specs` still exists.

In released.json, `project` is invented, and the rest is what commit c9cc009 answered or wrote for it.
Scripts and baselines depend on these, so NEVER regenerate it. A later release may only add.
"""

import json
from pathlib import Path

import pytest

from tests.release.interface import assert_takes, keys

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())


@pytest.fixture
def project(repo):
    for files in RELEASED["project"]:
        repo.commit(files)
    return repo


def test_flags_and_choices(repo):
    assert_takes(repo, "specs", RELEASED["flags"])


def test_modes_with_their_exit_statuses_and_json_keys(project):
    for line, released in RELEASED["modes"].items():
        run = project.driftgate("specs", *line.split(), "--format", "json")
        lost = {*RELEASED["keys"], *released["keys"]} - keys(json.loads(run.out))
        assert (run.status, lost) == (released["exit"], set()), line
    run = project.driftgate("specs", "no-such-mode")
    assert (run.status, "no mode or folder is named no-such-mode" in run.err) == (2, True)


def test_check_ids_and_a_baseline_of_their_findings(project):
    project.write({".driftgate-baseline.json": RELEASED["baseline"]})
    report = project.report("--select", ",".join(["specs", *RELEASED["checks"]]))
    assert set(RELEASED["checks"]) - {check["id"] for check in report["checks"]} == set()
    assert set(RELEASED["silenced"]) - {finding["id"] for finding in report["suppressed"]} == set()
