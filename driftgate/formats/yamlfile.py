"""YAML, with keys kept as text (`on` is not true) and only YAML 1.2's booleans."""

from typing import Any

import yaml

from driftgate.core.errors import REDUCE
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.flat_yaml import plain_scalar
from driftgate.formats.node import MAX_DEPTH, MAX_NODES, TOO_DEEP, Node

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@memoized
def parse_yaml(document: Document) -> Node:
    """The file's first YAML document."""
    try:
        return _Builder(document).root()
    except yaml.MarkedYAMLError as error:
        offset = error.problem_mark.index if error.problem_mark else None
        raise document.error(f"not valid YAML: {error.problem}", offset) from None
    except yaml.YAMLError as error:
        raise document.error(f"not valid YAML: {str(error).splitlines()[0]}") from None


def repeated_keys(document: Document) -> int:
    """How many keys a mapping holds twice. `parse_yaml` keeps the last, and GitHub refuses such a workflow."""
    builder = _CountingBuilder(document)
    builder.root()
    return builder.repeats


def _scalar(event: Any) -> Node:
    span = event.start_mark.index, event.end_mark.index
    is_plain = not event.style and event.tag is None
    return plain_scalar(event.value, *span) if is_plain else Node(event.value, event.value, *span)


class _Builder:
    """Builds from events, because the C composer recurses without a limit."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.events = yaml.parse(document.text, Loader=_Loader)
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.count = 0

    def root(self) -> Node:
        for event in self.events:
            if isinstance(event, yaml.NodeEvent):
                return self.node(event, 0)
        return Node(None, "", 0, 0)

    def node(self, event: Any, depth: int) -> Node:
        start: int = event.start_mark.index
        if depth > MAX_DEPTH:
            raise self.document.error(TOO_DEEP, start, remedy=REDUCE)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event)
        count_before = self.count
        self.count += 1
        if isinstance(event, yaml.ScalarEvent):
            node = _scalar(event)
        else:
            children = []
            while not isinstance(child := next(self.events), yaml.CollectionEndEvent):
                children.append(self.node(child, depth + 1))
            closer: Any = child
            # A block's end event lies at the next token, past any comments that belong to what follows.
            end = closer.end_mark.index if event.flow_style or not children else children[-1].end
            value = self.mapping(children) if isinstance(event, yaml.MappingStartEvent) else children
            node = Node(value, "", start, end)
        if event.anchor:
            self.anchors[event.anchor] = node, self.count - count_before
        return node

    def alias(self, event: Any) -> Node:
        start = event.start_mark.index
        if event.anchor not in self.anchors:
            raise self.document.error(f"not valid YAML: no anchor is named {event.anchor}", start)
        node, size = self.anchors[event.anchor]
        self.count += size
        if self.count > MAX_NODES:
            raise self.document.error(f"its aliases expand to more than {MAX_NODES:,} values", start, remedy=REDUCE)
        return node._replace(start=start, end=event.end_mark.index)

    def mapping(self, children: list[Node]) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            if key.text == "<<":
                for merged in value.elements() or [value]:
                    entries = dict(merged.items()) | entries
            else:
                entries[key.text] = value._replace(key_start=key.start)
        return entries


class _CountingBuilder(_Builder):
    repeats = 0

    def mapping(self, children: list[Node]) -> dict[str, Node]:
        self.repeats += len(children) // 2 - len({key.text for key in children[::2]})
        return super().mapping(children)
