import json

import pytest

from tests.support import brief


@pytest.fixture
def member(repo, hub):
    baseline = [{"path": "lint.toml", "fidelity": "verbatim"}, {"path": "LICENSE"}]
    hub.commit({"spec/files.json": {"baseline": baseline}, "lint.toml": "first\n"})
    hub.commit({"lint.toml": "second\n"})
    repo.commit({".driftgate.yml": "hub: ../standards\n", "lint.toml": "second\n", "LICENSE": "x"})
    assert repo.driftgate("lock").status == 0
    return repo


def test_the_lock_has_the_commit_and_one_sorted_line_for_each_unit(member, hub):
    text = member.read(".driftgate.lock")
    assert json.loads(text)["commit"] == hub.git("rev-parse", "HEAD")
    assert [line.strip(" ,") for line in text.splitlines() if '"path"' in line] == [
        '{"path": "LICENSE", "kind": "file", "fidelity": "presence"}',
        '{"path": "lint.toml", "kind": "file", "fidelity": "verbatim", "hash": "480c2336b410", "past": "b640e840b19d"}',
    ]


def test_a_second_run_writes_the_same_bytes(member):
    first = member.read(".driftgate.lock")
    member.driftgate("lock")
    assert member.read(".driftgate.lock") == first


def test_the_lock_is_behind_only_when_what_it_says_has_changed(member, hub):
    hub.commit({"README.md": "unrelated"})
    assert member.status("carried.lock-behind") == "pass"
    hub.commit({"lint.toml": "third\n"})
    assert brief(member.findings("carried.lock-behind"), "evidence") == [("they differ on lint.toml",)]
    member.driftgate("lock")
    assert member.status("carried.lock-behind") == "pass"


def test_without_the_hub_it_is_unknown_whether_the_lock_is_behind(member):
    member.write({".driftgate.yml": "hub: http://127.0.0.1:9/standards\n"})
    assert member.status("carried.lock-behind", "--offline") == "unverified"
    assert member.status("carried.stale", "--offline") == "pass"


def test_the_hubs_default_config_reaches_members_through_the_lock(member, hub):
    hub.commit({"spec/driftgate.yml": "ignore: [carried.missing]\n"})
    member.driftgate("lock")
    member.write({".driftgate.yml": None, "LICENSE": None})
    assert {"id": "carried.missing", "status": "off"} in member.report()["checks"]


def test_a_hub_given_once_is_remembered_without_this_machines_path(member, hub):
    member.write({".driftgate.yml": None, ".driftgate.lock": None})
    assert "Set `hub` in .driftgate.yml too" in member.driftgate("lock", "--hub", hub).out
    tip = hub.commit({"lint.toml": "third\n"})
    member.driftgate("lock")
    lock = json.loads(member.read(".driftgate.lock"))
    assert (lock["hub"], lock["commit"]) == ("../standards", tip)


def test_a_damaged_lock_is_named_and_can_be_written_again(member):
    member.write({".driftgate.lock": '{\n<<<<<<< HEAD\n"version": 1}'})
    assert ".driftgate.lock:2: not valid JSON" in member.driftgate("audit").err
    member.driftgate("lock")
    assert member.status("carried.stale") == "pass"


@pytest.mark.parametrize("command", ["audit", "lock"])
def test_a_lock_from_a_later_release_is_refused_and_kept(member, command):
    member.write({".driftgate.lock": '{"version": 3}'})
    run = member.driftgate(command)
    assert (run.status, member.read(".driftgate.lock")) == (2, '{"version": 3}')
    assert "upgrade driftgate" in run.err


def test_there_must_be_a_hub(repo):
    run = repo.driftgate("lock")
    assert run.status == 2
    assert "there is no hub to lock" in run.err
