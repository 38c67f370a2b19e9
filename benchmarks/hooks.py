"""The rows that time the hook on a real repository, and as the repository and the commit grow."""

import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks import inputs
from benchmarks.inputs import PROSE, git
from benchmarks.measure import ENVIRONMENT, SCRIPTS, Command, interleaved, run
from benchmarks.speed import PUBLIC_COMMIT, compare, public_checkout

HOOK = ("driftgate-hook", "driftgate")
_REPLAYED = 100  # commits
_DEAD = "\n- Read [the plan](docs/plan.md) and `src/agents/gone.py`, then run `make vanish`.\n"
# A name, the file, its text before and after, what the hook must print, and the target.
_EDITS = (
    ("an edited source file", "src/agents/run.py", "max_turns=max_turns,", "max_turns=max_turns or None,", "", 7),
    ("a new source file", "src/agents/greeting.py", "", 'def greet(name):\n    return f"Hello {name}"\n', "", 7),
    (
        "a line added to AGENTS.md",
        "AGENTS.md",
        "",
        "\n- Keep `src/agents/run.py` small, and run `make tests`.\n",
        "",
        11,
    ),
    ("the same, with dead references", "AGENTS.md", "", _DEAD, r"(?s)refs\.link.*refs\.command.*2 problems", 25),
)
_LOCAL_HOOK = f"""\
repos:
  - repo: local
    hooks:
      - id: driftgate
        name: driftgate
        entry: {SCRIPTS / "driftgate-hook"} driftgate
        language: system
        always_run: true
        require_serial: true
"""


def commits(folder: Path, clones: str | None) -> None:
    if not (checkout := public_checkout(folder, clones, "hook, on real commits")):
        return
    python = Command((sys.executable, "-c", "pass"), checkout)
    # Codex cuts that AGENTS.md off, so adding to it would be a fault in itself.
    _stage(checkout, ".codex/config.toml", "", "project_doc_max_bytes = 65536\n")
    git("-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Read it all", folder=checkout)
    for case, path, old, new, proof, target in _EDITS:
        _stage(checkout, path, old, new)
        hook = Command((*HOOK, path), checkout, 1, proof) if proof else Command((*HOOK, path), checkout)
        ours, bare = interleaved([hook, python], 31)
        compare(case, ours, "python -c pass", bare, at_most=target)
        git("reset", "--quiet", "--hard", folder=checkout)
    _replay(checkout, python)


def _stage(checkout: Path, path: str, old: str, new: str) -> None:
    """Without `old`, the new text goes at the end."""
    file = checkout / path
    file.parent.mkdir(exist_ok=True)
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    assert old in text
    file.write_text(text.replace(old, new, 1) if old else text + new, encoding="utf-8")
    git("add", "--force", path, folder=checkout)


def _replay(checkout: Path, python: Command) -> None:
    """Each of the project's own commits, staged on its parent."""
    listing = ["git", "rev-list", "--no-merges", f"--max-count={_REPLAYED}", PUBLIC_COMMIT]
    ratios = []
    for commit in subprocess.check_output(listing, cwd=checkout, env=ENVIRONMENT, text=True).split():
        git("update-ref", "--no-deref", "HEAD", f"{commit}^", folder=checkout)
        git("read-tree", commit, folder=checkout)
        status = subprocess.run(
            [SCRIPTS / HOOK[0], HOOK[1]], cwd=checkout, env=ENVIRONMENT, capture_output=True
        ).returncode
        hook = Command(HOOK, checkout, 1, r"\d+ problems?") if status else Command(HOOK, checkout)
        ratios.append(median(run(hook).seconds / run(python).seconds for _ in range(3)))
    ratios.sort()
    figures = (
        f"median {median(ratios):.1f}, nine in ten under {ratios[len(ratios) * 9 // 10]:.1f}, most {ratios[-1]:.1f}"
    )
    print(f"{f'its last {len(ratios)} commits':49}python -c pass: {figures}")


def growth(folder: Path, clones: str | None) -> None:
    small, large = (_edit_among(folder / f"pages-{count}", count) for count in (100, 1000))
    ours, fewer = interleaved([large, small], 9)
    compare("one of 1,000 instruction files", ours, "one of 100", fewer, at_most=3)
    for case, options in ("moving", ()), ("--all-files,", ("--all-files",)):
        runs = [_move(folder / f"moved-{size}", size) for size in (31_000, 3_100)]
        ours, fewer = interleaved([each._replace(words=(*each.words, *options)) for each in runs], 3)
        compare(f"pre-commit, {case} 31,000 files", ours, "3,100 files", fewer, at_most=12)


def _edit_among(folder: Path, count: int) -> Command:
    rules = "".join(f"- Keep step {number} of `main.py` short, and never skip its test.\n" for number in range(30))
    pages = ((f"parts/part{number}/AGENTS.md", f"# Part {number}\n\n{PROSE}\n{rules}") for number in range(count))
    inputs.make_repository(folder, [*pages, *((f"parts/part{n}/main.py", "") for n in range(count))], bare=False)
    _stage(folder, "parts/part7/AGENTS.md", "", "- Read [the plan](plan.md) first.\n")
    run(Command(HOOK, folder, 1, r"refs\.link"))
    _stage(folder, "parts/part7/AGENTS.md", "plan.md", "main.py")
    return Command((*HOOK, "parts/part7/AGENTS.md"), folder)


def _move(folder: Path, size: int) -> Command:
    """The move breaks one link, which the hook must report once."""
    if not folder.exists():
        settings = [(".pre-commit-config.yaml", _LOCAL_HOOK), ("AGENTS.md", "See [it](packages/package0/guide.md).\n")]
        inputs.make_repository(folder, settings, inputs.project(size, faulty=False), bare=False)
        git("mv", "packages", "modules", folder=folder)
    return Command(
        ("pre-commit", "run"), folder, 1, r"(?s)\A(?!(?:.*AGENTS.md:1: refs\.link){2}).*AGENTS.md:1: refs\.link"
    )
