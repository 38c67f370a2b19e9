"""All that release 0.1.0 offered to scripts still exists. See test_formats.py for the rules of `frozen/`."""

import json

import pytest
import yaml

from tests.release import world
from tests.release.interface import assert_takes, keys
from tests.support import ROOT

RELEASED = world.data("interface.json")


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_commands_flags_and_choices(repo, command):
    assert_takes(repo, command, RELEASED["commands"][command])


def test_exit_statuses(shop):
    assert {line: shop.driftgate(*line.split()).status for line in RELEASED["exits"]} == RELEASED["exits"]


def test_check_ids_and_groups(repo):
    repo.commit()
    groups = {check.partition(".")[0] for check in RELEASED["checks"]}
    report = repo.report("--select", ",".join([*RELEASED["checks"], *groups]))
    assert set(RELEASED["checks"]) - {check["id"] for check in report["checks"]} == set()


def test_hook_ids(shop):
    hooks = {hook["id"]: hook for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())}
    shop.commit({"AGENTS.md": shop.read("AGENTS.md") + "\nRead `docs/Setup.md`.\n"})  # a proven dead path
    for name, (path, check) in RELEASED["hooks"].items():
        assert hooks[name]["entry"] == f"driftgate-hook {name}"
        assert set(hooks[name]["stages"]) >= set(RELEASED["stages"])
        run = shop.hook(name, path)
        assert (run.status, check in run.out + run.err) == (1, True), name
    assert shop.hook("no-such-hook").status == 2
    assert shop.stage({"new.md": "One \u2014 two.\n"}).hook("ascii", "--fix", "new.md").status == 1
    assert shop.stage().hook("ascii").status == 0


def test_action_inputs_and_outputs():
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    assert {name: action["inputs"][name]["default"] for name in RELEASED["inputs"]} == RELEASED["inputs"]
    assert not any(entry.get("required") for entry in action["inputs"].values())
    assert set(RELEASED["outputs"]) - set(action["outputs"]) == set()


@pytest.mark.parametrize("line", RELEASED["json"])
def test_json_keys(shop, github, monkeypatch, line):
    # The frozen registry's member is on github.com, for whose API the fake stands. Its checkout is local.
    monkeypatch.setenv("GITHUB_SERVER_URL", "https://github.com")
    run = shop.driftgate(*line.split(), *world.prepare(shop, line), "--format", "json")
    assert set(RELEASED["json"][line]) - keys(json.loads(run.out)) == set()
