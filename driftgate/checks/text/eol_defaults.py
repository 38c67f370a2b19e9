"""The repository-wide line ends of `.editorconfig`, `.gitattributes` and the registry, against each other."""

from collections.abc import Iterator
from typing import NamedTuple

from driftgate.core.check import check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, Related, found
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP, SETTINGS
from driftgate.repo.editorconfig import EditorConfig

_ID = "text.eol-defaults"
_EDITORS, _GIT = ".editorconfig", ".gitattributes"
_ANY_FILE = "\ue000"  # a name that only a catch-all pattern matches
_BATCH_SUFFIXES = (".bat", ".cmd")


class Ending(NamedTuple):
    value: str | None  # lf or crlf
    place: Place


@check(
    "text.eol-conflict",
    level="drift",
    reads=SETTINGS,
    bad={"TODO": "`end_of_line = lf` under `[*]`, and `* text=auto eol=crlf`"},
    good={"TODO": "`* text=auto eol=lf`"},
)
def conflict(repo: Repo) -> Iterator[Finding]:
    """.editorconfig and .gitattributes set opposite default line ends.

    Git writes one line end and the editor the other, so each checkout and each save undoes the last.

    Applies: Repositories in which both files set a line end for every file.
    """
    editors, git = _for_editors(repo, _ANY_FILE), _for_git(repo, _ANY_FILE)
    if not editors.value or not git.value:
        raise NotApplicable("the two files do not both set a default line end")
    if editors.value != git.value:
        yield _conflict("text.eol-conflict", editors, git)


@check(
    "text.eol-defaults",
    level="drift",
    reads=SETTINGS,
    house_style=True,
    unless=NOT_SET_UP,
    bad={"TODO": "`end_of_line = lf` under `[*]`, and `* -text`"},
    good={"TODO": "`* text=auto eol=lf`"},
)
def defaults(repo: Repo) -> Iterator[Finding]:
    """The default line end is not set in both .editorconfig and .gitattributes.

    With only one of the two, line ends depend on each contributor's editor or git settings.

    Applies: Every repository, once the config or a hub asks for it. The registry's `lineEndings` names the end.
    """
    editors, git = _for_editors(repo, _ANY_FILE), _for_git(repo, _ANY_FILE)
    registered = repo.member.entry.get("lineEndings") if repo.membership.hub else None
    wanted = registered if registered in ("lf", "crlf") else editors.value or git.value or "lf"
    remedies = f"set `end_of_line = {wanted}` under `[*]`", f"begin the file with `* text=auto eol={wanted}`"
    for ending, remedy in zip((editors, git), remedies, strict=True):
        if ending.value is None:
            if ending is git and ending.place.line:
                remedy = f"make this line `* text=auto eol={wanted}`, and run `git add --renormalize .`"
            if not registered:
                remedy += "; lf or crlf will do, if both files agree"
            yield found(_ID, ending.place, "*", f"{ending.place.path} sets no default line end", remedy=remedy)
        elif ending.value != wanted and wanted == registered:
            message = f"the default line end is {ending.value.upper()}, but the registry says `lineEndings: {wanted}`"
            yield found(_ID, ending.place, "*", message, remedy=f"make it {wanted}, or correct the registry")
    if editors.value and git.value and editors.value != git.value and wanted != registered:
        yield _conflict(_ID, editors, git)
    yield from _batch_files(repo)


def _conflict(check_id: str, editors: Ending, git: Ending) -> Finding:
    return found(
        check_id,
        git.place,
        "*",
        f"git checks files out with `eol={git.value}`, but editors save them with `end_of_line = {editors.value}`",
        remedy="give both files the same default",
        related=[Related(_EDITORS, editors.place.line, f"end_of_line = {editors.value}")],
    )


def _batch_files(repo: Repo) -> Iterator[Finding]:
    """cmd.exe misreads labels in a file with LF line ends."""
    for suffix in _BATCH_SUFFIXES:
        path = next((path for path in repo.tree.files if path.endswith(suffix) and repo.owns(path)), None)
        if path is None:
            continue
        remedies = f"set `end_of_line = crlf` under `[*{suffix}]`", f"add `*{suffix} text eol=crlf`"
        for ending, remedy in zip((_for_editors(repo, path), _for_git(repo, path)), remedies, strict=True):
            if ending.value == "lf":
                yield found(_ID, ending.place, f"*{suffix}", f"{path} gets LF, and cmd.exe needs CRLF", remedy=remedy)


def _for_editors(repo: Repo, path: str) -> Ending:
    setting = EditorConfig(repo.tree, "end_of_line").setting_for(path)
    if setting is None:
        return Ending(None, Place(_EDITORS))
    return Ending(setting.value if setting.value in ("lf", "crlf") else None, Place(setting.path, setting.line))


def _for_git(repo: Repo, path: str) -> Ending:
    attributes = repo.attributes.of(path)
    eol = None if attributes.get("text") is False else attributes.get("eol")
    lines = repo.tree.document(_GIT).lines if repo.tree.is_file(_GIT) else []
    catch_alls = [number for number, line in enumerate(lines, 1) if _sets_line_ends_for_all(line)]
    return Ending(str(eol) if eol in ("lf", "crlf") else None, Place(_GIT, max(catch_alls, default=None)))


def _sets_line_ends_for_all(line: str) -> bool:
    return line.split()[:1] in (["*"], ["**"]) and ("text" in line or "eol=" in line)
