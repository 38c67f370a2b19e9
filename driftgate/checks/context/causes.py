"""Gives one finding for a cause that affects many files."""

from collections.abc import Sequence

from driftgate.core.finding import Finding, Related


def as_one(findings: Sequence[Finding]) -> Finding:
    """The first speaks for the rest, and keeps its fingerprint."""
    first, *rest = findings
    if not rest:
        return first
    others = f"{len(rest)} more file{'s' * (len(rest) > 1)}"
    related = (Related(other.path or "", other.line, other.remedy) for other in rest)
    return first._replace(message=f"{first.message} (likewise {others})", related=(*first.related, *related))
