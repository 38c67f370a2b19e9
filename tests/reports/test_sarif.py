"""What code scanning needs in order to describe each alert, tell it from others, and follow it."""

import json

from driftgate.core.finding import Place, found
from driftgate.reports import render
from tests.reports.test_formats import report_of


def sarif_of(repo, *words):
    return json.loads(repo.driftgate("audit", "--format", "sarif", *words).out)["runs"][0]


def hashes(run):
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]


def test_an_alert_keeps_its_hash_when_lines_move_and_its_likes_are_fixed(repo):
    def hashes_with(text):
        repo.commit({"a.md": text})
        return hashes(sarif_of(repo, "--select", "text.ascii"))

    before = hashes_with("one \u2014\n\ntwo \u2014\n\ntwo \u2014\n")
    assert len(set(before)) == 3
    assert hashes_with("# Title\n\none\n\ntwo \u2014\n\nmore\n\ntwo \u2014\n") == before[1:]


def test_findings_about_no_file_have_a_place_each():
    subjects = "has_wiki", "main > ../a:b", ""
    report = report_of(*(found("live.settings", Place(), subject, "it differs", remedy="") for subject in subjects))
    (run,) = json.loads(render(report, "sarif"))["runs"]
    assert [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in run["results"]] == [
        "%28no%20file%29%20live.settings%20has_wiki",
        "%28no%20file%29%20live.settings%20main%20%3E%20..%2Fa%3Ab",
        "%28no%20file%29%20live.settings",
    ]
    assert len(set(hashes(run))) == 3
    assert [result["partialFingerprints"]["driftgate/v1"] for result in run["results"]] == [
        f.id for f in report.findings
    ]


def test_every_rule_is_described_and_a_declared_one_by_its_title(repo):
    checks = [
        {"id": "license", "title": "It has a license", "intent": {"file": "LICENSE"}},
        {"id": "untitled", "letter": {"file": "NOTICE"}},
        {"id": "wordy", "title": "word " * 300, "letter": {"file": "NOTICE"}},
    ]
    repo.commit({".driftgate.yml": f"checks: {json.dumps(checks)}\n"})
    rules = {rule["id"]: rule for rule in sarif_of(repo)["tool"]["driver"]["rules"]}
    assert rules["hub.license"]["shortDescription"] == {"text": "It has a license"}
    assert "hub.untitled" in rules
    for rule in rules.values():
        assert rule["help"]["text"]
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription"))
