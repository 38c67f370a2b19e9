"""A noxfile's sessions, read without running it."""

import ast

from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.pyfile import parse_python
from driftgate.formats.tasks.model import Include, Tasks


@memoized
def sessions(document: Document) -> Tasks:
    nodes = list(ast.walk(parse_python(document)))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef) and node.decorator_list]
    decorators = {decorator for function in functions for decorator in function.decorator_list}
    bodies = {}
    is_open = any(isinstance(node, ast.Call) and node not in decorators and _registers(node) for node in nodes)
    for function in functions:
        calls = [call for call in function.decorator_list if isinstance(call, ast.Call)]
        given = next((key.value for call in calls for key in call.keywords if key.arg == "name"), None)
        is_open = is_open or not (given is None or isinstance(given, ast.Constant))
        name = str(given.value) if isinstance(given, ast.Constant) else function.name
        bodies[name] = "\n".join(document.lines[function.body[0].lineno - 1 : function.end_lineno])
    return Tasks(bodies, includes=tuple(include for node in nodes for include in _imports(node)), open=is_open)


def _registers(call: ast.Call) -> bool:
    return getattr(call.func, "attr", getattr(call.func, "id", "")) == "session"


def _imports(node: ast.AST) -> list[Include]:
    """Importing a module registers its sessions."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    names = [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom) and node.module:
        names = [node.module, *(f"{node.module}.{name}" for name in names)]
    stems = [name.replace(".", "/") for name in names]
    return [Include((f"{stem}.py", f"{stem}/__init__.py"), optional=not stem.endswith("*")) for stem in stems]
