import pytest

from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document
from driftgate.formats.xmlfile import parse_xml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_values_have_lines(encoding, line_end):
    text = '<?xml version="1.0" encoding="utf-16"?>\n<a xmlns="x">\n<b>\u00e9 &amp; z</b>\n<b c="1"/>\n</a>'
    document = Document("a.xml", text.replace("\n", line_end).encode(encoding))
    first, second = parse_xml(document).get("a", 0, "b").elements()
    assert (first.text, second.get("@c").text, document.line_at(second.start)) == ("\u00e9 & z", "1", 4)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('<!DOCTYPE a [\n<!ENTITY e "x">]><a>&e;</a>', "a.xml:2: it declares an XML entity, which is never expanded"),
        ("<a>\n</b>", "a.xml:2: not valid XML: mismatched tag"),
        ("", "a.xml:1: not valid XML: no element found"),
        ("<a>" * 200, "a.xml:1: it nests more than 100 levels deep"),
    ],
)
def test_refusals(text, error):
    with pytest.raises(Unreadable) as raised:
        parse_xml(Document("a.xml", text.encode()))
    assert str(raised.value) == error
