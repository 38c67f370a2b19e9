"""Contracts, trailing copies, what the manifest does not declare, and a baseline that never arrived."""

import pytest

from tests.support import brief

WORKFLOW = """\
jobs:
  build:
    name: Gate
    # uses: old.yml
    environment: live
    steps:
      - name: Upload
        with: {name: dist-main}
  other:
    run: elsewhere
"""
EIGHT = [f"{letter}.md" for letter in "ABCDEFGH"]


def declare(hub, *baseline, files=None):
    hub.commit({"spec/files.json": {"baseline": list(baseline)}, **(files or {})})


def lock(repo, hub):
    assert repo.driftgate("lock", "--hub", hub).status == 0
    repo.commit()


@pytest.fixture(params=["hub", "lock"])
def findings(request, repo, hub):
    def run(check, *keys):
        if request.param == "lock":
            lock(repo, hub)
        return brief(repo.findings(check, *(["--hub", hub] if request.param == "hub" else [])), *keys)

    return run


@pytest.mark.parametrize(
    ("contract", "expected"),
    [
        ({"requiredJobKeys": ["build", "ship"]}, [("ship", None)]),
        ({"requiredCheckName": "Gate"}, []),
        ({"requiredCheckName": "Upload"}, [("Upload", None)]),
        ({"artifactNameToken": "dist-"}, []),
        ({"artifactNameToken": "old.yml"}, [("old.yml", None)]),
        ({"requireTokensInJob": {"build": ["\n    environment:"], "ship": ["x"]}}, []),
        (
            {"requireTokensInJob": {"build": ["old.yml", "elsewhere"]}},
            [("build > elsewhere", 2), ("build > old.yml", 2)],
        ),
        ({"forbidTokensInJob": {"build": ["old.yml", "\n    environment:"]}}, [("build > environment:", 5)]),
    ],
)
def test_a_contract(repo, hub, findings, contract, expected):
    declare(hub, {"path": "ci.yml", "fidelity": "interface", "contract": contract})
    repo.commit({"ci.yml": WORKFLOW.replace("\n", "\r\n").encode()})
    assert findings("carried.contract", "subject", "line") == expected


def test_a_broken_workflow_hides_only_its_own_contract(repo, hub, findings):
    declare(hub, *({"path": path, "contract": {"requiredJobKeys": ["x"]}} for path in ("a.yml", "b.yml", "c.yml")))
    repo.commit({"a.yml": "jobs: [", "b.yml": WORKFLOW})
    assert findings("carried.contract", "path", "level") == [("b.yml", "drift"), ("a.yml", "unverified")]


def test_the_hook_blocks_a_renamed_job_and_the_lock_follows_the_contract(repo, hub):
    declare(hub, {"path": "ci.yml", "fidelity": "interface", "contract": {"requiredJobKeys": ["build"]}})
    repo.commit({"ci.yml": WORKFLOW})
    lock(repo, hub)
    run = repo.stage({"ci.yml": WORKFLOW.replace("build", "built")}).hook("verbatim-drift")
    assert (run.status, "requires the job build" in run.out) == (1, True)
    declare(hub, {"path": "ci.yml", "fidelity": "interface", "contract": {"requiredJobKeys": ["built"]}})
    assert brief(repo.findings("carried.lock-behind", "--hub", hub), "evidence") == [("they differ on ci.yml",)]


def test_undeclared_sections(repo, hub, findings):
    declare(hub, {"path": "A.md", "sections": ["Build", {"name": "Go", "appliesTo": "go"}]}, {"path": "B.md"})
    text = "# Top\n## BUILD\n### Part\n## Go\n```\n## Fenced\n```\n> ## Quoted\n\n## Mine\n"
    repo.commit({"A.md": text, "B.md": "## Free\n"})
    assert findings("carried.undeclared-section", "path", "line", "subject", "level") == [("A.md", 10, "Mine", "note")]


def test_hub_only_follows_the_ledger(repo, hub):
    files = dict.fromkeys(["old.sh", "LICENSE", "open.txt", "new.txt", "go.mod"], "x\n") | {".driftgate.yml": "{}"}
    gaps = {"old.sh": "retire", "LICENSE": "accepted", "open.txt": "investigate", "gone.sh": "retire"}
    ledger = {"gaps": [{"path": path, "disposition": word} for path, word in gaps.items()]}
    declare(hub, {"path": "go.mod", "appliesTo": "go"}, files=files | {"spec/divergences.json": ledger})
    repo.commit(files | {"gone.sh": "mine\n"})
    found = repo.findings("carried.hub-only", "--hub", hub)
    assert brief(found, "path", "level") == [("old.sh", "drift"), ("new.txt", "note"), ("open.txt", "note")]
    assert ["delete" in finding["remedy"] for finding in found] == [True, False, False]
    assert hub.status("carried.hub-only", "--hub", ".") == "n/a"
    lock(repo, hub)
    assert brief(repo.findings("carried.hub-only"), "path") == [("old.sh",)]


def test_trailing_compares_commit_dates_of_files_that_differ(repo, hub, monkeypatch, tmp_path):
    def on(day):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-03-0{day}T12:00:00Z")

    names = ["old", "same", "newer", "edited"]
    on(1)
    repo.commit(dict.fromkeys(names, "mine\n") | {"same": b"theirs\r\n"})
    on(2)
    declare(hub, *({"path": name, "fidelity": "intent"} for name in names), files=dict.fromkeys(names, "theirs\n"))
    on(3)
    repo.commit({"newer": "mine, updated\n"})
    repo.write({"edited": "not committed yet\n"})
    assert brief(repo.findings("carried.trailing", "--hub", hub), "path", "level", "confidence") == [
        ("old", "drift", "medium")
    ]
    assert repo.clone(tmp_path / "cut", "--depth=1").status("carried.trailing", "--hub", hub) == "unverified"
    assert repo.status("carried.trailing", "--hub", hub.clone(tmp_path / "cut-hub", "--depth=1")) == "unverified"


@pytest.mark.parametrize(
    ("required", "present", "expected"),
    [(8, 2, ["carried.not-stood-up"]), (8, 3, ["carried.missing"] * 5), (2, 0, ["carried.missing"] * 2)],
)
def test_next_to_nothing_of_a_sizable_baseline(repo, hub, required, present, expected):
    declare(hub, *({"path": path} for path in EIGHT[:required]))
    repo.commit(dict.fromkeys(EIGHT[:present], "x\n"))
    assert [finding["check"] for finding in repo.findings("carried", "--hub", hub)] == expected


def test_what_waits_for_the_baseline_says_why_and_can_still_be_listed(repo, hub):
    declare(hub, *({"path": path} for path in EIGHT))
    repo.commit()
    (missing,) = (check for check in repo.report("--hub", hub)["checks"] if check["id"] == "carried.missing")
    assert (missing["status"], missing["reason"]) == ("n/a", "the repository is not set up")
    assert len(repo.findings("carried", "--hub", hub, "--ignore", "carried.not-stood-up")) == 8


def test_a_hook_passes_standing_up_and_blocks_tearing_down(repo, hub):
    declare(hub, *({"path": path, "sections": ["Rules"]} for path in EIGHT))
    lock(repo, hub)
    for count in 1, 4:
        assert repo.stage(dict.fromkeys(EIGHT[:count], "x\n")).hook("verbatim-drift").status == 0
        repo.commit()
    run = repo.stage(dict.fromkeys(EIGHT[:3])).hook("verbatim-drift")
    assert (run.status, "not set up" in run.out) == (1, True)


@pytest.mark.parametrize("check", ["registry.required-file", "workflows.mechanism"])
def test_registry_absences_wait_for_the_baseline(repo, hub, check):
    hub.commit({"spec/files.json": {"baseline": [{"path": f"{name}.md"} for name in "abcdef"]}})
    repo.commit()
    checks = repo.report("--select", f"carried,{check}", "--hub", hub)["checks"]
    assert [c["reason"] for c in checks if c["id"] == check] == ["the repository is not set up"]
