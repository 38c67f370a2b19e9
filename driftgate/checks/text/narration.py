"""Comments that tell how the code came to be, where they should say what it is."""

import re
from collections.abc import Iterator

from driftgate.checks.text.kinds import is_document
from driftgate.checks.text.prose import prose_at
from driftgate.checks.text.wordlist import narration_hints
from driftgate.core.check import EachFile, check
from driftgate.core.finding import Finding, found
from driftgate.core.lazy import regex
from driftgate.formats.comments import comments, span_at
from driftgate.formats.document import Document
from driftgate.inputs import Repo
from driftgate.repo.authored import is_test_data

# A bare "previously", "now" or "no longer" mostly speaks of the running program, so each phrase needs more.
# A new phrase also needs a hint in wordlist.py.
_CODE = r"(?:code|function|method|class|module|file|test|script|check|step|job|workflow|logic|helper)"
_OPENS_CLAUSE = r"(?:(?<![a-z] )|(?<=because )|(?<=but )|(?<=since )|(?<=where ))"  # unlike "the key we used to sign"
_NARRATION = regex(
    rf"\b(?:(?:{_OPENS_CLAUSE}we|this|this {_CODE}) used to (?!be able)\w+"
    r"|(?<!is )(?<!are )(?<!be )(?<!that )used to (?:be|live|have)\b(?! (?:able|sure|notified|informed))"
    rf"|(?:we|this|this {_CODE}) (?:previously|formerly|originally) (?:was|were|had|did|used|called|lived|returned)"
    rf"|(?:previously|formerly|originally),? (?:we|this {_CODE}|this (?:was|used))"
    r"|(?:was|were) (?:previously|formerly) (?:named|known as|located|hard-?coded|inlined?|implemented)"
    rf"|this(?: {_CODE})? (?:was|has been) (?:changed to|refactored|rewritten|renamed|moved (?:here|from))"
    r"|(?:was|has been) changed to (?:use|return|call)"
    rf"|(?:we|this|this {_CODE}) now (?:uses?|returns?|calls?|supports?)"
    r"|(?:before|after|prior to) this (?:fix|refactor|pr|pull request)"
    r"|the (?:old|previous|earlier) (?:code|implementation) (?:was|had|did|would|[a-z]+ed))\b"
    r"|(?:(?<=# )|(?<=// ))(?-i:(?:Now uses|(?:Changed|Updated|Refactored|Switched) to use|Renamed from))\b",
    re.IGNORECASE,
)
_MAX_REACH = 80  # of a phrase, on each side of its hint


@check(
    "text.narration",
    level="note",
    reads=EachFile("*"),
    house_style=True,
    bad={"worker.py": "# We used to poll here; this now uses a queue.\n"},
    good={"worker.py": "# A queue, because polling misses short bursts.\n"},
)
def narration(repo: Repo, document: Document) -> Iterator[Finding]:
    """A comment tells the history of the code.

    A reader needs what holds now. The history is in git, where it does not go stale.

    Applies: Comments and docstrings, once the config or a hub asks for it.
    """
    if is_document(document) or is_test_data(document.path) or not _may_narrate(document):
        return
    spans = comments(document)
    phrases = {match.start(): match for span in spans for match in _NARRATION.finditer(document.text, *span)}
    told = set()
    for start, _ in prose_at(document, sorted(phrases)):
        comment = span_at(spans, start)
        if comment not in told and document.text[start - 1] not in "\"'":
            told.add(comment)
            yield found(
                "text.narration",
                document.place(start),
                phrases[start][0],
                f'"{phrases[start][0]}" tells the history of the code',
                remedy="say what holds now and why, and leave the history to the commit message",
                confidence="medium",
            )


def _may_narrate(document: Document) -> bool:
    """Few files do, and the rest need no parse."""
    windows = ((max(0, offset - _MAX_REACH), offset + _MAX_REACH) for offset in narration_hints(document))
    return any(_NARRATION.search(document.text, *window) for window in windows)
