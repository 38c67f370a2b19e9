"""Whole files that are copies of each other, or once were."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from driftgate.agents.walk import folders_down_to
from driftgate.checks.rules.inventory import Rule, excerpt
from driftgate.checks.rules.likeness import wording
from driftgate.checks.rules.owners import precedence, reaches
from driftgate.checks.rules.sources import Source
from driftgate.core.finding import Destination, Finding, Place, Related, found
from driftgate.core.wording import listing
from driftgate.formats.markdown import frontmatter_end
from driftgate.inputs import Repo
from driftgate.project.copied_text import machine_blocks

_MIN_SHARED, _MIN_SHARE = 5, 0.6
_MAX_HOLDERS, _MAX_SHOWN = 20, 10


class NearCopy(NamedTuple):
    copy: Source
    original: Source
    shared: int
    total: int


def near_copies(rules: Sequence[Rule]) -> Iterator[NearCopy]:
    """Sibling folders are never compared: each needs its own file."""
    sources = {rule.path: rule.source for rule in rules if rule.source.family != "constitution"}
    texts: dict[str, set[str]] = {}
    for rule in rules:
        texts.setdefault(rule.path, set()).add(wording(rule.text))
    holders: dict[tuple[str, str], list[str]] = {}
    for source in sorted(sources.values(), key=precedence):
        own, above = texts[source.path], folders_down_to(source.folder)
        counts = Counter(
            path for folder in above for text in own for path in holders.get((folder, text), ())[:_MAX_HOLDERS]
        )
        for path, shared in sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])):
            enough = max(_MIN_SHARED, _MIN_SHARE * max(len(own), len(texts[path])))
            if shared >= enough and reaches(sources[path], source):
                yield NearCopy(source, sources[path], shared, len(own))
                break
        else:
            for text in own:
                holders.setdefault((source.folder, text), []).append(source.path)


def near_copy_finding(repo: Repo, pair: NearCopy) -> Finding:
    copy, original = pair.copy, pair.original
    ours, theirs = _lines(repo, copy), _lines(repo, original)
    only_here = [Related(copy.path, ours[text], f"only here: {excerpt(text)}") for text in ours if text not in theirs]
    only_there = [
        Related(original.path, theirs[text], f"only here: {excerpt(text)}") for text in theirs if text not in ours
    ]
    evidence = f"{pair.shared} of its {pair.total} rules are the same"
    for places in filter(None, (only_here, only_there)):
        lines = listing([str(place.line) for place in places])
        evidence += f"; only {places[0].path} has line{'s' * (len(places) > 1)} {lines}"
    parted = bool(only_here or only_there)
    message = "is a near-copy of {}, and the two have parted" if parted else "is a copy of {}, and can part from it"
    rest = "import it or link to it here" if copy.folder == original.folder else "only this folder's own rules here"
    finding = found(
        "rules.duplicate",
        Place(copy.path, only_here[0].line if only_here else 1),
        "",
        f"{copy.path} {message.format(original.path)}",
        evidence=evidence,
        remedy=f"keep the shared text in {original.path}, and {rest}",
        related=[*only_there[:_MAX_SHOWN], *only_here[:_MAX_SHOWN]] or [Related(original.path, 1, "the original")],
    )
    return finding._replace(destination=Destination("merge", original.path))


def _lines(repo: Repo, source: Source) -> dict[str, int]:
    """The number of each line that a person wrote, by its text."""
    document = source.document
    skipped = set(range(document.line_at(frontmatter_end(document.text))))
    for block in machine_blocks(repo, document):
        skipped.update(range(document.line_at(block.start), document.line_at(block.end) + 1))
    lines: dict[str, int] = {}
    for number, line in enumerate(document.lines, 1):
        if number not in skipped and line.strip():
            lines.setdefault(" ".join(line.split()), number)
    return lines
