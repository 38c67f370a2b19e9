import base64
import hashlib
import json

import pytest

DASH = "A \u2014 dash.\n"
CONSTITUTION = ".specify/memory/constitution.md"
RULES = "# Guide\n\n## Style\n\n- Keep lines short,\n  and wrap them.\n- Name things well.\n"


def disk(repo):
    files = (path for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(repo.path).as_posix(): path.read_bytes() for path in files}


@pytest.fixture
def apply(repo, tmp_path):
    def run(report, *words):
        (tmp_path / "report").write_text(report if isinstance(report, str) else json.dumps(report))
        return repo.driftgate("fix", "--write", "--fail-on", "never", "--report", tmp_path / "report", *words)

    return run


def memorylint(repo, *findings):
    hashes = [{"path": path, "sha256": hashlib.sha256(data).hexdigest()} for path, data in disk(repo).items()]
    usual = {"drift_type": "reality", "severity": "warning", "confidence": "high", "suggested_action": "rewrite"}
    rows = [{"id": f"ML-{n:03}", "source": "AGENTS.md:5", **usual, **row} for n, row in enumerate(findings, 1)]
    return {"schema_version": "1.0", "source_metadata": hashes, "findings": rows}


def edit(line, **more):
    return {"path": "AGENTS.md", "action": "delete", "start_line": line, "end_line": line, **more}


def move(line, to):
    where = {"source": f"AGENTS.md:{line}", "recommended_destination": to}
    return {"drift_type": "boundary", "suggested_action": "move", "edits": [edit(line)], **where}


def test_a_saved_report_is_applied_without_the_hub(repo, hub, apply):
    carried = {"lint.toml": b"strict = true\n", "logo.bin": b"\xff\x00\xfe"}
    hub.commit({**carried, "spec/files.json": {"baseline": [{"path": p, "fidelity": "verbatim"} for p in carried]}})
    repo.commit({"a.md": DASH})
    report = repo.report("--hub", hub, "--select", "carried.missing,text.ascii")
    assert report["source_metadata"] == [
        {"path": "a.md", "sha256": hashlib.sha256(DASH.encode()).hexdigest()},
        {"path": "lint.toml", "sha256": None},
        {"path": "logo.bin", "sha256": None},
    ]
    edits = {edit["path"]: edit for finding in report["findings"] if finding["safe"] for edit in finding["edits"]}
    assert list(edits["a.md"]) == ["path", "action", "start_line", "end_line", "replacement", "reason"]
    assert edits["lint.toml"]["content"] == "strict = true\n"
    assert base64.b64decode(edits["logo.bin"]["content_base64"]) == carried["logo.bin"]

    repo.write({"lint.toml": "mine\n"})
    assert "lint.toml: it has been created since" in apply(report).err
    repo.write({"lint.toml": None})
    assert apply(report).status == 0
    assert disk(repo) == {**carried, "a.md": b"A - dash.\n"}
    again = apply(report)
    assert (again.status, "a.md: it has changed since" in again.err) == (2, True)


def test_a_report_from_one_checkout_holds_in_another_with_crlf(repo, apply):
    repo.commit({"a.md": DASH, ".gitattributes": "* text=auto\n"})
    report = repo.report("--select", "text.ascii")
    repo.write({"a.md": DASH.replace("\n", "\r\n").encode()})
    assert apply(report).status == 0
    assert disk(repo)["a.md"] == b"A - dash.\r\n"


def test_a_memory_file_stays_out_of_the_saved_edits(repo, hub):
    hub.commit(
        {"docs/a.md": "A\n", "spec/files.json": {"trees": [{"source": "docs", "target": "docs", "prune": True}]}}
    )
    repo.commit({"docs/a.md": "A\n", "docs/b.md": "B\n", "MEMORY.md": "hunter2 \u2014 [b](docs/b.md)\n"})
    report = repo.report("--hub", hub, "--select", "carried.extra,text.ascii")
    edited = [(f["check"], [edit["path"] for edit in f["edits"]]) for f in report["findings"]]
    assert edited == [("text.ascii", []), ("carried.extra", ["docs/b.md"])]
    assert "hunter2" not in json.dumps(report)


def test_the_markdown_report_that_driftgate_writes_is_read_back(repo, apply):
    repo.commit({"AGENTS.md": "- Start at `src/app.py`.\n", "src/app.py": "print('the app')\n"})
    repo.git("mv", "src/app.py", "src/main.py")
    repo.commit()
    assert apply(repo.driftgate("audit", "--format", "memorylint").out).status == 0
    assert repo.read("AGENTS.md") == "- Start at `src/main.py`.\n"


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (edit(1, path=CONSTITUTION), f"{CONSTITUTION}: an edit targets the constitution"),
        (edit(1, path="law.md"), "law.md: an edit targets the constitution"),
        (edit(1, path="../other.md"), "../other.md: it is outside the repository"),
        (edit(1, path=".git/config"), ".git/config: it is outside the repository, or inside .git"),
        (edit(1, path="late.md"), "late.md: the report edits it, and has no hash"),
        (edit(7, replacement="- One."), "`findings.edits.replacement` must be a list"),
        (edit(7, replacement=["a\nb"]), "AGENTS.md: an edit's `replacement` must be a list of lines"),
        (edit(70), "AGENTS.md: an edit names lines 70 to 70"),
        (edit(7, action="remove"), "must be one of replace, delete"),
    ],
)
def test_one_bad_edit_refuses_the_whole_report(repo, apply, bad, cause):
    repo.link("law.md", CONSTITUTION).commit({"AGENTS.md": RULES, CONSTITUTION: "# Law\n"})
    report = memorylint(repo, {"edits": [edit(5)]}, {"edits": [bad]})
    before = disk(repo.write({"late.md": "Late.\n"}))
    run = apply(report)
    assert (run.status, disk(repo)) == (2, before)
    assert cause in run.err


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ({"schema_version": 2}, "upgrade driftgate"),
        ({"schema_version": "2.0"}, "upgrade driftgate"),
        ({"schema_version": 1}, "needs `findings`"),
        ({}, "no `schema_version`"),
        ("", "neither JSON nor Markdown"),
        ('{"schema_version": 1,', "not valid JSON"),
    ],
)
def test_a_file_that_is_no_report_is_named(repo, apply, tmp_path, report, cause):
    run = apply(report)
    assert run.status == 2
    assert str(tmp_path / "report") in run.err and cause in run.err


@pytest.mark.parametrize(
    ("fields", "safe"),
    [
        ({}, True),
        ({"category": "domain"}, True),
        ({"category": "domain", "suggested_action": "delete"}, False),
        ({"severity": "critical"}, False),
        ({"confidence": "medium"}, False),
        ({"suggested_action": "merge"}, False),
    ],
)
def test_what_is_safe_in_memorylint_and_a_wrapped_bullet_goes_whole(repo, apply, fields, safe):
    repo.commit({"AGENTS.md": RULES})
    report = memorylint(repo, {"edits": [edit(5)], **fields})
    apply(report)
    if not safe:
        assert repo.read("AGENTS.md") == RULES
        apply(report, "--approve", "ML-001")
    assert repo.read("AGENTS.md") == "# Guide\n\n## Style\n\n- Name things well.\n"


@pytest.mark.parametrize(
    ("source", "deletion", "reason"),
    [
        ("AGENTS.md:1 + CLAUDE.md:1", edit(1, path="CLAUDE.md"), "one file, through a symlink"),
        ("AGENTS.md:1 + AGENTS.md:3", edit(1, end_line=3, replacement=["- One."]), "a rule that is no duplicate"),
        ("AGENTS.md:1 + AGENTS.md:6", edit(6), "an example in a code block"),
    ],
)
def test_a_merge_that_would_lose_text_is_left_to_a_person(repo, apply, source, deletion, reason):
    repo.link("CLAUDE.md", "AGENTS.md").commit({"AGENTS.md": "- One.\n- Two.\n- One.\n\n```\n- One.\n```\n"})
    before = disk(repo)
    report = memorylint(repo, {"drift_type": "redundancy", "source": source, "edits": [deletion]})
    assert reason in apply(report, "--approve", "ML-001").out
    assert disk(repo) == before


MOVED = "- Keep lines short,\n  and wrap them.\n- Name things well.\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, f"## Style\n\n{MOVED}"),
        ("", f"## Style\n\n{MOVED}"),
        ("# Notes", f"# Notes\n\n## Style\n\n{MOVED}".rstrip()),
        ("## Style\n\n- Old.\n\n## End\n", f"## Style\n\n- Old.\n{MOVED}\n## End\n"),
        ("## style\r\n\r\nWords.\r\n", f"## style\n\nWords.\n\n{MOVED}".replace("\n", "\r\n")),
    ],
)
def test_approved_moves_write_whole_rules_at_their_destination(repo, apply, before, after):
    repo.commit({"AGENTS.md": RULES + "- Stay.\n"} | ({} if before is None else {"docs/style.md": before.encode()}))
    report, untouched = memorylint(repo, *(move(line, "docs/style.md") for line in (5, 7, 8))), disk(repo)
    apply(report)
    assert disk(repo) == untouched
    apply(report, "--approve", "ML-001,ML-002")
    assert disk(repo) == {"AGENTS.md": b"# Guide\n\n## Style\n\n- Stay.\n", "docs/style.md": after.encode()}


def test_a_move_to_the_constitution_is_only_listed(repo, apply):
    rule = "## Architecture\n\n- The domain layer must never depend on the database layer.\n"
    repo.commit({"AGENTS.md": rule, CONSTITUTION: "# Law\n"})
    before = disk(repo)
    [own] = repo.findings("rules.boundary")
    assert (own["destination"]["path"], own["edits"]) == (CONSTITUTION, [])
    for run in (
        apply(memorylint(repo, move(3, CONSTITUTION)), "--approve", "ML-001"),
        apply(repo.report("--select", "rules.boundary"), "--approve", own["id"]),
        repo.driftgate("fix", "--write", "--select", "rules.boundary", "--approve", own["id"]),
    ):
        assert "only a person may change the constitution" in run.out
    assert disk(repo) == before
