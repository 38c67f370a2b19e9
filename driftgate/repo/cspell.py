"""The words that a project's cspell settings accept, and the paths that they ignore."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from driftgate.core.finding import Place
from driftgate.core.lazy import memoized
from driftgate.formats.data import parse_data
from driftgate.formats.document import Document
from driftgate.formats.globs import expand_braces
from driftgate.formats.node import Node
from driftgate.repo.ignore import matcher
from driftgate.repo.tree import Tree

# In the order in which one folder's files take precedence.
CSPELL_NAMES = (
    ".cspell.json",
    "cspell.json",
    ".cSpell.json",
    "cSpell.json",
    ".cspell.jsonc",
    "cspell.jsonc",
    ".cspell.config.json",
    "cspell.config.json",
    ".cspell.config.jsonc",
    "cspell.config.jsonc",
    ".cspell.config.yaml",
    "cspell.config.yaml",
    ".cspell.config.yml",
    "cspell.config.yml",
    ".cspell.yaml",
    "cspell.yaml",
    ".cspell.yml",
    "cspell.yml",
)
_PLACES = (*CSPELL_NAMES, *(f"{folder}/{name}" for folder in (".config", ".vscode") for name in CSPELL_NAMES))
_INLINE = r"(?:cspell|cSpell|spell-checker): ?(?:ignore|words?)\s(.*)"


class Entry(NamedTuple):
    """A word or a glob, where it is written."""

    text: str
    place: Place


class _Settings(NamedTuple):
    config: str
    prefix_length: int
    words: frozenset[str]
    ignores: Callable[[str], bool]
    sources: set[str]  # the config, and the settings files and dictionaries that it brings in


class CSpell:
    """The settings of a file's own folder and of each one above it add up. Words are in lower case."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._settings: dict[str, list[_Settings]] = {}

    def words(self, path: str) -> list[frozenset[str]]:
        return [settings.words for settings in self._settings_in(posixpath.dirname(path))]

    def ignores(self, path: str) -> bool:
        layers = self._settings_in(posixpath.dirname(path))
        return any(settings.ignores(path[settings.prefix_length :]) for settings in layers)

    def sources(self, path: str) -> set[str]:
        """The files that this one's words and ignored paths come from."""
        return {source for settings in self._settings_in(posixpath.dirname(path)) for source in settings.sources}

    def entry_for_word(self, path: str, word: str) -> Entry | None:
        """The one that accepts this word in this file."""
        layers = (settings for settings in self._settings_in(posixpath.dirname(path)) if word in settings.words)
        for document, root in (file for settings in layers for file in self._with_imports(settings.config)):
            for node in _strings(root, "words") + _strings(root, "ignoreWords"):
                if node.text.strip().lower() == word:
                    return Entry(word, document.place(node.start))
            for dictionary in self._dictionaries(document, root):
                if word in (listed := _listed(self._tree.document(dictionary))):
                    return Entry(word, Place(dictionary, listed.index(word) + 1))
        return None

    def entry_for_path(self, path: str) -> Entry | None:
        """The one of `ignorePaths` that takes this file out."""
        for settings in self._settings_in(posixpath.dirname(path)):
            if settings.ignores(inside := path[settings.prefix_length :]):
                for document, root in self._with_imports(settings.config):
                    for node in _strings(root, "ignorePaths"):
                        if _matcher(expand_braces(node.text))(inside):
                            return Entry(node.text, document.place(node.start))
        return None

    def _settings_in(self, folder: str) -> list[_Settings]:
        if folder not in self._settings:
            inherited = self._settings_in(posixpath.dirname(folder)) if folder else []
            prefix = folder + "/" if folder else ""
            path = next((prefix + place for place in _PLACES if prefix + place in self._tree.entries), None)
            self._settings[folder] = [*inherited, self._read(path, len(prefix))] if path else inherited
        return self._settings[folder]

    def _read(self, path: str, prefix_length: int) -> _Settings:
        words: list[str] = []
        globs: list[str] = []
        sources = set()
        for document, root in self._with_imports(path):
            sources.add(document.path)
            words += [word.strip().lower() for word in _texts(root, "words") + _texts(root, "ignoreWords")]
            for dictionary in self._dictionaries(document, root):
                sources.add(dictionary)
                words += _listed(self._tree.document(dictionary))
            try:
                globs += [glob for written in _texts(root, "ignorePaths") for glob in expand_braces(written)]
            except ValueError as error:
                raise document.error(f"an entry of `ignorePaths` cannot be matched: {error}") from None
        return _Settings(path, prefix_length, frozenset(words), _matcher(globs), sources)

    def _with_imports(self, path: str) -> Iterator[tuple[Document, Node]]:
        """Imports of packages and scripts are passed over."""
        pending, seen = [path], {path}
        while pending:
            document = self._tree.document(pending.pop())
            root = parse_data(document)
            yield document, root
            for name in _texts(root, "import"):
                target = self._beside(document, name)
                if target and target not in seen and target.endswith((".json", ".jsonc", ".yaml", ".yml")):
                    seen.add(target)
                    pending.append(target)

    def _dictionaries(self, document: Document, root: Node) -> Iterator[str]:
        enabled = _texts(root, "dictionaries")
        definitions = root.get("dictionaryDefinitions")
        for definition in definitions.elements() if definitions else ():
            if set(_texts(definition, "name")).intersection(enabled):
                for name in _texts(definition, "path"):
                    if (target := self._beside(document, name)) and not target.endswith((".gz", ".trie")):
                        yield target

    def _beside(self, document: Document, name: str) -> str | None:
        return self._tree.real_file(posixpath.join(posixpath.dirname(document.path), name))


def inline_words(document: Document) -> frozenset[str]:
    """Those that a comment in the file accepts for the whole file."""
    return frozenset(word for words in inline_lists(document).values() for word in words)


@memoized
def inline_lists(document: Document) -> dict[Place, list[str]]:
    """The words of each such comment, by where it starts. It runs to the end of its line."""
    lists = re.finditer(_INLINE, document.text) if "pell" in document.text else ()
    return {document.place(found.start(), found.end()): re.findall(r"\w+", found[1].lower()) for found in lists}


def _listed(dictionary: Document) -> list[str]:
    """One for each line."""
    return [line.partition("#")[0].strip().lower() for line in dictionary.lines]


def _matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    return matcher(tuple(re.sub(r"^\./", "/", glob) for glob in globs))


def _strings(node: Node, key: str) -> list[Node]:
    """A key's value, be it one string or a list."""
    value = node.get(key)
    return [member for member in value.elements() or [value] if isinstance(member.value, str)] if value else []


def _texts(node: Node, key: str) -> list[str]:
    return [member.text for member in _strings(node, key)]
