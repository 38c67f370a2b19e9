"""One broken file is one finding. Only driftgate's own files and the hub's manifests end the run."""

import json
import re

import pytest
import yaml

from driftgate.repo.settings import SCHEMA
from tests.support import brief
from tests.trust.drifted import CI, PROJECT, drifted_fixture  # noqa: F401

BINARY = b"\x89PNG\0\xff\xfe" * 9
DATA = [path for path in PROJECT if path.endswith((".json", ".yml", ".yaml", ".toml")) and path != ".driftgate.yml"]


def damage(repo, path, way):
    data = (repo.path / path).read_bytes()
    repo.write({path: None})
    if way == "dangling":
        repo.link(path, "nowhere")
    elif way == "folder":
        repo.write({f"{path}/inner": "text\n"})
    else:
        repo.write({path: {"truncated": data[: len(data) // 2], "empty": b"", "binary": BINARY}[way]})


def obstacles(report):
    return [f["path"] for f in report["findings"] if f["level"] == "unverified" and f["path"]]


@pytest.mark.parametrize("path", ["AGENTS.md", "CLAUDE.md", "Makefile", "pyproject.toml", "src/pay.py", CI])
def test_one_unreadable_file_is_one_finding(drifted, path):
    report = drifted.repo.write({path: BINARY}).report()
    assert obstacles(report) == [path]
    assert set(brief(f for f in report["findings"] if f["level"] in ("defect", "drift"))) <= set(
        brief(drifted.report["findings"])
    )
    assert ("text.eol", "run.bat", 1, "") in brief(report["findings"])


@pytest.mark.parametrize("way", ["truncated", "empty", "binary", "folder", "dangling"])
def test_the_audit_goes_on_with_every_file_broken(drifted, way):
    for path in drifted.repo.git("ls-files").split("\n"):
        if not path.startswith(".driftgate"):
            damage(drifted.repo, path, way)
    report = drifted.repo.report("--ignore", "carried.not-stood-up")
    assert ("branches.missing", None) in brief(report["findings"], "check", "path")
    assert len(obstacles(report)) == len(set(obstacles(report)))
    for command in ["context"], ["memory"], ["fix"]:
        run = drifted.repo.driftgate(*command)
        assert run.status in (0, 1), run.err


@pytest.mark.parametrize("wrong", [None, 5, "text", [[1]], {"a": [None]}], ids=repr)
def test_the_audit_goes_on_with_a_wrong_type_at_every_top_key(drifted, wrong):
    for path in DATA:
        if not path.endswith(".toml"):
            drifted.repo.write({path: dict.fromkeys(yaml.load(PROJECT[path], yaml.BaseLoader), wrong)})
    assert ("text.eol", "run.bat", 1, "") in brief(drifted.repo.report()["findings"])


@pytest.mark.parametrize("way", ["truncated", "binary", "dangling"])
@pytest.mark.parametrize("path", [".driftgate.yml", ".driftgate.lock", ".driftgate-baseline.json"])
def test_a_broken_file_of_our_own_ends_the_run(drifted, path, way):
    repo = drifted.repo.write({".driftgate-baseline.json": {"version": 1, "findings": []}})
    damage(repo.write({".driftgate.yml": "exclude: [third_party/]\n"}), path, way)
    for run in repo.driftgate("audit"), repo.stage().hook("driftgate"):
        assert run.status == 2
        assert re.fullmatch(rf"driftgate: error: {path}(:\d+)?: .+\n", run.err)


def test_a_folder_in_place_of_the_config_is_not_the_defaults(repo):
    run = repo.write({".driftgate.yml/inner": "text\n"}).driftgate("audit")
    assert (run.status, run.err) == (2, "driftgate: error: .driftgate.yml: it is not a file in this repository\n")


@pytest.mark.parametrize("way", ["truncated", "binary", "folder", "dangling"])
def test_a_broken_manifest_ends_the_run(drifted, way):
    damage(drifted.hub, "spec/files.json", way)
    drifted.hub.commit()
    run = drifted.repo.driftgate("audit")
    assert run.status == 2
    assert re.fullmatch(r"driftgate: error: the hub's spec/files.json(:\d+)?: .+\n", run.err)


def test_a_wrong_version_names_its_line(repo):
    run = repo.write({".driftgate.yml": "# caf\xe9 \xe9\xe9\xe9\xe9\nversion: one\nexclude: []\n"}).driftgate("audit")
    assert run.err == "driftgate: error: .driftgate.yml:2: `version` must be a whole number from 1 to 1\n"


def test_text_checks_do_not_pass_what_they_cannot_read(repo):
    repo.commit({"notes.md": "A \u2014 b\n".encode("utf-16-le"), "tool": BINARY, "testdata/odd.txt": BINARY})
    assert brief(repo.findings("text.ascii"), "level", "path", "message") == [
        ("unverified", "notes.md", "could not be read: it looks like UTF-16 without a byte order mark")
    ]


def misspellings(schema, wrap=lambda value: value):
    """Each key of the schema, with a config in which that key has its last letter doubled."""
    for key, inner in schema.get("properties", {}).items():
        yield key, wrap({key + key[-1]: 1})
        yield from misspellings(inner, lambda value, key=key: wrap({key: value}))
    if "items" in schema:
        yield from misspellings(schema["items"], lambda value: wrap([value]))


def test_a_misspelled_key_at_any_depth_gets_a_suggestion(repo):
    cases = [*misspellings(SCHEMA), ("hub", {"HUB": "."}), ("extend-select", {"extend_select": []})]
    declared = {"id": "own.rule", "title": "A rule"}
    cases += [("letter", {"checks": [{**declared, "leter": {"file": "a"}}]})]
    cases += [("contains", {"checks": [{**declared, "letter": {"any": [{"file": "a", "contians": "b"}]}}]})]
    for key, config in cases:
        run = repo.write({".driftgate.yml": json.dumps(config)}).driftgate("audit")
        assert run.status == 2, config
        assert run.err.startswith("driftgate: error: .driftgate.yml:1: "), config
        assert f"(did you mean {key}?)" in run.err, config


def test_a_pasted_no_break_space_is_named(repo):
    run = repo.write({".driftgate.yml": "version:\xa01\n"}).driftgate("audit")
    assert run.err.endswith("must be a mapping; a no-break space follows a colon here, so write a plain one\n")
