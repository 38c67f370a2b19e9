from tests.support import brief


def history(hosted):
    hosted.origin.commit({"AGENTS.md": "Run `pnpm verify`.\n", "package.json": {"scripts": {"verify": "tsc"}}})
    renamed = hosted.origin.commit({"package.json": {"scripts": {"types": "tsc"}}})
    hosted.origin.commit({"AGENTS.md": "# Shop\n\nRun `pnpm verify`.\n", "package.json": {"scripts": {"types": "x"}}})
    return renamed


def test_earlier_manifests_and_instructions_come_in_one_fetch(hosted, action, git_server):
    renamed = history(hosted)
    step = action(hosted.checkout(), args="--offline --select refs.command")
    assert brief(step.report["findings"], "subject", "confidence", "evidence") == [
        ("verify", "high", f"renamed to types in {renamed[:7]}")
    ]
    assert git_server.fetches == 2  # history, content


def test_versions_beyond_the_limit_only_weaken_the_evidence(hosted, action, monkeypatch):
    monkeypatch.setattr("driftgate_action.commits._MAX_VERSIONS", 1)
    history(hosted)
    step = action(hosted.checkout(), args="--offline --select refs.command")
    assert (step.status, step.report["findings"]) == (0, [])
