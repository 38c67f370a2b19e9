"""A value of a data file, with where it is written."""

from collections.abc import Iterator
from typing import Any, NamedTuple

MAX_DEPTH = 100
TOO_DEEP = f"it nests more than {MAX_DEPTH} levels deep"
MAX_NODES = 1_000_000  # counted with YAML aliases expanded


class Node(NamedTuple):
    value: "dict[str, Node] | list[Node] | str | int | float | bool | None"
    text: str  # a scalar as written, less its quotes, so `1.10` stays "1.10"; empty for a collection
    start: int
    end: int
    key_start: int | None = None  # where its key is written, in a mapping

    @property
    def entry_start(self) -> int:
        """Where its key is written, if it has one."""
        return self.start if self.key_start is None else self.key_start

    def get(self, *keys: str | int) -> "Node | None":
        node = self
        for key in keys:
            if isinstance(node.value, dict) and str(key) in node.value:
                node = node.value[str(key)]
            elif isinstance(node.value, list) and isinstance(key, int) and 0 <= key < len(node.value):
                node = node.value[key]
            else:
                return None
        return node

    def items(self) -> Iterator[tuple[str, "Node"]]:
        """A mapping's entries; nothing for any other value."""
        if isinstance(self.value, dict):
            yield from self.value.items()

    def elements(self) -> "list[Node]":
        """A list's members; nothing for any other value."""
        return self.value if isinstance(self.value, list) else []

    def walk(self) -> "Iterator[Node]":
        """This value, and every one inside it."""
        yield self
        for child in self.value.values() if isinstance(self.value, dict) else self.elements():
            yield from child.walk()

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value
