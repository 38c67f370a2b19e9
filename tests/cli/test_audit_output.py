"""What `audit` and `fix` print for a person, held whole. `pytest --snapshot-update` rewrites the snapshots."""

import pytest

from driftgate.core.finding import Place, found
from driftgate.core.report import Report, Stamp
from driftgate.reports import text
from tests.support import GitRepo

SOUND = {
    ".driftgate.yml": "select: [refs, text.ascii]\n",
    "AGENTS.md": """\
        # Shop

        - The loader is `src/load.py`.
        - Keep `src/load.py` free of prints.
        - Read [the guide](docs/guide.md).
        - Run `npm run e2e` before you push.
        """,
    "docs/guide.md": "Start at [the loader](../src/load.py).\n",
    "package.json": {"scripts": {"e2e": "playwright test", "lint": "eslint"}},
    "src/load.py": "def load(): ...\n",
}
RENAME = {"src/load.py": None, "src/io/load.py": SOUND["src/load.py"]}
NO_SCRIPT = {"package.json": {"scripts": {"lint": "eslint"}}}
ARROWS = {"README.md": "".join(f"- Step {n} \u2192 step {n + 1}\n" for n in range(16))}
UNREADABLE = {"package.json": "{\n"}


@pytest.fixture
def shop(fixed_dates, tmp_path):
    shop = GitRepo(tmp_path / "shop")
    shop.commit(SOUND)
    return shop


@pytest.mark.parametrize(
    ("commits", "line"),
    [
        pytest.param([], "audit", id="clean"),
        pytest.param([], "audit --select memory", id="nothing applies"),
        pytest.param([RENAME, NO_SCRIPT, ARROWS], "audit", id="failing"),
        pytest.param([UNREADABLE], "audit", id="unverified"),
        pytest.param([UNREADABLE], "audit --require-complete", id="unverified and required"),
        pytest.param([ARROWS, UNREADABLE], "audit", id="failing and unverified"),
        pytest.param([NO_SCRIPT], "audit --fail-on defect", id="fail on defect"),
        pytest.param([NO_SCRIPT], "audit --fail-on never", id="fail on never"),
        pytest.param([ARROWS, UNREADABLE], "audit --fail-on never --require-complete", id="only incomplete fails"),
        pytest.param([NO_SCRIPT, {}], "audit --since HEAD~1", id="nothing new"),
        pytest.param([ARROWS, NO_SCRIPT], "audit --since HEAD~1", id="something new"),
        pytest.param([NO_SCRIPT], "audit --format github --fail-on defect", id="annotations"),
        pytest.param([RENAME, NO_SCRIPT], "fix", id="fix as a diff"),
        pytest.param([RENAME, NO_SCRIPT], "fix --write --fail-on never", id="fix written"),
    ],
)
def test_output(shop, snapshot, commits, line):
    for files in commits:
        shop.commit(files)
    assert shop.driftgate(*line.split()).transcript == snapshot


def test_much_advice_is_brief_and_keeps_every_place(snapshot):
    guesses = [found("refs.path", Place(f"{n}.md", 1), "a", "gone?", remedy="look", confidence="low") for n in range(6)]
    proven = found("refs.link", Place("z.md"), "", "gone", remedy="mend it")
    report = Report(Stamp("now", "1", "shop", None, None, None), [], [*guesses, proven], [])
    assert text.render(report) == snapshot
    assert "fix: look" in text.render(report, verbose=True)


@pytest.mark.parametrize("line", ["audit", "audit --branch main", "audit --since HEAD~2 --select refs,text", "fix"])
def test_the_named_command_fixes_what_it_promises(shop, line):
    shop.commit(RENAME)
    shop.commit(ARROWS)
    run = shop.driftgate(*line.split())
    assert "(19 can be fixed: driftgate fix --write" in run.out + run.err
    assert shop.driftgate(*run.offered).status == 0


def test_the_named_command_works_from_another_folder(shop, tmp_path):
    shop.commit(ARROWS)
    outside = GitRepo(tmp_path, init=False)
    assert outside.driftgate(*outside.driftgate("audit", "shop").offered).status == 0


def test_a_commit_that_is_not_checked_out_is_offered_a_patch(shop, tmp_path):
    shop.commit(ARROWS)
    bare = shop.clone(tmp_path / "bare", "--bare")
    shop.commit({"README.md": None})
    for repo, words in (bare, ()), (shop, ("--branch", "HEAD~1")):
        command = repo.driftgate("audit", *words).offered
        assert command == ["fix", *words]
        assert "+- Step 0 -> step 1\n" in repo.driftgate(*command).out


def test_the_named_comment_silences_the_finding(shop):
    shop.commit(NO_SCRIPT)
    comment = shop.driftgate("audit").out.partition("end its line with ")[2].partition(".\n")[0]
    shop.commit({"AGENTS.md": f"{shop.read('AGENTS.md').rstrip()} {comment}\n"})
    assert shop.driftgate("audit").out.endswith("\nNo problems\n")
