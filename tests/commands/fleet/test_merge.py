import pytest

from driftgate.reports.fleet import FORMATS
from tests.commands.fleet.hosted import OLD


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.md")}


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.slow
def test_merged_shards_equal_one_sweep(fleet, github, format_name):
    for name in "a", "B", "c":
        fleet.add(name, {"lint.toml": OLD})
    fleet.register("gone")
    fleet.register("later", status="backlog")
    whole = fleet.run("--live", "--format", format_name)
    fleet.reports.rename(fleet.hub.path / "whole")
    for number in 1, 2:
        fleet.run("--live", "--shard", f"{number}/2", "--no-reports", "--output", f"{number}.json")
    assert fleet.run("--merge", "2.json", "1.json", "--format", format_name) == whole
    assert (whole.status, whole.err) == (1, "")
    assert files_in(fleet.reports) == files_in(fleet.hub.path / "whole")
    assert sorted(files_in(fleet.reports)) == ["B/audit.md", "a/audit.md", "c/audit.md", "gone/audit.md"]


def test_anything_but_each_shard_of_one_sweep_once_is_refused(fleet):
    fleet.add("shop")
    for number in 1, 2:  # the second has no repositories
        fleet.run("--shard", f"{number}/2", "--output", f"shards/{number}.json")
    assert fleet.run("--merge", "shards/*.json") == fleet.run()
    fleet.run("--format", "json", "--output", "whole.json")
    fleet.run("--shard", "2/2", "--select", "carried", "--output", "narrow.json")
    fleet.run("--shard", "2/3", "--output", "third.json")
    first, second = fleet.hub.read("shards/1.json"), fleet.hub.read("shards/2.json")
    fleet.hub.commit()
    fleet.run("--shard", "2/2", "--output", "moved.json")
    fleet.hub.write(
        {
            "cut.json": second[:100],
            "beyond.json": second.replace('"number": 2', '"number": 3'),
            "name.json": first.replace('"number": 1', '"number": 2').replace('"name": "shop"', '"name": "../x"'),
            "newer.json": second.replace('"schema_version": 1', '"schema_version": 2'),
        }
    )
    other = "it is of another sweep than shards/1.json: the hub or the options differ"
    for name, message in {
        "shards/1.json": "shard 1 is given twice",
        "absent.json": "No such file or directory",
        "newer.json": "a later release wrote it: upgrade driftgate",
        **dict.fromkeys(["narrow.json", "third.json", "moved.json"], other),
        **dict.fromkeys(
            ["whole.json", "cut.json", "beyond.json", "name.json"], "it is not the JSON of `driftgate fleet --shard`"
        ),
    }.items():
        assert fleet.run("--merge", "shards/1.json", name) == (2, "", f"driftgate: error: {name}: {message}\n")
    assert fleet.run("--merge", "shards/1.json") == (2, "", "driftgate: error: shard 2 of 2 is missing\n")
