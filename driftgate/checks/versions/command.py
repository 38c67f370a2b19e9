"""`driftgate versions`: what is held together, with every place and value."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple

from driftgate.checks.versions.hook import shared_tools
from driftgate.checks.versions.mismatch import pairs_and_faults
from driftgate.checks.versions.pairs import VersionPair
from driftgate.checks.versions.toolchain.projects import toolchains
from driftgate.core.finding import Finding
from driftgate.engine.arguments import add_branch_argument, add_report_arguments
from driftgate.engine.audit import open_repo, open_subject
from driftgate.engine.judge import judge
from driftgate.engine.policy import Options
from driftgate.inputs import Repo
from driftgate.project.versions import Value
from driftgate.reports import lines
from driftgate.reports.escape import json_text, terminal
from driftgate.reports.json import finding_data
from driftgate.reports.output import EXIT_FINDINGS, write_report

NAME = "versions"
SUMMARY = "Show each version that is held together, with every place that names it"
EXAMPLE = "driftgate versions --format json"

SCHEMA_VERSION = 1


class _Group(NamedTuple):
    kind: str
    name: str
    folder: str | None
    places: list[tuple[Value, str]]  # each with its role


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the repository (default: this one)")
    add_branch_argument(parser)
    add_report_arguments(parser, _RENDERERS)


def run(arguments: argparse.Namespace) -> int:
    with ExitStack() as stack:
        options = Options(arguments.path, branch=arguments.branch, offline=True)
        repo = open_repo(open_subject(options, stack), options, stack)
        findings = judge(repo, [check for check in repo.config.enabled() if check.startswith("versions.")]).findings
        groups = [*_packages(repo), *_toolchains(repo), *_hooks(repo)]
        write_report(arguments.output, _RENDERERS[arguments.format](groups, findings))
    return EXIT_FINDINGS if any(finding.blocking for finding in findings) else 0


def _packages(repo: Repo) -> Iterator[_Group]:
    groups: dict[tuple[str, str], _Group] = {}
    for pair in (pair for pair in pairs_and_faults(repo) if isinstance(pair, VersionPair)):
        empty = _Group("package", pair.reason, None, [(pair.source, "source")])
        groups.setdefault((pair.source.where, pair.reason), empty).places.append((pair.mirror, "mirror"))
    return iter(groups.values())


def _toolchains(repo: Repo) -> Iterator[_Group]:
    for chain in toolchains(repo)[0]:
        places = [
            (pin.value, pin.role.replace("floor", "minimum") if pin.numbers or pin.allowed else "alias")
            for pin in chain.pins
        ]
        yield _Group("toolchain", chain.language.name, chain.folder, places)


def _hooks(repo: Repo) -> Iterator[_Group]:
    for hook in shared_tools(repo)[0]:
        places = [(one.value, "pin" if one.exact else "range") for one in hook.installed]
        yield _Group("hook", hook.tool, None, [(hook.revision, "rev"), *places])


def _json(groups: list[_Group], findings: list[Finding]) -> str:
    def places(group: _Group) -> list[dict[str, object]]:
        return [
            {"path": value.path, "line": value.line, "value": value.text, "role": role} for value, role in group.places
        ]

    return json_text(
        {
            "schema_version": SCHEMA_VERSION,
            "complete": all(finding.level != "unverified" for finding in findings),
            "groups": [group._asdict() | {"places": places(group)} for group in groups],
            "findings": list(map(finding_data, findings)),
        }
    )


def _text(groups: list[_Group], findings: list[Finding]) -> str:
    places: dict[str, list[tuple[Value, str]]] = {}
    for group in groups:
        places.setdefault(_title(group), []).extend(group.places)
    blocks = [[title, *_rows(own)] for title, own in places.items()] or [["No versions are held together here."]]
    if findings:
        blocks.append([_problem(finding) for finding in findings])
    return "\n\n".join("\n".join(map(terminal, block)) for block in blocks) + "\n"


def _title(group: _Group) -> str:
    if group.kind == "toolchain":
        return f"{group.name}, in {group.folder or 'the root'}"
    return f"The hook for {group.name}" if group.kind == "hook" else f"Packages: {group.name}"


def _rows(places: list[tuple[Value, str]]) -> Iterator[str]:
    width = max(len(value.text) for value, _ in places)
    return (f"  {value.text:{width}}  {role:7}  {value.where}" for value, role in places)


def _problem(finding: Finding) -> str:
    state = "unverified: " if finding.level == "unverified" else "" if finding.blocking else "perhaps: "
    return f"{lines.location(finding) or finding.check}: {state}{lines.sentence(finding)}"


_RENDERERS = {"text": _text, "json": _json}
