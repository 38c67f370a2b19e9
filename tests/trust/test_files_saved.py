"""However a file is saved or named, the result is that of the clean file, or a message that gives the cause."""

import json
import os
import sys

import pytest

from driftgate_hooks.main import main as hook_main
from tests.support import brief, call
from tests.trust.drifted import CI, drifted_fixture  # noqa: F401
from tests.trust.savings import SAVINGS, resave

# A tree's files are compared byte for byte, and a verbatim job or file as it is written.
GUIDE = ("carried.modified", "guides/review.md", 1)
GAINED = {
    **{way: {GUIDE} for way in ("crlf", "bom", "utf-16-le", "utf-16-be", "tabs", "setext")},
    "no-final-newline": {GUIDE, ("carried.modified", "ruff.toml", 1)},
    "yaml": {("carried.modified", CI, 19)},
    "heading-case": {("carried.modified", "AGENTS.md", 10)},  # the first difference moves up to the heading
}
LOST = {
    "heading-case": {("carried.modified", "AGENTS.md", 12)},
    "crlf": {("text.eol", "run.bat", 1)},
    "no-final-newline": {("carried.stale", "ruff.toml", 1)},
}
NAMES = ["a b", "caf\xe9", "re\u0301sume\u0301", "-rf"]
if sys.platform == "linux":
    NAMES += ["two\nlines", os.fsdecode(b"not-utf8-\xe9")]


def places(report):
    return set(brief(report["findings"], "check", "path", "line"))


def test_the_fixture_trips_every_offline_group(drifted):
    checks = {finding["check"] for finding in drifted.report["findings"] if finding["level"] != "unverified"}
    assert {check.partition(".")[0] for check in checks} == {
        *("branches", "carried", "context", "dependabot", "hub", "imports", "linters", "memory", "readme", "refs"),
        *("registry", "rules", "text", "versions", "workflows"),
    }


@pytest.mark.parametrize("way", SAVINGS)
def test_a_resaved_project_has_the_same_findings(drifted, way):
    resave(drifted.repo, way)
    clean, saved = places(drifted.report), places(drifted.repo.report())
    assert (saved - clean, clean - saved) == (GAINED.get(way, set()), LOST.get(way, set()))


@pytest.mark.parametrize("way", ["crlf", "utf-16-le", "jsonc"])
def test_a_resaved_hub_asks_for_the_same(drifted, way):
    guide = drifted.hub.read("guides/review.md")
    resave(drifted.hub, way)
    drifted.hub.commit({"guides/review.md": guide})
    assert places(drifted.repo.report()) == places(drifted.report)


@pytest.mark.parametrize("way", ["crlf", "utf-16-le"])
def test_every_command_reads_a_resaved_project_alike(drifted, way):
    repo = drifted.repo

    def outputs():
        memory = repo.driftgate("memory")
        context = repo.driftgate("context").out.count("docs/hop")
        return memory, context, repo.driftgate("lock"), repo.read(".driftgate.lock")

    clean = outputs()
    resave(repo, way)
    assert outputs() == clean
    assert repo.driftgate("fix", "--write", "--select", "text.ascii").status == 0
    assert SAVINGS[way]("README.md", "Pick a colour - any.")[2:] in (repo.path / "README.md").read_bytes()
    assert repo.driftgate("baseline").status == 0
    repo.commit({".driftgate-baseline.json": SAVINGS[way]("", repo.read(".driftgate-baseline.json"))})
    assert repo.driftgate("audit").status == 0
    run = repo.stage({"new.md": SAVINGS[way]("new.md", "# New\n\nA \u2014 b\n")}).hook("driftgate")
    assert (run.status, run.out.splitlines()[0]) == (1, "new.md:3: text.ascii U+2014 EM DASH is not ASCII")


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (
            "guides/review.md",
            b"# Review\r\n\r\nRead the tests first.\r\n",
            "guides/review.md only in its line ends or encoding",
        ),
        ("ruff.toml", b"line-length = 120", "templates/ruff.toml only in its final newline"),
    ],
)
def test_a_copy_that_looks_the_same_says_how_it_differs(drifted, path, content, cause):
    findings = drifted.repo.write({path: content}).findings("carried.modified")
    assert (path, f"it differs from the hub's {cause}") in brief(findings, "path", "evidence")


def test_odd_names_pass_through_every_command(drifted):
    repo, paths = drifted.repo, sorted(f"{name}.md" for name in NAMES)
    repo.stage(dict.fromkeys(paths, "A \u2014 b\n"))
    hook = call(hook_main, "ascii", *paths, cwd=repo.path)
    assert (hook.status, hook.out.count(".md:1: text.ascii")) == (1, len(paths))
    assert [f["path"] for f in repo.findings("text.ascii") if f["path"] != "README.md"] == paths
    for form in "text", "sarif", "github", "markdown", "issue", "memorylint", "html":
        run = repo.driftgate("audit", "--select", "text.ascii", "--format", form, "--output", repo.path.parent / form)
        assert (run.status, run.err) == (1, "")
    assert repo.driftgate("baseline", "--select", "text.ascii").status == 0
    assert {row["path"] for row in json.loads(repo.read(".driftgate-baseline.json"))["findings"]} == {
        *paths,
        "README.md",
    }
    assert repo.findings("text.ascii") == []
    repo.write({".driftgate-baseline.json": None}).driftgate("fix", "--write", "--select", "text.ascii")
    assert {repo.read(path) for path in paths} == {"A - b\n"}


@pytest.mark.skipif(sys.platform == "darwin", reason="git composes the accents of names there")
def test_a_reference_whose_accent_is_encoded_otherwise_says_so(repo):
    repo.commit({"cafe\u0301.md": "# Menu\n", "AGENTS.md": "See [it](caf\xe9.md).\n", "CLAUDE.md": "@caf\xe9.md\n"})
    assert brief(repo.findings("refs.link"), "message", "evidence") == [
        ("caf\xe9.md encodes its accents differently, which fails on Linux", "it is 'cafe\\u0301.md'")
    ]
    assert brief(repo.findings("imports"), "evidence") == [("the encoding of an accent differs, which fails on Linux",)]
