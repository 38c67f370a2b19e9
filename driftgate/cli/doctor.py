"""`driftgate doctor`."""

import argparse
from collections import Counter
from collections.abc import Iterator

from driftgate.commands.doctor.floors import Checkup, check_host
from driftgate.engine.arguments import add_hub_arguments, hub_options
from driftgate.reports.escape import json_text, terminal
from driftgate.reports.output import EXIT_FINDINGS

EXAMPLE = "driftgate doctor --hub ../standards"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_hub_arguments(parser)
    parser.add_argument("--allow-repo-probes", action="store_true", help="also run the probes that the repository adds")
    parser.add_argument("--timeout", type=_seconds, default=10, metavar="SECONDS", help="for each probe (default: 10)")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    parser.add_argument("--require-complete", action="store_true", help="exit with 1 if anything is unverified")


def run(arguments: argparse.Namespace) -> int:
    options = hub_options(arguments)
    checkup = check_host(options, allow_repo_probes=arguments.allow_repo_probes, timeout=arguments.timeout)
    if arguments.format == "json":
        tools = [tool._asdict() for tool in checkup.tools]
        summary = {"schema_version": 1, "ok": not checkup.failed, "complete": checkup.complete}
        print(json_text({**summary, "tools": tools, "refused": checkup.refused}))
    else:
        print("\n".join(map(terminal, _lines(checkup))))
    return EXIT_FINDINGS if checkup.failed or (arguments.require_complete and not checkup.complete) else 0


def _lines(checkup: Checkup) -> Iterator[str]:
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


def _seconds(text: str) -> float:
    try:
        if 0 < float(text) <= 3600:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a number of seconds, above 0 and at most 3600")
