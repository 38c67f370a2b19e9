"""Builds a session file by file: which imports are followed, what is kept of each file, and when a rule applies."""

from collections.abc import Callable
from typing import NamedTuple

from driftgate.agents.files import MAX_INSTRUCTION_BYTES, Kind, Role
from driftgate.agents.loaders import Import, Loader, extension
from driftgate.agents.scopes import SCOPE_KEYS, Glob, frontmatter_field
from driftgate.agents.session import LoadedFile, Scope, Setup, When
from driftgate.agents.walk import ImportGraph, Step
from driftgate.core.errors import Unreadable
from driftgate.core.lazy import memoized, regex
from driftgate.formats.document import Document
from driftgate.formats.markdown import HTML_COMMENT, comment_blocks, frontmatter_end

_Keep = Callable[[Document], str]  # gives the part of a file that reaches the model

BY_HAND = "only when someone names it"

_LOST_IMPORTS = {
    "refused-type": "files of this type are not imported",
    "outside": "outside the repository, so not counted",
    "missing": "there is no such file",
}
_WORD = regex(r"""#.*|"([^"\n]*)"|'([^'\n]*)'|([^\s"']+)""")
_YAML_MARKS = ("", "-", "|", ">", ">-", "|-", "]", "null", "~")


class RuleMode(NamedTuple):
    """When a rule file applies, by its frontmatter."""

    when: When
    note: str = ""


class SessionBuilder:
    def __init__(
        self,
        setup: Setup,
        loader: Loader | None = None,
        keep: _Keep = lambda document: document.text,
        refusal: Callable[[str, Scope], str] = lambda path, scope: "",
    ) -> None:
        self._tree = setup.tree
        self.items: list[LoadedFile] = []
        self._graph = ImportGraph(setup.tree, loader, setup.mount) if loader else None
        self._keep = keep
        self._refusal = refusal  # why the agent will not open a file, or ""
        self._scope: Scope = "project"
        self._seen: set[str] = set()
        self._errors: dict[str, Unreadable] = {}

    @property
    def unreadable(self) -> list[Unreadable]:
        return list({**(self._graph.unreadable if self._graph else {}), **self._errors}.values())

    def __contains__(self, path: object) -> bool:
        """Whether a walk stops at this file."""
        return path in self._seen or bool(self._refusal(str(path), self._scope))

    def mode(self, name: str, kind: Kind) -> RuleMode:
        document = self._document(name)
        return mode_of(document, kind) if document else RuleMode("always")

    def identical_to(self, name: str) -> str | None:
        """The file with the same text among those that load at launch."""
        document = self._document(name)
        same = (item.name for item in self.items if document and item.when == "always" and item.text == document.text)
        return next(same, None)

    def add(self, name: str, scope: Scope, when: When = "always", note: str = "", keep: _Keep | None = None) -> None:
        """A file alone, if it exists and is not in the session yet."""
        path = self._real(name)
        if path and path not in self._seen:
            self._record(LoadedFile(name, path, when, scope, note=note), keep)

    def add_rule(self, role: Role, when: When, note: str) -> None:
        """A project's rule file. Its frontmatter decides, but cannot make it load sooner than its folder does."""
        mode = self.mode(role.name, role.kind)
        if when == "always" or mode.when != "always":
            when, note = mode
        self.add(role.name, "project", when, note, without_frontmatter)

    def expand(
        self, name: str, scope: Scope, when: When = "always", note: str = "", imported: When | None = None
    ) -> None:
        """A file and all that it imports. `imported` is for imports that load at another time than the file."""
        assert self._graph
        path = self._real(name)
        if path is None or path in self._seen:
            return
        self._scope = scope
        for step in self._graph.walk([name], self):
            item = LoadedFile(step.name, step.path, when, scope, note=note)
            if step.via:
                item = self._through(step.via, item)._replace(when=imported or when, hops=step.hops, note="")
                if item.when != when:
                    item = item._replace(hops=0, note=f"imported by {name}, whose scope does not hold for imports")
            self._take(step, item)

    def _take(self, step: Step, item: LoadedFile) -> None:
        assert self._graph
        loader = self._graph.loader
        if refusal := self._refusal(item.path, item.scope):
            self.items.append(item._replace(when="never", note=refusal))
        elif step.outcome == "too-deep":
            self.items.append(item._replace(when="never", note=f"past the limit of {loader.max_hops} hops"))
        elif step.outcome == "loaded":
            self._record(item)
            self.items += [self._lost(link, item) for link in self._graph.imports(step.name) if self._is_lost(link)]
        elif loader.reloads and step.path not in step.chain[:-1]:
            self._record(item._replace(note="loaded again"))

    def _record(self, item: LoadedFile, keep: _Keep | None = None) -> None:
        self._seen.add(item.path)
        if item.when == "never":
            self.items.append(item)
        elif document := self._document(item.name):
            text = (keep or self._keep)(document)
            self.items.append(item._replace(text=text) if text.strip() else item._replace(when="never", note="empty"))

    def _is_lost(self, link: Import) -> bool:
        """Most `@words` that lead nowhere are handles and package names, which are not worth a line."""
        target = link.target
        if target.status not in _LOST_IMPORTS or link.mention.incidental:
            return False
        meant_as_file = extension(target.name).startswith(".md") or self._tree.is_file(target.name + ".md")
        return target.status != "missing" or meant_as_file

    def _lost(self, link: Import, parent: LoadedFile) -> LoadedFile:
        target = link.target
        return self._through(
            link, LoadedFile(target.name, target.path, "never", parent.scope, note=_LOST_IMPORTS[target.status])
        )

    def _through(self, link: Import, item: LoadedFile) -> LoadedFile:
        return item._replace(
            importer=link.importer, line=self._tree.document(link.importer).line_at(link.mention.start)
        )

    def _real(self, name: str) -> str | None:
        try:
            return self._tree.real_file(name)
        except Unreadable as error:
            self._errors[error.path] = error
            return None

    def _document(self, name: str) -> Document | None:
        try:
            return self._tree.document(name)
        except Unreadable as error:
            self._errors[error.path] = error
            return None


@memoized
def without_frontmatter(document: Document) -> str:
    return document.text[frontmatter_end(document.text) :]


@memoized
def without_comments(document: Document) -> str:
    """Without frontmatter and block-level comments. A comment in a paragraph or in code stays."""
    text = document.text
    if "<!--" not in text:
        return without_frontmatter(document)
    if document.size > MAX_INSTRUCTION_BYTES:  # unparsed, so no comment counts
        return HTML_COMMENT.sub("", without_frontmatter(document))
    parts, start = [], frontmatter_end(text)
    for block in comment_blocks(document):
        rest = HTML_COMMENT.sub(lambda comment: "" if comment[1] else comment[0], text[block.start : block.end])
        parts += [text[start : block.start], rest if rest.strip() else ""]
        start = block.end
    return "".join(parts) + text[start:]


def mode_of(document: Document, kind: Kind) -> RuleMode:
    if kind == "claude-rule":
        return _claude_mode(document)
    patterns = [word.text for word in field_words(document, SCOPE_KEYS[kind])]
    if kind == "cursor-rule" and [word.text.lower() for word in field_words(document, "alwaysApply")] == ["true"]:
        return RuleMode("always", "alwaysApply")
    if kind == "copilot-scoped" and {"**", "**/*"} & {glob for pattern in patterns for glob in pattern.split(",")}:
        return RuleMode("always", "applyTo covers every file")
    if patterns:
        return _scoped(patterns)
    return RuleMode(
        "on-demand", "when the agent picks it by its description" if field_words(document, "description") else BY_HAND
    )


def _scoped(patterns: list[str]) -> RuleMode:
    return RuleMode("on-demand", f"for {', '.join(patterns)}")


def _claude_mode(document: Document) -> RuleMode:
    patterns = [word.text for word in field_words(document, "paths")]
    if not patterns:
        other = next((key for key in ("globs", "applyTo") if field_words(document, key)), None)
        return RuleMode("always", f"`{other}` is not read, only `paths`" if other else "")
    if set(patterns) == {"**"}:
        return RuleMode("always", "`paths` covers every file")
    return _scoped(patterns) if _valid_yaml(document) else RuleMode("always", "its frontmatter is not valid YAML")


def _valid_yaml(document: Document) -> bool:
    from driftgate.formats.yamlfile import parse_yaml

    frontmatter = document.text[: frontmatter_end(document.text)].rstrip().rpartition("\n")[0]
    try:
        parse_yaml(Document(document.path, frontmatter.encode()))
    except Unreadable:
        return False
    return True


def field_words(document: Document, key: str) -> list[Glob]:
    """The words and quoted strings of a value, less YAML's own punctuation. Brackets inside a word are kept."""
    field = frontmatter_field(document, key)
    if field is None:
        return []
    start, end = field.span(1)
    if field[1].lstrip().startswith("["):
        start += field[1].index("[") + 1
        end = max(document.text.rfind("]", start, end), start) if "]" in field[1] else end
    words = (
        Glob(match[match.lastindex].strip(","), match.start(match.lastindex))
        for match in _WORD.finditer(document.text, start, end)
        if match.lastindex
    )
    return [word for word in words if word.text not in _YAML_MARKS]
