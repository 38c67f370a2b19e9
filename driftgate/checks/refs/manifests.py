"""One reader for each kind of manifest, which gives the names that it declares. Nothing is run."""

import ast
import posixpath
import re
from collections.abc import Callable, Iterator
from typing import Any

from driftgate.core.lazy import memoized, regex
from driftgate.formats.data import dig, load_data
from driftgate.formats.document import Document
from driftgate.formats.globs import expand_braces
from driftgate.formats.node import Node
from driftgate.formats.pyfile import parse_python
from driftgate.formats.tasks import FILE_NAMES, Include, Tasks

# package.json
_PROGRAM_FIELDS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "bin")

# Makefile
_ASSIGNMENT = regex(r"(?:(?:export|override|private) ++)*+([^\s:=?+!]++)\s*+(:{0,3}|[?+!])=(.*)")
_INCLUDE = regex(r"(?:-|s)?include\s(.*)")
_DIRECTIVE = regex(r"(?:ifn?eq|ifn?def|else|endif|export|unexport|vpath)(?:[\s(]|$)")
_INNERMOST = regex(r"\$[({]([^(){}]*+)[)}]")
_ONLY_PRINTS = regex(r"\$[({](?:info|warning|error|shell)\s.*[)}]")
_SETTINGS_FILE = regex(r"(?:^|/)\.env[\w.*-]*$|\.(?:env|d)$")
_MAX_DEPTH = 8
_MAX_BODY = 20  # lines
_MAX_EXPANSION = 10_000

# justfile
_RECIPE = regex(r"""(?:\[[^\]]*+\]\s*+)*+@?([A-Za-z_][\w-]*+)((?:"[^"]*+"|'[^']*+'|[^:#"'])*+:(?!=).*)""")
_ALIAS = regex(r"alias\s++([\w-]++)\s*+:=")
_IMPORT = regex(r"""import\??\s++x?["']([^"']++)""")
_MODULE = regex(r"""mod\??\s++([\w-]++)\s*+(?:x?["']([^"']++)|#|$)""")

# tox
_CONDITION = regex(r"^[ \t]*+(?:\w++[ \t]*+=[ \t]*+)?([\w{}!,. -]++):\s", re.MULTILINE)
_ENVIRONMENT = regex(r"(?:\{[^{}]*+\}|[^\s,{}])++")
_RANGE = regex(r"(?<=[{,])(\d{1,3})-(\d{1,3})(?=[,}])")
_ADDS_ENVIRONMENTS = regex(r"tox[-_]ansible|\{\d+-\}|\{-\d+\}")

# pyproject.toml
_GROUP_TABLES = (
    "dependency-groups",
    "project.optional-dependencies",
    "tool.poetry.group",
    "tool.poetry.extras",
    "tool.pdm.dev-dependencies",
)


@memoized
def _package_scripts(document: Document) -> Tasks:
    return Tasks({name: str(body) for name, body in _table(_fields(document), "scripts").items()})


@memoized
def package_name(document: Document) -> str:
    return str(_fields(document).get("name") or "")


@memoized
def package_programs(document: Document) -> set[str]:
    """Names that are likely those of installed binaries."""
    fields = _fields(document)
    names = {part for field in _PROGRAM_FIELDS for name in _table(fields, field) for part in name.split("/")}
    for body in _package_scripts(document).bodies.values():
        names.update(re.findall(r"(?:^|[&|;]) ?([\w-]+)", body))
    return {name.lstrip("@").removesuffix("-cli") for name in names} | names


def _fields(document: Document) -> dict[str, Any]:
    data = load_data(document)
    if not isinstance(data, dict):
        raise document.error("it is not a JSON object")
    return data


@memoized
def _make_targets(document: Document) -> Tasks:
    """What a function would give becomes `*`."""
    recipes: dict[str, list[str]] = {}
    variables: dict[str, str] = {}
    included: list[str] = []
    recipe: list[str] = []
    is_open = False
    for line in _make_statements(document):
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


def _make_statements(document: Document) -> Iterator[str]:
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


@memoized
def _just_recipes(document: Document) -> Tasks:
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
            includes.append(Include(_just_module_files(module[1], module[2]), (module[1] + "::",)))
        elif recipe := _RECIPE.match(line):
            body = bodies[recipe[1]] = [recipe[2].strip(": ")]
    return Tasks({name: "\n".join(lines).strip() for name, lines in bodies.items()}, includes=tuple(includes))


def _just_module_files(name: str, path: str | None) -> tuple[str, ...]:
    inside = (posixpath.join(path or name, file) for file in ("mod.just", *FILE_NAMES["just"]))
    return (path or f"{name}.just", *inside)


@memoized
def _taskfile_tasks(document: Document) -> Tasks:
    from driftgate.formats.yamlfile import parse_yaml

    root = parse_yaml(document)
    bodies = {}
    for name, task in _section(root, "tasks"):
        bodies.update(dict.fromkeys(_aliases(task), ""))
        bodies[name] = str((task.get("cmds") or task).plain() or "")
    includes = tuple(_taskfile_include(name, entry) for name, entry in _section(root, "includes"))
    # A namespace alone runs its default task.
    bodies.update({prefix[:-1]: "" for include in includes for prefix in include.prefixes if prefix})
    return Tasks(bodies, tuple(name for name in bodies if "*" in name), includes)


def _section(root: Node, key: str) -> list[tuple[str, Node]]:
    section = root.get(key)
    return list(section.items()) if section else []


def _aliases(node: Node) -> list[str]:
    aliases = node.get("aliases")
    return [alias.text for alias in aliases.elements()] if aliases else []


def _taskfile_include(name: str, entry: Node) -> Include:
    path = (entry.get("taskfile") or entry).text
    flatten = entry.get("flatten")
    prefixes = ("",) if flatten and flatten.value else tuple(f"{prefix}:" for prefix in (name, *_aliases(entry)))
    return Include((path, *(posixpath.join(path, file) for file in FILE_NAMES["task"])), prefixes)


@memoized
def _tox_environments(document: Document) -> Tasks | None:
    """None for a file that holds only other tools' settings."""
    if not document.path.endswith(".toml"):
        return _tox_from_ini(document, document.text) if re.search(r"^\[(?:tox|testenv)", document.text, re.M) else None
    shared = document.path.endswith("pyproject.toml")
    if shared and "tool.tox" not in document.text:
        return None
    data = load_data(document)
    table = _table(_table(data, "tool"), "tox") if shared else data
    if isinstance(legacy := table.get("legacy_tox_ini"), str):
        return _tox_from_ini(document, legacy)
    listed = table.get("env_list", table.get("envlist", []))
    bodies = dict.fromkeys(_strings(listed), "") | {name: str(env) for name, env in _table(table, "env").items()}
    generated = "env_base" in table or not isinstance(listed, list) or not all(isinstance(e, str) for e in listed)
    return Tasks(bodies, open=generated, factors=_factors(list(bodies)))


def _tox_from_ini(document: Document, text: str) -> Tasks:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise document.error(f"it is not valid INI: {error.message.splitlines()[0]}") from None
    listed = " ".join(
        parser.get(section, key, fallback="") for section in ("tox", "tox:tox") for key in ("envlist", "env_list")
    )
    bodies = dict.fromkeys(_environment_names(listed), "")
    for section in parser.sections():
        if section.startswith("testenv:"):
            bodies.update(dict.fromkeys(_environment_names(section.partition(":")[2]), str(parser.items(section))))
    conditions = [
        name for condition in _CONDITION.findall(text) for name in _environment_names(condition.replace("!", ""))
    ]
    is_open = bool(re.search(r"\{\[|\{env:", listed) or _ADDS_ENVIRONMENTS.search(text))
    return Tasks(bodies, open=is_open, factors=_factors([*bodies, *conditions, *re.split(r"[\s,{}]+", listed)]))


def _environment_names(text: str) -> Iterator[str]:
    for written in _ENVIRONMENT.findall(text):
        try:
            yield from expand_braces(_RANGE.sub(_numbers, re.sub(r"\s", "", written)))
        except ValueError:  # too many to list, but its factors still count
            yield from re.split(r"[\s,{}]+", written)


def _numbers(span: re.Match[str]) -> str:
    first, last = sorted(map(int, span.groups()))
    return ",".join(map(str, range(first, last + 1)))


def _factors(names: list[str]) -> frozenset[str]:
    return frozenset(re.sub(r"[{}]", "", factor) for name in names for factor in name.split("-"))


def _table(data: dict[str, Any], key: str) -> dict[str, Any]:
    value = data.get(key)
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


@memoized
def _nox_sessions(document: Document) -> Tasks:
    nodes = list(ast.walk(parse_python(document)))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef) and node.decorator_list]
    decorators = {decorator for function in functions for decorator in function.decorator_list}
    bodies = {}
    is_open = any(
        isinstance(node, ast.Call) and node not in decorators and _registers_a_session(node) for node in nodes
    )
    for function in functions:
        calls = [call for call in function.decorator_list if isinstance(call, ast.Call)]
        given = next((key.value for call in calls for key in call.keywords if key.arg == "name"), None)
        is_open = is_open or not (given is None or isinstance(given, ast.Constant))
        name = str(given.value) if isinstance(given, ast.Constant) else function.name
        bodies[name] = "\n".join(document.lines[function.body[0].lineno - 1 : function.end_lineno])
    return Tasks(bodies, includes=tuple(include for node in nodes for include in _nox_imports(node)), open=is_open)


def _registers_a_session(call: ast.Call) -> bool:
    return getattr(call.func, "attr", getattr(call.func, "id", "")) == "session"


def _nox_imports(node: ast.AST) -> list[Include]:
    """Importing a module registers its sessions."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module:
        names = [node.module, *(f"{node.module}.{name}" for name in names)]
    stems = [name.replace(".", "/") for name in names]
    return [Include((f"{stem}.py", f"{stem}/__init__.py"), optional=not stem.endswith("*")) for stem in stems]


@memoized
def _mise_tasks(document: Document) -> Tasks:
    data = load_data(document)
    tasks = _table(data, "tasks")
    aliases = (task.get("alias") for task in tasks.values() if isinstance(task, dict))
    bodies = {name: "" for alias in aliases for name in _strings(alias if isinstance(alias, list) else [alias])}
    return Tasks(
        bodies | {name: str(task) for name, task in tasks.items()}, open="includes" in _table(data, "task_config")
    )


@memoized
def _poe_tasks(document: Document) -> Tasks:
    data = load_data(document)
    own = _table(_table(data, "tool"), "poe") or data
    tables = (_table(table, "tasks") for table in (own, *_table(own, "groups").values()) if isinstance(table, dict))
    bodies = {name: str(task) for table in tables for name, task in table.items()}
    return Tasks(bodies, open=any(key.startswith("include") for key in own))


@memoized
def _dependency_groups(document: Document) -> Tasks:
    data = load_data(document)
    tables = (dig(data, *keys.split(".")) for keys in _GROUP_TABLES)
    bodies = {name: str(group) for table in tables if isinstance(table, dict) for name, group in table.items()}
    has_dev = any(dig(data, "tool", tool, "dev-dependencies") for tool in ("uv", "poetry"))
    is_dynamic = "optional-dependencies" in _strings(dig(data, "project", "dynamic"))
    return Tasks(bodies | ({"dev": ""} if has_dev else {}), open=is_dynamic)


READERS: dict[str, Callable[[Document], Tasks | None]] = {
    "node": _package_scripts,
    "make": _make_targets,
    "just": _just_recipes,
    "task": _taskfile_tasks,
    "tox": _tox_environments,
    "nox": _nox_sessions,
    "mise": _mise_tasks,
    "poe": _poe_tasks,
    "group": _dependency_groups,
}
