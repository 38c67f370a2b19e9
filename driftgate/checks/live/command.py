"""`driftgate export`."""

import argparse
from contextlib import ExitStack

from driftgate.checks.live.export import export
from driftgate.core.errors import DriftgateError
from driftgate.engine.audit import open_subject, repository_slug
from driftgate.engine.policy import Options
from driftgate.fix.writer import write_changes
from driftgate.github.live import TOKEN_VARIABLES, read_live
from driftgate.repo.remote import token_in
from driftgate.reports.escape import terminal

NAME = "export"
SUMMARY = "Write the live settings and rulesets as repo-config/*.json"
EXAMPLE = "driftgate export --repo acme/shop"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the repository (default: this one)")
    parser.add_argument("--repo", metavar="OWNER/NAME", help="the repository to read (default: from `origin`)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.repo is not None and "/" not in arguments.repo:
        raise DriftgateError(f"`--repo` takes OWNER/NAME, not {arguments.repo}")
    if not token_in(*TOKEN_VARIABLES):
        raise DriftgateError("`export` needs a token: set GITHUB_TOKEN, for example to the output of `gh auth token`")
    options = Options(arguments.path, repo=arguments.repo)
    with ExitStack() as stack:
        subject = open_subject(options, stack)
        if subject.is_commit:
            raise DriftgateError(f"{arguments.path} is a bare clone, and `export` writes to a working tree")
        changes, remarks = export(read_live(repository_slug(subject.location, options)), subject.tree)
        write_changes(subject.location.root, subject.tree, changes)
    for line in *([f"Wrote {path}" for path in changes] or ["There is nothing new to write."]), *remarks:
        print(terminal(line))
    return 0
