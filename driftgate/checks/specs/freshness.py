"""When an earlier report was made, by which LiveSpec version, and whether it still holds."""

import re
from datetime import UTC, datetime
from typing import NamedTuple

from driftgate.core.lazy import regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import github_events, headings

CURRENT, UNKNOWN = "CURRENT", "UNKNOWN"

_BLOCK = regex(r"<!--\s*+Provenance\b", re.IGNORECASE)
_BLOCK_END = regex(r"<!--\s*+End provenance", re.IGNORECASE)
_VERSION = regex(r"LiveSpec version[*_: \t]++`?v?(\d++(?:\.\d++)++(?:-[\w.]++)?)", re.IGNORECASE)
_GENERATED = regex(r"Report generated([^\n|]*)", re.IGNORECASE)
_TIME = regex(r"(\d{4})-(\d\d)-(\d\d)(?:[ T](\d\d):(\d\d))?")


class Origin(NamedTuple):
    version: str | None
    made: datetime | None


def report_origin(document: Document) -> Origin:
    """From the last run in the report. A sweep has only the date in its title or file name."""
    text, titles = document.text, headings(document)
    html = [event for event in github_events(document) if event.kind == "Html"]
    blocks = [event.start for event in html if _BLOCK.search(event.data)]
    runs = [title for title in titles if title.plain.casefold().startswith("audit run")]
    if runs and runs[-1].start > max(blocks, default=-1):
        end = next((title.start for title in titles if title.start > runs[-1].start), len(text))
        return Origin(_version(text[runs[-1].end : end]), _time(runs[-1].plain))
    if blocks:
        block = _BLOCK_END.split(text[blocks[-1] :], maxsplit=1)[0]
        generated = _GENERATED.search(block)
        return Origin(_version(block), _time(generated[1]) if generated else None)
    return Origin(None, _time(titles[0].plain if titles else "") or _time(document.path.rpartition("/")[2]))


def _version(text: str) -> str | None:
    match = _VERSION.search(text.replace("\\", ""))  # Markdown may escape the dots
    return match[1] if match else None


def _time(text: str) -> datetime | None:
    match = _TIME.search(text)
    if match is None:
        return None
    year, month, day, hour, minute = (int(part or 0) for part in match.groups())
    try:
        return datetime(year, month, day, hour, minute, tzinfo=UTC)
    except ValueError:
        return None


class Freshness(NamedTuple):
    status: str
    reason: str


def freshness(origin: Origin, version: str | None, now: datetime, active: datetime | None, days: int) -> Freshness:
    """`version` is the project's, and `active` is the time of its last change: None where that is not known."""
    other_version = bool(origin.version and version and origin.version != version)
    is_old = origin.made is not None and (now - origin.made).days > days
    outrun = is_old and origin.made is not None and active is not None and active > origin.made
    by_version, by_time = f"the project is on {version}", f"over {days} days old, with commits since"
    if other_version and outrun:
        return Freshness("STALE (both)", f"{by_version}; {by_time}")
    if other_version:
        return Freshness("STALE (version)", by_version)
    if outrun:
        return Freshness("STALE (time)", by_time)
    if origin.made is None:
        return Freshness(UNKNOWN, "it gives no valid date")
    if (origin.made - now).days >= 1:
        return Freshness(UNKNOWN, "its date is in the future")
    if is_old and active is None:
        return Freshness(UNKNOWN, f"over {days} days old, and no history shows whether the project changed since")
    remarks = ["no commit since"] if is_old else []
    if not (origin.version and version):
        remarks.append(f"judged by age alone, since {'the project' if origin.version else 'it'} names no version")
    return Freshness(CURRENT, "; ".join(remarks))
