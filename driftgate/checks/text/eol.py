"""Line ends, as git would check them out, against `.editorconfig`."""

import re
from collections.abc import Iterator, Mapping

from driftgate.core.check import EachFile, Files, check
from driftgate.core.errors import NotApplicable, Unreadable
from driftgate.core.finding import Finding, Place, Related, found
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.editorconfig import EditorConfig

_NAMES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}
_NO_DEMAND = ("", "unset", "native", "auto")  # the last two are not standard, but their meaning is plain
_OTHER_ENDS = {"lf": r"\r\n", "crlf": r"(?<!\r)\n", "cr": r"\r?\n"}


@check(
    "text.eol",
    level="drift",
    reads=EachFile("*") + Files(".editorconfig", ".gitattributes"),
    bad={"TODO": "`end_of_line = crlf` for *.bat, and `* text=auto eol=lf` in .gitattributes"},
    good={"TODO": "`*.bat text eol=crlf` follows in .gitattributes"},
)
def eol(repo: Repo, document: Document) -> Iterator[Finding]:
    """Line ends differ from what .editorconfig asks for.

    An editor rewrites every line of such a file on its next save, and a shell script with CRLF does not run.

    Applies: Text files for which an .editorconfig sets `end_of_line`.
    """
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
            return
        line, message = 1, ".gitattributes checks this file out with CRLF line ends"
        remedy = "make `eol` in .gitattributes and `end_of_line` in .editorconfig agree"
    elif converted and wanted == "crlf" and "eol" not in attributes:
        return  # git gives each machine its own line ends, whatever the author saved
    elif (wrong := _wrong_ends(stored, wanted)) and document.path not in _hub_tree_files(repo):
        line = stored.count("\n", 0, wrong[0].start()) + 1
        message = f"{len(wrong)} {'line ends' if len(wrong) == 1 else 'lines end'} with {_NAMES[wrong[0][0]]}"
        remedy = _remedy(wanted, converted, attributes)
    else:
        return
    yield found(
        "text.eol",
        Place(document.path, line),
        "",
        f"{message}, but {setting.path} asks for {wanted.upper()}",
        evidence=f"{setting.path}:{setting.line} sets end_of_line = {wanted}",
        remedy=remedy,
        related=[Related(setting.path, setting.line, f"end_of_line = {wanted}")],
    )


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


def _remedy(wanted: str, converted: bool, attributes: Mapping[str, str | bool]) -> str:
    if wanted == "crlf" and converted:
        return "set `eol=crlf` for it in .gitattributes, which now says `eol=lf`"
    if wanted == "lf" and (attributes.get("text") or "eol" in attributes):
        return "save it with LF line ends, or run `git add --renormalize` on it"
    if wanted == "crlf":
        return "save it with CRLF line ends, or set `text eol=crlf` for it in .gitattributes"
    return f"save it with {wanted.upper()} line ends"
