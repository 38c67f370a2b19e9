"""Listing, shortening and comparing text."""

from collections.abc import Sequence


def listing(items: Sequence[str], most: int = 5) -> str:
    shown = ", ".join(items[:most])
    return f"{shown} and {len(items) - most} more" if len(items) > most else shown


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3].rstrip() + "..."


def code_span(text: str, limit: int) -> str:
    """On one line, and in backticks."""
    return f"`{shortened(' '.join(text.split()), limit)}`"


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    """How many characters, or lines, both start with."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (one, other) in pairs if one != other), min(len(first), len(second)))
