"""The page in headless Chromium. Where CHROMIUM names the program, as in .ci/run, nothing here is skipped."""

import base64
import hashlib
import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from driftgate.core.finding import Decision, Related
from driftgate.core.report import Outcome, Suppressed
from driftgate.reports import escape
from driftgate.reports.fleet import render
from tests.reports.pages import entry, fleet, miss, sweep_of

pytestmark = pytest.mark.slow

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
HOSTILE = "\"'></script></pre><img src=x onerror=alert(1)><!--&amp;"
CONTRAST = """nodes => nodes.map(node => {
  const light = color => color.match(/[\\d.]+/g).slice(0, 3).map(part => ((part / 255 + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const style = getComputedStyle(node);
  const ratio = light(style.color) / light(style.backgroundColor);
  return Math.max(ratio, 1 / ratio);
})"""


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("CHROMIUM") or "chromium")
    if not program:
        give_up = pytest.fail if os.environ.get("CHROMIUM") else pytest.skip
        give_up("the HTML report was not opened in a browser: Chromium is not installed (.ci/run runs this test)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a page. Any request, script error, dialog or breach of the page's policy fails the test."""
    path, contexts, events = tmp_path / "page.html", [], []

    def opened(source, **options):
        path.write_text(source if isinstance(source, str) else "".join(render(source, "html")), encoding="utf-8")
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.on("request", lambda request: request.url == path.as_uri() or events.append(request.url))
        for name in "console", "pageerror", "dialog":
            page.on(name, lambda event: events.append(event))
        page.goto(path.as_uri())
        return page

    opened.events = events
    yield opened
    for context in contexts:
        context.close()
    assert events == []


@pytest.fixture
def page(show, tmp_path):
    return show(fleet(tmp_path))


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def visible(page):
    return [item.get_attribute("id") for item in page.locator(".item:visible").all()]


def test_the_page_tells_the_whole_sweep(page):
    assert texts(page, "#verdict .badge") == ["not-operational", "incomplete"]
    assert texts(page, ".totals li") == [
        "3 of 4 audited", "1 defect", "3 drift", "0 unverified", "3 by hand", "3 silenced",
    ]  # fmt: skip
    assert texts(page, ".question summary, .question dd") == [
        "3 of 3 STYLE.md it is behind carried.stale",
        "api, blog, shop",
    ]
    assert texts(page, "#failed dl > *") == ["vault", "the repository is empty"]
    assert texts(page, "#registry dl > *") == ["stray", "the registry lacks this repository; add it"]
    assert texts(page, "#skipped dl > *") == ["attic", "archived"]
    assert texts(page, "#r1 .line") == [
        "drift STYLE.md:3 it is behind shared carried.stale",
        "by hand The tone is plain docs.tone",
        "silenced OLD.md:3 it is behind refs.path",
        "silenced its config switches this check off refs.link",
        "silenced its config excludes vendor/",
    ]
    assert texts(page, "#r1-2 dd")[0] == "inline: kept for history"


def test_a_cell_leads_to_its_findings_even_those_of_a_covering_check(page):
    assert texts(page, "thead .turned") == ["carried", "refs", "python", "docs"]
    page.get_by_role("link", name="shop, python: defect (1 defect)").click()
    expect(page.locator("#r2-0 summary")).to_be_focused()
    assert visible(page) == ["r2-0"]
    assert texts(page, "#r2-0 dd:visible") == [
        "removed in 1a2b3c4", "mend it", "@@ -3,1 +3,1 @@ -old +new", "refs, python",
    ]  # fmt: skip


def test_a_check_that_could_not_look_is_listed_with_its_reason(show, tmp_path):
    page = show(sweep_of(tmp_path, entry("api", checks=[Outcome("refs.path", "unverified", "a.md is broken")])))
    assert texts(page, "a.cell.unverified, .line") == ["1", "unverified a.md is broken refs.path"]


def test_filters_combine_and_clear(page):
    page.select_option("#level", "drift")
    assert visible(page) == ["r0-0", "r1-0", "r2-1"]
    page.select_option("#repo", label="blog")
    assert (visible(page), page.inner_text("#shown")) == (["r1-0"], "1 of 11")
    page.check("#unshared")
    assert (visible(page), page.is_visible("#nothing")) == ([], True)
    page.click("#clear")
    assert (page.inner_text("#shown"), page.is_visible("#nothing")) == ("11 of 11", False)
    page.select_option("#dimension", label="refs")
    assert visible(page) == ["r0-1", "r1-2", "r1-3", "r2-0"]
    page.fill("#text", "REMOVED shop")
    assert visible(page) == ["r2-0"]


def test_the_keyboard_reaches_a_finding_and_the_search(page):
    page.focus("#order")
    for key in "Tab", "ArrowDown", "ArrowDown", "End", "Home", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#r2-1 summary")).to_be_focused()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#q1 summary")).to_be_focused()
    page.keyboard.press("Enter")
    assert not page.is_visible("#q1 dl")
    page.keyboard.type("/a/b")
    assert page.input_value("#text") == "a/b"
    assert page.locator('#matrix a[tabindex="0"]').count() == 1


def test_the_matrix_sorts_worst_first(page):
    page.select_option("#order", "worst")
    assert texts(page, "tbody th") == ["shop", "api", "blog"]


@pytest.mark.parametrize(
    ("scheme", "other", "colors"),
    [
        ("light", "dark", ["rgb(246, 247, 249)", "rgb(17, 21, 27)"]),
        ("dark", "light", ["rgb(17, 21, 27)", "rgb(246, 247, 249)"]),
    ],
)
def test_each_theme_is_legible_and_needs_no_color(show, tmp_path, scheme, other, colors):
    page = show(fleet(tmp_path), color_scheme=scheme)
    expect(page.locator("body")).to_have_css("background-color", colors[0])
    assert min(page.locator("body, .badge, a.cell, th").evaluate_all(CONTRAST)) >= 4.5
    signs = page.locator(".legend .badge").evaluate_all("all => all.map(n => getComputedStyle(n, '::before').content)")
    assert len(set(signs)) == 7
    page.select_option("#theme", other)
    expect(page.locator("body")).to_have_css("background-color", colors[1])


def test_it_works_without_scripts(show, tmp_path):
    page = show(fleet(tmp_path), java_script_enabled=False)
    assert page.locator("select:visible, input:visible").count() == 0
    page.get_by_role("link", name="shop, refs").click()
    page.click("#r2-0 summary")
    assert page.is_visible("#r2-0 pre")


def test_a_narrow_screen_scrolls_only_the_matrix(show, tmp_path):
    page = show(fleet(tmp_path), viewport={"width": 360, "height": 700})
    page.select_option("#repo", label="shop")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_users_text_stays_text(show, tmp_path):
    text = HOSTILE
    finding = miss(text, text, message=text, evidence=f"`{text}`", remedy=text, related=[Related(text, 1, text)])
    checks = [Outcome(text, "pass"), Outcome("a.b", "manual", decision=Decision(text, text, manual=True))]
    more = {"suppressed": [Suppressed(finding, "inline", text)], "switched_off": [text], "excluded": [text]}
    members = [entry(f"{text}{n}", finding, checks=checks, diff=f"+{text}", **more) for n in range(3)]
    sweep = sweep_of(tmp_path, *members, {"name": text, "status": "failed", "error": text}, hub=text)
    sweep.registry = {"status": text, "reason": text, "problems": [{"name": text, "message": text, "remedy": text}]}
    sweep.skipped = [{"name": text, "status": text}]
    page = show(sweep)
    assert (page.locator("img, [onerror]").count(), page.locator("script").count()) == (0, 1)
    assert texts(page, "#r0-0 dd")[:4] == [text, text, f"{text}:1 {text}", f"+{text}"]
    assert page.locator("a.cell").first.get_attribute("title").startswith(f"{text}0, {text}: drift")
    page.fill("#text", f"{text}2")
    assert page.inner_text("#shown") == "5 of 15"


def test_the_policy_stops_any_other_script(show, tmp_path):
    source = "".join(render(fleet(tmp_path), "html"))
    page = show(source.replace("<main>", "<main><script>document.title = 'ran'</script>"))
    assert page.title() == "driftgate: Fleet sweep"
    assert "Content Security Policy" in show.events.pop().text


def test_a_sweep_that_audited_nothing_has_no_matrix(show, tmp_path):
    page = show(sweep_of(tmp_path, {"name": "vault", "status": "failed", "error": "gone"}))
    assert texts(page, "h2, #verdict .unverified") == ["incomplete", "Could not be audited (1)"]


def test_one_audit_gets_the_same_page(show, repo):
    repo.commit({"AGENTS.md": "# Shop\n\nSee [the guide](docs/guide.md).\n"})
    page = show(repo.driftgate("audit", "--select", "refs.link", "--format", "html").out)
    assert texts(page, "h1, .item:visible .place, .item:visible .check") == [
        "Audit of shop",
        "AGENTS.md:3",
        "refs.link",
    ]


def test_the_escaper_spells_out_what_cannot_be_seen():
    assert escape.html('<a b="\u202e\n\udcff">##[') == r"&lt;a b=&quot;\u202e\n\udcff&quot;&gt;##&#91;"
    assert escape.html_prose("use `<b>` & `") == "use <code>&lt;b&gt;</code> &amp; `"


@pytest.mark.parametrize("tag", ["style", "script"])
def test_the_policy_holds_the_hash_of_what_is_on_the_page(tmp_path, tag):
    source = "".join(render(fleet(tmp_path), "html"))
    [content] = re.findall(f"(?s)<{tag}>(.*?)</{tag}>", source)
    assert f"{tag}-src 'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'" in source


def test_each_repository_is_written_before_the_next_is_read(tmp_path):
    sweep, read, written = sweep_of(tmp_path, entry("api"), entry("blog")), [], []
    entries = sweep.entries
    sweep.entries = lambda: (read.append(member["name"]) or member for member in entries())
    for piece in render(sweep, "html"):
        if "<tr data-repo" in piece or "<h3>" in piece:
            written.append(read[-1])
    assert written == ["api", "blog"] * 2


def test_the_tables_of_files_and_versions(show, tmp_path):
    def member(name, state, *pinned):
        return entry(name, shared_files={"a.toml": state}, versions={"action": {"x/y": pinned, f"own/{name}": ["v1"]}})

    page = show(sweep_of(tmp_path, member("blog", "ok", "v5"), member("shop", "behind", "v4", "v5.1"), entry("wiki")))
    assert texts(page, "#files th, #files td") == ["File", "blog", "shop", "wiki", "a.toml", "ok", "behind", ""]
    assert texts(page, "#versions tbody th, #versions td") == ["x/y action", "v5", "v4, v5.1", ""]
    assert texts(page, "#versions .badge") == ["v4, v5.1"]


def test_a_dimension_that_only_repeats_built_in_checks_has_no_column(show, tmp_path):
    repeated = Outcome(
        "hub.readme.links", "pass", decision=Decision("", "readme-structure", covered_by=("readme.links",))
    )
    checks = [Outcome("readme.links", "pass"), repeated]
    page = show(sweep_of(tmp_path, entry("shop", miss("readme.links", "README.md"), checks=checks)))
    assert texts(page, "#matrix .turned") == ["readme"]
    checks.append(Outcome("hub.readme.tone", "manual", decision=Decision("Plain", "readme-structure", manual=True)))
    page = show(sweep_of(tmp_path, entry("shop", miss("readme.links", "README.md"), checks=checks)))
    assert [cell.get_attribute("class") for cell in page.locator("#matrix .cell").all()] == [
        "cell drift",
        "cell manual",
    ]
