"""Line ends: each file's against `.editorconfig`, and the defaults that it, `.gitattributes` and the registry set."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from driftgate.core.check import EachFile, Evidence, Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, Related, found
from driftgate.core.lazy import memoized
from driftgate.core.wording import listing
from driftgate.engine.silence import by_config, inline_reason
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP, SETTINGS
from driftgate.repo.authored import binary_path, is_test_data, marked_generated
from driftgate.repo.editorconfig import EditorConfig
from driftgate.repo.tree import differs

_DEFAULTS_ID = "text.eol-defaults"
_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
_NO_DEMAND = ("", "unset", "native", "auto")  # the last two are not standard, but their meaning is plain
_OTHER_ENDS = {"lf": r"\r\n", "crlf": r"(?<!\r)\n", "cr": r"\r?\n"}
_EDITORS, _GIT = ".editorconfig", ".gitattributes"
_ANY_FILE = "\ue000"  # a name that only a catch-all pattern matches
_BATCH_SUFFIXES = (".bat", ".cmd")
_ENDS_ARE_CONTENT = (".patch", ".diff", ".eml", ".ics", ".vcf")
_MANY_FILES = 10  # with wrong line ends, which then come from how a machine is set up


class _Fault(NamedTuple):
    finding: Finding
    in_settings: bool  # git and the editors disagree, so saving the file mends nothing

    @property
    def cause(self) -> tuple[str, str]:
        return self.finding.evidence, self.finding.remedy


class _LineEnd(NamedTuple):
    value: str | None  # lf or crlf
    place: Place


@check(
    "text.eol",
    level="drift",
    reads=EachFile("*") + Files(_EDITORS, _GIT) + Evidence("*"),
    bad={_EDITORS: "[*.bat]\nend_of_line = crlf\n", _GIT: "* text=auto eol=lf\n", "build.bat": "echo hello\n"},
    good={_GIT: "* text=auto eol=lf\n*.bat text eol=crlf\n"},
)
def eol(repo: Repo, document: Document) -> Iterator[Finding]:
    """Line ends differ from what .editorconfig asks for.

    An editor rewrites every line of such a file on its next save, and a shell script with CRLF does not run.

    Applies: Text files for which an .editorconfig sets `end_of_line`.
    """
    fault = _fault(repo, document)
    if fault is None:
        return
    alike = _alike(repo, document.path, fault)
    if len(alike) < (2 if fault.in_settings else _MANY_FILES) or document.path not in alike:
        yield fault.finding
    elif document.path == alike[0]:
        yield fault.finding._replace(evidence=f"{fault.finding.evidence}; the same holds for {listing(alike[1:], 3)}")


def _alike(repo: Repo, path: str, fault: _Fault) -> list[str]:
    """The files that one finding may stand for. Empty where this file answers for itself."""
    change = repo.change
    is_named = path in (change.paths or ())
    if change.paths is None:
        is_changed = change.base is not None and differs(change.base, repo.tree, path)
    else:
        is_changed = is_named and change.only_new
    # A change answers for how it saved a file, and not for settings that disagree about many.
    if (is_named and change.limited) or (is_changed and not fault.in_settings):
        return []
    alike = _files_by_cause(repo).get(fault.cause, [])
    is_left_out = is_named and not is_changed and alike and alike[0] not in (change.paths or ())
    return [] if is_left_out else alike


def _fault(repo: Repo, document: Document) -> _Fault | None:
    setting = _end_of_line(repo).setting_for(document.path)
    if setting is None or setting.value in _NO_DEMAND:
        raise NotApplicable("no .editorconfig sets end_of_line")
    if setting.value not in _OTHER_ENDS:
        raise Unreadable(setting.path, f"`end_of_line` must be lf, crlf or cr, not {setting.value}", setting.line)
    wanted, stored = setting.value, document.raw_text
    attributes = repo.attributes.of(document.path)
    converted = _git_converts(attributes, document)
    if converted and attributes.get("eol") == "crlf":
        if wanted == "crlf" or "\n" not in stored:
            return None
        line, message = 1, ".gitattributes checks this file out with CRLF line ends"
        remedy = "make `eol` in .gitattributes and `end_of_line` in .editorconfig agree"
    elif converted and wanted == "crlf" and "eol" not in attributes:
        return None  # git gives each machine its own line ends, whatever the author saved
    elif (wrong := _wrong_ends(stored, wanted)) and not _is_kept_as_it_is(repo, document.path):
        line = stored.count("\n", 0, wrong[0].start()) + 1
        message = f"{len(wrong)} {'line ends' if len(wrong) == 1 else 'lines end'} with {_NAMES[wrong[0][0]]}"
        remedy = _remedy(document.path, wanted, converted, attributes)
    else:
        return None
    finding = found(
        "text.eol",
        Place(document.path, line),
        "",
        f"{message}, but {setting.path} asks for {wanted.upper()}",
        evidence=f"{setting.path}:{setting.line} sets end_of_line = {wanted}",
        remedy=remedy,
        related=[Related(setting.path, setting.line, f"end_of_line = {wanted}")],
    )
    return _Fault(finding, in_settings=converted and attributes.get("eol", wanted) != wanted)


@memoized
def _files_by_cause(repo: Repo) -> dict[tuple[str, str], list[str]]:
    """Less the files whose findings are silenced, since none of those can stand for the others."""
    causes: dict[tuple[str, str], list[str]] = {}
    for path in repo.tree.files:
        if not repo.tree.entries[path].regular or not repo.owns(path) or binary_path(path, repo.attributes):
            continue
        try:
            document = Document(path, repo.tree.read(path))
            fault = None if marked_generated(document, repo.attributes) else _fault(repo, document)
        except (NotApplicable, Unreadable):  # the check says so when it comes to that file
            continue
        if fault and by_config(repo, [fault.finding])[0] and inline_reason(document, fault.finding) is None:
            causes.setdefault(fault.cause, []).append(path)
    return causes


def _is_kept_as_it_is(repo: Repo, path: str) -> bool:
    return is_test_data(path) or path.endswith(_ENDS_ARE_CONTENT) or path in _hub_tree_files(repo)


@memoized
def _end_of_line(repo: Repo) -> EditorConfig:
    return EditorConfig(repo.tree, "end_of_line")


@memoized
def _hub_tree_files(repo: Repo) -> set[str | None]:
    """A member must store these byte for byte, so their line ends are the hub's to choose."""
    units = () if repo.membership.is_hub else repo.known_units
    return {repo.tree.real_file(unit.path) for unit in units if unit.kind == "tree-file"}


def _git_converts(attributes: Mapping[str, str | bool], document: Document) -> bool:
    """`text=auto` leaves alone what is stored with a CR or looks binary, as UTF-16 does."""
    text = attributes.get("text", "eol" in attributes)
    if text == "auto":
        return "\r" not in document.raw_text and document.encoding not in ("utf-16", "utf-32")
    return text is True


def _wrong_ends(stored: str, wanted: str) -> list[re.Match[str]]:
    """A lone CR ends a line only in a file that has no LF."""
    if wanted == "lf" and "\r" not in stored:
        return []
    return list(re.finditer(_OTHER_ENDS[wanted] if "\n" in stored or wanted == "cr" else "\r", stored))


def _remedy(path: str, wanted: str, converted: bool, attributes: Mapping[str, str | bool]) -> str:
    if wanted == "lf" and path.endswith(_BATCH_SUFFIXES):
        return "set `end_of_line = crlf` for batch files in .editorconfig, since cmd.exe needs CRLF"
    if wanted == "crlf" and converted:
        return "set `eol=crlf` for it in .gitattributes, which now says `eol=lf`"
    if wanted == "lf" and (attributes.get("text") or "eol" in attributes):
        return "save it with LF line ends, or run `git add --renormalize` on it"
    if wanted == "crlf":
        return "save it with CRLF line ends, or set `text eol=crlf` for it in .gitattributes"
    return f"save it with {wanted.upper()} line ends"


@check(
    "text.eol-conflict",
    level="drift",
    reads=SETTINGS,
    bad={_EDITORS: "[*]\nend_of_line = lf\n", _GIT: "* text=auto eol=crlf\n"},
    good={_GIT: "* text=auto eol=lf\n"},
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
    bad={_EDITORS: "[*]\nend_of_line = lf\n", _GIT: "* -text\n"},
    good={_GIT: "* text=auto eol=lf\n"},
)
def defaults(repo: Repo) -> Iterator[Finding]:
    """The default line end is not set in both .editorconfig and .gitattributes.

    With only one of the two, line ends depend on each contributor's editor or git settings.

    Applies: Every repository, once the config or a hub asks for it.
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
            yield found(_DEFAULTS_ID, ending.place, "*", f"{ending.place.path} sets no default line end", remedy=remedy)
        elif ending.value != wanted and wanted == registered:
            message = f"the default line end is {ending.value.upper()}, but the registry says `lineEndings: {wanted}`"
            yield found(_DEFAULTS_ID, ending.place, "*", message, remedy=f"make it {wanted}, or correct the registry")
    if editors.value and git.value and editors.value != git.value and wanted != registered:
        yield _conflict(_DEFAULTS_ID, editors, git)
    yield from _batch_files(repo)


def _conflict(check_id: str, editors: _LineEnd, git: _LineEnd) -> Finding:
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
                yield found(
                    _DEFAULTS_ID, ending.place, f"*{suffix}", f"{path} gets LF, and cmd.exe needs CRLF", remedy=remedy
                )


def _for_editors(repo: Repo, path: str) -> _LineEnd:
    setting = _end_of_line(repo).setting_for(path)
    if setting is None:
        return _LineEnd(None, Place(_EDITORS))
    return _LineEnd(setting.value if setting.value in ("lf", "crlf") else None, Place(setting.path, setting.line))


def _for_git(repo: Repo, path: str) -> _LineEnd:
    attributes = repo.attributes.of(path)
    eol = None if attributes.get("text") is False else attributes.get("eol")
    lines = repo.tree.document(_GIT).lines if repo.tree.is_file(_GIT) else []
    catch_alls = [number for number, line in enumerate(lines, 1) if _sets_line_ends_for_all(line)]
    return _LineEnd(str(eol) if eol in ("lf", "crlf") else None, Place(_GIT, max(catch_alls, default=None)))


def _sets_line_ends_for_all(line: str) -> bool:
    return line.split()[:1] in (["*"], ["**"]) and ("text" in line or "eol=" in line)
