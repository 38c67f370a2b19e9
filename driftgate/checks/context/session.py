"""One agent's context, from options to report."""

import os
import sys
from contextlib import ExitStack

from driftgate.agents import budget
from driftgate.agents.files import instruction_files
from driftgate.agents.known import SESSIONS
from driftgate.agents.loaders import Mount
from driftgate.agents.session import Setup, machine_of
from driftgate.checks.context.machine import MachineTree, with_slashes
from driftgate.checks.context.report import ContextReport
from driftgate.core.errors import DriftgateError
from driftgate.engine.audit import Subject, open_repo, open_subject
from driftgate.engine.judge import judge
from driftgate.engine.policy import Options

_SHOWN_IN_FULL = ("context.budget", "context.size")


def run_context(path: str, agent: str, scope: str, branch: str | None) -> ContextReport:
    with ExitStack() as stack:
        options = Options(_on_disk(path) if branch else path, branch=branch, offline=True)
        subject = open_subject(options, stack)
        repo = open_repo(subject, options, stack)
        limits = budget.limits_of(repo.config.options("context"))
        setup = _setup(subject, _working_folder(subject, path), scope)
        session = SESSIONS[agent](setup)
        checks = [check for check in repo.config.enabled() if check.startswith("context.") and setup.project]
        return ContextReport(
            agent=agent,
            scope=scope,
            folder=setup.folder,
            session=session,
            limits=limits,
            misdeclared=budget.misdeclared(setup.tree, session),
            advice=list(budget.size_advice(session)),
            remedies=budget.remedies(session) if session.tokens > limits.warn else [],
            findings=judge(repo, [check for check in checks if check not in _SHOWN_IN_FULL]).findings,
        )


def _setup(subject: Subject, folder: str, scope: str) -> Setup:
    setup = Setup(subject.tree, instruction_files(subject.tree), folder, with_slashes(subject.location.root))
    if scope == "project":
        return setup
    machine = machine_of(sys.platform, os.environ, os.path.expanduser("~"))
    tree = MachineTree(subject.tree, Mount(setup.root, machine.home))
    return setup._replace(tree=tree, machine=machine, project=scope == "all")


def _on_disk(path: str) -> str:
    """A folder of another commit need not be checked out."""
    folder = os.path.abspath(path)
    while not os.path.exists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return folder


def _working_folder(subject: Subject, path: str) -> str:
    folder = with_slashes(os.path.relpath(os.path.realpath(path), subject.location.root))
    if folder == "." or (subject.location.bare and os.path.isdir(path)):
        return ""
    if not (os.path.isdir(path) or subject.tree.is_folder(folder)):
        raise DriftgateError(f"{path}: no such folder")
    return folder
