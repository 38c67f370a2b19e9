"""A Makefile's targets. Nothing is run, so what a function would give becomes `*`."""

import re
from collections.abc import Iterator

from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.tasks.model import Include, Tasks

_ASSIGNMENT = regex(r"(?:(?:export|override|private) ++)*+([^\s:=?+!]++)\s*+(:{0,3}|[?+!])=(.*)")
_INCLUDE = regex(r"(?:-|s)?include\s(.*)")
_DIRECTIVE = regex(r"(?:ifn?eq|ifn?def|else|endif|export|unexport|vpath)(?:[\s(]|$)")
_INNERMOST = regex(r"\$[({]([^(){}]*+)[)}]")
_ONLY_PRINTS = regex(r"\$[({](?:info|warning|error|shell)\s.*[)}]")
_SETTINGS_FILE = regex(r"(?:^|/)\.env[\w.*-]*$|\.(?:env|d)$")
_MAX_DEPTH = 8
_MAX_BODY = 20  # lines
_MAX_EXPANSION = 10_000


@memoized
def targets(document: Document) -> Tasks:
    recipes: dict[str, list[str]] = {}
    variables: dict[str, str] = {}
    included: list[str] = []
    recipe: list[str] = []
    is_open = False
    for line in _statements(document):
        if line.startswith("\t"):
            recipe.append(line.strip())
        elif assignment := _ASSIGNMENT.match(line):
            name, operator, value = assignment.groups()
            value = "*" if operator == "!" else _expanded(value.strip(), variables)
            # Conditions are not followed, so a variable holds all that it was ever given.
            value = f"{variables.get(name, '')} {value}".strip()
            variables[name] = value if len(value) < _MAX_EXPANSION else "*"
            is_open = is_open or name == ".RECIPEPREFIX"
        elif include := _INCLUDE.match(line):
            included += _expanded(include[1], variables).split()
        elif not _DIRECTIVE.match(line) and not _ONLY_PRINTS.fullmatch(line):
            names, colon, rest = _expanded(line, variables).partition(":")
            is_open = is_open or (not colon and "$" in line)  # `$(eval ...)` and `$(call ...)` write rules
            recipe = [rest.strip()]
            recipes.update(dict.fromkeys(names.replace("%", "*").split() if colon else (), recipe))
    return Tasks(
        {
            name: "\n".join(lines[:_MAX_BODY]).strip()
            for name, lines in recipes.items()
            if "*" not in name and name[0] != "."
        },
        tuple(name for name in recipes if "*" in name),
        tuple(Include((path,)) for path in included if not _SETTINGS_FILE.search(path)),
        is_open or ".DEFAULT" in recipes,
    )


def _statements(document: Document) -> Iterator[str]:
    """Joined lines, without comments and `define` blocks. Only a recipe's line keeps its indent."""
    defining = False
    for line in document.text.replace("\\\n", " ").split("\n"):
        if re.match(r"\s*+(?:(?:export|override) ++)?(?:define\s|endef\b)", line):
            defining = "endef" not in line
        elif not defining and (code := line.partition("#")[0].strip()):
            yield line if line.startswith("\t") else code


def _expanded(text: str, variables: dict[str, str]) -> str:
    def value_of(use: re.Match[str]) -> str:
        value = variables.get(use[1], "*")
        # A list inside a longer word would be split in the wrong places.
        joined = text[use.start() - 1 : use.start()].strip() or text[use.end() : use.end() + 1].strip(" :")
        return "*" if len(value) > longest or (joined and " " in value) else value

    longest = _MAX_EXPANSION // (1 + text.count("$"))
    for _ in range(_MAX_DEPTH if "$" in text else 0):
        text = _INNERMOST.sub(value_of, text)
    return re.sub(r"\$[^:]*", "*", text)
