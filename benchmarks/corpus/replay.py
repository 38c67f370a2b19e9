"""Replays the latest commits of corpus repositories through a hook, as if each were staged and about to be made."""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpus.__main__ import Row, clone_of, table


class Replayed(NamedTuple):
    repository: str
    commit: str
    status: int
    output: str


def git(folder: str, *words: str) -> str:
    return subprocess.run(["git", "-C", folder, *words], capture_output=True, encoding="utf-8", check=True).stdout


def replay(row: Row, clone: str, hook: list[str], count: int) -> list[Replayed]:
    """A hook reads only the index and HEAD, so nothing is checked out. A merge counts as one commit of its branch."""
    replayed = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = str(Path(scratch, row["repository"].partition("/")[2]))
        git(scratch, "clone", "--quiet", "--shared", "--no-checkout", str(Path(clone).resolve()), folder)
        log = git(folder, "rev-list", "--first-parent", "--parents", "--min-parents=1", f"-{count}", row["commit"])
        for commit, parent, *_ in map(str.split, log.splitlines()):
            git(folder, "update-ref", "--no-deref", "HEAD", parent)
            git(folder, "read-tree", commit)
            run = subprocess.run(hook, cwd=folder, capture_output=True, encoding="utf-8", check=False)
            replayed.append(Replayed(row["repository"], commit[:12], run.returncode, run.stdout + run.stderr))
    return replayed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.corpus.replay", description=__doc__)
    parser.add_argument("--clones", required=True, help="where the repositories are, as in 'clones/{owner}/{name}'")
    parser.add_argument("--part", choices=("tuning", "held-out"), default="tuning", help="default: tuning")
    parser.add_argument("--kinds", choices=("all", "versions"), default="all", help="of repositories; default: all")
    parser.add_argument("--repositories", type=int, default=20, help="the first so many that have enough commits")
    parser.add_argument("--commits", type=int, default=50, help="of each repository; default: 50")
    parser.add_argument("--hook", default="dead-references", help="its id; default: dead-references")
    parser.add_argument("--mistakes", action="store_true", help="print what each wrong or unjudged block said")
    parser.add_argument("--tables", type=Path, default=Path(__file__).parent, help="the folder of tables")
    arguments = parser.parse_args()
    hook = [str(Path(sys.executable).with_name("driftgate-hook")), arguments.hook]
    labels = {
        (r["repository"], r["commit"]): r["label"]
        for rows in table(arguments.tables, "replay.tsv").values()
        for r in rows
    }

    def is_long_enough(row: Row) -> bool:
        count = git(clone_of(arguments.clones, row), "rev-list", "--first-parent", "--count", row["commit"])
        return int(count) > arguments.commits

    part = [row for [row] in table(arguments.tables, "repositories.tsv").values() if row["part"] == arguments.part]
    chosen = [row for row in part if row["kinds"] == arguments.kinds and is_long_enough(row)][: arguments.repositories]
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(lambda row: replay(row, clone_of(arguments.clones, row), hook, arguments.commits), chosen)
        replayed = [entry for run in runs for entry in run]
    # An error stops a commit as surely as a finding does.
    blocked = {entry: labels.get(entry[:2], "unjudged") for entry in replayed if entry.status}
    for entry, label in blocked.items():
        if arguments.mistakes and label != "right":
            print(f"== {label}: {entry.repository} {entry.commit}\n{entry.output}")
    counts = Counter(blocked.values())
    print(f"Commits: {len(replayed)}, of {len(chosen)} repositories")
    print(f"Blocked: {len(blocked)}" + "".join(f", {count} {label}" for label, count in sorted(counts.items())))
    print(f"With something unverified: {sum('could not verify' in entry.output.lower() for entry in replayed)}")


if __name__ == "__main__":
    main()
