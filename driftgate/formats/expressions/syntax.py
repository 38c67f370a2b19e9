"""The syntax of GitHub Actions expressions."""

import re
from functools import lru_cache
from typing import NamedTuple

from driftgate.core.lazy import regex

MAX_NESTING = 50  # GitHub's own limit
MAX_LENGTH = 21_000  # likewise

_TOKEN = regex(
    r"""\s*+(?:(?P<text>'(?:[^']|'')*+')
    |(?P<number>0x[0-9a-fA-F]++|[-+]?[0-9]++(?:\.[0-9]*+)?(?:[eE][-+]?[0-9]++)?)
    |(?P<word>[A-Za-z_][\w-]*+)
    |(?P<sign>&&|\|\||[=!<>]=|[<>!()\[\].,*]))""",
    re.VERBOSE,
)
_EMBEDDED = regex(r"(?:'[^']*+'|[^'}]|\}(?!\}))*+\}\}")
_WORDS = {"true": True, "false": False, "null": None}
_PRECEDENCE = (("||",), ("&&",), ("==", "!="), ("<", "<=", ">", ">="))


class ExpressionError(ValueError):
    pass


class Expression(NamedTuple):
    """Chains (`a.b.c`, `a || b || c`) are flat, so the depth of the tree is bounded by the nesting."""

    kind: str  # literal, context, call, path, star, not, chain
    value: "str | float | bool | tuple[str, ...] | None" = None  # a chain's value is its operators
    parts: "tuple[Expression, ...]" = ()


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Expression:
    if len(text) > MAX_LENGTH:
        raise ExpressionError(f"it is longer than {MAX_LENGTH:,} characters")
    parser = _Parser(_tokens(text.strip()))
    expression = parser.chain(0, 0)
    if parser.pending:
        raise ExpressionError(f"unexpected {parser.pending[-1][1]}")
    return expression


def parse_template(text: str) -> list[str | Expression]:
    """Text with `${{ }}` in it, as its plain and computed pieces."""
    pieces: list[str | Expression] = []
    position = 0
    while (start := text.find("${{", position)) >= 0:
        match = _EMBEDDED.match(text, start + 3)
        if match is None:
            raise ExpressionError("a ${{ is not closed")
        pieces += [text[position:start], parse_expression(match[0][:-2])]
        position = match.end()
    return [piece for piece in [*pieces, text[position:]] if piece != ""]


def calls(expression: Expression) -> set[str]:
    """The functions that it uses, in lower case."""
    own = {str(expression.value)} if expression.kind == "call" else set()
    return own.union(*map(calls, expression.parts))


def _tokens(text: str) -> list[tuple[str, str]]:
    tokens, position = [], 0
    while position < len(text):
        match = _TOKEN.match(text, position)
        if match is None or match.lastgroup is None:
            raise ExpressionError(f"unexpected {text[position:].lstrip()[:20]}")
        tokens.append((match.lastgroup, match[match.lastgroup]))
        position = match.end()
    return tokens


class _Parser:
    def __init__(self, tokens: list[tuple[str, str]]) -> None:
        self.pending = tokens[::-1]

    def take(self, *signs: str) -> str | None:
        return self.pending.pop()[1] if self.pending and self.pending[-1][1] in signs else None

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            raise ExpressionError(f"a {sign} is missing")

    def next(self) -> tuple[str, str]:
        if not self.pending:
            raise ExpressionError("it ends too early")
        return self.pending.pop()

    def chain(self, level: int, depth: int) -> Expression:
        if level == len(_PRECEDENCE):
            return self.operand(depth)
        parts, operators = [self.chain(level + 1, depth)], []
        while operator := self.take(*_PRECEDENCE[level]):
            operators.append(operator)
            parts.append(self.chain(level + 1, depth))
        return Expression("chain", tuple(operators), tuple(parts)) if operators else parts[0]

    def operand(self, depth: int) -> Expression:
        if depth > MAX_NESTING:
            raise ExpressionError(f"it nests more than {MAX_NESTING} levels deep")
        if self.take("!"):
            return Expression("not", None, (self.operand(depth + 1),))
        parts = [self.atom(depth)]
        while opener := self.take(".", "["):
            if self.take("*"):
                parts.append(Expression("star"))
            else:
                parts.append(self.chain(0, depth + 1) if opener == "[" else self.property())
            if opener == "[":
                self.expect("]")
        return Expression("path", None, tuple(parts)) if parts[1:] else parts[0]

    def property(self) -> Expression:
        kind, text = self.next()
        if kind != "word":
            raise ExpressionError(f"unexpected {text}")
        return Expression("literal", text)

    def atom(self, depth: int) -> Expression:
        kind, text = self.next()
        if kind == "text":
            return Expression("literal", text[1:-1].replace("''", "'"))
        if kind == "number":
            return Expression("literal", _number(text))
        if text == "(":
            inner = self.chain(0, depth + 1)
            self.expect(")")
            return inner
        if kind != "word":
            raise ExpressionError(f"unexpected {text}")
        if text in _WORDS:
            return Expression("literal", _WORDS[text])
        if not self.take("("):
            return Expression("context", text.lower())
        arguments: list[Expression] = []
        while not self.take(")"):
            if arguments:
                self.expect(",")
            arguments.append(self.chain(0, depth + 1))
        return Expression("call", text.lower(), tuple(arguments))


def _number(text: str) -> float:
    try:
        return float.fromhex(text) if text.startswith("0x") else float(text)
    except OverflowError:
        raise ExpressionError("a number is too large") from None
