import json

URL = "https://github.example/acme/shop/issues/1"
FAULTY = {"a.py": "role = 'ad\u202emin'\n"}


def test_files_then_rests_then_closes(repo, github):
    repo.commit(FAULTY)
    assert repo.driftgate("issue") == (1, f"created {URL}: 1 finding to fix\n", "")
    repo.commit({"a.py": "\n\n" + FAULTY["a.py"]})
    assert repo.driftgate("issue", "--fail-on", "never") == (0, f"left {URL} as it is: 1 finding to fix\n", "")
    repo.commit({"a.py": "role = 'admin'\n"})
    assert repo.driftgate("issue") == (0, f"closed {URL}: 0 findings to fix\n", "")
    assert [method for method, _ in github.writes] == ["POST", "PATCH"]


def test_narrowing_closes_nothing_and_silencing_does(repo, github):
    repo.commit(FAULTY)
    repo.driftgate("issue")
    for words in ("--ignore", "text"), ("--select", "imports"), ("--since", "HEAD"):
        run = repo.driftgate("issue", *words)
        assert (run.status, github.repo.issues[0]["state"], len(github.writes)) == (0, "open", 1)
    repo.driftgate("baseline")
    assert repo.driftgate("issue").out == f"closed {URL}: 0 findings to fix\n"


def test_a_hub_that_was_not_read_fixes_nothing(repo, hub, github):
    hub.commit({"spec/files.json": {"baseline": [{"path": "LICENSE", "fidelity": "verbatim"}]}, "LICENSE": "MIT\n"})
    repo.commit({"LICENSE": "other\n"})
    assert repo.driftgate("issue", "--hub", hub).out == f"created {URL}: 1 finding to fix\n"
    assert repo.driftgate("issue").out == f"left {URL} as it is: 1 finding to fix, 1 of them not rechecked\n"
    repo.commit({"LICENSE": "MIT\n"})
    assert repo.driftgate("issue", "--hub", hub).out == f"closed {URL}: 0 findings to fix\n"


def test_a_dry_run_prints_the_issue_and_asks_github_nothing(repo, github):
    repo.commit(FAULTY)
    run = repo.driftgate("issue", "--dry-run")
    assert run == repo.driftgate("audit", "--format", "issue")
    assert "### Must fix" in run.out
    assert github.log == []


def test_a_printed_report_has_standard_output_to_itself(repo, github):
    repo.commit(FAULTY)
    run = repo.driftgate("issue", "--format", "json")
    assert (json.loads(run.out)["verdict"], run.err) == ("not-operational", f"created {URL}: 1 finding to fix\n")


def test_without_a_token(repo, github, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    error = "set GITHUB_TOKEN to a token that may write issues, or pass `--dry-run` to print the issue"
    assert repo.driftgate("issue") == (2, "", f"driftgate: error: {error}\n")


def test_a_second_obstacle_that_several_checks_share_fixes_nothing(repo, github):
    repo.commit({".gemini/settings.json": "{", "CLAUDE.md": "@a.md\n", "a.md": "@gone.md\n"})
    assert repo.driftgate("issue").out == f"created {URL}: 1 finding to fix\n"
    repo.commit({"CLAUDE.md": b"\xff\xfe\x00"})
    assert repo.driftgate("issue").out == f"updated {URL}: 1 finding to fix, 1 of them not rechecked\n"


def test_a_broken_file_that_the_settings_import_fixes_nothing(repo, github):
    config = {".driftgate.yml": "select: [text.spelling]\n", "cspell.json": {"import": ["words.json"]}}
    repo.commit({**config, "words.json": {}, "a.md": "The colour.\n"})
    assert repo.driftgate("issue").out == f"created {URL}: 1 finding to fix\n"
    repo.commit({"words.json": "{"})
    assert repo.driftgate("issue").out == f"updated {URL}: 1 finding to fix, 1 of them not rechecked\n"
