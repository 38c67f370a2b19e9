"""Reports an import that misses a file which exists."""

from driftgate.agents.loaders import GEMINI, extension
from driftgate.checks.imports.near import NearMiss
from driftgate.checks.imports.survey import DOCUMENT_TYPES
from driftgate.checks.imports.words import Word
from driftgate.core.finding import Edit, Finding, found
from driftgate.core.lazy import regex
from driftgate.repo.tree import Tree

_LINE_NUMBER = regex(r":L?\d")
_PUNCTUATION = ".,;:"


def glob_finding(tree: Tree, word: Word) -> Finding | None:
    """A pattern for documents, on a line of its own. In a sentence it only describes them."""
    written = word.written
    if "*" not in written or extension(written) not in DOCUMENT_TYPES or not word.alone(len(written)):
        return None
    folder = written.partition("*")[0].rpartition("/")[0]
    if not word.reading.loader.rule_known or word.resolve(tree, folder or ".").status != "folder":
        return None
    return found(
        "imports.syntax",
        word.document.place(word.start - 1),
        written,
        f"{word.reading.loader.name} loads nothing from this import",
        evidence="globs are not expanded",
        remedy="import each file by name",
    )


def slip_finding(word: Word, miss: NearMiss) -> Finding | None:
    loader, path = word.reading.loader, miss.file.path
    alone = word.alone(miss.length)
    end = word.start + miss.length
    tail = word.document.text[end : word.end]
    if tail.startswith("#") and loader is not GEMINI:
        tail = ""
    # In a sentence, the word still points a reader to the file, which may be all that was meant.
    if not alone and (path in word.reading.session or miss.plain_word or _LINE_NUMBER.match(tail)):
        return None
    if not alone and not loader.rule_known:
        return None
    deliberate = word.tried is None and word.written.isascii() and not (word.in_html and alone)
    is_document = extension(path) in DOCUMENT_TYPES
    causes, remedy, edits = _diagnosis(word, miss, tail, alone)
    excused = deliberate or (miss.guessed and word.in_template)
    proven = loader.rule_known and not excused and (alone or is_document)
    return found(
        "imports.syntax",
        word.document.place(word.start - 1),
        word.document.text[word.start : max(end, word.end)],
        f"{loader.name} {'does' if loader.rule_known else 'may'} not load {path} from this import",
        evidence="; ".join(causes),
        remedy=remedy,
        confidence="high" if proven else "medium",
        edits=edits if proven else (),
    )


def _diagnosis(word: Word, miss: NearMiss, tail: str, alone: bool) -> tuple[list[str], str, tuple[Edit, ...]]:
    """The causes, the remedy, and the edit if there is a certain one."""
    causes = list(miss.causes)
    if miss.file.status == "refused-type":
        remedy = "import a .md file instead, or put the path in backticks if it only points to the file"
        return [*causes, f"{extension(miss.file.name)} files are not imported"], remedy, ()
    if word.in_html:
        return ["an HTML block is not searched for imports"], "put a blank line between the tag and the import", ()
    if word.tried is None and word.written.isascii():
        return ["the @ must follow a space"], "put a space on each side of the import, if the file should load", ()
    if word.tried is None:
        causes.append("a target must start with an ASCII character")
    if tail:
        causes.append(f"the {tail} after the name is read as part of it")
    spelling = word.spelling(miss.file.name)
    if spelling is None or not causes:
        remedy = "rename the file, using only letters, digits, dots and hyphens"
        return causes or ["Markdown reads part of the name as markup"], remedy, ()
    dropped = tail.startswith("#") or (alone and not tail.strip(_PUNCTUATION))
    new = spelling if dropped or not tail else f"{spelling} {tail}"
    remedy = f"write @{spelling}" + (" with a space after it" if new != spelling else "")
    return causes, remedy, word.document.replacing(word.start, word.start + miss.length + len(tail), new, remedy)
