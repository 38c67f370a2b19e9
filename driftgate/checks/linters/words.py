"""A cspell word list that only the editor reads."""

from collections.abc import Iterator

from driftgate.checks.linters.editor import read_editor
from driftgate.checks.linters.known import CSPELL, configs
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, found, unreadable
from driftgate.core.wording import listing
from driftgate.inputs import Repo
from driftgate.repo.cspell import CSpell

_LISTS = ("cspell.words", "cspell.userwords", "cspell.ignorewords")


@check(
    "linters.words",
    level="drift",
    reads=Files("*"),
    house_style=True,
    bad={"TODO": "`cSpell.words` in .vscode/settings.json"},
    good={"TODO": "`words` in cspell.json"},
)
def words(repo: Repo) -> Iterator[Finding]:
    """The editor's settings hold a cspell word list.

    The editor then accepts words that CI rejects.

    Applies: VS Code's folder, workspace and dev container settings, once the config or a hub asks for it.
    """
    editor = read_editor(repo)
    yield from (unreadable("linters.words", error) for error in editor.errors)
    shared = [place.path for folder in ("", ".config", ".vscode") for place in configs(repo, CSPELL, folder)]
    lists = [setting for setting in editor.settings if setting.key.lower() in _LISTS and setting.node.elements()]
    if not shared and not lists and not editor.errors:
        raise NotApplicable("cspell is not configured")
    for setting in lists:
        known = CSpell(repo.tree).words("")
        words = [word.text for word in setting.node.elements()]
        extra = [word for word in words if not any(word.lower() in accepted for accepted in known)]
        home = shared[0] if shared else "a cspell.json"
        yield found(
            "linters.words",
            setting.place,
            setting.key,
            f"`{setting.key}` is a word list that the editor reads, and the command line and CI do not",
            evidence=f"only here: {listing(extra)}" if extra else f"{home} has every one of its words",
            remedy=f"move the words to {home}, and remove the setting" if extra else "remove the setting",
        )
