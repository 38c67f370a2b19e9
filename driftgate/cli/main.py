"""The `driftgate` command."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from driftgate import __version__
from driftgate.cli.errors import collect_rarely, guarded
from driftgate.core import index

# Each command's module and summary. A module has `add_arguments`, `run` and `EXAMPLE`; only the chosen one is imported.
COMMANDS = {
    "init": ("driftgate.cli.init", "Set a repository up: the config, the pre-commit entry and the workflows"),
    "audit": ("driftgate.cli.audit", "Run every check over a working tree or a commit"),
    "issue": ("driftgate.cli.issue", "Audit, then file, update or close the convergence issue"),
    "fix": ("driftgate.cli.fix", "Print the fixes as a diff, or make them"),
    "converge": ("driftgate.cli.converge", "Open the fixes as pull requests"),
    "fleet": ("driftgate.cli.fleet", "Audit every repository that a hub catalogs"),
    "agent-hook": ("driftgate.cli.agent_hook", "Tell a coding agent what it broke, as it ends a turn"),
    "lock": ("driftgate.commands.lock", "Write .driftgate.lock from the hub"),
    "baseline": ("driftgate.commands.baseline", "Accept today's findings, in .driftgate-baseline.json"),
    "explain": ("driftgate.cli.explain", "Show a check's manual, or list the checks"),
    "doctor": ("driftgate.commands.doctor", "Check this machine's tools against the hub's version floors"),
    **index.COMMANDS,
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        collect_rarely()
    # The parser exits with 2 on a word that it does not know, and to an agent that status means "keep going".
    if words[:1] == ["agent-hook"] and {"-h", "--help"}.isdisjoint(words):
        from driftgate.cli.agent_hook import answer

        return answer(words[1:])
    return guarded(lambda: _run(words))


def _run(words: Sequence[str]) -> int:
    arguments = parser_for(words[:1]).parse_args(words)
    status: int = arguments.run(arguments)
    return status


def parser_for(chosen: Sequence[str]) -> argparse.ArgumentParser:
    """It knows the options of the chosen commands, and lists them all if none is chosen."""
    parser = argparse.ArgumentParser(
        prog="driftgate",
        description="Keeps a repository true to what it says about itself.",
        epilog="example: driftgate audit",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"driftgate {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    # The other commands' parsers are needed only to list them, and are slow to make.
    for name in [name for name in chosen if name in COMMANDS] or COMMANDS:
        module_name, summary = COMMANDS[name]
        command = commands.add_parser(name, help=summary, description=summary + ".", allow_abbrev=False)
        if name in chosen:
            module = import_module(module_name)
            module.add_arguments(command)
            command.epilog = f"example: {module.EXAMPLE}"
            command.set_defaults(run=module.run)
    return parser
