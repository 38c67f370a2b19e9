import pytest

from tests.fix.trees import declare, fixed, patched, sections, snapshot, verbatim

A, B, C = "a" * 40, "b" * 40, "c" * 40
GATE = {"path": "ci.yml", "fidelity": "interface", "contract": {"verbatimJobs": ["gate"]}}
SKILLS = {"source": "skills", "target": ".agents", "include": ["**/*"], "prune": True}


@pytest.fixture
def carried(hub):
    return "--hub", hub, "--select", "carried"


def publish(hub, path, old, new, entry=None):
    declare(hub, {path: old}, entry or verbatim(path))
    hub.commit({path: new})


@pytest.mark.parametrize(
    ("copy", "expected"),
    [
        (b"1\nb\nc\n1\n", b"2\nb\nc\n2\n"),
        (b"1\r\nb\r\nc\r\n1\r\n", b"2\r\nb\r\nc\r\n2\r\n"),
        (b"1\nb\r\nc\n1\r\n", b"2\nb\r\nc\n2\r\n"),
        (b"\xef\xbb\xbf1\nb\nc\n1\n", b"\xef\xbb\xbf2\nb\nc\n2\n"),
        ("\ufeff1\nb\nc\n1\n".encode("utf-16-be"), "\ufeff2\nb\nc\n2\n".encode("utf-16-be")),
    ],
)
def test_a_stale_file_keeps_its_form(repo, hub, carried, copy, expected):
    publish(hub, "lint.toml", "1\nb\nc\n1\n", "2\nb\nc\n2\n")
    repo.commit({"lint.toml": copy})
    assert fixed(repo, *carried) == {"lint.toml": expected}


def test_a_modified_file_waits_for_approval(repo, hub, carried):
    publish(hub, "lint.toml", "1\n", "2\n")
    repo.commit({"lint.toml": "mine\n"})
    assert fixed(repo, *carried) == {}
    (finding,) = repo.findings("carried.modified", "--hub", hub)
    assert finding["id"] in repo.driftgate("fix", *carried).err
    assert fixed(repo, *carried, "--approve", finding["id"]) == {"lint.toml": b"2\n"}


def test_an_unknown_approval_is_an_error(repo):
    repo.commit({"a.md": "a\n"})
    run = repo.driftgate("fix", "--approve", "0123")
    assert (run.status, "no finding has the id 0123" in run.err) == (2, True)


@pytest.mark.parametrize(
    ("copy", "expected"),
    [
        ("# T\n\n## C\nc\n\n## Own\nx\n", "# T\n\n## A\na\n\n## B\nb\n\n## C\nc\n\n## Own\nx\n"),
        ("## C\nc\n", "## A\na\n\n## B\nb\n\n## C\nc\n"),
        ("## A\nold\n\n## Own\nx\n", "## A\na\n\n## B\nb\n\n## C\nc\n\n## Own\nx\n"),
        ("## A\nold", "## A\na\n\n## B\nb\n\n## C\nc"),
        ("# T\r\n", "# T\r\n\r\n## A\r\na\r\n\r\n## B\r\nb\r\n\r\n## C\r\nc\r\n"),
    ],
)
def test_sections_come_in_the_hubs_order(repo, hub, carried, copy, expected):
    text = "# Hub\n\n## A\n{}\n\n## B\nb\n\n## C\nc\n"
    publish(hub, "AGENTS.md", text.format("old"), text.format("a"), sections("C", "A", "B"))
    repo.commit({"AGENTS.md": copy.encode()})
    assert fixed(repo, *carried) == {"AGENTS.md": expected.encode()}


def workflow(needs, first, second, command):
    steps = f"      - uses: x/y@{first}\n      - uses: x/y@{second}\n      - run: {command}\n"
    return f"on: push\njobs:\n  own:\n    steps: []\n\n  gate:\n{needs}    steps:\n{steps}"


def test_a_job_keeps_each_pin_and_its_needs(repo, hub, carried):
    publish(hub, "ci.yml", *(workflow("    needs: z\n", f"{A} # v1", A, word) for word in ("old", "new")), GATE)
    own = "    needs:\n      - own\n", B, f"{C} # v3"
    repo.commit({"ci.yml": workflow(*own, "old")})
    assert fixed(repo, *carried) == {"ci.yml": workflow(*own, "new").encode()}


def test_a_job_is_not_made_to_need_one_that_is_absent(repo, hub, carried):
    publish(hub, "ci.yml", workflow("", A, A, "old"), workflow("    needs: z\n", A, A, "new"), GATE)
    repo.commit({"ci.yml": workflow("", A, A, "old")})
    assert fixed(repo, *carried) == {}
    assert "needs z, which this workflow lacks" in repo.driftgate("fix", *carried).err


def test_a_missing_job_is_added(repo, hub, carried):
    text = workflow("    needs: own\n", A, A, "new")
    declare(hub, {"ci.yml": text}, GATE)
    repo.commit({"ci.yml": "on: push\njobs:\n  own:\n    steps: []\n"})
    assert fixed(repo, *carried) == {"ci.yml": text.encode()}


def test_the_diff_gives_the_same_files_as_write(repo, hub, carried):
    files = {"skills/a b/run.sh": "run\n", "skills/\u00e9.png": b"\0\1" * 99, "skills/empty": "", "skills/x": "\tx"}
    hub.write(files).stage().git("update-index", "--chmod=+x", "skills/a b/run.sh")
    (hub.path / "skills/a b/run.sh").chmod(0o755)
    names = "wide", "crlf", "latin"
    declare(hub, dict.fromkeys(names, "\u00e9\n1\n".encode()), *map(verbatim, names), trees=[SKILLS])
    hub.commit(dict.fromkeys(names, "\u00e9\n2\n".encode()))
    copies = {"wide": "\u00e9\n1\n".encode("utf-16"), "crlf": b"\xc3\xa9\r\n1\r\n", "latin": b"\xe9\n1\n"}
    repo.commit({**copies, ".agents/old/extra": "x\n", ".agents/extra.bin": b"\0"})
    twin = patched(repo, *carried, "--approve", "carried.extra")
    changes = fixed(repo, *carried, "--approve", "carried.extra")
    assert (len(changes), changes["latin"], changes[".agents/old/extra"]) == (9, b"\xe9\n2\n", None)
    assert snapshot(twin) == snapshot(repo)
    assert snapshot(repo)[".agents/a b/run.sh"] == (b"run\n", 0o100)


def test_autocrlf(repo, hub, carried):
    publish(hub, "lint.toml", "a\n1\n", "a\n2\n3\n")
    repo.git("config", "core.autocrlf", "true")
    repo.commit({"lint.toml": b"a\r\n1\r\n"})
    twin = patched(repo, *carried)
    assert fixed(repo, *carried) == {"lint.toml": b"a\r\n2\r\n3\r\n"}
    assert snapshot(twin) == snapshot(repo)


def test_a_link_and_a_mode_stay(repo, hub, carried):
    publish(hub, "run.sh", "1\n", "2\n")
    repo.write({"bin/real": "1\n"}).link("run.sh", "bin/real")
    (repo.path / "bin/real").chmod(0o755)
    repo.commit()
    assert fixed(repo, *carried) == {"bin/real": b"2\n"}
    assert repo.git("diff", "--summary") == ""


@pytest.mark.parametrize("target", ["../outside", ".git/info"])
def test_nothing_is_written_through_a_link_that_leaves_the_working_tree(repo, hub, carried, target):
    declare(hub, {"conf/lint.toml": "1\n"}, verbatim("conf/lint.toml"))
    (repo.path / target).mkdir()
    repo.link("conf", target).commit()
    assert fixed(repo, *carried) == {}
    assert list((repo.path / target).iterdir()) == []


def test_the_lock_is_refreshed_and_is_not_enough_to_copy_from(repo, hub, carried):
    publish(hub, "lint.toml", "1\n", "2\n")
    repo.commit({"lint.toml": "1\n"})
    repo.driftgate("lock", "--hub", hub)
    assert fixed(repo, "--select", "carried") == {}
    assert "copying needs the hub" in repo.driftgate("fix", "--select", "carried").err
    hub.commit({"lint.toml": "3\n"})
    changes = fixed(repo, *carried)
    repo.driftgate("lock", "--hub", hub)
    assert changes == {"lint.toml": b"3\n", ".driftgate.lock": repo.read(".driftgate.lock").encode()}


@pytest.mark.parametrize("path", [".specify/memory/constitution.md", "MEMORY.md"])
def test_the_constitution_and_memory_are_neither_rewritten_nor_printed(repo, hub, carried, path):
    publish(hub, path, "1\n", "2\n")
    repo.commit({path: "hunter2\n"})
    run = repo.driftgate("fix", *carried, "--approve", "carried")
    assert (run.out, "need a person" in run.err, "hunter2" in run.err) == ("", True, False)


def test_a_runners_log_gets_no_command(repo, hub, carried, monkeypatch):
    publish(hub, "a", "::error::x\n1\n", "::error::x\n2\n")
    repo.commit({"a": "::error::x\n1\n"})
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    run = repo.driftgate("fix", *carried)
    assert ("\n ::error" in run.out, "+2\n" in run.out, "shown escaped" in run.err) == (False, True, True)


def test_new_files_raise_no_line_end_finding(repo, hub, carried):
    declare(hub, {"skills/a.md": "a\n", "lint.toml": "1\n"}, verbatim("lint.toml"), trees=[SKILLS])
    repo.commit({".editorconfig": b"[*]\r\nend_of_line = crlf\r\n", "own.md": "a\n"})
    assert fixed(repo, *carried) == {".agents/a.md": b"a\n", "lint.toml": b"1\r\n"}
    assert [finding["path"] for finding in repo.findings("text.eol", "--hub", hub)] == ["own.md"]
