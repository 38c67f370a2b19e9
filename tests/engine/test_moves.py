"""Text that moves keeps its faults old, for the hook, a pull request and the baseline alike."""

import json
import subprocess

import pytest

from tests.hooks.states import BASELINE, CONFIG, DASH, NOTES, RULES, SECTION, commit_on
from tests.support import brief

REST = NOTES.removesuffix(SECTION)
STUB = {"CLAUDE.md": "@AGENTS.md\n"}
RULE_FILE = ".claude/rules/releases.md"
REWORDED = NOTES.replace("Tag it", "Tag the commit")
MOVES = {
    "renamed": {"CLAUDE.md": None, "AGENTS.md": NOTES},
    "import": {**STUB, "AGENTS.md": NOTES},
    "import, reworded": {**STUB, "AGENTS.md": REWORDED},
    "rule file": {"CLAUDE.md": REST, RULE_FILE: SECTION},
    "nested file": {"CLAUDE.md": REST, "web/CLAUDE.md": SECTION},
    "existing file": {"CLAUDE.md": REST, "GEMINI.md": f"Be brief.\n\n{SECTION}"},
    "split": {"CLAUDE.md": None, "AGENTS.md": REST, "web/AGENTS.md": SECTION},
}
ADJUSTED = {"CLAUDE.md": REST, RULE_FILE: SECTION.replace("docs/", "../../docs/")}


def problems(repo, *words):
    found = (f for f in repo.report(*words)["findings"] if f["confidence"] == "high")
    return sorted(f"{f['path']}:{f['line'] or 1} {f['check']}" for f in found if f["level"] in ("defect", "drift"))


def held_against(repo, files=None):
    """Commits the change. The hook and a pull request must hold the same against it."""
    status, blocked = repo.stage(files).hook("driftgate").verdict
    assert problems(repo, "--since", "HEAD") == sorted(blocked)
    repo.commit()
    assert (problems(repo, "--since", "HEAD~1", "--branch", "HEAD"), status) == (sorted(blocked), bool(blocked))
    return sorted(blocked)


def accept(repo):
    assert problems(repo)
    repo.driftgate("baseline")
    repo.commit()
    return repo


@pytest.fixture
def shop(repo):
    repo.commit({**CONFIG, "CLAUDE.md": NOTES, "GEMINI.md": "Be brief.\n", "docs/guide.md": "Go.\n", "web/a.js": ""})
    return repo


@pytest.mark.parametrize("move", [*MOVES.values(), ADJUSTED], ids=[*MOVES, "link adjusted"])
def test_moved_faults_are_old(shop, move):
    assert held_against(shop, move) == []
    assert len(problems(shop)) == 2


@pytest.mark.parametrize("baselined", [False, True])
def test_a_symlink_may_stay_behind(shop, baselined):
    (accept(shop) if baselined else shop).write(MOVES["renamed"]).link("CLAUDE.md", "AGENTS.md")
    assert held_against(shop) == []
    assert len(problems(shop)) == (0 if baselined else 2)


@pytest.mark.parametrize("baselined", [False, True])
@pytest.mark.parametrize(
    ("change", "new"),
    [
        ({"copy.md": SECTION}, "copy.md:5"),
        ({"CLAUDE.md": "Top.\n" + NOTES, "copy.md": SECTION}, "copy.md:5"),
        ({"CLAUDE.md": REST, RULE_FILE: SECTION, "copy.md": SECTION}, "copy.md:5"),
        ({"CLAUDE.md": REST, RULE_FILE: SECTION * 2}, f"{RULE_FILE}:10"),
        ({"CLAUDE.md": f"New {DASH}\n{REST}", RULE_FILE: SECTION}, "CLAUDE.md:1"),
        ({**STUB, "AGENTS.md": f"New {DASH}\n{NOTES}"}, "AGENTS.md:1"),
        ({"CLAUDE.md": REST, "other.md": f"Another {DASH}\n"}, "other.md:1"),
        ({"CLAUDE.md": None, "other.md": f"Another {DASH}\n"}, "other.md:1"),
    ],
    ids=["copy", "copy and edit", "move and copy", "twice", "new behind", "new along", "one mended", "one deleted"],
)
def test_a_copy_or_a_like_fault_is_new(shop, change, new, baselined):
    blocked = held_against(accept(shop) if baselined else shop, change)
    assert [place for place in blocked if "text.ascii" in place] == [f"{new} text.ascii"]
    assert not baselined or problems(shop) == blocked


def test_a_link_that_the_move_kills_is_new(shop):
    line = "Read [the guide](docs/guide.md) and [the plan](docs/plan.md).\n"
    shop.commit({"CLAUDE.md": REST + line})
    assert held_against(shop, {"CLAUDE.md": REST, "web/CLAUDE.md": line}) == ["web/CLAUDE.md:1 refs.link"]
    assert brief(shop.findings("refs", "--since", "HEAD~1"), "subject") == [("docs/guide.md",)]


def test_a_fault_that_stays_behind_excuses_none_where_the_rest_went(shop):
    kept = f"@AGENTS.md\n\n{SECTION}"
    assert held_against(shop, {"CLAUDE.md": kept, "AGENTS.md": f"See [it](docs/plan.md).\n{REST}"}) == [
        "AGENTS.md:1 refs.link"
    ]


def test_a_conflict_stays_old_when_the_move_has_it_reported_at_its_other_line(repo):
    repo.commit({"GEMINI.md": "# Rules\n\n- Indent with tabs\n", "CLAUDE.md": "# Rules\n\n- Indent with 4 spaces\n"})
    before = problems(repo)
    assert (
        held_against(
            repo,
            {
                "GEMINI.md": "# Rules\n",
                "AGENTS.md": "# Rules\n\n- Indent with tabs\n",
                "CLAUDE.md": "@AGENTS.md\n" + repo.read("CLAUDE.md"),
            },
        )
        == []
    )
    assert [place.split(":")[0] for place in (*before, *problems(repo))] == ["GEMINI.md", "CLAUDE.md"]


@pytest.mark.parametrize("baselined", [False, True])
@pytest.mark.parametrize("behind", ["import", "symlink"])
def test_a_fault_of_a_whole_file_moves_with_its_text(repo, behind, baselined):
    repo.commit({".driftgate.yml": "context: {fail-tokens: 50}\n", "CLAUDE.md": RULES})
    (accept(repo) if baselined else repo).write({"CLAUDE.md": None, "AGENTS.md": RULES})
    assert held_against(repo.write(STUB) if behind == "import" else repo.link("CLAUDE.md", "AGENTS.md")) == []
    assert bool(problems(repo)) != baselined
    repo.driftgate("baseline")
    assert bool(repo.findings("policy", "--since", "HEAD")) != baselined


def test_their_fault_stays_old_where_a_resolution_carries_it_to_the_moved_text(shop):
    commit_on(shop, "side", {"CLAUDE.md": f"Theirs {DASH}\n{NOTES}"})
    shop.commit(MOVES["import"])
    assert subprocess.run(["git", "merge", "side"], cwd=shop, capture_output=True).returncode == 1
    assert shop.stage({**STUB, "AGENTS.md": f"Theirs {DASH}\n{NOTES}"}).hook("driftgate").verdict == (0, [])


@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_the_baseline_follows(shop, move, tmp_path):
    assert held_against(accept(shop), move) == []
    report = shop.clone(tmp_path / "clone", "--depth=1").report("--select", "text.ascii,refs.link")
    assert [finding for finding in report["findings"] if finding["level"] != "unverified"] == []
    assert brief(report["suppressed"], "suppressed_reason") == [("moved from CLAUDE.md",)] * 2
    assert shop.status("text.ascii") == "pass"
    assert shop.hook("driftgate", *shop.git("ls-files").split()).verdict == (0, [])


@pytest.mark.parametrize("later", [False, True])
@pytest.mark.parametrize("move", MOVES.values(), ids=MOVES)
def test_writing_the_baseline_again_moves_its_entries_and_weakens_nothing(shop, move, later):
    accept(shop).write(move)
    if later:
        shop.commit()
    assert shop.driftgate("baseline").out == f"Wrote {BASELINE}: 2 accepted (before: 2).\n"
    assert "CLAUDE.md" not in [entry["path"] for entry in json.loads(shop.read(BASELINE))["findings"]]
    assert held_against(shop) == []


def test_an_entry_is_not_kept_twice_where_its_check_is_partly_blind(shop):
    accept(shop).write({**MOVES["renamed"], "odd.md": b"\xff\xfe\x00"})
    assert shop.driftgate("baseline").out == f"Wrote {BASELINE}: 2 accepted (before: 2).\n"


@pytest.mark.parametrize(
    "change",
    [{"copy.md": SECTION}, {"CLAUDE.md": REST, "new.md": DASH}, {"CLAUDE.md": None, "GEMINI.md": DASH}],
    ids=["copy", "one mended", "one deleted"],
)
def test_handing_an_entry_to_another_fault_weakens_the_baseline(shop, change):
    accept(shop).write(change).driftgate("baseline")
    assert brief(shop.findings("policy", "--since", "HEAD"), "subject") == [("text.ascii",)]


def test_after_a_move_an_edit_passes_and_a_copy_is_new(shop):
    accept(shop).commit(MOVES["renamed"])
    assert held_against(shop, {"AGENTS.md": "Top.\n" + REWORDED}) == problems(shop) == []
    shop.commit({"AGENTS.md": NOTES})
    assert held_against(shop, {"0.md": SECTION}) == ["0.md:5 text.ascii"]
    assert len(problems(shop)) == 1


def test_one_of_two_equal_lines_may_move(repo):
    line = f"Two {DASH} on a {DASH} line.\n"
    repo.commit({**CONFIG, "a.md": line * 2})
    assert held_against(accept(repo), {"a.md": line, "b.md": line}) == problems(repo) == []
    assert repo.hook("driftgate", "b.md").verdict == (0, [])
    assert repo.write({"b.md": line * 2}).hook("driftgate", "b.md").verdict == (1, ["b.md:2 text.ascii"] * 2)


@pytest.mark.parametrize(
    ("first", "change", "place"),
    [
        ({}, ADJUSTED, f"{RULE_FILE}:3 refs.link"),
        (MOVES["rule file"], {RULE_FILE: SECTION.replace("Tag it", "Tag")}, f"{RULE_FILE}:5 text.ascii"),
    ],
    ids=["link adjusted", "reworded later"],
)
def test_where_the_baseline_cannot_follow_the_change_is_told_to_write_it_again(shop, first, change, place):
    accept(shop).commit(first)
    run = shop.stage(change).hook("driftgate")
    assert run.verdict[1] == problems(shop) == problems(shop, "--since", "HEAD") == [place]
    assert "fix: run `driftgate baseline`" in run.out
    shop.driftgate("baseline")
    assert held_against(shop) == problems(shop) == []


def test_the_entry_of_a_whole_file_goes_by_name_or_folder(repo):
    repo.commit({"web/CLAUDE.local.md": RULES})
    assert held_against(accept(repo), {"web/CLAUDE.local.md": None, "site/CLAUDE.local.md": RULES}) == []
    assert problems(repo) == []
    assert held_against(repo, {"api/CLAUDE.local.md": "Mine.\n"}) == ["api/CLAUDE.local.md:1 context.local"]


def test_an_entry_that_followed_its_line_accepts_no_new_one_at_the_old_path(repo):
    repo.commit({**CONFIG, "a.md": f"# A\n\nOne {DASH} two.\n"})
    accept(repo).git("mv", "a.md", "b.md")
    repo.commit()
    assert held_against(repo, {"a.md": f"Brand {DASH} new.\n"}) == ["a.md:1 text.ascii"]


def test_mending_and_rewording_after_a_rename_keeps_the_rest_accepted(repo):
    repo.commit({"CLAUDE.md": "[x](no1.md)\n\n[y](no2.md)\n\n[z](no3.md)\n"})
    accept(repo).git("mv", "CLAUDE.md", "AGENTS.md")
    repo.commit()
    assert held_against(repo, {"AGENTS.md": "See [x](no1.md)\n"}) == []
    assert not problems(repo)
