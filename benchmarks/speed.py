"""The rows of the speed table. Each takes an empty folder, and the pattern of the public clones."""

import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import inputs
from benchmarks.inputs import FAULTS, PACKAGE_SIZE, PROSE, git
from benchmarks.measure import Command, Cost, interleaved, median_ratio, median_seconds, peak_megabytes, run

PUBLIC, PUBLIC_COMMIT = ("openai", "openai-agents-python"), "7f7a44f8dc0650296bd5ab6c745c9bcbaa6ac3b7"
CODESPELL = ("codespell", "--builtin", "en-GB_to_en-US")
CODESPELL_FOUND = 65  # its exit status
CONFIG = "version: 1\nextend-select: [text]\n"
GUIDE, CARRIED = "packages/package0/guide.md", "config/tool0.toml"
INSTRUCTIONS = "packages/package1/AGENTS.md"
CODE = [f"packages/package0/src/part0/step{number}.py" for number in range(4)]


def hook(folder: Path, clones: str | None) -> None:
    for case, staged, faults in (
        ("five files", [GUIDE, *CODE], r"text\.spelling"),
        ("five files, one an AGENTS.md", [GUIDE, INSTRUCTIONS, *CODE[:3]], r"refs\.link"),
    ):
        passing, failing = _staged_members(folder / case, staged)
        words = ("driftgate-hook", "driftgate", *staged)
        run(Command((*words, CARRIED), failing, 1, rf"(?s)(?=.*{faults})(?=.*carried\.)"))
        ours, python = interleaved([Command(words, passing), Command((sys.executable, "-c", "pass"), passing)], 31)
        compare(f"hook, {case}", ours, "python -c pass", python, at_most=8)


def one_file(folder: Path, clones: str | None) -> None:
    passing, failing = _staged_members(folder, [GUIDE])
    for case, member, status in ("clean", passing, 0), ("faulty", failing, 1):
        commands = [
            Command((*CODESPELL, GUIDE), member, CODESPELL_FOUND, "colour ==> color"),
            Command(("driftgate-hook", "ascii", GUIDE), member, 1, r"U\+2014"),
            Command(("driftgate-hook", "spelling", GUIDE), member, 1, "colour is not"),
        ]
        if status == 0:
            commands = [Command(command.words, member) for command in commands]
        codespell, ascii_hook, spelling = interleaved(commands, 15)
        compare(f"ascii, one {case} file", ascii_hook, "codespell", codespell, at_most=1)
        compare(f"spelling, one {case} file", spelling, "codespell", codespell, at_most=1)


def text(folder: Path, clones: str | None) -> None:
    if checkout := public_checkout(folder, clones, "audit --select text"):
        audit = Command(
            ("driftgate", "audit", "--select", "text"),
            checkout,
            1,
            r"findings: 0 defects, \d{3} drift(?!.* unverified)",
        )
        peer = Command(CODESPELL, checkout, CODESPELL_FOUND, "Summarise ==> Summarize")
        ours, codespell = interleaved([audit, peer], 5)
        compare("audit --select text", ours, "codespell", codespell, at_most=1 / 3)


def references(folder: Path, clones: str | None) -> None:
    name = "audit --select refs,imports,context"
    if checkout := public_checkout(folder, clones, name):
        audit = Command(
            ("driftgate", *name.split()),
            checkout,
            1,
            r"(?s)context\.truncated.*\n\d+ problems?(?!.*could not be checked)",
        )
        ours, agnix = interleaved([audit, Command(("agnix", "."), checkout, 0, r"Found 0 errors, [1-9]")], 15)
        compare(name, ours, "agnix", agnix, at_most=2.5)


def scale(folder: Path, clones: str | None) -> None:
    audits = [_audit_of_project(folder / str(size), size) for size in (10_000, 100_000)]
    for case, options in ("working tree", ()), ("commit", ("--branch", "main")):
        commands = [audit._replace(words=(*audit.words, *options)) for audit in audits]
        # The files have just been written, so the caches are warm.
        small, large = interleaved(commands, 2, warm=False)
        compare(f"100,000 files, {case}", large, "10,000 files", small, at_most=12)
        peak = peak_megabytes(large)
        print(f"{'  its peak memory':37}{peak:7.0f} MB{'':33}under 300 MB   {_verdict(peak < 300)}")


def compare(name: str, ours: Sequence[Cost], peer: str, theirs: Sequence[Cost], *, at_most: float) -> None:
    ratio = median_ratio(ours, theirs)
    times = f"{1000 * median_seconds(ours):7.0f} ms  {peer:15}{1000 * median_seconds(theirs):5.0f} ms"
    print(f"{name:37}{times}{ratio:6.2f}  at most {at_most:<7.3g}{_verdict(ratio <= at_most)}")


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def _staged_members(folder: Path, paths: list[str]) -> tuple[Path, Path]:
    """Two members of 1,500 files with a lock. A passing hook is silent, so the second shows that it looks."""
    hub = inputs.make_hub(folder / "hub", ["service"])
    config = (".driftgate.yml", f"{CONFIG}hub: ../hub\nrepo: service\n")
    files = [config, *inputs.project(1500, faulty=False), *inputs.canonicals(inputs.REVISIONS - 1)]
    for name in "passing", "failing":
        member = inputs.make_repository(folder / name, files, bare=False)
        run(Command(("driftgate", "lock", "--hub", hub), member, 0, r"\.driftgate\.lock"))
        git("add", ".driftgate.lock", folder=member)
        git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Lock", folder=member)
        additions = {path: f"\n{PROSE}" if path.endswith(".md") else f"\n# {PROSE}" for path in paths}
        if name == "failing":
            additions[GUIDE] += FAULTS
            if len(paths) > 1:
                additions[CARRIED] = "own = true\n"
            if INSTRUCTIONS in paths:
                additions[INSTRUCTIONS] = "\nSee [the plan](docs/plan.md).\n"
        for path, addition in additions.items():
            with open(member / path, "a", encoding="utf-8") as file:
                file.write(addition)
        git("add", *additions, folder=member)
    return folder / "passing", folder / "failing"


def public_checkout(folder: Path, clones: str | None, row: str) -> Path | None:
    if not clones:
        print(f"{row:37}left out: it needs CLONES")
        return None
    git("clone", "--quiet", "--shared", "--no-checkout", inputs.clone_of(clones, *PUBLIC), folder)
    git("checkout", "--quiet", "--detach", PUBLIC_COMMIT, folder=folder)
    return folder


def _audit_of_project(folder: Path, size: int) -> Command:
    settings = [(".driftgate.yml", CONFIG), ("AGENTS.md", f"# Service\n\nRun `make test`.\n\n{PROSE}")]
    inputs.make_repository(folder, settings, inputs.project(size, faulty=True), bare=False)
    planted = 4 * size // PACKAGE_SIZE  # a dead link, a spelling and two dashes
    return Command(("driftgate", "audit"), folder, 1, rf"findings: 0 defects, {planted} drift(?!.* unverified)")
