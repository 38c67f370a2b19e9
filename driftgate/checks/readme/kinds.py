"""What a reference definition points at, and the name that the hub therefore gives it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from driftgate.checks.readme.page import readme_of
from driftgate.checks.readme.references import Definition, definitions, uses_by_label
from driftgate.core.lazy import regex
from driftgate.formats.patterns import first_match
from driftgate.hub.readme import Declaration, member_slug, read_model
from driftgate.inputs import Repo

_URI = regex(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)


class Reference(NamedTuple):
    definition: Definition
    kind: str | None  # None where only the unknown owner could tell `distribution` from `external`
    home: str = ""  # of a distribution link: the repository, image or package that it leads into, in lower case
    page: str = ""  # the rest of that link
    in_repository: bool = False


class Canonical(NamedTuple):
    name: str
    qualified: bool  # one of several images or packages, so the name takes a prefix


def references(repo: Repo) -> list[Reference]:
    model = read_model(repo.hub)
    document = readme_of(repo)
    slug = member_slug(repo.hub, repo.member, repo.membership.name)
    shield_suffix = suffixes(model).get("shield")
    result = []
    for label, definition in definitions(document).items():
        used = uses_by_label(document).get(label, ())
        # Nothing renders an unused definition, so its name is all there is to go by.
        if any(use.image for use in used) or (not used and shield_suffix and label.endswith(shield_suffix)):
            result.append(Reference(definition, "shield"))
        elif _URI.match(definition.url):
            result.append(_remote(definition, model.get("distribution", {}).get("urlPrefixes", ()), slug))
        else:
            result.append(Reference(definition, "anchor" if definition.url.startswith("#") else "local"))
    return result


def suffixes(model: Declaration) -> dict[str, str]:
    return {rule["kind"]: rule.get("suffix", "").casefold() for rule in model.get("linkNaming", ())}


def _remote(definition: Definition, templates: list[str], slug: str | None) -> Reference:
    url = definition.url.lower()
    for template in templates:
        if slug is None and "{" in template:
            if url.startswith(template.partition("{")[0].lower()):
                return Reference(definition, None)
            continue
        prefix = template.replace("{slug}", slug or "").replace("{owner}", (slug or "").partition("/")[0]).lower()
        if not url.startswith(prefix):
            continue
        name = re.split(r"[/?#]", url[len(prefix) :], maxsplit=1)[0]
        if template.endswith("}") and name not in ("", ".git"):
            continue  # acme/shop-tools is not acme/shop
        in_repository = template.rstrip("/").endswith("{slug}")
        home = prefix.rstrip("/") if in_repository else prefix + name
        return Reference(definition, "distribution", home, url[len(home) :].rstrip("/"), in_repository)
    return Reference(definition, "external")


def canonical_names(model: Declaration, everything: list[Reference]) -> Iterator[tuple[Reference, Canonical]]:
    own = [reference for reference in everything if reference.kind == "distribution"]
    for rule in model.get("canonicalLinks", ()):
        matching = [reference for reference in own if _leads_to(rule, reference)]
        qualified = bool(rule.get("perTarget")) and len({each.home.rpartition("/")[2] for each in matching}) > 1
        holder = next((each for each in matching if each.definition.name.casefold() == rule["name"].casefold()), None)
        for reference in matching:
            # One name cannot serve two pages, such as the commits of two branches.
            if qualified or holder is None or holder.page == reference.page:
                yield reference, Canonical(rule["name"], qualified)


def _leads_to(rule: Declaration, reference: Reference) -> bool:
    if "repoPath" not in rule:
        return "match" in rule and not reference.page and bool(first_match(rule["match"], reference.definition.url, 0))
    path = rule["repoPath"].lower().rstrip("/")
    below = bool(rule.get("prefix")) and reference.page.startswith(path + "/")
    return reference.in_repository and (reference.page == path or below)
