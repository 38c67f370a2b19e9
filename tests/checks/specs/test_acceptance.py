import pytest

from tests.checks.specs.livespec import SMALL, items, registry, result, spec

OTHER = "specs/features/export.spec.md"
LIMITS = spec("type: constraints\n", criteria="- Fast")


def issues(severity):
    entries = f"\n  - id: ISSUE-1\n    summary: Totals are off\n    severity: {severity}\n    status: open"
    return {"registries/issues.md": registry("issues", entries, "## ISSUE-1: Totals\n")}


@pytest.mark.parametrize(
    ("files", "words", "decision"),
    [
        ({}, (), "GO"),
        (issues("low"), (), "GO"),
        ({OTHER: spec(criteria="- Works")}, ("--passed", OTHER), "GO"),
        ({OTHER: spec(criticality="IMPORTANT", criteria="- Works")}, (), "GO WITH WARNINGS"),
        ({OTHER: spec(extra="extends: gone.md\n")}, (), "GO WITH WARNINGS"),
        ({OTHER: spec(criteria="- Works"), "src/export.py": ""}, (), "NO-GO"),
        ({OTHER: spec(criteria="- [x] Works\n- [ ] Is fast")}, (), "NO-GO"),
        ({OTHER: spec(criticality="CRITCAL", criteria="")}, (), "NO-GO"),
        ({OTHER: spec(extra="requires_validation: true\n")}, ("--passed", OTHER), "NO-GO"),
        ({OTHER: spec()}, ("--failed", OTHER), "NO-GO"),
        ({OTHER: b"\0"}, (), "NO-GO"),
        ({"specs/foundation/constraints.spec.md": LIMITS}, (), "NO-GO"),
        (issues("high"), (), "NO-GO"),
    ],
)
def test_decision(repo, files, words, decision):
    repo.commit({**SMALL, **files})
    assert result(repo, "acceptance", *words, fails=decision == "NO-GO")["verdict"] == decision


def test_only_given_names_sign(repo):
    repo.commit(SMALL)
    assert items(result(repo, "acceptance"), "Sign-off") == [(None, "Not signed")]
    signed = result(
        repo, "acceptance", "--sign-off", "QA lead", "--failed", "specs/features/billing.spec.md", fails=True
    )
    assert items(signed, "Sign-off") == [(None, "QA lead: agrees to NO-GO")]


def test_a_misspelled_spec_is_refused(repo):
    repo.commit(SMALL)
    run = repo.driftgate("specs", "acceptance", "--failed", "specs/features/biling.spec.md")
    assert run.status == 2
    assert "did you mean specs/features/billing.spec.md?" in run.err
