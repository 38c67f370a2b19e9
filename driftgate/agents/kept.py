"""The part of a file that reaches the model."""

from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.formats.markdown import HTML_COMMENT, comment_blocks, frontmatter_end


def whole(document: Document) -> str:
    return document.text


@memoized
def body(document: Document) -> str:
    return document.text[frontmatter_end(document.text) :]


@memoized
def uncommented_body(document: Document) -> str:
    """Without frontmatter and block-level comments. A comment in a paragraph or in code stays."""
    text = document.text
    if "<!--" not in text:
        return body(document)
    parts, start = [], frontmatter_end(text)
    for block in comment_blocks(document):
        rest = HTML_COMMENT.sub(lambda comment: "" if comment[1] else comment[0], text[block.start : block.end])
        parts += [text[start : block.start], rest if rest.strip() else ""]
        start = block.end
    return "".join(parts) + text[start:]
