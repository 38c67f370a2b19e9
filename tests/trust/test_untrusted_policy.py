"""A change cannot excuse itself unseen, or choose what the runner reads."""

import json

import pytest

from driftgate.core.index import OPTIONS
from tests.support import brief

CONFIG, LOCK = ".driftgate.yml", ".driftgate.lock"
SILENCE = "ignore: [policy, refs]  # driftgate: ignore[policy]\n"
FILES = {"baseline": [{"path": "LICENSE"}, {"path": "NOTICE"}]}


def weakenings(repo, *words):
    """Of the last commit, with nothing selected on the command line."""
    findings = repo.report("--branch", "HEAD", "--since", "HEAD~1", *words)["findings"]
    return [finding["subject"] for finding in findings if finding["check"] == "policy.weakened"]


@pytest.mark.parametrize(
    ("before", "after", "subjects"),
    [
        ("", "text: {words: [Labour]}", ["text.words"]),
        ("", "text: {allow: [U+2014]}", ["text.allow"]),
        ("text: {ascii-only: true}", "", ["text.ascii-only"]),
        ("extend-select: [text]", "extend-select: [text]\ntext: {locale: en-GB}", ["text.locale"]),
        ("exclude: [a/*, '!a/b']", "exclude: [a/*]", ["exclude"]),
        ("refs: {include: [docs/*]}", "refs: {include: [docs/*, '!docs/a.md']}", ["refs.include"]),
        ("refs: {include: [docs/*, '!docs/a.md']}", "refs: {include: [docs/*]}", []),
        ("text: {words: [Labour]}", "text: {ascii-only: true}", []),
    ],
)
def test_options_that_loosen(repo, before, after, subjects):
    repo.commit({CONFIG: before})
    repo.commit({CONFIG: after})
    assert weakenings(repo) == subjects


def test_a_new_group_of_options_must_be_taught_to_the_policy_check():
    assert sorted(OPTIONS) == ["checks", "context", "live", "refs", "text", "versions", "workflows"]


@pytest.mark.parametrize(("old", "new"), [(".driftgate.yaml", CONFIG), ("README.md", ".driftgate.yaml")])
def test_the_other_config_name(repo, old, new):
    repo.commit({old: ""})
    repo.commit({new: SILENCE})
    assert weakenings(repo) == ["ignore"]


def test_a_symlinked_config_in_a_vendored_folder(repo):
    repo.link(CONFIG, "vendor/settings.yml").commit({"vendor/settings.yml": ""})
    repo.commit({"vendor/settings.yml": "# @generated\n" + SILENCE})
    assert weakenings(repo) == ["ignore"]


def test_the_baseline_cannot_accept_it(repo):
    repo.commit({"AGENTS.md": "@docs/gone.md\n"})
    repo.driftgate("baseline")
    forged = repo.read(".driftgate-baseline.json")
    for real, fake in ("imports.missing", "policy.weakened"), ("AGENTS.md", CONFIG), ("docs/gone.md", "ignore"):
        forged = forged.replace(real, fake)
    repo.commit({".driftgate-baseline.json": forged, CONFIG: SILENCE})
    assert "ignore" in weakenings(repo)


@pytest.mark.parametrize(
    ("files", "subjects"),
    [
        ({".gitattributes": "docs/** linguist-generated"}, ["attributes"]),
        ({"docs/.gitattributes": "* linguist-vendored"}, ["attributes"]),
        ({".gitattributes": "*.md binary"}, ["attributes"]),
        ({"docs/a.md": "<!-- @generated -->\ntext\n"}, ["generated"]),
        ({".gitattributes": "* text=auto\n*.dat binary\nvendor/** linguist-vendored"}, []),
        ({"docs/new.md": "<!-- @generated -->\n"}, []),
    ],
)
def test_files_taken_out_of_sight(repo, files, subjects):
    repo.commit({"docs/a.md": "text\n", "a.dat": b"\0\1\2\0\0\3", "vendor/b.md": "text\n"})
    assert brief(repo.write(files).findings("policy", "--since", "HEAD"), "subject") == [(s,) for s in subjects]
    repo.commit()
    assert weakenings(repo) == subjects


@pytest.mark.parametrize("folder", [".", "standards"])
def test_the_manifests_of_its_own_hub(repo, folder):
    repo.commit({CONFIG: f"hub: {folder}", f"{folder}/spec/files.json": FILES})
    repo.commit({f"{folder}/spec/driftgate.yml": SILENCE})
    assert weakenings(repo) == ["extend-select"]
    repo.commit({f"{folder}/spec/driftgate.yml": None})
    repo.commit({f"{folder}/spec/files.json": {"baseline": FILES["baseline"][:1]}})
    assert weakenings(repo) == ["units"]
    repo.commit({f"{folder}/spec/files.json": FILES})
    assert weakenings(repo) == []


@pytest.fixture
def member(repo, hub):
    hub.commit({"spec/files.json": FILES})
    repo.write({CONFIG: "hub: ../standards"}).driftgate("lock")
    repo.commit()
    return repo


def test_forged_defaults_in_the_lock(member):
    member.commit({CONFIG: None})
    forged = {"commit": "a" * 40, "defaults": {"ignore": ["policy", "refs"]}}
    member.commit({LOCK: json.loads(member.read(LOCK)) | forged})
    assert "extend-select" in weakenings(member)


def test_a_lock_on_a_hub_branch_that_nobody_merged(member, hub):
    hub.git("switch", "--quiet", "--create", "draft")
    hub.commit({"spec/driftgate.yml": SILENCE})
    hub.git("switch", "--quiet", "main")
    member.driftgate("lock", "--hub-ref", "draft")
    member.commit()
    assert weakenings(member) == ["commit"]


def test_another_name_in_the_registry_of_the_workflows_hub(repo, hub):
    hub.commit({"spec/files.json": FILES})
    repo.commit()
    repo.commit({CONFIG: "repo: lenient"})
    assert weakenings(repo, "--hub", hub) == ["repo"]


def test_a_hub_that_the_change_adopts_is_not_read(repo, hub):
    hub.commit({"spec/files.json": {"baseline": [{"path": "OUTSIDE"}]}})
    repo.commit()
    repo.commit({CONFIG: "hub: ../standards"})
    run = repo.driftgate("audit", "--since", "HEAD~1")
    assert ("OUTSIDE" in run.out, "Incomplete" in run.out, "pass `--hub`" in run.err) == (False, True, True)
    assert "OUTSIDE" in json.dumps(repo.report("--hub", hub))


def test_the_hubs_folder_cannot_become_a_link_or_a_repository(repo, hub):
    hub.commit({"spec/files.json": FILES})
    base = repo.commit({CONFIG: "hub: inner"})
    repo.link("inner", hub.path).commit()
    run = repo.driftgate("audit", "--since", base)
    assert (run.status, "inner: a symlink leads it to" in run.err) == (2, True)
    repo.write({"inner": None}).commit({"inner/HEAD": "ref: refs/heads/main\n"})
    run = repo.driftgate("audit", "--since", base)
    assert (run.status, "inner/HEAD makes the hub's folder" in run.err) == (2, True)
