"""Python source as a syntax tree. Nothing is run."""

import ast
import warnings

from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document


def parse_python(document: Document) -> ast.Module:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(document.text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(document.path, "it is not valid Python", getattr(error, "lineno", None)) from None
