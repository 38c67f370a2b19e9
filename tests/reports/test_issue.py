"""The convergence issue as a maintainer reads it."""

import re
import shlex

import pyromark
import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from driftgate.core.leads import Leads
from driftgate.reports.issue import BODY_LIMIT, render, size
from tests.action.issue_edits import WITH_TICKS
from tests.github.reports import fault, obstacle, report

RETIRED = "The hub runs this script for every member now, so a copy only falls behind. " * 3


class AsText(SingleFileSnapshotExtension):
    """The README's picture is drawn from one of these."""

    file_extension = "txt"
    _write_mode = WriteMode.TEXT


@pytest.fixture
def shop(repo, hub, monkeypatch):
    """A rename, a removed script, typography, and files of the hub's that are behind, changed and retired."""
    for role in "AUTHOR", "COMMITTER":
        monkeypatch.setenv(f"GIT_{role}_DATE", "1772442900 +0000")
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.com")  # only printed
    for clone, name in (repo, "shop"), (hub, "standards"):
        clone.git("remote", "add", "origin", f"https://github.com/acme/{name}")
    shared = {"ruff.toml": "line-length = 100\n", "SECURITY.md": "# Security\n\nReport it in private.\n"}
    scripts = {"release.sh": "echo release\n", "publish.sh": "echo publish\n"}
    manifest = {"baseline": [{"path": path, "fidelity": "verbatim"} for path in shared]}
    gaps = {"gaps": [{"path": path, "disposition": "retire", "reason": RETIRED} for path in scripts]}
    hub.commit({**shared, **scripts, "spec/files.json": manifest, "spec/divergences.json": gaps})
    hub.commit({"ruff.toml": "line-length = 120\n"}, "Allow longer lines (#41), thanks @someone")
    repo.commit(
        {
            **shared,
            **scripts,
            ".driftgate.yml": "extend-select: [text.ascii]\n",
            "AGENTS.md": "# Shop\n\n- Read `docs/style.md` first.\n- Run `pnpm run e2e`.\n- [Style](docs/style.md)\n",
            "CLAUDE.md": "@AGENTS.md\n@docs/style.md\n",
            "README.md": "# Shop\n\nCart \u2192 order.\nOrder \u2192 invoice.\nInvoice \u2192 payment.\n",
            "package.json": {"scripts": {"e2e": "playwright test", "lint": "eslint"}},
            "docs/style.md": "# Style\n\nBe brief.\n",
        }
    )
    repo.git("mv", "docs/style.md", "docs/house-style.md")
    repo.commit(message="Rename the style guide")
    return repo


def body_of(shop, *words):
    return shop.driftgate("issue", "--dry-run", "--hub", "../standards", *words).out


def in_sight(body):
    """The lines that show while every fold is closed."""
    depth, shown = 0, []
    for line in pyromark.html(body).split("\n"):
        shown += [re.sub(r"<[^>]*>", "", line)] * (depth == 0)
        depth += line.count("<details") - line.count("</details")
    return list(filter(None, shown))


def test_without_boxes(shop, snapshot):
    assert body_of(shop) == snapshot(extension_class=AsText)


def test_with_boxes_after_a_change(shop, github, monkeypatch, snapshot):
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.com")
    shop.write({".driftgate.yml": "extend-select: [text.ascii]\nhub: ../standards\n"})
    shop.commit({**WITH_TICKS, "notes.txt": "a \u2014 b\n", "docs/faq.md": "Yes \u2014 no.\n"})
    shop.driftgate("issue", "--hub", "../standards")
    later = {"package.json": {"scripts": {"lint": "eslint"}}, "docs/faq.md": "Yes - no.\n", "notes.txt": None}
    shop.commit({**later, "SECURITY.md": "# Security\n\nOpen an issue.\n"}, "Drop the browser tests")
    shop.driftgate("issue", "--hub", "../standards")
    # The state's bytes depend on the version of zlib.
    assert re.sub(r"(state v1) \S+", r"\1 DATA", github.repo.issues[0]["body"]) == snapshot(extension_class=AsText)


def test_what_is_advice_or_out_of_sight(snapshot):
    findings = fault("guess", confidence="low"), fault("advice", level="note"), obstacle("live.secret")
    assert render(report(*findings, flags=("--live",))) == snapshot(extension_class=AsText)


def test_a_hubs_long_reason_is_given_once(shop):
    assert body_of(shop).count(RETIRED.strip()) == 1


def test_a_long_remedy_is_whole_and_given_once():
    command = f"run `gh api {'-f key=value ' * 100}`"
    settings = [fault(f"main > {key}", None, "live.protection")._replace(remedy=command) for key in "ab"]
    other = fault("develop > a", None, "live.protection")
    assert [render(report(*each)).count("key=value") for each in (settings, [*settings, other])] == [100, 100]


def test_uncommitted_lines_have_no_link(shop):
    body = body_of(shop.write({"README.md": "\n" + shop.read("README.md")}))
    assert ("/README.md" in body, "/AGENTS.md?plain=1#L3" in body) == (False, True)


def commands_in(body):
    return [shlex.split(line) for line in body.split("\n") if re.match("driftgate (audit|fix)", line)]


@pytest.mark.parametrize(
    ("origin", "config", "named"),
    [
        ("https://x:secret@github.com/acme/standards", "", ["--hub", "https://github.com/acme/standards"]),
        ("/somewhere/else", "hub: https://github.com/acme/standards\n", []),
        ("file:///somewhere/else", "", ["--hub", "HUB"]),
    ],
)
def test_the_commands_name_no_folder_of_this_machine(shop, hub, origin, config, named):
    hub.git("remote", "set-url", "origin", origin)
    shop.commit({".driftgate.yml": config})
    body = body_of(shop, "--hub", hub, "--branch", "main")
    assert commands_in(body) == [
        ["driftgate", "fix", "--write", *named],
        ["driftgate", "audit", *named, "--branch", "main"],
    ]
    assert (str(hub) in body, "secret" in body) == (False, False)


def test_users_text_stays_text():
    odd = "@team #12 <img> $x$ [a](b)\n# title </details>"
    body = render(report(fault(message=odd), fault(message=odd, path="@b.md", check="text.eol")))
    assert "<code>@team</code> <code>#12</code> &lt;img&gt; <code>$x$</code> [a](b)\\n# title &lt;/details&gt;" in body
    assert "`@team` `#12` \\<img\\> \\$x\\$ \\[a\\](b)\\\\n# title \\</details\\>" in body
    assert "<i>(<code>@b.md:1</code>)</i>" in body


def test_many_causes_fit_a_screen_and_none_is_lost():
    audited = report(*(fault(f"name{n}", broken_by=f"{n:040}") for n in range(60)))
    body = render(audited)
    assert (len(in_sight(body)), in_sight(body)[-2]) == (17, "47 more causes")
    assert all(finding.id in body for finding in audited.findings)


def test_links_go_before_findings_do():
    audited = report(*(fault(f"word{n}", line=n + 1) for n in range(400)))
    body = render(audited._replace(leads=Leads(file_urls={"README.md": f"https://github.example/{'x' * 100}"})))
    assert (body.count("is wrong"), body.count("github.example")) == (400, 100)


def test_a_long_line_is_shown_where_it_changes(shop):
    shop.commit({**WITH_TICKS, "README.md": "word " * 100 + "a \u2192 b\n"})
    shop.commit({".driftgate.yml": "extend-select: [text.ascii]\nhub: ../standards\n"})
    assert re.search(r"\n-\.\.\.[a-z ]*a \u2192 b\n\+\.\.\.[a-z ]*a -> b\n", body_of(shop))


def test_a_copy_that_is_far_behind_names_what_it_lacks(shop, hub):
    for width in range(35):
        hub.commit({"ruff.toml": f"line-length = {width}\n"}, f"Try {width}")
    assert re.search(r"This one lacks .*`Try 34`, .*`Try 33`, .*`Try 32` and more\.", body_of(shop))


def test_every_fix_that_waits_is_counted_and_can_be_approved(shop, monkeypatch):
    monkeypatch.setattr("driftgate.commands.proposals._MAX_APPROVALS", 1)
    body = body_of(shop)
    assert ("2 more with your approval" in body, body.count("--approve")) == (True, 2)


def test_links_follow_the_name_that_was_given_for_an_ssh_alias(shop):
    shop.git("remote", "set-url", "origin", "git@work:acme/shop.git")
    assert "(https://github.com/acme/shop/blob/" in body_of(shop, "--repo", "acme/shop")


def test_the_command_names_a_hub_commit_that_a_clone_would_not_start_on(shop, hub):
    hub.git("update-ref", "refs/remotes/origin/HEAD", "HEAD")
    draft = hub.commit({"ruff.toml": "line-length = 80\n"})
    assert commands_in(body_of(shop, "--offline"))[1][2:] == [
        "--hub",
        "https://github.com/acme/standards",
        "--hub-ref",
        draft,
    ]


def test_5000_findings_fit_and_hide_no_other_cause():
    drift = [fault("\u4e2d" * 20, f"docs/{n}.md") for n in range(5000)]
    huge = fault("x" * 100_000, "z.md", "text.invisible")
    body = render(report(*drift, huge, fault(check="text.eol"), obstacle("live.secret")))
    assert BODY_LIMIT * 0.7 < size(body) <= BODY_LIMIT
    assert f"{5000 - body.count('- `docs/')} more findings left out for size." in body
    assert all(text in body for text in (f"- `z.md:1`: {'x' * 400}", "dash is wrong", "- could not be seen."))
