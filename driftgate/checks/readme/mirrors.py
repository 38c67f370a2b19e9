"""The tagline's copies outside the repository: GitHub's About text and Docker Hub's short description."""

import re
from collections.abc import Iterator

from driftgate.checks.readme.page import readme_of
from driftgate.checks.readme.references import uses
from driftgate.checks.readme.tagline import Canonical, canonical_description, require_tagline_rule
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Confidence, Finding, Place, found
from driftgate.core.lazy import regex
from driftgate.hub.readme import member_slug, publish_targets
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP
from driftgate.repo.live import Unseen

ABOUT = "readme.about"
DOCKER_HUB = "readme.docker-hub"

_TARGETS = ("docker", "dockerhub", "docker-hub")
_IMAGE_PAGE = regex(r"https://hub\.docker\.com/(?:r|repository/docker)/([\w.-]+/[\w.-]+)", re.ASCII)


@check(
    "readme.about",
    level="drift",
    reads=Files("*"),
    needs=("hub", "live"),
    unless=NOT_SET_UP,
    bad={"TODO": "About: A prototype."},
    good={"TODO": "About: A fast shop for Acme."},
)
def about(repo: Repo) -> Iterator[Finding]:
    """GitHub's About text differs from the tagline.

    Search results show the About text, and no commit updates it.

    Applies: The hub has a `spec/readme-sections.json`, or its registry gives a `description`. Needs `--live`.
    """
    canonical = _canonical(repo)
    actual = repo.live.fields.get("description") or ""
    yield from _compare(ABOUT, "description", "GitHub's About text", actual, canonical)


@check(
    "readme.docker-hub",
    level="drift",
    reads=Files("*"),
    needs=("hub", "live"),
    unless=NOT_SET_UP,
    bad={"TODO": "acme/shop: A prototype."},
    good={"TODO": "acme/shop: A fast shop for Acme."},
)
def docker_hub(repo: Repo) -> Iterator[Finding]:
    """Docker Hub's short description differs from the tagline.

    People choose an image by its short description, and pushing an image does not update it.

    Applies: There is a tagline rule, and the registry has the publish target `docker`. Needs `--live`.
    """
    canonical = _published_description(repo)
    images = _images(repo, repo.live.slug)
    descriptions = repo.lookups.image_descriptions(list(images)) if repo.lookups else {}
    for image, confidence in images.items():
        what = f"the short description of {image} on Docker Hub"
        actual = descriptions.get(image, Unseen("it was not asked for", "", "list fewer images in the README"))
        if isinstance(actual, Unseen):
            message = f"{what} could not be read: {actual.reason}"
            yield found(DOCKER_HUB, Place(), image, message, remedy=actual.remedy, level="unverified")
        else:
            yield from _compare(DOCKER_HUB, image, what, actual, canonical, confidence)


def _canonical(repo: Repo) -> Canonical:
    require_tagline_rule(repo)
    canonical = canonical_description(repo)
    if canonical is None:
        raise NotApplicable("the README has no tagline to mirror")
    return canonical


def _published_description(repo: Repo) -> Canonical:
    if publish_targets(repo.member).isdisjoint(_TARGETS):
        raise NotApplicable("the hub's registry does not say that this repository publishes to Docker Hub")
    return _canonical(repo)


def _images(repo: Repo, live_slug: str) -> dict[str, Confidence]:
    """The registry names no image. One is certain when it has the repository's name and the README links to it."""
    slug = (member_slug(repo.hub, repo.member, live_slug) or live_slug).lower()
    try:
        pages = [_IMAGE_PAGE.match(use.url.lower()) for use in uses(readme_of(repo))]
    except NotApplicable:
        pages = []
    owned = sorted({page[1] for page in pages if page and page[1].partition("/")[0] == slug.partition("/")[0]})
    return {slug: "high"} if slug in owned else dict.fromkeys(owned or [slug], "medium")


def _compare(
    check: str, subject: str, what: str, actual: str, canonical: Canonical, confidence: Confidence = "high"
) -> Iterator[Finding]:
    actual = " ".join(actual.split())
    if actual != canonical.text:
        yield found(
            check,
            Place(),
            subject,
            f'{what} is "{actual}"' if actual else f"{what} is empty",
            evidence=f"it must equal {canonical.source}",
            remedy=f'set it to "{canonical.text}"',
            confidence=confidence,
        )
