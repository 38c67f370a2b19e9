"""What a change's baseline accepts that the base's did not."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from driftgate.checks.policy.config import Weakening
from driftgate.core.finding import subject_across_moves
from driftgate.core.wording import listing
from driftgate.engine.following import Entry, Whereabouts
from driftgate.engine.silence import Baseline, read_baseline
from driftgate.repo.tree import Tree


def newly_accepted(old: Baseline, base: Tree, tree: Tree) -> Iterator[Weakening]:
    """An entry that only went where its text has gone accepts nothing new."""
    new = read_baseline(tree)
    then, now = Whereabouts(base, old), Whereabouts(tree, old)
    dropped = defaultdict(list)
    for entry in (Counter(old) - Counter(new)).elements():
        dropped[_kind(entry)].append(entry)
    unpaid = sorted((Counter(new) - Counter(old)).elements(), key=str)
    for pays in _is_the_same_line, _is_in_the_same_file, _has_moved:
        unpaid, due = [], unpaid
        for entry in due:
            alike = dropped[_kind(entry)]
            if earlier := next((other for other in alike if pays(other, entry, then, now)), None):
                alike.remove(earlier)
            else:
                unpaid.append(entry)
    added = defaultdict(list)
    for (check_id, path, subject), anchor in unpaid:
        stubs = (key[1] for key, line in old if not (anchor or line) and (key[0], key[2]) == (check_id, subject))
        if not any(stub and path and stub != path and now.became(stub, path, whole_file=True) for stub in stubs):
            added[check_id].append(path or subject)
    for check_id, places in added.items():
        yield check_id, f"accepts {len(places)} more of {check_id} in the baseline: {listing(sorted(set(places)))}"


def _kind(entry: Entry) -> tuple[str, str]:
    (check_id, _, subject), _ = entry
    return check_id, subject_across_moves(check_id, subject)


def _is_the_same_line(dropped: Entry, added: Entry, then: Whereabouts, now: Whereabouts) -> bool:
    """It may have moved in an earlier change, and been reworded in this one."""
    ((_, old, _), anchor), ((_, new, _), _) = dropped, added
    if not (old and new and anchor) or now.anchors(old)[anchor] >= max(1, then.anchors(old)[anchor]):
        return False
    return anchor in now.anchors(new) or anchor in then.anchors(new)


def _is_in_the_same_file(dropped: Entry, added: Entry, *_: Whereabouts) -> bool:
    return dropped[0] == added[0]


def _has_moved(dropped: Entry, added: Entry, then: Whereabouts, now: Whereabouts) -> bool:
    ((_, old, subject), anchor), ((_, new, new_subject), _) = dropped, added
    if not (old and new):
        return False
    is_respelled = subject != new_subject and anchor not in now.anchors(old)
    takes_its_place = now.gave_way(old, new) and then.gave_way(new, old)
    return is_respelled or takes_its_place or now.became(old, new, whole_file=not anchor)
