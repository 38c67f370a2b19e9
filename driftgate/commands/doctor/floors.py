"""Holds this machine's tools against their floors."""

import os
import re
import sys
from contextlib import ExitStack
from typing import Literal, NamedTuple

from packaging.version import Version

from driftgate.commands.doctor.probes import Answer, ask, is_inside
from driftgate.core.errors import DriftgateError
from driftgate.engine.audit import open_subject
from driftgate.engine.policy import Options, open_policy
from driftgate.hub.host_tools import VERSION, Tool, Toolset, read_toolset
from driftgate.repo.remote import is_url
from driftgate.reports.escape import shell
from driftgate.reports.output import warn

Status = Literal["pass", "fail", "n/a", "unverified"]

_SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
_ANY_VERSION = r"(?<!\d)(\d{1,20}(?:\.\d{1,20})+)"


class Diagnosis(NamedTuple):
    name: str
    status: Status
    version: str | None
    minimum: str | None
    required: bool
    message: str
    why: str
    remedy: str


class Checkup(NamedTuple):
    tools: list[Diagnosis]
    refused: list[str]

    @property
    def failed(self) -> bool:
        return bool(self.refused) or any(tool.status == "fail" for tool in self.tools)

    @property
    def complete(self) -> bool:
        return all(tool.status != "unverified" for tool in self.tools)


def check_host(options: Options, *, allow_repo_probes: bool, timeout: float) -> Checkup:
    toolset, checkout = _read(options)
    diagnoses = []
    for tool in toolset.tools:
        if tool.from_repo and tool.probes and not allow_repo_probes:
            held = _diagnosis(tool, "unverified", "its probes come from this repository, so they were not run")
            commands = "; ".join(shell(probe) for probe in tool.probes)
            diagnoses.append(held._replace(remedy=f"pass `--allow-repo-probes` to run: {commands}"))
        else:
            diagnoses.append(_examine(tool, checkout, timeout))
    return Checkup(diagnoses, toolset.refused)


def _read(options: Options) -> tuple[Toolset, str]:
    with ExitStack() as stack:
        location, tree, history, _ = open_subject(options, stack)
        membership = open_policy(location, tree, history, options, stack).membership
        hub = membership.hub
        if hub is None and membership.lock:
            raise DriftgateError("the lock holds no tool floors: pass `--hub`, or set `hub` in .driftgate.yml")
        # A checkout that names itself, or one of its folders, as the hub has written those probes too.
        folder = os.path.join(location.root, os.path.expanduser(hub.source)) if hub and not is_url(hub.source) else None
        self_named = folder is not None and not options.hub and is_inside(os.path.realpath(folder), location.root)
        return read_toolset(hub, tree, warn, trust_hub=not self_named), location.root


def _examine(tool: Tool, checkout: str, timeout: float) -> Diagnosis:
    if not tool.probes:
        return _diagnosis(tool, "unverified", "it has no probe")._replace(remedy="give it `probes`")
    misses = []
    for probe in tool.probes:
        answer = ask(probe, checkout, timeout)
        if answer.kind == "output":
            if version := _version_in(answer.text, tool):
                return _against_floor(tool, version)
            if not tool.minimum and not tool.pattern:
                return _diagnosis(tool, "pass", "installed")
            answer = Answer("unknown", f"`{' '.join(probe)}` printed no version that the pattern matches")
        misses.append(answer)
    reasons = "; ".join(dict.fromkeys(answer.text for answer in misses))
    if any(answer.kind == "unknown" for answer in misses):
        return _diagnosis(tool, "unverified", reasons)
    if tool.required:
        return _diagnosis(tool, "fail", f"required, and {reasons}")
    return _diagnosis(tool, "n/a", f"optional, and {reasons}")


def _version_in(output: str, tool: Tool) -> str | None:
    match = re.search(tool.pattern or _ANY_VERSION, output, re.MULTILINE)
    numbers = VERSION.search(match[1] or "") if match else None
    return numbers[0] if numbers else None


def _against_floor(tool: Tool, version: str) -> Diagnosis:
    if not tool.minimum:
        return _diagnosis(tool, "pass", version, version)
    if Version(version) < Version(tool.minimum):
        return _diagnosis(tool, "fail", f"{version} is below the floor, {tool.minimum}", version)
    return _diagnosis(tool, "pass", f"{version} meets the floor, {tool.minimum}", version)


def _diagnosis(tool: Tool, status: Status, message: str, version: str | None = None) -> Diagnosis:
    remedy = ""
    if status == "fail":
        remedy = tool.remedy if isinstance(tool.remedy, str) else tool.remedy.get(_SYSTEM, "")
        remedy = remedy or f"install {tool.name}" + (f" {tool.minimum} or later" if tool.minimum else "")
    return Diagnosis(tool.name, status, version, tool.minimum or None, tool.required, message, tool.why, remedy)
