from tests.support import brief


def history(hosted):
    hosted.origin.commit({"AGENTS.md": "Run `pnpm verify`.\n", "package.json": {"scripts": {"verify": "tsc"}}})
    renamed = hosted.origin.commit({"package.json": {"scripts": {"types": "tsc"}}})
    hosted.origin.commit({"AGENTS.md": "# Shop\n\nRun `pnpm verify`.\n", "package.json": {"scripts": {"types": "x"}}})
    return renamed


def test_earlier_manifests_and_instructions_come_when_they_are_needed(hosted, action, git_server):
    renamed = history(hosted)
    step = action(hosted.checkout(), args="--offline --select refs.command")
    assert brief(step.report["findings"], "subject", "confidence", "evidence") == [
        ("verify", "high", f"renamed to types in {renamed[:7]}")
    ]
    assert git_server.fetches == 4  # the refs, history, the manifest's versions, the instructions


def test_earlier_source_files_prove_that_a_name_is_gone(hosted, action):
    hosted.origin.commit({"AGENTS.md": "Call `net_total()`.\n", "cart.py": "def net_total(lines):\n    return 1\n"})
    renamed = hosted.origin.commit({"cart.py": "def cart_total(lines):\n    return 1\n"})
    hosted.origin.commit({"cart.py": "def cart_total(lines):\n    return 2\n"})
    step = action(hosted.checkout(), args="--offline --select refs.symbol")
    assert brief(step.report["findings"], "subject", "evidence") == [
        ("net_total", f"cart.py: renamed to cart_total in {renamed[:7]}")
    ]


def test_versions_beyond_the_limit_leave_the_claim_unverified(hosted, action, monkeypatch):
    monkeypatch.setattr("driftgate_action.commits._MAX_REQUESTS", 0)
    history(hosted)
    step = action(hosted.checkout(), args="--offline --select refs.command")
    assert (step.status, brief(step.report["findings"], "path", "level")) == (0, [("AGENTS.md", "unverified")])
