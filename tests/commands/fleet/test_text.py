import pytest

from tests.commands.fleet.hosted import EDITED, OLD
from tests.support import ROOT

RELEASED_SHARDS = ROOT / "tests/release/frozen/shard-*.json"


def test_a_fleet_with_one_of_each(fleet, snapshot):
    fleet.add_one_of_each()
    run = fleet.run()
    assert (run.status, run.err) == (1, "")
    assert fleet.steady(run.out) == snapshot


def test_issues_and_the_registry(fleet, github, snapshot):
    github.add_repo("acme/standards")
    fleet.add("shop", {"lint.toml": EDITED})
    run = fleet.run("--hub", f"{fleet.server.url}/acme/standards", "--issues", "--live", "--select", "carried")
    assert fleet.steady(run.out) == snapshot


def test_a_releases_shards(fleet, snapshot):
    assert fleet.steady(fleet.run("--merge", RELEASED_SHARDS, "--no-reports").out) == snapshot


def test_a_member_with_many_causes_shows_the_worst(fleet):
    guide = "".join(f"Read [this](src/{name}.py).\n\n" for name in "abcde")
    shop = fleet.add("shop", {"AGENTS.md": guide, **{f"src/{name}.py": f"{name} = 1\n" for name in "abcdez"}})
    for name in "abcde":
        shop.commit({f"src/{name}.py": None})
    assert fleet.run("--select", "refs").out.splitlines()[4] == "    2   from 2 other causes"


@pytest.mark.parametrize(
    ("files", "options", "status", "line"),
    [
        ({}, "", 0, "No problems in 1 repository."),
        ({"lint.toml": OLD}, "", 1, "1 problem in 1 repository."),
        (
            {"lint.toml": OLD},
            "--fail-on defect",
            0,
            "1 problem in 1 repository. The run passes because of `--fail-on defect`.",
        ),
    ],
)
def test_the_last_line_agrees_with_the_exit_status(fleet, files, options, status, line):
    fleet.add("shop", files)
    run = fleet.run(*options.split())
    assert (run.status, run.out.splitlines()[-1]) == (status, line)


def test_the_last_line_says_what_was_not_seen(fleet):
    def ending(*words):
        run = fleet.run(*words)
        return run.status, run.out.splitlines()[-1]

    fleet.register("gone")
    assert ending() == (2, "Nothing was audited. 1 repository could not be audited.")
    fleet.add("shop")
    line = "No problems were found in 1 repository. 1 more could not be audited."
    assert ending() == (0, line)
    assert ending("--require-complete") == (1, f"{line} The run fails because of `--require-complete`.")
