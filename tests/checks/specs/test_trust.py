"""What tests/trust/ asks of every command, asked of a LiveSpec project."""

import json
import sys

import pytest

from tests.checks.specs.livespec import FEATURE, PROJECT, spec
from tests.support import brief
from tests.trust.savings import SAVINGS, resave
from tests.trust.test_files_broken import BINARY, damage, obstacles
from tests.trust.test_untrusted_text import ODD, WORD, assert_inert


@pytest.fixture
def drifted(repo):
    faults = {
        FEATURE: spec("satisfies: [specs/foundation/absent.spec.md]\n"),
        "specs/odd/tax.spec.md": "# Tax\n",
        "registries/debt.md": "---\nstore: registry\ntype: debt\nschema_version: 2\nentries: [{id: DEBT-001}]\n---\n",
    }
    repo.commit({**PROJECT, **faults})
    return repo


def test_one_unreadable_spec_is_one_finding(drifted):
    clean = drifted.findings("specs")
    report = drifted.write({FEATURE: BINARY}).report("--select", "specs")
    assert obstacles(report) == [FEATURE]
    assert brief(f for f in report["findings"] if f["path"] != FEATURE) == brief(
        f for f in clean if f["path"] != FEATURE
    )


@pytest.mark.parametrize("way", ["truncated", "empty", "binary", "folder", "dangling"])
def test_the_audit_and_the_report_go_on_with_every_file_broken(drifted, way):
    for path in drifted.git("ls-files").split("\n"):
        damage(drifted, path, way)
    unread = obstacles(drifted.report("--select", "specs"))
    assert len(unread) == len(set(unread))
    run = drifted.driftgate("specs", "health")
    if way == "binary":  # no spec is left to score
        assert run.err.endswith(".spec.md: it is not a text file\n")
    else:
        assert run.out.startswith(("Spec Health Report: ", "Specs: N/A")), run.err


@pytest.mark.parametrize("way", SAVINGS)
def test_a_resaved_project_reads_alike(drifted, way):
    def outputs():
        return brief(drifted.findings("specs")), drifted.driftgate("specs", "validate")

    clean = outputs()
    assert {check for check, *_ in clean[0]} == {"specs.reference", "specs.format", "specs.layout", "specs.registry"}
    # In the first commit, since a source that changed later would be news.
    resave(drifted, way)
    drifted.git("reset", "--soft", "HEAD~")
    drifted.git("commit", "--quiet", "--amend", "--no-edit")
    assert outputs() == clean


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file names")
@pytest.mark.parametrize("command", ["specs", "specs validate", "specs health", "audit"])
@pytest.mark.parametrize("kind", ["text", "json", "markdown"])
def test_names_and_contents_stay_text(repo, command, kind):
    head = f"criticality: {json.dumps(ODD)}\nsatisfies: gone{WORD}.md"
    repo.commit({f"specs/features/{ODD}.spec.md": f"---\n{head}\n---\n# {ODD}\n[a](<gone{WORD}.md>)\n"})
    run = repo.driftgate(*command.split(), "--format", kind)
    assert "victim" in run.out, run.err
    assert_inert(run.out, kind)
    assert_inert(run.err)
