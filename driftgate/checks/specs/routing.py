"""`specs.routing`: each command leads to a skill."""

from collections.abc import Iterator

from driftgate.checks.specs import ANY_NAME, SPECS, has_specs
from driftgate.checks.specs.project import SHORTEST_SPEC, fields, project_of
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, found, unreadable
from driftgate.inputs import Repo
from driftgate.project.packages import livespec_groups

_CHECK = "specs.routing"


@check(
    "specs.routing",
    level="drift",
    reads=SPECS + Files("/commands/*.md", "/.claude-plugin/plugin.json", given=has_specs) + ANY_NAME,
    bad={
        ".livespec-version": "5.8.0\n",
        ".claude-plugin/plugin.json": '{"name": "livespec"}\n',
        "specs/features/audit.spec.md": SHORTEST_SPEC,
        "skills/audit/SKILL.md": "# Audit\n",
        "commands/audit.md": "---\nroutes-to: skills/check/SKILL.md\n---\n",
    },
    good={"commands/audit.md": "---\nroutes-to: skills/audit/SKILL.md\n---\n"},
)
def routing(repo: Repo) -> Iterator[Finding]:
    """A command does not lead to a skill.

    A command without a route leaves its skill out of reach.

    Applies: `commands/*.md` in the LiveSpec plugin's own repository.
    """
    project_of(repo)
    if not commands(repo):
        raise NotApplicable("there are no commands")
    if not livespec_groups(repo):
        raise NotApplicable("only the LiveSpec plugin's own repository routes commands")
    routes = {}
    for path in commands(repo):
        try:
            routes[path] = fields(repo.tree.document(path)).get("routes-to")
        except Unreadable as error:
            yield unreadable(_CHECK, error)
    if routes and not any(routes.values()):
        raise NotApplicable("no command has `routes-to`")
    reached = {repo.tree.real_file(route.text) for route in routes.values() if route}
    for path, route in routes.items():
        skill = f"skills/{path.removeprefix('commands/').removesuffix('.md')}/SKILL.md"
        own = repo.tree.real_file(skill)
        remedy = f"give it `routes-to: {skill if own else 'skills/NAME/SKILL.md'}`"
        if route is None or not route.text:
            yield found(_CHECK, Place(path), "routes-to", "the command has no `routes-to`", remedy=remedy)
        elif not repo.tree.is_file(route.text):
            message = f"`routes-to` names {route.text}, which does not exist"
            yield found(_CHECK, Place(path, route.line), route.text, message, remedy=remedy)
        elif own and own not in reached:
            yield found(_CHECK, Place(path, route.line), skill, f"no command leads to {skill}", remedy=remedy)


def commands(repo: Repo) -> list[str]:
    names = ((path, name) for path, name in repo.tree.files_under("commands") if name.lower() != "readme.md")
    return [path for path, name in names if name.endswith(".md") and "/" not in name]
