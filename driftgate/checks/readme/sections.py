"""Required sections, their names and their order."""

from bisect import bisect_right
from collections.abc import Iterator

from driftgate.checks.readme.page import (
    MODEL_EXAMPLE,
    README,
    Section,
    folded,
    is_readme,
    model_source,
    outline,
    readme_of,
    readme_path,
    section_at,
)
from driftgate.core.check import Files, check
from driftgate.core.errors import NotApplicable, Unavailable
from driftgate.core.finding import Edit, Finding, Place, found
from driftgate.core.lazy import memoized
from driftgate.formats.document import Document
from driftgate.hub.manifests import as_words
from driftgate.hub.readme import Declaration, read_model
from driftgate.inputs import Repo
from driftgate.project.reads import NOT_SET_UP

_ID = "readme.sections"
_PUBLIC = "readme.public-sections"


@check(
    "readme.sections",
    level="drift",
    reads=Files(is_readme),
    needs=("hub",),
    unless=NOT_SET_UP,
    bad={MODEL_EXAMPLE: "sections: [{name: Usage}, {name: License}]\n", README: "## License\n## Usage\n"},
    good={README: "## Usage\n## License\n"},
)
def sections(repo: Repo) -> Iterator[Finding]:
    """A README section is missing, out of order or under a retired name.

    A reader who knows one README of the fleet can then find things in all of them.

    Applies: The hub's `spec/readme-sections.json` has `sections`.
    """
    declared = read_model(repo.hub).get("sections")
    if not declared:
        raise NotApplicable("the hub declares no README sections")
    source, required = model_source(repo), _required(repo, "always")
    if readme_path(repo) is None and required:
        remedy = "write one, with the sections that the hub requires"
        yield found(_ID, Place(README), "", f"there is no {README}", evidence=source, remedy=remedy)
        return
    document = readme_of(repo)
    yield from (_missing(_ID, document, wanted, source) for wanted in _absent(document, required))
    for wanted in declared:
        yield from _retired(document, wanted, source)
        if not _exempt(repo, wanted):
            yield from _subsections(document, wanted, source)
    yield from _order(document, declared, source)


# A check of its own, because only this part needs GitHub.
@check(
    "readme.public-sections",
    level="drift",
    reads=Files(is_readme),
    needs=("hub", "live"),
    unless=NOT_SET_UP,
    bad={
        MODEL_EXAMPLE: "sections: [{name: Getting Help, required: public}]\n",
        "github:settings": "private: false\n",
        README: "## Usage\n",
    },
    good={README: "## Usage\n## Getting Help\n"},
)
def public_sections(repo: Repo) -> Iterator[Finding]:
    """A public repository's README lacks a section.

    Visitors to a public repository need directions that its own team does not.

    Applies: The hub's `spec/readme-sections.json` has a section with `required: public`. Where one is absent, `--live`
    decides.
    """
    required = _required(repo, "public")
    if not required:
        raise NotApplicable("the hub requires no README section of public repositories alone")
    document = readme_of(repo)
    for wanted in _absent(document, required):
        try:
            private = repo.live.fields["private"]
        except Unavailable as error:
            message = f'there is no section "{wanted["name"]}", which a public repository needs, and {error.cause}'
            yield found(_PUBLIC, Place(document.path), wanted["name"], message, remedy=error.remedy, level="unverified")
            continue
        if private:
            raise NotApplicable("the repository is not public")
        yield _missing(_PUBLIC, document, wanted, f"{model_source(repo)}, and the repository is public")


def _exempt(repo: Repo, wanted: Declaration) -> bool:
    return not repo.member.selectors.isdisjoint(as_words(wanted.get("notApplicableTo")))


def _required(repo: Repo, when: str) -> list[Declaration]:
    declared = read_model(repo.hub).get("sections", ())
    return [wanted for wanted in declared if wanted.get("required") == when and not _exempt(repo, wanted)]


@memoized
def _top_level(document: Document) -> list[Section]:
    return [section for section in outline(document) if section.heading.level == 2]


def _named(document: Document, *names: str) -> list[Section]:
    wanted = set(map(folded, names))
    return [section for section in _top_level(document) if section.name in wanted]


def _absent(document: Document, required: list[Declaration]) -> list[Declaration]:
    """One under a retired name is a rename, not an absence too."""
    return [wanted for wanted in required if not _named(document, wanted["name"], *wanted.get("retiredNames", ()))]


def _missing(check: str, document: Document, wanted: Declaration, source: str) -> Finding:
    name = wanted["name"]
    if other := section_at(document, name):
        place = document.place(other.heading.start)
        message = f'"{name}" is a level-{other.heading.level} heading, not a section of its own'
        return found(check, place, name, message, evidence=source, remedy=f"change it to `## {name}`")
    remedy = f"add `## {name}`"
    if wanted.get("subsections"):
        remedy += ", with " + ", ".join(f"`### {inner}`" for inner in wanted["subsections"])
    return found(check, Place(document.path), name, f'the section "{name}" is missing', evidence=source, remedy=remedy)


def _subsections(document: Document, wanted: Declaration, source: str) -> Iterator[Finding]:
    parents = _named(document, wanted["name"], *wanted.get("retiredNames", ()))
    if not parents:
        return
    names = {parent.name for parent in parents}
    present = {section.name for section in outline(document) if names.intersection(section.parents)}
    for name in wanted.get("subsections", ()):
        if folded(name) not in present:
            message = f'"{wanted["name"]}" has no subsection "{name}"'
            place = document.place(parents[0].heading.start)
            subject = f"{wanted['name']} > {name}"
            yield found(_ID, place, subject, message, evidence=source, remedy=f"add `### {name}` under it")


def _retired(document: Document, wanted: Declaration, source: str) -> Iterator[Finding]:
    name = wanted["name"]
    retired = _named(document, *wanted.get("retiredNames", ()))
    alone = len(retired) == 1 and not _named(document, name)
    for section in retired:
        old = section.heading.plain
        yield found(
            _ID,
            document.place(section.heading.start),
            old,
            f'"{old}" is a retired name for "{name}"',
            evidence=source,
            remedy=f'rename it to "{name}", with any link to it' if alone else f'merge it into one section "{name}"',
            edits=_renaming(document, section, name) if alone else (),
        )


def _renaming(document: Document, section: Section, name: str) -> tuple[Edit, ...]:
    """No edit where it might break a link to the heading."""
    heading = section.heading
    start = document.text.find(heading.plain, heading.start, heading.end)
    simple = heading.plain.replace(" ", "").isalnum()
    if start < 0 or not simple or f"#{section.name.replace(' ', '-')}" in document.text.casefold():
        return ()
    return document.replacing(start, start + len(heading.plain), name, "use the section's current name")


def _order(document: Document, declared: list[Declaration], source: str) -> Iterator[Finding]:
    ordinals = {folded(wanted["name"]): wanted.get("ordinal", index) for index, wanted in enumerate(declared)}
    closing = {folded(wanted["name"]) for wanted in declared if wanted.get("last")}
    present = _top_level(document)
    for section in present[:-1]:
        if section.name in closing and present[-1].name not in closing:
            name = section.heading.plain
            message = f'"{name}" must be the last section, but the file ends with "{present[-1].heading.plain}"'
            place = document.place(section.heading.start)
            yield found(_ID, place, name, message, evidence=source, remedy="move it to the end")
    known = [section for section in present if section.name in ordinals and section.name not in closing]
    ranks = [ordinals[section.name] for section in known]
    kept = _longest_ordered(ranks)
    kept_ranks = [ranks[index] for index in kept]
    for index in sorted(set(range(len(known))).difference(kept)):
        slot = bisect_right(kept_ranks, ranks[index])
        side, neighbor = ("after", known[kept[slot - 1]]) if slot else ("before", known[kept[0]])
        heading = known[index].heading
        message = f'"{heading.plain}" is out of order'
        remedy = f'move it directly {side} the section "{neighbor.heading.plain}"'
        yield found(_ID, document.place(heading.start), heading.plain, message, evidence=source, remedy=remedy)


def _longest_ordered(ranks: list[float]) -> list[int]:
    """The indexes of the most sections that can stay, so that one stray section is one finding."""
    tails: list[int] = []
    before: list[int] = []
    for index, rank in enumerate(ranks):
        length = bisect_right(tails, rank, key=ranks.__getitem__)
        before.append(tails[length - 1] if length else -1)
        tails[length : length + 1] = [index]
    kept = tails[-1:]
    while kept and before[kept[-1]] >= 0:
        kept.append(before[kept[-1]])
    return kept[::-1]
