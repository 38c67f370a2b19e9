"""Whether a word stands in English text. French, German and Dutch share many British spellings."""

from driftgate.core.lazy import regex

_PASSAGE = 1000  # characters on each side
_ENGLISH = regex(r"(?i)\b(?:the|and|of|to|is|are|with|for|that|it|its|this|from)\b")
_FOREIGN = regex(r" (?:und|der|die|das|mit|von|zur?|ist|les?|la|des|du|et|une|est|pour|dans|het|een|van|voor)(?= )")
_SHARED = regex(r"(?i)\w+(?:[bt]res?|isations?|yses?|mmes?|ences?|ogues?)")


def is_in_another_language(text: str, offset: int) -> bool:
    around = text[max(0, offset - _PASSAGE) : offset + _PASSAGE]
    return len(_FOREIGN.findall(around)) > len(_ENGLISH.findall(around))


def may_be_foreign(word: str, line: str) -> bool:
    """A short comment or a title may be all that the file has in its language."""
    return bool(_SHARED.fullmatch(word)) and not _ENGLISH.search(line)
