"""A justfile's recipes."""

import posixpath

from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.tasks.model import FILE_NAMES, Include, Tasks

_RECIPE = regex(r"""(?:\[[^\]]*+\]\s*+)*+@?([A-Za-z_][\w-]*+)((?:"[^"]*+"|'[^']*+'|[^:#"'])*+:(?!=).*)""")
_ALIAS = regex(r"alias\s++([\w-]++)\s*+:=")
_IMPORT = regex(r"""import\??\s++x?["']([^"']++)""")
_MODULE = regex(r"""mod\??\s++([\w-]++)\s*+(?:x?["']([^"']++)|#|$)""")


@memoized
def recipes(document: Document) -> Tasks:
    bodies: dict[str, list[str]] = {}
    includes = []
    body: list[str] = []
    for line in document.text.replace("\\\n", " ").split("\n"):
        if line[:1] in " \t":
            body.append(line.strip())
        elif alias := _ALIAS.match(line):
            bodies[alias[1]] = []
        elif imported := _IMPORT.match(line):
            includes.append(Include((imported[1],)))
        elif module := _MODULE.match(line):
            bodies[module[1]] = []
            includes.append(Include(_module_files(module[1], module[2]), (module[1] + "::",)))
        elif recipe := _RECIPE.match(line):
            body = bodies[recipe[1]] = [recipe[2].strip(": ")]
    return Tasks({name: "\n".join(lines).strip() for name, lines in bodies.items()}, includes=tuple(includes))


def _module_files(name: str, path: str | None) -> tuple[str, ...]:
    inside = (posixpath.join(path or name, file) for file in ("mod.just", *FILE_NAMES["just"]))
    return (path or f"{name}.just", *inside)
