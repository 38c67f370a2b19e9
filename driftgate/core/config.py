"""The settings of `.driftgate.yml`, laid over the hub's defaults."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from driftgate.core.check import CHECKS, check_of, covers

CONFIG_PATHS = (".driftgate.yml", ".driftgate.yaml")
LOCK_PATH = ".driftgate.lock"
BASELINE_PATH = ".driftgate-baseline.json"


Settings = Mapping[str, Any]


class Selection(NamedTuple):
    """One layer's say in which checks run."""

    select: Sequence[str] | None = None
    extend: Sequence[str] = ()
    ignore: Sequence[str] = ()

    def decide(self, check_id: str, otherwise: bool) -> bool:
        """The selector that names the check most exactly wins, and `ignore` wins a tie."""
        if self.select is None and not self.extend and not self.ignore:
            return otherwise

        def exactness(selectors: Iterable[str]) -> int:
            return max((len(selector) for selector in selectors if covers(selector, check_id)), default=0)

        on, off = exactness([*(self.select or ()), *self.extend]), exactness(self.ignore)
        return on > off if on or off else otherwise and self.select is None


class Config:
    def __init__(
        self, own: Settings, hub_defaults: Settings | None = None, command_line: Selection | None = None
    ) -> None:
        self.own = own
        self.hub_defaults = hub_defaults or {}
        self.settings: Settings = _merge(self.hub_defaults, own)
        self._layers = [_selection(self.hub_defaults), _selection(own)]
        self.command_line = command_line or Selection()

    def selects_by_id(self, check_id: str) -> bool:
        """For a check that waits for a kind of project unless someone asks for that very check."""
        layers = _selection(self.settings), self.command_line
        return any(check_id in (*(layer.select or ()), *layer.extend) for layer in layers)

    def options(self, group: str) -> Settings:
        """A group's own options."""
        options: Settings = self.settings.get(group, {})
        return options

    def enabled(self, *later: Selection, among: Iterable[str] = CHECKS) -> list[str]:
        """The ids of the checks that are on, after the hub, the config and any later layers have had their say."""
        layers = [*self._layers, *later]
        return [check_id for check_id in among if _decide(layers, check_id, not check_of(check_id).house_style)]

    def ignores(self, check_id: str) -> bool:
        """Whether a check stays off even when a hook id asks for it."""
        layers = [Selection(None, [*(layer.select or ()), *layer.extend], layer.ignore) for layer in self._layers]
        return not _decide(layers, check_id, True)


def _decide(layers: Iterable[Selection], check_id: str, on: bool) -> bool:
    for layer in layers:
        on = layer.decide(check_id, on)
    return on


def _selection(settings: Settings) -> Selection:
    return Selection(settings.get("select"), settings.get("extend-select", ()), settings.get("ignore", ()))


def _merge(default: Any, own: Any) -> Any:
    """Mappings merge, lists add up, and any other value replaces the default."""
    if isinstance(default, Mapping) and isinstance(own, Mapping):
        return {**default, **{key: _merge(default.get(key), value) for key, value in own.items()}}
    if isinstance(default, list) and isinstance(own, list):
        return default + [member for member in own if member not in default]
    return own
