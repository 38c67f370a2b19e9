"""The house style that a repository asks for through its pre-commit hooks alone."""

from driftgate.core.config import PRE_COMMIT_CONFIG
from driftgate.core.errors import Unreadable
from driftgate.formats.data import parse_data
from driftgate.formats.node import Node
from driftgate.inputs import Repo
from driftgate.reports.output import warn

HOUSE_STYLE_HOOKS = {"ascii": "text.ascii", "spelling": "text.spelling"}


def hooked_checks(repo: Repo) -> list[str]:
    if not repo.tree.is_file(PRE_COMMIT_CONFIG):
        return []
    try:
        root = parse_data(repo.tree.document(PRE_COMMIT_CONFIG))
    except Unreadable as error:
        warn(f"{error}; the checks that its hooks switch on are left out")
        return []
    hooks = [hook for source in _members(root, "repos") for hook in _members(source, "hooks")]
    ids = {node.text for hook in hooks if (node := hook.get("id"))}
    return [check for hook, check in HOUSE_STYLE_HOOKS.items() if hook in ids and not repo.config.ignores(check)]


def _members(node: Node, key: str) -> list[Node]:
    value = node.get(key)
    return value.elements() if value else []
