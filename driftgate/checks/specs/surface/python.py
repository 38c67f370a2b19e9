"""A Python module's public functions, classes and methods, from its syntax tree."""

import ast
from collections.abc import Iterator

from driftgate.checks.specs.surface.model import Name, Surface, summary_of
from driftgate.formats.document import Document
from driftgate.formats.pyfile import parse_python

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def python_surface(document: Document) -> Surface:
    module = parse_python(document)
    exported = _exported(module)
    names: dict[str, Name] = {}
    for node in _in_scope(module):
        if not isinstance(node, _Definition):
            continue
        is_public = not node.name.startswith("_") if exported is None else node.name in exported
        for name in _names(node) if is_public else ():
            # Overloads, and a property's setter, are one name.
            known = names.get(name.name, name)
            errors = tuple(dict.fromkeys(known.errors + name.errors))
            names[name.name] = Name(name.name, known.summary or name.summary, errors)
    return Surface(_summary(module), list(names.values()))


def _exported(module: ast.Module) -> set[str] | None:
    """The names in `__all__`. None where it is absent, or is worked out at run time."""
    names: set[str] | None = None
    for node in _in_scope(module):
        if not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
            continue
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if any(getattr(target, "id", "") == "__all__" for target in targets):
            if not isinstance(node.value, ast.List | ast.Tuple):
                return None
            names = (names or set()) | {str(item.value) for item in node.value.elts if isinstance(item, ast.Constant)}
    return names


def _in_scope(owner: ast.AST) -> Iterator[ast.AST]:
    """What a module, class or function holds, in order, without entering the definitions in it."""
    pending = list(ast.iter_child_nodes(owner))[::-1]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, _Definition | ast.expr):
            pending += list(ast.iter_child_nodes(node))[::-1]


def _names(node: _Definition) -> Iterator[Name]:
    if not isinstance(node, ast.ClassDef):
        yield Name(node.name, _summary(node), _errors(node))
        return
    methods = [part for part in _in_scope(node) if isinstance(part, ast.FunctionDef | ast.AsyncFunctionDef)]
    constructors = [method for method in methods if method.name in ("__init__", "__new__", "__post_init__")]
    yield Name(node.name, _summary(node), tuple(error for method in constructors for error in _errors(method)))
    for method in methods:
        if not method.name.startswith("_"):
            yield Name(f"{node.name}.{method.name}", _summary(method), _errors(method))


def _summary(node: ast.Module | _Definition) -> str:
    return summary_of(ast.get_docstring(node) or "")


def _errors(function: ast.AST) -> tuple[str, ...]:
    """`raise error` and `raise make_error()` name no class, so only capitalized names count."""
    raised = [node.exc for node in _in_scope(function) if isinstance(node, ast.Raise)]
    classes = [value.func if isinstance(value, ast.Call) else value for value in raised]
    names = [getattr(value, "attr", getattr(value, "id", "")) for value in classes]
    return tuple(dict.fromkeys(name for name in names if name[:1].isupper()))
