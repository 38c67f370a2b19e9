import re

import pytest

from driftgate.commands.issue import sync_issue
from driftgate.core.report import Gate
from driftgate_action.runner import publish
from tests.github.reports import fault, report

pytestmark = pytest.mark.slow


def test_5000_findings_fit_the_issue_and_the_summary_worst_first(github, tmp_path, monkeypatch):
    monkeypatch.setenv("RUNNER_TEMP", str(tmp_path))
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    drift = [fault("\u4e2d" * 100, f"docs/{number}.md") for number in range(4999)]
    everything = report(*drift, fault("worst", "last.md")._replace(level="defect"))
    sync_issue(everything, "acme/shop")
    publish(everything, Gate())
    summary = (tmp_path / "summary").read_text(encoding="utf-8")
    for text, limit in (github.repo.issues[0]["body"], 65536), (summary, 2**20):
        listed = re.findall(r"^- `(\S+\.md)", text, re.MULTILINE)
        assert (listed[0], len(text.encode()) <= limit) == ("last.md", True)
        assert f"{5000 - len(listed)} more findings left out for size" in text
