"""Directory trees drawn in text, with branch glyphs or by indentation alone."""

from typing import NamedTuple

from driftgate.core.lazy import regex

_BRANCH = r"[\u251c\u2514\u2523\u2517\u2570\u2560\u255a][\u2500\u2501\u2550\u252c-]*+|[|`+\\]--++"
_ICON = r"[\U0001f300-\U0001faff\u2600-\u27bf]\ufe0f?"
_LINE = regex(
    rf"(?P<indent>(?:(?!{_BRANCH})[\s\u2502\u2503\u2551|])*+)(?P<branch>{_BRANCH})?[ \t]*+(?:[-*] |{_ICON} *+)?"
    r"(?P<name>(?:\{[^\s{}]*+\}|[^\s#,])*+)(?P<rest>.*)"
)
_NAME = regex(r"/?(?:[\w.@*$<{\[(][^/]*+/?)++")
_FILE_OR_FOLDER = regex(r"/$|\.\w{1,10}$")
_REMARK = regex(r"$|\s++(?:#|//|--?\s|<-|->|[(\[\u2013\u2014\u2190\u2192])|\s{2}|\t|,")

_MAX_UNDRAWN_INDENT = 8  # columns past the deepest branch


class Entry(NamedTuple):
    name: str  # as written
    start: int
    parent: int | None  # the index of the entry that holds it
    remark: str


def diagram(text: str, offset: int = 0) -> list[Entry]:
    """The entries, or nothing if the text is no tree. Below a line that names no path, nothing is listed."""
    entries: list[Entry] = []
    open_above: list[tuple[int, int | None]] = []  # the column and index of each enclosing line
    lines = [line for line in map(_LINE.match, text.split("\n")) if line]
    drawn = any(line["branch"] for line in lines)
    margin = max((line.end("indent") for line in lines if line["branch"]), default=0)
    for line in lines:
        start, offset = offset, offset + len(line.string) + 1
        # Where branches are drawn, a line that has none and starts deep in goes on with the remark above it.
        if not line["name"] or (drawn and not line["branch"] and line.end("indent") > margin + _MAX_UNDRAWN_INDENT):
            continue
        column = line.end("indent") + bool(line["branch"])
        while open_above and open_above[-1][0] >= column:
            open_above.pop()
        parent = open_above[-1][1] if open_above else None
        name = line["name"].removesuffix(":")
        listed = _is_entry(name, line["rest"]) and (parent is not None or not open_above)
        if listed:
            entries.append(Entry(name, start + line.start("name"), parent, line["rest"]))
        if listed or open_above or line["branch"]:  # a title such as "Project root" does not hide the tree under it
            open_above.append((column, len(entries) - 1 if listed else None))
    named = sum(bool(_FILE_OR_FOLDER.search(entry.name)) for entry in entries)
    is_tree = any(entry.name.endswith("/") for entry in entries) or drawn
    return entries if is_tree and named >= 2 and 2 * named > sum(bool(line["name"]) for line in lines) else []


def _is_entry(name: str, rest: str) -> bool:
    """Several words are a label, unless the first is plainly a file or folder."""
    return bool(_NAME.fullmatch(name) and (_REMARK.match(rest) or _FILE_OR_FOLDER.search(name)))
