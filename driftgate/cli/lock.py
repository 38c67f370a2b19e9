"""`driftgate lock`."""

import argparse
from contextlib import ExitStack

from driftgate.commands.lock import make_lock
from driftgate.core.config import LOCK_PATH
from driftgate.engine.arguments import add_hub_arguments, hub_options
from driftgate.engine.audit import open_subject
from driftgate.repo.settings import read_settings
from driftgate.reports.output import replace_file

EXAMPLE = "driftgate lock --hub https://github.com/acme/standards"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_hub_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    options = hub_options(arguments)
    lock = make_lock(options)
    if lock is None:
        print("This repository is its own hub: with `hub: .` in .driftgate.yml, the hooks need no lock.")
        return 0
    with ExitStack() as stack:
        location, tree, _, _ = open_subject(options, stack)
        names_hub = "hub" in read_settings(tree)
    replace_file(location.root, LOCK_PATH, lock.text)
    at_commit = f" at hub commit {lock.commit[:7]}" if lock.commit else ""
    print(f"Wrote {LOCK_PATH}: {lock.units} units{at_commit}.")
    if not names_hub:
        print("Set `hub` in .driftgate.yml too, so that audits can tell when the lock falls behind.")
    return 0
