"""`driftgate explain`."""

import argparse

from driftgate.core.check import CHECKS, DECLARING, covers, group_of, is_declared, selector_fault
from driftgate.core.errors import DriftgateError
from driftgate.reports import manual

EXAMPLE = "driftgate explain carried.stale"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", metavar="ID", help="a check or a group (default: list them all)")
    parser.add_argument("--format", choices=("text", "markdown"), default="text", help="default: text")


def run(arguments: argparse.Namespace) -> int:
    if arguments.id and (fault := selector_fault(arguments.id)):
        raise DriftgateError(fault)
    wanted = DECLARING[group_of(arguments.id)].id if is_declared(arguments.id or "") else arguments.id
    checks = [check for check in CHECKS.values() if not wanted or covers(wanted, check.id)]
    if arguments.format == "markdown":
        groups = dict.fromkeys(check.group for check in checks)
        print("\n".join(manual.markdown_page([c for c in checks if c.group == group]) for group in groups), end="")
    elif wanted:
        print(manual.text_page(checks, whole_group=wanted not in CHECKS), end="")
    else:
        print(manual.listing(), end="")
    return 0
