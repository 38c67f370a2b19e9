"""Reference definitions: what each points at, the name that the hub therefore gives it, and its group.

The groups lie at the foot of the README, each under an HTML comment.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from driftgate.checks.readme.page import (
    MODEL_EXAMPLE,
    README,
    Definition,
    definitions,
    folded,
    is_readme,
    links_by_label,
    model_source,
    readme_of,
    without_comments,
)
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unavailable
from driftgate.core.finding import Edit, Finding, found
from driftgate.core.lazy import regex
from driftgate.core.wording import listing
from driftgate.formats.document import Document
from driftgate.formats.markdown import github_events
from driftgate.formats.patterns import first_match
from driftgate.hub.readme import Declaration, member_slug, read_model
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

_ID = "readme.links"

_MAX_EDIT_WIDTH = 10_000  # every rename would otherwise copy the whole of one huge line
_URI = regex(r"[a-z][a-z0-9+.-]*:|//", re.IGNORECASE)
_KINDS = {
    "anchor": "an anchor in this page",
    "shield": "an image",
    "distribution": "a page of this project",
    "local": "a path in this repository",
    "external": "an outside address",
}


class _Reference(NamedTuple):
    definition: Definition
    kind: str | None  # None where only the unknown owner could tell `distribution` from `external`
    home: str = ""  # of a distribution link: the repository, image or package that it leads into, in lower case
    page: str = ""  # the rest of that link
    in_repository: bool = False


class _CanonicalName(NamedTuple):
    name: str
    qualified: bool  # one of several images or packages, so the name takes a prefix


class _GroupHeader(NamedTuple):
    start: int
    name: str


@check(
    "readme.links",
    level="drift",
    reads=Files(is_readme),
    needs=("hub",),
    unless=NOT_SET_UP,
    bad={
        MODEL_EXAMPLE: "linkNaming: [{kind: external, suffix: -link}]\n",
        README: "Made with [Python][python].\n\n[python]: https://www.python.org\n",
    },
    good={README: "Made with [Python][python-link].\n\n[python-link]: https://www.python.org\n"},
)
def links(repo: Repo) -> Iterator[Finding]:
    """A reference definition has the wrong name or group.

    Text can move between repositories when one destination has one name in all of them.

    Applies: The hub's `spec/readme-sections.json` has `linkGroups`, `linkNaming` or `canonicalLinks`.
    """
    model = read_model(repo.hub)
    if not any(model.get(key) for key in ("linkGroups", "linkNaming", "canonicalLinks")):
        raise NotApplicable("the hub declares nothing about links")
    document = readme_of(repo)
    references = _references(repo, document, model)
    if not references:
        raise NotApplicable("the README has no reference definitions")
    yield from _naming(document, model, references, model_source(repo))
    yield from _grouping(document, model, references, model_source(repo))
    if any(reference.kind is None for reference in references):
        remedy = "pass `--repo OWNER/NAME`, or give the hub's registry an `owner`"
        raise Unavailable("the repository's owner is unknown, so its own links cannot be told from others", remedy)


def _references(repo: Repo, document: Document, model: Declaration) -> list[_Reference]:
    slug = member_slug(repo.hub, repo.member, repo.membership.name)
    shield_suffix = _suffixes(model).get("shield")
    result = []
    for label, definition in definitions(document).items():
        used = links_by_label(document).get(label, ())
        # Nothing renders an unused definition, so its name is all there is to go by.
        if any(link.image for link in used) or (not used and shield_suffix and label.endswith(shield_suffix)):
            result.append(_Reference(definition, "shield"))
        elif _URI.match(definition.url):
            result.append(_remote(definition, model.get("distribution", {}).get("urlPrefixes", ()), slug))
        else:
            result.append(_Reference(definition, "anchor" if definition.url.startswith("#") else "local"))
    return result


def _suffixes(model: Declaration) -> dict[str, str]:
    return {rule["kind"]: rule.get("suffix", "").casefold() for rule in model.get("linkNaming", ())}


def _remote(definition: Definition, templates: list[str], slug: str | None) -> _Reference:
    url = definition.url.lower()
    for template in templates:
        if slug is None and "{" in template:
            if url.startswith(template.partition("{")[0].lower()):
                return _Reference(definition, None)
            continue
        prefix = template.replace("{slug}", slug or "").replace("{owner}", (slug or "").partition("/")[0]).lower()
        if not url.startswith(prefix):
            continue
        name = re.split(r"[/?#]", url[len(prefix) :], maxsplit=1)[0]
        if template.endswith("}") and name not in ("", ".git"):
            continue  # acme/shop-tools is not acme/shop
        in_repository = template.rstrip("/").endswith("{slug}")
        home = prefix.rstrip("/") if in_repository else prefix + name
        return _Reference(definition, "distribution", home, url[len(home) :].rstrip("/"), in_repository)
    return _Reference(definition, "external")


def _naming(document: Document, model: Declaration, references: list[_Reference], source: str) -> Iterator[Finding]:
    canonical = dict(_canonical_names(model, references))
    endings = _suffixes(model)
    wanted = {each: _wanted_name(each, canonical.get(each), endings) for each in references if each.kind}
    claims = Counter(folded(name) for name in wanted.values())
    for reference, name in wanted.items():
        definition = reference.definition
        if folded(name) == folded(definition.name):
            continue
        fixed = canonical.get(reference)
        if fixed:
            message = f"[{definition.name}] points at {definition.url}, which the hub names [{name}]"
        else:
            message = f"[{definition.name}] is {_KINDS[reference.kind or '']}, so its name should be [{name}]"
        free = claims[folded(name)] == 1 and folded(name) not in definitions(document)
        yield found(
            _ID,
            document.place(definition.start),
            definition.name,
            message,
            evidence=source,
            remedy="rename it, here and where it is used"
            if free
            else f"keep one [{name}], and merge or rename the rest",
            edits=_renaming(document, definition, name) if free and not (fixed and fixed.qualified) else (),
        )


def _wanted_name(reference: _Reference, canonical: _CanonicalName | None, endings: dict[str, str]) -> str:
    name = reference.definition.name
    if canonical and not canonical.qualified:
        return canonical.name
    if canonical:
        ending = f"-{canonical.name}"
        return name if name.casefold().endswith(ending.casefold()) else reference.home.rpartition("/")[2] + ending
    suffix = endings.get(reference.kind or "")
    if suffix is None or (suffix and name.casefold().endswith(suffix)):
        return name
    worn = next((ending for ending in endings.values() if ending and name.casefold().endswith(ending)), "")
    return (name[: len(name) - len(worn)] or name) + suffix


def _renaming(document: Document, definition: Definition, name: str) -> list[Edit]:
    """One edit for each line. There are none where a use is `[name]` or `[name][]`, whose name is its text."""
    starts = [definition.start]
    written = f"][{definition.name}]"
    for link in links_by_label(document).get(folded(definition.name), ()):
        if not document.text.endswith(written, link.start, link.end):
            return []
        starts.append(link.end - len(definition.name) - 1)
    by_line: dict[int, list[int]] = {}
    for start in sorted(starts):
        by_line.setdefault(document.line_at(start), []).append(start)
    edits: list[Edit] = []
    size = len(definition.name)
    for on_line in by_line.values():
        if on_line[-1] - on_line[0] > _MAX_EDIT_WIDTH:
            return []
        between = [document.text[left + size : right] for left, right in pairwise(on_line)]
        edit = document.replacing(on_line[0], on_line[-1] + size, name.join(["", *between, ""]), f"rename to [{name}]")
        if not edit:
            return []
        edits += edit
    return edits


def _canonical_names(model: Declaration, references: list[_Reference]) -> Iterator[tuple[_Reference, _CanonicalName]]:
    own = [reference for reference in references if reference.kind == "distribution"]
    for rule in model.get("canonicalLinks", ()):
        matching = [reference for reference in own if _leads_to(rule, reference)]
        qualified = bool(rule.get("perTarget")) and len({each.home.rpartition("/")[2] for each in matching}) > 1
        holder = next((each for each in matching if each.definition.name.casefold() == rule["name"].casefold()), None)
        for reference in matching:
            # One name cannot serve two pages, such as the commits of two branches.
            if qualified or holder is None or holder.page == reference.page:
                yield reference, _CanonicalName(rule["name"], qualified)


def _leads_to(rule: Declaration, reference: _Reference) -> bool:
    if "repoPath" not in rule:
        return "match" in rule and not reference.page and bool(first_match(rule["match"], reference.definition.url, 0))
    path = rule["repoPath"].lower().rstrip("/")
    below = bool(rule.get("prefix")) and reference.page.startswith(path + "/")
    return reference.in_repository and (reference.page == path or below)


def _grouping(document: Document, model: Declaration, references: list[_Reference], source: str) -> Iterator[Finding]:
    declared = model.get("linkGroups")
    if not declared:
        return

    def fault(start: int, subject: str, message: str, remedy: str) -> Finding:
        return found(_ID, document.place(start), subject, message, evidence=source, remedy=remedy)

    names = [folded(group["name"]) for group in declared]
    choices = ", ".join(f"<!-- {group['name']} -->" for group in declared)
    furthest = None
    for header, members in _groups(document, model.get("directiveComments", []), references).items():
        if header is None:
            loose = listing([f"[{member.definition.name}]" for member in members], 3)
            message = f"not in a link group at the foot of the file: {loose}"
            yield fault(members[0].definition.start, "", message, f"put each definition under one of {choices}")
            continue
        if folded(header.name) not in names:
            message = f'"{header.name}" is not one of the link groups'
            yield fault(header.start, header.name, message, f"put its definitions under {choices}")
            continue
        rank = names.index(folded(header.name))
        if furthest is not None and rank < furthest:
            remedy = f"move it above <!-- {declared[furthest]['name']} -->"
            yield fault(header.start, header.name, f'the link group "{header.name}" is out of order', remedy)
        furthest = max(rank, furthest or 0)
        for definition, kind, *_ in members:
            home = next((group["name"] for group in declared if group["holds"] == kind), None)
            if home and kind != declared[rank]["holds"]:
                message = f'[{definition.name}] is in the group "{header.name}", but belongs in "{home}"'
                yield fault(definition.start, definition.name, message, f"move it under <!-- {home} -->")


def _groups(
    document: Document, directives: list[str], references: list[_Reference]
) -> dict[_GroupHeader | None, list[_Reference]]:
    headers = _headers(document, ("driftgate:", *map(folded, directives)))
    groups: dict[_GroupHeader | None, list[_Reference]] = {}
    for reference in references:
        index = bisect_right(headers, reference.definition.start, key=lambda header: header.start)
        groups.setdefault(headers[index - 1] if index else None, []).append(reference)
    return groups


def _headers(document: Document, directives: tuple[str, ...]) -> list[_GroupHeader]:
    """The comments after the last thing that a reader sees, less those that are meant for a tool."""
    headers: list[_GroupHeader] = []
    for event in github_events(document):
        if event.kind in ("Html", "End"):
            continue
        html = document.text[event.start : event.end].strip() if event.tag == "HtmlBlock" else ""
        if not html or without_comments(html).strip():
            headers.clear()
            continue
        name = " ".join(html.removeprefix("<!--").partition("-->")[0].split())
        if not folded(name).startswith(directives):
            headers.append(_GroupHeader(event.start, name))
    return headers
