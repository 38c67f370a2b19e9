import pytest

from tests.fix.trees import declare

BASE = "one\ntwo\nthree\nfour\nfive\n"
OURS, THEIRS = BASE.replace("one", "ONE"), BASE.replace("five", "FIVE")
BOTH = OURS.replace("five", "FIVE")


@pytest.fixture
def edited(member):
    return member.join("notes.txt", BASE, OURS, fidelity="merge")


def test_local_edits_are_free(edited):
    assert (edited.found(), edited.hook("all new\n").status) == ([], 0)


def test_a_change_of_the_hub_is_merged_and_recorded(edited):
    edited.publish(THEIRS)
    assert edited.found() == [("carried.stale", 5, "")]
    assert edited.fixed() == BOTH
    edited.repo.commit({"notes.txt": BOTH.replace("FIVE", "ours now")})
    assert edited.repo.findings("carried") == []


def test_locking_again_hides_no_change(edited):
    for text in THEIRS, THEIRS + "six\n":
        edited.publish(text)
        assert "notes.txt has yet to take a change of the hub" in edited.lock()
        assert edited.found("check") == [("carried.stale",)]
    assert edited.hook(OURS, "notes.txt").verdict == (1, ["notes.txt:5 carried.stale"])
    assert edited.fixed() == BOTH + "six\n"


def test_a_merge_by_hand_is_seen_and_then_locked(edited):
    edited.publish(THEIRS)
    edited.lock()
    edited.repo.commit({"notes.txt": BOTH.replace("four", "FOUR")})
    assert [f["message"] for f in edited.repo.findings("carried")] == ["the lock has not recorded a merge"]
    assert edited.hook(OURS).verdict == (1, ["notes.txt:5 carried.stale"])


def test_a_conflict_writes_nothing_shows_both_sides_and_can_be_settled(edited):
    edited.publish(BASE.replace("one", "uno"))
    assert edited.found("evidence") == [("this has `ONE` where the hub's shared/file now has `uno`",)]
    assert edited.fixed() is None
    shown = edited.repo.driftgate("diff", "notes.txt")
    assert (shown.status, "+<<<<<<< this repository\n ONE\n+=======\n+uno\n+>>>>>>> the hub\n" in shown.out) == (
        1,
        True,
    )
    edited.repo.commit()
    edited.repo.write({"notes.txt": BASE.replace("one", "UNO")})
    edited.lock("--merged", "notes.txt")
    assert edited.repo.findings("carried,policy", "--since", "HEAD~1") == edited.found() == []


@pytest.mark.parametrize(
    ("path", "text", "cause"),
    [("note.txt", OURS, "did you mean notes.txt"), ("notes.txt", "<<<<<<< ours\n", "the markers of a conflict")],
)
def test_what_cannot_be_recorded(edited, path, text, cause):
    run = edited.repo.write({"notes.txt": text}).driftgate("lock", "--merged", path)
    assert (run.status, cause in run.err) == (2, True)


@pytest.mark.parametrize(("own", "expected"), [(OURS, BOTH), (BOTH, None)])
def test_without_a_lock_the_base_is_the_nearest_revision(member, own, expected):
    member.join("notes.txt", BASE, own, lock=False, fidelity="merge").publish(THEIRS)
    assert member.fixed() == expected


def test_with_no_lock_and_no_history_it_is_unverified(member, tmp_path):
    member.join("notes.txt", BASE, OURS, lock=False, fidelity="merge").publish(THEIRS)
    shallow = member.hub.clone(tmp_path / "shallow", "--depth=1")
    assert member.repo.status("carried.stale", "--hub", shallow) == "unverified"


def test_a_verbatim_file_that_becomes_a_merge_keeps_its_edits(member):
    member.join("notes.txt", BASE, OURS, fidelity="verbatim")
    declare(member.hub, {"shared/file": THEIRS}, {"path": "notes.txt", "reference": "shared/file", "fidelity": "merge"})
    assert member.fixed() == BOTH


def test_line_ends_and_the_lack_of_a_last_one_stay(member):
    member.join("notes.txt", BASE, OURS.strip().replace("\n", "\r\n").encode(), fidelity="merge").publish(
        BASE + "six\n"
    )
    assert member.fixed() == (OURS + "six").replace("\n", "\r\n")


def workflow(*steps, job="test", indent=6, more=""):
    lines = "".join(" " * indent + f"{line}\n" for step in steps for line in f"- {step}".split("\n"))
    return f"on: push\njobs:\n  {job}:\n    runs-on: ubuntu-latest\n    steps:\n{lines}{more}"


SETUP, LINT, TEST = "uses: acme/setup@v1", "run: lint", "run: test"
CACHED = f"{SETUP}\n  with: {{cache: true}}"


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        (workflow(SETUP, "run: test -v"), workflow(SETUP, LINT, "run: test -v")),
        (workflow(CACHED, "run: test -v"), workflow(CACHED, LINT, "run: test -v")),
        (workflow(CACHED, TEST), workflow(CACHED, LINT, TEST)),
        (workflow(SETUP, TEST, indent=4), workflow(SETUP, LINT, TEST, indent=4)),
        (workflow(SETUP, LINT, "run: test -v"), None),
    ],
)
def test_a_new_step_is_taken_beside_local_edits(member, own, expected):
    member.join("ci.yml", workflow(SETUP, TEST), own, fidelity="merge").publish(workflow(SETUP, LINT, TEST))
    assert (member.fixed(), member.found()) == (expected, [])


def test_a_new_step_is_taken_with_a_change_elsewhere(member):
    old, new = workflow(SETUP, TEST, more="# old\n"), workflow("run: a", SETUP, LINT, TEST, more="# old\n")
    member.join("ci.yml", f"name: a\n\n{old}", f"name: a\n\n{old}".replace(TEST, "run: test -v"), fidelity="merge")
    member.publish(new)
    assert member.fixed() == new.replace(TEST, "run: test -v")


@pytest.mark.parametrize(
    ("own", "new", "evidence"),
    [
        (workflow(SETUP, TEST, job="docs"), workflow(SETUP, LINT, TEST), "would change `jobs.docs.steps.run`"),
        (workflow(SETUP, TEST, more="env: {a: 1}\n"), "env: [b]\n" + workflow(SETUP, TEST), "would hold a key twice"),
    ],
)
def test_a_clean_merge_that_gives_a_wrong_file_is_not_made(member, own, new, evidence):
    member.join("ci.yml", workflow(SETUP, TEST), own, fidelity="merge").publish(new)
    assert (evidence in member.found("evidence")[0][0], member.fixed()) == (True, None)


def test_the_same_line_in_a_job_of_our_own_is_not_the_hubs_change(member):
    ours = f"  lint:\n    steps:\n      - {LINT}\n"
    member.join("ci.yml", workflow(TEST), workflow(TEST, more=ours), fidelity="merge").publish(workflow(TEST, LINT))
    assert member.fixed() == workflow(TEST, LINT, more=ours)


def test_nor_is_it_in_a_file_of_plain_lines(member):
    member.join("Makefile", "a:\n\tone\n", "a:\n\tone\nb:\n\ttwo\n", fidelity="merge").publish("a:\n\tone\n\ttwo\n")
    assert member.found("check") == [("carried.stale",)]


def test_recording_a_merge_does_not_swallow_a_later_change(edited):
    edited.publish(BASE.replace("one", "uno"))
    edited.lock()
    edited.publish(THEIRS.replace("one", "uno"))
    assert "has yet to take" in edited.lock("--merged", "notes.txt")
    assert edited.fixed() == BOTH
