"""Where CI runs the hooks on whole files. Such a run judges no commit, so it fails on old faults too."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from driftgate.checks.refs.manifests import READERS
from driftgate.commands.init.hook_python import is_too_old
from driftgate.commands.init.manager import manager_of
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import regex
from driftgate.formats.tasks import FILE_NAMES
from driftgate.hub.calls import Part
from driftgate.inputs import Repo
from driftgate.project.pipeline import Commands, has_pre_commit_ci_settings, other_ci_files, read_pipeline, scalars
from driftgate.repo.hook_config import HOOK_CONFIGS, PRE_COMMIT_CONFIG
from driftgate.repo.tree import Tree

PRE_COMMIT_CI = "pre-commit.ci"

_RECENT_COMMITS = 200
_ACTION = regex(r"(?i)(?:pre-commit/action|j178/prek-action|tox-dev/action-pre-commit-uv)@")
_NAMED_WORKFLOW = regex(r"/workflows/(?!.*update)[^/@]*(?:pre[-_]?commit|prek)[^/@]*@")
_CALL = regex(r"""(?i)(?<![\w.-])(pre[-_]commit|prek)(?:(?:@|[=~]=)[\w.*]+)?[)}"']* +((?:run\b|-)[^\n;&|#>`]*)""")
_ONLY_SHOWN = regex(r"(?m)\b(?:echo|printf?|Write-Host)\b[^\n;&|]*|^[ \t-]*(?:name|description|desc|help) *[:=].*")
_NOT_OURS = regex(
    r"--from-ref|--source|--last-commit|(?<!\S)-s |--(?:hook-)?stage[ =](?:commit-msg|post|prepare|pre-reb)"
)
_WITH_VALUE = regex(r"(?<!\S)(?:-c|--config|--color|--(?:hook-)?stage|--skip|--log-file|-C|--cd)[ =]+\S+")
_WHOLE = regex(r"(?<!\S)(?:-v?av?(?!\S)|--all\S*|--(?:files|glob|directory)\b.*)")
# A runner that is given no task runs its default: the first for these two, and perhaps any for the others.
_RUNS_THE_FIRST = ("make", "just")
_NO_TASK_GIVEN = {
    "make": regex(r"(?m)(?<![\w./-])make(?: +-\S+)* *(?:$|[;&|])"),
    "just": regex(r"(?m)(?<![\w./-])just *(?:$|[;&|])"),
    "tox": regex(r"(?m)(?<![\w./-])tox(?![\w./=:-])(?!.* -[efm])"),
    "nox": regex(r"(?m)(?<![\w./-])nox(?![\w./=:-])(?!.* -(?:[estk]|-session|-tag))"),
}
_TASK_VARIABLES = {"tox": regex(r"\bTOX_?ENV\b"), "nox": regex(r"\bNOXSESSION\b")}


class _Task(NamedTuple):
    name: str
    commands: Commands
    default_of: str  # the runner that may start it unasked


class Run(NamedTuple):
    place: str  # a file, or PRE_COMMIT_CI
    python: str = ""  # what a workflow's job sets up for pre-commit


def whole_file_runs(repo: Repo, config: str) -> list[Run]:
    """Of the hooks in `config`. What cannot be read is the audit's to report."""
    try:
        pipeline = read_pipeline(repo, also=other_ci_files(repo.tree))
    except Unreadable:
        return []
    commands = [one._replace(text=_as_shell(one.text)) for one in pipeline.commands if one.path not in HOOK_CONFIGS]
    reached = _reached(repo.tree, commands)
    runs = [Run(one.path, _python_of(one)) for one in reached if _runs_hooks(repo.tree, one, config)]
    # Another repository's workflow cannot be read, so its name has to do.
    runs += [Run(uses.partition("@")[0]) for uses in pipeline.unread if _NAMED_WORKFLOW.search(uses)]
    runs += [Run(PRE_COMMIT_CI)] * (config == PRE_COMMIT_CONFIG and _uses_service(repo))
    return list(dict.fromkeys(runs))


def _uses_service(repo: Repo) -> bool:
    """It needs no settings, so its badge and its commits count too."""
    tree, history = repo.tree, repo.known_history
    if not tree.is_file(PRE_COMMIT_CONFIG):
        return False
    readmes = (tree.document_or_none(path) for path in tree.files if re.fullmatch(r"(?i)readme(?:\.\w+)?", path))
    if has_pre_commit_ci_settings(tree) or any(one and f"results.{PRE_COMMIT_CI}" in one.text for one in readmes):
        return True
    log = ("log", f"--max-count={_RECENT_COMMITS}", "--no-show-signature", "--format=%an")
    return history is not None and "pre-commit-ci[bot]" in (history.git.ask(*log, history.commit) or "")


def _as_shell(text: str) -> str:
    """Puts a command on one line, also one that Python or TOML gives as a list of words, and drops what only prints."""
    text = re.sub(r"""["'],\s*["']|\\\n""", " ", text.replace("\\n", "\n"))
    text = re.sub(r"\{posargs:?([^{}]*)\}", r"\1", text)
    return _ONLY_SHOWN.sub("", text)


def _reached(tree: Tree, commands: list[Commands]) -> Iterator[Commands]:
    """Most task files have a task that runs the hooks. It counts only where CI calls that task."""
    waiting: list[_Task] = []
    live = []
    for one in commands:
        tasks = list(_tasks_in(tree, one)) if one.part is None else []
        waiting += tasks
        if not tasks:
            live.append(one)
        elif not any(_CALL.search(task.commands.text) for task in tasks):
            yield one  # a command that is in no task, such as tox's default, may run with any
    settings = (text for one in commands if one.part for text in scalars(one.part.node.get("env")))
    text = "\n".join([*settings, *(one.text for one in live)])
    unasked = {runner for runner, call in _NO_TASK_GIVEN.items() if call.search(text)}
    whole = "\n".join(document.text for path in {one.path for one in live} if (document := tree.document_or_none(path)))
    unasked -= {runner for runner, variable in _TASK_VARIABLES.items() if variable.search(whole)}
    while called := [task for task in waiting if task.default_of in unasked or _names_task(task.name, text)]:
        waiting = [task for task in waiting if task not in called]
        live += [task.commands for task in called]
        text = "\n".join(task.commands.text for task in called)
    yield from live


def _tasks_in(tree: Tree, file: Commands) -> Iterator[_Task]:
    for runner, names in FILE_NAMES.items():
        if runner != "group" and posixpath.basename(file.path) in names:
            with suppress(Unreadable):
                tasks = READERS[runner](tree.document(file.path))
                for index, (name, body) in enumerate(tasks.bodies.items() if tasks else ()):
                    default_of = "" if index and runner in _RUNS_THE_FIRST else runner
                    yield _Task(name, file._replace(text=_as_shell(body)), default_of)


def _names_task(name: str, text: str) -> bool:
    """`pre-commit run` names the program, though a task may have that name too."""
    return re.search(rf"(?<![\w./-]){re.escape(name)}(?![\w./-]| run\b)", text) is not None


def _runs_hooks(tree: Tree, commands: Commands, config: str) -> bool:
    return any(
        _takes_whole_files(arguments) and tree.follow(_config_read(tree, program, arguments)) == tree.follow(config)
        for program, arguments in _calls(commands)
    )


def _calls(commands: Commands) -> list[tuple[str, str]]:
    """Each hook manager that they start, with its arguments less what is only known as they run."""
    step = commands.part.node if commands.part else None
    if step and (action := _ACTION.match("".join(scalars(step.get("uses"))))):
        given = step.get("with", "extra_args") or step.get("with", "extra-args")
        installs_only = scalars(step.get("with", "install-only")) == ["true"]
        return [] if installs_only else [(action[0], _literal(given.text) if given else "--all-files")]
    text = commands.text
    # A noxfile often builds the arguments first.
    if built := re.search(r"""["'](pre-commit|prek)["'],\s*\*""", text):
        text = re.sub(r"""\[\s*["']run """, f"{built[1]} run ", text)
    return [(program, _literal(arguments)) for program, arguments in _CALL.findall(text)]


def _literal(arguments: str) -> str:
    arguments = re.sub(r"""\$\{\{ *matrix\..*?\}\}""", "a-hook", arguments)
    return re.sub(r"""\$\{\{.*?\}\}|\$\(.*?\)|\$\S+|\{\{.*?\}\}|["']\s*[,\])].*|["']""", "", arguments)


def _config_read(tree: Tree, program: str, arguments: str) -> str:
    """Where pre-commit's own file is absent, what goes by its name can only be prek."""
    if named := re.search(r"(?<!\S)(?:-c|--config)[ =]+(\S+)", arguments):
        return named[1]
    is_pre_commit = "prek" not in program.lower() and tree.is_file(PRE_COMMIT_CONFIG)
    return PRE_COMMIT_CONFIG if is_pre_commit else manager_of(tree).config


def _takes_whole_files(arguments: str) -> bool:
    """Whether they would run our hook too, which they do not if they name another hook."""
    if _NOT_OURS.search(arguments) or not _WHOLE.search(arguments):
        return False
    words = _WHOLE.sub("", _WITH_VALUE.sub("", arguments)).split()
    hooks = [word for word in words if word != "run" and word[0].isalpha()]
    return not hooks or "driftgate" in hooks


def _python_of(commands: Commands) -> str:
    """Empty for prek, which finds a Python of its own."""
    job = commands.part.parent if commands.part and "prek" not in commands.text else None
    versions = [version for step in job.inner for version in _versions_set_up(step, job)] if job else []
    return next(filter(is_too_old, versions), "")


def _versions_set_up(step: Part, job: Part) -> list[str]:
    """The version that becomes the job's default. In a matrix, a step with a condition may run for any one of them."""
    given = "".join(scalars(step.node.get("with", "python-version"))).strip()
    if key := re.fullmatch(r"\$\{\{ *matrix\.([\w-]+) *\}\}", given):
        return (
            [] if any(one.node.get("if") for one in job.inner) else scalars(job.node.get("strategy", "matrix", key[1]))
        )
    return given.splitlines()[-1:]
