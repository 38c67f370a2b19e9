"""What a change does to the text that agents read, so that a hook's cost follows the edit and not the file."""

from collections import Counter
from collections.abc import Hashable, Iterator

from driftgate.agents.files import MAX_INSTRUCTION_BYTES, as_instructions
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.passages import Passage, passages
from driftgate.inputs import Repo
from driftgate.project.reads import AT_WORD, may_instruct

_LETTERS = regex(r"[^\W\d]")


@memoized
def may_load_other_text(repo: Repo) -> bool:
    """Whether a file that the change leaves alone may now be loaded, or its paths lead elsewhere."""
    if repo.change.sweeping:
        return True
    try:
        edited = {path for name, path in repo.change.names.items() if may_instruct(repo, name)}
        return any(_edits_an_import(repo, path) for path in edited)
    except Unreadable:  # the check will say what it could not read
        return True


def _edits_an_import(repo: Repo, path: str) -> bool:
    if path not in repo.tree.entries:
        return True
    now, before = as_instructions(repo.tree.document(path)), earlier_version(repo, path)
    if not any(document and AT_WORD.search(document.text) for document in (now, before)):
        return False
    changed = [(now, _unlike(now, before)), *([(before, _unlike(before, now))] if before else ())]
    return any(AT_WORD.search(passage.words(document)) for document, own in changed for passage in own)


@memoized
def edited_passages(repo: Repo, document: Document) -> tuple[Passage, ...]:
    """Those that a reader may take differently after the change."""
    before = earlier_version(repo, document.path)
    # What one passage says of a path holds wherever else the file has it.
    unsaid = {path for passage in _unlike(before, document) for path in _paths_in(passage, before)} if before else set()
    new = set(_unlike(document, before))
    return tuple(
        p for p in passages(document) if p in new or (unsaid and not unsaid.isdisjoint(_paths_in(p, document)))
    )


def _paths_in(passage: Passage, document: Document) -> Iterator[str]:
    code = [passage.source(document)] if passage.kind == "code" else [span.text for span in passage.spans]
    return (word for text in code for word in text.split() if "/" in word or "." in word)


def earlier_version(repo: Repo, path: str) -> Document | None:
    base = repo.change.base
    document = base.document_or_none(path) if base and base.real_file(path) == path else None
    return document if document and document.size <= MAX_INSTRUCTION_BYTES else None


@memoized
def _unlike(document: Document, other: Document | None) -> list[Passage]:
    """The passages that the other version has less often, or only in other surroundings."""
    surplus = Counter(_settings(document)) - Counter(_settings(other) if other else ())
    return [passage for passage, key in zip(passages(document), _settings(document), strict=True) if key in surplus]


@memoized
def _settings(document: Document) -> list[Hashable]:
    """Each passage with all that bears on it. Between passages lie the frontmatter, comments and markers."""
    every, text = passages(document), document.text
    sources = {passage: passage.source(document) for passage in every}
    in_order = ["", *sources.values(), ""]
    keys: list[Hashable] = []
    # A file's only top heading is its title, and one of several names a topic.
    above, end = int(len({each.headings[0] for each in every if each.headings and each.kind == "prose"}) > 1), 0
    for index, passage in enumerate(every):
        gap, end = text[end : passage.start], passage.end
        if has_words := _LETTERS.search(gap):
            above = hash((above, gap))
        outer = tuple(sources[outer] for outer in (*passage.headings, *passage.leads))
        targets = tuple(link.target for link in passage.links)
        keys.append((*in_order[index : index + 3], passage.kind, passage.item, outer, targets, above, bool(has_words)))
    return keys
