"""A fix outside a sparse checkout holds up no other."""

import pytest

FAULTY, FIXED = "a \u2014 b\n", "a - b\n"
CAUSE = "out/b.md is outside the sparse checkout; run `git sparse-checkout add out`"


@pytest.fixture
def sparse(repo):
    repo.commit({".driftgate.yml": "extend-select: [text.ascii]\n"})
    repo.commit({"in/a.md": FAULTY, "out/b.md": FAULTY})
    repo.git("sparse-checkout", "set", "in")
    return repo


@pytest.mark.parametrize("saved", [False, True])
def test_fix_makes_the_others_and_its_cure_works(sparse, tmp_path, saved):
    sparse.driftgate("audit", "--format", "json", "--output", tmp_path / "report.json")
    run = sparse.driftgate("fix", "--write", *["--report", tmp_path / "report.json"] * saved)
    assert (run.status, sparse.read("in/a.md"), CAUSE in run.out) == (1, FIXED, True)
    sparse.git("sparse-checkout", "add", "out")
    assert (sparse.driftgate("fix", "--write").status, sparse.read("out/b.md")) == (0, FIXED)


def test_an_audit_offers_only_what_can_be_fixed(sparse):
    assert "2 problems (1 can be fixed" in sparse.driftgate("audit").out


@pytest.mark.parametrize("staged", [False, True])
def test_a_hook_makes_the_others(sparse, staged):
    if staged:
        sparse.git("reset", "--soft", "HEAD~")
    assert "2 problems (1 can be fixed" in sparse.hook("ascii", "in/a.md", "out/b.md").out
    run = sparse.hook("ascii", "--fix", "in/a.md", "out/b.md")
    assert (run.status, sparse.read("in/a.md"), CAUSE in run.out) == (1, FIXED, True)


def test_init_names_the_cause(sparse):
    sparse.git("sparse-checkout", "disable")
    sparse.commit({".claude/settings.json": "{}\n"})
    sparse.git("sparse-checkout", "set", "in")
    run = sparse.driftgate("init", "--agent", "claude")
    assert (run.status, "`git sparse-checkout add .claude`" in run.err) == (2, True)
