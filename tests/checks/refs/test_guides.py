import pytest

from tests.checks.refs.changes import blocked, fixed

LOOP = "def run_loop():\n    pass\n"
TEXT = "The loop is in `src/loop.py`.\n"


@pytest.mark.parametrize(
    "text", ["Read [the guide](docs/runner.md#loop).", "Read `docs/runner.md`.", "\u8aad\u3080: runner.md"]
)
def test_a_guide_follows_a_move(repo, text):
    first = {"AGENTS.md": text + "\n", "docs/runner.md": "# Loop\n\n" + TEXT, "src/loop.py": LOOP}
    assert blocked(repo, first, {"src/loop.py": None, "src/run/loop.py": LOOP}) == [("refs.path", 3, "src/loop.py")]
    assert "`src/run/loop.py`" in fixed(repo, "docs/runner.md")


def test_a_guide_on_a_topic_is_no_record_and_its_examples_follow_a_move(repo):
    guide = "docs/session-storage.md"
    first = {"AGENTS.md": f"Read {guide}.\n", guide: "For example, see `src/loop.py`.\n", "src/loop.py": LOOP}
    assert len(blocked(repo, first, {"src/loop.py": None, "src/run/loop.py": LOOP})) == 1


def test_every_kind_of_claim_is_read_in_a_guide(repo):
    guide = "- `run_loop()`\n- [code](../src/loop.py)\n- `npm run loop`\n- Zod\n"
    manifest = {"scripts": {"loop": "x"}, "dependencies": {"zod": "3"}}
    first = {"AGENTS.md": "Read docs/a.md.\n", "docs/a.md": guide, "src/loop.py": LOOP, "package.json": manifest}
    checks = [row[0] for row in blocked(repo, first, {"src/loop.py": None, "package.json": {}})]
    assert checks == ["refs.symbol", "refs.link", "refs.command", "refs.dependency"]


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "Read CHANGELOG.md.\n", "CHANGELOG.md": TEXT},
        {"AGENTS.md": "Read docs/adr/0001-loop.md.\n", "docs/adr/0001-loop.md": TEXT},
        {"AGENTS.md": "Read docs/plans/loop.md.\n", "docs/plans/loop.md": TEXT},
        {"AGENTS.md": "Read docs/DevHistory.md.\n", "docs/DevHistory.md": TEXT},
        {"AGENTS.md": "Read docs/SHOP-12.md.\n", "docs/SHOP-12.md": TEXT},
        {"AGENTS.md": "Read a.md.\n", "a.md": "# Plan for the loop\n\n" + TEXT},
        {"AGENTS.md": "Read a.md.\n", "a.md": TEXT + "".join(f"\n## Stage {n} (done)\n" for n in range(4))},
        {"AGENTS.md": "Read a.md.\n", "a.md": "The old loop was in `src/loop.py`.\n"},
        {"AGENTS.md": "Read a.md.\n", "a.md": "Then b.md.\n", "b.md": TEXT},
        {"AGENTS.md": "```\n.\n|-- a.md\n`-- AGENTS.md\n```\n", "a.md": TEXT},
        {"AGENTS.md": "Be brief.\n", "a.md": TEXT},
    ],
)
def test_other_times_and_pages_that_nobody_is_sent_to_are_left_out(repo, files):
    assert blocked(repo, {**files, "src/loop.py": LOOP}, {"src/loop.py": None}) == []
