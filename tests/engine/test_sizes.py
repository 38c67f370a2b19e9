"""A change answers for an old fault that it makes larger."""

import pytest

from tests.engine.test_moves import accept, held_against, problems
from tests.hooks.states import CUT_OFF, RULES, commit_on

OVER_BUDGET = {".driftgate.yml": "context: {fail-tokens: 50}\n", "CLAUDE.md": RULES}


def checks(places):
    return [place.split()[1] for place in places]


@pytest.mark.parametrize("baselined", [False, True])
@pytest.mark.parametrize(
    ("change", "worse"),
    [
        ({"AGENTS.md": RULES + "More.\n"}, True),
        ({"AGENTS.md": "More.\n" + RULES}, True),
        ({".codex/config.toml": "project_doc_max_bytes = 90\n"}, True),
        ({"AGENTS.md": RULES.replace("holds", "stays")}, False),
        ({"AGENTS.md": RULES + "\n\n"}, False),
        ({"AGENTS.md": RULES.replace(" everywhere", "")}, False),
        ({"AGENTS.md": RULES + "More.\n", ".codex/config.toml": "project_doc_max_bytes = 110\n"}, False),
    ],
    ids=["at the end", "at the top", "lower limit", "same size", "blank lines", "shorter", "higher limit"],
)
def test_codex_may_not_lose_more(repo, change, worse, baselined):
    repo.commit(CUT_OFF)
    assert checks(held_against(accept(repo) if baselined else repo, change)) == ["context.truncated"] * worse
    assert bool(problems(repo)) != baselined


def test_a_report_has_a_baselined_finding_that_grew_once_and_says_why(repo):
    repo.commit(CUT_OFF)
    report = accept(repo).write({"AGENTS.md": RULES * 2}).report("--select", "context.truncated", "--since", "HEAD")
    [finding] = report["findings"]
    assert finding["evidence"].startswith("this change makes it worse; ")
    assert report["suppressed"] == []
    assert [check["status"] for check in report["checks"] if check["id"] == "context.truncated"] == ["fail"]


def test_the_size_moves_with_the_text(repo):
    repo.commit(CUT_OFF)
    assert checks(held_against(repo, {"AGENTS.md": None, "AGENTS.override.md": RULES + "More.\n"})) == [
        "context.truncated"
    ]
    assert held_against(repo, {"AGENTS.override.md": None, "AGENTS.md": RULES}) == []


def test_a_merge_answers_only_for_growth_that_neither_side_brought(repo):
    repo.commit(CUT_OFF)
    commit_on(repo, "side", {"AGENTS.md": RULES + "Theirs.\n"})
    repo.commit({"AGENTS.md": "Ours.\n" + RULES})
    repo.git("merge", "--no-commit", "side")
    assert repo.hook("driftgate").verdict == (0, [])
    assert repo.stage({"AGENTS.md": repo.read("AGENTS.md") + "More.\n"}).hook("driftgate").status == 1


@pytest.mark.parametrize(
    ("change", "worse"),
    [
        ({"CLAUDE.md": RULES + "More.\n"}, True),
        ({".claude/rules/more.md": "More.\n"}, True),
        ({"CLAUDE.md": "@docs/rules.md\n", "docs/rules.md": RULES}, False),
        ({"CLAUDE.md": RULES.replace("\n", "\n\n")}, False),
        ({"CLAUDE.md": RULES.replace(" everywhere", "")}, False),
    ],
    ids=["longer", "one more file", "imported", "spaced out", "shorter"],
)
def test_a_session_that_is_over_its_budget_may_not_grow(repo, change, worse):
    repo.commit(OVER_BUDGET)
    assert checks(held_against(repo, change)) == ["context.budget"] * worse


def test_a_file_that_claude_code_skips_may_not_grow(repo):
    text = RULES * (2**22 // len(RULES) + 2)
    repo.commit({".driftgate.yml": "select: [context.truncated]\n", "CLAUDE.md": text})
    assert repo.stage({"CLAUDE.md": text + "More.\n"}).hook("driftgate").status == 1
    assert repo.stage({"CLAUDE.md": text.removesuffix(RULES)}).hook("driftgate").status == 0


def test_correcting_a_path_makes_no_cut_worse_and_the_cure_for_growth_is_named(repo):
    repo.commit({**CUT_OFF, "AGENTS.md": "See `a.py`.\n" + RULES, "a.py": "x = 1\n"})
    mended = {"AGENTS.md": "See `basket.py`.\n" + RULES, "a.py": None, "basket.py": "x = 1\n"}
    assert repo.stage(mended).hook("driftgate").verdict == (0, [])
    assert "`per-file-ignores`" in repo.stage({"AGENTS.md": RULES * 2}).hook("driftgate").out
