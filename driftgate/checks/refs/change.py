"""Spares a hook the references that its commit cannot have broken, and so the history that judging them needs."""

from collections.abc import Callable

from driftgate.checks.refs import shapes
from driftgate.checks.refs.places import Index, joined, matching
from driftgate.checks.refs.sources import Source
from driftgate.checks.refs.survey import Gap
from driftgate.inputs import Repo


def worth_judging(repo: Repo, sources: list[Source], gaps_in: Callable[[Source], list[Gap]]) -> list[Gap]:
    if not repo.change.only_new:
        return [gap for source in sources for gap in gaps_in(source)]
    removed = Index(repo.removal_history.in_change.paths)
    gaps = []
    for source in sources:
        if removed.paths or not repo.change.spares(source.path):
            earlier = repo.removal_history.document_before(None, source.path)
            old_lines = {line.strip() for line in earlier.lines} if earlier else set()
            own = gaps_in(source)
            # Faults are counted by subject, so one new mention brings in the old ones that are written alike.
            due = {
                site.written for gap in own if (site := gap.mention.site).line not in old_lines or _hit(gap, removed)
            }
            gaps += [gap for gap in own if gap.mention.site.written in due]
    return gaps


def _hit(gap: Gap, removed: Index) -> bool:
    if shapes.is_glob(gap.path):
        return bool(matching(gap.path, removed.paths))
    return bool(removed.named(joined("", gap.path).rpartition("/")[2]))
