"""A commit answers for what it broke, and for nothing else."""

import re
import subprocess

import pytest

from driftgate_hooks.main import main
from tests.support import call

DASH = "\u2014"
FILLER = "".join(f"line {number}\n" for number in range(20))


def places(run):
    return re.findall(r"^ *(\S+:\d+): (\S+)", run.out, re.MULTILINE)


@pytest.fixture
def old_fault(repo):
    repo.commit({"a.md": f"old {DASH} fault\n{FILLER}", "b.md": "fine\n"})
    return repo


def test_a_failure_says_where_which_check_what_and_what_to_do(repo):
    run = repo.stage({"a.md": f"one\ntwo {DASH}\n"}).hook("ascii")
    assert run.status == 1
    assert re.fullmatch(
        r"a\.md:2: text\.ascii .*em dash.*\n    fix: .+\nIf it is intended.+\n1 problem .+\n", run.out, re.IGNORECASE
    )


def test_an_edit_beside_an_old_fault_passes(old_fault):
    run = old_fault.stage({"a.md": f"new first line\nold {DASH} fault, reworded\n"}).hook("ascii")
    assert (run.status, run.out) == (0, "")


def test_a_second_fault_of_the_same_kind_is_caught_at_its_own_line(old_fault):
    run = old_fault.stage({"a.md": f"new {DASH} fault\nold {DASH} fault\n"}).hook("ascii")
    assert (run.status, places(run)) == (1, [("a.md:1", "text.ascii")])


def test_a_moved_file_keeps_its_faults_old(old_fault):
    old_fault.git("mv", "a.md", "moved.md")
    assert old_fault.hook("ascii").verdict == (0, [])


def test_only_what_is_staged_counts(old_fault):
    old_fault.stage({"b.md": "staged\n"}).write({"b.md": f"unstaged {DASH}\n"})
    assert old_fault.hook("ascii").verdict == (0, [])
    old_fault.stage().write({"b.md": "mended, and not staged\n"})
    assert old_fault.hook("ascii").verdict == (1, ["b.md:1 text.ascii"])


def test_switching_a_check_on_is_no_fault(old_fault):
    assert old_fault.stage({".driftgate.yml": "extend-select: [text.ascii]\n"}).hook("driftgate").verdict == (0, [])


def test_the_driftgate_hook_leaves_house_style_off_and_a_named_hook_obeys_ignore(repo):
    repo.stage({"a.md": DASH})
    assert repo.hook("driftgate").verdict == (0, [])
    assert repo.hook("ascii").verdict == (1, ["a.md:1 text.ascii"])
    assert repo.stage({".driftgate.yml": "ignore: [text.ascii]\n"}).hook("ascii").verdict == (0, [])


def test_files_with_no_staged_change_are_judged_whole(old_fault):
    assert places(old_fault.hook("ascii", "a.md", "b.md")) == [("a.md:1", "text.ascii")]
    assert old_fault.hook("ascii", "b.md").verdict == (0, [])


def test_a_ref_range_is_judged_between_its_ends(old_fault, monkeypatch):
    start = old_fault.git("rev-parse", "HEAD")
    end = old_fault.commit({"a.md": f"old {DASH} fault\n", "b.md": f"new {DASH}\n"})
    old_fault.commit({"b.md": "mended later\n"})
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", start)
    monkeypatch.setenv("PRE_COMMIT_TO_REF", end)
    assert places(old_fault.hook("ascii", "a.md", "b.md")) == [("b.md:1", "text.ascii")]


def test_a_merge_does_not_answer_for_the_other_side(old_fault):
    old_fault.git("switch", "--quiet", "--create", "side")
    old_fault.commit({"side.md": f"theirs {DASH}\n"})
    old_fault.git("switch", "--quiet", "main")
    old_fault.commit({"b.md": "ours\n"})
    old_fault.git("merge", "--no-commit", "side")
    assert old_fault.hook("ascii").verdict == (0, [])
    run = old_fault.stage({"b.md": f"added in the merge {DASH}\n"}).hook("ascii")
    assert places(run) == [("b.md:1", "text.ascii")]


def test_a_merge_does_not_answer_for_versions_that_the_other_side_parted(repo):
    repo.commit({"VERSION": "2.3.0\n", "package.json": {"name": "shop", "version": "2.3.0"}})
    repo.git("switch", "--quiet", "--create", "side")
    assert repo.stage({"VERSION": "2.4.0\n"}).hook("version-sync").verdict == (1, ["package.json:3 versions.mismatch"])
    repo.commit()
    repo.git("switch", "--quiet", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")
    assert repo.hook("version-sync").verdict == (0, [])


def test_it_runs_from_a_subfolder(repo):
    repo.stage({"docs/a.md": DASH})
    assert places(call(main, "ascii", "a.md", cwd=repo.path / "docs")) == [("docs/a.md:1", "text.ascii")]


@pytest.fixture
def member(repo, hub):
    baseline = [{"path": "LICENSE"}, {"path": "lint.toml", "fidelity": "verbatim"}]
    hub.commit({"spec/files.json": {"baseline": baseline}, "lint.toml": "first\n"})
    repo.commit({".driftgate.yml": "hub: ../standards\n", "LICENSE": "x", "lint.toml": "first\n"})
    repo.driftgate("lock")
    repo.commit()
    return repo


def test_a_commit_that_only_deletes_a_carried_file_is_caught(member):
    assert places(member.stage({"LICENSE": None}).hook("verbatim-drift")) == [("LICENSE:1", "carried.missing")]


def test_a_busy_hub_breaks_no_commit_and_neither_does_refreshing_the_lock(member, hub):
    hub.commit({"lint.toml": "second\n"})
    assert member.hook("verbatim-drift", "lint.toml").verdict == (0, [])
    member.driftgate("lock")
    assert member.stage().hook("verbatim-drift").verdict == (0, [])
    assert places(member.hook("verbatim-drift", "lint.toml")) == [("lint.toml:1", "carried.stale")]


def test_a_finding_is_printed_once_however_the_files_are_batched(member):
    member.stage({"LICENSE": None, "a.txt": "a", "lint.toml": "mine\n", "z.txt": "z"})
    runs = [member.hook("verbatim-drift", name) for name in ("a.txt", "lint.toml", "z.txt")]
    assert [places(run) for run in runs] == [
        [("LICENSE:1", "carried.missing")],
        [("lint.toml:1", "carried.modified")],
        [],
    ]


def test_with_a_remote_hub_and_no_lock_the_hook_says_that_it_could_not_look(repo):
    run = repo.stage({".driftgate.yml": "hub: http://127.0.0.1:9/standards\n"}).hook("verbatim-drift")
    assert run.status == 0
    assert "could not verify: there is no .driftgate.lock" in run.out


def test_repairing_the_manifest_of_ones_own_hub_passes(repo):
    repo.commit({".driftgate.yml": "hub: .\n", "spec/files.json": "{broken"})
    assert repo.stage({"spec/files.json": {"baseline": [{"path": "LICENSE"}]}}).hook("verbatim-drift").verdict == (
        0,
        [],
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["acsii"], "no hook is named acsii (did you mean ascii?)"),
        (["ascii", "gone.md"], "gone.md: no such file"),
        (["ascii", "."], ".: a hook takes files, not folders"),
        (["ascii", ".git/HEAD"], ".git/HEAD: it is git-ignored or outside the repository"),
    ],
)
def test_bad_arguments(repo, words, message):
    assert call(main, *words, cwd=repo.path) == (2, "", f"driftgate: error: {message}\n")


def test_the_number_of_git_processes_does_not_grow_with_the_commit(old_fault, monkeypatch):
    def processes(count):
        names = [f"n{number}.md" for number in range(count)]
        old_fault.stage(dict.fromkeys(names, DASH))
        started = []
        with monkeypatch.context() as patch:
            start = subprocess.Popen.__init__
            patch.setattr(subprocess.Popen, "__init__", lambda *a, **k: started.append(a) or start(*a, **k))
            assert len(places(old_fault.hook("ascii", *names))) == count
        return len(started)

    assert processes(2) == processes(40)
