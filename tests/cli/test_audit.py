import json
import re

import pytest

from driftgate import __version__
from driftgate.cli.main import COMMANDS
from driftgate.reports import FORMATS
from tests.support import GitRepo, brief

DASH = "\u2014"


@pytest.fixture
def drifted(repo):
    repo.git("remote", "add", "origin", "https://example.com/acme/shop.git")
    repo.commit({".driftgate.yml": "select: [text.ascii, carried]\n", "a.md": f"one\ntwo {DASH}\n"})
    return repo


def test_the_json_report_has_the_documented_keys(drifted):
    report = drifted.report()
    assert report["stamp"] == {
        "time": "2026-03-02T09:15:00Z",
        "version": __version__,
        "repo": "acme/shop",
        "ref": "main",
        "commit": drifted.git("rev-parse", "HEAD"),
        "hub_commit": None,
    }
    assert (report["schema_version"], report["verdict"], report["complete"]) == (1, "operational", True)
    statuses = {check["id"]: check["status"] for check in report["checks"]}
    assert [statuses[check] for check in ("text.ascii", "text.eol", "carried.stale")] == ["fail", "off", "n/a"]
    [finding] = report["findings"]
    keys = "id check level confidence path line end_line column related subject message evidence remedy edits"
    assert set(finding) == {*keys.split(), "safe"}
    assert brief([finding], "path", "line", "column", "subject") == [("a.md", 2, 5, DASH)]


def test_a_findings_id_survives_moved_lines(drifted):
    before = drifted.report()["findings"][0]["id"]
    assert drifted.write({"a.md": f"\n\n\nreworded {DASH}\n"}).report()["findings"][0]["id"] == before


@pytest.mark.parametrize(
    ("words", "status"), [((), 1), (("--fail-on", "defect"), 0), (("--fail-on", "never"), 0), (("--ignore", "text"), 0)]
)
def test_exit_status_on_drift(drifted, words, status):
    run = drifted.driftgate("audit", *words)
    assert (run.status, "text.ascii" in run.out) == (status, "--ignore" not in words)


def test_a_defect_makes_the_verdict_not_operational(repo, hub):
    hub.commit({"spec/files.json": {"baseline": [{"path": "LICENSE"}]}})
    assert repo.report("--hub", hub)["verdict"] == "not-operational"
    assert repo.driftgate("audit", "--hub", hub, "--fail-on", "defect").status == 1


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_says_when_the_audit_is_incomplete(repo, name):
    repo.write({"a.md": b"\xff\xfe\x00"})
    run = repo.driftgate("audit", "--select", "text.ascii", "--format", name)
    assert run.status == 0
    assert "incomplete" in run.out.lower() or '"complete": false' in run.out
    assert repo.driftgate("audit", "--select", "text.ascii", "--require-complete").status == 1


def test_a_commit_is_read_without_a_checkout_also_from_a_bare_clone(drifted, tmp_path):
    expected = drifted.report()["findings"]
    bare = drifted.clone(tmp_path / "bare.git", "--bare")
    drifted.commit({"a.md": "mended\n"})
    assert drifted.report("--branch", "HEAD~1")["findings"] == bare.report()["findings"] == expected
    assert drifted.git("status", "--porcelain") == ""


def test_since_shows_only_what_is_new_on_this_branch(drifted):
    drifted.git("switch", "--quiet", "--create", "topic")
    drifted.git("mv", "a.md", "moved.md")
    drifted.commit({"b.md": DASH})
    drifted.git("switch", "--quiet", "main")
    drifted.commit({"a.md": "mended on main since\n"})
    assert brief(drifted.report("--branch", "topic", "--since", "main")["findings"], "path") == [("b.md",)]


@pytest.mark.parametrize("flag", ["--branch", "--since"])
@pytest.mark.parametrize("ref", ["nope", "--output=x"])
def test_a_ref_that_does_not_resolve_is_one_error_that_names_it(drifted, flag, ref):
    message = f"driftgate: error: the ref {ref} does not resolve to a commit in this repository\n"
    assert drifted.driftgate("audit", f"{flag}={ref}") == (2, "", message)


def test_a_plain_folder_is_audited(tmp_path):
    folder = GitRepo(tmp_path / "plain", init=False).write({"docs/a.md": DASH})
    assert brief(folder.findings("text.ascii"), "path") == [("docs/a.md",)]


def test_output_goes_to_a_file(drifted, tmp_path):
    run = drifted.driftgate("audit", "--format", "json", "--output", tmp_path / "new" / "report.json")
    assert (run.status, run.out) == (1, "")
    assert json.loads((tmp_path / "new" / "report.json").read_text()) == drifted.report()


@pytest.mark.parametrize(
    ("words", "message"),
    [(["nowhere"], "nowhere: no such folder"), (["--select", "txet"], "no check or group is named txet")],
)
def test_bad_arguments(repo, words, message):
    run = repo.driftgate("audit", *words)
    assert run.status == 2
    assert message in run.err


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(repo, command):
    assert f"example: driftgate {command}" in repo.driftgate(command, "--help").out


def test_the_caret_covers_an_import_and_its_target(repo):
    repo.write({"CLAUDE.md": "See @docs/gone.md now.\n"})
    assert repo.driftgate("audit").out.splitlines()[1:4] == [
        "    | See @docs/gone.md now.",
        "    |     ^^^^^^^^^^^^^",
        "    why: it is neither in the repository nor ignored by git",
    ]


def test_a_hub_with_no_manifest_gets_a_warning(repo, hub):
    hub.commit({"README.md": "Not a hub.\n"})
    warning = f"driftgate: warning: the hub {hub} has no manifest, such as spec/files.json, so it asks for nothing\n"
    assert repo.driftgate("audit", "--hub", hub).err == warning
    hub.commit({"repo-config/settings.json": {"has_wiki": False}})
    assert repo.driftgate("audit", "--hub", hub).err == ""


@pytest.mark.parametrize("origin", ["/srv/shop/.", "/srv/shop/.git/", "../shop.git", "C:\\work\\shop"])
def test_a_local_origin_names_the_repository_by_its_folder(repo, origin):
    repo.git("remote", "add", "origin", origin)
    assert repo.report()["stamp"]["repo"] == "shop"


@pytest.mark.parametrize("flag", ["--branch", "--since"])
def test_an_empty_ref_is_refused(repo, flag):
    run = repo.driftgate("audit", flag, "")
    assert (run.status, run.err.splitlines()[-1]) == (
        2,
        f"driftgate audit: error: argument {flag}: name a branch, tag or commit",
    )


def test_no_baseline_is_offered_for_a_finding_that_grew(repo):
    repo.commit({".codex/config.toml": "project_doc_max_bytes = 8\n", "AGENTS.md": "Indent with tabs.\n"})
    repo.write({"AGENTS.md": "Indent with tabs.\nNever log a card number.\n"})
    grown = repo.driftgate("audit", "--since", "HEAD").out
    assert ("per-file-ignores" in grown, "driftgate baseline" in grown) == (True, False)
    assert "driftgate baseline" in repo.driftgate("audit").out


def test_the_baseline_command_that_an_audit_names_accepts_what_it_found(repo):
    repo.commit({"notes.md": "One \u2014 two.\n"})
    words = "audit", "--extend-select", "text.ascii"
    named = re.search(r"`driftgate (baseline.*?)` accepts", repo.driftgate(*words).out)
    assert repo.driftgate(*named[1].split()).status == 0
    assert repo.driftgate(*words).status == 0
