"""The Action's inputs, which action.yml passes as environment variables."""

import argparse
import os
import shlex
from collections.abc import Callable, Sequence
from typing import NamedTuple, NoReturn, cast, get_args

from driftgate.core.errors import DriftgateError, did_you_mean
from driftgate.core.report import FailOn
from driftgate.engine.arguments import add_audit_arguments, add_failure_arguments, audit_options
from driftgate.engine.policy import Options

MODES = ("auto", "audit", "issue", "fleet", "converge")


class Inputs(NamedTuple):
    mode: str
    options: Options
    fail_on: FailOn | None  # None leaves it to the kind of run
    require_complete: bool


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise DriftgateError(f"the input `args`: {message}")


def read_mode() -> str:
    return _choice("mode", MODES) or "auto"


def read_inputs() -> Inputs:
    parser = _Parser(add_help=False, allow_abbrev=False)
    add_audit_arguments(parser)
    add_failure_arguments(parser)
    arguments = _parse(parser)
    fail_on = cast(FailOn | None, arguments.fail_on)
    return Inputs(read_mode(), audit_options(arguments), fail_on, arguments.require_complete)


def read_arguments(add_arguments: Callable[[argparse.ArgumentParser], None]) -> argparse.Namespace:
    """For a mode whose `args` are another command's options."""
    parser = _Parser(add_help=False, allow_abbrev=False)
    add_arguments(parser)
    return _parse(parser)


def _parse(parser: _Parser) -> argparse.Namespace:
    """An option in `args` wins over the input of the same name."""
    parser.set_defaults(
        path=None,
        hub=_text("hub"),
        hub_ref=_text("hub-ref"),
        live=_choice("live", ("true", "false")) == "true",
        fail_on=_choice("fail-on", get_args(FailOn)),
    )
    try:
        arguments = parser.parse_args(shlex.split(_text("args") or ""))
    except ValueError as error:
        parser.error(str(error).lower())
    if arguments.path is not None:
        parser.error(f"{arguments.path} is not an option (the folder to audit is the input `path`)")
    arguments.path = _text("path") or "."
    return arguments


def _text(name: str) -> str | None:
    return os.environ.get("DRIFTGATE_INPUT_" + name.upper().replace("-", "_"), "").strip() or None


def _choice(name: str, choices: Sequence[str]) -> str | None:
    value = _text(name)
    if value and value.lower() not in choices:
        hint = did_you_mean(value, choices)
        raise DriftgateError(f"the input `{name}` must be one of {', '.join(choices)}, not {value}{hint}")
    return value and value.lower()
