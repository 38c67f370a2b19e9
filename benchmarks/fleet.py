"""Times `driftgate fleet` on seven public repositories, and on generated fleets."""

from pathlib import Path

from benchmarks.inputs import clone_of, git, make_hub, make_members
from benchmarks.measure import Command, interleaved, median_seconds, peak_megabytes

OWNER, HUB, HUB_COMMIT = "ptr727", "ProjectTemplate", "d5605f53282556dfadb9e2aa94ffae0e27378932"
MEMBERS = {
    "ESPHome-NonRoot": "024582291b910338ef75c71fb0206db206eaff0d",
    "LanguageTags": "e55554c0b32e36e0f8d3036409d98a58565cbf71",
    "PhotoCleaner": "b62b3a7e67710f631f48900b462a852514e55157",
    "PlexCleaner": "831046b8daef93d57fce5b2d7a044398d4d5f081",
    "Utilities": "e179288f16d5b662d0d7b30f4dd8fdef5c66a1d7",
    "VSCode-Server-DotNetCore": "67d0b9948fa0d40024107714e0442e6bdacb880b",
    "aiopurpleair": "f9fa481cbd1fc88c04cab76fdad34e70a38e0342",
}
# What that hub's own auditor checks, less live state.
CHECKS = "carried,branches,dependabot,linters.words,readme,registry"
SIZES = (50, 500)


def fleet(folder: Path, clones: str | None) -> None:
    if clones:
        hub, checkouts = clone_of(clones, OWNER, HUB), _public_members(clones, folder / "public")
        options = "--hub", hub, "--hub-ref", HUB_COMMIT, "--checkouts", checkouts
        _report("public", len(MEMBERS), folder, *options, "--select", CHECKS, rounds=5)
        _report("public, every check", len(MEMBERS), folder, *options, rounds=3)
    else:
        print(f"{f'fleet of {len(MEMBERS)}, public':37}left out: it needs CLONES")
    for size in SIZES:
        names = [f"service-{number:03}" for number in range(size)]
        hub, checkouts = make_hub(folder / f"hub{size}", names), make_members(folder / str(size), names)
        options = "--hub", hub, "--checkouts", checkouts
        _report("generated", size, folder, *options, "--select", CHECKS, rounds=3 if size < 100 else 1)


def _report(name: str, size: int, folder: Path, *options: str | Path, rounds: int) -> None:
    command = Command(("driftgate", "fleet", *options), folder, 1, rf"[1-9]\d* problems in \d+ of {size} repositories")
    (costs,) = interleaved([command], rounds, warm=False)
    milliseconds = 1000 * median_seconds(costs)
    each = f"{milliseconds / size:.0f} ms for each, and {peak_megabytes(costs):.0f} MB at the peak"
    print(f"{f'fleet of {size}, {name}':37}{milliseconds:7.0f} ms  {each}")


def _public_members(clones: str, folder: Path) -> Path:
    for name, commit in MEMBERS.items():
        git("clone", "--quiet", "--bare", "--shared", clone_of(clones, OWNER, name), folder / name)
        git("update-ref", "refs/heads/main", commit, folder=folder / name)
    return folder
