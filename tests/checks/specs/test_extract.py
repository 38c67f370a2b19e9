import pytest

from tests.checks.specs.livespec import SMALL, items, result

CODE = 'def refund():\n    """Pays an order back."""\n    raise TooLate()\n'
DRAFT = "specs/features/refunds.spec.md"


def test_a_specified_project_has_nothing_to_draft(repo):
    repo.commit({**SMALL, "src/billing.py": CODE})
    assert result(repo, "extract", "--write")["data"] == {"unspecified": [], "drafts": {}, "written": []}


def test_listing_writes_nothing(repo):
    repo.commit({"src/refunds.py": CODE, "a/utils.ts": "export const a = 1", "b/utils.py": CODE})
    assert result(repo, "extract")["data"]["drafts"] == {
        "a/utils.ts": "specs/features/a-utils.spec.md",
        "b/utils.py": "specs/features/b-utils.spec.md",
        "src/refunds.py": DRAFT,
    }
    assert repo.git("status", "--short") == ""


def test_a_draft_validates_and_is_written_once(repo):
    repo.commit({**SMALL, "src/refunds.py": CODE})
    assert result(repo, "extract", "--write")["data"]["written"] == [DRAFT]
    assert "confidence: LOW\nrequires_validation: true\n" in repo.read(DRAFT)
    assert "- [!] `refund`: Pays an order back.\n  - Can fail with `TooLate`\n" in repo.read(DRAFT)
    assert result(repo, "validate")["verdict"] == "4/4 checks passed, 3 n/a"
    assert result(repo, "extract", "--write")["data"]["written"] == []


def test_an_ignored_file_is_kept_and_broken_code_is_named(repo):
    repo.commit({".gitignore": DRAFT, DRAFT: "mine", "src/refunds.py": CODE, "src/bad.py": "def ("})
    assert items(result(repo, "extract", "--write"), "Not drafted") == [
        ("src/bad.py", "it is not valid Python"),
        ("src/refunds.py", f"{DRAFT} is taken; list the file under `specifies:` in a spec"),
    ]
    assert repo.read(DRAFT) == "mine"


def test_nothing_is_written_outside_the_repository(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    repo.link("specs", tmp_path / "outside").commit({"src/refunds.py": CODE})
    run = repo.driftgate("specs", "extract", "--write")
    assert run.status == 2
    assert "is not a place inside the repository" in run.err
    assert list((tmp_path / "outside").iterdir()) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_promotion_removes_only_the_markers(repo, encoding):
    repo.commit({**SMALL, "src/refunds.py": CODE})
    result(repo, "extract", "--write")
    text = repo.read(DRAFT).replace("Inferred - requires validation", "Money is kept") + "\nconfidence: LOW"
    repo.write({DRAFT: text.replace("\n", "\r\n").encode(encoding)})
    assert result(repo, "extract", "--promote", DRAFT)["verdict"] == "promoted"
    expected = text.replace("confidence: LOW\nrequires_validation: true\n", "")
    assert (repo.path / DRAFT).read_bytes() == expected.replace("\n", "\r\n").encode(encoding)


@pytest.mark.parametrize(
    "fault",
    [("Money is kept", "Inferred - requires validation"), ("## Validation", ""), ("satisfies: []", "satisfies: no.md")],
)
def test_a_faulty_draft_is_not_promoted(repo, fault):
    repo.commit({**SMALL, "src/refunds.py": CODE})
    result(repo, "extract", "--write")
    text = repo.read(DRAFT).replace("Inferred - requires validation", "Money is kept").replace(*fault)
    repo.write({DRAFT: text})
    assert len(items(result(repo, "extract", "--promote", DRAFT, fails=True), "To fix first")) == 1
    assert repo.read(DRAFT) == text


@pytest.mark.parametrize(
    ("words", "error"),
    [(("--write", "--branch", "HEAD"), "need a working tree"), (("--promote", "PURPOSE.md"), "is not a spec")],
)
def test_refusals(repo, words, error):
    repo.commit(SMALL)
    run = repo.driftgate("specs", "extract", *words)
    assert run.status == 2
    assert error in run.err
