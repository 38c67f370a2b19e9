"""Where a person can read the hub."""

from driftgate.inputs import Repo
from driftgate.repo.git import origin_url
from driftgate.repo.remote import is_url, web_address


def hub_page(repo: Repo) -> str | None:
    """None for a hub that is known only as a folder."""
    hub, lock = repo.hub, repo.membership.lock
    origin = origin_url(hub.history.git if hub.history else None)
    known = hub.source, origin, repo.config.settings.get("hub", ""), lock.hub if lock else ""
    return web_address(next(filter(is_url, known), ""))
