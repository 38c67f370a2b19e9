"""A full disk, and a tree that belongs to another user."""

import errno
import json
import os
import stat
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")

OWNER = 1234, 5678
FAULTY = {".driftgate.yml": "extend-select: [text.ascii]\n", "a.md": "a \u2014 b\n"}
CLI, HOOK = "driftgate.cli.main", "driftgate_hooks.main"

needs_dev_full = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def started(repo, module, *words, buffered=True, **how):
    command = [sys.executable, "-c", f"import sys, {module}; sys.exit({module}.main())", *map(str, words)]
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **how}
    environment = {**os.environ, "PYTHONUNBUFFERED": "" if buffered else "1"}
    return subprocess.run(command, cwd=repo.path, env=environment, text=True, **how)


def without_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


@needs_dev_full
@pytest.mark.parametrize("buffered", [True, False])
@pytest.mark.parametrize("words", [(CLI, "explain"), (CLI, "--help"), (HOOK, "ascii", "a.md"), (HOOK, "--help")])
def test_a_full_standard_output_is_one_line(repo, words, buffered):
    with open("/dev/full", "w") as full:
        done = started(repo.stage(FAULTY), *words, buffered=buffered, stdout=full)
    said = "driftgate: error: standard output: cannot be written: No space left on device\n"
    assert (done.returncode, done.stderr) == (2, said)


@needs_dev_full
def test_an_error_that_cannot_be_shown_is_still_an_error(repo):
    with open("/dev/full", "w") as full:
        assert started(repo, CLI, "explain", stdout=full, stderr=full).returncode == 2


@pytest.mark.parametrize(
    ("name", "words"),
    [
        (".driftgate-baseline.json", ["baseline"]),
        (".driftgate.lock", ["lock", "--hub", "{hub}"]),
        ("report.txt", ["audit", "--output", "report.txt"]),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_no_other(repo, hub, name, words):
    hub.commit({"registry/repos.json": {"repos": [{"name": "shop"}]}})
    words = [word.format(hub=hub) for word in words]
    repo.write(FAULTY).driftgate(*words)
    repo.commit()
    done = started(repo, CLI, *words, preexec_fn=without_room)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.endswith(f"{name}: cannot be written: File too large\n")
    assert repo.git("status", "--porcelain") == ""


def test_a_report_goes_to_the_standard_output_that_is_open(repo, tmp_path):
    with open(tmp_path / "log", "w+") as log:
        started(repo, CLI, "audit", "--format", "json", "--output", "/dev/stdout", stdout=log)
        assert json.load(log)["findings"] == []


def test_a_report_goes_into_a_pipe(repo, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        repo.driftgate("audit", "--output", pipe)
        assert "checks:" in reader.read()


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_report_keeps_its_links_and_its_mode(repo, tmp_path, link):
    (real := tmp_path / "real").touch(0o600)
    link(real, tmp_path / "report")
    repo.driftgate("audit", "--output", tmp_path / "report")
    assert ("checks:" in real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (True, 0o600)


def test_a_report_goes_into_a_mounted_file(repo, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    repo.commit({"report": "old"})
    monkeypatch.setattr(os, "replace", refuse)
    repo.driftgate("audit", "--output", "report")
    assert ("checks:" in repo.read("report"), repo.git("status", "--porcelain")) == (True, "M report")


def owners(repo):
    found = {str(path.relative_to(repo.path)): path.lstat() for path in repo.path.rglob("*")}
    return {name: (status.st_uid, status.st_gid) for name, status in found.items()}


@as_root
def test_root_takes_nothing_from_the_owner(repo, monkeypatch):
    repo.commit(FAULTY)
    for name in "", *owners(repo):
        os.lchown(repo.path / name, *OWNER)
    os.chown(repo.path / "a.md", 42, 43)
    monkeypatch.setenv("SUDO_UID", str(OWNER[0]))  # git trusts the repository of whoever called sudo
    for words in ["fix", "--write"], ["baseline"], ["init"], ["audit", "--output", "new/deep/report.txt"]:
        assert repo.driftgate(*words).status == 0
    event = {"hook_event_name": "Stop", "session_id": "a", "cwd": str(repo.write({"a.md": "c \u2014 d \u2014\n"}))}
    started(repo, CLI, "agent-hook", input=json.dumps(event))
    after = owners(repo)
    assert {".github/workflows", ".git/driftgate/told", "new/deep/report.txt"} <= after.keys()
    assert {name: owner for name, owner in after.items() if owner != OWNER} == {"a.md": (42, 43)}
