"""The options that several commands share."""

import argparse
from collections.abc import Collection

from driftgate.core.check import selector_fault
from driftgate.core.config import Selection
from driftgate.engine.policy import Options


def add_hub_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the repository (default: this one)")
    add_hub_options(parser)


def add_hub_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hub", metavar="PATH|URL", help="the standards repository (default: the config's `hub`)")
    parser.add_argument("--hub-ref", metavar="REF", help="the hub's branch, tag or commit (default: its tip)")
    parser.add_argument(
        "--repo", metavar="NAME", help="this repository's entry in the registry (default: from `origin`)"
    )


def add_audit_arguments(parser: argparse.ArgumentParser) -> None:
    add_hub_arguments(parser)
    parser.add_argument(
        "--branch",
        metavar="REF",
        type=ref_argument,
        help="read this commit, with no checkout (default: the working tree)",
    )
    parser.add_argument("--since", metavar="REF", type=ref_argument, help="report only what is new since this commit")
    parser.add_argument("--live", action="store_true", help="also compare with what is set on GitHub")
    parser.add_argument("--offline", action="store_true", help="do not clone the hub; check against the lock alone")
    add_selection_arguments(parser)


def add_branch_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--branch", metavar="REF", type=ref_argument, help="read this commit (default: the working tree)"
    )


def add_report_arguments(parser: argparse.ArgumentParser, formats: Collection[str]) -> None:
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
    parser.add_argument("--output", metavar="FILE", help="write the report here")


def add_selection_arguments(parser: argparse.ArgumentParser) -> None:
    for flag, text in (
        ("--select", "run exactly these checks or groups"),
        ("--extend-select", "run these as well"),
        ("--ignore", "leave these out"),
    ):
        parser.add_argument(flag, metavar="IDS", type=_selectors, action="extend", help=f"{text}, comma-separated")


def add_failure_arguments(parser: argparse.ArgumentParser) -> None:
    levels = ("defect", "drift", "never")
    parser.add_argument(
        "--fail-on", choices=levels, default="drift", help="exit with 1 at this level or worse (default: drift)"
    )
    parser.add_argument("--require-complete", action="store_true", help="exit with 1 if anything is unverified")


def add_approval_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--approve",
        metavar="ID",
        action="extend",
        type=lambda ids: ids.replace(",", " ").split(),
        default=[],
        help="also take the fix of this finding, or of this check's proven ones",
    )


def hub_options(arguments: argparse.Namespace) -> Options:
    return Options(arguments.path, arguments.hub, arguments.hub_ref, arguments.repo)


def audit_options(arguments: argparse.Namespace) -> Options:
    return hub_options(arguments)._replace(
        branch=arguments.branch,
        since=arguments.since,
        live=arguments.live,
        offline=arguments.offline,
        selection=selection_of(arguments),
    )


def selection_of(arguments: argparse.Namespace) -> Selection:
    return Selection(arguments.select, arguments.extend_select or (), arguments.ignore or ())


def ref_argument(text: str) -> str:
    """An unset variable in a script must not turn into an audit of something else."""
    if not text.strip():
        raise argparse.ArgumentTypeError("name a branch, tag or commit")
    return text


def _selectors(text: str) -> list[str]:
    selectors = text.replace(",", " ").split()
    if not selectors:
        raise argparse.ArgumentTypeError("name at least one check or group")
    for selector in selectors:
        if fault := selector_fault(selector):
            raise argparse.ArgumentTypeError(fault)
    return selectors
