"""The house style that a repository asks for through its pre-commit hooks alone."""

from driftgate.inputs import Repo
from driftgate.repo.hook_config import hook_configs

# By hook id. A test holds this to the hooks' own table, which lies in a layer above.
HOUSE_STYLE_HOOKS = {"ascii": "text.ascii", "spelling": "text.spelling"}


def hooked_checks(repo: Repo) -> list[str]:
    """Raises `Unreadable`."""
    ids = [hook.get("id") for config in hook_configs(repo.tree) for _, hook in config.hooks()]
    return [check for hook, check in HOUSE_STYLE_HOOKS.items() if hook in ids and not repo.config.ignores(check)]
