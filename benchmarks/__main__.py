"""Times the installed driftgate beside its peers. `make bench` installs them, and runs this."""

import argparse
import os
import platform
import tempfile
from importlib.metadata import version
from pathlib import Path

from benchmarks import fleet, hooks, speed

ROWS = {
    "commits": hooks.commits,
    "growth": hooks.growth,
    "hook": speed.hook,
    "file": speed.one_file,
    "text": speed.text,
    "refs": speed.references,
    "scale": speed.scale,
    "fleet": fleet.fleet,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--clones", help="where the public repositories are, as in 'clones/{owner}/{name}'")
    arguments = parser.parse_args()
    if unknown := [row for row in arguments.rows if row not in ROWS]:
        parser.error(f"no row is named {unknown[0]}; the rows are {', '.join(ROWS)}")
    programs = ", ".join(f"{name} {version(name)}" for name in ("driftgate", "codespell", "agnix"))
    print(f"{programs}; Python {platform.python_version()}, {platform.system()}, {os.cpu_count()} cores\n")
    print(f"{'work':37}{'median':>10}  {'beside':23}{'ratio':>6}  target")
    for row in arguments.rows or ROWS:
        with tempfile.TemporaryDirectory() as folder:
            ROWS[row](Path(folder), arguments.clones)


if __name__ == "__main__":
    main()
