from tests.checks.specs.livespec import SMALL, items, result

RULE = "- Run the whole test suite before each and every commit\n"
INLINE = {"AGENTS.md": "# Shop\n\n## Build\n\n```\nmake\n```\n\nSee PURPOSE.md.\n"}


def declaring(level):
    return {**SMALL, "project.yaml": f"livespec:\n  methodology:\n    context_compression: {level}  # ours\n"}


def test_inline_context_is_light(repo):
    repo.commit({**declaring("light"), **INLINE})
    report = result(repo, "compression")
    assert report["verdict"] == "aligned"
    assert list(report["data"]["metrics"].values()) == [0, 0, 100, None]


def test_a_mismatch_fails_with_a_plan(repo):
    context = {"ctxt/a.md": "[More](b.md)\n\n" + RULE, "ctxt/b.md": "Back: ctxt/a.md\n\n" + RULE}
    repo.commit({**declaring("light"), "AGENTS.md": "## Build\n\nLoad `ctxt/a.md`\n", **context})
    report = result(repo, "compression", fails=True)
    assert report["data"]["hops"] == {"AGENTS.md": 0, "ctxt/a.md": 1, "ctxt/b.md": 2}
    assert list(report["data"]["metrics"].values()) == [86, 1.31, 0, 100]
    assert (report["verdict"], len(items(report, "Migration plan"))) == ("mismatch", 4)


def test_an_assumed_level_does_not_fail(repo):
    repo.commit({**SMALL, **INLINE})
    assert result(repo, "compression")["data"]["declared"] is None


def test_a_misspelled_level_is_an_error(repo):
    repo.commit({**declaring("ligth"), **INLINE})
    run = repo.driftgate("specs", "compression")
    assert run.status == 2
    assert "project.yaml: context_compression must be" in run.err
