"""Speaks to the runner: annotations, the job summary and outputs."""

import os
import secrets
from collections.abc import Mapping
from typing import Literal

from driftgate.core.errors import DriftgateError
from driftgate.reports.escape import command_data

SUMMARY_BYTES = 1_000_000  # the runner drops a summary of more than 1 MiB whole; the rest is room for a last line


def annotate(kind: Literal["error", "warning", "notice"], message: str) -> None:
    print(f"::{kind} title=driftgate::{command_data(message)}")


def add_to_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown + "\n")


def set_outputs(outputs: Mapping[str, str]) -> None:
    """No value can guess the delimiter, so none can end itself early and set another output."""
    end = secrets.token_hex(16)
    _append("GITHUB_OUTPUT", "".join(f"{name}<<{end}\n{value}\n{end}\n" for name, value in outputs.items()))


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        try:
            with open(path, "a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                file.write(text)
        except OSError as error:
            raise DriftgateError(f"{path} ({variable}) cannot be written: {error.strerror}") from None
