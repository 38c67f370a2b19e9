"""A linter that is configured, and that CI never runs."""

from collections.abc import Iterator

from driftgate.checks.linters.config import LINTERS, Linter, configs
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.core.wording import listing
from driftgate.inputs import Repo
from driftgate.project.pipeline import Pipeline, names_program, read_pipeline
from driftgate.project.reads import NOT_SET_UP

_ID = "linters.ci"
_DOTNET_TOOLS = ".config/dotnet-tools.json"


@check(
    "linters.ci",
    level="drift",
    reads=Files("*"),
    house_style=True,
    unless=NOT_SET_UP,
    bad={
        "cspell.json": '{"language": "en"}\n',
        ".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    steps:\n      - run: pytest\n",
    },
    good={".github/workflows/ci.yml": "on: push\njobs:\n  test:\n    steps:\n      - run: pytest && npx cspell .\n"},
)
def ci(repo: Repo) -> Iterator[Finding]:
    """CI does not run a configured linter.

    Rules that only an editor applies hold only for those who use that editor.

    Applies: Linters configured at the root, once the config or a hub asks for it.
    """
    configured = {linter: places[0] for linter in LINTERS if (places := _signs_of(repo, linter))}
    if not configured:
        raise NotApplicable("no known linter is configured")
    pipeline = read_pipeline(repo)
    text = "\n".join(commands.text for commands in pipeline.commands)
    unseen = [linter for linter in configured if not names_program(linter.runs, text)]
    if unseen and pipeline.broken:
        yield from (unreadable(_ID, error) for error in pipeline.broken)
    else:
        yield from (_not_run(linter, configured[linter], pipeline) for linter in unseen)


def _signs_of(repo: Repo, linter: Linter) -> list[Place]:
    """A .NET tool needs no config of its own, so being listed as one counts."""
    listed = repo.tree.is_file(_DOTNET_TOOLS) and f'"{linter.name}"' in repo.tree.document(_DOTNET_TOOLS).text
    return configs(repo, linter) + ([Place(_DOTNET_TOOLS)] if listed else [])


def _not_run(linter: Linter, place: Place, pipeline: Pipeline) -> Finding:
    if pipeline.unread:
        return found(
            _ID,
            place,
            linter.name,
            f"whether CI runs {linter.name} could not be seen",
            evidence=f"not read: {listing(sorted(set(pipeline.unread)))}",
            remedy=f"confirm that one of those runs {linter.name}",
            level="unverified",
        )
    followed = sorted(pipeline.followed)
    return found(
        _ID,
        place,
        linter.name,
        f"{linter.name} is configured, but no workflow runs it",
        evidence=f"it is not named in {listing(followed)} either" if followed else "",
        remedy=f"run {linter.name} in a workflow, or remove its config",
        confidence="medium" if followed else "high",
    )
