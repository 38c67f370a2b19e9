"""Reads one option from an agent's layered settings files."""

from collections.abc import Iterable
from typing import Any

from driftgate.core.errors import Unreadable
from driftgate.formats.data import load_data
from driftgate.repo.tree import Tree


class Settings:
    """The files are given weakest first. One that cannot be read is kept in `unreadable`."""

    def __init__(self, tree: Tree, names: Iterable[str]) -> None:
        self.unreadable: list[Unreadable] = []
        self._layers: dict[str, Any] = {}
        for name in names:
            try:
                if tree.is_file(name) and tree.document(name).text.strip():
                    self._layers[name] = load_data(tree.document(name))
            except Unreadable as error:
                self.unreadable.append(error)

    def values(self, *keys: str) -> list[Any]:
        values = list(self._layers.values())
        for key in keys:
            values = [value[key] for value in values if isinstance(value, dict) and key in value]
        return values

    def strongest(self, *keys: str) -> Any:
        return next(reversed(self.values(*keys)), None)

    def count(self, key: str, default: int) -> int:
        for name, layer in reversed(self._layers.items()):
            if isinstance(layer, dict) and key in layer:
                if type(layer[key]) is int and layer[key] >= 0:
                    return int(layer[key])
                self.unreadable.append(Unreadable(name, f"`{key}` must be a whole number, 0 or more"))
        return default


def texts(value: Any) -> list[str]:
    """An option that is one string or a list of them."""
    return [member for member in (value if isinstance(value, list) else [value]) if isinstance(member, str) and member]
