"""`driftgate init`."""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack

from driftgate.commands.baseline import fails_on_all_files, write_baseline
from driftgate.commands.init.agents import AGENTS, plan_agent_hooks
from driftgate.commands.init.ci_runs import Run, whole_file_runs
from driftgate.commands.init.family import clone_at
from driftgate.commands.init.files import (
    TICKS_WORKFLOW,
    PlannedFile,
    has_own_schedule,
    plan_config,
    plan_workflows,
    with_wanted_line_ends,
)
from driftgate.commands.init.hook import plan_hook
from driftgate.commands.init.manager import manager_here
from driftgate.commands.init.new_hub import is_started, start_family_hub, start_hub
from driftgate.commands.init.release import Release, find_release, may_be_short_id
from driftgate.commands.lock import from_root, make_lock
from driftgate.commands.own_workflows import ticks_inputs
from driftgate.core.config import BASELINE_PATH, LOCK_PATH, Config
from driftgate.core.errors import DriftgateError
from driftgate.core.report import DEFAULT_GATE
from driftgate.core.wording import listing
from driftgate.engine.audit import open_subject, run_audit
from driftgate.engine.policy import Options
from driftgate.fix.writer import write_changes
from driftgate.inputs import Membership, Repo
from driftgate.repo.remote import for_runners, is_url, needs_ssh_key, without_credentials
from driftgate.repo.settings import config_path, read_settings
from driftgate.repo.tree import File, Tree
from driftgate.reports.closing import conclusion
from driftgate.reports.escape import terminal

EXAMPLE = "driftgate init --hub https://github.com/acme/standards"

_ALLOW_PULLS = "Turn on `Allow GitHub Actions to create and approve pull requests` under Settings > Actions > General."
_SAME_INPUTS = (
    "Give the ticks workflow any inputs that you added to the scheduled one, and that one `pull-requests: read`."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the repository (default: this one)")
    hubs = parser.add_mutually_exclusive_group()
    hubs.add_argument("--hub", metavar="PATH|URL", type=_given, help="join this standards repository, and lock it")
    hubs.add_argument("--new-hub", metavar="DIR", type=_folder, help="start a hub from this repository, and join it")
    parser.add_argument(
        "--from",
        dest="family",
        metavar="REPO",
        nargs="+",
        type=_folder,
        help="with --new-hub: infer the hub from these clones, and change none of them",
    )
    parser.add_argument(
        "--baseline",
        action=argparse.BooleanOptionalAction,
        help="accept today's findings (default: do if CI runs the hooks on all files, and otherwise ask on a terminal)",
    )
    parser.add_argument(
        "--ticks", action="store_true", help="add the workflow that opens a pull request for a box ticked in the issue"
    )
    parser.add_argument(
        "--agent",
        action="append",
        default=[],
        choices=AGENTS,
        help="have this coding agent mend what it broke before it ends a turn; may be given more than once",
    )
    add_release_arguments(parser)


def add_release_arguments(parser: argparse.ArgumentParser) -> None:
    release = parser.add_argument_group("where driftgate is (default: where it was installed from)")
    release.add_argument("--hook-repo", metavar="PATH|URL", type=_given, help="the pre-commit entry's `repo`")
    release.add_argument("--hook-rev", metavar="REF", type=_given, help="the pre-commit entry's `rev`")
    release.add_argument("--action", metavar="OWNER/NAME@REF", type=_action, help="the workflows' `uses`")


def run(arguments: argparse.Namespace) -> int:
    if arguments.family:
        if not arguments.new_hub or is_url(arguments.new_hub):
            raise DriftgateError("`--from` goes with `--new-hub DIR`")
        _say(*start_family_hub(arguments.new_hub, arguments.family))
        return 0
    release = find_release(arguments.hook_repo, arguments.hook_rev)
    options = Options(arguments.path, arguments.hub or arguments.new_hub)
    with ExitStack() as stack:
        location, tree, history, _ = open_subject(options, stack)
        if location.git is None or location.bare:
            raise DriftgateError(f"{options.path} is not a git working tree; run `git init` there, or clone it")
        root, repo = location.root, Repo(tree, Config(read_settings(tree)), Membership(""), history=history)
        hub = _hub_to_name(arguments, repo, root)
        manager = manager_here(tree, location.git, root)
        runs = whole_file_runs(repo, manager.config)
        hook, hook_notes = plan_hook(tree, release, manager, runs, root)
        if hook.content is None and release and (arguments.hook_repo or arguments.hook_rev):
            hook_notes += [_not_repinned(tree, hook.path, release)]
        is_first_run = hook.content is not None or config_path(tree) is None
        planned = [plan_config(repo, hub, release), hook]
        planned += plan_workflows(tree, arguments.action or (release and release.action), ticks=arguments.ticks)
        planned += plan_agent_hooks(tree, arguments.agent)
        planned = [with_wanted_line_ends(file, tree) for file in planned]
        if arguments.new_hub and not is_started(arguments.new_hub):
            start_hub(arguments.new_hub, clone_at(location, tree, repo.config.own.get("repo")))
            _say(f"Started a hub in {arguments.new_hub}")
        planned += _plan_lock(options, repo, hub)
        planned = [_minding_gitignore(file, repo, root) for file in planned]
        ticks_notes = [_ALLOW_PULLS, _SAME_INPUTS * has_own_schedule(tree)] if arguments.ticks else []
        write_changes(root, tree, {file.path: File(file.content) for file in planned if file.content is not None})
    for file in planned:
        _say(f"{'Kept' if file.content is None else 'Updated' if file.path in tree.entries else 'Wrote'} {file.path}")
    baseline_note = _settle_baseline(options, root, arguments.baseline, runs, is_first_run=is_first_run)
    notes = [*hook_notes, *(file.to_do for file in planned), baseline_note, *_address_notes(arguments, hub)]
    notes += ticks_notes
    if to_do := dict.fromkeys(filter(None, notes)):
        _say("", "Left for you:", *(f"- {text}" for text in to_do))
    if not (ticks_inputs(tree) or any(file.path.endswith(TICKS_WORKFLOW) for file in planned)):
        _say("", "Optional: `driftgate init --ticks` lets you open a fix's pull request by ticking a box in the issue.")
    wrote = any(file.content is not None for file in planned)
    _say("", f"Next: {manager.install_command}, {'then commit these files' if wrote else 'if you have not yet'}")
    return 0


def _not_repinned(tree: Tree, path: str, release: Release) -> str:
    if all(word in tree.document(path).text for word in release):
        return ""
    return f"{path} has the hook already. To use the address that you gave, delete its entry and run this again."


def _hub_to_name(arguments: argparse.Namespace, repo: Repo, root: str) -> str | None:
    """The hub as the config holds it."""
    given, named = arguments.hub or arguments.new_hub, repo.config.own.get("hub")
    if given is None:
        return str(named) if named else None
    hub = without_credentials(from_root(given, root))
    if arguments.new_hub and (is_url(given) or not (os.path.isabs(hub) or hub.startswith("../"))):
        raise DriftgateError("`--new-hub` takes a folder outside this repository, such as ../standards")
    if not named:
        return for_runners(hub)
    named = without_credentials(named if is_url(named) else from_root(_joined(root, named), root))
    if for_runners(hub) != for_runners(named):
        raise DriftgateError(
            f"the config already names the hub {named}; to leave it, change `hub` there and run `driftgate lock`"
        )
    return str(named)


def _address_notes(arguments: argparse.Namespace, hub: str | None) -> Iterator[str]:
    if hub and needs_ssh_key(hub):
        web = "its HTTPS address" if needs_ssh_key(for_runners(hub)) else for_runners(hub)
        yield f"A runner has no SSH key, so the workflows cannot clone {hub}: set `hub` to {web}, or give them a key."
    elif hub and needs_ssh_key(arguments.hub or ""):
        yield (
            f"The config names the hub as {hub}, since a runner has no SSH key. If it is private, pass `hub-token` in "
            "the workflows. On this machine, set DRIFTGATE_HUB_TOKEN or let git's `insteadOf` turn the address to SSH."
        )
    if arguments.action and may_be_short_id(ref := arguments.action.rpartition("@")[2]):
        yield f"GitHub refuses a short commit id in `uses`. Unless {ref} is a tag or a branch, write the full id there."


def _joined(root: str, path: str) -> str:
    return os.path.join(root, os.path.expanduser(path))


def _plan_lock(options: Options, repo: Repo, hub: str | None) -> list[PlannedFile]:
    if hub is None:
        return []
    if LOCK_PATH in repo.tree.entries and "hub" in repo.config.own:
        return [PlannedFile(LOCK_PATH)]
    lock = make_lock(options, named=without_credentials(hub) if is_url(hub) else None)
    to_do = f"The workflows cannot reach the folder {hub}: push it, set `hub` to its URL, and run `driftgate lock`."
    return [PlannedFile(LOCK_PATH, lock.text.encode(), to_do if hub.startswith("../") else "")] if lock else []


def _minding_gitignore(file: PlannedFile, repo: Repo, root: str) -> PlannedFile:
    """An ignored file is not in the tree, so what it holds is unknown, and it must not be replaced."""
    if file.path in repo.tree.entries:
        return file
    to_do = f"git ignores {file.path}: run `git add --force {file.path}`"
    if os.path.isfile(os.path.join(root, file.path)):
        return PlannedFile(file.path, None, f"{to_do} if it holds nothing private, then `driftgate init` again.")
    return file._replace(to_do=f"{to_do}. {file.to_do}".strip()) if repo.gitignore.ignores(file.path) else file


def _settle_baseline(options: Options, root: str, wanted: bool | None, runs: list[Run], *, is_first_run: bool) -> str:
    """Returns what is left for a person. Only a first run accepts faults unasked: later, they may be new ones."""
    exists = os.path.lexists(os.path.join(root, BASELINE_PATH))
    cause = ""
    if runs and (exists or not wanted) and fails_on_all_files(options):
        places = listing(list(dict.fromkeys(run.place for run in runs)))
        cause = f"CI runs the hooks on whole files ({places}), so it would fail on today's faults"
    if exists:
        _say(f"Kept {BASELINE_PATH}")
    elif wanted is None and cause and is_first_run:
        _say("", f"{cause}. A baseline accepts them, and new ones still fail; `--no-baseline` declines it.")
        write_baseline(options)
        return (
            f"Commit {BASELINE_PATH} too. To see the faults that it accepts, move it aside and run `driftgate audit`."
        )
    elif wanted or (wanted is None and _offer_baseline(options)):
        write_baseline(options)
        return ""
    return cause and f"{cause}: mend them, or accept them with `driftgate baseline`."


def _offer_baseline(options: Options) -> bool:
    report = run_audit(options)
    _say("", f"Today's audit of the files: {conclusion(report, DEFAULT_GATE)}.")
    if not report.fails("drift"):
        return False
    _say("`driftgate audit` lists them. They block no commit, but they fail an audit until fixed or accepted.")
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        _say("`driftgate init --baseline` accepts them.")
        return False
    try:
        return input("Accept them in a baseline? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def _say(*texts: str) -> None:
    print("\n".join(map(terminal, texts)))


def _given(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("it cannot be empty")
    return text


def _folder(text: str) -> str:
    """A shell leaves the tilde in `--option=~/name`."""
    return os.path.expanduser(_given(text))


def _action(text: str) -> str:
    if not re.fullmatch(r"[\w.-]+/[\w./-]+@[\w./+-]+", text, re.ASCII):
        raise argparse.ArgumentTypeError(f"write it as OWNER/NAME@REF, not {text}")
    if text.startswith("OWNER/") or text.endswith("@COMMIT"):
        raise argparse.ArgumentTypeError(f"in {text}, put the account for OWNER and a full commit id for COMMIT")
    return text
