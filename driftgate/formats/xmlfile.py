"""XML as positioned values. Entity declarations are refused, so nothing expands and nothing is fetched."""

from typing import NoReturn
from xml.parsers import expat

from driftgate.core.errors import BY_HAND, REDUCE
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.node import MAX_DEPTH, TOO_DEEP, Node

_SUFFIXES = (".xml", "proj", ".props", ".targets", ".nuspec", ".slnx", ".resx", ".plist", ".pubxml", "nuget.config")


def is_xml(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


@memoized
def parse_xml(document: Document) -> Node:
    """An element is a mapping with its own text: `@name` is an attribute, and a tag gives a list of children."""
    builder = _Builder(document)
    try:
        builder.parser.Parse(document.text, True)
    except expat.ExpatError as error:
        raise document.error(f"not valid XML: {expat.ErrorString(error.code)}", builder.offset()) from None
    return Node(builder.open[0][0], "", 0, len(document.text))


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.open: list[tuple[dict[str, Node], list[str], int]] = [({}, [], 0)]  # children, text and start
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.CharacterDataHandler = lambda text: self.open[-1][1].append(text)
        self.parser.EntityDeclHandler = self.refuse_entity

    def offset(self) -> int:
        starts = self.document.line_starts
        return starts[min(self.parser.CurrentLineNumber, len(starts)) - 1] + self.parser.CurrentColumnNumber

    def refuse_entity(self, *_: object) -> NoReturn:
        raise self.document.error("it declares an XML entity, which is never expanded", self.offset(), remedy=BY_HAND)

    def start(self, _tag: str, attributes: dict[str, str]) -> None:
        start = self.offset()
        if len(self.open) > MAX_DEPTH:
            raise self.document.error(TOO_DEEP, start, remedy=REDUCE)
        children = {f"@{name}": Node(value, value, start, start) for name, value in attributes.items()}
        self.open.append((children, [], start))

    def end(self, tag: str) -> None:
        children, text, start = self.open.pop()
        siblings = self.open[-1][0].setdefault(tag, Node([], "", start, start))
        siblings.elements().append(Node(children, "".join(text).strip(), start, self.offset()))
