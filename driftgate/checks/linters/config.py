"""A linter whose rules are written in more than one place."""

import re
from collections.abc import Iterator

from driftgate.checks.linters.editor import Setting, read_editor
from driftgate.checks.linters.known import LINTERS, Linter, configs
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, Related, found, unreadable
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

_ID = "linters.config"


@check(
    "linters.config",
    level="drift",
    reads=Files("*"),
    house_style=True,
    unless=NOT_SET_UP,
    bad={"TODO": "ruff.toml, and `[tool.ruff]` in pyproject.toml"},
    good={"TODO": "`[tool.ruff]` alone"},
)
def config(repo: Repo) -> Iterator[Finding]:
    """A linter's rules are written in more than one place.

    One of two configs is ignored, and rules in the editor's settings never reach CI.

    Applies: Linters configured at the root or in VS Code's settings, once the config or a hub asks for it.
    """
    editor = read_editor(repo)
    errors = {error.path: error for error in editor.errors}
    judged = False
    for linter in LINTERS:
        try:
            places = configs(repo, linter)
            in_editor = [setting for setting in editor.settings if _holds_rules(linter, setting)]
            judged = judged or bool(places or in_editor)
            yield from _rivals(repo, linter, places)
            yield from (_editor_only(linter, setting, places) for setting in in_editor)
        except Unreadable as error:
            errors[error.path] = error
    yield from (unreadable(_ID, error) for error in errors.values())
    if not judged and not errors:
        raise NotApplicable("no known linter is configured")


def _holds_rules(linter: Linter, setting: Setting) -> bool:
    only_points = [key for key, _ in setting.node.items()] == ["extends"]
    return bool(re.fullmatch(linter.editor_rules, setting.key) and setting.node.value) and not only_points


def _rivals(repo: Repo, linter: Linter, places: list[Place]) -> Iterator[Finding]:
    paths = [place.path for place in places if place.path]
    for place in places[1:]:
        if place.path and not _joined(repo, paths[0], place.path):
            yield found(
                _ID,
                place,
                linter.name,
                f"{linter.name} is configured both here and in {paths[0]}",
                remedy="merge the two, and keep one",
                related=[Related(paths[0], None, "the other config")],
            )


def _joined(repo: Repo, first: str, second: str) -> bool:
    """One extends or imports the other, or the two hold different things."""
    text = repo.tree.document(first).text
    if "-cli2." in first and "-cli2." not in second and not re.search(r"\bconfig\"?\s*+:", text):
        return True  # markdownlint-cli2 takes its options from one file and its rules from the other
    return second in text or first in repo.tree.document(second).text


def _editor_only(linter: Linter, setting: Setting, places: list[Place]) -> Finding:
    home = places[0].path if places else linter.files[0]
    return found(
        _ID,
        setting.place,
        setting.key,
        f"`{setting.key}` gives {linter.name} rules that the command line and CI do not read",
        remedy=f"move them to {home}, and remove the setting",
    )
