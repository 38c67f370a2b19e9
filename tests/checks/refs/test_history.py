"""History as proof, and the hook."""

import subprocess

import pytest

from tests.support import brief

BODY = "".join(f"line {number}\n" for number in range(20))

SOURCES = ("src/load.py", "src/jobs/a.py", "src/keep.py")
MOVED_SOURCES = {"shop/src/load.py": BODY, "shop/src/jobs/a.py": "a\n" + BODY * 2}


@pytest.fixture
def project(repo):
    repo.commit({"src/load.py": BODY, "src/jobs/a.py": "a\n" + BODY * 2, "src/keep.py": "", "NOTES.md": "notes\n"})
    return repo


def after(repo, text, change):
    repo.commit({"AGENTS.md": text, "helm/values.yaml": "a: 1"})
    commit = repo.commit(change)[:7]
    return commit, repo.findings("refs.path")


def test_a_rename_is_named_with_its_commit_and_its_edit(project):
    commit, [finding] = after(project, "Use `src/load.py:3`.", {"src/load.py": None, "src/io/load.py": BODY + "x\n"})
    assert brief([finding], "subject", "message", "evidence", "remedy") == [
        (
            "src/load.py",
            "src/load.py no longer exists",
            f"renamed to src/io/load.py in {commit}",
            "change it to src/io/load.py",
        )
    ]
    assert finding["edits"][0]["replacement"] == ["Use `src/io/load.py:3`."]


def test_renames_are_followed_to_the_end(project):
    first, _ = after(project, "Use `src/load.py`.", {"src/load.py": None, "src/b.py": BODY})
    second = project.commit({"src/b.py": None, "src/c.py": BODY})[:7]
    assert brief(project.findings("refs.path"), "evidence", "remedy") == [
        (f"renamed to src/b.py in {first}, then renamed to src/c.py in {second}", "change it to src/c.py")
    ]


@pytest.mark.parametrize(
    ("text", "change", "evidence", "repaired"),
    [
        ("See `NOTES.md`.", {"NOTES.md": None}, "deleted in {}", None),
        ("See NOTES.md.", {"NOTES.md": None}, "deleted in {}", None),
        ("See `load.py`.", {"src/load.py": None, "src/read.py": BODY}, "src/load.py: renamed to", "See `src/read.py`."),
        ("See `src/jobs/*.py`.", {"src/jobs/a.py": None}, "src/jobs: deleted in {}", None),
        ("See `src/jobs/<name>.py`.", {"src/jobs/a.py": None}, "deleted in {}", None),
        ("The old way is `src/load.py`.", {"src/load.py": None}, "deleted in {}", None),
        ("Do not create flat top-level files like `src/load.py`.", {"src/load.py": None}, None, None),
        ("Edit `*_jobs.py`, `load*.py` and `*.md`.", {"src/load.py": None, "NOTES.md": None}, None, None),
        ("- `src/`: code", {**dict.fromkeys(SOURCES), "web/src/a.ts": "ts"}, "deleted in {}", None),
        ("- `src/`: code", {**dict.fromkeys(SOURCES), **MOVED_SOURCES}, None, None),
        ("Install it with `npm i -g NOTES.md`.", {"NOTES.md": None}, None, None),
        ("Read `NOTES.md` if present.", {"NOTES.md": None}, None, None),
        ("See `src/load.py`.", {"src/load.py": None, ".gitignore": "load.py"}, None, None),
        ("See `load.py`.", {"src/load.py": None, "lib/load.py": BODY}, None, None),
        ("See `src/load.py`.", {"src/load.py": None, "demo/src/load.py": "other"}, "deleted in {}", None),
        ("In the demo, see `src/load.py`.", {"src/load.py": None, "demo/src/load.py": "other"}, None, None),
        (
            "See `src/jobs/`.",
            {"src/jobs/a.py": None, "tasks/a.py": "a\n" + BODY * 2},
            "renamed to tasks in {}",
            "See `tasks/`.",
        ),
    ],
)
def test_a_line_that_outlived_its_target(project, text, change, evidence, repaired):
    commit, findings = after(project, text, change)
    assert [finding["confidence"] for finding in findings] == (["high"] if evidence else [])
    for finding in findings:
        assert evidence.format(commit) in finding["evidence"]
        assert [edit["replacement"] for edit in finding["edits"]] == ([[repaired]] if repaired else [])


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("Such as `load.py`.", {"src/load.py": None}),
        ("Check the matching `values.yaml`.", {"helm/values.yaml": None}),
        ("Run `python src/jobs/b.py`.", {"src/jobs/a.py": None}),
    ],
)
def test_a_removal_that_may_be_of_something_else_gives_advice(project, text, change):
    assert brief(after(project, text, change)[1], "confidence") == [("medium",)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use `src/load.py`.", [("medium",)]),
        ("One test: `pytest ./src/load.py`", [("medium",)]),
        ("`src/load.py` was split up.", []),
    ],
)
def test_a_line_written_after_the_removal_may_mean_something_else(project, text, expected):
    project.commit({"src/load.py": None, "NOTES.md": None})
    project.commit({"AGENTS.md": text})
    assert brief(project.findings("refs.path"), "confidence") == expected


def test_a_short_form_of_a_path_whose_top_folder_is_gone(repo):
    repo.commit({"src/shop/tools/a.py": BODY, "AGENTS.md": "Tools (src/tools)"})
    commit = repo.commit({"src/shop/tools/a.py": None, "slim/shop/tools/a.py": BODY})[:7]
    assert brief(repo.findings("refs.path"), "confidence", "evidence") == [
        ("high", f"src/shop/tools: renamed to slim/shop/tools in {commit}")
    ]


def test_an_uncommitted_move_is_proof_too(project):
    project.commit({"AGENTS.md": "Use `src/load.py`."})
    project.write({"src/load.py": None, "lib/load.py": BODY})
    assert brief(project.findings("refs.path"), "evidence") == [("this change renames it to lib/load.py",)]


def test_a_shallow_clone_says_that_history_was_not_available(project, tmp_path):
    project.commit({"AGENTS.md": "Use `src/keep.py`."})
    assert project.clone(tmp_path / "sound", "--depth", "1").status("refs.path") == "pass"
    project.commit({"src/jobs/a.txt": "a"})
    after(project, "Use `src/jobs/a.txt`.", {"src/jobs/a.py": None, "src/jobs/a.txt": None})
    report = project.clone(tmp_path / "shallow", "--depth", "1").report("--select", "refs.path")
    assert brief(report["findings"], "level", "confidence") == [("drift", "medium"), ("unverified", "high")]
    assert "history was not available" in report["findings"][1]["message"]


@pytest.fixture
def logs(monkeypatch):
    """The `git log` commands that are started."""
    started = []
    start = subprocess.Popen.__init__

    def record(process, command, **options):
        started.extend([command] if "log" in command else [])
        start(process, command, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", record)
    return started


def test_history_is_asked_once_and_only_for_what_does_not_resolve(project, logs):
    project.commit({"AGENTS.md": "Use `src/load.py` and/or `keep.py`."})
    assert (project.findings("refs.path"), logs) == ([], [])
    project.commit({"AGENTS.md": "`src/a.py`, `src/b.py`", "CLAUDE.md": "`src/c.py`"})
    assert (len(project.findings("refs.path")), len(logs)) == (3, 1)


@pytest.fixture
def documented(project):
    project.commit(
        {"AGENTS.md": "Use `src/load.py`, [notes](NOTES.md) and `src/jobs/*.py`.\n\nSee [more](long_gone.md).\n"}
    )
    return project


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (("mv", "src/load.py", "src/read.py"), "refs.path src/load.py no longer exists (this change renames it to"),
        (("rm", "NOTES.md"), "refs.link NOTES.md no longer exists (this change removes it)"),
        (("rm", "-r", "src/jobs"), "refs.path src/jobs/*.py matches nothing any more"),
    ],
)
def test_the_hook_blocks_a_removal_that_an_untouched_file_still_names(documented, command, said):
    documented.git(*command)
    run = documented.hook("dead-references")
    assert (run.status, run.out.count("AGENTS.md:")) == (1, 1)
    assert f"AGENTS.md:1: {said}" in run.out


def test_the_hook_passes_a_move_that_is_documented_too(documented):
    documented.git("mv", "src/load.py", "src/read.py")
    documented.stage({"AGENTS.md": documented.read("AGENTS.md").replace("load", "read")})
    assert documented.hook("dead-references") == (0, "", "")


def test_the_hook_blocks_a_second_mention_of_an_old_fault(documented):
    run = documented.stage({"AGENTS.md": documented.read("AGENTS.md") + "\nAnd [more](long_gone.md).\n"})
    assert run.hook("dead-references").out.startswith("AGENTS.md:5: refs.link long_gone.md does not exist")


def test_an_unrelated_commit_needs_no_history(documented, logs):
    documented.stage({"src/keep.py": None, "AGENTS.md": "# Title\n\n" + documented.read("AGENTS.md")})
    assert (documented.hook("dead-references"), logs) == ((0, "", ""), [])


def test_a_step_on_another_branch_is_not_judged_by_this_one(project):
    steps = "- Check out the `{}` branch\n- Edit `src/load.py`.\n"
    assert after(project, steps.format("lts"), {"src/load.py": None})[1] == []
    assert brief(project.write({"AGENTS.md": steps.format("main")}).findings("refs.path"), "line") == [(2,)]


def test_a_file_may_say_where_its_paths_start(project):
    move = {**dict.fromkeys(SOURCES), **MOVED_SOURCES}
    assert after(project, "Paths are relative to `shop/`.\n\n# Code\n\nUse `src/load.py`.", move)[1] == []


@pytest.mark.parametrize(
    ("instructions", "name", "deleted"),
    [
        ("bot/AGENTS.md", "user_notes.md", "old/user_notes.md"),
        ("AGENTS.md", "./data", "src/jobs/data/rows.py"),
        ("AGENTS.md", "page.tsx", "src/app/page.tsx"),
    ],
)
def test_a_namesake_that_was_deleted_elsewhere_proves_nothing(project, instructions, name, deleted):
    project.commit({instructions: f"Use `{name}`.", deleted: BODY})
    project.commit({deleted: None})
    assert [finding for finding in project.findings("refs.path") if finding["confidence"] == "high"] == []


def test_the_remedy_keeps_a_placeholder(project):
    _, [finding] = after(
        project, "Use `src/jobs/<name>.py`.", {"src/jobs/a.py": None, "src/tasks/a.py": "a\n" + BODY * 2}
    )
    assert finding["remedy"] == "change it to src/tasks/<name>.py"


@pytest.mark.parametrize("title", ["# CLAUDE.md", "# `CLAUDE.md` for the shop"])
def test_a_title_may_keep_the_former_name_of_its_file(project, title):
    text = f"{title}\n\nKeep CLAUDE.md short.\n"
    project.commit({"CLAUDE.md": text})
    project.commit({"CLAUDE.md": None, "AGENTS.md": text})
    assert brief(project.findings("refs.path"), "line", "subject") == [(3, "CLAUDE.md")]


def test_a_link_into_a_dot_folder_blocks_though_written_after_the_deletion(project):
    project.commit({".plans/rules.md": BODY})
    project.commit({".plans/rules.md": None})
    project.commit({"AGENTS.md": "Follow [the rules](.plans/rules.md)."})
    assert brief(project.findings("refs.link"), "subject", "confidence") == [(".plans/rules.md", "high")]


@pytest.mark.parametrize("folder", [".wiki/pages/", "./.wiki/pages/"])
def test_a_skill_may_name_a_dot_folder_that_it_makes_in_other_projects(project, folder):
    project.commit({"skills/wiki/SKILL.md": f"Create the folder `{folder}`.", ".wiki/pages/a.md": BODY})
    project.commit({".wiki/pages/a.md": None})
    assert project.findings("refs.path") == []
