import json
import sys

import pytest
import yaml

from driftgate.cli.main import main
from driftgate.commands.init.files import TICKS_WORKFLOW, WORKFLOWS
from driftgate.commands.init.release import find_release
from tests.support import ROOT, GitRepo, Terminal, brief

SHA = "1a2b3c4d" * 5
URL = "https://github.com/acme/driftgate"
HOOKS = ".pre-commit-config.yaml"
PULL_REQUEST, SCHEDULE = (f".github/workflows/{name}" for name in WORKFLOWS)
FAULTY = {"STYLE.md": "Be brief.\n", "CLAUDE.md": "Follow @STYLE.md.\n"}


@pytest.fixture(autouse=True)
def installed(monkeypatch):
    """What pip recorded of the installation."""
    record = {"url": URL, "commit_id": SHA}
    monkeypatch.setattr("driftgate.commands.init.release._direct_url", lambda: record)
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.com")  # only compared: init opens no connection
    return record


def init(repo, *words):
    run = repo.driftgate("init", *words)
    assert (run.status, run.err) == (0, "")
    return run.out


def snapshot(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file() and ".git" not in path.parts}


def test_it_sets_a_repository_up_once(repo):
    repo.commit(
        {"pyproject.toml": '[project]\nname = "shop"\nversion = "2.1.0"\n', "package.json": {"version": "2.1.0"}}
    )
    assert init(repo).splitlines() == [
        *(f"Wrote {path}" for path in (".driftgate.yml", HOOKS, PULL_REQUEST, SCHEDULE)),
        "",
        "Today's audit of the files: No problems.",
        "",
        "Optional: `driftgate init --ticks` lets you open a fix's pull request by ticking a box in the issue.",
        "",
        "Next: pre-commit install, then commit these files",
    ]
    schema = f"https://raw.githubusercontent.com/acme/driftgate/{SHA}/driftgate.schema.json"
    assert repo.read(".driftgate.yml").startswith(f"# yaml-language-server: $schema={schema}\n")
    assert repo.read(HOOKS) == f"repos:\n  - repo: {URL}\n    rev: {SHA}\n    hooks:\n      - id: driftgate\n"
    assert f"false\n      - uses: acme/driftgate@{SHA}\n" in repo.read(SCHEDULE)
    before = snapshot(repo)
    assert init(repo).count("Kept ") == 4
    assert snapshot(repo) == before
    repo.write({"package.json": {"version": "2.2.0"}})
    assert brief(repo.findings("versions"), "check", "path") == [("versions.mismatch", "package.json")]


def test_only_versions_that_belong_together_are_grouped(repo):
    repo.commit(
        {
            "VERSION": "9.0.0\n",
            "setup.py": 'setup(version="2.1.0")\n',
            "shop/__init__.py": '__version__ = "2.1.0"\n',
            "new/Cargo.toml": '[package]\nname = "engine"\nversion = "0.1.0"\n',
            "new/package.json": {"name": "site", "version": "0.1.0"},
        }
    )
    init(repo)
    [group] = yaml.safe_load(repo.read(".driftgate.yml"))["versions"]
    assert [spot["file"] for spot in (group["source"], *group["mirrors"])] == ["setup.py", "shop/__init__.py"]
    assert repo.status("versions.mismatch") == "pass"


def entry(lead):
    pad = " " * len(lead)
    return f"{lead}repo: {URL}\n{pad}rev: {SHA}\n{pad}hooks:\n{pad}  - id: driftgate\n"


FLOW = json.dumps({"repo": URL, "rev": SHA, "hooks": [{"id": "driftgate"}]})
LAYOUTS = {
    "flush": ("repos:\n-   repo: a # why\n    # - id: off\n", entry("-   "), "\n# CI\nci: {skip: [a]}\n"),
    "indented": ("---\n# Ours\nrepos:\n    - repo: a\n", entry("    - "), ""),
    "block text": ("repos:\n- repo: a\n  files: |\n    x\n", entry("- "), "\nfail_fast: true\n"),
    "no list": ("# Ours\nfail_fast: true\n", "repos:\n" + entry("  - "), ""),
    "comments alone": ("# Ours\n", "repos:\n" + entry("  - "), ""),
    "empty key": ("repos: # none yet\n", entry("  - "), "fail_fast: true\n"),
    "flow": ('{"repos": [{"repo": "a"}', f", {FLOW}", "]}\n"),
}


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(("head", "added", "tail"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_entry_follows_the_layout_of_the_file(repo, head, added, tail, end):
    repo.commit({HOOKS: (head + tail).replace("\n", end).encode("utf-8-sig")})
    init(repo, "--no-baseline")
    assert (repo.path / HOOKS).read_bytes() == (head + added + tail).replace("\n", end).encode("utf-8-sig")


def test_an_empty_list_becomes_a_block(repo):
    init(repo.write({HOOKS: "repos: [] # ours"}), "--no-baseline")
    assert repo.read(HOOKS) == "repos: # ours\n" + entry("  - ").rstrip()


@pytest.mark.parametrize("text", ["repos: [\n", "repos: 3\n", "- a\n", "a: &all\n  - repo: a\nrepos: *all\n"])
def test_a_file_that_cannot_be_added_to_stops_everything(repo, text):
    before = snapshot(repo.write({HOOKS: text}))
    run = repo.driftgate("init")
    assert (run.status, snapshot(repo)) == (2, before)
    assert run.err.startswith(f"driftgate: error: {HOOKS}")


def test_an_earlier_adoption_and_ignored_files_are_kept(repo):
    own = {
        ".gitignore": f"{HOOKS}\n",
        HOOKS: "repos: []\n",
        ".driftgate.yaml": "ignore: [text]\n",
        ".github/workflows/ci.yml": "on: pull_request\njobs: {a: {steps: [{uses: acme/driftgate@v1}]}}\n",
    }
    out = init(repo.write(own), "--no-baseline")
    assert [line for line in out.splitlines() if line.startswith(("Wrote", "Updated"))] == [f"Wrote {SCHEDULE}"]
    assert f"git ignores {HOOKS}" in out
    assert {path: repo.read(path) for path in own} == own


def test_new_files_end_their_lines_as_editorconfig_says(repo):
    repo.commit({".editorconfig": "root = true\n[*.{yml,yaml}]\nend_of_line = crlf\n"})
    init(repo)
    assert repo.status("text.eol") == "pass"


def test_a_hub_is_named_and_locked(repo, hub):
    commit = hub.commit({"spec/files.yml": "baseline: [{path: README.md}]\n"})
    repo.commit({"README.md": "# Shop\n", ".driftgate.yml": "# Ours\nignore: [text] # for now"})
    init(repo, "--hub", hub.path.as_uri())
    assert repo.read(".driftgate.yml") == f"# Ours\nignore: [text] # for now\nhub: {hub.path.as_uri()}\n"
    assert commit in repo.read(".driftgate.lock")
    before = snapshot(repo)
    hub.commit({"more": "x\n"})
    init(repo, "--hub", hub.path.as_uri())
    assert "already names the hub" in repo.driftgate("init", "--hub", "../other").err
    assert snapshot(repo) == before


def test_nothing_is_written_for_a_hub_that_is_not_there(repo):
    run = repo.driftgate("init", "--hub", "../nowhere")
    assert (run.status, snapshot(repo)) == (2, {})
    assert "the hub ../nowhere is neither a folder nor a URL" in run.err


def test_a_repository_audits_clean_against_its_new_hub(repo, tmp_path):
    repo.git("switch", "--quiet", "--create", "trunk")
    repo.commit({"README.md": "# Shop\n", "ruff.toml": "line-length = 99\n", "app.py": "\n"})
    init(repo, "--new-hub", "../made")
    report, before = repo.report(), snapshot(repo)
    assert (report["findings"], report["complete"]) == ([], True)
    init(repo, "--new-hub", "../made")
    assert (snapshot(repo), GitRepo(tmp_path / "made", init=False).git("rev-list", "--count", "HEAD")) == (before, "1")
    repo.write({"ruff.toml": "line-length = 80\n", "README.md": None})
    found = brief(repo.findings("carried"), "check", "path")
    assert sorted(found) == [("carried.missing", "README.md"), ("carried.modified", "ruff.toml")]


@pytest.mark.parametrize(("folder", "cause"), [("inner", "outside this repository"), ("../standards", "not an empty")])
def test_a_new_hub_needs_a_place_of_its_own(repo, hub, folder, cause):
    hub.write({"notes.md": "Mine.\n"})
    run = repo.driftgate("init", "--new-hub", folder)
    assert (run.status, cause in run.err, snapshot(repo)) == (2, True, {})


def test_a_baseline_needs_the_flag_off_a_terminal(repo):
    repo.commit(FAULTY)
    assert "`driftgate init --baseline` accepts them." in init(repo)
    assert repo.driftgate("audit").status == 1
    init(repo, "--baseline")
    assert repo.driftgate("audit").status == 0


@pytest.mark.parametrize(("answer", "accepted"), [("y\n", True), ("\n", False), ("", False)])
def test_a_terminal_is_asked_about_the_baseline(repo, monkeypatch, answer, accepted):
    repo.commit(FAULTY)
    monkeypatch.setattr(sys, "stdin", Terminal(answer))
    monkeypatch.setattr(sys, "stdout", Terminal())
    assert main(["init", str(repo)]) == 0
    assert (repo.path / ".driftgate-baseline.json").exists() == accepted


def test_a_clone_gives_its_origin_only_for_a_commit_that_is_there(installed, tmp_path):
    clone = GitRepo(tmp_path / "a clone")
    pushed = clone.commit()
    clone.git("remote", "add", "origin", "https://me:secret@github.com/acme/driftgate")
    clone.git("update-ref", "refs/remotes/origin/main", pushed)
    installed.update(url=clone.path.as_uri(), commit_id=None)
    assert find_release(None, None) == (URL, pushed)
    local = clone.commit()
    assert find_release(None, None) == (str(clone.path.resolve()), local)


def test_an_unknown_action_is_named_and_can_be_given_later(repo, installed):
    installed.update(url="file:///gone/driftgate.whl", commit_id=None)
    assert "replace OWNER/driftgate@COMMIT in each" in init(repo)
    assert yaml.safe_load(repo.read(HOOKS))["repos"][0]["repo"] == "local"
    out = init(repo, "--action", "acme/gate@v1")
    assert (out.count("Updated .github"), "OWNER" in out + repo.read(PULL_REQUEST)) == (2, False)


def test_flags_give_the_hook_its_address(repo):
    init(repo, "--hook-repo", "git@github.com:acme/fork.git", "--hook-rev", "1.10")
    assert yaml.safe_load(repo.read(HOOKS))["repos"][0]["rev"] == "1.10"
    assert "uses: acme/fork@1.10\n" in repo.read(PULL_REQUEST)


def test_the_ticks_workflow_is_added_on_request_and_gives_the_issue_its_boxes(repo, installed):
    repo.commit({"CLAUDE.md": "@docs/gone.md\n"})
    init(repo)
    assert "driftgate:tick" not in repo.driftgate("issue", "--dry-run").out
    installed.clear()  # so the Action's address can only come from the other workflows
    said = init(repo, "--ticks")
    assert f"Wrote .github/workflows/{TICKS_WORKFLOW}" in said and "create and approve pull requests" in said
    assert "driftgate:tick" in repo.driftgate("issue", "--dry-run").out
    assert "--ticks" not in init(repo)


@pytest.mark.parametrize("name", [*WORKFLOWS, TICKS_WORKFLOW])
def test_the_packaged_workflows_are_the_examples(name):
    packaged, example = (ROOT / folder / name for folder in ("driftgate/commands/init", "examples/workflows"))
    assert packaged.read_bytes() == example.read_bytes(), "run `make docs`"


def test_a_new_hub_may_be_named_from_the_home_folder(repo, tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    repo.commit({"README.md": "# Shop\n"})
    init(repo, "--new-hub=~/made")  # a shell leaves the tilde alone in this form
    assert ((tmp_path / "made/spec/files.yml").is_file(), (repo.path / "~").exists()) == (True, False)


@pytest.mark.parametrize("action", ["acme/driftgate@COMMIT", f"OWNER/driftgate@{SHA}"])
def test_a_placeholder_that_is_half_filled_is_refused(repo, action):
    run = repo.driftgate("init", "--action", action)
    assert (run.status, "a full commit id for COMMIT" in run.err, snapshot(repo)) == (2, True, {})


def test_another_address_for_a_hook_that_is_there_is_not_dropped_silently(repo):
    init(repo)
    assert "has the hook already" not in init(repo, "--hook-repo", URL, "--hook-rev", SHA)
    assert "delete its entry and run this again" in init(repo, "--hook-repo", URL, "--hook-rev", "v2")
    init(repo.write({HOOKS: "repos:\n"}), "--hook-repo", URL, "--hook-rev", "v2")
    assert "rev: v2\n" in repo.read(HOOKS)


def test_ticks_asks_for_the_same_inputs_only_where_they_may_differ(repo):
    init(repo)
    assert "Give the ticks workflow" not in init(repo, "--ticks")
    repo.write({SCHEDULE: repo.read(SCHEDULE) + "          args: --extend-select text\n"})
    assert "Give the ticks workflow" in init(repo, "--ticks")
