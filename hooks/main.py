"""`driftgate-hook ID [--fix] [FILE...]`: fails on what a commit newly breaks."""

import sys
from collections.abc import Sequence

from driftgate.cli.errors import collect_rarely, guarded
from driftgate.core.errors import DriftgateError, did_you_mean
from driftgate.repo.git import LIST_INDEX, LIST_STAGED, locate, naming_commit
from driftgate.reports.output import EXIT_ERROR

# The checks that each hook id asks for. None is all that is switched on.
HOOKS: dict[str, tuple[str, ...] | None] = {
    "driftgate": None,
    "verbatim-drift": ("carried",),
    "import-syntax": ("imports",),
    "ascii": ("text.ascii", "text.invisible", "text.eol"),
    "spelling": ("text.spelling",),
    "version-sync": ("versions",),
    "dead-references": ("refs", "context.unloadable"),
}
_USAGE = f"""usage: driftgate-hook ID [--fix] [FILE...]

Fails on what the staged changes newly break. If a FILE has no staged change, judges the files whole.
With --fix, also makes the safe fixes in the working tree.
ID is one of: {", ".join(HOOKS)}

example: driftgate-hook ascii README.md"""


def main(argv: Sequence[str] | None = None) -> int:
    # No argparse: it is slow to import, and pre-commit passes a file named `--help` as it is.
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        collect_rarely()
    return guarded(lambda: _run(words))


def _run(words: Sequence[str]) -> int:
    if not words or words[0] in ("-h", "--help"):
        print(_USAGE, file=sys.stdout if words else sys.stderr)
        return 0 if words else EXIT_ERROR
    fixing = words[1:2] == ["--fix"]
    hook_id, files = words[0], words[1 + fixing :]
    if hook_id not in HOOKS:
        raise DriftgateError(f"no hook is named {hook_id}{did_you_mean(hook_id, HOOKS)}")
    location = locate(".", in_hook=True)
    if location.git is None or location.bare:
        raise DriftgateError("a hook runs inside a git working tree")
    with location.git as git:
        # Git works on these while the rest is imported.
        for command in LIST_INDEX, naming_commit("HEAD"), LIST_STAGED:
            git.begin(*command)
        git.reader()
        from .run import run_hook

        return run_hook(hook_id, HOOKS[hook_id], location, git, files, fixing=fixing)
