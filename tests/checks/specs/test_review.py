import pytest

from tests.checks.specs.livespec import SMALL, result

ISSUES = ".livespec-audit/issues.md"
VERSIONED = {**SMALL, ".livespec-version": "5.8.0\n"}


def report(version, date):
    labels = f"**LiveSpec version:** {version}\n**Report generated:** {date} 09:15 UTC"
    return f"# Issues\n\n<!-- Provenance - do not remove -->\n{labels}\n<!-- End provenance -->\n"


def statuses(repo, *words, fails=False):
    return [entry["status"] for entry in result(repo, "review", *words, fails=fails)["data"]["reports"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (report("5.8.0", "2025-12-02"), "CURRENT"),
        (report("5.8.0", "2025-12-01"), "STALE (time)"),
        (report("5.1.0", "2026-03-01"), "STALE (version)"),
        (report("5.1.0", "2025-01-01"), "STALE (both)"),
        (report("5.8.0", "2026-02-31"), "UNKNOWN"),
        (report("5.8.0", "2027-01-01"), "UNKNOWN"),
        (report("5.1.0", "2025-01-01") + "\n## Audit Run - 2026-03-01\n**LiveSpec version:** 5.8.0 | x\n", "CURRENT"),
        ("# Sweep Report - 2025-01-01\n", "STALE (time)"),
        (b"\0", "UNKNOWN"),
    ],
)
def test_freshness(repo, text, expected):
    repo.commit({**VERSIONED, ISSUES: text})
    assert statuses(repo, fails="STALE" in expected) == [expected]


def test_committing_a_report_is_no_activity(repo, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2024-01-01T00:00:00Z")
    repo.commit(VERSIONED)
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    repo.commit({ISSUES: report("5.8.0", "2025-01-01")})
    assert statuses(repo) == ["CURRENT"]


def test_an_ignored_report_and_another_threshold(repo):
    repo.commit({**VERSIONED, ".gitignore": "var/", "var/audit-reports/a.md": report("5.8.0", "2026-02-01")})
    assert statuses(repo) == ["CURRENT"]
    assert statuses(repo, "--report-stale-days", "7", fails=True) == ["STALE (time)"]


def test_reads_a_health_report(repo):
    repo.commit(VERSIONED)
    repo.write({ISSUES: repo.driftgate("specs", "health", "--format", "markdown").out})
    assert result(repo, "review")["data"]["reports"] == [
        {"path": ISSUES, "version": "5.8.0", "age_days": 0, "status": "CURRENT"}
    ]


def test_no_report_is_not_a_pass(repo):
    repo.commit(VERSIONED)
    assert result(repo, "review")["verdict"] == "N/A"
