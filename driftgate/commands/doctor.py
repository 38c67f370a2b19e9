"""`driftgate doctor`: holds this machine's tools against their floors."""

import argparse
import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, NamedTuple

from packaging.version import Version

from driftgate.core.errors import DriftgateError
from driftgate.core.lazy import regex
from driftgate.engine.arguments import add_hub_arguments, hub_options
from driftgate.engine.audit import open_subject
from driftgate.engine.policy import Options, open_policy
from driftgate.hub.host_tools import VERSION, Tool, Toolset, read_toolset
from driftgate.repo.remote import is_url
from driftgate.reports.escape import json_text, shell, terminal
from driftgate.reports.output import EXIT_FINDINGS, warn

EXAMPLE = "driftgate doctor --hub ../standards"

Status = Literal["pass", "fail", "n/a", "unverified"]
_SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
_ANY_VERSION = r"(?<!\d)(\d{1,20}(?:\.\d{1,20})+)"
_MAX_OUTPUT = 16 * 1024
_TOKENS = ("GITHUB_TOKEN", "DRIFTGATE_ADMIN_TOKEN", "DRIFTGATE_HUB_TOKEN")
_PLAIN_WORD = regex(r"[\w.=/-]*")


class _Diagnosis(NamedTuple):
    name: str
    status: Status
    version: str | None
    minimum: str | None
    required: bool
    message: str
    why: str
    remedy: str


class _Checkup(NamedTuple):
    tools: list[_Diagnosis]
    refused: list[str]

    @property
    def failed(self) -> bool:
        return bool(self.refused) or any(tool.status == "fail" for tool in self.tools)

    @property
    def complete(self) -> bool:
        return all(tool.status != "unverified" for tool in self.tools)


class _Answer(NamedTuple):
    kind: Literal["output", "absent", "unknown"]
    text: str  # the output, or why there is none


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_hub_arguments(parser)
    parser.add_argument("--allow-repo-probes", action="store_true", help="also run the probes that the repository adds")
    parser.add_argument("--timeout", type=_seconds, default=10, metavar="SECONDS", help="for each probe (default: 10)")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    parser.add_argument("--require-complete", action="store_true", help="exit with 1 if anything is unverified")


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= 3600:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a number of seconds, above 0 and at most 3600")


def run(arguments: argparse.Namespace) -> int:
    options = hub_options(arguments)
    checkup = _check_host(options, allow_repo_probes=arguments.allow_repo_probes, timeout=arguments.timeout)
    if arguments.format == "json":
        tools = [tool._asdict() for tool in checkup.tools]
        summary = {"schema_version": 1, "ok": not checkup.failed, "complete": checkup.complete}
        print(json_text({**summary, "tools": tools, "refused": checkup.refused}))
    else:
        print("\n".join(map(terminal, _lines(checkup))))
    return EXIT_FINDINGS if checkup.failed or (arguments.require_complete and not checkup.complete) else 0


def _lines(checkup: _Checkup) -> Iterator[str]:
    if not checkup.tools:
        yield "Nothing to check: no hub's spec/host-tools.json and no host-tools.json here lists a tool."
        return
    for tool in checkup.tools:
        yield f"{tool.status:<10}  {tool.name}: {tool.message}"
        if tool.status == "fail" and tool.why:
            yield f"{'':<12}why: {tool.why}"
        if tool.remedy:
            yield f"{'':<12}fix: {tool.remedy}"
    for refusal in checkup.refused:
        yield f"{'refused':<10}  {refusal}"
    counts = Counter[str](tool.status for tool in checkup.tools) + Counter(refused=len(checkup.refused))
    yield ", ".join(f"{count} {status}" for status, count in counts.items())


def _check_host(options: Options, *, allow_repo_probes: bool, timeout: float) -> _Checkup:
    toolset, checkout = _read_toolset(options)
    diagnoses = []
    for tool in toolset.tools:
        if tool.from_repo and tool.probes and not allow_repo_probes:
            held = _diagnosis(tool, "unverified", "its probes come from this repository, so they were not run")
            commands = "; ".join(shell(probe) for probe in tool.probes)
            diagnoses.append(held._replace(remedy=f"pass `--allow-repo-probes` to run: {commands}"))
        else:
            diagnoses.append(_examine(tool, checkout, timeout))
    return _Checkup(diagnoses, toolset.refused)


def _read_toolset(options: Options) -> tuple[Toolset, str]:
    with ExitStack() as stack:
        location, tree, history, _ = open_subject(options, stack)
        membership = open_policy(location, tree, history, options, stack).membership
        hub = membership.hub
        if hub is None and membership.lock:
            raise DriftgateError("the lock holds no tool floors: pass `--hub`, or set `hub` in .driftgate.yml")
        # A checkout that names itself, or one of its folders, as the hub has written those probes too.
        folder = os.path.join(location.root, os.path.expanduser(hub.source)) if hub and not is_url(hub.source) else None
        self_named = folder is not None and not options.hub and _is_inside(os.path.realpath(folder), location.root)
        return read_toolset(hub, tree, warn, trust_hub=not self_named), location.root


def _examine(tool: Tool, checkout: str, timeout: float) -> _Diagnosis:
    if not tool.probes:
        return _diagnosis(tool, "unverified", "it has no probe")._replace(remedy="give it `probes`")
    misses = []
    for probe in tool.probes:
        answer = _ask(probe, checkout, timeout)
        if answer.kind == "output":
            if version := _version_in(answer.text, tool):
                return _against_floor(tool, version)
            if not tool.minimum and not tool.pattern:
                return _diagnosis(tool, "pass", "installed")
            answer = _Answer("unknown", f"`{' '.join(probe)}` printed no version that the pattern matches")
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


def _against_floor(tool: Tool, version: str) -> _Diagnosis:
    if not tool.minimum:
        return _diagnosis(tool, "pass", version, version)
    if Version(version) < Version(tool.minimum):
        return _diagnosis(tool, "fail", f"{version} is below the floor, {tool.minimum}", version)
    return _diagnosis(tool, "pass", f"{version} meets the floor, {tool.minimum}", version)


def _diagnosis(tool: Tool, status: Status, message: str, version: str | None = None) -> _Diagnosis:
    remedy = ""
    if status == "fail":
        remedy = tool.remedy if isinstance(tool.remedy, str) else tool.remedy.get(_SYSTEM, "")
        remedy = remedy or f"install {tool.name}" + (f" {tool.minimum} or later" if tool.minimum else "")
    return _Diagnosis(tool.name, status, version, tool.minimum or None, tool.required, message, tool.why, remedy)


def _ask(probe: Sequence[str], checkout: str, timeout: float) -> _Answer:
    name = probe[0]
    if os.path.dirname(name) and not os.path.isabs(name):
        return _Answer("unknown", f"{name} is a relative path, so it was not run")
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    copies = _copies(name, folders)
    program = next((copy for copy in copies if not _is_inside(copy, checkout)), None)
    if program is None and copies:
        return _Answer("unknown", f"the only {name} is inside the checkout, so it was not run")
    if program is None:
        return _Answer("absent", f"{name} was not found")
    # Windows hands a batch file to cmd.exe, which would read the arguments as shell syntax.
    if program.lower().endswith((".bat", ".cmd")) and not all(map(_PLAIN_WORD.fullmatch, probe[1:])):
        return _Answer("unknown", f"{name} is a batch file, and its arguments are not plain words")
    path = os.pathsep.join(folder for folder in folders if not _is_inside(folder, checkout))
    try:
        status, output = _run_probe([program, *probe[1:]], path, timeout)
    except subprocess.TimeoutExpired:
        return _Answer("unknown", f"`{' '.join(probe)}` gave no answer in {timeout:g} seconds")
    except (OSError, ValueError) as error:
        return _Answer("unknown", f"{name} could not be started: {error}")
    # `git lfs version` fails like this where the subcommand is not installed.
    return _Answer("absent", f"`{' '.join(probe)}` exited with {status}") if status else _Answer("output", output)


def _is_inside(path: str, folder: str) -> bool:
    """By name, or by where its links lead."""
    absolute = Path(os.path.abspath(path))
    places = absolute, absolute.parent.resolve(), Path(os.path.realpath(path))
    return any(place.is_relative_to(os.path.realpath(folder)) for place in places)


def _copies(name: str, folders: list[str]) -> list[str]:
    """In PATH's order. Given a bare name, `which` would try the current folder first on Windows."""
    suffixes = [""]
    if sys.platform == "win32":
        runnable = (".exe", ".com", ".cmd", ".bat")
        suffixes = [""] if name.lower().endswith(runnable) else list(runnable)
    candidates = [os.path.join(folder, name + suffix) for folder in folders for suffix in suffixes]
    return [candidate for candidate in candidates if shutil.which(candidate)]


def _run_probe(words: list[str], path: str, timeout: float) -> tuple[int, str]:
    """In an empty folder, so that no argument can name a file of the checkout by a relative path."""
    without_tokens = {name: value for name, value in os.environ.items() if name not in _TOKENS}
    # Output goes to a file: a pipe would stay open for as long as any process that the probe left behind.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            words,
            cwd=folder,
            env={**without_tokens, "PATH": path, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            status = process.wait(timeout)
        except BaseException:
            _stop(process)
            raise
        output.seek(0)
        return status, output.read(_MAX_OUTPUT).decode("utf-8", "replace")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
