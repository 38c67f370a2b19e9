import json
import re

import pyromark
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftgate.core.finding import Place, found, with_ids
from driftgate.core.report import Outcome, Report, Stamp
from driftgate.reports import escape, markdown, render

STAMP = Stamp("2026-03-02T09:15:00Z", "0.1.0", "acme/shop", "main", "1a2b3c4d" * 5, None)


def report_of(*findings):
    return Report(STAMP, [Outcome("carried.stale", "fail")], with_ids(findings), [])


def finding(path="docs/a b.md", line=3, message="it is behind", **more):
    return found("carried.stale", Place(path, line, 5), "old", message, remedy="replace it", evidence="proof", **more)


def test_a_guess_never_fails_a_run():
    report = report_of(finding(level="defect", confidence="medium"))
    assert (report.verdict, report.fails("drift")) == ("operational", False)
    assert render(report, "github").startswith("::warning ")


def test_an_annotation_escapes_its_properties_and_message():
    assert render(report_of(finding("a,b:c.md", message="50%\n::error::x")), "github").splitlines()[0] == (
        "::error file=a%2Cb%3Ac.md,line=3,endLine=3,col=5,title=carried.stale%3A drift"
        "::50%25%0A::error::x (proof). Fix: replace it"
    )


def test_sarif_places_each_result_and_points_at_its_rule():
    [run] = json.loads(render(report_of(finding()), "sarif"))["runs"]
    [result] = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == "carried.stale"
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "docs/a%20b.md"},
        "region": {"startLine": 3, "endLine": 3, "startColumn": 5},
    }


def test_markdown_fits_a_limit_and_says_what_it_left_out():
    text = markdown.render(report_of(*(finding(line=line) for line in range(1, 501))), limit=5000)
    assert len(text.encode()) <= 5000
    assert text.count("it is behind") + int(re.search(r"(\d+) more findings left out", text)[1]) == 500


@pytest.mark.parametrize("name", ["text", "github", "markdown", "issue"])
def test_no_escape_sequence_or_workflow_command_comes_alive(name):
    hostile = "x\n::stop-commands::t\r\x1b[2J##[error]"
    text = render(report_of(finding(hostile, message=hostile)._replace(source_line=hostile)), name)
    assert not re.search(r"[\x1b\r]|##\[|^\s*::stop", text, re.MULTILINE)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"`*_[]()<>!#|~\\&- \n", "@team", "#12", "http://x.y", "<b>", "1.", "12)", "a"])))
def test_users_text_renders_as_text_in_markdown(pieces):
    html = pyromark.html(escape.markdown("".join(pieces)), options=pyromark.Options.ENABLE_STRIKETHROUGH)
    assert set(re.findall(r"</?(\w+)", html)) <= {"p", "code"}
    assert not re.search(r"@\w|#\d|://", re.sub(r"<code>.*?</code>", " ", html))
