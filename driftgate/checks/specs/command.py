"""`driftgate specs`."""

import argparse
import os
from importlib import import_module
from types import ModuleType

from driftgate.checks.specs.modes.opened import opened_project
from driftgate.checks.specs.report import RENDERERS, Result
from driftgate.core.errors import DriftgateError, NotApplicable, did_you_mean
from driftgate.engine.arguments import add_branch_argument, add_report_arguments
from driftgate.reports.output import EXIT_FINDINGS, write_report

NAME = "specs"
SUMMARY = "Check the specs of a LiveSpec project"
EXAMPLE = "driftgate specs health --format markdown"

# Each is a module in driftgate.checks.specs.modes with `run(opened, arguments) -> Result`,
# and perhaps `add_arguments(parser)`.
MODES = {
    "status": "what needs attention (the default)",
    "health": "a scored report, with remedies",
    "validate": "the seven pass-or-fail checks",
    "msl": "size, implementation detail and vague requirements",
    "scope": "whether each spec is in its folder",
    "coverage": "code without specs, and specs without code",
    "context": "whether the generated context is stale, and what to regenerate",
    "extract": "draft specs for code that has none",
    "acceptance": "the review package, and GO or NO-GO",
    "compression": "the context's measured level against the declared one",
    "review": "whether earlier reports are still fresh",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [MODE] [PATH] [options]"
    modes = "; ".join(f"{name}: {summary}" for name, summary in MODES.items())
    # With nargs="?", argparse would refuse an option between the two.
    parser.add_argument("mode", metavar="MODE", help=modes).required = False
    parser.add_argument("path", metavar="PATH", help="the project (default: this one)").required = False
    add_branch_argument(parser)
    add_report_arguments(parser, RENDERERS)
    for name in MODES:
        if hasattr(_module(name), "add_arguments"):
            _module(name).add_arguments(parser.add_argument_group(f"options of {name}"))


def run(arguments: argparse.Namespace) -> int:
    mode, path = _mode_and_path(arguments.mode, arguments.path)
    _refuse_other_options(mode, arguments)
    with opened_project(path, arguments.branch) as opened:
        try:
            result: Result = _module(mode).run(opened, arguments)
        except NotApplicable as reason:
            result = Result("Specs", "N/A", facts=[("Reason", str(reason))])
    write_report(arguments.output, RENDERERS[arguments.format](result))
    return EXIT_FINDINGS if result.fails else 0


def _module(mode: str) -> ModuleType:
    return import_module(f"driftgate.checks.specs.modes.{mode}")


def _mode_and_path(first: str | None, second: str | None) -> tuple[str, str]:
    if first is None or first in MODES:
        return first or "status", second or "."
    if second is None and os.path.exists(first):
        return "status", first
    raise DriftgateError(f"no mode or folder is named {first}{did_you_mean(first, MODES)}; modes: {', '.join(MODES)}")


def _refuse_other_options(mode: str, arguments: argparse.Namespace) -> None:
    for other in MODES:
        if other != mode and hasattr(_module(other), "add_arguments"):
            parser = argparse.ArgumentParser()
            _module(other).add_arguments(parser)
            for name, default in vars(parser.parse_args([])).items():
                if getattr(arguments, name) != default:
                    raise DriftgateError(f"--{name.replace('_', '-')} is an option of `driftgate specs {other}`")
