"""A `reads` that is too narrow fails the tests, since a hook would skip the check on a commit that breaks it."""

from driftgate.core.check import CHECKS, Files, Names

FILES = {
    "package-lock.json": {"name": "shop", "version": "2.3.0"},
    "package.json": {"name": "shop", "version": "2.3.0"},
}


def undeclared(repo, recorder, monkeypatch, reads):
    monkeypatch.setitem(CHECKS, "versions.mismatch", CHECKS["versions.mismatch"]._replace(reads=reads))
    repo.commit(FILES)
    assert repo.findings("versions.mismatch") == []
    noted, recorder.undeclared = recorder.undeclared, set()
    return noted


def test_a_file_that_is_read_and_not_declared_is_noticed(repo, recorder, monkeypatch):
    assert undeclared(repo, recorder, monkeypatch, Files("package-lock.json")) == {
        ("versions.mismatch", "package.json")
    }


def test_declaring_a_name_does_not_allow_reading_the_file(repo, recorder, monkeypatch):
    reads = Files("package.json") + Names("package-lock.json")
    assert undeclared(repo, recorder, monkeypatch, reads) == {("versions.mismatch", "package-lock.json")}


def test_declared_files_pass(repo, recorder, monkeypatch):
    assert undeclared(repo, recorder, monkeypatch, Files("package-lock.json", "package.json")) == set()
