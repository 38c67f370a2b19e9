"""What a release tool's config says, whichever tool it is."""

import posixpath
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from driftgate.formats.document import Document
from driftgate.formats.globs import matches
from driftgate.project.versions import Value, values_in

VERSION = "\0"  # stands for the version in a search
ANY_VERSION = r"\d+(?:\.\d+)+(?:[-.]?(?:alpha|beta|preview|pre|post|dev|rc|a|b)(?:[.-]?\d+)*(?![A-Za-z]))*"


class Mirror(NamedTuple):
    """A file that the tool rewrites. With neither `read` nor `search`, it only has to exist."""

    path: str  # from the root
    sought: str = ""  # what the tool looks for there, in words for the user
    read: Callable[[Document], list[Value] | None] | None = None  # versions that it overwrites; None for no marker
    search: str = ""  # a regex with `VERSION` in it, where the tool replaces the current version and no other
    leads: bool = False  # a release by hand may have raised it before the tool's own record
    is_marked: bool = False  # a marker says where the version is
    optional: bool = False
    is_glob: bool = False
    excluded: tuple[str, ...] = ()

    def names(self, path: str) -> bool:
        if path == self.path or not self.is_glob:
            return path == self.path
        return matches(self.path, path) and not any(matches(pattern, path) for pattern in self.excluded)


class Release(NamedTuple):
    tool: str
    config: Document
    record: Value | None  # the current version, if the tool keeps it in a file
    mirrors: list[Mirror]


def below(folder: str, path: object) -> str:
    return posixpath.normpath(posixpath.join(folder, str(path).replace("\\", "/")))


def at_key(path: str, key: str, *, leads: bool = False) -> Mirror:
    return Mirror(path, f"the key `{key}`", lambda document: values_in(document, key) or None, leads=leads)


def searching(template: str, *, is_regex: bool = False) -> str:
    """The regex for a search such as `version = "{current_version}"`. Empty unless that is its one placeholder."""
    parts = template.replace("\\n", "\n").split("{current_version}")
    if len(parts) < 2 or any(re.search(r"\{[A-Za-z$]", part.replace("{{", "")) for part in parts):
        return ""
    parts = [part.replace("{{", "{").replace("}}", "}") for part in parts]
    # An INI file drops the indentation of a value's lines.
    return VERSION.join(
        part if is_regex else r"\s*".join(map(re.escape, re.split(r"\s*\n\s*", part))) for part in parts
    )


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def tables(value: Any) -> list[dict[str, Any]]:
    return [member for member in listed(value) if isinstance(member, dict)]
