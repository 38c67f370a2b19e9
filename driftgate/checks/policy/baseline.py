"""What a change adds to the baseline."""

from collections import Counter
from collections.abc import Iterable, Iterator

from driftgate.core.finding import Fingerprint
from driftgate.core.wording import listing
from driftgate.engine.silence import read_baseline
from driftgate.repo.tree import Tree


def newly_accepted(old: Iterable[tuple[Fingerprint, str]], base: Tree, tree: Tree) -> Iterator[tuple[str, str]]:
    before = Counter(key for key, _ in old)
    after = Counter(key for key, _ in read_baseline(tree))
    # An entry that only followed its file to a new path accepts nothing new.
    moved = Counter(
        (check, subject) for check, path, subject in (before - after).elements() if path not in tree.entries
    )
    added: dict[str, list[str]] = {}
    for check, path, subject in sorted((after - before).elements(), key=str):
        if moved[check, subject] > 0 and path not in base.entries:
            moved[check, subject] -= 1
        else:
            added.setdefault(check, []).append(path or subject)
    for check, places in added.items():
        yield check, f"accepts {len(places)} more of {check} in the baseline: {listing(sorted(set(places)))}"
