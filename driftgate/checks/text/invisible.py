"""Characters that a reviewer cannot see.

Every commit imports this module, so the rules in `hidden.py` are imported only for a file that holds such a character.
"""

from collections.abc import Iterator
from importlib import import_module

from driftgate.checks.text.characters import INVISIBLE, beyond_ascii
from driftgate.core.check import EachFile, Evidence, check
from driftgate.core.finding import Finding
from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.inputs import Repo

_ANY = regex(f"[{INVISIBLE}]")
# One selector after a symbol makes it an emoji, which many files have.
_BEYOND_EMOJI = regex(f"[{INVISIBLE}](?<![\u2190-\u2bff\U0001f000-\U0001faff]\ufe0f)")


@check(
    "text.invisible",
    level="defect",
    reads=EachFile("*") + Evidence("*"),
    rules=lambda: import_module("driftgate.checks.text.hidden").RULES,
    bad={"roles.js": "const admin\u200d = false;\n"},
    good={"roles.js": "const admin = false;\n"},
)
def invisible(repo: Repo, document: Document) -> Iterator[Finding]:
    """A file holds an invisible or bidirectional control character.

    A reviewer cannot see these characters, but a compiler or an agent reads them. They can reorder code on screen, hide
    an instruction, or make two equal-looking names differ.

    Applies: Every text file. It blocks only in code and in agents' instructions. Emoji sequences, and scripts that need
    joiners or direction marks, are fine.
    """
    others = beyond_ascii(document)
    if not (others and _ANY.search(others) and _BEYOND_EMOJI.search(document.text)):
        return
    from driftgate.checks.text.hidden import hidden_characters

    yield from hidden_characters(repo, document)
