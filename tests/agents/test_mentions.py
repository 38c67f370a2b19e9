import pytest

from driftgate.agents.loaders import claude_mentions, copilot_mentions, gemini_mentions
from driftgate.formats.document import Document


def targets(tokenizer, text):
    return [mention.target for mention in tokenizer(Document("CLAUDE.md", text.encode()))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see @a.md now", ["a.md"]),
        ("# @a.md", ["a.md"]),
        ("> @a.md", ["a.md"]),
        ("**@a.md**", ["a.md"]),
        ("[@a.md](u)", ["a.md"]),
        ("| x |\n|---|\n| @a.md |", ["a.md"]),
        ("@a.md#setup", ["a.md"]),
        ("@a.md. @a.md, @a.md: (see @a.md)", ["a.md.", "a.md,", "a.md:", "a.md)"]),
        ("@my\\ notes.md", ["my notes.md"]),
        ("@my notes.md", ["my"]),
        ("@docs\\a.md @C:\\x\\a.md @C:/x/a.md", ["docs", "C:", "C:/x/a.md"]),
        ("@pkg/__init__.py", ["pkg/"]),
        ("- @pkg/__init__.py", ["pkg/", "pkg/__init__.py"]),
        ("@types/node @alice @param", ["types/node", "alice", "param"]),
        ("@~/a.md @/a.md @~bob/a.md", ["~/a.md", "/a.md"]),
        ('me@a.md (@a.md) "@a.md" @"a b.md" \\@a.md [x](@a.md) @$HOME/a.md @\u00fc.md', []),
        ("\\@a.md", []),
        ("x[@a.md y*@a.md", []),
        ("@docs/_a_b.md @a[1].md", ["docs/_a_b.md", "a[1].md"]),
        ("---\nsee: @a.md\n---\n", []),
        ("    @a.md", []),
        ("~~~\n@a.md\n~~~", []),
        ("```\n@a.md\n```\n`cat @a.md now`", []),
        ("- x\n  ```\n  @a.md\n  ```", []),
        ("<!-- @a.md -->", []),
        ("text <!-- @a.md --> more", []),
        ("<!-- note --> @a.md", ["a.md"]),
        ("<rules>\n@a.md\n</rules>", []),
        ("<rules>\n\n@a.md\n\n</rules>", ["a.md"]),
        ("- `cat @a.md now`", ["a.md"]),
        ("@a.md\r\n@b.md\r\n", ["a.md", "b.md"]),
        ("\u00e9\u4e2d @a.md", ["a.md"]),
    ],
)
def test_claude(text, expected):
    assert targets(claude_mentions, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@./a.md @../b.md @/c.md @d.md", ["./a.md", "../b.md", "/c.md", "d.md"]),
        ("@~/a.md @1.md @_a.md me@a.md **@a.md**", []),
        ("@a.md#x @my\\ notes.md @a.md.", ["a.md#x", "my\\", "a.md."]),
        ("` @a.md `\n```\n@b.md `\n```\n@c.md", ["c.md"]),
        ("~~~\n@a.md\n~~~\n\n    @b.md\n\n<!-- @c.md -->", ["a.md", "b.md", "c.md"]),
        ("a lone ` protects nothing @a.md", ["a.md"]),
    ],
)
def test_gemini(text, expected):
    assert targets(gemini_mentions, text) == expected


def test_copilot_has_no_list_item_quirk():
    assert targets(copilot_mentions, "- `cat @a.md now` @b.md") == ["b.md"]
