"""Badges: those that a repository must show, where, and those of retired services."""

from collections.abc import Iterator

from driftgate.checks.readme.page import (
    MODEL_EXAMPLE,
    README,
    Link,
    definitions,
    is_readme,
    links_in,
    model_source,
    readme_of,
    section_at,
)
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable
from driftgate.core.finding import Finding, Place, found
from driftgate.formats.document import Document
from driftgate.hub.readme import Declaration, read_model, required_shields
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

_ID = "readme.shields"


@check(
    "readme.shields",
    level="drift",
    reads=Files(is_readme),
    needs=("hub",),
    unless=NOT_SET_UP,
    bad={
        MODEL_EXAMPLE: "shieldClasses:\n  - shields: [{label: license, match: /github/license/, in: License}]\n",
        README: "## License\n",
    },
    good={README: "## License\n![License](https://img.shields.io/github/license/acme/shop)\n"},
)
def shields(repo: Repo) -> Iterator[Finding]:
    """A shield is missing, misplaced or deprecated.

    Shields say whether a project builds and what it ships, and a dead one looks like a failure.

    Applies: The hub's `spec/readme-sections.json` has `shieldClasses` or `deprecatedShields`.
    """
    required = required_shields(repo.hub, repo.member)
    deprecated = read_model(repo.hub).get("deprecatedShields", ())
    if not required and not deprecated:
        raise NotApplicable("the hub declares no shields for this repository")
    document = readme_of(repo)
    images = [link for link in links_in(document) if link.image]
    for shield in required:
        yield from _placement(document, shield, [i for i in images if _shows(shield, i.url)], model_source(repo))
    for shield in deprecated:
        yield from _deprecated(document, shield, images, model_source(repo))


def _shows(shield: Declaration, url: str) -> bool:
    pairs = url.partition("#")[0].partition("?")[2].split("&")
    query = {*pairs, *(pair.partition("=")[0] for pair in pairs)}
    if shield.get("requireQuery") and shield["requireQuery"] not in query:
        return False
    return shield["match"] in url and not (shield.get("forbidQuery") and shield["forbidQuery"] in query)


def _placement(document: Document, shield: Declaration, shown: list[Link], source: str) -> Iterator[Finding]:
    label, address = shield.get("label", shield["match"]), shield.get("in")
    section = section_at(document, address) if address else None
    if not shown:
        remedy = f"add an image whose URL has {shield['match']}"
        for key, word in ("requireQuery", "with"), ("forbidQuery", "without"):
            remedy += f", {word} the query {shield[key]}" if shield.get(key) else ""
        remedy += f', under "{address}"' if address else ""
        place = document.place(section.heading.start) if section else Place(document.path)
        yield found(_ID, place, label, f"the {label} shield is missing", evidence=source, remedy=remedy)
        return
    outside = [link for link in shown if address and not (section and section.holds(link.start))]
    if len(outside) == len(shown):
        message = f'the {label} shield is not under "{address}"'
        remedy = "move it there" if section else "add that section, and move the shield there"
        yield found(_ID, document.place(shown[0].start), label, message, evidence=source, remedy=remedy)
    elif shield.get("exclusive"):
        for link in outside:
            message = f'the {label} shield belongs only under "{address}"'
            yield found(_ID, document.place(link.start), label, message, evidence=source, remedy="delete this copy")


def _deprecated(document: Document, shield: Declaration, images: list[Link], source: str) -> Iterator[Finding]:
    """A definition that no image uses is a leftover of the same badge."""
    used = {image.label for image in images}
    sites = [(image.start, image.url) for image in images]
    sites += [(each.start, each.url) for label, each in definitions(document).items() if label not in used]
    for start, url in sites:
        if shield["match"] in url:
            message = f"{shield.get('label', shield['match'])} is deprecated"
            remedy = "delete the shield and its definition"
            yield found(_ID, document.place(start), url, message, evidence=shield.get("reason", source), remedy=remedy)
