"""A hook skips what a commit cannot have broken, and says the same as if it had skipped nothing."""

import json
import subprocess
import sys

import pytest

from driftgate.engine import verdict
from tests.support import GitRepo

AGENTS = """\
    # Shop

    @docs/style.md

    See [the setup](docs/set_up.md#install), [the tour](docs/tour%20one.md#start) and [the API](api.md#calls).
    The cart is in `src/cart.py`. Run `nox -s lint`. Always indent with tabs.

    Read @notes.md, then begin.
    """
FILES = {
    "AGENTS.md": AGENTS,
    "CLAUDE.md": "@AGENTS.md\n",
    "README.md": "# Shop\n",
    "LICENSE.md": "Free.\n",
    "TEAM.md": "# Team\n",
    ".gemini/settings.json": {"context": {"fileName": "TEAM.md"}},
    "docs/style.md": "@deep.md\n",
    "docs/deep.md": "Be brief.\n",
    "docs/set_up.md": "# Install\n",
    "docs/tour one.md": "# Start\n",
    "docs/calls.md": "# Calls\n",
    "docs/extra.md": "# Extra\n",
    "docs/release.md": "Version 1.2.0\n",
    "noxfile.py": "import nox\n\n@nox.session\ndef lint(session): ...\n",
    "pyproject.toml": '[project]\nname = "shop"\nversion = "2.3.0"\n',
    "src/shop/__init__.py": '__version__ = "2.3.0"\n',
    "src/cart.py": "x = 1\n",
    "web/VERSION": "1.2.0\n",
    ".driftgate.yml": """\
        hub: ../hub
        refs: {include: [docs/extra.md]}
        versions:
          - source: {file: web/VERSION}
            mirrors: [{file: ./docs/release.md, pattern: 'Version (\\S+)'}]
        """,
}
ORDINARY = {"README.md": "# The shop\n", "src/cart.py": "x = 2\n"}


@pytest.fixture
def shop(tmp_path):
    manifest = {"baseline": [{"path": "LICENSE.md", "fidelity": "verbatim"}]}
    GitRepo(tmp_path / "hub").commit({"spec/files.json": manifest, "LICENSE.md": "Free.\n"})
    shop = GitRepo(tmp_path / "shop").write(FILES).link("api.md", "docs/calls.md")
    assert shop.driftgate("lock").status == 0
    shop.commit()
    return shop


@pytest.mark.parametrize(
    ("change", "check"),
    [
        ({"docs/set_up.md": "# Other\n"}, "refs.link"),
        ({"docs/tour one.md": "# Other\n"}, "refs.link"),
        ({"docs/calls.md": "# Other\n"}, "refs.link"),
        ({"docs/extra.md": "# Extra\n\n[Up](#nowhere)\n"}, "refs.link"),
        ({"src/cart.py": None}, "refs.path"),
        ({"noxfile.py": "import nox\n\n@nox.session\ndef style(session): ...\n"}, "refs.command"),
        ({"docs/deep.md": "@./gone.md\n"}, "imports.missing"),
        ({"docs/deep.md": None}, "imports.missing"),
        ({"LICENSE.md": None}, "carried.missing"),
        ({"docs/release.md": None}, "versions.mismatch"),
        ({"TEAM.md": "@./gone.md\n"}, "imports.missing"),
        ({"notes.md": "Notes.\n"}, "imports.syntax"),
        ({"docs/deep.md": "Always indent with spaces.\n"}, "rules.conflict"),
        ({"src/shop/__init__.py": '__version__ = "2.4.0"\n'}, "versions.mismatch"),
        ({"docs/release.md": "Version 1.3.0\n"}, "versions.mismatch"),
        ({"LICENSE.md": "Not free.\n"}, "carried.modified"),
        ({"MEMORY.md": "- **Version:** 1.0.1\n"}, "memory.stale"),
    ],
)
def test_a_fault_is_reported_as_if_nothing_were_skipped(shop, monkeypatch, change, check):
    gated = shop.stage({**ORDINARY, **change}).hook("driftgate")
    monkeypatch.setattr(verdict, "within_reach", lambda repo, check_ids: check_ids)
    assert gated == shop.hook("driftgate")
    assert gated.status == 1
    assert f" {check} " in gated.out


_WATCHED_RUN = """
import json, sys
commands = []
sys.addaudithook(lambda event, details: event == "subprocess.Popen" and commands.append(details[1]))
from driftgate_hooks.main import main
print(json.dumps([main(["driftgate"]), len(commands), sorted(sys.modules)]))
"""


def watched_run(repo):
    done = subprocess.run([sys.executable, "-c", _WATCHED_RUN], cwd=repo, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def test_an_ordinary_commit_imports_only_the_text_checks_and_starts_six_processes(shop):
    status, processes, modules = watched_run(shop.stage(ORDINARY))
    assert (status, processes) == (0, 6)
    assert {"requests", "github", "git", "hashlib", "driftgate.hub.defaults"}.isdisjoint(modules)
    checks = {name.removeprefix("driftgate.checks.") for name in modules if name.startswith("driftgate.checks.")}
    # A group's `__init__` only says what the group reads.
    assert {name for name in checks if "." in name and not name.startswith("text.")} == set()


def test_an_ordinary_commit_imports_nothing_about_hubs_where_there_is_none(tmp_path):
    repo = GitRepo(tmp_path)
    repo.commit({"AGENTS.md": "# Shop\n", "src/cart.py": "x = 1\n"})
    status, _, modules = watched_run(repo.stage({"src/cart.py": "x = 2\n"}))
    assert status == 0
    assert [name for name in modules if name.startswith("driftgate.hub")] == []


def test_a_large_commit_starts_few_processes_and_imports_no_api_client(shop):
    shop.commit({f"src/old_{number}.py": f"x = {number}\n" for number in range(50)})
    change = {f"src/old_{number}.py": None for number in range(50)}
    change |= {f"docs/new_{number}.md": f"Page {number}\n" for number in range(50)}
    status, processes, modules = watched_run(shop.stage({**change, "src/cart.py": None}))
    assert status == 1
    assert processes <= 15
    assert {"requests", "github", "git"}.isdisjoint(modules)


EXCUSED = "# Shop\n\n## Examples\n\nFirst.\n\nSecond.\n\nRead [the plan](plan.md).\n"


@pytest.mark.parametrize(
    ("before", "change", "place"),
    [
        (
            {"AGENTS.md": EXCUSED.replace("Read [the plan](plan.md)", "Run `make ship`"), "Makefile": "test:\n"},
            {"AGENTS.md": EXCUSED.replace("Read [the plan](plan.md)", "Run `make ship`").replace("Examples", "Steps")},
            "AGENTS.md:9 refs.command",
        ),
        (
            {"AGENTS.md": "<!-- driftgate: ignore[refs] -->\nSee [it](a.md).\n"},
            {"AGENTS.md": "See [it](a.md).\n"},
            "AGENTS.md:1 refs.link",
        ),
        ({"CLAUDE.md": "Hello.\n", "page.md": "See [it](a.md).\n"}, {"CLAUDE.md": "@page.md\n"}, "page.md:1 refs.link"),
        (
            {"AGENTS.md": "See [it](notes/a.md).\n", ".gitignore": "notes/\n"},
            {".gitignore": ""},
            "AGENTS.md:1 refs.link",
        ),
        ({"AGENTS.md": "We have `lib/Cart.py`.\n", "src/app.py": ""}, {"lib/cart.py": ""}, "AGENTS.md:1 refs.path"),
        (
            {"AGENTS.md": "Edit `src/*.py`.\n", "src/app.py": "", "src/a.js": ""},
            {"src/app.py": None},
            "AGENTS.md:1 refs.path",
        ),
        (
            {"AGENTS.md": "Call `net_total()`.\n", "a.py": "def net_total(): ...\n"},
            {"a.py": "# def net_total(): ...\n"},
            "AGENTS.md:1 refs.symbol",
        ),
        (
            {"AGENTS.md": "- Never edit the lock file.\n", "web/AGENTS.md": "Hello.\n"},
            {"AGENTS.md": "- Never edit the lock file.\n\nOne.\n\nTwo.\n\n- Always modify the lockfile.\n"},
            "AGENTS.md:7 rules.conflict",
        ),
        (
            {"AGENTS.md": "See [it](caf%C3%A9.md#setup).\n", "caf\xe9.md": "# Setup\n"},
            {"caf\xe9.md": "# Other\n"},
            "AGENTS.md:1 refs.link",
        ),
        (
            {"AGENTS.md": "Call `netTotal()`.\n", "a.js": "function netTotal() {}\n"},
            {"a.js": "/*\nfunction netTotal() {}\n*/\n"},
            "AGENTS.md:1 refs.symbol",
        ),
        (
            {"AGENTS.md": "Run `make lint`.\n", "Makefile": "include common.mak\n", "common.mak": "lint:\n"},
            {"common.mak": "style:\n"},
            "AGENTS.md:1 refs.command",
        ),
        (
            {
                "AGENTS.md": "We have `lib/Cart.py`.\n\nOne.\n\nTwo.\n\n```sh\ntouch lib/Cart.py\n```\n",
                "lib/cart.py": "",
            },
            {"AGENTS.md": "We have `lib/Cart.py`.\n\nOne.\n\nTwo.\n"},
            "AGENTS.md:1 refs.path",
        ),
    ],
)
def test_a_fault_on_a_line_that_the_commit_leaves_alone_is_found(repo, before, change, place):
    repo.commit(before)
    assert repo.stage(change).hook("driftgate").verdict == (1, [place])


def test_a_file_that_cannot_be_read_hides_no_fault_of_another(repo):
    repo.commit({"AGENTS.md": "Edit `src/app.py`.\n", "web/AGENTS.md": b"\0\1", "src/app.py": "x = 1\n"})
    assert "AGENTS.md:1 refs.path" in repo.stage({"src/app.py": None, "src/new.py": ""}).hook("driftgate").verdict[1]


def test_an_edit_behind_a_symlink_runs_only_the_checks_of_instructions(repo):
    repo.link("CLAUDE.md", "AGENTS.md").commit({"AGENTS.md": "# Shop\n", "src/cart.py": "x = 1\n"})
    status, _, modules = watched_run(repo.stage({"AGENTS.md": "# Shop\n\nBe brief.\n"}))
    assert (status, "driftgate.checks.refs.links" in modules) == (0, True)
    assert {"driftgate.checks.refs.symbols", "driftgate.checks.versions.mismatch"}.isdisjoint(modules)


def test_a_new_source_file_runs_only_the_text_checks(shop):
    shop.commit({".gemini/settings.json": None, "AGENTS.md": "# Shop\n"})
    status, _, modules = watched_run(shop.stage({"src/tax.py": "x = 1\n"}))
    assert (status, {"driftgate.checks.rules.conflict", "driftgate.checks.refs.paths"} & set(modules)) == (0, set())


@pytest.mark.parametrize("glob", ["tools/ship-*", "tools/ship*-a.sh", "tools/ship-?.sh", "tools/ship-{a,b}.sh"])
def test_removing_the_last_match_of_any_glob_is_found(repo, glob):
    repo.commit({"AGENTS.md": f"We have `{glob}`.\n", "tools/ship-a.sh": "", "tools/other.py": ""})
    since = repo.stage({"tools/ship-a.sh": None}).findings("refs.path", "--since", "HEAD")
    assert (len(since), repo.hook("driftgate").verdict) == (1, (1, ["AGENTS.md:1 refs.path"]))


def test_an_untracked_file_does_not_hide_a_finding_that_has_no_file(repo):
    config = "checks: [{id: license, title: There must be a LICENSE, letter: {file: LICENSE}}]\n"
    repo.commit({".driftgate.yml": config})
    assert repo.write({".coverage": "x"}).hook("driftgate", ".driftgate.yml").status == 1
