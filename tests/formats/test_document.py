import pytest

from driftgate.core.errors import Unreadable
from driftgate.formats.document import Document
from driftgate.formats.markdown import headings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "latin-1"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(encoding, line_end):
    assert Document("a", f"caf\u00e9{line_end}two{line_end}".encode(encoding)).text == "caf\u00e9\ntwo\n"


def test_a_binary_file_is_refused_by_name():
    with pytest.raises(Unreadable, match=r"a\.md: it is not a text file"):
        Document("a.md", b"\x89PNG\0")


def test_an_edit_replaces_whole_lines():
    [edit] = Document("a", b"one\ntwo words\nthree").replacing(8, 13, "lines", "why")
    assert (edit.start_line, edit.end_line, edit.replacement) == (2, 2, ("two lines",))


def test_headings_have_their_place_after_frontmatter_and_wide_characters():
    document = Document("a.md", "---\ntitle: x\n---\n\u00e9\U0001f600\n\n## The `b` *c*\n> # Quoted\n".encode())
    assert [(h.level, h.plain, document.line_at(h.start), h.nested) for h in headings(document)] == [
        (2, "The b c", 6, False),
        (1, "Quoted", 7, True),
    ]
