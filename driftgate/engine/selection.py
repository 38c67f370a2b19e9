"""Which checks a run has, and which of them are on. Where a change is judged, the base has a say."""

from driftgate.core.check import CHECKS, DECLARING, covers, definition_of
from driftgate.core.config import Config, Selection
from driftgate.core.errors import DriftgateError, Unreadable, did_you_mean
from driftgate.inputs import Repo
from driftgate.repo.settings import read_settings


def known_checks(repo: Repo) -> list[str]:
    """Those of the index, then those that the hub and the config declare."""
    known = list(CHECKS)
    for check in DECLARING.values():
        if repo.membership.hub or check.declared_in in repo.config.settings:
            declares = definition_of(check.id).declares
            known += declares.ids(repo) if declares else ()
    return known


def enabled_checks(repo: Repo, selection: Selection) -> list[str]:
    """The base's config decides on the checks that judge a change, so a change cannot switch off its own judge."""
    known = known_checks(repo)
    for selector in *(selection.select or ()), *selection.extend:
        if not any(covers(selector, check_id) for check_id in known):
            raise DriftgateError(f"no check in this run is named {selector}{did_you_mean(selector, known)}")
    enabled = repo.config.enabled(selection, among=known)
    if repo.change.base is None:
        return enabled
    from driftgate.engine.base_hub import base_defaults  # a hook never comes here, and should not pay for the import

    try:
        defaults = base_defaults(repo) if repo.config.hub_defaults else {}
        by_base = Config(read_settings(repo.change.base), defaults).enabled(selection)
    except Unreadable:
        by_base = Config({}).enabled(selection)
    judges = {check.id for check in CHECKS.values() if "base" in check.needs}
    return [check_id for check_id in known if check_id in (by_base if check_id in judges else enabled)]
