"""Reads images' short descriptions from Docker Hub, with no credentials."""

import os
from collections.abc import Sequence

from driftgate import __version__
from driftgate.core.lazy import regex
from driftgate.formats.schema import TEXT, record
from driftgate.github.live import AGAIN_LATER
from driftgate.github.replies import shape_fault
from driftgate.repo.live import Unseen

URL_VARIABLE = "DRIFTGATE_DOCKER_HUB_URL"
DEFAULT_URL = "https://hub.docker.com"
TIMEOUT = 10.0
MAX_IMAGES = 30

_IMAGE = regex(r"[a-z0-9][a-z0-9_.-]*/[a-z0-9][a-z0-9_.-]*")


class _Outage(Exception):
    """Docker Hub is not answering, so the other images are not asked for."""


def read_descriptions(images: Sequence[str]) -> dict[str, str | Unseen]:
    descriptions: dict[str, str | Unseen] = {}
    try:
        for image in images[:MAX_IMAGES]:
            descriptions[image] = _description(image)
    except _Outage as outage:
        return {image: descriptions.get(image, Unseen(str(outage), "", AGAIN_LATER)) for image in images}
    return descriptions


def _description(image: str) -> str | Unseen:
    import requests

    if not _IMAGE.fullmatch(image):
        return Unseen("no image can have that name", "", "link to the image's page from the README")
    base = (os.environ.get(URL_VARIABLE) or DEFAULT_URL).strip().rstrip("/")
    try:
        response = requests.get(
            f"{base}/v2/repositories/{image}/",
            headers={"Accept": "application/json", "User-Agent": f"driftgate/{__version__}"},
            auth=lambda request: request,  # or requests would send a login from .netrc
            timeout=TIMEOUT,
            allow_redirects=False,
        )
    except requests.Timeout:
        raise _Outage("Docker Hub did not answer in time") from None
    except (requests.RequestException, ValueError):
        raise _Outage("Docker Hub could not be reached") from None
    if response.status_code in (401, 403, 404):
        reason = f"Docker Hub shows no public image of that name ({response.status_code})"
        return Unseen(reason, "", "link to the image's page from the README, or `ignore` this check if it is private")
    if response.status_code != 200:
        raise _Outage(f"Docker Hub answered {response.status_code}")
    try:
        reply = response.json()
    except (ValueError, RecursionError):
        reply = None
    if shape_fault(reply, record(description=TEXT)) or "description" not in reply:
        return Unseen("the answer holds no description", "", AGAIN_LATER)
    return reply["description"] or ""
